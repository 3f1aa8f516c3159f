"""Finding the steps that meet a condition: the next, the one before, and all of them."""

from collections.abc import Generator

import numpy as np

from tdtui.timeline.questions.conditions import Condition
from tdtui.timeline.questions.scanner import Scanner, Scout
from tdtui.timeline.script import MAX_STEPS
from tdtui.timeline.timeline import Job, Timeline

LOOK_AHEAD = 10_000_000
"""Steps. A search that is given no other limit gives up after so many."""
_MOST_MARKS = 4096

Search = Generator[int, None, int | None]
"""Yields the step that it has come to, and gives the step that it has found."""


def limit_of(timeline: Timeline) -> int:
    return min(max(timeline.step + LOOK_AHEAD, timeline.script.horizon), MAX_STEPS)


def next_match(timeline: Timeline, learner: int, condition: Condition, adopt: bool) -> Search:
    """The timeline stays where it is. With `adopt` it keeps what was learned on the way, for going there."""
    origin, twin = timeline.step, timeline.twin()
    scanner = Scanner(twin, learner, condition)
    for found in scanner.between(origin, limit_of(timeline)):
        if len(found.matches):
            step = int(found.matches["step"][0])
            if adopt and step > timeline.script.horizon:
                timeline.adopt(twin, step)
            return step
        yield max(found.stop, origin)
    return None


def previous_match(timeline: Timeline, learner: int, condition: Condition) -> Search:
    scanner = Scanner(Scout(timeline, learner), 0, condition)
    match = yield from scanner.last(timeline.step - 1, lambda found: found.matches)
    return None if match is None else int(match["step"])


class Matches:
    """All of a run's, as far as it has been scanned."""

    def __init__(self, timeline: Timeline, learner: int, condition: Condition) -> None:
        self._scanner = Scanner(Scout(timeline, learner), 0, condition)
        self.condition, self.scanned, self.count = condition, 0, 0
        self.steps = np.zeros(0, np.intp)
        """Where they lie close together, only the first of them."""

    def scan(self, stop: int) -> Job:
        for found in self._scanner.between(self.scanned, stop):
            self.scanned = max(self.scanned, found.stop)
            if len(found.matches):
                self.count += len(found.matches)
                steps = np.append(self.steps, found.matches["step"])
                # Powers of two nest, so that thinning again and again leaves no holes.
                places = steps >> (stop // _MOST_MARKS).bit_length()
                self.steps = steps[np.diff(places, prepend=-1) > 0]
            yield
