"""Any finite MDP or reward process, from its transitions between named states."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import any_along
from tdtui.base.checks import InputError, number, quoted, table_of, typed
from tdtui.base.names import checked_name, count, listed, tidy
from tdtui.worlds.world import END, MAX_ACTIONS, MAX_OUTCOMES, MAX_STATES, Outcomes, Spec, World
lazy from tdtui.worlds.graph_layout import named_layout

NAMED_KEYS = ("transitions", "states", "actions", "start")
COLUMNS = ("state", "action", "next_state", "probability", "reward")
MAX_TRANSITIONS = 250_000
ROUNDING = 2e-6
"""By which chances may miss 1: 32-bit floats pass, and so do thirds to six places."""


class RowError(InputError):
    """A fault in one transition, which a file's reader turns into a line."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"row {row + 1} of the transitions: {problem}")
        self.row, self.problem = row, problem


class _Row(NamedTuple):
    """A transition as it was written. A reward process has an empty action."""

    state: object
    action: object
    next_state: object
    probability: object
    reward: object


class _Outcome(NamedTuple):
    probability: float
    next_state: int
    reward: float
    row: int


def check_count(transitions: int) -> None:
    if transitions > MAX_TRANSITIONS:
        raise InputError(f"there are more transitions than the limit of {MAX_TRANSITIONS:,}")


def _row_of(written: object) -> _Row:
    if isinstance(written, dict):
        given = {"action": "", "probability": 1, **table_of(written, "a transition", COLUMNS)}
        if missing := [key for key in COLUMNS if key not in given]:
            raise InputError(f"it has no {missing[0]}")
        return _Row(**given)
    if not isinstance(written, list) or len(written) not in (4, 5):
        raise InputError(f"write [{', '.join(COLUMNS)}], with or without the action")
    return _Row._make(written if len(written) == 5 else [written[0], "", *written[1:]])


@dataclass
class _Names:
    """Numbered in the order in which they are met."""

    of: str
    most: int
    numbers: dict[str, int] = field(default_factory=dict)

    def sort_numbers(self, names: Iterable[object]) -> None:
        """Where all are numbers they go in order, so that state 3 has row 3 of an array."""
        known = {*map(str, names)}
        if not self.numbers and all(re.fullmatch(r"-?[0-9]{1,9}", name) for name in known):
            for name in sorted(known, key=lambda name: (int(name), name))[: self.most]:
                self.number_of(name)

    def number_of(self, name: object) -> int:
        """A new name gets the next number."""
        if isinstance(name, list):
            name = f"({','.join(map(str, name))})"
        name = str(name)
        if (known := self.numbers.get(name)) is not None:
            return known
        name = checked_name(tidy(name), f"the {self.of}")
        if name not in self.numbers and len(self.numbers) == self.most:
            raise InputError(f"there are more {self.of}s than the limit of {self.most:,}")
        return self.numbers.setdefault(name, len(self.numbers))


def _read(spec: Spec, states: _Names, actions: _Names) -> dict[tuple[int, int], list[_Outcome]]:
    written = typed(spec["transitions"], "transitions", list)
    check_count(len(written))
    if not written:
        raise InputError("there are no transitions")
    outcomes: dict[tuple[int, int], list[_Outcome]] = {}
    index = 0  # Of the row being read, for an error to name.
    try:
        rows = []
        for index in range(len(written)):
            rows.append(_row_of(written[index]))
        has_actions = any(row.action != "" for row in rows)
        if actions.numbers and not has_actions:
            raise InputError("it has no action, though the world lists actions")
        states.sort_numbers(name for row in rows for name in (row.state, row.next_state))
        actions.sort_numbers(row.action for row in rows)
        # Other states go in the order of their own rows, which is how people list them.
        for index in range(len(rows)):
            states.number_of(rows[index].state)
        for index, row in enumerate(rows):
            state = states.number_of(row.state)
            action = actions.number_of(row.action) if has_actions else 0
            probability = number(row.probability, "the probability", 0, 1)
            # What cannot happen is often listed with no reward.
            reward = number(row.reward, "the reward") if probability else 0
            outcome = _Outcome(probability, states.number_of(row.next_state), reward, index)
            outcomes.setdefault((state, action), []).append(outcome)
    except InputError as error:
        raise RowError(index, str(error)) from None
    return outcomes


def _checked_total(outcomes: list[_Outcome], whose: list[str]) -> float:
    total = sum(each.probability for each in outcomes)
    if abs(total - 1) > ROUNDING:
        terms = " + ".join(f"{each.probability:.7g}" for each in outcomes[:6])
        if len(outcomes) > 6:
            terms += " + …"
        advice = "; a fraction such as 1/3 is allowed" if abs(total - 1) < 0.011 else ""
        raise RowError(
            outcomes[0].row,
            f"the probabilities of {' with '.join(map(quoted, whose))} sum to {total:.7g}, not 1: {terms}{advice}",
        )
    return total


def _loosely(name: str) -> str:
    """Without case, or what clings to pasted text. A single letter may mean its case."""
    bare = re.sub(r"\x1b\[[\d;]*m|[\x00-\x1f]|\*\*|\.$", "", name)
    return bare.casefold() if len(bare) > 1 else bare


def _check_spelling(outcomes: dict[tuple[int, int], list[_Outcome]], names: list[str]) -> None:
    """A state with no rows is terminal, so a slip of the shift key would end episodes unnoticed."""
    sources = {state for state, _ in outcomes}
    spelled = {_loosely(names[state]): names[state] for state in sources}
    for each in (each for some in outcomes.values() for each in some):
        name = names[each.next_state]
        if each.next_state not in sources and (other := spelled.get(_loosely(name))):
            raise RowError(
                each.row, f"{quoted(name)} is {quoted(other)} elsewhere; write it the same way"
            )


def _start(spec: Spec, states: _Names) -> dict[int, float]:
    """One state, a list of states that are equally likely, or a table of chances."""
    first = 0 if spec.get("states") else states.number_of(_row_of(spec["transitions"][0]).state)
    start = spec.get("start", [*states.numbers][first])
    if not isinstance(start, dict):
        names = start if isinstance(start, list) else [start]
        start = {name: 1 / len(names) for name in map(str, names)}
    chances = {}
    for name, chance in start.items():
        if tidy(name) not in states.numbers:
            choices = listed([*states.numbers])
            raise InputError(f"the start {quoted(name)} is no state; choose from {choices}")
        chances[states.number_of(name)] = number(chance, "a chance to start", 0, 1)
    if abs((total := sum(chances.values())) - 1) > ROUNDING:
        raise InputError(f"the chances to start sum to {total:.7g}, not 1")
    return {state: chance / total for state, chance in chances.items() if chance}


def _describe(names: list[str], actions: list[str], starts: list[int], ends: list[int]) -> str:
    if actions:
        size = f"{count(len(names), 'state')} and {count(len(actions), 'action')}"
    else:
        size = f"a reward process of {count(len(names), 'state')}"
    begins, terminal = (listed([names[state] for state in each]) for each in (starts, ends))
    ending = f"it ends at {terminal}" if ends else "it never ends"
    return f"{size}; it starts at {begins}; {ending}"


def build_named(spec: Spec) -> World:
    states, actions = _Names("state", MAX_STATES), _Names("action", MAX_ACTIONS)
    for key, names in (("states", states), ("actions", actions)):
        given = typed(spec.get(key, []), key, list)
        for name in given:
            names.number_of(name)
        if len(names.numbers) < len(given):
            raise InputError(f"{key} has a name twice")
    outcomes = _read(spec, states, actions)
    state_names, action_names = [*states.numbers], [*actions.numbers]
    _check_spelling(outcomes, state_names)
    end, choices = len(state_names), max(len(action_names), 1)
    widest = max(sum(each.probability > 0 for each in some) for some in outcomes.values()) or 1
    if (size := end * choices * widest) > MAX_OUTCOMES:
        raise InputError(
            f"states × actions × the most outcomes of one action is {size:,}, "
            f"past the limit of {MAX_OUTCOMES:,}"
        )

    table = Outcomes.ending(end + 1, choices, widest)
    allowed = np.zeros((end + 1, choices), dtype=bool)
    rows = []
    for (state, action), some in outcomes.items():
        whose = [state_names[state], *action_names[action : action + 1]]
        total = _checked_total(some, whose)
        allowed[state, action] = True
        possible = enumerate(each for each in some if each.probability)
        rows += [(state, action, at, p / total, to, paid) for at, (p, to, paid, _) in possible]
    columns = np.array(rows).T
    place = tuple(columns[:3].astype(np.intp))
    table.probability[place], table.next_state[place], table.reward[place] = columns[3:]

    start = np.zeros(end + 1)
    for state, chance in _start(spec, states).items():
        start[state] = chance
    # Textbooks and pymdptoolbox write a terminal state as one that only leads to itself, for nothing.
    idle = (table.next_state == np.arange(end + 1)[:, None, None]) & (table.reward == 0)
    absorbing = (idle | (table.probability == 0) | ~allowed[:, :, None]).all(axis=(1, 2))
    kept = (start > 0) | typed(spec.get("continuing", False), "continuing", bool)
    active = any_along(allowed, 1) & (~absorbing | kept)
    if (terminal_starts := np.flatnonzero((start > 0) & ~active)).size:
        raise InputError(f"the start {quoted(state_names[terminal_starts[0]])} is terminal")
    allowed[~active], table.next_state[~active] = True, end
    table.terminated[...] = ~active[table.next_state]

    kinds = np.where(active, np.where(start > 0, "start", "floor"), "terminal")[:-1].tolist()
    starts, ends = (np.flatnonzero(each[:-1]).tolist() for each in (start, ~active))
    return World(
        spec,
        (*state_names, END),
        tuple(action_names) or ("",),
        active,
        allowed,
        start,
        table,
        named_layout(tuple(kinds), table, allowed),
        _describe(state_names, action_names, starts, ends),
    )
