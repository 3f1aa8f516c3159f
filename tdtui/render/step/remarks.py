"""Lines about a step, and which of them to keep when the panel is short."""

from typing import NamedTuple

from tdtui.render.canvas import Canvas, Line

ESSENTIAL, USEFUL, EXTRA = range(3)


class Remark(NamedTuple):
    rank: int
    line: Line
    brief: Line | None = None
    """The same numbers without the rule in symbols, for when there is only one row."""


def fit_remarks(
    canvas: Canvas, remarks: list[Remark], width: int, height: int
) -> tuple[list[Line], bool]:
    """The remarks that fit, in order, and whether that is all of them."""
    kept: dict[int, list[Line]] = {}
    room, essentials = height, sum(remark.rank == ESSENTIAL for remark in remarks)
    # When even the essentials do not fit, the arithmetic matters more than the story above it.
    for index in sorted(range(len(remarks)), key=lambda i: (remarks[i].rank, i == 0)):
        if room <= 0:
            break
        remark = remarks[index]
        essentials -= remark.rank == ESSENTIAL
        rows = canvas.wrap(remark.line, width, indent=2)
        if len(rows) > max(room - essentials, 1):
            rows = [remark.brief or remark.line]
        kept[index] = rows
        room -= len(rows)
    return [row for index in sorted(kept) for row in kept[index]], len(kept) == len(remarks)
