"""Running means and standard errors, in memory that does not grow with the runs."""

from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Floats, Ints


@dataclass
class RunningMeans:
    """For each row: how many runs, and the mean and summed squared deviation of each column."""

    runs: Ints
    mean: Floats
    squares: Floats

    @classmethod
    def empty(cls, rows: int, columns: int) -> RunningMeans:
        return cls(np.zeros(rows, dtype=np.intp), *np.zeros((2, rows, columns)))

    @classmethod
    def of(cls, samples: Floats) -> RunningMeans:
        """From an array of shape (runs, rows, columns)."""
        mean = samples.mean(axis=0)
        return cls(np.full(len(mean), len(samples)), mean, ((samples - mean) ** 2).sum(axis=0))

    def merge(self, rows: Ints, other: RunningMeans) -> None:
        share = (other.runs / (self.runs[rows] + other.runs))[:, None]
        gap = other.mean - self.mean[rows]
        self.squares[rows] += other.squares + gap**2 * self.runs[rows, None] * share
        self.mean[rows] += gap * share
        self.runs[rows] += other.runs

    @property
    def stderr(self) -> Floats:
        """NaN where there are fewer than two runs."""
        pairs = np.where(self.runs > 1, self.runs * (self.runs - 1.0), np.nan)
        return np.sqrt(self.squares / pairs[:, None])
