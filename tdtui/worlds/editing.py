"""Changing a grid, one cell at a time, and saving it as a TOML map."""

from dataclasses import asdict
from typing import Any

import tomli_w

from tdtui.base.checks import InputError
from tdtui.worlds.catalog import build_world
from tdtui.worlds.grid import MAX_WIND, Cell, drawn_spec, grid_rows, legend
from tdtui.worlds.world import Spec, World


def map_of(world: World) -> Spec:
    if (spec := drawn_spec(world.spec)) is None:
        raise InputError(f"{world.name} has no map to edit; choose a grid world with w")
    return spec


def _with_cells(world: World, changes: dict[int, Cell]) -> World:
    spec = map_of(world)
    drawing = list("".join(grid_rows(spec["grid"])))
    symbol_of = {cell: symbol for symbol, cell in legend(spec).items()}
    cells = dict(spec.get("cells", {}))
    for state, cell in changes.items():
        cells.pop(world.states[state], None)
        drawing[state] = symbol_of.get(cell) or symbol_of.get(Cell(cell.kind), ".")
        if cell not in symbol_of:
            cells[world.states[state]] = {k: v for k, v in asdict(cell).items() if v is not None}
    width = world.layout.columns
    rows = ["".join(drawing[at : at + width]) + "\n" for at in range(0, len(drawing), width)]
    return build_world({**spec, "grid": "".join(rows), "cells": cells})


def _changeable_kind(world: World, state: int) -> str:
    """The cell's kind. The only start is refused, since it must stay."""
    kind = world.layout.kinds[state]
    if kind == "start" and world.layout.kinds.count("start") == 1:
        raise InputError("this is the only start; place the start somewhere else first")
    return kind


def place(world: World, state: int, kind: str) -> World:
    """Make a cell a wall, cliff, hole, goal, start or floor. Placing what is there clears it."""
    spec = map_of(world)
    if _changeable_kind(world, state) == kind:
        kind = "floor"
    if kind == "start":
        return with_start(world, state)
    # The map's own goal keeps its reward; where steps are free, a new one must pay something.
    cell = Cell(kind)
    if kind in ("goal", "hole"):
        cell = next((own for own in legend(spec).values() if own.kind == kind), cell)
    if cell == Cell("goal") and spec.get("step_reward") == 0:
        cell = Cell("goal", 1.0)
    return _with_cells(world, {state: cell})


def with_start(world: World, state: int) -> World:
    """In place of all others. A floor cell keeps its reward."""
    layout = world.layout
    kinds = {s: "floor" for s, kind in enumerate(layout.kinds) if kind == "start"}
    kinds[state] = "start"
    paid = {s: layout.payments.get(s) for s in kinds if layout.kinds[s] in ("floor", "start")}
    return _with_cells(world, {s: Cell(kind, paid.get(s)) for s, kind in kinds.items()})


def set_reward(world: World, state: int, reward: float) -> World:
    kind = world.layout.kinds[state]
    if kind == "wall":
        raise InputError("a wall cannot be entered, so it cannot pay a reward")
    to = world.states[world.outcomes.next_state[state, 0, 0]] if kind == "teleport" else None
    return _with_cells(world, {state: Cell(kind, reward, to)})


def change_wind(world: World, state: int, by: int) -> World:
    wind = list(world.layout.wind or [0] * world.layout.columns)
    column = state % world.layout.columns
    wind[column] = max(-MAX_WIND, min(MAX_WIND, wind[column] + by))
    return build_world({**map_of(world), "wind": wind})


def map_text(world: World) -> str:
    spec: dict[str, Any] = {k: v for k, v in map_of(world).items() if v != {} and k != "name"}
    return tomli_w.dumps(spec, multiline_strings=True)
