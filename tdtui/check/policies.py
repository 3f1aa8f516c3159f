"""A saved table, judged by what its greedy policy would earn."""

import numpy as np

from tdtui.base.arrays import Bools, any_along
from tdtui.base.checks import InputError
from tdtui.base.names import count
from tdtui.check.mistakes import MISTAKES
from tdtui.check.verdict import Verdict
from tdtui.exact.evaluation import action_values, evaluate
from tdtui.exact.optimal import optimal_actions
from tdtui.exact.policies import greedy, probabilities
from tdtui.exact.reference import Valuation, solve
from tdtui.learning.initial import Initial
from tdtui.worlds.graph import distances
from tdtui.worlds.world import World

_LISTED = 10


def _number(value: float) -> str:
    return f"{value + 0.0:.6g}".replace("-", "−")


def _names(world: World, actions: Bools) -> list[str]:
    return [world.actions[action] for action in np.flatnonzero(actions).tolist()]


def check_table(world: World, table: Initial, gamma: float) -> Verdict:
    if not world.has_actions:
        raise InputError(
            f"{world.name} has no actions, and so no policy to check; --init shows the table's error"
        )
    notes = ["Actions that tie are taken equally often."]
    q = table.values
    if not table.actions:
        q = action_values(world, np.where(world.active, q[:, 0], 0), gamma)
        notes.append("It holds V, so its policy looks one step ahead in the world's model.")
    chosen, optimal = greedy(q, world.allowed), optimal_actions(world, gamma)
    earned = world.from_the_start(evaluate(world, probabilities(chosen, world.allowed, 0), gamma))
    best = world.from_the_start(solve(Valuation(world, gamma, "best", 0)).v)
    if np.isnan(best):
        raise InputError(
            f"{world.name} has no finite best return at γ {gamma:g}; give a smaller --gamma"
        )
    edges = world.possible & chosen[:, :, None]
    distance = distances(world.start > 0, edges.nonzero()[0], world.onward[edges])
    wrong = np.flatnonzero(any_along(chosen & ~optimal, 1) & world.active & world.reachable)
    wrong = wrong[np.lexsort((distance[wrong], distance[wrong] < 0))]
    states = [
        {"state": world.states[s], "takes": _names(world, chosen[s]),
         "best": _names(world, optimal[s]), "reached": bool(distance[s] >= 0)}
        for s in wrong.tolist()
    ]  # fmt: skip
    returns = (
        "may never end, and has no finite return"
        if np.isnan(earned)
        else f"returns {_number(earned)}"
    )
    report = [
        f"On {world.name} at γ {gamma:g}, its greedy policy {returns}. The best is {_number(best)}."
    ]
    if states:
        reached = int((distance[wrong] >= 0).sum())
        report.append(
            f"It acts wrongly in {count(len(states), 'state')}, and comes to {reached or 'none'} of them:"
        )
    for s in wrong[:_LISTED].tolist():
        takes, should = (" or ".join(_names(world, actions[s])) for actions in (chosen, optimal))
        aside = "" if distance[s] >= 0 else " (not reached)"
        report.append(f"  {world.states[s]}: takes {takes}, and should take {should}{aside}")
    if len(states) > _LISTED:
        report.append(f"  and {len(states) - _LISTED:,} more, which --json lists")
    more = {"world": world.name, "return": earned, "best_return": best, "wrong_states": states}
    if np.isclose(earned, best, rtol=1e-8, atol=1e-12 * world.reward_scale):
        return Verdict("right", report, notes, gamma=gamma, more=more)
    mistake = MISTAKES["poor-policy"]
    return Verdict("wrong", report, notes, mistake.name, mistake.advice, gamma=gamma, more=more)
