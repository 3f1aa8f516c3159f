"""A worksheet's exercise, and what the real rule makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.check.backups import Backup
from tdtui.check.traces import Tracing, weighted_traces
from tdtui.learning.learner import Learner, Move
from tdtui.learning.loop import NO_ACTION
from tdtui.learning.records import StepRecord, Transition
from tdtui.learning.settings import Settings
from tdtui.quiz.parts import Parts, backup_of
from tdtui.worlds.world import World


class Exercise(NamedTuple):
    initial: Mapping[int, Sequence[float]]
    """A row for each state that it comes to. An action that is not allowed holds −∞."""
    moves: Sequence[Move]


class Solved(NamedTuple):
    """Each of its updates is a question."""

    taken: list[Transition]
    parts: list[Parts]
    cuts: list[bool]
    """The steps after which exploring has cut the traces."""


def _asked(record: StepRecord) -> list[int]:
    """The places of its updates, in time order. Along traces, the step's own comes first."""
    if record.settings.algorithm.traced:
        places: list[int] = record.updates.sharing_delta(0).tolist()
        return places
    return [*range(len(record.updates))]


def solved(
    world: World, settings: Settings, exercise: Exercise, answers: Sequence[float | None] = ()
) -> Solved:
    """A student's `answers` take the place of the right ones, and the rule goes on from those."""
    learner = Learner(world, replace(settings, policy="random", max_steps=None))
    table, result = learner.table, Solved([], [], [])
    for state, row in exercise.initial.items():
        table[state] = row
    for move in exercise.moves:
        record = learner.step(move)[1]
        assert record.transition is not None
        result.taken.append(record.transition)
        result.cuts.append(record.traces_cut)
        theirs: dict[tuple[int, int], float] = {}
        for update in map(record.updates.__getitem__, _asked(record)):
            taken, ahead = (
                result.taken[update.step - 1],
                exercise.moves[update.step - 1].next_action,
            )
            entry, control = update.entry[1:], settings.algorithm.control
            action = taken.action if control else 0
            old = theirs.get(entry, update.old)
            current = old if update.own else float(record.before[taken.state, action])
            result.parts.append(Parts(
                update, old, current, action, (NO_ACTION if ahead is None else ahead) if control else 0,
                taken.terminated, record.before[taken.state],
                record.before[world.end if taken.terminated else taken.next_state], record.epsilon,
            ))  # fmt: skip
            answer = answers[len(result.parts) - 1] if len(result.parts) <= len(answers) else None
            right = old + update.alpha * (update.target.value - current) * update.trace
            if answers:
                table[entry] = theirs[entry] = right if answer is None else answer
    return result


def _traces(exercise: Solved, control: bool, tracing: Tracing) -> list[float]:
    visits = [(taken.state, taken.action * control) for taken in exercise.taken]
    entries = np.array([visits.index(visit) for visit in visits])
    cleared = np.array([
        (cut and tracing.cut is not None) or (taken.over and tracing.cleared)
        for taken, cut in zip(exercise.taken, exercise.cuts, strict=True)
    ])  # fmt: skip
    by_entry = {
        visit: weighted_traces(entries, entries == visits.index(visit), cleared, tracing)
        for visit in {*visits}
    }
    return [by_entry[parts.update.entry[1:]][parts.update.step - 1] for parts in exercise.parts]


def backup_of_all(settings: Settings, exercises: Sequence[Solved]) -> Backup:
    """With a column for each question of each."""

    def traces(tracing: Tracing) -> Floats:
        return np.concatenate(
            [_traces(each, settings.algorithm.control, tracing) for each in exercises]
        )

    return backup_of(settings, [parts for each in exercises for parts in each.parts], traces)
