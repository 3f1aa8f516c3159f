"""Line and bar charts in characters. Lines are braille, with 2×4 dots to a character."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.numbers import tick
from tdtui.render.palette import Ink, Palette
from tdtui.render.scales import round_up, rounded_out

EIGHTHS = " ▁▂▃▄▅▆▇█"
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_MARKS = "*o+x#%&=~:"


@dataclass(frozen=True)
class Trace:
    x: Floats
    y: Floats
    ink: Ink
    mark: str = "*"
    """Tells it from other lines where colour or braille cannot."""
    dotted: bool = False


def curve_trace(palette: Palette, index: int, x: Floats, y: Floats) -> Trace:
    return Trace(x, y, palette.curve(index), _MARKS[index % len(_MARKS)])


def key_of(palette: Palette, index: int, label: str) -> Line:
    """A legend entry."""
    plain = palette.ascii or not palette.coloured
    return [
        (_MARKS[index % len(_MARKS)] if plain else "━", palette.curve(index)),
        (f" {label}", palette.dim),
    ]


def episodes_a_point(episodes: int, points: int) -> int:
    """How many to average, so that a curve has at most `points`."""
    return int(round_up(episodes / points, (1, 2, 5, 10))) if episodes > points else 1


def averaged(x: Floats, y: Floats, points: int) -> tuple[Floats, Floats]:
    """Means of neighbours, if there are more than `points`."""
    if len(x) <= points:
        return x, y
    size = episodes_a_point(len(x), points)
    starts = np.arange(0, len(x), size)
    counts = np.diff(starts, append=len(x))
    with np.errstate(all="ignore"):
        return np.add.reduceat(x, starts) / counts, np.add.reduceat(y, starts) / counts


def _round_ticks(low: float, high: float, parts: int) -> list[float]:
    low, high, step = rounded_out(low, high, parts)
    return [n * step for n in range(round(low / step), round(high / step) + 1)]


def _decades(low: float, high: float) -> list[float]:
    top = math.ceil(math.log10(high)) if 0 < high < 1e300 else 0
    bottom = math.floor(math.log10(max(low, 10.0 ** (top - 4))))
    return [10.0**power for power in range(min(bottom, top - 1), top + 1)]


def _share(values: Floats, span: tuple[float, float], log: bool) -> Floats:
    """How far along `span` the values lie. Those far outside it are brought nearer."""
    low, high = span
    share = np.log(values / low) / math.log(high / low) if log else (values - low) / (high - low)
    return np.minimum(np.maximum(share, -2.0), 3.0)


class Plot:
    """Draws its axes when made. Lines beyond the range of y leave the plot."""

    def __init__(
        self,
        canvas: Canvas,
        area: Rect,
        x_range: tuple[float, float],
        y_range: tuple[float, float],
        log_x: bool = False,
        x_names: Sequence[str] = (),
        log_y: bool = False,
    ) -> None:
        self.canvas, self.log_x, self.log_y = canvas, log_x, log_y
        ruled = area.height >= 7
        height = max(area.height - (area.height >= 3) - ruled, 1)
        ticks = _decades(*y_range) if log_y else _round_ticks(*y_range, min(max(height // 2, 3), 6))
        self.y_range = ticks[0], ticks[-1]
        # Labels on neighbouring rows would look unevenly spaced.
        gaps = len(ticks) - 1
        ticks = ticks[
            :: next(
                n
                for n in range(1, gaps + 1)
                if n == gaps or (gaps % n == 0 and n * (height - 1) >= 2 * gaps)
            )
        ]
        margin = max(len(tick(y)) for y in ticks) + 1
        self.area = Rect(area.x + margin, area.y, max(area.width - margin, 1), height)
        self.x_range = x_range if x_range[1] > x_range[0] else (x_range[0], x_range[0] + 1)
        canvas.fill(Rect(self.area.x - 1, area.y, 1, height), canvas.palette.line, "│")
        for y, row in zip(ticks, self.cells(np.zeros(len(ticks)), np.array(ticks))[1], strict=True):
            canvas.put(area.x, row, tick(y).rjust(margin - 1), canvas.palette.dim)
            canvas.put(self.area.x - 1, row, "┤", canvas.palette.line)
        if ruled:
            canvas.put(
                self.area.x - 1, self.area.bottom, "╰" + "─" * self.area.width, canvas.palette.line
            )
        if area.height >= 3:
            self._label_x(area.bottom - 1, ruled, x_names)

    def _x_ticks(self) -> list[float]:
        low, high = self.x_range
        if self.log_x:
            base = 10 if high / low > 600 or low < 1 else 2
            powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)) + 1)
            return [x for power in powers if low <= (x := float(base) ** power) <= high]
        step = round_up((high - low) / max(self.area.width // 9, 3), (1, 2, 5, 10))
        if float(low).is_integer() and float(high).is_integer() and high > 1:
            step = max(step, 1)
        return [
            n * step
            for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        ]

    def _label_x(self, row: int, ruled: bool, names: Sequence[str]) -> None:
        xs = np.arange(1.0, len(names) + 1) if names else np.array(self._x_ticks(), float)
        free = self.area.x - 1
        for column, label in zip(
            self.cells(xs, xs)[0], names or map(tick, xs.tolist()), strict=True
        ):
            start = min(column - len(label) // 2, self.area.right - len(label))
            if start >= free:
                free = self.canvas.put(start, row, label, self.canvas.palette.dim) + 2
                if ruled:
                    self.canvas.put(column, row - 1, "┬", self.canvas.palette.line)

    def _dots(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            across = _share(x, self.x_range, self.log_x) * (2 * self.area.width - 1)
            return across, (1 - _share(y, self.y_range, self.log_y)) * (4 * self.area.height - 1)

    def cells(self, x: Floats, y: Floats) -> tuple[list[int], list[int]]:
        """The columns and rows of the nearest characters that are inside the plot."""
        (across, down), area = self._dots(x, y), self.area
        columns = np.fmin(np.fmax(np.rint(across) // 2, 0), area.width - 1) + area.x
        rows = np.fmin(np.fmax(np.rint(down) // 4, 0), area.height - 1) + area.y
        return columns.astype(int).tolist(), rows.astype(int).tolist()

    def distances(self, x: Floats, y: Floats, column: int, row: int) -> Floats:
        across, down = self._dots(x, y)
        gaps = np.hypot(across - 2 * (column - self.area.x), down - 4 * (row - self.area.y) - 2)
        return np.nan_to_num(gaps, nan=1e9)

    def draw(self, trace: Trace, marked: bool = False) -> None:
        """With `marked`, a terminal without colour gets the trace's mark along its line."""
        across, down = self._dots(trace.x, trace.y)
        if len(across) > 1:
            lengths = np.nan_to_num(
                np.maximum(np.abs(np.diff(across)), np.abs(np.diff(down))), nan=2
            )
            travelled = np.concatenate(([0], np.ceil(np.maximum(lengths, 1)).cumsum()))
            along = np.arange(0, travelled[-1] + 1, 3 if trace.dotted else 1)
            across = np.concatenate(
                (across[:: 3 if trace.dotted else 1], np.interp(along, travelled, across))
            )
            down = np.concatenate(
                (down[:: 3 if trace.dotted else 1], np.interp(along, travelled, down))
            )
        width, height, palette = self.area.width, self.area.height, self.canvas.palette
        across, down = np.rint(across), np.rint(down)
        inside = (across >= 0) & (across < 2 * width) & (down >= 0) & (down < 4 * height)
        dots = np.zeros((height, 4, width, 2), dtype=bool)
        dots.reshape(4 * height, -1)[down[inside].astype(int), across[inside].astype(int)] = True
        bits = np.einsum("rdca,da->rc", dots, _DOT_BITS)
        rows, columns = bits.nonzero()
        for row, column, pattern in zip(
            rows.tolist(), columns.tolist(), bits[rows, columns].tolist(), strict=True
        ):
            y, x = self.area.y + row, self.area.x + column
            if y < self.canvas.height and x < self.canvas.width:
                as_mark = palette.ascii or (marked and not palette.coloured and column % 6 == 3)
                self.canvas.characters[y][x] = trace.mark if as_mark else chr(0x2800 + pattern)
                self.canvas.inks[y][x] = trace.ink

    def point(self, x: float, y: float, symbol: str, ink: Ink) -> None:
        if math.isfinite(x) and math.isfinite(y):
            (column,), (row,) = self.cells(np.array([x]), np.array([y]))
            self.canvas.put(column, row, symbol, ink)


def rising_bar(rows: float) -> str:
    """The block for one row of a bar that reaches `rows` above that row's foot."""
    return EIGHTHS[min(max(round(rows * 8), 0), 8)]


def level_bar(columns: float) -> str:
    whole, eighths = divmod(round(max(columns, 0) * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def sparkline(values: Floats) -> str:
    finite = np.where(np.abs(values) < 1e299, values, 0)
    low, span = finite.min(), np.ptp(finite) or 1
    return "".join(EIGHTHS[1 + round(7 * share)] for share in ((finite - low) / span).tolist())


def _hanging_bar(rows: float) -> str:
    return " ▔▀█"[bisect_left((0, 0.3, 0.75), rows)]


def signed_bars(canvas: Canvas, area: Rect, values: Floats, limit: float) -> None:
    """One column for each value, up or down from a zero line; ▲ and ▼ mark those beyond `limit`."""
    palette = canvas.palette
    above = (area.height + 1) // 2
    below = area.height - above
    labels = {above - 1: "0", 0: "+" + tick(limit), area.height - 1: tick(-limit)}
    margin = max(5, *map(len, labels.values())) + 1
    shares = np.clip(np.nan_to_num(values[-max(area.width - margin, 1) :] / limit), -2, 2).tolist()
    for row in range(area.height):
        if row < above:
            ink, foot = palette.as_text(palette.signed[-1]), above - 1 - row
            bars = [
                "▲" if s > 1 and not row else rising_bar(max(s * above, (s > 1e-3) / 8) - foot)
                for s in shares
            ]
        else:
            ink, last = palette.as_text(palette.signed[0]), row == area.height - 1
            bars = [
                "▼" if s < -1 and last else _hanging_bar(-s * below - (row - above) - 1e-3)
                for s in shares
            ]
        canvas.put(area.x, area.y + row, labels.get(row, "").rjust(margin - 1), palette.dim)
        canvas.put(area.x + margin, area.y + row, "".join(bars), ink, area.right)
        if row == above - 1:
            canvas.underlay(area.x + margin, area.y + row, len(bars), "▁", ink, palette.line)
