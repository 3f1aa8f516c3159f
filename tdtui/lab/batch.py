"""Running one batch of lanes to its last episode."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints, Saved, any_along
from tdtui.lab.sweep import PACE_STEPS, Batch, Sweep
from tdtui.lab.tally import Tally
from tdtui.learning.driver import Driver, Stretch, endless_after
from tdtui.learning.ledger import close_episodes
from tdtui.learning.policies import Path, greedy_path
from tdtui.learning.reference import divergence_bound, reference, rms_error
from tdtui.learning.streams import Streams

STRETCH = 512
MAX_TAPE = 1_000_000
"""Transitions held for learners that wait. Beyond it a batch goes on in two halves."""
REPACK_BELOW = 0.85


@dataclass
class BatchResult:
    rows: Ints
    scores: Tally
    """A column for each episode, and a last one for their mean."""
    paths: list[tuple[int, Path]]
    diverged: Ints
    endless: Ints


class _Runner:
    """`live` holds the lanes that the driver has now, as indexes into the whole batch."""

    def __init__(self, sweep: Sweep, batch: Batch) -> None:
        self.sweep, self.lanes, self.rows = sweep, batch.lanes, np.array(batch.rows)
        world, count = sweep.world, batch.lanes.count
        self.streams = Streams(self.lanes.shared.seed, len(world.actions))
        self.scores = np.zeros((len(self.rows), count, sweep.columns + 1))
        """The last column takes the episodes that a lane runs beyond the sweep's."""
        self.paths: list[tuple[int, Path]] = []
        self.return_so_far = np.zeros(count)
        self.scored = np.zeros(count, dtype=np.intp)
        self.diverged = np.zeros(self.rows.shape, dtype=bool)
        self.endless = np.zeros(count, dtype=bool)
        # Rows that wait for their n-th reward are planned again in each stretch.
        waited = int(self.lanes.n.max()) * self.lanes.shared.applies("n")
        self.stretch = min(max(STRETCH, 2 * waited), 2 * STRETCH)
        self.watched = not sweep.control or self.lanes.shared.can_diverge
        if self.watched:
            truths = {s: reference(world, s).v for s in dict.fromkeys(self.lanes.each)}
            bounds = {s: divergence_bound(world, s, truth) for s, truth in truths.items()}
            self.truth = np.array([truths[s][world.scored] for s in self.lanes.each]).T
            self.bound = np.array([bounds[s] for s in self.lanes.each])

    def _connect(self, live: Ints, saved: Saved | None) -> None:
        self.live = live
        self.driver = Driver(self.sweep.world, self.lanes.subset(live), self.streams)
        if saved is not None:
            self.driver.load(saved)
        if self.watched or self.sweep.keeps_paths:
            self.driver.learner.on_episode = self._score

    def _score(self, ended: Ints) -> None:
        sweep, table, lanes = self.sweep, self.driver.learner.table, self.live[ended]
        episode = self.scored[lanes]
        self.scored[lanes] = np.minimum(episode + 1, sweep.episodes)
        if sweep.keeps_paths:
            for lane in ended[episode == sweep.episodes - 1]:
                q, known = table.values[..., lane].T, any_along(table.counts[..., lane], 0)
                self.paths.append(
                    (self.rows[0, self.live[lane]], greedy_path(sweep.world, q, known))
                )
        if not self.watched:
            return
        values = table.values.take(ended, -1)
        if sweep.control:
            values = np.where(table.allowed, values, 0)
        elif sweep.measure == "values":
            last = episode == sweep.episodes - 1
            self.scores[0, lanes[last], :-1] = values[0, sweep.world.scored][:, last].T
        else:
            estimates = values[..., 0, :, :].take(sweep.world.scored, -2)
            self.scores[:, lanes, episode] = rms_error(estimates, self.truth.take(lanes, 1))
        if self.lanes.shared.can_diverge:
            wild = ~(np.abs(values).max(axis=(-3, -2)) <= self.bound[lanes])
            self.diverged[:, lanes] |= wild & (episode < sweep.episodes)
            if table.summed:
                # The verdict is in. An infinity left here would reach neighbours through shared sums.
                spoiled = wild[..., None, None, :] & table.allowed
                table.values[..., ended] = np.where(spoiled, 0, table.values[..., ended])

    def _note_returns(self, stretch: Stretch, episodes_before: Ints) -> None:
        live = self.live
        ended, self.return_so_far[live] = close_episodes(
            stretch.transitions.reward, stretch.closes, self.return_so_far[live]
        )
        episode = np.minimum(episodes_before[ended.lane] + ended.nth, self.sweep.episodes)
        self.scores[0, live[ended.lane], episode] = ended.total

    def run_for_steps(self, report: Callable[[int], None]) -> None:
        self._connect(self.lanes.index, None)
        for column in range(self.sweep.columns):
            self.driver.advance(PACE_STEPS)
            self.scores[0, :, column] = self.driver.episodes
            report(self.lanes.count)

    def _still_going(self) -> Bools:
        driver = self.driver
        going: Bools = driver.episodes < self.sweep.episodes
        stuck = going & (driver.step - driver.began > endless_after(self.sweep.world))
        self.endless[self.live[stuck]] = self.lanes.shared.max_steps is None
        if self.endless.any():
            # One endless run leaves its setting without a mean, so its other runs stop too.
            going &= ~np.isin(self.rows[0, self.live], self.rows[0, self.endless])
        return going

    def run_for_episodes(self, report: Callable[[int], None]) -> None:
        episodes = self.sweep.episodes
        waiting: list[tuple[Ints, Saved | None]] = [(self.lanes.index, None)]
        while waiting:
            self._connect(*waiting.pop())
            driver, kept, crowded = self.driver, self.live, False
            while not crowded and len(kept) >= REPACK_BELOW * len(self.live):
                before = np.minimum(driver.episodes, episodes)
                stretch = driver.advance(self.stretch, episodes)
                if self.sweep.control:
                    self._note_returns(stretch, before)
                report(int((np.minimum(driver.episodes, episodes) - before).sum()) * len(self.rows))
                kept = self._still_going().nonzero()[0]
                crowded = driver.learner.tape.pending().state.size > MAX_TAPE and len(kept) > 1
            # The hook would keep this driver, and its tape, alive until the next collection.
            saved, driver.learner.on_episode = driver.save(), None
            for part in np.array_split(kept, 1 + crowded) if len(kept) else ():
                waiting.append((self.live[part], {k: v[..., part] for k, v in saved.items()}))

    def result(self) -> BatchResult:
        scores: Floats = np.where(self.diverged[:, :, None], 0, self.scores)
        scores[:, :, -1] = scores[:, :, :-1].mean(axis=2)
        rows = self.rows.ravel()
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        tables = len(self.rows)
        return BatchResult(
            rows[firsts],
            Tally.of(scores.reshape(len(rows), -1), firsts),
            self.paths,
            np.add.reduceat(self.diverged.ravel(), firsts, dtype=np.intp),
            np.add.reduceat(np.tile(self.endless, tables), firsts, dtype=np.intp),
        )


def run_batch(sweep: Sweep, batch: Batch, report: Callable[[int], None]) -> BatchResult:
    """`report` is told often how many more episodes have ended, and may raise to stop the work."""
    # Once it has freed a block this large, glibc reuses memory where it would map fresh pages.
    np.empty(30_000_000, np.uint8)
    runner = _Runner(sweep, batch)
    (runner.run_for_steps if sweep.measure == "pace" else runner.run_for_episodes)(report)
    return runner.result()
