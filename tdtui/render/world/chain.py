"""A random walk: a row of cells, bars that rise from zero above it, and the truth as a line."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.render.charts.plots import DOT_BITS, hanging_bar, rising_bar
from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.numbers import fitted, paid, tick
from tdtui.render.drawing.palette import Ink
from tdtui.render.world.board import window
from tdtui.render.world.marks import tail_ink
from tdtui.render.world.picture import Picture
from tdtui.worlds.world import World

_MARGIN = 8
"""On each side, where there is room: for an end, and the names of the rows."""
_SHORT_END = 3
_NARROWEST, _WIDEST = 4, 24


def chain_rows(with_tail: bool) -> int:
    """Names, values, changes, and perhaps a tail. Bars take whatever there is beyond."""
    return 4 if with_tail else 3


class ChainCells(NamedTuple):
    """The part of a chain that is on show, and its place on the canvas."""

    world: World
    states: range
    left: int
    width: int
    """Of each cell."""
    margin: int

    @classmethod
    def fitted(cls, world: World, area: Rect, focus: int) -> ChainCells:
        width = min((area.width - 2 * _MARGIN) // world.end, _WIDEST)
        if width < 6:
            width = max((area.width - 2 * _SHORT_END) // world.end, _NARROWEST)
        states = window(world.end, max((area.width - 2) // width, 1), focus)
        margin = (area.width - len(states) * width) // 2
        return cls(world, states, area.x + margin + 1, width, margin)

    @property
    def right(self) -> int:
        return self.left + len(self.states) * self.width

    @property
    def part(self) -> str:
        if len(self.states) == self.world.end:
            return ""
        return f"showing {self.world.states[self.states[0]]}–{self.world.states[self.states[-1]]}"

    def cell(self, state: int, y: int, height: int = 1) -> Rect:
        """Without the gap after it."""
        return Rect(self.left + (state - self.states.start) * self.width, y, self.width - 1, height)

    def state_at(self, x: int, y: int) -> int | None:
        state = self.states.start + (x - self.left) // self.width
        return state if state in self.states else None

    def label(self, canvas: Canvas, y: int, text: str, ink: Ink) -> None:
        if self.margin > len(text):
            canvas.put(self.left - len(text) - 1, y, text, ink)


def _draw_bar(canvas: Canvas, bar: Rect, zero: int, rows: float, fill: Ink) -> None:
    """Up from the top of row `zero`, or down from there."""
    palette = canvas.palette
    for row in range(int(np.ceil(abs(rows) - 1 / 16))):
        filled, y = abs(rows) - row, zero - 1 - row if rows > 0 else zero + row
        if filled >= 15 / 16:
            block, ink = (" ", fill) if palette.coloured else ("█", fill)
        elif rows > 0:
            block, ink = rising_bar(filled), palette.as_text(fill)
        else:
            block, ink = hanging_bar(palette, filled, palette.as_text(fill))
        if bar.y <= y < bar.bottom:
            canvas.put(bar.x, y, block * bar.width, ink)


def _draw_truth(canvas: Canvas, area: Rect, row: ChainCells, heights: Floats) -> None:
    """`heights` are in rows from the top. The line passes behind the ragged end of a bar."""
    palette = canvas.palette
    middles = [2 * row.cell(state, 0).x + row.width - 1.5 for state in row.states]
    across = np.arange(round(middles[0]) - 1, round(middles[-1]) + 2)
    down = np.interp(across, middles, heights * 4).clip(0, 4 * area.height - 1).astype(int)
    patterns: dict[tuple[int, int], int] = {}
    bits = DOT_BITS[down % 4, across % 2]
    for x, y, bit in zip(across.tolist(), down.tolist(), bits.tolist(), strict=True):
        place = x // 2, area.y + y // 4
        patterns[place] = patterns.get(place, 0) | bit
    for (x, y), pattern in patterns.items():
        if 0 <= x < canvas.width and y < canvas.height and canvas.characters[y][x] in " ─-":
            under = canvas.inks[y][x]
            ink = palette.text if under.bg == palette.text.bg else under
            canvas.put(x, y, "." if palette.ascii else chr(0x2800 + pattern), ink.strong)


class _Chain:
    def __init__(self, canvas: Canvas, row: ChainCells, picture: Picture) -> None:
        self.canvas, self.palette, self.row, self.world = canvas, canvas.palette, row, row.world
        self.shown, self.scale, self.marks = picture.shown, picture.scale, picture.marks
        self.levels = self.scale.levels(self.shown.values, self.palette)
        self.room = min(row.width - 1, 6)

    def _fill(self, state: int) -> Ink:
        if self.shown.coloured[state]:
            return self.scale.ramp(self.palette)[int(self.levels[state])]
        return self.palette.other_tile

    def draw_bars(self, area: Rect, truth: Floats | None) -> None:
        canvas, palette, row = self.canvas, self.palette, self.row
        low, high = min(self.scale.low, 0), max(self.scale.high, 0)
        # Zero lies between two rows, and a unit is as tall below it as above.
        above = round(area.height * high / (high - low))
        above = min(max(above, 1 if high else 0), area.height - (1 if low else 0))
        sides = (above, high), (area.height - above, -low)
        unit, zero = min(rows / reach for rows, reach in sides if reach), area.y + above
        heights = np.clip(np.nan_to_num(self.shown.values), low, high) * unit
        for state in row.states:
            cell = row.cell(state, area.y, area.height)
            if self.shown.coloured[state]:
                bar = cell.inset(cell.width // 5)
                _draw_bar(canvas, bar, zero, float(heights[state]), self._fill(state))
        if truth is not None:
            _draw_truth(canvas, area, row, above - truth[row.states.start : row.states.stop] * unit)
        up, down = round(high * unit), round(-low * unit)
        if up:
            row.label(canvas, zero - up, f"{tick(high)} ▔", palette.dim)
        if above and up != 1:
            row.label(canvas, zero - 1, "0 ▁", palette.dim)
        if down:
            row.label(canvas, zero + down - 1, f"{tick(low)} ▁", palette.dim)

    def draw_cells(self, y: int) -> None:
        """A row of names, and under it the values."""
        canvas, palette, marks, shown = self.canvas, self.palette, self.marks, self.shown
        for state in self.row.states:
            cell = self.row.cell(state, y, 2)
            name = self.world.states[state]
            fill = self._fill(state)
            if state == marks.origin:
                fill = palette.origin
            elif state == marks.agent or state in marks.successors:
                fill = palette.agent
            canvas.fill(cell, fill)
            sign = "●" if state == marks.agent else "○" if state == marks.previous else ""
            name = f"{sign} {name}".strip() if cell.width > len(name) + 1 else sign + name
            if state == marks.cursor:
                canvas.centre(cell, y, f"[{self.world.states[state]}]", palette.selected)
            else:
                canvas.centre(cell, y, name, fill.strong)
            canvas.centre(cell, y + 1, shown.text(state, self.room), fill)
        if marks.taken is not None and marks.previous in self.row.states:
            cell = self.row.cell(marks.previous, y)
            x, arrow = (cell.right, "→") if marks.taken.outcome else (cell.x - 1, "←")
            canvas.put(x, y, arrow, palette.text.strong)

    def draw_ends(self, y: int) -> None:
        canvas, palette, row, taken = self.canvas, self.palette, self.row, self.marks.taken
        width = _MARGIN - 2 if row.margin >= _MARGIN else min(max(row.margin, 1), 2)
        for side, state in enumerate((0, self.world.end - 1)):
            if state not in row.states:
                continue
            here = taken is not None and taken.terminated and taken.place == (state, 0, side)
            ink = palette.agent if here else palette.other_tile
            end = Rect(row.right if side else max(row.left - 1 - width, 0), y, width, 2)
            end = end._replace(width=min(width, canvas.width - end.x))
            canvas.fill(end, ink)
            canvas.centre(end, y, "●" if here else "end" if width > 2 else "", ink)
            reward = paid(float(self.world.outcomes.reward[state, 0, side]))
            reward = reward if len(reward) <= end.width else reward[0]
            canvas.centre(end, y + 1, reward, palette.reward.strong if here else ink)

    def draw_changes(self, y: int) -> None:
        for state, change in self.marks.changes.items():
            if state in self.row.states:
                size = fitted(abs(change), self.room - 1) if self.room > 3 else ""
                text = ("▲" if change > 0 else "▼") + size
                self.canvas.centre(self.row.cell(state, y), y, text, self.palette.of_sign(change))
        self.row.label(self.canvas, y, "change", self.palette.dim)

    def draw_tail(self, area: Rect) -> None:
        """A bar for each trace, with its number where there is room."""
        canvas, palette, marks = self.canvas, self.palette, self.marks
        tallest = max([1.0, *marks.tail.values()])
        numbered = bool(marks.traces) and self.row.width >= 9
        for state, strength in marks.tail.items():
            if state in self.row.states:
                cell = self.row.cell(state, area.y, area.height)
                bar = cell._replace(width=cell.width - 5) if numbered else cell
                rows = max(strength / tallest * area.height, 1 / 8)
                _draw_bar(canvas, bar, area.bottom, rows, tail_ink(palette, max(strength, 0.3)))
                if numbered:
                    number = fitted(strength, 4, decimals=2)
                    canvas.put(bar.right + 1, area.bottom - 1, number, palette.state)
        self.row.label(canvas, area.bottom - 1, marks.tail_name, palette.dim)

    def draw_true_values(self, y: int, truth: Floats) -> None:
        for state in self.row.states:
            text = fitted(float(truth[state]), self.room)
            self.canvas.centre(self.row.cell(state, y), y, text, self.palette.dim)
        self.row.label(self.canvas, y, "true", self.palette.dim)


def draw_chain(canvas: Canvas, area: Rect, picture: Picture) -> tuple[ChainCells, bool]:
    """Also gives whether there was room for the bars."""
    shown, marks, truth = picture.shown, picture.marks, picture.shown.truth
    row = ChainCells.fitted(picture.world, area, marks.focus(picture.world))
    chain = _Chain(canvas, row, picture)
    spare = area.height - 2
    # From the most needed row to the least.
    tail = 0
    if picture.row_for_tail and spare > 0:
        tail = 2 if spare >= 10 else 1
    changes = 1 if shown.learned and max(marks.agent, marks.origin) >= 0 and spare > tail else 0
    spare -= tail + changes
    # Two or three spare rows all go to the bars, which need at least two.
    listed = 1 if truth is not None and row.margin > 4 and spare not in (0, 2, 3) else 0
    bars = spare - listed if spare - listed >= 2 else 0
    if bars:
        chain.draw_bars(area._replace(height=bars), truth)
    y = area.y + bars
    chain.draw_ends(y)
    chain.draw_cells(y)
    if changes:
        chain.draw_changes(y + 2)
    if tail:
        chain.draw_tail(Rect(area.x, y + 2 + changes, area.width, tail))
    if listed and truth is not None:
        chain.draw_true_values(y + 2 + changes + tail, truth)
    return row, bars > 0
