"""The frozen record of one step. All arithmetic on the screen is read from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Floats, Ints
from tdtui.learning.agent import Now
from tdtui.learning.settings import Settings
from tdtui.learning.targets import Entry, Estimate, Inputs, Read, Target
from tdtui.worlds.world import World

LATEST_OWED = 500


class Transition(NamedTuple):
    state: int
    action: int
    outcome: int
    """With the two before, an index into any of the world's `outcomes` arrays."""
    reward: float
    next_state: int
    next_action: int | None
    """If it was chosen before the update."""
    terminated: bool
    over: bool
    explored: bool
    driven: bool

    @property
    def place(self) -> tuple[int, int, int]:
        return self.state, self.action, self.outcome


class Update(NamedTuple):
    """One entry, moved by α·δ·trace."""

    entry: Entry
    old: float
    alpha: float
    trace: float
    delta: float
    change: float
    new: float
    """When summed, what the entry will be once the changes so far are applied."""
    target: Target
    own: bool
    """Whether δ is this entry's own error, and did not reach it along a trace."""
    step: int
    """The transition that it is for, counted from 1."""
    delta_V: float
    """With Dutch traces, it moves by α·(δ + ΔV)·trace, less α·ΔV if δ is its own."""
    planned: bool
    """Whether its transition came from the model."""


@dataclass(frozen=True, eq=False)
class Updates:
    """A step's updates in the order made, each put together from the log when it is asked for."""

    settings: Settings
    changes: Array
    reads: Array
    noted: Array
    """`changes`, and after a list that was cut short, one more for the last to lean on."""
    rewards: Floats
    """Of the transitions that were owed an update, up to transition `latest`, counted from 0."""
    latest: int

    def __len__(self) -> int:
        return len(self.changes)

    def __iter__(self) -> Iterator[Update]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Update:
        row = self.changes[index]
        t, nth = int(row["t"]), int(row["nth"])
        rewards = self.rewards[len(self.rewards) - 1 - (self.latest - t) :]
        inputs = Inputs(
            float(row["target"]),
            self.settings.gamma,
            self.settings.lam,
            self.settings.n,
            np.array([row["R"]]) if row["planned"] else rewards,
            self._estimates(t, nth),
            self._estimates(self.latest, 0),
            lambda: float(self.noted["target"][self.noted["t"] == t + 1][0]),
        )
        return Update(
            _entry(row),
            old=float(row["old"]),
            alpha=float(row["alpha"]),
            trace=float(row["trace"]),
            delta=float(row["delta"]),
            change=float(row["change"]),
            new=float(row["new"]),
            target=self.settings.algorithm.terms(inputs),
            own=bool(row["own"]),
            step=t + 1,
            delta_V=float(row["delta_V"]),
            planned=bool(row["planned"]),
        )

    def _estimates(self, t: int, nth: int) -> tuple[Estimate, ...]:
        rows = self.reads[(self.reads["t"] == t) & (self.reads["nth"] == nth)]
        estimates = []
        for place in dict.fromkeys(rows["place"].tolist()):
            own = rows[rows["place"] == place]
            reads = tuple(Read(_entry(row), *row[["value", "share", "R"]].tolist()) for row in own)
            value, how, action, pi = own[0][["estimate", "how", "by", "pi"]].tolist()
            estimates.append(Estimate(value, how, reads, action, pi))
        return tuple(estimates)

    @cached_property
    def owners(self) -> Ints:
        """For each target, the place of the update whose own error it gave."""
        return np.flatnonzero(self.changes["own"])

    @cached_property
    def real(self) -> Ints:
        """Those of the `owners` that were not planned."""
        return np.flatnonzero((self.changes["own"] > 0) & (self.changes["planned"] == 0))

    @cached_property
    def planned(self) -> Array:
        """Rows of `changes`."""
        rows: Array = self.changes[self.changes["planned"] > 0]
        return rows

    def sharing_delta(self, index: int) -> Ints:
        """The places of all updates that this one's δ moved: its own, then by falling trace."""
        changes, row = self.changes, self.changes[index]
        same = np.flatnonzero((changes["t"] == row["t"]) & (changes["nth"] == row["nth"]))
        keys = [changes[name][same] for name in ("action", "state")]
        return same[np.lexsort((*keys, -changes["trace"][same], -changes["own"][same]))]


def _entry(row: np.void) -> Entry:
    return Entry(int(row["table"]), int(row["state"]), int(row["action"]))


class Waiting(NamedTuple):
    """The transitions that are still owed their update."""

    owed: int
    first: Entry
    states: tuple[int, ...]
    """Where the last `LATEST_OWED` of them began, the latest first."""


@dataclass(frozen=True, eq=False)
class StepRecord:
    world: World
    settings: Settings
    step: int
    transition: Transition | None
    """None in dynamic programming."""
    epsilon: float
    updates: Updates
    waiting: Waiting | None
    before: Floats
    """The table that the learner acts on, with shape (states, actions); V has one action."""
    after: Floats
    traces_cut: bool
    begins: bool
    """Whether it is the first of an episode."""
    last_delta_before: Floats
    traces_before: Floats | None
    now: Now
    """As the step left it."""
    policy_before: Floats
    """π(a|s) in dynamic programming, like the next; otherwise empty."""
    policy_after: Floats

    @cached_property
    def shown_update(self) -> Update | None:
        """The one that stands for the step: the oldest that was owed, or else the latest real one."""
        owners = self.updates.real
        if not len(owners):
            return None
        return self.updates[int(owners[0 if self.settings.algorithm.waits else -1])]

    @cached_property
    def traces(self) -> Floats | None:
        """As the last δ used them."""
        if not self.settings.algorithm.traced or not len(self.updates):
            return self.traces_before
        used = self.updates.changes[self.updates.sharing_delta(-1)]
        traces = np.zeros_like(self.after)
        traces[used["state"], used["action"]] = used["trace"]
        return traces

    @property
    def change(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.where(self.after == self.before, 0, self.after - self.before)
