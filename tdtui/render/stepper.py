"""The stepper's whole screen."""

from collections.abc import Sequence

import numpy as np

from tdtui.exact.reference import Reference
from tdtui.learning.reference import error_of
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.charts.curves import draw_curves
from tdtui.render.charts.deltas import draw_deltas
from tdtui.render.charts.run import draw_inspector
from tdtui.render.chrome import draw_header, draw_timeline
from tdtui.render.frames import draw_boxes, title
from tdtui.render.layout import arrange, main_area
from tdtui.render.scales import Scale
from tdtui.render.scene import Banner, Scene
from tdtui.render.settings_panel import draw_chips, draw_settings, draw_side_panel
from tdtui.render.step import rule_remarks, step_remarks
from tdtui.render.step.remarks import fit_remarks
from tdtui.render.theory.convergence import draw_convergence
from tdtui.render.theory.spread import draw_spread
from tdtui.render.theory.two_views import draw_two_views
from tdtui.render.world.chain import draw_chain
from tdtui.render.world.grid import draw_grid
from tdtui.render.world.tiles import Marks
from tdtui.render.world.views import GRID_VIEWS, Field, scale_of
from tdtui.timeline.run import RunView
from tdtui.worlds.world import World

_LENSES = {"convergence": draw_convergence, "two-views": draw_two_views, "spread": draw_spread}


def draw_world(
    canvas: Canvas, box: Rect, world: World, shown: Field, scale: Scale, marks: Marks,
    truth: Reference | None = None, name: Line | None = None, traced: bool = False, focused: bool = False,
) -> None:  # fmt: skip
    """A grid or a chain in its box, with its title and legend."""
    palette, area = canvas.palette, box.inset(1, 1)
    if world.has_actions:
        part = draw_grid(canvas, area, world, shown, scale, marks)
    else:
        finite = (
            truth is not None and np.isfinite(truth.v).all() and not shown.title.startswith("True")
        )
        part = draw_chain(
            canvas, area, world, shown, scale, marks, truth.v if truth and finite else None, traced
        )
    notes = [
        (f" · {note}", ink)
        for note, ink in ((shown.note, palette.accent), (part, palette.dim))
        if note
    ]
    legend = scale.legend(palette)
    heading = [*(name or ()), (shown.title, palette.text if name else palette.text.strong), *notes]
    if name and canvas.measure(heading + legend) > box.width - 10:
        heading = [(name[0][0], name[0][1]), *notes]
    title(canvas, box, heading, legend, focused)


def _banner_lines(canvas: Canvas, banner: Banner, width: int) -> list[Line]:
    palette = canvas.palette
    lines = canvas.wrap([(banner.text, palette.text)], width)
    advice = [("Try: ", palette.accent), (banner.advice, palette.good)]
    return (lines + (canvas.wrap(advice, width) if banner.advice else []))[: canvas.height // 3]


def _draw_step(canvas: Canvas, box: Rect, view: RunView, name: Line) -> None:
    palette, area = canvas.palette, box.inset(2, 1)
    record = view.record
    remarks = (
        step_remarks(record, palette, area.height + 4)
        if record
        else rule_remarks(view.settings, palette)
    )
    if record and area.height <= 2:
        # Two rows go to the arithmetic, and the transition goes to the title.
        name = [*name, (" ", palette.text), *remarks.pop(0).line]
    lines, complete = fit_remarks(canvas, remarks, area.width, area.height)
    canvas.lines(area, lines)
    hint = [("z", palette.accent), (" shows all", palette.dim)] if record and not complete else None
    title(canvas, box, name, hint)
    canvas.on_click(box, "command", "details")


def _draw_bottom(canvas: Canvas, boxes: list[Rect], scene: Scene, settings_open: bool) -> None:
    display, boxes = scene.display, list(boxes)
    if settings_open:
        draw_settings(canvas, boxes[0], scene)
    elif display.lens in _LENSES:
        _LENSES[display.lens](canvas, boxes[0], scene)
    else:
        if display.cursor is not None and display.lens == "charts":
            draw_inspector(canvas, boxes.pop(0), scene, display.cursor)
        if len(boxes) > 1:
            whose = scene.names[display.learner] if scene.compared else ""
            draw_deltas(canvas, boxes.pop(0), scene.view, whose, display.learner)
        for box in boxes:
            first, truth = scene.views[0], scene.truths[0]
            start = np.nan
            same_start = len({view.settings.init for view in scene.views}) == 1
            if truth is not None and same_start and not scene.changes:
                start = float(error_of(first.history[0, 2:], scene.world, truth.v))
            draw_curves(
                canvas,
                box,
                scene.views,
                start,
                scene.names if scene.compared else (),
            )


def draw_stepper(canvas: Canvas, scene: Scene, flags: Sequence[str]) -> None:
    palette, display, world = canvas.palette, scene.display, scene.world
    fields = [
        GRID_VIEWS[display.grid].field(*pair)
        for pair in zip(scene.views, scene.truths, strict=True)
    ]
    banner_width = main_area(canvas.width, canvas.height).width - 4
    banner = _banner_lines(canvas, scene.banner, banner_width) if scene.banner else []
    layout = arrange(canvas.width, canvas.height, scene, fields[0].lead, len(banner))
    draw_boxes(canvas, layout.boxes)
    draw_header(canvas, scene, flags)
    if layout.side:
        draw_side_panel(canvas, layout.side, scene)
    else:
        draw_chips(canvas, scene)
    if scene.banner:
        title(
            canvas,
            layout.banner[0],
            [(scene.banner.title, palette.accent)],
            [(scene.banner.aside, palette.dim)],
        )
        canvas.lines(layout.banner[0].inset(2, 1), banner)

    scale = scale_of(world, fields)
    names: list[Line] = [[(name, palette.curve(i).strong)] for i, name in enumerate(scene.names)]
    for index, box in enumerate(layout.grids):
        view, shown = scene.views[index], fields[index]
        draw_world(
            canvas, box, world, shown, scale, Marks.of(view, display.cursor, shown.learned), scene.truths[index],
            name=[*names[index], (" · ", palette.dim)] if scene.compared else None,
            traced=view.settings.algorithm.traced and shown.learned,
            focused=display.focus == "grid" and index == display.learner,
        )  # fmt: skip
    for index, box in enumerate(layout.steps):
        name = names[index] if scene.compared else [("This step", palette.text.strong)]
        _draw_step(canvas, box, scene.views[index], name)
    if layout.bottom:
        _draw_bottom(canvas, layout.bottom, scene, display.focus == "settings" and not layout.side)
    draw_timeline(canvas, layout.main._replace(y=layout.main.bottom - 1, height=1), scene)
