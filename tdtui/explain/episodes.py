"""Given episodes, with names turned into indexes."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Bools, Ints
from tdtui.base.checks import InputError, one_of, quoted
from tdtui.learning.tape import Transitions
from tdtui.worlds.world import END, World

MAX_ROWS = 2_000_000
MAX_STATES = 100_000
MAX_NAME = 80
TERMINAL = -1
"""Stands for `end`, whose index is known only when all states are."""


@dataclass(frozen=True, eq=False)
class Episodes:
    states: tuple[str, ...]
    """With `end` last, as in a world."""
    actions: tuple[str, ...]
    allowed: Bools
    listed: Ints
    """The states to give values for."""
    transitions: Transitions
    episode: Ints
    """The number of each transition's episode, from 1."""
    line: Ints
    column: Ints

    def place(self, row: int) -> str:
        return f"line {self.line[row]}, column {self.column[row]}"


class Collector:
    """Gathers transitions from either reader."""

    def __init__(self, world: World | None, actions: Sequence[str]) -> None:
        self.world = world
        self.actions = tuple(world.actions if world and world.has_actions else actions)
        self.states: dict[str, int] = {}
        self._in_world = {name.lower(): i for i, name in enumerate(world.states)} if world else {}
        self._actions: dict[str, int] = {}
        self._whole, self._rewards = array("q"), array("d")

    def onward(self, name: str) -> int:
        """With no world, `end` is terminal unless an episode has gone on from it."""
        return TERMINAL if name.lower() == END and name not in self.states else self._state(name)

    def _state(self, name: str) -> int:
        if (index := self.states.get(name)) is not None:
            return index
        if self.world is not None:
            world, index = self.world, self._in_world.get(name.lower())
            if index is None:
                span = f"{world.states[0]} to {world.states[-2]}"
                raise InputError(f"{world.name} has no state {quoted(name)}; its states are {span}")
            if not world.active[index]:
                if index != world.end and (kind := world.layout.kinds[index]) in ("wall", "cliff"):
                    raise InputError(
                        f"{name} is a {kind} in {world.name}: the agent never stands there"
                    )
                index = TERMINAL
        elif not 0 < len(name) <= MAX_NAME:
            raise InputError(
                f"a state's name has 1 to {MAX_NAME} characters, unlike {quoted(name)}"
            )
        elif (index := len(self.states)) >= MAX_STATES:
            raise InputError(f"there are more states than the limit of {MAX_STATES:,}")
        self.states[name] = index
        return index

    def source(self, name: str) -> int:
        if (index := self._state(name)) == TERMINAL:
            raise InputError(f"{name} is terminal, so nothing can follow it")
        return index

    def action(self, name: str) -> int:
        if name not in self._actions:
            exact = name if name in self.actions else one_of(name, "action", self.actions)
            self._actions[name] = self.actions.index(exact)
        return self._actions[name]

    def add(
        self, state: int, action: int, reward: float, onward: int, next_action: int, over: bool,
        episode: int, line: int, column: int,
    ) -> None:  # fmt: skip
        self._whole.extend((state, action, onward, next_action, over, episode, line, column))
        self._rewards.append(reward)
        if len(self._rewards) > MAX_ROWS:
            raise InputError(f"there are more transitions than the limit of {MAX_ROWS:,}")

    def collected(self) -> Episodes:
        if not self._rewards:
            raise InputError("there is no episode; write one such as C,0,B,0,C,0,D,0,E,1")
        state, action, onward, next_action, over, episode, line, column = (
            np.frombuffer(self._whole, np.int64).reshape(-1, 8).T
        )
        world = self.world
        names = world.states if world else (*self.states, END)
        onward = np.where(onward == TERMINAL, len(names) - 1, onward)
        transitions = Transitions(
            state, action, np.frombuffer(self._rewards), onward, next_action, over > 0
        )
        allowed = (
            world.allowed if world else np.ones((len(names), max(len(self.actions), 1)), dtype=bool)
        )
        listed = np.flatnonzero(world.active) if world else np.arange(len(names) - 1)
        return Episodes(names, self.actions, allowed, listed, transitions, episode, line, column)
