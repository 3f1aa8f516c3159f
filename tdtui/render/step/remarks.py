"""Lines about a step, and which of them to keep when the panel is short."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Line, Span
from tdtui.render.drawing.palette import Ink

ESSENTIAL, USEFUL, EXTRA = range(3)


class Remark(NamedTuple):
    rank: int
    lines: list[Line]
    brief: Line | None = None
    """The same numbers on one line, for when there is no room for their symbols."""
    wraps: bool = True
    """Whether it may take more rows, where its `brief` form would fit on one."""


def remark(rank: int, *spans: Span) -> Remark:
    return Remark(rank, [list(spans)])


class Column(NamedTuple):
    """A symbol, and the number that stands under it."""

    symbol: str
    number: str
    ink: Ink


def stacked(ruler: Canvas, columns: Sequence[Column]) -> tuple[Line, Line]:
    """The symbols on one line, and each number centred under its symbol on the next."""
    symbols: Line = []
    numbers: Line = []
    for symbol, number, ink in columns:
        width = max(ruler.measure(symbol), ruler.measure(number))
        for line, text in ((symbols, symbol), (numbers, number)):
            spare = width - ruler.measure(text)
            line.append((" " * ((spare + 1) // 2) + text + " " * (spare // 2), ink))
    return symbols, numbers


def fit_remarks(
    ruler: Canvas, remarks: list[Remark], width: int, height: int
) -> tuple[list[Line], bool]:
    """The remarks that fit, in order, and whether nothing is left out."""
    kept: dict[int, list[Line]] = {}

    def room() -> int:
        return height - sum(map(len, kept.values()))

    def in_full(lines: list[Line]) -> list[Line] | None:
        if len(lines) == 1:
            return ruler.wrap(lines[0], width, indent=2)
        # Wrapping would part the numbers from their symbols.
        return lines if max(map(ruler.measure, lines)) <= width else None

    for rank in (ESSENTIAL, USEFUL, EXTRA):
        places = [place for place, each in enumerate(remarks) if each.rank == rank]
        for place in places[: max(room(), 0)]:
            kept[place] = [remarks[place].brief or remarks[place].lines[-1]]
        for place in places:
            rows = in_full(remarks[place].lines) if place in kept else None
            if rows and len(rows) > 1 and not remarks[place].wraps:
                rows = ruler.wrap(kept[place][0], width, indent=2)
            if rows and len(rows) - 1 <= room():
                kept[place] = rows
    lines = [row for place in sorted(kept) for row in kept[place]]
    return lines, len(kept) == len(remarks) and all(ruler.measure(row) <= width for row in lines)
