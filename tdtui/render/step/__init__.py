"""The step panel: why did that number change? The rule, its numbers, and old → new.

Every result here is read from the step's record; none is computed a second time.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tdtui.base.names import count
from tdtui.learning.records import StepRecord, Waiting
from tdtui.learning.settings import Settings
from tdtui.render.drawing.canvas import Canvas, Heading, Line
from tdtui.render.drawing.palette import Palette
from tdtui.render.scene import Scene
from tdtui.render.step.online import online_remarks
from tdtui.render.step.remarks import ESSENTIAL, USEFUL, Remark, fit_remarks, remark
from tdtui.render.step.returns import return_remarks
from tdtui.render.step.story import transition_line
from tdtui.render.step.symbols import in_colour
from tdtui.render.step.writer import Writer
from tdtui.timeline.run import RunView
from tdtui.timeline.timeline import MOST_NOTED
lazy from tdtui.render.step.expected import backup_line, expected_remarks, sampling_remarks
lazy from tdtui.render.step.planned import planned_remarks


def _rule_remarks(settings: Settings, palette: Palette) -> list[Remark]:
    """What to show before the first step."""
    algorithm = settings.algorithm
    return [
        remark(ESSENTIAL, *in_colour(algorithm.target_formula, palette)),
        remark(ESSENTIAL, *in_colour(algorithm.update_formula, palette)),
    ]


def _first_keys(scene: Scene, palette: Palette) -> Remark:
    dim, key = palette.dim, palette.accent
    if scene.banner is not None:  # In a tour, t leaves it.
        rest = [(" takes a step, and ", dim), ("b", key), (" takes it back.", dim)]
    else:
        rest = [(" takes a step, ", dim), ("b", key), (" takes it back, and ", dim)]
        rest += [("t", key), (" starts a guided tour.", dim)]
    return remark(USEFUL, ("space", key), *rest)


def _waiting(writer: Writer, waiting: Waiting) -> str:
    settings, name = writer.settings, writer.name(waiting.first)
    owed = count(waiting.owed, "update")
    if settings.algorithm.waits_for_the_end:
        return f"Waiting for the episode to end: {owed} owed, from {name} on."
    if settings.algorithm.waits and (lacking := settings.n - waiting.owed) > 0:
        return f"Waiting: {name} needs {count(lacking, 'more reward')}; {owed} owed."
    return f"Waiting: the update of {name} needs A′, which is your next move."


def _remarks(record: StepRecord, palette: Palette) -> Iterator[Remark]:
    writer, algorithm = Writer(record, palette), record.settings.algorithm
    if record.settings.summed and record.change.any():
        moved = count(int(np.count_nonzero(record.change)), "value")
        yield remark(ESSENTIAL, (f"All that was held is applied now, to {moved}.", palette.good))
    if not len(record.updates):
        if record.waiting:
            yield remark(ESSENTIAL, (_waiting(writer, record.waiting), palette.text))
        yield remark(USEFUL, ("Then ", palette.dim), *in_colour(algorithm.target_formula, palette))
        yield remark(USEFUL, (" and ", palette.dim), *in_colour(algorithm.update_formula, palette))
        return
    if algorithm.sweeps:
        yield from expected_remarks(writer)
    elif algorithm.waits:
        yield from return_remarks(writer)
    else:
        yield from online_remarks(writer)
    if algorithm.plans:
        yield from planned_remarks(writer)
    if record.waiting:
        yield remark(USEFUL, (_waiting(writer, record.waiting), palette.dim))


def step_remarks(record: StepRecord, palette: Palette, limit: int = MOST_NOTED) -> list[Remark]:
    with np.errstate(all="ignore"):
        return list(islice(_remarks(record, palette), limit))


def _title(view: RunView, palette: Palette, brief: bool = False) -> Line:
    if view.record and view.settings.algorithm.sweeps:
        return backup_line(view.record, palette)
    if view.record:
        return transition_line(view.record, palette, brief)
    algorithm = view.settings.algorithm
    return [(algorithm.title, palette.text.strong), (f"  {algorithm.about}", palette.dim)]


def _whose(scene: Scene, learner: int, palette: Palette) -> Line:
    if not scene.compared:
        return []
    view, ink = scene.views[learner], palette.curve(learner)
    # Learners that act for themselves are in different episodes.
    apart = view.settings.algorithm.control or scene.views[0].episode != scene.views[1].episode
    unit = "sweep" if view.settings.algorithm.sweeps else "ep"
    episode = f" {unit} {view.episode:,}" if apart else ""
    return [(scene.short_name(learner), ink.strong), (f"{episode}  ", ink)]


def draw_step(canvas: Canvas, scene: Scene, learner: int) -> Heading:
    palette, area, view = canvas.palette, canvas.area.inset(2), scene.views[learner]
    if view.record:
        remarks = step_remarks(view.record, palette, area.height + 6)
        if any(settings.algorithm.sweeps for settings in scene.setup.learners):
            remarks += sampling_remarks(view.record, palette)
    else:
        remarks = [*_rule_remarks(view.settings, palette), _first_keys(scene, palette)]
    lines, complete = fit_remarks(canvas, remarks, area.width, area.height)
    canvas.lines(area, lines)
    whose, title = _whose(scene, learner, palette), _title(view, palette)
    if view.record is None:
        # The learner's name takes the place of the algorithm's.
        return Heading([*whose, *title[1:]] if whose else title)
    more = [("z", palette.accent.running("details")), (" more", palette.dim.running("details"))]
    line = [*whose, *title]
    if canvas.measure(line) > area.width - 2:
        brief = [*whose, *_title(view, palette, brief=True)]
        line = [(text.replace("  ", " "), ink) for text, ink in brief]
    return Heading(line, [] if complete else more)


def step_page(view: RunView, palette: Palette) -> list[Line]:
    """Every update of the step or, before the first, the rule."""
    record, rest = view.record, []
    remarks = step_remarks(record, palette) if record else _rule_remarks(view.settings, palette)
    if len(remarks) == MOST_NOTED:
        rest = [[("The list stops here; tdtui explain lists every update of a log.", palette.dim)]]
    return [_title(view, palette), *(line for each in remarks for line in each.lines), *rest]
