"""Which lines of its pseudocode a step ran, and how far things had come at each."""

import re
from dataclasses import replace
from typing import NamedTuple

from tdtui.learning.agent import Now
from tdtui.learning.pseudocode import CodeLine, Does, loop_around, sweep_around
from tdtui.learning.records import StepRecord
from tdtui.learning.settings import Settings

LAST_LINE = 99
"""Stands for a step's last line, however many it has."""
_UPDATING = "target", "trace", "update", "cut"
_LEARNING = "each", *_UPDATING


def pseudocode_of(settings: Settings) -> list[CodeLine]:
    algorithm = settings.algorithm
    raised = "1" if settings.trace == "replacing" else f"e{algorithm.entry[1:]} + 1"
    words = {"raised": raised, "visits": settings.visits, "planning": str(settings.planning)}
    lines = tuple(
        line._replace(text=re.sub(r"{(\w+)}", lambda name: words.get(name[1], name[0]), line.text))
        for line in algorithm.learning_lines
    )
    if algorithm.sweeps:
        return sweep_around(lines, settings.summed)
    choice = "ε-greedy choice in" if algorithm.control else "the policy's choice in"
    if algorithm.tables:
        choice = f"ε-greedy on {' + '.join(algorithm.tables)} in"
    return loop_around(lines, choice, algorithm.chooses_ahead, settings.summed)


def learns_late(record: StepRecord) -> bool:
    """Whether its update is the one that waited for a person to choose A′, and so comes first."""
    update = record.shown_update
    return update is not None and update.step < record.step and not record.settings.algorithm.waits


def lines_run(record: StepRecord, lines: list[CodeLine]) -> list[int]:
    """Their places in the pseudocode, in the order that they ran."""
    over = record.now.over if record.transition is None else record.transition.over

    def ran(does: Does) -> bool:
        if does in _UPDATING:
            return len(record.updates) > 0
        if does == "plan":
            return len(record.updates.planned) > 0
        return {"": False, "start": record.begins, "apply": over, "improve": over}.get(does, True)

    places = [place for place, line in enumerate(lines) if ran(line.does)]
    if learns_late(record):
        places.sort(key=lambda place: lines[place].does not in _LEARNING)
    return places


class Progress(NamedTuple):
    """A step, up to and with one of its lines."""

    record: StepRecord
    places: list[int]
    """As `lines_run` gives them."""
    at: int
    """Among those."""
    to_come: frozenset[Does]
    """What the lines after it do."""

    @classmethod
    def of(cls, record: StepRecord, at: int | None) -> Progress:
        """A step that was taken whole stands at the line that changed its values, or would have."""
        lines = pseudocode_of(record.settings)
        places = lines_run(record, lines)
        if at is None:
            passed = "cut", "model", "pick", "advance"
            at = max(n for n, place in enumerate(places) if lines[place].does not in passed)
        at = min(at, len(places) - 1)
        return cls(record, places, at, frozenset(lines[place].does for place in places[at + 1 :]))

    def is_past(self, does: Does) -> bool:
        return does not in self.to_come

    @property
    def so_far(self) -> StepRecord:
        """Its record without what is still to come."""
        record = self.record
        if not self.is_past("improve"):
            now = Now.from_buffer_copy(record.now)
            now.over = now.settled = False
            record = replace(record, now=now, policy_after=record.policy_before)
        if not self.is_past("take"):
            record = replace(record, transition=None, waiting=None)
        if not self.is_past("update"):
            none = replace(record.updates, changes=record.updates.changes[:0])
            unchanged = replace(record, after=record.before, policy_after=record.policy_before)
            return replace(unchanged, updates=none, waiting=None)
        if not self.is_past("plan"):
            real, after = record.updates.changes[record.updates.real], record.before.copy()
            after[real["state"], real["action"]] = real["new"]
            return replace(record, updates=replace(record.updates, changes=real), after=after)
        return record if self.is_past("apply") else replace(record, after=record.before)
