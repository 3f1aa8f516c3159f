"""The exact values that a learner is heading for, and how far from them it is."""

from dataclasses import dataclass, replace

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.exact.reference import Reference, Valuation, solve
from tdtui.learning.initial import initial_values
from tdtui.learning.settings import Given, Settings, check_fits, defaults
from tdtui.worlds.world import World

DIVERGED_AT = 1e6
"""Times the scale of the rewards, the true values and the initial values."""


def valuation_of(world: World, settings: Settings) -> Valuation:
    algorithm = settings.algorithm
    explores = settings.applies("epsilon") and not algorithm.off_policy
    epsilon = settings.epsilon.limit if explores else 0
    if algorithm.finds_policy:
        return Valuation(world, settings.gamma, "best", epsilon, of_states=not algorithm.control)
    return Valuation(world, settings.gamma, settings.policy, epsilon)


def reference(world: World, settings: Settings) -> Reference:
    return solve(valuation_of(world, settings))


@dataclass(frozen=True)
class Solutions:
    policy: Reference
    optimal: Reference | None
    """None on a chain, like `exploring`."""
    exploring: Reference | None

    def wanted(self, given: Given) -> Reference:
        """For a picture or a file: the optimal values, unless a policy was named."""
        return self.policy if "policy" in given else self.optimal or self.policy


def solutions(world: World, given: Given) -> Solutions:
    """All the exact values of a world. Only γ, ε and the policy matter."""
    settings = replace(defaults(world).changed(given), algo="td0", summed=False, init=0)
    check_fits(world, settings)
    best = (
        solve(Valuation(world, settings.gamma, "best", e)) if world.has_actions else None
        for e in (0, settings.epsilon.limit)
    )
    return Solutions(reference(world, settings), *best)


def error_of(values: Floats, world: World, truth: Floats) -> Floats:
    """The RMS error over the states that can be reached, which lie along the first axis."""
    rms: Floats = np.sqrt(np.square(values[world.scored].T - truth[world.scored]).mean(axis=-1))
    return rms


def divergence_bound(world: World, settings: Settings, truth: Floats | None = None) -> float:
    """Without `truth`, a lower bound that costs no solve."""
    largest = 0 if truth is None else float(np.abs(truth[np.isfinite(truth)]).max(initial=0))
    initial = float(np.abs(initial_values(settings.init)).max())
    return DIVERGED_AT * (max(world.reward_scale, initial, largest) or 1)


def has_diverged(world: World, settings: Settings, peak: float) -> bool:
    """For the largest size of any value."""
    if peak <= divergence_bound(world, settings):
        return False
    return not peak <= divergence_bound(world, settings, reference(world, settings).v)
