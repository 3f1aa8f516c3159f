"""`tdtui check`."""

import sys
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.files import read_text
from tdtui.base.sheets import split_names
from tdtui.check.declared import Intent
from tdtui.check.programs import check_notes
from tdtui.check.running import find_python, watch_program
from tdtui.check.verdict import Verdict
from tdtui.cli.options import Asked, Look, announce, tell
from tdtui.cli.printing import show
from tdtui.learning.initial import ORDER, Initial
from tdtui.learning.settings import Settings, defaults
from tdtui.worlds.world import World
lazy from tdtui.check.logs import check_log
lazy from tdtui.check.opening import opened
lazy from tdtui.check.policies import check_table
lazy from tdtui.cli.screens import check_terminal, open_verdict
lazy from tdtui.explain import problem as exercises
lazy from tdtui.explain.experience import header_of
lazy from tdtui.export.documents import to_json
lazy from tdtui.render.verdict import verdict_lines
lazy from tdtui.tables.init import NOT_READ
lazy from tdtui.timeline.script import Script, Setup
lazy from tdtui.worlds.catalog import build_world
lazy from tdtui.worlds.gym import spec_of_model

_PROGRAMS = ".py", ".ipynb"
_OF_A_RULE = "algo", "alpha", "gamma", "lambda", "epsilon", "trace"


def _only(asked: Asked, keys: tuple[str, ...], what: str) -> dict[str, object]:
    if unused := [key for key in asked.given if key not in keys]:
        tell(f"Checking {what} does not use {', '.join(unused)}.")
    return {key: value for key, value in asked.given.items() if key in keys}


def _table(path: Path, asked: Asked, world: World | None) -> tuple[Verdict, Settings]:
    if world is None:
        raise InputError(
            f"{path} is read as a table of values; name its world, as in --world gym:FrozenLake-v1"
        )
    given = _only(asked, ("gamma", ORDER), "a table") | {"init": path}
    read = Asked(asked.source, asked.world_options, given).settings_for(world)
    table = read["init"]
    assert isinstance(table, Initial)
    settings = defaults(world).changed(read | {"algo": "q-learning" if table.actions else "td0"})
    return check_table(world, table, settings.gamma), settings


def _print(verdict: Verdict, as_json: bool, look: Look) -> None:
    if as_json:
        print(to_json(verdict.document()))
    else:
        show(look, lambda _, palette: verdict_lines(palette, verdict))


def _open(verdict: Verdict, world: World | None, table: Settings | None, look: Look) -> None:
    if table is not None and world is not None:
        open_verdict(Script({0: Setup(world, (table,))}), "Your table", verdict.report[0], "", look)
    elif verdict.finding is None or verdict.step is None:
        tell("No step is known to be wrong, so there is none to open.")
    elif world is None:
        raise InputError(
            "--open needs a world to draw; give its map or its transitions with --world"
        )
    else:
        script, comparison, skipped = opened(verdict.finding, world)
        title = f"Your step {verdict.step:,}" + (
            f"; this run begins at {skipped + 1:,}" if skipped else ""
        )
        open_verdict(script, title, f"{comparison} {verdict.report[2]}", verdict.advice or "", look)


def check(
    path: Path, arguments: tuple[str, ...], asked: Asked, python: str | None, table: str | None,
    steps: int, actions: str | None, in_stepper: bool, as_json: bool, look: Look,
) -> None:  # fmt: skip
    if in_stepper:
        check_terminal()
    world, settings = None if asked.source is None else announce(asked.world()), None
    if path.suffix.lower() in _PROGRAMS:
        told = Intent.of(_only(asked, _OF_A_RULE, "a program"))
        notes = watch_program(path, find_python(python), arguments, table, steps)
        verdict = check_notes(notes, told, table, path.stem)
        if in_stepper and world is None and notes["model"]:
            world = build_world(spec_of_model(notes["model"]))
    elif arguments or python or table:
        raise InputError(
            f"only a .py or .ipynb file is run; for {path}, leave out --python, --table and any arguments"
        )
    else:
        is_text = path.suffix.lower() not in (".npy", *NOT_READ)
        text = read_text(path, exercises.MAX_INPUT_BYTES) if is_text else ""
        if (header := header_of(text)) is None:
            verdict, settings = _table(path, asked, world)
        else:
            given = _only(asked, (*_OF_A_RULE, "init", ORDER), "a log")
            about = exercises.Told(split_names(actions), source=str(path))
            verdict = check_log(text, header, given, world, about)
    _print(verdict, as_json, look)
    if in_stepper:
        _open(verdict, world, settings, look)
    if verdict.verdict == "wrong":
        sys.exit(1)
    if verdict.more.get("ending") == "crashed":
        sys.exit(2)
