"""Monte Carlo prediction and control: all the rewards to the episode's end."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.memory import forget, recall, remember
from tdtui.learning.pseudocode import REMEMBER, CodeLine
from tdtui.learning.targets import full_return_target
from tdtui.learning.values import Q, update


def monte_carlo(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """G = R₁ + γ·R₂ + γ²·R₃ + …

    Q(S,A) ← Q(S,A) + α·[G − Q(S,A)], and the same with V for Q in prediction
    """
    remember(agent, S, A, R, S_next, A_next)
    if not agent.now.over:
        return
    T = agent.now.owed  # The episode's length: every step is still owed its update.
    G = Q(agent, S_next, A_next)  # 0, unless the episode was cut off
    for t in range(T - 1, -1, -1):
        S, A, R, _, _ = recall(agent, t)
        G = R + agent.gamma * G
        agent.returns[t] = G
        agent.first_visit[S, A] = t  # Going backwards, the first visit is written last.
    for t in range(T):
        S, A, _, _, _ = recall(agent, t)
        if agent.every_visit or agent.first_visit[S, A] == t:
            update(agent, S, A, agent.returns[t])
    forget(agent, T)


register(Algorithm(
    "mc", "Monte Carlo", "Waits for the end, and learns from full returns",
    monte_carlo, control=False, own_settings=("visits",), waits="for the end",
    target="R₁ + γ·R₂ + …", terms=full_return_target,
    pseudocode=(
        REMEMBER,
        CodeLine("each", "at the end, for {visits} visit s:", ("if not agent.now.over",)),
        CodeLine("target", "  G ← R₁ + γ·R₂ + …, from there on", ("G = ",)),
        CodeLine("update", "  V(s) ← V(s) + α·(G − V(s))", ("update(",)),
    ),
    backup="state action state … end",
))  # fmt: skip
register(Algorithm(
    "mc-control", "MC control", "Acts ε-greedily, and learns Q from full returns",
    monte_carlo, control=True, own_settings=("visits",), waits="for the end", chooses_ahead=True,
    target="R₁ + γ·R₂ + …", terms=full_return_target,
    pseudocode=(
        REMEMBER,
        CodeLine("each", "at the end, for {visits} visit s, a:", ("if not agent.now.over",)),
        CodeLine("target", "  G ← R₁ + γ·R₂ + …, from there on", ("G = ",)),
        CodeLine("update", "  Q(s,a) ← Q(s,a) + α·(G − Q(s,a))", ("update(",)),
    ),
    backup="action state action … end",
))  # fmt: skip
