"""ε-greedy policies: sampled for acting, and as probabilities for exact values."""

from typing import Literal, NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints
from tdtui.exact.policies import greedy
from tdtui.worlds.world import World

_ANY_ALLOWED = np.array(-np.finfo(float).max)


def highest(q: Floats) -> Floats:
    """Each lane's best, for `q` of shape (actions, lanes). For one lane, a look-up is quicker."""
    best: Floats = q.take(q.argmax(0)) if q.shape[1] == 1 else np.maximum.reduce(q)
    return best


def choose(q: Floats, explores: Bools, priority: Array) -> Ints:
    """An action for each lane: among the best, or among all when it explores, uniformly.

    `q` and the random `priority` have shape (actions, lanes).
    """
    good_enough = np.where(explores, _ANY_ALLOWED, highest(q))
    action: Ints = ((q >= good_enough) * priority).argmax(0)
    return action


class Path(NamedTuple):
    states: tuple[int, ...]
    ending: Literal["ends", "loops", "unexplored"]


def greedy_path(world: World, q: Floats, known: Bools) -> Path:
    """From the start, the first best action in each state, without slips or gusts."""
    best = greedy(q, world.allowed).argmax(axis=1)
    states = {int(world.start.argmax()): None}
    while known[state := next(reversed(states))]:
        place = state, best[state], 0
        following = int(world.outcomes.next_state[place])
        if world.outcomes.terminated[place] or following in states:
            return Path((*states, following), "loops" if following in states else "ends")
        states[following] = None
    return Path(tuple(states), "unexplored")
