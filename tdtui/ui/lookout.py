"""A thread that keeps an eye on the journal, also while the screen is idle or stuck on a dead link."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tdtui.timeline.journal_file import JournalFile

LOOK_EVERY = 0.2
GRACE = 2.0
"""Seconds for the screen to close in good order. Over a dead link it never will."""


@contextmanager
def watching(
    file: JournalFile, redraw: Callable[[], None], leave: Callable[[], None]
) -> Iterator[None]:
    """Calls `redraw` when the journal stops or goes on, and `leave` when another tdtui has it."""
    closed = threading.Event()

    def watch() -> None:
        failure = file.failure
        while not file.taken_over:
            if closed.wait(LOOK_EVERY):
                return
            file.catch_up()
            if file.failure != failure:
                failure = file.failure
                redraw()
        leave()
        # This is a daemon, so a program that ends by itself never gets further.
        time.sleep(GRACE)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        closed.set()
