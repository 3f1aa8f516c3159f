"""One agent in one world: it takes steps, changes settings in mid-run, and goes back."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Floats
from tdtui.exact.model import model_of
from tdtui.learning.agent import Now
from tdtui.learning.compiled.kernel import Kernel
from tdtui.learning.initial import initial_values
from tdtui.learning.log import NO_MODEL, Log, new_log, with_room
from tdtui.learning.loop import (
    FREE,
    LATER,
    MOVE,
    NO_ACTION,
    TAKEN,
    Position,
    Task,
    Transitions,
    act,
    choose,
    deal,
    learn,
    set_rates,
    start_episode,
)
from tdtui.learning.making import (
    LONGEST_STRETCH,
    dynamics_of,
    entries_of,
    fill,
    kernel_of,
    longest_stretch,
    new_agent,
    stream_of,
    task_of,
    with_mdp,
    with_settings,
)
from tdtui.learning.memory import with_memory
from tdtui.learning.model import forget_pair
from tdtui.learning.priorities import requeue_all
from tdtui.learning.records import LATEST_OWED, StepRecord, Transition, Updates, Waiting
from tdtui.learning.reference import has_diverged, valuation_of
from tdtui.learning.schedules import rate
from tdtui.learning.settings import Settings
from tdtui.learning.snapshots import Snapshot, overwrite, restore, take_snapshot, waiting_span
from tdtui.learning.sweeping import sweep
from tdtui.learning.targets import Entry
from tdtui.learning.watch import Watch
from tdtui.worlds.world import World

_NO_MOVES = np.zeros(0, MOVE)
_NO_SAMPLES = np.zeros((0, 0))
_SPARE_ROWS = 1024


class Move(NamedTuple):
    """A step that a person dictates. What is left as None is sampled as usual."""

    action: int
    outcome: int | None = None
    state: int | None = None
    next_action: int | None = None
    cut_off: bool = False


def move_by(world: World, way: int) -> Move:
    """A way is an action or, where there are none to choose, an outcome."""
    return Move(way) if world.has_actions else Move(0, way)


class Stretch(NamedTuple):
    """What one call of `Learner.advance` did."""

    world: World
    taken: Array
    """A row of `TAKEN` for each step."""
    ended: Floats
    """A row for each episode that ended: its last step, its return, and the RMS error after it."""

    @property
    def transitions(self) -> Transitions:
        table, outcome = self.world.outcomes, self.taken["outcome"].astype(np.intp)
        state, action, _ = np.unravel_index(outcome, table.reward.shape)
        return Transitions(
            state,
            action,
            table.reward.take(outcome),
            self.world.onward.take(outcome),
            self.taken["next_action"].astype(np.intp),
            self.taken["over"] > 0,
        )


class _HeldBack(NamedTuple):
    """A driven transition whose update waits for the next key, which is its A′."""

    S: int
    A: int
    R: float
    S_next: int


class Saved(NamedTuple):
    agent: Snapshot
    position: bytes
    held_back: _HeldBack | None
    diverged: bool


class Learner:
    def __init__(self, world: World, settings: Settings, *, keeps_noise: bool = False) -> None:
        self.world, self.settings, self._keeps_noise = world, settings, keeps_noise
        log = new_log(len(world.states), len(world.actions), keeps_noise)
        self.agent = with_mdp(new_agent(settings, world.allowed, log=log), world, settings)
        self._lacks_model = keeps_noise
        self.at = Position(action=NO_ACTION)
        self.dictated: Array | None = None
        """A and A′ for the first steps, in place of those that the policy would choose."""
        self.stream = stream_of(world, settings)
        self._act = self._kernel()
        self._held_back: _HeldBack | None = None
        self._diverged = False
        self._remembered = range(0)
        """The transitions that the agent's memory still holds from `now.oldest` on."""
        self._go_to_start()

    def _go_to_start(self) -> None:
        if self.settings.algorithm.sweeps:
            self.at.state = self.agent.mdp.first
        else:
            start_episode(dynamics_of(self.world), self.at, self.stream.words(self.at.step, 1)[0])

    def _kernel(self) -> Kernel:
        return kernel_of(sweep if self.settings.algorithm.sweeps else act, self.settings)

    def _give_model(self) -> None:
        """Only when it is needed, since it may take a solve. Noise needs a policy that stays the same."""
        changing = self.settings.applies("epsilon") and self.settings.epsilon.decays
        model = NO_MODEL if changing else model_of(valuation_of(self.world, self.settings))
        self.agent, self._lacks_model = (
            self.agent._replace(log=self.log._replace(model=model)),
            False,
        )

    @cached_property
    def task(self) -> Task:
        return task_of(self.world, self.settings)

    @property
    def log(self) -> Log:
        assert self.agent.log is not None
        return self.agent.log

    def set_watch(self, watch: Watch | None) -> None:
        self.agent = self.agent._replace(log=self.log._replace(watch=watch))

    @property
    def is_compiled(self) -> bool:
        return self._act.is_compiled

    @property
    def table(self) -> Floats:
        """The one that it acts on, with shape (states, actions); V has one action."""
        table: Floats = self.agent.tables[0]
        return table

    @property
    def choices(self) -> Floats:
        """By state and action. The greedy actions are the highest."""
        return self.agent.policy if self.settings.algorithm.sweeps else self.table

    @property
    def diverged(self) -> bool:
        """Now, or at the end of any episode so far."""
        if self._diverged or not self.settings.can_diverge:
            return self._diverged
        sizes = np.abs(self.agent.tables, where=self._entries, out=np.zeros_like(self.agent.tables))
        return has_diverged(self.world, self.settings, float(sizes.max()))

    @property
    def _entries(self) -> Array:
        return entries_of(self.settings, self.world.allowed)

    def _moves(self, count: int, move: Move | None) -> Array:
        step = self.at.step
        if move is not None:
            outcome = FREE if move.outcome is None else move.outcome
            ahead = LATER if move.next_action is None else move.next_action
            return np.array([(move.action, outcome, ahead, move.cut_off)], MOVE)
        if self.dictated is None or step >= len(self.dictated):
            return _NO_MOVES
        actions = self.dictated[step : step + count]
        moves = np.zeros(len(actions), MOVE)
        moves["action"], moves["next_action"], moves["outcome"] = *actions.T, FREE
        return moves

    def _catch_up(self, words: Array, moves: Array) -> None:
        """Make the update that waited for its A′: the action that is about to be taken."""
        assert self._held_back is not None
        agent, at = self.agent, self.at
        set_rates(agent, at.episodes + 1)
        with np.errstate(all="ignore"):
            choose(agent, self.task, at, words, 0)
            dictated = int(moves[0]["action"]) if len(moves) else FREE
            A_next = at.action if dictated == FREE else dictated
            deal(agent, words)
            learn(self._act.rule, agent, *self._held_back, A_next, False)
        self._held_back = None

    def advance(
        self,
        count: int,
        episodes: int | None = None,
        move: Move | None = None,
        steps_ahead: float = 0,
        samples: Floats = _NO_SAMPLES,
    ) -> Stretch:
        """Take up to `count` steps, and stop early once `episodes` have ended.

        `steps_ahead` is how many are known to follow, which decides whether compiling pays.
        `samples` is filled in as `act` says.
        """
        at, count = self.at, min(count, longest_stretch(self.settings))
        updates = 1 + self.settings.planned
        if move is not None and move.state is not None and not self.settings.algorithm.sweeps:
            at.state = move.state
        words, moves = self.stream.words(at.step + 1, count), self._moves(count, move)
        if self.log.watch is not None and self.log.watch.stops:
            steps_ahead = min(steps_ahead, at.step)  # The match may be the very next step.
        if words.size and count == LONGEST_STRETCH // updates and steps_ahead > count:
            self.stream.draw_ahead(at.step + 1 + count, count)
        if self.settings.algorithm.waits:
            self._make_room(count + 1)
        if self._lacks_model:
            self._give_model()
        if self._held_back is not None:
            self._catch_up(words[0], moves)
        before, learned = at.episodes, self.agent.now.t
        ended = np.empty((count if episodes is None else min(count, episodes - before), 3))
        taken = np.empty(count, TAKEN)
        count = self._act(
            self.agent,
            self.task,
            at,
            words,
            ended,
            moves,
            taken,
            samples,
            steps_ahead=max(steps_ahead, count) * updates,
        )
        stretch = Stretch(self.world, taken[:count], ended[: at.episodes - before])
        if self.agent.now.t - learned < count:
            last = stretch.transitions
            A = last.action.item() if self.task.control else 0
            self._held_back = _HeldBack(
                last.state.item(), A, last.reward.item(), last.onward.item()
            )
        if at.peak:
            self._diverged = self._diverged or has_diverged(self.world, self.settings, at.peak)
            at.peak = 0
        self._note_remembered()
        return stretch

    def _make_room(self, count: int) -> None:
        agent = with_memory(self.agent, count)
        if agent is not self.agent:
            self.agent, self._remembered = agent, waiting_span(agent.now)

    def _note_remembered(self) -> None:
        waiting, known = waiting_span(self.agent.now), self._remembered
        same_start = waiting.start == known.start
        self._remembered = known if same_start and known.stop > waiting.stop else waiting

    def step(
        self, move: Move | None = None, most_noted: int | None = None, noted_from: int = 0
    ) -> tuple[Stretch, StepRecord]:
        """Take one step. Its record lists the updates of `most_noted` transitions.

        Those are the first that are owed one, but none before transition `noted_from`.
        """
        at, now = self.at, self.agent.now
        driven = move is not None and move.action != FREE
        if move is not None and driven and move.state is None:
            # In a comparison, this learner's agent may stand where the action is not allowed.
            allowed = self.world.allowed[at.state]
            move = move if allowed[move.action] else Move(int(allowed.argmax()))
        first, held_back = max(now.t - now.owed, noted_from), self._held_back
        noted = min(at.step + 1 - first, most_noted or at.step + 1)
        self._open_log(first, noted)
        before, epsilon = (
            np.array(self.table, order="F"),
            rate(self.settings.epsilon, at.episodes + 1),
        )
        begins = at.began == at.step and not (at.step and self.task.in_blocks)
        last_delta, traces = self.log.last_delta.copy(), self._traces()
        policy = self.agent.policy.copy()
        stretch = self.advance(1, move=move)
        transition = None if self.settings.algorithm.sweeps else self._transition(stretch, driven)
        reward = transition.reward if transition else 0.0
        updates = self._close_log(first, [held_back.R] if held_back else [], reward)
        return stretch, StepRecord(
            self.world,
            self.settings,
            at.step,
            transition,
            epsilon,
            updates,
            self._waiting(),
            before,
            np.array(self.table, order="F"),
            self.settings.algorithm.traced and len(updates) > 0 and not (now.traces or now.over),
            begins,
            last_delta,
            traces,
            Now.from_buffer_copy(now),
            policy,
            self.agent.policy.copy(),
        )

    def _traces(self) -> Floats | None:
        if not self.settings.algorithm.traced:
            return None
        agent, traces = self.agent, np.zeros(self.table.shape)
        traces.put(agent.traced[: agent.now.traces], agent.traces[: agent.now.traces])
        return traces

    def _open_log(self, first: int, transitions: int) -> None:
        rows = transitions + 2 * self.agent.now.traces + self.settings.planned + _SPARE_ROWS
        rows += self.agent.mdp.chance[:1].size
        if (log := with_room(self.log, rows)) is not self.log:
            self.agent = self.agent._replace(log=log)
        tally = log.tally
        tally.reads = tally.changes = 0
        tally.since, tally.until, tally.present = first, first + transitions + 1, self.at.step

    def _close_log(self, first: int, earlier: list[float], reward: float) -> Updates:
        log, now = self.log, self.agent.now
        noted = log.changes[: log.tally.changes].copy()
        changes = noted[noted["t"] < log.tally.until - 1]
        log.tally.until, log.tally.present = 0, -1
        if not len(changes):
            rewards = np.zeros(0)
        elif self.settings.algorithm.waits:
            end = now.oldest + now.owed
            rewards = self.agent.memory["R"][end - (now.t - first) : end].copy()
        else:
            rewards = np.array([*earlier, reward][: now.t - self.at.step + 1 + len(earlier)])
        return Updates(
            self.settings, changes, log.reads[: log.tally.reads].copy(), noted, rewards, now.t - 1
        )

    def _transition(self, stretch: Stretch, driven: bool) -> Transition:
        table, (index, next_action, over, _) = self.world.outcomes, stretch.taken[0].item()
        pair, outcome = divmod(index, table.reward.shape[2])
        state, action = divmod(pair, table.reward.shape[1])
        place = state, action, outcome
        return Transition(
            *place,
            float(table.reward[place]),
            int(table.next_state[place]),
            None if next_action == NO_ACTION else next_action,
            bool(table.terminated[place]),
            bool(over),
            explored=bool(self.at.explored) and not driven,
            driven=driven,
        )

    def _waiting(self) -> Waiting | None:
        now, held = self.agent.now, self._held_back
        latest = () if held is None else (held.S,)
        if now.owed:
            rows = self.agent.memory[now.oldest : now.oldest + now.owed]
            first = Entry(0, int(rows[0]["S"]), int(rows[0]["A"]))
            states = (*latest, *rows["S"][::-1][:LATEST_OWED].tolist())
            return Waiting(now.owed + len(latest), first, states)
        return None if held is None else Waiting(1, Entry(0, held.S, held.A), latest)

    def _connect(self, world: World, settings: Settings) -> None:
        if world is not self.world or settings != self.settings:
            if settings.draws != self.settings.draws:
                self.stream = stream_of(world, settings)
            self.world, self.settings = world, settings
            self.agent = with_mdp(with_settings(self.agent, settings), world, settings)
            self._lacks_model = self._keeps_noise
            vars(self).pop("task", None)

    def change(self, world: World, settings: Settings, leaves_wall: bool = True) -> None:
        """Go on under other settings or on an edited map, with what was learned."""
        at, earlier, entries = self.at, self.world, self._entries
        self._connect(world, settings)
        if world is not earlier:
            kept = np.where(entries, self.agent.tables, initial_values(settings.init))
            fill(self.agent, self._entries, kept)
            # Under another seed or setting, the agent may stand where the edit puts a wall.
            is_blocked = leaves_wall and not world.active[at.state]
            if is_blocked or (at.began == at.step and not settings.in_blocks(world)):
                self._go_to_start()
            if is_blocked or not world.allowed[at.state, at.action]:
                at.action = NO_ACTION
            now = self.agent.now
            waiting = self.agent.memory[now.oldest : now.oldest + now.owed]
            lost = ~self._entries[waiting["S_next"], waiting["A_next"]]
            waiting["A_next"][lost] = self._entries[waiting["S_next"][lost]].argmax(axis=1)
        if settings.algorithm.plans:
            self._mend_model()

    def _mend_model(self) -> None:
        """It stays as stale as an edit leaves it, but for actions that are gone. γ and θ move the queue."""
        agent = self.agent
        seen = agent.model.seen[: agent.now.seen]
        for pair in seen[~self._entries.take(seen)].tolist():
            forget_pair(agent, pair)
        if self.settings.algorithm.queues:
            requeue_all(agent)

    def save(self) -> Saved:
        return Saved(take_snapshot(self.agent), bytes(self.at), self._held_back, self._diverged)

    def can_load(self, saved: Saved) -> bool:
        """A long episode is not saved, so going back into it needs the agent to remember it still."""
        if saved.agent.memory is not None:
            return True
        needed, known = waiting_span(Now.from_buffer_copy(saved.agent.now)), self._remembered
        return needed.start == known.start and needed.stop <= known.stop

    def load(self, saved: Saved, world: World, settings: Settings) -> None:
        self._connect(world, settings)
        self.agent = restore(self.agent, saved.agent)
        overwrite(self.at, saved.position)
        self._held_back, self._diverged = saved.held_back, saved.diverged
        if saved.agent.memory is not None:
            self._remembered = waiting_span(self.agent.now)
