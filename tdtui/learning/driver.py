"""The driver moves every lane through its world, and feeds the transitions to the learner."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints, Saved
from tdtui.learning.credit import make_learner
from tdtui.learning.lanes import Lanes, of
from tdtui.learning.policies import choose
from tdtui.learning.reference import question_of
from tdtui.learning.streams import Draws, Streams
from tdtui.learning.tape import NO_ACTION, Transitions
from tdtui.worlds.world import World

_ONE = np.array(1)
BLOCK = 100
"""The steps that count as an episode in a continuing world."""


def endless_after(world: World) -> int:
    """The length at which an episode is reported as endless: far beyond a random walk's."""
    return max(100_000, 200 * len(world.states))


class Move(NamedTuple):
    """A step that a person dictates. What is left as None is sampled as usual."""

    action: int
    outcome: int | None = None
    state: int | None = None
    next_action: int | None = None
    cut_off: bool = False


class Stretch(NamedTuple):
    """What one call of `Driver.advance` did."""

    transitions: Transitions
    outcomes: list[Ints]
    """For each step, indexes into the world's flattened table."""
    closes: Bools
    """Where an episode, or a continuing world's block, ended."""


class _Dynamics:
    """A world's table, flattened for sampling."""

    def __init__(self, world: World) -> None:
        table = world.outcomes
        _, actions, width = table.probability.shape
        self.first_pair = np.arange(len(world.states)) * actions
        self.width: Ints = np.array(width)
        self.certain = width == 1
        self.thresholds = table.probability.cumsum(axis=2).reshape(-1, width).T[:-1].copy()
        self.onward, self.reward = world.onward.ravel(), table.reward.ravel()
        self.terminated = table.terminated.ravel()
        self.starts = np.flatnonzero(world.start)
        self.start_thresholds = world.start[self.starts].cumsum()[:-1]

    def outcome(self, state: Ints, action: Ints, draws: Draws, tick: int) -> Ints:
        pair: Ints = self.first_pair[state] + action
        if self.certain:
            return pair
        passed: Ints = np.add.reduce(self.thresholds.take(pair, 1) < draws.outcome[tick])
        return pair * self.width + passed

    def start(self, draws: Draws, tick: int, lanes: Ints) -> Ints:
        if len(self.starts) == 1:
            return self.starts
        starts: Ints = self.starts[self.start_thresholds.searchsorted(draws.start[tick, lanes])]
        return starts


class Driver:
    """All lanes step together, each through its own episodes.

    To change settings, world or lanes in mid-run, load what `save` gives into a new driver.
    """

    def __init__(self, world: World, lanes: Lanes, streams: Streams | None = None) -> None:
        self.world, self.lanes = world, lanes
        self.algorithm = lanes.shared.algorithm
        self._control = self.algorithm.control
        self.learner = make_learner(lanes, world.allowed)
        self.streams = streams or Streams(lanes.shared.seed, len(world.actions))
        self.in_blocks = lanes.shared.in_blocks(world)
        self._dynamics = _Dynamics(world)
        self._fixed_policy: tuple[Floats, Ints] | None = None

        self.step = 0
        self.episodes = np.zeros(lanes.count, dtype=np.intp)
        """How many have ended."""
        self.began = np.zeros(lanes.count, dtype=np.intp)
        """The step at which the episode under way began."""
        first = self._dynamics.start(self.streams.draw(lanes.runs, 0, 1), 0, lanes.index)
        self.state: Ints = first + self.began
        self.next_action = np.full(lanes.count, NO_ACTION)
        """A′, once it has been chosen."""
        self.next_explores = np.zeros(lanes.count, dtype=bool)
        self.explored = np.zeros(lanes.count, dtype=bool)
        """Whether the last action came from an exploring draw."""
        self._undecided = lanes.index
        self._awaits_action = False
        """Whether the last update is held back until a person chooses A′."""

    def _preferences(self, state: Ints, lanes: Ints) -> Floats:
        """What the policy is greedy on, with shape (actions, lanes)."""
        if self._control:
            return self.learner.table.action_values(state, lanes)
        if self._fixed_policy is None:
            asked = [question_of(self.world, settings) for settings in self.lanes.each]
            distinct = {question: index for index, question in enumerate(dict.fromkeys(asked))}
            scores = [np.where(self.world.allowed, q.preferred(), -np.inf) for q in distinct]
            offsets = np.array([distinct[question] for question in asked]) * len(self.world.states)
            self._fixed_policy = np.concatenate(scores).T.copy(), offsets
        scores_by_action, offsets = self._fixed_policy
        return scores_by_action.take(offsets[lanes] + state, 1)

    def _choose(self, draws: tuple[Floats, Array], tick: int) -> tuple[Ints, Bools]:
        explores = draws[0][tick] < self._epsilon
        return choose(
            self._preferences(self.state, self.lanes.index), explores, draws[1][tick]
        ), explores

    def _act(self, draws: Draws, tick: int) -> Ints:
        """Lanes that have chosen A′ take it. The others choose now."""
        lanes = self._undecided
        if len(lanes) == self.lanes.count:
            action, self.explored = self._choose(draws.choice, tick)
            return action
        action, self.explored = self.next_action, self.next_explores
        if len(lanes):
            chance, priority = draws.choice
            self.explored[lanes] = explores = chance[tick][lanes] < of(self._epsilon, lanes)
            q = self._preferences(self.state[lanes], lanes)
            action[lanes] = choose(q, explores, priority[tick].T[lanes].T)
        return action

    def _set_epsilon(self) -> None:
        self.learner.epsilon = self.lanes.epsilon.at(self.episodes + 1, self.lanes.index)
        self._epsilon = np.asarray(self.learner.epsilon * self.lanes.shared.applies("epsilon"))

    def advance(self, count: int, episodes: int | None = None, move: Move | None = None) -> Stretch:
        """Take up to `count` steps, stopping early once every lane has ended `episodes`."""
        if move is not None and move.state is not None:
            self.state = np.full_like(self.state, move.state)
        if self.in_blocks:
            count = min(count, BLOCK - self.step % BLOCK)
        self.learner.tape.reserve(count)
        first = self.learner.tape.length
        # Divergence is a result to show, not an accident to warn of.
        with np.errstate(all="ignore"):
            outcomes = self._sample(count, episodes, move)
            if not self.algorithm.control:
                self.learner.learn(self.learner.tape.length)
            transitions = self.learner.tape.rows.part(slice(first, self.learner.tape.length))
            closes = transitions.over
            if self.in_blocks and self.step % BLOCK == 0 and not closes[-1].any():
                closes = closes | (np.arange(len(closes)) == len(closes) - 1)[:, None]
                self.episodes, self.began = self.episodes + 1, np.full_like(self.began, self.step)
                if self.learner.on_episode:
                    self.learner.on_episode(self.lanes.index)
        return Stretch(transitions, outcomes, closes)

    def _sample(self, count: int, episodes: int | None, move: Move | None) -> list[Ints]:
        learner, tape, dynamics = self.learner, self.learner.tape, self._dynamics
        states, actions, rewards, onwards, next_actions, overs = tape.rows
        control, looks_ahead = self.algorithm.control, self.algorithm.looks_ahead
        max_steps, has_actions = self.lanes.shared.max_steps, self.world.has_actions
        # Row 0 of a stream picks the first start, so step t uses row t + 1.
        draws = self.streams.draw(self.lanes.runs, self.step + 1, count)
        action = np.zeros(self.lanes.count, dtype=np.intp)
        outcomes = []
        self._set_epsilon()
        for tick in range(count):
            row, state = tape.length, self.state
            if has_actions:
                action = self._act(draws, tick) if move is None else action + move.action
            if self._awaits_action:
                next_actions[row - 1], self._awaits_action = action, False
                learner.learn(row)
            if move is None or move.outcome is None:
                outcome = dynamics.outcome(state, action, draws, tick)
            else:
                outcome = (dynamics.first_pair[state] + action) * dynamics.width + move.outcome
            outcomes.append(outcome)
            self.step += 1
            self.state = dynamics.onward[outcome]
            over = dynamics.terminated[outcome]
            if max_steps is not None:
                over = over | (self.began <= self.step - max_steps)
            if move is not None:
                over = over | move.cut_off
            ended = over.nonzero()[0]

            states[row], actions[row], rewards[row] = state, action, dynamics.reward[outcome]
            onwards[row], overs[row] = self.state, over
            tape.length += 1
            if looks_ahead:
                next_actions[row] = self._look_ahead(draws, tick, ended, move)
            if control and not self._awaits_action:
                learner.learn(tape.length)

            if len(ended):
                self.state[ended] = dynamics.start(draws, tick, ended)
                self.began[ended] = self.step
                self.episodes[ended] = self.episodes[ended] + _ONE
                if self.lanes.epsilon.decays:
                    self._set_epsilon()
                if episodes is not None and self.episodes[self.episodes.argmin()] >= episodes:
                    break
        return outcomes

    def _look_ahead(self, draws: Draws, tick: int, ended: Ints, move: Move | None) -> Ints:
        """Choose A′ for the target. It is also the next action, unless the episode is over."""
        self._undecided = ended
        if move is not None and move.next_action is not None:
            self.next_action = np.full(self.lanes.count, move.next_action)
        elif move is not None and not len(ended):
            self.next_action = np.full(self.lanes.count, NO_ACTION)
            self._undecided, self._awaits_action = self.lanes.index, True
        else:
            self.next_action, self.next_explores = self._choose(draws.next_choice, tick)
        return self.next_action

    _OWN = ("episodes", "began", "state", "next_action", "next_explores")

    def save(self) -> Saved:
        """Arrays with lanes on their last axis, so that any subset of lanes can be loaded."""
        own: Saved = {name: getattr(self, name).copy() for name in self._OWN}
        own["next_action"][self._undecided] = NO_ACTION
        own["next_explores"][self._undecided] = False
        shared = {"step": self.step, "awaits_action": self._awaits_action}
        return (
            self.learner.save()
            | own
            | {name: np.full(self.lanes.count, value) for name, value in shared.items()}
        )

    def load(self, saved: Saved) -> None:
        self.learner.load(saved)
        for name in self._OWN:
            setattr(self, name, saved[name].copy())
        self.step, self._awaits_action = int(saved["step"][0]), bool(saved["awaits_action"][0])
        self._undecided = np.flatnonzero(self.next_action == NO_ACTION)

    def follow_edit(self) -> None:
        """After an edit of the map, start from its start, and drop an A′ that it forbids."""
        if not self.in_blocks:
            fresh = np.flatnonzero(self.began == self.step)
            draws = self.streams.draw(self.lanes.runs, self.step, 1)
            self.state[fresh] = self._dynamics.start(draws, 0, fresh)
        forbidden = np.flatnonzero(~self.world.allowed[self.state, self.next_action])
        self._undecided = np.array(sorted({*self._undecided, *forbidden}), dtype=np.intp)
