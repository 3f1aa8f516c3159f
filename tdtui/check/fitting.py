"""Finding the rule, right or wrong, and the settings that explain the most steps."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.check import rates
from tdtui.check.backups import Backup, Rate, worked
from tdtui.check.declared import Declared, can_be_checked
from tdtui.check.evidence import Evidence
from tdtui.check.mistakes import Mistake
from tdtui.check.traces import CUTS, Tracing
from tdtui.check.variants import terminal_value
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.algorithms import ALGORITHMS

_USUAL_EPSILONS = 0.1, 0.05, 0.2, 0.01, 0.3, 0.5, 1.0
_USUAL_ALPHAS, _USUAL_GAMMAS = (0.1, 0.5, 0.2, 0.8, 0.7, 0.9), (0.9, 0.95, 0.99, 1.0)
"""Tried for a table of whole numbers, from which they cannot be worked out."""
_EXACT = 1e-12
"""A residual that no other fit could improve on."""
_CLEARLY = 0.9
"""A later fit replaces an earlier one only if its residual is below this share of that one's."""


class AsDeclared(NamedTuple):
    """One of the declared αs or εs. It goes by its place, since it may differ from step to step."""

    place: int


class Decaying(NamedTuple):
    """An α that is in no variable, and falls as one of `Observations.clocks` goes on."""

    clock: str


Alpha = float | AsDeclared | Decaying
Epsilon = float | AsDeclared


class Hypothesis(NamedTuple):
    """How a program may be learning. It can be tried on any steps of the run."""

    algorithm: Algorithm
    mistake: Mistake | None
    gamma: float
    alpha: Alpha
    epsilon: Epsilon
    tracing: Tracing
    unmasked: bool = False
    """Whether it reads a terminal state's row like any other."""


class Fit(NamedTuple):
    hypothesis: Hypothesis
    backup: Backup
    """With the settings found, and no mistake."""
    matches: Bools
    misses: Bools
    """The steps that neither match nor are excused."""
    residual: float = 0
    """The mean squared error, if the values are rounded."""

    @property
    def missed(self) -> int:
        return int(self.misses.sum())


class Fitter:
    def __init__(self, evidence: Evidence, declared: Declared) -> None:
        self.evidence, self.declared, self._intent = evidence, declared, declared.intent
        self._alphas, self._epsilons = declared.alphas, declared.epsilons
        self._is_rounded = evidence.observed.rounding > 0
        self._is_whole = evidence.run.is_whole

    @property
    def may_be_mistaken(self) -> bool:
        """Planning and returns move many entries too, but in no way that traces could."""
        return not self.algorithms[0].traced or bool(
            self._intent.keys or self._decays or self.declared.constants("lambda")
        )

    @cached_property
    def algorithms(self) -> list[Algorithm]:
        """Where two fit alike, as all do for a greedy policy, the commoner comes first."""
        if self._intent.algorithm is not None:
            return [self._intent.algorithm]
        run = self.evidence.run
        control = bool(run.actions)
        traced = bool((run.changed > 1).sum() > 0.01 * (run.changed > 0).sum())
        possible = [
            each
            for each in ALGORITHMS.values()
            if can_be_checked(each) and each.control == control and each.traced == traced
        ]
        # Q-learning is commoner than SARSA, but SARSA(λ) than Q(λ).
        return sorted(possible, key=lambda each: each.off_policy == traced)

    @cached_property
    def _decays(self) -> list[float]:
        return rates.decays(self.evidence.observed)

    def _backup(self, hypothesis: Hypothesis, alpha: Rate, gamma: float) -> Backup:
        epsilon = hypothesis.epsilon
        rate = self._epsilons[epsilon.place] if isinstance(epsilon, AsDeclared) else epsilon
        return self.evidence.backup(hypothesis.algorithm, alpha, gamma, rate, hypothesis.tracing)

    def predicted(self, hypothesis: Hypothesis, backup: Backup) -> Floats:
        if hypothesis.unmasked:
            backup = terminal_value(backup).backup
        variant = hypothesis.mistake.variant if hypothesis.mistake else None
        return self.evidence.predicted(variant or worked, backup)

    def _predictor(self, hypothesis: Hypothesis) -> rates.Predict:
        return lambda alpha, gamma: self.predicted(
            hypothesis, self._backup(hypothesis, alpha, gamma)
        )

    def _alpha(self, hypothesis: Hypothesis) -> Rate:
        match hypothesis.alpha:
            case AsDeclared(place):
                return self._alphas[place]
            case Decaying(clock):
                ticks = self.evidence.observed.clocks[clock][self.evidence.rows]
                predict = self._predictor(hypothesis)
                found = rates.decaying_alphas(self.evidence, predict, hypothesis.gamma, ticks)
                return np.nan if found is None else found
            case constant:
                return constant

    def fit(self, hypothesis: Hypothesis) -> Fit:
        backup = self._backup(hypothesis, self._alpha(hypothesis), hypothesis.gamma)
        errors = self.evidence.errors(self.predicted(hypothesis, backup))
        matches, judged = errors <= 1, ~self.evidence.excused
        residual = 0.0
        if self._is_rounded and judged.any():
            residual = float(np.square(errors[judged]).mean())
        return Fit(hypothesis, backup, matches, ~matches & judged, residual)

    def _tracings(self, algorithm: Algorithm, gamma: float | None) -> list[Tracing]:
        if not algorithm.traced:
            return [Tracing(0.0)]
        decays = [] if gamma is None else [gamma * lam for lam in self.declared.constants("lambda")]
        if gamma is None or "lambda" not in self._intent.keys:
            seen = self._decays
            # λ is at most 1.
            decays += [d if gamma is None or d <= gamma * 1.0001 else d * gamma for d in seen]
        kinds = [False, True]
        if "trace" in self._intent.keys:
            kinds = [self._intent.settings.trace == "replacing"]
        cuts = CUTS if algorithm.off_policy else (None,)
        distinct = dict.fromkeys(round(decay, 13) for decay in decays or [0.0])
        return [
            Tracing(decay, kind, cut=cut) for decay, kind, cut in product(distinct, kinds, cuts)
        ]

    def _epsilon_choices(self, algorithm: Algorithm, like: Hypothesis | None) -> list[Epsilon]:
        if not algorithm.target_uses_epsilon:
            return [0.0]
        declared: list[Epsilon] = [AsDeclared(place) for place in range(len(self._epsilons))]
        if "epsilon" in self._intent.keys:
            return declared
        if like is not None:
            return declared or [like.epsilon or _USUAL_EPSILONS[0]]
        return [*declared, *dict.fromkeys([*self.declared.unnamed, *_USUAL_EPSILONS])]

    def _gammas(self, blank: Hypothesis, like: Hypothesis | None) -> list[float]:
        declared = self.declared.constants("gamma")
        gammas = [*declared]
        if "gamma" not in self._intent.keys:
            tracings = self._tracings(blank.algorithm, None)
            for tracing in [each for each in tracings if each.cut in (None, CUTS[0])][:2]:
                predict = self._predictor(blank._replace(tracing=tracing))
                gammas += rates.gammas(self.evidence, predict)
                if self._is_rounded:
                    gammas += rates.least_squares(self.evidence, predict)[1]
            gammas.append(like.gamma if like else 1.0)
            if not declared:
                gammas += self.declared.unnamed
            if self._is_whole:
                gammas += _USUAL_GAMMAS
        return [*dict.fromkeys(gammas)]

    @property
    def _declared_alphas(self) -> list[Alpha]:
        return [AsDeclared(place) for place in range(len(self._alphas))]

    def _alpha_choices(
        self, hypothesis: Hypothesis, like: Hypothesis | None, decaying: bool
    ) -> list[Alpha]:
        if "alpha" in self._intent.keys:
            return [] if decaying else self._declared_alphas
        if decaying:
            return [Decaying(clock) for clock in self.evidence.observed.clocks]
        constants = rates.constant_alphas(
            self.evidence, self._predictor(hypothesis), hypothesis.gamma
        )
        if self._is_rounded:
            constants = (
                rates.least_squares(self.evidence, self._predictor(hypothesis))[0] + constants
            )
        if like and isinstance(like.alpha, float):
            constants.append(like.alpha)
        if self._is_whole:
            constants += _USUAL_ALPHAS
        return [*self._declared_alphas, *dict.fromkeys(constants)] or [1.0]

    def fits(
        self, algorithm: Algorithm, mistake: Mistake | None = None, like: Hypothesis | None = None,
        decaying: bool = False,
    ) -> Iterator[Fit]:  # fmt: skip
        """The likelier come first. `like` is the right rule that has come closest."""
        for epsilon in self._epsilon_choices(algorithm, like):
            blank = Hypothesis(
                algorithm, mistake, 1.0, 1.0, epsilon, Tracing(0.0), bool(like and like.unmasked)
            )
            for gamma in self._gammas(blank, like):
                for tracing in self._tracings(algorithm, gamma):
                    hypothesis = blank._replace(gamma=gamma, tracing=tracing)
                    for alpha in self._alpha_choices(hypothesis, like, decaying):
                        yield self.fit(hypothesis._replace(alpha=alpha))

    def as_declared(self, hypothesis: Hypothesis, mistake: Mistake) -> Iterator[Fit]:
        """With the declared settings in place of those that were found."""
        alphas = self._declared_alphas or [hypothesis.alpha]
        for gamma, alpha in product(self.declared.constants("gamma") or [hypothesis.gamma], alphas):
            decays = [gamma * lam for lam in self.declared.constants("lambda")]
            for decay in (
                decays if decays and hypothesis.algorithm.traced else [hypothesis.tracing.decay]
            ):
                tracing = hypothesis.tracing._replace(decay=decay)
                yield self.fit(
                    hypothesis._replace(mistake=mistake, gamma=gamma, alpha=alpha, tracing=tracing)
                )


def _is_better(fit: Fit, earlier: Fit) -> bool:
    if fit.missed != earlier.missed:
        return fit.missed < earlier.missed
    return fit.residual < earlier.residual * _CLEARLY


def best(fits: Iterator[Fit], so_far: Fit | None = None) -> Fit | None:
    """The one that misses least. Rounding may hide every miss, and then a later one must be clearly nearer."""
    while so_far is None or so_far.missed or so_far.residual > _EXACT:
        if (fit := next(fits, None)) is None:
            break
        if so_far is None or _is_better(fit, so_far):
            so_far = fit
    return so_far
