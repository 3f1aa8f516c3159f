"""The first update that a rule does not explain: their number, and the right one."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.check.backups import worked
from tdtui.check.judging import Finding
from tdtui.check.traces import weighted_traces


class WrongUpdate(NamedTuple):
    row: int
    """Of the recording."""
    state: int
    action: int
    old: float
    theirs: float
    right: float
    elsewhere: tuple[int, int] | None
    """The entry that they moved in its place."""


def _traces(finding: Finding, row: int) -> Floats:
    """Of every entry."""
    run, tracing = finding.fitter.evidence.run, finding.fit.theory.tracing
    recording, cleared = run.recording, run.cleared(tracing)
    traces = np.zeros(recording.initial.size)
    start = int(np.flatnonzero(np.append(True, cleared[:row]))[-1])
    visited = recording.own_entry[max(start, row - 2000) : row + 1]
    if not finding.fit.theory.algorithm.traced:
        visited = visited[-1:]
    for entry in np.unique(visited).tolist():
        weights = (visited == entry).astype(float)
        traces[entry] = weighted_traces(visited, weights, np.zeros(len(visited), bool), tracing)[-1]
    return traces


def first_wrong(finding: Finding) -> WrongUpdate:
    evidence, backup = finding.fitter.evidence, finding.fit.backup
    recording, row = evidence.run.recording, int(finding.fit.misses.argmax())
    with np.errstate(all="ignore"):
        # Where A′ is not known, the greedy one stands for it.
        changes = (backup.alpha * worked(backup).delta).reshape(-1, len(recording))[:, row]
        change = changes[evidence.steps.there[row].argmax() if len(changes) > 1 else 0]
        old, theirs = (recording.table_before(step).ravel() for step in (row, row + 1))
        right = old + change * _traces(finding, row)
        gaps = np.nan_to_num(np.abs(theirs - right))
    own = int(recording.own_entry[row])
    entry = own if gaps[own] > evidence.slack[row] / 2 else int(gaps.argmax())
    moved = np.flatnonzero((theirs > old) | (theirs < old)).tolist()
    elsewhere = divmod(moved[0], recording.width) if len(moved) == 1 and moved != [entry] else None
    state, action = divmod(entry, recording.width)
    return WrongUpdate(
        row, state, action, old.item(entry), theirs.item(entry), right.item(entry), elsewhere
    )
