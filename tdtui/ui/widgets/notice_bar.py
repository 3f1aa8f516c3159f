"""A notice, which lies over the foot of the lower panel until the next key.

It stays mounted, unlike one of Textual's toasts, which takes 25 ms to come or to go.
"""

from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.palette import Palette
from tdtui.ui.happenings import Notice
from tdtui.ui.widgets.painted import Painted

_MOST_ROWS = 6


class NoticeBar(Painted):
    def tell(self, palette: Palette, notice: Notice | None, width: int, above: int) -> None:
        """`above` is the rows that it must leave clear at the foot of the screen."""
        self.display = notice is not None
        if notice is None:
            return
        ink = palette.selected
        if notice.bad and palette.depth in ("truecolor", "256"):
            ink = palette.cliff._replace(fg=palette.text.fg).strong
        lines = Canvas(0, 0, palette).wrap([(notice.text, ink)], width - 2)[:_MOST_ROWS]
        self.styles.height, self.styles.offset = len(lines), (0, -above)

        def draw(canvas: Canvas) -> None:
            canvas.fill(canvas.area, ink)
            canvas.lines(canvas.area.inset(1), lines)

        self.show(palette, draw, unless_same=lines)
