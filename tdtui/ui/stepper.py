"""The stepper page: a run, where it is heading, and what is being looked at."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tdtui.base.background import Background
from tdtui.base.names import count
from tdtui.exact.reference import Reference, solve
from tdtui.learning.lines_run import Progress
from tdtui.learning.reference import valuation_of
from tdtui.learning.settings import Settings
from tdtui.render.answers import Supposed
from tdtui.render.lower_panels import LOWER_PANELS, first_panel
from tdtui.render.scene import Banner, Display, Scene, names_of, shown_settings
from tdtui.render.world.views import views_for
from tdtui.timeline import what_if
from tdtui.timeline.branches import Branch, JsonObject, Origin
from tdtui.timeline.comparison import can_catch_up, retold
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.sitting import Sitting
from tdtui.timeline.timeline import Timeline
from tdtui.timeline.what_if import MOVE, WhatIf
from tdtui.tour.files import NEIGHBOURS, built_in_titles
from tdtui.tour.stored import Place, stored_scene, titles_of
from tdtui.ui.inquiry import SOLVED_AT_ONCE, Inquiry
from tdtui.ui.player import Player
from tdtui.ui.views import display_of, field, mode_of, view_of
from tdtui.worlds.world import World

_MOST_TICKS = 25
_FRAME = 0.016
"""Seconds. A copy that can be learned in this time is on the screen in the next frame."""


class Stepper:
    def __init__(
        self, sitting: Sitting, say: Callable[[str], None], clock: Callable[[], float]
    ) -> None:
        self.sitting, self.say = sitting, say
        self.player = Player(sitting, clock)
        self.background = Background()
        self.inquiry = Inquiry(self.background)
        self.display = Display()
        self.mode = ""
        """Empty, `drive` or `edit`."""
        self.tour: Place | None = None
        self._pinned: tuple[Branch, Banner] | None = None
        self._original: tuple[Timeline, int] | None = None
        """While the copy of a what-if is being learned: a timeline, and its learner, that has the original."""
        self._last_scene: Scene | None = None
        self._arrive({"mode": "", "focus": ""} if sitting.keeper.replaying else {})

    @property
    def timeline(self) -> Timeline:
        return self.sitting.timeline

    @property
    def setup(self) -> Setup:
        return self.timeline.setup

    @property
    def world(self) -> World:
        return self.setup.world

    @property
    def settings(self) -> Settings:
        """Of the learner that the keys act on."""
        return self.setup.learners[self.display.learner]

    @property
    def names(self) -> list[str]:
        return names_of(self.setup, self.timeline.script.setups[0])

    @property
    def state_in_view(self) -> int:
        """The cursor's, or else the agent's."""
        if (cursor := self.display.cursor) is not None:
            return cursor
        self.player.show()
        return self.timeline.runs[self.display.learner].view().last_active_state

    @property
    def setting_keys(self) -> list[str]:
        return shown_settings(self.world, self.settings)

    @property
    def grid_views(self) -> list[str]:
        return views_for(self.setup)

    def _arrive(self, instead: JsonObject) -> None:
        """Show the current branch as it was left, but for the fields in `instead`."""
        branch, tree = self.sitting.branch, self.sitting.tree
        view = {**branch.view, **instead}
        self.tour = field(view, "scene", lambda name: stored_scene(tree, *name), None)
        self.display, self.mode = display_of(view, self.setup), mode_of(view, self.setup)
        self.background.forget()
        if self.tour is not None and view.get("opening") and not self.sitting.keeper.replaying:
            self.player.catch_up(self.tour.scene.steps, self.tour.scene.episodes, opening=True)
        elif self.sitting.position != self.timeline.step or not self.timeline.has_record:
            self.player.catch_up(self.sitting.position)

    def give_up_catching_up(self) -> None:
        goal = self.player.position
        self.player.stop()
        if goal > self.timeline.step:
            self.say(f"Stopped on the way to step {goal:,}. g goes there.")

    def _leave(self) -> None:
        self.note_position()
        self.player.drop()
        self.inquiry.drop()
        self._original = None

    def switch(self, branch: Branch, undoing: bool = False) -> None:
        """The keys keep their meaning: nobody expects to land in the editor."""
        keys = {"mode": self.mode, "focus": self.display.focus, "row": self.display.row}
        self._leave()
        self.sitting.switch(branch, undoing)
        self._arrive(keys)

    def start(self, script: Script, title: str = "", origin: Origin = "start") -> None:
        """Go on to a new branch, at its step 0."""
        world, usual = self.world, first_panel(self.setup)
        self._leave()
        self.sitting.start(script, origin, title)
        if self.display.panel == usual:
            self.display.panel = first_panel(self.setup)
        self._fit_display(world)

    def start_afresh(self, setup: Setup) -> None:
        self.start(Script({0: setup}))
        self.say(
            f"A fresh run, on branch {self.sitting.branch.number}. u goes back to the old one."
        )

    def compare(self, setup: Setup) -> None:
        """Other learners catch up from step 0, so that all have had the same experience."""
        self.start(retold(self.timeline.script, self.setup, setup), origin="compare")
        self.player.catch_up(self.sitting.position)

    @property
    def original(self) -> tuple[Timeline, int]:
        """Of a what-if."""
        return self._original if self._original and self.player.catching_up else (self.timeline, 0)

    def _learn_copy(self, original: tuple[Timeline, int], step: int) -> None:
        self._original = original
        self.inquiry.drop()
        self._fit_display(self.world)
        self.player.catch_up_by(what_if.catch_up(self.timeline, *original, step), step)
        self.player.work(_FRAME)

    def suppose(self, supposed: WhatIf) -> None:
        """Put a copy of the chosen learner beside it, on a new branch."""
        original, step = (self.timeline, self.display.learner), self.timeline.step
        self._leave()
        self.sitting.suppose(self.display.learner, supposed)
        self.display.learner = 1
        self._learn_copy(original, step)

    def slide(self, supposed: WhatIf) -> None:
        """A copy that parts from the original here is shown as far on as the run has been."""
        branch, original, step = self.sitting.branch, self.original, self.player.position
        self.note_position()
        self.sitting.slide(supposed)
        parts_late = supposed.since or supposed.key == MOVE
        if parts_late and step <= max(branch.parted_at, supposed.since):
            step = branch.script.horizon
        self._learn_copy(original, step)

    def _supposed(self) -> Supposed | None:
        branch = self.sitting.branch
        if branch.what_if is None or branch.original is None:
            return None
        was = what_if.as_it_was(branch.original, branch.what_if)
        return Supposed(branch.what_if, branch.script.setup_at(branch.parted_at).learners[1], was)

    def _fit_display(self, earlier: World) -> None:
        """Keep of the display what still makes sense for a new run."""
        display = self.display
        self.background.forget()
        if self.world.states != earlier.states:
            self.mode, display.cursor, display.held, display.subject = "", None, None, None
            display.until = ""
            if display.focus == "grid":
                display.focus = ""
        display.learner = min(display.learner, len(self.setup.learners) - 1)
        display.row = min(display.row, len(self.setting_keys) - 1)
        if display.grid not in self.grid_views:
            display.grid = "value"
        if LOWER_PANELS[display.panel].objection(self.setup, display.learner):
            display.panel = "charts"

    def alter(self, act: Callable[[], None]) -> None:
        """Do what may start a new future, and say so if it does."""
        self.player.halt()
        self.note_position()
        left, step = self.sitting.branch, self.timeline.step
        act()
        if self.sitting.branch is not left:
            kept = count(left.script.horizon - step, "later step")
            if marks := sum(at > step for at in left.script.marks):
                kept += f" and {count(marks, 'bookmark')}"
            self.say(
                f"A new future starts at step {step:,}. "
                f"Branch {left.number} keeps its {kept}, and u goes back to it."
            )

    def change(self, setup: Setup) -> None:
        """Carry on with what was learned if the change allows it, or else start afresh."""
        if setup == self.setup:
            return
        if setup.continues(self.setup):
            self.alter(lambda: self.sitting.change(setup))
        elif can_catch_up(self.setup, setup):
            self.compare(setup)
            self.say("This learner catches up from step 0. u goes back to the one before.")
        else:
            self.start_afresh(setup)

    def truths(self) -> list[Reference | None]:
        quick = len(self.world.states) <= SOLVED_AT_ONCE
        valuations = [valuation_of(self.world, settings) for settings in self.setup.learners]
        return [
            self.background.answer(("truth", index), solve, valuation, quick=quick)
            for index, valuation in enumerate(valuations)
        ]

    @property
    def ready(self) -> bool:
        """Prediction needs exact values to step: for its error, and perhaps for its policy."""
        return self.setup.learners[0].algorithm.control or None not in self.truths()

    def follow_up(self) -> None:
        """Bring the questions into line with the run and the display."""
        display = self.display
        is_elsewhere = display.line_step != self.player.heading_for and not self.player.opening
        if is_elsewhere or display.panel != "pseudocode":
            display.line = None
        is_there = {
            "what-if": self.sitting.branch.what_if is not None,
            "why": display.panel == "why",
        }
        if not is_there.get(display.focus, True):
            display.focus = ""
        if self.ready and not self.player.catching_up:
            if display.panel == "why" and display.subject is None:
                display.subject = min(self.state_in_view, self.world.end - 1)
            self.inquiry.follow(self.timeline, display, self.player.delay() is None)

    def pin(self, banner: Banner, step: int) -> None:
        """Go to a step, and keep a few sentences about it above this branch."""
        self._pinned = self.sitting.branch, banner
        self.player.catch_up(step)

    def key_of_tour(self, tour: int) -> str:
        """O belongs to the tour of TD's neighbours, and t to any other."""
        return "O" if titles_of(self.sitting.tree, tour) == built_in_titles(NEIGHBOURS) else "t"

    @property
    def way_back(self) -> str:
        """To be said on leaving the tour, if one is open."""
        return f"{self.key_of_tour(self.tour.tour)} returns to the tour." if self.tour else ""

    def banner(self) -> Banner | None:
        if (place := self.tour) is None:
            branch, banner = self._pinned or (None, None)
            return banner if branch is self.sitting.branch else None
        scene, aside = place.scene, f"{place.at + 1} of {place.length}"
        return Banner(scene.title, aside, scene.text, scene.advice, scene.display.zoom)

    def _banner_above_the_run(self) -> Banner | None:
        """A figure's advice is about the lab's keys."""
        banner = self.banner()
        if banner and self.tour and self.tour.scene.figure:
            return banner._replace(
                advice="This is one run behind that figure. l opens the lab again."
            )
        return banner

    def scene(self) -> Scene:
        """While a slider's copy is being learned, the picture stays, so that it moves and does not blink."""
        if (last := self._last_scene) and self.original[0] is not self.timeline:
            display = replace(self.display, learner=min(self.display.learner, len(last.views) - 1))
            return last._replace(
                display=display, status=self.player.status, supposed=self._supposed()
            )
        self._last_scene = self._fresh_scene()
        return self._last_scene

    def _fresh_scene(self) -> Scene:
        self.player.show()
        self.follow_up()
        timeline, views = self.timeline, self.timeline.views()
        learner, progress = self.display.learner, None
        if self.display.panel == "pseudocode" and (record := views[learner].record) is not None:
            progress = Progress.of(record, self.display.line)
            views[learner] = views[learner].part_way(progress)
        status = self.player.status if self.ready else "solving…"
        if status == "paused":
            status = {"drive": "driving", "edit": "editing"}.get(self.mode, status)
        return Scene(
            setup=self.setup,
            views=views,
            truths=self.truths(),
            display=self.display,
            status=f"replay, {status}" if self.sitting.keeper.replaying else status,
            horizon=timeline.script.horizon,
            marks=timeline.script.marks,
            changes=list(timeline.script.setups)[1:],
            episode_ends=timeline.episode_ends(_MOST_TICKS),
            banner=self._banner_above_the_run(),
            branch=(self.sitting.branch.number, len(self.sitting.tree.branches)),
            answers=self.background.answered,
            matches=self.inquiry.matches.answer,
            supposed=self._supposed(),
            why=self.inquiry.why.answer,
            lucky=self.inquiry.luck.answer,
            progress=progress,
            first_setup=timeline.script.setups[0],
        )

    def lower_numbers(self, scene: Scene) -> Any:
        """What the lower panel is drawn from; None until the world is solved."""
        panel = LOWER_PANELS[self.display.panel]
        return panel.parts.numbers(scene, self.timeline, self.background) if self.ready else None

    def note_position(self) -> None:
        tour = {"scene": self.tour and self.tour.name, "opening": self.player.opening}
        self.sitting.note_position(self.player.position, view_of(self.display, self.mode) | tour)
