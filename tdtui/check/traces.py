"""The traces of a whole run, kept rightly or wrongly, without the cost of each one at each step."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints


class Cut(NamedTuple):
    """A way to tell that A′ explores, at which Watkins's Q(λ) sets its traces to 0."""

    after_update: bool = False
    """Whether it looks at Q(S′,·) after the step's update, and not before."""
    by_argmax: bool = False
    """Whether A′ must be the argmax itself, and not only tie with it."""


CUTS = Cut(), Cut(by_argmax=True), Cut(after_update=True), Cut(after_update=True, by_argmax=True)
"""The learner's own comes first."""


class Tracing(NamedTuple):
    """A way to keep traces."""

    decay: float
    replacing: bool = False
    cleared: bool = True
    """Between episodes."""
    of_next_state: bool = False
    """Whether it raises the trace of S′, and not that of S."""
    cut: Cut | None = None
    """None if exploring does not cut them."""


def weighted_traces(entries: Ints, weights: Floats, cleared: Bools, tracing: Tracing) -> Floats:
    """Σ weight·e at each step, which visits one entry and gives that entry's weight.

    Only the visited trace does anything but decay, so the sum follows from the one before.
    `cleared` marks the steps after which e ← 0.
    """
    decay, total, sums = tracing.decay, 0.0, []
    latest: dict[int, int] = {}
    steps = zip(entries.tolist(), weights.tolist(), cleared.tolist(), strict=True)
    for t, (entry, weight, clears) in enumerate(steps):
        total = decay * total + weight
        if tracing.replacing:
            if entry in latest:
                total -= weight * decay ** (t - latest[entry])
            latest[entry] = t
        sums.append(total)
        if clears:
            total, latest = 0.0, {}
    return np.array(sums)
