"""`tdtui run` and `tdtui solve`."""

from contextlib import ExitStack
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.output import write_all
from tdtui.cli.options import Asked, Look, announce, tell
from tdtui.cli.printing import check_distinct, check_out, output_file, progress, show, write_out
from tdtui.explain.log_writer import HEADER, log_text
from tdtui.export.documents import run_csv, run_document, solve_document, to_json
from tdtui.learning.learner import Learner
from tdtui.learning.reference import reference, solutions
from tdtui.learning.settings import resolve
from tdtui.timeline.run import Run, RunView


def _picture(view: RunView, kind: str) -> bytes:
    from tdtui.export.pictures import run_picture

    return run_picture(view, kind)


def run(
    asked: Asked, episodes: int | None, steps: int | None, log: Path | None, out: Path | None,
    as_json: bool, force: bool, look: Look,
) -> None:  # fmt: skip
    world = asked.world()
    listed = as_json or (out is not None and out.suffix.lower() == ".csv")
    running = Run(Learner(world, resolve(world, asked.given)), keeps_episodes=listed)
    if (episodes is None) == (steps is None):
        raise InputError("say how long to run, with either --episodes N or --steps N")
    if episodes:
        running.check_ends()
    check_distinct(log, out, asked.file)
    check_out(out, force)
    announce(world)
    with ExitStack() as stack:
        advance = stack.enter_context(progress("Learning", episodes or steps or 0))
        file = stack.enter_context(output_file(log, force)) if log else None
        if file:
            write_all(file, HEADER.encode())
        for stretch in running.to_episode(episodes) if episodes else running.to_step(steps or 0):
            advance(len(stretch.ended if episodes else stretch.taken))
            if file:
                write_all(file, log_text(running.learner, stretch).encode())
    view = running.view()
    write_out(out, force, lambda: run_csv(view), lambda kind: _picture(view, kind))
    if as_json:
        print(to_json(run_document(view)))
    else:
        from tdtui.render.reports import run_report

        show(
            look,
            lambda width, palette: run_report(
                width, palette, view, reference(world, view.settings)
            ),
        )


def solve_world(asked: Asked, as_json: bool, look: Look) -> None:
    world = asked.world()
    solved = solutions(world, asked.given)
    announce(world)
    if unused := [key for key in asked.given if key not in ("gamma", "epsilon", "policy")]:
        tell(
            f"Exact values depend on gamma, epsilon and the policy, and not on {', '.join(unused)}."
        )
    if as_json:
        print(to_json(solve_document(solved)))
    else:
        from tdtui.render.reports import solve_report

        show(look, lambda width, palette: solve_report(width, palette, solved))
