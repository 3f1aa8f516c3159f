"""Following a bootstrap: from an update to the one that wrote the number which it read."""

from collections.abc import Generator
from typing import Literal, NamedTuple

import numpy as np

from tdtui.base.arrays import Array
from tdtui.learning.targets import Entry, Read, Target
from tdtui.timeline.episodes import episode_start
from tdtui.timeline.questions.conditions import about_state
from tdtui.timeline.questions.scanner import Found, Scanner, Scout
from tdtui.timeline.timeline import Timeline

Ending = Literal["", "reward", "initial", "edit"]
"""Of a chain: its last target is all rewards; or read an initial value; or one that an edit reset."""


class Link(NamedTuple):
    state: int
    update: np.void
    """A row of `UPDATE`."""
    target: Target
    source: int
    """The state whose error δ is: its own, unless δ came along a trace."""
    read: Read | None
    """The entry that its target leaned on most; None if it leaned on none."""
    arrived: int
    """Where its step led."""
    visible_until: int
    """The last step whose updates that target could see."""


def _heaviest_read(target: Target, end: int) -> Read | None:
    weighted = [(term.weight * read.share, read) for term in target.terms for read in term.reads]
    counting = [(weight, read) for weight, read in weighted if weight and read.entry.state != end]
    if not counting:
        return None
    # At ε 1 every action weighs the same, so the value decides.
    return max(counting, key=lambda pair: (pair[0], pair[1].value))[1]


class Chain:
    """From one update back in time, a link for each `follow`."""

    def __init__(self, timeline: Timeline, learner: int) -> None:
        self._scout = Scout(timeline, learner)
        self.links: list[Link] = []
        self.ending: Ending = ""

    def add(self, state: int, update: np.void) -> Generator[int]:
        """Learn its step again, for the terms of its target."""
        scout, step = self._scout, int(update["step"])
        for _ in scout.run_to(step - 1):
            yield step
        scout.advance(1, noted_from=int(update["t"]))
        record = scout.runs[0].record
        assert record is not None
        changes, settings = record.updates.changes, record.settings
        same = (changes["t"] == update["t"]) & (changes["nth"] == update["nth"])
        owner = record.updates[int(np.flatnonzero(same & (changes["own"] > 0))[0])]
        visible_until = step - 1 if settings.algorithm.waits_for_the_end else step
        if settings.summed:
            visible_until = episode_start(scout)
        read = _heaviest_read(owner.target, record.world.end)
        arrived = record.transition.next_state if record.transition and not owner.planned else state
        self.links.append(
            Link(
                state, update.copy(), owner.target, owner.entry.state, read, arrived, visible_until
            )
        )
        self.ending = "" if read else "reward"

    def _last_writer(self, link: Link, entry: Entry) -> Generator[int, None, np.void | None]:
        step, t, nth = (link.update[name] for name in ("step", "t", "nth"))

        def writers(found: Found) -> Array:
            rows = found.updates
            own = (rows["table"] == entry.table) & (rows["action"] == entry.action)
            sooner = (rows["t"] < t) | ((rows["t"] == t) & (rows["nth"] < nth))
            earlier: Array = rows[own & ((rows["step"] < step) | sooner)]
            return earlier

        flip = about_state("flip", self._scout.setup.world, entry.state)
        scanner = Scanner(self._scout, 0, flip, with_updates=True)
        try:
            return (yield from scanner.last(link.visible_until, writers))
        finally:
            scanner.stop_watching()

    def follow(self) -> Generator[int]:
        """One more link, or else an `ending`. Yields how far back it has looked."""
        link = self.links[-1]
        if self.ending or link.read is None:
            return
        writer = yield from self._last_writer(link, link.read.entry)
        if writer is None:
            self.ending = "initial"
        elif not np.array_equal(writer["new"], link.read.value, equal_nan=True):
            self.ending = "edit"
        else:
            yield from self.add(link.read.entry.state, writer)

    @property
    def states(self) -> list[int]:
        """The way that a reward or a value came, from its source to the first link."""
        last = self.links[-1]
        source = last.arrived if last.read is None else last.read.entry.state
        return [source, *(link.state for link in reversed(self.links))]

    def take_back(self) -> None:
        self.links.pop()
        self.ending = ""
