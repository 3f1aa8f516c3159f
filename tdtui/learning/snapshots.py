"""An agent as it stood at one step, to go back to."""

import ctypes
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array
from tdtui.learning.agent import Agent, Now
from tdtui.learning.memory import with_memory

LONGEST_COPIED = 50_000
"""Transitions. A snapshot leaves a longer episode in the agent's memory, and counts on it there."""


class Snapshot(NamedTuple):
    now: bytes
    arrays: tuple[Array, ...]
    memory: Array | None
    """The transitions that wait; None if they are too many to copy."""
    noted: tuple[int, float]

    @property
    def size(self) -> int:
        kept = (*self.arrays, *(() if self.memory is None else (self.memory,)))
        return sum(array.nbytes + 120 for array in kept) + 500


def overwrite(structure: ctypes.Structure, saved: bytes) -> None:
    ctypes.memmove(ctypes.addressof(structure), saved, ctypes.sizeof(structure))


def _lasting(agent: Agent) -> list[Array]:
    """The parts of its arrays that carry anything from one step to the next."""
    arrays = [agent.tables, agent.counts, *([agent.held] if agent.summed else [])]
    arrays += [
        each[: agent.now.traces] for each in (agent.traces, agent.traced, agent.trace_alphas)
    ]
    if len(agent.model.seen):
        arrays += [*agent.model, *agent.queue]
    if agent.policy.size:
        arrays.append(agent.policy)
    if (log := agent.log) is not None:
        arrays += [log.visits, log.deltas, log.last_delta, log.alpha_sums]
    return arrays


def take_snapshot(agent: Agent) -> Snapshot:
    now = Now.from_buffer_copy(agent.now)
    waiting = agent.memory[now.oldest : now.oldest + now.owed]
    now.oldest = 0
    return Snapshot(
        bytes(now),
        tuple(np.copy(array) for array in _lasting(agent)),
        waiting.copy() if now.owed <= LONGEST_COPIED else None,
        (agent.log.tally.targets, agent.log.tally.noise) if agent.log else (0, 0.0),
    )


def waiting_span(now: Now) -> range:
    """The transitions that wait, counted from 0 through the run."""
    return range(now.t - now.owed, now.t)


def restore(agent: Agent, snapshot: Snapshot) -> Agent:
    """Without its `memory`, the agent's own must begin with the same transitions."""
    oldest = agent.now.oldest
    agent.trace_of.flat[agent.traced[: agent.now.traces]] = 0
    if snapshot.memory is not None:
        agent.now.oldest = agent.now.owed = oldest = 0
        agent = with_memory(agent, len(snapshot.memory))
        agent.memory[: len(snapshot.memory)] = snapshot.memory
    overwrite(agent.now, snapshot.now)
    agent.now.oldest = oldest
    for array, saved in zip(_lasting(agent), snapshot.arrays, strict=True):
        array[...] = saved
    agent.trace_of.flat[agent.traced[: agent.now.traces]] = np.arange(1, agent.now.traces + 1)
    if agent.log is not None:
        agent.log.tally.targets, agent.log.tally.noise = snapshot.noted
    return agent
