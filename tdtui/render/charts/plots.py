"""Axes, lines and bars in characters. Lines are braille, with 2×4 dots to a character."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.render.drawing.canvas import Canvas, Rect, Span
from tdtui.render.drawing.numbers import NEGLIGIBLE, tick_labels
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.render.drawing.scales import round_up, rounded_out

EIGHTHS = " ▁▂▃▄▅▆▇█"
DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_MARKS = "*o+x#%&=~:"
_GAP = np.array([np.nan])


@dataclass(frozen=True)
class Polyline:
    x: Floats
    y: Floats
    ink: Ink
    mark: str = "*"
    """Tells it from other lines where colour or braille cannot."""
    dotted: bool = False


def mark_of(index: int) -> str:
    return _MARKS[index % len(_MARKS)]


def curve_polyline(palette: Palette, index: int, x: Floats, y: Floats) -> Polyline:
    return Polyline(x, y, palette.curve(index), mark_of(index))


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


def ends_of_stretches(inside: Bools) -> Bools:
    """The first and the last of each run of true values."""
    ends = inside.copy()
    ends[1:-1] &= ~(inside[:-2] & inside[2:])
    return ends


def plot_height(area: Rect) -> int:
    """The rows that are left for lines. With few, the x axis gives up its rule, then its labels."""
    if area.height >= 7:
        return area.height - 2
    return area.height - 1 if area.height >= 4 else max(area.height, 1)


def _round_ticks(low: float, high: float, parts: int) -> list[float]:
    # Steps between ticks would overflow at the ends of a float's range.
    low, high = (min(max(y, -1e290), 1e290) for y in (low, high))
    if not low <= high:
        low, high = 0, 1
    low, high, step = rounded_out(low, high, parts)
    return [n * step for n in range(round(low / step), round(high / step) + 1)]


def _thinned(ticks: list[float], height: int) -> list[float]:
    """Evenly, keeping both ends. Labels on neighbouring rows would look unevenly spaced."""
    gaps = len(ticks) - 1
    fitting = (n for n in range(1, gaps) if gaps % n == 0 and n * (height - 1) >= 2 * gaps)
    return ticks[:: next(fitting, gaps)]


def _decades(low: float, high: float) -> list[float]:
    top = math.ceil(math.log10(high)) if 0 < high < 1e300 else 0
    bottom = math.floor(math.log10(max(low, 10.0 ** (top - 4))))
    return [10.0**power for power in range(min(bottom, top - 1), top + 1)]


def _share(values: Floats, span: tuple[float, float], log: bool) -> Floats:
    """How far along `span` the values lie. Those far outside it are brought nearer."""
    low, high = span
    share = np.log(values / low) / math.log(high / low) if log else (values - low) / (high - low)
    return np.minimum(np.maximum(share, -2.0), 3.0)


@dataclass(frozen=True)
class Axis:
    span: tuple[float, float]
    log: bool = False
    names: Sequence[str] = ()
    """For x: labels for 1, 2, 3…, in place of numbers."""
    plotted: Floats | None = None
    """For y: if any of these lie beyond the span, that end says so, with ≤ or ≥."""


class Plot:
    """Draws its axes when made. Lines beyond the range of y leave the plot."""

    def __init__(self, canvas: Canvas, area: Rect, x: Axis, y: Axis) -> None:
        self.canvas, self.log_x, self.log_y = canvas, x.log, y.log
        palette, height = canvas.palette, plot_height(area)
        # A low plot labels only its ends, which can then lie close to the curves.
        parts = 6 if height < 5 else min(max(height // 2, 4), 6)
        ticks = _thinned(_decades(*y.span) if y.log else _round_ticks(*y.span, parts), height)
        self.y_range = ticks[0], ticks[-1]
        left, right = x.span
        self.x_range = left, right if right > left else left + 1
        labels = self._y_labels(ticks, y.plotted)
        if height == 1:
            ticks, labels = ticks[:1], [f"{labels[0]}…{labels[-1]}"]
        margin = min(max(map(canvas.measure, labels)) + 1, area.width - 1)
        self.area = Rect(area.x + margin, area.y, max(area.width - margin, 1), height)
        axis = self.area.x - 1
        canvas.fill(Rect(axis, area.y, 1, height), palette.line, "│")
        rows = self.cells(np.zeros(len(ticks)), np.array(ticks))[1]
        for label, row in zip(labels, rows, strict=True):
            canvas.put(max(axis - canvas.measure(label), area.x), row, label, palette.dim, axis)
            canvas.put(axis, row, "┤", palette.line)
        ruled = area.height - height == 2
        if ruled:
            canvas.put(axis, self.area.bottom, "╰" + "─" * self.area.width, palette.line)
        if area.height > height:
            self._label_x(area.bottom - 1, ruled, x.names)

    def beyond(self, y: Floats) -> tuple[Bools, Bools]:
        """Which values lie under the plot, and which over it."""
        low, high = self.y_range
        slack = 1e-9 * (high - low)
        return y < low - slack, y > high + slack

    def _y_labels(self, ticks: list[float], plotted: Floats | None) -> list[str]:
        labels = tick_labels(ticks)
        if plotted is not None:
            under, over = self.beyond(plotted)
            if under.any():
                labels[0] = "≤" + labels[0]
            if over.any():
                labels[-1] = "≥" + labels[-1]
        return labels

    def _x_ticks(self) -> list[float]:
        low, high = self.x_range
        if self.log_x:
            base = 10 if high / low > 600 or low < 1 else 2
            powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)) + 1)
            return [x for power in powers if low <= (x := float(base) ** power) <= high]
        step = round_up((high - low) / max(self.area.width // 8, 3), (1, 2, 5, 10))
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
            self.cells(xs, xs)[0], names or tick_labels(xs.tolist()), strict=True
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

    def x_at(self, column: int) -> float:
        """What the middle of a column stands for, on an axis that is not logarithmic."""
        low, high = self.x_range
        return low + (high - low) * (2 * (column - self.area.x) + 0.5) / (2 * self.area.width - 1)

    def _patterns(self, polylines: Sequence[Polyline]) -> Ints:
        """The braille dots of each polyline, in each row and column."""
        width, height = self.area.width, self.area.height
        # All polylines go through numpy as one line, with a gap after each.
        x = np.concatenate([part for polyline in polylines for part in (polyline.x, _GAP)])
        y = np.concatenate([part for polyline in polylines for part in (polyline.y, _GAP)])
        owners = np.repeat(
            np.arange(len(polylines)), [len(polyline.x) + 1 for polyline in polylines]
        )
        across, down = self._dots(x, y)
        # Walk along that line a dot at a time. A gap is NaN, and so is never shown.
        lengths = np.maximum(np.abs(np.diff(across)), np.abs(np.diff(down)))
        travelled = np.concatenate(([0], np.ceil(np.fmax(lengths, 1)).cumsum()))
        along = np.arange(travelled[-1] + 1)
        owners = owners[travelled.searchsorted(along, "right") - 1]
        across, down = (np.rint(np.interp(along, travelled, each)) for each in (across, down))
        shown = (across >= 0) & (across < 2 * width) & (down >= 0) & (down < 4 * height)
        dotted = np.array([polyline.dotted for polyline in polylines])
        if dotted.any():
            since_start = along - along[owners.searchsorted(owners)]
            shown &= ~dotted[owners] | (since_start % 3 == 0)
        columns, rows = across[shown].astype(np.intp), down[shown].astype(np.intp)
        patterns = np.zeros((len(polylines), height, width), dtype=np.intp)
        cells = owners[shown], rows // 4, columns // 2
        np.bitwise_or.at(patterns, cells, DOT_BITS[rows % 4, columns % 2])
        return patterns

    def draw(self, polyline: Polyline, marked: bool = False) -> None:
        """With `marked`, a terminal without colour gets the polyline's mark along its line."""
        self.draw_together([polyline], marked)

    def draw_together(self, polylines: Sequence[Polyline], marked: bool = False) -> None:
        """A character has one colour, so polylines take turns at those they share, and none is hidden."""
        if not polylines:
            return
        canvas, area, patterns = self.canvas, self.area, self._patterns(polylines)
        rows, columns = np.nonzero(patterns.any(axis=0))
        patterns = patterns[:, rows, columns]
        # Of the n polylines in a character, column c shows the one whose place is c mod n.
        present = (patterns > 0).cumsum(axis=0)
        owners = (present > columns % present[-1]).argmax(axis=0)
        dots = patterns[owners, np.arange(len(owners))]
        ascii, marked = canvas.palette.ascii, marked and not canvas.palette.coloured
        for row, column, owner, pattern in zip(
            rows.tolist(), columns.tolist(), owners.tolist(), dots.tolist(), strict=True
        ):
            y, x, polyline = area.y + row, area.x + column, polylines[owner]
            if y < canvas.height and x < canvas.width:
                as_mark = ascii or (marked and column % 5 == 3)
                canvas.characters[y][x] = polyline.mark if as_mark else chr(0x2800 + pattern)
                canvas.inks[y][x] = polyline.ink

    def crossings(self, polyline: Polyline, over: bool) -> list[int]:
        """The columns where a polyline goes through the top or the foot of the plot, left to right.

        Of one that is outside all along, its ends.
        """
        below, above = self.beyond(polyline.y)
        outside = above if over else below
        if not outside.any():
            return []
        across, down = self._dots(polyline.x, polyline.y)
        inside = ~outside & ~np.isnan(down)
        at = np.flatnonzero((outside[:-1] & inside[1:]) | (inside[:-1] & outside[1:]))
        edge = 0 if over else 4 * self.area.height - 1
        share = (edge - down[at]) / (down[at + 1] - down[at])
        dots = across[at] + share * (across[at + 1] - across[at])
        if not len(at):
            dots = across[ends_of_stretches(outside)]
        last = self.area.width - 1
        return [self.area.x + min(max(round(dot) // 2, 0), last) for dot in dots.tolist()]

    def mark_clipped(self, polylines: Sequence[Polyline]) -> None:
        """▲ or ▼ where a polyline leaves or comes back. The first polyline's marks are on top."""
        for polyline in reversed(polylines):
            for column in self.crossings(polyline, over=True):
                self.canvas.put(column, self.area.y, "▲", polyline.ink)
            for column in self.crossings(polyline, over=False):
                self.canvas.put(column, self.area.bottom - 1, "▼", polyline.ink)

    def point(self, x: float, y: float, symbol: str, ink: Ink) -> None:
        if math.isfinite(x) and math.isfinite(y):
            (column,), (row,) = self.cells(np.array([x]), np.array([y]))
            self.canvas.put(column, row, symbol, ink)


def rising_bar(rows: float) -> str:
    """The block for one row of a bar that reaches `rows` above that row's foot."""
    return EIGHTHS[min(max(round(rows * 8), 0), 8)]


def hanging_bar(palette: Palette, rows: float, ink: Ink) -> Span:
    """As `rising_bar`, for one that hangs from the row's top."""
    if palette.coloured and not palette.ascii:
        # Few blocks hang, so the paper is drawn rising over the bar's colour.
        return rising_bar(1 - rows), ink._replace(reverse=True)
    return "▔▀█"[bisect_left((2, 5), round(rows * 8))], ink


def level_bar(columns: float) -> str:
    whole, eighths = divmod(round(max(columns, 0) * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def sparkline(values: Floats) -> str:
    finite = np.where(np.abs(values) < 1e299, values, 0)
    low, span = finite.min(), np.ptp(finite)
    span = span if span > NEGLIGIBLE else 1
    return "".join(EIGHTHS[1 + round(7 * share)] for share in ((finite - low) / span).tolist())
