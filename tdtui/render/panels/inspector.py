"""The inspector: all that is known of one state, which is the cursor's or else the agent's."""

import numpy as np

from tdtui.base.names import count
from tdtui.base.spans import span_of
from tdtui.render.charts.plots import Axis, Plot, Polyline, curve_polyline, sparkline
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.names import action_label, state_name
from tdtui.render.drawing.numbers import fitted, paid, signed, value
from tdtui.render.drawing.scales import round_up
from tdtui.render.scene import Scene
from tdtui.render.world.views import NO_FINITE_VALUE

_NUMBER = 6


def _action_table(scene: Scene, state: int) -> list[list[str]]:
    """A row of headings, and a row for each action."""
    view, truth = scene.view, scene.truth
    table = [["", "Q", "true", "tried"]]
    for action in np.flatnonzero(scene.world.allowed[state]).tolist():
        true = np.nan if truth is None else float(truth.q[state, action])
        table.append(
            [
                action_label(scene.world, action),
                fitted(float(view.table[state, action]), _NUMBER),
                fitted(true, _NUMBER) if np.isfinite(true) else "–",
                fitted(float(view.visits[state, action]), _NUMBER - 1, decimals=0),
            ]
        )
    return table


def _action_lines(ruler: Canvas, area: Rect, scene: Scene, state: int) -> list[Line]:
    """Actions run down a tall panel, and across a low one. The best are lit, and are the last to go."""
    palette, q = ruler.palette, scene.view.table[state, scene.world.allowed[state]]
    inks = [palette.dim, *(palette.accent if best else palette.text for best in q == q.max())]
    headings, *rows = [
        [(text, ink) for text in row]
        for row, ink in zip(_action_table(scene, state), inks, strict=True)
    ]
    down, across = area.height - 1, area.width // (_NUMBER + 1) - 1
    upright = len(rows) <= down or down > across
    room, left_out = max(down if upright else across, 2), 0
    if len(rows) > room:
        kept = sorted(np.argsort(-q, kind="stable")[: room - 1].tolist())
        left_out = len(rows) - len(kept)
        rows = [rows[at] for at in kept]
    if upright:
        table = [headings, *rows]
        widths = [min(area.width // 4, 10)] * 4
        if (longest := max(ruler.measure(row[0][0]) for row in rows) + 1) > widths[0]:
            widths = [_NUMBER + 1, _NUMBER + 1, _NUMBER]
            widths.insert(0, min(longest, area.width - sum(widths)))
    else:
        columns = [headings, *rows]
        if left_out:
            columns.append([(text, palette.dim) for text in (f"+{left_out}", "more", "", "")])
        table = [list(row) for row in zip(*columns, strict=True)]
        longest = max(ruler.measure(text) for text, _ in table[0]) + 1
        widths = [min(area.width // len(columns), max(longest, 10))] * len(columns)
    lines = [
        [
            (ruler.padded(ruler.shortened(text, width - 1), width, right=True), ink)
            for (text, ink), width in zip(row, widths, strict=True)
        ]
        for row in table
    ]
    if upright and left_out:
        lines.append([(f"+{left_out} more, none better", palette.dim)])
    return lines


def _value_lines(canvas: Canvas, area: Rect, learned: float, true: float) -> list[Line]:
    palette = canvas.palette
    items = [[("V     ", palette.dim), (value(learned), palette.accent)]]
    if np.isfinite(true):
        error = learned - true
        items.append([("true  ", palette.dim), (value(true), palette.text)])
        items.append([("error ", palette.dim), (signed(error), palette.of_sign(error))])
    if area.height > len(items) + 1:
        return items
    return [[(f"{text.strip()}  ", ink) for item in items for text, ink in item]]


def _draw_history(canvas: Canvas, area: Rect, scene: Scene, state: int, true: float) -> None:
    palette, view = canvas.palette, scene.view
    steps = np.r_[view.history_steps, view.step]
    values = np.r_[view.history_values[:, state], view.values[state]]
    name = "max Q" if view.settings.algorithm.control else "V"
    if area.height < 6:
        times = np.linspace(0, view.step, max(min(area.width - 8, view.step + 1), 1))
        spark = sparkline(values[steps.searchsorted(times, "right") - 1])
        ink = palette.curve(scene.display.learner)
        canvas.lines(area, [[("history ", palette.dim), (spark, ink)]])
        return
    canvas.put(area.x, area.y + 1, f"{name} by step", palette.dim)
    last = round_up(max(view.step, 10))
    plot = Plot(canvas, area.below(2), Axis((0, last)), Axis(span_of(np.r_[values, true])))
    if np.isfinite(true):
        canvas.write(area.right - 8, area.y + 1, [("··· ", palette.text), ("true", palette.dim)])
        plot.draw(Polyline(np.array([0, last]), np.full(2, true), palette.text, ".", dotted=True))
    plot.draw(curve_polyline(palette, scene.display.learner, steps, values))


def draw_inspector(canvas: Canvas, area: Rect, scene: Scene) -> Heading:
    palette, view, world, truth = canvas.palette, scene.view, scene.world, scene.truth
    state, ink, area = scene.display.cursor, palette.accent, area.inset(1)
    if state is None and scene.why is not None:
        state = scene.why.history.state
    if state is None:
        state = view.last_active_state
        arrived = state == view.agent and not view.settings.algorithm.sweeps
        ink = (palette.next_state if arrived else palette.state).strong
    kind = world.layout.kinds[state]
    name = state_name(world, state)
    title = [(name if kind == "floor" else f"{name}, {kind}", ink)]
    if (payment := world.layout.payments.get(state)) is not None:
        title.append((f" {paid(payment)}", palette.reward))
    if not world.active[state]:
        why = "The agent never stands here."
        if kind in ("goal", "hole", "terminal"):
            why = "A terminal state is worth 0, and is never updated."
        canvas.paragraph(area, why, palette.dim)
        return Heading(title)
    true = np.nan if truth is None else float(truth.shown[state])
    if view.settings.algorithm.control:
        lines = _action_lines(canvas, area, scene, state)
    else:
        lines = _value_lines(canvas, area, float(view.values[state]), true)
    if not np.isnan(delta := view.last_delta[state]):
        lines.append([("last ", palette.dim), (f"δ {signed(delta)}", palette.delta)])
    about = "solving…" if truth is None else truth.valuation.label
    if truth is not None and not np.isfinite(true):
        about = NO_FINITE_VALUE
    if not world.reachable[state]:
        about += "; this state cannot be reached"
    lines += canvas.wrap([(f"true: {about}", palette.dim)], area.width)
    if name != world.states[state]:
        lines += canvas.wrap([(world.states[state], palette.text)], area.width)
    used = canvas.lines(area, lines)
    rest = area.below(used)
    _draw_history(canvas, rest._replace(height=min(rest.height, 12)), scene, state, true)
    unit = "backup" if view.settings.algorithm.sweeps else "visit"
    return Heading(title, [(count(int(view.visits[state].sum()), unit), palette.dim)])
