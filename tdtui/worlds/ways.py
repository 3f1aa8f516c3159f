"""The ways to go from a state: its actions or, where there are none to choose, its outcomes."""

import numpy as np

from tdtui.base.checks import InputError, one_of, quoted
from tdtui.base.names import listed
from tdtui.worlds.world import World

DIRECTIONS = ("left", "right")
"""The two outcomes of a chain's step, in the order of its transition table."""


def _names(world: World) -> list[str]:
    if world.has_actions:
        return [*world.actions]
    if world.layout.shape == "chain":
        return [*DIRECTIONS]
    return [f"outcome {number + 1}" for number in range(world.outcomes.reward.shape[2])]


def ways_from(world: World, state: int) -> dict[str, int]:
    """By name, each with the number of its action or its outcome."""
    is_open = world.allowed[state] if world.has_actions else world.possible[state, 0]
    return {way_taken(world, way, way, state): way for way in np.flatnonzero(is_open).tolist()}


def way_taken(world: World, action: int, outcome: int, state: int | None = None) -> str:
    """Given the state, an outcome of a reward process also says where it leads."""
    name = _names(world)[action if world.has_actions else outcome]
    if state is None or world.has_actions or world.layout.shape == "chain":
        return name
    return f"{name}, to {world.states[world.outcomes.next_state[state, 0, outcome]]}"


def way_named(world: World, name: str) -> int:
    names = _names(world)
    if name not in names:
        name = one_of(name.partition(", to ")[0], "move", names)
    return names.index(name)


def way_open(world: World, state: int, name: str) -> int:
    """By name or by number, of those that the state has."""
    ways = ways_from(world, state)
    way = world.find_action(name) if world.has_actions else None
    if way is None:
        by_name = {each.partition(", to ")[0].lower(): number for each, number in ways.items()}
        way = by_name.get(name.lower(), int(name) if name.isdecimal() else None)
    if way is None or way not in ways.values():
        raise InputError(
            f"{quoted(name)} is no move from {world.states[state]}; choose from {listed([*ways])}"
        )
    return way
