"""Recordings and screenshots."""

import time
from pathlib import Path

from tdtui.base.output import create, unused, write_new
from tdtui.render.canvas import Canvas
from tdtui.render.output import svg
from tdtui.ui.cast import Cast
from tdtui.ui.session import Session


def _new_file(suffix: str) -> Path:
    return unused(Path(time.strftime("tdtui-%Y%m%d-%H%M%S") + suffix))


def toggle_recording(session: Session) -> None:
    if session.cast is None:
        session.start_recording(Cast(create(_new_file(".cast"))))
    else:
        session.say(f"Recorded. Play it with: asciinema play {session.cast.path}")
        session.stop_recording()


def screenshot(session: Session, screen: Canvas) -> None:
    path = _new_file(".svg")
    write_new(path, svg(screen).encode())
    session.farewells.append(f"Saved {path}")
    session.say(f"Saved a screenshot as {path}")
