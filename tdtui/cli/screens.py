"""The commands that open the screen, and `replay` without one."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tdtui.base.checks import InputError, located, quoted, whole
from tdtui.base.output import check_output, create
from tdtui.cli.options import Asked, Look, tell
from tdtui.cli.printing import check_distinct, output_file, progress
from tdtui.learning.settings import parse_pairs, resolve
from tdtui.timeline import store
from tdtui.timeline.journal_reader import Recording, mismatch_error, read_journal
from tdtui.timeline.logbook import Logbook
from tdtui.timeline.script import Script, Setup

if TYPE_CHECKING:
    from tdtui.explain.problem import Problem
    from tdtui.ui.session import Session

_TORN = "The journal's last line was cut short, and is left out."


def _open(
    opening: Script | Recording, look: Look, begin: "Callable[[Session], object]",
    record: Path | None = None, journal: Path | None = None, force: bool = False,
) -> None:  # fmt: skip
    check_distinct(record, journal, opening.path if isinstance(opening, Recording) else None)
    for path in filter(None, (record, journal)):
        check_output(path, force)
    if (
        not all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
        or os.environ.get("TERM") == "dumb"
    ):
        raise InputError(
            "the screen needs a terminal that can move its cursor; over SSH use ssh -t, "
            "or work without a screen: tdtui run --episodes 500"
        )
    from tdtui.ui.cast import Cast
    from tdtui.ui.launch import run_app
    from tdtui.ui.session import Session

    cast = Cast(create(record, force)) if record else None
    session = Session(Logbook(opening, journal, force), look.palette(sys.stderr))
    try:
        if cast is not None:
            session.start_recording(cast)
        status = run_app(session, begin)
    finally:
        session.close()
    for path in session.saved:
        tell(f"Saved {path}")
    sys.exit(status)


def open_stepper(
    asked: Asked,
    versus: str | None,
    record: Path | None,
    journal: Path | None,
    force: bool,
    look: Look,
) -> None:
    world = asked.world()
    setup = Setup(world, (resolve(world, asked.given),))
    if versus is not None:
        with located("--versus"):
            setup = setup.versus(parse_pairs(versus))

    def begin(session: "Session") -> None:
        from tdtui.ui.actions.choosing import introduce

        introduce(session)

    check_distinct(record, journal, asked.file)
    _open(Script({0: setup}), look, begin, record, journal, force)


def open_episodes(problem: "Problem", look: Look) -> None:
    from tdtui.explain.opening import as_script

    script = as_script(problem)
    note = f"Your {script.horizon:,} transitions are on the timeline: space steps through them."
    _open(script, look, lambda session: session.say(note))


def _print_tables(recording: Recording) -> None:
    from tdtui.export.documents import run_document, to_json

    timeline = recording.timeline
    with progress("Replaying", recording.position) as advance:
        while timeline.step < recording.position and timeline.mismatch is None:
            origin = timeline.step
            timeline.advance(recording.position - origin)
            advance(timeline.step - origin)
    if timeline.mismatch is not None:
        raise mismatch_error(timeline.mismatch)
    first, *others = map(run_document, timeline.views())
    print(to_json(first | ({"versus": others[0]} if others else {})))


def replay(
    path: Path, record: Path | None, size: str, as_json: bool, force: bool, look: Look
) -> None:
    check_distinct(path, record)
    recording = read_journal(path, keeps_episodes=as_json)
    if not as_json and record is None:
        note = (
            f"A replay of {recording.position:,} steps: p plays it. Change anything to take over."
        )
        _open(
            recording, look, lambda session: session.say(f"{_TORN * recording.torn} {note}".strip())
        )
        return
    if recording.torn:
        tell(_TORN)
    if record is not None:
        from tdtui.render.palette import make_palette
        from tdtui.ui.filming import film

        if (match := re.fullmatch(r"(\d+)[x×](\d+)", size)) is None:
            raise InputError(f"--size is columns x rows, such as 100x30, not {quoted(size)}")
        extent = whole(match[1], "columns", 80, 500), whole(match[2], "rows", 24, 200)
        palette = make_palette(
            look.color.replace("auto", "256"), look.theme.replace("auto", "dark"), look.ascii
        )
        with output_file(record, force) as file:
            film(read_journal(path) if as_json else recording, file, palette, extent)
        tell(f"Wrote {record}")
    if as_json:
        _print_tables(recording)


def resume(path: Path | None, record: Path | None, force: bool, look: Look) -> None:
    recording = read_journal(path or store.latest())

    def begin(session: "Session") -> None:
        session.stepper.resume(recording)
        session.say(f"Resumed {recording.path.name}. {_TORN * recording.torn}".strip())

    _open(recording, look, begin, record, force=force)


def tour(
    path: Path | None,
    scene: int,
    record: Path | None,
    journal: Path | None,
    force: bool,
    look: Look,
) -> None:
    from tdtui.tour.scenes import LECTURE, load_tour
    from tdtui.ui.touring import Tour, show

    scenes = load_tour(path or LECTURE)
    at = whole(scene, "--scene", 1, len(scenes)) - 1
    _open(
        Script({0: scenes[at].setup}),
        look,
        lambda session: show(session, Tour(scenes, at)),
        record,
        journal,
        force,
    )
