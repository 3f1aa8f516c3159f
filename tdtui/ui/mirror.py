"""The whole screen as a canvas. The terminal, casts and screenshots are all fed from it."""

from collections.abc import Iterable
from copy import copy
from functools import cache

from textual.strip import Strip

from tdtui.render.drawing.canvas import Canvas, cells_of
from tdtui.render.drawing.glyphs import in_as_many_cells
from tdtui.render.drawing.output import repaint
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.ui.canvas_row import CanvasRow
from tdtui.ui.themes import ink_of, style_of


class Mirror:
    def __init__(self, palette: Palette) -> None:
        self.canvas = Canvas(0, 0, palette)
        self._sent: Canvas | None = None
        self.use(palette)

    def use(self, palette: Palette) -> None:
        self._palette = palette
        self._ink_of = cache(lambda style: ink_of(style, palette))
        self._as_shown = cache(lambda ink: self._ink_of(style_of(ink)))

    def _cells(self, strip: Strip) -> tuple[list[str], list[Ink], bool]:
        """And whether any character is wide."""
        if isinstance(strip, CanvasRow) and not strip.canvas.has_wide_characters:
            shown = map(self._as_shown, strip.canvas.inks[strip.y])
            return strip.canvas.characters[strip.y], list(shown), False
        characters: list[str] = []
        inks: list[Ink] = []
        wide = False
        for text, style, _ in strip:
            cells = cells_of(in_as_many_cells(text, self._palette.ascii))
            wide = wide or not isinstance(cells, str)
            characters += cells
            inks += [self._ink_of(style)] * len(cells)
        return characters, inks, wide

    def take(self, size: tuple[int, int], strips: Iterable[tuple[int, int, Strip]]) -> None:
        """Makes a new canvas, which shares the rows that have not changed with the last one."""
        if tuple(size) == (self.canvas.width, self.canvas.height):
            canvas = copy(self.canvas)
            canvas.characters, canvas.inks = [*canvas.characters], [*canvas.inks]
        else:
            canvas = Canvas(*size, self._palette)
        for x, y, strip in strips:
            characters, inks, wide = self._cells(strip)
            canvas.has_wide_characters |= wide
            if y < canvas.height:
                end, width = x + len(inks), canvas.width
                row, row_inks = canvas.characters[y], canvas.inks[y]
                canvas.characters[y] = (row[:x] + characters + row[end:])[:width]
                canvas.inks[y] = (row_inks[:x] + inks + row_inks[end:])[:width]
        self.canvas = canvas

    def forget_what_was_sent(self) -> None:
        self._sent = None

    def changes(self) -> str:
        """What brings the terminal up to date."""
        output, self._sent = repaint(self.canvas, self._sent), self.canvas
        return output
