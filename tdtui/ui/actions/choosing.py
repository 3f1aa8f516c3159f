"""Choosing worlds, algorithms and settings, and a second learner to compare with."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tdtui.base.checks import InputError, one_of
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import SETTINGS, defaults, policies_of
from tdtui.timeline.script import Setup
from tdtui.ui.dialogs import Choice, Picker, Prompt
from tdtui.worlds.catalog import about, built_in, load_world
from tdtui.worlds.world import AmbiguousMap, World

if TYPE_CHECKING:
    from collections.abc import Callable

    from tdtui.ui.session import Session

_LISTED_FILES = 12


def introduce(session: Session) -> None:
    """Say how a map was read, since the same symbol means different things in different kinds."""
    world = session.stepper.world
    read = f"Read {world.name} as {world.read_as}: {world.rules}." if world.read_as else ""
    session.say(f"{world.warning} {read}".strip())


def ask_world(session: Session, use: Callable[[World], None], current: str) -> None:
    def load(source: str) -> None:
        try:
            use(load_world(source))
        except AmbiguousMap as error:
            names = error.kinds
            session.dialog = Picker(
                "This map fits more than one kind",
                lambda kind: use(load_world(source, one_of(kind, "kind", names))),
                [Choice(kind, kind, f"Read {source} as a {kind} map") for kind in names],
            )

    choices = [Choice(name, name, about(name)) for name in built_in()]
    files = sorted(
        p.name
        for end in ("toml", "txt", "map")
        for p in Path().glob(f"*.{end}")
        if p.stem not in ("pyproject", "requirements")
    )
    choices += [Choice(name, name[:24], "A file in this folder") for name in files[:_LISTED_FILES]]
    session.dialog = Picker(
        "World", load, choices, current, "type a name, a map file's path or gym:ID"
    )


def use_world(session: Session, world: World) -> None:
    stepper = session.stepper
    settings = defaults(world)
    if "seed" not in world.defaults:
        settings = replace(settings, seed=stepper.setup.learners[0].seed)
    stepper.start_afresh(Setup(world, (settings,)))
    introduce(session)


def choose_world(session: Session) -> None:
    ask_world(session, lambda world: use_world(session, world), session.stepper.world.name)


def use_algorithm(session: Session, name: str) -> None:
    stepper = session.stepper
    setup, index = stepper.setup, stepper.display.learner
    settings = setup.learners[index].changed({"algo": name})
    if settings.algorithm.control != setup.learners[index].algorithm.control:
        setup, index = Setup(setup.world, (setup.learners[index],)), 0
    stepper.change(setup.changed(index, {"algo": name}))


def choose_algorithm(session: Session) -> None:
    stepper = session.stepper
    choices = [Choice(name, name, algorithm.about) for name, algorithm in ALGORITHMS.items()]
    current = stepper.setup.learners[stepper.display.learner].algo
    session.dialog = Picker(
        "Algorithm", lambda name: use_algorithm(session, name), choices, current
    )


def _set(session: Session, key: str, text: str) -> None:
    stepper = session.stepper
    stepper.change(stepper.setup.changed(stepper.display.learner, {key: text}))


def _rank(value: object) -> float:
    """An order for the values of one numeric setting: schedules come below all constants."""
    if isinstance(value, Schedule):
        return -value.power or value.scale
    return float(value) if isinstance(value, int | float) else 0


def nudge_setting(session: Session, by: int) -> None:
    stepper = session.stepper
    key, settings = (
        stepper.setting_keys[stepper.display.row],
        stepper.setup.learners[stepper.display.learner],
    )
    setting, value = SETTINGS[key], settings.value(key)
    notches = policies_of(stepper.world) if key == "policy" else setting.notches.split()
    if key == "seed":
        _set(session, key, str(max(value + by, 0)))
    elif isinstance(value, str | bool):
        _set(session, key, notches[(notches.index(settings.text(key)) + by) % len(notches)])
    elif beyond := [n for n in notches[::by] if (_rank(setting.parse(n)) - _rank(value)) * by > 0]:
        _set(session, key, beyond[0])


def ask_setting(session: Session) -> None:
    stepper = session.stepper
    key, settings = (
        stepper.setting_keys[stepper.display.row],
        stepper.setup.learners[stepper.display.learner],
    )
    setting = SETTINGS[key]
    effect = "What was learned is kept." if setting.live else "A change starts a fresh run."
    session.dialog = Prompt(
        setting.symbol,
        lambda text: _set(session, key, text or settings.text(key)),
        f"{setting.about}. {effect}",
        f"now {settings.text(key)}",
    )


def reset(session: Session) -> None:
    stepper = session.stepper
    script = stepper.timeline.script
    if script.horizon or script.marks:
        stepper.start_afresh(stepper.setup, script.initial)
    else:
        session.say("This run is fresh already.")


def toggle_comparison(session: Session) -> None:
    stepper = session.stepper
    setup = stepper.setup
    if len(setup.learners) == 2:
        stepper.compare(Setup(setup.world, setup.learners[:1]))
        session.say("The first learner goes on alone. u goes back to the comparison.")
        return
    stepper.compare(setup.versus())
    shared = (
        "Both have the same seed, but each acts on its own Q"
        if setup.learners[0].algorithm.control
        else "Both see the very same transitions"
    )
    session.say(
        f"{shared}. o chooses whose algorithm and settings to change; c ends the comparison."
    )


def other_learner(session: Session) -> None:
    stepper, display = session.stepper, session.stepper.display
    if len(stepper.setup.learners) == 1:
        raise InputError("there is only one learner; c adds a second")
    display.learner, display.row = 1 - display.learner, 0
    title = stepper.setup.learners[display.learner].algorithm.title
    session.say(
        f"a, tab and the inspector now belong to the {('first', 'second')[display.learner]} learner, {title}."
    )
