"""The transition log: the CSV that `run --log` writes and `explain` reads."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdtui.base.checks import InputError, one_of, quoted, whole
from tdtui.base.spreadsheets import as_text, from_text
from tdtui.explain.episodes import MAX_ROWS, TERMINAL, Collector
from tdtui.learning.driver import Driver, Stretch
from tdtui.learning.tape import NO_ACTION

if TYPE_CHECKING:
    from _csv import Reader

COLUMNS = (
    "episode",
    "step",
    "state",
    "action",
    "reward",
    "next_state",
    "next_action",
    "terminated",
    "truncated",
)
_NEEDED = ("episode", "state", "reward", "next_state", "terminated")
_HEADER_WITHIN = 20
_FLAGS = {"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True}


def log_rows(driver: Driver, stretch: Stretch) -> Iterator[tuple[object, ...]]:
    """The rows of the stretch that a driver of one lane has just taken."""
    world, taken = driver.world, stretch.transitions.part((slice(None), 0))
    closes = stretch.closes[:, 0]
    terminated = taken.onward == world.end
    actions = [*map(as_text, world.actions), ""]
    ahead = np.where(driver.algorithm.looks_ahead & ~terminated, taken.next_action, NO_ACTION)
    return zip(
        (driver.episodes[0] - closes[::-1].cumsum()[::-1] + 1).tolist(),
        range(driver.step - len(closes) + 1, driver.step + 1),
        (world.states[state] for state in taken.state.tolist()),
        (actions[action] for action in taken.action.tolist()),
        (int(reward) if reward.is_integer() else reward for reward in taken.reward.tolist()),
        (
            world.states[s]
            for s in world.outcomes.next_state.take(np.concatenate(stretch.outcomes)).tolist()
        ),
        (actions[action] for action in ahead.tolist()),
        terminated.astype(int).tolist(),
        (taken.over & ~terminated).astype(int).tolist(),
        strict=True,
    )


def _column_name(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip(" \t\n\u00a0\"'").lower())


def find_header(text: str) -> tuple[int, str] | None:
    """The header's line, from 0, and its delimiter; None if the text is not a log."""
    for index, line in enumerate(islice(io.StringIO(text[:100_000]), _HEADER_WITHIN)):
        for delimiter in ",;\t|":
            if len({*map(_column_name, line.split(delimiter))} & {*COLUMNS}) >= 4:
                return index, delimiter
    return None


def _flag(text: str) -> bool:
    return _FLAGS[one_of(re.sub(r"[.,]0+$", "", text.strip()), "flag", _FLAGS)]


def _counter(text: str) -> int:
    if text.isascii() and text.isdigit() and len(text) < 16:
        return int(text)
    return whole(re.sub(r"[,.\s](?=\d{3}\b)|[.,]0+$", "", text), "a count", 0, 10**15)


class _Row(NamedTuple):
    episode: int
    step: int | None
    state: int
    action: int
    reward: float
    next_action: int
    terminated: bool
    truncated: bool | None
    onward: int


class _Columns:
    """Reads rows by the header's names. `at` is the column that an error is about."""

    def __init__(self, header: list[str], collector: Collector, control: bool) -> None:
        names = [_column_name(name) for name in header]
        for name in (*_NEEDED, *["action"] * control):
            if (found := names.count(name)) != 1:
                raise InputError(f"a log needs one column named {name}; this has {found}")

        def action(text: str) -> int:
            given = text.strip() and collector.actions
            return collector.action(from_text(text)) if given else NO_ACTION

        # How each field of a row is read, and what it is if the log has no such column.
        readers: dict[str, tuple[Callable[[str], object], object]] = {
            "episode": (_counter, None),
            "step": (_counter, None),
            "state": (cache(lambda text: collector.source(from_text(text))), None),
            "action": (cache(action), NO_ACTION),
            "reward": (cache(collector.reward), None),
            "next_action": (cache(action), NO_ACTION),
            "terminated": (cache(_flag), None),
            "truncated": (cache(_flag), None),
        }
        self.place = {name: names.index(name) for name in COLUMNS if name in names}
        self._readers = [(self.place.get(name), *reader) for name, reader in readers.items()]
        self._onward = cache(lambda text: collector.onward(from_text(text)))
        self._least, self._most, self._control = max(self.place.values()) + 1, len(names), control
        self.at = 0

    def refuse(self, name: str, why: str) -> InputError:
        self.at = self.place[name]
        return InputError(why)

    def read(self, cells: list[str]) -> _Row:
        if len(cells) < self._least or "".join(cells[self._most :]).strip():
            self.at = min(len(cells), self._most)
            raise InputError(f"the header has {self._most} fields, but this row has {len(cells)}")
        fields: list[Any] = []
        for at, read, default in self._readers:
            self.at = at or 0
            fields.append(default if at is None else read(cells[at]))
        self.at, terminated = self.place["next_state"], fields[6]
        row = _Row._make([*fields, TERMINAL if terminated else self._onward(cells[self.at])])
        if row.onward == TERMINAL and not terminated:
            raise InputError(f"{quoted(cells[self.at])} is terminal, but terminated is 0")
        if self._control and row.action == NO_ACTION:
            raise self.refuse("action", "control needs the action of every step")
        return row

    def check_follows(self, row: _Row, last: _Row, over: bool) -> None:
        skips = row.episode == last.episode and last.step is not None and row.step != last.step + 1
        if skips or row.episode < last.episode:
            why = "this row does not follow the one before; were rows sorted or removed?"
            raise self.refuse("step" if skips else "episode", why)
        if not over and row.state != last.onward:
            raise self.refuse("state", "this state is not the next_state of the row before")


def _collect(
    rows: "Reader", skipped: int, columns: _Columns, collector: Collector, in_blocks: bool
) -> None:
    """A row is added when the next one is read, which tells whether its episode went on."""
    last, line, episode = None, 0, 1

    def add(row: _Row, over: bool, next_action: int) -> None:
        place = episode, line, columns.place["state"] + 1
        collector.add(row.state, row.action, row.reward, row.onward, next_action, over, place)

    for cells in rows:
        if "".join(cells).strip():
            row = columns.read(cells)
            if last is not None:
                renumbered = row.episode != last.episode
                cut_off = renumbered and not in_blocks if last.truncated is None else last.truncated
                columns.check_follows(row, last, over := last.terminated or cut_off)
                add(last, over, last.next_action if over else row.action)
                episode += renumbered or over
            last, line = row, skipped + rows.line_num
    if last is not None:
        # A run that was stopped in mid-episode still owed its waiting updates, and so does its log.
        add(last, last.terminated or last.truncated is not False, last.next_action)


def read_log(
    text: str, header: tuple[int, str], collector: Collector, control: bool, in_blocks: bool
) -> None:
    """`in_blocks` says that a new episode number is only a new block, if no column tells."""
    if text.count("\n") > MAX_ROWS + _HEADER_WITHIN:
        raise InputError(f"the log has more rows than the limit of {MAX_ROWS:,}")
    skipped, delimiter = header
    lines = (match[0] for match in re.finditer(".*\n|.+", text))
    rows, columns = (
        csv.reader(islice(lines, skipped, None), delimiter=delimiter, skipinitialspace=True),
        None,
    )
    try:
        columns = _Columns(next(rows), collector, control)
        _collect(rows, skipped, columns, collector, in_blocks)
    except (InputError, csv.Error) as error:
        column = columns.at + 1 if columns else 1
        raise InputError(f"line {skipped + rows.line_num}, column {column}: {error}") from None
