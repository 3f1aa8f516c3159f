"""What a learning curve plots: one measure of each learner, over the same episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.spans import settled_span
from tdtui.exact.best import Best, return_is_constant
from tdtui.render.charts.plots import episodes_a_point
from tdtui.render.drawing.numbers import fitted
from tdtui.timeline.curve import bin_size
from tdtui.timeline.run import RunView


class Measure(NamedTuple):
    name: str
    column: int
    """Of `CurveView.means`."""


RETURN, ERROR, STEPS = Measure("Return", 1), Measure("RMS error", 2), Measure("Steps", 3)


def measure_of(view: RunView) -> Measure:
    if not view.settings.algorithm.control:
        return ERROR
    return STEPS if return_is_constant(view.world) else RETURN


@dataclass(frozen=True, eq=False)
class Lineup:
    measure: Measure
    episodes: int
    """As many as every learner has ended, leaving aside one that has ended none."""
    size: int
    """The episodes behind each point."""
    x: Floats
    curves: list[Floats]
    """All NaN for a learner that has ended no episode, like its mean."""
    window: range
    """The numbers of the latest episodes, which `means` are taken over."""
    means: list[float]
    best: Best | None

    @property
    def span(self) -> tuple[float, float]:
        holding = [] if self.measure == RETURN else [0.0]
        if self.best is not None:
            holding.append(self.best.value)
        return settled_span(self.curves, holding)

    @property
    def best_label(self) -> str:
        if self.best is None:
            return ""
        number = fitted(self.best.value, 5, decimals=2)
        if "." in number and "e" not in number:
            number = number.rstrip("0").rstrip(".")
        # Where there is chance, a lucky stretch can cross the line.
        return f"best {number}" if self.best.certain else f"best mean {number}"


def _window(episodes: int) -> range:
    """A round number of the latest episodes, which leaves out the first half."""
    size = bin_size(episodes)
    length = max((n for n in (5, 10, 20, 50, 100) if 2 * n <= episodes), default=min(episodes, 2))
    last = episodes - episodes % size
    return range(last - max(length, size) + 1, last + 1)


def _is_beaten(best: Best, measure: Measure, curves: list[Floats]) -> bool:
    """As it can be by episodes from before the map was edited."""
    points, slack = np.concatenate(curves), 1e-9 * max(abs(best.value), 1)
    better = points < best.value - slack if measure == STEPS else points > best.value + slack
    return best.certain and bool(better.any())


def line_up(
    views: Sequence[RunView], points: int, start: float = np.nan, best: Best | None = None
) -> Lineup:
    """At most `points` for each learner, one of whom has ended an episode.

    `start` is the RMS error before any learning.
    """
    measure = measure_of(views[0])
    episodes = min(view.episodes for view in views if view.episodes)
    size, window = episodes_a_point(episodes, max(points, 10)), _window(episodes)
    if all(view.settings.algorithm.sweeps for view in views):
        # A sweep has no noise to average out, and its error may vanish at a stroke.
        size = bin_size(episodes)
        window = range(window[-1] - size + 1, window[-1] + 1)
    # Episodes that do not fill a point yet are left out, so that all are means of as many.
    bounds = np.arange(0, episodes + 1, size)
    x = np.asarray(bounds[:-1] + (size + 1) / 2, float)
    curves, means = [], []
    for view in views:
        if view.episodes:
            curves.append(view.curve.means_between(bounds)[:, measure.column])
            latest = view.curve.means_between(np.array([window[0] - 1, window[-1]]))
            means.append(float(latest[0, measure.column]))
        else:
            curves.append(np.full(len(x), np.nan))
            means.append(np.nan)
    if measure == ERROR and not np.isnan(start):
        x, curves = np.append(0, x), [np.append(start, curve) for curve in curves]
    if measure == ERROR or (best is not None and _is_beaten(best, measure, curves)):
        best = None
    return Lineup(measure, episodes, size, x, curves, window, means, best)
