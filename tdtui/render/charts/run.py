"""The charts under the grid: recent TD errors, the learning curve, and the inspector."""

from collections.abc import Sequence

import numpy as np

from tdtui.base.spans import returns_span, span_of
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.charts.plots import Plot, curve_trace, episodes_a_point, signed_bars, sparkline
from tdtui.render.frames import title
from tdtui.render.numbers import NEGLIGIBLE, count, fitted, signed, value
from tdtui.render.scales import round_up, without_outliers
from tdtui.render.scene import Scene
from tdtui.render.world.tiles import action_symbol
from tdtui.render.world.views import NO_FINITE_VALUE
from tdtui.timeline.run import RunView


def placeholder(canvas: Canvas, area: Rect, text: str) -> None:
    rows = canvas.wrap([(text, canvas.palette.dim)], area.width - 2)[: area.height]
    for y, row in enumerate(rows, area.y + (area.height - len(rows)) // 2):
        canvas.write(area.x + (area.width - canvas.measure(row)) // 2, y, row, area.right)


def draw_deltas(canvas: Canvas, box: Rect, scene: Scene) -> None:
    palette, area = canvas.palette, box.inset(1, 1)
    deltas = scene.view.deltas[-area.width :]
    online = not scene.view.settings.algorithm.waits
    name = "TD error δ" if online else "Error G − estimate"
    heading: str | Line = name
    if scene.compared:
        whose = scene.names[scene.display.learner]
        heading = [
            (f"{whose}: ", palette.curve(scene.display.learner).strong),
            ("δ" if online else "error", palette.text.strong),
        ]
    title(
        canvas, box, heading, [(f"last {signed(deltas[-1])}", palette.dim)] if len(deltas) else None
    )
    if not len(deltas):
        placeholder(canvas, area, "A bar for each update")
        return
    signed_bars(
        canvas,
        area,
        deltas,
        round_up(without_outliers(np.abs(deltas[np.abs(deltas) > NEGLIGIBLE]))[1]),
    )


def draw_curves(
    canvas: Canvas,
    box: Rect,
    views: list[RunView],
    start: float = np.nan,
    names: Sequence[str] = (),
) -> None:
    """`start` is the RMS error before any learning."""
    palette, area, first = canvas.palette, box.inset(1, 1), views[0]
    control = first.settings.algorithm.control
    unit = "100 steps" if first.settings.in_blocks(first.world) else "episode"
    longest = max(view.episodes for view in views)
    points, size = [], episodes_a_point(longest, area.width)
    latest: Line = []
    for index, view in enumerate(views):
        column = 1 if control else 2
        if view.episodes:
            latest.append(
                (
                    f" {names[index] + ': ' if names else ''}{fitted(float(view.latest[-1, column]), 6)}",
                    palette.curve(index),
                )
            )
        x, y = view.curve.means(size)[:, [0, column]].T
        points.append((x, y) if control or np.isnan(start) else (np.r_[0, x], np.r_[start, y]))
    name = f"{'Return' if control else 'RMS error'} by {unit}"
    title(
        canvas,
        box,
        name + f", mean of {size:,}" * (size > 1),
        [("last", palette.dim), *latest] if latest else None,
    )
    heights = np.concatenate([y for _, y in points])
    if not latest:
        placeholder(canvas, area, f"A point for each {unit}")
    elif not np.isfinite(heights).any():
        diverged = any(view.diverged for view in views)
        placeholder(canvas, area, "Diverged" if diverged else f"The truth has {NO_FINITE_VALUE}")
    else:
        span = returns_span(heights) if control else (0, span_of(heights)[1])
        plot = Plot(
            canvas, area._replace(width=area.width - 1), (0, round_up(max(longest, 5))), span
        )
        for index, (x, y) in enumerate(points):
            plot.draw(curve_trace(palette, index, x, y), marked=len(views) > 1)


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
