"""Feeding an exercise to a learner, and listing what it does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.explain.problem import Problem
from tdtui.learning.credit import make_learner
from tdtui.learning.credit.traces import Traces
from tdtui.learning.lanes import Lanes
from tdtui.learning.reference import DIVERGED_AT
from tdtui.learning.table import Updates
from tdtui.learning.tape import Transitions

_STRETCH = 2000
_TRACED_CELLS = 100_000


class Worked(NamedTuple):
    """Updates, one for each entry that a transition changes."""

    row: Ints
    """The transition that the update is for."""
    state: Ints
    action: Ints
    onward: Floats
    target: Floats
    delta: Floats
    alpha: Floats
    trace: Floats
    old: Floats
    new: Floats


class Working:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.learner = make_learner(Lanes([problem.settings]), problem.episodes.allowed)
        self.learner.table.fill(problem.initial.T[:, :, None])
        self.made = 0
        """How many transitions have had their update."""

    @property
    def table(self) -> Floats:
        return self.learner.table.values[:, :, 0].T

    @property
    def diverged(self) -> bool:
        problem = self.problem
        scale = max(
            np.abs(problem.initial).max(), np.abs(problem.episodes.transitions.reward).sum()
        )
        peak = np.abs(np.where(self.learner.table.allowed, self.learner.table.values, 0)).max()
        return problem.settings.can_diverge and not peak <= DIVERGED_AT * scale

    def _stretches(self, longest: int) -> Iterator[int]:
        """Put transitions on the tape, a stretch at a time; give the size of each."""
        episodes, settings = self.problem.episodes, self.problem.settings
        starts = set(range(0, len(episodes.episode), longest))
        if settings.epsilon.power and settings.algorithm.target == "expected":
            starts.update((np.diff(episodes.episode).nonzero()[0] + 1).tolist())
        edges = [*sorted(starts), len(episodes.episode)]
        for start, stop in zip(edges, edges[1:], strict=False):  # noqa: RUF007
            self.learner.epsilon = np.array([settings.epsilon.at(episodes.episode[start])])
            self.learner.tape.extend(
                Transitions._make(c[start:stop, None] for c in episodes.transitions)
            )
            yield stop - start

    def finish(self) -> None:
        """Learn without listing."""
        with np.errstate(all="ignore"):
            for _ in self._stretches(_STRETCH):
                self.learner.learn(self.learner.tape.length)
        self.made = len(self.problem.episodes.episode) - len(self.learner.tape.pending().state)

    def updates(self) -> Iterator[Worked]:
        learner = self.learner
        log: list[Updates] = []
        learner.table.log = log
        traced = isinstance(learner, Traces)
        for size in self._stretches(
            max(_TRACED_CELLS // learner.table.values.size, 1) if traced else _STRETCH
        ):
            log.clear()
            with np.errstate(all="ignore"):
                worked = (
                    self._traced(learner, size, log)
                    if isinstance(learner, Traces)
                    else self._plain(log)
                )
            if len(worked.row):
                yield worked

    def _plain(self, log: list[Updates]) -> Worked:
        self.learner.learn(self.learner.tape.length)
        u = Updates.joined(log)
        rows = self.made + np.arange(len(u.cell))
        self.made += len(rows)
        action, state = np.divmod(u.cell, len(self.table))
        worked = Worked(
            rows,
            state,
            action,
            u.onward,
            u.target,
            u.delta,
            u.alpha,
            np.ones(len(rows)),
            u.old,
            u.new,
        )
        return Worked._make(column[u.alpha > 0] for column in worked)

    def _traced(self, learner: Traces, size: int, log: list[Updates]) -> Worked:
        """Every entry with a trace, at every step."""
        table, steps = learner.table, []
        for row in range(learner.tape.length - size, learner.tape.length):
            old = self.table.copy()
            promised = old + table.held[:, :, 0].T if table.summed else old
            learner.learn(row + 1)
            steps.append((*learner.spread(), old, promised))
        traces, alphas, change, old, promised = np.array(steps).swapaxes(0, 1)
        step, state, action = at = traces.nonzero()
        u = Updates.joined(log)
        self.made += size
        return Worked(
            self.made - size + step, state, action, u.onward[step], u.target[step], u.delta[step],
            alphas[at], traces[at], old[at], (promised + change)[at],
        )  # fmt: skip
