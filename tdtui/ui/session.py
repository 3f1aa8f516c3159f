"""One sitting at tdtui: keys and clicks come in, and canvases go out."""

import time
from collections import deque
from collections.abc import Callable
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tdtui.base.checks import InputError, printable
from tdtui.learning.compiled.program import COMPILING
from tdtui.render.canvas import Canvas
from tdtui.render.chrome import MIN_SIZE, Notice, draw_footer, draw_notice, draw_too_small
from tdtui.render.palette import Palette
from tdtui.render.stepper import draw_stepper
from tdtui.timeline.logbook import Logbook
from tdtui.ui import clicks, commands
from tdtui.ui.announcer import Announcer
from tdtui.ui.cast import Cast
from tdtui.ui.dialogs import Dialog
from tdtui.ui.stepper import Stepper
from tdtui.ui.touring import Tour

if TYPE_CHECKING:
    from tdtui.ui.lab import Lab

KEY_BUDGET = 0.008
"""Seconds of learning that a key may do before its frame is drawn."""


class Session:
    def __init__(
        self, logbook: Logbook, palette: Palette, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.palette = palette
        self.stepper: Stepper = Stepper(logbook, self.say, clock)
        self.in_lab = False
        self.tour: Tour | None = None
        self.dialog: Dialog | None = None
        self.notice: Notice | None = None
        self.cast: Cast | None = None
        self.canvas = Canvas(*MIN_SIZE, palette)
        """The last frame."""
        self.saved: list[Path] = []
        """The files that keys have made, to be named on leaving."""
        self.finished = False
        self._pressed: list[str] = []
        self._typed_ahead: deque[str] = deque()
        self._announcer = Announcer(logbook.timeline)

    @cached_property
    def lab(self) -> "Lab":
        """Made, and imported, only when it is first opened: the first frame need not wait for it."""
        from tdtui.ui.lab import Lab

        return Lab(self.stepper.background.wake)

    @property
    def contexts(self) -> list[str]:
        """Whose keys are in force, the most particular first."""
        if self.in_lab:
            return ["lab", "all"]
        # A panel that has the focus needs the arrow keys more than the agent does.
        mode = self.stepper.mode * (self.stepper.mode != "drive" or not self.stepper.display.focus)
        return [*filter(None, (mode, "tour" * bool(self.tour))), "stepper", "all"]

    def say(self, text: str) -> None:
        self.notice = Notice(text) if text else self.notice

    def hear_compiler(self, text: str) -> None:
        """May be called from any thread."""
        if text or self.notice == Notice(COMPILING):
            self.notice = Notice(text) if text else None
        if self.stepper.background.wake is not None:
            self.stepper.background.wake()

    def attempt(self, act: Callable[[], object]) -> None:
        """Do something that the user asked for. A refusal is shown, and the run is kept."""
        try:
            with np.errstate(all="ignore"):
                act()
        except InputError as error:
            self.notice = Notice(str(error), bad=True)

    def press(self, key: str) -> None:
        """`key` is a character, or a name such as `space` or `up`."""
        if self.cast is not None:
            self._pressed = [*self._pressed[-98:], key]
        if self.in_lab:
            self.lab.give_way()
        if key == "ctrl+c":
            self.finished = True
        self._typed_ahead.append(key)
        self._take_keys()

    def _take_keys(self) -> None:
        """After a stall, keys come all at once. Each must act on what the one before it led to."""
        while self._typed_ahead and not self.finished:
            key, dialog = self._typed_ahead[0], self.dialog
            if (
                dialog is None
                and self.stepper.player.just_set_out
                and commands.waits_for_arrival(key, self.contexts)
            ):
                return
            self._typed_ahead.popleft()
            self.notice = None
            if dialog is not None:
                self.attempt(partial(dialog.press, key))
            elif (command := commands.bound(key, self.contexts)) is not None:
                self.attempt(partial(command.run, self, key))
            self._after_input()

    def paste(self, text: str) -> None:
        """Pasted text goes into a box that asks for text, and is never taken for keys."""
        if self.dialog is not None and hasattr(self.dialog, "typed"):
            for character in printable(text.strip()[:400]):
                self.dialog.press(character)

    def click(self, x: int, y: int) -> None:
        self.notice = None
        self.attempt(lambda: clicks.click(self, x, y))
        self._after_input()

    def _after_input(self) -> None:
        if self.dialog is not None and self.dialog.closed:
            self.dialog = None
        self._learn(KEY_BUDGET if self.stepper.player.travelling else 0, urgent=True)

    def delay(self) -> float | None:
        """Seconds until `work` has something to do; None if it waits for a key or a wake-up."""
        delay = self.stepper.player.delay()
        return delay if delay is not None and (self._typed_ahead or self.stepper.ready) else None

    def work(self, budget: float) -> None:
        self._learn(budget, urgent=False)
        self._take_keys()

    def _learn(self, budget: float, urgent: bool) -> None:
        stepper, player = self.stepper, self.stepper.player
        was_playing = player.playing
        if budget and stepper.ready:
            self.attempt(lambda: player.work(budget))
        if urgent:
            self.attempt(player.show)
        if (news := self._announcer.news(stepper.timeline, was_playing)) is not None:
            self.notice = news if news.bad or was_playing else self.notice or news
            player.playing &= not news.bad
        end = stepper.logbook.replay_end
        if end is not None and stepper.timeline.step > end:
            stepper.logbook.take_over()
            self.say("Past the recording's end, this is your own run. The file stays as it was.")
        stepper.note_position(urgent or not (player.playing or player.travelling))

    def _keys_on_show(self) -> str:
        runs = [(key, len(list(same))) for key, same in groupby(self._pressed)][-3:]
        return (
            " ".join(key + f" ×{times}" * (times > 1) for key, times in runs) if self.cast else ""
        )

    def draw(self, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, self.palette)
        if trouble := self.stepper.logbook.news():
            self.notice = Notice(trouble, bad=True)
        if width < MIN_SIZE[0] or height < MIN_SIZE[1]:
            draw_too_small(canvas)
        else:
            with np.errstate(all="ignore"):
                if self.in_lab:
                    self.lab.draw(canvas, self.cast is not None)
                else:
                    draw_stepper(canvas, self.stepper.scene(), self.cast is not None)
                draw_footer(
                    canvas,
                    commands.hints(self),
                    self._keys_on_show(),
                    spill=self.in_lab or self.stepper.mode == "edit",
                )
                if (notice := self.notice) is not None:
                    draw_notice(canvas, notice)
                if self.dialog is not None:
                    self.dialog.draw(canvas)
        self.canvas = canvas
        if self.cast is not None:
            try:
                self.cast.frame(canvas)
            except InputError as error:
                self.stop_recording()
                self.notice = Notice(
                    f"The recording has stopped: {error}. The run goes on.", bad=True
                )
                return self.draw(width, height)
        return canvas

    def start_recording(self, cast: Cast) -> None:
        self.cast, self._pressed = cast, []
        self.saved.append(cast.path)

    def stop_recording(self) -> None:
        if self.cast is not None:
            self.cast.close()
            self.cast = None

    def close(self) -> None:
        self.stepper.note_position(urgent=True)
        self.stepper.logbook.close()
        self.stop_recording()
        if "lab" in vars(self):
            self.lab.close()
