"""The Textual app: it passes keys to the session, and paints the rows that changed."""

import asyncio
import signal
import sys
import time
from contextlib import suppress

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tdtui.render.canvas import Canvas
from tdtui.render.output import repaint
from tdtui.ui.pacing import Pacer
from tdtui.ui.player import SLICE
from tdtui.ui.session import KEY_BUDGET, Session
from tdtui.ui.terminal import Link, driver_class

_BREATH = 0.001
"""Seconds without learning, in which Textual can pass on a key or paint."""


class CanvasView(Widget):
    """Textual sends whatever is refreshed, so this refreshes only what differs."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.canvas: Canvas | None = None

    def show(self, canvas: Canvas) -> list[tuple[int, int, int]]:
        changes = list(canvas.changes(self.canvas))
        self.canvas = canvas
        if changes:
            self.refresh(*(Region(start, y, stop - start, 1) for y, start, stop in changes))
        return changes

    def render_line(self, y: int) -> Strip:
        if self.canvas is None or y >= self.canvas.height:
            return Strip.blank(self.size.width, self.rich_style)
        return Strip(self.canvas.segments(y), self.canvas.width)


class TdtuiApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, session: Session) -> None:
        super().__init__(driver_class(), ansi_color=True)
        self.session = session
        self.view = CanvasView()
        self._link, self._pacer = Link(self), Pacer()
        self._next_turn: asyncio.Handle | None = None
        self._stale = self._urgent = False
        self._extent = 0, 0
        self._running_loop: asyncio.AbstractEventLoop | None = None
        session.stepper.background.wake = session.lab.wake = self._wake

    def _wake(self) -> None:
        """Called from other threads, when background work has something to show."""
        if self._running_loop is not None:
            with suppress(RuntimeError):  # The loop has closed.
                self._running_loop.call_soon_threadsafe(self._outdate, False)

    def compose(self) -> ComposeResult:
        yield self.view

    def on_mount(self) -> None:
        self._running_loop = loop = asyncio.get_running_loop()
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(
                    number, lambda code=128 + number: self.exit(return_code=code)
                )
        self.session.work(KEY_BUDGET)
        self._resize(*self.size)

    def _resize(self, width: int, height: int) -> None:
        if (width, height) != self._extent:
            self._extent = width, height
            self._outdate(urgent=True)

    async def on_event(self, event: events.Event) -> None:
        session = self.session
        if isinstance(event, events.Key):
            self._link.handled()
            character = event.character or ""
            session.press(character if character.isprintable() and character.strip() else event.key)
        elif isinstance(event, events.MouseDown):
            session.click(event.screen_x, event.screen_y)
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown) and session.dialog:
            session.press("up" if isinstance(event, events.MouseScrollUp) else "down")
        elif isinstance(event, events.Paste):
            session.paste(event.text)
        elif isinstance(event, events.CursorPosition):
            self._pacer.confirmed()
            self._schedule(0)
            return
        else:
            if isinstance(event, events.Resize) and any(self._extent):
                self._resize(*event.size)
            await super().on_event(event)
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

    def _turn(self) -> None:
        try:
            if (
                self.is_running
                and not self.session.finished
                and (delay := self._take_turn()) is not None
            ):
                self._schedule(delay)
        except Exception as error:  # asyncio would only log it, and leave the screen frozen.
            self._link.crash(error)

    def _take_turn(self) -> float | None:
        """Paint or learn, whichever is due; give the seconds until either is due again."""
        session = self.session
        if self._link.input_waiting:
            return _BREATH
        until_frame = None
        if self._stale:
            until_frame = 0 if self._urgent else self._pacer.wait(time.monotonic())
            if self._link.congested:
                until_frame = max(until_frame, 5 * _BREATH)
            if not until_frame:
                self._paint()
                return None if session.delay() is None else 2 * _BREATH
        if (until_work := session.delay()) == 0:
            session.work(SLICE)
            self._stale, self._urgent = True, self._urgent or session.delay() is None
            return 0
        return min((wait for wait in (until_frame, until_work) if wait is not None), default=None)

    def _paint(self) -> None:
        canvas = self.session.draw(*self._extent)
        changes = self.view.show(canvas)
        self._stale = self._urgent = False
        if changes and self.session.delay() is not None:
            self._pacer.sent(time.monotonic(), len(repaint(canvas, changes).encode()))
            self._pacer.asked()
            self.view.call_after_refresh(self._link.ask_for_receipt)
