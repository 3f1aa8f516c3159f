"""`tdtui explain`."""

import sys
from pathlib import Path

from tdtui.base.checks import InputError, one_of
from tdtui.base.files import read_text
from tdtui.base.output import check_output, write_all
from tdtui.base.sheets import split_names
from tdtui.cli.options import Look, RunOptions, announce, keep_names, speaks_unicode, tell
from tdtui.cli.printing import check_distinct, check_save, output_file, progress, save_table
from tdtui.explain.posing import check_exercise, text_of
from tdtui.explain.problem import MAX_INPUT_BYTES, Told, pose
from tdtui.explain.reading_notes import next_action_report
from tdtui.explain.solution import Solution, final_table
from tdtui.export.worked_tables import written
lazy from tdtui.cli.screens import open_episodes
lazy from tdtui.export.value_tables import ValueTable

_FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json"}


def _read(source: str) -> tuple[str, Path | None]:
    if source == "-":
        return read_text(sys.stdin.buffer, MAX_INPUT_BYTES), None
    return text_of(source)


def _format_of(out: Path | None, chosen: str | None) -> str:
    """A .txt file may hold any format, and so may one with no extension, such as /dev/stdout."""
    if out is None or not out.suffix:
        return chosen or "text"
    implied = _FORMATS[one_of(out.suffix, "kind of file for --out:", _FORMATS)]
    if chosen and implied not in ("text", chosen):
        raise InputError(f"{out} is named for {implied}, not {chosen}; leave out one or the other")
    return chosen or implied


def explain(
    source: str, run_options: RunOptions, actions: str | None, terminal: str | None, order: str | None,
    batch: bool, final: bool, table_format: str | None,
    in_stepper: bool, out: Path | None, save: Path | None, as_json: bool, force: bool, look: Look,
) -> None:  # fmt: skip
    if in_stepper and (batch or final or table_format or out or save or as_json):
        raise InputError(
            "--open shows the episodes on the screen; leave out the options for a table"
        )
    if as_json and table_format not in (None, "json"):
        raise InputError(f"choose either --json or --format {table_format}")
    table_format = _format_of(out, "json" if as_json else table_format)
    world = None if run_options.source is None else announce(run_options.world())
    if out is not None:
        check_output(out, force)
    check_save(save, force)
    text, path = _read(source)
    check_distinct(path, out, save, run_options.file)
    told = Told(split_names(actions), split_names(terminal), order, str(path or ""))
    problem = pose(text, run_options.given, world, told, in_stepper)
    del text
    check_exercise(problem, run_options.given, world is not None, batch)
    if report := next_action_report(problem):
        tell(report)
    if in_stepper:
        open_episodes(problem, look)
        return
    keep_names(*problem.episodes.states, *problem.episodes.actions)
    ascii = look.ascii or not (out or speaks_unicode(sys.stdout))
    if save is not None:
        # The listing is written as it is worked out, and its reader may not wait for the end.
        table, episodes = final_table(problem, batch), problem.episodes
        control = problem.settings.algorithm.control
        values = table if control else table[:, 0]
        names = episodes.states, episodes.listed, episodes.actions, episodes.allowed
        save_table(save, force, ValueTable(values, *names))
    if out is None:
        sys.stdout.writelines(written(Solution(problem, batch, not final), table_format, ascii))
        return
    steps = len(problem.episodes.transitions.state)
    with output_file(out, force) as file, progress("Writing", steps) as advance:
        for part in written(Solution(problem, batch, not final, advance), table_format, ascii):
            write_all(file, part.encode())
    tell(f"Wrote {out}")
