"""Watching a run from inside its loop: for a condition, and for the updates of one state.

Like the rules, these are plain functions over arrays. A learner that nobody watches pays nothing.
"""

import ctypes
import math
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints
from tdtui.learning.policy import best_action, highest

OUTCOME, EXPLORED, DELTA, SIZE_OF_DELTA, SURPRISE, FLIP, SETTLED, STABLE, OPTIMAL, ERROR = range(10)
"""The kinds of condition. The last two can hold for long, and match only where they come true."""
SURPRISE_QUANTILE, SURPRISE_AMONG = 0.95, 200
"""A surprise is a |δ| above that share of so many before it."""

MATCH = np.dtype([("step", "i8"), ("arrows", "i8")])
"""For a flip, `arrows` has a bit for each action that is now greedy."""
UPDATE = np.dtype(
    [(name, "i8") for name in ("step", "t", "nth")]
    + [(name, "f8") for name in ("target", "delta", "old", "new", "alpha", "trace", "delta_V")]
    + [(name, "u1") for name in ("table", "action", "own", "planned", "flips")],
    align=True,
)
"""`step` is the one that it was made in, and one that `flips` has changed the greedy actions by itself.

The other fields are those of `CHANGE` in the log."""


class Seen(ctypes.Structure):
    """A watch's numbers that change."""

    _fields_ = (
        ("step", ctypes.c_int64),  # The last one that is complete.
        ("matches", ctypes.c_int64),
        ("updates", ctypes.c_int64),  # Those that found no room included.
        ("delta_met", ctypes.c_bool),  # By any target of the step under way.
        ("sweep_met", ctypes.c_bool),
        ("held", ctypes.c_bool),  # After the step before.
        ("arrows", ctypes.c_int64),
        ("leeway", ctypes.c_double),  # How far values may move before the error can cross a bound.
        ("walks", ctypes.c_int64),
    )


class BestPaths(NamedTuple):
    """What is needed to tell whether a table's greedy path is a best one."""

    optimal: Bools
    """By state and action."""
    successors: Ints
    """By state, action and outcome; −1 for one that ends the episode or cannot happen."""
    may_stop: Bools
    """By state and action: whether it can end the episode, or may go round for ever at no loss."""
    starts: Ints
    reached: Ints
    """Room for the states of one walk."""
    marks: Ints
    """For each state, the last walk that came to it."""


class Watch(NamedTuple):
    kind: int
    low: float
    high: float
    """δ or the error must lie from `low` to `high`. A surprise must stand out by `low`."""
    outcomes: Bools
    """Those of the world's flattened table that meet the condition."""
    state: int
    scored: Ints
    truth: Floats
    """Of the `scored` states."""
    paths: BestPaths
    first_entry: int
    last_entry: int
    """Of the flattened table: those of `state`, if its updates are wanted."""
    stops: bool
    """Whether the loop returns at a match."""
    seen: Seen
    matches: Array
    updates: Array


def arrows_of(table: Floats, S: int) -> int:
    """A bit for each greedy action. The last of 64 is the sign."""
    best, arrows = highest(table, S), 0
    for A in range(table.shape[1]):
        if table[S, A] == best:
            arrows |= 1 << A if A < 63 else -1 << 63
    return arrows


def _is_surprise(deltas: Floats, earlier: int, size: float) -> bool:
    recent = min(earlier, SURPRISE_AMONG)
    to_spare = recent - int(SURPRISE_QUANTILE * recent)
    for back in range(1, recent + 1):
        if abs(deltas[(earlier - back) % len(deltas)]) >= size:
            to_spare -= 1
            if to_spare == 0:
                return False
    return size > 0


def see_delta(watch: Watch | None, delta: float, deltas: Floats, earlier: int) -> None:
    """`deltas` is a ring, which has had `earlier` of them."""
    if watch is not None:
        if watch.kind == SURPRISE:
            met = _is_surprise(deltas, earlier, abs(delta) - watch.low)
        else:
            met = watch.low <= (delta if watch.kind == DELTA else abs(delta)) <= watch.high
        if met:
            watch.seen.delta_met = True


def see_sweep(watch: Watch | None, settled: bool, stable: bool) -> None:
    if watch is not None:
        watch.seen.sweep_met = settled if watch.kind == SETTLED else stable


def see_move(watch: Watch | None, distance: float) -> None:
    if watch is not None:
        watch.seen.leeway -= distance


def watches(watch: Watch | None, entry: int) -> bool:
    if watch is None:
        return False
    return watch.first_entry <= entry <= watch.last_entry


def see_update(
    watch: Watch | None, key: tuple[int, int], table: int, action: int, kind: tuple[bool, bool, bool],
    numbers: tuple[float, float, float, float, float, float], delta_V: float,
) -> None:  # fmt: skip
    if watch is not None:
        if watch.seen.updates < len(watch.updates):
            row = watch.updates[watch.seen.updates]
            row["t"], row["nth"] = key
            row["step"], row["table"] = watch.seen.step + 1, table
            row["action"], row["delta_V"] = action, delta_V
            row["own"], row["planned"], row["flips"] = kind
            row["target"], row["delta"], row["old"], row["new"], row["alpha"], row["trace"] = (
                numbers
            )
        watch.seen.updates += 1


def _can_all_stop(paths: BestPaths, table: Floats, reached: int, walk: int) -> bool:
    """At γ 1, best actions alone can still go round in a circle, and never collect."""
    left, found = reached, True
    while left and found:
        found = False
        for i in range(reached - 1, -1, -1):
            S = paths.reached[i]
            if paths.marks[S] == walk:
                A = best_action(table, S)
                stops = paths.may_stop[S, A]
                for outcome in range(paths.successors.shape[2]):
                    onward = paths.successors[S, A, outcome]
                    stops = stops or (onward >= 0 and paths.marks[onward] == -walk)
                if stops:
                    paths.marks[S], left, found = -walk, left - 1, True
    return left == 0


def _is_optimal(paths: BestPaths, table: Floats, visits: Array, walk: int) -> bool:
    """Follow the first greedy action from every start, through every slip."""
    reached = len(paths.starts)
    for i in range(reached):
        paths.reached[i], paths.marks[paths.starts[i]] = paths.starts[i], walk
    done = 0
    while done < reached:
        S, visited = paths.reached[done], False
        for A in range(table.shape[1]):
            visited = visited or visits[S, A] > 0
        A = best_action(table, S)
        if not (visited and paths.optimal[S, A]):
            return False
        for outcome in range(paths.successors.shape[2]):
            onward = paths.successors[S, A, outcome]
            if onward >= 0 and paths.marks[onward] != walk:
                paths.reached[reached], paths.marks[onward] = onward, walk
                reached += 1
        done += 1
    return _can_all_stop(paths, table, reached, walk)


def _error_is_within(watch: Watch, table: Floats) -> bool:
    """Moving values by d in all changes the RMS error by at most d/√n, so most steps need no sum."""
    seen, states = watch.seen, len(watch.scored)
    if seen.leeway > 0:
        return bool(seen.held)
    squares = 0.0
    for i in range(states):
        miss = highest(table, watch.scored[i]) - watch.truth[i]
        squares += miss * miss
    error = math.sqrt(squares / states)
    # Half of it, which leaves ample room for rounding.
    seen.leeway = min(abs(error - watch.low), abs(error - watch.high)) * math.sqrt(states) / 2
    return watch.low <= error <= watch.high


def see_step(
    watch: Watch | None, table: Floats, choices: Floats, visits: Array, outcome: int,
    explored: bool, applied: bool,
) -> bool:  # fmt: skip
    """Gives whether to stop here. `applied` says that held changes have just reached the table.

    The greedy actions are the highest in `choices`: Q, or in dynamic programming π.
    """
    if watch is None:
        return False
    seen = watch.seen
    seen.step += 1
    if watch.kind == OUTCOME:
        met = watch.outcomes[outcome]
    elif watch.kind == EXPLORED:
        met = explored
    elif watch.kind == FLIP:
        arrows = arrows_of(choices, watch.state)
        met, seen.arrows = arrows != seen.arrows, arrows
    elif watch.kind in (SETTLED, STABLE):
        met = seen.sweep_met
    elif watch.kind in (OPTIMAL, ERROR):
        if applied:
            seen.leeway = 0.0
        seen.walks += 1
        if watch.kind == OPTIMAL:
            holds = _is_optimal(watch.paths, choices, visits, seen.walks)
        else:
            holds = _error_is_within(watch, table)
        met, seen.held = holds and not seen.held, holds
    else:
        met, seen.delta_met = seen.delta_met, False
    if met:
        row = watch.matches[seen.matches]
        row["step"], row["arrows"] = seen.step, seen.arrows
        seen.matches += 1
    return bool(met and watch.stops)
