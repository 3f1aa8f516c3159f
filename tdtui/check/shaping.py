"""Telling that a program learns from rewards of its own making."""

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from tdtui.check.fitting import Fit, Fitter, Hypothesis

_ENOUGH = 10
"""Transitions that come up again, with other values around them."""


class Shaped(NamedTuple):
    """What becomes of one of the environment's rewards."""

    reward: float
    least: float
    most: float


def shaping_of(fitter: Fitter, fit: Fit) -> list[Shaped]:
    """Empty unless each kind of transition has had the same amount added to its reward every time."""
    evidence, taken, backup = fitter.evidence, fitter.evidence.taken, fit.backup
    plain = fitter.predicted(fit.hypothesis, backup)
    unit = fitter.predicted(fit.hypothesis, backup._replace(reward=backup.reward + 1))[0] - plain[0]
    rows = np.flatnonzero(~evidence.excused & (np.ptp(plain, axis=0) == 0) & (unit > 0))
    added, doubt = ((evidence.moved - plain[0]) / unit)[rows], (evidence.slack / unit)[rows]
    kinds = np.stack(
        [
            taken.state,
            taken.action,
            taken.next_state,
            taken.reward,
            taken.terminated,
            taken.truncated,
        ],
        1,
    )
    _, first, kind = np.unique(kinds[rows], return_index=True, return_inverse=True, axis=0)
    repeats = evidence.bootstraps[rows] & (first[kind] != np.arange(len(rows)))
    is_steady = (np.abs(added - added[first][kind]) <= 4 * (doubt + doubt[first][kind])).all()
    if not (is_steady and repeats.sum() >= _ENOUGH and (np.abs(added) > 20 * doubt).any()):
        return []
    paid = taken.reward[rows[first]]
    used = (paid + added[first]).round(6)
    return [
        Shaped(r, used[paid == r].min(), used[paid == r].max()) for r in np.unique(paid).tolist()
    ]


def keeps_their_order(shaping: list[Shaped]) -> bool:
    """Otherwise it is as likely to be the wrong variable, or the wrong sign."""
    return all(lower.most < higher.least for lower, higher in pairwise(shaping))


def shaped_hypothesis(fitter: Fitter) -> Hypothesis | None:
    fits = chain.from_iterable(map(fitter.fits, fitter.algorithms))
    return next((fit.hypothesis for fit in fits if shaping_of(fitter, fit)), None)
