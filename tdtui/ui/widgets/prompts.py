"""Boxes with a text field."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Static

from tdtui.base.checks import InputError
from tdtui.render.drawing.glyphs import spelled
from tdtui.ui.dialogs import Card, Prompt, Slider, TextDialog
from tdtui.ui.paths import completed
from tdtui.ui.session import Session
from tdtui.ui.themes import content_of
from tdtui.ui.widgets.box import Box
from tdtui.ui.widgets.messages import Act

_MOST_PASTED = 1000
"""More than a scene's text may have, so that one which was cut is refused."""


class _Paths(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        return completed(value)


class Field(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("alt+b", "cursor_left_word"),
        Binding("alt+f", "cursor_right_word"),
        Binding("alt+d", "delete_right_word"),
        Binding("alt+backspace", "delete_left_word"),
    ]

    def on_paste(self, event: events.Paste) -> None:
        event.text = " ".join(event.text.strip()[:_MOST_PASTED].splitlines())


class QuestionBox[Q: TextDialog](Box[Q]):
    """Its keys have priority, so that they are done with before the key behind them comes."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("tab", "complete", priority=True),
    ]
    KEYS = "enter accepts, esc cancels"

    def __init__(self) -> None:
        super().__init__()
        self.field = Field(select_on_focus=False)
        self.field.cursor_blink = False
        self._error = Static(classes="error")
        self._refused: str | None = None

    def body(self) -> ComposeResult:
        """What comes between the text field and an error."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield self.field
        yield from self.body()
        yield self._error

    def fill(self) -> Widget:
        dialog, field = self.dialog, self.field
        field.placeholder = spelled(dialog.hint, self.palette.ascii)
        field.suggester = None
        if dialog.completes_paths:
            field.suggester = _Paths(use_cache=False, case_sensitive=True)
        self._type(dialog.typed)
        self._error.display = False
        return field

    def _type(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def action_complete(self) -> None:
        if self.dialog.completes_paths and self.field.value:
            self._type(completed(self.field.value))

    def on_input_changed(self) -> None:
        if self.field.value != self._refused:
            self._error.display = False

    def action_submit(self) -> None:
        self.answer(self.field.value.strip())

    def answer(self, text: str) -> None:
        dialog = self.dialog

        def accept(_: Session) -> object:
            try:
                following = dialog.accept(text)
            except InputError as error:
                self._refused, self._error.display = self.field.value, True
                self._error.update(self.text(str(error)))
                return None
            self.close()
            return following

        self.post_message(Act(accept))


class PromptBox(QuestionBox[Prompt]):
    def __init__(self) -> None:
        super().__init__()
        self._about = Static(classes="about")

    def body(self) -> ComposeResult:
        yield self._about

    def fill(self) -> Widget:
        self._about.update(self.text(self.dialog.about))
        return super().fill()

    def fit(self) -> None:
        self.widen(76)


class SliderBox(QuestionBox[Slider]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,down", "nudge(-1)", priority=True),
        Binding("right,up", "nudge(1)", priority=True),
    ]
    KEYS = "← → slide, enter done"

    def __init__(self) -> None:
        super().__init__()
        self._scale = Static()

    def body(self) -> ComposeResult:
        yield self._scale

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Once something is typed, the arrows move in the text."""
        return action != "nudge" or not self.field.value

    def _show_scale(self) -> None:
        self._scale.update(content_of(self.dialog.scale(self.palette), self.palette), layout=False)

    def fill(self) -> Widget:
        self._show_scale()
        return super().fill()

    def action_nudge(self, by: int) -> None:
        def nudge(_: Session) -> None:
            self.dialog.nudge(by)
            self._show_scale()

        self.post_message(Act(nudge))

    def action_submit(self) -> None:
        if self.field.value.strip():
            super().action_submit()
        else:
            self.close()


class CardBox(QuestionBox[Card]):
    def __init__(self) -> None:
        super().__init__()
        self._lines = Static()

    def compose(self) -> ComposeResult:
        yield self._lines
        yield self.field
        yield self._error

    def fill(self) -> Widget:
        dialog, palette = self.dialog, self.palette
        self._lines.update(
            Content("\n").join(content_of(line, palette) for line in dialog.lines(palette))
        )
        self.border_subtitle = self.text(dialog.keys)
        # It keeps the focus, and so the keys.
        self.field.styles.height = 1 if dialog.hint else 0
        return super().fill()
