"""Exact values, checked before anyone is shown them."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.exact.evaluation import action_values, evaluate
from tdtui.exact.optimal import optimal_actions, optimal_values
from tdtui.exact.policies import greedy, probabilities
from tdtui.worlds.world import World

TOLERANCE = 1e-8
"""Of a Bellman equation or a bound, as a share of the largest number in it."""
LARGEST_BEST = 1e11
"""Times the rewards. Beyond it, rounding hides which action is best, and so the best value."""


@dataclass(frozen=True)
class Valuation:
    """Which exact values are wanted: the few settings that they depend on."""

    world: World
    gamma: float
    policy: str
    """`random`, `map` or `optimal` in prediction; `best` in control."""
    epsilon: float
    of_states: bool = False
    """Whether the best values are wanted as v*, and not as q*."""

    @property
    def label(self) -> str:
        if self.of_states:
            return "v*"
        if self.policy == "best":
            return f"best ε-greedy q, ε {self.epsilon:g}" if self.epsilon else "q*"
        if self.policy == "optimal":
            return f"v_π, ε-greedy on q*, ε {self.epsilon:g}"
        if self.policy == "map":
            return "v_π of the map's policy"
        return "v_π of the random policy" if self.world.has_actions else "v_π"

    def preferred(self) -> Bools:
        """The actions that a fixed policy takes when it does not explore."""
        world = self.world
        if self.policy == "optimal":
            return optimal_actions(world, self.gamma)
        return world.policy if self.policy == "map" and world.policy is not None else world.allowed

    def probabilities(self) -> Floats:
        return probabilities(self.preferred(), self.world.allowed, self.epsilon)


@dataclass(frozen=True, eq=False)
class Reference:
    valuation: Valuation
    v: Floats
    q: Floats

    @cached_property
    def shown(self) -> Floats:
        """What a learner's V(s), or its max Q(s, ·), should come to."""
        if self.valuation.policy != "best":
            return self.v
        best: Floats = np.where(np.isnan(self.v), np.nan, np.fmax.reduce(self.q, axis=1))
        return best


def _bounds(valuation: Valuation) -> tuple[float, Floats | float]:
    """No value can lie outside what the rewards can add up to, or above v*."""
    world, gamma = valuation.world, valuation.gamma
    ends = world.outcomes.terminated
    on_the_way, last = (world.outcomes.reward[world.possible & part] for part in (~ends, ends))

    def most(sign: int) -> float:
        again, once = (float((sign * part).max(initial=0)) for part in (on_the_way, last))
        if gamma < 1:
            return max(again / (1 - gamma), once)
        return np.inf if again else once

    if valuation.policy == "best" and valuation.epsilon:
        return -most(-1), np.fmin(most(1), solve(replace(valuation, epsilon=0)).v)
    return -most(-1), most(1)


def _checked(valuation: Valuation, values: Floats) -> Floats:
    """Values that miss their Bellman equation or their bounds are no answer, and become NaN."""
    world = valuation.world
    q = action_values(world, values, valuation.gamma)
    if valuation.policy == "best":
        policy = probabilities(greedy(q, world.allowed), world.allowed, valuation.epsilon)
    else:
        policy = valuation.probabilities()
    backed_up = (policy * np.where(policy > 0, q, 0)).sum(axis=1)
    bounded = np.clip(values, *_bounds(valuation))
    slack = TOLERANCE * np.fmax.reduce(np.abs(values), initial=world.reward_scale)
    sound = (np.abs(backed_up - values) <= slack) & (np.abs(bounded - values) <= slack)
    if valuation.policy == "best":
        sound &= np.abs(values) <= LARGEST_BEST * world.reward_scale
    return np.where(sound, bounded + 0.0, np.nan)


@lru_cache(maxsize=32)
def solve(valuation: Valuation) -> Reference:
    world, gamma = valuation.world, valuation.gamma
    if valuation.policy == "best":
        values = optimal_values(world, gamma, valuation.epsilon)
    else:
        values = evaluate(world, valuation.probabilities(), gamma)
    values = _checked(valuation, np.where(np.isinf(values), np.nan, values))
    return Reference(valuation, values, action_values(world, values, gamma))
