"""A chart as data. The terminal, the lab screen and the exports all draw the same one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.spans import returns_span, span_of
from tdtui.lab.results import Row
from tdtui.lab.sweep import Sweep
from tdtui.learning.paths import Path
from tdtui.learning.reference import reference
from tdtui.learning.settings import SETTINGS, Settings, summary
from tdtui.worlds.world import World


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    x: Floats
    y: Floats
    """NaN where a setting has no result."""
    stderr: Floats
    rows: Sequence[Row] = ()
    """The row behind each point, or one row behind all of them; none for a reference line."""
    panel: str = ""

    def row_at(self, point: int) -> Row | None:
        return self.rows[min(point, len(self.rows) - 1)] if self.rows else None


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    y_range: tuple[float, float]
    caption: str
    """The settings and the seed."""
    world: World
    x_names: Sequence[str] = ()
    """Names for x = 1, 2, 3 …"""
    log_x: bool = False
    paths: list[tuple[str, Path]] = field(default_factory=list)

    @property
    def panels(self) -> dict[str, list[Curve]]:
        names = dict.fromkeys(curve.panel for curve in self.curves)
        return {name: [curve for curve in self.curves if curve.panel == name] for name in names}

    @property
    def rows(self) -> list[Row]:
        return [row for curve in self.curves for row in curve.rows]


def label_of(settings: Settings, keys: Sequence[str]) -> str:
    parts = [
        settings.algo if key == "algo" else f"{SETTINGS[key].symbol} {settings.text(key)}"
        for key in keys
        if settings.applies(key)
    ]
    return ", ".join(parts) or settings.algo


def caption_of(sweep: Sweep, rows: list[Row]) -> str:
    runs = max(row.runs for row in rows)
    settings = (summary(s, without=tuple(sweep.varied)).split("  ") for s in sweep.settings)
    fixed = sorted(
        dict.fromkeys(part for parts in settings for part in parts), key=lambda p: "seed" in p
    )
    return "  ".join([sweep.world.name, f"{runs:,} run{'s' * (runs != 1)}", *fixed])


def _y_range(sweep: Sweep, curves: list[Curve]) -> tuple[float, float]:
    values = np.concatenate([curve.y for curve in curves])
    if sweep.control:
        return returns_span(values)
    # An error above that of learning nothing is on its way to diverging, and leaves the chart.
    untrained = [
        np.sqrt(np.mean((reference(sweep.world, s).v[sweep.world.scored] - s.init) ** 2))
        for s in sweep.settings
    ]
    low, high = span_of(values)
    return low, min(high, max(span_of(np.array(untrained))[1], 2 * low))


def by_episode(sweep: Sweep, rows: list[Row], title: str = "") -> Chart:
    x = np.arange(1.0, sweep.columns + 1)
    curves = [
        Curve(label_of(row.settings, sweep.varied), x, row.curve, row.curve_stderr, [row])
        for row in rows
    ]
    blocks = sweep.settings[0].in_blocks(sweep.world)
    return Chart(
        title or f"{sweep.score_name[0].upper()}{sweep.score_name[1:]} by episode",
        "block of 100 steps" if blocks else "episode",
        sweep.score_name,
        curves,
        _y_range(sweep, curves),
        caption_of(sweep, rows),
        sweep.world,
    )


def _number(settings: Settings, key: str) -> float | None:
    value = settings.plain(key)
    return value if isinstance(value, int | float) else None


def by_setting(sweep: Sweep, rows: list[Row], key: str, title: str = "") -> Chart:
    """Each row's mean against one setting. A row without that setting is a level line."""
    others = [other for other in sweep.varied if other != key]
    algorithms = {row.settings.algo for row in rows}
    split = len(algorithms) == 2 and len({label_of(row.settings, others) for row in rows}) > 10
    groups: dict[tuple[str, str], list[tuple[float, Row]]] = {}
    xs = [x for row in rows if (x := _number(row.settings, key)) is not None]
    if not xs:
        return by_episode(sweep, rows, title)
    for row in rows:
        x = _number(row.settings, key)
        keys = [k for k in (others if x is not None else sweep.varied) if not split or k != "algo"]
        group = groups.setdefault((row.settings.algo * split, label_of(row.settings, keys)), [])
        group += [(at, row) for at in ((min(xs), max(xs)) if x is None else (x,))]
    curves = []
    for (panel, label), points in groups.items():
        points.sort(key=lambda point: point[0])
        x_axis, mean, stderr = np.array([(x, row.mean, row.stderr) for x, row in points]).T
        curves.append(Curve(label, x_axis, mean, stderr, [row for _, row in points], panel))
    symbol = SETTINGS[key].symbol
    return Chart(
        title or f"Mean {sweep.score_name} against {symbol}",
        symbol,
        f"{sweep.score_name}, mean of {sweep.episodes:,} episodes",
        curves,
        _y_range(sweep, curves),
        caption_of(sweep, rows),
        sweep.world,
        log_x=min(xs) > 0 and max(xs) >= 64 * min(xs) and (key == "n" or len(set(xs)) < 10),
    )


def sweep_chart(sweep: Sweep, rows: list[Row]) -> Chart:
    """Against the first setting that has three values or more; otherwise, by episode."""
    for key in sweep.varied:
        if len({_number(row.settings, key) for row in rows} - {None}) >= 3:
            return by_setting(sweep, rows, key)
    return by_episode(sweep, rows)
