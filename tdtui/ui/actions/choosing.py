"""Choosing worlds, algorithms and settings, and a second learner to compare with."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tdtui.base.checks import InputError, one_of
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.beliefs import caveat
from tdtui.learning.initial import ORDER, Initial
from tdtui.learning.notches import next_notch, notches_of
from tdtui.learning.settings import SETTINGS, defaults
from tdtui.render.chrome.settings import Spot
from tdtui.timeline.script import Setup
from tdtui.ui.dialogs import Choice, Picker, Prompt
from tdtui.ui.paths import completions
from tdtui.ui.session import Session
from tdtui.worlds.catalog import about, built_in, load_world
from tdtui.worlds.options import WORLD_CHANGES, WorldOptions, open_world
from tdtui.worlds.world import AmbiguousMap, World
lazy from tdtui.tables.fitting import NeedsOrder
lazy from tdtui.tables.init import with_initial

_LISTED_FILES = 12
_OFFSETS = {"up": -1, "down": 1}


def introduce(session: Session) -> None:
    """Say how a map was read, since the same symbol means different things in different kinds."""
    world = session.stepper.world
    read = f"Read {world.name} as {world.read_as}: {world.rules}." if world.read_as else ""
    init = session.stepper.settings.init
    table = init.reading if isinstance(init, Initial) else ""
    doubts = dict.fromkeys(caveat(world, each) for each in session.stepper.setup.learners)
    session.say(" ".join(filter(None, (world.warning, *doubts, read, table))))


def _files(typed: str) -> list[Choice]:
    """Only a path is completed, so that `l` still finds the lake before `lecture.txt`."""
    if not re.search(r"[./\\~]", typed):
        return []
    paths = completions(typed)[:_LISTED_FILES]
    return [Choice(path, path, "a folder" if path.endswith(os.sep) else "a file") for path in paths]


def ask_world(use: Callable[[World], None], current: str, typed: str = "") -> Picker:
    def load(source: str) -> Picker | None:
        if source.endswith(os.sep):
            return ask_world(use, current, typed=source)
        try:
            use(load_world(source))
        except AmbiguousMap as error:
            names = error.kinds
            return Picker(
                "This map fits more than one kind",
                accept=lambda kind: use(load_world(source, one_of(kind, "kind", names))),
                choices=[Choice(kind, kind, f"Read {source} as a {kind} map") for kind in names],
            )
        return None

    choices = [Choice(name, name, about(name)) for name in built_in()]
    files = sorted(
        p.name
        for end in ("toml", "txt", "map", "csv", "npz")
        for p in Path().glob(f"*.{end}")
        if p.stem not in ("pyproject", "requirements")
    )
    choices += [Choice(name, name[:24], "A file in this folder") for name in files[:_LISTED_FILES]]
    return Picker(
        "World",
        accept=load,
        choices=choices,
        current=current,
        suggest=_files,
        hint="type a name, gym:ID, or a map file's path; tab completes it",
        typed=typed,
        completes_paths=True,
    )


def use_world(session: Session, world: World, algo: str = "") -> None:
    stepper = session.stepper
    settings = defaults(world).changed({"algo": algo} if algo else {})
    if "seed" not in world.defaults:
        settings = replace(settings, seed=stepper.setup.learners[0].seed)
    stepper.start_afresh(Setup(world, (settings,)))
    if back := stepper.way_back:
        stepper.tour = None  # Its words are about another world.
        session.say(back)
    introduce(session)


def change_world(session: Session, key: str, text: str) -> None:
    """`key` is one of `WORLD_CHANGES`. What was learned is kept, as after an edit."""
    stepper = session.stepper
    world = open_world(stepper.world, WorldOptions(**{key.replace("-", "_"): text}))
    stepper.change(Setup(world, stepper.setup.learners))
    session.say(world.warning or f"Now {key} is {text}. ? lists all the rules of this world.")


def ask_world_change(session: Session, key: str) -> Prompt:
    about = f"{WORLD_CHANGES[key]}. What was learned is kept."
    return Prompt(key, accept=partial(change_world, session, key), about=about)


def choose_world(session: Session, key: str = "") -> Picker:
    picker = ask_world(lambda world: use_world(session, world), session.stepper.world.name)
    return replace(picker, offset=_OFFSETS.get(key, 0))


def use_algorithm(session: Session, name: str) -> None:
    stepper = session.stepper
    setup, index = stepper.setup, stepper.display.learner
    settings = setup.learners[index].changed({"algo": name})
    if settings.algorithm.control != setup.learners[index].algorithm.control:
        setup, index = Setup(setup.world, (setup.learners[index],)), 0
    stepper.change(setup.changed(index, {"algo": name}))
    if text := caveat(setup.world, settings):
        session.say(text)


def choose_algorithm(session: Session, key: str = "") -> Picker:
    return Picker(
        "Algorithm",
        accept=lambda name: use_algorithm(session, name),
        choices=[Choice(name, name, each.about, each.group) for name, each in ALGORITHMS.items()],
        current=session.stepper.settings.algo,
        offset=_OFFSETS.get(key, 0),
    )


def _set_init(session: Session, text: str, order: str | None = None) -> Prompt | None:
    stepper = session.stepper
    try:
        given = with_initial(stepper.world, {"init": text, ORDER: order})
    except NeedsOrder as error:
        return Prompt(
            f"The order of {Path(text).name}",
            accept=lambda more: _set_init(session, text, f"{order},{more}" if order else more),
            about=f"{error.question} Name them in order, as in {error.example}.",
        )
    stepper.change(stepper.setup.changed(stepper.display.learner, given))
    if isinstance(init := given["init"], Initial):
        session.say(init.reading)
    return None


def set_setting(session: Session, key: str, text: str) -> Prompt | None:
    if key == "init":
        return _set_init(session, text)
    stepper = session.stepper
    stepper.change(stepper.setup.changed(stepper.display.learner, {key: text}))
    return None


def choose_setting(session: Session, key: str) -> None:
    display = session.stepper.display
    display.row = (display.row + _OFFSETS[key]) % len(session.stepper.setting_keys)


def nudge_setting(session: Session, key: str) -> None:
    stepper, by = session.stepper, 1 if key == "right" else -1
    name = stepper.setting_keys[stepper.display.row]
    if (notch := next_notch(stepper.world, stepper.settings, name, by)) is not None:
        set_setting(session, name, notch)


def ask_setting(session: Session, key: str = "") -> Prompt:
    stepper = session.stepper
    key = key or stepper.setting_keys[stepper.display.row]
    setting, now = SETTINGS[key], stepper.settings.text(key)
    effect = "What was learned is kept." if setting.live else "A change starts a fresh run."
    about = f"{setting.about}: {setting.forms}" if setting.forms else setting.about
    return Prompt(
        setting.symbol,
        accept=lambda text: set_setting(session, key, text) if text else None,
        about=f"{about}. {effect}",
        hint=f"now {now}",
        completes_paths=key == "init",
    )


def touch_setting(session: Session, spot: Spot) -> Prompt | None:
    """A click on a slider moves it. Elsewhere it chooses the row, and a second one asks for a value."""
    stepper, display = session.stepper, session.stepper.display
    again = (display.focus, display.row) == ("settings", spot.row)
    display.focus, display.row = "settings", min(spot.row, len(stepper.setting_keys) - 1)
    if spot.share is None:
        return ask_setting(session) if again else None
    key = stepper.setting_keys[display.row]
    if notches := notches_of(stepper.world, key):
        set_setting(session, key, notches[round(spot.share * (len(notches) - 1))])
    return None


def drag_setting(session: Session, spot: Spot) -> None:
    """Not one that starts a fresh run, which would leave a branch at every notch."""
    keys = session.stepper.setting_keys
    if spot.share is not None and spot.row < len(keys) and SETTINGS[keys[spot.row]].live:
        touch_setting(session, spot)


def reset(session: Session) -> None:
    stepper = session.stepper
    script = stepper.timeline.script
    if script.horizon or script.marks:
        stepper.start_afresh(stepper.setup)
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
    if any(each.algorithm.sweeps for each in stepper.setup.learners):
        shared = "Each makes one update a step"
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
