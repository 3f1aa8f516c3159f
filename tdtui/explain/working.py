"""Feeding an exercise to its algorithm's rule, and listing what that does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints
from tdtui.explain.problem import Problem
from tdtui.learning.given import Follower, Noted
from tdtui.learning.log import CHOICE
from tdtui.learning.loop import Transitions
from tdtui.learning.making import entries_of
from tdtui.learning.reference import DIVERGED_AT
from tdtui.learning.settings import Settings
from tdtui.learning.targets import full_return_target, n_step_target

_NTH_BITS = 24


class Worked(NamedTuple):
    """Updates, one for each entry that a transition changes."""

    row: Ints
    """The transition that the update is for."""
    planned: Bools
    origin: Ints
    """With the next two: S, R and S′ of that transition or, if it is planned, of the model's."""
    reward: Floats
    arrival: Ints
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
    delta_V: Floats
    """With Dutch traces."""
    own: Bools
    """Whether δ is this entry's own error."""
    opens: Bools
    """Whether it is the first update of its target. Along traces, one target makes several."""
    own_old: Floats
    """The value that δ measures the target against."""
    rewards: Ints
    """How many the target sums, from its own transition on."""
    last_estimate: Floats
    """The estimate that follows those rewards."""
    next_target: Floats
    """That of the transition after its own, where both are formed at once."""


def _target_of(rows: Array) -> Ints:
    """One sortable number for each row's target: its transition, and which of that one's it is."""
    number: Ints = rows["t"] << _NTH_BITS | rows["nth"]
    return number


def _looked_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The value under each wanted key; NaN where the sorted `keys` have none, or several."""
    first, last = (keys.searchsorted(wanted, side) for side in ("left", "right"))
    return np.where(last - first == 1, np.append(values, np.nan)[first], np.nan)


def _worked(noted: Noted, settings: Settings, taken: Transitions, ends: Ints) -> Worked:
    """`ends` holds the last transition of each episode."""
    reads, changes = noted
    changes = changes[np.lexsort((changes["action"], changes["state"], _target_of(changes)))]
    targets, row, own = _target_of(changes), changes["t"], changes["own"] > 0
    estimates = reads[(reads["place"] == np.arange(len(reads))) & (reads["how"] != CHOICE)]
    estimates = estimates[_target_of(estimates).argsort(kind="stable")]
    read_for = _target_of(estimates)
    onward = last_estimate = _looked_up(read_for, estimates["estimate"], targets)
    last = ends[ends.searchsorted(row)]
    rewards = np.ones_like(row)
    if settings.algorithm.terms is n_step_target:
        rewards = np.minimum(last - row + 1, settings.n)
    elif settings.algorithm.terms is full_return_target:
        rewards = last - row + 1
        last_estimate = _looked_up(read_for, estimates["estimate"], last << _NTH_BITS)
    following = _looked_up(row[own], changes["target"][own], row + 1)
    planned = changes["planned"] > 0
    return Worked(
        row=row,
        planned=planned,
        origin=np.where(planned, changes["state"], taken.state[row]),
        reward=np.where(planned, changes["R"], taken.reward[row]),
        arrival=np.where(planned, changes["S_next"], taken.onward[row]),
        table=changes["table"],
        state=changes["state"],
        action=changes["action"],
        onward=onward,
        target=changes["target"],
        delta=changes["delta"],
        alpha=changes["alpha"],
        trace=changes["trace"],
        old=changes["old"],
        new=changes["new"],
        delta_V=changes["delta_V"],
        own=own,
        opens=np.diff(targets, prepend=-1) != 0,
        own_old=_looked_up(targets[own], changes["old"][own], targets),
        rewards=rewards,
        last_estimate=last_estimate,
        next_target=np.where(row < last, following, np.nan),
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
    def tables(self) -> Floats:
        return self._follower.agent.tables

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
        taken = self.problem.episodes.transitions
        ends = np.append(np.flatnonzero(taken.over[:-1]), len(taken.over) - 1)
        while self._follower.left:
            worked = _worked(self._follower.noted(), self.problem.settings, taken, ends)
            # The end of a long episode brings all of its updates at once.
            for start in range(0, len(worked.row), 5000):
                yield Worked._make(column[start : start + 5000] for column in worked)
