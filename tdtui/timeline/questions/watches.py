"""From a condition to the arrays that the learning loop watches it with."""

from functools import lru_cache

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError
from tdtui.exact.optimal import optimal_actions, optimal_values
from tdtui.learning import watch as kinds
from tdtui.learning.learner import Learner
from tdtui.learning.making import LONGEST_STRETCH
from tdtui.learning.reference import reference
from tdtui.learning.settings import Settings
from tdtui.learning.watch import MATCH, UPDATE, BestPaths, Seen, Watch, arrows_of, see_step
from tdtui.timeline.questions.conditions import Condition, outcomes_of
from tdtui.worlds.world import World

_KINDS = {
    "explored": kinds.EXPLORED, "delta": kinds.DELTA, "|delta|": kinds.SIZE_OF_DELTA,
    "surprise": kinds.SURPRISE, "flip": kinds.FLIP, "optimal": kinds.OPTIMAL, "error": kinds.ERROR,
    "settled": kinds.SETTLED, "stable": kinds.STABLE,
}  # fmt: skip
_NO_STATES, _NO_PAIRS = np.zeros(0, np.intp), np.zeros((0, 0), bool)
_NO_PATHS = BestPaths(
    _NO_PAIRS, np.zeros((0, 0, 0), np.intp), _NO_PAIRS, _NO_STATES, _NO_STATES, _NO_STATES
)


@lru_cache(maxsize=16)
def _best_paths(world: World, gamma: float) -> BestPaths:
    values = optimal_values(world, gamma, 0)
    if not np.isfinite(values[world.start > 0]).all():
        raise InputError(f"no path on {world.name} is a best one: at γ 1 its value is not finite")
    ends = world.possible & (world.onward == world.end)
    may_stop = ends.any(axis=2) | (values == 0)[:, None] | (gamma < 1)
    return _NO_PATHS._replace(
        optimal=np.ascontiguousarray(optimal_actions(world, gamma)),
        successors=np.ascontiguousarray(np.where(world.possible & ~ends, world.onward, -1)),
        may_stop=np.ascontiguousarray(may_stop),
        starts=np.flatnonzero(world.start),
    )


def _truth(world: World, settings: Settings) -> Floats:
    truth = reference(world, settings).shown[world.scored]
    if not np.isfinite(truth).all():
        raise InputError("there is no error to measure: at γ 1 the true values are not finite")
    return truth


def solve_for(condition: Condition, world: World, settings: Settings) -> None:
    """Do now what takes long on a large map. Refuses a condition that has nothing to go by."""
    if condition.name == "optimal":
        _best_paths(world, settings.gamma)
    elif condition.name == "error":
        _truth(world, settings)


def watch_for(condition: Condition, learner: Learner, updates: int = 0) -> Watch:
    """From where the learner stands. It has room for so many `updates` of the condition's state."""
    world, settings, actions = learner.world, learner.settings, learner.table.shape[1]
    outcomes, paths, truth = outcomes_of(condition, world, settings), _NO_PATHS, np.zeros(0)
    if condition.name == "optimal":
        reached, marks = np.zeros((2, len(world.states)), np.intp)
        paths = _best_paths(world, settings.gamma)._replace(reached=reached, marks=marks)
    elif condition.name == "error":
        truth = _truth(world, settings)
    # A converged value's δ is rounding, and no surprise.
    low = 1e-9 * world.reward_scale if condition.name == "surprise" else condition.low
    return Watch(
        kinds.OUTCOME if outcomes is not None else _KINDS[condition.name],
        low,
        condition.high,
        np.zeros(0, bool) if outcomes is None else outcomes.ravel(),
        condition.state,
        world.scored if len(truth) else _NO_STATES,
        truth,
        paths,
        first_entry=condition.state * actions,
        last_entry=(condition.state + 1) * actions - 1 if updates else -1,
        stops=False,
        seen=Seen(step=learner.at.step, arrows=arrows_of(learner.choices, condition.state)),
        matches=np.empty(LONGEST_STRETCH, MATCH),
        updates=np.empty(updates, UPDATE),
    )


def stop_at(condition: Condition, learner: Learner) -> None:
    """From now on, a stretch ends at a step that meets the condition."""
    learner.set_watch(watch_for(condition, learner)._replace(stops=True))


def has_met(learner: Learner) -> bool:
    return learner.log.watch is not None and learner.log.watch.seen.matches > 0


def holds_now(condition: Condition, learner: Learner) -> bool:
    """For a condition that lasts."""
    watch = watch_for(condition, learner)
    see_step(
        watch, learner.table, learner.choices, learner.log.visits, 0, explored=False, applied=False
    )
    return bool(watch.seen.held)
