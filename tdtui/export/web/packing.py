"""Frames as plain data, in which a row that comes again is stored once."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.export.fonts import in_monospace
from tdtui.export.frames import Frame, boxes_of, cells_in
from tdtui.render.canvas import Canvas

Run = tuple[int, int, str]
"""Its style, the columns that it takes, and its text."""


class Packed(NamedTuple):
    columns: int
    styles: list[tuple[str, str, bool]]
    """Ink, paper, and whether it is bold."""
    rows: list[tuple[Run, ...]]
    frames: list[list[int]]
    """The rows of each."""


def _runs(canvas: Canvas, y: int, styles: dict[tuple[str, str, bool], int]) -> tuple[Run, ...]:
    """A letter from the reader's own fonts may have any width, and so is a run by itself."""
    runs: list[Run] = []
    last, goes_on = None, False
    for cell, columns in cells_in(canvas, y):
        is_ours = columns == len(cell.text) == 1 and (
            in_monospace(cell.text) or bool(boxes_of(cell.text))
        )
        if (
            goes_on
            and is_ours
            and last
            and (cell[1:] == last[1:] or (cell.text == " " and cell.paper == last.paper))
        ):
            style, width, text = runs[-1]
            runs[-1] = style, width + 1, text + cell.text
        else:
            look = f"#{bytes(cell.ink).hex()}", f"#{bytes(cell.paper).hex()}", cell.bold
            runs.append((styles.setdefault(look, len(styles)), columns, cell.text))
            last, goes_on = cell, is_ours
    return tuple(runs)


def packed(frames: Sequence[Frame]) -> Packed:
    styles: dict[tuple[str, str, bool], int] = {}
    rows: dict[tuple[Run, ...], int] = {}
    numbers: list[list[int]] = []
    for index, frame in enumerate(frames):
        canvas, earlier = frame.canvas, frames[index - 1].canvas
        numbers.append([
            rows.setdefault(_runs(canvas, y, styles), len(rows))
            if not index or canvas.row_differs(earlier, y)
            else numbers[-1][y]
            for y in range(canvas.height)
        ])  # fmt: skip
    return Packed(frames[0].canvas.width, [*styles], [*rows], numbers)
