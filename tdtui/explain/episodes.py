"""Given episodes, with names turned into indexes."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Bools, Ints
from tdtui.base.checks import InputError, as_number, number, one_of, quoted
from tdtui.learning.loop import Transitions
from tdtui.worlds.world import END, World

MAX_ROWS = 2_000_000
MAX_STATES = 100_000
MAX_NAME = 80
_THOUSANDS = re.compile(r"\D?[1-9]\d{0,2}(?:([,.])\d{3})+")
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


def _check_size(transitions: int) -> None:
    if transitions > MAX_ROWS:
        raise InputError(f"there are more transitions than the limit of {MAX_ROWS:,}")


class Collector:
    """Gathers transitions from either reader."""

    def __init__(self, world: World | None, actions: Sequence[str]) -> None:
        self.world = world
        self.actions = tuple(world.actions if world and world.has_actions else actions)
        self.states: dict[str, int] = {}
        self._in_world = {name.lower(): i for i, name in enumerate(world.states)} if world else {}
        self._actions: dict[str, int] = {}
        self._decimal_commas, self._pointed = False, ""
        self._whole, self._rewards = array("q"), array("d")
        self._columns: tuple[Transitions, Ints, Ints, Ints] | None = None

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

    def reward(self, text: str) -> float:
        """A comma that is inside a field can only be a decimal point, or part thousands."""
        text = text.strip()
        grouped = _THOUSANDS.fullmatch(text)
        self._decimal_commas |= "," in text
        self._pointed = text if grouped and grouped[1] == "." else self._pointed
        if (grouped and grouped[1] == ",") or (self._decimal_commas and self._pointed):
            doubtful = quoted(self._pointed or text)
            raise InputError(
                f"{doubtful} is ambiguous here: its mark may part decimals or thousands"
            )
        decimal = text.replace(",", ".")
        return number(decimal if as_number(decimal) is not None else text, "the reward")

    def add(
        self,
        state: int,
        action: int,
        reward: float,
        onward: int,
        next_action: int,
        over: bool,
        place: tuple[int, int, int],
    ) -> None:
        """`place` is the episode, the line and the column."""
        self._whole.extend((state, action, onward, next_action, over, *place))
        self._rewards.append(reward)
        _check_size(len(self._rewards))

    def add_all(self, transitions: Transitions, episode: Ints, line: Ints, column: Ints) -> None:
        """In place of `add`, for a reader that has whole columns."""
        _check_size(len(episode))
        self._columns = transitions, episode, line, column

    def _added(self) -> tuple[Transitions, Ints, Ints, Ints]:
        if not self._rewards:
            raise InputError("there is no episode; write one such as C,0,B,0,C,0,D,0,E,1")
        state, action, onward, next_action, over, episode, line, column = (
            np.frombuffer(self._whole, np.int64).reshape(-1, 8).T
        )
        rewards = np.frombuffer(self._rewards)
        return (
            Transitions(state, action, rewards, onward, next_action, over > 0),
            episode,
            line,
            column,
        )

    def collected(self) -> Episodes:
        transitions, episode, line, column = self._columns or self._added()
        world = self.world
        names = world.states if world else (*self.states, END)
        onward = np.where(transitions.onward == TERMINAL, len(names) - 1, transitions.onward)
        transitions = Transitions._make(
            map(np.ascontiguousarray, transitions._replace(onward=onward))
        )
        allowed = (
            world.allowed if world else np.ones((len(names), max(len(self.actions), 1)), dtype=bool)
        )
        listed = np.flatnonzero(world.active) if world else np.arange(len(names) - 1)
        return Episodes(names, self.actions, allowed, listed, transitions, episode, line, column)
