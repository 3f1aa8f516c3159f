"""The stepper's panels, and what the mouse does on each."""

from functools import partial

from textual import events

from tdtui.render.chrome.settings import Spot
from tdtui.render.drawing.tables import ClickedRow
from tdtui.ui import commands
from tdtui.ui.actions import asking_why, choosing, looking, moving
from tdtui.ui.widgets.bindings import bindings_of
from tdtui.ui.widgets.messages import Act
from tdtui.ui.widgets.painted import Painted, Panel


def _zoom_on_double_click(widget: Painted, event: events.Click, panel: str) -> bool:
    if event.chain == 2:
        widget.post_message(Act(partial(looking.toggle_zoom, panel=panel)))
    return event.chain == 2


class WorldView(Painted):
    FOCUS_ON_CLICK = False

    def on_click(self, event: events.Click) -> None:
        state = self.under(event)
        if not _zoom_on_double_click(self, event, "world") and state is not None:
            self.post_message(Act(partial(looking.put_cursor, state=state)))


class StepPanel(Panel):
    def on_click(self, event: events.Click) -> None:
        _zoom_on_double_click(self, event, "step")


class LowerPart(Painted, can_focus=True):
    FOCUS_ON_CLICK = False

    def on_click(self, event: events.Click) -> None:
        under = self.under(event)
        if isinstance(under, ClickedRow):
            choose = partial(asking_why.choose_row, number=under.number)
            self.post_message(Act(choose if event.chain == 1 else asking_why.go_there))
        elif not _zoom_on_double_click(self, event, "lower") and under and event.chain == 1:
            self.post_message(Act(partial(moving.to_episode, episode=under)))

    def _scroll(self, event: events.MouseEvent, key: str) -> None:
        if isinstance(self.under(event), ClickedRow):
            self.post_message(Act(partial(asking_why.move, key=key)))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(event, "up")

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(event, "down")


class Chooser(Painted, can_focus=True):
    """Names the algorithm or the world, and opens its list."""

    BINDINGS = bindings_of("algorithms", "worlds")

    def on_click(self) -> None:
        self.post_message(Act(partial(commands.run, name=str(self.id).removesuffix("s"))))


class SettingsPanel(Panel, can_focus=True):
    BINDINGS = bindings_of("settings")
    _dragged: int | None = None
    """The row whose slider is held."""

    def on_mouse_down(self, event: events.MouseDown) -> None:
        spot: Spot | None = self.under(event)
        if spot is not None:
            self._dragged = None if spot.share is None else spot.row
            self.post_message(Act(partial(choosing.touch_setting, spot=spot)))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        spot: Spot | None = self.under(event)
        if event.button and spot is not None and spot.row == self._dragged:
            self.post_message(Act(partial(choosing.drag_setting, spot=spot)))

    def on_mouse_up(self) -> None:
        self._dragged = None


class TimelineBar(Painted):
    def _scrub(self, event: events.MouseEvent) -> None:
        if (step := self.under(event)) is not None:
            self.post_message(Act(partial(moving.scrub_to, step=step)))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if "@click" not in event.style.meta:
            self.capture_mouse()
            self._scrub(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._scrub(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Act(partial(moving.scrub_by, notches=-1)))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(Act(partial(moving.scrub_by, notches=1)))
