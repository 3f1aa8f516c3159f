"""One thread's share of a sweep: some runs of some of its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tdtui.base.arrays import Array, Floats, Ints, any_along
from tdtui.lab.means import RunningMeans
from tdtui.lab.playing import DIVERGED, ENDLESS, SOUND, Match, play
from tdtui.lab.sweep import PACE_STEPS, Share, Sweep
from tdtui.learning.loop import EARNED, LAST_STEP, RMS_ERROR, TAKEN, Position
from tdtui.learning.making import (
    NO_LIMIT,
    endless_after,
    in_floats,
    kernel_of,
    new_agent,
    stream_of,
    task_of,
    with_mdp,
    work_a_step,
)
from tdtui.learning.memory import with_memory
from tdtui.learning.paths import Path, greedy_path
from tdtui.learning.reference import divergence_bound, reference
from tdtui.learning.streams import Stream

SHORTEST_BLOCK, LONGEST_BLOCK = 256, 32_768
"""Steps whose random words are drawn at a time."""
STEPS_A_CALL = 250_000
"""A call cannot be interrupted, so it comes back after about this many."""


@dataclass
class ShareResult:
    rows: Ints
    scores: RunningMeans
    """A column for each episode, and a last one for their mean."""
    paths: list[tuple[int, Path]]
    diverged: Ints
    endless: Ints


def _match(sweep: Sweep, rows: tuple[int, ...], runs: int) -> Match:
    world, settings = sweep.world, sweep.settings[rows[0]]
    each = [sweep.settings[row] for row in rows]
    # The one with the largest n has the powers of γ that all of them need.
    agent, task = new_agent(max(each, key=lambda s: s.n), world.allowed), task_of(world, settings)
    agent, sweeps = with_mdp(agent, world, settings), settings.algorithm.sweeps
    if settings.algorithm.waits:
        agent = with_memory(agent, LONGEST_BLOCK)
    alphas = {s.alpha: in_floats(s.alpha) for s in each}
    by_steps = sweep.measure == "pace"
    most_steps = sweep.episodes * PACE_STEPS if by_steps else NO_LIMIT
    may_be_endless = settings.max_steps is None and not by_steps and not sweeps
    truth = reference(world, settings).v if settings.can_diverge else None
    relives = not (sweep.control or settings.draws or sweeps)
    return Match(
        [agent._replace(alpha=alphas[s.alpha], lam=float(s.lam), n=s.n) for s in each],
        len(rows),
        task._replace(max_steps=endless_after(world) + 1) if may_be_endless else task,
        Position(),
        agent.tables.copy(),
        most_steps,
        divergence_bound(world, settings, truth),
        may_be_endless,
        ended=np.zeros((runs * len(rows), most_steps if by_steps else sweep.episodes, 3)),
        fates=np.zeros(runs * len(rows), dtype=np.intp),
        lengths=np.zeros(runs * len(rows), dtype=np.intp),
        taken=np.empty(LONGEST_BLOCK, TAKEN) if relives else None,
    )


class _Player:
    def __init__(
        self,
        sweep: Sweep,
        rows: tuple[int, ...],
        runs: int,
        steps: float,
        report: Callable[[int], None],
    ) -> None:
        self._most_runs = 1 if sweep.reads_learners else runs
        self.sweep, self.match = sweep, _match(sweep, rows, self._most_runs)
        self._settings = settings = sweep.settings[rows[0]]
        self._steps_ahead, self._report = steps, report
        self._play, agent = kernel_of(play, settings), self.match.agents[0]
        self._parts = (
            None if settings.algorithm.sweeps else self.match.task.world,
            agent.mdp if settings.algorithm.sweeps else None,
            agent.model if settings.algorithm.plans else None,
        )
        self._play.meanwhile = partial(report, 0)
        heaviest = max(work_a_step(sweep.world, sweep.settings[row]) for row in rows)
        self._longest = max(int(LONGEST_BLOCK / heaviest), SHORTEST_BLOCK)
        self._block, self.runs_at_once = SHORTEST_BLOCK, 1

    def _make_room(self) -> None:
        match = self.match
        first = match.agents[0]
        if (
            self._settings.algorithm.waits
            and (roomy := with_memory(first, LONGEST_BLOCK)) is not first
        ):
            agents = [
                each._replace(memory=roomy.memory, returns=roomy.returns) for each in match.agents
            ]
            self.match = match._replace(agents=agents)

    def _openings(self, streams: list[Stream], steps: int) -> Array:
        rows = 1 + min(steps, self._longest, self.match.most_steps)
        return np.array([stream.words(0, rows) for stream in streams])

    def play(self, runs: range) -> None:
        """Take every learner through each of these runs."""
        streams = [stream_of(self.sweep.world, self._settings, run) for run in runs]
        at, learners, lengths = self.match.at, self.match.learners, self.match.lengths
        openings, turn, reported = self._openings(streams, self._block), 0, 0
        words = openings[0]
        while turn < len(runs) * learners:
            if at.step:
                count = min(
                    max(at.step // 2, SHORTEST_BLOCK),
                    self._longest,
                    self.match.most_steps - at.step,
                )
                words = streams[turn // learners].words(at.step + 1, count)
                self._make_room()
            elif (
                turn
                and len(runs) == 1
                and len(openings[0]) <= min(lengths[turn - 1], self._longest)
            ):
                # A learner that finds all of its words in the opening needs no call of its own.
                openings = self._openings(streams, 2 * int(lengths[turn - 1]))
            most = STEPS_A_CALL if self._play.is_compiled else SHORTEST_BLOCK
            most //= 1 + self._settings.planned
            turn = self._play(
                self.match, *self._parts, openings, words, turn, most, steps_ahead=self._steps_ahead
            )
            episodes = turn * self.sweep.episodes
            if at.step and self.sweep.measure != "pace":
                episodes += at.episodes
            self._report(episodes - reported)
            reported = episodes
        # The next runs are likely to be about as long, and one that is longer takes calls of its
        # own. Short ones go together, to save on calls.
        self._block = int(lengths[:turn].max()) + SHORTEST_BLOCK
        self.runs_at_once = min(max(LONGEST_BLOCK // (self._block * learners), 1), self._most_runs)

    def results(self, runs: int) -> tuple[Array, Floats]:
        """Of the runs just played: the fate and the scores of each run and learner."""
        sweep, match = self.sweep, self.match
        scores = match.ended[: runs * match.learners, :, EARNED if sweep.control else RMS_ERROR]
        if sweep.measure == "steps":
            scores = np.diff(match.ended[: runs * match.learners, :, LAST_STEP], prepend=0)
        elif sweep.measure == "values":
            scores = match.agents[0].tables[0, sweep.world.scored, 0]
        elif sweep.measure == "pace":
            ends, steps = (
                match.ended[0, : match.at.episodes, LAST_STEP],
                PACE_STEPS * np.arange(1, sweep.columns + 1),
            )
            scores = ends.searchsorted(steps, "right").astype(float)
        fates = match.fates[: runs * match.learners]
        return fates.reshape(runs, -1), scores.reshape(runs, match.learners, -1)

    def path(self) -> Path:
        agent = self.match.agents[0]
        return greedy_path(
            self.sweep.world, agent.tables[0], any_along(agent.counts.sum(axis=0), 1)
        )


def run_share(
    sweep: Sweep, share: Share, steps: float, endless: set[int], report: Callable[[int], None]
) -> ShareResult:
    """`steps` is the whole sweep's work. `endless` gathers the settings that need no more runs.

    `report` is told often how many more episodes have ended, and may raise to stop the work.
    """
    rows = np.array(share.rows)
    scores = np.zeros((len(share.runs), len(rows), sweep.columns + 1))
    fates = np.full(scores.shape[:2], ENDLESS)
    paths, player, playing, done = [], None, list(range(len(rows))), 0
    while done < len(share.runs):
        # One endless run leaves its setting without a mean, so its other runs are not made.
        left = [at for at in playing if share.rows[at] not in endless]
        report((len(playing) - len(left)) * (len(share.runs) - done) * sweep.episodes)
        if not left:
            break
        if player is None or len(left) < len(playing):
            playing = left
            player = _Player(sweep, tuple(rows[left].tolist()), len(share.runs), steps, report)
        runs = share.runs[done : done + player.runs_at_once]
        player.play(runs)
        places = slice(done, done := done + len(runs))
        fates[places, playing], scores[places, playing, :-1] = player.results(len(runs))
        endless.update(rows[(fates[places] == ENDLESS).any(axis=0)].tolist())
        if sweep.keeps_paths and not endless.intersection(share.rows):
            paths.append((share.rows[0], player.path()))
    scores[fates != SOUND] = 0
    scores[:, :, -1] = scores[:, :, :-1].mean(axis=2)
    tally = RunningMeans.of(scores)
    tally.runs *= share.copies
    report((share.copies - 1) * len(rows) * sweep.episodes)
    return ShareResult(
        rows,
        tally,
        paths,
        (fates == DIVERGED).sum(axis=0) * share.copies,
        (fates == ENDLESS).sum(axis=0),
    )
