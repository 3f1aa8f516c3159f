"""From numbers to colours and to axis ticks."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.numbers import NEGLIGIBLE, tick
from tdtui.render.drawing.palette import Ink, Palette

Ramp = Literal["values", "muted", "signed", "tail"]
"""One of a palette's."""
SHADES = " ░▒▓█"


def round_up(size: float, steps: tuple[float, ...] = (1, 1.5, 2, 3, 5, 7.5, 10)) -> float:
    """The next round number, so that a scale stays still while the values move."""
    if not 1e-300 < size < 1e300:
        return 1
    power = 10.0 ** math.floor(math.log10(size))
    return power * next(step for step in steps if step * power >= size * (1 - 1e-9))


def rounded_out(low: float, high: float, parts: int = 4) -> tuple[float, float, float]:
    """A round range that holds both, and the distance between its ticks."""
    low, high = (0 if abs(y) <= NEGLIGIBLE else min(max(y, -1e299), 1e299) for y in (low, high))
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        reach = abs(low) / 10 or 0.5
        low, high = (0, 1) if low == 0 else (low - reach, high + reach)
    step = round_up((high - low) / max(parts, 1), (1, 2, 2.5, 5, 10))
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step


def without_outliers(values: Floats) -> tuple[float, float]:
    """The range of the finite values, less a few that lie far from the rest."""
    ordered = np.sort(values[np.abs(values) < 1e299])
    if not len(ordered):
        return 0, 0
    low, high = ordered[len(ordered) // 8], ordered[-1 - len(ordered) // 8]
    if high - low > NEGLIGIBLE:
        ordered = ordered[
            (ordered >= low - 4 * (high - low)) & (ordered <= high + 4 * (high - low))
        ]
    return float(ordered[0]), float(ordered[-1])


def notch_line(palette: Palette, notches: list[float], chosen: float) -> Line:
    """The stops of a slider, with the chosen value lit among them."""
    line: Line = []
    for notch in sorted({*notches, chosen}):
        line += [
            ("─", palette.line),
            (f" {tick(notch)} ", palette.selected if notch == chosen else palette.dim),
        ]
    return line[1:]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    colours: Ramp = "values"
    clipped: tuple[bool, bool] = (False, False)

    @classmethod
    def of(cls, values: Floats, colours: Ramp = "values", holding: Floats | None = None) -> Scale:
        """A scale for `values`, wide enough for `holding` too."""
        low, high = without_outliers(values)
        if holding is not None and len(holding):
            low, high = (
                (min(low, holding.min()), max(high, holding.max()))
                if len(values)
                else (holding.min(), holding.max())
            )
        if colours == "signed":
            reach = max(-low, high)
            high = round_up(reach) if reach > NEGLIGIBLE else 1
            low = -high
        else:
            low, high, _ = rounded_out(low, high)
        margin = 1e-9 * (high - low)
        return cls(
            low,
            high,
            colours,
            (bool((values < low - margin).any()), bool((values > high + margin).any())),
        )

    def ramp(self, palette: Palette) -> tuple[Ink, ...]:
        inks: tuple[Ink, ...] = getattr(palette, self.colours)
        return inks

    def share(self, values: Floats) -> Floats:
        inside = np.fmin(np.fmax(values, self.low), self.high)
        return (inside - self.low) / (self.high - self.low)

    def levels(self, values: Floats, palette: Palette) -> Ints:
        return np.rint(self.share(values) * (len(self.ramp(palette)) - 1)).astype(np.intp)

    def shade(self, level: int) -> str:
        """What stands for a colour where there are none."""
        return ("=- +#" if self.colours == "signed" else SHADES)[level % len(SHADES)]

    def legend(self, palette: Palette) -> Line:
        ramp = self.ramp(palette)
        count = min(len(ramp), 9)
        levels = [round(part * (len(ramp) - 1) / (count - 1)) for part in range(count)]
        swatches = [
            (" " if palette.coloured else self.shade(level), ramp[level]) for level in levels
        ]
        low = f"≤{tick(self.low)}" if self.clipped[0] else tick(self.low)
        high = f"≥{tick(self.high)}" if self.clipped[1] else tick(self.high)
        return [(f"{low} ", palette.dim), *swatches, (f" {high}", palette.dim)]
