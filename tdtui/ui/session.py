"""A sitting as the screen sees it: the stepper, the lab, the latest notice and any recording."""

import time
from collections import deque
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Literal
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tdtui.base.checks import InputError
from tdtui.base.output import write_new
from tdtui.learning.compiled.program import COMPILING
from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.palette import Palette, make_palette
from tdtui.timeline.sitting import Sitting
from tdtui.timeline.timeline import SLICE
from tdtui.ui.cast import Cast
from tdtui.ui.dialogs import Dialog
from tdtui.ui.happenings import Happenings, Notice
from tdtui.ui.player import SPEEDS
from tdtui.ui.stepper import Stepper
lazy from tdtui.ui.lab import Lab

KEY_BUDGET = 0.008
"""Seconds of learning that a key may do before its frame is drawn."""


class Session:
    def __init__(
        self, sitting: Sitting, palette: Palette, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.palette = palette
        self.chosen_theme: str | None = None
        """If a key chose it, and not the terminal."""
        self.stepper = Stepper(sitting, self.say, clock)
        self.page: Literal["stepper", "lab"] = "stepper"
        self.notice: Notice | None = None
        self.cast: Cast | None = None
        self.cast_failed = False
        self.drawing_fault: Exception | None = None
        self.farewells: list[str] = []
        """What is said on leaving, of the files that were written."""
        self.finished = False
        self.score = 0, 0
        """Of the quiz: right answers, and questions."""
        self.quiz_targets: deque[float] = deque(maxlen=8)
        self.due: Dialog | None = None
        """What a jump has to ask, now that it has arrived."""
        self.lesson = Path("lesson.toml")
        """The tour that a scene was last added to."""
        self.draft = "", ""
        """The title and the text of a scene that was given up before it was added."""
        self._recorded_scene: list[int] | None = None
        self._saver: ThreadPoolExecutor | None = None
        self._pressed: list[str] = []
        self._happenings = Happenings(sitting.timeline)

    @cached_property
    def lab(self) -> Lab:
        """Made, and imported, only when it is first opened: the first frame need not wait for it."""
        return Lab(self.stepper.background.wake)

    @property
    def opened_lab(self) -> Lab | None:
        return self.lab if "lab" in vars(self) else None

    @property
    def contexts(self) -> list[str]:
        """Whose keys are in force, the most particular first."""
        if self.page == "lab":
            return ["lab", "tour", "all"] if self.stepper.tour else ["lab", "all"]
        mode, focus = self.stepper.mode, self.stepper.display.focus
        if mode == "drive" and focus:
            mode = ""  # A panel that has the focus needs the arrow keys more than the agent does.
        return [*filter(None, (focus, mode, "tour" if self.stepper.tour else "")), "stepper", "all"]

    def say(self, text: str) -> None:
        self.notice = Notice(text) if text else self.notice

    def warn(self, text: str) -> None:
        self.notice = Notice(text, bad=True)

    def take_due(self) -> Dialog | None:
        dialog, self.due = self.due, None
        return dialog

    def use_theme(self, theme: str) -> None:
        self.chosen_theme = theme
        self.palette = make_palette(self.palette.depth, theme, self.palette.ascii)

    def hear_compiler(self, text: str) -> None:
        """May be called from any thread."""
        if text or self.notice == Notice(COMPILING):
            self.notice = Notice(text) if text else None
        if self.stepper.background.wake is not None:
            self.stepper.background.wake()

    def attempt(self, action: Callable[[Session], object]) -> object:
        """Do something that the user asked for. A refusal is shown, and the run is kept."""
        try:
            with np.errstate(all="ignore"):
                return action(self)
        except InputError as error:
            self.warn(str(error))
            return None

    def note_pressed(self, key: str) -> None:
        if self.cast is not None:
            self._pressed = [*self._pressed[-98:], key]
        if self.page == "lab":
            self.lab.give_way()

    def note_waiting_key(self, for_long: bool) -> None:
        """A key counts from when it is pressed, though it has to wait."""
        self._note_key()
        if for_long:
            self.say("Your keys wait until the run has caught up. escape stops it where it is.")

    def _note_key(self) -> None:
        stepper = self.stepper
        at_work = stepper.player.playing or bool(stepper.mode) or self.page == "lab"
        stepper.sitting.note_key(at_work)

    def finish_input(self) -> None:
        self._learn(KEY_BUDGET if self.stepper.player.busy else 0, urgent=True)
        self._note_key()

    def note(self) -> None:
        """Write down where the run stands, and what of the screen belongs to no branch."""
        stepper = self.stepper
        stepper.note_position()
        screen: dict[str, Any] = {
            "rate": SPEEDS[stepper.player.speed],
            "theme": self.chosen_theme,
            "lab": self.page == "lab",
        }
        if (lab := self.opened_lab) is not None:
            screen |= lab.state(stepper.sitting.journal.world_number)
        stepper.sitting.note_screen(screen)

    def delay(self, keys_wait: bool = False) -> float | None:
        """Seconds until `work` has something to do; None if it waits for a key or a wake-up."""
        player = self.stepper.player
        keys_are_due = keys_wait and not player.catching_up
        delay = 0 if self.stepper.inquiry.is_behind else player.delay()
        return delay if delay is not None and (keys_are_due or self.stepper.ready) else None

    def work(self, budget: float) -> None:
        self._learn(budget, urgent=False)

    def _learn(self, budget: float, urgent: bool) -> None:
        stepper, player = self.stepper, self.stepper.player
        was_playing = player.playing
        if budget and stepper.ready:
            self.attempt(lambda _: player.work(budget))
        if urgent:
            self.attempt(lambda _: player.show())
        stepper.follow_up()
        # A jump is waited for, and has the time to itself.
        if (budget or urgent) and stepper.ready and not player.busy:
            self.attempt(lambda _: stepper.inquiry.work(budget or SLICE))
        if (news := self._happenings.news(stepper.timeline, was_playing)) is not None:
            self.notice = news if news.bad or was_playing else self.notice or news
            if news.bad:
                player.playing = False
        end = stepper.sitting.replay_end
        if end is not None and stepper.timeline.step > end:
            stepper.sitting.keeper.end_replay()
            self.say("Past the recording's end, this is your own run.")
        if urgent or not (player.playing or player.busy) or stepper.sitting.position_is_due:
            self.note()

    @property
    def flags(self) -> list[str]:
        keeper = self.stepper.sitting.keeper
        flags = {
            "NO JOURNAL": bool(keeper.file.failure),
            "IN A COPY": bool(keeper.displaced) and not keeper.file.failure,
            "REC STOPPED": self.cast_failed,
            "● REC": self.cast is not None,
        }
        return [flag for flag, raised in flags.items() if raised]

    @property
    def keys_on_show(self) -> str:
        """A recording shows the last few keys."""
        runs = [(key, len(list(same))) for key, same in groupby(self._pressed)][-3:]
        return " ".join(key if times == 1 else f"{key} ×{times}" for key, times in runs)

    def latest_notice(self) -> Notice | None:
        """With any news of the journal."""
        keeper = self.stepper.sitting.keeper
        news, keeper.news = keeper.news, None
        if news is not None:
            said = "" if self.notice is None or self.notice.bad else self.notice.text
            self.notice = Notice(f"{said} {news.text}".strip(), news.bad)
        return self.notice

    def save_slowly(self, path: Path, content: Callable[[], bytes]) -> None:
        """In another thread, so that no key waits. Quitting does."""

        def save() -> None:
            try:
                write_new(path, content())
            except Exception as error:  # The thread would keep it to itself.
                self.farewells.append(failure := f"{path} was not saved: {error}")
                self.warn(failure)
            else:
                self.farewells.append(f"Saved {path}")
                self.say(f"Saved {path}")
            if (wake := self.stepper.background.wake) is not None:
                wake()

        self.say(f"Saving {path}…")
        self._saver = self._saver or ThreadPoolExecutor(1)
        self._saver.submit(save)

    def finish_saving(self) -> None:
        if (saver := self._saver) is not None:
            self._saver = None
            saver.shutdown()

    def start_recording(self, cast: Cast) -> None:
        self.cast, self.cast_failed, self._recorded_scene = cast, False, None

    def record(self, screen: Canvas) -> None:
        """A frame for the cast, if there is one. Each scene that is entered gets a marker."""
        if self.cast is not None:
            place = self.stepper.tour
            if place is not None and place.name != self._recorded_scene:
                self.cast.mark(place.heading)
            self._recorded_scene = place and place.name
            self.cast.frame(screen)

    def stop_recording(self, failure: str = "") -> None:
        if (cast := self.cast) is not None:
            cast.close()
            self.cast, self.cast_failed, self._pressed = None, bool(failure), []
            self.farewells.append(
                f"The recording stopped early: {failure}" if failure else f"Saved {cast.path}"
            )

    def close(self) -> None:
        self.note()
        self.stop_recording()
        self.finish_saving()
        self.farewells += self.stepper.sitting.keeper.close()
        if self.drawing_fault is not None:
            self.farewells.append(f"A panel could not be drawn: {self.drawing_fault!r}")
        if self.opened_lab is not None:
            self.lab.close()
