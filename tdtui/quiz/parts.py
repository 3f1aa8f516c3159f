"""From the records of a learner's updates to the parts that a person works with."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError
from tdtui.check.backups import Backup, Steps
from tdtui.check.traces import Cut, Tracing
from tdtui.learning.records import Update
from tdtui.learning.settings import Settings


class UpdateParts(NamedTuple):
    """What a person needs to work one update by hand."""

    update: Update
    old: float
    current: float
    """The value that δ measures the target against."""
    action: int
    next_action: int
    terminated: bool
    here: Floats
    there: Floats
    """Q(S,·) and Q(S′,·), as they stood before the step."""
    epsilon: float

    @property
    def onward(self) -> float:
        return sum(term.weight * term.value for term in self.update.target.onward)


def check_can_be_asked(settings: Settings) -> None:
    if not settings.algorithm.is_basic:
        raise InputError(
            f"there are no questions on {settings.algo}: they need a transition that moves one "
            "table by α·δ or α·δ·e; choose a prediction or control method, such as td0 or sarsa"
        )
    if settings.summed:
        raise InputError("there are no questions on summed updates; leave summed off")


def tracing_of(settings: Settings) -> Tracing:
    cut = Cut() if settings.algorithm.off_policy else None
    return Tracing(settings.gamma * settings.lam, settings.trace == "replacing", cut=cut)


def backup_of(
    settings: Settings,
    parts: Sequence[UpdateParts],
    traces: Callable[[Tracing], Floats] | None = None,
) -> Backup:
    """`traces` gives each update's trace as it would be if traces were kept in another way."""
    updates = [each.update for each in parts]
    lengths = np.array([len(update.target.rewards) for update in updates])
    if not lengths.all():
        raise InputError(
            f"there are no questions on {settings.algo}: its target is not R + γ·estimate"
        )
    rewards = np.zeros((lengths.max(), len(parts)))
    for column, update in enumerate(updates):
        rewards[: lengths[column], column] = update.target.rewards
    own, right = np.array([update.trace for update in updates]), tracing_of(settings)
    states = np.array([update.entry.state for update in updates])
    steps = Steps(
        state=states,
        action=np.array([each.action for each in parts]),
        reward=rewards[0],
        next_state=np.full(len(parts), -1),  # No mistake that is made by hand asks for it.
        next_action=np.array([each.next_action for each in parts]),
        terminated=np.array([each.terminated for each in parts]),
        truncated=np.zeros(len(parts), bool),
        here=np.array([each.here for each in parts]),
        there=np.array([each.there for each in parts]),
        traces=lambda tracing: own if traces is None or tracing == right else traces(tracing),
    )
    return Backup(
        steps=steps,
        algorithm=settings.algorithm,
        alpha=np.array([update.alpha for update in updates]),
        gamma=settings.gamma,
        epsilon=np.array([each.epsilon for each in parts]),
        tracing=right,
        reward=rewards[0],
        onward=np.array([each.onward for each in parts]),
        current=np.array([each.current for each in parts]),
        state=states,
        action=np.array([update.entry.action for update in updates]),
        old=np.array([each.old for each in parts]),
        later_rewards=tuple(rewards[1:]),
        length=lengths,
    )
