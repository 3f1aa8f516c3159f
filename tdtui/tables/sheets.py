"""A table of values from CSV, from Markdown, or as pandas prints it."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tdtui.base.checks import InputError, quoted
from tdtui.base.headers import column_of
from tdtui.base.names import tidy
from tdtui.base.sheets import (
    HEADER_WITHIN,
    SPACES,
    Header,
    Numbers,
    Row,
    counts_from,
    filled_lines,
    find_header,
    is_blank,
    is_number,
    rejoined,
    rows_of,
)
from tdtui.tables.table import EMPTY, MAX_ENTRIES, NO_NUMBER, ValueTable, check_size, of_entries

_NO_NUMBERS = ("nan", "inf", "-inf", "−inf", "−∞", "∞")
_CORNER = re.compile(r"|unnamed: 0|index|.*[a-z] *[\\/] *[a-z].*")


def _is_label(cell: str) -> bool:
    return not is_number(cell) and not is_blank(cell) and cell.lower() not in _NO_NUMBERS


class _CellReader:
    def __init__(self) -> None:
        self._numbers = Numbers()
        self._value = lru_cache(4096)(self._read)

    def _read(self, cell: str) -> float:
        if is_blank(cell):
            return EMPTY
        if cell.strip().lower() in _NO_NUMBERS:
            return NO_NUMBER
        return self._numbers.read(cell, "a value")

    def values(self, line: int, cells: list[str]) -> list[float]:
        try:
            return [*map(self._value, cells)]
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None


def _long(text: str, header: Header) -> ValueTable:
    """A row for each entry. `run --out` writes other rows too, which have no state."""
    if text.count("\n") > MAX_ENTRIES:
        check_size(filled_lines(text) - header.line)
    columns, reader = header.columns, _CellReader()
    state, action, value = (columns.index(name) for name in ("state", "action", "value"))

    def entries() -> Iterator[tuple[str, str | None, float]]:
        for line, cells in header.rows(text):
            if cells[state].strip():
                [number] = reader.values(line, [cells[value]])
                yield cells[state], tidy(cells[action]) or None, number

    return of_entries(entries())


def _delimiter(text: str) -> str:
    """The one that all of the last lines have. The first may be a title."""
    if re.search(r"^ *\|", text[:100_000], re.MULTILINE):
        return "|"
    lines = [line for line in text[-100_000:].split("\n") if line.strip() and line[0] != "#"]
    last = [re.sub(r'\([^()]*\)|"[^"]*"', "", line) for line in (lines[1:] or lines)[-3:]]
    return next((mark for mark in "\t;,|&" if all(mark in line for line in last)), SPACES)


def _check_length(text: str, delimiter: str) -> None:
    """From the separators and the last rows alone, since reading that much would take a while."""
    check_size(text.count(delimiter.strip() or "\n") // 2)
    last = rows_of("\n".join(text[-100_000:].rstrip().split("\n")[1:][-3:]), delimiter)
    # A whole number in the first column may be a state.
    numbers = (sum(map(is_number, cells)) - cells[0].isdigit() for _, cells in last)
    each = min(numbers, default=0)
    if each * text.count("\n") > MAX_ENTRIES:
        check_size(each * (filled_lines(text) - HEADER_WITHIN))


def _filled_rows(text: str) -> list[Row]:
    """Without titles, notes, or the empty columns that a spreadsheet adds."""
    delimiter = _delimiter(text)
    _check_length(text, delimiter)
    if delimiter == "|":
        text = re.sub(r"^[^|\n]*$|^[^|\n]*\\\|.*", "", text, flags=re.MULTILINE)
    text = re.sub(r"\n(Name: .*, )?dtype: \w+\s*$", "", text)  # Under a series that pandas prints.
    rows = [
        (line, [cell.strip() for cell in rejoined(cells, delimiter)])
        for line, cells in rows_of(re.sub(r"\A\s*# *", "#", text), delimiter)
    ]
    # numpy writes its header as a comment. Any other comment is passed over.
    if len(rows) > 1:
        (_, first), (_, last) = rows[0], rows[-1]
        if len(first) == len(last) > 1:
            first[0] = first[0].removeprefix("#")
    rows = [(line, cells) for line, cells in rows if not cells[0].startswith("#")]
    used = max((at + 1 for _, cells in rows for at, cell in enumerate(cells) if cell), default=0)
    if used > 1:
        # A label by itself is a note, or a state with no values, which may be left out too.
        rows = [(line, cells) for line, cells in rows if any(cells[1:]) or not _is_label(cells[0])]
    if not rows or not used:
        raise InputError("the table is empty")
    return [(line, cells[:used]) for line, cells in rows]


def _is_corner(cell: str) -> bool:
    return bool(_CORNER.fullmatch(cell.lower())) or column_of(cell) in ("state", "action", "value")


def _split_heading(rows: list[Row]) -> tuple[list[str] | None, bool]:
    """The columns' labels, if the first row has them; and whether each row begins with its own."""
    first, body = rows[0][1], [cells for _, cells in rows[1:]]
    named_rows = any(_is_label(cells[0]) for cells in body)
    if not body:
        return None, _is_label(first[0])
    if len(first) == len(body[0]) - 1:  # left right, above 0 0.5 0.2
        return first, True
    states = [re.fullmatch(r"V\((.+)\)", cell) for cell in first]
    if all(states) and first[1:]:  # V(A),V(B)
        return [state[1] for state in states if state], False
    # A state may be called A or S, so a corner of one letter needs words beside it and rows under it.
    is_sure = len(first[0]) != 1 or (_is_label(first[-1]) and (named_rows or len(body) > 1))
    if _is_corner(first[0]) and is_sure and first[1:]:  # state,left,right
        return first[1:], True
    has_words = any(map(_is_label, first[-1:] + first[1:]))  # left,right
    has_numbers = counts_from(0, first) and not any(map(str.isdigit, body[0]))  # 0,1 above 0.5,0.2
    if has_words or has_numbers:
        return (first[1:], True) if named_rows else (first, False)
    is_numbered = (
        len(body) > 1 and first[1:] != [] and counts_from(0, [cells[0] for _, cells in rows])
    )
    return None, named_rows or _is_label(first[0]) or is_numbered  # A,0.5 or 0,0.5


def _states_first(rows: list[Row]) -> list[Row]:
    """They may be in any column that is headed so, or follow a column that numbers the rows."""
    heads = [cell.lower() for cell in rows[0][1]]
    if "state" not in heads[1:] or heads[0] == "state":
        return rows
    at, first = heads.index("state"), int(heads[0] == "")
    return [
        (line, [*cells[at : at + 1], *cells[first:at], *cells[at + 1 :]]) for line, cells in rows
    ]


def _wide(rows: list[Row]) -> ValueTable:
    """A row for each state and a column for each action, or the other way round."""
    columns, has_names = _split_heading(rows)
    body = rows if columns is None else rows[1:]
    first_line, first_cells = body[0]
    start = 1 if has_names else 0
    width = len(first_cells) if columns is None else start + len(columns)
    for line, cells in body:
        if len(cells) != width:
            raise InputError(f"line {line}: this row has {len(cells)} cells, and not {width}")
    names = [tidy(cells[0]) for _, cells in body] if has_names else None

    def is_remark(at: int) -> bool:
        """Whether it is a column of words, such as each state's best action."""
        is_word = _is_label(first_cells[at]) and not re.match(r"\W*\d", first_cells[at])
        return is_word and not any(is_number(cells[at]) for _, cells in body)

    kept = [at for at in range(start, width) if columns is None or not is_remark(at)]
    if not kept:
        raise InputError(
            f"line {first_line}: there is no number here, only {quoted(first_cells[-1])}"
        )
    check_size(len(body) * len(kept))
    reader = _CellReader()
    values = np.array([reader.values(line, [cells[at] for at in kept]) for line, cells in body])
    columns = columns and [tidy(columns[at - start]) for at in kept]
    if columns and len(columns) == 1 and column_of(columns[0]) == "value":
        columns = None
    # pandas numbers what has no names, and then leaves the corner empty.
    _, top_cells = rows[0]
    if names and counts_from(0, names) and column_of(top_cells[0]) != "state":
        names = None
    if columns and counts_from(0, columns):
        columns = None
    return ValueTable(values, names, columns)


def _is_long(columns: set[str]) -> bool:
    return columns >= {"state", "action", "value"}


def read_sheet(text: str) -> ValueTable:
    header = find_header(text, _is_long)
    if header and any(len(name) > 1 for name in header.names if column_of(name) == "action"):
        return _long(text, header)
    rows = _filled_rows(text)
    body = rows[1:] if header else rows
    if all(len(cells) == 3 and _is_label(cells[1]) for _, cells in body):
        reader = _CellReader()
        return of_entries((s, a, reader.values(line, [q])[0]) for line, (s, a, q) in body)
    return _wide(_states_first(rows))
