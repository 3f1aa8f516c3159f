"""The best values, by policy iteration.

At γ 1 a state can be worth +∞, if it leads to a loop that gains. That is kept apart from NaN here,
which stands for −∞ and for sums that never settle, since it is the best value and not the worst.
"""

from functools import lru_cache

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints, any_along
from tdtui.exact.evaluation import action_values, evaluate, steps_to
from tdtui.exact.policies import greedy, probabilities
from tdtui.worlds.world import World


def _rounding(q: Floats) -> Floats:
    """How far apart two action values of a state can be through rounding alone."""
    size = np.where(np.isfinite(q), np.abs(q), 0)
    tolerance: Floats = 1e-11 * size.max(axis=1, keepdims=True) + 1e-14 * size.max()
    return tolerance


def _worth_a_switch(world: World, q: Floats) -> Floats:
    """Huge values come from very many steps, and even a slight gain is then made very often."""
    rounding = _rounding(q)[:, 0]
    return np.minimum(rounding, np.maximum(1e-9 * world.reward_scale, 1e-4 * rounding))


def best_actions(world: World, q: Floats) -> Bools:
    return greedy(q, world.allowed, _rounding(q))


def _stays_within(world: World, states: Bools, actions: Bools) -> Bools:
    within: Bools = actions & (states[world.onward] | ~world.possible).all(axis=2)
    return within


def _can_rest(world: World) -> Bools:
    """The states from which the agent can go on for ever, or end, with no reward at all."""
    free = world.allowed & ((world.outcomes.reward == 0) | ~world.possible).all(axis=2)
    resting: Bools = np.ones(len(free), dtype=bool)
    while ((fewer := any_along(_stays_within(world, resting, free), 1)) != resting).any():
        resting = fewer
    return resting


def _heading_for(world: World, targets: Bools, choices: Bools) -> Ints:
    """Among `choices`, a policy that is sure to reach a target from every state where any is."""
    sure = np.ones(len(targets), dtype=bool)
    while True:
        safe = _stays_within(world, sure, choices)
        distance = steps_to(world, targets, world.possible & safe[:, :, None])
        if ((distance >= 0) == sure).all():
            break
        sure = distance >= 0
    onward = distance[world.onward]
    closer = safe & (world.possible & (onward < distance[:, None, None])).any(axis=2)
    expected = np.where(closer, (world.outcomes.probability * onward).sum(axis=2), np.inf)
    action: Ints = np.where(closer.any(axis=1), expected.argmin(1), choices.argmax(1))
    return action


def _iterate(world: World, gamma: float, epsilon: float, action: Ints, resting: Bools) -> Floats:
    """Policy iteration among ε-greedy policies. A resting state is worth 0 until it does better."""
    states = np.arange(len(action))
    gaining = np.zeros(len(action), dtype=bool)
    best = np.full(len(action), np.nan)
    endless_at_first = None
    tried = set()
    while True:
        chosen = (action[:, None] == np.arange(len(world.actions))) & ~resting[:, None]
        values = evaluate(world, probabilities(chosen, world.allowed, epsilon), gamma)
        if endless_at_first is None:
            endless_at_first = np.isnan(values)
        # An improvement can stop being finite only by finding a loop that gains for ever.
        if not epsilon and (found := np.isnan(values) & ~endless_at_first & ~gaining).any():
            gaining |= steps_to(world, found, world.possible) >= 0
        values[gaining] = np.nan
        q = action_values(world, values, gamma)
        ranked = np.where(np.isnan(q), -np.inf, q)
        current = np.where(resting, 0, ranked[states, action])
        better = (ranked.max(axis=1) > current + _worth_a_switch(world, q)) & ~np.isnan(values)
        if not better.any():
            return np.where(gaining, np.inf, values)
        best = np.fmax(best, values)
        if (key := hash((action.tobytes(), resting.tobytes()))) in tried:
            # Only rounding makes it go round in a circle.
            return np.where(gaining, np.inf, best)
        tried.add(key)
        action, resting = np.where(better, ranked.argmax(axis=1), action), resting & ~better


def _undiscounted(world: World) -> Floats:
    resting = _can_rest(world)
    values = _iterate(world, 1, 0, _heading_for(world, resting, world.allowed), resting)
    never_ends = np.isnan(values)
    if (world.possible & (world.outcomes.reward > 0))[never_ends].any():
        # Where no policy is sure to end, a loop that gains shows once every state may rest.
        anywhere = np.ones_like(resting)
        values[np.isinf(_iterate(world, 1, 0, world.allowed.argmax(axis=1), anywhere))] = np.inf
    return values


@lru_cache(maxsize=32)
def optimal_values(world: World, gamma: float, epsilon: float = 0) -> Floats:
    """v*, or the value of the best policy that still explores with chance ε."""
    if gamma == 1 and not epsilon:
        return _undiscounted(world)
    nowhere = np.zeros(len(world.states), dtype=bool)
    end = np.arange(len(nowhere)) == world.end
    if not epsilon:
        return _iterate(world, gamma, 0, _heading_for(world, end, world.allowed), nowhere)
    # Of actions that tie, start with those that end soonest: the others may take for ever.
    action = _heading_for(world, end, optimal_actions(world, gamma))
    return _iterate(world, gamma, epsilon, action, nowhere)


def optimal_actions(world: World, gamma: float) -> Bools:
    return best_actions(world, action_values(world, optimal_values(world, gamma, 0), gamma))
