"""A world by itself, in any view."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from tdtui.base.checks import printable
from tdtui.export.pictures import states
from tdtui.export.pictures.grids import Grid, cell_inches
from tdtui.export.pictures.paper import picture_file
from tdtui.render.drawing.palette import make_palette
from tdtui.render.printed.reports import picture_of
from tdtui.render.world import Picture
from tdtui.render.world.landmarks import errand_line
from tdtui.render.world.looks import Looks
from tdtui.render.world.marks import Marks
from tdtui.render.world.views import PATH_WAITS, map_field
from tdtui.worlds.taxi import TaxiLayout
from tdtui.worlds.world import World

_BESIDE, _ABOVE = 1.0, 0.75
"""Inches, for rulers, the colour bar and the title."""


def _looks(picture: Picture) -> Looks:
    """The screen's colours, without its marks of the last step."""
    focus = Marks(cursor=picture.marks.focus(picture.world))
    return Looks(
        make_palette("truecolor", "light"), picture.world, picture.shown, picture.scale, focus
    )


def _is_a_grid(picture: Picture) -> bool:
    shape = picture.world.layout.shape
    if shape == "chain":
        return bool(np.isnan(picture.shown.values).all())
    return shape in ("grid", "taxi")


def size_of(picture: Picture) -> tuple[float, float]:
    """In inches, for the width of a page at most."""
    if not _is_a_grid(picture):
        return states.size_of(_looks(picture))
    layout, cell = picture.world.layout, cell_inches(picture.world, picture.shown)
    return layout.columns * cell + _BESIDE, layout.rows * cell + _ABOVE


def _title(picture: Picture, looks: Looks, remarks: list[str]) -> str:
    world, shown = picture.world, picture.shown
    title = shown.title.removesuffix(", a wedge for each move")
    notes = [f"{picture.name}: {title}" if picture.name else title, shown.note]
    if shown.path and shown.note and not (world.deterministic or shown.note.startswith(PATH_WAITS)):
        notes[1] += ", if no move goes astray"
    if isinstance(world.layout, TaxiLayout):
        notes.append(errand_line(looks.palette, world.layout, looks.marks.cursor)[0][0].strip())
    return printable("; ".join(filter(None, [*notes, *remarks])))


def _draw_grid(axes: Any, looks: Looks) -> list[str]:
    grid, shown = Grid(axes, looks, cell_inches(looks.world, looks.shown)), looks.shown
    grid.draw()
    drawn = np.array([state for state in grid.cells.values() if looks.world.active[state]])
    if grid.in_wedges and shown.tried is not None:
        return ["grey is untried"] if (looks.world.allowed & ~shown.tried)[drawn].any() else []
    if shown.learned and not shown.coloured[drawn].all():
        return [states.unvisited("grey", shown)]
    return []


def draw_map(axes: Any, world: World, height: float) -> None:
    """A grid with no values, for paths to be drawn on. `height` is in inches."""
    looks = _looks(picture_of(world, map_field(world)))
    Grid(axes, looks, height / world.layout.rows).draw()


def draw_world(figure: Figure, axes: Any, picture: Picture) -> None:
    looks, scale, inches = _looks(picture), picture.scale, size_of(picture)[0]
    remarks = _draw_grid(axes, looks) if _is_a_grid(picture) else states.draw_states(axes, looks)
    title = textwrap.fill(_title(picture, looks, remarks), max(int(inches * 13), 30))
    if is_formula := "_π" in title and "$" not in title:
        title = re.sub(r"([vq])_π", r"$\1_\\pi$", title)
    axes.set_title(title, fontsize=9, loc="left", parse_math=is_formula)
    if picture.shown.coloured.any():
        ramp = ListedColormap([ink.bg for ink in looks.ramp])
        below, above = scale.clipped
        beyond = "both" if below and above else "min" if below else "max" if above else "neither"
        # A bar of the same width beside a map of any shape.
        width = inches - _BESIDE
        beside = axes.inset_axes((1 + 0.1 / width, 0, 0.1 / width, 1))
        bar = figure.colorbar(
            ScalarMappable(Normalize(scale.low, scale.high), ramp), beside, extend=beyond
        )
        if picture.shown.lead == "arrows":
            bar.set_label("value", fontsize=7)
        bar.ax.tick_params(labelsize=7, length=2)
        bar.ax.yaxis.get_offset_text().set_fontsize(7)
        bar.ax.spines[:].set_linewidth(0.4)


def world_picture(pictures: Sequence[Picture], kind: str, about: str) -> bytes:
    """Compared learners stand one above the other or, if both fit a page that way, side by side."""
    (width, height), count = size_of(pictures[0]), len(pictures)
    across = count if width * count <= 8 else 1

    def draw(figure: Figure) -> None:
        for place, picture in enumerate(pictures, 1):
            draw_world(figure, figure.add_subplot(count // across, across, place), picture)

    return picture_file((width * across, height * (count // across)), draw, kind, about)
