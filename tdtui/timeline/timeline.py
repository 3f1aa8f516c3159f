"""A run that can be wound in both directions. Going back restores a checkpoint and replays."""

import math
from bisect import bisect_right
from collections.abc import Iterator

from tdtui.base.arrays import Saved
from tdtui.base.checks import InputError
from tdtui.learning.driver import Move
from tdtui.timeline.checkpoints import Checkpoints
from tdtui.timeline.run import Run, RunView
from tdtui.timeline.script import MAX_NOTE, MAX_STEPS, Check, Script, Setup

STRIDE = 128
"""Steps between checkpoints, and so the most that a step back replays."""
CRUMB, CRUMB_BYTES = 16, 4_000_000
"""A step back leaves checkpoints this close on its way, if they are small, for the next ones."""
BYTES_A_STEP = 8_000
"""Large checkpoints are taken less often, so that copying them never outweighs the learning."""

Job = Iterator[None]
"""Long work, which yields every few milliseconds so that it can be paused or dropped."""


class Witness:
    """Is told of all that happens to a timeline. This one does nothing about it."""

    def changed(self, step: int, setup: Setup, earlier: Setup) -> None: ...
    def moved(self, step: int, move: Move) -> None: ...
    def marked(self, step: int, note: str | None) -> None: ...
    def forked(self, step: int) -> None: ...
    def saved(self, step: int, runs: list[Saved]) -> None: ...


def _agree(found: Check, expected: Check) -> bool:
    return len(found) == len(expected) and all(
        a[0] == b[0] and math.isclose(a[1], b[1], rel_tol=1e-9, abs_tol=1e-9)
        for a, b in zip(found, expected, strict=True)
    )


class Timeline:
    """A change at step n comes after transition n, and checkpoints hold the state before it."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.witness = Witness()
        self.mismatch: int | None = None
        """The first step at which the run was seen to differ from its journal."""
        self.version = 0
        """Goes up whenever the script's future changes."""
        self._start()

    def _start(self) -> None:
        self.setup = setup = self.script.setups[0]
        self.runs = [Run(setup.world, settings, self.script.initial) for settings in setup.learners]
        self.checkpoints = Checkpoints()
        self.checkpoints.add(0, self._save())
        self._unchanged: tuple[list[Saved], Check] | None = None
        self._stops: list[int] | None = None

    @property
    def step(self) -> int:
        return self.runs[0].step

    @property
    def has_record(self) -> bool:
        return self.step == 0 or self.runs[0].record is not None

    def views(self) -> list[RunView]:
        return [run.view() for run in self.runs]

    def check(self) -> Check:
        return self._unchanged[1] if self._unchanged else tuple(run.check() for run in self.runs)

    def _save(self) -> list[Saved]:
        return [run.save() for run in self.runs]

    def _load(self, runs: list[Saved], setup: Setup) -> None:
        self.setup = setup
        for run, saved, settings in zip(self.runs, runs, setup.learners, strict=True):
            run.load(saved, setup.world, settings)

    def _apply_change(self) -> None:
        """Bring in this step's change, always from the state before any change at this step."""
        if self.step and self.step in self.script.setups:
            self._unchanged = self._unchanged or (self._save(), self.check())
            records = [run.record for run in self.runs]
            self._load(self._unchanged[0], self.script.setups[self.step])
            for run, record in zip(self.runs, records, strict=True):
                run.record = record
                if self.setup.world is not self.script.setup_before(self.step).world:
                    run.driver.follow_edit()

    def restore(self, checkpoint: int) -> None:
        self._load(self.checkpoints[checkpoint], self.script.setup_before(checkpoint))
        self._unchanged = None
        self._apply_change()

    def _next_stop(self) -> int:
        if self._stops is None:
            script = self.script
            moves = (step + after for step in script.moves for after in (0, 1))
            self._stops = sorted({*script.setups, *script.checks, *moves, MAX_STEPS})
        stop = self._stops[bisect_right(self._stops, self.step)]
        return min(stop, (self.step // STRIDE + 1) * STRIDE)

    def advance(self, count: int, episodes: int | None = None) -> None:
        """Take up to `count` steps. Only a single step, or an episode's last, leaves a record."""
        if self.step >= MAX_STEPS:
            raise InputError(f"a run on the screen is limited to {MAX_STEPS:,} steps")
        first, start = self.runs[0], self.step
        count = min(count, self._next_stop() - start)
        self._unchanged = None
        if count == 1:
            for run in self.runs:
                run.step_once(self.script.moves.get(start))
        else:
            saved = first.save() if episodes is not None else None
            first.advance(count, episodes)
            count = first.step - start
            if saved is not None and first.episodes == episodes:
                first.load(saved, first.world, first.settings)
                for run in self.runs:
                    run.advance(count - 1)
                    run.step_once()
            else:
                for run in self.runs[1:]:
                    run.advance(count)
        self._arrive()

    def _arrive(self) -> None:
        step = self.step
        self.script.horizon = max(self.script.horizon, step)
        expected = self.script.checks.get(step)
        if expected is not None and self.mismatch is None and not _agree(self.check(), expected):
            self.mismatch = step
        if step % STRIDE == 0:
            latest = self.checkpoints.before(step + 1)
            if (step - latest) * BYTES_A_STEP >= self.checkpoints.size(latest):
                self.checkpoints.add(step, self._save())
            if self.checkpoints.before(step + 1) == step:
                self.witness.saved(step, self.checkpoints[step])
        self._apply_change()

    def travel(self, step: int) -> Job:
        """Go to `step`, and arrive with its record."""
        checkpoint, stepping_back = self.checkpoints.before(step), step == self.step - 1
        if not checkpoint <= self.step <= step or (self.step == step and not self.has_record):
            self.restore(checkpoint)
        crumbs = stepping_back and self.checkpoints.size(checkpoint) <= CRUMB_BYTES
        while self.step < step:
            near = crumbs and step - self.step <= STRIDE
            count = max(step - self.step - 1, 1)
            self.advance(min(count, CRUMB - self.step % CRUMB) if near else count)
            # At a change, the state before it is gone by now.
            if near and self.step % CRUMB == 0 and self.step not in self.script.setups:
                self.checkpoints.add(self.step, self._save())
            if step - self.step > STRIDE // 2:
                yield

    def seek(self, step: int) -> None:
        for _ in self.travel(step):
            pass

    def _fork(self) -> None:
        if self.script.horizon > self.step:
            self.script.fork(self.step)
            self.checkpoints.drop_after(self.step)
            self.witness.forked(self.step)
            self._stops = None
        self.version += 1

    def change(self, setup: Setup) -> None:
        """Change settings or edit the map from this step on, keeping what was learned."""
        for run in self.runs:
            state, between_episodes = run.driver.state[0], run.driver.began[0] == self.step
            if not setup.world.active[state] and (not between_episodes or run.driver.in_blocks):
                raise InputError(f"the agent stands on {run.world.states[state]}; step on first")
        self._fork()
        self.witness.changed(self.step, setup, self.setup)
        self.script.setups[self.step] = setup
        self._stops = None
        if self.step == 0:
            self.script.checks.clear()
            self._start()
        else:
            self._apply_change()

    def drive(self, move: Move) -> None:
        if self.script.moves.get(self.step) != move:
            self._fork()
            self.script.moves[self.step] = move
            self._stops = None
            self.witness.moved(self.step, move)
        self.advance(1)

    def mark(self, note: str | None) -> None:
        """Bookmark this step or, with None, remove its bookmark."""
        if note is None:
            self.script.marks.pop(self.step, None)
        else:
            self.script.marks[self.step] = note = note[:MAX_NOTE]
        self.witness.marked(self.step, note)
