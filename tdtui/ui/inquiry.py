"""The answers that follow a run on the screen. They are worked out between keys, a slice at a time."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Protocol

from tdtui.base.background import Background
from tdtui.base.checks import InputError
from tdtui.render.answers import Lucky, ShownHistory
from tdtui.render.lower_panels import LOWER_PANELS
from tdtui.render.scene import Display
from tdtui.timeline.questions.conditions import Condition, parse_condition
from tdtui.timeline.questions.history import History
from tdtui.timeline.questions.luck import SEEDS
from tdtui.timeline.questions.search import Matches
from tdtui.timeline.questions.watches import solve_for
from tdtui.timeline.script import Setup
from tdtui.timeline.timeline import Job, Timeline

SOLVED_AT_ONCE = 100
"""States. A larger world is solved in the background."""


class Scanning(Protocol):
    @property
    def scanned(self) -> int: ...

    def scan(self, stop: int) -> Job: ...


class Chore[S: Scanning]:
    """One answer, which is made afresh when its question changes, and else only taken further."""

    def __init__(self) -> None:
        self.answer: S | None = None
        self._question: Hashable = None
        self._goal = 0
        self._job: Job | None = None

    def ask(self, question: Hashable, make: Callable[[], S | None], goal: int) -> None:
        """`make` gives None if it cannot yet, and is then tried again."""
        if question != self._question or self.answer is None:
            self.answer, self._question, self._job = make(), question, None
        self._goal = goal

    def drop(self) -> None:
        self.answer = self._question = self._job = None

    @property
    def is_behind(self) -> bool:
        return self.answer is not None and self.answer.scanned < self._goal

    def work(self) -> None:
        """One slice."""
        if self.answer is not None:
            self._job = self._job or self.answer.scan(self._goal)
            if next(self._job, "done") == "done":
                self._job = None


def _solve_all(condition: Condition, learner: int, *setups: Setup) -> bool:
    for setup in setups:
        solve_for(condition, setup.world, setup.learners[learner])
    return True


class Inquiry:
    def __init__(self, background: Background) -> None:
        self._background = background
        self.matches: Chore[Matches] = Chore()
        self.why: Chore[ShownHistory] = Chore()
        self.luck: Chore[Lucky] = Chore()
        self._chores = self.why, self.matches, self.luck

    def can_watch(self, timeline: Timeline, learner: int, condition: Condition) -> bool:
        """Whether the exact values that a condition needs are in. Refuses one that has none."""
        quick = len(timeline.setup.world.states) <= SOLVED_AT_ONCE or not condition.lasts
        question = condition, learner, *timeline.script.setups.values()
        return bool(self._background.answer("condition", _solve_all, *question, quick=quick))

    def _matches(self, timeline: Timeline, display: Display) -> Matches | None:
        """None for a condition that does not suit this run."""
        setup, learner = timeline.setup, display.learner
        with suppress(InputError):
            condition = parse_condition(display.until, setup.world, setup.learners[learner])
            if self.can_watch(timeline, learner, condition):
                return Matches(timeline, learner, condition)
        return None

    def follow(self, timeline: Timeline, display: Display, at_rest: bool) -> None:
        """Ask what the display calls for, of the run as it now stands."""
        run, horizon = (timeline, timeline.version, display.learner), timeline.script.horizon
        if display.until:
            self.matches.ask(
                (run, display.until), lambda: self._matches(timeline, display), horizon
            )
        else:
            self.matches.drop()
        if display.panel == "why" and (state := display.subject) is not None:
            self.why.ask(
                (run, state),
                lambda: ShownHistory(History(timeline, display.learner, state)),
                horizon,
            )
        else:
            self.why.drop()
        episodes = min(each.episodes for each in timeline.runs)
        if (
            display.panel != "luck"
            or not episodes
            or LOWER_PANELS["luck"].objection(timeline.setup, 0)
        ):
            self.luck.drop()
        elif at_rest:  # In play the last answer stays, since a new one would never be finished.
            script, step = timeline.script, timeline.step
            # Other seeds may take more steps, and so meet every change and move up to this one.
            driven_until = min(step, next(reversed(script.moves), -1) + 1)
            question = timeline, timeline.version, episodes, script.setup_at(step), driven_until
            self.luck.ask(question, lambda: Lucky.of(timeline.script, timeline.views()), SEEDS)

    def drop(self) -> None:
        for chore in self._chores:
            chore.drop()

    @property
    def is_behind(self) -> bool:
        return any(chore.is_behind for chore in self._chores)

    def work(self, budget: float) -> None:
        until = time.monotonic() + budget
        for chore in self._chores:
            while chore.is_behind and time.monotonic() < until:
                chore.work()
