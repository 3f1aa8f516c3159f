"""Batch updating: the table that the updates, summed over all episodes, lead to and cancel at."""

from dataclasses import replace

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.base.checks import InputError
from tdtui.explain.problem import Problem
from tdtui.learning.given import Follower
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import check_can_be_summed

_PATIENCE = 500
"""Passes without progress."""
_DAMPING = 0.8
"""Below 1, or values would chase each other round a loop."""
_MEMORY = 60
MOST_FOLLOWED = 100
"""Entries. In a larger table, those whose values are determined are held at them."""
_AT_REST = 1e-11
"""Mean errors below this share of the values end the following of the updates."""


class _Updates:
    """The summed change that the ordinary rule makes at α = 1, to the entries that it updates."""

    def __init__(self, problem: Problem) -> None:
        settings, episodes = problem.settings, problem.episodes
        check_can_be_summed(settings.algorithm, "--batch")
        if settings.algorithm.tables:
            raise InputError(f"--batch solves for one table, and {settings.algo} has several")
        if settings.algorithm.target_uses_epsilon and settings.epsilon.decays:
            raise InputError("--batch needs a constant epsilon")
        self._problem, self._settings = problem, replace(settings, alpha=Schedule(1), summed=True)
        self._given = episodes.transitions._replace(
            over=np.append(episodes.transitions.over[:-1], True)
        )
        counts = self._pass(problem.initial).agent.counts[0]
        self.seen = counts > 0
        self.counts = counts[self.seen]
        self.scale = max(np.abs(self._given.reward).max(), np.abs(problem.initial).max()) or 1.0

    def _pass(self, table: Floats) -> Follower:
        allowed = self._problem.episodes.allowed
        follower = Follower(self._settings, allowed, table, self._given, batch=True)
        follower.finish()
        return follower

    def table(self, values: Floats) -> Floats:
        table = self._problem.initial.copy()
        table[self.seen] = values
        return table

    def change_at(self, values: Floats) -> Floats:
        change: Floats = self._pass(self.table(values)).agent.held[0][self.seen]
        return change


def _settle(updates: _Updates, values: Floats, mixing: bool) -> Floats | None:
    """Repeats "move each entry by its mean error", sped up by Anderson mixing of recent passes."""
    points: list[Floats] = []
    errors: list[Floats] = []
    smallest, stalled = np.inf, 0
    while stalled < _PATIENCE + 2 * len(values) and np.abs(values).max() < 1e8 * updates.scale:
        error = updates.change_at(values) / updates.counts
        size = np.abs(error).max()
        if size <= 4e-14 * max(updates.scale, np.abs(values).max()):
            return values
        if size < 0.9 * smallest:
            smallest, stalled = size, 0
        else:
            stalled += 1
        if not mixing or (errors and np.linalg.norm(error) > 2 * np.linalg.norm(errors[-1])):
            points, errors = [], []
        points = [*points[-_MEMORY:], values + _DAMPING * error]
        errors = [*errors[-_MEMORY:], error]
        weights = np.linalg.lstsq(np.diff(errors, axis=0).T, error, rcond=1e-12)[0]
        values = points[-1] - np.diff(points, axis=0).T @ weights
    return None


def _undetermined(updates: _Updates, initial: Floats, found: Floats, mixing: bool) -> Bools:
    """The entries at which the updates cancel for other values too, so that the way there matters.

    A loop that pays nothing and is not discounted holds any value that it is once given.
    """
    change, loose = updates.change_at(initial), np.zeros(len(found), dtype=bool)
    # Values that all move one way stop at the nearest such place, at any pace.
    if (change > 0).any() and (change < 0).any():
        close = 1e-7 * max(updates.scale, np.abs(found).max())
        for side in (1, -1):
            other = _settle(updates, found + side * updates.scale, mixing)
            loose |= True if other is None else np.abs(other - found) > close
    return loose


def _follow(updates: _Updates, initial: Floats, found: Floats, loose: Bools) -> Floats:
    """Where the updates lead as α goes to 0, which makes them a differential equation."""
    from scipy.integrate import LSODA

    moving = loose if len(loose) > MOST_FOLLOWED else np.ones_like(loose)
    if (count := int(moving.sum())) > MOST_FOLLOWED:
        raise InputError(
            f"these updates cancel at many tables, and which they reach can be found for up to "
            f"{MOST_FOLLOWED} entries, not {count:,}; finish the episodes, or lower --gamma"
        )
    values = found.copy()

    def change(_: float, at: Floats) -> Floats:
        values[moving] = at
        return updates.change_at(values)[moving]

    flow = LSODA(change, 0, initial[moving], 1e9, rtol=1e-12, atol=1e-13 * updates.scale)
    while flow.status == "running":
        flow.step()
        errors = change(flow.t, flow.y) / updates.counts[moving]
        if np.abs(errors).max() < _AT_REST * max(updates.scale, np.abs(values).max()):
            break
    return values


def fixed_point(problem: Problem) -> Floats:
    updates, algorithm = _Updates(problem), problem.settings.algorithm
    initial, discounted = problem.initial[updates.seen], problem.settings.gamma < 1
    # Mixing overshoots, and an undiscounted max would keep what it overshot to.
    mixing, digits = discounted or algorithm.target_is_linear, 11
    found = _settle(updates, initial, mixing)
    if found is not None and not discounted:
        loose = _undetermined(updates, initial, found, mixing)
        if loose.any():
            found = _settle(updates, _follow(updates, initial, found, loose), mixing)
            digits = 8
    if found is not None:
        largest = max(updates.scale, np.abs(found).max())
        return updates.table(np.round(found, digits - int(np.log10(largest))) + 0.0)
    if algorithm.traced and algorithm.off_policy:
        raise InputError(
            "these updates settle nowhere: which traces are cut keeps changing; try q-learning"
        )
    raise InputError(
        "these updates settle nowhere: a loop that never terminates has no finite value unless it "
        "is discounted; finish the episodes, or lower --gamma"
    )
