"""Where release 1 could choose other actions than today's rules do. Only its journals need this.

The last bit of a value decides a tie, and so all that follows. These learners round as release 1
did, which lets `timeline/upgrade.py` recover the actions that it took.
"""

from functools import cached_property

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.exact.optimal import best_actions
from tdtui.exact.reference import Valuation, solve
from tdtui.learning.agent import Agent
from tdtui.learning.compiled.kernel import Kernel
from tdtui.learning.learner import Learner
from tdtui.learning.log import RECENT_DELTAS
from tdtui.learning.loop import Rule, Task, act
from tdtui.learning.making import preferences_for, task_of
from tdtui.learning.memory import forget, remember
from tdtui.learning.settings import Settings
from tdtui.learning.values import Q, update


def _in_pairs(term: Floats, factor: Floats, longest: int) -> Floats:
    """x[i] = term[i] + factor[i]·x[i + 1], added in pairs, then in pairs of pairs, and so on."""
    span = 1
    while span < longest:
        term[:-span] += factor[:-span] * term[span:]
        factor[:-span] *= factor[span:]
        span *= 2
    return term


def _n_step(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    now = agent.now
    remember(agent, S, A, R, S_next, A_next)
    while now.owed >= agent.n or (now.over and now.owed):
        rows = agent.memory[now.oldest : now.oldest + min(agent.n, now.owed)]
        rewards = _in_pairs(rows["R"].copy(), np.full(len(rows), agent.gamma), len(rows))[0]
        onward = Q(agent, rows["S_next"][-1], rows["A_next"][-1])
        update(agent, rows["S"][0], rows["A"][0], rewards + agent.powers[len(rows)] * onward)
        forget(agent, 1)


def _monte_carlo(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
    now, table, counts = agent.now, agent.tables[0].T, agent.counts[0].T
    remember(agent, S, A, R, S_next, A_next)
    if not now.over:
        return
    rows = agent.memory[now.oldest : now.oldest + now.owed]
    forget(agent, len(rows))
    carried = np.append(np.full(len(rows) - 1, agent.gamma), 0)
    onward = (agent.gamma - carried) * table[rows["A_next"], rows["S_next"]]
    returns = _in_pairs(rows["R"] + onward, carried, len(rows))

    # An entry's visits, the latest first, made one chain of D ← α·(G − Q) + (1 − α)·D.
    order = np.lexsort((rows["S"], rows["A"]))[::-1]
    actions, states = rows["A"][order], rows["S"][order]
    is_first = np.append((states[:-1] != states[1:]) | (actions[:-1] != actions[1:]), True)
    firsts = np.flatnonzero(is_first)
    visits = np.diff(firsts, prepend=-1)
    nth = counts[actions, states] + firsts.repeat(visits) - np.arange(len(order)) + 1
    alpha = agent.alpha.scale / nth ** np.full(len(nth), agent.alpha.power)
    alpha = alpha if agent.every_visit else alpha * is_first
    kept = ~is_first * (1.0 if agent.summed else 1 - alpha)
    change = _in_pairs(alpha * (returns[order] - table[actions, states]), kept, visits.max())
    table[actions[firsts], states[firsts]] += change[firsts - visits + 1]
    counts[actions[firsts], states[firsts]] += visits if agent.every_visit else 1


def _spoiling(rule: Rule) -> Rule:
    """Entries without a trace moved by 0·δ too, which is NaN once δ has overflowed."""

    def spoiling(agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int) -> None:
        assert agent.log is not None
        untraced = np.ones(agent.tables.shape, dtype=bool)
        untraced.flat[agent.traced[: agent.now.traces]] = untraced[0, S, A] = False
        rule(agent, S, A, R, S_next, A_next)
        if not np.isfinite(agent.log.deltas[(agent.log.tally.targets - 1) % RECENT_DELTAS]):
            (agent.held if agent.summed else agent.tables)[untraced] = np.nan

    return spoiling


def _old_rule(settings: Settings) -> Rule | None:
    if settings.algo in ("sarsa-lambda", "q-lambda"):
        return _spoiling(settings.algorithm.rule)
    return {"n-step-sarsa": _n_step, "mc-control": _monte_carlo}.get(settings.algo)


def _follows_optimal_policy(settings: Settings) -> bool:
    return settings.applies("policy") and settings.policy == "optimal"


def may_differ(settings: Settings) -> bool:
    return _old_rule(settings) is not None or (
        _follows_optimal_policy(settings) and settings.gamma == 1
    )


class Release1Learner(Learner):
    def _kernel(self) -> Kernel:
        rule = _old_rule(self.settings)
        return super()._kernel() if rule is None else Kernel(act, rule, "interpreted")

    @cached_property
    def task(self) -> Task:
        world, task = self.world, task_of(self.world, self.settings)
        if not _follows_optimal_policy(self.settings):
            return task
        # An action that is worth +∞ was ranked worst.
        q = solve(Valuation(world, self.settings.gamma, "best", 0)).q
        return task._replace(preferences=preferences_for(world, best_actions(world, q)))
