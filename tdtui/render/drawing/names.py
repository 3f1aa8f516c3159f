"""The names of states and actions, short enough to share a line with numbers."""

from tdtui.render.drawing.canvas import shortened
from tdtui.render.drawing.glyphs import action_symbol
from tdtui.worlds.world import World

_LONGEST = 16
"""Columns."""


def state_name(world: World, state: int) -> str:
    return shortened(world.states[state], _LONGEST)


def action_name(world: World, action: int) -> str:
    return shortened(world.actions[action], _LONGEST)


def action_label(world: World, action: int) -> str:
    """An arrow, if there is a map for it to point across."""
    name = action_name(world, action)
    return beside_numbers(name) if world.layout.is_mapless else action_symbol(name)


def beside_numbers(action: str) -> str:
    """Action 0 is `a0` where it stands next to a reward or a value."""
    return f"a{action}" if action.isdigit() else action
