"""Focus, the cursor and the choice of views. None of these touches the run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tdtui.base.checks import InputError, one_of
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.render.layout import has_side_panel
from tdtui.render.palette import THEMES
from tdtui.render.step import pseudocode_remarks, rule_remarks, step_remarks
from tdtui.render.world.views import GRID_VIEWS
from tdtui.timeline.timeline import MOST_NOTED
from tdtui.ui.actions import choosing
from tdtui.ui.dialogs import Choice, Pager, Picker
from tdtui.ui.lenses import unsuited
from tdtui.ui.views import focused_list
from tdtui.worlds.catalog import built_in, load_world
from tdtui.worlds.grid import MOVES

if TYPE_CHECKING:
    from tdtui.render.canvas import Canvas, Line
    from tdtui.ui.session import Session


def set_focus(session: Session, focus: str) -> None:
    stepper, display = session.stepper, session.stepper.display
    current = {
        "algorithms": stepper.setup.learners[display.learner].algo,
        "worlds": stepper.world.name,
    }.get(focus)
    display.focus = focus
    items = focused_list(display, stepper.setup)
    display.row = items.index(current) if current in items else 0
    if focus == "grid" and display.cursor is None:
        display.cursor = stepper.timeline.runs[0].state


def move_focus(session: Session, by: int) -> None:
    sided = has_side_panel(session.canvas.width, session.canvas.height)
    order = ["", "settings", *(["algorithms", "worlds"] if sided else []), "grid"]
    focus = session.stepper.display.focus
    if focus == "grid" and session.stepper.mode != "edit":
        session.stepper.display.cursor = None
    set_focus(session, order[((order.index(focus) if focus in order else 0) + by) % len(order)])


def escape(session: Session) -> None:
    stepper, display = session.stepper, session.stepper.display
    if stepper.player.on_a_journey:
        stepper.player.stop()
    elif stepper.mode != "edit":
        display.cursor = None if display.focus in ("", "grid") else display.cursor
        display.focus = ""


def arrow(session: Session, key: str) -> None:
    display, layout = session.stepper.display, session.stepper.world.layout
    down, across = MOVES[key]
    if items := focused_list(display, session.stepper.setup):
        display.row = (display.row + down) % len(items)
        if across and display.focus == "settings":
            choosing.nudge_setting(session, across)
    elif display.cursor is None:
        set_focus(session, "grid")
    else:
        row, column = divmod(display.cursor, layout.columns)
        row, column = (
            min(max(row + down, 0), layout.rows - 1),
            min(max(column + across, 0), layout.columns - 1),
        )
        display.focus, display.cursor = (
            "grid",
            min(row * layout.columns + column, len(layout.kinds) - 1),
        )


def enter(session: Session) -> None:
    display = session.stepper.display
    if display.focus == "settings":
        choosing.ask_setting(session)
    elif display.focus == "algorithms":
        choosing.use_algorithm(session, list(ALGORITHMS)[display.row])
    elif display.focus == "worlds":
        choosing.use_world(session, load_world(list(built_in())[display.row]))
    else:
        details(session)


def choose_view(session: Session) -> None:
    stepper = session.stepper

    def use(name: str) -> None:
        stepper.display.grid = one_of(name, "view", stepper.grid_views)

    choices = [Choice(name, name, GRID_VIEWS[name].about) for name in stepper.grid_views]
    session.dialog = Picker("Grid view", use, choices, stepper.display.grid)


def next_view(session: Session) -> None:
    stepper = session.stepper
    views = stepper.grid_views
    stepper.display.grid = views[(views.index(stepper.display.grid) + 1) % len(views)]


def open_lens(session: Session, name: str) -> None:
    """The key of a view that is open closes it."""
    stepper, display = session.stepper, session.stepper.display
    if display.lens != name and (why := unsuited(name, stepper.setup.learners[display.learner])):
        raise InputError(why)
    display.lens = "charts" if display.lens == name else name
    display.focus *= display.focus == "grid"


def hold_state(session: Session) -> None:
    display, world = session.stepper.display, session.stepper.world
    if display.cursor is None or not world.active[display.cursor]:
        raise InputError("first move the cursor to a state, with the arrow keys")
    display.held = display.cursor
    session.say(
        f"{world.states[display.held]} is the phase plane's upright axis; the cursor chooses the other."
    )


def details(session: Session) -> None:
    stepper = session.stepper
    stepper.player.stop()
    views = stepper.timeline.views()

    def lines(canvas: Canvas, width: int) -> list[Line]:
        palette, page = canvas.palette, []
        for index, view in enumerate(views):
            page += [[(view.settings.algorithm.title, palette.curve(index).strong)]] * (
                len(views) > 1
            )
            remarks = (
                step_remarks(view.record, palette)
                if view.record
                else rule_remarks(view.settings, palette)
                + pseudocode_remarks(view.settings, palette)
            )
            page += [row for remark in remarks for row in canvas.wrap(remark.line, width, indent=2)]
            if len(remarks) == MOST_NOTED:
                page.append(
                    [
                        (
                            "The list stops here; tdtui explain lists every update of a log.",
                            palette.dim,
                        )
                    ]
                )
        return page

    session.dialog = Pager(f"Step {stepper.timeline.step:,}", lines)


def switch_theme(session: Session) -> None:
    session.use_theme(THEMES[1 - THEMES.index(session.palette.theme)])
