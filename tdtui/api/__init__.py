"""tdtui for notebooks: make a world, step a learner, run a sweep. Imports no Textual.

Settings are the command line's, as keywords; λ is `lam`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdtui.base.checks import InputError, whole
from tdtui.base.output import write_new
from tdtui.check import MOST_WATCHED, USUALLY_WATCHED
from tdtui.export.documents import run_document, solve_document, sweep_document
from tdtui.export.value_tables import ValueTable, table_file
from tdtui.lab.running import run_sweep
from tdtui.lab.sweep import MAX_EPISODES, Sweep, expand
from tdtui.learning import learner
from tdtui.learning.reference import solutions
from tdtui.learning.settings import resolve
from tdtui.tables.init import with_initial
from tdtui.timeline.run import Run
from tdtui.worlds.catalog import from_arrays, parse_map
from tdtui.worlds.matrices import matrices_spec
from tdtui.worlds.options import WorldOptions, open_world
from tdtui.worlds.world import World
lazy from tdtui.check.verdict import Verdict
lazy from tdtui.check.watching import Watching

__all__ = [
    "InputError",
    "Learner",
    "Step",
    "Verdict",
    "Watching",
    "World",
    "load_world",
    "mdp",
    "parse_map",
    "solve",
    "sweep",
    "watch",
]


def _given(world: World, settings: dict[str, object]) -> dict[str, object]:
    given = {
        "lambda" if key == "lam" else key.replace("_", "-"): value
        for key, value in settings.items()
    }
    return with_initial(world, given)


def load_world(
    source: World | str | Path, map_format: str | None = None, *, symbols: str | None = None,
    start: object = None, slip: object = None, step_reward: object = None,
) -> World:  # fmt: skip
    """What `--world` takes, or a world to change."""
    return open_world(source, WorldOptions(map_format, symbols, start, slip, step_reward))


def mdp(
    P: object, R: object, states: Sequence[object] | None = None,
    actions: Sequence[object] | None = None, start: object = None, name: str = "mdp",
) -> World:  # fmt: skip
    """A world from pymdptoolbox's arrays: P is (actions, states, states), and R (states, actions).

    R may also be (states,), or shaped like P. With P as (states, states) it is a reward process.
    """
    return from_arrays(matrices_spec(P, R, states, actions, start), name)


@dataclass(frozen=True)
class Step:
    """In dynamic programming there is only the state that was backed up, and its one change."""

    state: str
    action: str | None
    reward: float | None
    next_state: str | None
    terminated: bool
    cut_off: bool
    deltas: tuple[float, ...]
    """The error of each update that this step brought; none while a method waits."""


class Learner:
    """One learner in one world. It takes the same steps as the screen does with the same seed."""

    def __init__(self, world: World | str | Path, **settings: object) -> None:
        self.world = load_world(world)
        self._run = Run(
            learner.Learner(self.world, resolve(self.world, _given(self.world, settings))),
            keeps_episodes=True,
        )

    def step(self) -> Step:
        self._run.step_once()
        record, world = self._run.record, self.world
        assert record is not None
        taken, updates = record.transition, record.updates
        deltas = tuple(updates.changes["delta"][updates.owners].tolist())
        if taken is None:
            state = world.states[updates[0].entry.state]
            return Step(state, None, None, None, terminated=False, cut_off=False, deltas=deltas)
        return Step(
            world.states[taken.state],
            world.actions[taken.action] or None,
            taken.reward,
            world.states[taken.next_state],
            taken.terminated,
            taken.over and not taken.terminated,
            deltas,
        )

    def run(self, episodes: int | None = None, steps: int | None = None) -> dict[str, Any]:
        """Go on for more episodes or steps, and give the `result`."""
        if (episodes is None) == (steps is None):
            raise InputError("give either episodes or steps")
        run = self._run
        more = whole(steps if episodes is None else episodes, "the length of a run", 0, 10**12)
        if episodes:
            run.check_ends()
        for _ in (
            run.to_step(run.step + more)
            if episodes is None
            else run.to_episode(run.episodes + more)
        ):
            pass
        return self.result()

    def result(self) -> dict[str, Any]:
        """The fields of `tdtui run --json`, with arrays for the lists."""
        return run_document(self._run.view())

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """The table, as .npy, .csv, .json or .md."""
        table = ValueTable.of(self.world, self._run.view().learned)
        write_new(Path(path), table_file(table, Path(path)), overwrite)


def solve(world: World | str | Path, **settings: object) -> dict[str, Any]:
    """The fields of `tdtui solve --json`; NaN where there is no finite value."""
    made = load_world(world)
    return solve_document(solutions(made, _given(made, settings)))


def sweep(
    world: World | str | Path,
    runs: int = 100,
    episodes: int = 100,
    *,
    count_steps: bool = False,
    **settings: object,
) -> list[dict[str, Any]]:
    """The rows of `tdtui sweep --json`, each with its mean `curve` by episode. Lists are swept."""
    made = load_world(world)
    sizes = whole(runs, "runs", 1, MAX_EPISODES), whole(episodes, "episodes", 1, MAX_EPISODES)
    planned = Sweep(
        made, expand(made, _given(made, settings)), *sizes, "steps" if count_steps else "score"
    )
    rows = run_sweep(planned)
    return [
        fields | {"curve": row.curve}
        for fields, row in zip(sweep_document(planned, rows)["rows"], rows, strict=True)
    ]


def watch(env: object = None, table: object = None, steps: int = USUALLY_WATCHED) -> Watching:
    """Check your own learner as it runs: call this before, and `.verdict()` after.

    `env` is any object with `reset` and `step`. Without one, call `.step(…)` after each update.
    `table` is the table or its name, if it is not found by itself.
    """
    if env is not None and not all(hasattr(type(env), name) for name in ("reset", "step")):
        raise InputError("env needs the methods reset and step; for a table, write table=Q")
    return Watching(env, table, whole(steps, "steps", 1, MOST_WATCHED))
