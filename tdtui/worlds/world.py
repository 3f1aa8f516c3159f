"""A world is data: one transition table serves both sampling and exact solutions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.base.checks import InputError, printable, quoted
from tdtui.base.names import count, find_action, listed, tidy, without_point
from tdtui.worlds.graph import distances

Spec = Mapping[str, Any]
"""A world as a TOML map describes it. Every kind of map is read into this form."""
Symbols = Mapping[str, str]
"""For each of a map's own symbols, the usual one."""

MAX_STATES = 40_000
MAX_ACTIONS = 64
MAX_OUTCOMES = 2_000_000
"""States × actions × the most outcomes that one action has."""
END = "end"


class AmbiguousMap(InputError):
    def __init__(self, kinds: list[str]) -> None:
        choices = " or ".join(f"--map-format {kind}" for kind in kinds)
        super().__init__(f"the map is ambiguous: its symbols fit more than one kind; add {choices}")
        self.kinds = kinds


@dataclass(frozen=True, eq=False)
class Layout:
    """Where states are drawn: state i is in row i // columns, column i % columns."""

    shape: Literal["grid", "chain", "table", "taxi", "graph", "list"]
    """A `table` is a grid of numbered cells. A `list` has a row for each named state."""
    rows: int
    columns: int
    kinds: tuple[str, ...]
    payments: Mapping[int, float]
    """The rewards that belong to a cell, by state."""
    wind: tuple[int, ...] = ()

    @cached_property
    def has_cliffs(self) -> bool:
        return "cliff" in self.kinds

    @property
    def is_mapless(self) -> bool:
        """Whether only transitions relate the states, so that `left` is a name like any other."""
        return self.shape in ("graph", "list")

    def place_of(self, state: int) -> tuple[int, int]:
        """Its row and column."""
        return divmod(state, self.columns)

    def state_at(self, row: int, column: int, beside: int) -> int:
        """Where a cell stands for several states, the one that is most like `beside`."""
        return min(row * self.columns + column, len(self.kinds) - 1)

    def neighbour(self, state: int, down: int, across: int) -> int:
        """The edge of the map stops the move."""
        row, column = self.place_of(state)
        row = min(max(row + down, 0), self.rows - 1)
        return self.state_at(row, min(max(column + across, 0), self.columns - 1), state)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What can follow each action in each state, as arrays of (states, actions, outcomes)."""

    probability: Floats
    next_state: Ints
    reward: Floats
    terminated: Bools
    heading: Ints
    """The action whose direction was really followed; another one after a slip."""
    lift: Ints
    """How far the wind carried the agent up."""
    fell: Bools

    @classmethod
    def ending(cls, states: int, actions: int, outcomes: int) -> Outcomes:
        """A table to fill in, in which every action leads straight to the last state."""
        shape = (states, actions, outcomes)
        probability = np.zeros(shape)
        probability[:, :, 0] = 1
        return cls(
            probability=probability,
            next_state=np.full(shape, states - 1),
            reward=np.zeros(shape),
            terminated=np.ones(shape, dtype=bool),
            heading=np.zeros(shape, dtype=np.intp) + np.arange(actions)[:, None],
            lift=np.zeros(shape, dtype=np.intp),
            fell=np.zeros(shape, dtype=bool),
        )


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """A finite MDP. Its last state is `end`: it follows every episode, and is worth 0."""

    spec: Spec
    states: tuple[str, ...]
    actions: tuple[str, ...]
    """A reward process, such as a chain, has one action, with an empty name."""
    active: Bools
    """The states that have a value: not walls, cliffs or terminal states."""
    allowed: Bools
    start: Floats
    outcomes: Outcomes
    layout: Layout
    rules: str
    policy: Bools | None = None
    """The actions that the map's own policy draws from."""
    read_as: str = ""
    """The kind of file that it was read as; empty for a built-in world."""

    def __repr__(self) -> str:
        actions = count(len(self.actions), "action") if self.has_actions else "no actions"
        return f"<World {printable(self.name)}: {count(self.end, 'state')}, {actions}>"

    @property
    def name(self) -> str:
        return str(self.spec.get("name", "map"))

    @property
    def defaults(self) -> Mapping[str, object]:
        return dict(self.spec.get("defaults", {}))

    @property
    def end(self) -> int:
        return len(self.states) - 1

    @property
    def has_actions(self) -> bool:
        return self.actions != ("",)

    @property
    def is_numbered(self) -> bool:
        """Whether people know its states and actions by number, as Gymnasium's and an array's."""
        keys = self.spec.keys()
        return "table" in keys or keys >= {"grid", "actions"} or keys >= {"states", "actions"}

    def _by_number(self, names: tuple[str, ...]) -> dict[str, int]:
        """Not where some are named by numbers, which may count from 1."""
        if not self.is_numbered or any(name.isdigit() for name in names):
            return {}
        return {str(number): number for number in range(len(names))}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """By every name that a state goes by. Its own comes before all others."""
        lower = Counter(name.lower() for name in self.states)
        numbered = list(enumerate(self.states))[::-1]
        return (
            self._by_number(self.states[:-1])
            | {name.lower(): state for state, name in numbered if lower[name.lower()] == 1}
            | {printable(name): state for state, name in numbered}  # As a file spells it.
            | {name: state for state, name in numbered}
        )

    def find_state(self, name: str) -> int | None:
        """In any case, unless that is ambiguous. `end` is one too."""
        spellings = name, tidy(name), tidy(name).lower(), without_point(name)
        return next((self._numbers[each] for each in spellings if each in self._numbers), None)

    def state_named(self, name: str) -> int:
        if (state := self.find_state(name)) is not None:
            return state
        choices = listed(self.states[:-1])
        if name.isdigit() and self.layout.shape == "grid" and not self.is_numbered:
            choices += ". States go by number only in a gym: world"
        raise InputError(f"{self.name} has no state {quoted(name)}; its states are {choices}")

    def find_action(self, name: str) -> int | None:
        by_number = self._by_number(self.actions).get(without_point(name))
        return find_action(name, self.actions) if by_number is None else by_number

    def action_named(self, name: str) -> int:
        if (action := self.find_action(name)) is None:
            hint = ". Actions go by number only in a gym: world" if name.isdigit() else ""
            raise InputError(
                f"unknown action {quoted(name)}; choose from {listed(self.actions)}{hint}"
            )
        return action

    @cached_property
    def possible(self) -> Bools:
        return (self.outcomes.probability > 0) & self.allowed[:, :, None]

    @cached_property
    def onward(self) -> Ints:
        """The state whose value follows each outcome: `end` once the episode has terminated."""
        return np.where(self.outcomes.terminated, self.end, self.outcomes.next_state)

    def from_the_start(self, values: Floats) -> float:
        """Their mean over the starts, whatever other states hold."""
        starts = self.start > 0
        return float(values[starts] @ self.start[starts])

    @cached_property
    def mean_reward(self) -> Floats:
        mean: Floats = (self.outcomes.probability * self.outcomes.reward).sum(axis=2)
        return mean

    @cached_property
    def reward_scale(self) -> float:
        return float(np.abs(self.outcomes.reward[self.possible]).max())

    @cached_property
    def continuing(self) -> bool:
        """Whether nothing in the world ends an episode."""
        goals = {"goal", "hole"}.intersection(self.layout.kinds)
        return not goals and not (self.outcomes.terminated & self.possible)[self.active].any()

    @cached_property
    def deterministic(self) -> bool:
        """Whether each action has just one next state and one reward."""
        likeliest = self.outcomes.probability.argmax(axis=2)[:, :, None]
        return not any(
            ((table != np.take_along_axis(table, likeliest, 2)) & self.possible)[self.active].any()
            for table in (self.onward, self.outcomes.reward)
        )

    @cached_property
    def reachable(self) -> Bools:
        """The states that some policy can get to from the start, `end` among them."""
        return (
            distances(self.start > 0, self.possible.nonzero()[0], self.onward[self.possible]) >= 0
        )

    @cached_property
    def leads_to_end(self) -> Bools:
        """The states from which some policy can end the episode."""
        end = np.arange(len(self.states)) == self.end
        return distances(end, self.onward[self.possible], self.possible.nonzero()[0]) >= 0

    @cached_property
    def scored(self) -> Ints:
        """The states that RMS error is taken over."""
        return np.flatnonzero(self.reachable & self.active)

    @property
    def can_end(self) -> bool:
        return bool(self.reachable[self.end])

    @cached_property
    def warning(self) -> str:
        unreached = f"No goal can be reached from the start of {self.name}"
        if not self.can_end:
            # A map with no goal is most often a slip, and a table with no terminal state is not.
            meant = self.continuing and (self.spec.get("continuing") or "transitions" in self.spec)
            return "" if meant else f"{unreached}, so episodes never end."
        if not {"goal", "hole"} <= set(self.layout.kinds):
            return ""
        arrivals = self.outcomes.next_state[self.possible & self.reachable[:, None, None]]
        kinds = (*self.layout.kinds, END)
        met = {kinds[state] for state in set(arrivals.tolist())}
        if met.isdisjoint(("goal", "exit")) and "hole" in met:
            return f"{unreached}, so an episode can only end in a hole."
        return ""
