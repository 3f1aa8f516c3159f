"""What happens in a scene: dictated moves, a given episode, and changes in mid-run.

Tour files and journals write these alike. Each has its own way to write a world and its learners.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from tdtui.base.checks import InputError, located, table_of, typed, whole
from tdtui.learning.learner import Learner, Move, move_by
from tdtui.learning.loop import FREE
from tdtui.timeline.branches import JsonObject
from tdtui.timeline.journal_lines import move_fields, move_of
from tdtui.timeline.script import MAX_STEPS, Script, Setup
from tdtui.worlds.ways import way_named, way_taken, ways_from
from tdtui.worlds.world import World
lazy from tdtui.explain.opening import as_script
lazy from tdtui.explain.problem import Told, pose

KEYS = "moves", "copy_moves", "given", "change"
_CHANGE_KEYS = "step", "moves", "copy_moves"


def _can_be_made(move: Move, state: int, world: World) -> bool:
    outcomes = (
        world.possible[state] if move.action == FREE else world.possible[state, [move.action]]
    )
    chosen = outcomes if move.outcome is None else outcomes[:, move.outcome]
    return bool(world.active[state] and chosen.any())


def _move(item: object, world: World) -> Move:
    if isinstance(item, dict):
        move = move_of({"action": None, **table_of(item, "a move", Move._fields)}, world)
        if move.state is not None and not _can_be_made(move, move.state, world):
            raise InputError(f"{world.name} has no such move from {world.states[move.state]}")
        return move
    name = str(item)
    return move_by(world, world.action_named(name) if world.has_actions else way_named(world, name))


def _add_moves(script: Script, step: int, table: JsonObject) -> None:
    first = script.setups[0]
    for key, moves in (("moves", script.moves), ("copy_moves", script.detours)):
        items = table.get(key, [])
        items = (
            re.findall(r"[^\s,;]+", items) if isinstance(items, str) else typed(items, key, list)
        )
        if items and first.learners[0].algorithm.sweeps:
            raise InputError(f"{first.titles} has no agent to make {key}")
        if items and key == "copy_moves" and len(first.learners) == 1:
            raise InputError("copy_moves are the second learner's, and there is none")
        for at, item in enumerate(items, step):
            if at in moves:
                raise InputError(f"two {key} are given for step {at + 1:,}")
            with located(f"{key}, number {at - step + 1}"):
                moves[at] = _move(item, first.world)
            script.reach(whole(at + 1, "the last step", 0, MAX_STEPS))


def _given_moves(text: str, setup: Setup) -> dict[int, Move]:
    problem = pose(text, {"algo": setup.learners[0].algo}, setup.world, Told(source="given"))
    if impossible := problem.impossible():
        raise InputError(f"given: {impossible[0]}")
    return as_script(problem).moves


def check_first_moves(script: Script) -> None:
    """Where a state lacks some moves, those that a scene begins with are tried out."""
    world, settings = script.setups[0].world, script.setups[0].learners[0]
    is_open = world.allowed if world.has_actions else world.possible[:, 0]
    if 0 not in script.moves or is_open[world.active].all():
        return
    learner = Learner(world, settings)
    for step in count():
        if step not in script.moves or (step and step in script.setups):
            return
        move = script.moves[step]
        state = int(learner.at.state) if move.state is None else move.state
        if not _can_be_made(move, state, world):
            ways = ", ".join(ways_from(world, state))
            raise InputError(
                f"move {step + 1} is not possible from {world.states[state]}; choose from {ways}"
            )
        learner.advance(1, move=move)


def script_of(
    first: Setup,
    table: JsonObject,
    changed: Callable[[JsonObject, Setup], Setup],
    keys: Sequence[str],
) -> Script:
    """`changed` reads a change of the world or the settings, which is written with these `keys`."""
    script, last = Script({0: first}), 0
    if "given" in table:
        script.moves = _given_moves(typed(table["given"], "given", str), first)
        script.reach(len(script.moves))
    _add_moves(script, len(script.moves), table)
    changes = table.get("change", [])
    for number, entry in enumerate(
        [changes] if isinstance(changes, dict) else typed(changes, "change", list), 1
    ):
        with located(f"change {number}"):
            change = table_of(entry, "the change", (*_CHANGE_KEYS, *keys))
            step = last = whole(change.get("step"), "step", last + 1, MAX_STEPS)
            if change.keys() & keys:
                setup = changed(change, earlier := script.setup_at(step))
                if not setup.continues(earlier):
                    raise InputError("this cannot change in mid-run; give it a scene of its own")
                script.change(step, setup)
            _add_moves(script, step, change)
    return script


def _move_field(move: Move, world: World) -> object:
    """By name, unless it dictates more than a key does."""
    way = move.action if world.has_actions else move.outcome or 0
    return (
        way_taken(world, way, way)
        if way >= 0 and move == move_by(world, way)
        else move_fields(move)
    )


def script_fields(
    script: Script, written: Callable[[Setup, Setup | None], dict[str, Any]]
) -> dict[str, Any]:
    """What `script_of` reads back. `written` is given a setup and the one before it."""
    by_step: dict[int, dict[str, Any]] = defaultdict(dict)
    for step, setup in script.setups.items():
        by_step[step] |= written(setup, script.setup_before(step) if step else None)
    for key, moves in (("moves", script.moves), ("copy_moves", script.detours)):
        for step in sorted(moves):
            if step - 1 not in moves:
                in_a_row = by_step[step].setdefault(key, [])
            in_a_row.append(_move_field(moves[step], script.setups[0].world))
    changes = [
        {"step": step, **by_step[step]} for step in sorted(by_step) if step and by_step[step]
    ]
    return by_step[0] | ({"change": changes} if changes else {})
