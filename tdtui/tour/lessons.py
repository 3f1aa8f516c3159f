"""Adding a scene to a tour file. What the file holds already stays as it was written."""

import os
import re
from pathlib import Path
from typing import Any

import tomli_w

from tdtui.base.checks import InputError, located, one_of
from tdtui.base.files import parse_toml, read_text
from tdtui.base.output import write_new
from tdtui.tour.files import MAX_SCENES, MAX_TOUR_BYTES, entries_in, read_scene, scene_files
from tdtui.tour.scenes import TourScene, scene_fields
from tdtui.tour.scripts import script_fields
from tdtui.tour.setups import setup_fields, world_field

_HEADER = re.compile(
    r"^([ \t]*\[\[?[ \t]*)(?=(?:settings|versus|copy|world|change|sweep)\b)", re.MULTILINE
)


def scene_text(scene: TourScene) -> str:
    if scene.figure is None:
        run = script_fields(scene.script, setup_fields)
    else:
        run = {"world": world_field(scene.figure.request.world)}
    text = tomli_w.dumps({"scene": scene_fields(scene) | run}, multiline_strings=True)
    return text.replace("[scene]", "[[scene]]", 1)


def _earlier(file: Path) -> tuple[str, list[Any]]:
    """Its text, made ready for one more [[scene]], and its scenes."""
    text = read_text(file, MAX_TOUR_BYTES) if os.path.lexists(file) else ""
    with located(str(file)):
        data = parse_toml(text)
        entries = entries_in(data) if data else []
    for number, entry in enumerate(entries, 1):
        with located(f"{file} is no tour that opens, and is left alone: scene {number}"):
            read_scene(entry, file.parent)
    if data and "scene" not in data:
        text = "[[scene]]\n" + _HEADER.sub(r"\1scene.", text)
    return f"{text.rstrip()}\n\n".lstrip(), entries


def add_scene(path: Path, scene: TourScene) -> int:
    """Gives its number in the tour. In a folder, the last file gets it."""
    files = scene_files(path) if path.is_dir() else {}
    file = max(files, default=path / "scenes.toml") if path.is_dir() else path
    one_of(file.suffix, "kind of file for a tour:", (".toml",))
    text, entries = _earlier(file)
    if (number := 1 + (sum(map(len, files.values())) or len(entries))) > MAX_SCENES:
        raise InputError(f"{path} has {MAX_SCENES} scenes, which is the limit; choose another name")
    text += scene_text(scene)
    if len(data := text.encode()) > MAX_TOUR_BYTES:
        raise InputError(f"{file} would pass the limit of {MAX_TOUR_BYTES / 1e6:g} MB")
    with located(f"a scene cannot be added to {file}"):
        *others, added = entries_in(parse_toml(text))
        if others != entries:
            raise InputError("write each of its scenes under a line [[scene]]")
        read_scene(added, file.parent)
    write_new(file, data, force=True)
    return number
