"""Faults in how a program acts, which no single update shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.base.names import count
from tdtui.check.evidence import Evidence
from tdtui.check.fitting import Fitter
from tdtui.check.judging import Judgement
from tdtui.check.mistakes import MISTAKES, Mistake
from tdtui.check.table_runs import TableRun, Taken

MANY_EPISODES, MANY_STEPS = 100, 200
_MANY_RUNS = 10
_DECISIVE = 20
"""A log-likelihood ratio that chance gives about once in 500 million."""


class Fault(NamedTuple):
    mistake: Mistake
    evidence: str
    verdict: Judgement | None
    """None if it is only worth a note."""


def _episodes(taken: Taken) -> int:
    return len(np.unique(taken.episode))


def no_reward(taken: Taken) -> Fault | None:
    """Right code may be this unlucky, so it is never held against a program."""
    if taken.reward.any() or _episodes(taken) < MANY_EPISODES:
        return None
    evidence = f"None of the {count(_episodes(taken), 'episode')} met a reward."
    return Fault(MISTAKES["no-reward-seen"], evidence, "unsure")


def ties(fitter: Fitter, first_action: str, has_learned: bool) -> Fault | None:
    """Most programs use np.argmax, and it matters only where it keeps them from any reward."""
    steps, taken = fitter.evidence.steps, fitter.evidence.taken
    tied = np.ptp(steps.here, axis=1) == 0
    if has_learned:
        tied &= ~fitter.evidence.idle
    times, first = int(tied.sum()), int((steps.action[tied] == 0).sum())
    # By chance, the first action would get an even share, give or take a binomial spread.
    even = 1 / steps.here.shape[1]
    if times < 30 or first < times * even + 6 * np.sqrt(times * even * (1 - even)):
        return None
    episodes, paid = _episodes(taken), len(np.unique(taken.episode[taken.reward != 0]))
    evidence = f"Where all actions tied, it took {first_action} in {first:,} of {times:,} steps"
    # One that never explores at all is most likely an evaluation.
    is_starved = (
        episodes >= MANY_EPISODES and paid <= 0.01 * episodes and 0.6 * times <= first < times
    )
    if has_learned or not is_starved:
        return Fault(MISTAKES["ties"], f"{evidence}.", None)
    met = f"only {paid:,}" if paid else "none"
    return Fault(
        MISTAKES["ties"],
        f"{evidence}, and {met} of its {episodes:,} episodes met a reward.",
        "wrong",
    )


def _is_near(happened: Bools, chance: Floats) -> bool:
    return bool(abs(happened.mean() - chance.mean()) < 0.01 + 2 / np.sqrt(len(chance)))


def _plain_choices(evidence: Evidence) -> Bools:
    """Where some action is worse than another, and the step before has not changed the row."""
    here, state = evidence.steps.here, evidence.steps.state
    return np.asarray(
        ~evidence.idle & (np.ptp(here, axis=1) > 0) & (np.diff(state, prepend=-1) != 0)
    )


def inverted_epsilon(fitter: Fitter) -> Fault | None:
    """Some call the chance of being greedy ε, so only one that is below a half and never rises counts."""
    evidence, declared = fitter.evidence, fitter.declared
    if not (epsilons := declared.epsilons):
        return None
    epsilon = np.broadcast_to(epsilons[0], evidence.current.shape)
    rows = _plain_choices(evidence) & (epsilon >= 1e-3) & (epsilon < 0.5)
    if rows.sum() < MANY_STEPS or (np.diff(epsilon[rows]) > 0).any():
        return None
    here, taken, epsilon = evidence.steps.here[rows], evidence.current[rows], epsilon[rows]
    is_worse, is_worst = here < here.max(axis=1)[:, None], here == here.min(axis=1)[:, None]
    explored, share = taken < here.max(axis=1), is_worse.mean(axis=1)
    inverted = (1 - epsilon) * share

    def likelihood(chance: Floats) -> float:
        return float(np.log(np.where(explored, chance, 1 - chance)).sum())

    # The variable may be only the floor of a decay, and other ways to explore are not uniform.
    is_steady = all(
        _is_near(explored[p], inverted[p]) for p in np.array_split(np.arange(len(share)), 4)
    )
    is_uniform = _is_near(taken == here.min(axis=1), (1 - epsilon) * is_worst.mean(axis=1))
    is_meant = (
        any(value > 0.5 for value in declared.out_of_sight("epsilon")) and np.ptp(epsilon) == 0
    )
    # A policy that is meant to be random looks much the same.
    rivals = max(likelihood(epsilon * share) + _DECISIVE, likelihood(share) + 3)
    if not (is_steady and is_uniform) or is_meant or likelihood(inverted) < rivals:
        return None
    text = (
        f"It took an action that was not greedy in {explored.mean():.0%} of {len(share):,} steps. "
        f"Its ε would give {(epsilon * share).mean():.0%}, and 1 − ε gives {inverted.mean():.0%}."
    )
    return Fault(MISTAKES["epsilon-inverted"], text, "wrong")


def worst_action(fitter: Fitter) -> Fault | None:
    """An off-policy learner may act in any way, so this is only a doubt."""
    evidence = fitter.evidence
    rows = _plain_choices(evidence)
    here = evidence.steps.here[rows]
    lowest = here.min(axis=1)
    is_worst, took_it = here == lowest[:, None], evidence.current[rows] == lowest
    # It must be nearer to always than to what chance gives.
    if rows.sum() < MANY_STEPS or took_it.mean() < (1 + is_worst.mean()) / 2:
        return None
    text = f"It took the action with the lowest value in {took_it.mean():.0%} of {len(took_it):,} steps."
    return Fault(MISTAKES["worst-action"], text, "unsure")


def table_reset(runs: Sequence[TableRun]) -> Fault | None:
    if len(runs) < _MANY_RUNS or any(_episodes(run.taken) > 1 for run in runs):
        return None
    return Fault(
        MISTAKES["table-reset"],
        f"Each of its {len(runs):,} tables lasted for one episode.",
        "unsure",
    )
