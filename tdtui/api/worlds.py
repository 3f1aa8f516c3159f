"""Worlds, from wherever a program has one."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from tdtui.api.drawings import Drawable, Drawing
from tdtui.api.keywords import in_python_words
from tdtui.worlds import catalog, world
from tdtui.worlds.matrices import matrices_spec
from tdtui.worlds.options import WorldOptions, open_world
lazy from tdtui.export.pictures.worlds import world_picture
lazy from tdtui.render.printed.reports import picture_of
lazy from tdtui.render.world.views import map_field
lazy from tdtui.worlds.gym import env_spec

type Source = world.World | str | Path | Any
"""A world, its name or its file; or a Gymnasium environment."""


class World(world.World, Drawable):
    def draw(self) -> Drawing:
        """Its map or its graph, with no values."""
        pictures = [picture_of(self, map_field(self))]
        return Drawing(self.name, lambda kind: world_picture(pictures, kind, self.name))


@lru_cache(maxsize=16)
def _drawable(plain: world.World) -> World:
    """The same one each time, since what is solved for a world is kept by that world."""
    return World(*(getattr(plain, field.name) for field in fields(plain)))


@in_python_words
def load_world(
    source: Source, map_format: str | None = None, *, symbols: str | None = None,
    start: object = None, slip: object = None, step_reward: object = None,
) -> World:  # fmt: skip
    """What `--world` takes, a Gymnasium environment, or a world to change."""
    if isinstance(source, PathLike):
        source = Path(source)
    elif not isinstance(source, world.World | str):
        source = catalog.from_gymnasium(env_spec(source))
    made = open_world(source, WorldOptions(map_format, symbols, start, slip, step_reward))
    return made if isinstance(made, World) else _drawable(made)


@in_python_words
def parse_map(
    text: str,
    name: str = "map",
    map_format: str | None = None,
    symbols: world.Symbols | None = None,
) -> World:
    """From the text of any file that `--world` takes."""
    return load_world(catalog.parse_map(text, name, map_format, symbols))


def mdp(
    P: object, R: object, states: Sequence[object] | None = None,
    actions: Sequence[object] | None = None, start: object = None, name: str = "mdp",
) -> World:  # fmt: skip
    """A world from pymdptoolbox's arrays: P is (actions, states, states), and R (states, actions).

    R may also be (states,), or shaped like P. With P as (states, states) it is a reward process.
    """
    return load_world(catalog.from_arrays(matrices_spec(P, R, states, actions, start), name))
