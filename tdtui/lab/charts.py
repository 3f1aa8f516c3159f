"""A chart as data. The terminal, the lab screen and the exports all draw the same one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.spans import returns_span, settled_span, span_of
from tdtui.lab.results import SweepRow
from tdtui.lab.sweep import Sweep
from tdtui.learning.initial import start_values
from tdtui.learning.paths import Path
from tdtui.learning.reference import error_of, reference
from tdtui.learning.settings import SETTINGS, Settings, summary
from tdtui.worlds.world import World

_FAR = 5
"""Times the range that the other curves need. A curve beyond it would flatten them all."""


@dataclass(frozen=True, eq=False)
class ChartCurve:
    label: str
    x: Floats
    y: Floats
    """NaN where a setting has no result."""
    stderr: Floats
    rows: Sequence[SweepRow] = ()
    """The row behind each point, or one row behind all of them; none for a reference line."""
    panel: str = ""
    colour: int = 0
    """Which of the colours that tell things apart it has, unless it has a `shade`."""
    shade: float | None = None
    """Its place from 0 to 1 on a ramp, if the curves differ in one ordered setting."""

    @cached_property
    def has_line(self) -> bool:
        return not np.isnan(self.y).all()

    def row_at(self, point: int) -> SweepRow | None:
        return self.rows[min(point, len(self.rows) - 1)] if self.rows else None


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    curves: list[ChartCurve]
    y_range: tuple[float, float]
    caption: str
    """The settings and the seed."""
    world: World
    x_names: Sequence[str] = ()
    """Names for x = 1, 2, 3 …"""
    log_x: bool = False
    paths: list[tuple[str, Path]] = field(default_factory=list)

    @property
    def panels(self) -> dict[str, list[ChartCurve]]:
        names = dict.fromkeys(curve.panel for curve in self.curves)
        return {name: [curve for curve in self.curves if curve.panel == name] for name in names}

    @property
    def rows(self) -> list[SweepRow]:
        return [row for curve in self.curves for row in curve.rows]


def label_of(settings: Settings, keys: Sequence[str]) -> str:
    parts = [
        settings.algo if key == "algo" else f"{SETTINGS[key].symbol} {settings.text(key)}"
        for key in keys
        if settings.applies(key)
    ]
    return ", ".join(parts) or settings.algo


def caption_of(sweep: Sweep, rows: list[SweepRow]) -> str:
    runs = max(row.runs for row in rows)
    # The rows of one algorithm differ only in what varies.
    kinds = {each.algo: each for each in sweep.settings}.values()
    settings = (summary(each, without=tuple(sweep.varied)).split("  ") for each in kinds)
    fixed = sorted(
        dict.fromkeys(part for parts in settings for part in parts), key=lambda p: "seed" in p
    )
    return "  ".join([sweep.world.name, "1 run" if runs == 1 else f"{runs:,} runs", *fixed])


def _error_span(sweep: Sweep, values: Floats) -> tuple[float, float]:
    """An error above that of learning nothing is on its way to diverging, and leaves the chart."""
    world = sweep.world
    untrained = [
        error_of(start_values(s.init, world.allowed), world, reference(world, s).v)
        for s in sweep.settings
    ]
    low, high = span_of(values)
    return low, min(high, max(span_of(np.array(untrained))[1], 2 * low))


def _y_range(sweep: Sweep, curves: list[ChartCurve]) -> tuple[float, float]:
    """Without the extremes, but wide enough for any curve that would have no line left."""
    values = np.concatenate([curve.y for curve in curves])
    if sweep.measure == "steps":
        return span_of(values)
    low, high = returns_span(values) if sweep.control else _error_span(sweep, values)
    reach = _FAR * max(abs(low), abs(high))
    held = [np.array([low, high])]
    for curve in curves:
        if np.count_nonzero((curve.y >= low) & (curve.y <= high)) < 2:
            held.append(curve.y[np.abs(curve.y) <= reach])
    return span_of(np.concatenate(held))


def _coloured(curves: list[ChartCurve], keys: Sequence[str]) -> list[ChartCurve]:
    """By algorithm, or else along a ramp for one ordered setting. `keys` tell the curves apart."""
    settings = [curve.rows[0].settings for curve in curves]
    if "algo" in keys:
        algorithms = list(dict.fromkeys(each.algo for each in settings))
        return [
            replace(curve, colour=algorithms.index(each.algo))
            for curve, each in zip(curves, settings, strict=True)
        ]
    numbers = [_number(each, keys[0]) for each in settings] if len(keys) == 1 else []
    ordered = sorted({number for number in numbers if number is not None})
    if len(ordered) >= 3 and None not in numbers:
        return [
            replace(curve, shade=ordered.index(number or 0) / (len(ordered) - 1))
            for curve, number in zip(curves, numbers, strict=True)
        ]
    labels = list(dict.fromkeys(curve.label for curve in curves))
    return [replace(curve, colour=labels.index(curve.label)) for curve in curves]


def by_episode(sweep: Sweep, rows: list[SweepRow], title: str = "") -> Chart:
    x = np.arange(1.0, sweep.columns + 1)
    curves = [
        ChartCurve(label_of(row.settings, sweep.varied), x, row.curve, row.curve_stderr, [row])
        for row in rows
    ]
    units = dict.fromkeys(settings.unit(sweep.world) for settings in sweep.settings)
    unit = " or ".join(units).replace("block", "block of 100 steps")
    return Chart(
        title
        or f"{sweep.score_name[0].upper()}{sweep.score_name[1:]} by {'sweep' if unit == 'sweep' else 'episode'}",
        unit,
        sweep.score_name,
        _coloured(curves, sweep.varied),
        settled_span([curve.y for curve in curves]) if sweep.control else _y_range(sweep, curves),
        caption_of(sweep, rows),
        sweep.world,
    )


def _number(settings: Settings, key: str) -> float | None:
    value = settings.plain(key)
    return value if isinstance(value, int | float) else None


def by_setting(sweep: Sweep, rows: list[SweepRow], key: str, title: str = "") -> Chart:
    """Each row's mean against one setting. A row without that setting is a level line."""
    others = [other for other in sweep.varied if other != key]
    algorithms = {row.settings.algo for row in rows}
    split = len(algorithms) == 2 and len({label_of(row.settings, others) for row in rows}) > 10
    groups: dict[tuple[str, str], list[tuple[float, SweepRow]]] = {}
    xs = [x for row in rows if (x := _number(row.settings, key)) is not None]
    if not xs:
        return by_episode(sweep, rows, title)
    for row in rows:
        x = _number(row.settings, key)
        keys = [k for k in (others if x is not None else sweep.varied) if not split or k != "algo"]
        panel = row.settings.algo if split else ""
        group = groups.setdefault((panel, label_of(row.settings, keys)), [])
        group += [(at, row) for at in ((min(xs), max(xs)) if x is None else (x,))]
    curves = []
    for (panel, label), points in groups.items():
        points.sort(key=lambda point: point[0])
        x_axis, mean, stderr = np.array([(x, row.mean, row.stderr) for x, row in points]).T
        curves.append(ChartCurve(label, x_axis, mean, stderr, [row for _, row in points], panel))
    symbol = SETTINGS[key].symbol
    return Chart(
        title or f"Mean {sweep.score_name} against {symbol}",
        symbol,
        f"{sweep.score_name}, mean of {sweep.episodes:,} episodes",
        _coloured(curves, [other for other in others if not split or other != "algo"]),
        _y_range(sweep, curves),
        caption_of(sweep, rows),
        sweep.world,
        log_x=min(xs) > 0 and max(xs) >= 64 * min(xs) and (key == "n" or len(set(xs)) < 10),
    )


def sweep_chart(sweep: Sweep, rows: list[SweepRow]) -> Chart:
    """Against the first setting that has three values or more; otherwise, by episode."""
    for key in sweep.varied:
        if len({_number(row.settings, key) for row in rows} - {None}) >= 3:
            return by_setting(sweep, rows, key)
    return by_episode(sweep, rows)
