"""Dyna-Q and prioritized sweeping: Q-learning, and then more of it on imagined transitions."""

from tdtui.learning.agent import Agent
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.model import any_pair_seen, imagine, learn_model
from tdtui.learning.priorities import first_in_queue, queue_around
from tdtui.learning.pseudocode import CodeLine
from tdtui.learning.values import max_Q, update


def dyna_q(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """Q(S,A) ← Q(S,A) + α·[R + γ·max Q(S′,·) − Q(S,A)], and the same for pairs picked at random"""
    target = R + agent.gamma * max_Q(agent, S_next)
    update(agent, S, A, target)
    learn_model(agent, S, A, R, S_next)
    for k in range(agent.planning):
        s, a = any_pair_seen(agent, agent.draws[k])
        r, s_next = imagine(agent, s, a)
        update(agent, s, a, r + agent.gamma * max_Q(agent, s_next))


def prioritized_sweeping(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    """Q(S,A) ← Q(S,A) + α·[R + γ·max Q(S′,·) − Q(S,A)], and the same wherever |δ| is largest"""
    target = R + agent.gamma * max_Q(agent, S_next)
    update(agent, S, A, target)
    learn_model(agent, S, A, R, S_next)
    queue_around(agent, S, A)
    for _ in range(agent.planning):
        if agent.now.queued == 0:
            break
        s, a = first_in_queue(agent)
        r, s_next = imagine(agent, s, a)
        update(agent, s, a, r + agent.gamma * max_Q(agent, s_next))
        queue_around(agent, s, a)


_REAL = (
    CodeLine("target", "δ ← R + γ·max Q(S′,·) − Q(S,A)", ("target =",)),
    CodeLine("update", "Q(S,A) ← Q(S,A) + α·δ", ("update(agent, S",)),
)
_IMAGINED = ("imagine(", "update(agent, s")
_BOOTSTRAP = "the max of Q(S′,a) over all actions"
_NEVER_SUMMED = "each planned update must see the ones before it"

register(Algorithm(
    "dyna-q", "Dyna-Q", "Q-learning that also replays a learned model",
    dyna_q, control=True, family="Planning", follows="the greedy policy",
    own_settings=("planning",), draws="planning",
    target="R + γ·max Q(S′,·)",
    pseudocode=(
        *_REAL,
        CodeLine("model", "Model(S,A) ← R, S′", ("learn_model(",)),
        CodeLine("pick", "{planning} times: s, a ← any pair seen", ("for k", "any_pair_seen(")),
        CodeLine("plan", "  update Q(s,a) from Model(s,a)", _IMAGINED),
    ),
    backup="action state max",
    bootstraps_from=_BOOTSTRAP, never_summed=_NEVER_SUMMED,
    conventions=("A planned update, marked ◇, is on a seen pair that the seed picks, with its last outcome.",),
    rivals=({"algo": "q-learning"},),
))  # fmt: skip
register(Algorithm(
    "prioritized-sweeping", "Prioritized sweeping", "Plans first where the error is largest",
    prioritized_sweeping, control=True, family="Planning", follows="the greedy policy",
    own_settings=("planning", "theta"),
    target="R + γ·max Q(S′,·)",
    pseudocode=(
        *_REAL,
        CodeLine("model", "Model(S,A) ← R, S′; queue by |δ|", ("learn_model(", "queue_around(agent, S")),
        CodeLine("pick", "{planning} times: s, a ← top of the queue", ("for _", "first_in_queue(")),
        CodeLine("plan", "  update Q(s,a); queue those to s", (*_IMAGINED, "queue_around(agent, s")),
    ),
    backup="action state max",
    bootstraps_from=_BOOTSTRAP, never_summed=_NEVER_SUMMED,
    conventions=("A planned update, marked ◇, is on the pair with the largest |δ| above θ, with its last outcome.",),
    rivals=({"algo": "dyna-q"},),
))  # fmt: skip
