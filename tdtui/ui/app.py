"""The Textual app: it hands each key to the screen in turn, and learns between frames."""

import asyncio
import gc
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from textual import events
from textual.app import App
from textual.message import Message
from textual.screen import Screen

from tdtui.base.checks import InputError
from tdtui.timeline.timeline import SLICE
from tdtui.ui import commands
from tdtui.ui.actions import capturing
from tdtui.ui.dialogs import Dialog
from tdtui.ui.finder import finder
from tdtui.ui.pacing import Pacer
from tdtui.ui.screens.base import SessionScreen
from tdtui.ui.screens.stepper import StepperScreen
from tdtui.ui.session import KEY_BUDGET, Session
from tdtui.ui.terminal import Continued, TerminalApp
from tdtui.ui.themes import theme_of
from tdtui.ui.typeahead import TypeAhead
from tdtui.ui.widgets.messages import Act, DrawingFailed, Outdated
from tdtui.ui.workers import DaemonThreads

_BREATH = 0.001
"""Seconds without learning, in which Textual can pass on a key."""
_FRAME_WAIT = 0.03
"""Seconds. Learning waits for a frame to be sent, but one with no changes never is."""
_ANSWER_GAP = 0.3
"""Seconds between the frames of an answer that is still being worked out."""


class Handled(Message):
    """Follows a key on its way up from the focused widget, and so arrives when that is done with."""


def _name_of(event: events.Event) -> str:
    """As the table of commands spells a key; empty for the mouse and for pasted text."""
    if not isinstance(event, events.Key):
        return ""
    character = event.character or ""
    return character if character.isprintable() and character.strip() else event.key


class TdtuiApp(TerminalApp):
    """Unless it is `live`, it learns and draws only when told to, and starts no threads."""

    CSS_PATH = "tdtui.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, session: Session, live: bool = True) -> None:
        super().__init__(session.palette)
        self.session, self._live = session, live
        self.animation_level = "none"
        self._pacer = Pacer.for_this_terminal()
        self._ahead: TypeAhead[events.Event] = TypeAhead(session.stepper.player, _name_of)
        self._key_under_way = self._only_typed = self._button_is_down = False
        self._stale = self._urgent = False
        self._next_turn: asyncio.Handle | None = None
        self._frame_due_by = self._painted_at = 0.0
        self._palette = session.palette
        self._running_loop: asyncio.AbstractEventLoop | None = None
        # Setting `theme` itself would parse the stylesheet a second time before the first frame.
        self.register_theme(theme := theme_of(session.palette))
        self.set_reactive(App.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())
        if live:
            session.stepper.background.wake = self.wake
            session.stepper.background.start = self._start_worker

    @property
    def page(self) -> SessionScreen:
        assert isinstance(self.screen, SessionScreen)
        return self.screen

    def get_default_screen(self) -> Screen[None]:
        return StepperScreen(self.session)

    def on_load(self) -> None:
        self._running_loop = asyncio.get_running_loop()
        if self._live:
            self._running_loop.set_default_executor(DaemonThreads())
            self.session.work(KEY_BUDGET)

    async def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGINT):
                leave = partial(self.exit, return_code=128 + number)
                asyncio.get_running_loop().add_signal_handler(number, leave)
        await self._follow_session()
        self._schedule(0)

    def on_ready(self) -> None:
        if not gc.isenabled():
            gc.freeze()
            gc.enable()

    # Other threads

    def _start_worker(self, work: Callable[[], None]) -> None:
        self.run_worker(work, thread=True, description="background")

    def _from_thread(self, act: Callable[[], object]) -> None:
        if self._running_loop is not None:
            with suppress(RuntimeError):  # The loop has closed.
                self._running_loop.call_soon_threadsafe(self.call_later, act)

    def wake(self) -> None:
        """There is something new to show."""
        self._from_thread(partial(self._outdate, urgent=False))

    def dismiss(self) -> None:
        """The sitting has gone to another tdtui."""
        self.session.finished = True
        self._from_thread(lambda: self._leave(time.monotonic() + 0.3))

    # Input

    @property
    def _contexts(self) -> list[str]:
        """An open dialog takes every key."""
        return self.session.contexts if self.page.box is None else []

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self._pacer.confirmed()
            self._schedule(0)
        elif isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            await self._receive(event)
        elif not isinstance(event, events.AppBlur | events.AppFocus):
            await super().on_event(event)

    async def _receive(self, event: events.Event) -> None:
        session, ahead, key = self.session, self._ahead, _name_of(event)
        if key:
            self.note_key_received()
            session.note_pressed(key)
        if key == "ctrl+c":
            session.finished = True
        elif ahead.stops_catching_up(key, self._contexts):
            ahead.clear()
            session.notice = None
            await self._act(lambda session: session.stepper.give_up_catching_up())
        elif isinstance(event, events.MouseDown) and ahead.held_up(self._contexts):
            pass  # What it points at will have changed by the time that the run has caught up.
        else:
            ahead.add(event)
            await self._pass_on()
            if ahead.waiting and ahead.held_up(self._contexts):
                session.note_waiting_key(ahead.held_up_for_long(self._contexts))
                self._outdate(urgent=True)
        if session.finished:
            self._leave(time.monotonic() + 1)

    async def _pass_on(self) -> None:
        """One at a time, since a key may open the dialog that the next one is typed into."""
        if self._key_under_way or self.session.finished:
            return
        if self.page.box is None and (due := self.session.take_due()) is not None:
            await self.page.open(due)
            self._outdate(urgent=True)
        if (event := self._ahead.take(self._contexts)) is None:
            return
        box = self.page.box
        if (key := _name_of(event).removeprefix("alt+")) != _name_of(event) and box is None:
            self._ahead.put_first(events.Key("escape", None), events.Key(key, None))
            await self._pass_on()
            return
        self._key_under_way = True
        self._only_typed = box is not None and self.session.notice is None
        if not isinstance(event, events.MouseUp | events.MouseMove):
            self.session.notice = None
        if not isinstance(event, events.MouseEvent) or self._mouse_reaches_its_widget(event):
            await super().on_event(event)
        (self.focused or self.screen).post_message(Handled())

    def _mouse_reaches_its_widget(self, event: events.MouseEvent) -> bool:
        """A press beside a dialog only closes it. Its release must not count as a click then."""
        box = self.page.box
        if isinstance(event, events.MouseUp):
            pressed, self._button_is_down = self._button_is_down, False
            return pressed
        reaches = box is None or bool(self.mouse_captured) or box.is_under(event)
        if isinstance(event, events.MouseDown):
            self._button_is_down = reaches
            if box is not None and not reaches:
                box.close()
        return reaches

    async def on_handled(self) -> None:
        self._key_under_way = False
        # What is typed into a dialog changes nothing behind it.
        if not self._only_typed or self.page.box is None:
            await self._finish_input()
        await self._pass_on()

    async def on_act(self, message: Act) -> None:
        await self._act(message.action)

    async def _act(self, action: Callable[[Session], object]) -> None:
        if self.session.finished:
            return
        result, self._only_typed = self.session.attempt(action), False
        await self._follow_session()
        if isinstance(result, Dialog):
            await self.page.open(result)
        elif isinstance(result, commands.AppAction):
            await self.run_action(result.name)
        if not self._key_under_way:
            await self._finish_input()

    async def _finish_input(self) -> None:
        """What a key did is in the journal before it is on the screen."""
        if self.page.box is None:
            self.page.restore_focus()
        self.session.finish_input()
        if self.session.finished:
            self._leave(time.monotonic() + 1)
        else:
            self._outdate(urgent=True)

    async def _follow_session(self) -> None:
        """Take on its theme, and go to its screen."""
        session = self.session
        if session.palette is not self._palette:
            self._palette = session.palette
            self.mirror.use(session.palette)
            self.register_theme(theme := theme_of(session.palette))
            self.theme = theme.name
        if session.page == "lab" and isinstance(self.screen, StepperScreen):
            if not self.is_screen_installed("lab"):
                from tdtui.ui.screens.lab import LabScreen

                self.install_screen(LabScreen(session), "lab")
            await self.push_screen("lab")
        elif session.page == "stepper" and not isinstance(self.screen, StepperScreen):
            await self.pop_screen()

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        if action != "command" or parameters[0] in ("repaint", "suspend"):
            return True
        return commands.CONTEXT_OF[parameters[0]] in self._contexts

    async def action_command(self, name: str, key: str = "") -> None:
        await self._act(partial(commands.run, name=name, key=key))

    async def action_find(self) -> None:
        await self._act(finder)

    def action_repaint(self) -> None:
        self.mirror.forget_what_was_sent()
        self.frame_changed()

    def action_capture(self) -> None:
        """After a repaint, so that the palette that asked for it is not in the picture."""
        self._paint()
        picture = Act(lambda session: capturing.screenshot(session, self.mirror.canvas))
        self.call_after_refresh(self.post_message, picture)

    def on_continued(self, _: Continued) -> None:
        self.action_repaint()

    def on_outdated(self, _: Outdated) -> None:
        self._outdate(urgent=True)

    def on_drawing_failed(self, message: DrawingFailed) -> None:
        self.session.drawing_fault = message.error

    def _leave(self, deadline: float) -> None:
        """A confirmation that is still on its way would be typed into the shell."""
        if self._pacer.awaiting and time.monotonic() < deadline:
            asyncio.get_running_loop().call_later(0.02, self._leave, deadline)
        else:
            self.exit()

    # Learning and frames

    def _outdate(self, urgent: bool) -> None:
        self._stale, self._urgent = True, self._urgent or urgent
        self._schedule(0)

    def _schedule(self, delay: float) -> None:
        if self._next_turn is not None:
            self._next_turn.cancel()
        if self._live:
            loop = asyncio.get_running_loop()
            self._next_turn = (
                loop.call_later(delay, self._turn) if delay else loop.call_soon(self._turn)
            )

    def _turn(self) -> None:
        try:
            running = self.is_running and not self.session.finished
            if running and (delay := self._take_turn()) is not None:
                self._schedule(delay)
        except Exception as error:  # asyncio would only log it.
            self._handle_exception(error)

    def _take_turn(self) -> float | None:
        """Paint or learn, whichever is due; give the seconds until either is due again."""
        session, now = self.session, time.monotonic()
        if self.key_is_on_its_way or self._key_under_way:
            return _BREATH
        until_frame = None
        if self._stale:
            until_frame = 0 if self._urgent else self._pacer.wait(now)
            if self.congested:
                until_frame = max(until_frame, 5 * _BREATH)
            if not until_frame:
                self._paint()
                return _BREATH
        until_work = session.delay(keys_wait=self._ahead.waiting)
        if until_work == 0 and now < self._frame_due_by:
            return _BREATH
        if until_work == 0:
            moves = session.stepper.player.delay() == 0
            session.work(SLICE)
            self._urgent = self._urgent or session.delay() is None
            self._stale |= moves or self._urgent or now > self._painted_at + _ANSWER_GAP
        if self._ahead.next_is_due(self._contexts) or (session.due and self.page.box is None):
            self.call_later(self._pass_on)
        if until_work == 0:
            return 0
        return min((wait for wait in (until_frame, until_work) if wait is not None), default=None)

    def _paint(self) -> None:
        self._stale = self._urgent = False
        self._painted_at = time.monotonic()
        self._frame_due_by = self._painted_at + _FRAME_WAIT
        self.page.show()

    def frame_changed(self) -> None:
        self._frame_due_by = 0
        if output := self.mirror.changes():
            moving = self.session.delay() is not None
            self.send(output, with_receipt=moving)
            self._pacer.sent(time.monotonic(), len(output.encode()), with_receipt=moving)
        try:
            self.session.record(self.mirror.canvas)
        except InputError as error:
            self.session.stop_recording(str(error))
            self.session.warn(f"The recording has stopped: {error}. The run goes on.")
            self._outdate(urgent=True)

    async def bring_up_to_date(self, draw: bool = True) -> None:
        """For an app that is not live: take the keys that are due, and draw."""
        await self.come_to_rest()
        await self._pass_on()
        await self.come_to_rest()
        if draw:
            await self.draw()

    async def draw(self) -> None:
        """For an app that is not live."""
        self._stale = True
        while self._stale and self.fault is None and not self.session.finished:
            await self._follow_session()
            self._paint()
            await self.come_to_rest()
