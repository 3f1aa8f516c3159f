"""What a step did with its model: what that learned, and the updates that were planned from it."""

from collections.abc import Iterator

import numpy as np

from tdtui.base.arrays import Bools
from tdtui.base.names import count
from tdtui.learning.agent import UNSEEN
from tdtui.learning.beliefs import can_happen
from tdtui.learning.records import StepRecord, Update
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import state_name
from tdtui.render.drawing.numbers import NEGLIGIBLE, paid
from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Remark, remark
from tdtui.render.step.writer import Writer
from tdtui.render.world.marks import PLANNED


def _stale(record: StepRecord) -> Bools:
    """For each planned update: whether the world can no longer make its transition."""
    rows = record.updates.planned
    return ~can_happen(record.world, rows["state"], rows["action"], rows["R"], rows["S_next"])


def _revised(writer: Writer) -> Iterator[Remark]:
    record, now, taken = writer.record, writer.record.now, writer.record.transition
    if taken is None or now.S_expected == UNSEEN:
        return
    if (now.R_expected, now.S_expected) != (taken.reward, record.world.onward[taken.place]):
        had = f"{state_name(record.world, now.S_expected)} and {paid(now.R_expected)}"
        rank, so = ESSENTIAL, "is corrected"
        if not record.world.deterministic:
            rank, so = USEFUL, "keeps only the latest outcome"
        yield remark(rank, (f"The model had {had}, and {so}.", writer.palette.bad))


def planned_moves(record: StepRecord) -> int:
    """How many of its planned updates moved a value."""
    return int(np.count_nonzero(np.abs(record.updates.planned["change"]) > NEGLIGIBLE))


def _summary(writer: Writer, stale: int) -> Line:
    record, palette, rows = writer.record, writer.palette, writer.record.updates.planned
    moved = planned_moves(record)
    line = [(PLANNED, palette.planned), (f" {count(len(rows), 'planned update')}", palette.text)]
    if len(rows):
        line.append((f", {moved or 'none'} moved a value", palette.dim))
    if stale:
        line.append((f", {stale} from a stale model", palette.bad))
    if writer.settings.algorithm.queues:
        line.append((f"; {record.now.queued or 'none'} queued", palette.dim))
    return line


def _planned_update(writer: Writer, update: Update, stale: bool) -> Line:
    palette, target = writer.palette, update.target
    led_to = state_name(writer.record.world, target.onward[0].reads[0].entry.state)
    return [
        (PLANNED, palette.planned),
        (f" {writer.name(update.entry)} ← {writer.value(update.old)} + ", palette.text),
        (f"{writer.factor(update.alpha, update.delta)}·(", palette.text),
        *writer.target(target),
        (f" − {writer.term(update.old)})", palette.text),
        *writer.result(update),
        (f"  via {led_to}", palette.dim),
        (", stale" if stale else "", palette.bad),
    ]


def planned_remarks(writer: Writer) -> Iterator[Remark]:
    updates, stale = writer.record.updates, _stale(writer.record)
    yield from _revised(writer)
    yield remark(ESSENTIAL, *_summary(writer, int(stale.sum())))
    for place, is_stale in enumerate(stale.tolist(), len(updates.real)):
        yield remark(EXTRA, *_planned_update(writer, updates[place], is_stale))
