"""Reading a tour: a folder of scene files, or one file with one scene or several."""

import os
from functools import cache, partial
from pathlib import Path
from typing import Any

from tdtui.base.checks import InputError, located, one_of, table_of, typed, whole
from tdtui.base.files import parse_toml, read_text
from tdtui.learning.settings import SETTINGS
from tdtui.timeline.branches import JsonObject
from tdtui.timeline.script import Script, Setup
from tdtui.tour import scripts, setups
from tdtui.tour.scenes import (
    FIGURE_KEYS,
    RUN_KEYS,
    WORDS,
    TourScene,
    figure_in,
    has_figure,
    scene_on,
)
from tdtui.worlds.options import WorldOptions
lazy from tdtui.lab.figures import FIGURES

LECTURE = Path(__file__).with_name("lecture")
NEIGHBOURS = Path(__file__).with_name("neighbours")
MAX_TOUR_BYTES = 10_000_000
MAX_SCENES = 200


def _behind_figure(table: JsonObject, folder: Path) -> Setup:
    """The stepper has the first of its settings."""
    own = ("sweep", "episodes") if "sweep" in table else ("figure",)
    table_of(
        table,
        "a scene with a figure",
        (*WORDS, *own, "runs", "point", "settings", "world", *WorldOptions._fields),
    )
    usual = (
        "cliff" if "sweep" in table else FIGURES[one_of(table["figure"], "figure", FIGURES)].world
    )
    world = setups.world_in(table, folder, usual)
    _, sweeps = figure_in(table, world).request.plan()
    return Setup(world, sweeps[0].settings[:1])


def read_scene(entry: object, folder: Path) -> TourScene:
    if misplaced := typed(entry, "the scene", dict).keys() & SETTINGS:
        raise InputError(
            f"{min(misplaced)} is a setting; write settings = {{ {min(misplaced)} = … }}"
        )
    table = table_of(
        entry, "the scene", (*WORDS, *setups.KEYS, *RUN_KEYS, *scripts.KEYS, *FIGURE_KEYS)
    )
    if has_figure(table):
        return scene_on(Script({0: _behind_figure(table, folder)}), table)
    if misplaced := table.keys() & FIGURE_KEYS:
        raise InputError(f"{min(misplaced)} is for a scene with a figure or a sweep")
    changed = partial(setups.changed_setup, folder=folder)
    script = scripts.script_of(setups.first_setup(table, folder), table, changed, setups.KEYS)
    scripts.check_first_moves(script)
    return scene_on(script, table)


@cache
def built_in_titles(tour: Path) -> list[str]:
    """Quicker than loading the scenes, whose worlds would have to be built."""
    files = sorted(tour.glob("*.toml"))
    return [parse_toml(file.read_text("utf-8"))["title"] for file in files]


def tour_named(path: Path | None) -> Path:
    """A file or a folder comes before a built-in tour of the same name."""
    if path is None:
        return LECTURE
    names = {"lecture": LECTURE, "neighbours": NEIGHBOURS, "neighbors": NEIGHBOURS}
    return path if os.path.lexists(path) else names.get(str(path).lower(), path)


def entries_in(data: dict[str, Any]) -> list[Any]:
    """A file has one scene at its top, or any number under [[scene]]."""
    if "scene" not in data:
        return [data]
    return typed(table_of(data, "the tour", ("scene",))["scene"], "scene", list)


def scene_files(path: Path) -> dict[Path, list[Any]]:
    """With the scenes of each. Those of a folder are its TOML files by name, apart from maps."""
    files: dict[Path, list[Any]] = {}
    for file in sorted(path.glob("*.toml")) if path.is_dir() else [path]:
        # Finding out an encoding takes longer than a key may.
        is_ours = file.parent in (LECTURE, NEIGHBOURS)
        text = file.read_text("utf-8") if is_ours else read_text(file, MAX_TOUR_BYTES)
        with located(str(file)):
            data = parse_toml(text)
            if file == path or data.keys().isdisjoint(("grid", "chain", "transitions")):
                files[file] = entries_in(data)
                whole(sum(map(len, files.values())), "the number of scenes", 1, MAX_SCENES)
    return files


def load_tour(path: Path = LECTURE) -> list[TourScene]:
    scenes = []
    for file, entries in scene_files(path).items():
        for number, entry in enumerate(entries, 1):
            with located(f"{file}: scene {number}"):
                scenes.append(read_scene(entry, file.parent))
    if not scenes:
        raise InputError(f"{path} holds no scene files (*.toml)")
    return scenes
