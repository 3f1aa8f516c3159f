"""One learner, with all that is kept about it for display."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdtui.base.arrays import Floats, Ints, Saved
from tdtui.base.checks import InputError
from tdtui.exact.model import model_of
from tdtui.learning.credit.traces import Traces
from tdtui.learning.driver import Driver, Move, Stretch, endless_after
from tdtui.learning.lanes import Lanes
from tdtui.learning.ledger import close_episodes
from tdtui.learning.noise import td_noise
from tdtui.learning.records import StepRecord
from tdtui.learning.reference import has_diverged, question_of, reference, rms_error
from tdtui.learning.settings import Settings
from tdtui.learning.table import Updates
from tdtui.timeline.series import Series
from tdtui.worlds.world import World

RECENT_DELTAS = 200
STRETCH = 1024


def next_sample(step: int, states: int) -> int:
    """When the values are next kept for the history: every step at first, then ever less often."""
    spacing = 1 << max(0, step.bit_length() - (6 if states <= 200 else 3))
    return (step // spacing + 1) * spacing


@dataclass(frozen=True, eq=False)
class RunView:
    """A run at one step, as the renderers see it."""

    world: World
    settings: Settings
    step: int
    agent: int
    table: Floats
    """Shape (states, actions); V has one action."""
    visits: Ints
    last_delta: Floats
    deltas: Floats
    record: StepRecord | None
    episodes: Floats
    """A row for each ended episode: its last step, its return, and the RMS error after it."""
    history: Floats
    """A row for each sampled step: the step, the total noise so far, and every state's value."""
    noise: float
    alpha_sums: Floats
    """Σα and Σα² for each state."""
    cut_offs: int
    diverged: bool

    @cached_property
    def values(self) -> Floats:
        """V(s), or max Q(s, ·)."""
        values: Floats = self.table.max(axis=1)
        return values

    @property
    def episode(self) -> int:
        """Episodes count from 1, and advance with the next one's first transition."""
        just_ended = len(self.episodes) and self.episodes[-1, 0] == self.step
        return len(self.episodes) + (not just_ended)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.episodes[:, 0], prepend=0).astype(np.intp)


class Run:
    def __init__(self, world: World, settings: Settings, initial: Floats | None = None) -> None:
        self._connect(world, settings)
        if initial is not None:
            self.driver.learner.table.fill(initial.T[:, :, None])
        states = len(world.states)
        self.series = {"episodes": Series(3), "history": Series(2 + states)}
        self.visits = np.zeros(world.allowed.shape, dtype=np.uint32, order="F")
        self.last_delta = np.full(states, np.nan)
        self.deltas: Floats = np.zeros(0)
        self.alpha_sums = np.zeros((2, states if settings.algo == "td0" else 0))
        self.noise = np.zeros(1)
        self.return_so_far: Floats = np.zeros(1)
        self.checksum = np.zeros(1, dtype=np.uint32)
        """Of the states, actions and outcomes so far, which are the same on every machine."""
        self.cut_offs = np.zeros(1, dtype=np.intp)
        self.diverged = np.zeros(1, dtype=bool)
        self.record: StepRecord | None = None
        self.largest_delta = 0.0
        """Since it was last set to 0."""
        self._sample_history()

    def _connect(self, world: World, settings: Settings) -> None:
        self.world, self.settings = world, settings
        self.driver = Driver(world, Lanes([settings]))
        self._log: list[Updates] = []
        self._errors: list[float] = []
        self.driver.learner.table.log = self._log
        if settings.can_diverge or not settings.algorithm.control:
            self.driver.learner.on_episode = self._score_episode

    @property
    def step(self) -> int:
        return self.driver.step

    @property
    def episodes(self) -> int:
        return self.series["episodes"].length

    @property
    def table(self) -> Floats:
        """Each action's column is contiguous. Copies keep that, so sums across actions are quick."""
        return self.driver.learner.table.values[:, :, 0].T

    def _has_diverged(self) -> bool:
        if not self.settings.can_diverge:
            return False
        table = self.driver.learner.table
        return has_diverged(self.world, self.settings, np.where(table.allowed, table.values, 0))

    @property
    def is_diverged(self) -> bool:
        return bool(self.diverged[0]) or self._has_diverged()

    def _score_episode(self, _: Ints) -> None:
        self.diverged[0] = self.is_diverged
        if not self.settings.algorithm.control:
            scored, truth = self.world.scored, reference(self.world, self.settings).v
            self._errors.append(float(rms_error(self.table[scored], truth[scored, None])[0]))

    def _sample_history(self) -> None:
        row = np.concatenate(([self.step], self.noise, self.table.max(axis=1)))
        self.series["history"].write(self.series["history"].length, row[None])

    def take(self, count: int, episodes: int | None = None, move: Move | None = None) -> Stretch:
        """One stretch of at most `count` steps."""
        sample_at = next_sample(self.step, len(self.world.states))
        before = self.table[:, 0].copy() if self.alpha_sums.size else None
        self._log.clear()
        self.record = None
        stretch = self.driver.advance(min(count, sample_at - self.step), episodes, move)
        with np.errstate(all="ignore"):
            self._note_transitions(stretch)
            self._note_updates(stretch, before)
        if self.step == sample_at:
            self._sample_history()
        return stretch

    def _note_transitions(self, stretch: Stretch) -> None:
        taken = stretch.transitions
        np.add.at(self.visits, (taken.state[:, 0], taken.action[:, 0]), np.uint32(1))
        outcomes = np.concatenate(stretch.outcomes).astype("<i4")
        self.checksum[0] = zlib.crc32(outcomes.tobytes(), int(self.checksum[0]))
        ended, self.return_so_far = close_episodes(taken.reward, stretch.closes, self.return_so_far)
        if len(ended.row):
            rows = np.full((len(ended.row), 3), np.nan)
            rows[:, 0], rows[:, 1] = self.step - len(outcomes) + ended.row + 1, ended.total
            rows[: len(self._errors), 2] = self._errors
            self.series["episodes"].write(self.episodes, rows)
            self._errors.clear()
            self.cut_offs += np.count_nonzero(taken.onward[taken.over] != self.world.end)

    def _note_updates(self, stretch: Stretch, before: Floats | None) -> None:
        if not self._log:
            return
        cells = np.concatenate([update.cell for update in self._log])
        deltas = np.concatenate([update.delta for update in self._log])
        if self.settings.visits == "first":
            made = np.concatenate([update.alpha for update in self._log]) > 0
            cells, deltas = cells[made], deltas[made]
        self.last_delta[cells % len(self.last_delta)] = deltas
        self.deltas = np.concatenate((self.deltas, deltas))[-RECENT_DELTAS:]
        self.largest_delta = max(self.largest_delta, float(np.abs(deltas).max()))
        if before is not None and not self.settings.summed:
            updates = Updates.joined(self._log)
            np.add.at(self.alpha_sums[0], cells, updates.alpha)
            np.add.at(self.alpha_sums[1], cells, updates.alpha * updates.alpha)
            if not (self.settings.applies("epsilon") and self.settings.epsilon.power):
                noise = td_noise(model_of(question_of(self.world, self.settings)), before, updates)
                self.noise = np.concatenate((self.noise, noise)).cumsum()[-1:].copy()

    def advance(self, count: int, episodes: int | None = None) -> None:
        """Take `count` steps, or fewer once `episodes` have ended."""
        target = self.step + count
        while self.step < target and (episodes is None or self.episodes < episodes):
            self.take(target - self.step, episodes)

    def check_ends(self) -> None:
        if self.settings.max_steps is None and not self.world.continuing and self.world.warning:
            raise InputError(f"{self.world.warning} Use --steps or --max-steps")

    def stretches(self, steps: int | None = None, episodes: int | None = None) -> Iterator[Stretch]:
        """Learn until there have been `steps`, or `episodes` have ended; refuse to wait for ever."""
        unbounded = steps is None and self.settings.max_steps is None
        while (steps is None or self.step < steps) and (
            episodes is None or self.episodes < episodes
        ):
            yield self.take(min(STRETCH, (steps or self.step + STRETCH) - self.step), episodes)
            if unbounded and self.step - self.driver.began[0] > (
                limit := 5 * endless_after(self.world)
            ):
                raise InputError(
                    f"episode {self.episodes + 1:,} has not ended in {limit:,} steps, and may never; "
                    "cut episodes off with --max-steps, or run for a number of --steps"
                )

    def step_once(self, move: Move | None = None) -> StepRecord:
        """Take one step, and keep its record."""
        learner = self.driver.learner
        if move is not None and move.state is None:
            # In a comparison, this learner's agent may stand where the action is not allowed.
            allowed = self.world.allowed[self.driver.state[0]]
            move = move if allowed[move.action] else Move(int(allowed.argmax()))
        before, owed = np.copy(self.table), learner.tape.length - int(learner.tape.owed[0])
        epsilon = self.settings.epsilon.at(self.episodes + 1)
        stretch = self.take(1, move=move)
        end = learner.tape.length
        traced = learner if isinstance(learner, Traces) and self._log else None
        self.record = StepRecord(
            self.world,
            self.settings,
            outcome=int(stretch.outcomes[0][0]),
            explored=move is None and bool(self.driver.explored[0]),
            driven=move is not None,
            epsilon=epsilon,
            pending=learner.tape.rows.part((slice(end - owed - 1, end), 0)),
            updates=Updates.joined(self._log),
            before=before,
            after=np.copy(self.table),
            spread=traced.spread() if traced else None,
            traces_cut=bool(traced and traced.cleared[0] and not stretch.transitions.over[0, 0]),
        )
        return self.record

    def view(self) -> RunView:
        record = self.record
        return RunView(
            self.world,
            self.settings,
            self.step,
            agent=record.next_state if record and record.over else int(self.driver.state[0]),
            table=np.copy(self.table),
            visits=self.visits.astype(np.intp),
            last_delta=self.last_delta.copy(),
            deltas=self.deltas,
            record=record,
            episodes=self.series["episodes"].rows,
            history=self.series["history"].rows,
            noise=float(self.noise[0]),
            alpha_sums=self.alpha_sums.copy(),
            cut_offs=int(self.cut_offs[0]),
            diverged=self.is_diverged,
        )

    def check(self) -> tuple[int, float]:
        """What a replay must agree on: the trajectory exactly, and the values to rounding."""
        sizes = np.abs(self.table[self.table > -np.inf])
        return int(self.checksum[0]), 0.0 if self.is_diverged else float(sizes.sum())

    _OWN = (
        *("visits", "last_delta", "deltas", "alpha_sums"),
        *("noise", "return_so_far", "checksum", "cut_offs", "diverged"),
    )

    def save(self) -> Saved:
        lengths = np.array([series.length for series in self.series.values()])
        own = {name: np.copy(getattr(self, name)) for name in self._OWN}
        return self.driver.save() | own | {"series": lengths}

    def load(self, saved: Saved, world: World, settings: Settings) -> None:
        if world is not self.world or settings != self.settings:
            self._connect(world, settings)
        self.driver.load(saved)
        for name in self._OWN:
            setattr(self, name, np.copy(saved[name]))
        for series, length in zip(self.series.values(), saved["series"].tolist(), strict=True):
            series.resize(length)
        self.record = None
