"""What an algorithm's own rule bootstraps from, in rows of someone else's table."""

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.given import Follower
from tdtui.learning.loop import Transitions
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings

_AT_ONCE = 100_000


def estimates(algorithm: Algorithm, rows: Floats, actions: Ints, epsilon: float = 0) -> Floats:
    """For each row as Q(S′,·), with its action as A′. An action that is not allowed holds −∞.

    With R 0, α 1 and γ 1, an update leaves just that estimate in a blank entry.
    """
    count, width = rows.shape
    if count > _AT_ONCE:
        parts = (slice(at, at + _AT_ONCE) for at in range(0, count, _AT_ONCE))
        return np.concatenate([estimates(algorithm, rows[p], actions[p], epsilon) for p in parts])
    table = np.concatenate([rows, np.zeros((count + 1, width))])
    row, zeros = np.arange(count), np.zeros(count, np.intp)
    given = Transitions(count + row, zeros, np.zeros(count), row, actions, np.ones(count, bool))
    settings = Settings(algorithm.name, Schedule(1), gamma=1, epsilon=Schedule(epsilon))
    return Follower(settings, table != -np.inf, table, given).finish()[count:-1, 0].copy()
