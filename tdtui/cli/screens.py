"""The commands that open the screen, and `replay` without one."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path

from tdtui.base.checks import InputError, located, whole
from tdtui.base.output import check_extension, check_output, create
from tdtui.cli.options import Look, RunOptions, Shot, tell
from tdtui.cli.printing import check_distinct, progress, show
from tdtui.export import PICTURES
from tdtui.learning.settings import parse_pairs, resolve
from tdtui.timeline import store
from tdtui.timeline.branches import Tree
from tdtui.timeline.journal_reader import journal_in, mismatch_error, read_journal
from tdtui.timeline.opening import new_sitting, replayed, resumed
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.sitting import Sitting
from tdtui.timeline.timeline import Timeline
lazy from tdtui.cli.exporting import export_journal, export_tour
lazy from tdtui.explain.opening import as_script
lazy from tdtui.explain.problem import Problem
lazy from tdtui.export.documents import branches_document, run_document, to_json
lazy from tdtui.quiz.parts import check_can_be_asked
lazy from tdtui.render.dialogs.branch_list import branch_report
lazy from tdtui.render.scene import Banner
lazy from tdtui.tables.init import with_initial
lazy from tdtui.tour.files import load_tour, tour_named
lazy from tdtui.ui import screen_state
lazy from tdtui.ui.actions import quizzing
lazy from tdtui.ui.actions.choosing import introduce
lazy from tdtui.ui.actions.touring import begin, title_of
lazy from tdtui.ui.cast import Cast
lazy from tdtui.ui.launch import run_app
lazy from tdtui.ui.session import Session

_NO_JOURNALS = ".gif", ".html", ".cast", ".csv", ".md", ".tex", *PICTURES
_TORN = "The journal's last line was cut short, and is left out."


def check_terminal() -> None:
    keys, screen = sys.stdin.isatty(), sys.stdout.isatty()
    if not keys and not screen:
        cause = "there is none; over SSH use ssh -t,"
    elif not keys or not screen:
        cause = f"its {'output' if keys else 'input'} is a file or a pipe; leave that out,"
    elif os.environ.get("TERM") == "dumb":
        cause = "TERM says that this one cannot move its cursor; use another,"
    else:
        return
    raise InputError(
        f"the screen needs a terminal, but {cause} or work without one: tdtui run --episodes 500"
    )


def _open(
    sit: Callable[[], Sitting], look: Look, begin: Callable[[Session], object],
    record: Path | None = None, journal: Path | None = None, force: bool = False,
) -> None:  # fmt: skip
    """`sit` touches the journal, so it is called only when nothing else stands in the way."""
    check_distinct(record, journal)
    for path in filter(None, (record, journal)):
        check_output(path, force)
    check_extension(record, "--record", (".cast",))
    if journal is not None and journal.suffix.lower() in _NO_JOURNALS:
        raise InputError(
            f"--journal writes no '{journal.suffix}'; name it .jsonl, and see replay --out"
        )
    check_terminal()
    # Starting up makes many objects and no garbage. The first frame turns collecting on again.
    gc.disable()
    cast = Cast(create(record, force)) if record else None
    session = Session(sit(), look.palette(sys.stdout))
    try:
        if cast is not None:
            session.start_recording(cast)
        status = run_app(session, begin)
    finally:
        session.close()
    for farewell in session.farewells:
        tell(farewell)
    if status:
        sys.exit(status)


def open_stepper(
    run_options: RunOptions,
    versus: str | None,
    record: Path | None,
    journal: Path | None,
    force: bool,
    look: Look,
) -> None:
    world = run_options.world()
    setup = Setup(world, (resolve(world, run_options.settings_for(world)),))
    if versus is not None:
        with located("--versus"):
            setup = setup.versus(with_initial(world, parse_pairs(versus)))

    def begin(session: Session) -> None:
        introduce(session)

    check_distinct(record, journal, run_options.file)
    _open(
        lambda: new_sitting(Script({0: setup}), journal, force), look, begin, record, journal, force
    )


def open_quiz(run_options: RunOptions, look: Look) -> None:
    world = run_options.world()
    settings = resolve(world, run_options.settings_for(world))
    check_can_be_asked(settings)
    _open(lambda: new_sitting(Script({0: Setup(world, (settings,))})), look, quizzing.begin)


def open_episodes(problem: Problem, look: Look) -> None:
    script = as_script(problem)
    note = f"Read as {problem.read_as}. Space steps through them."
    _open(lambda: new_sitting(script), look, lambda session: session.say(note))


def open_verdict(script: Script, title: str, text: str, advice: str, look: Look) -> None:
    """At the script's last step."""

    def begin(session: Session) -> None:
        session.stepper.pin(Banner(title, "check", text, advice), script.horizon)

    _open(lambda: new_sitting(script), look, begin)


def _print_tables(replay: Sitting) -> None:
    timeline = Timeline(replay.branch.script, keeps_episodes=True, checks_all=True)
    end = replay.replay_end or 0
    with progress("Replaying", end) as advance:
        while timeline.step < end and timeline.mismatch is None:
            origin = timeline.step
            timeline.advance(end - origin)
            advance(timeline.step - origin)
    if timeline.mismatch is not None:
        raise mismatch_error(timeline.mismatch)
    first, *others = map(run_document, timeline.views())
    print(to_json(first | ({"versus": others[0]} if others else {})))


def _print_branches(tree: Tree, as_json: bool, look: Look) -> None:
    if as_json:
        print(to_json(branches_document(tree)))
    else:
        show(
            look, lambda width, palette: branch_report(width, palette, tree.branches, tree.current)
        )


def replay(
    path: Path, branch: int | None, listing: bool, out: Path | None, record: Path | None, shot: Shot,
    as_json: bool, force: bool, look: Look,
) -> None:  # fmt: skip
    if out is not None and record is not None:
        raise InputError("--record is the same as --out here; give one of them")
    out = out or record
    if listing and (branch is not None or out is not None):
        raise InputError("--branches lists them all; leave out --branch and --out")
    shot.check_has_a_file(out)
    check_distinct(path, out)
    saved = read_journal(path)
    on_screen = not (listing or as_json or out)
    if saved.torn and not on_screen:
        tell(_TORN)
    if listing:
        _print_branches(saved.tree, as_json, look)
        return
    if out is not None:
        export_journal(saved, branch, out, shot, force, look)
        if not as_json:
            return
        saved = journal_in(path, saved.text)  # The export has walked about in its tree.
    sitting = replayed(saved, branch)
    if on_screen:
        notes = [_TORN] if saved.torn else []
        notes.append(
            f"A replay of {sitting.replay_end:,} steps: p plays it. Change anything to take over."
        )
        if len(saved.tree.branches) > 1:
            notes.append(f"U lists its {len(saved.tree.branches)} branches.")
        _open(lambda: sitting, look, lambda session: session.say(" ".join(notes)))
    if as_json:
        _print_tables(sitting)


def resume(path: Path | None, record: Path | None, force: bool, look: Look) -> None:
    saved = read_journal(path or store.latest())

    def begin(session: Session) -> None:
        screen_state.restore(session, with_theme=look.theme == "auto")
        session.say(f"Resumed {saved.path.name}. {_TORN if saved.torn else ''}".strip())

    check_distinct(record, saved.path)
    _open(lambda: resumed(saved), look, begin, record, force=force)


def tour(
    path: Path | None, scene: int | None, out: Path | None, shot: Shot, steps: int | None,
    record: Path | None, journal: Path | None, force: bool, look: Look,
) -> None:  # fmt: skip
    shot.check_has_a_file(out)
    if out is None and steps is not None:
        raise InputError("--steps is for a file; name a .gif, .html or .cast with --out")
    if out is not None and (record or journal):
        raise InputError("--out opens no screen; leave out --record and --journal")
    check_distinct(path, out, record, journal)
    scenes = load_tour(tour_named(path))
    at = 0 if scene is None else whole(scene, "--scene", 1, len(scenes)) - 1
    if out is not None:
        export_tour(scenes, None if scene is None else at, steps, out, shot, force, look)
        return
    _open(
        lambda: new_sitting(scenes[at].script.copy(), journal, force, title_of(scenes[at], at)),
        look,
        lambda session: begin(session, scenes, at),
        record,
        journal,
        force,
    )
