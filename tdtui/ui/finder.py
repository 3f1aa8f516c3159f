"""The palette, which finds commands, settings, algorithms, worlds, views, scenes and cells."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from tdtui.base.checks import InputError, quoted
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import SETTINGS, key_and_value
from tdtui.render.world.views import GRID_VIEWS
from tdtui.tour.files import LECTURE, built_in_titles
from tdtui.tour.stored import titles_of
from tdtui.ui import commands
from tdtui.ui.actions import choosing, looking, moving, touring
from tdtui.ui.dialogs import Choice, Picker
from tdtui.ui.session import Session
from tdtui.worlds.catalog import built_in, load_world
from tdtui.worlds.options import WORLD_CHANGES

Found = tuple[Choice, Callable[[Session], object]]
_MOST_CELLS = 6
_ALSO_CALLED = {
    "alpha": "step size, or learning rate",
    "gamma": "discount",
    "epsilon": "exploration",
    "lambda": "trace decay",
    "init": "initial values",
}
_IN_THE_SHELL = {
    "explain": "Work through a homework exercise",
    "check": "Find the bug in your own script",
}


def _commands(session: Session) -> Iterator[Found]:
    for context in session.contexts:
        for command in commands.commands_in(context):
            if not command.keyed and command.name != "palette":
                choice = Choice(f"command {command.name}", command.about, command.key_names)
                yield choice, partial(commands.run, name=command.name)


def _things(session: Session) -> Iterator[Found]:
    """What the stepper can be set to."""
    settings = session.stepper.settings
    for key in session.stepper.setting_keys:
        about = f"{_ALSO_CALLED.get(key, 'setting')}, now {settings.text(key)}"
        yield Choice(f"setting {key}", key, about), partial(choosing.ask_setting, key=key)
    for key in WORLD_CHANGES:
        choice = Choice(f"change {key}", key, "change the world")
        yield choice, partial(choosing.ask_world_change, key=key)
    for name, algorithm in ALGORITHMS.items():
        choice = Choice(f"algorithm {name}", name, f"algorithm: {algorithm.title}")
        yield choice, partial(choosing.use_algorithm, name=name)
    for name in built_in():
        yield Choice(f"world {name}", name, "world"), partial(_open_world, name=name)
    for name in GRID_VIEWS:
        yield Choice(f"view {name}", name, "grid view"), partial(looking.use_view, name=name)
    for name, about in _IN_THE_SHELL.items():
        advice = f"That is a command of the shell: tdtui {name} FILE. tdtui --help lists them all."
        yield Choice(f"shell {name}", about, f"tdtui {name}"), partial(Session.say, text=advice)
    place = session.stepper.tour
    titles = (
        titles_of(session.stepper.sitting.tree, place.tour) if place else built_in_titles(LECTURE)
    )
    for at, title in enumerate(titles):
        choice = Choice(f"scene {at + 1}", title, f"scene {at + 1}")
        yield choice, partial(touring.go_to_scene, at=at)


def _open_world(session: Session, name: str) -> None:
    choosing.use_world(session, load_world(name))


def _suggested(session: Session, typed: str) -> Iterator[Found]:
    """What only the text can give: a setting's value, a step, a cell."""
    key, value = key_and_value(typed)
    value = value and typed.strip()[-len(value) :]  # The name of a file or a state keeps its case.
    if key in SETTINGS and key != "algo" and value:
        choice = Choice(f"set {key}", f"{key} {value}", "set it")
        yield choice, partial(choosing.set_setting, key=key, text=value)
    if key in WORLD_CHANGES and value:
        choice = Choice(f"set {key}", f"{key} {value}", "set it")
        yield choice, partial(choosing.change_world, key=key, text=value)
    if re.fullmatch(r"(step|episode) +\d\S*", typed.lower()):
        yield Choice("go", typed, "go there"), partial(moving.go, text=typed)
    states = session.stepper.world.states[:-1]
    # A single letter is a chain's state only as it is written, so that `a` still finds `alpha`.
    start = typed.lower() if len(typed) > 1 else typed
    if start != "r" and start != "s":
        fitting = (state for state, name in enumerate(states) if name.startswith(start))
        for state in islice(fitting, _MOST_CELLS):
            choice = Choice(f"cell {state}", states[state], "cell: inspect it")
            yield choice, partial(looking.put_cursor, state=state)


def finder(session: Session) -> Picker:
    in_stepper = session.page == "stepper"
    fixed = [*_commands(session), *(_things(session) if in_stepper else ())]
    actions = {choice.value: action for choice, action in fixed}

    def suggest(typed: str) -> list[Choice]:
        found = list(_suggested(session, typed)) if in_stepper else []
        actions.update((choice.value, action) for choice, action in found)
        return [choice for choice, _ in found]

    def accept(value: str) -> object:
        if value not in actions:
            raise InputError(f"nothing matches {quoted(value)}")
        return actions[value](session)

    return Picker(
        "Find",
        accept=accept,
        choices=[choice for choice, _ in fixed],
        suggest=suggest,
        hint="a command, alpha 0.3, an algorithm, a world, a view, a scene or a cell",
    )
