"""The learning curve, in memory that hardly grows: the later the episode, the more share a bin."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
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


class CurveEnd(NamedTuple):
    """All of a curve but its full bins, which a replay would only write again."""

    episodes: int = 0
    open_bin: tuple[float, float] = (0.0, 0.0)
    latest: Floats = np.array([[0, np.nan, np.nan]])
    """For each: its last step, its return and the RMS error after it; after a row for the one before."""


class CurveView(NamedTuple):
    end: CurveEnd
    bins: Floats
    """The summed returns and RMS errors of each full bin."""

    def means(self, size: int) -> Floats:
        """Rows of the middle episode, mean return and mean RMS error of each `size` episodes.

        `size` is 1, 2 or 5 times a power of ten, and no smaller than a bin.
        """
        count = self.end.episodes
        firsts = np.arange(0, count, size)
        sizes = np.diff(firsts, append=count)
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(
                np.vstack((self.bins, self.end.open_bin)), _edges_for(count).searchsorted(firsts)
            )
        return np.column_stack((firsts + (sizes + 1) / 2, sums / sizes[:, None]))


class Curve:
    def __init__(self) -> None:
        self.end = CurveEnd()
        self._bins = Series(2)

    def add(self, ended: Floats) -> None:
        before, count = self.end.episodes, self.end.episodes + len(ended)
        full = self._bins.length
        # The last of these is the bin of the episode to come, which is open.
        bins = _edges_for(count)[full:].searchsorted(np.arange(before, count + 1), "right") - 1
        # bincount adds in order, so a sum does not depend on where the stretches began.
        sums = np.column_stack([
            np.bincount(np.r_[0, bins[:-1]], np.r_[carried, column], bins[-1] + 1)
            for carried, column in zip(self.end.open_bin, ended.T[1:], strict=True)
        ]).astype(float)  # fmt: skip
        self._bins.write(full, sums[:-1])
        latest = np.concatenate((self.end.latest, ended[-LATEST - 1 :]))[-LATEST - 1 :].copy()
        self.end = CurveEnd(count, tuple(sums[-1].tolist()), latest)

    def go_to(self, end: CurveEnd) -> None:
        self.end = end
        self._bins.resize(int(_edges_for(end.episodes).searchsorted(end.episodes, "right")) - 1)

    def copy_rows(self, other: "Curve") -> None:
        self._bins.copy_rows(other._bins)

    def view(self) -> CurveView:
        return CurveView(self.end, self._bins.rows)
