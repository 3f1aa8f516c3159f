"""The list of transitions that learners consume, wherever they came from."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints, Saved

NO_ACTION = -1


class Transitions(NamedTuple):
    """Arrays of (time, lanes), or of time alone for a single lane."""

    state: Ints
    action: Ints
    reward: Floats
    onward: Ints
    """S′, or the world's `end` if the episode terminated."""
    next_action: Ints
    over: Bools
    """Whether the episode terminated or was cut off here."""

    def part(self, index: slice | tuple[slice, int]) -> "Transitions":
        return Transitions._make(column[index] for column in self)


_WORKING_TYPES = (np.intp, np.intp, np.float64, np.intp, np.intp, np.bool_)
_STORED_TYPES = (np.int32, np.int16, np.float64, np.int32, np.int16, np.bool_)


class Tape:
    """Rows are only ever added. Those before the first owed update are dropped to make room."""

    def __init__(self, lanes: int) -> None:
        self.rows = self._blank(0, lanes)
        self.length = 0
        self.owed = np.zeros(lanes, dtype=np.intp)
        """The first row of each lane whose update has not been made."""

    @staticmethod
    def _blank(capacity: int, lanes: int) -> Transitions:
        return Transitions._make(np.zeros((capacity, lanes), kind) for kind in _WORKING_TYPES)

    def pending(self) -> Transitions:
        return self.rows.part(slice(int(self.owed.min()), self.length))

    def reserve(self, count: int) -> None:
        if self.length + count > len(self.rows.state):
            pending = self.pending()
            self.owed = self.owed - self.owed.min()
            self.rows = self._blank(2 * len(pending.state) + max(count, 64), len(self.owed))
            self.length = 0
            self.extend(pending)

    def extend(self, transitions: Transitions) -> None:
        count = len(transitions.state)
        self.reserve(count)
        for column, values in zip(self.rows, transitions, strict=True):
            column[self.length : self.length + count] = values
        self.length += count

    def save(self) -> Saved:
        columns = zip(Transitions._fields, self.pending(), _STORED_TYPES, strict=True)
        saved: Saved = {f"tape.{name}": column.astype(kind) for name, column, kind in columns}
        return saved | {"owed": self.owed - self.owed.min()}

    def load(self, saved: Saved) -> None:
        self.rows, self.length = self._blank(0, len(self.owed)), 0
        self.owed = np.zeros_like(self.owed)
        self.extend(Transitions._make(saved[f"tape.{name}"] for name in Transitions._fields))
        self.owed = saved["owed"].copy()
