"""The "This step" panel: why did that number change? The rule, its numbers, and old → new.

Every result here is read from the step's record; none is computed a second time.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tdtui.learning.algorithm import BACKUP_KEY
from tdtui.learning.records import StepRecord, Waiting
from tdtui.learning.settings import Settings
from tdtui.render.numbers import count
from tdtui.render.palette import Palette
from tdtui.render.step.online import online_remarks
from tdtui.render.step.remarks import ESSENTIAL, USEFUL, Remark
from tdtui.render.step.returns import return_remarks
from tdtui.render.step.story import transition_line
from tdtui.render.step.writer import Writer
from tdtui.timeline.timeline import MOST_NOTED


def rule_remarks(settings: Settings, palette: Palette) -> list[Remark]:
    """What to show before the first step."""
    algorithm, dim, key = settings.algorithm, palette.dim, palette.accent
    about = [(f"{algorithm.title}. ", palette.text.strong), (f"{algorithm.about}.", palette.text)]
    stepping = [("Press ", dim), ("space", key), (" to take a step, and ", dim), ("b", key)]
    touring = [(" to take it back. ", dim), ("t", key), (" starts a guided tour.", dim)]
    return [
        Remark(USEFUL, about),
        Remark(ESSENTIAL, [(settings.algorithm.target_formula, palette.text)]),
        Remark(ESSENTIAL, [(settings.algorithm.update_formula, palette.text)]),
        Remark(USEFUL, stepping + touring),
    ]


def _waiting(writer: Writer, waiting: Waiting) -> str:
    settings, name, owed = (
        writer.settings,
        writer.name(waiting.first),
        count(waiting.owed, "update"),
    )
    if settings.algorithm.waits_for_the_end:
        return f"Waiting for the episode to end: {owed} owed, from {name} on."
    if settings.algorithm.waits and (lacking := settings.n - waiting.owed) > 0:
        return f"Waiting: {name} needs {count(lacking, 'more reward')}; {owed} owed."
    return f"Waiting: the update of {name} needs A′, which is your next move."


def pseudocode_remarks(settings: Settings, palette: Palette) -> list[Remark]:
    algorithm = settings.algorithm
    lines = [[("At each step of an episode:", palette.text.strong)]] if algorithm.pseudocode else []
    lines += [[(f"  {line}", palette.text)] for line in algorithm.pseudocode]
    if algorithm.backup:
        lines.append([("Backup: ", palette.text.strong), (algorithm.backup_diagram, palette.text)])
        lines.append([(f"  {BACKUP_KEY}", palette.dim)])
    return [Remark(USEFUL, line) for line in lines]


def _remarks(record: StepRecord, palette: Palette) -> Iterator[Remark]:
    writer, settings = Writer(record, palette), record.settings
    yield Remark(ESSENTIAL, transition_line(record, palette))
    if settings.summed and record.transition and record.transition.over:
        moved = count(int(np.count_nonzero(record.change)), "value")
        yield Remark(ESSENTIAL, [(f"All that was held is applied now, to {moved}.", palette.good)])
    if record.waiting and not len(record.updates):
        yield Remark(ESSENTIAL, [(_waiting(writer, record.waiting), palette.text)])
        yield Remark(
            USEFUL,
            [
                (
                    f"Then {settings.algorithm.update_formula}, {settings.algorithm.target_formula}",
                    palette.dim,
                )
            ],
        )
        return
    yield from return_remarks(writer) if settings.algorithm.waits else online_remarks(writer)
    if record.waiting:
        yield Remark(USEFUL, [(_waiting(writer, record.waiting), palette.dim)])


def step_remarks(record: StepRecord, palette: Palette, limit: int = MOST_NOTED) -> list[Remark]:
    with np.errstate(all="ignore"):
        return list(islice(_remarks(record, palette), limit))
