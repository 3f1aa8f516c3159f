"""The settings that a log carries from `run`."""

import csv
from contextlib import suppress
from typing import NamedTuple

from tdtui.base.checks import InputError, located, one_of
from tdtui.explain.log import column_name, find_header, rows_from_header
from tdtui.explain.log_writer import SAME, SETTINGS_COLUMN
from tdtui.learning.settings import Given, Settings, parse_pairs
from tdtui.worlds.catalog import built_in


class Carried(NamedTuple):
    settings: Given
    world: str | None
    """The name of a built-in world."""


def _first_cell(text: str) -> str:
    if (header := find_header(text)) is not None:
        # A broken row is reported, with its place, when the rows are read.
        with suppress(csv.Error):
            rows = rows_from_header(text, header)
            names = map(column_name, next(rows))
            first = next((row for row in rows if "".join(row).strip()), [])
            return dict(zip(names, first, strict=False)).get(SETTINGS_COLUMN, "").strip()
    return ""


def carried_by(text: str, given: Given) -> Carried:
    """None at all for typed episodes, or for a log from elsewhere."""
    cell = _first_cell(text).lower()
    if cell == SAME and "algo" not in given:
        raise InputError(
            "the row with this log's settings is no longer its first; were rows sorted or removed? "
            "Put it back, or give the run's settings, starting with --algo"
        )
    if "algo=" not in cell:
        return Carried({}, None)
    with located("the settings in its first row"):
        settings = parse_pairs(cell)
        world = one_of(settings.pop("world"), "world", built_in()) if "world" in settings else None
        Settings().changed(settings)
    return Carried(settings, world)
