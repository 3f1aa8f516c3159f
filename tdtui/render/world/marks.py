"""What the last step did, as it is marked on the world."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tdtui.learning.records import StepRecord, Transition
from tdtui.render.drawing.glyphs import direction_of
from tdtui.render.drawing.numbers import NEGLIGIBLE
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.run import RunView
from tdtui.worlds.world import World

NOWHERE = -1
FAINT = 0.03
"""A weaker tail gets a dot, and leaves the cell its colour."""
PLANNED, STALE, SWITCHED = "◇", "!", "◆"
_OWED_FADE = 0.8
"""By each step of age. Updates that are owed have no trace, but are drawn like one."""
_LEAST_TRACE = 0.001

Pair = tuple[int, int]
"""A state and an action."""


@dataclass(frozen=True, eq=False)
class Marks:
    agent: int = NOWHERE
    cursor: int = NOWHERE
    taken: Transition | None = None
    updated: Pair | None = None
    """The entry whose arithmetic the step panel shows."""
    moved: float = 0
    """How far that entry went."""
    read: frozenset[Pair] = frozenset()
    """The entries that its target was made from."""
    changes: dict[int, float] = field(default_factory=dict)
    """How far each state's V, or its max Q, has moved."""
    traces: dict[Pair, float] = field(default_factory=dict)
    tail: dict[int, float] = field(default_factory=dict)
    """By state: its largest trace, or how lately it came to be owed an update."""
    tail_name: str = ""
    chain: tuple[int, ...] = ()
    """The states that a value has passed through, from its source on."""
    planned: frozenset[Pair] = frozenset()
    """The entries that the step's planned updates were for."""
    stale: frozenset[int] = frozenset()
    """The states of which the model holds something that is no longer true."""
    successors: frozenset[int] = frozenset()
    """Of an expected backup: the states that it read, which all wear the colour of S′."""
    switched: frozenset[int] = frozenset()
    """The states whose policy has just been improved."""

    @cached_property
    def planned_states(self) -> set[int]:
        return {state for state, _ in self.planned}

    @classmethod
    def of_chain(cls, chain: Chain, link: int) -> Marks:
        """In place of the step. It is a tail that is brightest where the chain has come to."""
        tail = {
            each.state: 0.3 + 0.7 * (number + 1) / len(chain.links)
            for number, each in enumerate(chain.links)
        }
        return cls(
            cursor=chain.links[link].state, tail=tail, tail_name="chain", chain=(*chain.states,)
        )

    @classmethod
    def of(cls, view: RunView, cursor: int | None, learned: bool) -> Marks:
        """Unless the numbers on show are the `learned` ones, only the move is marked."""
        record, at = view.record, NOWHERE if cursor is None else cursor
        algorithm = view.settings.algorithm
        if algorithm.sweeps:
            return cls._of_backup(record, at, learned)
        tail_name = "trace" if algorithm.traced else "owed" if algorithm.waits else ""
        stale = frozenset(view.beliefs.stale.nonzero()[0].tolist() if view.beliefs else ())
        taken = record.transition if record else None
        if not learned:
            return cls(agent=view.agent, cursor=at, taken=taken, stale=stale)
        if record is None:
            return cls(agent=view.agent, cursor=at, tail_name=tail_name, stale=stale)
        traces = _traces(record)
        updated, moved, read = _update(record)
        return cls(
            agent=view.agent,
            cursor=at,
            taken=taken,
            updated=updated,
            moved=moved,
            read=read,
            changes=_changes(record),
            traces=traces,
            tail=_tail(record, traces),
            tail_name=tail_name,
            planned=frozenset(record.updates.planned[["state", "action"]].tolist()),
            stale=stale,
        )

    @classmethod
    def _of_backup(cls, record: StepRecord | None, cursor: int, learned: bool) -> Marks:
        """There is no agent."""
        if record is None or (update := record.shown_update) is None:
            return cls(cursor=cursor)
        world, state = record.world, update.entry.state
        # The value that is read at an ending is that of `end`, but the cell to light is the goal.
        actions = [branch.action for branch in update.target.branches]
        arrivals = world.outcomes.next_state[state, actions][world.possible[state, actions]]
        switched = (record.policy_after != record.policy_before).any(axis=1)
        return cls(
            cursor=cursor,
            updated=(state, 0),
            changes=_changes(record) if learned else {},
            successors=frozenset(arrivals.tolist()),
            switched=frozenset(
                np.flatnonzero(switched & record.settings.algorithm.improves).tolist()
            ),
        )

    @property
    def previous(self) -> int:
        """The state that was left, or backed up."""
        if self.taken is None:
            return self.updated[0] if self.updated and self.successors else NOWHERE
        return self.taken.state

    @property
    def origin(self) -> int:
        """The state that wears the colour of S: the one that was updated, or else just left."""
        return self.previous if self.updated is None else self.updated[0]

    def focus(self, world: World) -> int:
        """The state that must be in sight."""
        # After its last step, Taxi's agent is in an errand for which nothing is ever learned.
        agent = self.previous if self.taken is not None and self.taken.terminated else self.agent
        states = self.cursor, agent, self.previous, int(world.start.argmax())
        return next(state for state in states if 0 <= state < world.end)


def _update(record: StepRecord) -> tuple[Pair | None, float, frozenset[Pair]]:
    if (update := record.shown_update) is None:
        return None, 0, frozenset()
    reads = (read for term in update.target.onward for read in term.reads if read.share)
    pair = update.entry.state, update.entry.action
    moved = float(record.after[pair]) - float(record.before[pair])
    moved = moved if abs(moved) > NEGLIGIBLE else 0
    return pair, moved, frozenset((read.entry.state, read.entry.action) for read in reads)


def _changes(record: StepRecord) -> dict[int, float]:
    with np.errstate(all="ignore"):
        change = record.after.max(axis=1) - record.before.max(axis=1)
    states = np.flatnonzero(np.abs(change) > NEGLIGIBLE)
    return dict(zip(states.tolist(), change[states].tolist(), strict=True))


def _traces(record: StepRecord) -> dict[Pair, float]:
    if record.traces is None:
        return {}
    states, actions = (record.traces >= _LEAST_TRACE).nonzero()
    pairs = zip(states.tolist(), actions.tolist(), strict=True)
    return dict(zip(pairs, record.traces[states, actions].tolist(), strict=True))


def _tail(record: StepRecord, traces: dict[Pair, float]) -> dict[int, float]:
    tail: dict[int, float] = {}
    for (state, _), trace in traces.items():
        tail[state] = max(tail.get(state, 0), trace)
    if record.waiting and record.settings.algorithm.waits:
        for age, state in enumerate(record.waiting.states):
            tail.setdefault(state, _OWED_FADE**age)
    return tail


def tail_ink(palette: Palette, strength: float) -> Ink:
    return palette.tail[int(min(strength, 0.999) ** 0.75 * len(palette.tail))]


def route(world: World, taken: Transition) -> list[int]:
    """The cells that a move passed: from S, where it headed, and on with the wind."""
    layout, table = world.layout, world.outcomes
    heading = direction_of(world.actions[table.heading[taken.place]])
    if heading is None or layout.shape == "table" or layout.kinds[taken.state] == "teleport":
        return [taken.state]
    lift = int(table.lift[taken.place])
    cells = [taken.state, layout.neighbour(taken.state, *heading)]
    for _ in range(abs(lift)):
        cells.append(layout.neighbour(cells[-1], -1 if lift > 0 else 1, 0))
    if cells[-1] != taken.next_state and not table.fell[taken.place]:
        return [taken.state]
    return list(dict.fromkeys(cells))
