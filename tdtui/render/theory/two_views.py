"""The forward view of TD(λ) beside the backward view."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.background import Background
from tdtui.base.names import count
from tdtui.render.charts.plots import level_bar
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.numbers import fitted, value
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene
from tdtui.render.world.board import window
from tdtui.theory.two_views import ALPHAS, Blend, TwoViews, look_ahead, stands_alone, unsuited
from tdtui.timeline.episodes import episode_start
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.world import World

_COLUMN = 7
_ROOMY = 6
"""Rows. With fewer, the line of headings and the line of gaps give way to the numbers."""


class _WeightedReturn(NamedTuple):
    label: str
    amount: float
    weight: float


def _blend_rows(blend: Blend, room: int) -> list[_WeightedReturn]:
    """Returns that find no row of their own share one, with their weighted mean."""
    last = len(blend.weights) - 1
    listed = last if last < room else max(room - 2, 0)
    rows = [_WeightedReturn(str(n + 1), blend.returns[n], blend.weights[n]) for n in range(listed)]
    if listed < last:
        weights = blend.weights[listed:last]
        mean = weights @ blend.returns[listed:last] / weights.sum() if weights.any() else np.nan
        rows.append(_WeightedReturn(f"{listed + 1}–{last}", float(mean), weights.sum()))
    return [*rows, _WeightedReturn("tail", blend.returns[last], blend.weights[last])]


def _draw_forward(canvas: Canvas, area: Rect, world: World, views: TwoViews, t: int) -> None:
    palette, name = canvas.palette, world.states[views.episode.state[t]]
    heading = [("Forward from ", palette.text.strong), (name, palette.state)]
    if canvas.measure(heading) + len(f", t = {t}") <= area.width:
        heading.append((f", t = {t}", palette.text.strong))
    canvas.write(area.x, area.y, heading, area.right)
    body = area.below(2 if area.height >= _ROOMY else 1)
    rows = _blend_rows(views.blend(t), body.height - 1)
    labels = max(len(row.label) for row in rows)
    if area.height >= _ROOMY:
        weight = "weight" if palette.ascii else "(1−λ)λⁿ⁻¹"
        heads = f"{'n':>{labels}} return  {weight}"
        canvas.put(area.x, area.y + 1, heads, palette.dim, area.right)
    heaviest, ink = max(row.weight for row in rows), palette.as_text(palette.tail[-1])
    for y, row in enumerate(rows, body.y):
        shown = "–" if np.isnan(row.amount) else fitted(float(row.amount), 6)
        numbers = f"{shown:>7} {fitted(float(row.weight), 4):>5} "
        x = canvas.write(
            area.x, y, [(row.label.rjust(labels), palette.dim), (numbers, palette.text)]
        )
        canvas.put(x, y, level_bar(row.weight / heaviest * (area.right - x)), ink, area.right)
    total = [("λ-return = ", palette.dim), (value(views.lambda_returns[t]), palette.accent)]
    canvas.write(area.x, body.y + len(rows), total, area.right)


def _draw_traces(canvas: Canvas, strip: Rect, width: int, traces: Floats, most: float) -> None:
    """One state's trace, a cell for each step."""
    palette = canvas.palette
    shares = np.clip(traces / most, 0, 1).tolist()
    for place, share in enumerate(shares):
        cell = strip._replace(x=strip.x + place * width, width=width)
        if not share:
            canvas.fill(cell, palette.tile)
        elif palette.coloured and palette.depth != "16":
            canvas.fill(cell, palette.tail[round(share * (len(palette.tail) - 1))])
        else:
            canvas.fill(cell, palette.as_text(palette.tail[-1]), "░▒▓█"[round(share * 3)])


def _gaps(canvas: Canvas, views: TwoViews, width: int) -> Line:
    """How far apart the two online views end, at as many step sizes as fit."""
    palette, pairs = canvas.palette, list(zip(ALPHAS, views.drift.tolist(), strict=True))
    for every in (1, 2, 4):
        line = [("online gap at α", palette.dim)]
        for alpha, gap in pairs[::every]:
            shown = fitted(gap, 5, decimals=4) if np.isfinite(gap) else "∞"
            line += [(f"  {alpha:g}: ".replace(" 0.", " ."), palette.dim), (shown, palette.text)]
        if canvas.measure(line) <= width:
            return line
    return []


def _draw_backward(canvas: Canvas, area: Rect, world: World, views: TwoViews, t: int) -> None:
    palette = canvas.palette
    labels = min(max(canvas.measure(world.states[state]) for state in views.states), 12) + 1
    pairs = {
        "Δ online": (views.forward, views.backward),
        "Δ summed": (views.forward_summed, views.backward_summed),
    }
    if area.width - labels - 4 * _COLUMN < 10:
        del pairs["Δ online"]
    gaps = _gaps(canvas, views, area.width) if area.height >= _ROOMY else []
    strip = Rect(
        area.x + labels,
        area.y + 2,
        max(area.width - labels - 2 * len(pairs) * _COLUMN, 1),
        area.height - (3 if gaps else 2),
    )
    width = max(min(strip.width // len(views.traces), 6), 1)
    times = window(len(views.traces), strip.width // width, t)
    current = int(views.states.searchsorted(views.episode.state[t]))
    states = window(len(views.states), max(strip.height, 1), current)
    tall = min(max(strip.height // len(states), 1), 3)
    most = max(float(views.traces.max()), 1)
    canvas.put(area.x, area.y, "Backward: traces", palette.text.strong, strip.right + 5)
    canvas.put(strip.x + (t - times[0]) * width, area.y + 1, "▼", palette.state)
    for place, heading in enumerate(pairs):
        right = strip.right + 2 * (place + 1) * _COLUMN
        canvas.put(right - canvas.measure(heading), area.y, heading, palette.text.strong)
        canvas.put(right - 2 * _COLUMN, area.y + 1, "    fwd   back", palette.dim)
    for place, row in enumerate(states):
        band = strip._replace(y=strip.y + place * tall, height=tall)
        y, name = band.y + (tall - 1) // 2, world.states[views.states[row]]
        canvas.put(area.x, y, name, palette.state if row == current else palette.dim, strip.x - 1)
        _draw_traces(canvas, band, width, views.traces[times.start : times.stop, row], most)
        for column, changes in enumerate(chain.from_iterable(pairs.values())):
            change = float(changes[row])
            text = fitted(change, _COLUMN - 1, plus=True, decimals=4)
            ink = palette.of_sign(change)
            canvas.put(strip.right + column * _COLUMN, y, text.rjust(_COLUMN), ink)
    canvas.write(area.x, min(strip.y + len(states) * tall + 1, area.bottom - 1), gaps, area.right)


def _aside(views: TwoViews, width: int) -> str:
    if views.settings.trace != "accumulating":
        return "replacing: Δ summed may differ"
    if views.settings.alpha.power:
        return "α varies: Δ summed may differ"
    steps = count(len(views.episode.state), "step")
    about = f"cut after {steps}" if views.shortened else f"this episode's {steps}"
    return f"{about}; space, b choose t" if width >= 76 else about


def draw_two_views(canvas: Canvas, area: Rect, scene: Scene, views: TwoViews | None) -> Heading:
    palette, area, view = canvas.palette, area.inset(1), scene.view
    title = [("Two views of TD(λ)", palette.text.strong), *scene.whose(palette)]
    if views is None:
        canvas.placeholder(area, "Looking ahead to the episode's end…")
        return Heading(title)
    t = min(max(view.step - views.first_step - 1, 0), len(views.episode.state) - 1)
    forward = area._replace(width=max(area.width // 3, 26 if area.width >= 70 else 23))
    backward = Rect(forward.right + 2, area.y, area.width - forward.width - 2, area.height)
    _draw_forward(canvas, forward, scene.world, views, t)
    _draw_backward(canvas, backward, scene.world, views, t)
    return Heading(title, [(_aside(views, area.width + 4), palette.dim)])


def _both_views(scene: Scene, timeline: Timeline, background: Background) -> TwoViews | None:
    learner, settings = scene.display.learner, scene.settings
    start = episode_start(timeline, learner)

    def prepare() -> Callable[[], TwoViews]:
        saved = timeline.checkpoints
        checkpoint = saved.before(start + 1, lambda step: stands_alone(saved[step]))
        known = {checkpoint: saved[checkpoint]}
        return partial(look_ahead, timeline.script.copy(), known, start, learner, settings)

    return background.get("two-views", (timeline.version, start, learner, settings), prepare)


PARTS = Parts((draw_two_views,), _both_views, unsuited)
