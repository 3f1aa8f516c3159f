"""Bias and variance: a histogram of each kind of target, on one axis."""

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.render.canvas import Canvas, Rect
from tdtui.render.charts.plots import rising_bar
from tdtui.render.charts.run import placeholder
from tdtui.render.frames import title
from tdtui.render.numbers import fitted, tick, value
from tdtui.render.scales import rounded_out
from tdtui.render.scene import Scene
from tdtui.theory.spread import EPISODES, HORIZON, unsuited

_LABELS, _COLUMN = 12, 8


def draw_spread(canvas: Canvas, box: Rect, scene: Scene) -> None:
    palette, area, spread = canvas.palette, box.inset(2, 1), scene.spread
    why = unsuited(scene.view.settings) or "The values have diverged." * scene.view.diverged
    if why or spread is None or scene.truth is None:
        title(canvas, box, "Bias and variance")
        placeholder(canvas, area, why or "Sampling episodes…")
        return
    true = float(scene.truth.v[spread.state])
    about = f"{EPISODES} episodes from {scene.world.states[spread.state]}"
    about += (
        f"; {spread.unfinished} bootstrap at step {HORIZON:,}"
        if spread.unfinished
        else "; arrows choose the state"
    )
    title(canvas, box, "Bias and variance", [(about, palette.dim)])
    every = np.concatenate([*spread.targets.values(), [true]])
    every = np.r_[every[np.abs(every) < 1e299], true if np.isfinite(true) else 0]
    low, high, _ = rounded_out(float(every.min()), float(every.max()), parts=8)
    height = max((area.height - 2) // len(spread.targets), 1)
    plot = Rect(
        area.x + _LABELS,
        area.y + 1,
        area.width - _LABELS - 3 * _COLUMN,
        height * len(spread.targets),
    )

    def columns(values: Floats) -> Ints:
        return np.rint(
            np.clip(np.nan_to_num((values - low) / (high - low)), 0, 1) * (plot.width - 1)
        ).astype(int)

    marker = plot.x + int(columns(np.array(true)))
    if np.isfinite(true):
        label = f"true {value(true)}"
        canvas.put(
            max(min(marker - len(label) // 2, plot.right - len(label)), area.x),
            area.y,
            label,
            palette.text.strong,
        )
        canvas.fill(Rect(marker, plot.y, 1, plot.height + 1), palette.text, "┊")
    canvas.put(
        plot.right, area.y, "".join(h.rjust(_COLUMN) for h in ("mean", "bias", "sd")), palette.dim
    )
    for index, (name, targets) in enumerate(spread.targets.items()):
        foot, ink = plot.y + (index + 1) * height - 1, palette.curve(index)
        counts = np.bincount(columns(targets), minlength=plot.width)
        canvas.fill(Rect(plot.x, foot, plot.width, 1), palette.line, "▁")
        for column in counts.nonzero()[0].tolist():
            rows = max(counts[column] / counts.max() * (height - 0.25), 0.25)
            for row in range(int(np.ceil(rows - 1 / 16))):
                canvas.put(plot.x + column, foot - row, rising_bar(rows - row), ink)
        canvas.put(area.x, foot, name, ink.strong, plot.x)
        numbers = (
            (targets.mean(), False),
            (targets.mean() - true, True),
            (targets.std(ddof=1), False),
        )
        cells = (
            fitted(float(x), _COLUMN - 1, plus) if np.isfinite(x) else "–" for x, plus in numbers
        )
        canvas.put(plot.right, foot, "".join(cell.rjust(_COLUMN) for cell in cells), palette.text)
    canvas.put(plot.x, plot.bottom, tick(low), palette.dim)
    canvas.put(plot.right - len(tick(high)), plot.bottom, tick(high), palette.dim)
