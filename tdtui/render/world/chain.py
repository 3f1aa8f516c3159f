"""A random walk as a row of coloured cells, with bars above it when there is room."""

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.render.canvas import Canvas, Rect
from tdtui.render.charts.plots import level_bar, rising_bar
from tdtui.render.numbers import fitted, paid
from tdtui.render.scales import Scale
from tdtui.render.world.grid import window
from tdtui.render.world.tiles import Marks
from tdtui.render.world.views import Field
from tdtui.worlds.world import World

_LABEL_WIDTH, _END_WIDTH, _MAX_CELL = 7, 8, 26


def chain_rows(traced: bool) -> int:
    """Names, values, changes and true values, and perhaps traces."""
    return 4 + traced


def _draw_bars(
    canvas: Canvas, cell: Rect, share: float, true_share: float | None, level: int, scale: Scale
) -> None:
    palette = canvas.palette
    fill = scale.ramp(palette)[level]
    bar = cell.inset(cell.width // 5)
    true_row = None if true_share is None else min(int(true_share * cell.height), cell.height - 1)
    for row in range(cell.height):
        block, y = rising_bar(share * cell.height - row), cell.bottom - 1 - row
        solid = block == "█" and palette.coloured
        canvas.put(
            bar.x,
            y,
            (" " if solid else block) * bar.width,
            fill if solid else palette.as_text(fill),
        )
        if row == true_row:
            # Beside the bar, so that it hides none of it.
            for x in (bar.x - 1, bar.right) if bar.x > cell.x else (bar.right,):
                canvas.put(x, y, "─", palette.text.strong)


def _draw_ends(
    canvas: Canvas, world: World, cells: Rect, y: int, states: range, marks: Marks, margin: int
) -> None:
    palette = canvas.palette
    for side, state in enumerate((0, world.end - 1)):
        if state in states:
            here = marks.agent == world.end and marks.previous == state and marks.heading == side
            reward = paid(float(world.outcomes.reward[state, 0, side]))
            width = _END_WIDTH - 2 if margin >= _END_WIDTH else min(margin, 2)
            end = Rect(cells.right if side else cells.x - width - (width > 2), y, width, 1)
            text = (
                "●"
                if here and width <= 2
                else f"{'●' if here else 'end'} {reward}"
                if width > 2
                else "<>"[side]
            )
            canvas.fill(end, palette.agent if here else palette.tile)
            canvas.centre(end, y, text, palette.agent if here else palette.tile)


def draw_chain(
    canvas: Canvas,
    area: Rect,
    world: World,
    shown: Field,
    scale: Scale,
    marks: Marks,
    truth: Floats | None,
    traced: bool,
) -> str:
    palette, length = canvas.palette, world.end
    width = min((area.width - 2 * _END_WIDTH) // length, _MAX_CELL)
    if width < 6:
        width = max((area.width - 2) // length, 4)
    focus = next((s for s in (marks.cursor, marks.agent, marks.previous) if 0 <= s < length), 0)
    states = window(length, max((area.width - 2) // width, 1), focus)
    margin = (area.width - len(states) * width) // 2
    cells = Rect(area.x + margin, area.y, len(states) * width, area.height)
    labels = (
        ["trace"] * traced
        + ["change"] * (shown.learned and marks.agent >= 0)
        + ["true"] * (truth is not None)
    )
    labels = labels[: max(area.height - 2, 0)]
    bars = area.height - 2 - len(labels)
    bars *= bars >= 2
    y = area.y + bars + 1
    levels, ramp = scale.levels(shown.values, palette), scale.ramp(palette)
    shares = scale.share(shown.values)
    true_shares = scale.share(truth) if truth is not None and shown.learned else None
    for place, state in enumerate(states):
        cell = Rect(cells.x + place * width, y, width - (width > 4), 1)
        room = min(cell.width, 6)
        if bars and shown.coloured[state] and not shown.signed:
            true_share = None if true_shares is None else float(true_shares[state])
            bar = Rect(cell.x, area.y, width - 1, bars)
            _draw_bars(canvas, bar, float(shares[state]), true_share, int(levels[state]), scale)
        sign = "●" if state == marks.agent else "○" if state == marks.previous else ""
        name = world.states[state]
        ink = (
            palette.agent if state == marks.agent else palette.text.strong if sign else palette.dim
        )
        if state == marks.cursor:
            name, ink = f"[{name}]", palette.selected
        canvas.centre(cell, y - 1, f" {sign} {name} " if sign and width > 7 else sign + name, ink)
        fill = ramp[levels[state]] if shown.coloured[state] else palette.tile
        value = float(shown.values[state])
        canvas.fill(cell, fill)
        text = (
            "–"
            if np.isnan(value) and not shown.learned
            else fitted(value, room - (width == 4 and value > 0), shown.signed, shown.decimals)
        )
        canvas.centre(cell, y, text, fill.strong if state in marks.changes else fill)
        for row, label in enumerate(labels, y + 1):
            if (
                label == "trace"
                and marks.traces is not None
                and (trace := float(marks.traces[state])) >= 0.005
            ):
                bar_text = f"{level_bar(min(max(trace, 0.125), 1))} " * (width > 7)
                canvas.centre(
                    cell,
                    row,
                    bar_text + fitted(trace, min(room, width - 1), decimals=2),
                    palette.curve(3),
                )
            elif label == "change" and state in marks.changes:
                change = marks.changes[state]
                canvas.centre(
                    cell,
                    row,
                    fitted(change, room, plus=True),
                    palette.good if change > 0 else palette.bad,
                )
            elif label == "true" and truth is not None:
                true = float(truth[state])
                canvas.centre(
                    cell,
                    row,
                    fitted(true, room - (width == 4), decimals=3 if width > 4 else 1),
                    palette.dim,
                )
    _draw_ends(canvas, world, cells, y, states, marks, margin)
    canvas.on_click(cells, "cell", (range(1), states))
    notes = [f"{world.states[states[0]]}–{world.states[states[-1]]}"] * (len(states) < length)
    if margin >= _LABEL_WIDTH:
        for row, label in enumerate(labels, y + 1):
            canvas.put(cells.x - _LABEL_WIDTH, row, label.rjust(_LABEL_WIDTH - 1), palette.dim)
    elif labels:
        notes.append("rows: V, " + ", ".join(labels))
    return "; ".join(notes)
