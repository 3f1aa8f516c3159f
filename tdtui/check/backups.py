"""Updates taken apart, so that any one part can be got wrong.

Each array has a column for each step. Where a mistake leaves a choice open, such as which A′ was
used, it also has a row for each choice, and a step fits if any row does.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.check.estimates import estimates
from tdtui.check.traces import Tracing
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.loop import NO_ACTION

Rate = float | Floats


def either(*choices: Floats) -> Floats:
    """A row for each choice."""
    return np.vstack(choices)


@dataclass(frozen=True, eq=False)
class Steps:
    """Transitions, with the table as it stood at each."""

    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    next_action: Ints
    """`NO_ACTION` where it is not known, so that it may be any."""
    terminated: Bools
    truncated: Bools
    here: Floats
    """Q(S,·), with shape (steps, actions). V has one action."""
    there: Floats
    """Q(S′,·) as the table has it, even if S′ is terminal."""
    traces: Callable[[Tracing], Floats]
    _known: dict[object, Floats] = field(default_factory=dict, kw_only=True)

    def of(self, rows: Floats, actions: Ints) -> Floats:
        """An entry from each row."""
        values: Floats = rows[np.arange(len(rows)), actions]
        return values

    def at_next_action(self, rows: Floats, known: Floats) -> Floats:
        """Where A′ is not known, every action's value is a choice."""
        unknown = self.next_action == NO_ACTION
        return np.where(unknown, rows.T, known) if unknown.any() else known

    def _estimates(self, algorithm: Algorithm, where: str, epsilon: float) -> Floats:
        if (key := (algorithm.name, where, epsilon)) not in self._known:
            actions = np.maximum(self.next_action, 0)
            self._known[key] = estimates(algorithm, getattr(self, where), actions, epsilon)
        return self._known[key]

    def estimate(self, algorithm: Algorithm, epsilon: Rate, where: str = "there") -> Floats:
        """What its rule takes from the rows `here` or `there`."""
        found = self._estimates(algorithm, where, 0)
        if algorithm.target_uses_epsilon:
            # An expectation is linear in ε, so two values give it for an ε that changes each step.
            return found + epsilon * (self._estimates(algorithm, where, 1) - found)
        if algorithm.target_needs_next_action:
            return self.at_next_action(getattr(self, where), found)
        return found

    def unless_terminal(self, values: Floats) -> Floats:
        return np.where(self.terminated, 0.0, values)


class EpisodeSoFar(NamedTuple):
    """What a program may still have in a variable, from earlier in each step's episode."""

    first_state: Ints
    first_row: Floats
    earlier_reward: Floats
    earned: Floats
    highest: Callable[[], tuple[Floats, Floats]]
    """The max of the action's column, and of the whole table."""


class Backup(NamedTuple):
    """The parts of each step's update."""

    steps: Steps
    algorithm: Algorithm
    alpha: Rate
    gamma: Rate
    epsilon: Rate
    tracing: Tracing
    reward: Floats
    onward: Floats
    """The estimate that the target ends on; 0 for a terminal state."""
    current: Floats
    """The value that δ measures the target against."""
    state: Ints
    action: Ints
    old: Floats
    """The value of the entry that moves, at `state` and `action`. Along a trace, it is not `current`."""
    later_rewards: tuple[Floats, ...] = ()
    """R₂, R₃ … of a return, with 0 after its end."""
    length: int | Ints = 1
    """How many rewards come before `onward`."""
    so_far: EpisodeSoFar | None = None


class Calculation(NamedTuple):
    """What an update comes to, and the parts that it was worked from."""

    target: Floats
    delta: Floats
    new: Floats
    backup: Backup


def target_of(b: Backup) -> Floats:
    later = sum(b.gamma**k * reward for k, reward in enumerate(b.later_rewards, 1))
    return b.reward + later + b.gamma**b.length * b.onward


def worked(
    b: Backup, target: Floats | None = None, delta: Floats | None = None, new: Floats | None = None
) -> Calculation:
    """The right arithmetic, from wherever a wrong part is put in."""
    target = target_of(b) if target is None else target
    delta = target - b.current if delta is None else delta
    if new is None:
        trace = b.steps.traces(b.tracing) if b.algorithm.traced else 1
        new = b.old + b.alpha * delta * trace
    return Calculation(target, delta, new, b)
