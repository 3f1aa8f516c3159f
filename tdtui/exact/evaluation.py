"""The value of a given policy."""

from dataclasses import replace

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints, any_along
from tdtui.exact.linear import expected_total
from tdtui.worlds.graph import distances
from tdtui.worlds.world import World


def steps_to(world: World, targets: Bools, edges: Bools) -> Ints:
    """The fewest steps from each state to a target, along the outcomes marked in `edges`; or −1."""
    return distances(targets, world.onward[edges], edges.nonzero()[0])


def _endless_and_spent(world: World, edges: Bools) -> tuple[Bools, Bools]:
    """The states whose rewards may never stop, and those that have no reward to come."""
    paying = (edges & (world.outcomes.reward != 0)).any(axis=(1, 2))
    spent = steps_to(world, paying, edges) < 0
    trapped = steps_to(world, spent, edges) < 0
    return steps_to(world, trapped, edges) >= 0, spent


def evaluate(world: World, policy: Floats, gamma: float) -> Floats:
    """v_π, for probabilities of shape (states, actions). A state with none is worth 0."""
    chance = policy[:, :, None] * world.outcomes.probability
    edges = chance > 0
    solved = any_along(policy, 1)
    values = np.zeros(len(policy))
    if gamma == 1:
        # A sum without discount is finite only if the rewards are sure to stop.
        never_stops, spent = _endless_and_spent(world, edges)
        values[never_stops] = np.nan
        solved = ~never_stops & ~spent
    solved[world.end] = False
    going_on = solved[world.onward]
    edges &= solved[:, None, None] & going_on
    position = solved.cumsum() - 1
    values[solved] = expected_total(
        position[edges.nonzero()[0]],
        position[world.onward[edges]],
        gamma * chance[edges],
        (policy * world.mean_reward).sum(axis=1)[solved],
        1 - gamma + gamma * np.where(going_on, 0, chance).sum(axis=(1, 2))[solved],
    )
    return np.where(np.isfinite(values), values + 0.0, np.nan)


def total_of(world: World, policy: Floats, gamma: float, amounts: Floats) -> Floats:
    """Like `evaluate`, with other `amounts` paid in place of the outcomes' rewards."""
    paid = np.where(world.possible & world.active[:, None, None], amounts, 0.0)
    return evaluate(replace(world, outcomes=replace(world.outcomes, reward=paid)), policy, gamma)


def action_values(world: World, values: Floats, gamma: float) -> Floats:
    """q(s, a) = E[R + γ·v(S′)], and −∞ for an action that is not allowed."""
    chance = world.outcomes.probability
    onward = (chance * np.where(chance > 0, values[world.onward], 0)).sum(axis=2)
    return np.where(world.allowed, world.mean_reward + gamma * onward, -np.inf)
