"""The loops that feed a rule: `act` samples transitions, and `follow` takes given ones.

Like the rules, they are plain functions over arrays, which are interpreted or compiled.
"""

import ctypes
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints
from tdtui.learning.agent import Agent
from tdtui.learning.eligibility import clear_traces
from tdtui.learning.log import note_step, note_values, note_visit, turn_to
from tdtui.learning.policy import epsilon_greedy
from tdtui.learning.schedules import by_episode, rate
from tdtui.learning.streams import EXPLORING, OUTCOME, START, TICKETS, uniform
from tdtui.learning.values import apply_held

Rule = Callable[[Agent, int, int, float, int, int], None]
"""Is given the agent, S, A, R, S′ and A′. After a terminal transition S′ is `end`, worth 0."""

BLOCK = 100
"""The steps that count as an episode in a continuing world."""
NO_ACTION = FREE = -1
LATER = -2
"""For A′: a person will choose it, and the update waits until then."""
MOVE = np.dtype([(name, "i4") for name in ("action", "outcome", "next_action", "cut_off")])
"""What is dictated of a step. The parts that are `FREE` are sampled."""
TAKEN = np.dtype([("outcome", "u4"), ("next_action", "i2"), ("over", "i1"), ("closes", "i1")])
"""`outcome` indexes the world's flattened table. `closes` marks the end of an episode or block."""
LAST_STEP, EARNED, RMS_ERROR = range(3)
"""The columns of an episode that has ended: its last step, its return, and the error after it."""


class Dynamics(NamedTuple):
    """A world's table, ready for sampling."""

    thresholds: Floats
    """Shape (states, actions, outcomes − 1): the summed chances of the outcomes."""
    onward: Ints
    reward: Floats
    starts: Ints
    start_thresholds: Floats


class Task(NamedTuple):
    """A world, the way to act in it, and what to measure after each episode."""

    world: Dynamics
    max_steps: int
    in_blocks: bool
    control: bool
    chooses_ahead: bool
    preferences: Floats
    """In prediction, the table that the fixed policy is greedy on."""
    scored: Ints
    """The states that an episode's RMS error is taken over, with their `truth`; none in control."""
    truth: Floats
    watched: Array
    """The entries whose size is looked at after each episode; none if the rule cannot diverge."""


class Position(ctypes.Structure):
    """Where a run stands."""

    _fields_ = (
        ("step", ctypes.c_int64),
        ("episodes", ctypes.c_int64),  # How many have ended.
        ("began", ctypes.c_int64),  # The step at which the one under way began.
        ("cut_offs", ctypes.c_int64),
        ("state", ctypes.c_int64),
        ("action", ctypes.c_int64),  # The next one, if it has been chosen.
        ("explores", ctypes.c_bool),  # Whether that came from an exploring draw,
        ("explored", ctypes.c_bool),  # and whether the last action did.
        ("earned", ctypes.c_double),  # The episode's return so far.
        ("peak", ctypes.c_double),  # The largest size of a watched entry after an episode.
    )


class Transitions(NamedTuple):
    state: Ints
    action: Ints
    reward: Floats
    onward: Ints
    """S′, or `end` if the episode terminated."""
    next_action: Ints
    over: Bools
    """Whether the episode terminated or was cut off here."""


def _pick(thresholds: Floats, word: int) -> int:
    passed = 0
    for i in range(len(thresholds)):
        passed += thresholds[i] < uniform(word)
    return passed


def start_episode(world: Dynamics, at: Position, words: Array) -> None:
    at.state = world.starts[_pick(world.start_thresholds, words[START])]


def set_rates(agent: Agent, episode: int) -> None:
    agent.now.epsilon = rate(agent.epsilon, episode)
    if by_episode(agent.alpha):
        agent.now.alpha = rate(agent.alpha, episode)
        # In a continuing world, traces outlive a block.
        for i in range(agent.now.traces):
            agent.trace_alphas[i] = agent.now.alpha


def choose(agent: Agent, task: Task, at: Position, words: Array, ahead: int) -> None:
    """Choose the action for the present state: with the words for A or, `ahead`, those for A′."""
    actions = task.world.reward.shape[1]
    at.explores = uniform(words[EXPLORING + ahead]) < agent.now.epsilon
    at.action = 0
    if actions > 1:
        table = agent.tables[0] if task.control else task.preferences
        at.action = epsilon_greedy(table, at.state, at.explores, words[TICKETS + ahead * actions :])


def deal(agent: Agent, words: Array) -> None:
    """Give the rule its random words, which end the row."""
    first = len(words) - len(agent.draws)
    for i in range(len(agent.draws)):
        agent.draws[i] = words[first + i]


def learn(
    rule: Rule, agent: Agent, S: int, A: int, R: float, S_next: int, A_next: int, over: bool
) -> None:
    agent.now.over = over
    turn_to(agent.log, agent.now.t)
    rule(agent, S, A, R, S_next, A_next)
    agent.now.t += 1
    if over:
        clear_traces(agent)


def rms_error(values: Floats, scored: Ints, truth: Floats) -> float:
    squares = 0.0
    for i in range(len(scored)):
        error = values[scored[i]] - truth[i]
        squares += error * error
    return math.sqrt(squares / len(scored))


def score(agent: Agent, task: Task, at: Position, row: Floats) -> None:
    """At an episode's end."""
    row[LAST_STEP], row[EARNED], row[RMS_ERROR] = at.step, at.earned, np.nan
    if len(task.scored):
        row[RMS_ERROR] = rms_error(agent.tables[0, :, 0], task.scored, task.truth)
    peak = at.peak
    for i in range(len(task.watched)):
        size = abs(agent.tables.flat[task.watched[i]])
        if not size <= peak:
            peak = size if size < np.inf else np.inf
    at.peak = peak


def act(
    rule: Rule, agent: Agent, task: Task, at: Position, words: Array, ended: Floats,
    moves: Array | None, taken: Array | None, samples: Floats | None,
) -> int:  # fmt: skip
    """Take a step for each row of `words`, or stop once `ended` is full. Gives the steps taken.

    `ended` gets a row for each episode: its last step, its return, and the RMS error after it.
    Each row of `samples` begins with a step, and gets the values after that step.
    """
    states, actions, outcomes = task.world.reward.shape
    closed = sampled = 0
    set_rates(agent, at.episodes + 1)
    for tick in range(len(words)):
        if at.action == NO_ACTION:
            choose(agent, task, at, words[tick], 0)
        S, A, at.explored = at.state, at.action, at.explores
        action, outcome, next_action, cut_off = _dictated(moves, tick)
        if action != FREE:
            A = action
        if outcome == FREE:
            outcome = _pick(task.world.thresholds[S, A], words[tick, OUTCOME])
        R, S_next = task.world.reward[S, A, outcome], task.world.onward[S, A, outcome]
        at.step += 1
        at.earned += R
        at.state, at.action = S_next, NO_ACTION
        terminated = S_next == states - 1
        over = terminated or cut_off or at.step - at.began >= task.max_steps

        waits = task.chooses_ahead and next_action == LATER and not over
        if task.chooses_ahead and not waits:
            choose(agent, task, at, words[tick], 1)
            if next_action >= 0:
                at.action = next_action
        note_visit(agent.log, S, A)
        deal(agent, words[tick])
        if not waits:
            learn(rule, agent, S, A if task.control else 0, R, S_next, max(at.action, 0), over)

        closes = over or (task.in_blocks and at.step % BLOCK == 0)
        place = (S * actions + A) * outcomes + outcome
        if taken is not None:
            row = taken[tick]
            row["outcome"], row["next_action"] = place, at.action
            row["over"], row["closes"] = over, closes
        if over:
            if agent.summed:
                apply_held(agent)
            at.cut_offs += not terminated
            at.action = NO_ACTION
            start_episode(task.world, at, words[tick])
        if samples is not None and sampled < len(samples) and samples[sampled, 0] == at.step:
            note_values(agent.log, agent.tables[0], samples[sampled])
            sampled += 1
        explored = at.explored and action == FREE
        table = agent.tables[0]
        stops = note_step(agent.log, table, table, place, explored, over and agent.summed)
        if closes:
            score(agent, task, at, ended[closed])
            closed += 1
            at.episodes, at.began, at.earned = at.episodes + 1, at.step, 0.0
            set_rates(agent, at.episodes + 1)
            stops = stops or closed == len(ended)
        if stops:
            return tick + 1
    return len(words)


def _dictated(moves: Array | None, tick: int) -> tuple[int, int, int, bool]:
    if moves is not None and tick < len(moves):
        move = moves[tick]
        return move["action"], move["outcome"], move["next_action"], move["cut_off"] != 0
    return FREE, FREE, FREE, False


def follow(
    rule: Rule, agent: Agent, given: Transitions, episode: Ints, words: Array, batch: bool
) -> int:
    """Learn from transitions, whose `episode` sets the rates. In a `batch`, held changes stay held."""
    control = agent.tables.shape[2] > 1
    for t in range(len(episode)):
        if t == 0 or episode[t] != episode[t - 1]:
            set_rates(agent, episode[t])
        A, A_next = (given.action[t], max(given.next_action[t], 0)) if control else (0, 0)
        deal(agent, words[t])
        learn(
            rule, agent, given.state[t], A, given.reward[t], given.onward[t], A_next, given.over[t]
        )
        if given.over[t] and agent.summed and not batch:
            apply_held(agent)
    return len(episode)
