"""What a folder of worksheets keeps, so that they can be marked in any later release."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdtui.base.checks import InputError, number, typed, whole
from tdtui.base.files import read_text
from tdtui.learning.learner import Move
from tdtui.learning.making import entries_of
from tdtui.learning.settings import Settings
from tdtui.quiz.exercises import Exercise, solved
from tdtui.quiz.sheets import Sheet, Worksheets, settings_for_sheets
from tdtui.worlds.catalog import build_world
from tdtui.worlds.world import World

NAME, FORMAT = "sheets.json", 1
_MAX_BYTES = 200_000_000
_NOT_USED = "init", "policy", "max-steps"


def as_stored(worksheets: Worksheets) -> dict[str, Any]:
    """The exercises themselves, and not the way to draw them again."""
    settings = {
        key: value for key, value in worksheets.settings.given().items() if key not in _NOT_USED
    }
    sheets = [
        {
            "name": sheet.name,
            "initial": [[state, [*row]] for state, row in sheet.exercise.initial.items()],
            "moves": [[*move] for move in sheet.exercise.moves],
        }
        for sheet in worksheets.sheets
    ]
    return {
        "format": FORMAT, "world": worksheets.world.spec, "settings": settings,
        "decimals": worksheets.decimals, "sheets": sheets,
    }  # fmt: skip


def _move(world: World, fields: list[Any]) -> Move:
    """Every index is checked here, since compiled code checks none."""
    move = Move(*fields)
    state, action, outcome = (
        whole(i, "an index", 0, 10**9) for i in (move.state, move.action, move.outcome)
    )
    ahead = whole(move.next_action, "an action", 0, len(world.actions) - 1)
    if not world.possible[state, action, outcome]:
        raise ValueError("an impossible move")
    return Move(action, outcome, state, ahead, bool(move.cut_off))


def _sheet(world: World, settings: Settings, stored: dict[str, Any]) -> Sheet:
    entries = entries_of(settings, world.allowed)
    initial = {
        whole(state, "a state", 0, world.end - 1): [
            number(value, "a value") if allowed else -math.inf
            for value, allowed in zip(row, entries[state], strict=True)
        ]
        for state, row in stored["initial"]
    }
    exercise = Exercise(initial, [_move(world, fields) for fields in stored["moves"]])
    return Sheet(typed(stored["name"], "a name", str), exercise, solved(world, settings, exercise))


def load_worksheets(folder: Path) -> Worksheets:
    if not (path := folder / NAME).is_file():
        raise InputError(
            f"{folder} has no {NAME}; name a folder that tdtui quiz --sheets has written"
        )
    text = read_text(path, _MAX_BYTES)
    try:
        stored = json.loads(text)
        if stored["format"] != FORMAT:
            raise InputError("its format is that of a later tdtui")
        world = build_world(stored["world"])
        settings = settings_for_sheets(world, stored["settings"])
        sheets = [_sheet(world, settings, sheet) for sheet in stored["sheets"]]
        return Worksheets(world, settings, whole(stored["decimals"], "decimals", 0, 20), sheets)
    except InputError as error:
        raise InputError(f"cannot use {path}: {error}") from None
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise InputError(
            f"{path} is damaged; make it again with the same --seed and settings"
        ) from None


def names_in(folder: Path) -> list[str]:
    """Of the sheets that were last written there, as far as that can be told."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return [
            str(sheet["name"])
            for sheet in json.loads(read_text(folder / NAME, _MAX_BYTES))["sheets"]
        ]
    return []
