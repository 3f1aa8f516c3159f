"""The options that say how a map is to be read, or that change it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tdtui.base.checks import InputError, number, one_of, quoted
from tdtui.worlds import editing
from tdtui.worlds.catalog import build_world, load_world
from tdtui.worlds.grid import SYMBOL_OF, drawn_spec
from tdtui.worlds.world import Spec, World

WORLD_CHANGES = {
    "start": "The state where every episode starts",
    "slip": "On a grid, the chance of going sideways",
    "step-reward": "What a step pays, on a grid or a chain",
}


class WorldOptions(NamedTuple):
    """As a user gave them. Each is None if it was not given."""

    map_format: str | None = None
    symbols: str | None = None
    start: object = None
    slip: object = None
    step_reward: object = None


def _symbols(text: str) -> dict[str, str]:
    """`0=floor,1=wall` gives the usual symbol for each of the map's own."""
    symbols = {}
    for pair in re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", text.strip())):
        symbol, _, kind = pair.rpartition("=")
        if not symbol:
            raise InputError(f"write symbols as 0=floor,1=wall, not {quoted(pair)}")
        symbols[symbol] = SYMBOL_OF[one_of(kind, "kind of cell", SYMBOL_OF)]
    return symbols


def _with_physics(world: World, changes: dict[str, Any]) -> Spec:
    if "chain" in world.spec and "slip" not in changes:
        return {**world.spec, "chain": world.spec["chain"] | changes}
    if (drawn := drawn_spec(world.spec)) is None:
        option = next(iter(changes)).replace("_", "-")
        raise InputError(f"{option} changes a map of cells, and {world.name} is not one")
    return {**drawn, **changes}


def _with_start(world: World, state: int) -> World:
    spec, name = world.spec, world.states[state]
    if not world.active[state] or world.layout.kinds[state] in ("exit", "teleport"):
        kind = (*world.layout.kinds, "terminal")[state]
        raise InputError(f"an episode cannot start at {name}, whose kind is {kind}")
    if "chain" in spec:
        return build_world({**spec, "chain": spec["chain"] | {"start": name}})
    if "transitions" in spec:
        return build_world({**spec, "start": name})
    if drawn_spec(spec) is not None:
        return editing.with_start(world, state)
    chances = [float(each == state) for each in range(world.end)]
    return build_world({**spec, "table": spec["table"] | {"start": chances}})


def open_world(source: str | Path | World, options: WorldOptions) -> World:
    if isinstance(source, World):
        world = read = source
    else:
        symbols = None if options.symbols is None else _symbols(options.symbols)
        world = read = load_world(source, options.map_format, symbols)
    physics: dict[str, Any] = {}
    if options.slip is not None:
        physics["slip"] = number(options.slip, "slip", 0, 1)
    if options.step_reward is not None:
        physics["step_reward"] = number(options.step_reward, "step-reward")
    if physics:
        world = build_world(_with_physics(world, physics))
    if options.start is not None:
        world = _with_start(world, world.state_named(str(options.start)))
    # An empty `read_as` marks a built-in world, which a log names. A changed one must not pass for it.
    return world if world is read else replace(world, read_as=read.read_as or "a changed map")
