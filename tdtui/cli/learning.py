"""`tdtui run` and `tdtui solve`."""

import sys
import textwrap
from collections import deque
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tdtui.base.checks import InputError, located, one_of
from tdtui.base.output import check_extension, write_all
from tdtui.cli.options import Look, RunOptions, announce, tell
from tdtui.cli.printing import (
    check_distinct,
    check_out,
    check_save,
    output_file,
    progress,
    save_table,
    show,
    write_file,
    write_out,
)
from tdtui.explain.endless import lesson, ways_on
from tdtui.explain.log_writer import HEADER, log_text
from tdtui.export import PICTURES, picture_kind
from tdtui.export.documents import Document, run_csv, run_document, solve_document, to_json
from tdtui.learning.learner import Learner
from tdtui.learning.reference import reference, solutions
from tdtui.learning.settings import check_samples, resolve
from tdtui.timeline.questions.conditions import Condition, parse_condition, why_never
from tdtui.timeline.questions.search import LOOK_AHEAD
from tdtui.timeline.questions.watches import has_met, stop_at
from tdtui.timeline.run import EndlessEpisode, Run, RunView
lazy from tdtui.export.pictures.runs import run_picture
lazy from tdtui.export.pictures.worlds import world_picture
lazy from tdtui.export.value_tables import ValueTable
lazy from tdtui.render.drawing.glyphs import spelled
lazy from tdtui.render.printed.reports import described, picture_of, run_report, solve_report
lazy from tdtui.render.world.views import GRID_VIEWS, SOLVED_VIEWS, solved_field, view_named
lazy from tdtui.timeline.script import Setup


def _picture(view: RunView, grid: str | None, kind: str) -> bytes:
    """With a `grid` view, of the world alone."""
    shown = GRID_VIEWS[grid or "value"].field(view, reference(view.world, view.settings))
    picture = picture_of(view.world, shown)
    return (
        world_picture([picture], kind, described(view))
        if grid
        else run_picture(view, picture, kind)
    )


def _view_of(running: Run, grid: str | None) -> RunView:
    """Traces are shown as the last step used them, and only a single step leaves that record."""
    view = running.view()
    if grid != "traces" or not view.step:
        return view
    again = Run(Learner(view.world, view.settings))
    deque(again.to_step(view.step - 1), maxlen=0)
    again.step_once(most_noted=1)
    return replace(view, record=again.record)


def check_length(episodes: int | None, steps: int | None) -> None:
    if (episodes is None) == (steps is None):
        raise InputError("say how long to run, with either --episodes N or --steps N")


def _learn(running: Run, episodes: int | None, steps: int, log: Path | None, force: bool) -> None:
    with ExitStack() as stack:
        advance = stack.enter_context(progress("Learning", episodes or steps))
        file = stack.enter_context(output_file(log, force)) if log else None
        if file:
            write_all(file, HEADER.encode())
        for stretch in running.to_episode(episodes) if episodes else running.to_step(steps):
            advance(len(stretch.ended if episodes else stretch.taken))
            if file:
                write_all(file, log_text(running.learner, stretch).encode())
            if has_met(running.learner):
                break


def _print_run(view: RunView, grid: str | None, as_json: bool, look: Look, more: Document) -> None:
    if as_json:
        print(to_json(run_document(view) | more))
        return
    truth = reference(view.world, view.settings)
    show(look, lambda width, palette: run_report(width, palette, view, truth, grid or "value"))


def _tell_why(what: str, why: str, view: RunView, unwritten: list[Path], look: Look) -> None:
    ways = ways_on(view)
    width = max(len(option) for option, _ in ways)
    lines = [
        "",
        f"Error: {what}, so the run stopped.",
        *textwrap.wrap(f"{why} The output shows what was learned so far.", 79),
        "To go on:",
        *(f"  {option:{width}}  {effect}" for option, effect in ways),
        *(f"{path} was not written, since the run is incomplete." for path in unwritten),
    ]
    # On a terminal that shows both streams, this belongs below the result.
    sys.stdout.flush()
    for line in lines:
        tell(spelled(line, look.ascii))


def _outcome(condition: Condition, met: bool, view: RunView) -> str:
    if met:
        unit = view.settings.algorithm.unit
        return f"Step {view.step:,}, in {unit} {view.episode:,}, is the first to meet {condition.text}."
    reason = why_never(condition, view.world, view.settings)
    outcome = f"None of the {view.step:,} steps meets {condition.text}"
    return f"{outcome}: {reason}." if reason else f"{outcome}."


def run(
    run_options: RunOptions, episodes: int | None, steps: int | None, until: str | None, log: Path | None,
    grid: str | None, out: Path | None, save: Path | None, as_json: bool, force: bool, look: Look,
) -> None:  # fmt: skip
    world = run_options.world()
    listed = as_json or (out is not None and out.suffix.lower() == ".csv")
    running = Run(
        Learner(world, resolve(world, run_options.settings_for(world))), keeps_episodes=listed
    )
    if log is not None:
        check_samples(running.settings, "it has none for --log; tdtui why lists its backups")
    if grid is not None:
        grid = view_named(grid, Setup(world, (running.settings,)))
    condition, more = None, Document()
    if until is not None:
        with located("--until"):
            condition = parse_condition(until, world, running.settings)
            stop_at(condition, running.learner)
        more = {"until": condition.text, "met": False}
        if episodes is None and steps is None:
            steps = LOOK_AHEAD
    check_length(episodes, steps)
    if episodes:
        running.check_ends()
    check_distinct(log, out, save, run_options.file)
    check_extension(log, "--log", (".csv", ".log", ".txt"))
    check_save(save, force)
    check_out(out, force)
    announce(world, running.settings)
    try:
        _learn(running, episodes, steps or 0, log, force)
    except EndlessEpisode as error:
        view = _view_of(running, grid)
        why = lesson(view)
        _print_run(
            view, grid, as_json, look, more | {"stopped": f"{error.what.capitalize()}. {why}"}
        )
        _tell_why(error.what, why, view, [path for path in (log, out, save) if path], look)
        sys.exit(2)
    view, met = _view_of(running, grid), has_met(running.learner)
    save_table(save, force, ValueTable.of(world, view.learned))
    write_out(out, force, lambda: run_csv(view), lambda kind: _picture(view, grid, kind))
    _print_run(view, grid, as_json, look, more | {"met": met} if condition else more)
    if condition and not as_json:
        print(spelled(_outcome(condition, met, view), look.palette(sys.stdout).ascii))


def solve_world(
    run_options: RunOptions, grid: str | None, out: Path | None, save: Path | None, as_json: bool, force: bool,
    look: Look,
) -> None:  # fmt: skip
    world = run_options.world()
    check_distinct(out, save, run_options.file)
    check_out(out, force, PICTURES)
    check_save(save, force)
    if grid is not None and out is None:
        raise InputError("--view chooses what a picture shows; name one with --out, such as v.pdf")
    grid = one_of(grid or "value", "view", SOLVED_VIEWS)
    solved = solutions(world, run_options.settings_for(world))
    announce(world)
    if unused := [key for key in run_options.given if key not in ("gamma", "epsilon", "policy")]:
        tell(
            f"Exact values depend on gamma, epsilon and the policy, and not on {', '.join(unused)}."
        )
    truth = solved.wanted(run_options.given)
    if out is not None:
        picture = picture_of(world, solved_field(truth, grid))
        about = f"{picture.shown.title} on {world.name}: γ {truth.valuation.gamma:g}"
        write_file(out, force, world_picture([picture], picture_kind(out), about))
    save_table(save, force, ValueTable.of(world, truth.v if truth is solved.policy else truth.q))
    if as_json:
        print(to_json(solve_document(solved)))
    else:
        show(look, lambda width, palette: solve_report(width, palette, solved))
