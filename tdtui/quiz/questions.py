"""A question about one step of a run, in numbers that can be worked by hand."""

from collections.abc import Collection, Generator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError, quoted
from tdtui.check.backups import Backup, Calculation, worked
from tdtui.check.mistakes import MISTAKES, Mistake
from tdtui.learning.loop import NO_ACTION
from tdtui.learning.records import StepRecord, Update
from tdtui.learning.targets import Entry
from tdtui.quiz.answers import is_right, mistakes_behind, read_answer, wrong_answers
from tdtui.quiz.parts import UpdateParts, backup_of, check_can_be_asked
from tdtui.timeline.run import Run
from tdtui.timeline.timeline import Timeline

Kind = Literal["target", "delta", "new", "entries"]
KINDS: tuple[Kind, ...] = ("target", "delta", "new", "entries")
LETTERS = "abcdefgh"
LOOK_AHEAD = 200_000
_STRETCH, _MOST_RECORDED = 128, 5000
"""Steps: how many are skipped at once if nothing changes, and how many are looked at one by one."""
_COMPARED = 40
"""Steps after the first that makes a question, among which a better one is looked for."""
_MOST_REWARDS, _MOST_ENTRIES = 5, 5
"""In a return, and in one step's changes, for a question that can be worked by hand."""


class Marked(NamedTuple):
    is_right: bool
    mistake: Mistake | None = None


@dataclass(frozen=True, eq=False)
class StepQuestion:
    record: StepRecord
    kind: Kind
    parts: UpdateParts
    """As they are shown."""
    decimals: int
    """How many decimal places the answer is asked to."""
    is_rounded: bool

    @cached_property
    def backup(self) -> Backup:
        backup = backup_of(self.record.settings, [self.parts])
        if backup.algorithm.waits or self.parts.terminated:
            return backup._replace(onward=backup.onward.round(self.decimals + 1))
        # The estimate must follow from the row as it is shown.
        return backup._replace(
            onward=backup.steps.estimate(backup.algorithm, backup.epsilon).ravel()
        )

    @cached_property
    def working(self) -> Calculation:
        return worked(self.backup)

    @cached_property
    def changed(self) -> list[Entry]:
        return sorted(update.entry for update in self.record.updates if update.change)

    @cached_property
    def choices(self) -> list[Entry]:
        """The entries that change, among others that might be thought to."""
        record, (_, state, action) = self.record, self.parts.update.entry
        assert record.transition is not None
        onward, width = record.transition.next_state, record.before.shape[1]
        near = [
            (onward, action),
            (onward, int(record.before[onward].argmax())),
            (state, (action + 1) % width),
        ]
        near += [
            (other, action) for other in (state - 1, state + 1) if 0 <= other < record.world.end
        ]
        others = [
            Entry(0, *place)
            for place in near
            if record.world.active[place[0]] and np.isfinite(record.before[place])
        ]
        return sorted([*dict.fromkeys([*self.changed, *others])][: len(LETTERS)])

    def _mark_entries(self, text: str) -> Marked:
        # Only small letters, since capitals are the names of a walk's states.
        letters, offered = {*text} - {*" ,;"}, LETTERS[: len(self.choices)]
        if not letters <= {*offered}:
            raise InputError(
                f"{quoted(text)} is no choice; type letters from a to {offered[-1]}, such as a c"
            )
        given = sorted(self.choices[offered.index(letter)] for letter in letters)
        if given == self.changed:
            return Marked(True)
        own, taken = self.parts.update.entry, self.record.transition
        if given == [own]:
            return Marked(False, MISTAKES["no-traces"])
        assert taken is not None
        moved_on = taken.next_state != own.state and own not in given
        if moved_on and any(entry.state == taken.next_state for entry in given):
            return Marked(False, MISTAKES["next-state-updated"])
        return Marked(False)

    def mark(self, text: str) -> Marked:
        if self.kind == "entries":
            return self._mark_entries(text)
        if (answer := read_answer(text)) is None:
            raise InputError(f"{quoted(text)} is not a number; type one such as -1.25")
        right = getattr(self.working, self.kind).item()
        wrongs, unit = wrong_answers(self.backup, self.kind), 10.0**-self.decimals
        if is_right(answer, right, wrongs, 0, unit):
            return Marked(True)
        mistakes = mistakes_behind(answer, right, wrongs, 0, unit)
        return Marked(False, mistakes[0] if mistakes else None)


def _next_entry(record: StepRecord, update: Update) -> tuple[int, int] | None:
    """S′ and A′ of the update's own transition, which may be an earlier one."""
    taken, changes = record.transition, record.updates.changes
    if taken is not None and update.step == record.step:
        ahead = NO_ACTION if taken.next_action is None else taken.next_action
        return record.world.end if taken.terminated else taken.next_state, ahead
    if len(later := changes[changes["t"] == update.step]):
        return int(later[0]["state"]), int(later[0]["action"])
    return record.waiting.first[1:] if record.waiting and record.settings.algorithm.waits else None


def _shown_update(record: StepRecord) -> Update | None:
    """For a method that waits, one whose return is short enough to add up by hand."""
    if not record.settings.algorithm.waits:
        return record.shown_update
    changes = record.updates.changes
    short = np.flatnonzero((record.step - changes["t"] <= _MOST_REWARDS) & (changes["change"] != 0))
    return record.updates[int(short[-3:][0])] if len(short) else None


def _question(record: StepRecord, kind: Kind) -> StepQuestion | None:
    update = _shown_update(record)
    if (
        update is None
        or record.transition is None
        or (ahead := _next_entry(record, update)) is None
    ):
        return None
    next_state, next_action = ahead
    here, there = record.before[update.entry.state], record.before[next_state]
    numbers = np.array([update.old, update.target.value, *there[np.isfinite(there)]])
    size = np.abs(numbers).max()
    decimals = 3 if size < 1 else 2 if size < 100 else 1
    if not (abs(update.change) >= 5 * 10.0**-decimals and size < 1e4):
        return None
    if kind == "entries" and (
        record.settings.algorithm.waits or len(record.updates) > _MOST_ENTRIES
    ):
        kind = "new"
    given = np.array([update.old, *there, *(term.value for term in update.target.onward)])
    # One more place is less bother than numbers that differ from those on the screen.
    is_short = np.allclose(given, given.round(decimals + 1), rtol=1e-12)
    places = decimals + 1 if is_short else decimals
    old = round(update.old, places)
    alpha, trace = float(f"{update.alpha:.3g}"), round(update.trace, 3)
    parts = UpdateParts(
        update=update._replace(alpha=alpha, trace=trace),
        old=old,
        current=old,
        action=update.entry.action,
        next_action=next_action,
        terminated=next_state == record.world.end,
        here=here.round(places),
        there=there.round(places),
        epsilon=float(f"{record.epsilon:.3g}"),
    )
    shown = alpha, trace, old, *parts.there, round(parts.onward, decimals + 1)
    exact = update.alpha, update.trace, update.old, *there, parts.onward
    is_rounded = not np.allclose(shown, exact, rtol=1e-12)
    return StepQuestion(record, kind, parts, decimals, is_rounded)


def _worth(question: StepQuestion, kind: Kind, seen: Collection[float]) -> int:
    """A 0 hides a mistake in its term, and so does a row that is all alike."""
    parts = question.parts
    has_choice = len(parts.there) == 1 or bool(parts.there.max() > parts.there.min())
    gamma, unit = question.record.settings.gamma, 10.0**-question.decimals
    shows_gamma = abs(parts.update.alpha * (1 - gamma) * parts.onward) > 3 * unit
    virtues = parts.onward != 0, shows_gamma, parts.old != 0, has_choice, not question.is_rounded
    is_new = parts.update.target.value not in seen
    # Being of the kind that is due counts most, and then being another sum than the last ones.
    return sum(virtues) + (3 if is_new else 0) + (10 if question.kind == kind else 0)


def _may_have_one(run: Run, before: Floats, episodes: int) -> bool:
    """Long returns grow short only at an episode's end."""
    settings = run.settings
    if settings.applies("n") and settings.n > _MOST_REWARDS and run.episodes == episodes:
        return False
    with np.errstate(invalid="ignore"):
        return bool((np.abs(run.table - before) >= 0.005).any())


def next_question(
    timeline: Timeline, learner: int, kind: Kind, seen: Collection[float] = ()
) -> Generator[None, None, StepQuestion]:
    """The best of the next few steps in which something happens. The timeline does not move.

    `seen` are the targets of the latest questions.
    """
    check_can_be_asked(timeline.setup.learners[learner])
    scout, found = timeline.twin(), list[StepQuestion]()
    yield from scout.run_to(timeline.step)
    run, limit, left = scout.runs[learner], timeline.step + LOOK_AHEAD, _MOST_RECORDED
    while scout.step < limit and left:
        start = scout.step
        # Steps are quicker without their records, and on a sparse world most change nothing.
        if not found:
            before, episodes = run.table.copy(), run.episodes
            yield from scout.run_to(start + _STRETCH)
            if not _may_have_one(run, before, episodes):
                continue
            yield from scout.run_to(start)
        while scout.step < start + _STRETCH and left:
            scout.advance(1)
            left -= 1
            if run.record is not None and (question := _question(run.record, kind)):
                found.append(question)
                left = min(left, _COMPARED)
            yield
    if not found:
        raise InputError(
            f"none of the next {scout.step - timeline.step:,} steps has an update that can be worked by hand; "
            "try a smaller world, or cut episodes off with max-steps"
        )
    return max(found, key=lambda question: _worth(question, kind, seen))
