"""The return and the length of each episode."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints


class Ended(NamedTuple):
    """Episodes that ended, in time order."""

    lane: Ints
    row: Ints
    nth: Ints
    """How many more of the same lane ended before it, in this stretch."""
    total: Floats


def close_episodes(reward: Floats, closes: Bools, so_far: Floats) -> tuple[Ended, Floats]:
    """The episodes that end in a stretch, and the return so far of those left under way."""
    lanes = np.arange(len(so_far))
    ended = closes.cumsum(axis=0)
    episode = (ended - closes) * len(lanes) + lanes
    # bincount adds in time order, so a return does not depend on where stretches begin.
    totals = np.bincount(
        np.concatenate((lanes, episode.ravel())),
        np.concatenate((so_far, reward.ravel())),
        (int(ended[-1].max()) + 1) * len(lanes),
    ).astype(float)
    row, lane = closes.nonzero()
    finished = Ended(lane, row, ended[row, lane] - 1, totals[episode[row, lane]])
    return finished, totals[ended[-1] * len(lanes) + lanes]
