"""Making a cast from a journal after the fact, with no terminal."""

import io

import numpy as np

from tdtui.base.checks import printable
from tdtui.render.chrome import Notice
from tdtui.render.palette import Palette
from tdtui.timeline.journal_reader import mismatch_error
from tdtui.timeline.sitting import Sitting
from tdtui.ui.cast import Cast
from tdtui.ui.screen_state import restore_speed
from tdtui.ui.session import Session

MAX_FRAMES = 300
STEP_SECONDS, NOTE_SECONDS = 0.2, 2.5


def film(replay: Sitting, file: io.FileIO, palette: Palette, size: tuple[int, int]) -> None:
    """Every step of a short run; of a long one, the first few and then ever larger strides."""
    now, end, script = 0.0, replay.replay_end or 0, replay.branch.script
    session = Session(replay, palette)
    stepper = session.stepper
    restore_speed(session)
    spread = (
        range(end + 1)
        if end <= MAX_FRAMES
        else np.geomspace(1, end, MAX_FRAMES).astype(int).tolist()
    )
    steps = sorted({0, end, *spread, *(at for at in (*script.marks, *script.setups) if at <= end)})
    cast = Cast(file, lambda: now)
    for step in steps:
        session.notice = None
        stepper.timeline.seek(step)
        if stepper.timeline.mismatch is not None:
            raise mismatch_error(stepper.timeline.mismatch)
        session.work(0)
        if step in script.marks:
            cast.mark(printable(script.marks[step]))
            session.notice = session.notice or Notice(f"◆ {script.marks[step]}")
        stepper.player.playing = step < end
        cast.frame(session.draw(*size))
        stepper.player.playing = False
        now += NOTE_SECONDS if session.notice else STEP_SECONDS
