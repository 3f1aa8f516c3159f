"""Widgets that show what a painter in `render/` draws."""

from typing import Any

import numpy as np
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tdtui.render.drawing.canvas import Canvas, Heading
from tdtui.render.drawing.captions import justified
from tdtui.render.drawing.palette import Palette
from tdtui.render.stepper import Painter
from tdtui.ui.canvas_row import CanvasRow
from tdtui.ui.widgets.messages import DrawingFailed
from tdtui.ui.widgets.quick import Steady


class Painted(Steady, inherit_css=False):
    """Only the rows that have changed are handed to Textual again."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.set_reactive(Widget.auto_links, False)
        self._source: tuple[Palette, Painter] | None = None
        self._canvas: Canvas | None = None
        self._inputs: object = None
        self._strips: dict[int, Strip] = {}
        self._border: Canvas | None = None

    def show(
        self, palette: Palette, painter: Painter, resizing: bool = False, unless_same: object = None
    ) -> None:
        """While the screen is `resizing` its panels, painting waits for the new size.

        A panel that seldom changes gives all that it depends on, as `unless_same`.
        """
        self._source, earlier = (palette, painter), self._canvas
        same, self._inputs = unless_same is not None and unless_same == self._inputs, unless_same
        if resizing or earlier is None or earlier.palette is not palette:
            self._canvas = None
            self.refresh()
        elif not same:
            canvas = self._paint(earlier.width, earlier.height)
            if rows := [y for y in range(canvas.height) if canvas.row_differs(earlier, y)]:
                for y in rows:
                    self._strips.pop(y, None)
                self.refresh(Region(0, rows[0], canvas.width, rows[-1] + 1 - rows[0]))

    def _paint(self, width: int, height: int) -> Canvas:
        assert self._source is not None
        palette, painter = self._source
        self._canvas = canvas = Canvas(width, height, palette)
        heading = None
        if canvas.width and canvas.height:
            try:
                with np.errstate(all="ignore"):
                    heading = painter(canvas)
            except Exception as error:  # It would come back at every resume, and lock the journal.
                canvas.fill(canvas.area, palette.text)
                canvas.placeholder(canvas.area, "tdtui failed to draw this. The run is safe.")
                self.post_message(DrawingFailed(error))
        self.head(canvas, heading)
        return canvas

    def head(self, canvas: Canvas, heading: Heading | None) -> None:
        """What to do with a painter's heading."""

    def render_lines(self, crop: Region) -> list[Strip]:
        """A canvas has all its colours, so nothing goes by way of Textual's styles."""
        canvas, top = self._canvas, self.gutter.top
        width, height = self.outer_size.width, max(self.outer_size.height - top, 0)
        if self._source and (canvas is None or (canvas.width, canvas.height) != (width, height)):
            self._paint(width, height)
            self._strips.clear()
        border = Strip.blank(width) if self._border is None else CanvasRow(self._border, 0)
        rows = [self.render_line(y - top) if y >= top else border for y in crop.line_range]
        if crop.width < width:
            rows = [strip.crop(crop.x, crop.right) for strip in rows]
        return rows

    def render_line(self, y: int) -> Strip:
        canvas = self._canvas
        if canvas is None or y >= canvas.height:
            return Strip.blank(self.outer_size.width, self.rich_style)
        if y not in self._strips:
            self._strips[y] = CanvasRow(canvas, y)
        return self._strips[y]

    def under(self, event: events.MouseEvent) -> Any:
        """What the painter says is under the pointer."""
        x, y = event.get_content_offset_capture(self)
        return None if self._canvas is None else self._canvas.locate(x, y)


class Panel(Painted):
    """Its heading stands in its top border.

    Most change with every step, and `border_title` would take up to a tenth of a key's time.
    """

    def head(self, canvas: Canvas, heading: Heading | None) -> None:
        palette, earlier = canvas.palette, self._border
        self._border = border = Canvas(canvas.width, 1, palette)
        ink = palette.accent._replace(bold=False) if self.has_class("-open") else palette.line
        border.fill(border.area, ink, "─")
        if heading is not None:
            space = " " if heading.title else "─", palette.line
            title = justified(canvas, heading, canvas.width - 6, "─")
            end = border.write(1, 0, [space, *title], canvas.width - 2)
            border.write(end, 0, [space])
        if earlier is not None and border.row_differs(earlier, 0):
            self.refresh(Region(0, -1, canvas.width, 1))
