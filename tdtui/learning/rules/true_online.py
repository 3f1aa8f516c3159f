"""True online TD(λ): traces that give exactly what the online λ-return algorithm gives."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.eligibility import decay_traces, raise_dutch_trace, update_along_traces
from tdtui.learning.pseudocode import CodeLine
from tdtui.learning.values import V


def true_online(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """ΔV = V(S) − V_old;  δ = R + γ·V(S′) − V(S);  e ← γλ·e;  e(S) ← (1 − α)·e(S) + 1

    V ← V + α·(δ + ΔV)·e;  V(S) ← V(S) − α·ΔV
    """
    now = agent.now
    # V_old is V(S) as the last target read it. An episode's first step has none.
    goes_on = now.traces > 0 and now.S_old == S
    delta_V = agent.tables[0, S, A] - now.V_old if goes_on else 0.0
    now.S_old, now.V_old = S_next, V(agent, S_next)
    target = R + agent.gamma * now.V_old
    decay_traces(agent, agent.gamma * agent.lam)
    raise_dutch_trace(agent, S, A)
    update_along_traces(agent, S, A, target, delta_V)


register(Algorithm(
    "true-online-td-lambda", "True online TD(λ)", "TD(λ) with Dutch traces, stable at any α",
    true_online, control=False, family="Refinements of TD", own_settings=("lambda",), dutch=True,
    target="R + γ·V(S′)",
    pseudocode=(
        CodeLine("shift", "ΔV ← V(S) − V_old; at first, 0", ("delta_V =",)),
        CodeLine("target", "V_old ← V(S′); δ ← R + γ·V(S′) − V(S)", ("now.S_old, ", "target =")),
        CodeLine("trace", "e ← γ·λ·e; e(S) ← (1−α)·e(S) + 1", ("decay_traces(", "raise_dutch_trace(")),
        CodeLine("update", "V += α·(δ+ΔV)·e; V(S) −= α·ΔV", ("update_along_traces(",)),
    ),
    backup="state action state",
    bootstraps_from="V(S′)",
    never_summed="each of its targets must see the updates before it",
    conventions=("ΔV is how far V(S) has moved since the last target read it; 0 in an episode's first step.",),
    rivals=({"algo": "td-lambda"},),
))  # fmt: skip
