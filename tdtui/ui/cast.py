"""Recording the screen as asciicast v2. The file is playable after every frame."""

import io
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tdtui.base.checks import InputError, printable
from tdtui.base.output import write_all
from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.output import repaint

_CLEAR = "\x1b[?25l\x1b[0m\x1b[2J"


class Cast:
    """Frames come from the canvas, so no terminal queries, modes or environment get in."""

    def __init__(self, file: io.FileIO, clock: Callable[[], float] = time.monotonic) -> None:
        self.path, self._file, self._clock = Path(file.name), file, clock
        self._shown: Canvas | None = None
        self._started, self._length, self._ending = 0.0, 0, b""
        self._markers: list[str] = []

    def _event(self, code: str, data: str) -> str:
        return json.dumps([round(self._clock() - self._started, 4), code, data]) + "\n"

    def frame(self, canvas: Canvas) -> None:
        lines, output = [], repaint(canvas, self._shown)
        if self._shown is None:
            self._started = self._clock()
            header = {
                "version": 2,
                "width": canvas.width,
                "height": canvas.height,
                "timestamp": int(time.time()),
            }
            lines.append(json.dumps(header | {"title": "tdtui"}) + "\n")
            output = _CLEAR + output
        elif canvas.area != self._shown.area:
            lines.append(self._event("r", f"{canvas.width}x{canvas.height}"))
            output = _CLEAR + output
        if output:
            lines.append(self._event("o", output))
        lines += [self._event("m", note) for note in self._markers]
        self._shown, self._markers = canvas, []
        if lines:
            self._write("".join(lines), canvas.height)

    def _write(self, events: str, rows: int) -> None:
        """The last event clears the footer for the prompt. Each frame is written over it."""
        self._ending = self._event("o", f"\x1b[0m\x1b[{rows};1H\x1b[2K\x1b[?25h").encode()
        if not self._file.seekable():
            write_all(self._file, events.encode())
            return
        self._file.seek(self._length)
        write_all(self._file, events.encode() + self._ending)
        self._length += len(events.encode())

    def mark(self, note: str) -> None:
        """Put a marker after the next frame."""
        self._markers.append(printable(note))

    def finish(self) -> None:
        if not self._file.seekable():
            write_all(self._file, self._ending)

    def close(self) -> None:
        with suppress(InputError):
            self.finish()
        self._file.close()
