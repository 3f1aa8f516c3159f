"""The learned values of a batch of lanes, and the one update that every method ends in."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints, Saved
from tdtui.learning.lanes import Lanes

_ONE = np.array(1)


class Updates(NamedTuple):
    """The numbers that a rule used. Every transition gets one update, in time order."""

    cell: Ints
    onward: Floats
    """The estimate that the target bootstraps from."""
    target: Floats
    old: Floats
    delta: Floats
    alpha: Floats
    """0 for a visit that first-visit Monte Carlo skips."""
    new: Floats
    """When summed, what the value will be once the changes so far are applied."""

    @classmethod
    def joined(cls, parts: "list[Updates]") -> "Updates":
        if not parts:
            return cls(np.zeros(0, dtype=np.intp), *np.zeros((6, 0)))
        return cls._make(np.concatenate(column) for column in zip(*parts, strict=True))


class Table:
    """V or Q, with shape ([alphas,] actions, states, lanes); V has one action.

    A cell is an index into the last three axes, flattened. The last state is `end` and stays 0.
    An action that a state does not allow is worth −∞, so that no maximum picks it.
    """

    def __init__(self, lanes: Lanes, allowed: Bools) -> None:
        self.lanes = lanes
        self.allowed = allowed.T[:, :, None]
        self.action_count = np.array(allowed.shape[1], float) if allowed.all() else allowed.sum(1)
        """For each state, or one number if all states allow every action."""
        self.shape = (*allowed.T.shape, lanes.count)
        self.values = np.zeros((*lanes.tables, *self.shape))
        self.counts = np.zeros(self.shape, dtype=np.intp)
        self.summed = lanes.shared.summed
        self.held = np.zeros_like(self.values) if self.summed else self.values
        """Where changes go: to the values themselves, or aside until the episode's end."""
        self.log: list[Updates] | None = None
        self._flat, self._flat_held = self.flat(self.values), self.flat(self.held)
        self._by_cell = self._flat.T
        self._by_action = self.values.reshape(*lanes.tables, self.shape[0], -1)
        self._flat_counts = self.counts.reshape(-1)
        self._width = np.array(lanes.count)
        self._action_offset = np.arange(self.shape[0]) * self.shape[1] * lanes.count
        self.fill(np.array(lanes.shared.init))

    def flat(self, like_values: Floats) -> Floats:
        return like_values.reshape(*self.lanes.tables, -1)

    def fill(self, values: Floats) -> None:
        self.values[...] = np.where(self.allowed, values, -np.inf)
        self.values[..., -1, :] = 0

    def cells(self, state: Ints, lanes: Ints, action: Ints | None = None) -> Ints:
        cells = state if self.lanes.count == 1 else state * self._width + lanes
        return (
            cells if action is None or self.shape[0] == 1 else cells + self._action_offset[action]
        )

    def read(self, cells: Ints) -> Floats:
        return self._flat.take(cells, 1) if self.lanes.tables else self._flat[cells]

    def action_values(self, state: Ints, lanes: Ints) -> Floats:
        """Q(S, ·), with shape (actions, lanes)."""
        return self._by_action.take(self.cells(state, lanes), -1)

    def count(self, cells: Ints, by: Ints = _ONE) -> Ints:
        """Count more updates of distinct cells, and give their totals."""
        self._flat_counts[cells] = counts = self._flat_counts[cells] + by
        return counts

    def counted(self, cells: Ints) -> Ints:
        return self._flat_counts[cells]

    def step_size(self, cells: Ints, lanes: Ints) -> Floats:
        """Count one more update of each cell, and give its α."""
        return self.lanes.alpha.at(self.count(cells), lanes)

    def add(self, cells: Ints, old: Floats, change: Floats) -> Floats:
        """Change cells, at once or at the episode's end; give what they become."""
        if self.summed:
            self._flat_held.T[cells] += change.T
            return self.promised(cells)
        new = old + change
        self._by_cell[cells] = new.T
        return new

    def promised(self, cells: Ints) -> Floats:
        """What cells will hold once every change made so far has been applied."""
        return (
            self.read(cells) + self._flat_held.take(cells, -1) if self.summed else self.read(cells)
        )

    def update(self, cells: Ints, lanes: Ints, onward: Floats, target: Floats) -> None:
        """V(S) ← V(S) + α·[target − V(S)], and the same for Q(S, A)."""
        alpha = self.step_size(cells, lanes)
        old = self.read(cells)
        delta = target - old
        new = self.add(cells, old, alpha * delta)
        if self.log is not None:
            self.log.append(Updates(cells, onward, target, old, delta, alpha, new))

    def apply_held(self, lanes: Ints) -> None:
        self.values[..., lanes] += self.held[..., lanes]
        self.held[..., lanes] = 0

    def save(self) -> Saved:
        saved: Saved = {"values": self.values.copy(), "counts": self.counts.astype(np.uint32)}
        return saved | ({"held": self.held.copy()} if self.summed else {})

    def load(self, saved: Saved) -> None:
        # An edit of the map may have allowed actions that had no value.
        fresh = saved["counts"] == 0
        self.fill(
            np.where(fresh & np.isneginf(saved["values"]), self.lanes.shared.init, saved["values"])
        )
        self.counts[...] = saved["counts"]
        if self.summed:
            self.held[...] = saved["held"]
