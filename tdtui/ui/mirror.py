"""The whole screen as a canvas. The terminal, casts and screenshots are all fed from it."""

from collections.abc import Iterable
from copy import copy

from rich.style import Style
from textual.strip import Strip

from tdtui.render.canvas import Canvas, cells_of
from tdtui.render.glyphs import in_as_many_cells
from tdtui.render.output import repaint
from tdtui.render.palette import Ink, Palette
from tdtui.ui.themes import ink_of


class Mirror:
    def __init__(self, palette: Palette) -> None:
        self.canvas = Canvas(0, 0, palette)
        self._sent: Canvas | None = None
        self._palette = palette
        self._inks: dict[Style | None, Ink] = {}

    def use(self, palette: Palette) -> None:
        self._palette, self._inks = palette, {}

    def take(self, size: tuple[int, int], strips: Iterable[tuple[int, int, Strip]]) -> None:
        """Makes a new canvas, which shares the rows that have not changed with the last one."""
        palette, known = self._palette, self._inks
        if tuple(size) == (self.canvas.width, self.canvas.height):
            canvas = copy(self.canvas)
            canvas.characters, canvas.inks = [*canvas.characters], [*canvas.inks]
        else:
            canvas = Canvas(*size, palette)
        for x, y, strip in strips:
            characters: list[str] = []
            inks: list[Ink] = []
            for text, style, _ in strip:
                if (ink := known.get(style)) is None:
                    ink = known[style] = ink_of(style, palette)
                cells = cells_of(in_as_many_cells(text, palette.ascii))
                if not isinstance(cells, str):
                    canvas.has_wide_characters = True
                characters += cells
                inks += [ink] * len(cells)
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
