"""Faults in how a program acts, which no single update shows."""

from typing import NamedTuple

import numpy as np

from tdtui.base.names import count
from tdtui.check.fitting import Fitter
from tdtui.check.mistakes import MISTAKES, Mistake
from tdtui.check.recording import Taken

MANY_EPISODES, MANY_STEPS = 100, 200
_DECISIVE = 20
"""A log-likelihood ratio that chance gives about once in 500 million."""


class Fault(NamedTuple):
    mistake: Mistake
    evidence: str
    is_harmful: bool


def _episodes(taken: Taken) -> int:
    return len(np.unique(taken.episode))


def no_reward(taken: Taken) -> Fault | None:
    """Right code may be this unlucky, so it is never held against a program."""
    if taken.reward.any() or _episodes(taken) < MANY_EPISODES:
        return None
    evidence = f"None of the {count(_episodes(taken), 'episode')} met a reward."
    return Fault(MISTAKES["no-reward-seen"], evidence, False)


def ties(fitter: Fitter, first_action: str, has_learned: bool) -> Fault | None:
    """Most programs use np.argmax, and it matters only where it keeps them from any reward."""
    steps, taken = fitter.evidence.steps, fitter.evidence.taken
    tied = np.ptp(steps.here, axis=1) == 0
    times, first, even = (
        int(tied.sum()),
        int((steps.action[tied] == 0).sum()),
        1 / steps.here.shape[1],
    )
    if times < 30 or first < times * even + 6 * np.sqrt(times * even * (1 - even)):
        return None
    episodes, paid = _episodes(taken), len(np.unique(taken.episode[taken.reward != 0]))
    evidence = f"Where all actions tied, it took {first_action} in {first:,} of {times:,} steps"
    if has_learned or episodes < MANY_EPISODES or paid > 0.01 * episodes or first < 0.6 * times:
        return Fault(MISTAKES["ties"], f"{evidence}.", False)
    met = f"only {paid:,}" if paid else "none"
    return Fault(
        MISTAKES["ties"], f"{evidence}, and {met} of its {episodes:,} episodes met a reward.", True
    )


def inverted_epsilon(fitter: Fitter) -> Fault | None:
    """Some call the chance of being greedy ε, so only one that is below a half and never rises counts."""
    evidence, steps = fitter.evidence, fitter.evidence.steps
    epsilon = np.broadcast_to([*fitter.declared.epsilons, np.nan][0], steps.state.shape)
    is_worse = steps.here < steps.here.max(axis=1, keepdims=True)
    share = is_worse.mean(axis=1)
    rows = ~evidence.idle & (share > 0) & (epsilon >= 1e-3) & (epsilon < 0.5)
    if rows.sum() < MANY_STEPS or (np.diff(epsilon[rows]) > 0).any():
        return None
    explored, epsilon, share = (
        (evidence.current < steps.here.max(axis=1))[rows],
        epsilon[rows],
        share[rows],
    )

    def likelihood(chance: np.ndarray) -> float:
        return float(np.log(np.where(explored, chance, 1 - chance)).sum())

    inverted = (1 - epsilon) * share
    # An action that is chosen before an update may be greedy then, and not after it.
    is_near = abs(explored.mean() - inverted.mean()) < 0.03 + 2 / np.sqrt(len(share))
    if not is_near or likelihood(inverted) < likelihood(epsilon * share) + _DECISIVE:
        return None
    text = (
        f"It took an action that was not greedy in {explored.mean():.0%} of {len(share):,} steps. "
        f"Its ε would give {(epsilon * share).mean():.0%}, and 1 − ε gives {inverted.mean():.0%}."
    )
    # A policy that is meant to be random looks much the same.
    return Fault(MISTAKES["epsilon-inverted"], text, likelihood(inverted) > likelihood(share) + 3)
