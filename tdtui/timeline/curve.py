"""The learning curve, in memory that hardly grows: the later the episode, the more share a bin."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.learning.loop import LAST_STEP
from tdtui.timeline.series import Series

OWN_BINS = 10_000
"""Episodes. After them a bin holds 10, after ten times as many it holds 100, and so on."""
LATEST = 100
"""Episodes that are kept whole."""


@cache
def _edges(own: int, decades: int) -> Ints:
    """The number of episodes before each bin."""
    later = (np.arange(own // 10, own) * 10**power for power in range(1, decades + 1))
    return np.concatenate((np.arange(own), *later))


def _edges_for(episodes: int) -> Ints:
    return _edges(OWN_BINS, len(str(episodes // OWN_BINS)))


def bin_size(episodes: int) -> int:
    """How many episodes share the bin that follows so many."""
    return 1 if episodes < OWN_BINS else int(10 ** len(str(episodes // OWN_BINS)))


class CurveEnd(NamedTuple):
    """All of a curve but its full bins, which a replay would only write again."""

    episodes: int = 0
    open_bin: tuple[float, float] = (0.0, 0.0)
    latest: Floats = np.array([[0, np.nan, np.nan]])
    """For each: its last step, its return and the RMS error after it; after a row for the one before."""


class CurveView(NamedTuple):
    end: CurveEnd
    bins: Floats
    """For each full bin: its summed returns, its summed RMS errors, and its last step."""

    def means_between(self, bounds: Ints) -> Floats:
        """Rows of the middle episode, and the mean return, RMS error and length, between bounds.

        A bound is a number of episodes: a multiple of its `bin_size`, or all that have ended.
        """
        places = _edges_for(self.end.episodes).searchsorted(bounds)
        first, last = max(places[0] - 1, 0), places[-1]
        rows = self.bins[first:last]
        if last > len(self.bins):
            rows = np.vstack((rows, (*self.end.open_bin, self.end.latest[-1, LAST_STEP])))
        sizes = np.diff(bounds)
        steps = np.diff(np.append(0, rows[:, 2])[places - first])
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(rows[:, :2], places[:-1] - first)
        return np.column_stack(
            (bounds[:-1] + (sizes + 1) / 2, sums / sizes[:, None], steps / sizes)
        )

    def means(self, size: int) -> Floats:
        """Of each `size` episodes, which is 1, 2 or 5 times a power of ten, and at least a bin."""
        count = self.end.episodes
        return self.means_between(np.append(np.arange(0, count, size), count))


class Curve:
    def __init__(self) -> None:
        self.end = CurveEnd()
        self._bins = Series(3)
        self._reached = 0
        """The most episodes that have ended. Going back leaves their bins in place."""

    def add(self, ended: Floats) -> None:
        before, count = self.end.episodes, self.end.episodes + len(ended)
        full = self._bins.length
        edges = _edges_for(count)[full:]
        # The last of these is the bin of the episode to come, which is open.
        bins = edges.searchsorted(np.arange(before, count + 1), "right") - 1
        rows = np.empty((bins[-1] + 1, 3))
        places = np.concatenate(([0], bins[:-1]))
        for column, carried in enumerate(self.end.open_bin):
            # bincount adds in order, so a sum does not depend on where the stretches began.
            terms = np.concatenate(([carried], ended[:, column + 1]))
            rows[:, column] = np.bincount(places, terms, len(rows))
        rows[:-1, 2] = ended[edges[1 : len(rows)] - before - 1, LAST_STEP]
        self._bins.write(full, rows[:-1])
        self._reached = max(self._reached, count)
        latest = np.concatenate((self.end.latest, ended[-LATEST - 1 :]))[-LATEST - 1 :].copy()
        self.end = CurveEnd(count, tuple(rows[-1, :2].tolist()), latest)

    def go_to(self, end: CurveEnd) -> None:
        self.end, self._reached = end, max(self._reached, end.episodes)
        self._bins.resize(int(_edges_for(end.episodes).searchsorted(end.episodes, "right")) - 1)

    def episode_ends(self, most: int) -> Ints:
        """The last step of every episode, or every 10th, 100th…, to give no more than `most`.

        They cover all that the curve has reached, also what lies ahead after going back.
        """
        reached, every = self._reached, bin_size(self._reached)
        while reached // every > max(most, 0):
            every *= 10
        bins = _edges_for(reached).searchsorted(np.arange(every, reached + 1, every)) - 1
        return np.asarray(self._bins.all_rows[bins, 2], np.intp)

    def forget_future(self) -> None:
        """For when a change here means that the later episodes will go another way."""
        self._reached = self.end.episodes

    def copy_rows(self, other: Curve) -> None:
        self._bins.copy_rows(other._bins)
        self._reached = other._reached

    def view(self) -> CurveView:
        return CurveView(self.end, self._bins.rows)
