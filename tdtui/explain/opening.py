"""Given episodes as a script for the stepper."""

from dataclasses import replace

from tdtui.base.checks import InputError
from tdtui.explain.problem import Problem
from tdtui.learning.learner import Move
from tdtui.learning.loop import NO_ACTION
from tdtui.timeline.script import Script, Setup

MAX_OPENED = 100_000


def as_script(problem: Problem) -> Script:
    world, taken = problem.world, problem.episodes.transitions
    if world is None or problem.outcomes is None:
        raise InputError("--open needs a --world to draw")
    if len(taken.state) > MAX_OPENED:
        raise InputError(f"--open takes up to {MAX_OPENED:,} transitions, not {len(taken.state):,}")
    width = world.outcomes.reward.shape[2]
    rows = zip(problem.outcomes.tolist(), *(column.tolist() for column in taken), strict=True)
    moves = {}
    for step, (outcome, state, _, _, onward, next_action, over) in enumerate(rows):
        moves[step] = Move(
            action=outcome // width,
            outcome=outcome % width,
            state=state,
            next_action=None if next_action == NO_ACTION else next_action,
            cut_off=over and onward != world.end,
        )
    settings = replace(problem.settings, init=problem.table or problem.settings.init)
    return Script({0: Setup(world, (settings,))}, moves, horizon=len(moves))
