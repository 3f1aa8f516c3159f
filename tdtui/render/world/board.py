"""Where a grid's cells go: as large as fit, with a ruler along two sides."""

from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.palette import Ink
from tdtui.worlds.world import World

NUMBER_WIDTH = 4
"""The narrowest cell that holds a number, and a gap before it."""
_WIDEST, _TALLEST = 17, 7
_GUTTER_FROM = 4
"""Rows. Lower cells have no gutters, since they could not have them on all sides."""


class CellSize(NamedTuple):
    width: int
    height: int


def window(total: int, shown: int, focus: int) -> range:
    """A part of a long axis that holds `focus`. It moves in jumps, so that little is redrawn."""
    if shown >= total:
        return range(total)
    jump = max(shown // 2, 1)
    start = min(max(focus // jump * jump - (shown - jump) // 2, 0), total - shown)
    return range(start, start + shown)


def _ruler_width(world: World) -> int:
    last = world.end if world.layout.shape == "table" else f"r{world.layout.rows - 1}"
    return len(str(last)) + 1


def ruler_rows(world: World) -> int:
    """The names of the columns, and their wind."""
    return 2 if any(world.layout.wind) else 1


def cell_size(world: World, width: int, height: int, wedged: bool) -> CellSize:
    """The largest cells with which the world fits; if none do, the smallest that serve."""
    layout = world.layout
    across = min((width - _ruler_width(world)) // layout.columns, _WIDEST)
    down = min((height - ruler_rows(world)) // layout.rows, _TALLEST)
    if wedged:
        across, down = max(across, NUMBER_WIDTH), max(down, 2)
    across, down = max(across, 1), max(down, 1)
    # A character is twice as tall as it is wide, and a cell should be near to square.
    down = min(down, (across + 1) // 2 if across >= NUMBER_WIDTH else 1)
    walls = 1 if layout.shape == "taxi" else 0
    return CellSize(min(across, 3 * down + walls + (2 if wedged else 4)), down)


class Board(NamedTuple):
    """The part of a grid that is on show, and its place on the canvas."""

    world: World
    size: CellSize
    rows: range
    columns: range
    left: int
    top: int
    focus: int
    guttered: bool

    @classmethod
    def fitted(cls, world: World, area: Rect, focus: int, wedged: bool) -> Board:
        layout, ruler = world.layout, _ruler_width(world)
        size = cell_size(world, area.width, area.height, wedged)
        row, column = layout.place_of(focus)
        height = area.height - ruler_rows(world)
        rows = window(layout.rows, max(height // size.height, 1), row)
        columns = window(layout.columns, max((area.width - ruler) // size.width, 1), column)
        left = area.x + max((area.width - len(columns) * size.width + ruler) // 2, ruler)
        top = area.y + 1 + max(height - len(rows) * size.height, 0) // 2
        guttered = wedged or size.height >= _GUTTER_FROM
        return cls(world, size, rows, columns, left, top, focus, guttered)

    @property
    def area(self) -> Rect:
        width, height = self.size
        return Rect(self.left, self.top, len(self.columns) * width, len(self.rows) * height)

    @property
    def gutter(self) -> int:
        return 1 if self.guttered else 0

    @property
    def part(self) -> str:
        """Which part is on show, if not all of it fits."""
        layout = self.world.layout
        axes = ("r", self.rows, layout.rows), ("c", self.columns, layout.columns)
        parts = [f"{a}{part[0]}–{a}{part[-1]}" for a, part, total in axes if len(part) < total]
        return f"showing {', '.join(parts)}" if parts else ""

    def states_in(self, row: int) -> range:
        """They are evenly spaced. The last row of a table may be short."""
        layout, start = self.world.layout, self.columns.start
        first, second, last = (
            layout.state_at(row, column, self.focus)
            for column in (start, start + 1, self.columns[-1])
        )
        return range(first, last + 1, max(second - first, 1))

    def cell(self, state: int) -> Rect:
        (row, column), (width, height) = self.world.layout.place_of(state), self.size
        x = self.left + (column - self.columns.start) * width
        return Rect(x, self.top + (row - self.rows.start) * height, width, height)

    def tile(self, state: int) -> Rect:
        """A cell without its gutters."""
        cell = self.cell(state)
        return Rect(cell.x, cell.y, cell.width - 1, cell.height - 1) if self.guttered else cell

    def shows(self, state: int) -> bool:
        if not 0 <= state < self.world.end:
            return False
        row, column = self.world.layout.place_of(state)
        return row in self.rows and column in self.columns

    def state_at(self, x: int, y: int) -> int | None:
        row = self.rows.start + (y - self.top) // self.size.height
        column = self.columns.start + (x - self.left) // self.size.width
        if row in self.rows and column in self.columns:
            return self.world.layout.state_at(row, column, self.focus)
        return None


def draw_foot(canvas: Canvas, board: Board, tile: Rect, fill: Ink) -> None:
    """Half of the row under a tile is its own, so that its gutters are equal."""
    palette = canvas.palette
    if board.guttered and palette.coloured and not palette.ascii:
        canvas.fill(Rect(tile.x, tile.bottom, tile.width, 1), palette.as_text(fill), "▀")


def draw_rulers(canvas: Canvas, board: Board, lit: dict[int, Ink]) -> None:
    """The row and the column of each state in `lit` are named in its ink."""
    layout, dim, (width, height) = board.world.layout, canvas.palette.dim, board.size
    places = [(layout.place_of(state), ink) for state, ink in lit.items() if board.shows(state)]
    rows = {row: ink for (row, _), ink in places}
    # In a table, a state's number is its row's plus its column's.
    numbered = layout.shape == "table"
    for down, row in enumerate(board.rows):
        name = str(row * layout.columns) if numbered else f"r{row}"
        y = board.top + down * height + (height - 1 - board.gutter) // 2
        canvas.put(board.left - len(name) - 1, y, name, rows.get(row, dim))
    every = next(n for n in (1, 2, 5, 10) if n * width > len(f"c{board.columns[-1]}"))
    regular = [(column, dim) for column in board.columns if column % every == 0]
    # Lit names go first, and the others take the room that is left.
    for column, ink in [*((column, ink) for (_, column), ink in reversed(places)), *regular]:
        name = f"+{column}" if numbered else f"c{column}"
        x = board.left + (column - board.columns.start) * width
        x += max(width - board.gutter - len(name) + 1, 0) // 2
        if canvas.is_blank(x - 1, board.top - 1, len(name) + 2):
            canvas.put(x, board.top - 1, name, ink)


def draw_wind(canvas: Canvas, board: Board) -> None:
    palette, wind = canvas.palette, board.world.layout.wind
    width, y = board.size.width, board.area.bottom
    for across, column in enumerate(board.columns):
        if strength := wind[column]:
            arrow = "↑" if strength > 0 else "↓"
            label = arrow * abs(strength) if abs(strength) <= 3 else f"{arrow}{abs(strength)}"
            if len(label) >= width:
                label = str(abs(strength))
            place = Rect(board.left + across * width, y, width - board.gutter, 1)
            canvas.centre(place, y, label, palette.accent)
    x = max(board.left - 5, 0)
    if canvas.is_blank(x, y, 5):
        canvas.put(x, y, "wind", palette.dim)
