"""Turning what users give into values, or into an error that names the cause."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

LARGEST_NUMBER = 1e9
MINUS_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑‒﹣－", "-"))
_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"([+-]?{_DECIMAL})(?:/({_DECIMAL}))?")


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is written for them."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def printable(text: str) -> str:
    """Spell out control characters, so that a stranger's text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(value: object) -> str:
    text = printable(str(value)[:41])
    return f"'{text[:40]}…'" if len(text) > 40 else f"'{text}'"


def as_number(text: str) -> float | None:
    """Read a decimal or a fraction, with any kind of minus sign; None if it is neither."""
    match = _NUMBER.fullmatch(text.strip().translate(MINUS_SIGNS)) if len(text) < 99 else None
    if match is None or (divisor := float(match[2] or 1)) == 0:
        return None
    return float(match[1]) / divisor


def number(
    value: object, name: str, low: float = -LARGEST_NUMBER, high: float = LARGEST_NUMBER
) -> float:
    found = float(value) if isinstance(value, float) else as_number(str(value))
    if found is None or not low <= found <= high:
        bounds = f"from {low:,.10g} to {high:,.10g}"
        raise InputError(f"{name} must be a number {bounds}, not {quoted(value)}")
    return found + 0.0  # This turns −0.0 into 0.0.


def whole(value: object, name: str, low: int, high: int) -> int:
    found = as_number(str(value))
    if found is None or not low <= found <= high or not found.is_integer():
        bounds = f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be a whole number {bounds}, not {quoted(value)}")
    return int(found)


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    for choice in choices:
        if choice.lower() == str(value).strip().lower():
            return choice
    listed = ", ".join(printable(choice) for choice in choices)
    raise InputError(f"unknown {name} {quoted(value)}; choose from {listed}")


def typed[T](value: object, name: str, kind: type[T]) -> T:
    if not isinstance(value, kind):
        words = {str: "text", list: "a list", dict: "a table", bool: "true or false"}
        raise InputError(f"{name} must be {words[kind]}, not {quoted(value)}")
    return value


def table_of(value: object, name: str, keys: Collection[str]) -> Mapping[str, Any]:
    """A table from a data file. A misspelt key is an error, since ignoring it changes results."""
    table: dict[str, Any] = typed(value, name, dict)
    for key in table:
        if key not in keys:
            raise InputError(f"unknown key {quoted(key)} in {name}; choose from {', '.join(keys)}")
    return table
