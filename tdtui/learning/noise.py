"""TD(0) as stochastic approximation: δ = (T_π V − V)(s) + noise."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.learning.reference import Question
from tdtui.learning.table import Updates


@dataclass(frozen=True, eq=False)
class Model:
    """The Markov reward process that a policy makes of a world."""

    gamma: float
    reward: Floats
    successors: Ints
    """Shape (states, actions × outcomes), like `chance`."""
    chance: Floats

    @staticmethod
    @lru_cache(maxsize=8)
    def of(question: Question) -> "Model":
        world, policy = question.world, question.probabilities()
        chance = policy[:, :, None] * world.outcomes.probability
        return Model(
            question.gamma,
            (policy * world.mean_reward).sum(axis=1),
            world.onward.reshape(len(policy), -1),
            chance.reshape(len(policy), -1),
        )

    def backup(self, states: Ints | slice, onward: Floats) -> Floats:
        """(T_π V)(s), from the values of each state's successors."""
        mean: Floats = (self.chance[states] * onward).sum(axis=1)
        return self.reward[states] + self.gamma * mean

    def bellman(self, values: Floats) -> Floats:
        """T_π V."""
        return self.backup(slice(None), values[self.successors])


def td_noise(model: Model, before: Floats, updates: Updates) -> Floats:
    """Each target minus its expectation, for a stretch of TD(0) updates that began at `before`."""
    count = len(updates.cell)
    time = np.arange(count)
    successors = model.successors[updates.cell]
    # A successor's value at time t is what its latest update before t left, if it had one.
    order = updates.cell.argsort(kind="stable")
    keys = (updates.cell * count + time)[order]
    latest = order[keys.searchsorted(successors * count + time[:, None]) - 1]
    updated = (updates.cell[latest] == successors) & (latest < time[:, None])
    onward = np.where(updated, updates.new[latest], before[successors])
    return updates.target - model.backup(updates.cell, onward)
