"""Lines over a grid: the move that was just made, and the greedy path."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.glyphs import ARROWS, direction_of, spelled
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink, is_light
from tdtui.render.world.board import NUMBER_WIDTH, Board
from tdtui.render.world.marks import Marks, route
from tdtui.render.world.tiles import marker_place, value_row
from tdtui.worlds.grid import MAX_WIND, MOVES

Point = tuple[int, int]
"""A column and a row of the canvas."""

_HEADS = {(across, down): ARROWS[name] for name, (down, across) in MOVES.items()}
_UP, _RIGHT, _DOWN, _LEFT = (0, -1), (1, 0), (0, 1), (-1, 0)
_JOINTS = {
    frozenset(arms): joint
    for arms, joint in (
        ((_LEFT, _RIGHT), "━"), ((_UP, _DOWN), "┃"), ((_RIGHT, _DOWN), "┏"),
        ((_LEFT, _DOWN), "┓"), ((_RIGHT, _UP), "┗"), ((_LEFT, _UP), "┛"),
    )
}  # fmt: skip


def way_between(start: Point, end: Point) -> Point:
    """The direction, as −1, 0 or 1 along each axis."""
    return (end[0] > start[0]) - (end[0] < start[0]), (end[1] > start[1]) - (end[1] < start[1])


def _points(corners: Sequence[Point]) -> Iterator[Point]:
    """Every point on the way: first across, then up or down, as a move in the wind goes."""
    x, y = corners[0]
    yield x, y
    for corner in corners[1:]:
        while (x, y) != corner:
            across, down = way_between((x, y), corner)
            x, y = (x + across, y) if across else (x, y + down)
            yield x, y


def strokes_along(corners: Sequence[Point]) -> dict[Point, str]:
    """The character at each point between the two ends."""
    points = list(_points(corners))
    return {
        here: _JOINTS.get(frozenset((way_between(here, before), way_between(here, after))), "•")
        for before, here, after in zip(points, points[1:], points[2:], strict=False)
    }


def _on(canvas: Canvas, point: Point, colour: Ink) -> Ink:
    """`colour` on whatever lies at the point, unless that is too light for it."""
    under = canvas.inks[point[1]][point[0]]
    if under.bg and under.bg != colour.bg and is_light(under.bg):
        return under.strong if under.fg != canvas.palette.dim.fg else Ink(colour.fg, under.bg, True)
    return Ink(colour.fg, under.bg, True, under.reverse)


def _draw_strokes(
    canvas: Canvas, board: Board, strokes: dict[Point, str], colour: Ink, over: str
) -> None:
    """Only where there is one of the characters `over`, so that no number is hidden."""
    area = board.area
    for (x, y), stroke in strokes.items():
        inside = area.x <= x < min(area.right, canvas.width)
        if inside and area.y <= y < min(area.bottom, canvas.height):
            if (under := canvas.characters[y][x]) == "▀":
                canvas.put(x, y, stroke, colour.strong)
            elif under in over:
                canvas.put(x, y, stroke, _on(canvas, (x, y), colour))


def _draw_fall(canvas: Canvas, tile: Rect, reward: float) -> None:
    palette = canvas.palette
    ink = palette.signed[0].strong if palette.coloured else palette.selected
    canvas.fill(tile, ink)
    canvas.put(*marker_place(tile), "×", ink)
    if tile.width > NUMBER_WIDTH:
        inside = tile._replace(x=tile.x + 1, width=tile.width - 1)
        paid = fitted(reward, inside.width, decimals=0 if reward.is_integer() else 2)
        canvas.centre(inside, value_row(tile), paid, palette.reward.strong)


def draw_move(canvas: Canvas, board: Board, marks: Marks, with_line: bool) -> None:
    """From ○ to ●, by way of the cells that the wind took it through. × is where it meant to go."""
    world, palette, taken = board.world, canvas.palette, marks.taken
    if taken is None:
        return
    cells = route(world, taken)
    chosen = direction_of(world.actions[taken.action])
    if chosen is not None and world.outcomes.heading[taken.place] != taken.action:
        meant = world.layout.neighbour(taken.state, *chosen)
        if meant not in (*cells, taken.next_state) and board.shows(meant):
            canvas.put(*marker_place(board.tile(meant)), "×", palette.origin)
    if world.outcomes.fell[taken.place] and board.shows(cells[-1]):
        _draw_fall(canvas, board.tile(cells[-1]), taken.reward)
    corners = [marker_place(board.tile(cell)) for cell in cells]
    if with_line and board.size.height > 1 and len(cells) > 1:
        strokes, (*_, last, end) = strokes_along(corners), _points(corners)
        head, (x, y) = _HEADS[way_between(last, end)], last
        # Beside the arrow that names the action, a second would read as two actions.
        beside = canvas.characters[y][x + 1 : x + 2] if 0 <= y < canvas.height else []
        if beside != [spelled(head, palette.ascii)]:
            strokes[last] = head
        _draw_strokes(canvas, board, strokes, palette.next_state, " ░")
    for cell, (here, onward) in zip(cells[1:-1], pairwise(corners[1:]), strict=False):
        if board.shows(cell):
            canvas.put(*here, _HEADS[way_between(here, onward)], palette.agent)


def draw_path(
    canvas: Canvas, board: Board, states: Sequence[int], colour: Ink, under_values: bool = False
) -> None:
    """One line through the middle of the cells, which breaks only where the agent jumps."""
    world, layout = board.world, board.world.layout

    def middle(state: int) -> Point:
        tile = board.tile(state)
        if under_values:
            return marker_place(tile)
        return tile.x + (tile.width - 1) // 2, value_row(tile)

    def is_a_walk(state: int, onward: int) -> bool:
        (row, column), (to_row, to_column) = map(layout.place_of, (state, onward))
        reach = 1 + (MAX_WIND if any(layout.wind) else 0)
        near = abs(to_column - column) <= 1 and abs(to_row - row) <= reach
        return near and layout.kinds[state] != "teleport"

    stretches: list[list[int]] = []
    for state in (state for state in states if state != world.end):
        if not stretches or not is_a_walk(stretches[-1][-1], state):
            stretches.append([])
        stretches[-1].append(state)
    heads = "".join(_HEADS.values())
    for stretch in stretches:
        corners = [middle(state) for state in stretch]
        strokes = strokes_along(corners)
        if len(points := list(_points(corners))) > 1:
            strokes[points[0]] = _HEADS[way_between(*points[:2])]
        _draw_strokes(canvas, board, strokes, colour, " ░*" + spelled(heads, canvas.palette.ascii))
