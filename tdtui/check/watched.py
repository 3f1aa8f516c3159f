"""From the watcher's notes to runs: which entry of each table is which state and action."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.check.running import Notes
from tdtui.check.table_runs import OUT_OF_SIGHT, Changes, TableRun, Taken, Variable
from tdtui.worlds.world import MAX_ACTIONS


class Indexing(NamedTuple):
    """How a program's table maps onto rows of states and columns of actions."""

    initial: Floats
    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    state_of: Ints
    """The row of each state that the run came to."""
    action_of: Ints
    entry_of: Ints | None = None
    """For each of the watcher's entries, if they are numbered otherwise; −1 if it is none."""


def _numbered(*columns: Sequence[Hashable]) -> tuple[list[Hashable], list[Ints]]:
    keys = [*dict.fromkeys(key for column in columns for key in column)]
    number = {key: at for at, key in enumerate(keys)}
    return keys, [np.fromiter(map(number.__getitem__, c), np.intp, len(c)) for c in columns]


def _as_indexes(keys: Sequence[Hashable]) -> Ints:
    """A row for each. Raises ValueError unless all are made of as many whole numbers."""
    indexes = np.array(keys).reshape(len(keys), -1)
    if indexes.dtype.kind not in "iuf" or (indexes % 1).any() or indexes.min() < 0:
        raise ValueError("not an index")
    return indexes.astype(np.intp)


def _of_array(
    first: Floats, states: Sequence[Hashable], actions: Sequence[Hashable], notes: Notes
) -> Indexing:
    places, shape, entry_of = _as_indexes(states), first.shape, None
    rows, width = notes["states"], notes["actions"]
    if shape == (width, rows) and width != rows:  # It is indexed as Q[a, s].
        first, entry_of = first.T, np.arange(first.size).reshape(rows, width).T.ravel()
    is_v = first.ndim == places.shape[1] or (places.shape[1] == 1 and first.size == rows)
    if is_v:
        grid, action_of, width = first.shape, np.zeros(len(actions), np.intp), 1
    else:
        grid, action_of = first.shape[:-1], _as_indexes(actions).reshape(len(actions))
        if width not in (None, first.shape[-1]) or action_of.max() >= first.shape[-1]:
            raise ValueError("not a value for each action")
        width = first.shape[-1]
    # One number may stand for a cell, counted along the rows.
    grid = (first.size // width,) if places.shape[1] == 1 else grid
    state_of = np.ravel_multi_index(tuple(places.T), grid)
    names = range(grid[0]) if len(grid) == 1 else [*np.ndindex(grid)]
    return Indexing(
        first.reshape(-1, width), names, () if is_v else range(width), state_of, action_of, entry_of
    )


def _atoms(key: Any) -> tuple[Hashable, ...]:
    return tuple(atom for part in key for atom in _atoms(part)) if type(key) is tuple else (key,)


def _defaults(changes: Changes) -> Floats:
    """What each entry of a dict held before its first update, which may also be what made it."""
    _, firsts = np.unique(changes.entry, return_index=True)
    step, value = changes.step[firsts], changes.value[firsts]
    at_start = step < 0
    # Entries that appear together were made by reading them.
    together = ~at_start & (np.bincount(step + 1)[step + 1] > 1)
    values, times = np.unique(value[together], return_counts=True)
    if len(values) > 8 and times.max() < 2:
        return np.where(at_start | together, value, np.nan)  # Each is drawn at random.
    # A row of two that is made by its own first update holds that value as often as the default.
    default = min(values[times == times.max()], key=abs) if len(values) else 0.0
    return np.where(at_start, value, default)


def _of_nested(
    paths: Sequence[Any], defaults: Floats, states: Sequence[Hashable], actions: Sequence[Hashable]
) -> Indexing:
    """Whether the keys are (s, a), or s and then a, they come to the same parts."""
    row_of = {_atoms(state): row for row, state in enumerate(states)}
    row_of |= {(str(state),): row for row, state in enumerate(states)}
    parts = [*map(_atoms, paths)]
    is_v = sum(each in row_of for each in parts) > sum(each[:-1] in row_of for each in parts)
    keys = [] if is_v else [each[-1] for each in parts if each[:-1] in row_of]
    known = [*dict.fromkeys([*actions, *keys])]
    with suppress(TypeError):
        known.sort(key=lambda action: action)  # type: ignore[arg-type, return-value]
    if len(known) > MAX_ACTIONS:
        raise ValueError("too many actions")
    width = 1 if is_v else len(known)
    rows = np.array([row_of.get(each if is_v else each[:-1], -1) for each in parts], np.intp)
    columns = [
        known.index(each[-1]) if row >= 0 and not is_v else 0
        for each, row in zip(parts, rows, strict=True)
    ]
    entry_of = np.where(rows < 0, -1, rows * width + np.array(columns, np.intp))
    if (entry_of < 0).all():
        raise ValueError("no key is a state")
    initial = np.full((len(states), width), np.nan if np.isnan(defaults).any() else defaults[-1])
    initial.put(entry_of[entry_of >= 0], defaults[entry_of >= 0])
    action_of = np.array([0 if is_v else known.index(action) for action in actions])
    return Indexing(
        initial, states, () if is_v else known, np.arange(len(states)), action_of, entry_of
    )


def _changes(table: Notes) -> Changes:
    steps, counts = (np.frombuffer(table[name], np.int64) for name in ("steps", "counts"))
    entries = np.frombuffer(table["entries"], np.int32).astype(np.intp)
    return Changes(
        np.repeat(steps, counts) - table["since"], entries, np.frombuffer(table["values"])
    )


def _variables(notes: Notes, start: int, stop: int) -> list[Variable]:
    declared = notes["declared"]
    first = max((step for step, _ in declared if step <= start), default=0)
    unseen = [Variable(OUT_OF_SIGHT, key, value, first + 1) for key, value in notes["out_of_sight"]]
    if notes["epsilon_is_a_floor"]:
        unseen.append(Variable(OUT_OF_SIGHT, "epsilon", 1.0, first + 1))
    return unseen + [
        Variable(setting, name, value, step + 1)
        for step, held in declared
        if first <= step < stop
        for setting, name, value in held
    ]


def _place(file: str, line: int) -> str:
    return f"{Path(file).name}{',' if ' cell ' in file else ''} line {line}"


def _counts_visits(run: TableRun) -> bool:
    """Whether nearly every step adds 1 to it, and nothing else changes it."""
    return bool((run.moves == 1).all() and len(run.moves) >= max(3, 0.9 * (~run.idle).sum()))


class Watched:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        # An interruption may have come in the middle of an update.
        is_interrupted = notes.get("ending") == "interrupted"
        rows = notes["transitions"][:-1] if is_interrupted else notes["transitions"]
        columns = [*zip(*rows, strict=True)] if rows else [()] * 8
        episode, S, A, R, S_next, terminated, truncated, epsilon = columns
        self.states, (state, next_state) = _numbered(S, S_next)
        self.actions, (action,) = _numbered(A)
        self.taken = Taken(
            number=np.arange(1, len(rows) + 1),
            episode=np.array(episode, np.intp),
            state=state,
            action=action,
            reward=np.array(R, float),
            next_state=next_state,
            terminated=np.array(terminated, bool),
            truncated=np.array(truncated, bool),
            epsilon=np.array(epsilon, float),
        )

    def _indexing(self, table: Notes, changes: Changes) -> Indexing:
        if "paths" in table:
            defaults = _defaults(changes)
            return _of_nested(table["paths"], defaults, self.states, self.actions)
        first = np.frombuffer(table["first"]).reshape(table["shape"])
        return _of_array(first, self.states, self.actions, self.notes)

    def _table_run(self, table: Notes) -> TableRun:
        start, changes = table["since"], _changes(table)
        stop = min(table["until"], len(self.taken.state), table["lost_at"] or table["until"])
        if stop <= start:
            raise ValueError("it saw no step")
        indexing = self._indexing(table, changes)
        if indexing.entry_of is not None:
            changes = changes._replace(entry=indexing.entry_of[changes.entry])
        taken = self.taken.rows(slice(start, stop))
        taken = taken._replace(
            state=indexing.state_of[taken.state],
            next_state=indexing.state_of[taken.next_state],
            action=indexing.action_of[taken.action],
        )
        kept = (changes.step >= 0) & (changes.step < stop - start) & (changes.entry >= 0)
        if "paths" in table:  # To make an entry is no change.
            is_first = np.zeros(len(kept), bool)
            is_first[np.unique(changes.entry, return_index=True)[1]] = True
            kept &= ~is_first | (changes.value != indexing.initial.take(changes.entry))
        return TableRun(
            name=table["name"].removeprefix("self."),
            taken=taken,
            initial=indexing.initial,
            changes=changes.rows(kept),
            states=indexing.states,
            actions=indexing.actions,
            named=table["named"],
            dtype=table["dtype"],
            variables=_variables(self.notes, start, stop),
            lines={terminated: _place(*line) for terminated, line in table["lines"].items()},
            updates_at_the_end=table["lines"].get(False) in self.notes["last_lines"],
        )

    def runs(self) -> Iterator[TableRun]:
        """Of each table that has an entry for every step, and does more than count them."""
        for table in self.notes["tables"]:
            try:
                whole = self._table_run(table)
            except ValueError:
                continue
            for run in whole.without_tidying().runs():
                if not _counts_visits(run):
                    yield run.on_time()
