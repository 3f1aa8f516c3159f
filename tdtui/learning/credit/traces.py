"""TD(λ), SARSA(λ) and Watkins's Q(λ)."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Saved
from tdtui.learning.credit.learner import Learner
from tdtui.learning.lanes import Lanes
from tdtui.learning.table import Updates
from tdtui.learning.targets import sampled_value

# Traces that fade below the smallest normal float slow every operation on them fiftyfold.
FADED, SWEEP_EVERY = 1e-200, 64
_ONE = np.array(1.0)


class Spread(NamedTuple):
    """How one δ was spread over the table; each array has shape (states, actions)."""

    traces: Floats
    alphas: Floats
    change: Floats


class Traces(Learner):
    """e ← γλ·e;  e(S) ← e(S) + 1;  V ← V + α·δ·e, with δ = R + γ·V(S′) − V(S)."""

    def __init__(self, lanes: Lanes, allowed: Bools) -> None:
        super().__init__(lanes, allowed)
        self.traces = np.zeros(self.table.shape)
        """As the last update used them."""
        self.cleared = np.zeros(lanes.count, dtype=bool)
        """The lanes whose traces start from nothing at the next update."""
        self._updates = 0
        self._decay = lanes.gamma * lanes.lam
        self._replacing = lanes.shared.trace == "replacing"
        self._change = np.empty_like(self.table.values)
        self._alphas = self.step_sizes() if lanes.alpha.decays else None

    def step_sizes(self) -> Floats:
        """The α of every cell, from its own visits."""
        alpha = self.lanes.alpha
        across = (slice(None), None, None) if self.lanes.tables else ...
        visits = np.maximum(self.table.counts, 1)
        sizes: Floats = alpha.scale[across] / visits ** alpha.power[across]
        return sizes

    def learn(self, rows: int) -> None:
        table, tape, lanes = self.table, self.tape.rows, self.lanes.index
        traces = self.traces.reshape(-1)
        for t in range(self.tape.owed.item(0), rows):
            cells = table.cells(tape.state[t], lanes, tape.action[t])
            after = table, tape.onward[t], tape.next_action[t], lanes, self.epsilon
            onward = self.bootstrap(*after)
            target = tape.reward[t] + self.lanes.gamma * onward
            old = table.read(cells)
            delta = target - old

            clearing = np.count_nonzero(self.cleared)
            self.traces *= np.where(self.cleared, 0.0, self._decay) if clearing else self._decay
            traces[cells] = _ONE if self._replacing else traces[cells] + _ONE
            self.cleared = tape.over[t]
            if self.algorithm.cuts_traces:
                self.cleared = self.cleared | (sampled_value(*after) < onward)

            alpha = table.step_size(cells, lanes)
            if self._alphas is None:
                np.multiply(self.traces, (alpha * delta)[..., None, None, :], out=self._change)
            else:
                table.flat(self._alphas).T[cells] = alpha.T
                np.multiply(self._alphas, delta[..., None, None, :], out=self._change)
                self._change *= self.traces
            table.held += self._change

            if table.log is not None:
                new = table.promised(cells)
                table.log.append(Updates(cells, onward, target, old, delta, alpha, new))
            self._updates += 1
            if self._updates % SWEEP_EVERY == 0:
                traces[traces < FADED] = 0
            self.close(tape.over[t], lanes)
        self.tape.owed.fill(rows)

    def spread(self) -> Spread:
        """The last update of a learner with a single lane."""
        alphas = self.lanes.alpha.scale if self._alphas is None else self._alphas
        used = self.traces, np.broadcast_to(alphas, self.traces.shape), self._change
        return Spread._make(np.copy(array[:, :, 0].T) for array in used)

    def save(self) -> Saved:
        own = {"traces": self.traces.copy(), "cleared": self.cleared.copy()}
        return super().save() | own | {"updates": np.full(self.lanes.count, self._updates)}

    def load(self, saved: Saved) -> None:
        super().load(saved)
        self.traces[...], self.cleared = saved["traces"], saved["cleared"]
        self._updates = int(saved["updates"][0])
        self._alphas = self.step_sizes() if self.lanes.alpha.decays else None
