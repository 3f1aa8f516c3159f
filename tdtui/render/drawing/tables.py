"""Rows of coloured cells, lined up under their headings."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Line


class ClickedRow(NamedTuple):
    """What lies under the pointer."""

    number: int


def in_sight(total: int, rows: int, chosen: int) -> range:
    """The part of a list that fits, with the chosen item in the middle if it can be."""
    start = min(max(chosen - rows // 2, 0), max(total - rows, 0))
    return range(start, min(start + rows, total))


def table_lines(
    ruler: Canvas, headings: Sequence[str], rows: Sequence[Sequence[Line]], right: Collection[int]
) -> list[Line]:
    """The columns in `right` are aligned to the right."""
    dim = ruler.palette.dim
    table = [[[(heading, dim)] for heading in headings], *rows]
    widths = [max(map(ruler.measure, column)) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        line: Line = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - ruler.measure(cell)), dim
            line += (
                [padding, *cell, (" ", dim)] if column in right else [*cell, padding, (" ", dim)]
            )
        lines.append(line[:-1] if len(row) - 1 in right else line[:-2])
    return lines
