"""What belongs to the map itself: starts, payments, teleports, cliffs, and Taxi's walls and stops."""

from functools import lru_cache
from itertools import groupby
from string import ascii_uppercase

from tdtui.render.drawing.canvas import Canvas, Line, Rect
from tdtui.render.drawing.numbers import paid
from tdtui.render.drawing.palette import Palette
from tdtui.render.world.board import Board, draw_foot
from tdtui.worlds.taxi import STOPS, TaxiLayout
from tdtui.worlds.world import World

START = "⌂"
SIGNS = {"start": START, "terminal": "■"}
"""Beside the name of a state, by its kind."""


@lru_cache(maxsize=4)
def _fixed_tags(world: World) -> dict[int, str]:
    """A teleport has a capital letter, and the cell that it leads to has the small one."""
    kinds = world.layout.kinds
    tags = {state: START for state, kind in enumerate(kinds) if kind == "start"}
    teleports = (state for state, kind in enumerate(kinds) if kind == "teleport")
    for state, letter in zip(teleports, ascii_uppercase, strict=False):
        to = int(world.outcomes.next_state[state, 0, 0])
        tags[state] = letter + tags.get(state, "")
        tags[to] = letter.lower() + tags.get(to, "")
    for state, payment in world.layout.payments.items():
        if world.active[state]:
            tags[state] = tags.get(state, "") + paid(payment)
    return tags


def tags_of(world: World, focus: int) -> dict[int, str]:
    """Short labels, by state. A small cell shows only the first character."""
    layout = world.layout
    if not isinstance(layout, TaxiLayout):
        return _fixed_tags(world)
    passenger, destination = layout.errand(focus)
    roles = {passenger: "P ", destination: "◆ "}
    return {
        layout.state_at(*place, focus): roles.get(stop, "") + stop for stop, place in STOPS.items()
    }


def errand_line(palette: Palette, layout: TaxiLayout, state: int) -> Line:
    passenger, destination = layout.errand(state)
    where = "passenger aboard" if passenger is None else f"passenger P at {passenger}"
    return [(f"  {where}, destination ◆ {destination}", palette.text)]


def draw_fences(canvas: Canvas, board: Board, layout: TaxiLayout) -> None:
    for row, column in layout.fences:
        if board.shows(state := layout.state_at(row, column, board.focus)):
            cell = board.cell(state)
            wall = Rect(cell.right - 1, cell.y, 1, cell.height)
            canvas.fill(wall, canvas.palette.text.strong, "┃")


def draw_cliffs(canvas: Canvas, board: Board) -> None:
    """Cliff cells that lie side by side are one region, with one label."""
    layout, palette = board.world.layout, canvas.palette
    for row in board.rows:
        states = board.states_in(row)
        if "cliff" not in layout.kinds[states.start : states.stop : states.step]:
            continue
        runs = groupby(states, lambda s: (layout.kinds[s], layout.payments.get(s)))
        for (kind, payment), run in runs:
            if kind != "cliff":
                continue
            tiles = [board.tile(state) for state in run]
            region = tiles[0]._replace(width=tiles[-1].right - tiles[0].x)
            texture = (
                palette.cliff._replace(fg=palette.text.bg) if palette.coloured else palette.text
            )
            canvas.fill(region, texture, "░")
            draw_foot(canvas, board, region, palette.cliff)
            price = "" if payment is None else f" {paid(payment)}"
            names = f" cliff{price} ", price.strip(), "C"
            name = next(name for name in names if 0 < len(name) <= region.width)
            canvas.centre(region, region.y + (region.height - 1) // 2, name, palette.cliff)
