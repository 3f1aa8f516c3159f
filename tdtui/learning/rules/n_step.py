"""n-step TD and n-step SARSA: n rewards, and then an estimate."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.memory import discounted_rewards, forget, recall, remember
from tdtui.learning.pseudocode import REMEMBER, CodeLine
from tdtui.learning.targets import n_step_target
from tdtui.learning.values import Q, update


def n_step(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """G = R₁ + γ·R₂ + … + γⁿ⁻¹·Rₙ + γⁿ·Q(Sₙ,Aₙ), with fewer rewards near the episode's end

    Q(S,A) ← Q(S,A) + α·[G − Q(S,A)], and the same with V for Q in prediction
    """
    remember(agent, S, A, R, S_next, A_next)
    while agent.now.owed >= agent.n or (agent.now.over and agent.now.owed > 0):
        n = min(agent.n, agent.now.owed)
        _, _, _, S_n, A_n = recall(agent, n - 1)
        S, A, _, _, _ = recall(agent, 0)
        G = discounted_rewards(agent, n) + agent.powers[n] * Q(agent, S_n, A_n)
        update(agent, S, A, G)
        forget(agent, 1)


register(Algorithm(
    "n-step", "n-step TD", "Moves V toward n rewards plus the next value",
    n_step, control=False, own_settings=("n",), waits="for n rewards",
    target="R₁ + γ·R₂ + … + γⁿ·V(Sₙ)", terms=n_step_target,
    pseudocode=(
        REMEMBER,
        CodeLine("each", "for each s with all its rewards:", ("while ",)),
        CodeLine("target", "  G ← R₁ + … + γⁿ·V(Sₙ)", ("G = ",)),
        CodeLine("update", "  V(s) ← V(s) + α·(G − V(s))", ("update(",)),
    ),
    backup="state action state … action state",
    bootstraps_from="V(S′)",
    rivals=({"n": 1}, {"n": 4}, {"algo": "td0"}),
))  # fmt: skip
register(Algorithm(
    "n-step-sarsa", "n-step SARSA", "SARSA with n rewards before it bootstraps",
    n_step, control=True, own_settings=("n",), waits="for n rewards", chooses_ahead=True,
    target="R₁ + γ·R₂ + … + γⁿ·Q(Sₙ,Aₙ)", terms=n_step_target,
    pseudocode=(
        REMEMBER,
        CodeLine("each", "for each s, a with all its rewards:", ("while ",)),
        CodeLine("target", "  G ← R₁ + … + γⁿ·Q(Sₙ,Aₙ)", ("G = ",)),
        CodeLine("update", "  Q(s,a) ← Q(s,a) + α·(G − Q(s,a))", ("update(",)),
    ),
    backup="action state action … state action",
    bootstraps_from="Q(S′,A′), for the action taken next",
))  # fmt: skip
