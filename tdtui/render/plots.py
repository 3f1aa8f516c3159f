"""Line and bar charts in characters. Lines are braille, with 2×4 dots to a character."""

import math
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


def averaged(x: Floats, y: Floats, points: int) -> tuple[Floats, Floats, int]:
    """Means of neighbours, if there are more than `points`; and how many went into each."""
    if len(x) <= points:
        return x, y, 1
    size = int(round_up(len(x) / points, (1, 2, 5, 10)))
    starts = np.arange(0, len(x), size)
    counts = np.diff(starts, append=len(x))
    with np.errstate(all="ignore"):
        return np.add.reduceat(x, starts) / counts, np.add.reduceat(y, starts) / counts, size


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
    ) -> None:
        self.canvas, self.log_x = canvas, log_x
        ruled = area.height >= 7
        height = max(area.height - (area.height >= 3) - ruled, 1)
        *self.y_range, step = rounded_out(*y_range, parts=min(max(height // 2, 3), 6))
        low, high = self.y_range
        ticks = [low + step * n for n in range(round((high - low) / step) + 1)]
        ticks = [
            0 if abs(y) < step / 1e6 else y
            for y in (ticks if height >= len(ticks) + 1 else (low, high))
        ]
        margin = max(len(tick(y)) for y in ticks) + 1
        self.area = Rect(area.x + margin, area.y, max(area.width - margin, 1), height)
        self.x_range = x_range if x_range[1] > x_range[0] else (x_range[0], x_range[0] + 1)
        canvas.fill(Rect(self.area.x - 1, area.y, 1, height), canvas.palette.line, "│")
        for y in ticks:
            row = self.cell(self.x_range[0], y)[1]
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
        step = round_up((high - low) / max(self.area.width // 9, 2), (1, 2, 5, 10))
        if float(low).is_integer() and float(high).is_integer() and high > 1:
            step = max(step, 1)
        return [
            n * step
            for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        ]

    def _label_x(self, row: int, ruled: bool, names: Sequence[str]) -> None:
        labelled = [(n + 1.0, name) for n, name in enumerate(names)]
        free = self.area.x - 1
        for x, label in labelled or [(x, tick(x)) for x in self._x_ticks()]:
            column = self.cell(x, self.y_range[0])[0]
            start = min(column - len(label) // 2, self.area.right - len(label))
            if start >= free:
                free = self.canvas.put(start, row, label, self.canvas.palette.dim) + 2
                if ruled:
                    self.canvas.put(column, row - 1, "┬", self.canvas.palette.line)

    def _dots(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        (left, right), (low, high) = self.x_range, self.y_range
        with np.errstate(all="ignore"):
            across = (
                np.log(x / left) / math.log(right / left)
                if self.log_x
                else (x - left) / (right - left)
            )
            down = np.clip((high - y) / (high - low), -2, 3)
        return np.clip(across, -2, 3) * (2 * self.area.width - 1), down * (4 * self.area.height - 1)

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """The nearest character that is inside the plot."""
        across, down = np.nan_to_num(self._dots(np.array(x, float), np.array(y, float))).tolist()
        return (
            self.area.x + min(max(round(across) // 2, 0), self.area.width - 1),
            self.area.y + min(max(round(down) // 4, 0), self.area.height - 1),
        )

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
            self.canvas.put(*self.cell(x, y), symbol, ink)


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


def signed_bars(canvas: Canvas, area: Rect, values: Floats, limit: float) -> None:
    """One column for each value, up or down from a zero line; ▲ and ▼ mark those beyond `limit`."""
    palette = canvas.palette
    above = (area.height + 1) // 2
    below = area.height - above
    labels = {0: "+" + tick(limit), area.height - 1: tick(-limit)} | (
        {above - 1: "0"} if above > 1 else {}
    )
    margin = max(5, *map(len, labels.values())) + 1
    with np.errstate(all="ignore"):
        shares = np.clip(
            np.nan_to_num(values[-max(area.width - margin, 1) :] / limit), -2, 2
        ).tolist()
    colours = palette.as_text(palette.signed[-1]), palette.as_text(palette.signed[0])
    for row in range(area.height):
        if row < above:
            foot = above - 1 - row
            bars = [
                "▲" if share > 1 and row == 0 else rising_bar(share * above - foot)
                for share in shares
            ]
            if foot == 0:
                bars = [
                    "▁" if bar == " " and share >= 0 else bar
                    for bar, share in zip(bars, shares, strict=True)
                ]
        else:
            depths = [-share * below - (row - above) for share in shares]
            bars = [
                "▼" if depth > 1 and row == area.height - 1
                else "█" if depth > 0.75 else "▀" if depth > 0.3 else "▔" if depth > 0 else " "
                for depth in depths
            ]  # fmt: skip
        canvas.put(area.x, area.y + row, labels.get(row, "").rjust(margin - 1), palette.dim)
        canvas.put(area.x + margin, area.y + row, "".join(bars), colours[row >= above], area.right)
