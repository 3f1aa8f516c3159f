"""A table of numbers that grows by rows."""

import numpy as np

from tdtui.base.arrays import Floats


class Series:
    """Rewinding only lowers `length`: a replay writes the same rows again.

    So checkpoints hold a length, and share the rows.
    """

    def __init__(self, columns: int) -> None:
        self._buffer = np.zeros((0, columns))
        self.length = 0
        self._is_shared = False

    @property
    def columns(self) -> int:
        return int(self._buffer.shape[1])

    @property
    def rows(self) -> Floats:
        return self._buffer[: self.length]

    @property
    def all_rows(self) -> Floats:
        """With those that rewinding has left past its length, and some that were never written."""
        return self._buffer

    def resize(self, length: int) -> None:
        if length > len(self._buffer):
            grown = np.zeros((length + length // 2 + 16, self.columns))
            grown[: len(self._buffer)] = self._buffer
            self._buffer, self._is_shared = grown, False
        self.length = length

    def copy_rows(self, other: Series) -> None:
        """Those past its length too, for the sake of its checkpoints.

        On a large map that takes longer than a frame, so each makes its copy only when it writes.
        """
        self._buffer = other._buffer
        self._is_shared = other._is_shared = True

    def write(self, start: int, rows: Floats) -> None:
        self.resize(start + len(rows))
        if self._is_shared:
            self._buffer, self._is_shared = self._buffer.copy(), False
        self._buffer[start : self.length] = rows
