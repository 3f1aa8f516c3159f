"""Eligibility traces. Only the entries that have one are listed, so a large world costs no more."""

from tdtui.learning.agent import Agent
from tdtui.learning.log import (
    is_watched,
    is_writing,
    next_target,
    note_change,
    note_delta_V,
    note_move,
    note_target,
    note_watched,
)
from tdtui.learning.values import step_size

# Traces that fade below the smallest normal float slow every operation on them fiftyfold.
FADED, DROPPED_EVERY = 1e-200, 64


def decay_traces(agent: Agent, factor: float) -> None:
    """e ← factor·e"""
    for i in range(agent.now.traces):
        agent.traces[i] *= factor


def _place_of_trace(agent: Agent, S: int, A: int) -> int:
    """An entry that has none gets a trace of 0."""
    if agent.trace_of[0, S, A] == 0:
        i = agent.now.traces
        agent.traces[i], agent.traced[i] = 0.0, S * agent.tables.shape[2] + A
        agent.trace_of[0, S, A] = i + 1
        agent.now.traces += 1
    place: int = agent.trace_of[0, S, A] - 1
    return place


def raise_trace(agent: Agent, S: int, A: int) -> None:
    """e(S,A) ← e(S,A) + 1, or for a replacing trace e(S,A) ← 1"""
    i = _place_of_trace(agent, S, A)
    agent.traces[i] = 1.0 if agent.replacing else agent.traces[i] + 1
    agent.trace_alphas[i] = step_size(agent, S, A, 0)


def raise_dutch_trace(agent: Agent, S: int, A: int) -> None:
    """e(S,A) ← (1 − α)·e(S,A) + 1"""
    i, alpha = _place_of_trace(agent, S, A), step_size(agent, S, A, 0)
    if agent.traces[i] > 0 and agent.trace_alphas[i] != alpha:
        # Under α = 1/n, earlier visits keep the weight α·e that they had.
        agent.traces[i] *= agent.trace_alphas[i] / alpha
    agent.traces[i] = (1 - alpha) * agent.traces[i] + 1
    agent.trace_alphas[i] = alpha


def update_along_traces(agent: Agent, S: int, A: int, target: float, delta_V: float = 0.0) -> None:
    """δ = target − Q(S,A), and then Q ← Q + α·δ·e for every entry with a trace

    With Dutch traces, ΔV is added to δ, and α·ΔV is taken off Q(S,A).
    """
    delta = target - agent.tables[0, S, A]
    alpha = agent.trace_alphas[agent.trace_of[0, S, A] - 1]
    note_target(agent.log, agent.tables, S, alpha, target, delta)
    note_delta_V(agent.log, delta_V)
    changed = (agent.held if agent.summed else agent.tables).flat
    writing, distance = is_writing(agent.log), 0.0
    for i in range(agent.now.traces):
        entry, alpha, trace = agent.traced[i], agent.trace_alphas[i], agent.traces[i]
        old, change = agent.tables.flat[entry], alpha * delta * trace
        if delta_V:
            is_own = entry == S * agent.tables.shape[2] + A
            change += alpha * delta_V * (trace - 1 if is_own else trace)
        changed[entry] += change
        distance += abs(change)
        watched = is_watched(agent.log, entry)
        if (writing or watched) and trace > 0:
            s, a = divmod(entry, agent.tables.shape[2])
            new = old + changed[entry] if agent.summed else changed[entry]
            own = s == S and a == A
            if watched:
                note_watched(agent.log, 0, a, own, False, (target, delta, old, new, alpha, trace))
            if writing:
                note_change(
                    agent.log, (0, s, a), own, old, alpha, trace, target, delta, change, new
                )
    note_move(agent.log, distance)
    next_target(agent.log)
    if (agent.now.t + 1) % DROPPED_EVERY == 0:
        _drop_faded(agent)


def _drop_faded(agent: Agent) -> None:
    kept = 0
    for i in range(agent.now.traces):
        entry = agent.traced[i]
        agent.trace_of.flat[entry] = 0
        if agent.traces[i] >= FADED:
            agent.traces[kept], agent.trace_alphas[kept] = agent.traces[i], agent.trace_alphas[i]
            agent.traced[kept] = entry
            kept += 1
            agent.trace_of.flat[entry] = kept
    agent.now.traces = kept


def clear_traces(agent: Agent) -> None:
    """e ← 0"""
    for i in range(agent.now.traces):
        agent.trace_of.flat[agent.traced[i]] = 0
    agent.now.traces = 0
