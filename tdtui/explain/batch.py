"""Batch updating: the table at which the updates, summed over all episodes, cancel."""

from dataclasses import replace

import numpy as np

from tdtui.base.arrays import Array, Floats
from tdtui.base.checks import InputError
from tdtui.explain.problem import Problem
from tdtui.learning.credit import make_learner
from tdtui.learning.lanes import Lanes
from tdtui.learning.schedules import Schedule
from tdtui.learning.tape import Transitions

_PATIENCE = 500
"""Passes without progress."""
_DAMPING = 0.8
"""Below 1, or values would chase each other round a loop."""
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
        padding: tuple[Array | float, ...] = (end, 0, 0.0, end, 0, time == len(time) - 1)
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
    settings, summed, table = problem.settings, _Pass(problem), problem.initial.copy()
    # Undiscounted, a max over a loop that pays nothing holds any value that it is once given.
    # Mixing overshoots, and would leave such a value behind.
    mixing = settings.gamma < 1 or settings.algorithm.target in ("value", "sampled")
    summed(table)
    seen = summed.counts > 0
    scale = max(np.abs(problem.episodes.transitions.reward).max(), np.abs(table).max()) or 1
    points: list[Floats] = []
    errors: list[Floats] = []
    smallest, patience = np.inf, 0
    while patience < _PATIENCE + 2 * seen.sum() and np.abs(table).max() < 1e8 * scale:
        with np.errstate(all="ignore"):
            error = summed(table)[seen] / summed.counts[seen]
        size, peak = np.abs(error).max(), max(scale, np.abs(table).max())
        if size <= 4e-14 * peak:
            return np.where(seen, np.round(table, 11 - int(np.log10(peak))) + 0.0, table)
        smallest, patience = (size, 0) if size < 0.9 * smallest else (smallest, patience + 1)
        if not mixing or (errors and np.linalg.norm(error) > 2 * np.linalg.norm(errors[-1])):
            points, errors = [], []
        points, errors = (
            [*points[-_MEMORY:], table[seen] + _DAMPING * error],
            [*errors[-_MEMORY:], error],
        )
        weights = np.linalg.lstsq(np.diff(errors, axis=0).T, error, rcond=1e-12)[0]
        table[seen] = points[-1] - np.diff(points, axis=0).T @ weights
    if settings.algorithm.cuts_traces:
        raise InputError(
            "these updates settle nowhere: which traces are cut keeps changing; try q-learning"
        )
    raise InputError(
        "these updates settle nowhere: a loop that never terminates has no finite value unless it "
        "is discounted; finish the episodes, or lower --gamma"
    )
