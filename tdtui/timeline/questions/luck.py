"""Is that luck? The same story, with its map, changes and moves, under other seeds."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.base.background import usable_cores
from tdtui.learning.making import endless_after
from tdtui.timeline.script import MAX_STEPS, Script, Setup
from tdtui.timeline.timeline import Job, Timeline

SEEDS = 100
"""The run's own, and those after it."""
_PATIENCE = 10
"""Times the run's own steps. A seed that needs more for as many episodes counts as the worst."""
_LONG = 50_000


class Plan(NamedTuple):
    """What is read from each seed's curve. Bounds are as `CurveView.means_between` takes them."""

    points: Ints
    window: Ints
    """The two bounds of the episodes that give a run its score."""
    column: int
    higher_is_better: bool

    @property
    def episodes(self) -> int:
        return int(max(self.points[-1], self.window[-1]))


class _Trial(Timeline):
    """One that is never wound back, and never shown."""

    keeps_history = False

    def keep_checkpoint(self) -> None:
        pass


def _reseeded(script: Script, by: int) -> Script:
    setups = {
        at: Setup(setup.world, tuple(replace(s, seed=s.seed + by) for s in setup.learners))
        for at, setup in script.setups.items()
    }
    return replace(script, setups=setups, actions={} if by else script.actions)


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores())


class Luck:
    """A run that has diverged, or has not ended its episodes, has NaN for its curve and its score."""

    def __init__(self, script: Script, step: int, plan: Plan) -> None:
        learners = range(len(script.setups[0].learners))
        self._scripts = [script.until(step).alone(learner) for learner in learners]
        self.plan, self.scanned = plan, 0
        self._sign = 1 if plan.higher_is_better else -1
        self._most_steps = min(
            max(_PATIENCE * step, endless_after(script.setups[0].world)), MAX_STEPS
        )
        self._curves = np.full((len(learners), SEEDS, len(plan.points) - 1), np.nan)
        self._scores = np.full((len(learners), SEEDS), np.nan)
        self._shares_cores = [False] * len(learners)

    def _trial(self, learner: int, seed: int) -> Iterator[bool]:
        plan, timeline = self.plan, _Trial(_reseeded(self._scripts[learner], seed))
        run = timeline.runs[0]
        while run.episodes < plan.episodes and timeline.step < self._most_steps:
            timeline.advance(self._most_steps - timeline.step, plan.episodes)
            yield True
        # Only machine code lets go of the GIL, and only long runs spend their time in it.
        self._shares_cores[learner] = run.learner.is_compiled and timeline.step > _LONG
        if run.episodes == plan.episodes and not run.learner.diverged:
            curve = run.curve.view()
            self._curves[learner, seed] = curve.means_between(plan.points)[:, plan.column]
            self._scores[learner, seed] = curve.means_between(plan.window)[0, plan.column]

    def scan(self, stop: int) -> Job:
        while self.scanned < stop:
            together = all(self._shares_cores)
            seeds = range(
                self.scanned, min(self.scanned + (usable_cores() if together else 1), stop)
            )
            for learner in range(len(self._scripts)):
                trials = [self._trial(learner, seed) for seed in seeds]
                map_over = _threads().map if together else map
                # Every trial takes one stretch. The list keeps `any` from stopping at the first.
                while any(list(map_over(lambda trial: next(trial, False), trials))):
                    yield
            self.scanned = seeds.stop

    def scores(self, learner: int) -> Floats:
        """Of the seeds so far. The run's own comes first."""
        return self._scores[learner, : self.scanned]

    def _merits(self, values: Floats) -> Floats:
        """The higher, the better."""
        return np.where(np.isnan(values), -np.inf, self._sign * values)

    def rank(self, learner: int) -> tuple[int, int]:
        """This run's, from 1, and how many other seeds are level with it."""
        merits = self._merits(self.scores(learner))
        return 1 + int((merits > merits[0]).sum()), int((merits == merits[0]).sum()) - 1

    def wins(self) -> tuple[int, int]:
        """The seeds on which the first learner did better, and those on which the second did."""
        first, second = (self._merits(self.scores(learner)) for learner in (0, 1))
        return int((first > second).sum()), int((second > first).sum())

    def band(self, learner: int) -> Floats:
        """For each point, the worst and the best of the middle 80% of the seeds. They may be infinite."""
        ordered = np.sort(self._merits(self._curves[learner, : self.scanned]), axis=0)
        left_out = self.scanned // 10
        return self._sign * ordered[[left_out, -1 - left_out]]

    def median(self, learner: int) -> float:
        return self._sign * float(np.median(self._merits(self.scores(learner))))
