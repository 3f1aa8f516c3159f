"""A grid of characters to draw on. Whatever is put on it is text, never markup or escapes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from rich.cells import cell_len, split_graphemes
lazy from rich.console import Console
lazy from rich.text import Text

from tdtui.render.drawing.glyphs import spelled
from tdtui.render.drawing.palette import Ink, Palette

Span = tuple[str, Ink]
Line = list[Span]
Locator = Callable[[int, int], Any]
"""Given a column and a row, what is drawn there: a state, an episode, a step; or None."""


class Heading(NamedTuple):
    """What a painter has to say on the rule above its panel."""

    title: Line
    aside: Sequence[Span] = ()


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def inset(self, across: int, down: int = 0) -> Rect:
        return Rect(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def below(self, rows: int) -> Rect:
        return Rect(self.x, self.y + rows, self.width, self.height - rows)

    def columns(self, count: int, gap: int = 0) -> list[Rect]:
        """Equal parts."""
        edges = [self.x + (self.width + gap) * part // count for part in range(count + 1)]
        return [Rect(a, self.y, b - a - gap, self.height) for a, b in pairwise(edges)]


@lru_cache(maxsize=4096)
def cells_of(text: str) -> Sequence[str]:
    """One item for each column: a wide character is followed by an empty one."""
    if text.isascii() or all(cell_len(character) == 1 for character in text):
        return text
    cells: list[str] = []
    for start, stop, width in split_graphemes(text)[0]:
        cells += [text[start:stop], ""][:width]
    return cells


@lru_cache(maxsize=4096)
def _spelled_cells(text: str, ascii: bool) -> Sequence[str]:
    return cells_of(spelled(text, ascii))


def shortened(name: str, room: int, ascii: bool = False) -> str:
    """A name loses its middle, since long names often differ only at the end."""
    cells = _spelled_cells(name, ascii)
    if len(cells) <= room:
        return name
    tail = room // 4
    head = max(room - tail - 1, 0)
    # A wide character that would be cut in two is left out.
    start = cells[: head if cells[head] else head - 1]
    return "".join([*start, "…", *cells[len(cells) - tail :]]) if room > 0 else ""


@cache
def _console() -> Console:
    """Imported only when there is something to wrap, which most short commands lack."""
    return Console()


class Canvas:
    def __init__(self, width: int, height: int, palette: Palette) -> None:
        self.width, self.height, self.palette = width, height, palette
        self.characters = [[" "] * width for _ in range(height)]
        self.inks = [[palette.text] * width for _ in range(height)]
        self.has_wide_characters = False
        self.locate: Locator = lambda x, y: None

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def measure(self, text: str | Line) -> int:
        if isinstance(text, str):
            return len(_spelled_cells(text, self.palette.ascii))
        return sum(self.measure(part) for part, _ in text)

    def first_that_fits(self, width: int, lines: Sequence[Line]) -> Line:
        """Or else the last."""
        return next((line for line in lines if self.measure(line) <= width), lines[-1])

    def shortened(self, name: str, room: int) -> str:
        return shortened(name, room, self.palette.ascii)

    def padded(self, text: str, width: int, right: bool = False) -> str:
        """Like `ljust` or `rjust`, but by columns."""
        padding = " " * (width - self.measure(text))
        return padding + text if right else text + padding

    def put(self, x: int, y: int, text: str, ink: Ink, right: int | None = None) -> int:
        """Write up to the column `right`, marking any cut; give the column that follows."""
        cells = _spelled_cells(text, self.palette.ascii)
        room = min(self.width, self.width if right is None else right) - x
        if room <= 0 or x < 0 or not 0 <= y < self.height:
            return x
        if not isinstance(cells, str):
            self.has_wide_characters = True
        if len(cells) > room:
            cells = [*cells[: room - 1], spelled("…", self.palette.ascii)]
        end = x + len(cells)
        self.characters[y][x:end] = cells
        self.inks[y][x:end] = [ink] * len(cells)
        return end

    def put_each(self, x: int, y: int, spans: list[Span]) -> None:
        """Like `write`, but quick for many short spans of tdtui's own narrow symbols."""
        texts = [text for text, _ in spans]
        if self.palette.ascii:
            texts = [spelled(text, True)[: len(text)] for text in texts]
        characters = "".join(texts)[: max(self.width - x, 0)]
        inks = [ink for text, ink in spans for _ in text][: len(characters)]
        if y < self.height:
            self.characters[y][x : x + len(inks)] = characters
            self.inks[y][x : x + len(inks)] = inks

    def paste(self, x: int, y: int, other: Canvas) -> None:
        width = min(other.width, max(self.width - x, 0))
        for row in range(min(other.height, self.height - y)):
            self.characters[y + row][x : x + width] = other.characters[row][:width]
            self.inks[y + row][x : x + width] = other.inks[row][:width]

    def part(self, area: Rect) -> Canvas:
        canvas = Canvas(area.width, area.height, self.palette)
        rows, columns = slice(area.y, area.bottom), slice(area.x, area.right)
        canvas.characters = [row[columns] for row in self.characters[rows]]
        canvas.inks = [row[columns] for row in self.inks[rows]]
        canvas.has_wide_characters = self.has_wide_characters
        return canvas

    def write(self, x: int, y: int, line: Iterable[Span], right: int | None = None) -> int:
        start, end = x, min(self.width, self.width if right is None else right)
        for text, ink in line:
            if start < x == end and text.strip():
                # The cut falls between two spans, and must be marked all the same.
                return self.put(x - 1, y, "…", ink)
            x = self.put(x, y, text, ink, right)
        return x

    def centre(self, area: Rect, y: int, text: str, ink: Ink) -> None:
        self.put(area.x + max(area.width - self.measure(text), 0) // 2, y, text, ink, area.right)

    def fill(self, area: Rect, ink: Ink, character: str = " ") -> None:
        x, right = max(area.x, 0), min(area.x + area.width, self.width)
        characters = [spelled(character, self.palette.ascii)] * (right - x)
        inks = [ink] * (right - x)
        if not inks:
            return
        for y in range(max(area.y, 0), min(area.bottom, self.height)):
            self.characters[y][x:right], self.inks[y][x:right] = characters, inks

    def is_blank(self, x: int, y: int, width: int) -> bool:
        return y < self.height and not "".join(self.characters[y][x : x + width]).strip()

    def wrap(self, line: Line, width: int, indent: int = 0) -> list[Line]:
        """Rich breaks the line. Rows after the first are indented."""
        if self.measure(line) <= width:
            return [line]
        # Each span's number stands in for its style, so that it finds its ink again afterwards.
        numbered = [(spelled(part, self.palette.ascii), str(n)) for n, (part, _) in enumerate(line)]
        rows: list[Line] = [
            [
                (row.plain[span.start : span.end], line[int(str(span.style))][1])
                for span in row.spans
            ]
            for row in Text.assemble(*numbered).wrap(_console(), max(width - indent, 2))
        ]
        return rows[:1] + [[(" " * indent, self.palette.text), *row] for row in rows[1:]]

    def paragraph(self, area: Rect, text: str, ink: Ink) -> int:
        """Give the number of rows used."""
        return self.lines(area, self.wrap([(text, ink)], area.width))

    def lines(self, area: Rect, lines: Sequence[Line]) -> int:
        shown = lines[: max(area.height, 0)]
        for row, line in enumerate(shown):
            self.write(area.x, area.y + row, line, area.right)
        return len(shown)

    def lines_in_the_middle(self, area: Rect, lines: Sequence[Line]) -> None:
        shown = lines[: max(area.height, 0)]
        for y, line in enumerate(shown, area.y + (area.height - len(shown)) // 2):
            self.write(area.x + max(area.width - self.measure(line), 0) // 2, y, line, area.right)

    def placeholder(self, area: Rect, text: str) -> None:
        """What stands in a panel that has nothing to show yet."""
        self.lines_in_the_middle(area, self.wrap([(text, self.palette.dim)], area.width - 2))

    def whole_characters(self, y: int) -> list[str]:
        """A row in which wide characters that were half drawn over have become spaces."""
        row = self.characters[y]
        if not self.has_wide_characters or (row[0] and cell_len("".join(row)) == self.width):
            return row
        wide = [cell_len(cell) == 2 for cell in row]

        def is_half(x: int) -> bool:
            if wide[x]:
                return row[x + 1 : x + 2] != [""]
            return row[x] == "" and (x == 0 or not wide[x - 1])

        return [" " if is_half(x) else cell for x, cell in enumerate(row)]

    def spans(self, y: int, start: int = 0, stop: int | None = None) -> Iterator[Span]:
        row = self.whole_characters(y)
        for ink, run in groupby(self.inks[y][start:stop]):
            length = len(list(run))
            yield "".join(row[start : start + length]), ink
            start += length

    def row_differs(self, other: Canvas, y: int) -> bool:
        return self.characters[y] != other.characters[y] or self.inks[y] != other.inks[y]

    def _whole_row(self, y: int) -> Iterator[tuple[int, int, int]]:
        """Terminals disagree on how wide an emoji is, so what follows one is placed afresh."""
        row = self.characters[y]
        ends = [x + 1 for x in range(1, self.width - 1) if not row[x] and len(row[x - 1]) > 1]
        for start, stop in pairwise([0, *ends, self.width]):
            yield y, start, stop

    def changes(self, earlier: Canvas | None) -> Iterator[tuple[int, int, int]]:
        """The row, first column and end column of each stretch that differs from `earlier`."""
        if earlier is not None and earlier.area != self.area:
            earlier = None
        for y, (characters, inks) in enumerate(zip(self.characters, self.inks, strict=True)):
            if earlier is None:
                yield from self._whole_row(y)
                continue
            if not self.row_differs(earlier, y):
                continue
            old_characters, old_inks = earlier.characters[y], earlier.inks[y]
            if "" in characters or "" in old_characters:
                yield from self._whole_row(y)
                continue
            differing = [
                x
                for x in range(self.width)
                if characters[x] != old_characters[x] or inks[x] != old_inks[x]
            ]
            start = last = differing[0]
            for x in differing:
                # To step over cells costs about as much as three of them, or one change of ink.
                if x - last > 4 or (x - last > 1 and inks[last + 1] != inks[last]):
                    yield y, start, last + 1
                    start = x
                last = x
            yield y, start, last + 1

    def text(self) -> str:
        return "\n".join("".join(self.whole_characters(y)).rstrip() for y in range(self.height))


def text_block(width: int, palette: Palette, lines: list[Line]) -> Canvas:
    ruler = Canvas(width, 0, palette)
    rows = [row for line in lines for row in ruler.wrap(line, width, indent=2)]
    canvas = Canvas(width, len(rows), palette)
    canvas.lines(canvas.area, rows)
    return canvas
