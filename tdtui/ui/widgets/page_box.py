"""A page of text that scrolls."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.ui.canvas_row import CanvasRow
from tdtui.ui.dialogs import Page
from tdtui.ui.widgets.box import Box

_WIDEST, _NARROWEST = 150, 50
_SCROLLING = ("up", "down", "pageup", "pagedown", "home", "end", "space")


class PageLines(ScrollView, can_focus=True):
    """Draws only the lines in sight, since a step may have thousands."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "page_down")]
    lines: list[Line]
    ruler: Canvas

    def show(self, ruler: Canvas, lines: list[Line]) -> None:
        self.ruler, self.lines = ruler, lines
        self.virtual_size = Size(1, len(lines))
        self.refresh()

    def action_scroll_home(self) -> None:
        self.scroll_to(y=0, animate=False, immediate=True)

    def render_line(self, y: int) -> Strip:
        row, at = Canvas(self.size.width, 1, self.ruler.palette), y + self.scroll_offset.y
        row.lines(row.area, self.lines[at : at + 1])
        return CanvasRow(row, 0)


class PageBox(Box[Page]):
    KEYS = "↑↓ and space scroll, esc closes"

    def __init__(self) -> None:
        super().__init__()
        self._page = PageLines()

    def compose(self) -> ComposeResult:
        yield self._page

    def fill(self) -> Widget:
        self._page.scroll_to(y=0, animate=False, immediate=True)
        return self._page

    def fit(self) -> None:
        size = self.app.size
        ruler = Canvas(max(min(size.width - 5, _WIDEST), 4), 0, self.palette)
        lines = [
            row for line in self.dialog.lines(ruler) for row in ruler.wrap(line, ruler.width, 2)
        ]
        self.widen(max(_NARROWEST, *map(ruler.measure, lines)) + 5)
        self._page.styles.height = max(min(len(lines), size.height - 4), 1)
        self._page.show(ruler, lines)

    def on_key(self, event: events.Key) -> None:
        """Any key that does not scroll closes the page, and does nothing else."""
        if event.key not in (*_SCROLLING, "ctrl+l", "ctrl+z"):
            event.stop()
            self.close()
