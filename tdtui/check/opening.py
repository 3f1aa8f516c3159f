"""The step at which a program goes wrong, as a script for the stepper."""

from typing import Any, NamedTuple

import numpy as np

from tdtui.base.checks import InputError
from tdtui.base.spreadsheets import plain_csv
from tdtui.check.first_wrong import WrongUpdate, first_wrong
from tdtui.check.judging import Finding
from tdtui.check.table_runs import TableRun
from tdtui.check.wording import told_apart
from tdtui.explain.opening import MAX_OPENED, as_script
from tdtui.explain.problem import Problem, pose
from tdtui.explain.solution import final_table
from tdtui.learning.loop import NO_ACTION
from tdtui.timeline.script import MAX_NOTE, Script
from tdtui.worlds.world import World

_HEADER = "episode,state,action,reward,next_state,next_action,terminated,truncated\n"


class Opened(NamedTuple):
    script: Script
    """It ends with that step."""
    comparison: str
    """Their number beside the right one."""
    skipped: int
    """How many of the program's steps come before the script's first."""


def _log(run: TableRun, start: int, row: int) -> str:
    """The steps from `start` to `row`, as `explain` reads them."""
    taken, states, actions = run.taken, run.states, run.actions or [""]
    next_action = run.next_action.copy()
    # Where A′ was never taken, the greedy one stands for it.
    ends = np.flatnonzero(next_action[: row + 1] == NO_ACTION)
    next_action[ends] = run.rows_before(ends, taken.next_state[ends]).argmax(axis=1)
    stops = (run.following < 0) & ~taken.terminated
    columns = taken.episode, taken.state, taken.action, taken.reward, taken.next_state, next_action
    parts = (column[start : row + 1].tolist() for column in (*columns, taken.terminated, stops))
    lines = []
    for episode, S, A, R, S_next, A_next, done, stop in zip(*parts, strict=True):
        ahead = "" if done else actions[A_next]
        lines.append((episode, states[S], actions[A], R, states[S_next], ahead, done, stop))
    return _HEADER + plain_csv(lines)


def _table(run: TableRun, step: int, world: World) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, row in zip(run.states, run.table_before(step).tolist(), strict=True):
        state = world.find_state(str(key))
        if state is not None and world.active[state] and np.isfinite(row).any():
            named = {str(a): q for a, q in zip(run.actions, row, strict=False) if np.isfinite(q)}
            table[world.states[state]] = named if run.actions else row[0]
    return table


def _problem(finding: Finding, wrong: WrongUpdate, start: int, world: World) -> Problem:
    run, hypothesis, backup = (
        finding.run,
        finding.fit.hypothesis,
        finding.fit.backup,
    )
    alpha, epsilon = (
        np.broadcast_to(r, len(run))[wrong.row] for r in (backup.alpha, backup.epsilon)
    )
    given: dict[str, object] = {
        "algo": hypothesis.algorithm.name,
        "alpha": float(alpha),
        "gamma": hypothesis.gamma,
    }
    if hypothesis.algorithm.target_uses_epsilon:
        given["epsilon"] = float(epsilon)
    if hypothesis.algorithm.traced:
        given["lambda"] = min(round(hypothesis.tracing.decay / (hypothesis.gamma or 1), 12), 1)
        given["trace"] = "replacing" if hypothesis.tracing.replacing else "accumulating"
    return pose(_log(run, start, wrong.row), given | {"init": _table(run, start, world)}, world)


def opened(finding: Finding, world: World) -> Opened:
    """From the run's start if one learner can retrace all of that, or else from as early as it can."""
    wrong, run = first_wrong(finding), finding.run
    episode, state = run.taken.episode, world.state_named(str(run.states[wrong.state]))
    action = world.action_named(str(run.actions[wrong.action])) if run.actions else 0
    episode_start = int((episode == episode[wrong.row]).argmax())
    for start in dict.fromkeys((0, episode_start, wrong.row)):
        if wrong.row - start >= MAX_OPENED:
            continue
        problem = _problem(finding, wrong, start, world)
        if impossible := problem.impossible():
            raise InputError(f"cannot show that step: {impossible[0].partition(': ')[2]}")
        reached = final_table(problem, False)[state, action]
        if abs(reached - wrong.right) <= 10 * finding.fitter.evidence.slack[wrong.row]:
            name = f"V({world.states[state]})"
            if run.actions:
                name = f"Q({world.states[state]},{world.actions[action]})"
            theirs, right = told_apart(wrong.theirs, wrong.right)
            comparison = f"{name}: yours is {theirs}, and it should be {right}."
            script = as_script(problem)
            script.mark(script.horizon, comparison[:MAX_NOTE])  # So that the journal keeps it.
            return Opened(script, comparison, int(run.taken.number[start]) - 1)
    raise InputError("cannot show that step: no one setting of the stepper gives the run up to it")
