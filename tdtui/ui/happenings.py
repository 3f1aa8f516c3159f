"""Saying what a run has just come to: a bookmark, a change, divergence, a bad checksum."""

from typing import NamedTuple

from tdtui.timeline.differences import differences
from tdtui.timeline.journal_reader import mismatch_error
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Timeline

_DIVERGED = (
    "Diverged{}: a value has passed a million times the scale of the rewards. "
    "Go back with b or E, and try a smaller α or λ."
)


class Notice(NamedTuple):
    text: str
    bad: bool = False


def _happenings(script: Script, step: int) -> list[str]:
    note = [f"◆ {script.marks[step] or 'Bookmark'}"] if step in script.marks else []
    return note + (
        differences(script.setup_before(step), script.setups[step]) if step in script.setups else []
    )


class Happenings:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._step = timeline, timeline.step
        self._diverged, self._mismatch = False, timeline.mismatch

    def news(self, timeline: Timeline, playing: bool) -> Notice | None:
        """Bad news should pause play. Play announces what it passes; a jump only where it lands."""
        origin = self._step if timeline is self._timeline else timeline.step
        was_diverged, old_mismatch = self._diverged, self._mismatch
        self._timeline, self._step, self._mismatch = timeline, timeline.step, timeline.mismatch
        self._diverged = any(run.learner.diverged for run in timeline.runs)
        if timeline.mismatch is not None and timeline.mismatch != old_mismatch:
            return Notice(str(mismatch_error(timeline.mismatch)), bad=True)
        if self._diverged and not was_diverged:
            titles = {run.settings.algorithm.title for run in timeline.runs}
            which = {run.settings.algorithm.title for run in timeline.runs if run.learner.diverged}
            return Notice(_DIVERGED.format("" if which == titles else f", {which.pop()}"), bad=True)
        script, step = timeline.script, timeline.step
        passed = range(origin + 1 if playing else step, step + 1 if step != origin else step)
        for at in sorted(
            (at for at in (*script.setups, *script.marks) if at in passed), reverse=True
        ):
            if happenings := _happenings(script, at):
                return Notice(f"Step {at:,}: {', '.join(happenings)}")
        return None
