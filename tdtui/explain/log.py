"""The transition log: the CSV that `run --log` writes and `explain` reads."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from tdtui.base.checks import InputError, one_of, quoted, whole
from tdtui.base.spreadsheets import as_text, from_text
from tdtui.explain.episodes import MAX_ROWS, TERMINAL, Collector
from tdtui.explain.notation import spreadsheet_number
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
    return (
        int(text)
        if text.isascii() and text.isdigit() and len(text) < 16
        else whole(re.sub(r"[,.\s](?=\d{3}\b)|[.,]0+$", "", text), "a count", 0, 10**15)
    )


def _readers(collector: Collector, control: bool) -> dict[str, Callable[[str], float]]:
    def action(text: str) -> int:
        return (
            collector.action(from_text(text)) if text.strip() and collector.actions else NO_ACTION
        )

    def needed_action(text: str) -> int:
        if control and not text.strip():
            raise InputError("control needs the action of every step")
        return action(text)

    return {
        "episode": cache(_counter),
        "step": _counter,
        "state": cache(lambda text: collector.source(from_text(text))),
        "action": cache(needed_action),
        "reward": cache(lambda text: spreadsheet_number(text.strip(), "the reward")),
        "next_action": cache(action),
        "terminated": cache(_flag),
        "truncated": cache(_flag),
    }


def read_log(
    text: str, header: tuple[int, str], collector: Collector, control: bool, in_blocks: bool
) -> None:
    """`in_blocks` says that a new episode number is only a new block, if no column tells."""
    if text.count("\n") > MAX_ROWS + _HEADER_WITHIN:
        raise InputError(f"the log has more rows than the limit of {MAX_ROWS:,}")
    lines = io.StringIO(text)
    rows = csv.reader(islice(lines, header[0], None), delimiter=header[1], skipinitialspace=True)
    try:
        _read_rows(rows, header[0], collector, control, in_blocks)
    except csv.Error as error:
        raise InputError(f"line {header[0] + rows.line_num}: {error}") from None


def _read_rows(
    rows: "Reader", skipped: int, collector: Collector, control: bool, in_blocks: bool
) -> None:
    names = [_column_name(name) for name in next(rows)]
    for name in (*_NEEDED, *["action"] * control):
        if names.count(name) != 1:
            raise InputError(
                f"line {skipped + 1}: a log needs one column named {name}; this has {names.count(name)}"
            )
    fields = [
        (name, names.index(name), read)
        for name, read in _readers(collector, control).items()
        if name in names
    ]
    onward_at, state_at = names.index("next_state"), names.index("state") + 1
    onward_of = cache(lambda text: collector.onward(from_text(text)))
    width = max(onward_at, *(at for _, at, _ in fields)) + 1
    now: dict[str, float] = {
        "action": NO_ACTION,
        "next_action": NO_ACTION,
        "truncated": False,
        "step": 0,
    }
    last: dict[str, float] | None = None
    count = 1

    def add(row: dict[str, float], over: bool, next_action: float) -> None:
        collector.add(
            int(row["state"]), int(row["action"]), row["reward"], int(row["onward"]), int(next_action),
            over, count, int(row["line"]), state_at,
        )  # fmt: skip

    for row in rows:
        if not "".join(row).strip():
            continue
        now = dict(now, line=skipped + rows.line_num)
        at = len(row)
        try:
            if len(row) < width or "".join(row[len(names) :]).strip():
                raise InputError(f"this row has {len(row)} fields, but the header has {len(names)}")
            for name, at, read in fields:  # noqa: B007 (`at` names the column in errors)
                now[name] = read(row[at])
            at = onward_at
            now["onward"] = TERMINAL if now["terminated"] else onward_of(row[at])
            if now["onward"] == TERMINAL and not now["terminated"]:
                raise InputError(f"{quoted(row[at])} is terminal, but terminated is 0")
            at = state_at - 1
            if last is not None:
                renumbered = now["episode"] != last["episode"]
                over = bool(
                    last["terminated"]
                    or last["truncated"]
                    or (renumbered and "truncated" not in names and not in_blocks)
                )
                if now["episode"] < last["episode"] or (
                    "step" in names and not renumbered and now["step"] != last["step"] + 1
                ):
                    raise InputError(
                        "this row does not follow the one before; were rows sorted or removed?"
                    )
                if not over and now["state"] != last["onward"]:
                    raise InputError("this state is not the next_state of the row before")
                add(last, over, last["next_action"] if over else now["action"])
                count += renumbered or over
        except InputError as error:
            raise InputError(f"line {now['line']}, column {at + 1}: {error}") from None
        last = now
    if last is not None:
        # A run that was stopped in mid-episode still owed its waiting updates, and so does its log.
        add(
            last,
            bool(last["terminated"] or last["truncated"] or "truncated" not in names),
            last["next_action"],
        )
