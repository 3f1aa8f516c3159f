"""The queue of prioritized sweeping: every pair whose |δ|, by the model, is above θ.

It is a binary heap that knows each pair's place, so a priority can change and no pair is in it twice.
"""

import numpy as np

from tdtui.learning.agent import UNSEEN, Agent, Queue
from tdtui.learning.model import entry_of, pair_of
from tdtui.learning.policy import highest


def _goes_before(queue: Queue, one: int, other: int) -> bool:
    """A tie goes to the pair that is first in reading order."""
    mine, theirs = queue.priority[one], queue.priority[other]
    return bool(mine > theirs or (mine == theirs and one < other))


def _put(queue: Queue, pair: int, place: int) -> None:
    queue.heap[place], queue.place[pair] = pair, place


def _settle(queue: Queue, length: int, pair: int, place: int) -> None:
    """Move it up or down the heap from a free place, to where it belongs."""
    heap = queue.heap
    while place > 0 and _goes_before(queue, pair, heap[(place - 1) // 2]):
        _put(queue, heap[(place - 1) // 2], place)
        place = (place - 1) // 2
    while 2 * place + 1 < length:
        child = 2 * place + 1
        if child + 1 < length and _goes_before(queue, heap[child + 1], heap[child]):
            child += 1
        if not _goes_before(queue, heap[child], pair):
            break
        _put(queue, heap[child], place)
        place = child
    _put(queue, pair, place)


def _set_priority(agent: Agent, pair: int, priority: float) -> None:
    """0 takes it out of the queue."""
    queue, now = agent.queue, agent.now
    if priority == queue.priority[pair]:
        return
    place = queue.place[pair]
    if queue.priority[pair] == 0:
        place = now.queued
        now.queued += 1
    queue.priority[pair] = priority
    if priority == 0:
        now.queued -= 1
        pair = queue.heap[now.queued]  # The last one fills the gap.
    if place < now.queued:
        _settle(queue, now.queued, pair, place)


def _requeue(agent: Agent, pair: int, onward: float) -> None:
    """`onward` is the max Q of the state that the pair leads to."""
    size = abs(agent.model.reward[pair] + agent.gamma * onward - agent.tables.flat[pair])
    _set_priority(agent, pair, size if size > agent.theta else 0.0)


def queue_around(agent: Agent, S: int, A: int) -> None:
    """Q(S,A) has moved. That changes its own δ, and that of each pair which leads to S."""
    model, pair = agent.model, pair_of(agent, S, A)
    _requeue(agent, pair, highest(agent.tables[0], model.onward[pair]))
    best, pair = highest(agent.tables[0], S), model.first_into[S]
    while pair != UNSEEN:
        _requeue(agent, pair, best)
        pair = model.next_into[pair]


def first_in_queue(agent: Agent) -> tuple[int, int]:
    """It stays there until its update has made its |δ| small."""
    return entry_of(agent, agent.queue.heap[0])


def requeue_all(agent: Agent) -> None:
    """After a change of γ, θ or the map. A list that is sorted is a heap."""
    model, queue, pairs = agent.model, agent.queue, agent.model.seen[: agent.now.seen]
    onward = agent.tables[0].max(axis=1)[model.onward[pairs]]
    size = np.abs(model.reward[pairs] + agent.gamma * onward - agent.tables.take(pairs))
    queue.priority[:] = 0.0
    queue.priority[pairs] = np.where(size > agent.theta, size, 0.0)
    queue.heap[:] = np.argsort(-queue.priority, kind="stable")
    queue.place[queue.heap] = np.arange(len(queue.heap))
    agent.now.queued = np.count_nonzero(queue.priority)


def clear_queue(agent: Agent) -> None:
    for place in range(agent.now.queued):
        agent.queue.priority[agent.queue.heap[place]] = 0.0
    agent.now.queued = 0
