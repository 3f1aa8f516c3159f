"""How much work a sweep is, before it is started."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from tdtui.base.checks import InputError
from tdtui.exact.evaluation import evaluate
from tdtui.exact.reference import Valuation
from tdtui.lab.sweep import PACE_STEPS, Sweep
from tdtui.learning.loop import BLOCK
from tdtui.learning.making import endless_after, work_a_step
from tdtui.learning.reference import valuation_of
from tdtui.learning.settings import Settings
from tdtui.worlds.graph import distances
from tdtui.worlds.world import World

MAX_STEPS = 10_000_000_000
"""Of all settings and runs together."""
MAX_STEPS_IN_A_RUN = 100_000_000


@lru_cache(maxsize=32)
def _mean_length(valuation: Valuation) -> float:
    world = valuation.world
    counting = np.ones_like(world.outcomes.reward) * world.active[:, None, None]
    counted = replace(world, outcomes=replace(world.outcomes, reward=counting))
    return world.from_the_start(evaluate(counted, valuation.probabilities(), 1))


@lru_cache(maxsize=4)
def _shortest_length(world: World) -> float:
    edges = world.possible.nonzero()[0], world.onward[world.possible]
    steps = int(distances(world.start > 0, *edges)[world.end])
    return steps if steps > 0 else np.nan


def _steps_in_a_run(sweep: Sweep, settings: Settings) -> float:
    """Expected in prediction; in control, the least that is possible."""
    world = sweep.world
    if sweep.measure == "pace":
        return sweep.episodes * PACE_STEPS
    if settings.algorithm.sweeps:
        return sweep.episodes * int(world.active.sum())
    if world.continuing:
        return sweep.episodes * (settings.max_steps or BLOCK)
    length = (
        _shortest_length(world) if sweep.control else _mean_length(valuation_of(world, settings))
    )
    if settings.max_steps is not None:
        return sweep.episodes * float(np.fmin(length, settings.max_steps))
    return sweep.episodes * length if length < endless_after(world) else endless_after(world)


def check_cost(sweep: Sweep) -> float:
    """The steps of all runs together, or a refusal that gives them."""
    longest = total = 0.0
    for settings in sweep.settings:
        steps = _steps_in_a_run(sweep, settings)
        weight = (
            work_a_step(sweep.world, settings)
            if settings.algorithm.traced
            else 1 + settings.planned
        )
        runs = 1 if settings.algorithm.sweeps else sweep.runs
        longest, total = max(longest, steps), total + steps * weight * runs
    if total > MAX_STEPS or longest > MAX_STEPS_IN_A_RUN:
        raise InputError(
            f"too large: {sweep.size} is about {total:,.0f} steps of work, and {longest:,.0f} in "
            f"one run; the limits are {MAX_STEPS:,} and {MAX_STEPS_IN_A_RUN:,}"
        )
    return total
