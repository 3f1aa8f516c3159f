"""The settings that a log carries from `run`."""

import csv
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tdtui.base.checks import InputError, located, one_of
from tdtui.explain.log import column_name, rows_from_header
from tdtui.explain.log_writer import SAME, SETTINGS_COLUMN
from tdtui.learning.settings import Given, Settings, parse_pairs
from tdtui.worlds.catalog import built_in


class Carried(NamedTuple):
    settings: Given
    world: str | None
    """The name of a built-in world."""


def _first_cells(text: str, header: tuple[int, str] | None) -> list[str]:
    """The top two of the column, or fewer."""
    if header is not None:
        # A broken row is reported, with its place, when the rows are read.
        with suppress(csv.Error, ValueError):
            rows = rows_from_header(text, header)
            at = [column_name(name) for name in next(rows)].index(SETTINGS_COLUMN)
            filled = (row for row in rows if "".join(row).strip())
            return ["".join(row[at : at + 1]).strip().lower() for row in islice(filled, 2)]
    return []


def carried_by(text: str, header: tuple[int, str] | None, given: Given) -> Carried:
    """None at all for typed episodes, or for a log from elsewhere."""
    cells = _first_cells(text, header)
    if not cells or "algo=" not in cells[0]:
        if SAME in cells and "algo" not in given:
            raise InputError(
                "the first row no longer holds this log's settings; were rows sorted or removed? "
                "Put them back, or give the run's --world, --algo and other settings"
            )
        return Carried({}, None)
    with located("the settings in its first row"):
        settings = parse_pairs(cells[0])
        world = one_of(settings.pop("world"), "world", built_in()) if "world" in settings else None
        Settings().changed(settings)
    return Carried(settings, world)
