"""Notes on a running program: its transitions, and how its tables change between them."""

from __future__ import annotations

import sys
from contextlib import suppress
from math import nan
from types import CodeType, FrameType
from typing import Any, Tuple

from tdtui.check.watcher import search
from tdtui.check.watcher.lines import LineFinder
from tdtui.check.watcher.search import MISSING, Address
from tdtui.check.watcher.tables import ChangeLog, log_for, plain

Step = Tuple[int, Any, Any, Tuple[Any, float, bool, bool]]
"""The episode, S, A, and then S′, R, terminated and truncated."""

MOST_CHANGES = 10_000_000
_MOST_TABLES = 12
_MOST_TRACED = 20
"""Steps that are followed line by line, to find the line that updates the table."""
_ENOUGH = 16
"""Steps that change a table with a table's name, after which those with other names are let go."""
_SEARCH_GAP = 2048
"""The most steps between two searches of the program's variables."""


class Candidate:
    """Something that may be the program's table."""

    def __init__(self, place: Address | None, held: Any, step: int, named: bool) -> None:
        self.place, self.held, self.named = place, held, named
        self.log: ChangeLog = log_for(held, step)
        self.is_rebound = False
        """Whether each update makes a new object, as `Q = Q + …` does."""
        self.lines: dict[bool, tuple[str, int]] = {}
        """By whether the step terminated its episode."""
        self.until: int | None = None

    def notes(self, steps: int) -> dict[str, Any]:
        name = "the table" if self.place is None else self.place.name
        until = steps if self.until is None else self.until
        return dict(self.log.notes(), name=name, named=self.named, lines=self.lines, until=until)


class NoteTaker:
    """`table` is the table itself, or its name; without it, every variable is a candidate."""

    def __init__(self, table: Any = None) -> None:
        self.transitions: list[tuple[Any, ...]] = []
        """The episode, S, A, R, S′, terminated, truncated and ε."""
        self.state: Any = None
        """Where the latest transition led."""
        self.is_over = self._has_terminated = False
        """Whether it ended its episode at all, and whether in a terminal state."""
        self.is_closed, self._trouble = False, ""
        self._visit: tuple[Any, Any] = (None, None)
        self.states: int | None = None
        self.actions: int | None = None
        self._name = table if isinstance(table, str) else None
        self._is_given = table is not None and self._name is None
        self._candidates = [Candidate(None, table, 0, True)] if self._is_given else []
        self._watched = list(self._candidates)
        self._settings: list[tuple[str, Address]] = []
        self._declared: list[tuple[int, list[tuple[str, str, float]]]] = []
        """Each step at which the settings changed, with each one's key, variable and value."""
        self._out_of_sight: set[tuple[str, float]] = set()
        """Settings in functions that had returned, or had yet to be called, when a step was taken."""
        self._last_lines: set[tuple[str, int]] = set()
        """Those that were seen to run after an episode had terminated."""
        self._epsilon: Address | None = None
        self._callers: set[int] = set()
        self._next_search = self._episodes = 0
        self._must_search = False
        self._finder, self._traced = LineFinder(self._look_after_line), {False: 0, True: 0}
        self._codes: dict[int, CodeType] = {}
        """Of the program's functions that have called for a step."""

    @property
    def is_full(self) -> bool:
        return sum(len(candidate.log.entries) for candidate in self._candidates) > MOST_CHANGES

    def new_episode(self) -> int:
        self._episodes += 1
        return self._episodes

    def _retire(self, candidate: Candidate) -> None:
        candidate.until = len(self.transitions)
        self._watched = [each for each in self._watched if each is not candidate]
        if len(candidate.log.steps) < 2 and not candidate.named:
            self._candidates.remove(candidate)

    def _look_at(self, candidate: Candidate, frame: FrameType | None, begins: bool) -> bool:
        now = MISSING if candidate.place is None else candidate.place.value(frame)
        if now is not candidate.held and now is not MISSING:
            # Between episodes, a new object is a new run, unless every step has brought one.
            if candidate.log.fits(now) and (candidate.is_rebound or not begins):
                candidate.held, candidate.is_rebound = now, True
            else:
                self._must_search = True
        try:
            return candidate.log.look(candidate.held, len(self.transitions) - 1, self._visit)
        except Exception:  # It has turned out to be something else, or has been emptied.
            self._retire(candidate)
            self._must_search = True
            return False

    def _look_after_line(self, frame: FrameType, line: tuple[str, int]) -> None:
        terminated = self._has_terminated
        if terminated:
            self._last_lines.add(line)
        for candidate in self._watched:
            if self._look_at(candidate, frame, self.is_over):
                candidate.lines[terminated] = line
                with suppress(Exception):  # An error here would be raised in the program.
                    self._out_of_sight.update(search.local_settings(frame))

    def look(self, frame: FrameType | None, begins: bool) -> None:
        """Note all that has changed since the latest transition."""
        self._finder.stop()
        for candidate in self._watched:
            self._look_at(candidate, frame, begins)

    def _is_wanted(self, place: Address, value: Any) -> bool:
        if self._name is not None:
            wanted = "." + self._name.replace("self.", "")
            return f".{place.name}".endswith(wanted) and search.could_be_table(value, None)
        return search.could_be_table(value, self.states)

    def _search(self) -> None:
        step, found, self._settings = len(self.transitions), {}, []
        for place, value in search.variables():
            setting = search.setting_of(str(place.path[-1]), value)
            self._out_of_sight.update(search.default_settings(value))
            if setting is not None:
                self._settings.append((setting, place))
                if setting == "epsilon":  # Only the innermost is followed.
                    self._out_of_sight.add((setting, float(value)))
            elif not self._is_given and self._is_wanted(place, value):
                found[id(value)] = place, value
        self._epsilon = next((place for key, place in self._settings if key == "epsilon"), None)
        self._codes.update((id(frame.f_code), frame.f_code) for frame in search.users_frames())
        if self._is_given:
            return
        has_learner = any(
            each.named and len(each.log.steps) >= _ENOUGH for each in self._candidates
        )
        for candidate in self._watched:
            known = found.pop(id(candidate.held), None)
            if known is None or (has_learner and not candidate.named):
                self._retire(candidate)
            else:
                candidate.place = known[0]
        named = {key for key, (place, _) in found.items() if search.is_named_like_a_table(place)}
        for key in sorted(found, key=lambda key: key not in named):
            is_named = key in named or self._name is not None
            if len(self._watched) < _MOST_TABLES and (is_named or not has_learner):
                with suppress(Exception):  # Only its first item was like a table's.
                    self._candidates.append(Candidate(*found[key], step, is_named))
                    self._watched = [*self._watched, self._candidates[-1]]

    def _note_settings(self, frame: FrameType | None) -> None:
        values = ((key, place, place.value(frame)) for key, place in self._settings)
        declared = [
            (key, place.name, float(value))
            for key, place, value in values
            if key != "epsilon" and search.is_number(value)
        ]
        if not self._declared or declared != self._declared[-1][1]:
            self._declared.append((len(self.transitions), declared))

    def _take_stock(self, frame: FrameType, begins: bool) -> None:
        step, caller = len(self.transitions), id(frame.f_code)
        if (
            step >= self._next_search
            or caller not in self._callers
            or (begins and self._must_search)
        ):
            self._callers.add(caller)
            self._next_search, self._must_search = min(2 * step + 1, step + _SEARCH_GAP), False
            self._search()
            self._note_settings(frame)
        elif begins:
            self._note_settings(frame)

    def _note(self, frame: FrameType, step: Step) -> None:
        episode, S, A, (S_next, R, terminated, truncated) = step
        held = None if self._epsilon is None else self._epsilon.value(frame)
        epsilon = float(held or 0) if search.is_number(held) else nan
        self._visit = S, plain(A)
        self.transitions.append((episode, *self._visit, R, S_next, terminated, truncated, epsilon))
        self.state, self._has_terminated = S_next, terminated
        self.is_over = terminated or truncated

    def before_step(self, frame: FrameType, begins: bool) -> None:
        """`frame` is the caller's."""
        self.look(frame, begins)
        self._take_stock(frame, begins)

    def after_step(self, frame: FrameType, step: Step) -> None:
        self._note(frame, step)
        _, reward, terminated, _ = step[3]
        if self._traced[terminated] < _MOST_TRACED:
            lacking = [each for each in self._watched if terminated not in each.lines]
            # Until a reward comes, most tables have nothing to learn.
            if lacking and (reward or any(len(each.log.steps) > 1 for each in lacking)):
                self._traced[terminated] += 1
                self._finder.start()

    def after_update(self, frame: FrameType, begins: bool, step: Step) -> None:
        """In place of `before_step` and `after_step`, for a program that tells of its own steps."""
        self._note(frame, step)
        self.before_step(frame, begins)

    def close(self, trouble: str = "") -> None:
        """Whatever changes from now on belongs to no step."""
        self.look(sys._getframe(), True)
        self.is_closed, self._trouble = True, trouble
        for candidate in self._watched:
            self._retire(candidate)

    def notes(self) -> dict[str, Any]:
        """They hold only Python's own types, so that any other Python can read them."""
        self.look(sys._getframe(), True)
        steps = len(self.transitions)
        return {
            "transitions": self.transitions,
            "states": self.states,
            "actions": self.actions,
            "tables": [candidate.notes(steps) for candidate in self._candidates],
            "declared": self._declared,
            "out_of_sight": sorted(self._out_of_sight),
            "last_lines": self._last_lines,
            "trouble": self._trouble,
            "functions": [code.co_name for code in self._codes.values()],
            "epsilon_is_a_floor": any(map(search.has_a_floor, self._codes.values())),
        }
