"""The Q view: a cell is cut into a wedge for each move, which lies on the side that it leads to."""

import math
from functools import cache, lru_cache

from tdtui.render.drawing.canvas import Canvas, Line, Rect, Span
from tdtui.render.drawing.glyphs import action_symbol, direction_of
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.render.world.board import CellSize
from tdtui.render.world.tiles import Tiles

_NUMBERED = CellSize(11, 4)
"""The smallest cell in which every wedge has its number."""
_GAP = -1

Direction = tuple[int, int]


@cache
def _pattern(
    width: int, height: int, directions: tuple[Direction | None, ...]
) -> list[list[tuple[int, int]]]:
    """For each character of a cell, the actions that its upper and its lower half belong to."""
    moves = {action: way for action, way in enumerate(directions) if way is not None}
    across, down = width - 1, 2 * height - 1

    def action_at(x: int, y: int) -> int:
        if x >= across or y >= down:
            return _GAP
        # The small turn gives each diagonal to one side, so that the wedges are equal.
        angle = math.atan2((2 * y + 1) / down - 1, (2 * x + 1) / across - 1) + 0.01
        return max(moves, key=lambda action: math.cos(angle - math.atan2(*moves[action])))

    return [
        [(action_at(x, 2 * row), action_at(x, 2 * row + 1)) for x in range(width)]
        for row in range(height)
    ]


@lru_cache(maxsize=1024)
def _coloured_cell(
    palette: Palette,
    size: CellSize,
    directions: tuple[Direction | None, ...],
    inks: tuple[Ink, ...],
) -> Canvas:
    """Most cells look as they did a step ago, so these are kept."""
    cell, halves = Canvas(size.width, size.height, palette), [*inks, palette.text]

    @cache
    def character(upper: int, lower: int) -> Span:
        top, foot = halves[upper].bg, halves[lower].bg
        return (" ", halves[upper]) if top == foot or palette.ascii else ("▀", Ink(top, foot))

    for y, row in enumerate(_pattern(size.width, size.height, directions)):
        cell.put_each(0, y, [character(*actions) for actions in row])
    return cell


class Wedges:
    def __init__(self, tiles: Tiles) -> None:
        self.tiles, self.canvas, self.palette = tiles, tiles.canvas, tiles.palette
        self.world, self.marks, self.board = tiles.world, tiles.marks, tiles.board
        assert tiles.shown.q is not None
        self.q = tiles.shown.q
        self.directions = tuple(map(direction_of, self.world.actions))
        self.levels = tiles.scale.levels(self.q, self.palette)

    def inks(self, state: int) -> list[Ink]:
        """By action."""
        return self.tiles.action_inks(state, self.levels[state].tolist())

    def _draw_shades(self, state: int, cell: Rect) -> None:
        """For a terminal with no colours."""
        scale, tried = self.tiles.scale, self.tiles.shown.tried
        assert tried is not None
        levels = self.levels[state].tolist()
        shades = [scale.shade(level) if tried[state, a] else " " for a, level in enumerate(levels)]
        spans = [(shade, self.palette.text) for shade in (*shades, " ")]
        for y, row in enumerate(_pattern(cell.width, cell.height, self.directions), cell.y):
            # A shade fills a whole character, so the gap takes a whole row.
            half = 0 if y < cell.bottom - 2 else 1
            self.canvas.put_each(cell.x, y, [spans[actions[half]] for actions in row])

    def _draw_numbers(self, state: int, tile: Rect, inks: list[Ink]) -> None:
        diagonal = "up-left" in self.world.actions
        room = min((tile.width - 2) // (3 if diagonal else 2), 6)
        for action, way in enumerate(self.directions):
            if way is not None and room >= 4:
                down, across = way
                text = fitted(float(self.q[state, action]), room, decimals=2)
                x = tile.x + (tile.width - len(text)) * (across + 1) // 2
                y = (tile.y, tile.y + tile.height // 2, tile.bottom - 1)[down + 1]
                self.canvas.put(x, y, text, inks[action])

    def draw(self, state: int) -> None:
        allowed = self.world.allowed[state].tolist()
        if not self.world.active[state] or not allowed[0]:
            self.tiles.draw(state)
            return
        canvas, cell, inks = self.canvas, self.board.cell(state), self.inks(state)
        if self.palette.coloured:
            wedges = _coloured_cell(self.palette, self.board.size, self.directions, tuple(inks))
            canvas.paste(cell.x, cell.y, wedges)
        else:
            self._draw_shades(state, cell)
        tile = self.board.tile(state)
        if cell.width >= _NUMBERED.width and cell.height >= _NUMBERED.height:
            self._draw_numbers(state, tile, inks)
        if tag := self.tiles.tags.get(state):
            canvas.put(tile.x, tile.y, tag[0], self.palette.text.strong)
        x, y = tile.x + (tile.width - 1) // 2, tile.y + tile.height // 2
        if state == self.tiles.agent:
            canvas.put(x, y, "●", self.palette.agent)
        elif state == self.tiles.previous:
            canvas.put(x, y, "○", self.palette.origin)
        elif len(best := self.tiles.arrows(state, 9)) == 1:
            actions = [action_symbol(name) for name in self.world.actions]
            if best in actions:
                canvas.put(x, y, best, inks[actions.index(best)])

    def readout(self, state: int, name_ink: Ink) -> Line:
        """A state's numbers, each in the colour of its wedge."""
        line, inks = [(f"{self.world.states[state]} ", name_ink)], self.inks(state)
        for action in self.world.allowed[state].nonzero()[0].tolist():
            symbol = action_symbol(self.world.actions[action])[:4]
            number = fitted(float(self.q[state, action]), 5)
            line += [(f"{symbol} {number}", inks[action]), (" ", self.palette.text)]
        return line
