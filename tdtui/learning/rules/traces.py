"""TD(λ), SARSA(λ) and Watkins's Q(λ): each δ flows back along traces, which end with the episode."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.eligibility import clear_traces, decay_traces, raise_trace, update_along_traces
from tdtui.learning.pseudocode import CodeLine
from tdtui.learning.values import Q, V, max_Q


def td_lambda(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """δ = R + γ·V(S′) − V(S);  e ← γλ·e;  e(S) ← e(S) + 1;  V ← V + α·δ·e"""
    target = R + agent.gamma * V(agent, S_next)
    decay_traces(agent, agent.gamma * agent.lam)
    raise_trace(agent, S, A)
    update_along_traces(agent, S, A, target)


def sarsa_lambda(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """δ = R + γ·Q(S′,A′) − Q(S,A);  e ← γλ·e;  e(S,A) ← e(S,A) + 1;  Q ← Q + α·δ·e"""
    target = R + agent.gamma * Q(agent, S_next, A_next)
    decay_traces(agent, agent.gamma * agent.lam)
    raise_trace(agent, S, A)
    update_along_traces(agent, S, A, target)


def q_lambda(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """As SARSA(λ), with δ = R + γ·max Q(S′,·) − Q(S,A), and e ← 0 if A′ is not greedy"""
    best = max_Q(agent, S_next)
    # Q(S′,A′) is no part of the target, so it is read past the log.
    explores = agent.tables[0, S_next, A_next] < best
    decay_traces(agent, agent.gamma * agent.lam)
    raise_trace(agent, S, A)
    update_along_traces(agent, S, A, R + agent.gamma * best)
    if explores:
        clear_traces(agent)


_SETTINGS = ("lambda", "trace")
_TRACE_CODE = ("decay_traces(", "raise_trace(")
_CUT = "Traces are cut after an update whose A′ was not greedy before it."

register(Algorithm(
    "td-lambda", "TD(λ)", "The backward view: each δ flows back along traces",
    td_lambda, control=False, own_settings=_SETTINGS,
    target="R + γ·V(S′)",
    pseudocode=(
        CodeLine("target", "δ ← R + γ·V(S′) − V(S)", ("target =",)),
        CodeLine("trace", "e ← γ·λ·e; e(S) ← {raised}", _TRACE_CODE),
        CodeLine("update", "V ← V + α·δ·e, everywhere", ("update_along_traces(",)),
    ),
    backup="state action state",
    bootstraps_from="V(S′)",
    rivals=({"algo": "lambda-return"}, {"algo": "n-step"}),
    views=("two-views",),
))  # fmt: skip
register(Algorithm(
    "sarsa-lambda", "SARSA(λ)", "SARSA with a trace for each state and action",
    sarsa_lambda, control=True, own_settings=_SETTINGS, chooses_ahead=True,
    target="R + γ·Q(S′,A′)",
    pseudocode=(
        CodeLine("target", "δ ← R + γ·Q(S′,A′) − Q(S,A)", ("target =",)),
        CodeLine("trace", "e ← γ·λ·e; e(S,A) ← {raised}", _TRACE_CODE),
        CodeLine("update", "Q ← Q + α·δ·e, everywhere", ("update_along_traces(",)),
    ),
    backup="action state action",
    bootstraps_from="Q(S′,A′), for the action taken next",
))  # fmt: skip
register(Algorithm(
    "q-lambda", "Q(λ)", "Watkins: Q-learning with traces, cut on exploring",
    q_lambda, control=True, own_settings=_SETTINGS, chooses_ahead=True, follows="the greedy policy",
    target="R + γ·max Q(S′,·)",
    pseudocode=(
        CodeLine("target", "δ ← R + γ·max Q(S′,·) − Q(S,A)", ("best =",)),
        CodeLine("trace", "e ← γ·λ·e; e(S,A) ← {raised}", _TRACE_CODE),
        CodeLine("update", "Q ← Q + α·δ·e, everywhere", ("update_along_traces(",)),
        CodeLine("cut", "if A′ was not greedy: e ← 0", ("if explores",)),
    ),
    backup="action state max",
    bootstraps_from="the max of Q(S′,a) over all actions", conventions=(_CUT,),
    rivals=({"algo": "sarsa-lambda"},),
))  # fmt: skip
