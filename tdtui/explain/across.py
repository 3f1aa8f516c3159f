"""Experience that runs across the page, with a line each for the states, the actions and the rewards."""

import re
from itertools import zip_longest

from tdtui.base.checks import InputError
from tdtui.base.headers import column_of
from tdtui.base.sheets import Row, is_number, without_markup
from tdtui.explain.log_writer import COLUMNS

_LINE = re.compile(
    r"[\s|]*(?P<name>[^\s,;:=|&][^,;:=|&\[]{0,30}?)(?P<mark> *[:=|&]|[\s,;]+(?=\S))(?P<items>.*)"
)
_ITEM = re.compile(r"\([^()]*\)|[^\s,;|&\[\]]+")


def _cells(text: str) -> list[str]:
    if "|" in text:  # A cell of Markdown may be empty.
        return [
            cell.strip() for cell in text.strip().removeprefix("|").removesuffix("|").split("|")
        ]
    return _ITEM.findall(re.sub(r"^\s*(np\.array)?\((?=\[)|(?<=\])\)\s*$|\\\\", "", text))


def rows_across(text: str) -> tuple[list[str | None], list[Row]] | None:
    """Its columns and its rows; None if the text is not like that."""
    if text.count("\n") > 30:
        return None
    lists: dict[str | None, list[str]] = {}
    for line in text.split("\n"):
        if not line.strip(" \t|:-") or line.startswith("#"):
            continue
        match = _LINE.fullmatch(without_markup(line))
        if match is None or (column := column_of(match["name"])) not in COLUMNS or column in lists:
            return None
        lists[column] = _cells(match["items"])
        # The lines s,1 and r,2 are two episodes, of states that are called so.
        is_named = len(match["name"].strip()) > 1 or match["mark"].strip(" \t,;")
        if column == "state" and not is_named and any(map(is_number, lists[column][:2])):
            return None
    if not {"state", "reward"} <= lists.keys() or not all(map(is_number, lists["reward"][1:-1])):
        return None
    states, rewards = len(lists["state"]), len(lists["reward"])
    if states - rewards not in (0, 1):
        raise InputError(f"there are {states:,} states, but {rewards:,} rewards")
    return [*lists], [(1, [*cells]) for cells in zip_longest(*lists.values(), fillvalue="")]
