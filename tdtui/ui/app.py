"""The Textual app: it passes keys to the session, and paints the cells that changed."""

import asyncio
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tdtui.render.canvas import Canvas
from tdtui.render.output import repaint
from tdtui.timeline.timeline import SLICE
from tdtui.ui.pacing import Pacer
from tdtui.ui.session import KEY_BUDGET, Session
from tdtui.ui.terminal import Link, driver_class

_BREATH = 0.001
"""Seconds without learning, in which Textual can pass on a key."""


class CanvasView(Widget):
    """Gives Textual the whole canvas when it repaints, at the start and after a resize.

    Between those, the app sends only the cells that changed. Textual would resend each changed
    row from its left edge, which is three times the bytes.
    """

    ALLOW_SELECT = False
    canvas: Canvas | None = None

    def render_lines(self, crop: Region) -> list[Strip]:
        return [
            self.render_line(y).crop_extend(crop.x, crop.right, Style()) for y in crop.line_range
        ]

    def render_line(self, y: int) -> Strip:
        if self.canvas is None or y >= self.canvas.height:
            return Strip.blank(self.size.width, Style())
        return Strip(
            Segment(
                text,
                Style(
                    color=ink.fg or None, bgcolor=ink.bg or None, bold=ink.bold, reverse=ink.reverse
                ),
            )
            for text, ink in self.canvas.spans(y)
        )


class TdtuiApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, session: Session) -> None:
        super().__init__(driver_class(), ansi_color=True)
        self.session = session
        self.view = CanvasView()
        self.fault: Exception | None = None
        self._link, self._pacer = Link(self), Pacer()
        self._next_turn: asyncio.Handle | None = None
        self._stale = self._urgent = False
        self._extent = 0, 0
        self._running_loop: asyncio.AbstractEventLoop | None = None
        session.stepper.background.wake = self.wake

    def _from_thread(self, act: Callable[[], object]) -> None:
        if self._running_loop is not None:
            with suppress(RuntimeError):  # The loop has closed.
                self._running_loop.call_soon_threadsafe(act)

    def wake(self) -> None:
        """Called from other threads, when there is something new to show."""
        self._from_thread(partial(self._outdate, urgent=False))

    def dismiss(self) -> None:
        """Called from another thread, when the sitting has gone to another tdtui."""
        self.session.finished = True
        self._from_thread(lambda: self._leave(time.monotonic() + 0.3))

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        self._running_loop = loop = asyncio.get_running_loop()
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, partial(self.exit, return_code=128 + number))
        self.session.work(KEY_BUDGET)
        self._resize(*self.size)

    def _resize(self, width: int, height: int) -> None:
        if (width, height) != self._extent:
            self._extent = width, height
            self._outdate(urgent=True)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self._pacer.confirmed()
            self._schedule(0)
        elif isinstance(event, events.InputEvent | events.Paste):
            with self._ending_on_error():
                self._take_input(event)
        else:
            if isinstance(event, events.Resize) and any(self._extent):
                self._resize(*event.size)
            await super().on_event(event)

    def _take_input(self, event: events.Event) -> None:
        session = self.session
        if session.finished:
            return
        if isinstance(event, events.Key):
            self._link.handled()
            character = event.character or ""
            session.press(character if character.isprintable() and character.strip() else event.key)
        elif isinstance(event, events.MouseDown):
            session.click(event.x, event.y)
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown) and session.dialog:
            session.press("up" if isinstance(event, events.MouseScrollUp) else "down")
        elif isinstance(event, events.Paste):
            session.paste(event.text)
        else:
            return
        if session.finished:
            self._leave(time.monotonic() + 1)
        else:
            self._outdate(urgent=True)

    def _leave(self, deadline: float) -> None:
        """A confirmation that is still on its way would be typed into the shell."""
        if self._pacer.awaiting and time.monotonic() < deadline:
            asyncio.get_running_loop().call_later(0.02, self._leave, deadline)
        else:
            self.exit()

    def _outdate(self, urgent: bool) -> None:
        self._stale, self._urgent = True, self._urgent or urgent
        self._schedule(0)

    def _schedule(self, delay: float) -> None:
        if self._next_turn is not None:
            self._next_turn.cancel()
        loop = asyncio.get_running_loop()
        self._next_turn = (
            loop.call_later(delay, self._turn) if delay else loop.call_soon(self._turn)
        )

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        """asyncio would only log a fault, and Textual takes seconds to print every local."""
        try:
            yield
        except Exception as error:
            self.fault, self.session.finished = error, True
            self.exit(return_code=1)

    def _turn(self) -> None:
        with self._ending_on_error():
            if self.is_running and (delay := self._take_turn()) is not None:
                self._schedule(delay)

    def _take_turn(self) -> float | None:
        """Paint or learn, whichever is due; give the seconds until either is due again."""
        session = self.session
        if session.finished:
            return None
        if self._link.input_waiting:
            return _BREATH
        until_frame = None
        if self._stale:
            until_frame = 0 if self._urgent else self._pacer.wait(time.monotonic())
            if self._link.congested:
                until_frame = max(until_frame, 5 * _BREATH)
            if not until_frame:
                self._paint()
                return None if session.delay() is None else 0
        if (until_work := session.delay()) == 0:
            session.work(SLICE)
            if session.finished:
                self._leave(time.monotonic() + 1)
            self._stale, self._urgent = True, self._urgent or session.delay() is None
            return 0
        return min((wait for wait in (until_frame, until_work) if wait is not None), default=None)

    def _paint(self) -> None:
        earlier = self.view.canvas
        canvas = self.view.canvas = self.session.draw(*self._extent)
        self._stale = self._urgent = False
        if earlier is None or earlier.area != canvas.area:
            self.view.refresh()
        elif output := repaint(canvas, earlier):
            moving = self.session.delay() is not None
            self._link.send(output, with_receipt=moving)
            self._pacer.sent(time.monotonic(), len(output.encode()), with_receipt=moving)
