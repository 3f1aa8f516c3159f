"""Double Q-learning: one table chooses the best next action, and the other values it."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.pseudocode import CodeLine
from tdtui.learning.streams import uniform
from tdtui.learning.targets import double_target
from tdtui.learning.values import Q, argmax_Q, update


def double_q(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """Q₁(S,A) ← Q₁(S,A) + α·[R + γ·Q₂(S′, argmax Q₁(S′,·)) − Q₁(S,A)], or with 1 and 2 swapped"""
    coin, tie_break = uniform(agent.draws[0]), uniform(agent.draws[1])
    i, j = (1, 2) if coin < 0.5 else (2, 1)
    best = argmax_Q(agent, S_next, i, tie_break)
    target = R + agent.gamma * Q(agent, S_next, best, j)
    update(agent, S, A, target, i)


register(Algorithm(
    "double-q", "Double Q", "One table picks the next action, one values it",
    double_q, control=True, family="Refinements of TD", follows="the greedy policy",
    tables=("Q₁", "Q₂"), draws=2,
    target="R + γ·Qⱼ(S′,A*)", terms=double_target,
    pseudocode=(
        CodeLine("coin", "i, j ← 1, 2 or 2, 1, by a coin", ("i, j =",)),
        CodeLine("argmax", "A* ← argmax Qᵢ(S′,·)", ("best =",)),
        CodeLine("target", "δ ← R + γ·Qⱼ(S′,A*) − Qᵢ(S,A)", ("target =",)),
        CodeLine("update", "Qᵢ(S,A) ← Qᵢ(S,A) + α·δ", ("update(",)),
    ),
    backup="action state action",
    bootstraps_from="Qⱼ(S′,A*), where A* is the best action by the table Qᵢ that is updated",
    conventions=("A fair coin picks that table, and a tie for A* breaks at random. The seed decides both.",),
    rivals=({"algo": "q-learning"},),
))  # fmt: skip
