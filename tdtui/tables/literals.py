"""A table of values from JSON, from Python's own data, or as Python or numpy prints those."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from tdtui.base.checks import MINUS_SIGNS, InputError, quoted
from tdtui.base.numpy_files import as_floats
from tdtui.base.sheets import rejoined
from tdtui.tables.table import NO_NUMBER, ValueTable, check_size, of_entries

OPENING = re.compile(
    r"(?:[^\d\n\[{|,;]*+\n){0,4}\s*+"  # A title
    r"(?:[\w -]{1,40}[=:] *)?"  # Q =
    r"(?:[\w.]+\((?:<.{1,200}?>, *)?)?"  # np.array( or defaultdict(<function …>,
    r"(?=[\[{])"
)
_LISTED_ROW = re.compile(
    r"^(?:state )?([^:\n]{1,80}): *(\[[^][]*\]) *$", re.IGNORECASE | re.MULTILINE
)
_WRAPPERS = ("q", "values", "q_star", "v_star", "v_pi", "q_table", "qtable", "Q", "V")
_LONGEST_PRINTED = 2_000_000
_FAULTS = ValueError, SyntaxError, TypeError, RecursionError, MemoryError


def of_array(array: object) -> ValueTable:
    values = as_floats(array, "the table")
    check_size(values.size)
    if not values.size or not 1 <= values.ndim <= 3:
        raise InputError(f"the table has shape {values.shape}; it needs a row for each state")
    if values.ndim == 1:
        values = values[:, None]
    return ValueTable(np.where(np.isnan(values), NO_NUMBER, values))


def _name(key: object) -> str:
    return f"({','.join(map(_name, key))})" if isinstance(key, tuple) else str(key)


def _number(value: Any, key: object) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        return NO_NUMBER if value is None or np.isnan(float(value)) else float(value)
    raise InputError(f"{quoted(_name(key))} has {quoted(value)}, which is no number")


def _entries(table: Mapping[Any, Any]) -> Iterator[tuple[str, str | None, float]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from ((_name(key), _name(a), _number(q, key)) for a, q in value.items())
        elif isinstance(value, list | tuple | np.ndarray):
            yield from ((_name(key), str(a), _number(q, key)) for a, q in enumerate(value))
        else:
            yield _name(key), None, _number(value, key)


def of_data(data: Any) -> ValueTable:
    """A dict by state, with a number, a list or a dict for each; or an array."""
    if hasattr(data, "to_dict"):  # A frame of pandas.
        data = data.T.to_dict()
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        rows = [dict(row) for row in data]  # Its records.
        return of_entries(
            _entries({row.pop("state", number): row for number, row in enumerate(rows)})
        )
    if not isinstance(data, Mapping):
        return of_array(data)
    # tdtui's own --json holds the table beside other things, and so do many people's files.
    for key in _WRAPPERS:
        inside = data.get(key)
        rows_inside = inside.values() if isinstance(inside, Mapping) else inside
        if isinstance(inside, Mapping | list) and rows_inside:
            is_nested = isinstance(next(iter(rows_inside)), Mapping | list)
            # A state may be called Q or V, but its row then holds only numbers.
            if is_nested or len(key) > 1 or len(data) == 1:
                return of_data(inside)
    return of_entries(_entries(data))


def pair_in(name: str) -> tuple[str, str] | None:
    """The state and the action in a key such as `((0, 1), 'up')` or `A:left`."""
    inside = name[1:-1] if name[:1] + name[-1:] in ("()", "[]") else name
    for mark in ",:|":
        if len(parts := rejoined(inside.split(mark), mark)) == 2:
            return parts[0].strip(), parts[1].strip()
    return None


def _printed(text: str) -> Any:
    """It is parsed, and never run."""
    if len(text) > _LONGEST_PRINTED:
        raise InputError(
            "it is not valid JSON, and too long to be read as printed; save it as .npy"
        )
    if re.search(r"\.\.\.|…", text):
        raise InputError("it was printed with parts left out (…); save all of it, as with np.save")
    text = re.sub(r"\b(np\.\w+|array)(?=\()|,\s*dtype=[\w.]+", "", text.translate(MINUS_SIGNS))
    if "," not in text:
        text = re.sub(r"(?<=[\w.\]])\s+(?=[^\s\]])", ",", text)
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(re.sub(r"(?<=[\s,\[])-?(inf|nan)\b", "None", text))


def read_listed_rows(text: str) -> ValueTable | None:
    """Lines such as `State 0: [0.5 0.2]`; None if they are not like that."""
    if len(text) > _LONGEST_PRINTED or len(rows := _LISTED_ROW.findall(text)) < 2 or "{" in text:
        return None
    lists = read_literal(f"[{' '.join(row.replace(',', ' ') for _, row in rows)}]")
    return ValueTable(lists.values, [name.strip() for name, _ in rows])


def read_literal(text: str) -> ValueTable:
    """From text that starts at its opening bracket. What follows the last bracket is left out."""
    text = text[: max(text.rfind("]"), text.rfind("}")) + 1]
    try:
        data = json.loads(text)
    except _FAULTS as not_json:
        try:
            data = _printed(text)
        except InputError:
            raise
        except _FAULTS:
            raise InputError(f"it is not whole JSON: {not_json}") from None
    return of_data(data)
