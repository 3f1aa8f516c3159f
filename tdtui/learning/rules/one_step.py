"""TD(0), SARSA, Q-learning and Expected SARSA: one reward, and then an estimate."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.values import Q, V, expected_Q, max_Q, update


def td0(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """V(S) ← V(S) + α·[R + γ·V(S′) − V(S)]"""
    target = R + agent.gamma * V(agent, S_next)
    update(agent, S, A, target)


def sarsa(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """Q(S,A) ← Q(S,A) + α·[R + γ·Q(S′,A′) − Q(S,A)]"""
    target = R + agent.gamma * Q(agent, S_next, A_next)
    update(agent, S, A, target)


def q_learning(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """Q(S,A) ← Q(S,A) + α·[R + γ·max Q(S′,·) − Q(S,A)]"""
    target = R + agent.gamma * max_Q(agent, S_next)
    update(agent, S, A, target)


def expected_sarsa(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """Q(S,A) ← Q(S,A) + α·[R + γ·Σ π(a|S′)·Q(S′,a) − Q(S,A)]"""
    target = R + agent.gamma * expected_Q(agent, S_next)
    update(agent, S, A, target)


register(Algorithm(
    "td0", "TD(0)", "Moves V toward one reward plus the next value",
    td0, control=False,
    target="R + γ·V(S′)",
    backup="state action state",
    bootstraps_from="V(S′)",
    rivals=({"algo": "mc"}, {"algo": "n-step"}),
    views=("convergence",),
))  # fmt: skip
register(Algorithm(
    "sarsa", "SARSA", "On-policy: learns from the next action taken",
    sarsa, control=True, chooses_ahead=True,
    target="R + γ·Q(S′,A′)",
    backup="action state action",
    bootstraps_from="Q(S′,A′), for the action taken next",
    rivals=({"algo": "q-learning"},),
))  # fmt: skip
register(Algorithm(
    "q-learning", "Q-learning", "Off-policy: learns from the best next action",
    q_learning, control=True, follows="the greedy policy",
    target="R + γ·max Q(S′,·)",
    backup="action state max",
    bootstraps_from="the max of Q(S′,a) over all actions",
))  # fmt: skip
register(Algorithm(
    "expected-sarsa", "Expected SARSA", "Learns from the ε-greedy mean of the next actions",
    expected_sarsa, control=True, follows="the ε-greedy policy",
    target="R + γ·E[Q(S′,·)]",
    backup="action state mean",
    bootstraps_from="the mean of Q(S′,a) under the ε-greedy policy, with ties split equally",
))  # fmt: skip
