"""Bias and variance: a histogram of each kind of target on one axis, beside its exact moments."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.base.background import Background
from tdtui.learning.settings import Settings
from tdtui.render.charts.plots import rising_bar
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.numbers import fitted, tick, value
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.scales import rounded_out
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene, inspected_state
from tdtui.theory.bias_variance import EPISODES, Moments, SampledTargets, sample_targets, unsuited
from tdtui.timeline.timeline import Timeline

_LABELS, _COLUMN = 12, 8


class _Axis(NamedTuple):
    low: float
    high: float
    area: Rect

    def columns(self, values: Floats) -> Ints:
        share = np.clip(np.nan_to_num((values - self.low) / (self.high - self.low)), 0, 1)
        return np.rint(share * (self.area.width - 1)).astype(int)

    def x(self, number: float) -> int:
        return self.area.x + int(self.columns(np.array(number)))


def _range_of(sampled: SampledTargets) -> tuple[float, float]:
    drawn = [np.array([sampled.true])]
    for name, (mean, sd) in sampled.moments.items():
        whisker = np.array([mean - sd, mean + sd])
        drawn.append(whisker if sampled.unfinished[name] else sampled.targets[name])
    every = np.concatenate(drawn)
    every = every[np.abs(every) < 1e299]
    if not len(every):
        return 0, 1
    return rounded_out(float(every.min()), float(every.max()), parts=8)[:2]


def _draw_histogram(canvas: Canvas, axis: _Axis, foot: int, height: int, samples: Floats) -> None:
    counts, ink = np.bincount(axis.columns(samples)), canvas.palette.accent.plain
    for column in counts.nonzero()[0].tolist():
        rows = max(counts[column] / counts.max() * (height - 0.25), 0.25)
        for row in range(int(np.ceil(rows - 1 / 16))):
            canvas.put(axis.area.x + column, foot - row, rising_bar(rows - row), ink)


def _draw_whisker(canvas: Canvas, axis: _Axis, foot: int, moments: Moments) -> None:
    """In place of a histogram: samples that were cut short would show a bias that is not there."""
    palette, area = canvas.palette, axis.area
    if not np.isfinite(moments).all():
        canvas.centre(area, foot, "no finite value", palette.dim)
        return
    left, right = axis.x(moments.mean - moments.sd), axis.x(moments.mean + moments.sd)
    ink, middle = palette.accent.plain, axis.x(moments.mean)
    canvas.fill(Rect(left, foot, right - left + 1, 1), ink, "─")
    for x, mark in ((left, "├"), (right, "┤"), (middle, "●")):
        canvas.put(x, foot, mark, ink)
    if right - middle > 6:
        canvas.put((middle + right) // 2 - 1, foot, "± sd", palette.dim)


def _numbers(palette: Palette, moments: Moments, true: float, named: bool) -> Line:
    """With `named` there is no row of headings, and the names take the mean's place."""

    def cell(number: float, plus: bool = False) -> str:
        return fitted(number, _COLUMN - 1, plus) if np.isfinite(number) else "–"

    bias = moments.mean - true
    if abs(bias) <= 1e-10 * max(abs(true), 1):
        bias = 0
    shown_bias = cell(bias, plus=True).rjust(_COLUMN), palette.of_sign(bias)
    sd = cell(moments.sd).rjust(_COLUMN), palette.text
    if named:
        return [(" bias", palette.dim), shown_bias, (" sd", palette.dim), sd]
    return [(cell(moments.mean).rjust(_COLUMN), palette.text), shown_bias, sd]


def _caveats(sampled: SampledTargets, settings: Settings) -> list[str]:
    caveats = []
    if most := max(sampled.unfinished.values()):
        caveats.append(f"{most} of {EPISODES} episodes are too long to sample")
    if settings.max_steps:
        caveats.append("for episodes that max-steps does not cut off")
    if settings.applies("epsilon") and settings.epsilon.decays:
        caveats.append(f"for the policy once ε has decayed to {settings.epsilon.limit:g}")
    return caveats


def _draw_headings(canvas: Canvas, area: Rect, axis: _Axis, sampled: SampledTargets) -> None:
    palette, plot = canvas.palette, axis.area
    start = [("from ", palette.dim), (sampled.name, palette.state)]
    canvas.write(area.x, area.y, start, plot.x - 1)
    if np.isfinite(sampled.true):
        label = f"true {value(sampled.true)}"
        x = min(axis.x(sampled.true) - len(label) // 2, plot.right - len(label))
        canvas.put(max(x, plot.x), area.y, label, palette.text.strong)
    heads = "".join(head.rjust(_COLUMN) for head in ("mean", "bias", "sd"))
    canvas.put(plot.right, area.y, heads, palette.dim)


def _draw_axis(canvas: Canvas, area: Rect, axis: _Axis) -> None:
    plot, dim, high = axis.area, canvas.palette.dim, tick(axis.high)
    canvas.put(area.x, plot.bottom, f"{EPISODES} samples", dim)
    canvas.put(plot.x, plot.bottom, tick(axis.low), dim)
    canvas.put(plot.right - len(high), plot.bottom, high, dim)
    canvas.put(plot.right, plot.bottom, "exact, from the model".rjust(3 * _COLUMN), dim)


def draw_bias_variance(
    canvas: Canvas, area: Rect, scene: Scene, sampled: SampledTargets | None
) -> Heading:
    palette, area, diverged = canvas.palette, area.inset(1), scene.view.diverged
    title = [("Bias and variance", palette.text.strong), *scene.whose(palette)]
    if diverged or sampled is None:
        canvas.placeholder(area, "The values have diverged." if diverged else "Sampling episodes…")
        return Heading(title)
    kinds, caveats = len(sampled.targets), _caveats(sampled, scene.view.settings)
    headed, ruled = area.height > kinds, area.height > kinds + 1
    height = max((area.height - 2) // kinds, 1)
    top = area.y + 1 if headed else area.y
    plot = Rect(area.x + _LABELS, top, area.width - _LABELS - 3 * _COLUMN, height * kinds)
    axis, below = _Axis(*_range_of(sampled), plot), area.below(plot.height + 2)
    aside = f"targets from {sampled.name}"
    if caveats and below.height <= 0:
        aside = caveats[0]
    elif headed:
        aside = "arrows choose the state"
    if headed:
        _draw_headings(canvas, area, axis, sampled)
    if ruled:
        _draw_axis(canvas, area, axis)
    canvas.lines(below, [[(f"{text[0].upper()}{text[1:]}.", palette.dim)] for text in caveats])
    for index, (name, moments) in enumerate(sampled.moments.items()):
        foot = plot.y + (index + 1) * height - 1
        if not sampled.unfinished[name]:
            canvas.fill(Rect(plot.x, foot, plot.width, 1), palette.line, "▁")
        if np.isfinite(sampled.true):
            canvas.fill(Rect(axis.x(sampled.true), foot - height + 1, 1, height), palette.text, "┊")
        if sampled.unfinished[name]:
            _draw_whisker(canvas, axis, foot, moments)
        else:
            _draw_histogram(canvas, axis, foot, height, sampled.targets[name])
        canvas.put(area.x, foot, name, palette.text.strong, plot.x)
        canvas.write(plot.right, foot, _numbers(palette, moments, sampled.true, named=not headed))
    return Heading(title, [(aside, palette.dim)])


def _targets(scene: Scene, _: Timeline, background: Background) -> SampledTargets | None:
    view, state = scene.view, inspected_state(scene.world, scene.display)
    work = partial(sample_targets, view.world, view.settings, view.values, state)
    inputs = view.world, view.settings, state, view.values.tobytes()
    return background.get("targets", inputs, lambda: work, stale=True)


PARTS = Parts((draw_bias_variance,), _targets, unsuited)
