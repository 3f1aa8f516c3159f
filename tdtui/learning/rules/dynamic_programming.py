"""Policy evaluation, value iteration and policy iteration: expected backups, with no sampling."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.expectations import (
    back_up,
    best_look_ahead,
    improve_policy,
    look_ahead,
    make_greedy,
)
from tdtui.learning.pseudocode import CodeLine
from tdtui.learning.targets import best_target, expected_target


def policy_evaluation(agent: Agent, S: int) -> None:
    """V(S) ← Σ π(a|S)·Σ p(s′,r|S,a)·[r + γ·V(s′)]"""
    target = 0.0
    for a in range(agent.policy.shape[1]):
        if agent.policy[S, a] > 0:
            target += agent.policy[S, a] * look_ahead(agent, S, a)
    back_up(agent, S, target)


def value_iteration(agent: Agent, S: int) -> None:
    """V(S) ← max over a of Σ p(s′,r|S,a)·[r + γ·V(s′)]"""
    target = best_look_ahead(agent, S)
    make_greedy(agent, S, target, False)  # Only to show which actions gave the max.
    back_up(agent, S, target)


def policy_iteration(agent: Agent, S: int) -> None:
    """V(S) ← Σ π(a|S)·Σ p(s′,r|S,a)·[r + γ·V(s′)], and π ← greedy once a sweep leaves V settled"""
    policy_evaluation(agent, S)
    if agent.now.settled:
        improve_policy(agent)


_EXPECTED, _BEST = "Σ π(a|S)·Σ p·[r + γ·V(s′)]", "max Σ p·[r + γ·V(s′)]"
_BACK_UP = "V(S) ← G; Δ ← max(Δ, |change|)"

register(Algorithm(
    "policy-evaluation", "Policy evaluation", "Backs up the mean over all that may follow",
    policy_evaluation, control=False, family="Dynamic programming", sweeps=True,
    own_settings=("theta",),
    target=_EXPECTED, terms=expected_target,
    pseudocode=(
        CodeLine("target", f"G ← {_EXPECTED}", ("target +=",)),
        CodeLine("update", _BACK_UP, ("back_up(",)),
    ),
    backup="state mean outcomes",
    views=("contraction",),
))  # fmt: skip
register(Algorithm(
    "value-iteration", "Value iteration", "Backs up the best action's expected value",
    value_iteration, control=False, family="Dynamic programming", sweeps=True,
    own_settings=("theta",), follows="the greedy policy",
    target=_BEST, terms=best_target,
    pseudocode=(
        CodeLine("target", "G ← max over a of Σ p·[r + γ·V(s′)]", ("target =",)),
        CodeLine("update", _BACK_UP, ("back_up(",)),
    ),
    backup="state max outcomes",
    rivals=({"algo": "policy-iteration"},),
    views=("contraction",),
))  # fmt: skip
register(Algorithm(
    "policy-iteration", "Policy iteration", "Evaluates a policy, makes it greedy, and repeats",
    policy_iteration, control=False, family="Dynamic programming", sweeps=True,
    own_settings=("theta",), improves=True,
    target=_EXPECTED, terms=expected_target,
    pseudocode=(
        CodeLine("target", f"G ← {_EXPECTED}", ("policy_evaluation(",)),
        CodeLine("update", _BACK_UP, ("policy_evaluation(",)),
        CodeLine("improve", "if Δ < θ: make π greedy", ("if agent.now.settled", "improve_policy(")),
    ),
    backup="state mean outcomes",
    rivals=({"algo": "value-iteration"},),
    views=("contraction",),
))  # fmt: skip
