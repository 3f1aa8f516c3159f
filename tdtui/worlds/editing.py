"""Changing a grid, one cell at a time, and saving it as a TOML map."""

from dataclasses import asdict
from typing import Any

import tomli_w

from tdtui.base.checks import InputError
from tdtui.worlds.catalog import build_world
from tdtui.worlds.grid import MAX_WIND, Cell, grid_rows, legend
from tdtui.worlds.world import World


def check_editable(world: World) -> None:
    if "grid" not in world.spec:
        raise InputError(f"{world.name} has no map to edit; choose a grid world with w")


def _with_cells(world: World, changes: dict[int, Cell]) -> World:
    drawing = list("".join(grid_rows(world.spec["grid"])))
    symbol_of = {cell: symbol for symbol, cell in legend(world.spec).items()}
    cells = dict(world.spec.get("cells", {}))
    for state, cell in changes.items():
        cells.pop(world.states[state], None)
        drawing[state] = symbol_of.get(cell) or symbol_of.get(Cell(cell.kind), ".")
        if cell not in symbol_of:
            cells[world.states[state]] = {k: v for k, v in asdict(cell).items() if v is not None}
    width = world.layout.columns
    rows = ["".join(drawing[at : at + width]) + "\n" for at in range(0, len(drawing), width)]
    return build_world({**world.spec, "grid": "".join(rows), "cells": cells})


def _ordinary(world: World, state: int) -> str:
    """The kind of a cell that may be changed."""
    check_editable(world)
    kind = world.layout.kinds[state]
    if kind == "start" and world.layout.kinds.count("start") == 1:
        raise InputError("this is the only start; place the start somewhere else first")
    return kind


def place(world: World, state: int, kind: str) -> World:
    """Make a cell a wall, cliff, goal, start or floor. Placing what is there already clears it."""
    if _ordinary(world, state) == kind:
        kind = "floor"
    # The map's own goal keeps its reward; where steps are free, a new one must pay something.
    own = [cell for cell in legend(world.spec).values() if cell.kind == kind == "goal"]
    cell = own[0] if own else Cell(kind)
    if cell == Cell("goal") and world.spec.get("step_reward") == 0:
        cell = Cell("goal", 1.0)
    old_starts = [s for s, was in enumerate(world.layout.kinds) if was == kind == "start"]
    return _with_cells(world, dict.fromkeys(old_starts, Cell("floor")) | {state: cell})


def set_reward(world: World, state: int, reward: float) -> World:
    check_editable(world)
    kind = world.layout.kinds[state]
    if kind == "wall":
        raise InputError("a wall cannot be entered, so it cannot pay a reward")
    to = world.states[world.outcomes.next_state[state, 0, 0]] if kind == "teleport" else None
    return _with_cells(world, {state: Cell(kind, reward, to)})


def change_wind(world: World, state: int, by: int) -> World:
    check_editable(world)
    wind, column = list(world.layout.wind), state % world.layout.columns
    wind[column] = max(-MAX_WIND, min(MAX_WIND, wind[column] + by))
    return build_world({**world.spec, "wind": wind})


def map_text(world: World) -> str:
    spec: dict[str, Any] = {k: v for k, v in world.spec.items() if v != {} and k != "name"}
    return tomli_w.dumps(spec, multiline_strings=True)
