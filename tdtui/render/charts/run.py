"""The inspector of a state, and the text that stands in for an empty chart."""

import numpy as np

from tdtui.base.spans import span_of
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.charts.plots import Plot, curve_trace, sparkline
from tdtui.render.frames import title
from tdtui.render.numbers import count, fitted, signed, value
from tdtui.render.scales import round_up
from tdtui.render.scene import Scene
from tdtui.render.world.tiles import action_symbol
from tdtui.render.world.views import NO_FINITE_VALUE


def placeholder(canvas: Canvas, area: Rect, text: str) -> None:
    rows = canvas.wrap([(text, canvas.palette.dim)], area.width - 2)[: area.height]
    for y, row in enumerate(rows, area.y + (area.height - len(rows)) // 2):
        canvas.write(area.x + (area.width - canvas.measure(row)) // 2, y, row, area.right)


def _action_lines(canvas: Canvas, area: Rect, scene: Scene, state: int) -> list[Line]:
    palette, view, world = canvas.palette, scene.view, scene.world
    actions = np.flatnonzero(world.allowed[state]).tolist()
    width = min((area.width - 7) // len(actions), 10)
    learned = view.table[state]

    def row(label: str, cells: list[str], best: bool = False) -> Line:
        strong = [best and learned[action] == learned.max() for action in actions]
        texts = zip(cells, strong, strict=True)
        return [
            (label.ljust(7), palette.dim),
            *(
                (c[: width - 1].rjust(width), palette.accent if s else palette.text)
                for c, s in texts
            ),
        ]

    names = [
        world.actions[a]
        if width > 6 and "-" not in world.actions[a]
        else action_symbol(world.actions[a])
        for a in actions
    ]
    lines = [row("", names), row("Q", [fitted(learned[a], width - 1) for a in actions], best=True)]
    if scene.truth is not None:
        true = [scene.truth.q[state, action] for action in actions]
        lines.append(row("true", [fitted(q, width - 1) if np.isfinite(q) else "–" for q in true]))
    return [
        *lines,
        row(
            "visits", [fitted(float(view.visits[state, a]), width - 1, decimals=0) for a in actions]
        ),
    ]


def draw_inspector(canvas: Canvas, box: Rect, scene: Scene, state: int) -> None:
    palette, view, world, area = canvas.palette, scene.view, scene.world, box.inset(2, 1)
    kind, visits = world.layout.kinds[state], int(view.visits[state].sum())
    name = world.states[state] + f", {kind}" * (kind != "floor")
    if not world.active[state]:
        title(canvas, box, [(name, palette.accent)])
        why = (
            "A terminal state is worth 0, and is never updated."
            if kind in ("goal", "hole")
            else "The agent never stands here."
        )
        placeholder(canvas, area, why)
        return
    delta = view.last_delta[state]
    aside = count(visits, "visit") + ("" if np.isnan(delta) else f", last δ {signed(delta)}")
    title(canvas, box, [(name, palette.accent)], [(aside, palette.dim)])
    learned, truth = float(view.values[state]), scene.truth
    true = np.nan if truth is None else float(truth.shown[state])
    about_truth = (
        "solving…"
        if truth is None
        else truth.question.label
        if np.isfinite(true)
        else NO_FINITE_VALUE
    )
    if view.settings.algorithm.control:
        lines = _action_lines(canvas, area, scene, state)
    else:
        lines = [[("V ", palette.dim), (value(learned), palette.accent)]]
        if np.isfinite(true):
            lines[0] += [("   true ", palette.dim), (value(true), palette.text)]
            lines[0] += [
                ("   error ", palette.dim),
                (signed(learned - true), palette.text),
            ]
    if not world.reachable[state]:
        about_truth += "; this state cannot be reached"
    lines += canvas.wrap([(f"Truth: {about_truth}", palette.dim)], area.width)
    steps, values = np.r_[view.history[:, 0], view.step], np.r_[view.history[:, 2 + state], learned]
    if area.height - len(lines) >= 4:
        plot = Plot(
            canvas,
            area.below(canvas.lines(area, lines)),
            (0, round_up(max(view.step, 10))),
            span_of(values),
        )
        plot.draw(curve_trace(palette, scene.display.learner, steps, values))
        return
    times = np.linspace(0, view.step, min(area.width - 8, view.step + 1))
    spark = sparkline(values[steps.searchsorted(times, "right") - 1])
    lines.insert(
        min(area.height, len(lines)) - (area.height <= len(lines)),
        [("history ", palette.dim), (spark, palette.curve(0))],
    )
    canvas.lines(area, lines)
