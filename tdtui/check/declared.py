"""The settings that a run was meant to have: given as options, or held in the program's variables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError
from tdtui.check.backups import Rate
from tdtui.check.evidence import Evidence
from tdtui.check.table_runs import OUT_OF_SIGHT, Variable
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.schedules import Schedule, by_episode, rate
from tdtui.learning.settings import Settings, check_applies

_MOST_VALUES = 3
_SHORT_NAMES = "a", "g", "y", "l", "df", "gam", "disc"


def can_be_checked(algorithm: Algorithm) -> bool:
    """Whether each step makes its own update of one table, toward R + γ·estimate."""
    return algorithm.is_basic and not algorithm.waits and algorithm.target.startswith("R + γ·")


@dataclass(frozen=True)
class Intent:
    """What the person who asks has said."""

    settings: Settings = Settings()  # noqa: RUF009 (immutable)
    keys: frozenset[str] = frozenset()

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Intent:
        settings = Settings().changed(given)
        if not can_be_checked(settings.algorithm):
            others = ", ".join(name for name, each in ALGORITHMS.items() if can_be_checked(each))
            raise InputError(
                f"{settings.algo} cannot be checked: that needs each step to make its own update of one "
                f"table, by α·δ or α·δ·e; choose from {others}"
            )
        if "algo" in given:
            for key in given:
                check_applies(key, [settings])
        return cls(settings, frozenset(given))

    @property
    def algorithm(self) -> Algorithm | None:
        return self.settings.algorithm if "algo" in self.keys else None

    @property
    def is_complete(self) -> bool:
        own = {"lambda"} if self.settings.algorithm.traced else set()
        return self.keys >= {"algo", "alpha", "gamma", *own}


def _scheduled(schedule: Schedule, evidence: Evidence, by_visits: bool) -> Rate:
    if not schedule.decays:
        return schedule.scale
    if by_visits and not by_episode(schedule):
        n = evidence.observed.clocks["visits"]
    else:
        n = np.unique(evidence.run.taken.episode, return_inverse=True)[1] + 1
    distinct, place = np.unique(n[evidence.rows], return_inverse=True)
    return np.array([rate(schedule, each) for each in distinct.tolist()])[place]


class Declared:
    """The settings that a run is said to have. An option comes before any variable."""

    def __init__(self, intent: Intent, evidence: Evidence) -> None:
        self.intent, self._evidence = intent, evidence
        run = evidence.run
        numbers = run.taken.number[~run.idle]
        start, stop = (numbers[0], numbers[-1]) if len(numbers) else run.taken.number[[0, -1]]
        first = max((v.since for v in run.variables if v.since <= start), default=0)
        self._variables = [v for v in run.variables if first <= v.since <= stop]

    def variables(self, key: str) -> list[Variable]:
        return [variable for variable in self._variables if variable.setting == key]

    def _series(self, key: str) -> list[Rate]:
        """For each variable: its value or, if that changes, its value at each step."""
        found: list[Rate] = []
        for name in dict.fromkeys(variable.name for variable in self.variables(key)):
            own = [variable for variable in self.variables(key) if variable.name == name]
            values, since = np.array([v.value for v in own]), np.array([v.since for v in own])
            at = np.maximum(since.searchsorted(self._evidence.taken.number, "right") - 1, 0)
            found.append(values[at] if np.ptp(values) else own[0].value)
        return found[:_MOST_VALUES]

    def constants(self, key: str) -> list[float]:
        if key in self.intent.keys:
            return [self.intent.settings.value(key)]
        return [*dict.fromkeys(variable.value for variable in self.variables(key))][:_MOST_VALUES]

    @property
    def unnamed(self) -> list[float]:
        """What variables with short names hold. Any of them may be a setting."""
        return [*dict.fromkeys(v.value for v in self.variables("other") if v.value)][:_MOST_VALUES]

    @property
    def alphas(self) -> list[Rate]:
        if "alpha" in self.intent.keys:
            return [_scheduled(self.intent.settings.alpha, self._evidence, by_visits=True)]
        return [alpha for alpha in self._series("alpha") if np.any(alpha)]

    @property
    def epsilons(self) -> list[Rate]:
        if "epsilon" in self.intent.keys:
            return [_scheduled(self.intent.settings.epsilon, self._evidence, by_visits=False)]
        held: Floats = self._evidence.run.taken.epsilon
        if np.isnan(held).all():
            return []
        # It may decay between a step and that step's update.
        rows, later = self._evidence.rows, np.append(held[1:], held[-1])
        if np.nanmax(held) > np.nanmin(held):
            return [held[rows], later[rows]]
        return [float(np.nanmax(held))]

    def out_of_sight(self, key: str) -> list[float]:
        variables = self._evidence.run.variables
        return [v.value for v in variables if (v.setting, v.name) == (OUT_OF_SIGHT, key)]

    def may_hold(self, key: str, value: float) -> bool:
        """Whether any variable that could be this setting holds the value."""
        held = [v.value for v in self.variables(key)] + self.out_of_sight(key)
        # A reward or a chance is often 1, so only a likely name counts for that.
        held += [
            v.value
            for v in self.variables("other")
            if v.value < 1 or v.name.split(".")[-1] in _SHORT_NAMES
        ]
        return bool(np.isclose(held, value, rtol=1e-4).any())

    def allows(self, key: str, value: float) -> bool:
        """Whether it may have been meant: some variable holds it, or none says otherwise."""
        return key in self.intent.keys or not self.variables(key) or self.may_hold(key, value)

    def source(self, key: str, value: float) -> str | None:
        """The variable that holds it."""
        return next(
            (v.name for v in self.variables(key) if np.isclose(v.value, value, rtol=1e-4)), None
        )
