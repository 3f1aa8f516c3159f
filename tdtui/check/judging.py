"""Deciding about one run. A false accusation is worse than no answer.

A mistake is named only if it explains every update within the episodes, and no right rule does.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Ints
from tdtui.check.declared import Declared, Intent
from tdtui.check.evidence import Evidence, Observations
from tdtui.check.fitting import Fit, Fitter, Hypothesis, best
from tdtui.check.mistakes import MISTAKES, Mistake, wrong_rules
from tdtui.check.shaping import Shaped, keeps_their_order, shaped_hypothesis, shaping_of
from tdtui.check.table_runs import TableRun

ENOUGH, ENOUGH_IF_TOLD = 10, 3
"""Updates that bootstrap from something, for a rule to be called right."""
_ENOUGH_AGAINST = 2
"""Updates that only the mistake explains."""
_SAMPLED = 100
"""About how many steps of each kind go into the sample from its start, and how many pairs after."""
_DECISIVE = 40
"""Twice the log-likelihood ratio by which rounded values must favour another rule."""

Judgement = Literal["right", "wrong", "unsure"]


class Finding(NamedTuple):
    verdict: Judgement
    fitter: Fitter
    """Of all the run's steps."""
    fit: Fit
    """The right rule that comes closest or, if the run is wrong, the one that was meant."""
    theirs: Fit | None = None
    """The mistake, or the other rule, that explains the run."""
    shaping: Sequence[Shaped] = ()
    """If it learns from rewards other than the environment's."""
    contradicted: Sequence[str] = ()
    """The settings that differ from the program's variables, in no known way."""
    nearer: Fit | None = None
    """Another rule, which rounded values fit better than the one that was asked for."""
    also: Sequence[Mistake] = ()
    """Other mistakes that give the same numbers."""

    @property
    def run(self) -> TableRun:
        return self.fitter.evidence.run

    @property
    def enough(self) -> int:
        return ENOUGH_IF_TOLD if self.fitter.declared.intent.is_complete else ENOUGH

    @property
    def informative(self) -> int:
        """How many updates agree, and bootstrap from something."""
        return int((self.fit.matches & self.fitter.evidence.bootstraps).sum())


def _some(chosen: Bools) -> Ints:
    """The first steps, and pairs of neighbours from all over: it takes two to work out α and γ."""
    rows = np.flatnonzero(chosen)
    spread = np.arange(0, len(rows) - 1, len(rows) // _SAMPLED + 1)
    return np.concatenate([rows[:_SAMPLED], rows[spread], rows[spread + 1]])


def _fitter(observed: Observations, rows: Ints, intent: Intent) -> Fitter:
    evidence = Evidence(observed, rows)
    return Fitter(evidence, Declared(intent, evidence))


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
    kinds = ~evidence.is_last, steps.terminated, steps.truncated
    return any((gained & k).sum() >= _ENOUGH_AGAINST and not (fit.misses & k).any() for k in kinds)


def _suspicions(
    fitter: Fitter, closest: Fit, decaying: bool, unmasked: bool = False
) -> Iterator[Fit]:
    like = closest.hypothesis._replace(unmasked=unmasked)
    is_whole = fitter.evidence.run.is_whole
    algorithms = sorted(
        fitter.algorithms, key=lambda each: each is not closest.hypothesis.algorithm
    )
    for mistake, algorithm in product(MISTAKES.values(), algorithms):
        is_possible = is_whole or mistake is not MISTAKES["integer-table"]
        if is_possible and mistake in wrong_rules(algorithm, "in code"):
            fit = best(fitter.fits(algorithm, mistake, like, decaying))
            if fit is not None and _accuses(fit, closest, fitter.evidence):
                yield fit


def _accusation(fitter: Fitter, closest: Fit) -> Fit | None:
    return best(_suspicions(fitter, closest, decaying=False)) if fitter.may_be_mistaken else None


def _rarer_accusation(fitter: Fitter, closest: Fit) -> Fit | None:
    """With an α that decays in no variable, or with a terminal row that is read."""
    if not fitter.may_be_mistaken:
        return None
    found, steps = None, fitter.evidence.steps
    # Each way to keep traces multiplies the work, so there a decay must be in a variable.
    if not closest.hypothesis.algorithm.traced:
        found = best(_suspicions(fitter, closest, decaying=True))
    if found is None and steps.there[steps.terminated].any():
        # One mistake may put a value in a terminal row, which the program rightly took to be 0.
        found = best(_suspicions(fitter, closest, decaying=False, unmasked=True))
    return found


def _is_random(fitter: Fitter, fit: Fit) -> bool:
    """Whether the A′ in the targets is drawn at random, and is not the best of the legal actions.

    The best legal action also differs from the one taken next. But an action that such a max has
    passed over for a lower one is illegal, and so is never used at another step.
    """
    evidence, steps = fitter.evidence, fitter.evidence.steps
    used = (
        evidence.slack[:, None]
        >= np.abs(fitter.predicted(fit.hypothesis, fit.backup) - evidence.moved).T
    )
    rows = np.flatnonzero((used.sum(axis=1) == 1) & ~evidence.excused & ~steps.terminated)
    there, used = steps.there[rows], used[rows]
    entries = steps.next_state[rows, None] * there.shape[1] + np.arange(there.shape[1])
    passed_over = entries[there > there[used][:, None]]
    return bool(np.isin(passed_over, entries[used]).sum() >= _ENOUGH_AGAINST)


def _contradicted(fitter: Fitter, hypothesis: Hypothesis) -> list[str]:
    """The settings for which the program has a variable that holds something else."""
    found = {"gamma": hypothesis.gamma}
    if isinstance(hypothesis.alpha, float):
        found["alpha"] = hypothesis.alpha
    if hypothesis.algorithm.traced and hypothesis.gamma:
        found["lambda"] = hypothesis.tracing.decay / hypothesis.gamma
    return [key for key, value in found.items() if not fitter.declared.allows(key, value)]


def _against_variables(fitter: Fitter, fit: Fit) -> Fit | None:
    """A missing γ fits as γ 1, so a right rule must also have the settings that the program names."""
    for mistake in wrong_rules(fit.hypothesis.algorithm, "in code"):
        for theirs in fitter.as_declared(fit.hypothesis, mistake):
            if not theirs.missed and _meant(fitter, theirs).missed >= _ENOUGH_AGAINST:
                return theirs
    return None


def _meant(fitter: Fitter, theirs: Fit) -> Fit:
    """The same rule and settings, without the mistake."""
    hypothesis, evidence = theirs.hypothesis._replace(mistake=None, unmasked=False), fitter.evidence
    matches = evidence.matches(fitter.predicted(hypothesis, theirs.backup))
    # An episode with no change is no evaluation if the mistake is why nothing changed.
    episode = evidence.taken.episode
    is_explained = ~np.isin(episode, episode[~theirs.matches]) & evidence.idle
    return Fit(hypothesis, theirs.backup, matches, ~matches & (~evidence.excused | is_explained))


def _wrong(whole: Fitter, sample: Fitter, theirs: Fit) -> Finding:
    hypothesis = theirs.hypothesis
    others = (
        each
        for each in wrong_rules(hypothesis.algorithm, "in code")
        if each is not hypothesis.mistake
    )
    likely = [each for each in others if not sample.fit(hypothesis._replace(mistake=each)).missed]
    also = [each for each in likely if not whole.fit(hypothesis._replace(mistake=each)).missed]
    return Finding("wrong", whole, _meant(whole, theirs), theirs, also=also)


def _explained(whole: Fitter, sample: Fitter, closest: Fit, on_whole: Fit) -> Finding:
    """A right rule gives every update."""
    contradicted = _contradicted(whole, closest.hypothesis)
    if contradicted and (against := _against_variables(sample, closest)):
        theirs = whole.fit(against.hypothesis)
        if not theirs.missed:
            return _wrong(whole, sample, theirs)
    finding = Finding("unsure", whole, on_whole)
    if finding.informative < finding.enough:
        return finding
    return finding._replace(
        verdict="unsure" if contradicted else "right", contradicted=contradicted
    )


def _shaped(whole: Fitter, sample: Fitter) -> Finding | None:
    if (hypothesis := shaped_hypothesis(sample)) is None:
        return None
    fit, contradicted = whole.fit(hypothesis), _contradicted(whole, hypothesis)
    if not (shaping := shaping_of(whole, fit)):
        return None
    verdict: Judgement = "right" if keeps_their_order(shaping) and not contradicted else "unsure"
    return Finding(verdict, whole, fit, shaping=shaping, contradicted=contradicted)


def _may_be_shaping(accused: Fit | None, run: TableRun) -> bool:
    """A last reward that is set to 0 on purpose can look just like a last update that is skipped."""
    if accused is None or accused.missed:
        return True
    name = accused.hypothesis.mistake and accused.hypothesis.mistake.name
    return name == "last-reward-lost" or (name == "last-update-skipped" and run.updates_at_the_end)


def _finding(whole: Fitter, sample: Fitter, closest: Fit, on_whole: Fit) -> Finding | Bools:
    """A finding or, if the sample has misled, the steps that it must take in."""
    if not on_whole.missed:
        return _explained(whole, sample, closest, on_whole)
    if not closest.missed:
        return on_whole.misses
    accused = _accusation(sample, closest)
    shaped = _shaped(whole, sample) if _may_be_shaping(accused, whole.evidence.run) else None
    if shaped is not None and (accused is None or shaped.verdict == "right"):
        return shaped
    if (accused := accused or _rarer_accusation(sample, closest)) is None:
        return Finding("unsure", whole, on_whole)
    theirs = whole.fit(accused.hypothesis)
    if not _accuses(theirs, on_whole, whole.evidence):
        return theirs.misses
    if theirs.hypothesis.mistake is MISTAKES["next-action-not-taken"] and not _is_random(
        whole, theirs
    ):
        return Finding("unsure", whole, on_whole)
    return _wrong(whole, sample, theirs)


def _judged(observed: Observations, intent: Intent) -> Finding:
    """Hypotheses are tried on a sample of the steps, and the best of them on all."""
    whole = _fitter(observed, np.arange(len(observed.run)), intent)
    evidence, taken = whole.evidence, observed.run.taken
    kinds = (
        evidence.moves,
        evidence.bootstraps,
        taken.terminated,
        taken.truncated,
        ~evidence.moves,
    )
    rows = np.unique(np.concatenate([[0], *(_some(kind & ~evidence.excused) for kind in kinds)]))
    for _ in range(3):
        sample = _fitter(observed, rows, intent)
        closest = _closest(sample)
        on_whole = whole.fit(closest.hypothesis)
        found = _finding(whole, sample, closest, on_whole)
        if isinstance(found, Finding):
            return found
        rows = np.union1d(rows, _some(found))
    return Finding("unsure", whole, on_whole)


def _despite_rounding(asked: Finding, free: Finding) -> Finding:
    """Each value may be within its rounding of one rule, while together they plainly follow another."""
    steps = (~asked.fitter.evidence.excused).sum()
    is_nearer = steps * np.log(asked.fit.residual / (free.fit.residual or 1e-30)) > _DECISIVE
    if free.verdict == "right" and not free.shaping and is_nearer:
        return asked._replace(verdict="unsure", nearer=free.fit)
    return asked


def judge(run: TableRun, intent: Intent) -> Finding:
    """If it is not what was asked for, it may still be right, or wrong in a known way, as something else."""
    with np.errstate(all="ignore"):
        observed = Observations(run)
        asked = _judged(observed, intent)
        if intent.keys and asked.verdict == "right" and asked.fit.residual > 1e-9:
            return _despite_rounding(asked, _judged(observed, Intent()))
        if asked.verdict != "unsure" or not asked.fit.missed or asked.shaping or not intent.keys:
            return asked
        free = _judged(observed, Intent())
        if not free.fit.missed and free.informative >= free.enough:
            hypothesis = free.fit.hypothesis._replace(mistake=MISTAKES["other-settings"])
            return asked._replace(verdict="wrong", theirs=free.fit._replace(hypothesis=hypothesis))
        if free.verdict == "wrong" and intent.algorithm in (None, free.fit.hypothesis.algorithm):
            return free
        return asked._replace(verdict="wrong") if intent.is_complete and not free.shaping else asked
