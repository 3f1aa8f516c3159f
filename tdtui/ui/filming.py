"""Making a cast from a journal after the fact, with no terminal."""

import io

import numpy as np

from tdtui.base.checks import printable
from tdtui.render.chrome import Notice
from tdtui.render.palette import Palette
from tdtui.timeline.journal_reader import Recording, mismatch_error
from tdtui.timeline.logbook import Logbook
from tdtui.ui.cast import Cast
from tdtui.ui.session import Session

MAX_FRAMES = 300
STEP_SECONDS, NOTE_SECONDS = 0.2, 2.5


def film(recording: Recording, file: io.FileIO, palette: Palette, size: tuple[int, int]) -> None:
    """Every step of a short run; of a long one, the first few and then ever larger strides."""
    now, end, script = 0.0, recording.position, recording.timeline.script
    session = Session(Logbook(recording), palette)
    stepper = session.stepper
    stepper.look(recording.view)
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
