"""Journal format 1, which held one run. Each future that it cancelled comes back as a branch."""

from dataclasses import replace

from tdtui.base.checks import InputError, one_of
from tdtui.learning.initial import BY_NAME, Initial
from tdtui.timeline.branches import JsonObject, Tree
from tdtui.timeline.journal_lines import (
    READERS,
    LineReader,
    change,
    current,
    initial_of,
    setup_of,
    step_of,
)
from tdtui.timeline.script import Script, Setup

RATES = (1, 2, 5, 10, 20, 50, 200, 1000, 5000, None)
"""It gives the speed of play as a place in this list."""


def _initial(setup: Setup, values: object) -> Initial:
    """Values by state stood beside the settings, and held for the whole file."""
    world, settings = setup.world, setup.learners[0]
    names = {"states": world.states, "actions": world.actions if settings.algorithm.control else ()}
    return initial_of({"name": BY_NAME, "values": values, "rest": settings.init, **names})


def _setup(tree: Tree, entry: JsonObject) -> None:
    step = step_of(entry)
    if "world" in entry:
        world = tree.worlds[tree.worlds.add(entry["world"])]
    else:
        world = current(tree).script.setup_at(step).world
    setup = setup_of(tree, world, entry["learners"])
    if "initial" in entry and not tree.branches:
        tree.initials.append(_initial(setup, entry["initial"]))
    for table in tree.initials:
        setup = Setup(world, tuple(replace(each, init=table) for each in setup.learners))
    if tree.branches:
        change(tree.current.script, step, setup)
        tree.current.script.release_1_changes |= {(step, each) for each in setup.learners}
        tree.current.position = step
    elif step:
        raise InputError("the world and settings must come first")
    else:
        tree.grow(Script({0: setup}), "start").from_release_1 = True


def _move(tree: Tree, entry: JsonObject) -> None:
    READERS["move"](tree, entry)
    tree.current.position = step_of(entry) + 1


def _fork(tree: Tree, entry: JsonObject) -> None:
    step = step_of(entry)
    tree.grow(current(tree).script.until(step), "fork", step).from_release_1 = True


def _at(tree: Tree, entry: JsonObject) -> None:
    READERS["at"](tree, entry)
    if (rung := tree.current.view.get("speed", -1)) in range(len(RATES)):
        tree.screen = {"rate": RATES[int(rung)]}


def _saved_state(tree: Tree, entry: JsonObject) -> None:
    """It was saved to resume quickly. Replaying gives the same."""
    current(tree).script.reach(step_of(entry))


_READERS: dict[str, LineReader] = {
    "at": _at, "setup": _setup, "move": _move, "mark": READERS["mark"], "fork": _fork,
    "snapshot": _saved_state, "series": _saved_state,
}  # fmt: skip


def read_line(tree: Tree, entry: JsonObject) -> None:
    _READERS[one_of(entry["kind"], "kind of line", _READERS)](tree, entry)
