"""The painters of the stepper's main panels: one for each learner, or for each part."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from tdtui.render import lower_panels
from tdtui.render.drawing.canvas import Canvas, Heading
from tdtui.render.drawing.captions import draw_captioned
from tdtui.render.lower_panels import LOWER_PANELS, draw_offer
from tdtui.render.panels.inspector import draw_inspector
from tdtui.render.scene import Scene
from tdtui.render.step import draw_step
from tdtui.render.world import Picture, draw_world
from tdtui.render.world.marks import Marks
from tdtui.render.world.views import GRID_VIEWS, scales_of

Painter = Callable[[Canvas], Heading | None]
_INSPECTOR_BESIDE_FROM = 90
"""Columns. In fewer, the inspector takes the whole of the lower panel."""


def pictures_of(scene: Scene) -> list[Picture]:
    chosen = GRID_VIEWS[scene.display.grid]
    fields = [chosen.field(*each) for each in zip(scene.views, scene.truths, strict=True)]
    fields = [shown if shown.learned else replace(shown, heading=chosen.label) for shown in fields]
    scales = scales_of(scene.world, fields)
    marks = [
        Marks.of(view, scene.display.cursor, shown.learned)
        for view, shown in zip(scene.views, fields, strict=True)
    ]
    if (why := scene.why) is not None:
        learner = scene.display.learner
        marks[learner] = replace(marks[learner], cursor=why.history.state)
        if chain := why.shown_chain:
            marks[learner] = Marks.of_chain(chain, why.link)
    return [
        Picture(
            scene.world,
            shown,
            scales[index],
            marks[index],
            learner=index,
            name=scene.names[index] if scene.compared else "",
            row_for_tail=any(each.tail_name for each in marks),
        )
        for index, shown in enumerate(fields)
    ]


def world_painters(scene: Scene) -> list[Painter]:
    pictures = cache(partial(pictures_of, scene))

    def draw(canvas: Canvas, index: int) -> None:
        area = canvas.area._replace(width=canvas.width - 1)
        places = draw_world(canvas, area, pictures()[index])
        canvas.locate = places.state_at
        if index == scene.display.learner:
            scene.display.table_rows = places.table_rows

    return [partial(draw, index=index) for index in range(len(scene.views))]


def step_painters(scene: Scene) -> list[Painter]:
    return [partial(draw_step, scene=scene, learner=index) for index in range(len(scene.views))]


def lower_painters(
    scene: Scene, width: int, sidebar: bool, numbers: Callable[[Scene], Any]
) -> list[tuple[Painter, object]]:
    """Each with all that it depends on, if it need not be drawn at every step; or else with None.

    Without a sidebar, the cursor brings the inspector in among the charts.
    """
    display, panel = scene.display, LOWER_PANELS[scene.display.panel]
    if objection := panel.objection(scene.setup, display.learner):
        offer = partial(draw_offer, panel=panel, objection=objection)
        return [(partial(draw_captioned, paint=offer), None)]
    ended = [(view.episodes, view.diverged) for view in scene.views]
    # All that a painter which goes by episode can depend on.
    episodes = (
        display.panel,
        scene.branch,
        scene.setup,
        [*scene.changes],
        ended,
        scene.answers,
        scene.supposed,
    )

    def draw(canvas: Canvas, paint: lower_panels.Painter) -> None:
        draw_captioned(canvas, lambda canvas, area: paint(canvas, area, scene, numbers(scene)))

    parts: list[tuple[Painter, object]] = [
        (partial(draw, paint=paint), episodes if paint in panel.parts.by_episode else None)
        for paint in panel.parts.painters
    ]
    if not panel.rows and display.cursor is not None and not sidebar:
        inspector = partial(draw_captioned, paint=partial(draw_inspector, scene=scene))
        return [(inspector, None), *(parts[1:] if width >= _INSPECTOR_BESIDE_FROM else [])]
    return parts
