"""Writing CSV in which text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable

from tdtui.base.checks import printable

_FORMULA_STARTS = ("=", "+", "-", "@")
_PLAIN_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]+)?")


def as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    runs = text.lstrip().startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text)
    return f"'{printable(text)}" if runs else printable(text)


def from_text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def plain_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return "" if isinstance(value, float) and not math.isfinite(value) else value


def safe_csv(rows: Iterable[Iterable[object]]) -> str:
    """Text is guarded, and a number that is not finite is left empty."""
    return plain_csv(map(_cell, row) for row in rows)
