"""Transitions that wait for their update, for the rules that need later rewards."""

import numpy as np

from tdtui.learning.agent import REMEMBERED, Agent
from tdtui.learning.log import turn_to

_GROWN_IN_PLACE = 500_000
"""Transitions. To copy more of them would hold up a key."""


def remember(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    row = agent.memory[agent.now.oldest + agent.now.owed]
    row["S"], row["A"], row["R"], row["S_next"], row["A_next"] = S, A, R, S_next, A_next
    agent.now.owed += 1


def recall(agent: Agent, k: int) -> tuple[int, int, float, int, int]:
    """S, A, R, S′ and A′ of the k-th that waits, from 0. What the rule does next is for it."""
    turn_to(agent.log, agent.now.t + 1 - agent.now.owed + k)
    row = agent.memory[agent.now.oldest + k]
    return row["S"], row["A"], row["R"], row["S_next"], row["A_next"]


def forget(agent: Agent, count: int) -> None:
    """Drop the oldest, which have had their update."""
    now = agent.now
    now.oldest += count
    now.owed -= count
    now.unpaid = max(now.unpaid - count, 0)


def discounted_rewards(agent: Agent, k: int) -> float:
    """R₁ + γ·R₂ + … + γᵏ⁻¹·Rₖ, from the oldest that waits. Rewards of 0 at the front cost nothing."""
    now = agent.now
    while now.unpaid < k and agent.memory[now.oldest + now.unpaid]["R"] == 0:
        now.unpaid += 1
    total = 0.0
    for i in range(now.unpaid, k):
        total += agent.powers[i] * agent.memory[now.oldest + i]["R"]
    return total


def with_memory(agent: Agent, more: int) -> Agent:
    """The same agent, with room to remember `more` transitions. Compiled code cannot make any."""
    now = agent.now
    if now.oldest + now.owed + more <= len(agent.memory):
        return agent
    if now.owed > _GROWN_IN_PLACE:
        # No view of it outlives a step, and the new agent is packed with its new address.
        size = now.oldest + now.owed + more + _GROWN_IN_PLACE
        agent.memory.resize(size, refcheck=False)
        return agent._replace(returns=np.empty(size))
    size = 2 * (now.owed + more) + 256
    memory = np.empty(size, REMEMBERED)
    memory[: now.owed] = agent.memory[now.oldest : now.oldest + now.owed]
    now.oldest = 0
    return agent._replace(memory=memory, returns=np.empty(size))
