"""Feeding an exercise to its algorithm's rule, and listing what that does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Floats, Ints
from tdtui.explain.problem import Problem
from tdtui.learning.given import Follower, Noted
from tdtui.learning.making import entries_of
from tdtui.learning.reference import DIVERGED_AT


class Worked(NamedTuple):
    """Updates, one for each entry that a transition changes."""

    row: Ints
    """The transition that the update is for."""
    table: Ints
    state: Ints
    action: Ints
    onward: Floats
    """The estimate that the target bootstraps from; NaN if it has several."""
    target: Floats
    delta: Floats
    alpha: Floats
    trace: Floats
    old: Floats
    new: Floats


def _target_of(rows: Array) -> Ints:
    number: Ints = rows["t"] << 24 | rows["nth"]
    return number


def _worked(noted: Noted) -> Worked:
    reads, changes = noted
    changes = changes[np.lexsort((changes["action"], changes["state"], _target_of(changes)))]
    estimates = reads[reads["place"] == np.arange(len(reads))]
    estimates = estimates[_target_of(estimates).argsort(kind="stable")]
    first, last = (
        _target_of(estimates).searchsorted(_target_of(changes), side) for side in ("left", "right")
    )
    onward = np.where(last - first == 1, np.append(estimates["estimate"], np.nan)[first], np.nan)
    numbers = (changes[name] for name in ("target", "delta", "alpha", "trace", "old", "new"))
    return Worked(
        changes["t"], changes["table"], changes["state"], changes["action"], onward, *numbers
    )


class Working:
    def __init__(self, problem: Problem) -> None:
        self.problem, episodes = problem, problem.episodes
        self._follower = Follower(
            problem.settings,
            episodes.allowed,
            problem.initial,
            episodes.transitions,
            episodes.episode,
        )

    @property
    def table(self) -> Floats:
        return self._follower.table

    @property
    def diverged(self) -> bool:
        problem = self.problem
        scale = max(
            np.abs(problem.initial).max(), np.abs(problem.episodes.transitions.reward).sum()
        )
        entries = entries_of(problem.settings, problem.episodes.allowed)
        peak = np.abs(np.where(entries, self.table, 0)).max()
        return problem.settings.can_diverge and not peak <= DIVERGED_AT * scale

    def finish(self) -> None:
        """Learn without listing."""
        self._follower.finish()

    def updates(self) -> Iterator[Worked]:
        while self._follower.left:
            worked = _worked(self._follower.noted())
            # The end of a long episode brings all of its updates at once.
            for start in range(0, len(worked.row), 5000):
                yield Worked._make(column[start : start + 5000] for column in worked)
