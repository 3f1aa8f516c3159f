"""Starting the app. Textual reads its environment when it is imported, so that comes last."""

import os
import sys
import threading
from collections.abc import Callable

from tdtui.learning.compiled import program
from tdtui.ui.lookout import watching
from tdtui.ui.session import Session


def run_app(session: Session, begin: Callable[[Session], object]) -> int:
    """Gives the exit status."""
    # tdtui paces its own frames, so Textual should hold none back.
    os.environ.update(TEXTUAL_FPS="1000", TEXTUAL_DISABLE_KITTY_KEY="1")
    # The palette has honoured these already, or been told by --color not to; and the size is the pty's.
    for name in ("NO_COLOR", "COLUMNS", "LINES"):
        os.environ.pop(name, None)
    # The thread that reads keys must not wait long for its turn.
    sys.setswitchinterval(0.0005)
    from tdtui.ui.app import TdtuiApp

    program.screen = program.Screen(threading.current_thread(), session.hear_compiler)
    app = TdtuiApp(session)
    begin(session)
    session.note()
    with watching(session.stepper.sitting.keeper, app.wake, app.dismiss):
        app.run()
    if app.fault is not None:
        raise app.fault
    return app.return_code or 0
