"""Finding the line that changes a table, by looking after each line for a few steps."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any, Callable

from tdtui.check.watcher.search import is_users, users_frames

_MOST_LINES = 300
"""In one step. What runs after the last step may be long."""


class LineFinder:
    """`look` is given a frame and the place of the line that has just run."""

    def __init__(self, look: Callable[[FrameType, tuple[str, int]], None]) -> None:
        self._look = look
        self._last: tuple[str, int] | None = None
        self._left = 0

    def start(self) -> None:
        if sys.gettrace() is None:  # A debugger comes first.
            self._left, self._last = _MOST_LINES, None
            for frame in users_frames():
                frame.f_trace = self._trace
            sys.settrace(self._trace)

    def stop(self) -> None:
        if self._left:
            self._left = 0
            sys.settrace(None)

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if not self._left or not is_users(frame.f_code.co_filename):
            return None
        if self._last is not None:
            self._look(frame, self._last)
        # After a call has returned, the rest of the caller's line runs.
        running = frame.f_back if event == "return" else frame
        self._last = running and (running.f_code.co_filename, running.f_lineno)
        if self._left == 1:
            self.stop()
        else:
            self._left -= 1
        return self._trace
