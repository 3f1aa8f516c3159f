"""The two charts of a run, as lower panels."""

import numpy as np

from tdtui.base.background import Background
from tdtui.exact.best import Best, best_possible
from tdtui.learning.reference import error_of
from tdtui.render.charts.curves import draw_curves
from tdtui.render.charts.deltas import draw_deltas
from tdtui.render.drawing.canvas import Canvas, Heading, Rect
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene
from tdtui.timeline.timeline import Timeline


def _best(scene: Scene, timeline: Timeline, background: Background) -> Best | None:
    """None once the map has been edited, since earlier episodes may then beat it."""
    world, settings, step = scene.world, scene.settings, scene.view.step
    edited = any(s.world is not world for at, s in timeline.script.setups.items() if at <= step)
    if edited or scene.setup.differs_in("max-steps"):
        return None
    if not settings.algorithm.control or not any(view.episodes for view in scene.views):
        return None
    return background.answer("best", best_possible, world, settings.max_steps)


def _draw_deltas(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    learner = scene.display.learner
    name = scene.names[learner] if scene.compared else ""
    return draw_deltas(canvas, area, scene.view, name, learner)


def _draw_curve(canvas: Canvas, area: Rect, scene: Scene, best: Best | None) -> Heading:
    start, truth = np.nan, scene.truths[0]
    same_truth = len({each and each.valuation for each in scene.truths}) == 1
    same_start = same_truth and not scene.setup.differs_in("init")
    if truth is not None and same_start and not scene.changes:
        start = float(error_of(scene.views[0].history_values[0], scene.world, truth.v))
    return draw_curves(
        canvas, area, scene.views, start, scene.names if scene.compared else (), best
    )


PARTS = Parts((_draw_deltas, _draw_curve), _best, by_episode=(_draw_curve,))
CURVE_ALONE = Parts((_draw_curve,), _best, by_episode=(_draw_curve,))
