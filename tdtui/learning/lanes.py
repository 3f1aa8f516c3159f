"""The settings of a batch of learners, as arrays.

A lane is one stream of transitions with one table. In prediction the step size cannot change the
transitions, so a lane may carry several tables, one for each α, on a leading axis.
"""

from collections.abc import Sequence

import numpy as np

from tdtui.base.arrays import Array, Floats, Ints
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings


def _per_lane(values: Sequence[float]) -> Array:
    """A value for each lane or, because numpy is quicker with it, one that all of them share."""
    return np.array(values[0] if len(values) > 1 and len(set(values)) == 1 else values)


def of(parameter: Array, lanes: Ints) -> Array:
    """A parameter's values for some of the lanes."""
    return parameter[lanes] if parameter.ndim == 1 else parameter


class Rates:
    """Schedules, side by side."""

    def __init__(self, scale: Floats, power: Floats) -> None:
        self.scale, self.power = scale, power
        self.decays = bool(power.any())

    @classmethod
    def by_lane(cls, schedules: Sequence[Schedule]) -> "Rates":
        scales, powers = [float(s.scale) for s in schedules], [float(s.power) for s in schedules]
        return cls(_per_lane(scales), _per_lane(powers))

    @classmethod
    def by_table(cls, schedules: Sequence[Schedule]) -> "Rates":
        return cls(*np.array([[[s.scale], [s.power]] for s in schedules], float).swapaxes(0, 1))

    def at(self, n: Array, lanes: Ints) -> Floats:
        scale = of(self.scale, lanes)
        return scale / n ** of(self.power, lanes) if self.decays else scale


class Lanes:
    """Lanes may differ in their run, α, γ, λ, n and ε; the first one gives all other settings."""

    def __init__(
        self, each: Sequence[Settings], runs: Sequence[int] = (0,), alphas: Sequence[Schedule] = ()
    ) -> None:
        self.each, self.runs, self.alphas = each, runs, alphas
        self.shared = each[0]
        self.count = len(each)
        self.index = np.arange(self.count)
        self.tables = (len(alphas),) if alphas else ()
        self.alpha = Rates.by_table(alphas) if alphas else Rates.by_lane([s.alpha for s in each])
        self.epsilon = Rates.by_lane([s.epsilon for s in each])
        self.gamma = _per_lane([s.gamma for s in each])
        self.n = _per_lane([s.n for s in each])
        # Monte Carlo is the λ-return at λ = 1.
        self.lam = _per_lane([s.lam for s in each] if self.shared.applies("lambda") else [1.0, 1.0])

    def subset(self, kept: Ints) -> "Lanes":
        return Lanes([self.each[i] for i in kept], [self.runs[i] for i in kept], self.alphas)
