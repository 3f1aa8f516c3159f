"""Batch updating: the table at which the updates, summed over all episodes, cancel."""

from dataclasses import replace

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError
from tdtui.explain.problem import Problem
from tdtui.learning.credit import make_learner
from tdtui.learning.lanes import Lanes
from tdtui.learning.schedules import Schedule
from tdtui.learning.tape import Transitions

MAX_PASSES = 3000
_MEMORY = 60
_LANE_CELLS = 2_000_000


class _Pass:
    """The summed change that the ordinary learner makes at α = 1, with episodes side by side."""

    def __init__(self, problem: Problem) -> None:
        settings, episodes = problem.settings, problem.episodes
        if settings.algorithm.target == "expected" and settings.epsilon.power:
            raise InputError("--batch needs a constant epsilon")
        taken, end = episodes.transitions, len(episodes.states) - 1
        over = np.append(taken.over[:-1], True)
        # One-step targets do not look beyond their transition, so any row may begin a lane.
        breaks = over | (settings.algorithm.credit == "one-step")
        starts = np.flatnonzero(np.append(True, breaks[:-1]))
        longest = int(np.diff(starts, append=len(over)).max())
        lanes = max(min(len(over) // longest, _LANE_CELLS // problem.initial.size, 1000), 1)
        firsts = np.unique(
            starts[starts.searchsorted(np.arange(lanes) * len(over) // lanes, "right") - 1]
        )
        lengths = np.diff(firsts, append=len(over))
        time = np.arange(lengths.max())[:, None]
        real, rows = time < lengths, np.minimum(firsts + time, len(over) - 1)
        # Lanes are padded with steps from `end` to `end`, which change nothing.
        padding = (end, 0, 0.0, end, 0, time == len(time) - 1)
        columns = (*taken[:5], over)
        self._tape = Transitions._make(
            np.where(real, c[rows], pad) for c, pad in zip(columns, padding, strict=True)
        )
        self._lanes = Lanes([replace(settings, alpha=Schedule(1), summed=True)] * len(firsts))
        self._allowed = episodes.allowed
        self.counts = np.zeros_like(problem.initial)

    def __call__(self, table: Floats) -> Floats:
        learner = make_learner(self._lanes, self._allowed)
        learner.table.fill(table.T[:, :, None])
        learner.applies_held = False
        learner.tape.extend(self._tape)
        learner.learn(learner.tape.length)
        self.counts = learner.table.counts.sum(axis=2).T * 1.0
        self.counts[-1] = 0
        change: Floats = learner.table.held.sum(axis=2).T
        return change


def fixed_point(problem: Problem) -> Floats:
    """Repeats "move each entry by its mean error", sped up by Anderson mixing of recent passes."""
    summed, table = _Pass(problem), problem.initial.copy()
    summed(table)
    seen = summed.counts > 0
    scale = max(np.abs(problem.episodes.transitions.reward).max(), np.abs(table).max()) or 1
    points: list[Floats] = []
    errors: list[Floats] = []
    for _ in range(MAX_PASSES):
        with np.errstate(all="ignore"):
            error = summed(table)[seen] / summed.counts[seen]
        size, peak = np.abs(error).max(), np.abs(table).max()
        if not peak < 1e8 * scale:
            break
        if size <= 4e-14 * max(scale, peak):
            tidy = np.round(table, 12 - int(np.log10(max(scale, peak))))
            return np.where(seen, tidy + 0.0, table)
        if errors and np.linalg.norm(error) > 2 * np.linalg.norm(errors[-1]):
            points, errors = [], []
        points, errors = [*points[-_MEMORY:], table[seen] + error], [*errors[-_MEMORY:], error]
        weights = np.linalg.lstsq(np.diff(errors, axis=0).T, error, rcond=1e-12)[0]
        table[seen] = points[-1] - np.diff(points, axis=0).T @ weights
    raise InputError(
        "these updates settle nowhere: at γ = 1, a loop that never terminates has no finite value; "
        "finish the episodes, or lower --gamma"
    )
