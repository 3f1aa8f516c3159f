"""The lower panel for `y`: a state's updates beside its chart, or a chain of bootstraps."""

import numpy as np

from tdtui.base.names import count
from tdtui.learning.targets import Entry
from tdtui.render.answers import ShownHistory
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.names import action_label, state_name
from tdtui.render.drawing.numbers import fitted, signed, value
from tdtui.render.drawing.tables import ClickedRow, in_sight, table_lines
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene
from tdtui.render.why.chart import draw_entry_curves
from tdtui.render.why.words import LINK_HEADINGS, ending_text, entry_curves, link_cells
from tdtui.render.world.marks import PLANNED
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import Flip
from tdtui.worlds.world import World

_NUMBER = 7
"""Columns, at the least, so that the table keeps still as it scrolls."""
_ACTION = 9
"""Columns, at the most."""
_LEAST_CHART = 18


def _draw_rows(
    canvas: Canvas, area: Rect, lines: list[Line], shown: range, chosen: int, focused: bool
) -> None:
    """The first line has the headings."""
    palette = canvas.palette
    if chosen in shown:
        at = 1 + chosen - shown.start
        if focused:
            lines[at] = [(text, palette.selected) for text, _ in lines[at]]
            width = min(max(map(canvas.measure, lines)), area.width - 1)
            canvas.fill(Rect(area.x + 1, area.y + at, width, 1), palette.selected)
        canvas.put(area.x, area.y + at, "▶", palette.accent)
    canvas.lines(area._replace(x=area.x + 1, width=area.width - 1), lines)

    def locate(x: int, y: int) -> ClickedRow | None:
        number = shown.start + y - area.y - 1
        return ClickedRow(number) if area.holds(x, y) and number in shown else None

    canvas.locate = locate


def _now_best(ruler: Canvas, world: World, flip: Flip) -> str:
    now = [action_label(world, action) for action in flip]
    if len(now) == 1:
        return ruler.shortened(now[0], _ACTION)
    # Arrows can stand side by side, but names would run together.
    text = ("," if world.layout.is_mapless else "").join(now)
    return text if ruler.measure(text) <= 4 else "*"


def _update_cells(ruler: Canvas, scene: Scene, update: np.void, flip: Flip | None) -> list[Line]:
    palette, algorithm, world = ruler.palette, scene.settings.algorithm, scene.world
    cells: list[Line] = [[(f"{update['step']:,}", palette.text)]]
    if algorithm.control:
        action = ruler.shortened(action_label(world, update["action"]), _ACTION)
        table = f"{algorithm.table_names[update['table']]} " if algorithm.tables else ""
        planned = [(PLANNED, palette.planned), (" ", palette.text)] if update["planned"] else []
        cells.append([*planned, (table, palette.text), (action, palette.state)])
    cells.append([(value(update["target"]).rjust(_NUMBER), palette.text)])
    cells.append([(signed(update["delta"]).rjust(_NUMBER), palette.delta)])
    if algorithm.traced:
        cells.append([(fitted(float(update["trace"]), 4, decimals=2).rjust(4), palette.text)])
    cells.append([(value(update["old"]).rjust(_NUMBER), palette.text), (" →", palette.dim)])
    cells.append([(value(update["new"]).rjust(_NUMBER), palette.state.strong)])
    if algorithm.finds_policy:
        now = "" if flip is None else f"◆{_now_best(ruler, world, flip)}"
        cells.append([(now, palette.good.strong)])
    if update["step"] > scene.view.step:
        return [[(text, palette.dim) for text, _ in cell] for cell in cells]
    return cells


def _draw_history(canvas: Canvas, area: Rect, scene: Scene, why: ShownHistory) -> None:
    history, algorithm, chosen = why.history, scene.settings.algorithm, why.chosen(scene.view.step)
    shown = in_sight(history.count, area.height - 1, chosen)
    updates = history.updates(shown.start, shown.stop)
    flips = history.flips_in(shown.start, shown.stop)
    rows = [
        _update_cells(canvas, scene, update, flips.get(number))
        for number, update in zip(shown, updates, strict=True)
    ]
    headings = ["step", "target", "δ", *(["e"] if algorithm.traced else []), "old  ", "new"]
    if algorithm.control:
        headings.insert(1, "A")
    numbers = range(len(headings))
    if algorithm.finds_policy:
        headings.append("flip ")
    lines = table_lines(canvas, headings, rows, right=numbers)
    width = min(max(map(canvas.measure, lines)) + 1, area.width)
    _draw_rows(
        canvas, area._replace(width=width), lines, shown, chosen, scene.display.focus == "why"
    )
    chart = Rect(area.x + width + 1, area.y, area.width - width - 2, area.height)
    if chart.width >= _LEAST_CHART and chart.height >= 3:
        update = updates[max(chosen, 0) - shown.start]
        entry = Entry(int(update["table"]), history.state, int(update["action"]))
        curves = entry_curves(history, scene.world, scene.settings, scene.truth, entry)
        plot = draw_entry_curves(canvas, chart, curves, history.scanned, scene.display.learner)
        plot.point(float(update["step"]), float(update["new"]), "●", canvas.palette.accent)


def _draw_chain(canvas: Canvas, area: Rect, scene: Scene, why: ShownHistory, chain: Chain) -> None:
    palette, world, settings = canvas.palette, scene.world, scene.settings
    shown = in_sight(len(chain.links), area.height - 2, why.link)
    rows = [link_cells(palette, world, settings, chain.links[number]) for number in shown]
    lines = table_lines(canvas, LINK_HEADINGS, rows, right=(0, 2))
    _draw_rows(canvas, area, lines, shown, why.link, scene.display.focus == "why")
    last = [
        ("←", palette.accent),
        (" finds the update that wrote what the last one read.", palette.dim),
    ]
    if chain.ending:
        last = [(ending_text(world, settings, chain), palette.reward)]
    canvas.write(area.x + 1, area.y + len(lines), last, area.right)


def draw_why(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    palette, why, world = canvas.palette, scene.why, scene.world
    if why is None:
        canvas.placeholder(area, "Solving…")
        return Heading([("Why", palette.text.strong)])
    history, step = why.history, scene.view.step
    name = state_name(world, history.state)
    title = [("Why ", palette.text.strong), (name, palette.accent)]
    if scene.compared:
        title.append(
            (f" {scene.names[scene.display.learner]}", palette.curve(scene.display.learner))
        )
    if chain := why.shown_chain:
        _draw_chain(canvas, area, scene, why, chain)
        title.append((f"  a chain of {count(len(chain.links), 'update')}", palette.dim))
        return Heading(title, [("the latest first", palette.dim)])
    if history.count:
        _draw_history(canvas, area, scene, why)
    elif not world.active[history.state]:
        canvas.placeholder(area, f"{name} has no value to update.")
    elif history.scanned >= step:
        canvas.placeholder(area, f"{name} has had no update yet, so it has its initial value.")
    made = history.count_at(step)
    about = f"  {count(made, 'update')}"
    if scene.settings.algorithm.finds_policy:
        about += f", {count(history.flips_among(made), 'flip')}"
    if history.scanned < step:
        about += f" up to step {history.scanned:,}…"
    elif made < history.count:
        about += f"; {history.count - made:,} to come"
    held = "held until the episode ends" if scene.settings.summed else ""
    return Heading([*title, (about, palette.dim)], [(held, palette.dim)] if held else [])


PARTS = Parts((draw_why,))
