"""Reading a tour: a folder of scene files, or one file with one scene or several."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdtui.base.checks import InputError, located, one_of, table_of, typed, whole
from tdtui.base.files import parse_toml, read_text
from tdtui.learning.settings import Given, resolve
from tdtui.render.lower_panels import LOWER_PANELS
from tdtui.render.world.views import views_for
from tdtui.timeline.questions.conditions import parse_condition
from tdtui.timeline.script import MAX_STEPS, Setup
from tdtui.worlds.catalog import built_in
from tdtui.worlds.options import WorldOptions, open_world
lazy from tdtui.tables.init import with_initial

LECTURE = Path(__file__).with_name("lecture")
NEIGHBOURS = Path(__file__).with_name("neighbours")
MAX_TOUR_BYTES = 1_000_000
MAX_SCENES = 200
MAX_TEXT = 450
"""Characters of text and advice: what fits above a run at 80×24."""
_KEYS = (
    "title",
    "text",
    "try",
    "world",
    *WorldOptions._fields,
    "settings",
    "versus",
    "view",
    "lens",
    "cursor",
    "until",
    "steps",
    "episodes",
)


@dataclass(frozen=True)
class TourScene:
    title: str
    text: str
    advice: str
    setup: Setup
    view: str
    lens: str
    cursor: int | None
    steps: int
    episodes: int
    until: str
    """The condition that `n` looks for."""


def scene_on(setup: Setup, table: Mapping[str, Any]) -> TourScene:
    """Reads all of a scene but its world and settings."""
    title, text, advice = (" ".join(typed(table.get(k, ""), k, str).split()) for k in _KEYS[:3])
    if not title or not text:
        raise InputError("a scene needs a title and a text")
    if len(text + advice) > MAX_TEXT:
        raise InputError(
            f"text and try have {len(text + advice)} characters; {MAX_TEXT} fit on the screen"
        )
    cursor, states = table.get("cursor"), setup.world.states
    if "steps" in table and "episodes" in table:
        raise InputError("a scene starts after some steps or after some episodes, not both")
    until = typed(table.get("until", ""), "until", str)
    with located("until"):
        until = until and parse_condition(until, setup.world, setup.learners[0]).text
    return TourScene(
        title,
        text,
        advice,
        setup,
        one_of(table.get("view", "value"), "view", views_for(setup)),
        one_of(table.get("lens", "charts"), "lens", LOWER_PANELS),
        None if cursor is None else states.index(one_of(cursor, "cursor", states[:-1])),
        whole(table.get("steps", 0), "steps", 0, MAX_STEPS),
        whole(table.get("episodes", 0), "episodes", 0, MAX_STEPS),
        until,
    )


def _scene(entry: object, folder: Path) -> TourScene:
    table = table_of(entry, "the scene", _KEYS)
    source = typed(table.get("world", "cliff"), "world", str)
    named = source.lower() in built_in() or not os.path.lexists(folder / source)
    options = {key: str(table[key]) for key in WorldOptions._fields if key in table}
    world = open_world(source if named else folder / source, WorldOptions(**options))

    def settings(key: str) -> Given:
        return with_initial(world, typed(table.get(key, {}), key, dict), folder)

    setup = Setup(world, (resolve(world, settings("settings"), stored=True),))
    if "versus" in table:
        setup = setup.versus(settings("versus"), stored=True)
    return scene_on(setup, table)


def lecture_titles() -> list[str]:
    """Quicker than loading the scenes, whose worlds would have to be built."""
    files = sorted(LECTURE.glob("*.toml"))
    return [parse_toml(file.read_text("utf-8"))["title"] for file in files]


def tour_named(path: Path | None) -> Path:
    """A file or a folder comes before a built-in tour of the same name."""
    if path is None:
        return LECTURE
    names = {"lecture": LECTURE, "neighbours": NEIGHBOURS, "neighbors": NEIGHBOURS}
    return path if os.path.lexists(path) else names.get(str(path).lower(), path)


def load_tour(path: Path = LECTURE) -> list[TourScene]:
    """A folder's scenes are its TOML files in order of name, apart from the maps among them."""
    scenes: list[TourScene] = []
    for file in sorted(path.glob("*.toml")) if path.is_dir() else [path]:
        text = read_text(file, MAX_TOUR_BYTES)
        with located(str(file)):
            data = parse_toml(text)
            if file != path and not data.keys().isdisjoint(("grid", "chain", "transitions")):
                continue
            entries = (
                typed(table_of(data, "the tour", ("scene",))["scene"], "scene", list)
                if "scene" in data
                else [data]
            )
            whole(len(scenes) + len(entries), "the number of scenes", 1, MAX_SCENES)
            for number, entry in enumerate(entries, 1):
                with located(f"scene {number}"):
                    scenes.append(_scene(entry, file.parent))
    if not scenes:
        raise InputError(f"{path} holds no scene files (*.toml)")
    return scenes
