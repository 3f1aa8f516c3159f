"""`tdtui check`."""

import sys
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.sheets import split_names
from tdtui.check.files import HowToRun, check_file
from tdtui.check.verdict import Verdict
from tdtui.cli.options import Look, RunOptions, announce, tell
from tdtui.cli.printing import show
from tdtui.learning.initial import Initial
from tdtui.learning.settings import Settings
from tdtui.worlds.world import World
lazy from tdtui.check.opening import opened
lazy from tdtui.cli.screens import check_terminal, open_verdict
lazy from tdtui.export.documents import to_json
lazy from tdtui.render.printed.verdict import verdict_lines
lazy from tdtui.timeline.script import Script, Setup
lazy from tdtui.worlds.catalog import build_world
lazy from tdtui.worlds.gym import spec_of_model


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
    path: Path, arguments: tuple[str, ...], run_options: RunOptions, python: str | None, table: str | None,
    steps: int, actions: str | None, in_stepper: bool, as_json: bool, look: Look,
) -> None:  # fmt: skip
    if in_stepper:
        check_terminal()
    world = None if run_options.source is None else announce(run_options.world())
    program = HowToRun(arguments, python, table, steps)
    verdict, settings, model = check_file(
        path, world, run_options.given, program, split_names(actions), tell
    )
    if settings is not None and isinstance(settings.init, Initial) and settings.init.reading:
        tell(settings.init.reading)
    if in_stepper and world is None and model:
        world = build_world(spec_of_model(model))
    _print(verdict, as_json, look)
    if in_stepper:
        _open(verdict, world, settings, look)
    if verdict.verdict == "wrong":
        sys.exit(1)
    if verdict.more.get("ending") == "crashed":
        sys.exit(2)
