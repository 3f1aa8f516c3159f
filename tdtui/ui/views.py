"""What a journal notes of the way that a branch is shown. A damaged field costs only itself."""

from collections.abc import Callable
from typing import Any

from tdtui.base.checks import one_of, typed, whole
from tdtui.learning.lines_run import LAST_LINE
from tdtui.render.lower_panels import LOWER_PANELS, first_panel
from tdtui.render.scene import ZOOMS, Display, shown_settings
from tdtui.render.world.views import views_for
from tdtui.timeline.branches import JsonObject
from tdtui.timeline.journal_reader import DAMAGE
from tdtui.timeline.script import MAX_STEPS, Setup
from tdtui.worlds.grid import drawn_spec

_FOCI = ("", "grid", "settings", "algorithms", "worlds", "why", "what-if")


def field[T](entry: JsonObject, name: str, read: Callable[[Any], T], default: T) -> T:
    try:
        return read(entry[name])
    except DAMAGE:
        return default


def view_of(display: Display, mode: str) -> dict[str, Any]:
    return display.as_stored() | {"mode": mode}


def display_of(view: JsonObject, setup: Setup) -> Display:
    def word(name: str, choices: list[str] | tuple[str, ...]) -> str:
        return field(view, name, lambda given: one_of(given, name, choices), choices[0])

    def index(name: str, size: int) -> int | None:
        return field(view, name, lambda given: whole(given, name, 0, size - 1), None)

    display = Display(
        word("grid", views_for(setup)), word("lens", [first_panel(setup), *LOWER_PANELS])
    )
    display.zoom = word("zoom", ZOOMS)
    display.subject = index("subject", setup.world.end)
    display.line, display.line_step = (
        index("line", LAST_LINE + 1),
        index("line_step", MAX_STEPS + 1) or 0,
    )
    display.source = view.get("source") is True
    display.until = field(view, "until", lambda given: typed(given, "until", str), "")
    display.cursor, display.held = index("cursor", setup.world.end), index("held", setup.world.end)
    display.focus, display.learner = (
        word("focus", _FOCI),
        index("learner", len(setup.learners)) or 0,
    )
    if display.focus == "grid" and display.cursor is None:
        display.focus = ""
    settings = shown_settings(setup.world, setup.learners[display.learner])
    display.row = index("row", len(settings)) or 0
    return display


def mode_of(view: JsonObject, setup: Setup) -> str:
    modes = ("drive", "edit") if drawn_spec(setup.world.spec) else ("drive",)
    return field(view, "mode", lambda given: one_of(given, "mode", modes), "")
