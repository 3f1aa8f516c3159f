"""A row of tabs that stands in a rule.

These are Textual's `Tab` without its `Tabs`, whose five containers and underline cost a tenth of
the first frame, and are of no use in one row.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from textual.content import Content
from textual.widgets import Tab

from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.drawing.glyphs import spelled
from tdtui.render.drawing.palette import Palette
from tdtui.ui.session import Session
from tdtui.ui.widgets.messages import Act
from tdtui.ui.widgets.painted import Painted
from tdtui.ui.widgets.quick import Stack, Steady

Choose = Callable[[Session, str], object]


class SteadyTab(Tab, Steady):
    pass


def _draw_rule(canvas: Canvas, asides: Sequence[Line]) -> None:
    """With as many of the asides as fit, at its right end."""
    canvas.fill(canvas.area, canvas.palette.line, "─")
    shown: Line = []
    for aside in asides:
        if canvas.measure(shown + aside) < canvas.width:
            shown += aside
    canvas.write(canvas.width - canvas.measure(shown) - 1, 0, shown)


class TabRule(Stack):
    """The session decides which tab is active, so a click only asks it to `choose`."""

    def __init__(self, labels: Mapping[str, str], choose: Choose, ascii: bool) -> None:
        self._tabs = {name: SteadyTab(Content(spelled(labels[name], ascii))) for name in labels}
        self._rule, self._choose = Painted(), choose
        super().__init__(*self._tabs.values(), self._rule)
        self._state: object = None

    def on_tab_clicked(self, event: Tab.Clicked) -> None:
        name = next(name for name, tab in self._tabs.items() if tab is event.tab)
        self.post_message(Act(lambda session: self._choose(session, name)))

    def show(
        self,
        palette: Palette,
        active: str,
        unsuited: Collection[str] = (),
        asides: Sequence[Line] = (),
        room: int | None = None,
        hidden: Collection[str] = (),
        kept: Collection[str] = (),
    ) -> None:
        """Tabs that do not fit in `room` give way, from the last, to the active and the `kept`."""
        if (active, unsuited, room, hidden, kept) != self._state:
            self._state = active, unsuited, room, hidden, kept
            widths = {
                name: tab.label.cell_length + 2
                for name, tab in self._tabs.items()
                if name in (active, *kept) or name not in hidden
            }
            for name in reversed([*widths]):
                if room is not None and name not in (active, *kept) and sum(widths.values()) > room:
                    del widths[name]
            for name, tab in self._tabs.items():
                tab.display = name in widths
                tab.set_class(name == active, "-active")
                tab.set_class(name in unsuited, "-unsuited")
        self._rule.show(palette, partial(_draw_rule, asides=asides), unless_same=asides)
