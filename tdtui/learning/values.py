"""Reading an estimate from a table, and moving an entry toward its target.

Rules do both through these functions, which is how a step's record comes to name a target's inputs.
"""

import numpy as np

from tdtui.learning.agent import Agent
from tdtui.learning.log import (
    CHOICE,
    MAX,
    MEAN,
    SAMPLED,
    is_watched,
    is_writing,
    next_target,
    note_change,
    note_move,
    note_read,
    note_target,
    note_watched,
)
from tdtui.learning.policy import best_action, highest
from tdtui.learning.schedules import by_episode, rate
from tdtui.learning.watch import arrows_of


def Q(agent: Agent, S: int, A: int, table: int = 0) -> float:
    """Q(S, A). In prediction there is one action, 0, and this is V(S)."""
    value: float = agent.tables[table, S, A]
    if is_writing(agent.log):
        note_read(agent.log, (table, S, A), value, 1.0, SAMPLED, 0, value)
    return value


def V(agent: Agent, S: int) -> float:
    return Q(agent, S, 0)


def max_Q(agent: Agent, S: int, table: int = 0) -> float:
    """The max over a of Q(S, a)."""
    best = highest(agent.tables[table], S)
    if is_writing(agent.log):
        A = best_action(agent.tables[table], S)
        note_read(agent.log, (table, S, A), best, 1.0, MAX, 0, best)
    return best


def argmax_Q(agent: Agent, S: int, table: int, tie_break: float) -> int:
    """The best action of S. `tie_break`, from 0 to 1, picks one of those that tie."""
    values = agent.tables[table]
    best, tied, chosen = highest(values, S), 0, 0
    for A in range(values.shape[1]):
        tied += values[S, A] == best
    to_pass = int(tie_break * tied)
    for A in range(values.shape[1]):
        if values[S, A] == best:
            chosen = A if to_pass == 0 else chosen
            to_pass -= 1
    if is_writing(agent.log):
        note_read(agent.log, (table, S, chosen), best, 0.0, CHOICE, 0, best)
    return chosen


def expected_Q(agent: Agent, S: int) -> float:
    """Σ π(a|S)·Q(S, a). For an ε-greedy π that is the max, less ε times the mean shortfall."""
    table, epsilon = agent.tables[0], agent.now.epsilon
    best = highest(table, S)
    shortfall, allowed, tied = 0.0, 0, 0
    for A in range(table.shape[1]):
        if table[S, A] > -np.inf:
            shortfall += best - table[S, A]
            allowed += 1
            tied += table[S, A] == best
    expected: float = best - epsilon * (shortfall / max(allowed, 1))
    if is_writing(agent.log):
        noted = 0
        for A in range(table.shape[1]):
            if table[S, A] > -np.inf:
                chance = epsilon / allowed + ((1 - epsilon) / tied if table[S, A] == best else 0.0)
                note_read(agent.log, (0, S, A), table[S, A], chance, MEAN, noted, expected)
                noted += 1
    return expected


def step_size(agent: Agent, S: int, A: int, table: int) -> float:
    """Count one more update of an entry, and give its α."""
    agent.counts[table, S, A] += 1
    if by_episode(agent.alpha):
        alpha: float = agent.now.alpha
        return alpha
    return rate(agent.alpha, agent.counts[table, S, A])


def _take_mean(agent: Agent, S: int, A: int) -> None:
    total = 0.0
    for table in range(1, len(agent.tables)):
        total += agent.tables[table, S, A]
    agent.tables[0, S, A] = total / (len(agent.tables) - 1)


def update(agent: Agent, S: int, A: int, target: float, table: int = 0) -> None:
    """Q(S,A) ← Q(S,A) + α·[target − Q(S,A)]"""
    move(agent, S, A, target, step_size(agent, S, A, table), table)


def move(agent: Agent, S: int, A: int, target: float, alpha: float, table: int) -> None:
    """An update with this α."""
    old = agent.tables[table, S, A]
    delta = target - old
    note_target(agent.log, agent.tables, S, alpha, target, delta)
    watched = is_watched(agent.log, S * agent.tables.shape[2] + A)
    arrows = arrows_of(agent.tables[0], S) if watched else 0
    if agent.summed:
        agent.held[table, S, A] += alpha * delta
        new = old + agent.held[table, S, A]
    else:
        new = agent.tables[table, S, A] = old + alpha * delta
        if table:
            _take_mean(agent, S, A)
    note_move(agent.log, abs(alpha * delta))
    if watched:
        flips = arrows != arrows_of(agent.tables[0], S)
        note_watched(agent.log, table, A, True, flips, (target, delta, old, new, alpha, 1.0))
    if is_writing(agent.log):
        note_change(
            agent.log, (table, S, A), True, old, alpha, 1.0, target, delta, alpha * delta, new
        )
    next_target(agent.log)


def apply_held(agent: Agent) -> None:
    for entry in range(agent.held.size):
        agent.tables.flat[entry] += agent.held.flat[entry]
        agent.held.flat[entry] = 0
    if len(agent.tables) > 1:
        for S in range(agent.tables.shape[1]):
            for A in range(agent.tables.shape[2]):
                _take_mean(agent, S, A)
