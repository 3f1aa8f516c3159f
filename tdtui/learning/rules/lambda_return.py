"""The forward view of TD(λ): a blend of all n-step returns, once the episode has ended."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.memory import forget, recall, remember
from tdtui.learning.pseudocode import REMEMBER, CodeLine
from tdtui.learning.targets import lambda_target
from tdtui.learning.values import V, update


def lambda_return(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """G = (1 − λ)·Σ λⁿ⁻¹·G⁽ⁿ⁾, which is R + γ·[(1 − λ)·V(S′) + λ·G′] for the next step's G′

    V(S) ← V(S) + α·[G − V(S)]
    """
    remember(agent, S, A, R, S_next, A_next)
    if not agent.now.over:
        return
    T, lam = agent.now.owed, agent.lam
    G = R + agent.gamma * V(agent, S_next)  # The last step has no G′.
    agent.returns[T - 1] = G
    for t in range(T - 2, -1, -1):
        _, _, R, S_next, _ = recall(agent, t)
        G = R + agent.gamma * ((1 - lam) * V(agent, S_next) + lam * G)
        agent.returns[t] = G
    for t in range(T):
        S, A, _, _, _ = recall(agent, t)
        update(agent, S, A, agent.returns[t])
    forget(agent, T)


register(Algorithm(
    "lambda-return", "λ-return", "The forward view: a blend of all n-step returns",
    lambda_return, control=False, own_settings=("lambda",), waits="for the end",
    target="R + γ·((1−λ)·V(S′) + λ·G′)", terms=lambda_target,
    pseudocode=(
        REMEMBER,
        CodeLine("each", "at the end, for each visit s:", ("if not agent.now.over",)),
        CodeLine("target", "  G ← R + γ·((1−λ)·V(s′) + λ·G′)", ("G = ",)),
        CodeLine("update", "  V(s) ← V(s) + α·(G − V(s))", ("update(",)),
    ),
    backup="state action state … end",
    bootstraps_from="V(S′)",
    rivals=({"algo": "td-lambda"},),
    views=("two-views",),
))  # fmt: skip
