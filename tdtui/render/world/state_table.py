"""A large world as a table: a row for each state, in as many columns as there is room for."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdtui.render.drawing.canvas import Canvas, Line, Rect, cells_of
from tdtui.render.drawing.glyphs import spelled
from tdtui.render.drawing.names import beside_numbers
from tdtui.render.drawing.numbers import fitted
from tdtui.render.world.board import window
from tdtui.render.world.landmarks import SIGNS
from tdtui.render.world.looks import Looks
from tdtui.worlds.graph_layout import ListLayout
from tdtui.worlds.world import World

_MARKS, _VALUE, _Q = 3, 9, 7
"""Columns: before a name; for a value and its change; and for a Q and the gap before it."""
_LONGEST_NAME, _LONGEST_ACTION = 28, 14
_GAP, _HEADING = 2, 5
_ONE_COLUMN = 30
"""States. In print, so few keep to one column, which leaves room for their Q."""
_PINNED_FROM = 5
"""Rows. From so many, a table that scrolls keeps its last for the states of the step."""


class Widths(NamedTuple):
    """Of the parts of a row. Those that are not shown have 0."""

    name: int
    value: int
    best: int
    q: int
    each_q: int = 0
    """If every action has a column of its own. Otherwise a row lists its best, by name."""

    @property
    def total(self) -> int:
        return _MARKS + self.name + 1 + self.value + self.best + self.q


@lru_cache(maxsize=16)
def _longest(world: World, ascii: bool) -> tuple[int, int]:
    """Of the names of states, and of actions."""

    def width(name: str) -> int:
        plain = name.isascii() and name.isprintable()
        return len(name if plain else cells_of(spelled(name, ascii)))

    actions = map(beside_numbers, world.actions)
    return max(map(width, world.states[:-1])), max(map(width, actions))


@lru_cache(maxsize=4)
def _most_allowed(world: World) -> int:
    return int(world.allowed[world.active].sum(axis=1).max())


def _widths(looks: Looks, width: int, rows: int) -> Widths:
    """Q is there if it is asked for, or if it hides no state."""
    world, shown = looks.world, looks.shown
    name, action = _longest(world, looks.palette.ascii)
    if shown.lead == "q" and shown.q is not None:
        plain = Widths(max(min(name, _LONGEST_NAME, width // 4), _HEADING), 0, 0, 0)
    else:
        spare = width - Widths(0, _VALUE, 0, 0).total
        best = 0
        if shown.arrows is not None:
            best = (
                max(min(action, _LONGEST_ACTION, max(spare // 3, spare - name - 2)), _HEADING) + 2
            )
        plain = Widths(max(min(name, _LONGEST_NAME, spare - best), _HEADING), _VALUE, best, 0)
    action = min(action, _LONGEST_ACTION)
    if shown.q is None or shown.lead == "arrows":
        return plain
    if shown.lead != "q":
        width = (width + _GAP) // math.ceil(world.end / rows) - _GAP
    room, each, most = width - plain.total, max(action + 1, _Q), _most_allowed(world)
    if each * len(world.actions) <= room and len(world.actions) <= 2 * most:
        return plain._replace(q=each * len(world.actions), each_q=each)
    listed = most * (action + _Q + 1)
    return plain._replace(q=min(listed, room)) if shown.lead == "q" or listed <= room else plain


def _abreast(widths: Widths, width: int) -> int:
    return max((width - 1 + _GAP) // (widths.total + _GAP), 1)


def table_height(looks: Looks, width: int, most: int) -> int:
    """For print: the rows that show every state, or else the first `most`."""
    count = looks.world.end
    if count <= _ONE_COLUMN:
        return 1 + count
    return 1 + math.ceil(min(count, most) / _abreast(_widths(looks, width - 1, 1), width))


class StateTable(NamedTuple):
    """The part of the list that is on show, and its place on the canvas."""

    layout: ListLayout
    widths: Widths
    columns: range
    left: int
    top: int
    """The row under the headings."""
    pinned: tuple[int, ...] = ()
    """S and S′, where they would be out of sight."""

    @classmethod
    def fitted(cls, area: Rect, looks: Looks) -> StateTable:
        world, marks, rows = looks.world, looks.marks, max(area.height - 1, 1)
        widths = _widths(looks, area.width - 1, rows)
        abreast = _abreast(widths, area.width)
        pinning = rows * abreast < world.end and rows >= _PINNED_FROM and marks.agent >= 0
        if pinning:
            rows -= 1
        elif rows * abreast >= world.end:
            # As few rows as need no more columns, so that the columns are equally long.
            rows = math.ceil(world.end / math.ceil(world.end / rows))
        layout = ListLayout.of(world.layout.kinds, rows)
        # In print there is nothing to follow.
        focus = marks.focus(world) if max(marks.agent, marks.origin, marks.cursor) >= 0 else 0
        columns = window(layout.columns, abreast, focus // rows)
        left = area.x + max(area.width - len(columns) * (widths.total + _GAP) + _GAP + 1, 0) // 2
        table = cls(layout, widths, columns, left, area.y + 1)
        if not pinning:
            return table
        stepped = dict.fromkeys((marks.origin, marks.agent, marks.previous))
        unseen = [s for s in stepped if 0 <= s < world.end and s not in table.states]
        return table._replace(pinned=tuple(unseen[: len(columns)]))

    @property
    def states(self) -> range:
        rows, count = self.layout.rows, len(self.layout.kinds)
        return range(self.columns.start * rows, min(self.columns.stop * rows, count))

    @property
    def part(self) -> str:
        states, count = self.states, len(self.layout.kinds)
        if len(states) == count:
            return ""
        return f"rows {states[0] + 1:,}–{states[-1] + 1:,} of {count:,}"

    def rows(self) -> dict[int, Rect]:
        """By state."""
        places = {state: self.layout.place_of(state) for state in self.states}
        for column, state in enumerate(self.pinned, self.columns.start):
            places[state] = self.layout.rows, column
        width = self.widths.total
        return {
            state: Rect(
                self.left + (x - self.columns.start) * (width + _GAP), self.top + y, width, 1
            )
            for state, (y, x) in places.items()
        }

    def state_at(self, x: int, y: int) -> int | None:
        return next((state for state, row in self.rows().items() if row.holds(x, y)), None)


def _draw_headings(canvas: Canvas, x: int, y: int, widths: Widths, looks: Looks) -> None:
    dim = canvas.palette.dim
    canvas.put(x + _MARKS, y, "state", dim)
    x += _MARKS + widths.name + 1
    if widths.value:
        x = canvas.put(x, y, canvas.padded(f"{looks.shown.heading}  ", _VALUE, right=True), dim)
    if widths.best:
        canvas.put(x + 1, y, "policy" if looks.shown.q is None else "best", dim)
    x += widths.best
    if widths.each_q:
        for at, action in enumerate(looks.world.actions, 1):
            name = canvas.shortened(beside_numbers(action), widths.each_q - 1)
            canvas.put(x + at * widths.each_q - canvas.measure(name), y, name, dim)
    elif widths.q:
        canvas.put(x + 1, y, "Q, the best first", dim, x + widths.q)


def _listed_q(canvas: Canvas, looks: Looks, state: int, room: int) -> Line:
    """The best first, but for the one that was just updated, which must not be left out."""
    world, q, palette = looks.world, looks.shown.q, canvas.palette
    assert q is not None
    actions = np.flatnonzero(world.allowed[state])
    ranked = actions[np.argsort(-q[state, actions], kind="stable")].tolist()
    longest = min(_longest(world, palette.ascii)[1], _LONGEST_ACTION, max(room - _Q - 5, 1))
    if len(ranked) * (each := longest + _Q + 1) > room:
        room -= 4  # To say how many are left out.
    kept, updated = ranked[: room // each], looks.marks.updated
    if kept and updated is not None and updated[0] == state and updated[1] not in kept:
        kept[-1] = updated[1]
    line, inks = [], looks.action_inks(state)
    for action in kept:
        text = looks.q_text(canvas, (state, action), each - 1)
        line += [(" ", palette.text), (text, inks[action])]
    if len(kept) < len(ranked):
        line.append((f" …{len(ranked) - len(kept)}", palette.dim))
    return line


def _draw_q(canvas: Canvas, area: Rect, each: int, looks: Looks, state: int) -> None:
    assert looks.shown.q is not None
    if not each:
        canvas.write(area.x, area.y, _listed_q(canvas, looks, state, area.width), area.right)
        return
    inks = looks.action_inks(state)
    for action in np.flatnonzero(looks.world.allowed[state]).tolist():
        number = fitted(float(looks.shown.q[state, action]), _Q - 1).rjust(each - 1)
        canvas.put(area.x + action * each + 1, area.y, number, inks[action])


def _draw_name(canvas: Canvas, area: Rect, looks: Looks, state: int) -> None:
    """As in a node, the name has the colour of the step, and the value has its own."""
    palette, world, ink = canvas.palette, looks.world, looks.ink(state)
    name = f" {canvas.shortened(world.states[state], area.width - _MARKS - 1)}"
    if state == looks.marks.cursor:
        name, ink = f"[{name[1:]}]", palette.selected
    elif ink == looks.own_ink(state):
        ink = palette.text
    canvas.fill(area, ink)
    canvas.put(area.x, area.y, *looks.marker(state, ink))
    canvas.put(area.x + 1, area.y, SIGNS.get(world.layout.kinds[state], ""), ink)
    canvas.put(area.x + 2, area.y, name, ink)


def _draw_value(canvas: Canvas, x: int, y: int, widths: Widths, looks: Looks, state: int) -> None:
    """And the best actions. With no Q beside them, S and S′ have the step's, as in a grid."""
    palette, shown, ink = canvas.palette, looks.shown, looks.own_ink(state)
    number, change = shown.text(state, _Q - 1), looks.trend(state)
    best = looks.best_actions(canvas, state, widths.best - 1)
    best_ink = palette.accent if shown.lead == "arrows" else palette.text
    if shown.q is not None and not widths.q and (entry := looks.entry(state)):
        number, change = fitted(float(shown.q[entry]), _Q - 1), looks.change(state, 1)
        best, ink = looks.action_name(canvas, entry[1], widths.best - 1), looks.ink(state)
        best_ink = ink
    shade = " "
    if not palette.coloured and shown.coloured[state]:
        shade = looks.scale.shade(looks.levels[state])
    x = canvas.put(x, y, f"{shade}{number.rjust(_Q - 1)}{change}".ljust(_VALUE), ink)
    if widths.best:
        canvas.put(x, y, canvas.padded(f" {best}", widths.best), best_ink)


def _draw_row(canvas: Canvas, row: Rect, widths: Widths, looks: Looks, state: int) -> None:
    name = row._replace(width=_MARKS + widths.name + 1)
    _draw_name(canvas, name, looks, state)
    if not looks.world.active[state]:
        canvas.put(name.right, row.y, " terminal", looks.own_ink(state).plain, row.right)
        return
    if widths.value:
        _draw_value(canvas, name.right, row.y, widths, looks, state)
    if widths.q:
        _draw_q(canvas, Rect(row.right - widths.q, row.y, widths.q, 1), widths.each_q, looks, state)


def draw_table(canvas: Canvas, area: Rect, looks: Looks) -> StateTable:
    table = StateTable.fitted(area, looks)
    for state, row in table.rows().items():
        if row.y == table.top:
            _draw_headings(canvas, row.x, row.y - 1, table.widths, looks)
        _draw_row(canvas, row, table.widths, looks, state)
    return table
