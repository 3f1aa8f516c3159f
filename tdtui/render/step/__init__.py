"""The "This step" panel: why did that number change? The rule, its numbers, and old → new.

Every result here is read from the step's record; none is computed a second time.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tdtui.learning.records import StepRecord
from tdtui.learning.settings import Settings
from tdtui.render.numbers import count
from tdtui.render.palette import Palette
from tdtui.render.step.online import online_remarks
from tdtui.render.step.remarks import ESSENTIAL, USEFUL, Remark
from tdtui.render.step.returns import return_remarks
from tdtui.render.step.story import transition_line
from tdtui.render.step.writer import Writer, target_rule, update_rule

MOST_LISTED = 2000


def rule_remarks(settings: Settings, palette: Palette) -> list[Remark]:
    """What to show before the first step."""
    algorithm, dim, key = settings.algorithm, palette.dim, palette.accent
    about = [(f"{algorithm.title}. ", palette.text.strong), (f"{algorithm.about}.", palette.text)]
    stepping = [("Press ", dim), ("space", key), (" to take a step, and ", dim), ("b", key)]
    touring = [(" to take it back. ", dim), ("t", key), (" starts a guided tour.", dim)]
    return [
        Remark(USEFUL, about),
        Remark(ESSENTIAL, [(target_rule(settings), palette.text)]),
        Remark(ESSENTIAL, [(update_rule(settings), palette.text)]),
        Remark(USEFUL, stepping + touring),
    ]


def _waiting(writer: Writer) -> str:
    record, settings = writer.record, writer.settings
    name, owed = writer.updated(len(record.updates.cell)), count(record.waiting, "update")
    if settings.algorithm.credit == "episode":
        return f"Waiting for the episode to end: {owed} owed, from {name} on."
    if settings.algorithm.credit == "n-step" and (lacking := settings.n - record.waiting) > 0:
        return f"Waiting: {name} needs {count(lacking, 'more reward')}; {owed} owed."
    return f"Waiting: the update of {name} needs A′, which is your next move."


def _remarks(record: StepRecord, palette: Palette) -> Iterator[Remark]:
    writer, settings = Writer(record, palette), record.settings
    yield Remark(ESSENTIAL, transition_line(record, palette))
    if settings.summed and record.over:
        moved = count(int(np.count_nonzero(record.change)), "value")
        yield Remark(ESSENTIAL, [(f"All that was held is applied now, to {moved}.", palette.good)])
    if not len(record.updates.cell):
        yield Remark(ESSENTIAL, [(_waiting(writer), palette.text)])
        yield Remark(
            USEFUL, [(f"Then {update_rule(settings)}, {target_rule(settings)}", palette.dim)]
        )
        return
    yield from online_remarks(writer) if settings.algorithm.online else return_remarks(writer)
    if record.waiting:
        yield Remark(USEFUL, [(_waiting(writer), palette.dim)])


def step_remarks(record: StepRecord, palette: Palette, limit: int = MOST_LISTED) -> list[Remark]:
    with np.errstate(all="ignore"):
        return list(islice(_remarks(record, palette), limit))
