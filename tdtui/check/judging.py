"""Deciding about one run. A false accusation is worse than no answer.

A mistake is named only if it explains every update within the episodes, and no right rule does.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Ints
from tdtui.check.backups import worked
from tdtui.check.declared import Declared, Told
from tdtui.check.evidence import Evidence, Run
from tdtui.check.fitting import Fit, Fitter, Theory, best
from tdtui.check.mistakes import MISTAKES, wrong_rules
from tdtui.check.recording import Recording

ENOUGH, ENOUGH_IF_TOLD = 10, 3
"""Updates that bootstrap from something, for a rule to be called right."""
_ENOUGH_AGAINST = 2
"""Updates that only the mistake explains."""
_SAMPLED = 100

Word = Literal["right", "wrong", "unsure"]


class Finding(NamedTuple):
    verdict: Word
    fitter: Fitter
    """Of all the run's steps."""
    fit: Fit
    """The right rule that comes closest or, if the run is wrong, the one that was meant."""
    theirs: Fit | None = None
    """The mistake, or the other rule, that explains the run."""
    shaped: bool = False
    """Whether it learns from rewards other than the environment's."""

    @property
    def telling(self) -> int:
        """How many updates agree, and bootstrap from something."""
        return int((self.fit.matches & _bootstraps(self.fitter.evidence)).sum())


def _bootstraps(evidence: Evidence) -> Bools:
    steps = evidence.steps
    return evidence.moves & ~steps.terminated & (np.abs(steps.there).max(axis=1) > evidence.slack)


def _some(chosen: Bools) -> Ints:
    """The first, and some pairs from all the rest."""
    rows = np.flatnonzero(chosen)
    spread = np.arange(0, len(rows) - 1, len(rows) // _SAMPLED + 1)
    return np.concatenate([rows[:_SAMPLED], rows[spread], rows[spread + 1]])


def _fitter(run: Run, rows: Ints, told: Told) -> Fitter:
    evidence = Evidence(run, rows)
    return Fitter(evidence, Declared(told, evidence))


def _closest(fitter: Fitter) -> Fit:
    """Of the right rules."""
    fit = None
    for decaying in (False, True):
        for algorithm in fitter.algorithms:
            fit = best(fitter.fits(algorithm, decaying=decaying), fit)
    assert fit is not None
    return fit


def _accuses(fit: Fit, closest: Fit, evidence: Evidence) -> bool:
    """A second mistake may hide in the last steps of episodes, so those need not all be explained."""
    gained, steps = fit.matches & closest.misses, evidence.steps
    if (fit.misses & ~evidence.is_last).any():
        return False
    if fit.theory.mistake is MISTAKES["next-action-not-taken"]:
        # A max over only the legal actions also passes over entries, but those have never moved.
        moved = steps.there != evidence.run.recording.initial[steps.next_state]
        highest = np.where(moved, steps.there, -np.inf).max(axis=1)
        as_max = evidence.predicted(
            worked, fit.backup._replace(onward=steps.unless_terminal(highest))
        )[0]
        gained &= evidence.moved < as_max - evidence.slack
    kinds = ~evidence.is_last, steps.terminated, steps.truncated
    return any((gained & k).sum() >= _ENOUGH_AGAINST and not (fit.misses & k).any() for k in kinds)


def _suspicions(
    fitter: Fitter, closest: Fit, decaying: bool, unmasked: bool = False
) -> Iterator[Fit]:
    like = closest.theory._replace(unmasked=unmasked)
    is_whole = "int" in fitter.evidence.run.recording.dtype
    for algorithm in sorted(
        fitter.algorithms, key=lambda each: each is not closest.theory.algorithm
    ):
        for mistake in wrong_rules(algorithm, "in code"):
            if is_whole or mistake is not MISTAKES["integer-table"]:
                fit = best(fitter.fits(algorithm, mistake, like, decaying))
                if fit is not None and _accuses(fit, closest, fitter.evidence):
                    yield fit


def _accusation(fitter: Fitter, closest: Fit, thorough: bool) -> Fit | None:
    """A `thorough` search is for what a quick one has not found."""
    if not fitter.may_be_mistaken:
        return None
    found, steps = best(_suspicions(fitter, closest, thorough)), fitter.evidence.steps
    if thorough and found is None and steps.there[steps.terminated].any():
        # One mistake may put a value in a terminal row, which the program rightly took to be 0.
        return best(_suspicions(fitter, closest, False, unmasked=True))
    return found


def _is_shaped(fitter: Fitter, fit: Fit) -> bool:
    """Whether each kind of transition has had the same amount added to its reward every time."""
    evidence, taken, backup = fitter.evidence, fitter.evidence.taken, fit.backup
    plain = fitter.predicted(fit.theory, backup)
    unit = fitter.predicted(fit.theory, backup._replace(reward=backup.reward + 1))[0] - plain[0]
    rows = np.flatnonzero(~evidence.excused & (np.ptp(plain, axis=0) == 0) & (unit > 0))
    added, doubt = ((evidence.moved - plain[0]) / unit)[rows], (evidence.slack / unit)[rows]
    kinds = (
        taken.state,
        taken.action,
        taken.next_state,
        taken.reward,
        taken.terminated,
        taken.truncated,
    )
    _, first, kind = np.unique(
        np.stack(kinds, 1)[rows], return_index=True, return_inverse=True, axis=0
    )
    repeats = _bootstraps(evidence)[rows] & (first[kind] != np.arange(len(rows)))
    is_steady = (np.abs(added - added[first][kind]) <= 4 * (doubt + doubt[first][kind])).all()
    return bool(is_steady and repeats.sum() >= ENOUGH)


def _shaping(fitter: Fitter) -> Theory | None:
    fits = chain.from_iterable(map(fitter.fits, fitter.algorithms))
    return next((fit.theory for fit in fits if _is_shaped(fitter, fit)), None)


def _against_variables(fitter: Fitter, fit: Fit) -> Fit | None:
    """A missing γ fits as γ 1, so a right rule must also have the settings that the program names."""
    theory, declared = fit.theory, fitter.declared
    found = {"gamma": theory.gamma}
    if isinstance(theory.alpha, float):
        found["alpha"] = theory.alpha
    if theory.algorithm.traced and theory.gamma:
        found["lambda"] = theory.tracing.decay / theory.gamma
    if all(declared.allows(key, value) for key, value in found.items()):
        return None
    for mistake in wrong_rules(theory.algorithm, "in code"):
        for theirs in fitter.as_declared(theory, mistake):
            if not theirs.score and _meant(fitter, theirs).score <= -_ENOUGH_AGAINST:
                return theirs
    return None


def _meant(fitter: Fitter, theirs: Fit) -> Fit:
    theory, evidence = theirs.theory._replace(mistake=None, unmasked=False), fitter.evidence
    matches = evidence.matches(fitter.predicted(theory, theirs.backup))
    # An episode with no change is no evaluation if the mistake is why nothing changed.
    episode = evidence.taken.episode
    is_explained = ~np.isin(episode, episode[~theirs.matches]) & evidence.idle
    return Fit(theory, theirs.backup, matches, ~matches & (~evidence.excused | is_explained))


def _finding(whole: Fitter, sample: Fitter, closest: Fit, on_whole: Fit) -> Finding | Bools:
    """Or else the steps which show that the sample was not enough."""
    if not on_whole.score:
        if against := _against_variables(sample, closest):
            theirs = whole.fit(against.theory)
            if not theirs.score:
                return Finding("wrong", whole, _meant(whole, theirs), theirs)
        finding = Finding("right", whole, on_whole)
        enough = ENOUGH_IF_TOLD if whole.declared.told.is_complete else ENOUGH
        return finding if finding.telling >= enough else finding._replace(verdict="unsure")
    if not closest.score:
        return on_whole.misses
    accused = _accusation(sample, closest, thorough=False)
    if (accused is None or accused.score) and (shaping := _shaping(sample)):
        fit = whole.fit(shaping)
        if _is_shaped(whole, fit):
            return Finding("right", whole, fit, shaped=True)
    if (accused := accused or _accusation(sample, closest, thorough=True)) is None:
        return Finding("unsure", whole, on_whole)
    theirs = whole.fit(accused.theory)
    if not _accuses(theirs, on_whole, whole.evidence):
        return theirs.misses
    return Finding("wrong", whole, _meant(whole, theirs), theirs)


def _judged(run: Run, told: Told) -> Finding:
    """Theories are tried on a sample of the steps, and the best of them on all."""
    whole = _fitter(run, np.arange(len(run.recording)), told)
    evidence, taken = whole.evidence, run.recording.taken
    kinds = (
        evidence.moves,
        _bootstraps(evidence),
        taken.terminated,
        taken.truncated,
        ~evidence.moves,
    )
    rows = np.unique(np.concatenate([[0], *(_some(kind & ~evidence.excused) for kind in kinds)]))
    for _ in range(3):
        sample = _fitter(run, rows, told)
        closest = _closest(sample)
        on_whole = whole.fit(closest.theory)
        found = _finding(whole, sample, closest, on_whole)
        if isinstance(found, Finding):
            return found
        rows = np.union1d(rows, _some(found))
    return Finding("unsure", whole, on_whole)


def judge(recording: Recording, told: Told) -> Finding:
    """If it is not what was asked for, it may still be right, or wrong in a known way, as something else."""
    with np.errstate(all="ignore"):
        run = Run(recording)
        asked = _judged(run, told)
        if asked.verdict != "unsure" or not asked.fit.score or not told.keys:
            return asked
        free = _judged(run, Told())
        if free.verdict == "right" and not free.shaped:
            theirs = free.fit._replace(
                theory=free.fit.theory._replace(mistake=MISTAKES["other-settings"])
            )
            return asked._replace(verdict="wrong", theirs=theirs)
        if free.verdict == "wrong":
            return free
        return asked._replace(verdict="wrong") if told.is_complete and not free.shaped else asked
