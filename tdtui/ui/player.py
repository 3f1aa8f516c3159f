"""Moving along the timeline in slices of a few milliseconds, between which keys are read."""

import time
from collections.abc import Callable

from tdtui.timeline.episodes import to_episode_end
from tdtui.timeline.script import MAX_STEPS
from tdtui.timeline.sitting import Sitting
from tdtui.timeline.timeline import SLICE, Job, Timeline

SPEEDS = (1, 2, 5, 10, 20, 50, 200, 1000, 2000, 5000, 20_000, 100_000, 500_000, None)
"""Steps a second; None is flat out."""
TYPED_AHEAD = 0.4


class Player:
    def __init__(self, sitting: Sitting, clock: Callable[[], float] = time.monotonic) -> None:
        self._sitting, self._clock = sitting, clock
        self.speed = SPEEDS.index(5)
        self.playing = False
        self._due = self._jumped_at = 0.0
        self._job: Job | None = None
        self._catch_up: tuple[Job | None, bool] = None, False
        self._goal: tuple[str, int] = ("", 0)
        self.progress = ""
        """What a jump has to say of how far it has come."""
        self._stop_at: tuple[int, Callable[[], None]] | None = None

    @property
    def _timeline(self) -> Timeline:
        return self._sitting.timeline

    @property
    def busy(self) -> bool:
        """Whether a jump, or single steps that were asked for, are still under way."""
        return self._job is not None

    @property
    def jumping(self) -> bool:
        return self._job is not None and self._goal[0] != "nudge"

    @property
    def catching_up(self) -> bool:
        """Whether it is on the way to where a branch stands, or a scene opens."""
        return self._job is not None and self._job is self._catch_up[0]

    @property
    def opening(self) -> bool:
        return self.catching_up and self._catch_up[1]

    @property
    def position(self) -> int:
        """Where the run stands. On the way back to a step that it has reached before, that step."""
        kind, goal = self._goal
        known = kind in ("step", "nudge") and goal <= self._timeline.script.horizon
        return goal if self.busy and known else self._timeline.step

    @property
    def heading_for(self) -> int:
        """Like `position`, but single steps count as taken, new ones too."""
        return self._heading_for("nudge", self.position)

    @property
    def just_jumped(self) -> bool:
        """Whether a key that comes now was typed for after the jump, rather than to stop it."""
        return self.jumping and self._clock() - self._jumped_at < TYPED_AHEAD

    @property
    def about_to_ask(self) -> bool:
        """Whether a key that comes now is the start of an answer."""
        return self.just_jumped and self._goal[0] == "question"

    @property
    def speed_name(self) -> str:
        rate = SPEEDS[self.speed]
        return "flat out" if rate is None else f"{rate // 1000}k/s" if rate > 5000 else f"{rate}/s"

    @property
    def status(self) -> str:
        kind, goal = self._goal
        if self.jumping and goal:
            return f"to {goal:,}…" if kind == "step" else f"to ep {goal:,}…"
        if self.jumping:
            return self.progress or "seeking…"
        return f"playing {self.speed_name}" if self.playing else "paused"

    def go(self, job: Job, kind: str = "", goal: int = 0) -> None:
        self.drop()
        self._job, self._goal, self._jumped_at = job, (kind, goal), self._clock()

    def play_to(self, step: int, arrive: Callable[[], None]) -> None:
        self.playing, self._due, self._stop_at = True, self._clock(), (step, arrive)

    def to_step(self, step: int) -> None:
        self.go(self._timeline.travel(step), "step", step)

    def to_episode(self, episode: int) -> None:
        self.go(to_episode_end(self._timeline, episode), "episode", episode)

    def catch_up(self, step: int, episode: int = 0, opening: bool = False) -> None:
        if episode:
            self.to_episode(episode)
        else:
            self.to_step(step)
        self._catch_up = self._job, opening

    def catch_up_by(self, job: Job, step: int) -> None:
        self.go(job, "step", step)
        self._catch_up = job, False

    def _heading_for(self, kind: str, otherwise: int) -> int:
        """Keys that come faster than they can be carried out add up."""
        return self._goal[1] if self._job is not None and self._goal[0] == kind else otherwise

    def nudge(self, steps: int) -> None:
        goal = max(self._heading_for("nudge", self._timeline.step) + steps, 0)
        self.go(self._timeline.travel(goal), "nudge", goal)

    def skip(self, episodes: int) -> None:
        self.to_episode(
            max(self._heading_for("episode", self._timeline.runs[0].episodes) + episodes, 0)
        )

    def halt(self) -> None:
        """End a jump where it is. Single steps were asked for one by one, and are finished."""
        job, self._job = self._job, None
        if job is not None and self._goal[0] == "nudge":
            for _ in job:
                pass
        elif job is not None:
            job.close()
        if self._stop_at is not None:
            self.drop()  # After a change, that step may no longer be the one to stop at.
        self.show()

    def stop(self) -> None:
        self.playing = False
        self.halt()

    def pause(self) -> None:
        """Like `stop`, but catching up goes on."""
        if not self.catching_up:
            self.stop()

    def drop(self) -> None:
        """Stop at once, for a timeline that is being left."""
        if self._job is not None:
            self._job.close()
        self.playing, self._job, self._stop_at, self.progress = False, None, None, ""

    def toggle(self) -> None:
        was_moving = self.playing or self.jumping
        self.stop()
        self.playing, self._due = not was_moving, self._clock()

    def change_speed(self, by: int) -> None:
        self.speed = min(max(self.speed + by, 0), len(SPEEDS) - 1)
        self._due = min(self._due, self._clock() + 1 / (SPEEDS[self.speed] or 1e9))

    def show(self) -> None:
        """Make sure that the step on show has a record. Only the steps that are shown get one."""
        if not self._timeline.has_record:
            self._timeline.advance(1)

    def delay(self) -> float | None:
        """Seconds until there is work to do; None at rest."""
        if self._job is not None:
            return 0
        return max(self._due - self._clock(), 0) if self.playing else None

    def work(self, budget: float = SLICE) -> None:
        started = self._clock()
        try:
            if self._job is not None:
                for _ in self._job:
                    if self._clock() - started >= budget:
                        return
                self._job = None
            elif self.playing and started >= self._due:
                self._play(started)
        except Exception:
            self.drop()
            raise

    def _play(self, now: float) -> None:
        timeline, speed, end = self._timeline, SPEEDS[self.speed], self._sitting.replay_end
        origin, count = timeline.step, MAX_STEPS
        if self._stop_at is not None:
            end = self._stop_at[0]
        if speed is not None:
            self._due = max(self._due, now - 0.1)
            count = int((now - self._due) * speed) + 1
        if end is not None and origin < end:
            count = max(min(count, end - origin - 1), 1)
        timeline.advance(count)
        # A frame would take the last step by itself, and play would not notice that it is there.
        if speed is not None or timeline.step + 1 == end:
            self.show()
        if speed is not None:
            self._due += (timeline.step - origin) / speed
        self.playing = timeline.step != end
        if self._stop_at is not None and not self.playing:
            (_, arrive), self._stop_at = self._stop_at, None
            arrive()
