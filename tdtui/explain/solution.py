"""A worked exercise, ready for any format: its notes, its updates and its final table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.base.checks import InputError
from tdtui.explain.batch import fixed_point
from tdtui.explain.conventions import conventions, heading
from tdtui.explain.problem import Problem
from tdtui.explain.reading_notes import how_it_was_read
from tdtui.explain.working import Worked, Working
from tdtui.learning.initial import common_value

Columns = dict[str, list[Any]]


def number(x: object) -> str:
    return f"{round(x, 14) + 0.0:.7g}" if isinstance(x, float) else str(x)


class Solution:
    """`updates` or `columns` must be read to its end before `table` is."""

    def __init__(
        self,
        problem: Problem,
        batch: bool = False,
        listing: bool = True,
        advance: Callable[[int], None] = lambda _: None,
    ) -> None:
        """`advance` is told of the transitions that have been listed."""
        self._advance = advance
        self.problem, self.control = problem, problem.settings.algorithm.control
        self.heading, self.conventions = heading(problem, batch), conventions(problem, batch)
        self.reading = [*how_it_was_read(problem)]
        self.notes = self.reading + self.conventions
        self.listing = listing and not batch
        self._working = Working(problem)
        self._fixed = fixed_point(problem) if batch else None
        if not batch and not listing:
            self._working.finish()

    @property
    def table(self) -> Floats:
        return self._working.table if self._fixed is None else self._fixed

    @property
    def diverged(self) -> bool:
        return self._working.diverged

    def updates(self) -> Iterator[Worked]:
        if not self.listing:
            return
        done = 0
        for worked in self._working.updates():
            yield worked
            reached = int(worked.row.max(initial=done))
            self._advance(reached - done)
            done = reached

    def columns(self) -> Iterator[Columns]:
        return map(self._named, self.updates())

    def steps(self, worked: Worked) -> list[int]:
        """Each update's transition, counted from 1 within its episode."""
        episode = self.problem.episodes.episode
        steps: list[int] = (worked.row - episode.searchsorted(episode[worked.row]) + 1).tolist()
        return steps

    def step_labels(self, worked: Worked) -> list[str]:
        pairs = zip(self.steps(worked), worked.planned.tolist(), strict=True)
        return ["◇" if planned else str(step) for step, planned in pairs]

    def entry(self, table: int, state: int, action: int) -> str:
        episodes, name = self.problem.episodes, self.problem.settings.algorithm.table_names[table]
        if self.control:
            return f"{name}({episodes.states[state]},{episodes.actions[action]})"
        return f"{name}({episodes.states[state]})"

    def transition(self, state: int, onward: int) -> str:
        states = self.problem.episodes.states
        return f"{states[state]} → {states[onward]}"

    def entries(self, worked: Worked) -> Iterator[tuple[int, int, int]]:
        columns = worked.table, worked.state, worked.action
        return zip(*(column.tolist() for column in columns), strict=True)

    def transitions(self, worked: Worked) -> Iterator[tuple[int, int]]:
        return zip(worked.origin.tolist(), worked.arrival.tolist(), strict=True)

    def places(self, worked: Worked) -> list[tuple[str, str, str, str]]:
        """The episode, step, transition and entry of each update."""
        episodes = self.problem.episodes.episode[worked.row].tolist()
        labels, paths, entries = (
            self.step_labels(worked),
            self.transitions(worked),
            self.entries(worked),
        )
        return [
            (str(episode), step, self.transition(*path), self.entry(*entry))
            for episode, step, path, entry in zip(episodes, labels, paths, entries, strict=True)
        ]

    def _named(self, worked: Worked) -> Columns:
        episodes, algorithm = self.problem.episodes, self.problem.settings.algorithm
        states, actions = episodes.states, episodes.actions
        columns: Columns = {
            "episode": episodes.episode[worked.row].tolist(),
            "step": self.steps(worked),
            "from": [states[state] for state in worked.origin.tolist()],
            "reward": worked.reward.tolist(),
            "to": [states[state] for state in worked.arrival.tolist()],
            "state": [states[state] for state in worked.state.tolist()],
            "action": [
                actions[action] if self.control else None for action in worked.action.tolist()
            ],
            "bootstrap": worked.onward.tolist(),
        }
        columns |= {
            name: getattr(worked, name).tolist()
            for name in ("target", "delta", "alpha", "trace", "old", "new")
        }
        if algorithm.tables:
            columns["table"] = [algorithm.table_names[table] for table in worked.table.tolist()]
        if algorithm.plans:
            columns["planned"] = worked.planned.tolist()
        if algorithm.dutch:
            columns["delta_v"] = worked.delta_V.tolist()
        if not algorithm.traced:
            del columns["trace"]
        if not algorithm.bootstraps_from:
            del columns["bootstrap"]
        return columns

    @property
    def own_tables(self) -> dict[str, Floats]:
        """By name: those that `table` is the mean of, if there are several."""
        names = self.problem.settings.algorithm.tables
        return dict(zip(names, self._working.tables[1:], strict=True))

    def final_rows(self, states: Ints) -> list[tuple[object, ...]]:
        """Any tables of its own follow their mean, as further rows."""
        heads, *rows = self._rows_of(self.table, states)
        for name, table in self.own_tables.items():
            rows += [(f"{state}, {name}", *row) for state, *row in self._rows_of(table, states)[1:]]
        return [heads, *rows]

    def _rows_of(self, table: Floats, states: Ints) -> list[tuple[object, ...]]:
        episodes = self.problem.episodes
        heads = episodes.actions if self.control else ("V",)
        shown = np.where(episodes.allowed, table.astype(object), "") if self.control else table
        return [
            ("state", *heads),
            *((episodes.states[s], *shown[s].tolist()) for s in states.tolist()),
        ]

    def touched(self) -> Ints:
        """The states that a step starts from, and those with a value of their own."""
        episodes, init = self.problem.episodes, self.problem.settings.init
        differs = self.table != init
        if self.control:
            differs &= episodes.allowed
        wanted = differs.any(axis=1)
        wanted[episodes.transitions.state] = True
        states: Ints = episodes.listed[wanted[episodes.listed]]
        return states

    def closing_notes(self) -> list[str]:
        """What follows a final table of the `touched` states."""
        notes, init = [], number(self.problem.settings.init)
        if others := len(self.problem.episodes.listed) - len(self.touched()):
            which = "1 state that was" if others == 1 else f"{others:,} states that were"
            held = "every Q" if self.control else "V"
            notes.append(f"Left out: {which} never updated, where {held} is still {init}.")
        if self.diverged:
            notes.append("The values have diverged.")
        return notes


def final_table(problem: Problem, batch: bool) -> Floats:
    """Without the notes and the listing of a `Solution`."""
    if batch:
        return fixed_point(problem)
    working = Working(problem)
    working.finish()
    return working.table


def check_actions_are_enough(problem: Problem, batch: bool) -> None:
    """An exercise may have an action that it never takes. That must not matter, or it must be named."""
    if problem.knows_actions or not problem.settings.algorithm.control:
        return
    episodes, one_more = problem.episodes, ((0, 0), (0, 1))
    wider = replace(
        problem,
        episodes=replace(
            episodes, allowed=np.pad(episodes.allowed, one_more, constant_values=True)
        ),
        initial=np.pad(
            problem.initial, one_more, constant_values=common_value(problem.settings.init)
        ),
    )
    as_it_is, with_it = final_table(problem, batch), final_table(wider, batch)
    if not np.allclose(as_it_is, with_it[:, :-1], rtol=1e-9, atol=1e-12, equal_nan=True):
        raise InputError(
            f"{problem.settings.algo} needs to know all the actions here, since one that is never "
            f"taken would change the result; add --actions {','.join(episodes.actions)} "
            "with any others, or --world"
        )
