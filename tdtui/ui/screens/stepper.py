"""The stepper: a world, the step just taken, and a lower panel, with a sidebar if there is room."""

from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from tdtui.render import stepper as paint
from tdtui.render.chrome.banner import banner_rows, draw_banner
from tdtui.render.chrome.settings import draw_settings, settings_line
from tdtui.render.chrome.sidebar import draw_choice, draw_key, key_lines
from tdtui.render.chrome.timeline import draw_timeline
from tdtui.render.chrome.top_line import draw_run_line
from tdtui.render.chrome.what_if import draw_what_if
from tdtui.render.layout import Rows, share_rows, sidebar_width
from tdtui.render.lower_panels import LOWER_PANELS, own_panels
from tdtui.render.panels.inspector import draw_inspector
from tdtui.render.scene import Scene, shown_settings
from tdtui.render.world.views import GRID_VIEWS
from tdtui.ui.actions import looking
from tdtui.ui.screens.base import SessionScreen
from tdtui.ui.session import Session
from tdtui.ui.widgets.bindings import bindings_of
from tdtui.ui.widgets.painted import Painted, Panel
from tdtui.ui.widgets.panels import (
    Chooser,
    LowerPart,
    SettingsPanel,
    StepPanel,
    TimelineBar,
    WorldView,
)
from tdtui.ui.widgets.quick import Stack
from tdtui.ui.widgets.tab_rule import TabRule

_ABOUT_ROWS = 2
"""Under the sidebar's settings, for what the chosen one does."""
_ZOOM_HINT = 9
"""Columns."""
_FOR_THE_REST = 16
"""Rows. The key to the marks shows only if it leaves these, mostly for the inspector."""


class StepperScreen(SessionScreen):
    BINDINGS = bindings_of("why", "what-if", "edit", "drive", "tour", "stepper", "all")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        ascii = session.palette.ascii
        views = {name: view.label for name, view in GRID_VIEWS.items()}
        panels = {name: f"{panel.key} {panel.label}" for name, panel in LOWER_PANELS.items()}
        self._view_tabs = TabRule(views, looking.use_view, ascii)
        self._panel_tabs = TabRule(panels, looking.use_panel, ascii)
        self._worlds, self._steps = [WorldView(), WorldView()], [StepPanel(), StepPanel()]
        self._parts = [LowerPart(), LowerPart()]
        self._world_box = Stack(*self._worlds, id="grid")
        self._step_box = Stack(*self._steps, id="step")
        self._lower_box = Stack(*self._parts, id="lower", classes="-abreast")
        self._world_box.can_focus = self._step_box.can_focus = True
        self._banner, self._timeline = Panel("banner"), TimelineBar()
        self._settings, self._drawer = SettingsPanel("settings"), SettingsPanel("drawer")
        self._choosers = [Chooser("algorithms"), Chooser("worlds")]
        self._inspector, self._key = Panel("inspector"), Panel("key")
        self._sidebar = Stack(
            self._settings, *self._choosers, self._inspector, self._key, id="sidebar"
        )
        self._what_if = Painted("what-if")
        self._what_if.can_focus = True
        self._arranged: object = None

    def body(self) -> ComposeResult:
        main = Stack(
            self._banner,
            self._view_tabs,
            self._world_box,
            self._step_box,
            self._panel_tabs,
            self._lower_box,
            self._drawer,
            id="main",
        )
        yield Stack(self._sidebar, main, id="body")
        yield self._timeline
        yield self._what_if

    @property
    def _focusable(self) -> dict[str, Widget]:
        """By the names that a journal knows them by."""
        widgets: dict[str, Widget] = {"settings": self._drawer}
        if self._sidebar.display:
            widgets = {
                "settings": self._settings,
                **{str(each.id): each for each in self._choosers},
            }
        widgets["grid"] = self._world_box
        display = self.session.stepper.display
        if display.panel == "why" and self._lower_box.display:
            widgets["why"] = self._parts[0]
        elif display.focus == "why":
            # Textual takes the focus from a hidden widget, and the list would lose its keys.
            widgets["why"] = self._step_box
        if self.session.stepper.sitting.branch.what_if is not None:
            widgets["what-if"] = self._what_if
        return widgets

    @property
    def focus_chain(self) -> list[Widget]:
        """The step comes last, and stands for no panel in particular."""
        return list(dict.fromkeys([*self._focusable.values(), self._step_box]))

    def watch_focused(self, focused: Widget | None) -> None:
        names = {widget: name for name, widget in self._focusable.items()}
        # On a screen that is too small, the focus only flees from what is hidden.
        if self._page.display and (focused in names or focused is self._step_box):
            looking.note_focus(self.session, names.get(focused, ""))

    @property
    def rows_below(self) -> int:
        return 2 if self._what_if.display else 1

    def restore_focus(self) -> None:
        widget = self._focusable.get(self.session.stepper.display.focus, self._step_box)
        self.set_focus(widget, scroll_visible=False)

    def _show(self, widget: Painted, painter: paint.Painter, unless_same: object = None) -> None:
        widget.show(self.session.palette, painter, unless_same=unless_same)

    def _arrange(self, scene: Scene, rows: Rows, side: int, banner: int, parts: int) -> None:
        zoom, learners = scene.display.zoom, len(scene.views)
        drawer_open = scene.display.focus == "settings" and not side
        self._sidebar.display, self._sidebar.styles.width = bool(side), max(side - 1, 0)
        self._banner.display, self._banner.styles.height = bool(banner), banner
        self._drawer.set_class(drawer_open, "-open")
        self._view_tabs.display = zoom in ("", "world")
        self._panel_tabs.display = zoom in ("", "lower") and not drawer_open
        self._lower_box.display = bool(rows.lower) and not drawer_open
        self._parts[1].display = parts > 1
        for box, widgets, each, abreast in (
            (self._world_box, self._worlds, rows.world, rows.worlds_abreast),
            (self._step_box, self._steps, rows.step, rows.steps_abreast),
        ):
            box.styles.height = each if abreast else each * learners
            box.set_class(abreast, "-abreast")
            for index, widget in enumerate(widgets):
                widget.display, widget.styles.height = index < learners and each > 0, each

    def _show_sidebar(self, scene: Scene) -> None:
        settings = 1 + len(shown_settings(scene.world, scene.settings)) + _ABOUT_ROWS
        marks = key_lines(self.session.palette, scene)
        key = 1 + len(marks)
        self._key.display = self.app.size.height - settings - key >= _FOR_THE_REST
        self._settings.styles.height, self._key.styles.height = settings, key
        inputs = scene.setup, scene.display.learner, scene.display.focus, scene.display.row
        self._show(self._settings, partial(draw_settings, scene=scene), inputs)
        for chooser, name in zip(self._choosers, ("algorithm", "world"), strict=True):
            self._show(chooser, partial(draw_choice, scene=scene, name=name), inputs)
        self._show(self._inspector, lambda canvas: draw_inspector(canvas, canvas.area, scene))
        self._show(self._key, partial(draw_key, scene=scene), marks)

    def _show_tabs(self, scene: Scene, side: int) -> None:
        palette, display = self.session.palette, scene.display
        settings = [] if side else settings_line(palette, scene)
        unsuited = GRID_VIEWS.keys() - set(self.session.stepper.grid_views)
        unlisted = {name for name in unsuited if not GRID_VIEWS[name].always_listed}
        self._view_tabs.show(palette, display.grid, unsuited, settings, hidden=unlisted)
        zoom = [(" Z", palette.accent.running("zoom")), (" zoom ", palette.dim.running("zoom"))]
        # A tab must not look open over a panel for which there is no room.
        panel = display.panel if self._lower_box.display else ""
        own, room = own_panels(scene.setup), self.app.size.width - side - _ZOOM_HINT
        # The theory views do not hold for a learner with a panel of its own, and make room for that.
        hidden = {
            n for n, panel in LOWER_PANELS.items() if (panel.needs if own else panel.belongs_to)
        }
        self._panel_tabs.show(palette, panel, asides=[zoom], room=room, hidden=hidden, kept=own)

    def show_body(self, width: int, height: int) -> None:
        session, stepper = self.session, self.session.stepper
        scene, display = stepper.scene(), stepper.display
        self._what_if.display = scene.supposed is not None
        if scene.supposed is not None:
            height -= 1
            focused = display.focus == "what-if"
            bar = partial(draw_what_if, supposed=scene.supposed, focused=focused)
            self._show(self._what_if, bar, (scene.supposed, focused))
        side = 0 if display.zoom else sidebar_width(*self.app.size)
        banner = 0
        if scene.banner and display.zoom in ("", scene.banner.zoom):
            banner = banner_rows(session.palette, scene.banner, width - side, height)
        rows = share_rows(scene, width - side, height - 3 - banner, bool(side))
        parts = paint.lower_painters(scene, width - side, bool(side), stepper.lower_numbers)
        arranged = self.app.size, rows, side, banner, len(parts), len(scene.views), display.zoom
        drawer_open = display.focus == "settings" and not side
        if resizing := (arranged, drawer_open) != self._arranged:
            self._arranged = arranged, drawer_open
            self._arrange(scene, rows, side, banner, len(parts))
        if self.box is None:
            self.restore_focus()

        self._show(self.top_line, partial(draw_run_line, scene=scene, flags=session.flags))
        self._show(self._timeline, partial(draw_timeline, scene=scene))
        self._show_tabs(scene, side)
        if side:
            self._show_sidebar(scene)
        elif drawer_open:
            self._show(self._drawer, partial(draw_settings, scene=scene))
        if scene.banner and banner:
            self._show(self._banner, partial(draw_banner, banner=scene.banner), scene.banner)
        for widgets, painters, shown in (
            (self._worlds, paint.world_painters(scene), rows.world),
            (self._steps, paint.step_painters(scene), rows.step),
        ):
            for widget, painter in zip(widgets, painters if shown else (), strict=False):
                widget.show(session.palette, painter, resizing)
        if self._lower_box.display:
            for widget, (painter, inputs) in zip(self._parts, parts, strict=False):
                widget.show(session.palette, painter, resizing, inputs)
