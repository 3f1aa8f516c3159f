"""The Bellman operator as a contraction: after k sweeps, ‖V − v‖∞ ≤ γᵏ·‖V₀ − v‖∞."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.timeline.run import RunView


class Shrinking(NamedTuple):
    """At the steps that a run's history samples, and at the present one."""

    steps: Floats
    worst: Floats
    """The largest error of any state that can be reached."""
    bound: Floats | None
    """None where it does not hold, or says nothing."""

    @classmethod
    def of(cls, view: RunView, truth: Floats, changed: bool) -> Shrinking:
        """`changed` says that the settings or the map have not been the same all along."""
        world, settings = view.world, view.settings
        steps = np.r_[view.history[:, 0], view.step]
        values = np.vstack((view.history[:, 2:], view.values))[:, world.scored]
        worst = np.abs(values - truth[world.scored]).max(axis=1)
        one_operator = settings.algorithm.sweeps and not settings.algorithm.improves and not changed
        if not one_operator or settings.gamma == 1:
            return cls(steps, worst, None)
        return cls(steps, worst, worst[0] * settings.gamma ** (steps // world.active.sum()))
