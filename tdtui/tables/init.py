"""What `--init` takes: a number, values by name, or a table."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, any_along
from tdtui.base.checks import LARGEST_NUMBER, InputError, as_number, located, number, quoted
from tdtui.base.files import read_text
from tdtui.base.names import count, split_entry
from tdtui.base.numpy_files import read_npy
from tdtui.base.sheets import rejoined
from tdtui.learning.initial import BY_NAME, ORDER, Initial
from tdtui.learning.settings import Given, defaults
from tdtui.tables.fitting import Fitted, Names, fit
from tdtui.tables.literals import (
    OPENING,
    of_array,
    of_data,
    pair_in,
    read_listed_rows,
    read_literal,
)
from tdtui.tables.sheets import read_sheet
from tdtui.tables.table import ValueTable
from tdtui.worlds.world import World

MAX_TABLE_BYTES = 50_000_000
NOT_READ = (".pkl", ".pickle", ".p", ".pt", ".pth", ".joblib", ".npz", ".xlsx", ".xls")


class Init(NamedTuple):
    common: object = None
    """For every entry that is not given a value of its own; None for the usual one."""
    named: Sequence[tuple[str, float]] = ()
    table: ValueTable | None = None
    name: str = BY_NAME

    @property
    def is_one_number(self) -> bool:
        return not self.named and self.table is None


def read_table(path: Path) -> ValueTable:
    if (suffix := path.suffix.lower()) in NOT_READ:
        raise InputError(f"{suffix} is not read; save the table as .npy, .csv, .json or .md")
    data = read_npy(path) if suffix == ".npy" else read_text(path, MAX_TABLE_BYTES)
    with located(str(path)):
        if not isinstance(data, str):
            return of_array(data)
        if (listed := read_listed_rows(data)) is not None:
            return listed
        opening = OPENING.match(data)
        return read_literal(data[opening.end() :]) if opening else read_sheet(data)


def _by_name(text: str) -> Init:
    """`A=0.1,B=0.2`, perhaps after one value for all the others."""
    common, named = None, []
    for part in rejoined(re.split(r"[,;]|(?<=[0-9.])\s+(?![\s=])", text), ","):
        name, equals, value = (each.strip() for each in part.rpartition("="))
        if equals:
            named.append((name, number(value, f"the initial value of {quoted(name)}")))
        elif value and (common is not None or named):
            raise InputError(f"{quoted(value)} has no state; write 0.5,A=0.1,B=0.2")
        elif value:
            common = value
    return Init(common, named)


def parse_init(given: object, folder: Path = Path()) -> Init:
    """From Python it may also be an array, or a dict by state."""
    if given is None or as_number(str(given)[:100]) is not None:
        return Init(given)
    if not isinstance(given, str | Path):
        return Init(table=of_data(given), name="table")
    path = folder / os.path.expanduser(given)  # noqa: PTH111 (Path.expanduser can raise)
    is_there = given != "" and os.path.lexists(path)
    if is_there or re.fullmatch(r"[^=]*\.[A-Za-z]\w*", str(given)):
        return Init(table=read_table(path), name=path.name)
    return _by_name(str(given))


def _entry(name: str, names: Names) -> tuple[str, str | None]:
    """`A`, `A:left`, `V(A)` or `Q(A,left)`."""
    if names.find_state(name) is None:
        if written := re.fullmatch(r"V\((.+)\)", name):
            return written[1], None
        if name.startswith("Q(") and (pair := pair_in(name[1:])):
            return pair
    return split_entry(name, names.find_state)


def parts_of(init: Init, names: Names, world: World | None, order: str | None) -> list[Fitted]:
    """Where its numbers belong. A later part overrides an earlier one."""
    if init.table is not None:
        with located(init.name):
            return [fit(init.table, names, world, order)]
    parts = []
    for name, value in init.named:
        state, action = _entry(name, names)
        actions = None if action is None else [names.action_named(action)]
        parts.append(Fitted(np.full((1, 1), value), [names.state_named(state)], actions, []))
    return parts


def initial_of(
    parts: list[Fitted], name: str, states: tuple[str, ...], actions: tuple[str, ...],
    entries: Bools, rest: float,
) -> Initial:  # fmt: skip
    """`entries` are those that have a value: the allowed actions of states that are not terminal."""
    is_q = any(part.actions is not None for part in parts)
    entries = entries if is_q else any_along(entries, 1)[:, None]
    values = np.full(entries.shape, np.nan)
    for part in parts:
        values[np.ix_(part.states, part.actions or range(entries.shape[1]))] = part.values
    too_large = entries & (abs(values) > LARGEST_NUMBER)
    if too_large.any():
        state, action = np.argwhere(too_large)[0].tolist()
        entry = f"Q({states[state]},{actions[action]})" if is_q else f"V({states[state]})"
        raise InputError(f"{name}: {entry} is not a number within ±{LARGEST_NUMBER:,.0f}")
    given = entries & ~np.isnan(values)
    facts = [f"{'Q' if is_q else 'V'} for {count(int(any_along(given, 1).sum()), 'state')}"]
    facts += [fact for part in parts for fact in part.assumed]
    if (entries & ~given).any():
        facts.append(f"all else starts at {rest:g}")
    if np.nan_to_num(values[~any_along(entries, 1)]).any():
        facts.append("what it gives for terminal states or walls is left out")
    data = np.where(given, values + 0.0, rest).tobytes()
    return Initial(name, states, actions if is_q else (), data, rest, "; ".join(facts))


def with_initial(world: World, given: Given, folder: Path = Path()) -> dict[str, object]:
    """Settings whose `init` has been read, if it is more than a number.

    Only what a person has just typed comes here, so no journal, log or map can have a file opened.
    """
    settings = dict(given)
    order = settings.pop(ORDER, None) or settings.pop("init_order", None)
    with located("init"):
        init = parse_init(settings.get("init"), folder)
        if order is not None and init.table is None:
            raise InputError(f"{ORDER} is for a table, and init names none")
        if init.is_one_number:
            return settings
        order = ",".join(map(str, order)) if isinstance(order, list | tuple) else order
        parts = parts_of(init, world, world, None if order is None else str(order))
        rest = number(defaults(world).init if init.common is None else init.common, "init")
        entries = world.allowed & world.active[:, None]
        initial = initial_of(parts, init.name, world.states, world.actions, entries, rest)
    return settings | {"init": initial}
