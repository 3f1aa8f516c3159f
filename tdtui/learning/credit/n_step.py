"""n-step TD and n-step SARSA."""

from itertools import pairwise

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.learning.credit.learner import Learner
from tdtui.learning.credit.recurrence import window_sums
from tdtui.learning.lanes import Lanes
from tdtui.learning.tape import Transitions


class NStep(Learner):
    """G = R₁ + γ·R₂ + … + γⁿ⁻¹·Rₙ + γⁿ·V(Sₙ), with fewer terms near the episode's end."""

    def __init__(self, lanes: Lanes, allowed: Bools) -> None:
        super().__init__(lanes, allowed)
        self._reach = lanes.n - 1
        self._powers: Floats = np.ones((0, 1))
        ns = np.broadcast_to(lanes.n, lanes.count).tolist()
        edges = [0, *(i for i in range(1, len(ns)) if ns[i] != ns[i - 1]), len(ns)]
        self._same_n = [(ns[start], slice(start, stop)) for start, stop in pairwise(edges)]

    def _reward_sums(self, tape: Transitions) -> Floats:
        discount = np.where(tape.over, 0.0, self.lanes.gamma)
        parts = [window_sums(tape.reward[:, at], discount[:, at], n) for n, at in self._same_n]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def _discounts(self, span: Ints, lanes: Ints, longest: int) -> Floats:
        """γ^(span + 1), by products: numpy's powers round differently in long and short arrays."""
        if len(self._powers) < longest:
            self._powers = (np.ones((2 * longest, 1)) * self.lanes.gamma).cumprod(axis=0)
        return self._powers.take(span) if self._powers.shape[1] == 1 else self._powers[span, lanes]

    def learn(self, rows: int) -> None:
        table, width = self.table, self.lanes.count
        first = int(np.minimum.reduce(self.tape.owed))
        tape, owed = self.tape.rows.part(slice(first, rows)), self.tape.owed - first
        # The row of the last reward in each return. An update is due once that row exists.
        time = np.arange(rows - first)[:, None]
        episode_end = np.minimum.accumulate(np.where(tape.over, time, rows)[::-1])[::-1]
        last = np.minimum(time + self._reach, episode_end)
        due = np.maximum(np.add.reduce(last < len(time)) - owed, 0)
        turns = int(np.maximum.reduce(due))
        if not turns:
            return

        # Each lane's updates stay in time order; a turn makes the next one of every lane.
        turn, lanes = (time[:turns] < due).nonzero()
        start = owed[lanes] + turn
        at = start * width + lanes
        stop = last.take(at)
        at_stop = stop * width + lanes
        rewards = self._reward_sums(tape).take(at)
        discount = self._discounts(stop - start, lanes, len(time))
        cells = table.cells(tape.state.take(at), lanes, tape.action.take(at))
        state, action = tape.onward.take(at_stop), tape.next_action.take(at_stop)
        over = tape.over.take(at)
        for begin, end in pairwise(turn.searchsorted(np.arange(turns + 1)).tolist()):
            now = slice(begin, end)
            onward = self.bootstrap(table, state[now], action[now], lanes[now], self.epsilon)
            table.update(cells[now], lanes[now], onward, rewards[now] + discount[now] * onward)
            self.close(over[now], lanes[now])
        self.tape.owed = self.tape.owed + due
