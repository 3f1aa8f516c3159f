"""What dynamic programming does with the world's own table: look ahead, back up, and turn greedy."""

import numpy as np

from tdtui.learning.agent import Agent
from tdtui.learning.log import is_writing, note_outcome
from tdtui.learning.values import apply_held, move

TIE = 1e-10
"""Of a state's largest action value. Sums that are closer than that differ only by rounding."""


def look_ahead(agent: Agent, S: int, A: int) -> float:
    """Σ p(s′,r|S,A)·[r + γ·V(s′)], which is −∞ for an action that S does not allow."""
    mdp, V, total = agent.mdp, agent.tables[0, :, 0], 0.0
    if not mdp.allowed[S, A]:
        return -np.inf
    for k in range(mdp.chance.shape[2]):
        if mdp.chance[S, A, k] > 0:
            r, s_next = mdp.reward[S, A, k], mdp.onward[S, A, k]
            total += mdp.chance[S, A, k] * (r + agent.gamma * V[s_next])
    if is_writing(agent.log):
        noted = 0
        for k in range(mdp.chance.shape[2]):
            if mdp.chance[S, A, k] > 0:
                r, s_next = mdp.reward[S, A, k], mdp.onward[S, A, k]
                action, outcome = (A, agent.policy[S, A]), (mdp.chance[S, A, k], r, s_next)
                note_outcome(agent.log, action, outcome, V[s_next], noted, total)
                noted += 1
    return total


def back_up(agent: Agent, S: int, target: float) -> None:
    """V(S) ← target"""
    now = agent.now
    if agent.mdp.counted[S]:
        now.largest_change = max(now.largest_change, abs(target - agent.tables[0, S, 0]))
    move(agent, S, 0, target, 1.0, 0)
    now.settled = now.over and now.largest_change < agent.theta
    if now.over and not now.settled:
        now.stable = False  # As after an edit of the map.
    if now.over and agent.summed:
        apply_held(agent)


def best_look_ahead(agent: Agent, S: int) -> float:
    """The max over a. It leaves each action's value in `agent.mdp.q`."""
    q, best = agent.mdp.q, -np.inf
    for A in range(len(q)):
        q[A] = look_ahead(agent, S, A)
        best = max(best, q[A])
    return best


def make_greedy(agent: Agent, S: int, best: float, keeps_ties: bool) -> bool:
    """After `best_look_ahead`: π(·|S) ← equal chances among the best actions.

    With `keeps_ties`, those of them that it takes already. Gives whether it has dropped any.
    """
    q, policy, size = agent.mdp.q, agent.policy, 0.0
    for A in range(len(q)):
        size = max(size, abs(q[A]) if q[A] > -np.inf else 0.0)
    good_enough = best - TIE * size
    kept = tied = taken = 0
    for A in range(len(q)):
        tied += q[A] >= good_enough
        taken += policy[S, A] > 0
        kept += q[A] >= good_enough and policy[S, A] > 0
    keeps = keeps_ties and kept > 0
    if not keeps or kept < taken:
        share = 1 / (kept if keeps else tied)
        for A in range(len(q)):
            policy[S, A] = share if q[A] >= good_enough and (policy[S, A] > 0 or not keeps) else 0.0
    return kept < taken


def improve_policy(agent: Agent) -> None:
    """Make it greedy in every state. A tie keeps the old action."""
    mdp, now = agent.mdp, agent.now
    now.switched, S = 0, mdp.first
    while len(mdp.following) - 1 > S:
        switched = make_greedy(agent, S, best_look_ahead(agent, S), True)
        now.switched += switched and mdp.counted[S]
        S = mdp.following[S]
    now.stable = now.switched == 0
    now.improvements += not now.stable
