"""Making an exercise at random: a few steps that the world can make, and values to start from."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools
from tdtui.learning.initial import initial_values
from tdtui.learning.learner import Move
from tdtui.learning.making import entries_of
from tdtui.learning.settings import Settings
from tdtui.quiz.exercises import Exercise
from tdtui.worlds.world import World

STEPS, STEPS_WITH_TRACES = 6, 5
_TRIES, _FEWEST_STATES = 40, 3
_GREEDY = 0.6
"""The share of greedy actions where any other cuts the traces."""
_MORE_FOR_VARIETY = 3
"""Steps, where all sheets start from the same values."""


def _any_of[T](rng: Random, choices: Sequence[T]) -> T:
    """Only `random` is promised to give the same numbers in every Python."""
    return choices[int(rng.random() * len(choices))]


class _Way(NamedTuple):
    """One way on from a state."""

    action: int
    outcome: int
    next_state: int


class Sampler:
    """Unless `keeps_init`, each exercise has values of its own."""

    def __init__(self, world: World, settings: Settings, keeps_init: bool) -> None:
        self._world, self._settings, self._keeps_init = world, settings, keeps_init
        self._entries = entries_of(settings, world.allowed)
        self._counts_visits = settings.algorithm.traced or settings.applies("visits")
        self._cuts_traces = settings.algorithm.traced and settings.algorithm.off_policy
        self._steps = STEPS_WITH_TRACES if settings.algorithm.traced else STEPS
        if keeps_init:
            self._steps += _MORE_FOR_VARIETY
        usable = world.possible & (world.active & world.reachable)[:, None, None]
        ends = world.onward == world.end
        paying = ends & (world.outcomes.reward != 0)
        if settings.algorithm.waits and (usable & paying).any():
            ends = paying  # A return of 0 shows nothing.
        self._can_end = bool((usable & ends).any())
        self._ways: list[Bools] = [usable & ends if self._can_end else usable]
        """At k, the outcomes after which an episode can last exactly k more steps."""
        while len(self._ways) < self._steps:
            self._ways.append(usable & self._ways[-1].any(axis=(1, 2))[world.onward])
        self._starts = [np.flatnonzero(ways.any(axis=(1, 2))).tolist() for ways in self._ways]
        self._ways_from = cache(self._list_ways)
        rewards = world.outcomes.reward[usable]
        self.unit = 0.1 if rewards.min() >= 0 and rewards.max() <= 1 else 1.0
        self._sign = -1 if np.median(rewards) < 0 else 1

    def _list_ways(self, state: int, left: int) -> list[_Way]:
        ways = np.argwhere(self._ways[left][state]).tolist()
        onward = self._world.onward[state]
        return [_Way(action, outcome, int(onward[action, outcome])) for action, outcome in ways]

    def _next_state(self, move: Move) -> int:
        return int(self._world.onward[move.state, move.action, move.outcome])

    def _episode(self, rng: Random, length: int) -> list[Move]:
        """Half the time it goes back to where it has been, if it can."""
        state = _any_of(rng, self._starts[length - 1])
        path: list[tuple[int, _Way]] = []
        for left in reversed(range(length)):
            ways, seen = self._ways_from(state, left), {start for start, _ in path}
            again = [way for way in ways if way.next_state in seen]
            if self._counts_visits or self._keeps_init:
                again = [way for way in ways if (state, way) in path] or again
            way = _any_of(rng, again if again and rng.random() < 0.5 else ways)
            path.append((state, way))
            state = way.next_state
        next_actions = [way.action for _, way in path[1:]]
        next_actions.append(_any_of(rng, np.flatnonzero(self._world.allowed[state]).tolist()))
        moves = [
            Move(way.action, way.outcome, start, next_action)
            for (start, way), next_action in zip(path, next_actions, strict=True)
        ]
        if not self._can_end:
            moves[-1] = moves[-1]._replace(cut_off=True)
        return moves

    def _row(self, rng: Random, state: int, taken: int | None) -> list[float]:
        entries = self._entries[state]
        if self._keeps_init:
            table = np.broadcast_to(initial_values(self._settings.init), self._entries.shape)
            values = table[state]
        elif len(entries) == 1:
            # With one figure, a short chain would not have enough different sheets.
            values = np.round([_any_of(rng, range(5, 96)) * self._sign * self.unit / 10], 2)
        else:
            # The digits are shuffled, so that up to nine actions never tie.
            digits = sorted(range(1, 10), key=lambda _: rng.random())
            values = np.round(
                [digits[a % 9] * self._sign * self.unit for a in range(len(entries))], 1
            )
            if taken is not None and self._cuts_traces and rng.random() < _GREEDY:
                best = int(np.where(entries, values, -np.inf).argmax())
                values[[taken, best]] = values[[best, taken]]
        row: list[float] = np.where(entries, values, -np.inf).tolist()
        return row

    def _comes_back(self, moves: list[Move]) -> bool:
        """Whether it shows that a new value is used, or how a second visit counts."""
        algorithm = self._settings.algorithm
        # So few values would leave too few different sheets.
        if not algorithm.control and len({move.state for move in moves}) < _FEWEST_STATES:
            return False
        visits = [(move.state, move.action if algorithm.control else 0) for move in moves]
        if self._keeps_init:
            # From a flat table, only an entry that was updated before has anything to give.
            return any(
                self._next_state(move) != self._world.end and visits[at + 1] in visits[:at]
                for at, move in enumerate(moves[:-1])
            )
        if self._counts_visits:
            return len(set(visits)) < len(moves)
        return len({move.state for move in moves}) < len(moves)

    def _moves(self, rng: Random) -> list[Move]:
        moves: list[Move] = []
        while left := self._steps - len(moves):
            lengths = [length for length in range(1, left + 1) if self._starts[length - 1]]
            moves += self._episode(rng, _any_of(rng, lengths) if self._keeps_init else lengths[-1])
        return moves

    def exercise(self, rng: Random) -> Exercise:
        for _ in range(_TRIES):
            if self._comes_back(moves := self._moves(rng)):
                break
        taken = {move.state: move.action for move in moves if move.state is not None}
        visited = {*taken, *map(self._next_state, moves)} - {self._world.end}
        initial = {state: self._row(rng, state, taken.get(state)) for state in sorted(visited)}
        return Exercise(initial, moves)
