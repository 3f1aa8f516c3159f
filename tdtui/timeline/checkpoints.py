"""Saved states along a timeline, thinned to a memory budget."""

from bisect import bisect_left, insort
from collections.abc import Callable

from tdtui.timeline.run import SavedRun

BUDGET = 48_000_000
_KEPT_NEAR_CURSOR = 2
Checkpoint = list[SavedRun]


class Checkpoints:
    def __init__(self) -> None:
        self._steps: list[int] = []
        self._saved: dict[int, tuple[Checkpoint, int]] = {}
        self._bytes = 0

    def __getitem__(self, step: int) -> Checkpoint:
        return self._saved[step][0]

    def before(self, step: int, usable: Callable[[int], bool] = lambda _: True) -> int:
        """The latest usable checkpoint that is earlier than `step`, or the first."""
        place = max(bisect_left(self._steps, step) - 1, 0)
        while place and not usable(self._steps[place]):
            place -= 1
        return self._steps[place]

    def last_where(self, holds: Callable[[Checkpoint], bool]) -> int:
        """For a condition that holds up to some step, and not after it."""
        first_failing = bisect_left(self._steps, True, key=lambda at: not holds(self[at]))
        return self._steps[first_failing - 1]

    def spaced(self, gap: int, before: int) -> list[int]:
        """The steps of some, at least `gap` apart, with the last one that comes `before`."""
        steps: list[int] = []
        for step in reversed(self._steps[1 : bisect_left(self._steps, before)]):
            if not steps or steps[-1] - step >= gap:
                steps.append(step)
        return steps[::-1]

    def size(self, step: int) -> int:
        return self._saved[step][1]

    def add(self, step: int, runs: Checkpoint) -> None:
        if step not in self._saved:
            insort(self._steps, step)
            self._saved[step] = runs, sum(run.size for run in runs)
            self._bytes += self.size(step)
            if self._bytes > BUDGET:
                self._thin(step)

    def _keep(self, steps: list[int]) -> None:
        self._steps = steps
        self._saved = {step: self._saved[step] for step in steps}
        self._bytes = sum(size for _, size in self._saved.values())

    def copy(self) -> Checkpoints:
        """The saved states never change, and so are shared."""
        twin = Checkpoints()
        twin._saved = self._saved
        twin._keep(list(self._steps))
        return twin

    def merge(self, other: Checkpoints, until: int) -> None:
        for step in other._steps[: bisect_left(other._steps, until + 1)]:
            self.add(step, other[step])

    def drop_after(self, step: int) -> None:
        self._keep(self._steps[: bisect_left(self._steps, step + 1)])

    def _thin(self, cursor: int) -> None:
        """Leave them evenly spread, but dense at the cursor, where stepping back needs them."""
        steps = self._steps
        at = bisect_left(steps, cursor)
        needed = {steps[-1], *steps[max(at - _KEPT_NEAR_CURSOR + 1, 0) : at + 1]}
        affordable = 0.75 * BUDGET / (self._bytes / len(steps))
        gap = steps[-1] / max(affordable - len(needed), 1)
        # Powers of two nest, so that thinning again and again leaves no wide holes.
        gap = 1 << int(gap).bit_length()
        kept = steps[:1]
        for step in steps[1:]:
            if step // gap > kept[-1] // gap or step in needed:
                kept.append(step)
        self._keep(kept)
