"""The frozen record of one step. All arithmetic on the screen is read from it."""

from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.learning.credit.traces import Spread
from tdtui.learning.settings import Settings
from tdtui.learning.table import Updates
from tdtui.learning.tape import Transitions
from tdtui.worlds.world import World


@dataclass(frozen=True, eq=False)
class StepRecord:
    world: World
    settings: Settings
    outcome: int
    """An index into the world's flattened table."""
    explored: bool
    driven: bool
    epsilon: float
    pending: Transitions
    """The transitions that were owed an update, and then this one. Update i is for the i-th."""
    updates: Updates
    before: Floats
    """The table, with shape (states, actions); V has one action."""
    after: Floats
    spread: Spread | None
    traces_cut: bool

    @property
    def traces(self) -> Floats | None:
        return self.spread.traces if self.spread else None

    @property
    def place(self) -> tuple[int, ...]:
        """State, action and outcome: an index into any of the world's `outcomes` arrays."""
        return tuple(map(int, np.unravel_index(self.outcome, self.world.outcomes.reward.shape)))

    @property
    def state(self) -> int:
        return int(self.pending.state[-1])

    @property
    def action(self) -> int:
        return int(self.pending.action[-1])

    @property
    def reward(self) -> float:
        return float(self.pending.reward[-1])

    @property
    def next_state(self) -> int:
        return int(self.world.outcomes.next_state.flat[self.outcome])

    @property
    def terminated(self) -> bool:
        return bool(self.pending.onward[-1] == self.world.end)

    @property
    def over(self) -> bool:
        return bool(self.pending.over[-1])

    @property
    def waiting(self) -> int:
        """How many transitions are still owed their update."""
        return len(self.pending.state) - len(self.updates.cell)

    @property
    def change(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.where(self.after == self.before, 0, self.after - self.before)
