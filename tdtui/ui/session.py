"""One sitting at tdtui: keys and clicks come in, and canvases go out."""

import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import numpy as np

from tdtui.base.checks import InputError, printable
from tdtui.render.canvas import Canvas
from tdtui.render.chrome import MIN_SIZE, Notice, draw_footer, draw_notice, draw_too_small
from tdtui.render.palette import Palette
from tdtui.render.stepper import draw_stepper
from tdtui.timeline.journal_reader import mismatch_error
from tdtui.timeline.logbook import Logbook
from tdtui.ui import clicks, commands
from tdtui.ui.cast import Cast
from tdtui.ui.dialogs import Dialog
from tdtui.ui.lab import Lab
from tdtui.ui.stepper import Stepper, changes_between
from tdtui.ui.touring import Tour

KEY_BUDGET = 0.008
"""Seconds of learning that a key may do before its frame is drawn."""


class Session:
    def __init__(
        self, logbook: Logbook, palette: Palette, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.palette = palette
        self.stepper: Stepper = Stepper(logbook, self.say, clock)
        self.lab: Lab = Lab()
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
        self._seen = logbook.timeline, logbook.timeline.step, False

    @property
    def contexts(self) -> list[str]:
        """Whose keys are in force, the most particular first."""
        if self.lab.open:
            return ["lab", "all"]
        return [*filter(None, (self.stepper.mode, "tour" * bool(self.tour))), "stepper", "all"]

    def say(self, text: str) -> None:
        self.notice = Notice(text) if text else self.notice

    def attempt(self, act: Callable[[], object]) -> None:
        """Do something that the user asked for. A refusal is shown, and the run is kept."""
        try:
            with np.errstate(all="ignore"):
                act()
        except InputError as error:
            self.notice = Notice(str(error), bad=True)

    def press(self, key: str) -> None:
        """`key` is a character, or a name such as `space` or `up`."""
        dialog, self.notice = self.dialog, None
        if self.cast is not None:
            self._pressed = [*self._pressed[-98:], key]
        if key == "ctrl+c":
            self.finished = True
        elif dialog is not None:
            self.attempt(lambda: dialog.press(key))
        elif (command := commands.bound(key, self.contexts)) is not None:
            self.attempt(lambda: command.run(self, key))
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
        self.work(KEY_BUDGET if self.stepper.player.travelling else 0, urgent=True)

    def delay(self) -> float | None:
        """Seconds until `work` has something to do; None if it waits for a key or a wake-up."""
        delay = self.stepper.player.delay()
        return delay if delay is not None and self.stepper.ready else None

    def work(self, budget: float, urgent: bool = False) -> None:
        stepper = self.stepper
        if budget and stepper.ready:
            self.attempt(lambda: stepper.player.work(budget))
        if urgent:
            self.attempt(stepper.player.show)
        self._announce()
        end = stepper.logbook.replay_end
        if end is not None and stepper.timeline.step > end:
            stepper.logbook.take_over()
            self.say("Past the recording's end, this is your own run. The file stays as it was.")
        player = stepper.player
        stepper.note_position(urgent or not (player.playing or player.travelling))

    def _announce(self) -> None:
        """Say what the run has just come to, or passed."""
        timeline, (seen, origin, was_diverged) = self.stepper.timeline, self._seen
        step, script, player = timeline.step, timeline.script, self.stepper.player
        if timeline is seen and step != origin:
            passed = range(origin + 1, step + 1) if player.playing else (step,)
            for at in sorted(at for at in (*script.setups, *script.marks) if at in passed):
                changes = (
                    changes_between(script.setup_before(at), script.setups[at])
                    if at in script.setups
                    else ""
                )
                note = f"◆ {script.marks[at] or 'Bookmark'}" if at in script.marks else ""
                if text := "; ".join(filter(None, (note, changes))):
                    self.notice = (
                        self.notice
                        if self.notice and not player.playing
                        else Notice(f"Step {at:,}: {text}")
                    )
        diverged = any(run.is_diverged for run in timeline.runs)
        if diverged and not was_diverged:
            player.playing = False
            self.notice = Notice(
                "Diverged: a value has passed a million times the scale of the rewards. Go back with b or E, and try a smaller α or λ.",
                bad=True,
            )
        if timeline.mismatch is not None and timeline.mismatch >= 0:
            self.notice = Notice(str(mismatch_error(timeline.mismatch)), bad=True)
            timeline.mismatch, player.playing = -1, False
        self._seen = timeline, step, diverged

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
                if self.lab.open:
                    self.lab.draw(canvas, self.cast is not None)
                else:
                    draw_stepper(canvas, self.stepper.scene(), self.cast is not None)
                draw_footer(
                    canvas,
                    commands.hints(self),
                    self._keys_on_show(),
                    spill=self.lab.open or self.stepper.mode == "edit",
                )
                if self.notice is not None:
                    draw_notice(canvas, self.notice)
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
        self.lab.close()
