"""The first update that a rule does not explain: their number, and the right one."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.check.backups import worked
from tdtui.check.judging import Finding
from tdtui.check.traces import weighted_traces


class WrongUpdate(NamedTuple):
    row: int
    """The step's place in the run, from 0."""
    state: int
    action: int
    old: float
    theirs: float
    right: float
    elsewhere: tuple[int, int] | None
    """The entry that they moved in its place."""


def _traces(finding: Finding, row: int) -> Floats:
    """Of every entry."""
    observed, tracing = finding.fitter.evidence.observed, finding.fit.hypothesis.tracing
    run, cleared = observed.run, observed.cleared(tracing)
    traces = np.zeros(run.initial.size)
    start = int(np.flatnonzero(np.append(True, cleared[:row]))[-1])
    visited = run.own_entry[max(start, row - 2000) : row + 1]
    if not finding.fit.hypothesis.algorithm.traced:
        visited = visited[-1:]
    for entry in np.unique(visited).tolist():
        weights = (visited == entry).astype(float)
        traces[entry] = weighted_traces(visited, weights, np.zeros(len(visited), bool), tracing)[-1]
    return traces


def first_wrong(finding: Finding) -> WrongUpdate:
    evidence, backup = finding.fitter.evidence, finding.fit.backup
    run, row = evidence.run, int(finding.fit.misses.argmax())
    with np.errstate(all="ignore"):
        # Where A′ is not known, the greedy one stands for it.
        changes = (backup.alpha * worked(backup).delta).reshape(-1, len(run))[:, row]
        change = changes[evidence.steps.there[row].argmax() if len(changes) > 1 else 0]
        old, theirs = (run.table_before(step).ravel() for step in (row, row + 1))
        right = old + change * _traces(finding, row)
        gaps = np.nan_to_num(np.abs(theirs - right))
    own = int(run.own_entry[row])
    entry = own if gaps[own] > evidence.slack[row] / 2 else int(gaps.argmax())
    moved = np.flatnonzero((theirs > old) | (theirs < old)).tolist()
    elsewhere = divmod(moved[0], run.width) if len(moved) == 1 and moved != [entry] else None
    state, action = divmod(entry, run.width)
    return WrongUpdate(
        row, state, action, old.item(entry), theirs.item(entry), right.item(entry), elsewhere
    )
