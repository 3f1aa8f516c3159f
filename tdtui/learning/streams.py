"""Randomness: one raw PCG64 stream for each run, and a fixed share of it for each transition.

The numbers for a step depend only on the seed, the run and that step, so going back needs no
saved generator. Row 0 picks the first start, and step t, counted from 0, uses row t + 1.
"""

from threading import Thread

from numpy.random import PCG64

from tdtui.base.arrays import Array

OUTCOME, START, EXPLORING, TICKETS = 0, 1, 2, 4
"""Columns. `EXPLORING` has one for A and one for A′; `TICKETS` has one an action for each."""


def uniform(word: int) -> float:
    """In (0, 1)."""
    return (word + 0.5) * 2.0**-32


class Stream:
    def __init__(self, seed: int, run: int, actions: int) -> None:
        self._generator = PCG64([seed, run])
        self._pairs = 2 + actions
        self._row = 0
        self._drawing: Thread | None = None
        self._ahead: dict[int, Array] = {}

    def _draw(self, row: int, count: int) -> Array:
        if row != self._row:
            self._generator.advance((row - self._row) * self._pairs % 2**128)
        self._row = row + count
        raw = self._generator.random_raw(count * self._pairs)
        return raw.astype("<u8", copy=False).view("<u4").reshape(count, 2 * self._pairs)

    def words(self, row: int, count: int) -> Array:
        """`count` rows of 32-bit words."""
        if self._drawing is not None:
            self._drawing.join()
            drawn, self._drawing, self._ahead = self._ahead.get(row), None, {}
            if drawn is not None and len(drawn) >= count:
                return drawn[:count]
        return self._draw(row, count)

    def draw_ahead(self, row: int, count: int) -> None:
        """Drawing takes about as long as learning, so another core does it in the meantime."""

        def draw() -> None:
            self._ahead[row] = self._draw(row, count)

        self._drawing = Thread(target=draw)
        self._drawing.start()
