"""Splitting a drawn map into rows of cells, whether typed, from a spreadsheet or a Python list."""

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tdtui.base.checks import MINUS_SIGNS, InputError, as_number, quoted
from tdtui.worlds.world import MAX_STATES

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_LIST = re.compile(r"""\s*(['"]?\w+['"]?\s*[=:]\s*)?((np\.)?array\(\s*)?\[""")
_TOO_LARGE = f"the map is past the limit of {MAX_STATES:,} cells"


class DrawnCell(NamedTuple):
    text: str
    line: int
    column: int

    @property
    def place(self) -> str:
        return f"line {self.line}, column {self.column}"

    @property
    def symbol(self) -> str:
        """Its text in capitals, with `1` for every number."""
        return "1" if self.text[-1] in "0123456789" else self.text.upper()


Rows = list[list[DrawnCell]]


def _characters(cell: DrawnCell) -> Iterator[DrawnCell]:
    return (DrawnCell(c, cell.line, cell.column + at) for at, c in enumerate(cell.text))


def _typed_row(line: str, number: int, in_digits: bool) -> Iterator[DrawnCell]:
    line = line.rstrip(",; \t\u00a0")
    mark = next((mark for mark in ";\t," if mark in line.strip()), None)
    if mark and (gap := re.search(rf"^ *[,;]|(?<=\S) *{mark} *{mark}", line)):
        raise InputError(
            f"line {number}, column {gap.end()}: this cell is empty; write floor as . or _"
        )
    pattern = rf"""[^\s{mark or ""}'"]+"""
    fields = [
        DrawnCell(m[0], number, m.start() + 1)
        for m in islice(re.finditer(pattern, line), MAX_STATES + 1)
    ]
    for field in fields:
        if in_digits and len(fields) == 1:
            yield from _characters(field)
        elif as_number(decimal := field.text.replace(",", ".")) is not None and decimal[-1] != ".":
            yield field._replace(text=decimal)
        elif len(fields) == 1 or len(field.text) == 1:
            yield from _characters(field)
        else:
            raise InputError(
                f"{field.place}: {quoted(field.text)} is several cells in a row whose other cells "
                "are parted. A space is not a cell; write floor as . or _"
            )


def _listed_rows(text: str) -> Iterator[Iterator[DrawnCell]]:
    """The list is parsed, never run. In it, a quoted space is a CS188 floor."""
    start, stop = text.index("["), text.rfind("]") + 1 or None
    if text.count(",") > 2 * MAX_STATES:
        raise InputError(_TOO_LARGE)
    source = re.sub(".", " ", text[:start]) + text[start:stop].translate(MINUS_SIGNS)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.parse(f"(\n{source})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, column = getattr(error, "lineno", None) or 2, getattr(error, "offset", None) or 1
        raise InputError(
            f"line {line - 1}, column {column}: this is not a whole Python list"
        ) from None

    def cell_of(node: ast.expr) -> DrawnCell:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return DrawnCell(
                node.value.replace(" ", "_") or "_", node.lineno - 1, node.col_offset + 2
            )
        return DrawnCell(ast.unparse(node), node.lineno - 1, node.col_offset + 1)

    for row in getattr(parsed, "elts", ()):
        if isinstance(row, ast.List | ast.Tuple):
            yield map(cell_of, row.elts)
        else:
            yield _characters(cell_of(row))


def read_rows(text: str, in_digits: bool) -> Rows:
    """With `in_digits`, a line such as 0010 is four cells, and not one number."""
    text = text.translate(_QUOTES)
    if re.match(r"\s*\[\[[^,]*$", text):  # As numpy prints an array.
        text = re.sub(r"[][]|(?<=\d)\.(?!\d)", " ", text)
    numbered = enumerate(text.split("\n"), 1)
    lines = (_typed_row(line, number, in_digits) for number, line in numbered if line.strip())
    rows: Rows = []
    count = 0
    for cells in _listed_rows(text) if _LIST.match(text) else lines:
        row = list(islice(cells, MAX_STATES + 1))
        count += len(row)
        if count > MAX_STATES:
            raise InputError(_TOO_LARGE)
        if row:
            rows.append(row)
    if not rows:
        raise InputError("the map is empty")
    return rows
