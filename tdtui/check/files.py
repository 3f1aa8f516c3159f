"""Choosing the check that suits a file: a program, a log, or a table of values."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tdtui.base.checks import InputError, one_of
from tdtui.base.files import read_text
from tdtui.check.declared import Intent
from tdtui.check.programs import check_notes
from tdtui.check.running import find_python, watch_program
from tdtui.check.verdict import Verdict
from tdtui.learning.initial import ORDER, Initial
from tdtui.learning.settings import SETTINGS, Given, Settings, defaults
from tdtui.worlds.world import World
lazy from tdtui.check.logs import check_log
lazy from tdtui.check.policies import check_table
lazy from tdtui.explain import problem as exercises
lazy from tdtui.explain.experience import header_of
lazy from tdtui.tables.init import NOT_READ, with_initial

Tell = Callable[[str], None]
_PROGRAMS = ".py", ".ipynb"
_OF_A_RULE = "algo", "alpha", "gamma", "lambda", "epsilon", "trace"


class HowToRun(NamedTuple):
    """How a script or a notebook is to be run."""

    arguments: tuple[str, ...]
    python: str | None
    table: str | None
    steps: int
    usual_python: str | None = None
    """For when `python` is not given, in place of the one on the path."""


class Checked(NamedTuple):
    verdict: Verdict
    table: Settings | None = None
    """If a table was checked, the settings of a learner that starts from it."""
    model: Mapping[str, Any] | None = None
    """Of the environment that a program used."""


def _only(given: Given, keys: tuple[str, ...], what: str, tell: Tell) -> dict[str, object]:
    if unused := [one_of(key, "setting", (*SETTINGS, ORDER)) for key in given if key not in keys]:
        tell(f"Checking {what} does not use {', '.join(unused)}.")
    return {key: value for key, value in given.items() if key in keys}


def check_values(source: object, world: World | None, given: Given, tell: Tell) -> Checked:
    """`source` is anything that `init` takes as a table."""
    if world is None:
        name = source if isinstance(source, Path) else "this"
        raise InputError(
            f"{name} is read as a table of values; name its world, as in --world gym:FrozenLake-v1"
        )
    read = with_initial(world, _only(given, ("gamma", ORDER), "a table", tell) | {"init": source})
    if not isinstance(table := read["init"], Initial):
        raise InputError("there is nothing to check: give a file, or a table of values")
    settings = defaults(world).changed(read | {"algo": "q-learning" if table.actions else "td0"})
    return Checked(check_table(world, table, settings.gamma), settings)


def check_file(
    path: Path,
    world: World | None,
    given: Given,
    program: HowToRun,
    actions: Sequence[str],
    tell: Tell,
) -> Checked:
    if path.suffix.lower() in _PROGRAMS:
        intent = Intent.of(_only(given, _OF_A_RULE, "a program", tell))
        python = find_python(program.python or program.usual_python)
        notes = watch_program(path, python, program.arguments, program.table, program.steps)
        return Checked(check_notes(notes, intent, program.table, path.stem), model=notes["model"])
    if program.arguments or program.python or program.table:
        raise InputError(
            f"only a .py or .ipynb file is run; for {path}, leave out --python, --table and any arguments"
        )
    is_text = path.suffix.lower() not in (".npy", *NOT_READ)
    text = read_text(path, exercises.MAX_INPUT_BYTES) if is_text else ""
    if (header := header_of(text)) is None:
        return check_values(path, world, given, tell)
    given = _only(given, (*_OF_A_RULE, "init", ORDER), "a log", tell)
    return Checked(check_log(text, header, given, world, exercises.Told(actions, source=str(path))))
