"""What each kind of journal line does to the tree. Every field is checked, and nothing is run."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from tdtui.base.checks import LARGEST_NUMBER, InputError, number, one_of, typed, whole
from tdtui.learning.initial import Initial
from tdtui.learning.learner import Move
from tdtui.learning.loop import FREE
from tdtui.learning.settings import Settings
from tdtui.timeline.branches import Branch, JsonObject, Tree
from tdtui.timeline.script import MAX_NOTE, MAX_STEPS, Script, Setup
from tdtui.timeline.upgrade import read_actions
from tdtui.timeline.what_if import WhatIf
from tdtui.timeline.world_list import edited
from tdtui.worlds.world import World

LineReader = Callable[[Tree, JsonObject], None]


def step_of(entry: JsonObject, field: str = "step") -> int:
    return whole(entry[field], field, 0, MAX_STEPS)


def _settings(tree: Tree, given: JsonObject) -> Settings:
    if isinstance(init := given.get("init"), dict):
        place = whole(init["table"], "the table's number", 1, len(tree.initials))
        given = {**given, "init": tree.initials[place - 1]}
    return Settings().changed(given)


def setup_of(tree: Tree, world: World, learners: object) -> Setup:
    listed = typed(learners, "learners", list)
    whole(len(listed), "the number of learners", 1, 2)
    return Setup(world, tuple(_settings(tree, given) for given in listed))


def initial_of(entry: JsonObject) -> Initial:
    states, actions = (tuple(map(str, entry[key])) for key in ("states", "actions"))
    values = np.array(entry["values"], float).reshape(len(states), len(actions) or 1)
    if not (np.abs(values) <= LARGEST_NUMBER).all():
        raise InputError("a table's values must be finite numbers")
    name, rest = typed(entry["name"], "a name", str), number(entry["rest"], "init")
    return Initial(name, states, actions, values.tobytes(), rest)


def table_fields(table: Initial) -> dict[str, Any]:
    """What `initial_of` reads."""
    names = {"name": table.name, "states": [*table.states], "actions": [*table.actions]}
    return names | {"rest": table.rest, "values": table.values.tolist()}


def move_of(entry: JsonObject, world: World) -> Move:
    states, actions, outcomes = world.outcomes.reward.shape
    ranges = {"outcome": (0, outcomes), "state": (0, states - 1), "next_action": (FREE, actions)}
    given = {k: whole(entry[k], k, low, end - 1) for k, (low, end) in ranges.items() if k in entry}
    action = whole(entry["action"], "action", FREE, actions - 1)
    return Move(action, cut_off=bool(entry.get("cut_off")), **given)


def move_fields(move: Move) -> dict[str, Any]:
    return {k: v for k, v in move._asdict().items() if v is not None and v is not False}


def current(tree: Tree) -> Branch:
    if not tree.branches:
        raise InputError("the world and settings must come first")
    return tree.current


def _check_next(given: object, name: str, known: int) -> None:
    if whole(given, name, 1, 10**9) != known + 1:
        raise InputError(f"the next {name} should be number {known + 1}; is a line missing?")


def _check_continues(earlier: Setup, later: Setup) -> None:
    if not later.continues(earlier):
        raise InputError("this change cannot happen in mid-run")


def change(script: Script, step: int, setup: Setup) -> None:
    # A move was checked against the world of its step, which must stay the same.
    if step < next(reversed(script.setups)) or step <= next(reversed(script.moves), -1):
        raise InputError(f"step {step} is out of order")
    _check_continues(script.setup_at(step), setup)
    script.change(step, setup)


def _world(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["world"], "world", len(tree.worlds.specs))
    tree.worlds.add(typed(entry["map"], "a map", dict))


def _edit(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["world"], "world", len(tree.worlds.specs))
    earlier = tree.worlds.checked(entry["of"])
    tree.worlds.add(edited(tree.worlds.specs[earlier], entry), earlier)


def _table(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["table"], "table", len(tree.initials))
    tree.initials.append(initial_of(entry))


def _start(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["branch"], "branch", len(tree.branches))
    setup = setup_of(tree, tree.worlds[entry["world"]], entry["learners"])
    title = typed(entry.get("title", ""), "a title", str)
    tree.grow(Script({0: setup}), "start", step_of(entry), title)


def _fork(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["branch"], "branch", len(tree.branches))
    step = step_of(entry)
    tree.grow(current(tree).script.until(step), "fork", step)


def _compare(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["branch"], "branch", len(tree.branches))
    script = current(tree).script
    pairs = zip(script.setups.values(), entry["learners"], strict=True)
    setups = [setup_of(tree, setup.world, learners) for setup, learners in pairs]
    for earlier, later in pairwise(setups):
        _check_continues(earlier, later)
    tree.grow(script.retold(setups), "compare", step_of(entry))


def _supposed(entry: JsonObject) -> WhatIf:
    key, value, was = (typed(entry[name], name, str) for name in ("key", "value", "was"))
    return WhatIf(key, value, step_of(entry, "since"), bool(entry.get("mid_episode")), was)


def _what_if(tree: Tree, entry: JsonObject) -> None:
    _check_next(entry["branch"], "branch", len(tree.branches))
    learner = whole(entry["learner"], "learner", 0, len(current(tree).setup.learners) - 1)
    tree.grow_what_if(learner, _supposed(entry), step_of(entry))


def _slide(tree: Tree, entry: JsonObject) -> None:
    current(tree).suppose(_supposed(entry))


def _switch(tree: Tree, entry: JsonObject) -> None:
    place = whole(entry["branch"], "branch", 1, len(tree.branches))
    tree.switch(tree.branches[place - 1], bool(entry.get("undo")))


def _setup(tree: Tree, entry: JsonObject) -> None:
    setup = setup_of(tree, tree.worlds[entry["world"]], entry["learners"])
    change(current(tree).script, step_of(entry), setup)
    tree.current.can_slide = False


def _move(tree: Tree, entry: JsonObject) -> None:
    script, step = current(tree).script, step_of(entry)
    if step < next(reversed(script.setups)) or step < next(reversed(script.moves), 0):
        raise InputError(f"step {step} is out of order")
    script.moves[step] = move_of(entry, script.setup_at(step).world)
    script.reach(step + 1)
    tree.current.can_slide = False


def _detour(tree: Tree, entry: JsonObject) -> None:
    script, step = current(tree).script, step_of(entry)
    script.detours[step] = move_of(entry, script.setup_at(step).world)
    script.reach(step + 1)


def _mark(tree: Tree, entry: JsonObject) -> None:
    note = None if entry["note"] is None else typed(entry["note"], "a note", str)[:MAX_NOTE]
    current(tree).mark(step_of(entry), note)


def _at(tree: Tree, entry: JsonObject) -> None:
    branch, step = current(tree), step_of(entry)
    branch.position = step
    branch.script.reach(max(step, step_of(entry, "horizon")) if "horizon" in entry else step)
    if "check" in entry:
        branch.script.checks[step] = tuple((int(crc), float(size)) for crc, size in entry["check"])
    if "view" in entry:
        branch.view = {**branch.view, **typed(entry["view"], "view", dict)}


def _screen(tree: Tree, entry: JsonObject) -> None:
    tree.screen = {**tree.screen, **typed(entry["fields"], "fields", dict)}


def _tour(tree: Tree, entry: JsonObject) -> None:
    tree.tours.append([typed(scene, "a scene", dict) for scene in entry["scenes"]])


def _actions(tree: Tree, entry: JsonObject) -> None:
    branch = current(tree)
    choices = len(branch.script.setups[0].world.actions)
    branch.from_release_1 = False
    branch.script.actions = {
        whole(row["learner"], "learner", 0, 1): read_actions(
            row["data"], step_of(row, "steps"), choices
        )
        for row in typed(entry["learners"], "learners", list)
    }


READERS: dict[str, LineReader] = {
    "at": _at, "world": _world, "edit": _edit, "start": _start, "fork": _fork, "compare": _compare,
    "switch": _switch, "setup": _setup, "move": _move, "mark": _mark, "screen": _screen,
    "tour": _tour, "actions": _actions, "what-if": _what_if, "slide": _slide, "table": _table,
    "detour": _detour,
}  # fmt: skip


def read_line(tree: Tree, entry: JsonObject) -> None:
    READERS[one_of(entry["kind"], "kind of line", READERS)](tree, entry)
