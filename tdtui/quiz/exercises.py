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
from tdtui.learning.records import StepRecord, Transition, Update
from tdtui.learning.settings import Settings
from tdtui.quiz.parts import UpdateParts, backup_of
from tdtui.worlds.world import World


class Exercise(NamedTuple):
    initial: Mapping[int, Sequence[float]]
    """A row for each state that it comes to. An action that is not allowed holds −∞."""
    moves: Sequence[Move]


class SolvedExercise(NamedTuple):
    """Each of its updates is a question."""

    taken: list[Transition]
    parts: list[UpdateParts]
    cuts: list[bool]
    """The steps after which exploring has cut the traces."""


def _asked(record: StepRecord) -> list[int]:
    """The places of its updates, in time order. Along traces, the step's own comes first."""
    if record.settings.algorithm.traced:
        places: list[int] = record.updates.sharing_delta(0).tolist()
        return places
    return [*range(len(record.updates))]


def _parts(
    record: StepRecord, update: Update, taken: Transition, move: Move, old: float
) -> UpdateParts:
    """`taken` and `move` are of the step that the update is for, which may be an earlier one."""
    action = next_action = 0
    if record.settings.algorithm.control:
        action = taken.action
        next_action = NO_ACTION if move.next_action is None else move.next_action
    here = record.before[taken.state]
    return UpdateParts(
        update=update,
        old=old,
        current=old if update.own else float(here[action]),
        action=action,
        next_action=next_action,
        terminated=taken.terminated,
        here=here,
        there=record.before[record.world.end if taken.terminated else taken.next_state],
        epsilon=record.epsilon,
    )


def solved(
    world: World, settings: Settings, exercise: Exercise, answers: Sequence[float | None] = ()
) -> SolvedExercise:
    """A student's `answers` take the place of the right ones, and the rule goes on from those."""
    learner = Learner(world, replace(settings, policy="random", max_steps=None))
    table, result = learner.table, SolvedExercise([], [], [])
    for state, row in exercise.initial.items():
        table[state] = row
    for move in exercise.moves:
        record = learner.step(move)[1]
        assert record.transition is not None
        result.taken.append(record.transition)
        result.cuts.append(record.traces_cut)
        theirs: dict[tuple[int, int], float] = {}
        for place in _asked(record):
            update, question = record.updates[place], len(result.parts)
            entry = update.entry.state, update.entry.action
            transition, own_move = result.taken[update.step - 1], exercise.moves[update.step - 1]
            parts = _parts(record, update, transition, own_move, theirs.get(entry, update.old))
            result.parts.append(parts)
            if answers:
                answer = answers[question] if question < len(answers) else None
                if answer is None:
                    delta = update.target.value - parts.current
                    answer = parts.old + update.alpha * delta * update.trace
                table[entry] = theirs[entry] = answer
    return result


def _traces(exercise: SolvedExercise, control: bool, tracing: Tracing) -> list[float]:
    visits = [(taken.state, taken.action if control else 0) for taken in exercise.taken]
    entries = np.array([visits.index(visit) for visit in visits])
    cleared = np.array([
        (cut and tracing.cut is not None) or (taken.over and tracing.cleared)
        for taken, cut in zip(exercise.taken, exercise.cuts, strict=True)
    ])  # fmt: skip
    by_entry = {
        visit: weighted_traces(entries, entries == visits.index(visit), cleared, tracing)
        for visit in {*visits}
    }
    updates = (parts.update for parts in exercise.parts)
    return [by_entry[each.entry.state, each.entry.action][each.step - 1] for each in updates]


def backup_of_all(settings: Settings, exercises: Sequence[SolvedExercise]) -> Backup:
    """With a column for each question of each exercise."""

    def traces(tracing: Tracing) -> Floats:
        return np.concatenate(
            [_traces(each, settings.algorithm.control, tracing) for each in exercises]
        )

    return backup_of(settings, [parts for each in exercises for parts in each.parts], traces)
