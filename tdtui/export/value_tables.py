"""A table of V or Q by itself, in the forms that `--init` reads."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.base.checks import one_of
from tdtui.base.names import listed
from tdtui.base.spreadsheets import safe_csv
from tdtui.export.documents import by_name, to_json
from tdtui.export.markdown import in_markdown, markdown_table
from tdtui.worlds.world import World

KINDS = (".npy", ".csv", ".json", ".md")


class ValueTable(NamedTuple):
    values: Floats
    """With one axis for V, and two for Q. The last state is `end`."""
    states: Sequence[str]
    listed: Ints
    """The states that have a value."""
    actions: Sequence[str]
    allowed: Bools

    @classmethod
    def of(cls, world: World, values: Floats) -> ValueTable:
        return cls(values, world.states, np.flatnonzero(world.active), world.actions, world.allowed)

    @property
    def array(self) -> Floats:
        """Every state has its row, so that a state's number is its index, as in Gymnasium."""
        array = np.zeros(self.values[:-1].shape)
        array[self.listed] = self.values[self.listed]
        return array

    def order_in(self, path: Path) -> str:
        """What a person needs to know of an array, since it has no labels."""
        if kind_of(path) != ".npy":
            return ""
        columns = f", and columns {listed(self.actions)}" if self.values.ndim == 2 else ""
        return f", with rows {listed(self.states[:-1])}{columns}"


def kind_of(path: Path) -> str:
    return one_of(path.suffix, "kind of file for a table:", KINDS)


def _as_array(table: ValueTable) -> bytes:
    np.save(file := io.BytesIO(), table.array)
    return file.getvalue()


def _rows(table: ValueTable) -> list[list[object]]:
    is_q = table.values.ndim == 2
    cells = table.values.reshape(len(table.states), -1).astype(object)
    cells = np.where(table.allowed, cells, "") if is_q else cells
    rows = ([table.states[state], *cells[state]] for state in table.listed.tolist())
    return [["state", *(table.actions if is_q else ["value"])], *rows]


def table_file(table: ValueTable, path: Path) -> bytes:
    """In the form that the name asks for, with every digit."""
    if (kind := kind_of(path)) == ".npy":
        return _as_array(table)
    if kind == ".json":
        return to_json(by_name(*table), indent=1, ensure_ascii=False).encode() + b"\n"
    # An empty cell would be read back as an entry that was never given, so a diverged one is spelled out.
    rows = [
        [str(cell) if isinstance(cell, float) and not np.isfinite(cell) else cell for cell in row]
        for row in _rows(table)
    ]
    if kind == ".csv":
        return safe_csv(rows).encode()
    head, *body = (
        tuple(in_markdown(c) if isinstance(c, str) else repr(c) for c in row) for row in rows
    )
    return "".join(markdown_table(head, [body])).lstrip().encode()
