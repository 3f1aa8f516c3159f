"""A small world's edges, and their labels from the fullest to the shortest."""

from functools import lru_cache
from string import digits
from typing import NamedTuple

import numpy as np

from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.names import beside_numbers
from tdtui.render.drawing.numbers import paid
from tdtui.worlds.world import World

_MERGED_FROM = 3
"""Actions. So many between the same two states share an edge."""
Q_WIDTH = 5
LEFT_OUT = "…"
_LONGEST_NAME = 24
_NAME_WIDTHS = ((_LONGEST_NAME, 0), (12, 2), (6, 10))
"""Each with what it costs to cut a name so short."""


class Edge(NamedTuple):
    state: int
    to: int
    actions: tuple[int, ...]
    chances: tuple[float, ...]
    """That each action leads there."""
    rewards: tuple[float, ...]

    @property
    def ends(self) -> tuple[int, int]:
        return self.state, self.to


class Label(NamedTuple):
    action: str
    chance: str
    number: str
    """The reward or, in the Q view, the action's Q."""
    loss: int = 0
    """How much it leaves out, in the units of a wire's cost."""

    @property
    def parts(self) -> tuple[str, str, str]:
        return self.action, self.chance, self.number

    @property
    def text(self) -> str:
        return " ".join(part for part in self.parts if part)


@lru_cache(maxsize=8)
def edges_of(world: World) -> list[Edge]:
    table, edges = world.outcomes, []
    for state in np.flatnonzero(world.active).tolist():
        for to in np.unique(table.next_state[state][world.possible[state]]).tolist():
            leads = world.possible[state] & (table.next_state[state] == to)
            chances = (table.probability[state] * leads).sum(axis=1)
            actions = np.flatnonzero(chances).tolist()
            for group in [actions] if len(actions) >= _MERGED_FROM else [[a] for a in actions]:
                rewards = np.unique(table.reward[state, group][leads[group]]).tolist()
                by_action = tuple(chances[group].tolist())
                edges.append(Edge(state, to, tuple(group), by_action, tuple(rewards)))
    return edges


def _percent(chance: float) -> str:
    """A percentage cannot be taken for a reward. What is certain has none."""
    if abs(chance - 1) < 1e-9:
        return ""
    if abs(float(text := f"{100 * chance:.3g}") - 100 * chance) < 1e-9 and "e" not in text:
        return f"{text}%"
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"≈{100 * chance:.0f}%"


def _chances(edge: Edge) -> str:
    least, most = (_percent(pick(edge.chances)) for pick in (min, max))
    return least if least == most else f"{least} to {most or '100%'}"


def _rewards(edge: Edge) -> str:
    least, *others = map(paid, edge.rewards)
    if others:
        return f"{least} {'or' if len(others) == 1 else 'to'} {others[-1]}"
    return least if edge.rewards[0] else ""


def _count_up(names: list[str]) -> bool:
    """As b1, b2, b3 do."""
    stem = names[0].rstrip(digits)
    if not (first := names[0].removeprefix(stem)):
        return False
    return all(name == f"{stem}{number}" for number, name in enumerate(names, int(first)))


def _names(ruler: Canvas, world: World, actions: tuple[int, ...]) -> list[tuple[str, int]]:
    """Each with its loss."""
    names = [beside_numbers(world.actions[action]) for action in actions]
    if len(names) == 1:
        losses: dict[str, int] = {}
        for width, loss in _NAME_WIDTHS:
            losses.setdefault(ruler.shortened(names[0], width), loss)
        return list(losses.items())
    listed = f"{names[0]}–{names[-1]}" if _count_up(names) else ",".join(names)
    counted = f"{len(names)} actions"
    if ruler.measure(listed) > _LONGEST_NAME:
        return [(counted, 0), (f"×{len(names)}", 10)]
    return [(listed, 0), (counted, 4), (f"×{len(names)}", 10)]


def labels_of(ruler: Canvas, world: World, edge: Edge, q: str | None = None) -> list[Label]:
    """The best first. Given the text of its action's `q`, they are for the Q view."""
    names = _names(ruler, world, edge.actions)
    if q is not None:
        return [Label(name, "", q if len(edge.actions) == 1 else "", loss) for name, loss in names]
    chance, reward = _chances(edge), _rewards(edge)
    numbers = [(chance, reward, 0)]
    if chance and reward:
        numbers.append((chance, LEFT_OUT, 20))
    if chance or reward:
        numbers.append(("", LEFT_OUT, 30))
    labels = [
        Label(name, chance, reward, cut + dropped)
        for name, cut in names
        for chance, reward, dropped in numbers
    ]
    return sorted(labels, key=lambda label: label.loss)


def taken_label(world: World, place: tuple[int, int, int]) -> Label:
    """Of one outcome, though its edge may stand for several."""
    chance, reward = world.outcomes.probability[place], world.outcomes.reward[place]
    # With its sign, a zero cannot be taken for part of the action's name.
    number = paid(float(reward)) if reward else "+0"
    _, action, _ = place
    return Label(beside_numbers(world.actions[action]), _percent(float(chance)), number)
