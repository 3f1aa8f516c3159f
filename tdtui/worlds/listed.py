"""Worlds given as a list of their transitions, such as Gymnasium's."""

import math

import numpy as np

from tdtui.base.arrays import any_along
from tdtui.base.checks import InputError, number, quoted, table_of, typed, whole
from tdtui.worlds import taxi
from tdtui.worlds.grid import KINDS, MOVES, cell_name
from tdtui.worlds.world import (
    END,
    MAX_ACTIONS,
    MAX_OUTCOMES,
    MAX_STATES,
    Layout,
    Outcomes,
    Spec,
    World,
)


def _numbered_layout(count: int) -> Layout:
    """A cell for each state, in order."""
    width = math.ceil(math.sqrt(count * 1.25))
    return Layout("table", math.ceil(count / width), width, ("floor",) * count, {})


def _layout(kinds: list[object] | None, columns: object, count: int) -> Layout:
    if kinds is None:
        return _numbered_layout(count)
    width = whole(columns, "columns", 1, count)
    if len(kinds) != count or count % width or any(kind not in KINDS for kind in kinds):
        raise InputError(f"kinds must fill the rows with one of {', '.join(KINDS)} for each state")
    return Layout("grid", count // width, width, tuple(map(str, kinds)), {})


def _find_slips(
    table: Outcomes, layout: Layout, actions: tuple[str, ...], pairs: list[tuple[int, int]]
) -> None:
    """A list says only where a move ended. Work out which way it went, and whether it fell."""
    for state, action in pairs:
        reached = [layout.neighbour(state, *MOVES[name]) for name in actions]
        falls = [layout.kinds[cell] == "cliff" for cell in reached]
        for outcome, to in enumerate(table.next_state[state, action].tolist()):
            for heading in (action, *range(len(actions))):
                fell = falls[heading] and to < len(layout.kinds) and layout.kinds[to] == "start"
                if reached[heading] == to or fell:
                    table.heading[state, action, outcome] = heading
                    table.fell[state, action, outcome] = fell
                    break


def build_listed(spec: Spec) -> World:
    """Each transition is [state, action, probability, next state, reward, terminated]."""
    keys = ("actions", "start", "transitions", "kinds", "columns", "drawing")
    listed = table_of(spec["table"], "table", keys)
    typed(listed.get("drawing", {}), "drawing", dict)
    actions = tuple(str(name) for name in typed(listed.get("actions"), "actions", list))
    whole(len(actions), "the number of actions", 1, MAX_ACTIONS)
    chances = typed(listed.get("start"), "start", list)
    count = whole(len(chances), "the number of states", 1, MAX_STATES)
    start = np.array([*(number(chance, "a start chance", 0, 1) for chance in chances), 0])
    kinds = typed(listed["kinds"], "kinds", list) if "kinds" in listed else None
    layout = _layout(kinds, listed.get("columns"), count)

    grouped: dict[tuple[int, int], list[tuple[float, int, float, bool]]] = {}
    for row in typed(listed.get("transitions"), "transitions", list):
        if not isinstance(row, list) or len(row) != 6:
            raise InputError(f"a transition has six items, unlike {quoted(row)}")
        state, action, chance, to, reward, terminated = row
        pair = (
            whole(state, "a state", 0, count - 1),
            whole(action, "an action", 0, len(actions) - 1),
        )
        chance, to = number(chance, "a probability", 0, 1), whole(to, "a state", 0, count - 1)
        outcome = chance, to, number(reward, "a reward"), bool(terminated)
        grouped.setdefault(pair, []).append(outcome)
    widest = max(map(len, grouped.values()), default=1)
    whole(count * len(actions) * widest, "states × actions × outcomes", 1, MAX_OUTCOMES)

    table = Outcomes.ending(count + 1, len(actions), widest)
    allowed = np.zeros((count + 1, len(actions)), dtype=bool)
    columns = table.probability, table.next_state, table.reward, table.terminated
    for (state, action), outcomes in grouped.items():
        allowed[state, action] = True
        for column, values in zip(columns, zip(*outcomes, strict=True), strict=True):
            column[state, action, : len(values)] = values
    active = any_along(allowed, 1)
    allowed[~active] = True
    table.terminated[~active[table.next_state]] = True
    if not np.allclose(table.probability.sum(axis=2), 1) or not np.isclose(start[active].sum(), 1):
        raise InputError("the chances of the start, and of each action's outcomes, must sum to 1")
    start[~active] = 0
    if (count, actions) == (taxi.STATES, taxi.ACTIONS) and not kinds:
        layout = taxi.taxi_layout(table)
    elif kinds and MOVES.keys() >= set(actions):
        _find_slips(table, layout, actions, list(grouped))
    places = (layout.place_of(state) for state in range(count))
    names = [cell_name(*place) for place in places] if kinds else map(str, range(count))
    rules = (
        f"{active.sum():,} states and {len(actions)} actions, as its transition table gives them"
    )
    return World(spec, (*names, END), actions, active, allowed, start, table, layout, rules)
