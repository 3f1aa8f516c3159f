"""One thread's share of a sweep: some runs of some of its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tdtui.base.arrays import Floats, Ints, any_along
from tdtui.lab.playing import DIVERGED, ENDLESS, SOUND, Match, play
from tdtui.lab.sweep import PACE_STEPS, Share, Sweep
from tdtui.lab.tally import Tally
from tdtui.learning.loop import TAKEN, Position
from tdtui.learning.making import (
    NO_LIMIT,
    endless_after,
    in_floats,
    kernel_of,
    new_agent,
    task_of,
    work_a_step,
)
from tdtui.learning.memory import with_memory
from tdtui.learning.paths import Path, greedy_path
from tdtui.learning.reference import divergence_bound, reference
from tdtui.learning.streams import Stream

SHORTEST_BLOCK, LONGEST_BLOCK = 512, 32_768
"""Steps whose random words are drawn at a time."""
STEPS_A_CALL = 250_000
"""A call cannot be interrupted, so it comes back after about this many."""


@dataclass
class ShareResult:
    rows: Ints
    scores: Tally
    """A column for each episode, and a last one for their mean."""
    paths: list[tuple[int, Path]]
    diverged: Ints
    endless: Ints


def _match(sweep: Sweep, rows: tuple[int, ...]) -> Match:
    world, settings = sweep.world, sweep.settings[rows[0]]
    each = [sweep.settings[row] for row in rows]
    # The one with the largest n has the powers of γ that all of them need.
    agent, task = new_agent(max(each, key=lambda s: s.n), world.allowed), task_of(world, settings)
    if settings.algorithm.waits:
        agent = with_memory(agent, LONGEST_BLOCK)
    alphas = {s.alpha: in_floats(s.alpha) for s in each}
    by_steps = sweep.measure == "pace"
    most_steps = sweep.episodes * PACE_STEPS if by_steps else NO_LIMIT
    may_be_endless = settings.max_steps is None and not by_steps
    truth = reference(world, settings).v if settings.can_diverge else None
    return Match(
        [agent._replace(alpha=alphas[s.alpha], lam=float(s.lam), n=s.n) for s in each],
        task._replace(max_steps=endless_after(world) + 1) if may_be_endless else task,
        Position(),
        agent.tables.copy(),
        most_steps,
        divergence_bound(world, settings, truth),
        may_be_endless,
        ended=np.zeros((len(rows), most_steps if by_steps else sweep.episodes, 3)),
        fates=np.zeros(len(rows), dtype=np.intp),
        lengths=np.zeros(len(rows), dtype=np.intp),
        taken=None if sweep.control else np.empty(LONGEST_BLOCK, TAKEN),
    )


class _Player:
    def __init__(
        self, sweep: Sweep, rows: tuple[int, ...], steps: float, report: Callable[[int], None]
    ) -> None:
        self.sweep, self.match = sweep, _match(sweep, rows)
        self._settings = settings = sweep.settings[rows[0]]
        self._steps_ahead, self._report = steps, report
        self._play = kernel_of(play, settings)
        self._play.meanwhile = partial(report, 0)
        heaviest = max(work_a_step(sweep.world, sweep.settings[row]) for row in rows)
        self._longest = max(int(LONGEST_BLOCK / heaviest), SHORTEST_BLOCK)
        self._block = SHORTEST_BLOCK

    def _make_room(self, steps: int) -> None:
        match = self.match
        first = match.agents[0]
        if match.at.step == 0:
            first.now.oldest = first.now.owed = 0
        if self._settings.algorithm.waits and (roomy := with_memory(first, steps)) is not first:
            shared = {"memory": roomy.memory, "returns": roomy.returns}
            self.match = match._replace(agents=[each._replace(**shared) for each in match.agents])  # type: ignore[arg-type]

    def play(self, run: int) -> None:
        """Take every learner through one run."""
        stream = Stream(self._settings.seed, run, len(self.sweep.world.actions))
        at, most, learners = self.match.at, self.match.most_steps, len(self.match.agents)
        opening, turn, reported = stream.words(0, 1 + min(self._block, most)), 0, 0
        while turn < learners:
            if at.step:
                count = min(max(at.step // 2, SHORTEST_BLOCK), self._longest, most - at.step)
                words = stream.words(at.step + 1, count)
            else:
                # A learner that finds all of its words in the opening needs no call of its own.
                longest = int(self.match.lengths[:turn].max(initial=0))
                if len(opening) <= min(longest, self._longest):
                    opening = stream.words(0, 1 + min(2 * longest, self._longest, most))
                words = opening[1:]
            self._make_room(len(words))
            most_now = STEPS_A_CALL if self._play.is_compiled else SHORTEST_BLOCK
            turn = self._play(
                self.match, opening[0], words, turn, most_now, steps_ahead=self._steps_ahead
            )
            episodes = turn * self.sweep.episodes
            if at.step and self.sweep.measure != "pace":
                episodes += at.episodes
            self._report(episodes - reported)
            reported = episodes
        # The next run is likely to be about as long.
        self._block = min(max(int(self.match.lengths.max()), SHORTEST_BLOCK), self._longest)

    def scores(self) -> Floats:
        """Of the last run: a row for each learner."""
        sweep, ended = self.sweep, self.match.ended
        if sweep.measure == "values":
            values: Floats = self.match.agents[0].tables[:, sweep.world.scored, 0]
            return values
        if sweep.measure == "pace":
            ends = ended[0, : self.match.at.episodes, 0]
            steps = PACE_STEPS * np.arange(1, sweep.columns + 1)
            return ends.searchsorted(steps, "right").astype(float)[None]
        return ended[:, :, 1 if sweep.control else 2]

    def path(self) -> Path:
        agent = self.match.agents[0]
        return greedy_path(self.sweep.world, agent.tables[0], any_along(agent.counts[0], 1))


def run_share(
    sweep: Sweep, share: Share, steps: float, endless: set[int], report: Callable[[int], None]
) -> ShareResult:
    """`steps` is the whole sweep's work. `endless` gathers the settings that need no more runs.

    `report` is told often how many more episodes have ended, and may raise to stop the work.
    """
    rows = np.array(share.rows)
    scores = np.zeros((len(share.runs), len(rows), sweep.columns + 1))
    fates = np.full(scores.shape[:2], ENDLESS)
    paths, player, playing = [], None, list(range(len(rows)))
    for place, run in enumerate(share.runs):
        # One endless run leaves its setting without a mean, so its other runs are not made.
        left = [at for at in playing if share.rows[at] not in endless] if endless else playing
        report((len(rows) - len(left)) * sweep.episodes)
        if not left:
            continue
        if player is None or len(left) < len(playing):
            playing, player = left, _Player(sweep, tuple(rows[left].tolist()), steps, report)
        player.play(run)
        fates[place, playing], scores[place, playing, :-1] = player.match.fates, player.scores()
        endless.update(rows[playing][player.match.fates == ENDLESS].tolist())
        if sweep.keeps_paths and fates[place, 0] != ENDLESS:
            paths.append((share.rows[0], player.path()))
    scores[fates != SOUND] = 0
    scores[:, :, -1] = scores[:, :, :-1].mean(axis=2)
    return ShareResult(
        rows,
        Tally.of(scores),
        paths,
        (fates == DIVERGED).sum(axis=0),
        (fates == ENDLESS).sum(axis=0),
    )
