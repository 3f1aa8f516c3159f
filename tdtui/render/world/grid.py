"""A gridworld as coloured cells, with its rulers and what the last step did."""

import math

from tdtui.render.drawing.canvas import Canvas, Line, Rect
from tdtui.render.drawing.glyphs import direction_of
from tdtui.render.drawing.palette import Ink
from tdtui.render.world.board import (
    NUMBER_WIDTH,
    Board,
    cell_size,
    draw_rulers,
    draw_wind,
    ruler_rows,
)
from tdtui.render.world.landmarks import draw_cliffs, draw_fences
from tdtui.render.world.lines import draw_move, draw_path
from tdtui.render.world.marks import Marks
from tdtui.render.world.picture import Picture
from tdtui.render.world.tiles import Tiles
from tdtui.render.world.wedges import Wedges
from tdtui.worlds.taxi import TaxiLayout
from tdtui.worlds.world import World


def _is_wedged(world: World, lead: str) -> bool:
    return lead == "q" and direction_of(world.actions[0]) is not None


def _readouts_abreast(world: World, width: int) -> int:
    return max(width // (7 + 8 * len(world.actions)), 1)


def _readout_rows(world: World, width: int, lead: str, with_cursor: bool) -> int:
    """The Q view lists the numbers of S, S′ and the cursor under the grid."""
    if lead != "q":
        return 0
    return math.ceil((3 if with_cursor else 2) / _readouts_abreast(world, width))


def grid_height(
    world: World, width: int, height: int, lead: str = "value", with_cursor: bool = False
) -> int:
    """The rows that the whole grid takes, with the largest cells that fit in `height`."""
    readouts = _readout_rows(world, width, lead, with_cursor)
    size = cell_size(world, width, height - readouts, _is_wedged(world, lead))
    return world.layout.rows * size.height + ruler_rows(world) + readouts


def _lit(canvas: Canvas, marks: Marks) -> dict[int, Ink]:
    palette = canvas.palette
    return {
        marks.origin: palette.state.strong,
        marks.agent: palette.next_state.strong,
        marks.cursor: palette.accent,
    }


def _draw_readouts(canvas: Canvas, area: Rect, wedges: Wedges) -> None:
    world = wedges.world
    lines: list[Line] = [
        wedges.readout(state, ink)
        for state, ink in _lit(canvas, wedges.marks).items()
        if state >= 0 and world.active[state]
    ]
    parts = area.columns(_readouts_abreast(world, area.width))
    for index, line in enumerate(lines):
        row, column = divmod(index, len(parts))
        if row < area.height:
            canvas.write(parts[column].x + 1, area.y + row, line, parts[column].right + 1)


def _draw_cursor(canvas: Canvas, board: Board, state: int) -> None:
    """Brackets on both sides, where they hide no number."""
    cell = board.cell(state)
    rows = cell.height - board.gutter
    left, right = (cell.x - 1, cell.right - 1) if board.guttered else (cell.x, cell.right)
    for x, bracket in ((left, "["), (right, "]")):
        if not 0 <= x < canvas.width:
            continue
        for y in range(cell.y, min(cell.y + rows, canvas.height)):
            # A marker stays, in the cursor's colours.
            marker = canvas.characters[y][x].strip(" ░▒:%")
            canvas.put(x, y, marker or bracket, canvas.palette.selected)


def draw_grid(canvas: Canvas, area: Rect, picture: Picture) -> Board:
    world, shown, marks = picture.world, picture.shown, picture.marks
    wedged = _is_wedged(world, shown.lead)
    readouts = _readout_rows(world, area.width, shown.lead, marks.cursor >= 0)
    above = area._replace(height=area.height - readouts)
    board = Board.fitted(world, above, marks.focus(world), wedged)
    tiles, small = Tiles(canvas, board, picture), board.size.width < NUMBER_WIDTH
    wedges = Wedges(tiles) if readouts else None
    draw = wedges.draw if wedges and wedged else tiles.draw
    for row in board.rows:
        states = board.states_in(row)
        if small:
            canvas.put_each(board.left, board.cell(states[0]).y, tiles.dots(states))
        else:
            for state in states:
                draw(state)
    if world.layout.has_cliffs:
        draw_cliffs(canvas, board)
    if isinstance(world.layout, TaxiLayout):
        draw_fences(canvas, board, world.layout)
    if shown.path and world.layout.shape != "table":
        draw_path(canvas, board, shown.path, canvas.palette.curve(picture.learner))
    # In a cell of one row, a line before a number would read as its minus sign.
    if marks.chain and board.size.height > 1 and not wedged and world.layout.shape != "table":
        draw_path(canvas, board, marks.chain, canvas.palette.reward, under_values=True)
    if not wedged:
        draw_move(canvas, board, marks, with_line=shown.lead != "arrows")
    if small and board.shows(marks.cursor):
        cell = board.cell(marks.cursor)
        canvas.put(cell.x, cell.y, *tiles.dot(marks.cursor))
    elif board.shows(marks.cursor):
        _draw_cursor(canvas, board, marks.cursor)
    draw_rulers(canvas, board, _lit(canvas, marks))
    if any(world.layout.wind):
        draw_wind(canvas, board)
    if wedges:
        _draw_readouts(canvas, area.below(above.height), wedges)
    return board
