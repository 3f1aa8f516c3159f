"""Choosing an action from a table of shape (states, actions)."""

import numpy as np

from tdtui.base.arrays import Array, Floats

_ANY_ALLOWED = -float(np.finfo(float).max)


def highest(table: Floats, S: int) -> float:
    """A state's largest value; NaN if it has one, as a run that has diverged may."""
    best: float = table[S, 0]
    for A in range(1, table.shape[1]):
        if table[S, A] > best or table[S, A] != table[S, A]:
            best = table[S, A]
    return best


def best_action(table: Floats, S: int) -> int:
    """The first of those that tie."""
    best = 0
    for A in range(1, table.shape[1]):
        if table[S, A] > table[S, best]:
            best = A
    return best


def epsilon_greedy(table: Floats, S: int, explores: bool, tickets: Array) -> int:
    """Any of the best actions or, when it explores, any at all: the one with the highest ticket."""
    good_enough = _ANY_ALLOWED if explores else highest(table, S)
    chosen, winning = 0, 0
    for A in range(table.shape[1]):
        ticket = tickets[A] | 1 if table[S, A] >= good_enough else 0
        if ticket > winning:
            chosen, winning = A, ticket
    return chosen
