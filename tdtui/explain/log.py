"""Reading a transition log: the CSV that `run --log` writes, or one like it."""

import csv
import io
import re
from array import array
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools
from tdtui.base.checks import InputError, one_of, quoted, whole
from tdtui.base.spreadsheets import from_text
from tdtui.explain.episodes import MAX_ROWS, TERMINAL, Collector
from tdtui.explain.log_writer import COLUMNS
from tdtui.learning.loop import NO_ACTION, Transitions

if TYPE_CHECKING:
    from _csv import Reader

_NEEDED = ("episode", "state", "reward", "next_state", "terminated")
_HEADER_WITHIN = 20
_MOVES_KEPT = 200_000
_FLAGS = {"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True}


def column_name(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip(" \t\n\u00a0\"'").lower())


def find_header(text: str) -> tuple[int, str] | None:
    """The header's line, from 0, and its delimiter; None if the text is not a log."""
    for index, line in enumerate(islice(io.StringIO(text[:100_000]), _HEADER_WITHIN)):
        for delimiter in ",;\t|":
            if len({*map(column_name, line.split(delimiter))} & {*COLUMNS}) >= 4:
                return index, delimiter
    return None


def _flag(text: str) -> bool:
    return _FLAGS[one_of(re.sub(r"[.,]0+$", "", text.strip()), "flag", _FLAGS)]


def _counter(text: str) -> int:
    if text.isascii() and text.isdigit() and len(text) < 16:
        return int(text)
    return whole(re.sub(r"[,.\s](?=\d{3}\b)|[.,]0+$", "", text), "a count", 0, 10**15)


class _Move(NamedTuple):
    """All of a row but its counters, its reward and A′. A log repeats these, and reads each once."""

    state: int
    action: int
    terminated: bool
    truncated: bool
    onward: int


class _Columns:
    """Reads rows by the header's names. `at` is the column that an error is about."""

    def __init__(self, header: list[str], collector: Collector, control: bool) -> None:
        names = [column_name(name) for name in header]
        for name in (*_NEEDED, *["action"] * control):
            if (found := names.count(name)) != 1:
                raise InputError(f"a log needs one column named {name}; this has {found}")

        def action(text: str) -> int:
            given = text.strip() and collector.actions
            return collector.action(from_text(text)) if given else NO_ACTION

        # How each field of a move is read, and what it is if the log has no such column.
        readers: dict[str, tuple[Callable[[str], object], object]] = {
            "state": (cache(lambda text: collector.source(from_text(text))), None),
            "action": (cache(action), NO_ACTION),
            "terminated": (cache(_flag), None),
            "truncated": (cache(_flag), False),
        }
        self.place = {name: names.index(name) for name in COLUMNS if name in names}
        self._readers = [(self.place.get(name), *reader) for name, reader in readers.items()]
        self._collector, self._control, self._action = collector, control, cache(action)
        self._onward = cache(lambda text: collector.onward(from_text(text)))
        self._least, self._most = max(self.place.values()) + 1, len(names)
        self.at = 0

    def _move(self, cells: list[str]) -> _Move:
        fields: list[Any] = []
        for at, read, default in self._readers:
            self.at = at or 0
            fields.append(default if at is None else read(cells[at]))
        self.at, terminated = self.place["next_state"], fields[2]
        onward = TERMINAL if terminated else self._onward(cells[self.at])
        move = _Move._make([*fields, onward])
        if move.onward == TERMINAL and not terminated:
            raise InputError(f"{quoted(cells[self.at])} is terminal, but terminated is 0")
        if self._control and move.action == NO_ACTION:
            self.at = self.place["action"]
            raise InputError("control needs the action of every step")
        return move

    def _is_blank(self, cells: list[str]) -> bool:
        """Refuses a row that has too few fields or too many."""
        if not "".join(cells).strip():
            return True
        if len(cells) < self._least or "".join(cells[self._most :]).strip():
            self.at = min(len(cells), self._most)
            raise InputError(f"the header has {self._most} fields, but this row has {len(cells)}")
        return False

    def read(self, rows: Reader) -> dict[str, Array]:
        """A column for each field of a move, and `episode`, `step`, `reward`, `next_action` and `line`."""
        place, width = self.place, self._most
        at_episode, at_reward = place["episode"], place["reward"]
        at_step, at_ahead = place.get("step", at_episode), place.get("next_action")
        key_of = itemgetter(*set(place.values()) - {at_episode, at_step, at_reward, at_ahead})
        action_of = self._action
        reward_of, episode_of = lru_cache(4096)(self._collector.reward), lru_cache(4)(_counter)
        known: dict[object, int] = {}
        moves, whole_numbers, rewards = array("q"), array("q"), array("d")
        for cells in rows:
            if (len(cells) != width or not cells[at_episode].strip()) and self._is_blank(cells):
                continue
            self.at = at_episode
            episode = episode_of(cells[at_episode])
            self.at = at_step
            step = _counter(cells[at_step])
            if (move := known.get(key := key_of(cells))) is None:
                if len(known) == _MOVES_KEPT:
                    known.clear()
                move = known[key] = len(moves) // len(_Move._fields)
                moves.extend(self._move(cells))
            self.at = at_reward
            rewards.append(reward_of(cells[at_reward]))
            self.at = at_ahead or 0
            ahead = NO_ACTION if at_ahead is None else action_of(cells[at_ahead])
            whole_numbers.extend((episode, step, ahead, move, rows.line_num))
        episodes, steps, next_actions, which, lines = (
            np.frombuffer(whole_numbers, np.int64).reshape(-1, 5).T
        )
        fields = np.frombuffer(moves, np.int64).reshape(-1, len(_Move._fields)).T
        columns = {name: field[which] for name, field in zip(_Move._fields, fields, strict=True)}
        return columns | {
            "episode": episodes,
            "step": steps,
            "next_action": next_actions.copy(),
            "reward": np.frombuffer(rewards),
            "line": lines,
        }


def _check_order(log: dict[str, Array], over: Bools, place: dict[str, int]) -> None:
    same_episode = np.diff(log["episode"]) == 0
    unsorted = "this row does not follow the one before; were rows sorted or removed?"
    faults = [
        (same_episode & (np.diff(log["step"]) != 1) & ("step" in place), "step", unsorted),
        (np.diff(log["episode"]) < 0, "episode", unsorted),
        (
            ~over[:-1] & (log["state"][1:] != log["onward"][:-1]),
            "state",
            "this state is not the next_state of the row before",
        ),
    ]
    if found := [(int(rows.argmax()), name, why) for rows, name, why in faults if rows.any()]:
        row, name, why = min(found, key=itemgetter(0))
        raise InputError(f"line {log['line'][row + 1]}, column {place[name] + 1}: {why}")


def _collect(
    log: dict[str, Array], place: dict[str, int], collector: Collector, in_blocks: bool
) -> None:
    renumbered = np.diff(log["episode"]) != 0
    # A run that was stopped in mid-episode still owed its waiting updates, and so does its log.
    cut_off = (
        log["truncated"] > 0
        if "truncated" in place
        else np.append(renumbered & (not in_blocks), True)
    )
    over = cut_off | (log["terminated"] > 0)
    _check_order(log, over, place)
    next_action = log["next_action"]
    next_action[:-1] = np.where(over[:-1], next_action[:-1], log["action"][1:])
    collector.add_all(
        Transitions(log["state"], log["action"], log["reward"], log["onward"], next_action, over),
        episode=np.append(1, 1 + (renumbered | over[:-1]).cumsum()),
        line=log["line"],
        column=np.broadcast_to(place["state"] + 1, len(over)),
    )


def rows_from_header(text: str, header: tuple[int, str]) -> Reader:
    skipped, delimiter = header
    lines = map(itemgetter(0), re.finditer(".*\n|.+", text))
    return csv.reader(islice(lines, skipped, None), delimiter=delimiter, skipinitialspace=True)


def read_log(
    text: str, header: tuple[int, str], collector: Collector, control: bool, in_blocks: bool
) -> None:
    """`in_blocks` says that a new episode number is only a new block, if no column tells."""
    if text.count("\n") > MAX_ROWS + _HEADER_WITHIN:
        raise InputError(f"the log has more rows than the limit of {MAX_ROWS:,}")
    skipped, rows, columns = header[0], rows_from_header(text, header), None
    try:
        columns = _Columns(next(rows), collector, control)
        log = columns.read(rows)
    except (InputError, csv.Error) as error:
        column = columns.at + 1 if columns else 1
        raise InputError(f"line {skipped + rows.line_num}, column {column}: {error}") from None
    if len(log["line"]):
        _collect(log | {"line": log["line"] + skipped}, columns.place, collector, in_blocks)
