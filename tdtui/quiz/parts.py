"""From the records of a learner's updates to the parts that a person works with."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError
from tdtui.check.backups import Backup, Steps
from tdtui.check.traces import Cut, Tracing
from tdtui.learning.loop import NO_ACTION
from tdtui.learning.records import Update
from tdtui.learning.settings import Settings


class Parts(NamedTuple):
    """Of one update."""

    update: Update
    old: float
    current: float
    """The value that δ measures the target against."""
    action: int
    next_action: int
    terminated: bool
    here: Floats
    there: Floats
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
    settings: Settings, parts: Sequence[Parts], traces: Callable[[Tracing], Floats] | None = None
) -> Backup:
    """`traces` gives them as they would be if they were kept in another way."""
    updates, old, current, action, next_action, terminated, here, there, epsilon = zip(
        *parts, strict=True
    )
    lengths = np.array([len(update.target.rewards) for update in updates])
    if not lengths.all():
        raise InputError(
            f"there are no questions on {settings.algo}: its target is not R + γ·estimate"
        )
    rewards = np.zeros((lengths.max(), len(parts)))
    for column, update in enumerate(updates):
        rewards[: lengths[column], column] = update.target.rewards
    own, right = np.array([update.trace for update in updates]), tracing_of(settings)
    _, states, actions = np.array([update.entry for update in updates]).T
    steps = Steps(
        states, np.array(action), rewards[0], np.full(len(parts), NO_ACTION), np.array(next_action),
        np.array(terminated), np.zeros(len(parts), bool), np.array(here), np.array(there),
        lambda tracing: own if traces is None or tracing == right else traces(tracing),
    )  # fmt: skip
    return Backup(
        steps, settings.algorithm, np.array([update.alpha for update in updates]), settings.gamma,
        np.array(epsilon), right, rewards[0], np.array([each.onward for each in parts]),
        np.array(current), states, actions, np.array(old), tuple(rewards[1:]), lengths,
    )  # fmt: skip
