"""Every update of one state. A long history is kept in part, and the rest is learned again."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property

import numpy as np

from tdtui.base.arrays import Array, Floats, Ints
from tdtui.base.checks import InputError, quoted
from tdtui.base.names import listed, split_entry
from tdtui.learning.settings import Settings
from tdtui.learning.targets import Entry
from tdtui.learning.watch import UPDATE
from tdtui.timeline.questions.conditions import about_state
from tdtui.timeline.questions.scanner import Found, Scanner, Scout
from tdtui.timeline.timeline import Job, Timeline
from tdtui.worlds.ways import ways_from
from tdtui.worlds.world import MAX_ACTIONS, World

KEPT_UPDATES = 400_000
_KEPT_PAGES = 3
"""However large they are, since one frame may need them all. A long episode's returns make one page."""
_SAMPLES_A_DOUBLING = 64

Flip = tuple[int, ...]
"""A state's greedy actions, after a step that changed them."""


def check_has_a_value(world: World, state: int) -> None:
    if not world.active[state]:
        kind = (*world.layout.kinds, "terminal")[state]
        kind = "terminal state" if kind in ("floor", "terminal") else kind
        raise InputError(f"{world.states[state]} is a {kind}, which has no value to update")


def entry_named(text: str, world: World, settings: Settings) -> tuple[int, int | None]:
    """A state, or `state:action`."""
    name, action = split_entry(text, world.find_state)
    state = world.state_named(name)
    check_has_a_value(world, state)
    if action is None:
        return state, None
    if not settings.algorithm.control:
        raise InputError(f"{settings.algo} learns V, which has no actions; ask for {name} alone")
    if (found := world.find_action(action)) is None or not world.allowed[state, found]:
        choices = listed([*ways_from(world, state)])
        raise InputError(f"unknown action {quoted(action)}; choose from {choices}")
    return state, found


def _actions(arrows: int) -> Flip:
    """`arrows` has a bit for each greedy action."""
    return tuple(action for action in range(MAX_ACTIONS) if arrows >> action & 1)


def _is_sampled(nth: Ints) -> Array:
    """Each of the first 128, then every second of the next 128, every fourth of the next 256…"""
    doublings = np.log2(np.maximum(nth // _SAMPLES_A_DOUBLING, 1)).astype(np.intp)
    sampled: Array = nth % 2**doublings == 0
    return sampled


class History:
    """Its updates are rows of `UPDATE`, numbered from 0. A page holds those of one stretch."""

    def __init__(
        self, timeline: Timeline, learner: int, state: int, leaves_checkpoints: bool = False
    ) -> None:
        """With `leaves_checkpoints`, the scan takes the timeline itself along, for want of any."""
        self.state, self.scanned, self.count = state, 0, 0
        self._timeline, self._learner = timeline, learner
        self._flip = about_state("flip", timeline.setup.world, state)
        scout = Scout(timeline, learner)
        self.initial = scout.runs[0].table[state].copy()
        self._scanner = self._scanner_on(timeline if leaves_checkpoints else scout)
        self._first_rows: list[int] = []
        self._spans: list[tuple[int, int]] = []
        self._pages: dict[int, Array] = {}
        self._kept = 0
        self._flipped, self._arrows = array("q"), array("q")
        """For each flip: the number of its update, and the greedy actions after it."""
        self.counts = np.zeros(len(timeline.setup.world.actions), np.intp)
        self.samples: dict[Entry, Floats] = {}
        """Enough rows of step and new value for a chart."""
        self._entry_counts: Counter[Entry] = Counter()

    def _scanner_on(self, timeline: Timeline) -> Scanner:
        return Scanner(timeline, 0, self._flip, with_updates=True)

    @cached_property
    def _rereader(self) -> Scanner:
        return self._scanner_on(Scout(self._timeline, self._learner))

    def flips_among(self, updates: int) -> int:
        """Among the first so many."""
        return bisect_left(self._flipped, updates)

    def scan(self, stop: int) -> Job:
        for found in self._scanner.between(self.scanned, stop):
            self.scanned = max(self.scanned, found.stop)
            self._add_flips(found)
            if len(found.updates):
                self._first_rows.append(self.count)
                self._spans.append((found.start, found.stop))
                self._keep(len(self._spans) - 1, found.updates)
                self._sample(found.updates)
                self.count += len(found.updates)
            yield

    def _add_flips(self, found: Found) -> None:
        """Each belongs to the last update of its step that flips, or else to the last before it.

        With summed changes, that may be steps earlier.
        """
        if not len(found.matches):
            return
        steps, flipping = found.matches["step"], np.flatnonzero(found.updates["flips"])
        rows = found.updates["step"].searchsorted(steps, "right") - 1
        if len(flipping):
            latest = flipping[np.maximum(flipping.searchsorted(rows, "right") - 1, 0)]
            rows = np.where(found.updates["step"][latest] == steps, latest, rows)
        self._flipped.extend((self.count + rows).tolist())
        self._arrows.extend(found.matches["arrows"].tolist())

    def _sample(self, updates: Array) -> None:
        kinds = updates["table"].astype(np.intp) * len(self.counts) + updates["action"]
        for kind in np.flatnonzero(np.bincount(kinds)).tolist():
            table, action = divmod(kind, len(self.counts))
            entry, own = Entry(table, self.state, action), np.flatnonzero(kinds == kind)
            sampled = _is_sampled(self._entry_counts[entry] + np.arange(len(own)))
            self._entry_counts[entry] += len(own)
            self.counts[action] += len(own)
            # The last row is always the latest update, which the next one replaces.
            earlier = self.samples.get(entry, np.zeros((0, 2)))[:-1]
            own = np.append(own[sampled], own[-1])
            points = np.column_stack((updates["step"][own], updates["new"][own]))
            self.samples[entry] = np.concatenate((earlier, points))

    def _keep(self, page: int, rows: Array) -> None:
        while len(self._pages) >= _KEPT_PAGES and self._kept + len(rows) > KEPT_UPDATES:
            self._kept -= len(self._pages.pop(next(iter(self._pages))))
        self._pages[page] = rows
        self._kept += len(rows)

    def _page(self, page: int) -> Array:
        if page not in self._pages:
            parts = [found.updates for found in self._rereader.between(*self._spans[page])]
            self._keep(page, np.concatenate(parts))
        self._pages[page] = self._pages.pop(page)  # The one that was used longest ago goes first.
        return self._pages[page]

    def updates(self, start: int, stop: int) -> Array:
        parts, stop = [np.zeros(0, UPDATE)], min(stop, self.count)
        while start < stop:
            page = bisect_right(self._first_rows, start) - 1
            first = self._first_rows[page]
            parts.append(self._page(page)[start - first : stop - first])
            start += len(parts[-1])
        return np.concatenate(parts)

    def count_at(self, step: int) -> int:
        """The updates that were made up to that step."""
        page = bisect_left(self._spans, step, key=lambda span: span[0]) - 1
        if page < 0:
            return 0
        return self._first_rows[page] + bisect_right(self._page(page)["step"], step)

    def flips_in(self, start: int, stop: int) -> dict[int, Flip]:
        """By the number of the update."""
        places = range(bisect_left(self._flipped, start), bisect_left(self._flipped, stop))
        return {self._flipped[at]: _actions(self._arrows[at]) for at in places}

    def best_entry(self, action: int | None) -> Entry:
        """With this action, or else the one that is highest now. Of two tables, the later updated."""
        if action is None:
            action = max(self.samples, key=lambda entry: self.samples[entry][-1, 1]).action
        entries = [entry for entry in self.samples if entry.action == action]
        return max(entries, key=lambda entry: self.samples[entry][-1, 0])

    def next_flip(self, row: int, by: int) -> int | None:
        at = bisect_right(self._flipped, row) if by > 0 else bisect_left(self._flipped, row) - 1
        return self._flipped[at] if 0 <= at < len(self._flipped) else None
