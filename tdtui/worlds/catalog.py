"""Finding a world by name or file, and building it from its description."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from tdtui.base.checks import InputError, located, one_of, quoted, table_of, typed
from tdtui.base.files import parse_toml, read_text
from tdtui.worlds.chain import build_chain
from tdtui.worlds.grid import GRID_KEYS, CellError, build_grid
from tdtui.worlds.listed import build_listed
from tdtui.worlds.named import NAMED_KEYS, RowError, build_named
from tdtui.worlds.world import Spec, Symbols, World
lazy from tdtui.base.numpy_files import read_npz
lazy from tdtui.worlds.drawn_maps import read_drawn
lazy from tdtui.worlds.gym import gym_spec
lazy from tdtui.worlds.matrices import npz_spec
lazy from tdtui.worlds.transition_sheets import check_has_no_header, header_of, read_transitions

MAPS = Path(__file__).with_name("maps")
MAP_FORMATS = ("plain", "toml", "frozenlake", "cs188")
MAX_MAP_BYTES = 10_000_000
_COMMON_KEYS = ("name", "about", "continuing", "defaults")
_BUILDERS = {
    "grid": (build_grid, GRID_KEYS),
    "chain": (build_chain, ("chain",)),
    "transitions": (build_named, NAMED_KEYS),
    "table": (build_listed, ("table",)),
}
_TOML = re.compile(
    r"^[ \t]*(\[(chain|table|\[transitions\])\]|transitions[ \t]*=|"
    rf"({'|'.join(_COMMON_KEYS + GRID_KEYS)})[ \t]*=[ \t]*(?!np\.)[^\s\[])",
    re.MULTILINE,
)


def build_world(spec: Spec) -> World:
    shapes = [shape for shape in _BUILDERS if shape in typed(spec, "a world", dict)]
    if len(shapes) != 1:
        raise InputError("a TOML world needs one of a grid, a [chain] or transitions")
    build, keys = _BUILDERS[shapes[0]]
    for key in ("algo", "alpha", "gamma", "epsilon", "init"):
        if key in spec:
            raise InputError(f"{key} is a setting; put it under a line [defaults], at the end")
    table_of(spec, "the world", _COMMON_KEYS + keys)
    typed(spec.get("defaults", {}), "defaults", dict)
    return build(spec)


@cache
def built_in() -> dict[str, Path]:
    """The built-in maps by name. A file's number is only its place in lists."""
    return {path.stem.partition("-")[2]: path for path in sorted(MAPS.glob("*.toml"))}


def _place_in_toml(text: str, error: CellError) -> str:
    """The error's message, with the line and column of its cell in the file if those can be found."""
    opening = re.search(r"""^[ \t]*grid\s*=\s*("{3}|'{3})""", text, re.MULTILINE)
    if opening is None:
        return str(error)
    from_the_grid_on = re.sub(r"[^\n]", " ", text[: opening.end()]) + text[opening.end() :]
    lines = enumerate(from_the_grid_on.split("\n"), 1)
    drawn = [(number, line) for number, line in lines if line.strip()]
    try:
        number, line = drawn[error.row]
        cell = list(re.finditer(r"\S", line))[error.column]
    except IndexError:
        return str(error)
    return f"line {number}, column {cell.start() + 1}: {error.problem}"


def _from_toml(text: str, name: str) -> World:
    try:
        world = build_world({"name": name, **parse_toml(text)})
    except CellError as error:
        raise InputError(_place_in_toml(text, error)) from None
    return replace(
        world,
        read_as="a TOML table of transitions" if "transitions" in world.spec else "a TOML map",
    )


def parse_map(
    text: str, name: str = "map", map_format: str | None = None, symbols: Symbols | None = None
) -> World:
    typed(text, "a map", str)
    if symbols and not isinstance(symbols, Mapping):
        raise InputError(f"symbols must be a dict such as {{'0': '.'}}, not {quoted(symbols)}")
    map_format = map_format and one_of(map_format, "map format", MAP_FORMATS)
    if map_format == "toml" or (map_format is None and _TOML.search(text)):
        if symbols:
            raise InputError("a TOML map names its symbols itself, under [symbols]")
        return _from_toml(text, name)
    if map_format is None and not symbols and (header := header_of(text)):
        spec, lines = read_transitions(text, header)
        try:
            return replace(build_world({"name": name, **spec}), read_as="a table of transitions")
        except RowError as error:
            raise InputError(f"line {lines[error.row]}: {error.problem}") from None
    check_has_no_header(text)
    drawn, title = read_drawn(text, map_format, symbols or {})
    return replace(build_world({"name": name, **drawn}), read_as=f"a {title} map")


def from_arrays(spec: Spec, name: str) -> World:
    return replace(build_world({"name": name, **spec}), read_as="arrays P and R")


def from_gymnasium(spec: Spec) -> World:
    return replace(build_world(spec), read_as="a Gymnasium table")


@cache
def _built_in_world(name: str) -> World:
    return build_world({"name": name, **parse_toml(built_in()[name].read_text("utf-8"))})


def about(name: str) -> str:
    return str(parse_toml(built_in()[name].read_text("utf-8"))["about"])


def load_world(
    source: str | Path, map_format: str | None = None, symbols: Symbols | None = None
) -> World:
    """A built-in world by name, `gym:ID`, or a map file."""
    source = os.fspath(source)
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser can raise)
    is_file = os.path.exists(path) and source != ""  # noqa: PTH110 (so can Path.exists)
    if symbols and (source in built_in() or not is_file):
        raise InputError(f"symbols are for a map file, and {quoted(source)} is not one")
    if source in built_in() or (source.lower() in built_in() and not is_file):
        return _built_in_world(source.lower())
    if source.startswith("gym:"):
        return from_gymnasium(gym_spec(source.removeprefix("gym:")))
    if not is_file:
        raise InputError(
            f"unknown world {quoted(source)}, and no such file; "
            f"choose from {', '.join(built_in())}, gym:ID or a map file"
        )
    if path.suffix.lower() == ".npz":
        arrays = read_npz(path)
        with located(source):
            return from_arrays(npz_spec(arrays), path.stem)
    text = read_text(path, MAX_MAP_BYTES)
    with located(source):
        return parse_map(
            text, path.stem, map_format or ("toml" if path.suffix == ".toml" else None), symbols
        )
