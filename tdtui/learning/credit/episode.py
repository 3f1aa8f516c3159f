"""Monte Carlo, the λ-return and Monte Carlo control."""

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.learning.credit.learner import Learner
from tdtui.learning.credit.recurrence import chain_sums
from tdtui.learning.lanes import Lanes, of
from tdtui.learning.table import Updates

# Transitions settled at a time, so that the work stays in the processor's cache.
SETTLED_AT_ONCE = 40_000


def lambda_returns(
    reward: Floats, onward: Floats, over: Bools, gamma: Floats, lam: Floats, longest: int
) -> Floats:
    """G = R + γ·[(1 − λ)·V(S′) + λ·G′], and R + γ·V(S′) for an episode's last transition."""
    carried = np.where(over, 0.0, gamma * lam)
    return chain_sums(reward + (gamma - carried) * onward, carried, longest)


class EpisodeEnd(Learner):
    """Computes all targets from the table as it stands, then applies them in time order."""

    def __init__(self, lanes: Lanes, allowed: Bools) -> None:
        super().__init__(lanes, allowed)
        self._first_visit = lanes.shared.applies("visits") and lanes.shared.visits == "first"
        self._read_until: tuple[object, int] = (None, 0)
        """The rows that were searched for episode ends, and how far: not to search them again."""

    def learn(self, rows: int) -> None:
        tape = self.tape
        known_rows, read = self._read_until
        first = read if known_rows is tape.rows else int(tape.owed.min())
        self._read_until = tape.rows, rows
        if not np.count_nonzero(tape.rows.over[first:rows]):
            return
        lanes, ends = tape.rows.over[first:rows].T.nonzero()
        ends = ends + first + 1
        while (unsettled := ends > tape.owed[lanes]).any():
            lanes, ends = lanes[unsettled], ends[unsettled]
            earliest = np.concatenate(([True], lanes[1:] != lanes[:-1])).nonzero()[0]
            lengths = ends[earliest] - tape.owed[lanes[earliest]]
            # Episodes of like length go together, since the longest sets the number of passes.
            order = lengths.argsort()
            size = lengths[order].cumsum() * self.table.values.size // self.table.counts.size
            for part in np.split(order, np.diff(size // SETTLED_AT_ONCE).nonzero()[0] + 1):
                self._settle(lanes[earliest[part]], lengths[part])

    def _settle(self, settled: Ints, lengths: Ints) -> None:
        """Update for the next episode of each lane in `settled`."""
        table, tape = self.table, self.tape.rows
        lanes = settled.repeat(lengths)
        first_rows = self.tape.owed[settled] - (lengths.cumsum() - lengths)
        at = (np.arange(len(lanes)) + first_rows.repeat(lengths)) * self.lanes.count + lanes
        onward = self.bootstrap(
            table, tape.onward.take(at), tape.next_action.take(at), lanes, self.epsilon
        )
        gamma, lam = of(self.lanes.gamma, lanes), of(self.lanes.lam, lanes)
        targets = lambda_returns(
            tape.reward.take(at), onward, tape.over.take(at), gamma, lam, int(lengths.max())
        )
        cells = table.cells(tape.state.take(at), lanes, tape.action.take(at))
        self._apply(cells, lanes, onward, targets)
        self.tape.owed[settled] += lengths
        self.close(np.ones(len(settled), dtype=bool), settled)

    def _apply(self, cells: Ints, lanes: Ints, onward: Floats, targets: Floats) -> None:
        """V(S) ← V(S) + α·[G − V(S)] for each visit, from the earliest to the latest.

        Only visits to the same cell affect each other. With D for a cell's change so far, a visit
        makes D ← α·[G − V(S) before the episode] + (1 − α)·D: a chain, summed for all cells at once.
        """
        table = self.table
        order = cells.argsort(kind="stable")[::-1]
        cell, target = cells[order], targets.take(order, -1)
        is_first = np.concatenate((cell[:-1] != cell[1:], [True]))
        firsts = is_first.nonzero()[0]
        visits = np.diff(firsts, prepend=-1)
        latest = firsts - visits + 1
        visit = firsts.repeat(visits) - np.arange(len(cell)) + 1

        alpha = self.lanes.alpha.at(table.counted(cell) + visit, lanes[order])
        if self._first_visit:
            alpha = alpha * is_first
        table.count(cell[firsts], np.minimum(visits, 1) if self._first_visit else visits)
        before = table.read(cell[firsts])
        start = before.repeat(visits, axis=-1)
        kept = ~is_first * (1.0 if table.summed else 1 - alpha)
        change = chain_sums(alpha * (target - start), kept, int(visits.max()))
        table.add(cell[firsts], before, change.take(latest, -1))

        if table.log is not None:
            new = start + change
            old = start if table.summed else np.where(is_first, start, np.roll(new, -1))
            used = np.empty((4, len(cell)))
            used[:, order] = old, target - old, np.broadcast_to(alpha, len(cell)), new
            table.log.append(Updates(cells, onward, targets, *used))
