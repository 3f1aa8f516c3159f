"""The inner loop of a sweep: several learners take turns at a run, on the same random words."""

from collections.abc import Callable
from typing import NamedTuple

from tdtui.base.arrays import Array, Floats
from tdtui.learning.agent import Agent, LearnedModel, Mdp
from tdtui.learning.eligibility import clear_traces
from tdtui.learning.loop import (
    NO_ACTION,
    Dynamics,
    Position,
    Rule,
    Task,
    act,
    learn,
    score,
    set_rates,
    start_episode,
)
from tdtui.learning.model import forget_model
from tdtui.learning.priorities import clear_queue
from tdtui.learning.sweeping import sweep
from tdtui.learning.values import apply_held

SOUND, DIVERGED, ENDLESS = range(3)


class Match(NamedTuple):
    """Learners that differ in α, λ or n. They share their arrays, and take turns."""

    agents: list[Agent]
    learners: int
    task: Task
    at: Position
    initial: Floats
    most_steps: int
    bound: float
    """A learner has diverged once a value passes it."""
    cut_off_is_endless: bool
    ended: Floats
    """For each turn, a row for each episode, as `act` gives them."""
    fates: Array
    lengths: Array
    """The steps that each turn took."""
    taken: Array | None
    """Room for a run's transitions, in prediction. There all learners make the same ones."""


def _start_afresh(agent: Agent, match: Match) -> None:
    clear_traces(agent)
    for entry in range(match.initial.size):
        agent.tables.flat[entry] = match.initial.flat[entry]
        agent.counts.flat[entry] = 0
        agent.held.flat[entry] = 0
    now, at = agent.now, match.at
    now.t = now.owed = now.oldest = now.unpaid = 0
    at.episodes = at.began = at.cut_offs = 0
    at.action, at.earned, at.peak = NO_ACTION, 0.0, 0.0


def _relive(
    rule: Rule, agent: Agent, match: Match, taken: Array | None, steps: int, turn: int
) -> None:
    """Learn from the whole run as an earlier learner took it, which is twice as quick as sampling."""
    if taken is None:
        return
    at, world = match.at, match.task.world
    outcomes_a_state = world.reward.shape[1] * world.reward.shape[2]
    set_rates(agent, 1)
    for t in range(steps):
        outcome, over = taken[t]["outcome"], taken[t]["over"] != 0
        S, R, S_next = (
            outcome // outcomes_a_state,
            world.reward.flat[outcome],
            world.onward.flat[outcome],
        )
        learn(rule, agent, S, 0, R, S_next, 0, over)
        if taken[t]["closes"]:
            if over and agent.summed:
                apply_held(agent)
            at.step = t + 1
            score(agent, match.task, at, match.ended[turn, at.episodes])
            at.episodes += 1
            set_rates(agent, at.episodes + 1)
            if at.peak > match.bound:
                return


def play(
    rule: Callable[..., None], match: Match, world: Dynamics | None, mdp: Mdp | None,
    model: LearnedModel | None, openings: Array, words: Array, turn: int, most: int,
) -> int:  # fmt: skip
    """Go on with `turn` for about `most` steps, and give the first turn that has not finished.

    Each learner has a turn at each run that `openings` has the first words of. A turn that needs
    more comes back unfinished, and goes on with `words`.

    The learners sample a `world`, or else sweep an `mdp` in a single run, and may have a `model`.
    Numba compiles no branch for an argument that is None, and a rule fits only one of the loops.
    """
    at, from_the_start = match.at, match.at.step == 0
    steps = known = 0
    while True:
        run, learner = divmod(turn, match.learners)
        agent = match.agents[learner]
        if at.step == 0:
            _start_afresh(agent, match)
            if model is not None:
                forget_model(agent)
                clear_queue(agent)
            if world is not None:
                start_episode(world, at, openings[run][0])
            if mdp is not None:
                at.state = mdp.first
            words = openings[run][1:]
        if learner == 0:
            known = 0
        ended = match.ended[turn, at.episodes :]
        if known:
            _relive(rule, agent, match, match.taken, known, turn)
        elif world is not None:
            act(rule, agent, match.task, at, words, ended, None, match.taken, None)
        if mdp is not None:
            sweep(rule, agent, match.task, at, words, ended, None, None, None)
        steps += at.step
        if match.cut_off_is_endless and at.cut_offs > 0:
            match.fates[turn] = ENDLESS
        elif at.peak > match.bound:
            match.fates[turn] = DIVERGED
        elif at.episodes == match.ended.shape[1] or at.step == match.most_steps:
            match.fates[turn] = SOUND
        else:
            return turn
        if match.taken is not None and at.episodes == match.ended.shape[1]:
            known = at.step
        match.lengths[turn], at.step = at.step, 0
        turn += 1
        if turn == len(openings) * match.learners or not from_the_start or steps > most:
            return turn
