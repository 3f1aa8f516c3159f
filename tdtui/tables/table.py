"""A table of values as it was written, before it is fitted to any world."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError, quoted
from tdtui.base.names import tidy
from tdtui.worlds.world import MAX_OUTCOMES

MAX_ENTRIES = MAX_OUTCOMES
EMPTY, NO_NUMBER = np.nan, np.inf
"""An empty entry keeps the usual initial value. One that is no number is refused if it is needed."""


class ValueTable(NamedTuple):
    values: Floats
    """With labels it has two axes, and V has one column."""
    rows: list[str] | None = None
    columns: list[str] | None = None
    """None where there are no labels."""

    @property
    def transposed(self) -> ValueTable:
        return ValueTable(self.values.T, self.columns, self.rows)


def check_size(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"the table has more entries than the limit of {MAX_ENTRIES:,}")


def of_entries(entries: Iterable[tuple[str, str | None, float]]) -> ValueTable:
    """From a state, an action and a value each. The entries of V have no action."""
    rows: dict[str, int] = {}
    columns: dict[str | None, int] = {}
    cells: dict[tuple[int, int], float] = {}
    for state, action, value in entries:
        place = rows.setdefault(tidy(state), len(rows)), columns.setdefault(action, len(columns))
        if place in cells:
            with_action = f" with {quoted(action)}" if action else ""
            raise InputError(f"{quoted(state)}{with_action} is there twice")
        cells[place] = value
    if not cells:
        raise InputError("the table is empty")
    if None in columns and len(columns) > 1:
        raise InputError("some values have an action, and some have none")
    check_size(len(rows) * len(columns))
    values = np.full((len(rows), len(columns)), EMPTY)
    at_row, at_column = np.array([*cells]).T
    values[at_row, at_column] = [*cells.values()]
    return ValueTable(values, [*rows], [name for name in columns if name is not None] or None)
