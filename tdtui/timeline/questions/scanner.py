"""Learning part of a run again, with a watch on it."""

from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array
from tdtui.learning.watch import MATCH, UPDATE, Watch
from tdtui.timeline.checkpoints import Checkpoint
from tdtui.timeline.questions.conditions import Condition
from tdtui.timeline.questions.watches import watch_for
from tdtui.timeline.script import Setup
from tdtui.timeline.timeline import FIRST_STRIDE, Timeline

_FIRST_ROOM = 8192
"""Updates. How many a stretch makes is known only once it has run."""
_FIRST_LOOK_BACK = 256


class Scout(Timeline):
    """One learner of a timeline, which goes its own way and leaves that where it stands.

    It borrows the timeline's checkpoints, and is of no use once the script has changed.
    """

    keeps_history = False

    def __init__(self, timeline: Timeline, learner: int) -> None:
        self.keeps_noise = timeline.keeps_noise
        super().__init__(timeline.script.alone(learner))
        self.checkpoints, self._learner = timeline.checkpoints, learner

    def _saved_at(self, step: int) -> Checkpoint:
        return [self.checkpoints[step][self._learner]]

    def keep_checkpoint(self) -> None:
        pass


class Found(NamedTuple):
    """In the steps after `start`, up to `stop`."""

    start: int
    stop: int
    matches: Array
    updates: Array


_NOTHING = Found(0, 0, np.zeros(0, MATCH), np.zeros(0, UPDATE))


class Scanner:
    """With `with_updates`, it also gives the updates of the state that the condition names."""

    def __init__(
        self, timeline: Timeline, learner: int, condition: Condition, with_updates: bool = False
    ) -> None:
        self._timeline, self._learner = timeline, timeline.runs[learner].learner
        self._condition, self._room = condition, _FIRST_ROOM if with_updates else 0
        self._setup: Setup | None = None
        """That the watch was made for."""

    def _set(self, watch: Watch | None) -> None:
        self._learner.set_watch(watch)
        # The loop with a watch is compiled apart, and one of the two may still be interpreted.
        self._timeline.stride = FIRST_STRIDE

    def _watch(self) -> Watch:
        watch = self._learner.log.watch
        if watch is None or self._setup is not self._timeline.setup:
            held = watch is not None and watch.seen.held
            watch = watch_for(self._condition, self._learner, self._room)
            watch.seen.held, self._setup = held, self._timeline.setup
            self._set(watch)
        watch.seen.matches = watch.seen.updates = 0
        return watch

    def stop_watching(self) -> None:
        self._set(None)

    def between(self, start: int, stop: int) -> Iterator[Found]:
        """What the steps after `start` bring, a few milliseconds at a time. Some parts are empty."""
        timeline = self._timeline
        if timeline.step != start or self._learner.log.watch is None:
            self.stop_watching()
            # To see a condition come true, the watch has to see the step before.
            for _ in timeline.run_to(max(start - 1, 0) if self._condition.lasts else start):
                yield _NOTHING
        while (origin := timeline.step) < stop:
            watch = self._watch()
            timeline.advance(stop - origin)
            if watch.seen.updates > self._room:
                self._room = watch.seen.updates + min(watch.seen.updates, 100_000)
                self.stop_watching()
                for _ in timeline.run_to(origin):
                    yield _NOTHING
            else:
                matches = watch.matches[: watch.seen.matches]
                updates = watch.updates[: watch.seen.updates].copy()
                yield Found(origin, timeline.step, matches[matches["step"] > start], updates)

    def last(
        self, stop: int, pick: Callable[[Found], Array]
    ) -> Generator[int, None, np.void | None]:
        """The last row that `pick` gives, up to step `stop`. Yields how far back it has looked."""
        span = _FIRST_LOOK_BACK
        while stop > 0:
            start, last = max(stop - span, 0), None
            for found in self.between(start, stop):
                if len(rows := pick(found)):
                    last = rows[-1]
                yield stop
            if last is not None:
                row: np.void = last
                return row
            stop, span = start, 4 * span
        return None
