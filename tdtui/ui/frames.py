"""Making a cast from a journal after the fact: the real app runs, with no terminal."""

import io
import math
from typing import Any

import numpy as np

from tdtui.base.checks import printable
from tdtui.render.palette import Palette
from tdtui.timeline.journal_reader import mismatch_error
from tdtui.timeline.sitting import Sitting
from tdtui.ui.app import TdtuiApp
from tdtui.ui.cast import Cast
from tdtui.ui.screen_state import restore_speed
from tdtui.ui.session import Session

MAX_FRAMES = 300
STEP_SECONDS, NOTE_SECONDS = 0.2, 2.5


def _steps_shown(replay: Sitting) -> list[int]:
    """Every step of a short run; of a long one, the first few and then ever larger strides."""
    end, script = replay.replay_end or 0, replay.branch.script
    steps = range(end + 1) if end <= MAX_FRAMES else np.geomspace(1, end, MAX_FRAMES).astype(int)
    noted = (at for at in (*script.marks, *script.setups) if at <= end)
    return sorted({0, end, *map(int, steps), *noted})


def make_cast(replay: Sitting, file: io.FileIO, palette: Palette, size: tuple[int, int]) -> None:
    session, marks, steps = (
        Session(replay, palette),
        replay.branch.script.marks,
        _steps_shown(replay),
    )
    stepper, app, now = session.stepper, TdtuiApp(session, live=False), 0.0
    cast, faults = Cast(file, lambda: now), []
    restore_speed(session)

    async def record(step: int) -> None:
        session.notice = None
        stepper.timeline.seek(step)
        if stepper.timeline.mismatch is not None:
            raise mismatch_error(stepper.timeline.mismatch)
        session.work(0)
        if step < steps[-1]:
            stepper.inquiry.luck.drop()  # As in play, it is worked out only where the run stops.
        stepper.inquiry.work(math.inf)
        if step in marks:
            cast.mark(printable(marks[step]))
            if session.notice is None:
                session.say(f"◆ {marks[step]}")
        stepper.player.playing = step < steps[-1]
        await app.bring_up_to_date()
        stepper.player.playing = False
        cast.frame(app.mirror.canvas)

    async def play(_: Any) -> None:
        nonlocal now
        try:
            for step in steps:
                await record(step)
                now += NOTE_SECONDS if session.notice else STEP_SECONDS
        except Exception as error:  # Textual would print it, and carry on.
            faults.append(error)
        app.exit()

    app.run(headless=True, size=size, auto_pilot=play)
    for fault in filter(None, (*faults, app.fault)):
        raise fault
