"""Learning from transitions that are given, and not sampled."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints
from tdtui.learning.log import new_log, with_room
from tdtui.learning.loop import Transitions, follow
from tdtui.learning.making import NO_LIMIT, kernel_of, longest_stretch, new_agent
from tdtui.learning.memory import with_memory
from tdtui.learning.settings import Settings
from tdtui.learning.snapshots import restore, take_snapshot
from tdtui.learning.streams import Stream

_ROWS = 40_000
"""Of the log, that a stretch should fill."""


class Noted(NamedTuple):
    """Rows of the log: see `READ` and `CHANGE`."""

    reads: Array
    changes: Array


class Follower:
    """An agent that is led through `given`. `episode` numbers each transition's episode, for ε."""

    def __init__(
        self, settings: Settings, allowed: Bools, initial: Floats, given: Transitions,
        episode: Ints | None = None, batch: bool = False,
    ) -> None:  # fmt: skip
        # With a log in every agent, one compiled loop serves those that list and those that do not.
        self.agent = new_agent(settings, allowed, initial, new_log(len(allowed), allowed.shape[1]))
        self._given = Transitions._make(map(np.ascontiguousarray, given))
        self._episode = np.ones(len(given.over), np.intp) if episode is None else episode.copy()
        self._batch, self._waits = batch, bool(settings.algorithm.waits)
        self._follow = kernel_of(follow, settings)
        self._stream = Stream(settings.seed, 0, 0, settings.draws)
        self._longest = longest_stretch(settings)
        self._stretch = 2

    @property
    def table(self) -> Floats:
        table: Floats = self.agent.tables[0]
        return table

    @property
    def left(self) -> int:
        return int(len(self._episode) - self.agent.now.t)

    def _take(self, count: int) -> None:
        part = slice(self.agent.now.t, self.agent.now.t + count)
        given = Transitions._make(column[part] for column in self._given)
        episode = self._episode[part]
        words = self._stream.words(part.start + 1, len(episode))
        self._follow(
            self.agent,
            given,
            episode,
            words,
            self._batch,
            steps_ahead=self.left * (1 + self.agent.planning),
        )

    def finish(self) -> Floats:
        """Learn from all that is left, and give the table."""
        count = min(1024, self._longest)
        while self.left:
            if self._waits:
                self.agent = with_memory(self.agent, min(count, self.left))
            self._take(count)
            count = min(2 * count, self._longest)
        return self.table

    def noted(self) -> Noted:
        """Learn from the next few, and give all that was read and changed."""
        assert self.agent.log is not None
        count, tally = min(self._stretch, self.left), self.agent.log.tally
        if self._waits:
            self.agent = with_memory(self.agent, count)
        before, oldest = take_snapshot(self.agent), self.agent.now.oldest
        while True:
            tally.reads, tally.changes, tally.until = 0, 0, NO_LIMIT
            self._take(count)
            tally.until, log, rows = 0, self.agent.log, max(tally.reads, tally.changes)
            assert log is not None
            if rows <= len(log.changes):
                break
            # How many rows a rule writes is known only once it has run.
            self.agent.now.oldest = oldest
            self.agent = restore(self.agent, before)._replace(log=with_room(log, rows + rows // 2))
        self._stretch = min(max(count * _ROWS // max(rows, 1), 1), 4 * count, self._longest)
        return Noted(log.reads[: tally.reads].copy(), log.changes[: tally.changes].copy())
