"""A scene: a few sentences, above a run or a figure as it is to be shown."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tdtui.base.checks import InputError, located, one_of, typed, whole
from tdtui.learning.lines_run import LAST_LINE
from tdtui.render.lower_panels import panel_named
from tdtui.render.scene import ZOOMS, Display
from tdtui.render.world.views import views_for
from tdtui.timeline.branches import JsonObject
from tdtui.timeline.questions.conditions import parse_condition
from tdtui.timeline.script import MAX_STEPS, Script, Setup
from tdtui.worlds.world import World
lazy from tdtui.lab.figures import FIGURES, OWN
lazy from tdtui.lab.live import Request

MAX_TITLE, MAX_TEXT = 80, 450
"""Characters. So much text and advice fits above a run at 80×24."""
WORDS = "title", "text", "try"
RUN_KEYS = (
    "view", "lens", "cursor", "until", "zoom", "learner", "held", "source", "line", "steps", "episodes",
)  # fmt: skip
FIGURE_KEYS = "figure", "sweep", "runs", "point"


class SceneFigure(NamedTuple):
    request: "Request"  # noqa: UP037 (unquoted, it would import the lab before the first frame)
    point: tuple[int, int]
    """The chosen curve, and the point on it."""


@dataclass(frozen=True)
class TourScene:
    title: str
    text: str
    advice: str
    script: Script
    """Like `display`, it is copied for each branch that shows the scene."""
    display: Display
    steps: int = 0
    episodes: int = 0
    """It opens after so many steps, or episodes."""
    figure: SceneFigure | None = None

    @property
    def setup(self) -> Setup:
        return self.script.setups[0]


def words_in(table: JsonObject) -> tuple[str, str, str]:
    title, text, advice = (" ".join(typed(table.get(k, ""), k, str).split()) for k in WORDS)
    if not title or not text:
        raise InputError("a scene needs a title and a text")
    if len(text + advice) > MAX_TEXT:
        raise InputError(
            f"text and try have {len(text + advice)} characters; {MAX_TEXT} fit on the screen"
        )
    return title, text, advice


def _display_in(table: JsonObject, setup: Setup, steps: int) -> Display:
    def state(key: str) -> int | None:
        states, name = setup.world.states[:-1], table.get(key)
        return (
            None
            if name is None
            else states.index(name if name in states else one_of(name, key, states))
        )

    learner = whole(table.get("learner", 1), "learner", 1, len(setup.learners)) - 1
    until = typed(table.get("until", ""), "until", str)
    with located("until"):
        until = until and parse_condition(until, setup.world, setup.learners[learner]).text
    panel = panel_named(table.get("lens", "charts"), "lens")
    return Display(
        grid=one_of(table.get("view", "value"), "view", views_for(setup)),
        panel=panel,
        cursor=state("cursor"),
        held=state("held"),
        focus="why" if panel == "why" else "",
        learner=learner,
        zoom=one_of(table["zoom"], "zoom", ZOOMS[1:]) if "zoom" in table else "",
        until=until,
        line=whole(table["line"], "line", 0, LAST_LINE) if "line" in table else None,
        line_step=steps if "line" in table else 0,
        source=typed(table.get("source", False), "source", bool),
    )


def _display_fields(display: Display, world: World) -> dict[str, Any]:
    fields: dict[str, Any] = {"view": display.grid, "lens": display.panel}
    cursor = display.subject if display.panel == "why" else None
    for key, state in (
        ("cursor", display.cursor if cursor is None else cursor),
        ("held", display.held),
    ):
        if state is not None:
            fields[key] = world.states[state]
    unusual = {"until": display.until, "zoom": display.zoom, "source": display.source}
    fields |= {key: value for key, value in unusual.items() if value}
    if display.learner:
        fields["learner"] = display.learner + 1
    if display.line is not None:
        fields["line"] = display.line
    return fields


def has_figure(table: JsonObject) -> bool:
    return "figure" in table or "sweep" in table


def figure_in(table: JsonObject, world: World) -> SceneFigure:
    given = {"seed": 1} | typed(table.get("settings", {}), "settings", dict)
    if "sweep" in table:
        name, runs, lists = OWN, 20, typed(table["sweep"], "sweep", dict)
        episodes = whole(table.get("episodes", 50), "episodes", 1, MAX_STEPS)
        if "seed" in lists and "seed" not in table.get("settings", {}):
            del given["seed"]
    else:
        name, lists, episodes = one_of(table["figure"], "figure", FIGURES), {}, 0
        runs = FIGURES[name].runs
    runs = whole(table.get("runs", runs), "runs", 1, 10**9)
    if len(point := typed(table.get("point", [1, 1]), "point", list)) != 2:
        raise InputError("point is a curve and a place along it, such as [2, 5]")
    curve, place = (whole(part, "point", 1, 10**9) - 1 for part in point)
    return SceneFigure(Request(name, world, runs, given, lists, episodes), (curve, place))


def _figure_fields(figure: SceneFigure) -> dict[str, Any]:
    request = figure.request
    lists = {key: "off" if value is None else value for key, value in request.lists.items()}
    own = {"sweep": lists, "episodes": request.episodes}
    return (own if request.figure == OWN else {"figure": request.figure}) | {
        "runs": request.runs,
        "point": [part + 1 for part in figure.point],
        "settings": dict(request.given),
    }


def scene_on(script: Script, table: JsonObject) -> TourScene:
    """Reads all of a scene but its script."""
    words, setup = words_in(table), script.setups[0]
    if has_figure(table):
        return TourScene(*words, script, Display(), figure=figure_in(table, setup.world))
    if "steps" in table and "episodes" in table:
        raise InputError("a scene starts after some steps or after some episodes, not both")
    if "line" in table and "episodes" in table:
        raise InputError("a line belongs to one step; give steps in place of episodes")
    if isinstance(table.get("episodes"), str) and "," in table["episodes"]:
        raise InputError("episodes is a number; an episode that is written out goes under given")
    steps, episodes = (whole(table.get(key, 0), key, 0, MAX_STEPS) for key in ("steps", "episodes"))
    return TourScene(*words, script, _display_in(table, setup, steps), steps, episodes)


def scene_fields(scene: TourScene) -> dict[str, Any]:
    """What `scene_on` reads back."""
    words = zip(WORDS, (scene.title, scene.text, scene.advice), strict=True)
    fields: dict[str, Any] = {key: text for key, text in words if text}
    if scene.figure is not None:
        return fields | _figure_fields(scene.figure)
    opens = {"episodes": scene.episodes} if scene.episodes else {"steps": scene.steps}
    return fields | opens | _display_fields(scene.display, scene.setup.world)
