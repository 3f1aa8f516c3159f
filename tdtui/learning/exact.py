"""Exact values, by direct solves and policy iteration. A value that is not finite is NaN."""

from functools import lru_cache

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints, any_along
from tdtui.learning.policies import epsilon_greedy, greedy
from tdtui.worlds.graph import distances
from tdtui.worlds.world import World

DENSE_UP_TO = 700
"""States. Above this a sparse solve wins, even with the time that scipy takes to import."""


def solve_linear(tails: Ints, heads: Ints, weights: Floats, constant: Floats) -> Floats:
    """The x with x[tail] = constant[tail] + Σ weight·x[head]."""
    size = len(constant)
    if size <= DENSE_UP_TO:
        matrix = np.bincount(tails * size + heads, weights, size * size).reshape(size, size)
        try:
            return np.linalg.solve(np.eye(size) - matrix, constant).astype(float)
        except np.linalg.LinAlgError:
            return np.full(size, np.nan)
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    system = eye_array(size, format="csc") - csc_array((weights, (tails, heads)), (size, size))
    try:
        return np.asarray(splu(system).solve(constant))
    except RuntimeError:
        return np.full(size, np.nan)


def _leads_to(world: World, targets: Bools, edges: Bools) -> Ints:
    """The fewest steps from each state to a target, along the outcomes marked in `edges`."""
    return distances(targets, world.onward[edges], edges.nonzero()[0])


def evaluate(world: World, policy: Floats, gamma: float) -> Floats:
    """v_π, for probabilities of shape (states, actions)."""
    chance = policy[:, :, None] * world.outcomes.probability
    edges = chance > 0
    solved = np.ones(len(policy), dtype=bool)
    values = np.zeros(len(policy))
    if gamma == 1:
        # A sum without discount is finite only if the rewards are sure to stop.
        paying = (edges & (world.outcomes.reward != 0)).any(axis=(1, 2))
        solved = _leads_to(world, paying, edges) >= 0
        trapped = _leads_to(world, ~solved, edges) < 0
        endless = _leads_to(world, trapped, edges) >= 0
        values[endless] = np.nan
        solved &= ~endless
    solved[world.end] = False
    edges &= solved[:, None, None] & solved[world.onward]
    position = solved.cumsum() - 1
    values[solved] = solve_linear(
        position[edges.nonzero()[0]],
        position[world.onward[edges]],
        gamma * chance[edges],
        (policy * world.mean_reward).sum(axis=1)[solved],
    )
    return values + 0.0


def action_values(world: World, values: Floats, gamma: float) -> Floats:
    """q(s, a) = E[R + γ·v(S′)], and −∞ for an action that is not allowed."""
    chance = world.outcomes.probability
    onward = (chance * np.where(chance > 0, values[world.onward], 0)).sum(axis=2)
    return np.where(world.allowed, world.mean_reward + gamma * onward, -np.inf)


def _rounding(q: Floats) -> Floats:
    """How far apart two action values of a state can be through rounding alone."""
    size = np.where(np.isfinite(q), np.abs(q), 0)
    tolerance: Floats = 1e-11 * size.max(axis=1, keepdims=True) + 1e-14 * size.max()
    return tolerance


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


def _heading_for(world: World, targets: Bools) -> Ints:
    """A policy that is sure to reach a target from every state where any policy is."""
    sure = np.ones(len(targets), dtype=bool)
    while True:
        safe = _stays_within(world, sure, world.allowed)
        distance = _leads_to(world, targets, world.possible & safe[:, :, None])
        if ((distance >= 0) == sure).all():
            break
        sure = distance >= 0
    onward = distance[world.onward]
    closer = safe & (world.possible & (onward < distance[:, None, None])).any(axis=2)
    expected = np.where(closer, (world.outcomes.probability * onward).sum(axis=2), np.inf)
    action: Ints = np.where(closer.any(axis=1), expected.argmin(1), world.allowed.argmax(1))
    return action


def _iterate(world: World, gamma: float, epsilon: float, action: Ints, resting: Bools) -> Floats:
    """Policy iteration among ε-greedy policies. A resting state is worth 0 until it does better."""
    states = np.arange(len(action))
    endless = None
    tried = set()
    while True:
        chosen = (action[:, None] == np.arange(len(world.actions))) & ~resting[:, None]
        values = evaluate(world, epsilon_greedy(chosen, world.allowed, epsilon), gamma)
        # An improvement can stop being finite only by finding a loop that gains for ever.
        if endless is not None and (gains := np.isnan(values) & ~endless).any():
            values[_leads_to(world, gains, world.possible) >= 0] = np.nan
        endless = np.isnan(values) if endless is None else endless
        q = action_values(world, values, gamma)
        ranked = np.where(np.isnan(q), -np.inf, q)
        current = np.where(resting, 0, ranked[states, action])
        better = (ranked.max(axis=1) > current + _rounding(q)[:, 0]) & ~np.isnan(values)
        if not better.any() or (key := hash((action.tobytes(), resting.tobytes()))) in tried:
            return values
        tried.add(key)
        action, resting = np.where(better, ranked.argmax(axis=1), action), resting & ~better


@lru_cache(maxsize=32)
def optimal_values(world: World, gamma: float, epsilon: float = 0) -> Floats:
    """v*, or the value of the best policy that still explores with chance ε."""
    nowhere = np.zeros(len(world.states), dtype=bool)
    if epsilon:
        action = best_actions(world, optimal_action_values(world, gamma)).argmax(axis=1)
        return _iterate(world, gamma, epsilon, action, nowhere)
    resting = _can_rest(world) if gamma == 1 else nowhere
    targets = resting | (np.arange(len(resting)) == world.end)
    return _iterate(world, gamma, 0, _heading_for(world, targets), resting)


def optimal_action_values(world: World, gamma: float, epsilon: float = 0) -> Floats:
    return action_values(world, optimal_values(world, gamma, epsilon), gamma)
