"""Is that luck? This run's curve in front of the band that other seeds make."""

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.base.names import count
from tdtui.base.spans import settled_span
from tdtui.learning.settings import Settings
from tdtui.render.answers import Lucky
from tdtui.render.charts.curves import short_names
from tdtui.render.charts.inks import band_colours
from tdtui.render.charts.lineup import Lineup
from tdtui.render.charts.plots import EIGHTHS, Axis, Plot, curve_polyline
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene
from tdtui.render.world.views import NO_FINITE_VALUE
from tdtui.timeline.questions.luck import SEEDS, Luck

_BOTH = 3
"""The bands that cover a place are a bit for each learner: 0 for none, 1 or 2, or this."""


def _shade(palette: Palette, whose: int) -> str:
    """For want of fills. With no colour at all, only the shade tells two bands apart."""
    return (" ░░▒" if palette.coloured else " ░▒▓")[whose]


def _ordinal(n: int) -> str:
    if 11 <= n % 100 <= 13:
        return f"{n}th"
    return str(n) + {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")


def _number(x: float) -> str:
    if not np.isfinite(x):
        return "none"
    return fitted(x, 6, decimals=0 if float(x).is_integer() else 3)


def _swatch(palette: Palette, whose: int) -> Line:
    if fills := band_colours(palette):
        return [("  ", Ink(bg=fills[whose])), (" ", palette.text)]
    return [(f"{_shade(palette, whose) * 2} ", palette.curve(whose - 1))]


def _rank_line(palette: Palette, luck: Luck, learner: int, name: str) -> Line:
    ink, (rank, level), scores = palette.curve(learner), luck.rank(learner), luck.scores(learner)
    line, failed = _swatch(palette, 1 << learner), int(np.isnan(scores).sum())
    if np.isnan(scores[0]):
        about = f": {failed} of {luck.scanned} diverged or ran too long"
        return [*line, (f"{name} has no score", ink), (about, palette.bad)]
    place = f"{'joint ' if level else ''}{_ordinal(rank)} of {luck.scanned}"
    line += [(f"{name} ranks ", ink), (place, ink.strong)]
    line.append((f": {_number(scores[0])}, median {_number(luck.median(learner))}", palette.text))
    return [*line, (f"; {failed} with no score" if failed else "", palette.bad)]


def _wins_line(palette: Palette, luck: Luck, names: list[str]) -> Line:
    wins, line = luck.wins(), [("   Wins: ", palette.text)]
    for learner, name in enumerate(names):
        ink = palette.curve(learner)
        line += [(f"{wins[learner]}", ink.strong), (f" for {name}", ink), ("; ", palette.dim)]
    ties = count(luck.scanned - sum(wins), "tie")
    return [
        *line,
        (f"{ties}   ", palette.dim),
        *_swatch(palette, _BOTH),
        ("both bands", palette.dim),
    ]


def _covered(plot: Plot, x: Floats, band: Floats) -> Bools:
    """For each column, each row, and each eighth of that row from its top."""
    area, (low, high) = plot.area, plot.y_range
    at = np.array([plot.x_at(column) for column in range(area.x, area.right)])
    # An edge may be infinite, where many seeds have failed.
    shares = ((high - band) / (high - low)).clip(-1, 2)
    edges = [np.interp(at, x, share, left=2, right=2) * 8 * area.height for share in shares]
    top, foot = np.floor(np.minimum(*edges))[:, None], np.maximum(*edges)[:, None]
    eighths = np.arange(8 * area.height)
    covered: Bools = (top <= eighths) & (eighths <= foot)
    return covered.reshape(area.width, area.height, 8)


def _draw_bands(plot: Plot, x: Floats, bands: list[Floats]) -> None:
    """Behind what is drawn already. A band's edge is smooth where its cell is free."""
    canvas, palette, area = plot.canvas, plot.canvas.palette, plot.area
    whose = np.sum(
        [_covered(plot, x, band) << learner for learner, band in enumerate(bands)], axis=0
    )
    fills = band_colours(palette)
    for across, down in np.argwhere(whose.any(axis=2)).tolist():
        column, row, eighths = area.x + across, area.y + down, whose[across, down].tolist()
        upper, lower, most = eighths[0], eighths[-1], max(eighths, key=eighths.count)
        if not fills:
            if canvas.is_blank(column, row, 1) and (most := most or max(eighths)):
                canvas.put(column, row, _shade(palette, most), palette.curve(most - 1))
        elif upper != lower and canvas.is_blank(column, row, 1) and not palette.ascii:
            canvas.put(column, row, EIGHTHS[eighths.count(lower)], Ink(fills[lower], fills[upper]))
        else:
            canvas.inks[row][column] = canvas.inks[row][column]._replace(bg=fills[most])


def _draw_chart(canvas: Canvas, area: Rect, luck: Luck, lineup: Lineup) -> None:
    learners = range(len(lineup.curves))
    bands = [luck.band(learner) for learner in learners]
    span = settled_span([*lineup.curves, *(edge for band in bands for edge in band)])
    plotted = np.concatenate(lineup.curves)
    plot = Plot(canvas, area, Axis((0, max(lineup.x[-1], 5))), Axis(span, plotted=plotted))
    polylines = [
        curve_polyline(canvas.palette, i, lineup.x, y) for i, y in enumerate(lineup.curves)
    ]
    plot.draw_together(polylines, marked=len(polylines) > 1)
    plot.mark_clipped(polylines)
    _draw_bands(plot, lineup.x, bands)


def _draw_answer(canvas: Canvas, area: Rect, scene: Scene, lucky: Lucky) -> Heading:
    palette, luck, lineup = canvas.palette, lucky.luck, lucky.lineup
    names = short_names(canvas, scene.names, area.width // 5) if scene.compared else ["This run"]
    lines = [_rank_line(palette, luck, learner, name) for learner, name in enumerate(names)]
    if scene.compared:
        lines.append(_wins_line(palette, luck, names))
    chart = area._replace(height=area.height - len(lines))
    if chart.height >= 2:
        _draw_chart(canvas, chart, luck, lineup)
    canvas.lines(area.below(max(chart.height, 0)), lines)
    unit, window = "block" if scene.settings.in_blocks(scene.world) else "episode", lineup.window
    scored = f"{unit}s {window[0]:,}–{window[-1]:,}" if len(window) > 1 else f"{unit} {window[0]}"
    title = [("Luck  ", palette.text.strong), (lineup.measure.name, palette.text)]
    title.append((f", ranked by {scored}", palette.dim))
    seeds = f"{SEEDS} seeds" if luck.scanned == SEEDS else f"{count(luck.scanned, 'seed')}…"
    aside = f"band: middle 80% of {seeds}" if chart.height >= 2 else "Z has the chart"
    return Heading(title, [(aside, palette.dim)])


def draw_luck(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    lucky, truths = scene.lucky, [truth for truth in scene.truths if truth is not None]
    without = [learner for learner, view in enumerate(scene.views) if not view.episodes]
    if len(without) == len(scene.views):
        canvas.placeholder(area, "Luck shows in whole episodes: e ends one, and f a hundred.")
    elif without:
        name = scene.names[without[0]]
        canvas.placeholder(area, f"Luck shows in whole episodes, and {name} has ended none yet.")
    elif not scene.settings.algorithm.control and any(
        not np.isfinite(truth.v[scene.world.scored]).all() for truth in truths
    ):
        canvas.placeholder(area, f"The truth has {NO_FINITE_VALUE}")
    elif lucky is None or not lucky.scanned:
        canvas.placeholder(area, f"Once the run is paused, it is repeated over {SEEDS} seeds…")
    else:
        return _draw_answer(canvas, area.inset(1), scene, lucky)
    return Heading([("Luck", canvas.palette.text.strong)])


def _unsuited(settings: Settings) -> str:
    sweeps = settings.algorithm.sweeps
    return "Dynamic programming samples nothing, so every seed gives this run." if sweeps else ""


PARTS = Parts((draw_luck,), unsuited=_unsuited)
