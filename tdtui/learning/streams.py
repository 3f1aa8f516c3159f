"""Randomness: one raw PCG64 stream for each run, and a fixed share of it for each transition.

The numbers for step t depend only on the seed, the run and t. So a run makes the same transitions
alone and in a batch, and going back needs no saved generator.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.random import PCG64

from tdtui.base.arrays import Array, Floats


class Draws:
    """The random numbers for a stretch of steps. Each kind is converted only if it is used."""

    def __init__(self, words: Array, run_of_lane: Array, actions: int) -> None:
        self._words, self._run_of_lane, self._actions = words, run_of_lane, actions
        self._shared = len(words) < len(run_of_lane)

    def _uniform(self, column: int) -> Floats:
        """Numbers in (0, 1), with shape (steps, lanes)."""
        uniform: Floats = np.add(self._words[:, :, column].T, 0.5, order="C") * 2.0**-32
        return uniform.take(self._run_of_lane, 1) if self._shared else uniform

    @cached_property
    def _priorities(self) -> Array:
        """Positive whole numbers, with shape (steps, words, lanes)."""
        words = self._words[self._run_of_lane] if self._shared else self._words
        return np.moveaxis(words | 1, 0, -1)

    @cached_property
    def outcome(self) -> Floats:
        return self._uniform(0)

    @cached_property
    def start(self) -> Floats:
        return self._uniform(1)

    @cached_property
    def choice(self) -> tuple[Floats, Array]:
        """For A: whether to explore, and a priority for each action, which breaks ties."""
        return self._uniform(2), self._priorities[:, 4 : 4 + self._actions]

    @cached_property
    def next_choice(self) -> tuple[Floats, Array]:
        """The same for A′."""
        return self._uniform(3), self._priorities[:, 4 + self._actions :]


class Streams:
    def __init__(self, seed: int, actions: int) -> None:
        self._seed, self._actions = seed, actions
        self._generators: dict[int, PCG64] = {}
        self._steps: dict[int, int] = {}

    def draw(self, runs: Sequence[int], step: int, count: int) -> Draws:
        per_step = 2 + self._actions
        distinct = {run: index for index, run in enumerate(dict.fromkeys(runs))}
        raw = np.empty((len(distinct), count * per_step), dtype="<u8")
        for run, index in distinct.items():
            if run not in self._generators:
                self._generators[run], self._steps[run] = PCG64([self._seed, run]), 0
            if step != self._steps[run]:
                self._generators[run].advance((step - self._steps[run]) * per_step % 2**128)
            raw[index] = self._generators[run].random_raw(count * per_step)
            self._steps[run] = step + count
        words = raw.view("<u4").reshape(len(distinct), count, -1)
        return Draws(words, np.array([distinct[run] for run in runs]), self._actions)
