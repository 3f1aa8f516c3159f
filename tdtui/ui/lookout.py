"""A thread that keeps an eye on the journal, also while the screen is idle or stuck on a dead link."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tdtui.timeline.keeper import Keeper

LOOK_EVERY = 0.2
GRACE = 2.0
"""Seconds for the screen to close in good order. Over a dead link it never will."""


@contextmanager
def watching(
    keeper: Keeper, redraw: Callable[[], None], leave: Callable[[], None]
) -> Iterator[None]:
    """Calls `redraw` when there is news of the journal, and `leave` when another tdtui has it."""
    closed = threading.Event()

    def watch() -> None:
        while not keeper.file.taken_over:
            if closed.wait(LOOK_EVERY):
                return
            keeper.write()
            if keeper.news is not None:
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
