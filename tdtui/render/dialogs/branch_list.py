"""The branches of a sitting as a table, for the screen and for printing."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.learning.settings import summary
from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.drawing.palette import Palette
from tdtui.timeline.branches import Branch
from tdtui.timeline.differences import what_sets_apart

_GAP = 2
_WIDEST_RUN = 34
_NARROWEST = 74
_MOST_BOOKMARKS = 20
"""More than fit on a line."""


class BranchRow(NamedTuple):
    number: str
    parent: str
    apart: str
    run: str
    step: str
    marks: str


HEADINGS = BranchRow("", "from", "what sets it apart", "run", "step", "◆")


def _row_of(branch: Branch, with_world: bool, current: bool) -> BranchRow:
    script, setup = branch.script, branch.setup
    return BranchRow(
        f"{'●' if current else ' '} {branch.number}",
        "" if branch.parent is None else str(branch.parent.number),
        what_sets_apart(branch),
        f"{setup.world.name} · {setup.titles}" if with_world else setup.titles,
        f"{branch.position:,}",
        str(len(script.marks) or ""),
    )


def rows_of(branches: Sequence[Branch], current: Branch) -> list[BranchRow]:
    worlds = {branch.script.setups[0].world.name for branch in branches}
    return [_row_of(branch, len(worlds) > 1, branch is current) for branch in branches]


def column_widths(ruler: Canvas, rows: Sequence[BranchRow]) -> list[int]:
    """Where there is too little room, the run gives way first, since the details repeat it."""
    number, parent, apart, run, step, marks = (
        max(map(ruler.measure, column)) for column in zip(HEADINGS, *rows, strict=True)
    )
    fixed = number + parent + step + marks + _GAP * len(HEADINGS)
    room = max(ruler.width - fixed, 2)
    run = min(run, _WIDEST_RUN, max(room - apart, 2 * room // 5))
    apart = max(apart, _NARROWEST - fixed - run)
    return [number, parent, min(apart, room - run), run, step, marks]


def _bookmarks_of(palette: Palette, branch: Branch) -> Line:
    line: Line = []
    for step, note in sorted(branch.script.marks.items())[:_MOST_BOOKMARKS]:
        line += [
            (f"◆ {step:,} ", palette.text.strong),
            (f"{note}  " if note else " ", palette.text),
        ]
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
    rows = rows_of(branches, current)
    canvas = Canvas(width, 1 + len(rows), palette)
    widths = column_widths(canvas, rows)
    inks = palette.accent, palette.dim, palette.text.strong, palette.dim, palette.text, palette.text
    for y, row in enumerate((HEADINGS, *rows)):
        x = 0
        for name, text, room, ink in zip(BranchRow._fields, row, widths, inks, strict=True):
            indent = (
                max(room - canvas.measure(text), 0) if name in ("parent", "step", "marks") else 0
            )
            canvas.put(x + indent, y, text, ink if y else palette.dim, x + room)
            x += room + _GAP
    return [canvas]
