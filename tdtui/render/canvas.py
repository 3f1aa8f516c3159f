"""A grid of characters to draw on. Whatever is put on it is text, never markup or escapes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from tdtui.render.glyphs import spelled
from tdtui.render.palette import Ink, Palette

Span = tuple[str, Ink]
Line = list[Span]
Click = tuple[str, object]
"""What a click asks for: the name of a command or of a kind of target, and which one."""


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

    def inset(self, across: int, down: int = 0) -> "Rect":
        return Rect(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def below(self, rows: int) -> "Rect":
        return Rect(self.x, self.y + rows, self.width, self.height - rows)

    def columns(self, count: int, gap: int = 0) -> list["Rect"]:
        """Equal parts. With a gap of −1 neighbours share a border."""
        edges = [self.x + (self.width + gap) * part // count for part in range(count + 1)]
        return [Rect(a, self.y, b - a - gap, self.height) for a, b in zip(edges, edges[1:])]  # noqa: B905, RUF007


def _cells(text: str) -> list[str]:
    """One item for each column: a wide character is followed by an empty one."""
    cells: list[str] = []
    for character in text:
        if (width := cell_len(character)) == 0 and cells:
            cells[-1 if cells[-1] else -2] += character
        cells += [character, ""][:width]
    return cells


class Canvas:
    def __init__(self, width: int, height: int, palette: Palette) -> None:
        self.width, self.height, self.palette = width, height, palette
        self.characters = [[" "] * width for _ in range(height)]
        self.inks = [[palette.text] * width for _ in range(height)]
        self.clicks: list[tuple[Rect, Click]] = []

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def measure(self, text: str | Line) -> int:
        if isinstance(text, str):
            return cell_len(spelled(text, self.palette.ascii))
        return sum(self.measure(part) for part, _ in text)

    def put(self, x: int, y: int, text: str, ink: Ink, right: int | None = None) -> int:
        """Write up to the column `right`, marking any cut; give the column that follows."""
        text = spelled(text, self.palette.ascii)
        cells: Sequence[str] = (
            text if text.isascii() or cell_len(text) == len(text) else _cells(text)
        )
        room = min(self.width, self.width if right is None else right) - x
        if room <= 0 or x < 0 or not 0 <= y < self.height:
            return x
        if len(cells) > room:
            cells = [*cells[: room - 1], spelled("…", self.palette.ascii)]
        end = x + len(cells)
        self.characters[y][x:end] = cells
        self.inks[y][x:end] = [ink] * len(cells)
        return end

    def put_each(self, x: int, y: int, spans: list[Span]) -> None:
        """Like `write`, but quick for many short spans of plain symbols."""
        ascii = self.palette.ascii
        characters = [c for text, _ in spans for c in spelled(text, ascii)[: len(text)]][
            : self.width - x
        ]
        inks = [ink for text, ink in spans for _ in text][: len(characters)]
        if y < self.height:
            self.characters[y][x : x + len(inks)], self.inks[y][x : x + len(inks)] = (
                characters,
                inks,
            )

    def write(self, x: int, y: int, line: Iterable[Span], right: int | None = None) -> int:
        for text, ink in line:
            x = self.put(x, y, text, ink, right)
        return x

    def centre(self, area: Rect, y: int, text: str, ink: Ink) -> None:
        self.put(area.x + max(area.width - self.measure(text), 0) // 2, y, text, ink, area.right)

    def fill(self, area: Rect, ink: Ink, character: str = " ") -> None:
        x, right = max(area.x, 0), min(area.x + area.width, self.width)
        characters, inks = (
            [spelled(character, self.palette.ascii)] * (right - x),
            [ink] * (right - x),
        )
        for y in range(max(area.y, 0), min(area.bottom, self.height)) if inks else ():
            self.characters[y][x:right], self.inks[y][x:right] = characters, inks

    def is_blank(self, x: int, y: int, width: int) -> bool:
        return y < self.height and not "".join(self.characters[y][x : x + width]).strip()

    def underlay(self, x: int, y: int, width: int, character: str, over: Ink, ink: Ink) -> None:
        """Draw in those cells of a stretch that hold only a space in the ink `over`."""
        for at in range(x, min(x + width, self.width)) if y < self.height else ():
            if self.characters[y][at] == " " and self.inks[y][at] == over:
                self.characters[y][at], self.inks[y][at] = (
                    spelled(character, self.palette.ascii),
                    ink,
                )

    def wrap(self, line: Line, width: int, indent: int = 0) -> list[Line]:
        """Break at spaces. A word that is longer than a row is broken anywhere."""
        if self.measure(line) <= width:
            return [line]
        rows: list[Line] = [[]]
        used, piece = 0, max(width - indent - 1, 1)
        for text, ink in line:
            words = spelled(text, self.palette.ascii).replace(" ", " \n").split("\n")
            for word in (w[at : at + piece] for w in words for at in range(0, len(w), piece)):
                if used + cell_len(word.rstrip()) > width:
                    rows.append([(" " * indent, ink)])
                    used = indent
                rows[-1].append((word[: max(width - used, 0)], ink))
                used += cell_len(word)
        return rows

    def paragraph(self, area: Rect, text: str, ink: Ink) -> int:
        """Give the number of rows used."""
        return self.lines(area, self.wrap([(text, ink)], area.width))

    def lines(self, area: Rect, lines: Sequence[Line]) -> int:
        shown = lines[: max(area.height, 0)]
        for row, line in enumerate(shown):
            self.write(area.x, area.y + row, line, area.right)
        return len(shown)

    def on_click(self, area: Rect, name: str, which: object = None) -> None:
        self.clicks.append((area, (name, which)))

    def clicked(self, x: int, y: int) -> tuple[Rect, Click] | None:
        hits = (
            c
            for c in reversed(self.clicks)
            if c[0].x <= x < c[0].right and c[0].y <= y < c[0].bottom
        )
        return next(hits, None)

    def _whole_characters(self, y: int) -> list[str]:
        """A row in which wide characters that were half drawn over have become spaces."""
        row = self.characters[y]
        if row[0] and cell_len("".join(row)) == self.width:
            return row
        wide = [cell_len(cell) == 2 for cell in row]
        return [
            " "
            if (wide[x] and row[x + 1 : x + 2] != [""]) or (not cell and not (x and wide[x - 1]))
            else cell
            for x, cell in enumerate(row)
        ]

    def spans(self, y: int, start: int = 0, stop: int | None = None) -> Iterator[Span]:
        row = self._whole_characters(y)
        for ink, run in groupby(self.inks[y][start:stop]):
            length = len(list(run))
            yield "".join(row[start : start + length]), ink
            start += length

    def changes(self, earlier: "Canvas | None") -> Iterator[tuple[int, int, int]]:
        """The row, first column and end column of each stretch that differs from `earlier`."""
        comparable = earlier is not None and earlier.area == self.area
        for y, (characters, inks) in enumerate(zip(self.characters, self.inks, strict=True)):
            if earlier is None or not comparable:
                yield y, 0, self.width
                continue
            old_characters, old_inks = earlier.characters[y], earlier.inks[y]
            if characters == old_characters and inks == old_inks:
                continue
            if "" in characters or "" in old_characters:
                yield y, 0, self.width
                continue
            differing = [
                x
                for x in range(self.width)
                if characters[x] != old_characters[x] or inks[x] != old_inks[x]
            ]
            start = last = differing[0]
            for x in differing:
                # Moving the cursor and setting colours costs about as much as this many cells.
                if x - last > 6:
                    yield y, start, last + 1
                    start = x
                last = x
            yield y, start, last + 1

    def text(self) -> str:
        return "\n".join("".join(self._whole_characters(y)).rstrip() for y in range(self.height))


def text_block(width: int, palette: Palette, lines: list[Line]) -> Canvas:
    ruler = Canvas(width, 0, palette)
    rows = [row for line in lines for row in ruler.wrap(line, width, indent=2)]
    canvas = Canvas(width, len(rows), palette)
    canvas.lines(canvas.area, rows)
    return canvas
