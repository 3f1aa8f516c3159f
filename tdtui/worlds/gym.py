"""Reading a Gymnasium environment's transition table."""

import warnings
from typing import Any

from tdtui.base.checks import InputError, quoted
from tdtui.worlds import taxi
from tdtui.worlds.world import Spec

ACTION_NAMES = {
    "CliffWalkingEnv": ["up", "right", "down", "left"],
    "FrozenLakeEnv": ["left", "down", "right", "up"],
    "TaxiEnv": list(taxi.ACTIONS),
}
LAKE_KINDS = {b"S": "start", b"F": "floor", b"H": "hole", b"G": "goal"}


def _make(name: str) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            'gym: worlds need Gymnasium; in the tdtui folder, run pip install ".[gym]"'
        ) from None
    # Gymnasium would import whatever module is named before a colon.
    if ":" in name:
        raise InputError(f"{quoted(name)} is not a registered Gymnasium id")
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name).unwrapped
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Gymnasium cannot make {quoted(name)}: {error}") from None


def _drawing(env: Any) -> dict[str, Any]:
    """The grid of the two environments whose states are cells."""
    if type(env).__name__ == "FrozenLakeEnv":
        return {"kinds": [LAKE_KINDS[cell] for cell in env.desc.flat], "columns": int(env.ncol)}
    if type(env).__name__ == "CliffWalkingEnv":
        kinds = ["cliff" if falls else "floor" for falls in env._cliff.flat]
        kinds[env.start_state_index], kinds[-1] = "start", "goal"
        return {"kinds": kinds, "columns": int(env.shape[1])}
    return {}


def gym_spec(name: str) -> Spec:
    env = _make(name)
    if not isinstance(getattr(env, "P", None), dict):
        raise InputError(
            f"{name} has no transition table (env.P); try CliffWalking-v1, FrozenLake-v1 or Taxi"
        )
    count = len(env.P)
    start = getattr(env, "initial_state_distrib", None)
    if start is None:
        first = env.reset(seed=0)[0]
        start = [state == first for state in range(count)]
    drawing = _drawing(env)
    kinds = drawing.get("kinds", ["floor"] * count)
    transitions = [
        [int(state), int(action), float(chance), int(to), float(reward), bool(terminated)]
        for state, actions in env.P.items()
        if kinds[state] in ("floor", "start")
        for action, outcomes in actions.items()
        for chance, to, reward, terminated in outcomes
    ]
    numbered = [str(action) for action in range(env.action_space.n)]
    table = {
        "actions": ACTION_NAMES.get(type(env).__name__, numbered),
        "start": [float(chance) for chance in start],
        "transitions": transitions,
    }
    # Undiscounted, a world that pays only at the goal gives no reason to get there.
    gamma = 1 if any(row[4] < 0 for row in transitions) else 0.99
    defaults = {"algo": "q-learning", "gamma": gamma}
    return {"name": f"gym:{name}", "table": table | drawing, "defaults": defaults}
