"""The lower panel that shows each of a learner's tables, for the states of the last step."""

from collections.abc import Iterator

import numpy as np

from tdtui.learning.settings import Settings
from tdtui.learning.targets import Entry
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.names import action_label, state_name
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.render.drawing.tables import table_lines
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene

_ALL_SHOWN = 3
"""States. So few keep their places from step to step."""
_NUMBER, _NAME, _GAP = 5, 8, 2
"""Columns."""


def _unsuited(settings: Settings) -> str:
    return "" if settings.algorithm.tables else "This panel is for a learner with two tables."


def _states(scene: Scene) -> list[int]:
    world, view = scene.world, scene.view
    if world.active.sum() <= _ALL_SHOWN:
        return [*map(int, np.flatnonzero(world.active))]
    taken = view.record.transition if view.record else None
    states = scene.display.cursor, taken and taken.state, view.agent
    return [*dict.fromkeys(s for s in states if s is not None and world.active[s])]


def _lit(palette: Palette, scene: Scene) -> dict[Entry, Ink]:
    update = scene.view.record.shown_update if scene.view.record else None
    if update is None:
        return {}
    lit = {read.entry: palette.agent for term in update.target.onward for read in term.reads}
    if (choice := update.target.choice) is not None:
        lit[choice.entry] = palette.selected
    return lit | {update.entry: palette.origin}


def _block(canvas: Canvas, area: Rect, scene: Scene, state: int) -> list[Line]:
    """Of too many actions, it keeps those that the step used, and then the best that were tried."""
    palette, world, tables = canvas.palette, scene.world, scene.view.tables
    lit, actions = _lit(palette, scene), np.flatnonzero(world.allowed[state]).tolist()
    used = {entry.action for entry in lit if entry.state == state}
    tried, q = scene.view.visits[state] > 0, tables[0, state]
    ranked = sorted(actions, key=lambda action: (action not in used, not tried[action], -q[action]))
    names = scene.settings.algorithm.table_names
    numbers = [*range(1, len(names)), 0][: max(area.height - 1, len(names) - 1)]

    def cell(table: int, action: int) -> Line:
        q = tables[table, state]
        ink = palette.text.strong if q[action] == q.max() else palette.dim
        text = fitted(float(q[action]), _NUMBER).rjust(_NUMBER)
        return [(text, lit.get(Entry(table, state, action), ink))]

    for count in range(min(len(actions), area.width // _NUMBER), 0, -1):
        kept = sorted(ranked[:count])
        more = [f"+{len(actions) - count}"] if count < len(actions) else []
        heads = [canvas.shortened(action_label(world, action), _NAME) for action in kept]
        rows = [
            [[(names[n], palette.text)], *(cell(n, action) for action in kept), *([] for _ in more)]
            for n in numbers
        ]
        name = canvas.shortened(state_name(world, state), _NAME)
        lines = table_lines(canvas, [name, *heads, *more], rows, right=range(1, count + 2))
        lines[0][0] = name, palette.text.strong
        if canvas.measure(lines[0]) <= area.width:
            break
    return lines


def _placed(canvas: Canvas, area: Rect, scene: Scene) -> Iterator[tuple[Rect, list[Line]]]:
    """Side by side while they fit whole, or while there is no room below."""
    free = area
    for state in _states(scene):
        lines = _block(canvas, area, scene, state)
        if canvas.measure(lines[0]) > free.width:
            below = area.below(free.y - area.y + len(lines))
            free = below if below.height >= 3 else free
            if free.width < _NAME + _NUMBER + _GAP:
                return
            # It is made again only if the room that is left would cut it.
            if canvas.measure(lines[0]) > free.width or len(lines) > free.height:
                lines = _block(canvas, free, scene, state)
        yield free, lines
        taken = canvas.measure(lines[0]) + _GAP
        free = free._replace(x=free.x + taken, width=free.width - taken)


def draw_tables(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    palette, (mean, *own) = canvas.palette, scene.settings.algorithm.table_names
    for place, lines in _placed(canvas, area.inset(1), scene):
        canvas.lines(place, lines)
    key: Line = []
    for ink, word in (
        (palette.origin, "updated"),
        (palette.selected, "picks"),
        (palette.agent, "values"),
    ):
        key += [(f" {word} ", ink), (" ", palette.text)]
    title = [
        (" and ".join(own), palette.text.strong),
        *scene.whose(palette),
        (f"  it acts on their mean, {mean}", palette.dim),
    ]
    return Heading(title, key[:-1] if palette.coloured else [])


PARTS = Parts((draw_tables,), unsuited=_unsuited)
