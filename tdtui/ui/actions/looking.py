"""The cursor, and the choice of views and panels. None of these touches the run."""

from tdtui.base.checks import InputError, one_of
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import Settings
from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.drawing.palette import THEMES
from tdtui.render.lower_panels import LOWER_PANELS
from tdtui.render.scene import ZOOMS
from tdtui.render.step import step_page
from tdtui.render.world.views import GRID_VIEWS
from tdtui.ui.actions import choosing
from tdtui.ui.dialogs import Choice, Page, Picker
from tdtui.ui.session import Session
from tdtui.worlds.catalog import load_world
from tdtui.worlds.graph_layout import ListLayout
from tdtui.worlds.grid import MOVES

_KEEP_THE_FOCUS = "grid", "why", "what-if"
"""When another panel opens or zooms."""


def set_focus(session: Session, focus: str) -> None:
    stepper, display = session.stepper, session.stepper.display
    if focus != display.focus:
        display.focus, display.row = focus, 0
    if focus == "grid" and display.cursor is None:
        asked = display.subject if display.panel == "why" else None
        display.cursor = stepper.timeline.runs[0].state if asked is None else asked
    if focus == "settings" or (focus == "grid" and display.zoom != "world"):
        display.zoom = ""


def note_focus(session: Session, focus: str) -> None:
    """Textual has moved the focus. The cursor goes with it, unless the editor needs that."""
    stepper, display = session.stepper, session.stepper.display
    if focus != display.focus:
        if display.focus == "grid" and stepper.mode != "edit":
            display.cursor = None
        set_focus(session, focus)


def put_cursor(session: Session, state: int) -> None:
    display = session.stepper.display
    display.focus, display.cursor = "grid", min(state, session.stepper.world.end - 1)
    display.subject = display.cursor


def escape(session: Session) -> None:
    stepper, display = session.stepper, session.stepper.display
    if stepper.player.jumping:
        stepper.player.stop()
    elif display.zoom:
        display.zoom = ""
    elif stepper.mode != "edit":
        display.cursor = None if display.focus in ("", "grid") else display.cursor
        display.focus = ""


def arrow(session: Session, key: str) -> None:
    display, world = session.stepper.display, session.stepper.world
    layout = world.layout
    if layout.is_mapless and display.table_rows:
        layout = ListLayout.of(layout.kinds, display.table_rows)
    if display.cursor is None:
        put_cursor(session, session.stepper.timeline.runs[0].state)
    else:
        put_cursor(session, layout.neighbour(display.cursor, *MOVES[key]))


def enter(session: Session) -> Page | None:
    """Takes up the lower panel's offer, if it makes one."""
    stepper, display = session.stepper, session.stepper.display
    panel = display.panel
    objection = LOWER_PANELS[panel].objection(stepper.setup, display.learner)
    if objection is None or not objection.offer:
        return details(session)
    display.learner = objection.learner
    if objection.world:
        choosing.use_world(session, load_world(objection.world), objection.offer)
    else:
        choosing.use_algorithm(session, objection.offer)
    stepper.display.panel = panel
    return None


def use_view(session: Session, name: str) -> Picker | None:
    """A view that this learner lacks offers the algorithms that have it."""
    stepper, view = session.stepper, GRID_VIEWS[one_of(name, "view", GRID_VIEWS)]
    if name in stepper.grid_views:
        stepper.display.grid = name
        return None
    choices = [
        Choice(algo, algo, algorithm.about)
        for algo, algorithm in ALGORITHMS.items()
        if view.applies(Settings(algo=algo))
        and (stepper.world.has_actions or not algorithm.control)
    ]
    if not choices:
        raise InputError(f"the {name} view needs a world with actions, such as the cliff")

    def use(algo: str) -> None:
        choosing.use_algorithm(session, algo)
        if name in stepper.grid_views:
            stepper.display.grid = name

    return Picker(f"The {name} view needs another algorithm", accept=use, choices=choices)


def choose_view(session: Session) -> Picker:
    return Picker(
        "Grid view",
        accept=lambda name: use_view(session, name),
        choices=[Choice(name, name, view.about) for name, view in GRID_VIEWS.items()],
        current=session.stepper.display.grid,
    )


def next_view(session: Session) -> None:
    stepper = session.stepper
    views = stepper.grid_views
    stepper.display.grid = views[(views.index(stepper.display.grid) + 1) % len(views)]


def use_panel(session: Session, name: str) -> None:
    display = session.stepper.display
    display.panel = name
    if display.zoom != "lower":
        display.zoom = ""
    if name == "why":
        display.focus, display.subject = name, None
    elif display.focus not in _KEEP_THE_FOCUS:
        display.focus = ""


def toggle_panel(session: Session, name: str) -> None:
    """The key of a panel that is open closes it."""
    use_panel(session, "charts" if session.stepper.display.panel == name else name)


def _zoom(session: Session, panel: str) -> None:
    display = session.stepper.display
    display.zoom = panel
    if display.focus not in _KEEP_THE_FOCUS:
        display.focus = ""


def toggle_zoom(session: Session, panel: str) -> None:
    _zoom(session, "" if session.stepper.display.zoom else panel)


def next_zoom(session: Session) -> None:
    """Each panel in turn, and then none. A lower panel that was asked for comes first."""
    display = session.stepper.display
    order = ZOOMS if display.panel == "charts" else (ZOOMS[0], *reversed(ZOOMS[1:]))
    _zoom(session, order[(order.index(display.zoom) + 1) % len(order)])


def hold_state(session: Session) -> None:
    display, world = session.stepper.display, session.stepper.world
    if display.cursor is None or not world.active[display.cursor]:
        raise InputError("first move the cursor to a state, with the arrow keys")
    display.held = display.cursor
    session.say(
        f"{world.states[display.held]} is the phase plane's upright axis; the cursor chooses the other."
    )


def details(session: Session) -> Page:
    stepper = session.stepper
    stepper.player.stop()
    views, names = stepper.timeline.views(), stepper.names

    def lines(ruler: Canvas) -> list[Line]:
        page: list[Line] = []
        for index, view in enumerate(views):
            if len(views) > 1:
                page.append([(names[index], ruler.palette.curve(index).strong)])
            page += step_page(view, ruler.palette)
        return page

    return Page(f"Step {stepper.timeline.step:,}", lines)


def switch_theme(session: Session) -> None:
    session.use_theme(THEMES[1 - THEMES.index(session.palette.theme)])
