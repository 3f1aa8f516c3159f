"""The Bellman operator as a contraction: after k sweeps, ‖V − v‖∞ ≤ γᵏ·‖V₀ − v‖∞."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.timeline.run import RunView

_ROUNDING = 1e-10
"""Of the largest value."""


class WorstErrors(NamedTuple):
    """At the steps that a run's history samples, and at the present one."""

    steps: Floats
    worst: Floats
    """The largest error of any state that the learner can update, and that has a finite value."""
    bound: Floats | None
    """None where it does not hold, or says nothing."""
    rounding: float
    """A smaller error may be no more than that."""

    @classmethod
    def of(cls, view: RunView, truth: Floats, changed: bool) -> WorstErrors:
        """`changed` says that the settings or the map have not been the same all along."""
        world, settings = view.world, view.settings
        steps = np.r_[view.history_steps, view.step]
        states = world.active & np.isfinite(truth) & (world.reachable | settings.algorithm.sweeps)
        values = np.vstack((view.history_values, view.values))[:, states]
        worst = np.abs(values - truth[states]).max(axis=1)
        rounding = _ROUNDING * max(np.abs(truth[states]).max(), world.reward_scale)
        one_operator = settings.algorithm.sweeps and not settings.algorithm.improves and not changed
        if not one_operator or settings.gamma == 1:
            return cls(steps, worst, None, rounding)
        bound = worst[0] * settings.gamma ** (steps // world.active.sum())
        return cls(steps, worst, bound, rounding)
