"""Finding the state and the action that each number of a table belongs to."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError, quoted
from tdtui.base.names import listed
from tdtui.base.sheets import split_names
from tdtui.tables.literals import pair_in
from tdtui.tables.table import ValueTable, of_entries
from tdtui.worlds.grid import cell_name
from tdtui.worlds.world import World

_AXES = "row", "column"
AS_SAVED = "world"
"""The order in which tdtui saves an array."""


class Names(Protocol):
    """Those of a world, or of episodes that have none."""

    @property
    def actions(self) -> Sequence[str]: ...
    def find_state(self, name: str) -> int | None: ...
    def find_action(self, name: str) -> int | None: ...
    def state_named(self, name: str) -> int: ...
    def action_named(self, name: str) -> int: ...


class NeedsOrder(InputError):
    def __init__(self, question: str, example: str) -> None:
        super().__init__(f"{question} Name them in order, as in --init-order {example}")
        self.question, self.example = question, example


class Fitted(NamedTuple):
    values: Floats
    states: list[int]
    """Of each row."""
    actions: list[int] | None
    """Of each column; None for V."""
    assumed: list[str]
    """What the table did not say itself."""


def _all_found(find: Callable[[str], int | None], labels: list[str] | None) -> bool:
    return labels is not None and all(find(label) is not None for label in labels)


def _are_places(labels: list[str] | None) -> bool:
    """Whether they only number the rows or columns."""
    return labels is None or all(re.fullmatch(r"\d{1,9}", label) for label in labels)


def _by_pairs(table: ValueTable, names: Names) -> ValueTable:
    """A dict may have (state, action) for its keys."""
    if (
        table.rows is None
        or table.values.shape[1] > 1
        or names.find_state(table.rows[0]) is not None
    ):
        return table
    pairs = [*filter(None, map(pair_in, table.rows))]
    ends_in_action = pairs and (
        not pairs[0][1].isdigit() or names.find_state(pairs[0][0]) is not None
    )
    if len(pairs) < len(table.rows) or not ends_in_action:
        return table
    return of_entries((*pair, q) for pair, (q,) in zip(pairs, table.values.tolist(), strict=True))


def _by_cells(table: ValueTable, world: World, order: str | None) -> ValueTable:
    """A grid's cells may go by pairs of numbers, which some count as (row, column) and some as (x, y)."""
    pairs = [re.fullmatch(r"\((\d{1,9}),(\d{1,9})\)", row) for row in table.rows or ()]
    if world.layout.shape != "grid" or not pairs or not all(pairs):
        return table
    axes = [word for word in split_names(order) if word in _AXES]
    if sorted(axes) != sorted(_AXES):
        question = "Its states are pairs. Counted from 0 at the top left, what are the two numbers?"
        raise NeedsOrder(question, "row,column or column,row")
    row, column = (1 + axes.index(axis) for axis in _AXES)
    return table._replace(
        rows=[cell_name(int(pair[row]), int(pair[column])) for pair in pairs if pair]
    )


def _without_map(table: ValueTable, world: World) -> ValueTable:
    """V may be laid out like its grid, and an array of Q may have an axis each for row and column."""
    shape, layout = table.values.shape, world.layout
    rulers = [f"r{n}" for n in range(layout.rows)], [f"c{n}" for n in range(layout.columns)]
    is_ruled = table.rows in (None, rulers[0]) and table.columns in (None, rulers[1])
    is_q = shape == (world.end, len(world.actions))
    if (
        layout.shape == "grid"
        and shape[:2] == (layout.rows, layout.columns)
        and is_ruled
        and not is_q
    ):
        return ValueTable(table.values.reshape(world.end, -1))
    if layout.shape == "chain" and table.rows is None and sorted(shape) == [1, world.end + 2]:
        return ValueTable(table.values.reshape(-1, 1)[1:-1])  # With both of its ends.
    return table


def _is_transposed(table: ValueTable, names: Names, world: World | None) -> bool:
    """Whether the states run along the top."""
    rows, columns = table.rows, table.columns
    if rows is None and columns is None:
        height, width = table.values.shape
        if world is None:
            return bool(height == 1 and width != len(names.actions))
        return bool(height != width == world.end)
    if _all_found(names.find_action, columns) and (
        rows is None or names.find_state(rows[0]) is not None
    ):
        return False
    if _all_found(names.find_action, rows) and not _all_found(names.find_state, rows):
        return columns is not None or table.values.shape[1] > 1
    on_top, beside = (
        sum(names.find_state(name) is not None for name in each or ()) for each in (columns, rows)
    )
    return on_top > beside


def _order(text: str | None, names: Names, world: World | None) -> tuple[list[str], list[str]]:
    """The states and the actions that --init-order names."""
    if world and (text or "").strip().lower() == AS_SAVED:
        return [*world.states[:-1]], [*world.actions]
    words = [word for word in split_names(text) if word not in _AXES]
    states: list[str] = []
    actions: list[str] = []
    for word in words:
        is_new = not world and names.find_state(word) is None
        if is_new or names.find_action(word) is not None:
            actions.append(word)
        else:
            states.append(word)
    return states, actions


class _Axis(NamedTuple):
    """A table's rows or its columns."""

    of: Literal["state", "action"]
    labels: list[str] | None
    length: int
    order: list[str]
    """The names that --init-order gives them."""


def _check_size(axis: _Axis, available: int, whose: str) -> None:
    if axis.labels is None:
        if axis.length == available:
            return
        size = f"{axis.length:,} {'rows' if axis.of == 'state' else 'columns'}"
    else:
        if (highest := max(map(int, axis.labels))) < available:
            return
        size = f"the {axis.of} {highest:,}, counted from 0"
    problem = f"it has {size}, but {whose} has {available:,} {axis.of}s"
    if axis.of == "state" and axis.length > available:
        problem += "; rows of single entries need a header, state,action,value"
    raise InputError(problem)


def _by_place(axis: _Axis, order: Sequence[str], whose: str) -> list[str]:
    """The names in `order`, for an axis that has no labels or only numbers."""
    _check_size(axis, len(order), whose)
    if axis.labels is None:
        return list(order)
    return [order[int(label)] for label in axis.labels]


def _state_order(world: World | None) -> Sequence[str]:
    question = "Its rows have no labels. Which states are they?"
    if world is None:
        raise NeedsOrder(question, "A,B,C")
    if world.is_numbered or world.layout.shape in ("grid", "chain"):
        return world.states[:-1]
    example = f"{listed(world.states[:-1]).replace(' ', '')}; or {AS_SAVED}, if tdtui saved it"
    raise NeedsOrder(question, example)


def _action_order(world: World | None, names: Names) -> Sequence[str]:
    if world and world.is_numbered:
        return world.actions
    example = ",".join(names.actions) or "left,right"
    if world and sorted(world.actions) == ["down", "left", "right", "up"]:
        example += " (tdtui's order, and CliffWalking's) or left,down,right,up (FrozenLake's)"
    raise NeedsOrder("Its columns have no labels. Which actions are they?", example)


def _labels(axis: _Axis, names: Names, world: World | None) -> tuple[list[str], bool]:
    """The names of its states or actions, and whether an order had to be applied to find them."""
    of_states = axis.of == "state"
    find = names.find_state if of_states else names.find_action
    if axis.labels is not None and not _are_places(axis.labels):
        if of_states or not world or any(find(label) is not None for label in axis.labels):
            return axis.labels, False
        # Actions may be named in another language.
        if not axis.order:
            question = f"Its columns are {listed(axis.labels)}. Which actions are they?"
            raise NeedsOrder(question, ",".join(world.actions))
        axis = axis._replace(labels=None)
    if of_states and axis.labels and _all_found(find, axis.labels):
        return axis.labels, False
    if axis.order:
        return _by_place(axis, axis.order, "--init-order"), True

    whose = world.name if world else "the exercise"
    if world and axis.labels is None:  # A table of the wrong size needs no question.
        _check_size(axis, world.end if of_states else len(world.actions), whose)
    numbers = axis.labels or [str(number) for number in range(axis.length)]
    known = [find(number) is not None for number in numbers]
    # With no world, states that go by numbers need not all have come up in the episodes.
    if all(known) or (world is None and any(known)):
        return numbers, axis.labels is None and not of_states
    usual = _state_order(world) if of_states else _action_order(world, names)
    return _by_place(axis, usual, whose), True


def _numbered(labels: list[str], named: Callable[[str], int]) -> list[int]:
    first: dict[int, str] = {}
    for label in labels:
        if (number := named(label)) in first:
            raise InputError(f"{quoted(label)} is there twice")
        first[number] = label
    return [*first]


def fit(table: ValueTable, names: Names, world: World | None, order: str | None) -> Fitted:
    table = _by_pairs(table, names)
    if world:
        table = _without_map(_by_cells(table, world, order), world)
    if table.values.ndim != 2:
        raise InputError(f"it has shape {table.values.shape}; it needs a row for each state")
    if _is_transposed(table, names, world):
        table = table.transposed
    height, width = table.values.shape
    state_order, action_order = _order(order, names, world)
    is_v = width == 1 and not _all_found(names.find_action, table.columns)
    if world and not is_v and not world.has_actions:
        raise InputError(f"it has {width} values for each state, but {world.name} has no actions")
    rows, rows_placed = _labels(_Axis("state", table.rows, height, state_order), names, world)
    states = _numbered(rows, names.state_named)
    assumed = [f"its rows are {listed(rows)}"] if rows_placed else []
    if is_v:
        return Fitted(table.values, states, None, assumed)
    across = _Axis("action", table.columns, width, action_order)
    columns, columns_placed = _labels(across, names, world)
    actions = _numbered(columns, names.action_named)
    if columns_placed:
        assumed.append(f"its columns are {listed([names.actions[action] for action in actions])}")
    return Fitted(table.values, states, actions, assumed)
