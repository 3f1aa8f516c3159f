"""The branches of a sitting as a table, for the screen and for printing."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.learning.settings import summary
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.palette import Ink, Palette
from tdtui.timeline.branches import Branch
from tdtui.timeline.differences import what_sets_apart

_GAP = 2
_WIDEST_RUN = 34
_NARROWEST = 74
_MOST_BOOKMARKS = 20
"""More than fit on a line."""


class Row(NamedTuple):
    number: str
    parent: str
    apart: str
    run: str
    step: str
    marks: str


HEADINGS = Row("", "from", "what sets it apart", "run", "step", "◆")


def _row_of(branch: Branch, with_world: bool) -> Row:
    script, setup = branch.script, branch.setup
    return Row(
        str(branch.number),
        "" if branch.parent is None else str(branch.parent.number),
        what_sets_apart(branch),
        f"{setup.world.name} · {setup.titles}" if with_world else setup.titles,
        f"{branch.position:,}",
        str(len(script.marks) or ""),
    )


def rows_of(branches: Sequence[Branch]) -> list[Row]:
    worlds = {branch.script.setups[0].world.name for branch in branches}
    return [_row_of(branch, with_world=len(worlds) > 1) for branch in branches]


def column_widths(canvas: Canvas, rows: Sequence[Row], most: int) -> list[int]:
    """Where there is too little room, the run gives way first, since the details repeat it."""
    number, parent, apart, run, step, marks = (
        max(map(canvas.measure, column)) for column in zip(HEADINGS, *rows, strict=True)
    )
    fixed = table_width([number, parent, 0, 0, step, marks])
    room = most - fixed
    run = min(run, _WIDEST_RUN, max(room - apart, 2 * room // 5))
    apart = max(apart, _NARROWEST - fixed - run)
    return [number, parent, min(apart, room - run), run, step, marks]


def table_width(widths: list[int]) -> int:
    return 2 + sum(widths) + _GAP * (len(widths) - 1)


def _draw_cells(
    canvas: Canvas, x: int, y: int, row: Row, widths: list[int], inks: list[Ink]
) -> None:
    x += 2
    for name, text, width, ink in zip(Row._fields, row, widths, inks, strict=True):
        indent = 0 if name in ("apart", "run") else max(width - canvas.measure(text), 0)
        canvas.put(x + indent, y, text, ink, x + width)
        x += width + _GAP


def draw_headings(canvas: Canvas, x: int, y: int, widths: list[int]) -> None:
    _draw_cells(canvas, x, y, HEADINGS, widths, [canvas.palette.dim] * len(widths))


def draw_row(
    canvas: Canvas, area: Rect, row: Row, widths: list[int], current: bool, chosen: bool = False
) -> None:
    palette = canvas.palette
    inks = [
        palette.accent,
        palette.dim,
        palette.text.strong,
        palette.dim,
        palette.text,
        palette.curve(1),
    ]
    if chosen:
        inks = [palette.selected] * len(inks)
        canvas.fill(area.inset(-1), palette.selected)
    if current:
        canvas.put(area.x, area.y, "●", inks[0])
    _draw_cells(canvas, area.x, area.y, row, widths, inks)


def _bookmarks_of(palette: Palette, branch: Branch) -> Line:
    line: Line = []
    for step, note in sorted(branch.script.marks.items())[:_MOST_BOOKMARKS]:
        line += [(f"◆ {step:,} ", palette.curve(1)), (f"{note}  " if note else " ", palette.text)]
    return line


def details_of(palette: Palette, branch: Branch) -> list[Line]:
    """Its settings where it was left, and its bookmarks."""
    setup = branch.setup
    lines: list[Line] = [
        [
            (f"{setup.world.name} · {settings.algorithm.title}  ", palette.text.strong),
            (summary(settings), palette.dim),
        ]
        for settings in setup.learners
    ]
    reach = (f"{branch.script.horizon:,} steps in all  ", palette.dim)
    return [*lines, [reach, *_bookmarks_of(palette, branch)]]


def branch_report(
    width: int, palette: Palette, branches: Sequence[Branch], current: Branch
) -> list[Canvas]:
    rows, top = rows_of(branches), Canvas(width, 1, palette)
    widths = column_widths(top, rows, width)
    draw_headings(top, 0, 0, widths)
    parts = [top]
    for branch, row in zip(branches, rows, strict=True):
        parts.append(part := Canvas(width, 1, palette))
        draw_row(part, part.area, row, widths, branch is current)
    return parts
