"""The Markov reward process that a policy makes of a world, and its Bellman operator."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.exact.reference import Valuation


class Model(NamedTuple):
    gamma: float
    reward: Floats
    successors: Ints
    """Shape (states, actions × outcomes), like `chance`."""
    chance: Floats

    def bellman(self, values: Floats, states: slice = slice(None)) -> Floats:
        """T_π V."""
        mean: Floats = (self.chance[states] * values[self.successors[states]]).sum(axis=1)
        return self.reward[states] + self.gamma * mean


@lru_cache(maxsize=8)
def model_of(valuation: Valuation) -> Model:
    world, policy = valuation.world, valuation.probabilities()
    chance = policy[:, :, None] * world.outcomes.probability
    return Model(
        valuation.gamma,
        (policy * world.mean_reward).sum(axis=1),
        np.ascontiguousarray(world.onward.reshape(len(policy), -1)),
        np.ascontiguousarray(chance.reshape(len(policy), -1)),
    )
