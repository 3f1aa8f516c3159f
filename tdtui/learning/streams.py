"""Randomness: one raw PCG64 stream for each run, and a fixed share of it for each transition.

The numbers for a step depend only on the seed, the run and that step, so going back needs no
saved generator. Row 0 picks the first start, and step t, counted from 0, uses row t + 1.
"""

from contextlib import suppress
from functools import cache
lazy from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.random import PCG64

from tdtui.base.arrays import Array

OUTCOME, START, EXPLORING, TICKETS = 0, 1, 2, 4
"""Columns. `EXPLORING` has one for A and one for A′; `TICKETS` has one an action for each."""


def uniform(word: int) -> float:
    """In (0, 1)."""
    return (word + 0.5) * 2.0**-32


@cache
def _other_core() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


class _Rows:
    """One generator's words, in rows that can be drawn in any order."""

    def __init__(self, key: list[int], width: int) -> None:
        self._generator, self._width, self._row = PCG64(key), width, 0

    def draw(self, row: int, count: int) -> Array:
        pairs = (self._width + 1) // 2
        if row != self._row:
            self._generator.advance((row - self._row) * pairs % 2**128)
        self._row = row + count
        raw = self._generator.random_raw(count * pairs).astype("<u8", copy=False)
        return raw.view("<u4").reshape(count, 2 * pairs)[:, : self._width]


class Stream:
    """A row has the words for a world with so many `actions`, if any, and then a rule's `draws`.

    Those come from a generator of their own, so that they change no choice and no outcome.
    """

    def __init__(self, seed: int, run: int, actions: int, draws: int = 0) -> None:
        self._world = _Rows([seed, run], TICKETS + 2 * actions if actions else 0)
        self._rule = _Rows([seed, run, draws], draws) if draws else None
        self._ahead: tuple[int, Future[Array]] | None = None

    def _draw(self, row: int, count: int) -> Array:
        words = self._world.draw(row, count)
        return words if self._rule is None else np.hstack((words, self._rule.draw(row, count)))

    def words(self, row: int, count: int) -> Array:
        """`count` rows of 32-bit words."""
        if self._ahead is not None:
            (first, drawing), self._ahead = self._ahead, None
            # On a busy machine the other thread may not have begun, and is not waited for.
            if not drawing.cancel():
                drawn = drawing.result()
                if first == row and len(drawn) >= count:
                    return drawn[:count]
        return self._draw(row, count)

    def draw_ahead(self, row: int, count: int) -> None:
        """Drawing takes about as long as learning, so another core does it in the meantime."""
        with suppress(RuntimeError):  # Once the main thread has ended, a pool takes no more work.
            self._ahead = row, _other_core().submit(self._draw, row, count)
