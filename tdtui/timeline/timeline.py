"""A run that can be wound in both directions. Going back restores a checkpoint and replays."""

import math
import time
from bisect import bisect_right
from collections.abc import Generator
from typing import NamedTuple

from tdtui.base.checks import InputError
from tdtui.learning.learner import Learner, Move, Stretch
from tdtui.learning.making import LONGEST_STRETCH, longest_stretch
from tdtui.timeline.checkpoints import Checkpoint, Checkpoints
from tdtui.timeline.run import Run, RunView
from tdtui.timeline.script import MAX_STEPS, Check, Script, Setup

SLICE = 0.002
"""Seconds of learning in one stretch. A key waits for no more, and a step back replays as much."""
FIRST_STRIDE = 16
"""Steps in a stretch, until their pace is known."""
_DICTATED_STRIDE = 32
BYTES_A_STRIDE = 1_000_000
"""Large checkpoints are taken less often, so that copying them never outweighs the learning."""
MOST_NOTED = 2000
"""The transitions whose updates a step's record lists."""
SPOT_CHECKS = 32
"""Of a journal's checksums, which may be one a step. Each covers all the steps before it."""

Job = Generator[None]
"""Long work, which yields every few milliseconds so that it can be paused or dropped."""


class _BeforeChange(NamedTuple):
    """The runs at a step that has a change, as they were before it."""

    runs: Checkpoint
    check: Check


def _agree(found: Check, expected: Check) -> bool:
    return len(found) == len(expected) and all(
        checksum == its_checksum and math.isclose(size, its_size, rel_tol=1e-9, abs_tol=1e-9)
        for (checksum, size), (its_checksum, its_size) in zip(found, expected, strict=True)
    )


class Timeline:
    """A change at step n comes after transition n, and checkpoints hold the state before it."""

    keeps_history = keeps_noise = True
    """Of the values and of the errors, for the screen's charts."""
    most_steps, seconds_a_stretch = MAX_STEPS, SLICE
    most_noted: int | None = MOST_NOTED

    def __init__(
        self,
        script: Script,
        keeps_episodes: bool = False,
        learner_kind: type[Learner] = Learner,
        checks_all: bool = False,
    ) -> None:
        self._checks_all = checks_all
        self.script, self._keeps_episodes, self._learner_kind = script, keeps_episodes, learner_kind
        self.mismatch: int | None = None
        """The first step at which the run was seen to differ from its journal."""
        self.version = 0
        """Goes up whenever the script's future changes."""
        self._start()

    def _start(self) -> None:
        self.setup = setup = self.script.setups[0]
        self.runs: list[Run] = []
        for settings in setup.learners:
            learner = self._learner_kind(
                setup.world,
                settings,
                keeps_noise=self.keeps_noise and "convergence" in settings.algorithm.views,
            )
            self.runs.append(
                Run(learner, keeps_history=self.keeps_history, keeps_episodes=self._keeps_episodes)
            )
        self._dictate()
        self.stride = FIRST_STRIDE
        """The steps that take about `seconds_a_stretch`."""
        self.checkpoints = Checkpoints()
        self.checkpoints.add(0, self._save())
        self._before_change: _BeforeChange | None = None
        self._stops: list[int] | None = None

    def _dictate(self) -> None:
        for index, run in enumerate(self.runs):
            run.learner.dictated = self.script.actions_of(index)

    @property
    def step(self) -> int:
        return self.runs[0].step

    @property
    def has_record(self) -> bool:
        return self.step == 0 or self.runs[0].record is not None

    def views(self) -> list[RunView]:
        return [run.view() for run in self.runs]

    def episode_ends(self, most: int) -> list[int]:
        """The steps at which some evenly spaced episodes end, as far as the run has been."""
        ends: list[int] = self.runs[0].curve.episode_ends(most).tolist()
        return ends

    def check(self) -> Check:
        if self._before_change is not None:
            return self._before_change.check
        return tuple(run.check() for run in self.runs)

    def _save(self) -> Checkpoint:
        return [run.save() for run in self.runs]

    def _saved_at(self, step: int) -> Checkpoint:
        return self.checkpoints[step]

    def keep_checkpoint(self) -> None:
        """Not after a change at this step, since the state before that is gone."""
        if self._before_change is None:
            self.checkpoints.add(self.step, self._save())

    def _load(self, runs: Checkpoint, setup: Setup) -> None:
        if setup != self.setup:
            self.setup, self.stride = setup, FIRST_STRIDE
        for run, saved, settings in zip(self.runs, runs, setup.learners, strict=True):
            run.load(saved, setup.world, settings)

    def _apply_change(self) -> None:
        """Bring in this step's change, always from the state before any change at this step."""
        if self.step and self.step in self.script.setups:
            records = [run.record for run in self.runs]
            if self._before_change is None:
                self._before_change = _BeforeChange(self._save(), self.check())
            else:
                self._load(self._before_change.runs, self.script.setup_before(self.step))
            self.setup, self.stride = self.script.setups[self.step], FIRST_STRIDE
            for run, record, settings in zip(self.runs, records, self.setup.learners, strict=True):
                leaves_wall = (self.step, settings) not in self.script.release_1_changes
                run.learner.change(self.setup.world, settings, leaves_wall)
                run.record = record

    def checkpoint_before(self, step: int) -> int:
        def usable(at: int) -> bool:
            pairs = zip(self.runs, self._saved_at(at), strict=True)
            return all(run.learner.can_load(saved.learner) for run, saved in pairs)

        return self.checkpoints.before(step, usable)

    def restore(self, checkpoint: int) -> None:
        self._load(self._saved_at(checkpoint), self.script.setup_before(checkpoint))
        self._before_change = None
        self._apply_change()

    def _next_stop(self) -> int:
        if self._stops is None:
            script = self.script
            moves = (step + after for step in (*script.moves, *script.detours) for after in (0, 1))
            spacing = 1 if self._checks_all else len(script.checks) // SPOT_CHECKS + 1
            checks = sorted(script.checks)[::-spacing]
            # The very last step is a single one, since no later one could give it a record.
            self._stops = sorted(
                {*script.setups, *checks, *moves, self.most_steps - 1, self.most_steps}
            )
        return self._stops[bisect_right(self._stops, self.step)]

    def _check_limit(self) -> None:
        if self.step >= self.most_steps:
            raise InputError(f"a run on the screen is limited to {self.most_steps:,} steps")

    def advance(
        self, count: int, episodes: int | None = None, noted_from: int = 0
    ) -> list[Stretch]:
        """One stretch of up to `count` steps, which stops once the first learner has ended `episodes`.

        Only a single step leaves a record.
        """
        self._check_limit()
        start = self.step
        first, *others = self.runs
        ahead = count if episodes is None else min(count, episodes - first.episodes)
        self._before_change = None
        if count > 1:  # Each driven move renews the stops, and they may be many.
            count = min(count, self._next_stop() - start)
        if count == 1:
            stretches = [
                run.step_once(self.script.move_of(index, start), self.most_noted, noted_from)
                for index, run in enumerate(self.runs)
            ]
        else:
            count = min(count, self.stride, *map(longest_stretch, self.setup.learners))
            started = time.perf_counter()
            stretches = [first.take(count, episodes, ahead)]
            stretches += [run.take(first.step - start, None, ahead) for run in others]
            self._keep_pace(self.step - start, time.perf_counter() - started)
        self._arrive()
        return stretches

    def _keep_pace(self, steps: int, seconds: float) -> None:
        fitting = int(steps * self.seconds_a_stretch / max(seconds, 1e-6))
        if seconds > self.seconds_a_stretch:
            self.stride = max(fitting, self.stride // 16, 8)
        else:
            self.stride = min(max(fitting, self.stride), 4 * self.stride, LONGEST_STRETCH)

    def _arrive(self) -> None:
        step = self.step
        self.script.reach(step)
        expected = self.script.checks.get(step)
        if expected is not None and self.mismatch is None and not _agree(self.check(), expected):
            self.mismatch = step
        latest = self.checkpoints.before(step + 1)
        # Dictated moves are replayed one by one, whatever the stride.
        stride = (
            min(self.stride, _DICTATED_STRIDE) if step - 1 in self.script.moves else self.stride
        )
        if step - latest >= stride * max(self.checkpoints.size(latest) / BYTES_A_STRIDE, 0.5):
            self.keep_checkpoint()
        self._apply_change()

    def travel(self, step: int) -> Job:
        """Go to `step`, and arrive with its record."""
        checkpoint, stepping_back = self.checkpoint_before(step), step == self.step - 1
        if not checkpoint <= self.step <= step or (self.step == step and not self.has_record):
            self.restore(checkpoint)
        # A step back from far leaves a checkpoint on its way, for the next ones.
        waypoint = step - max(self.stride // 8, 32) if stepping_back else -1
        while self.step < step:
            if self.step < waypoint:
                self.advance(waypoint - self.step)
            else:  # The last step is taken alone, so that it leaves a record.
                self.advance(max(step - self.step - 1, 1))
            if self.step == waypoint:
                self.keep_checkpoint()
            if step - self.step > 1:
                yield

    def run_to(self, step: int) -> Job:
        """Like `travel`, where no record is needed."""
        checkpoint = self.checkpoint_before(step + 1)
        if not checkpoint <= self.step <= step:
            self.restore(checkpoint)
        while self.step < step:
            self.advance(step - self.step)
            yield

    def seek(self, step: int) -> None:
        for _ in self.travel(step):
            pass

    def _copy_from(self, other: Timeline) -> None:
        self.checkpoints = other.checkpoints.copy()
        for run, source in zip(self.runs, other.runs, strict=True):
            run.copy_rows(source)

    def twin(self) -> Timeline:
        """Another timeline of the same run, at step 0, with the checkpoints so far."""
        twin = Timeline(self.script.copy())
        twin._copy_from(self)
        return twin

    def adopt(self, twin: Timeline, step: int) -> None:
        """Keep what a twin has learned up to `step`, so that going there is a jump."""
        self.script.reach(step)
        self.checkpoints.merge(twin.checkpoints, step)
        for run, source in zip(self.runs, twin.runs, strict=True):
            run.copy_rows(source)
            run.curve.forget_future()

    def _fork(self) -> Timeline | None:
        """If there is a future, give it to another timeline, and go on without it."""
        self.version, self._stops = self.version + 1, None
        if self.script.horizon == self.step:
            return None
        left = Timeline(self.script)
        left._copy_from(self)
        self.script = self.script.until(self.step)
        self._dictate()
        self.checkpoints.drop_after(self.step)
        for run in self.runs:
            run.curve.forget_future()
        return left

    def change(self, setup: Setup) -> Timeline | None:
        """Change settings or edit the map from this step on, keeping what was learned.

        In the past that starts a new future, and gives a timeline that keeps the old one.
        """
        for run in self.runs:
            restarts = run.learner.at.began == self.step and not run.settings.in_blocks(run.world)
            if not setup.world.active[run.state] and not restarts:
                who = (
                    "the sweep has come to"
                    if run.settings.algorithm.sweeps
                    else "the agent stands on"
                )
                raise InputError(f"{who} {run.world.states[run.state]}; step on first")
        left = self._fork()
        self.script.change(self.step, setup)
        if self.step == 0:
            self._start()
        else:
            self._apply_change()
        return left

    def drive(self, move: Move) -> Timeline | None:
        """Gives what `change` gives, unless this is the move that was made here before."""
        self._check_limit()
        left = None
        if self.script.moves.get(self.step) != move:
            left = self._fork()
            self.script.moves[self.step] = move
        self.advance(1)
        return left
