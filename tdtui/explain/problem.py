"""An exercise: episodes, settings and initial values, checked against each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.base.checks import InputError, located, quoted
from tdtui.base.names import without_remark
from tdtui.explain.episodes import Collector, Episodes
from tdtui.explain.experience import header_of, read_experience
from tdtui.explain.log_settings import Carried, carried_by
from tdtui.explain.names import OwnNames
from tdtui.explain.prose import Prose, without_full_stops, without_prose
from tdtui.explain.reading import Reading, parse_order
from tdtui.learning.initial import ORDER, Initial, common_value, initial_values
from tdtui.learning.loop import NO_ACTION
from tdtui.learning.settings import (
    Given,
    Settings,
    check_applies,
    check_can_be_summed,
    check_fits,
    check_learns,
    check_samples,
    defaults,
)
from tdtui.tables.fitting import Fitted
from tdtui.tables.init import initial_of, parse_init, parts_of
from tdtui.worlds.catalog import load_world
from tdtui.worlds.world import World

MAX_INPUT_BYTES = 200_000_000
MAX_TRACE_WORK = 20_000_000_000
"""Transitions × table entries, since every step moves every trace."""


@dataclass(frozen=True, eq=False)
class Problem:
    episodes: Episodes
    settings: Settings
    initial: Floats
    """Shape (states, actions); V has one action."""
    table: Initial | None
    """The initial values, if they were given entry by entry."""
    world: World | None
    outcomes: Ints | None
    """For each transition, an index into the world's actions × outcomes; −1 if it is impossible."""
    carried: bool
    """Whether a log brought settings of its own."""
    reading: Reading
    read_as: str
    """The reading in words."""
    prose: Prose
    knows_actions: bool
    """If not, control has only those that came up."""

    def impossible(self) -> list[str]:
        """The first few transitions that the world cannot make, in words."""
        if self.world is None or self.outcomes is None:
            return []
        names, taken = self.episodes.states, self.episodes.transitions
        problems = []
        for row in np.flatnonzero(self.outcomes < 0)[:3].tolist():
            action = taken.action[row]
            by = "" if action == NO_ACTION else f" by {self.world.actions[action]}"
            problems.append(
                f"{self.episodes.place(row)}: {self.world.name} cannot go from {names[taken.state[row]]}"
                f"{by} to {names[taken.onward[row]]} with reward {taken.reward[row]:g}"
            )
        return problems


class Told(NamedTuple):
    """What a person says of their episodes."""

    actions: Sequence[str] = ()
    terminal: Sequence[str] = ()
    order: str | None = None
    source: str = ""
    """The name of their file."""
    is_an_exercise: bool = True
    """Whether sentences around the episodes may state the settings."""


def _match_outcomes(world: World, episodes: Episodes) -> Ints:
    taken, found = episodes.transitions, []
    actions = np.arange(len(world.actions))[:, None]
    for start in range(0, len(taken.state), 10_000):
        rows = slice(start, start + 10_000)
        at = taken.state[rows]
        action, reward, onward = (
            column[rows, None, None] for column in (taken.action, taken.reward, taken.onward)
        )
        fits = (
            world.possible[at]
            & (world.onward[at] == onward)
            & np.isclose(world.outcomes.reward[at], reward)
        )
        fits = (fits & ((action == actions) | (action == NO_ACTION))).reshape(len(at), -1)
        found.append(np.where(fits.any(axis=1), fits.argmax(axis=1), -1))
    return np.concatenate(found)


def _check_names(episodes: Episodes, parts: list[Fitted]) -> None:
    """With no world, any name is a state, so one that is written in two ways would pass as two."""
    taken, names = episodes.transitions, episodes.states
    for state in np.setdiff1d(taken.onward, taken.state).tolist():
        if (bare := without_remark(names[state])) != names[state] and bare in names:
            place = episodes.place(int((taken.onward == state).argmax()))
            raise InputError(
                f"{place}: is {quoted(names[state])} the state {quoted(bare)}? Write it the same way"
            )
    given = [state for part in parts for state in part.states]
    if len(given) > len(parts) and not np.isin(given, np.union1d(taken.state, taken.onward)).any():
        raise InputError(
            f"--init has none of the episodes' states: it has {quoted(names[given[0]])}, "
            f"and they have {quoted(names[0])}"
        )


def _check_actions(episodes: Episodes, settings: Settings) -> None:
    taken, algorithm = episodes.transitions, settings.algorithm
    has_next_action = taken.next_action != NO_ACTION
    if algorithm.control:
        barred = ~episodes.allowed[taken.state, taken.action]
        barred |= has_next_action & ~episodes.allowed[taken.onward, taken.next_action]
        if barred.any():
            place = episodes.place(int(barred.argmax()))
            raise InputError(f"{place}: this step takes an action that its state does not allow")
    if algorithm.target_needs_next_action:
        lacking = ~has_next_action & (taken.onward != len(episodes.states) - 1)
        if lacking.any():
            row = int(lacking.argmax())
            raise InputError(
                f"{episodes.place(row)}: this episode is unfinished, and {algorithm.name} needs the "
                f"action taken in {quoted(episodes.states[taken.onward[row]])}; add it after that "
                "state, or name the state in --terminal"
            )


def _check_lengths(episodes: Episodes, settings: Settings) -> None:
    if settings.max_steps is not None:
        longest = np.bincount(episodes.episode).max()
        if longest > settings.max_steps:
            raise InputError(
                f"an episode has {longest:,} steps, more than max-steps; end it on a state to cut it off"
            )
    entries = episodes.allowed.size if settings.algorithm.control else len(episodes.states)
    work = len(episodes.episode) * entries
    if settings.algorithm.traced and work > MAX_TRACE_WORK:
        raise InputError(
            f"too large for traces: transitions × entries is {work:,}, past the limit of {MAX_TRACE_WORK:,}"
        )


def _settings_and_world(
    given: Given, carried: Carried, world: World | None, told: Told, needs_world: bool
) -> tuple[Settings, World | None]:
    """What is `given` overrides the settings that a log carries, and those override the world's."""
    given = {key: value for key, value in given.items() if value is not None}
    usual = defaults(world) if world else Settings("q-learning" if told.actions else "td0")
    settings = usual.changed(carried.settings).changed(given)
    check_samples(settings, "there are no episodes to explain; tdtui why lists its backups")
    for key in given:
        check_applies(key, [settings])
    if settings.summed:
        check_can_be_summed(settings.algorithm, "summed")
    lacks_actions = settings.algorithm.control and not told.actions
    if world is None and carried.world and (needs_world or lacks_actions):
        world = load_world(carried.world)
        settings = defaults(world).changed(carried.settings).changed(given)
    if world is not None:
        # Given episodes have an end even where the world has none.
        check_fits(world, settings.changed({"max-steps": 1}))
        if told.actions or told.terminal:
            option = "actions" if told.actions else "terminal"
            raise InputError(f"{world.name} says that itself; leave out --{option} or --world")
    elif lacks_actions and carried.settings:
        raise InputError("this log was not made on a built-in world; give its map with --world")
    return settings, world


def _with_stated(settings: Settings, prose: Prose) -> Settings:
    """A λ that the algorithm lacks shows that another algorithm was meant."""
    if "lambda" in prose.settings:
        check_applies("lambda", [settings])
    return settings.changed(prose.settings)


def pose(
    text: str, given: Given, world: World | None = None, told: Told = Told(),  # noqa: B008
    needs_world: bool = False,
) -> Problem:  # fmt: skip
    source = told.source or "the episodes"
    given, prose = dict(given), Prose({}, [], [])
    named = [*told.terminal, *(world.states if world else ())]
    if isinstance(typed_init := given.get("init"), str) and "=" in typed_init:
        named.append(typed_init)
    init_order = given.pop(ORDER, None)
    with located("--init"):
        init = parse_init(given.get("init"))
    with located("--order"):
        order = None if told.order is None else parse_order(told.order)
    if "init" in given:
        given["init"] = init.common
    if told.is_an_exercise:
        with located(source):
            text, prose = without_prose(text, given)
        text = without_full_stops(text, " ".join(named))
    header = header_of(text)
    with located(source):
        carried = carried_by(text, header, given)
    settings, world = _settings_and_world(given, carried, world, told, needs_world)
    with located(source):
        settings = _with_stated(settings, prose)
    algorithm = settings.algorithm
    collector = Collector(
        world, OwnNames.given([*told.actions], [*told.terminal], text), algorithm.control
    )
    with located(source):
        in_blocks = world is not None and settings.in_blocks(world)
        reading, read_as = read_experience(
            text, header, order, collector, algorithm.target_needs_next_action, in_blocks
        )
    with located("--init"):
        parts = parts_of(
            init, collector.names, world, None if init_order is None else str(init_order)
        )
    episodes, table = collector.collected(), None
    if world is None:
        _check_names(episodes, parts)
    _check_actions(episodes, settings)
    _check_lengths(episodes, settings)
    if parts:
        entries = episodes.allowed & np.isin(range(len(episodes.states)), episodes.listed)[:, None]
        rest = common_value(settings.init)
        table = initial_of(
            parts, init.name, episodes.states, tuple(collector.names.actions), entries, rest
        )
        check_learns(table, settings)
    shape = episodes.allowed.shape if algorithm.control else (len(episodes.states), 1)
    return Problem(
        episodes,
        settings,
        np.broadcast_to(initial_values(table or settings.init), shape).copy(),
        table,
        world,
        _match_outcomes(world, episodes) if world else None,
        bool(carried.settings),
        reading,
        read_as,
        prose,
        collector.knows_actions or bool(init.table is not None and table and table.actions),
    )
