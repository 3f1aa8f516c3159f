"""A box on the dialog layer. A screen mounts each kind once, and then shows and hides it."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from tdtui.render.drawing.glyphs import spelled
from tdtui.render.drawing.palette import Palette
from tdtui.ui.dialogs import Dialog


class Box[D: Dialog](Widget):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", priority=True)]
    KEYS = ""
    """Named on its lower border."""

    dialog: D
    palette: Palette

    def open(self, dialog: D, palette: Palette) -> None:
        self.dialog, self.palette = dialog, palette
        self.border_title, self.border_subtitle = self.text(dialog.title), self.text(self.KEYS)
        self.display = True
        self.screen.set_focus(self.fill(), scroll_visible=False)
        self.fit()

    def fit(self) -> None:
        """Take a size that suits the screen's, which may have changed."""

    def fill(self) -> Widget:
        """Show `dialog`, and give the widget that is to have the focus."""
        raise NotImplementedError

    def widen(self, width: int) -> None:
        """A sliver of the screen beside a box would only be clutter."""
        most = self.app.size.width
        self.styles.width = width if width < most - 10 else most

    def text(self, text: str) -> Content:
        return Content(spelled(text, self.palette.ascii))

    def is_under(self, event: events.MouseEvent) -> bool:
        return self.region.contains(*event.screen_offset)

    def close(self) -> None:
        self.display = False

    def action_close(self) -> None:
        self.close()
