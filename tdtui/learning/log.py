"""What rules read and change, noted as they work. A sweep has no log, and pays nothing for it."""

import ctypes
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Floats
from tdtui.exact.model import Model
from tdtui.learning.policy import highest
from tdtui.learning.watch import (
    Watch,
    see_delta,
    see_move,
    see_step,
    see_sweep,
    see_update,
    watches,
)

RECENT_DELTAS = 256
SAMPLED, MAX, MEAN, CHOICE, EXPECTED = range(5)
"""How an estimate was taken from a state's entries. A `CHOICE` only names the action to value.

An `EXPECTED` one is an action's value in dynamic programming, with a row for each outcome."""

_KEY = [("t", "i8"), ("nth", "i8")]
"""Which target a row belongs to: the nth of those that were formed for transition t."""
_ENTRY = [("table", "i8"), ("state", "i8"), ("action", "i8")]
READ = np.dtype(
    [*_KEY, *_ENTRY, ("value", "f8"), ("share", "f8"), ("how", "i8"), ("place", "i8"), ("estimate", "f8"),
     ("by", "i8"), ("pi", "f8"), ("R", "f8")]
)  # fmt: skip
"""An entry that was read, with its share of an estimate. `place` is that estimate's first row.

An outcome also has the action that it is reached `by`, that action's π, and its reward."""
CHANGE = np.dtype(
    [*_KEY, *_ENTRY, ("own", "i8")]
    + [(name, "f8") for name in ("old", "alpha", "trace", "target", "delta", "change", "new")]
    + [("delta_V", "f8"), ("planned", "i8"), ("R", "f8"), ("S_next", "i8")]
)
"""An entry that was moved. It is the target's `own`, unless δ reached it along a trace.

A `planned` one has the R and S′ that the model gave."""


class Tally(ctypes.Structure):
    _fields_ = (
        ("t", ctypes.c_int64),  # With `nth`, the target that is being formed.
        ("nth", ctypes.c_int64),
        ("delta_V", ctypes.c_double),  # Of that target, with Dutch traces.
        ("planned", ctypes.c_bool),  # Whether it comes from the model,
        ("R", ctypes.c_double),  # and if so, what that gave.
        ("S_next", ctypes.c_int64),
        ("since", ctypes.c_int64),  # Rows are written for transitions from this one on,
        ("until", ctypes.c_int64),  # and before this one;
        ("present", ctypes.c_int64),  # and for this one.
        ("reads", ctypes.c_int64),  # Rows so far, those that found no room included.
        ("changes", ctypes.c_int64),
        ("targets", ctypes.c_int64),  # In the whole run.
        ("noise", ctypes.c_double),  # Σ (target − its expectation).
    )


class Log(NamedTuple):
    tally: Tally
    reads: Array
    changes: Array
    visits: Array
    deltas: Floats
    """A ring of the latest ones."""
    last_delta: Floats
    """By state, like the next."""
    alpha_sums: Floats
    """Σα and Σα²; empty if they are not wanted."""
    model: Model
    """The noise is summed only if this has any states."""
    watch: Watch | None = None


NO_MODEL = Model(1.0, np.zeros(0), np.zeros((0, 0), dtype=np.intp), np.zeros((0, 0)))


def new_log(states: int, actions: int, sums_alphas: bool = False) -> Log:
    return Log(
        Tally(present=-1),
        np.empty(0, READ),
        np.empty(0, CHANGE),
        visits=np.zeros((states, actions), dtype=np.int64),
        deltas=np.zeros(RECENT_DELTAS),
        last_delta=np.full(states, np.nan),
        alpha_sums=np.zeros((2, states if sums_alphas else 0)),
        model=NO_MODEL,
    )


def with_room(log: Log, rows: int) -> Log:
    if rows <= len(log.changes):
        return log
    return log._replace(reads=np.empty(rows, READ), changes=np.empty(rows, CHANGE))


def note_visit(log: Log | None, S: int, A: int) -> None:
    if log is not None:
        log.visits[S, A] += 1


def turn_to(log: Log | None, t: int) -> None:
    """What is read and changed from now on is for transition t."""
    if log is not None:
        log.tally.t, log.tally.nth, log.tally.planned = t, 0, False


def is_writing(log: Log | None) -> bool:
    if log is None:
        return False
    tally = log.tally
    return bool((tally.t < tally.until and tally.t >= tally.since) or tally.t == tally.present)


def is_watched(log: Log | None, entry: int) -> bool:
    """`entry` counts through one flattened table."""
    if log is None:
        return False
    return watches(log.watch, entry)


def note_move(log: Log | None, distance: float) -> None:
    """How far a target has moved the values, in all."""
    if log is not None:
        see_move(log.watch, distance)


def note_watched(
    log: Log | None, table: int, A: int, own: bool, flips: bool,
    numbers: tuple[float, float, float, float, float, float],
) -> None:  # fmt: skip
    """The numbers are those of `UPDATE`, in order."""
    if log is not None:
        tally = log.tally
        kind = own, tally.planned, flips
        see_update(log.watch, (tally.t, tally.nth), table, A, kind, numbers, tally.delta_V)


def note_sweep(log: Log | None, settled: bool, stable: bool) -> None:
    if log is not None:
        see_sweep(log.watch, settled, stable)


def note_step(
    log: Log | None, table: Floats, choices: Floats, outcome: int, explored: bool, applied: bool
) -> bool:
    """Gives whether a watch wants the loop to stop. The arguments are those of `see_step`."""
    if log is None:
        return False
    return see_step(log.watch, table, choices, log.visits, outcome, explored, applied)


def note_values(log: Log | None, table: Floats, sample: Floats) -> None:
    """After its step, a sample has the noise so far and every state's value."""
    if log is not None:
        sample[1] = log.tally.noise
        for S in range(len(table)):
            sample[2 + S] = highest(table, S)


def note_read(
    log: Log | None, entry: tuple[int, int, int], value: float, share: float,
    how: int, earlier: int, estimate: float,
) -> None:  # fmt: skip
    """`earlier` entries of the same estimate have been noted already."""
    if log is not None:
        tally = log.tally
        if tally.reads < len(log.reads):
            row = log.reads[tally.reads]
            row["t"], row["nth"] = tally.t, tally.nth
            row["table"], row["state"], row["action"] = entry
            row["value"], row["share"], row["how"] = value, share, how
            row["place"], row["estimate"] = tally.reads - earlier, estimate
            row["by"], row["pi"], row["R"] = 0, 0.0, 0.0
        tally.reads += 1


def note_outcome(
    log: Log | None, action: tuple[int, float], outcome: tuple[float, float, int], value: float,
    earlier: int, estimate: float,
) -> None:  # fmt: skip
    """An action comes with its π. An outcome is its chance, R and S′, which has `value`."""
    if log is not None:
        chance, R, S_next = outcome
        note_read(log, (0, S_next, 0), value, chance, EXPECTED, earlier, estimate)
        if log.tally.reads <= len(log.reads):
            row = log.reads[log.tally.reads - 1]
            row["by"], row["pi"] = action
            row["R"] = R


def note_change(
    log: Log | None, entry: tuple[int, int, int], own: bool, old: float, alpha: float,
    trace: float, target: float, delta: float, change: float, new: float,
) -> None:  # fmt: skip
    if log is not None:
        tally = log.tally
        if tally.changes < len(log.changes):
            row = log.changes[tally.changes]
            row["t"], row["nth"], row["own"] = tally.t, tally.nth, own
            row["table"], row["state"], row["action"] = entry
            row["old"], row["alpha"], row["trace"] = old, alpha, trace
            row["target"], row["delta"], row["change"], row["new"] = target, delta, change, new
            row["delta_V"], row["planned"] = tally.delta_V, tally.planned
            row["R"], row["S_next"] = (tally.R, tally.S_next) if tally.planned else (0.0, 0)
        tally.changes += 1


def note_target(
    log: Log | None, tables: Floats, S: int, alpha: float, target: float, delta: float
) -> None:
    """Once for each target, before its changes are made."""
    if log is not None:
        tally, model = log.tally, log.model
        see_delta(log.watch, delta, log.deltas, tally.targets)
        log.deltas[tally.targets % RECENT_DELTAS] = log.last_delta[S] = delta
        tally.targets += 1
        if log.alpha_sums.shape[1]:
            log.alpha_sums[0, S] += alpha
            log.alpha_sums[1, S] += alpha * alpha
        if len(model.reward):
            onward = 0.0
            for outcome in range(model.chance.shape[1]):
                onward += model.chance[S, outcome] * tables[0, model.successors[S, outcome], 0]
            tally.noise += target - (model.reward[S] + model.gamma * onward)


def note_delta_V(log: Log | None, delta_V: float) -> None:
    if log is not None:
        log.tally.delta_V = delta_V


def note_planned(log: Log | None, R: float, S_next: int) -> None:
    if log is not None:
        log.tally.planned, log.tally.R, log.tally.S_next = True, R, S_next


def next_target(log: Log | None) -> None:
    if log is not None:
        log.tally.nth += 1
