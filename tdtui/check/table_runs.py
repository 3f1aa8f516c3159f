"""One table through one run: the transitions, and each change that followed them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.learning.loop import NO_ACTION

OUT_OF_SIGHT = "out of sight"
"""In place of a variable's setting, if it was seen only in passing. It may excuse, but never accuse."""


class Taken(NamedTuple):
    """The transitions, as a column for each of their parts."""

    number: Ints
    """Of each step among all of the program's, from 1."""
    episode: Ints
    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    """Where it led, even if that is terminal."""
    terminated: Bools
    truncated: Bools
    epsilon: Floats
    """What the program's ε held; NaN if it has none."""

    def rows(self, chosen: slice | Ints) -> Taken:
        return Taken._make(column[chosen] for column in self)


class Changes(NamedTuple):
    """In the order made. An entry counts through the flattened table."""

    step: Ints
    entry: Ints
    value: Floats

    def rows(self, chosen: Bools) -> Changes:
        return Changes._make(column[chosen] for column in self)


class Variable(NamedTuple):
    setting: str
    name: str
    value: float
    since: int
    """The number of the first step at which it held that."""


@dataclass(frozen=True, eq=False)
class TableRun:
    name: str
    taken: Taken
    initial: Floats
    """Shape (states, actions); V has one action. NaN where it is not known."""
    changes: Changes
    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    """As the program knows them. V has none."""
    named: bool = True
    """Whether it is called what a table is usually called."""
    dtype: str = "float64"
    variables: Sequence[Variable] = ()
    lines: Mapping[bool, str] = field(default_factory=dict)
    """Where the table is written, by whether the step terminates its episode."""
    updates_at_the_end: bool = False
    """Whether the usual line was seen to run after an episode had terminated."""
    lines_of_log: Ints | None = None
    """Where each step is, if they come from a log."""

    def __len__(self) -> int:
        return len(self.taken.state)

    @property
    def width(self) -> int:
        return int(self.initial.shape[1])

    @property
    def is_whole(self) -> bool:
        """Whether it can hold only whole numbers."""
        return "int" in self.dtype

    @cached_property
    def own_entry(self) -> Ints:
        return self.taken.state * self.width + self.taken.action

    @cached_property
    def following(self) -> Ints:
        """The next step of the same episode; −1 for its last."""
        order = self.taken.episode.argsort(kind="stable")
        goes_on = np.diff(self.taken.episode[order]) == 0
        following = np.full(len(self), -1)
        following[order[:-1][goes_on]] = order[1:][goes_on]
        return following

    @cached_property
    def next_action(self) -> Ints:
        return np.where(self.following < 0, NO_ACTION, self.taken.action[self.following])

    @cached_property
    def _by_entry(self) -> tuple[Ints, Floats, Ints]:
        """The changes sorted by entry and then by step: a key to search, the value, and the order.

        A key of −1 stands first, so that every search finds something before its own place.
        """
        keys = self.changes.entry * (len(self) + 1) + self.changes.step
        order = keys.argsort(kind="stable")
        return np.append(-1, keys[order]), np.append(np.nan, self.changes.value[order]), order

    def values_before(self, steps: Ints | int, entries: Ints) -> Floats:
        keys, values, _ = self._by_entry
        first = entries * (len(self) + 1)
        latest = keys.searchsorted(first + steps) - 1
        return np.where(keys[latest] >= first, values[latest], self.initial.take(entries))

    def rows_before(self, steps: Ints, states: Ints) -> Floats:
        entries = states[:, None] * self.width + np.arange(self.width)
        return self.values_before(steps[:, None], entries)

    def table_before(self, step: int) -> Floats:
        return self.values_before(step, np.arange(self.initial.size)).reshape(self.initial.shape)

    @cached_property
    def moves(self) -> Floats:
        """By how much each change moved its entry."""
        keys, values, order = self._by_entry
        entries = self.changes.entry[order]
        old = np.where(
            keys[:-1] >= entries * (len(self) + 1), values[:-1], self.initial.take(entries)
        )
        moves = np.empty(len(order))
        moves[order] = values[1:] - old
        return moves

    def by_step(self, amounts: Floats | None = None) -> Floats:
        """A sum over each step's changes."""
        return np.bincount(self.changes.step, amounts, len(self)).astype(float)

    @cached_property
    def changed(self) -> Floats:
        """How many entries each step changed."""
        return self.by_step()

    @cached_property
    def idle(self) -> Bools:
        """The steps of the episodes in which nothing changed, such as those of an evaluation."""
        return ~np.isin(self.taken.episode, self.taken.episode[self.changed > 0])

    def part(self, start: int, stop: int) -> TableRun:
        step, entry, value = self.changes
        first, last = step.searchsorted((start, stop))
        return replace(
            self,
            taken=self.taken.rows(slice(start, stop)),
            initial=self.table_before(start),
            changes=Changes(step[first:last] - start, entry[first:last], value[first:last]),
        )

    def runs(self) -> Iterator[TableRun]:
        """A program may wipe its table between episodes, and start again."""
        _, entry, value = self.changes
        ends, changed = self.following < 0, self.changed
        # A wipe puts the first values back, or draws nearly every entry afresh.
        restored = self.by_step((value == self.initial.take(entry)).astype(float)) == changed
        redrawn = (changed >= 0.9 * self.initial.size) & (
            changed > 3 * changed[~ends].max(initial=1)
        )
        wipes = np.flatnonzero(ends & (changed > 1) & (restored | redrawn)).tolist()
        if not wipes:
            yield self
            return
        for wiped, stop in pairwise([-1, *wipes, len(self)]):
            if stop > wiped + 1:
                yield self.part(wiped + 1, stop)

    def without_tidying(self) -> TableRun:
        """Some programs set a terminal state's row to 0 when they first come to it."""
        step, entry, value = self.changes
        state, taken = entry // self.width, self.taken
        is_terminal = taken.terminated[step] & (state == taken.next_state[step])
        tidied = is_terminal & (value == 0) & (state != taken.state[step])
        if not tidied.any():
            return self
        initial = self.initial.copy()
        initial.put(entry[tidied], 0)
        return replace(self, initial=initial, changes=self.changes.rows(~tidied))

    def on_time(self) -> TableRun:
        """Some programs make a step's update only once they have taken the next step."""
        step, entry, value = self.changes
        is_late = (entry == self.own_entry[step - 1]) & (step > 0)
        is_own = entry == self.own_entry[step]
        if self.changed.max(initial=0) > 2 or is_late.sum() <= max(is_own.sum(), 0.6 * len(step)):
            return self
        # Two updates of one entry, at an episode's end, were seen as one: neither can be checked.
        twice = is_late & is_own & (self.following[step] < 0)
        step = np.append(step - (is_late & ~twice), step[twice] - 1)
        entry, value = np.append(entry, entry[twice]), np.append(value, value[twice] * np.nan)
        order = step.argsort(kind="stable")
        return replace(self, changes=Changes(step[order], entry[order], value[order]))
