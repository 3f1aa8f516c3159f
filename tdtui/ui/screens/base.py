"""What the two screens share: a top line, a footer, and a layer for dialogs."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.strip import Strip

from tdtui.render.chrome.footer import footer_lines
from tdtui.render.drawing.canvas import Canvas
from tdtui.render.layout import MIN_SIZE
from tdtui.ui.commands import hints
from tdtui.ui.dialogs import Card, Dialog, Page, Picker, Slider, Table
from tdtui.ui.session import Session
from tdtui.ui.terminal import TerminalScreen
from tdtui.ui.widgets.box import Box
from tdtui.ui.widgets.messages import Outdated
from tdtui.ui.widgets.notice_bar import NoticeBar
from tdtui.ui.widgets.painted import Painted
from tdtui.ui.widgets.quick import Stack

_DIALOG_STYLES = Path(__file__).parents[1] / "dialogs.tcss"


def _box_class(dialog: Dialog) -> Callable[[], Box[Any]]:
    """Each is imported when it is first needed: the first frame need not wait for them."""
    if isinstance(dialog, Page):
        from tdtui.ui.widgets.page_box import PageBox

        return PageBox
    if isinstance(dialog, Table):
        from tdtui.ui.widgets.table_box import TableBox

        return TableBox
    if isinstance(dialog, Picker):
        from tdtui.ui.widgets.pickers import PickerBox

        return PickerBox
    from tdtui.ui.widgets.prompts import CardBox, PromptBox, SliderBox

    if isinstance(dialog, Card):
        return CardBox
    return SliderBox if isinstance(dialog, Slider) else PromptBox


@lru_cache(maxsize=1)
def _paper(width: int, height: int) -> list[Strip]:
    """No colours, which the mirror takes for the palette's own. Each row remembers its cuts."""
    return [Strip([Segment(" " * width, Style())], width) for _ in range(height)]


def _draw_too_small(canvas: Canvas) -> None:
    canvas.placeholder(
        canvas.area,
        f"tdtui needs a terminal of at least {MIN_SIZE[0]}×{MIN_SIZE[1]}; this one is "
        f"{canvas.width}×{canvas.height}. Make it larger, or press q to quit.",
    )


class SessionScreen(TerminalScreen):
    AUTO_FOCUS = ""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.top_line = Painted("top-line")
        self._page, self._footer = Stack(id="page"), Painted("footer")
        self._notice, self._too_small = NoticeBar(), Painted("too-small")
        self._boxes: dict[object, Box[Any]] = {}
        self._hints: object = None
        self._has_been_shown = False

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show_body(self, width: int, height: int) -> None:
        """`height` is what the top line and the footer leave."""
        raise NotImplementedError

    @property
    def rows_below(self) -> int:
        """Those above the footer that a notice must leave clear."""
        return 1

    def restore_focus(self) -> None:
        self.set_focus(None)

    def compose(self) -> ComposeResult:
        with self._page:
            yield self.top_line
            yield from self.body()
            yield self._footer
        yield self._notice
        yield self._too_small

    def render_lines(self, crop: Region) -> list[Strip]:
        return _paper(crop.width, crop.height)

    def on_mount(self) -> None:
        self.show()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Styles were applied as the widgets were mounted, a moment ago."""
        event.refresh_styles = self._has_been_shown
        self._has_been_shown = True
        self.post_message(Outdated())

    def on_resize(self) -> None:
        if self.box is not None:
            self.box.fit()
        self.post_message(Outdated())

    @property
    def box(self) -> Box[Any] | None:
        """The one that is open."""
        return next((box for box in self._boxes.values() if box.display), None)

    @property
    def overlaid(self) -> bool:
        return self._notice.display or self.box is not None

    async def open(self, dialog: Dialog) -> None:
        kind = _box_class(dialog)
        if kind not in self._boxes:
            if not self.app.stylesheet.has_source(str(_DIALOG_STYLES)):
                self.app.stylesheet.read(_DIALOG_STYLES)
                self.app.stylesheet.parse()
            self._boxes[kind] = kind()
            await self.mount(self._boxes[kind])
        self._boxes[kind].open(dialog, self.session.palette)

    def _show_footer(self, width: int) -> int:
        """Gives its rows. Where the keys are unlike the usual ones, it may take two."""
        session = self.session
        most = 2 if session.page == "lab" or session.stepper.mode == "edit" else 1
        source = hints(session), session.keys_on_show, most
        if (width, session.palette, source) != self._hints:
            self._hints = width, session.palette, source
            self._footer_lines = lines = footer_lines(Canvas(width, 0, session.palette), *source)
            self._footer.styles.height = len(lines)

            def draw(canvas: Canvas) -> None:
                canvas.lines(canvas.area.inset(1), lines)

            self._footer.show(session.palette, draw)
        return len(self._footer_lines)

    def show(self) -> None:
        """Bring every widget up to date with the session."""
        width, height = self.app.size
        fits = width >= MIN_SIZE[0] and height >= MIN_SIZE[1]
        self._page.display, self._too_small.display = fits, not fits
        if fits:
            footer = self._show_footer(width)
            self.show_body(width, height - 1 - footer)
            self._notice.tell(
                self.session.palette, self.session.latest_notice(), width, footer + self.rows_below
            )
        else:
            self._notice.display = False
            self._too_small.show(self.session.palette, _draw_too_small)
