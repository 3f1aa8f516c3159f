"""The stepper page: a run, where it is heading, and what is being looked at."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tdtui.base.checks import one_of, whole
from tdtui.exact.reference import Reference, solve
from tdtui.learning.reference import question_of
from tdtui.render.grid_views import views_for
from tdtui.render.numbers import count
from tdtui.render.scene import LENSES, Banner, Display, Scene, shown_settings
from tdtui.timeline.journal_reader import Entry, Recording
from tdtui.timeline.logbook import Logbook
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.ui.background import Background
from tdtui.ui.lenses import lens_numbers, unsuited
from tdtui.ui.player import SPEEDS, Player
from tdtui.worlds.world import World

SOLVED_AT_ONCE = 100
"""States. A larger world is solved in the background."""


class Stepper:
    def __init__(
        self, logbook: Logbook, say: Callable[[str], None], clock: Callable[[], float]
    ) -> None:
        self.logbook, self.say = logbook, say
        self.player = Player(logbook, clock)
        self.background = Background()
        self.display = Display()
        self.mode = ""
        """Empty, `drive` or `edit`."""
        self.edits: dict[World, World] = {}
        """For each edited world, the one before it: undo then works wherever the timeline stands."""
        self.banner: Banner | None = None

    @property
    def timeline(self) -> Timeline:
        return self.logbook.timeline

    @property
    def setup(self) -> Setup:
        return self.timeline.setup

    @property
    def world(self) -> World:
        return self.setup.world

    @property
    def setting_keys(self) -> list[str]:
        return shown_settings(self.world, self.setup.learners[self.display.learner])

    @property
    def grid_views(self) -> list[str]:
        return views_for(self.setup)

    def start(self, setup: Setup | Script, in_same_file: bool = False) -> Path | None:
        """Begin a fresh run; give the journal that the old one stays in."""
        self.player.stop()
        self.note_position(urgent=True)
        world = self.world
        kept = self.logbook.start(
            setup if isinstance(setup, Script) else Script({0: setup}), in_same_file
        )
        self._fit_display(world)
        self.say(f"A fresh run. The old one is kept: tdtui resume {kept}" if kept else "")
        return kept

    def resume(self, recording: Recording) -> None:
        """Carry on where a journal stopped."""
        self.player.stop()
        self.note_position(urgent=True)
        world = self.world
        self.logbook.resume(recording)
        self._fit_display(world)
        self.look(recording.view)
        self.player.go(self.timeline.travel(recording.position), "resume", recording.position)

    def _fit_display(self, earlier: World) -> None:
        """Keep of the display what still makes sense for a new run."""
        display = self.display
        self.background.forget()
        self.edits.clear()
        if self.world.states != earlier.states:
            self.mode, display.cursor, display.held = "", None, None
            display.focus *= display.focus != "grid"
        display.learner = min(display.learner, len(self.setup.learners) - 1)
        if display.focus == "settings":
            display.row = min(display.row, len(self.setting_keys) - 1)
        if display.grid not in self.grid_views:
            display.grid = "value"
        if unsuited(display.lens, self.setup.learners[display.learner]):
            display.lens = "charts"

    def alter(self, act: Callable[[], None]) -> None:
        """Do what may change the future, and say so if there was one."""
        self.player.halt()
        timeline, script = self.timeline, self.timeline.script
        step, horizon, version, marks = (
            timeline.step,
            script.horizon,
            timeline.version,
            len(script.marks),
        )
        act()
        self.logbook.take_over()
        if timeline.version != version and horizon > step:
            lost = marks - len(script.marks)
            dropped = count(
                horizon - step, "later step"
            ) + f" and {count(lost, 'bookmark')}" * bool(lost)
            self.say(f"A new future starts at step {step:,}, in place of {dropped}.")

    def change(self, setup: Setup) -> None:
        """Carry on with what was learned if the change allows it, or else start afresh."""
        if setup == self.setup:
            return
        if setup.continues(self.setup):
            self.alter(lambda: self.timeline.change(setup))
        else:
            self.start(setup)

    def truths(self) -> list[Reference | None]:
        quick = len(self.world.states) <= SOLVED_AT_ONCE
        questions = [question_of(self.world, settings) for settings in self.setup.learners]
        return [
            self.background.get(
                ("truth", index), question, partial(partial, solve, question), quick=quick
            )
            for index, question in enumerate(questions)
        ]

    @property
    def ready(self) -> bool:
        """Prediction needs exact values to step: for its error, and perhaps for its policy."""
        return self.setup.learners[0].algorithm.control or None not in self.truths()

    def scene(self) -> Scene:
        self.player.show()
        timeline, views = self.timeline, self.timeline.views()
        status = self.player.status if self.ready else "solving…"
        if status == "paused":
            status = {"drive": "driving", "edit": "editing"}.get(self.mode, status)
        return Scene(
            self.setup,
            views,
            self.truths(),
            self.display,
            ("replay, " if self.logbook.replay_end is not None else "") + status,
            timeline.script.horizon,
            timeline.script.marks,
            list(timeline.script.setups)[1:],
            self.banner,
            **(lens_numbers(timeline, views, self.display, self.background) if self.ready else {}),
        )

    def note_position(self, urgent: bool) -> None:
        # On the way back to where a journal stopped, that is still where the run stands.
        if self.logbook.replay_end is None and not self.player.resuming:
            display = self.display
            view = {"grid": display.grid, "lens": display.lens, "cursor": display.cursor}
            self.logbook.journal.note_position(view | {"rate": SPEEDS[self.player.speed]}, urgent)

    def look(self, view: Entry) -> None:
        """Restore the view that a journal noted. A damaged one costs nothing but itself."""
        fields: dict[str, Any] = {
            "grid": "value",
            "lens": "charts",
            "rate": SPEEDS[self.player.speed],
            **view,
        }
        with suppress(ValueError):
            self.display.grid = one_of(fields["grid"], "view", self.grid_views)
            self.display.lens = one_of(fields["lens"], "view", LENSES)
            self.player.speed = SPEEDS.index(fields["rate"])
            self.display.cursor = whole(fields.get("cursor"), "cursor", 0, self.world.end - 1)
