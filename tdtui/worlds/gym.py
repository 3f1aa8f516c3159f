"""Reading a Gymnasium environment's transition table."""

import ast
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from itertools import batched
from typing import Any

import numpy as np

from tdtui.base.checks import InputError, as_number, quoted
from tdtui.base.installing import install_command
from tdtui.worlds import taxi
from tdtui.worlds.grid import SYMBOL_OF
from tdtui.worlds.world import Spec

ACTION_NAMES = {
    "CliffWalkingEnv": ["up", "right", "down", "left"],
    "FrozenLakeEnv": ["left", "down", "right", "up"],
    "TaxiEnv": list(taxi.ACTIONS),
}
LAKE_KINDS = {"S": "start", "F": "floor", "H": "hole", "G": "goal"}
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_NOT_IN_THE_TABLE = {
    "max_episode_steps": "use --max-steps",
    "fickle_passenger": "leave it out",
}


_ONLY_WATCHING = (
    "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo", "RenderCollection",
    "HumanRendering",
)  # fmt: skip
"""Wrappers that leave states, actions and rewards as they are."""


def _value(text: str) -> object:
    """A Python literal, which is never run. A shell may have eaten the quotes in `[SF,FG]`."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    if text.startswith("["):
        return re.findall(r"\w+", text)
    return text if (fraction := as_number(text)) is None else fraction


def _check_is_in_the_table(key: str, value: object) -> None:
    if key in _NOT_IN_THE_TABLE and value:
        raise InputError(f"{key} is not in the transition table; {_NOT_IN_THE_TABLE[key]}")


def _arguments(pairs: list[str]) -> dict[str, Any]:
    arguments = {}
    for key, _, text in (map(str.strip, pair.partition("=")) for pair in pairs):
        arguments[key] = value = _value(text)
        # Gymnasium would take any text, and so 'flase' too, for true.
        if key.startswith("is_") and value not in (True, False):
            raise InputError(f"{key} must be True or False, not {quoted(text)}")
        _check_is_in_the_table(key, value)
    return arguments


def _make(name: str, arguments: dict[str, Any]) -> Any:
    try:
        import gymnasium
    except ImportError:
        advice = install_command("gymnasium")
        raise InputError(f"gym: worlds need Gymnasium; to add it, run {advice}") from None
    # Gymnasium would import whatever module is named before a colon.
    if ":" in name or "," in name:
        raise InputError(
            f"{quoted(name)} is not a registered Gymnasium id; write ID or ID,key=value"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name, **arguments).unwrapped
    except Exception as error:  # An environment may raise anything at an argument that it dislikes.
        cause = str(error).partition(" was raised from")[0]
        cause = f"it has no {cause}" if isinstance(error, KeyError) else cause
        raise InputError(f"Gymnasium cannot make {quoted(name)}: {cause}") from None


def _cells(kind: str, env: Mapping[str, Any]) -> dict[str, Any]:
    """For the two environments whose states are cells: their kinds, and how many make a row."""
    if kind == "FrozenLakeEnv":
        cells = b"".join(np.ravel(env["desc"])).decode(errors="replace")
        if not {"S"} <= set(cells) <= set(LAKE_KINDS):
            raise InputError("desc needs an S, and no letters but S, F, H and G")
        return {"kinds": [LAKE_KINDS[cell] for cell in cells], "columns": int(env["ncol"])}
    if kind == "CliffWalkingEnv":
        kinds = ["cliff" if falls else "floor" for falls in np.ravel(env["_cliff"])]
        kinds[env["start_state_index"]], kinds[-1] = "start", "goal"
        return {"kinds": kinds, "columns": int(env["shape"][1])}
    return {}


def _lake_rules(env: Any) -> dict[str, Any]:
    given = env.spec.kwargs
    goal, hole, frozen = given.get("reward_schedule", (1, 0, 0))
    symbols = {"H": {"kind": "hole"}, "G": {"kind": "goal", "reward": goal}}
    if hole != frozen:
        symbols["H"]["reward"] = hole
    slip = 1 - given["success_rate"] if "success_rate" in given else "2/3"
    physics = {"step_reward": frozen, "slip": slip if given.get("is_slippery", True) else 0}
    return physics | {"symbols": symbols}


def _drawing(env: Any, kinds: list[str], columns: int) -> dict[str, Any]:
    """The same world as a map."""
    name, cells = type(env).__name__, "".join(SYMBOL_OF[kind] for kind in kinds)
    rules = (
        _lake_rules(env) if name == "FrozenLakeEnv" else {"slip": "2/3" if env.is_slippery else 0}
    )
    grid = "".join(f"{''.join(row)}\n" for row in batched(cells, columns, strict=True))
    return {"grid": grid, "actions": ACTION_NAMES[name], **rules}


def spec_of_model(model: Mapping[str, Any]) -> Spec:
    """From an environment's attributes, with the name of its class as `kind`."""
    cells, P = _cells(model["kind"], model), model["P"]
    kinds = cells.get("kinds", ["floor"] * len(P))
    transitions = [
        [int(state), int(action), float(chance), int(to), float(reward), bool(terminated)]
        for state, actions in P.items()
        if kinds[state] in ("floor", "start")
        for action, outcomes in actions.items()
        for chance, to, reward, terminated in outcomes
    ]
    numbered = [str(action) for action in range(max(map(len, P.values())))]
    table = {
        "actions": ACTION_NAMES.get(model["kind"], numbered),
        "start": [float(chance) for chance in model["initial_state_distrib"]],
        "transitions": transitions,
    }
    # Undiscounted, a world that pays only at the goal gives no reason to get there.
    gamma = 1 if any(reward < 0 for *_, reward, _ in transitions) else 0.99
    defaults = {"algo": "q-learning", "gamma": gamma}
    return {"name": model["kind"].removesuffix("Env"), "table": table | cells, "defaults": defaults}


def _spec_of(env: Any, name: str) -> Spec:
    """Of an environment with no wrappers."""
    if not isinstance(getattr(env, "P", None), dict):
        raise InputError(
            f"{name} has no transition table (env.P); try CliffWalking-v1, FrozenLake-v1 or Taxi"
        )
    start = getattr(env, "initial_state_distrib", None)
    if start is None:
        first = copy(env).reset(seed=0)[0]
        start = [state == first for state in range(len(env.P))]
    model = {**vars(env), "kind": type(env).__name__, "P": env.P, "initial_state_distrib": start}
    spec = spec_of_model(model)
    # One that was not made by name has not kept the arguments that its map would need.
    if "kinds" in (table := spec["table"]) and env.spec is not None:
        table["drawing"] = _drawing(env, table["kinds"], table["columns"])
    return spec


def gym_spec(source: str) -> Spec:
    """From `ID` or `ID,key=value,…`."""
    name, *pairs = re.split(r",\s*(?=\w+\s*=)", source)
    return {**_spec_of(_make(name, _arguments(pairs)), name), "name": f"gym:{source}"}


def _own_time_limit(env: Any) -> int | None:
    """The limit that its maker chose. One that comes with the id is left out, as for `gym:ID`."""
    import gymnasium

    limit, spec = env._max_episode_steps, env.unwrapped.spec
    usual = gymnasium.registry.get(spec.id) if spec else None
    return None if usual and usual.max_episode_steps == limit else int(limit)


def env_spec(env: Any) -> Spec:
    """From an environment that someone has made. It is only read."""
    if not hasattr(env, "unwrapped"):
        raise InputError(f"a world is a name, a file or a Gymnasium environment, not {quoted(env)}")
    limits = []
    while env is not env.unwrapped:
        if (wrapper := type(env).__name__) == "TimeLimit":
            limits.append(_own_time_limit(env))
        elif wrapper not in _ONLY_WATCHING:
            raise InputError(
                f"the wrapper {wrapper} may change what the transition table says; "
                "pass env.unwrapped to do without it"
            )
        env = env.env
    _check_is_in_the_table("fickle_passenger", getattr(env, "fickle_passenger", False))
    name = env.spec.id if env.spec else type(env).__name__
    spec = {**_spec_of(env, name), "name": name}
    if limit := min(filter(None, limits), default=None):
        spec["defaults"] = spec["defaults"] | {"max-steps": limit}
    return spec
