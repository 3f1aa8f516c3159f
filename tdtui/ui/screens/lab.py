"""The lab: a figure or a sweep, and a reading of the point that is chosen."""

from functools import partial

from textual import events
from textual.app import ComposeResult

from tdtui.lab.figures import FIGURES
from tdtui.render.charts.lab import draw_figure, draw_lab_line, draw_reading
from tdtui.render.chrome.banner import banner_rows, draw_banner
from tdtui.ui.actions.lab import choose_point, show_figure
from tdtui.ui.screens.base import SessionScreen
from tdtui.ui.session import Session
from tdtui.ui.widgets.bindings import bindings_of
from tdtui.ui.widgets.messages import Act
from tdtui.ui.widgets.painted import Painted, Panel
from tdtui.ui.widgets.tab_rule import TabRule


class _Figure(Painted):
    def on_click(self, event: events.Click) -> None:
        if (point := self.under(event)) is not None:
            self.post_message(Act(partial(choose_point, point=point)))


class LabScreen(SessionScreen):
    BINDINGS = bindings_of("lab", "tour", "all")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        lab = session.lab
        labels = {name: name for name in lab.names} | {
            n: f.tab for n, f in FIGURES.items() if f.tab
        }
        self._tabs = TabRule(labels, show_figure, session.palette.ascii)
        self._banner = Panel("banner")
        self._figure, self._reading = _Figure("figure"), Panel("reading")

    def body(self) -> ComposeResult:
        yield self._banner
        yield self._tabs
        yield self._figure
        yield self._reading

    def _show_banner(self, width: int, height: int) -> None:
        """A scene's words are about its own figure, and no other."""
        session, rows = self.session, 0
        place, banner = session.stepper.tour, session.stepper.banner()
        figure = place and place.scene.figure
        if banner and figure and figure.request.figure == session.lab.name:
            rows = banner_rows(session.palette, banner, width, height)
            self._banner.show(
                session.palette, partial(draw_banner, banner=banner), unless_same=banner
            )
        self._banner.display, self._banner.styles.height = bool(rows), rows

    def show_body(self, width: int, height: int) -> None:
        session, palette = self.session, self.session.palette
        scene = session.lab.scene()
        self.top_line.show(palette, partial(draw_lab_line, scene=scene, flags=session.flags))
        self._show_banner(width, height)
        self._tabs.show(palette, session.lab.name, room=width)
        self._figure.show(palette, partial(draw_figure, scene=scene))
        self._reading.show(palette, partial(draw_reading, scene=scene))
