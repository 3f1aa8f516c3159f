"""What a sweep has found so far."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.lab.means import RunningMeans
from tdtui.lab.share import ShareResult
from tdtui.lab.sweep import Sweep
from tdtui.learning.making import endless_after
from tdtui.learning.paths import Path
from tdtui.learning.settings import SETTINGS, Settings


@dataclass(frozen=True, eq=False)
class SweepRow:
    """One setting. A row with a `trouble` has NaN in place of every number."""

    settings: Settings
    runs: int
    mean: float
    stderr: float
    curve: Floats
    curve_stderr: Floats
    paths: Counter[Path]
    """The greedy path after the last episode, and in how many runs, if the sweep keeps them."""
    status: str
    trouble: str
    lower_is_better: bool


class Results:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        count = len(sweep.settings)
        self._scores = RunningMeans.empty(count, sweep.columns + 1)
        self._paths: list[Counter[Path]] = [Counter() for _ in range(count)]
        self._diverged, self._endless = np.zeros((2, count), dtype=np.intp)

    def add(self, result: ShareResult) -> None:
        self._scores.merge(result.rows, result.scores)
        for row, path in result.paths:
            self._paths[row][path] += 1
        self._diverged[result.rows] += result.diverged
        self._endless[result.rows] += result.endless

    @property
    def runs(self) -> int:
        """That every setting has had."""
        return int(self._scores.runs.min())

    def _verdict(self, row: int) -> tuple[str, str]:
        if self._endless[row]:
            return (
                "endless",
                f"stopped: an episode passed {endless_after(self.sweep.world):,} steps",
            )
        if self._diverged[row]:
            return "diverged", f"diverged in {self._diverged[row]} of {self._scores.runs[row]} runs"
        if np.isnan(self._scores.mean[row, -1]):
            return "no-truth", "no finite true value to measure against"
        return ("ok", "") if self._scores.runs[row] else ("waiting", "not run yet")

    def rows(self) -> list[SweepRow]:
        verdicts = [self._verdict(row) for row in range(len(self.sweep.settings))]
        spoiled = np.array([[np.nan if trouble else 0] for _, trouble in verdicts])
        mean, stderr = self._scores.mean + spoiled, self._scores.stderr + spoiled
        return [
            SweepRow(
                settings,
                int(self._scores.runs[row]),
                float(mean[row, -1]),
                float(stderr[row, -1]),
                mean[row, :-1],
                stderr[row, :-1],
                self._paths[row],
                *verdicts[row],
                lower_is_better=self.sweep.measure == "steps" or not self.sweep.control,
            )
            for row, settings in enumerate(self.sweep.settings)
        ]


def why_incomparable(rows: list[SweepRow]) -> str:
    """Why no row can beat another, if none can."""
    algorithms, keys = [row.settings.algorithm for row in rows], ["gamma"]
    if len({algorithm.finds_policy for algorithm in algorithms}) > 1:
        return "only some of them head for v*"
    if len({algorithm.sweeps for algorithm in algorithms}) > 1:
        return "a sweep is not an episode"
    if not algorithms[0].control:
        # In prediction ε is part of the policy whose values are asked for.
        keys.append("epsilon")
    differing = [key for key in keys if len({row.settings.plain(key) for row in rows}) > 1]
    symbols = " and ".join(SETTINGS[key].symbol for key in differing)
    return symbols and f"each {symbols} is another problem"


def best_row(rows: list[SweepRow]) -> SweepRow | None:
    """None across different problems, and where all did equally well."""
    sound = [row for row in rows if not row.trouble]
    all_equal = len(sound) > 1 and len({row.mean for row in sound}) == 1
    if all_equal or why_incomparable(rows):
        return None
    sign = 1 if rows[0].lower_is_better else -1
    return min(sound, key=lambda row: sign * row.mean, default=None)
