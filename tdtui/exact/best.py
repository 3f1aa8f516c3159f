"""The best that an episode can go: the line that a learning curve is heading for."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.exact.evaluation import action_values, steps_to
from tdtui.exact.optimal import optimal_actions
from tdtui.exact.reference import Valuation, solve
from tdtui.worlds.world import World

MOST_BACKUPS = 100_000_000
"""Outcomes × steps, about a second's work. A longer horizon that has not settled has no answer."""


class Best(NamedTuple):
    value: float
    """The highest undiscounted return, or the fewest steps where `return_is_constant`."""
    certain: bool
    """Whether no single episode can beat it. With chance in the world, only means are bounded."""


@lru_cache(maxsize=32)
def return_is_constant(world: World) -> bool:
    """Whether only an episode's last step pays, always with the same prize, so that returns say nothing."""
    possible = world.possible & (world.reachable & world.active)[:, None, None]
    ends = world.onward == world.end
    last = world.outcomes.reward[possible & ends]
    on_the_way = world.outcomes.reward[possible & ~ends]
    return len(last) > 0 and bool(last.min() == last.max() > 0) and not on_the_way.any()


def _with_a_cost_a_step(world: World) -> World:
    cost = np.where(world.active[:, None, None], -1.0, np.zeros_like(world.outcomes.reward))
    return replace(world, outcomes=replace(world.outcomes, reward=cost))


def _within(world: World, steps: int) -> Floats | None:
    """The best total of at most so many steps, from each state, by backward induction."""
    values = np.zeros(len(world.states))
    affordable = MOST_BACKUPS // max(world.onward.size, 2000)
    for _ in range(min(steps, affordable)):
        longer = np.where(world.active, action_values(world, values, 1).max(axis=1), 0)
        if (longer == values).all():
            return values
        values = longer
    return values if steps <= affordable else None


def _to_the_end(world: World) -> Floats | None:
    """Only episodes that end are plotted, so a value that counts endless ones bounds nothing."""
    end = np.arange(len(world.states)) == world.end
    if (steps_to(world, end, world.possible)[world.scored] < 0).any():
        return None
    optimal = world.possible & optimal_actions(world, 1)[:, :, None]
    if (steps_to(world, end, optimal)[world.start > 0] < 0).any():
        return None
    return solve(Valuation(world, 1, "best", 0)).v


@lru_cache(maxsize=32)
def best_possible(world: World, max_steps: int | None = None) -> Best | None:
    """What the best policy can expect of an episode; None if that is not a finite number."""
    by_steps = return_is_constant(world)
    measured = _with_a_cost_a_step(world) if by_steps else world
    values = _to_the_end(measured) if max_steps is None else _within(measured, max_steps)
    if values is None:
        return None
    total = world.from_the_start(values)
    if not np.isfinite(total):
        return None
    has_one_start = np.count_nonzero(world.start) == 1
    has_no_chance = (world.possible[world.scored].sum(axis=2) <= 1).all()
    return Best(-total if by_steps else total, certain=bool(has_one_start and has_no_chance))
