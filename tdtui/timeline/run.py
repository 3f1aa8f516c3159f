"""One learner, with all that is kept about it for display."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.base.checks import InputError
from tdtui.learning.agent import Now
from tdtui.learning.beliefs import Beliefs
from tdtui.learning.learner import Learner, Move, Saved, Stretch
from tdtui.learning.lines_run import Progress
from tdtui.learning.log import RECENT_DELTAS
from tdtui.learning.loop import LAST_STEP
from tdtui.learning.making import LONGEST_STRETCH, endless_after
from tdtui.learning.records import StepRecord
from tdtui.learning.settings import Settings
from tdtui.timeline.curve import Curve, CurveEnd, CurveView
from tdtui.timeline.series import Series
from tdtui.worlds.world import World

SHOWN_DELTAS = 200
FIRST_STRETCH = 512
"""Steps. Once the rule is compiled, stretches double from it."""
_FEW_STATES = 200
"""Such a world's values are sampled often, and from inside the loop."""


class EndlessEpisode(InputError):
    """The run stands where it stopped, with all that it has learned."""

    def __init__(self, episode: int, steps: int) -> None:
        self.what = f"episode {episode:,} has not ended in {steps:,} steps"
        super().__init__(
            f"{self.what}, and may never; cut episodes off with --max-steps, "
            "or run for a number of --steps"
        )


def next_sample(step: int, states: int) -> int:
    """When the values are next kept for the history: every step at first, then ever less often."""
    spacing = 1 << max(0, step.bit_length() - (6 if states <= _FEW_STATES else 3))
    return (step // spacing + 1) * spacing


@dataclass(frozen=True, eq=False)
class RunView:
    """A run at one step, as the renderers see it."""

    world: World
    settings: Settings
    step: int
    agent: int
    """Where it stands. In dynamic programming, the state that was backed up last."""
    table: Floats
    """Shape (states, actions); V has one action."""
    tables: Floats
    """`table`, and then any that it is the mean of."""
    beliefs: Beliefs | None
    """Of a learner that plans."""
    policy: Floats
    """π(a|s), in dynamic programming."""
    visits: Ints
    last_delta: Floats
    deltas: Floats
    record: StepRecord | None
    curve: CurveView
    every_episode: Floats | None
    """Rows like those of `latest`, if the run was told to keep them all."""
    history: Floats
    """A row for each sampled step: the step, the total noise so far, and every state's value."""
    noise: float
    alpha_sums: Floats
    """Σα and Σα² for each state."""
    now: Now
    cut_offs: int
    diverged: bool

    @cached_property
    def values(self) -> Floats:
        """V(s), or max Q(s, ·)."""
        values: Floats = self.table.max(axis=1)
        return values

    @property
    def history_steps(self) -> Floats:
        return self.history[:, 0]

    @property
    def history_noise(self) -> Floats:
        return self.history[:, 1]

    @property
    def history_values(self) -> Floats:
        """A column for each state."""
        return self.history[:, 2:]

    @property
    def learned(self) -> Floats:
        """Q, or V with a single axis."""
        return self.table if self.settings.algorithm.control else self.values

    def part_way(self, progress: Progress) -> RunView:
        """As it stood at one line of its last step."""
        whole, record = progress.record, progress.so_far
        if record is whole:
            return self
        view = replace(self, table=record.after, policy=record.policy_after, record=record)
        if record.transition is None and (taken := whole.transition) is not None:
            visits = self.visits.copy()
            visits[taken.state, taken.action] -= 1
            view = replace(view, agent=taken.state, visits=visits)
        if len(record.updates) < len(whole.updates):
            made, last_delta = record.updates.changes, whole.last_delta_before.copy()
            last_delta[made["state"]] = made["delta"]
            deltas = self.deltas[: len(made) - len(whole.updates.owners)]
            view = replace(view, last_delta=last_delta, deltas=deltas)
        return view

    @property
    def last_active_state(self) -> int:
        """The agent's or, if that is terminal, the one that it came from."""
        taken = self.record.transition if self.record else None
        return taken.state if taken is not None and taken.terminated else self.agent

    @property
    def episodes(self) -> int:
        """How many have ended."""
        return self.curve.end.episodes

    @property
    def latest(self) -> Floats:
        """A row for each of the last episodes: its last step, its return, and the RMS error after it.

        A sweep has its largest change in place of a return.
        """
        return self.curve.end.latest[1:]

    @property
    def latest_lengths(self) -> Ints:
        return np.diff(self.curve.end.latest[:, LAST_STEP]).astype(np.intp)

    @property
    def episode(self) -> int:
        """Episodes count from 1, and advance with the next one's first transition."""
        just_ended = self.episodes > 0 and self.latest[-1, LAST_STEP] == self.step
        return self.episodes if just_ended else self.episodes + 1


class SavedRun(NamedTuple):
    learner: Saved
    curve: CurveEnd
    history: int
    checksum: int

    @property
    def size(self) -> int:
        return self.learner.agent.size + self.curve.latest.nbytes + 600


class Run:
    """With `keeps_history` its values are sampled over time, for the screen's charts."""

    def __init__(
        self, learner: Learner, *, keeps_history: bool = False, keeps_episodes: bool = False
    ) -> None:
        self.learner = learner
        self.curve = Curve()
        self.record: StepRecord | None = None
        self.checksum = 0
        """Of the states, actions and outcomes so far, which are the same on every machine."""
        self._every_episode = Series(3) if keeps_episodes else None
        self._keeps_history = keeps_history
        self._history = Series(2 + len(self.world.states))
        self._sample_history()

    @property
    def world(self) -> World:
        return self.learner.world

    @property
    def settings(self) -> Settings:
        return self.learner.settings

    @property
    def step(self) -> int:
        return int(self.learner.at.step)

    @property
    def state(self) -> int:
        """Where the next step starts."""
        return int(self.learner.at.state)

    @property
    def episodes(self) -> int:
        return int(self.learner.at.episodes)

    @property
    def table(self) -> Floats:
        return self.learner.table

    @property
    def deltas(self) -> Floats:
        """The latest, oldest first."""
        log = self.learner.log
        count = log.tally.targets
        return log.deltas.take(np.arange(max(count - SHOWN_DELTAS, 0), count) % RECENT_DELTAS)

    def _blank_samples(self, count: int) -> Floats:
        """A row for each sample that falls due before the last of the next `count` steps."""
        steps, step, stop = [], self.step, self.step + count
        while self._keeps_history and (step := next_sample(step, len(self.world.states))) < stop:
            steps.append(step)
        samples = np.empty((len(steps), self._history.columns))
        samples[:, 0] = steps
        return samples

    def _sample_history(self) -> None:
        row = np.concatenate(
            ([self.step, self.learner.log.tally.noise], np.asfortranarray(self.table).max(axis=1))
        )
        self._history.write(self._history.length, row[None])

    def _note(self, stretch: Stretch) -> None:
        outcomes = np.ascontiguousarray(stretch.taken["outcome"], "<i4")
        self.checksum = zlib.crc32(outcomes.data, self.checksum)
        if len(stretch.ended):
            if self._every_episode is not None:
                self._every_episode.write(self.curve.end.episodes, stretch.ended)
            self.curve.add(stretch.ended)
        if self._keeps_history and next_sample(self.step - 1, len(self.world.states)) == self.step:
            self._sample_history()

    def take(self, count: int, episodes: int | None = None, steps_ahead: float = 0) -> Stretch:
        """One stretch of at most `count` steps, which stops early once `episodes` have ended."""
        self.record = None
        count, states = min(count, LONGEST_STRETCH), len(self.world.states)
        if self._keeps_history and states > _FEW_STATES:
            count = min(count, next_sample(self.step, states) - self.step)
        samples = self._blank_samples(count)
        stretch = self.learner.advance(count, episodes, None, steps_ahead, samples)
        if len(samples):
            self._history.write(self._history.length, samples[samples[:, 0] < self.step])
        self._note(stretch)
        return stretch

    def step_once(
        self, move: Move | None = None, most_noted: int | None = None, noted_from: int = 0
    ) -> Stretch:
        """Take one step, and keep its record."""
        stretch, self.record = self.learner.step(move, most_noted, noted_from)
        self._note(stretch)
        return stretch

    def check_ends(self) -> None:
        may_go_on = self.settings.max_steps is None and not self.settings.algorithm.sweeps
        if may_go_on and not self.world.continuing and not self.world.can_end:
            raise InputError(f"{self.world.warning} Use --steps or --max-steps")

    def _next_count(self, count: int) -> int:
        """Interpreted stretches stay short, so that machine code takes over as soon as it is ready."""
        return min(2 * count, LONGEST_STRETCH) if self.learner.is_compiled else FIRST_STRETCH

    def to_step(self, step: int) -> Iterator[Stretch]:
        count = FIRST_STRETCH
        while (left := step - self.step) > 0:
            yield self.take(min(count, left), steps_ahead=left)
            count = self._next_count(count)

    def patience(self) -> int:
        """The steps that may be taken before it asks again. It refuses to wait for ever for an end."""
        if self.settings.cut_off:
            return LONGEST_STRETCH
        at, longest = self.learner.at, 5 * endless_after(self.world)
        if (room := int(at.began + longest - at.step)) <= 0:
            raise EndlessEpisode(self.episodes + 1, longest)
        return room

    def to_episode(self, episodes: int) -> Iterator[Stretch]:
        count = FIRST_STRETCH
        while (left := episodes - self.episodes) > 0:
            yield self.take(min(count, self.patience()), episodes, steps_ahead=left)
            count = self._next_count(count)

    def view(self) -> RunView:
        record, log = self.record, self.learner.log
        last = record.transition if record else None
        agent = last.next_state if last and last.over else self.state
        if record and not last:
            agent = int(record.updates.changes["state"][0])
        return RunView(
            self.world,
            self.settings,
            self.step,
            agent=agent,
            # With each action's column contiguous, maxima and sums across actions are quick.
            table=np.array(self.table, order="F"),
            tables=self.learner.agent.tables.copy(),
            beliefs=Beliefs.of(self.learner.agent, self.world)
            if self.settings.algorithm.plans
            else None,
            policy=self.learner.agent.policy.copy(),
            visits=np.array(log.visits, order="F"),
            last_delta=log.last_delta.copy(),
            deltas=self.deltas,
            record=record,
            curve=self.curve.view(),
            every_episode=None if self._every_episode is None else self._every_episode.rows,
            history=self._history.rows,
            noise=log.tally.noise,
            alpha_sums=log.alpha_sums.copy(),
            now=Now.from_buffer_copy(self.learner.agent.now),
            cut_offs=self.learner.at.cut_offs,
            diverged=self.learner.diverged,
        )

    def check(self) -> tuple[int, float]:
        """What a replay must agree on: the trajectory exactly, and the values to rounding."""
        sizes = np.abs(self.table[self.table > -np.inf])
        return self.checksum, 0.0 if self.learner.diverged else float(sizes.sum())

    def save(self) -> SavedRun:
        return SavedRun(self.learner.save(), self.curve.end, self._history.length, self.checksum)

    def copy_rows(self, other: Run) -> None:
        """Make ready to load what `other` has saved."""
        self.curve.copy_rows(other.curve)
        self._history.copy_rows(other._history)

    def load(self, saved: SavedRun, world: World, settings: Settings) -> None:
        self.learner.load(saved.learner, world, settings)
        self.curve.go_to(saved.curve)
        self._history.resize(saved.history)
        if self._every_episode is not None:
            self._every_episode.resize(saved.curve.episodes)
        self.checksum, self.record = saved.checksum, None
