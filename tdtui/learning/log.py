"""What rules read and change, noted as they work. A sweep has no log, and pays nothing for it."""

import ctypes
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Floats
from tdtui.exact.model import Model

RECENT_DELTAS = 256
SAMPLED, MAX, MEAN = range(3)
"""How an estimate was taken from a state's entries."""

_KEY = [("t", "i8"), ("nth", "i8")]
"""Which target a row belongs to: the nth of those that were formed for transition t."""
_ENTRY = [("table", "i8"), ("state", "i8"), ("action", "i8")]
READ = np.dtype(
    [*_KEY, *_ENTRY, ("value", "f8"), ("share", "f8"), ("how", "i8"), ("place", "i8"), ("estimate", "f8")]
)  # fmt: skip
"""An entry that was read, with its share of an estimate. `place` is that estimate's first row."""
CHANGE = np.dtype(
    [*_KEY, *_ENTRY, ("own", "i8")]
    + [(name, "f8") for name in ("old", "alpha", "trace", "target", "delta", "change", "new")]
)
"""An entry that was moved. It is the target's `own`, unless δ reached it along a trace."""


class Tally(ctypes.Structure):
    _fields_ = (
        ("t", ctypes.c_int64),  # With `nth`, the target that is being formed.
        ("nth", ctypes.c_int64),
        ("until", ctypes.c_int64),  # Rows are written for transitions before this one,
        ("present", ctypes.c_int64),  # and for this one.
        ("reads", ctypes.c_int64),  # Rows so far, those that found no room included.
        ("changes", ctypes.c_int64),
        ("targets", ctypes.c_int64),  # In the whole run.
        ("largest_delta", ctypes.c_double),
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
        log.tally.t, log.tally.nth = t, 0


def is_writing(log: Log | None) -> bool:
    if log is None:
        return False
    return bool(log.tally.t < log.tally.until or log.tally.t == log.tally.present)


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
        tally.reads += 1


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
        tally.changes += 1


def note_target(
    log: Log | None, tables: Floats, S: int, alpha: float, target: float, delta: float
) -> None:
    """Once for each target, before its changes are made."""
    if log is not None:
        tally, model = log.tally, log.model
        log.deltas[tally.targets % RECENT_DELTAS] = log.last_delta[S] = delta
        tally.largest_delta = max(tally.largest_delta, abs(delta))
        tally.targets += 1
        if log.alpha_sums.shape[1]:
            log.alpha_sums[0, S] += alpha
            log.alpha_sums[1, S] += alpha * alpha
        if len(model.reward):
            onward = 0.0
            for outcome in range(model.chance.shape[1]):
                onward += model.chance[S, outcome] * tables[0, model.successors[S, outcome], 0]
            tally.noise += target - (model.reward[S] + model.gamma * onward)


def next_target(log: Log | None) -> None:
    if log is not None:
        log.tally.nth += 1
