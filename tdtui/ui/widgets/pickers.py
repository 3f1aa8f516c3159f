"""Boxes with a text field that filters a list."""

from bisect import bisect_left
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tdtui.render.drawing.canvas import Canvas
from tdtui.ui.dialogs import Choice, Picker
from tdtui.ui.matching import completions, matches
from tdtui.ui.widgets.prompts import QuestionBox

_WIDEST_LABEL = 46
MOST_ROWS = 14


class FilterBox[P: Picker](QuestionBox[P]):
    """The focus stays in the text field, which passes these keys on to the list."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", priority=True),
        Binding("up,shift+tab", "move(-1)", priority=True),
        Binding("pagedown", "turn(1)", priority=True),
        Binding("pageup", "turn(-1)", priority=True),
    ]
    KEYS = "↑↓ choose, enter accepts, esc cancels"

    found: list[Choice]
    rows: int
    """Of the list, on the screen."""
    _filtered_by = ""

    @property
    def at(self) -> int:
        raise NotImplementedError

    def go_to(self, index: int) -> None:
        raise NotImplementedError

    def list_found(self) -> None:
        raise NotImplementedError

    def fill(self) -> Widget:
        field, dialog = super().fill(), self.dialog
        self.found, self._filtered_by = list(dialog.choices), ""
        self.list_found()
        values = [choice.value for choice in self.found]
        at = values.index(dialog.current) if dialog.current in values else 0
        self.go_to((at + dialog.offset) % len(values))
        self._filter()
        return field

    def _filter(self) -> None:
        if (typed := self.field.value.strip()) != self._filtered_by:
            suggested = self.dialog.suggest(typed) if typed else []
            fitting = completions if self.dialog.completes_choices else matches
            found = {c.value: c for c in (*suggested, *fitting(self.dialog.choices, typed))}
            self._filtered_by, earlier, self.found = typed, self.found, [*found.values()]
            if self.found != earlier:
                self.list_found()
            if self.found:
                self.go_to(0)

    def on_mount(self) -> None:
        # Sooner than `Input.Changed`, so that the text and the list go out in one frame.
        self.watch(self.field, "value", self._filter, init=False)

    def action_move(self, by: int) -> None:
        self._filter()
        if self.found:
            self.go_to((self.at + by) % len(self.found))

    def action_turn(self, pages: int) -> None:
        self._filter()
        if self.found:
            self.go_to(min(max(self.at + pages * self.rows, 0), len(self.found) - 1))

    def action_complete(self) -> None:
        if self.dialog.completes_paths and self.field.value:
            super().action_complete()
        elif self.dialog.completes_choices and self.found:
            self._type(self.found[self.at].value)
        else:
            self.action_move(1)

    def action_submit(self) -> None:
        self._filter()
        self.answer(self.found[self.at].value if self.found else self.field.value.strip())


class PickerBox(FilterBox[Picker]):
    def __init__(self) -> None:
        super().__init__()
        self._list = OptionList(markup=False)
        self._list.can_focus = False
        self._labels = 0
        self._places: list[int] = []
        """Of each choice in the list, which may have headings too."""

    def body(self) -> ComposeResult:
        yield self._list

    @property
    def at(self) -> int:
        return bisect_left(self._places, self._list.highlighted or 0)

    def go_to(self, index: int) -> None:
        self._list.highlighted = self._places[index]
        if index == 0:
            self._list.scroll_home(animate=False)

    def fill(self) -> Widget:
        ruler, choices = Canvas(0, 0, self.palette), self.dialog.choices
        self._labels = min(max(ruler.measure(choice.label) for choice in choices), _WIDEST_LABEL)
        return super().fill()

    def fit(self) -> None:
        ruler, choices = Canvas(0, 0, self.palette), self.dialog.choices
        about = max(ruler.measure(choice.about) for choice in choices)
        self.widen(max(self._labels + about + 10, 76))
        # Groups help most when all of them are in sight.
        headings = len({choice.group for choice in choices} - {""})
        wanted = len(choices) + headings if headings else min(len(choices), MOST_ROWS)
        self.rows = max(min(wanted, self.app.size.height - 8), 1)
        self._list.styles.height = self.rows

    def _row(self, choice: Choice) -> Content:
        mark = "●" if choice.value == self.dialog.current else " "
        label = self.text(f"{mark} {choice.label}").stylize("bold")
        gap = " " * max(self._labels + 4 - label.cell_length, 2)
        return label + gap + self.text(choice.about)

    def list_found(self) -> None:
        options, self._places, group = [], [], ""
        grouped = self.found == list(self.dialog.choices)
        for choice in self.found:
            if grouped and choice.group != group:
                group = choice.group
                options.append(Option(self.text(group), disabled=True))
            self._places.append(len(options))
            options.append(Option(self._row(choice)))
        self._list.set_options(options)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self.found[self._places.index(event.option_index)].value)
