"""Given episodes, with names turned into indexes."""

import re
from array import array
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Ints
from tdtui.base.checks import InputError
from tdtui.base.names import tidy
from tdtui.base.sheets import Numbers, is_number
from tdtui.explain.names import TERMINAL_WORDS, OwnNames
from tdtui.learning.loop import NO_ACTION, Transitions
from tdtui.worlds.world import END, World

MAX_ROWS = 2_000_000
_SAID_TO_END = re.compile(r"(\s\(|\)\s+)(terminal|done)\)?$", re.IGNORECASE)
"""As in `C (done)`."""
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


class Step(NamedTuple):
    """The whole numbers of one transition, with the place where it was written."""

    state: int
    action: int
    onward: int
    next_action: int
    over: bool
    episode: int
    line: int
    column: int


def check_size(transitions: int) -> None:
    if transitions > MAX_ROWS:
        raise InputError(f"there are more transitions than the limit of {MAX_ROWS:,}")


class Collector:
    """Gathers transitions. Their names are a world's, or else the exercise's own."""

    def __init__(self, world: World | None, own: OwnNames, control: bool) -> None:
        self.world, self.own, self.control = world, own, control
        self.knows_actions = world.has_actions if world else own.are_given
        self._states: dict[str, int] = {}
        self._actions: dict[str, int] = {}
        self._numbers = Numbers()
        self._steps, self._rewards = array("q"), array("d")
        self._columns: tuple[Transitions, Ints, Ints, Ints] | None = None

    @property
    def names(self) -> World | OwnNames:
        return self.world or self.own

    def could_be_state(self, name: str) -> bool:
        is_terminal = name.lower() in TERMINAL_WORDS or bool(_SAID_TO_END.search(name))
        return self.world is None or is_terminal or self.world.find_state(name) is not None

    def could_be_action(self, name: str) -> bool:
        if self.knows_actions:
            return self.names.find_action(name) is not None
        is_a_sign = name in ("+", "-", "−", ":", "=") and not self.control
        return not is_a_sign and (self.world is None or not is_number(name))

    def _in_world(self, world: World, name: str) -> int:
        if name.lower() in TERMINAL_WORDS and world.find_state(name) is None:
            return TERMINAL
        state = world.state_named(name)
        if state != world.end and (kind := world.layout.kinds[state]) in ("wall", "cliff"):
            raise InputError(f"{name} is a {kind} in {world.name}: the agent never stands there")
        return state if world.active[state] else TERMINAL

    def _state(self, name: str) -> int:
        if (state := self._states.get(name)) is None:
            if self.world is not None:
                state = self._in_world(self.world, name)
            elif tidy(name) in self.own.terminal:
                state = TERMINAL
            else:
                state = self.own.add_state(tidy(name))
            self._states[name] = state
        return state

    def onward(self, name: str) -> int:
        if _SAID_TO_END.search(name):
            return TERMINAL
        if self.world is None and name not in self._states:
            bare = tidy(name).removesuffix(".")  # It may end a sentence.
            if self.own.is_terminal(bare):
                return TERMINAL
            name = bare if bare in self.own.states and name not in self.own.states else name
        return self._state(name)

    def source(self, name: str) -> int:
        if (index := self._state(name)) == TERMINAL:
            raise InputError(f"{name} is terminal, so nothing can follow it")
        return index

    def action(self, name: str) -> int:
        """Prediction has no use for them, but to check them where they are known."""
        if name not in self._actions:
            is_needed = self.control or self.knows_actions
            self._actions[name] = self.names.action_named(name) if is_needed else NO_ACTION
        return self._actions[name]

    def reward(self, text: str) -> float:
        return self._numbers.read(text, "the reward")

    def add(self, step: Step, reward: float) -> None:
        self._steps.extend(step)
        self._rewards.append(reward)
        check_size(len(self._rewards))

    def add_all(self, transitions: Transitions, episode: Ints, line: Ints, column: Ints) -> None:
        """In place of `add`, for a reader that has whole columns."""
        check_size(len(episode))
        self._columns = transitions, episode, line, column

    def _added(self) -> tuple[Transitions, Ints, Ints, Ints]:
        if not self._rewards:
            raise InputError("there is no episode; write one such as C,0,B,0,C,0,D,0,E,1")
        state, action, onward, next_action, over, episode, line, column = (
            np.frombuffer(self._steps, np.int64).reshape(-1, len(Step._fields)).T
        )
        rewards = np.frombuffer(self._rewards)
        transitions = Transitions(state, action, rewards, onward, next_action, over > 0)
        return transitions, episode, line, column

    def collected(self) -> Episodes:
        transitions, episode, line, column = self._columns or self._added()
        world, own = self.world, self.own
        names = world.states if world else (*own.states, END)
        onward = np.where(transitions.onward == TERMINAL, len(names) - 1, transitions.onward)
        transitions = Transitions._make(
            map(np.ascontiguousarray, transitions._replace(onward=onward))
        )
        active = world.active if world else [name not in own.terminal for name in own.states]
        return Episodes(
            names,
            tuple(self.names.actions) if self.knows_actions or self.control else (),
            world.allowed if world else own.allowed(),
            np.flatnonzero(active),
            transitions,
            episode,
            line,
            column,
        )
