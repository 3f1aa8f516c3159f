"""Frames as plain data, in which a row that comes again is stored once."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.export.fonts import in_monospace
from tdtui.export.frames import Frame, Row, ScreenCell, boxes_of, changed_rows

HtmlSpan = tuple[int, int, str]
"""Cells that look alike: their style, the columns that it takes, and its text."""


class PackedFrames(NamedTuple):
    columns: int
    styles: list[tuple[str, str, bool]]
    """Ink, paper, and whether it is bold."""
    rows: list[tuple[HtmlSpan, ...]]
    frames: list[list[int]]
    """The rows of each."""


def _is_in_our_fonts(cell: ScreenCell, columns: int) -> bool:
    return columns == len(cell.text) == 1 and (in_monospace(cell.text) or bool(boxes_of(cell.text)))


def _looks_like(cell: ScreenCell, other: ScreenCell) -> bool:
    """A space looks the same in any ink."""
    same_ink = (cell.ink, cell.bold) == (other.ink, other.bold)
    return cell.paper == other.paper and (same_ink or cell.text == " ")


def _spans(row: Row, styles: dict[tuple[str, str, bool], int]) -> tuple[HtmlSpan, ...]:
    """A letter from the reader's own fonts may have any width, and so is a span by itself."""
    spans: list[HtmlSpan] = []
    opener: ScreenCell | None = (
        None  # The first cell of the last span, if that can take more cells.
    )
    for cell, columns in row:
        is_ours = _is_in_our_fonts(cell, columns)
        if opener and is_ours and _looks_like(cell, opener):
            style, width, text = spans[-1]
            spans[-1] = style, width + 1, text + cell.text
        else:
            look = f"#{bytes(cell.ink).hex()}", f"#{bytes(cell.paper).hex()}", cell.bold
            spans.append((styles.setdefault(look, len(styles)), columns, cell.text))
            opener = cell if is_ours else None
    return tuple(spans)


def packed(frames: Sequence[Frame]) -> PackedFrames:
    styles: dict[tuple[str, str, bool], int] = {}
    rows: dict[tuple[HtmlSpan, ...], int] = {}
    on_show: dict[int, int] = {}
    numbers = []
    for changed in changed_rows(frames):
        for y, row in changed.items():
            on_show[y] = rows.setdefault(_spans(row, styles), len(rows))
        numbers.append([*on_show.values()])
    return PackedFrames(frames[0].canvas.width, [*styles], [*rows], numbers)
