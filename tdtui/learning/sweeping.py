"""The loop of dynamic programming: a step backs up one state, and a sweep counts as an episode."""

from collections.abc import Callable

from tdtui.base.arrays import Array, Floats
from tdtui.learning.agent import Agent
from tdtui.learning.log import note_step, note_sweep, note_values, note_visit, turn_to
from tdtui.learning.loop import NO_ACTION, Position, Task, score

Backup = Callable[[Agent, int], None]
"""The rule of a method that sweeps. It is given the agent and a state."""


def sweep(
    rule: Backup, agent: Agent, task: Task, at: Position, words: Array, ended: Floats,
    moves: Array | None, taken: Array | None, samples: Floats | None,
) -> int:  # fmt: skip
    """Like `act`, but it draws nothing and takes no moves. In place of a return, a sweep has its Δ."""
    states, actions, outcomes = agent.mdp.chance.shape
    now, closed, sampled = agent.now, 0, 0
    for tick in range(len(words)):
        if at.step == at.began:
            now.largest_change = 0.0
        S, at.state = at.state, agent.mdp.following[at.state]
        now.over = at.state == states - 1
        note_visit(agent.log, S, 0)
        turn_to(agent.log, now.t)
        rule(agent, S)
        now.t += 1
        at.step += 1

        place = S * actions * outcomes
        if taken is not None:
            row = taken[tick]
            row["outcome"], row["next_action"] = place, NO_ACTION
            row["over"] = row["closes"] = now.over
        if samples is not None and sampled < len(samples) and samples[sampled, 0] == at.step:
            note_values(agent.log, agent.tables[0], samples[sampled])
            sampled += 1
        note_sweep(agent.log, now.settled, now.settled and now.stable)
        applied = now.over and agent.summed
        stops = note_step(agent.log, agent.tables[0], agent.policy, place, False, applied)
        if now.over:
            at.earned, at.state = now.largest_change, agent.mdp.first
            score(agent, task, at, ended[closed])
            closed += 1
            at.episodes, at.began = at.episodes + 1, at.step
            stops = stops or closed == len(ended)
        if stops:
            return tick + 1
    return len(words)
