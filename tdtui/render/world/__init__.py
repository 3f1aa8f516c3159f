"""Grids, chains, graphs and tables, coloured by value, with what the last step did to them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Line, Rect, Span
from tdtui.render.drawing.glyphs import action_symbol
from tdtui.render.drawing.palette import Palette
from tdtui.render.world.chain import draw_chain
from tdtui.render.world.grid import draw_grid
from tdtui.render.world.landmarks import errand_line
from tdtui.render.world.looks import Looks
from tdtui.render.world.marks import PLANNED, STALE, SWITCHED
from tdtui.render.world.picture import Picture
from tdtui.worlds.taxi import TaxiLayout
lazy from tdtui.render.world.graph import draw_graph, fitted_graph
lazy from tdtui.render.world.state_table import draw_table

__all__ = ["Picture", "draw_world"]


class StatePlaces(NamedTuple):
    state_at: Callable[[int, int], int | None]
    """Finds the state at a place on the canvas."""
    table_rows: int = 0
    """The length of its columns, if it is a table of named states."""


def _key(palette: Palette, picture: Picture, with_truth: bool) -> list[Line]:
    """An entry for each mark that no other panel explains, the most needed first."""
    shown, marks = picture.shown, picture.marks
    key: list[Line] = []
    if marks.tail_name:
        swatches = palette.tail[:: max(len(palette.tail) // 3, 1)][:3] if palette.coloured else ()
        tail = [(" ", ink) for ink in swatches] or [("•", palette.text)]
        key.append([*tail, (f" {marks.tail_name}  ", palette.dim)])
    if marks.planned:
        key.append([(PLANNED, palette.planned), (" planned  ", palette.dim)])
    if marks.switched:
        key.append([(SWITCHED, palette.planned), (" new action  ", palette.dim)])
    if marks.stale:
        key.append([(STALE, palette.signed[0].strong), (" stale model  ", palette.dim)])
    has_numbers = shown.lead == "value" and not picture.world.layout.is_mapless
    if has_numbers and marks.updated is not None and shown.q is not None:
        state, action = marks.updated
        if shown.q[state, action] != shown.values[state]:
            symbol = action_symbol(picture.world.actions[action])[0]
            key.append([(f" {symbol} ", palette.origin), (" that action's Q  ", palette.dim)])
    if shown.untried is not None and shown.untried.any() and palette.coloured:
        key.append([("  ", palette.untried), (" best is untried  ", palette.dim)])
    if with_truth:
        key.append([("···", palette.text.strong), (" true value  ", palette.dim)])
    return key


def _draw_caption(
    canvas: Canvas,
    area: Rect,
    picture: Picture,
    part: str,
    with_truth: bool = False,
    move: Sequence[Span] = (),
) -> None:
    """What is shown, and its colours. The least needed parts give way first, and a `move` never."""
    palette, shown, layout = canvas.palette, picture.shown, picture.world.layout
    title = [(shown.title, palette.text)]
    name_ink = palette.curve(picture.learner).strong
    name = [(f"{picture.name}  ", name_ink)] if picture.name else []
    notes = [(f"  {shown.note}", palette.accent)] if shown.note else []
    if move:
        notes = [("  ", palette.text), *move, *notes]
    least = [*move] or ([(part, palette.dim)] if part and layout.is_mapless else [])
    if isinstance(layout, TaxiLayout):
        notes += errand_line(palette, layout, picture.marks.focus(picture.world))
    if part:
        notes.append((f"  {part}", palette.dim))
    legend = picture.scale.legend(palette)
    short = [(picture.name, name_ink), *notes] if name else title + notes
    # What tells two learners of one algorithm apart comes last in their names.
    shortest = [(picture.name.rpartition(", ")[2], name_ink), *notes] if name else short
    key = _key(palette, picture, with_truth)
    if name and not shown.coloured.any():
        legend = []  # There are no colours to explain yet, and room is short.
    keys = ([span for entry in key[:kept] for span in entry] for kept in range(len(key), -1, -1))
    for left, right in (
        *((name + title + notes, part_of_key + legend) for part_of_key in keys),
        (short, legend),
        (short, []),
        (shortest, []),
        (least or shortest, []),
    ):
        if canvas.measure(left + right) + 4 <= area.width:
            break
    canvas.write(area.x + 1, area.y, left, area.right)
    canvas.write(area.right - 1 - canvas.measure(right), area.y, right)


def _draw_mapless(canvas: Canvas, area: Rect, picture: Picture) -> StatePlaces:
    """As a graph, if one is legible in the room that there is."""
    palette, below = canvas.palette, area.below(1)
    looks = Looks(palette, picture.world, picture.shown, picture.scale, picture.marks)
    if graph := fitted_graph(picture.world, below, picture.shown.lead):
        move = draw_graph(canvas, below, graph, looks, palette.curve(picture.learner))
        _draw_caption(canvas, area, picture, "", move=move)
        return StatePlaces(graph.state_at)
    table = draw_table(canvas, below, looks)
    _draw_caption(canvas, area, picture, table.part)
    return StatePlaces(table.state_at, table.layout.rows)


def draw_world(canvas: Canvas, area: Rect, picture: Picture) -> StatePlaces:
    """Under a caption."""
    if picture.world.layout.is_mapless:
        return _draw_mapless(canvas, area, picture)
    if picture.world.layout.shape == "chain":
        row, has_bars = draw_chain(canvas, area.below(1), picture)
        _draw_caption(canvas, area, picture, row.part, has_bars and picture.shown.truth is not None)
        return StatePlaces(row.state_at)
    board = draw_grid(canvas, area.below(1), picture)
    _draw_caption(canvas, area, picture, board.part)
    return StatePlaces(board.state_at)
