"""The frames of a journal, after the fact: the real app runs, with no terminal."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

from tdtui.base.checks import InputError
from tdtui.export.frames import Frame
from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.palette import Palette
from tdtui.render.lower_panels import LOWER_PANELS, panel_named
from tdtui.render.scene import Display
from tdtui.render.world.views import view_named
from tdtui.timeline.branches import JsonObject
from tdtui.timeline.journal_reader import mismatch_error
from tdtui.timeline.script import Setup
from tdtui.timeline.sitting import Sitting
from tdtui.tour.excerpts import Excerpt
from tdtui.ui.actions.touring import turn_to_its_page
from tdtui.ui.app import TdtuiApp
from tdtui.ui.player import SPEEDS
from tdtui.ui.session import Session
from tdtui.ui.views import display_of

PAUSE = 2.5
"""Seconds, at a note and at the end."""
READING_SPEED = 25
"""Characters a second, for a scene's words."""
_WIDGETS = {"world": "#grid", "step": "#step", "lower": "#lower"}


def panel_for(name: str) -> str:
    return name.lower() if name.lower() in _WIDGETS else panel_named(name, "panel", _WIDGETS)


class Framing(NamedTuple):
    size: tuple[int, int]
    palette: Palette
    speed: int
    """Frames a second."""
    playing: bool
    """Whether the screen says so."""
    panel: str | None = None
    view: str | None = None


def _enter(session: Session, excerpt: Excerpt) -> None:
    stepper = session.stepper
    branch = stepper.sitting.tree.branches[excerpt.branch - 1]
    # Past where a branch was left, a replay would become a sitting with a journal of its own.
    branch.position = max(branch.position, excerpt.steps[-1])
    if branch is not stepper.sitting.branch:
        stepper.switch(branch)
    stepper.player.drop()
    session.page = "stepper"
    if excerpt.is_figure:
        turn_to_its_page(session)


def _display(view: JsonObject, setup: Setup, framing: Framing) -> Display:
    display = display_of(view, setup)
    if display.focus != "why":
        display.focus = ""  # Nobody is changing a setting.
    if framing.view is not None:
        display.grid = view_named(framing.view, setup)
    if framing.panel is not None:
        display.zoom = framing.panel if framing.panel in _WIDGETS else "lower"
    if framing.panel in LOWER_PANELS:
        display.panel = framing.panel
        if objection := LOWER_PANELS[display.panel].objection(setup, display.learner):
            raise InputError(f"--panel {framing.panel}: {objection.reason}")
    return display


def _catch_up(session: Session, stops: bool) -> None:
    """Bring the notice and the panels' answers to the timeline's step."""
    stepper, session.notice = session.stepper, None
    step = stepper.timeline.step
    if stepper.timeline.mismatch is not None:
        raise mismatch_error(stepper.timeline.mismatch)
    session.work(0)
    if not stops:
        stepper.inquiry.luck.drop()  # As in play, it is worked out only where the run stops.
    stepper.inquiry.work(math.inf)
    if (note := stepper.timeline.script.marks.get(step)) is not None and session.notice is None:
        session.say(f"◆ {note or 'Bookmark'}")


async def _frames(app: TdtuiApp, excerpt: Excerpt, framing: Framing) -> AsyncIterator[Frame]:
    session, stepper = app.session, app.session.stepper
    _enter(session, excerpt)
    # What leads up to the first chapter is shown as that is.
    view = (
        excerpt.chapters[min(excerpt.chapters)].view
        if excerpt.chapters
        else stepper.sitting.branch.view
    )
    for step in excerpt.steps:
        chapter, view = excerpt.chapters.get(step, ("", view))
        is_last = step == excerpt.steps[-1]
        stepper.timeline.seek(step)
        if chapter or step in (excerpt.steps[0], view.get("line_step")):
            stepper.display = _display(view, stepper.setup, framing)
        _catch_up(session, stops=is_last or bool(chapter))
        seconds = PAUSE if is_last or session.notice else 1 / framing.speed
        if chapter and step not in stepper.timeline.script.marks:
            banner = stepper.banner()
            seconds = PAUSE + (len(banner.text) / READING_SPEED if banner else 0)
        if framing.panel:
            session.notice = None  # It would cover a part of the panel.
        stepper.player.playing = framing.playing and not is_last
        await app.draw()
        stepper.player.playing = False
        canvas = app.mirror.canvas
        if framing.panel:
            canvas = canvas.part(Rect(*app.screen.query_one(_WIDGETS[stepper.display.zoom]).region))
        shown_step = step if session.page == "stepper" else None
        yield Frame(canvas, shown_step, round(seconds, 2), chapter, step != excerpt.steps[0])


def _rows_in_use(canvas: Canvas) -> int:
    paper = canvas.palette.text.bg
    used = (
        y + 1
        for y in range(canvas.height)
        if not canvas.is_blank(0, y, canvas.width) or any(ink.bg != paper for ink in canvas.inks[y])
    )
    return max(used, default=1)


def _trimmed(frames: list[Frame]) -> list[Frame]:
    """Without the rows at the foot of a panel that stay empty."""
    area = frames[0].canvas.area._replace(height=max(_rows_in_use(f.canvas) for f in frames))
    return [frame._replace(canvas=frame.canvas.part(area)) for frame in frames]


def frames_of(
    replay: Sitting, excerpts: Sequence[Excerpt], framing: Framing,
    advance: Callable[[int], None] = lambda _: None,
) -> list[Frame]:  # fmt: skip
    session = Session(replay, framing.palette)
    session.stepper.player.speed = SPEEDS.index(framing.speed)
    app, frames = TdtuiApp(session, live=False), list[Frame]()

    async def play() -> None:
        """Unlike `run`, this lets Ctrl+C and errors through."""
        async with app.run_test(size=framing.size):
            await app.bring_up_to_date(draw=False)
            for excerpt in excerpts:
                async for frame in _frames(app, excerpt, framing):
                    if app.fault is not None:
                        raise app.fault
                    frames.append(frame)
                    advance(1)

    asyncio.run(play())
    return _trimmed(frames) if framing.panel else frames
