"""Rows of transitions, such as the log that `run --log` writes, joined into episodes."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import batched
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools
from tdtui.base.checks import InputError, quoted, whole
from tdtui.base.names import without_point
from tdtui.base.sheets import Row, flag, is_blank
from tdtui.explain.episodes import TERMINAL, Collector, check_size
from tdtui.explain.log_writer import COLUMNS
from tdtui.learning.loop import NO_ACTION, Transitions

_TEXTS_KEPT, _BATCH = 200_000, 500
_UNLESS_GIVEN = {
    "episode": 0, "step": 0, "action": NO_ACTION, "next_action": NO_ACTION,
    "terminated": False, "truncated": False,
}  # fmt: skip


class RowForm(NamedTuple):
    columns: Sequence[str | None]
    is_log: bool = False
    """Whether it is a whole run's, so that each row must follow from the one before."""
    in_blocks: bool = False
    """Whether a new episode number is only a new block, if no column tells."""
    done_covers_cut_offs: bool = False
    """Whether it has `done`, which is true wherever `truncated` is."""


def _is_missing(text: str) -> bool:
    return is_blank(text) or text.strip().lower() == "nan"  # As pandas writes it.


def _whole_number(text: str) -> int:
    if text.isascii() and text.isdigit() and len(text) < 16:
        return int(text)
    return whole(re.sub(r"[,.\s](?=\d{3}\b)|[.,]0+$", "", text), "a count", 0, 10**15)


def _episode_counter() -> Callable[[str], int]:
    """Counts the changes in a column. An empty cell is part of a merged one above it."""
    last, changes = "", 0

    def count(text: str) -> int:
        nonlocal last, changes
        if text.strip() not in ("", last):
            last, changes = text.strip(), changes + 1
        return changes

    return count


class _Memo(dict[str, Any]):
    """What each text in a column stands for. A long file repeats them, and each is read once."""

    def __init__(self, read: Callable[[str], object]) -> None:
        self._read = read

    def __missing__(self, text: str) -> object:
        if len(self) == _TEXTS_KEPT:
            self.clear()
        self[text] = found = self._read(text)
        return found


class _Columns:
    """Reads rows a column at a time, which is three times as quick as a row at a time."""

    def __init__(self, form: RowForm, collector: Collector) -> None:
        columns, self._collector, self._form = [*form.columns], collector, form
        self.place = {name: columns.index(name) for name in COLUMNS if name in columns}
        self._readers: dict[str, Callable[[str], Any]] = {
            "episode": _Memo(_whole_number).__getitem__ if form.is_log else _episode_counter(),
            "step": _whole_number,
            "terminated": _Memo(flag).__getitem__,
            "truncated": _Memo(flag).__getitem__,
            "state": _Memo(self._state).__getitem__,
            "next_state": _Memo(self._next_state).__getitem__,
            "action": _Memo(self._action).__getitem__,
            "next_action": _Memo(self._action).__getitem__,
            "reward": _Memo(self._reward).__getitem__,
        }

    def _name(self, text: str) -> str:
        return text.strip() if self._collector.world else without_point(text.strip())

    def _state(self, text: str) -> int:
        """With no column for next states, an episode's last state may have a row of its own."""
        read = self._collector.source if "next_state" in self.place else self._collector.onward
        return read(self._name(text))

    def _reward(self, text: str) -> float:
        may_lack = "next_state" not in self.place and _is_missing(text)
        return np.nan if may_lack else self._collector.reward(text)

    def _next_state(self, text: str) -> int:
        if _is_missing(text) and self._collector.names.find_state(text) is None:
            return TERMINAL
        return self._collector.onward(self._name(text))

    def _action(self, text: str) -> int:
        if _is_missing(text) and self._collector.names.find_action(text) is None:
            return NO_ACTION
        return self._collector.action(text.strip())

    def _error(self, name: str, line: int, problem: object) -> InputError:
        return InputError(f"line {line}, column {self.place[name] + 1}: {problem}")

    def _column(self, name: str, texts: Sequence[str], lines: Sequence[int]) -> Array:
        read, left = self._readers[name], iter(texts)
        # No two steps are the same, so they are read at once where they are plain.
        if name == "step" and all(map(str.isdecimal, texts)) and max(map(len, texts)) < 16:
            read = int
        kind = float if name == "reward" else bool if name in ("terminated", "truncated") else int
        try:
            return np.fromiter(map(read, left), kind, len(texts))
        except InputError as error:
            # The text at fault is the last that was taken from the iterator.
            row = len(texts) - len([*left]) - 1
            raise self._error(name, lines[row], error) from None

    def _batch(self, rows: Sequence[Row]) -> dict[str, Array]:
        lines, cells = zip(*rows, strict=True)
        columns: list[Sequence[str]] = [*zip(*cells, strict=True)]
        texts = {name: columns[at] for name, at in self.place.items()}
        log = {name: np.full(len(rows), value) for name, value in _UNLESS_GIVEN.items()}
        for name in self._readers:
            if name == "next_state":
                if self._form.done_covers_cut_offs:
                    log["terminated"] &= ~log["truncated"]
                if name in texts:
                    # Where an episode terminated is no state of the exercise.
                    done = log["terminated"].tolist()
                    texts[name] = [
                        "" if over else text for text, over in zip(texts[name], done, strict=True)
                    ]
            if name in texts:
                log[name] = self._column(name, texts[name], lines)
        if "next_state" in texts:
            ends = log["next_state"] == TERMINAL
            undone = ends & ~log["terminated"] & ~log["truncated"]
            if "terminated" in texts and undone.any():
                row = int(undone.argmax())
                problem = (
                    f"{quoted(texts['next_state'][row])} is terminal, but this row is not done"
                )
                raise self._error("next_state", lines[row], problem)
            log["terminated"] = ends
        return log | {"line": np.array(lines)}

    def read(self, rows: Iterable[Row]) -> dict[str, Array]:
        """An array for each of a log's columns, and for `line`. With no rows, there are none."""
        batches: list[dict[str, Array]] = []
        for batch in batched(rows, _BATCH, strict=False):
            check_size(len(batches) * _BATCH + len(batch))
            batches.append(self._batch(batch))
        names = batches[0] if batches else ()
        return {name: np.concatenate([batch.pop(name) for batch in batches]) for name in [*names]}


def _check_order(log: dict[str, Array], over: Bools, place: dict[str, int]) -> None:
    same_episode = np.diff(log["episode"]) == 0
    unsorted = "this row does not follow the one before; were rows sorted or removed?"
    faults = [
        (same_episode & (np.diff(log["step"]) != 1) & ("step" in place), "step", unsorted),
        (np.diff(log["episode"]) < 0, "episode", unsorted),
        (
            ~over[:-1] & (log["state"][1:] != log["next_state"][:-1]),
            "state",
            "this state is not the next_state of the row before",
        ),
    ]
    if found := [(int(rows.argmax()), name, why) for rows, name, why in faults if rows.any()]:
        row, name, why = min(found, key=itemgetter(0))
        raise InputError(f"line {log['line'][row + 1]}, column {place[name] + 1}: {why}")


def _ends(log: dict[str, Array], place: dict[str, int], form: RowForm) -> Bools:
    """The rows that an episode ends with."""
    marked: Bools = log["terminated"] | log["truncated"] | (log["state"] == TERMINAL)
    parted = (np.diff(log["episode"]) != 0) & (not form.in_blocks)
    if form.is_log:
        # A run that was stopped in mid-episode still owed its waiting updates, and so does its log.
        over = marked if "truncated" in place else marked | np.append(parted, True)
        _check_order(log, over, place)
        return over
    if "step" in place:
        parted |= np.diff(log["step"]) <= 0
    if "next_state" in place:
        parted |= log["state"][1:] != log["next_state"][:-1]
    elif not parted.any() and "terminated" not in place and len(gaps := np.diff(log["line"])):
        parted = gaps > max(gaps.min(), 1)  # Blank lines are all that can tell.
    marked |= np.append(parted, True)
    return marked


def _refuse(rows: Bools, log: dict[str, Array], problem: str) -> None:
    if rows.any():
        raise InputError(f"line {log['line'][rows.argmax()]}: {problem}")


def _with_next_states(log: dict[str, Array], has_flags: bool) -> dict[str, Array]:
    """From the rows that follow. An episode ends on a reward or on a state, as in the lecture."""
    over, unpaid = log["over"], np.isnan(log["reward"])
    first = np.append(True, over[:-1])
    # Where the first row has no reward, each reward is for arriving in its row's state.
    on_arrival = unpaid[first][first.cumsum() - 1]
    is_last_state = over & (on_arrival | unpaid | (log["state"] == TERMINAL))
    _refuse(
        is_last_state & ~on_arrival & ~unpaid, log,
        "a terminal state has a reward here. If each reward is for arriving in its row's state, "
        "leave the first one blank; if it is for leaving, this one",
    )  # fmt: skip
    _refuse(is_last_state & first, log, "an episode needs at least one step, with its reward")
    _refuse(
        over & ~is_last_state & ~log["terminated"] & (has_flags or log["truncated"]), log,
        "this episode is not done, and no column gives the state that it stopped in; "
        "add a column next_state",
    )  # fmt: skip
    following = {name: np.roll(column, -1) for name, column in log.items()}
    ends_next = np.roll(is_last_state, -1) & ~over
    ends = over | (ends_next & following["terminated"])
    log = log | {
        "reward": np.where(on_arrival, following["reward"], log["reward"]),
        "next_state": np.where(ends, TERMINAL, following["state"]),
        "next_action": np.where(ends_next, following["action"], log["next_action"]),
        "over": over | ends_next,
    }
    log = {name: column[~is_last_state] for name, column in log.items()}
    _refuse(np.isnan(log["reward"]), log, "this step has no reward")
    return log


def read_rows(rows: Iterable[Row], form: RowForm, collector: Collector) -> None:
    columns = _Columns(form, collector)
    log, place = columns.read(rows), columns.place
    if not log:
        return
    log["over"] = _ends(log, place, form)
    if "next_state" not in place:
        log = _with_next_states(log, "terminated" in place)
    over = log["over"]
    if collector.control:
        _refuse(log["action"] == NO_ACTION, log, "control needs this step's action")
    # A row's own A′ stands, even where the next row takes another action. That is reported.
    next_action = log["next_action"]
    next_action[:-1] = np.where(
        over[:-1] | (next_action[:-1] != NO_ACTION), next_action[:-1], log["action"][1:]
    )
    collector.add_all(
        Transitions(
            log["state"], log["action"], log["reward"], log["next_state"], next_action, over
        ),
        episode=np.append(1, 1 + ((np.diff(log["episode"]) != 0) | over[:-1]).cumsum()),
        line=log["line"],
        column=np.broadcast_to(place["state"] + 1, len(over)),
    )
