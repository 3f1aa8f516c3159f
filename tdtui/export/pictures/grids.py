"""A map of cells in a picture. A cell is a unit square, whose middle is at its column and row."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby, product, takewhile
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patheffects import withStroke

from tdtui.base.arrays import Floats
from tdtui.base.checks import printable
from tdtui.export.pictures.paper import GREY
from tdtui.render.drawing.glyphs import action_symbol, direction_of
from tdtui.render.drawing.numbers import fitted, paid
from tdtui.render.drawing.palette import Ink
from tdtui.render.world.landmarks import START, tags_of
from tdtui.render.world.looks import Looks
from tdtui.render.world.views import StateValues
from tdtui.worlds.taxi import TaxiLayout
from tdtui.worlds.world import World

_LARGEST_CELL, _PAGE_WIDTH, _PAGE_HEIGHT = 0.56, 6.7, 7.0
"""In inches."""
_WORDS_FROM, _TEXT_FROM, _ARROWS_FROM = 0.45, 0.27, 0.11
"""The smallest cells, in inches, that have room for words, for a number, and for an arrow."""
_MOST_OUTLINES = 2500
"""Cells. More are drawn as pixels, or a PDF would take long to open."""
_PATH = "#d55e00"
_PLAIN = Ink("black", "white")
_NINTHS = [(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1), (-1, 0), (0, 1), (1, 0), (0, -1)]


def cell_inches(world: World, shown: StateValues) -> float:
    largest = _LARGEST_CELL * (1.5 if shown.lead == "q" else 1)
    return min(largest, _PAGE_WIDTH / world.layout.columns, _PAGE_HEIGHT / world.layout.rows)


def path_places(world: World, states: Iterable[int]) -> Floats:
    """The row and column of each. The line stops short of the last cell's label."""
    places = np.array([world.layout.place_of(state) for state in states], float)
    if len(places) > 1:
        last = places[-1] - places[-2]
        places[-1] -= 0.33 * last / np.abs(last).max(initial=1)
    return places


@cache
def _wedges(actions: tuple[str, ...]) -> list[Floats]:
    """For a state's actions, about its middle: triangles or, for more than four moves, ninths."""
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    ways = [direction_of(action) for action in actions]
    if ways == [None]:
        return [square]
    free = (place for place in _NINTHS if place not in ways)
    in_triangles = all(way is not None and 0 in way for way in ways)
    wedges = []
    for way in ways:
        down, across = way or next(free)
        triangle = [(0, 0), (across + down, down + across), (across - down, down - across)]
        wedges.append(np.array(triangle) / 2 if in_triangles else (square + (across, down)) / 3)  # noqa: RUF005
    return wedges


class Grid:
    def __init__(self, axes: Any, looks: Looks, inches: float) -> None:
        """`inches` is the side of a cell, which decides what is written in it."""
        self.axes, self.looks, self.world, self.shown = axes, looks, looks.world, looks.shown
        self.layout, self.focus = looks.world.layout, looks.marks.focus(looks.world)
        places = product(range(self.layout.rows), range(self.layout.columns))
        self.cells = {(x, y): self.layout.state_at(y, x, self.focus) for y, x in places}
        self.inches = inches
        self.is_outlined = len(self.cells) <= _MOST_OUTLINES
        self.in_wedges = self.shown.lead == "q" and self.shown.q is not None

    def _ink(self, state: int) -> Ink:
        ink = self.looks.own_ink(state)
        if self.layout.kinds[state] in ("goal", "terminal"):
            return _PLAIN
        if self.in_wedges and self.world.active[state]:
            return _PLAIN
        return Ink(GREY, "#f0f0f0") if ink == self.looks.blank(state) else ink

    def _text(self, x: float, y: float, text: str, colour: str, size: float, **style: Any) -> None:
        """`size` is in points, in a cell of the largest size."""
        size *= (self.inches / _LARGEST_CELL) ** 0.6
        style = {"ha": "center", "va": "center", "in_layout": False} | style
        self.axes.text(x, y, printable(text), color=colour, fontsize=size, **style)

    def _fill(self) -> None:
        rows, columns, few = self.layout.rows, self.layout.columns, self.is_outlined
        fills = [self._ink(state).bg for state in self.cells.values()]
        kinds, kind_of = np.unique(fills, return_inverse=True)
        self.axes.pcolormesh(
            np.arange(columns + 1) - 0.5,
            np.arange(rows + 1) - 0.5,
            to_rgba_array(kinds.tolist())[kind_of].reshape(rows, columns, 4),
            edgecolors="white" if few else "none",
            linewidth=self.inches,
            rasterized=not few,
        )

    def _draw_wedges(self) -> None:
        world, outlines, fills = self.world, [], []
        for place, state in self.cells.items():
            if not world.active[state]:
                continue
            actions = world.allowed[state].nonzero()[0].tolist()
            inks = self.looks.action_inks(state)
            wedges = _wedges(tuple(world.actions[action] for action in actions))
            for action, wedge in zip(actions, wedges, strict=True):
                outlines.append(wedge + place)
                fills.append(inks[action].bg)
                if self.inches >= _WORDS_FROM:
                    self._label_wedge(state, action, outlines[-1], inks[action])
        few = self.is_outlined
        style: Any = {"edgecolors": "white", "linewidths": self.inches / 3 if few else 0}
        self.axes.add_collection(PolyCollection(outlines, fc=fills, rasterized=not few, **style))
        if few:
            borders = {"color": "white", "linewidth": 2.5 * self.inches}
            rows, columns = self.layout.rows, self.layout.columns
            self.axes.hlines(np.arange(rows) - 0.5, -0.5, columns - 0.5, **borders)
            self.axes.vlines(np.arange(columns) - 0.5, -0.5, rows - 0.5, **borders)

    def _label_wedge(self, state: int, action: int, wedge: Floats, ink: Ink) -> None:
        assert self.shown.q is not None
        is_ninth, (x, y) = np.ptp(wedge, axis=0).max() < 0.5, wedge.mean(axis=0)
        if len(wedge) == 3:
            x -= (x - wedge[0, 0]) / 6  # A number is wider than the triangle's middle has room for.
        text = fitted(float(self.shown.q[state, action]), 4 if is_ninth else 5)
        weight = "bold" if self.looks.is_best(state, (action,)) else "normal"
        self._text(x, y, text, ink.fg, 4.2 if is_ninth else 5, weight=weight)
        if direction_of(name := self.world.actions[action]) is None:
            self._text(x, y - 0.11, name[:4], ink.fg, 3.2)

    def _best(self, state: int) -> list[str]:
        arrows = self.shown.arrows
        if arrows is None or not self.world.active[state]:
            return []
        return [self.world.actions[action] for action in arrows[state].nonzero()[0]]

    def _draw_arrows(self) -> None:
        arrows = []
        for (x, y), state in self.cells.items():
            for name in (best := self._best(state)):
                if (way := direction_of(name)) is None:
                    self._text(x, y + 0.2, name, "black", 6)
                else:
                    # Several start from the middle, and a single one lies across it.
                    length, back = (0.36, 0) if len(best) > 1 else (0.5, 0.5)
                    down, across = np.array(way) / np.hypot(*way) * length
                    arrows.append((x - back * across, y - back * down, across, down))
        if arrows:
            in_cells = {
                "angles": "xy",
                "scale_units": "xy",
                "scale": 1,
                "units": "xy",
                "width": 0.03,
            }
            self.axes.quiver(*np.transpose(arrows), headwidth=5, zorder=3, **in_cells)

    def _draw_path(self) -> None:
        """On Taxi's map, only as far as the errand is the one that the arrows are for."""
        on_the_map = {*self.cells.values()}
        shown = takewhile(lambda state: state in on_the_map, self.shown.path)
        places = path_places(self.world, shown)
        if len(places) > 1:
            style = {"linewidth": 1 + 6 * self.inches, "alpha": 0.55, "solid_capstyle": "round"}
            self.axes.plot(places[:, 1], places[:, 0], color=_PATH, **style)

    def _draw_numbers(self) -> None:
        for (x, y), state in self.cells.items():
            if self.world.active[state] and (self.shown.coloured[state] or self._best(state)):
                best, colour = "".join(map(action_symbol, self._best(state))), self._ink(state).fg
                number = self.shown.text(state, 6 if self.inches >= _WORDS_FROM else 5)
                self._text(x, y - 0.03 if best else y, number, colour, 7.8)
                self._text(x, y + 0.27, best[:9], colour, 7.5 if len(best) <= 4 else 5)

    def _draw_landmarks(self) -> None:
        """Cliff cells that lie side by side have one label."""
        layout, tags = self.layout, tags_of(self.world, self.focus)

        def region(place: tuple[int, int]) -> tuple[str, float | None, object]:
            kind = layout.kinds[state := self.cells[place]]
            return kind, layout.payments.get(state), place[1] if kind == "cliff" else place

        for (kind, payment, _), run in groupby(self.cells, region):
            places = [*run]
            (x, y), state = np.mean(places, axis=0), self.cells[places[0]]
            price, colour = "" if payment is None else paid(payment), self._ink(state).fg
            if kind in ("cliff", "hole", "goal"):
                name = kind if len(places) > 1 or self.inches >= _WORDS_FROM else kind[0].upper()
                lines = [f"{name} {price}"] if len(places) > 1 else [*filter(None, (name, price))]
                for row, line in enumerate(lines):
                    self._text(x, y + 0.26 * row - 0.13 * (len(lines) - 1), line, colour, 8)
            elif state in tags:
                halo = [withStroke(linewidth=1.5, foreground="white")] if self.in_wedges else []
                style = {"ha": "left", "va": "top", "weight": "bold", "path_effects": halo}
                tag = tags[state].replace(START, "start" if layout.shape == "chain" else "S")
                if self.in_wedges and "up-left" in self.world.actions:
                    x, y = x + 0.39, y + 0.37  # The corner has a number, and the middle has none.
                self._text(x - 0.45, y - 0.45, tag, "black" if halo else colour, 6.5, **style)

    def _draw_rulers(self) -> None:
        axes, layout = self.axes, self.layout
        axes.set(xlim=(-0.5, layout.columns - 0.5), ylim=(layout.rows - 0.5, -0.5), aspect="equal")
        every = 1 if self.inches >= _TEXT_FROM else 5 * int(np.ceil(0.07 / self.inches))
        columns, rows = range(0, layout.columns, every), range(0, layout.rows, every)
        if layout.shape == "chain":
            axes.set_xticks(columns, [self.world.states[column] for column in columns])
            axes.set_yticks([])
        else:
            axes.set_xticks(columns, [f"c{column}" for column in columns])
            axes.set_yticks(rows, [f"r{row}" for row in rows])
        axes.tick_params(length=0, labelsize=7, labelcolor=GREY, labeltop=True, labelbottom=False)
        axes.spines[:].set(visible=True, color=GREY, linewidth=0.6)
        axes.grid(False)
        if any(layout.wind) and every == 1:
            below = axes.secondary_xaxis("bottom")
            below.set_xticks(columns, [f"↑{push}" if push else "" for push in layout.wind])
            below.tick_params(length=0, labelsize=7, labelcolor=GREY)
            below.set_xlabel("wind", fontsize=7, color=GREY, labelpad=0)

    def draw(self) -> None:
        self._fill()
        if self.in_wedges:
            self._draw_wedges()
        elif self.shown.lead == "arrows":
            if self.inches >= _ARROWS_FROM:
                self._draw_arrows()
        elif self.inches >= _TEXT_FROM:
            self._draw_numbers()
        self._draw_path()
        if isinstance(self.layout, TaxiLayout):
            for row, column in self.layout.fences:
                self.axes.plot(
                    [column + 0.5] * 2, [row - 0.5, row + 0.5], color="black", linewidth=2
                )
        if self.inches >= _ARROWS_FROM:
            self._draw_landmarks()
        self._draw_rulers()
