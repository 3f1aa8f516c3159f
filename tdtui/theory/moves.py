"""The moves that a policy can make, as lists that numpy can sum over."""

from typing import NamedTuple

from tdtui.base.arrays import Floats, Ints
from tdtui.exact.model import model_of
from tdtui.exact.reference import Valuation


class Moves(NamedTuple):
    """An item for each outcome that has a chance under the policy."""

    state: Ints
    next_state: Ints
    chance: Floats
    reward: Floats


def moves_of(valuation: Valuation) -> Moves:
    model = model_of(valuation)
    state, outcome = model.chance.nonzero()
    rewards = valuation.world.outcomes.reward.reshape(model.chance.shape)
    place = state, outcome
    return Moves(state, model.successors[place], model.chance[place], rewards[place])
