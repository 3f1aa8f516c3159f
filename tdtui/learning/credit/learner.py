"""What all learners share: a table, a tape of transitions, and the end of an episode."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from tdtui.base.arrays import Bools, Ints, Saved
from tdtui.learning.lanes import Lanes
from tdtui.learning.table import Table
from tdtui.learning.tape import Tape
from tdtui.learning.targets import BOOTSTRAPS


class Learner(ABC):
    """Consumes its tape. The result is the same to the bit, whether row by row or all at once."""

    def __init__(self, lanes: Lanes, allowed: Bools) -> None:
        self.lanes = lanes
        self.algorithm = lanes.shared.algorithm
        self.bootstrap = BOOTSTRAPS[self.algorithm.target]
        if not self.algorithm.control:
            allowed = np.ones((len(allowed), 1), dtype=bool)
        self.table = Table(lanes, allowed)
        self.tape = Tape(lanes.count)
        self.epsilon = lanes.epsilon.scale
        """The exploration rate of the episode under way."""
        self.applies_held = lanes.shared.summed
        """Whether held changes are applied at each episode's end. Batch updating holds them on."""
        self.on_episode: Callable[[Ints], None] | None = None
        """Told which lanes have just made the last update of an episode."""

    @abstractmethod
    def learn(self, rows: int) -> None:
        """Make every update that the tape's first `rows` rows allow."""

    def close(self, over: Bools, lanes: Ints) -> None:
        """End the episodes of those `lanes` whose last update was just made."""
        if (self.applies_held or self.on_episode) and np.count_nonzero(over):
            if self.applies_held:
                self.table.apply_held(lanes[over])
            if self.on_episode:
                self.on_episode(lanes[over])

    def save(self) -> Saved:
        return self.table.save() | self.tape.save()

    def load(self, saved: Saved) -> None:
        self.table.load(saved)
        self.tape.load(saved)
