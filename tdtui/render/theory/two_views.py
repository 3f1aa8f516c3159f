"""The forward view of TD(λ) beside the backward view."""

import numpy as np

from tdtui.render.canvas import Canvas, Rect
from tdtui.render.charts.plots import level_bar
from tdtui.render.charts.run import placeholder
from tdtui.render.frames import title
from tdtui.render.numbers import count, fitted, value
from tdtui.render.scales import Scale
from tdtui.render.scene import Scene
from tdtui.render.world.grid import window
from tdtui.theory.two_views import ALPHAS, TwoViews, unsuited
from tdtui.worlds.world import World

_COLUMN = 7


def _draw_forward(canvas: Canvas, area: Rect, world: World, views: TwoViews, t: int) -> None:
    palette, blend = canvas.palette, views.blend(t)
    name = world.states[views.episode.state[t]]
    canvas.put(area.x, area.y, f"Forward from {name}, t = {t}", palette.text.strong, area.right)
    canvas.put(
        area.x,
        area.y + 1,
        "   n return  (1−λ)λⁿ⁻¹" if not palette.ascii else "   n return  weight",
        palette.dim,
        area.right,
    )
    last, room = len(blend.weights) - 1, area.height - 4
    listed = last if last <= room else max(room - 1, 0)
    rows = [(str(n + 1), float(blend.returns[n]), float(blend.weights[n])) for n in range(listed)]
    if listed < last:
        weight = float(blend.weights[listed:last].sum())
        mean = (
            float(blend.weights[listed:last] @ blend.returns[listed:last]) / weight
            if weight
            else np.nan
        )
        rows.append((f"{listed + 1}+", mean, weight))
    rows.append(("tail", float(blend.returns[last]), float(blend.weights[last])))
    heaviest = max(weight for _, _, weight in rows)
    for y, (label, amount, weight) in enumerate(rows, area.y + 2):
        shown = "–" if np.isnan(amount) else fitted(amount, 6)
        x = canvas.write(
            area.x,
            y,
            [(label.rjust(4), palette.dim), (f"{shown:>7} {fitted(weight, 4):>5} ", palette.text)],
        )
        canvas.put(
            x,
            y,
            level_bar(weight / heaviest * (area.right - x - 1)),
            palette.curve(1 if label == "tail" else 0),
        )
    total = [("λ-return = Σ = ", palette.dim), (value(views.lambda_returns[t]), palette.accent)]
    canvas.write(area.x, min(area.y + 2 + len(rows), area.bottom - 1), total, area.right)


def _draw_backward(canvas: Canvas, area: Rect, world: World, views: TwoViews, t: int) -> None:
    palette = canvas.palette
    labels = max(len(world.states[state]) for state in views.states) + 1
    strip = Rect(
        area.x + labels, area.y + 2, max(area.width - labels - 4 * _COLUMN, 1), area.height - 3
    )
    width = max(min(strip.width // len(views.traces), 6), 1)
    times = window(len(views.traces), strip.width // width, t)
    current = int(views.states.searchsorted(views.episode.state[t]))
    states = window(len(views.states), max(strip.height, 1), current)
    tall = min(max(strip.height // len(states), 1), 3)
    scale = Scale(0, max(float(views.traces.max()), 1))
    canvas.put(area.x, area.y, "Backward: traces", palette.text.strong, strip.right + 2)
    canvas.put(strip.x + (t - times[0]) * width, area.y + 1, "▼", palette.accent)
    for pair, heading in enumerate(("Δ online", "Δ summed")):
        canvas.put(
            strip.right + 2 * pair * _COLUMN,
            area.y,
            heading.rjust(2 * _COLUMN),
            palette.text.strong,
        )
    canvas.put(strip.right, area.y + 1, "    fwd   back" * 2, palette.dim)
    for place_down, row in enumerate(states):
        top = strip.y + place_down * tall
        y = top + (tall - 1) // 2
        canvas.put(
            area.x,
            y,
            world.states[views.states[row]],
            palette.accent if row == current else palette.dim,
        )
        traces = views.traces[times.start : times.stop, row]
        for place, (trace, level) in enumerate(
            zip(traces.tolist(), scale.levels(traces, palette).tolist(), strict=True)
        ):
            ink = palette.values[level] if trace else palette.tile
            cell = Rect(strip.x + place * width, top, width, tall)
            canvas.fill(cell, ink, " " if palette.coloured else scale.shade(level))
        for column, changes in enumerate(
            (views.forward, views.backward, views.forward_summed, views.backward_summed)
        ):
            text = fitted(float(changes[row]), _COLUMN - 1, plus=True, decimals=4)
            canvas.put(
                strip.right + column * _COLUMN,
                y,
                text.rjust(_COLUMN),
                palette.good if column > 1 else palette.text,
            )
    drift = [("online gap at α", palette.dim)]
    for alpha, gap in list(zip(ALPHAS, views.drift.tolist(), strict=True))[
        :: 1 if area.width > 75 else 2
    ]:
        drift += [
            (f"  {fitted(alpha, 3, decimals=2).rstrip('0').rstrip('.')}: ", palette.dim),
            (fitted(gap, 5, decimals=4), palette.text),
        ]
    canvas.write(area.x, min(strip.y + len(states) * tall + 1, area.bottom - 1), drift, area.right)


def draw_two_views(canvas: Canvas, box: Rect, scene: Scene) -> None:
    palette, area, views, view = canvas.palette, box.inset(2, 1), scene.two_views, scene.view
    if (why := unsuited(view.settings)) or views is None:
        title(canvas, box, "Two views of TD(λ)")
        placeholder(canvas, area, why or "Looking ahead to the episode's end…")
        return
    length = len(views.episode.state)
    t = min(max(view.step - views.first_step - 1, 0), length - 1)
    about = (
        f"the first {count(length, 'step')}"
        if views.shortened
        else f"this episode's {count(length, 'step')}"
    )
    exact = views.settings.trace == "accumulating" and not views.settings.alpha.power
    note = f"{about}; space, b choose t" if exact else "equal only at constant α, accumulating"
    title(canvas, box, "Two views of TD(λ)", [(note, palette.dim)])
    forward = area._replace(width=max(area.width // 3, 26))
    _draw_forward(canvas, forward, scene.world, views, t)
    _draw_backward(
        canvas,
        Rect(forward.right + 2, area.y, area.width - forward.width - 2, area.height),
        scene.world,
        views,
        t,
    )
