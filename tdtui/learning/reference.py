"""The exact values that a learner is heading for, and how far from them it is."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.learning.exact import action_values, best_actions, evaluate, optimal_values
from tdtui.learning.policies import epsilon_greedy
from tdtui.learning.settings import Given, Settings, check_fits, defaults
from tdtui.worlds.world import World

DIVERGED_AT = 1e6
"""Times the scale of the rewards, the true values and the initial values."""


@dataclass(frozen=True)
class Question:
    """The few settings that exact values depend on."""

    world: World
    gamma: float
    policy: str
    """`random`, `map` or `optimal` in prediction; `best` in control."""
    epsilon: float

    @classmethod
    def of(cls, world: World, settings: Settings) -> "Question":
        algorithm = settings.algorithm
        explores = settings.applies("epsilon") and algorithm.target != "max"
        policy = "best" if algorithm.control else settings.policy
        return cls(world, settings.gamma, policy, settings.epsilon.limit if explores else 0)

    @property
    def label(self) -> str:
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
            return best_actions(world, solve(Question(world, self.gamma, "best", 0)).q)
        return world.policy if self.policy == "map" and world.policy is not None else world.allowed

    def probabilities(self) -> Floats:
        return epsilon_greedy(self.preferred(), self.world.allowed, self.epsilon)


@dataclass(frozen=True, eq=False)
class Reference:
    question: Question
    v: Floats
    q: Floats

    @cached_property
    def shown(self) -> Floats:
        """What a learner's V(s), or its max Q(s, ·), should come to."""
        if self.question.policy != "best":
            return self.v
        best: Floats = np.where(np.isnan(self.v), np.nan, np.fmax.reduce(self.q, axis=1))
        return best


@lru_cache(maxsize=32)
def solve(question: Question) -> Reference:
    world, gamma = question.world, question.gamma
    if question.policy == "best":
        values = optimal_values(world, gamma, question.epsilon)
    else:
        values = evaluate(world, question.probabilities(), gamma)
    return Reference(question, values, action_values(world, values, gamma))


def reference(world: World, settings: Settings) -> Reference:
    return solve(Question.of(world, settings))


@dataclass(frozen=True)
class Solutions:
    policy: Reference
    optimal: Reference | None
    """None on a chain, like `exploring`."""
    exploring: Reference | None


def solutions(world: World, given: Given) -> Solutions:
    """All the exact values of a world. Only γ, ε and the policy matter."""
    settings = replace(defaults(world).changed(given), algo="td0", summed=False)
    check_fits(world, settings)
    best = (
        solve(Question(world, settings.gamma, "best", e)) if world.has_actions else None
        for e in (0, settings.epsilon.limit)
    )
    return Solutions(reference(world, settings), *best)


def rms_error(values: Floats, truth: Floats) -> Floats:
    """For arrays with states on the last axis but one, and lanes on the last."""
    error = values - truth
    rms: Floats = np.sqrt(np.einsum("...sl,...sl->...l", error, error) / error.shape[-2])
    return rms


def divergence_bound(world: World, settings: Settings, truth: Floats | None = None) -> float:
    """Without `truth`, a lower bound that costs no solve."""
    largest = 0 if truth is None else float(np.abs(truth[np.isfinite(truth)]).max(initial=0))
    return DIVERGED_AT * (max(world.reward_scale, abs(settings.init), largest) or 1)


def has_diverged(world: World, settings: Settings, values: Floats) -> bool:
    """For `values` that hold only allowed actions."""
    peak = float(np.abs(values).max(initial=0))
    if peak <= divergence_bound(world, settings):
        return False
    return not peak <= divergence_bound(world, settings, reference(world, settings).v)
