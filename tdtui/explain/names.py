"""The states and actions of an exercise that has no world: they are whatever it names."""

from dataclasses import dataclass, field

import numpy as np

from tdtui.base.arrays import Bools
from tdtui.base.checks import InputError, quoted
from tdtui.base.names import checked_name, find_action, listed, tidy, without_point
from tdtui.worlds.world import END, MAX_ACTIONS

MAX_STATES = 100_000
TERMINAL_WORDS = END, "terminal", "terminate", "terminated"
"""They end an episode, unless one has gone on from a state of that name."""


@dataclass
class OwnNames:
    actions: list[str] = field(default_factory=list)
    are_given: bool = False
    """Whether --actions gave the actions. If not, they are those that come up."""
    by_state: dict[str, list[int]] = field(default_factory=dict)
    """The actions of each state that has its own, and under an empty name those of all others."""
    terminal: frozenset[str] = frozenset()
    states: dict[str, int] = field(default_factory=dict)

    @classmethod
    def given(cls, actions: list[str], terminal: list[str], text: str) -> OwnNames:
        """In `go, stay, u:exit, quit`, the state u has exit and quit, and all others go and stay."""
        names, state = cls(terminal=frozenset(terminal)), ""
        for word in actions:
            owner, _, action = (tidy(part) for part in word.rpartition(":"))
            if owner and action and word not in text:
                state = owner
            else:  # An action's own name may have a colon.
                action = word
            number = names.actions.index(action) if action in names.actions else names._add(action)
            if number in names.by_state.setdefault(state, []):
                raise InputError("--actions names an action twice")
            names.by_state[state].append(number)
        names.are_given = bool(actions)
        return names

    def _add(self, action: str) -> int:
        if len(self.actions) == MAX_ACTIONS:
            raise InputError(f"there are more actions than the limit of {MAX_ACTIONS}")
        self.actions.append(checked_name(action, "an action"))
        return len(self.actions) - 1

    def find_action(self, name: str) -> int | None:
        """Only given actions go by other words: where none are, `d` and `s` may be two."""
        if self.are_given:
            return find_action(name, self.actions)
        lower = [action.lower() for action in self.actions]
        name = without_point(tidy(name)).lower()
        return lower.index(name) if name in lower else None

    def action_named(self, name: str) -> int:
        if (action := self.find_action(name)) is not None:
            return action
        if self.are_given:
            raise InputError(f"unknown action {quoted(name)}; choose from {listed(self.actions)}")
        return self._add(without_point(tidy(name)))

    def is_terminal(self, name: str) -> bool:
        return name in self.terminal or (name.lower() in TERMINAL_WORDS and name not in self.states)

    def find_state(self, name: str) -> int | None:
        return self.states.get(tidy(name))

    def add_state(self, name: str) -> int:
        if name not in self.states:
            if name in ("...", "…"):
                raise InputError(f"{name} is no state; write the steps out, or leave it off")
            if len(self.states) == MAX_STATES:
                raise InputError(f"there are more states than the limit of {MAX_STATES:,}")
            self.states[checked_name(name, "a state")] = len(self.states)
        return self.states[name]

    def state_named(self, name: str) -> int:
        """For an initial value. A state that no episode has is added, unless it looks like a slip."""
        if (name := tidy(name)) not in self.states:
            if self.is_terminal(name):
                self.terminal |= {name}
            for known in (name.lower(), name.upper(), name.title()):
                if known in self.states:
                    raise InputError(
                        f"{quoted(name)} is {quoted(known)} in the episodes; write it the same way"
                    )
        return self.add_state(name)

    def allowed(self) -> Bools:
        """With a last row for `end`."""
        allowed = np.ones((len(self.states) + 1, max(len(self.actions), 1)), dtype=bool)
        owners = [name for name in self.by_state if name]
        if not owners:
            return allowed
        for name in owners:
            if name not in self.states and name not in self.terminal:
                raise InputError(f"--actions names the state {quoted(name)}, which no episode has")
        for name, state in self.states.items():
            own = self.by_state.get(name) or self.by_state.get("")
            if not own and name not in self.terminal:
                raise InputError(
                    f"--actions gives {quoted(name)} no action; add some, or name it in --terminal"
                )
            allowed[state] = np.isin(range(len(self.actions)), own or 0)
        return allowed
