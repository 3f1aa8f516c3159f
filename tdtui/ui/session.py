"""The screen of a sitting: keys and clicks come in, and canvases go out."""

import time
from collections.abc import Callable
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from tdtui.base.checks import InputError, printable
from tdtui.learning.compiled.program import COMPILING
from tdtui.render.canvas import Canvas
from tdtui.render.chrome import MIN_SIZE, Notice, draw_footer, draw_notice, draw_too_small
from tdtui.render.palette import Palette, make_palette
from tdtui.render.stepper import draw_stepper
from tdtui.timeline.sitting import Sitting
from tdtui.ui import clicks, commands, screen_state
from tdtui.ui.announcer import Announcer
from tdtui.ui.cast import Cast
from tdtui.ui.dialogs import Dialog
from tdtui.ui.stepper import Stepper
from tdtui.ui.typeahead import TypeAhead

if TYPE_CHECKING:
    from tdtui.ui.lab import Lab

KEY_BUDGET = 0.008
"""Seconds of learning that a key may do before its frame is drawn."""


class Session:
    def __init__(
        self, sitting: Sitting, palette: Palette, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.palette = palette
        self.chosen_theme: str | None = None
        """If a key chose it, and not the terminal."""
        self.stepper: Stepper = Stepper(sitting, self.say, clock)
        self.in_lab = False
        self.dialog: Dialog | None = None
        self.notice: Notice | None = None
        self.cast: Cast | None = None
        self.canvas = Canvas(*MIN_SIZE, palette)
        """The last frame."""
        self.cast_failed = False
        self.farewells: list[str] = []
        """What is said on leaving, of the files that were written."""
        self.finished = False
        self._pressed: list[str] = []
        self._ahead = TypeAhead(self.stepper.player)
        self._announcer = Announcer(sitting.timeline)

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
        return [*filter(None, (mode, "tour" * bool(self.stepper.tour))), "stepper", "all"]

    def say(self, text: str) -> None:
        self.notice = Notice(text) if text else self.notice

    def warn(self, text: str) -> None:
        self.notice = Notice(text, bad=True)

    def use_theme(self, theme: str) -> None:
        self.chosen_theme = theme
        self.palette = make_palette(self.palette.depth, theme, self.palette.ascii)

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
            self.warn(str(error))

    def press(self, key: str) -> None:
        """`key` is a character, or a name such as `space` or `up`."""
        if self.cast is not None:
            self._pressed = [*self._pressed[-98:], key]
        if self.in_lab:
            self.lab.give_way()
        if key == "ctrl+c":
            self.finished = True
        if self._ahead.stops_catching_up(key, self._listening):
            self._ahead.keys.clear()
            self._take_input(self.stepper.give_up_catching_up)
        else:
            self._ahead.keys.append(key)
            self._take_keys()
        if self._ahead.keys:
            # A key counts from when it is pressed, though it has to wait.
            self._note_key()
            if self._ahead.held_up_for_long(self._listening):
                self.say("Your keys wait until the run has caught up. escape stops it where it is.")

    def _note_key(self) -> None:
        stepper = self.stepper
        stepper.sitting.note_key(
            at_work=stepper.player.playing or bool(stepper.mode) or self.in_lab
        )

    @property
    def _listening(self) -> list[str]:
        """An open dialog takes every key."""
        return self.contexts if self.dialog is None else []

    def _take_keys(self) -> None:
        while not self.finished and self._ahead.next_is_due(self._listening):
            self._take_input(partial(self._obey, self._ahead.keys.popleft()))

    def _obey(self, key: str) -> None:
        if self.dialog is not None:
            self.dialog.press(key)
        elif (command := commands.bound(key, self.contexts)) is not None:
            command.run(self, key)

    def paste(self, text: str) -> None:
        """Pasted text goes into a box that asks for text, and is never taken for keys."""
        if self.dialog is not None and hasattr(self.dialog, "typed"):
            for character in printable(text.strip()[:400]):
                self.dialog.press(character)

    def click(self, x: int, y: int) -> None:
        if not self._ahead.held_up(self._listening):
            self._take_input(lambda: clicks.click(self, x, y))

    def _take_input(self, act: Callable[[], None]) -> None:
        """What it does is in the journal before it is on the screen."""
        self.notice = None
        self.attempt(act)
        if self.dialog is not None and self.dialog.closed:
            self.dialog = None
        self._learn(KEY_BUDGET if self.stepper.player.travelling else 0, urgent=True)
        self._note_key()

    def note(self) -> None:
        self.stepper.note_position()
        self.stepper.sitting.note_screen(screen_state.of(self))

    def delay(self) -> float | None:
        """Seconds until `work` has something to do; None if it waits for a key or a wake-up."""
        player = self.stepper.player
        keys_are_due = bool(self._ahead.keys) and not player.catching_up
        delay = player.delay()
        return delay if delay is not None and (keys_are_due or self.stepper.ready) else None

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
        end = stepper.sitting.replay_end
        if end is not None and stepper.timeline.step > end:
            stepper.sitting.keeper.end_replay()
            self.say("Past the recording's end, this is your own run.")
        if urgent or not (player.playing or player.travelling) or stepper.sitting.position_is_due:
            self.note()

    @property
    def _flags(self) -> list[str]:
        keeper = self.stepper.sitting.keeper
        flags = {
            "NO JOURNAL": bool(keeper.file.failure),
            "IN A COPY": bool(keeper.displaced) and not keeper.file.failure,
            "REC STOPPED": self.cast_failed,
            "● REC": self.cast is not None,
        }
        return [flag for flag, raised in flags.items() if raised]

    def _keys_on_show(self) -> str:
        runs = [(key, len(list(same))) for key, same in groupby(self._pressed)][-3:]
        return (
            " ".join(key + f" ×{times}" * (times > 1) for key, times in runs) if self.cast else ""
        )

    def _tell_of_journal(self) -> None:
        keeper = self.stepper.sitting.keeper
        news, keeper.news = keeper.news, None
        if news is not None:
            said = "" if self.notice is None or self.notice.bad else self.notice.text
            self.notice = Notice(f"{said} {news.text}".strip(), news.bad)

    def draw(self, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, self.palette)
        self._tell_of_journal()
        if width < MIN_SIZE[0] or height < MIN_SIZE[1]:
            draw_too_small(canvas)
        else:
            with np.errstate(all="ignore"):
                if self.in_lab:
                    self.lab.draw(canvas, self._flags)
                else:
                    draw_stepper(canvas, self.stepper.scene(), self._flags)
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
                self.stop_recording(str(error))
                self.warn(f"The recording has stopped: {error}. The run goes on.")
                return self.draw(width, height)
        return canvas

    def start_recording(self, cast: Cast) -> None:
        self.cast, self.cast_failed, self._pressed = cast, False, []

    def stop_recording(self, failure: str = "") -> None:
        if (cast := self.cast) is not None:
            cast.close()
            self.cast, self.cast_failed = None, bool(failure)
            self.farewells.append(
                f"The recording stopped early: {failure}" if failure else f"Saved {cast.path}"
            )

    @property
    def opened_lab(self) -> "Lab | None":
        return self.lab if "lab" in vars(self) else None

    def close(self) -> None:
        self.note()
        self.stop_recording()
        self.farewells += self.stepper.sitting.keeper.close()
        if self.opened_lab is not None:
            self.lab.close()
