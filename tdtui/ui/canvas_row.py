"""A row of a canvas, in the form that Textual passes around."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.segment import Segment
from textual.strip import Strip

from tdtui.render.drawing.canvas import Canvas
from tdtui.ui.themes import style_of


class CanvasRow(Strip):
    """Most rows reach the mirror uncut, and it reads their cells. So segments are made on demand."""

    def __init__(self, canvas: Canvas, y: int) -> None:
        self.canvas, self.y = canvas, y

    def __getattr__(self, name: str) -> Any:
        """Python asks this only for what is missing: here, all that `Strip.__init__` sets."""
        segments = [Segment(text, style_of(ink)) for text, ink in self.canvas.spans(self.y)]
        super().__init__(segments, self.canvas.width)
        return super().__getattribute__(name)

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        cuts = list(cuts)
        return [self] if cuts == [self.canvas.width] else super().divide(cuts)
