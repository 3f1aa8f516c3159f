"""How many digits a step's numbers get, so that a calculator agrees with every sum."""

import math
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array
from tdtui.render.drawing.numbers import NEGLIGIBLE, exact, with_minus

_USUAL, _MOST = 3, 7
"""Decimals."""
_PLAIN = 1e-4, 1e9
"""Between these sizes, numbers are written without a power of ten."""


class Digits(NamedTuple):
    """All the values of a step are rounded at the same place, and share any power of ten."""

    decimals: int = _USUAL
    power: int = 0

    @classmethod
    def for_updates(cls, changes: Array, shows_change: bool = True) -> Digits:
        """Sums that have no term for the change get three figures of the largest value."""
        sizes = np.abs(np.concatenate([changes[name] for name in ("old", "new", "target")]))
        largest = float(sizes[np.isfinite(sizes)].max(initial=0))
        if largest > 1e-300 and not _PLAIN[0] <= largest < _PLAIN[1]:
            return cls(_USUAL, math.floor(math.log10(largest)))
        decimals = _USUAL if largest < 100 else 2
        # Enough for two figures of the largest change.
        moved = float(np.abs(np.nan_to_num(changes["change"])).max(initial=0))
        moved = moved if shows_change else largest / 10
        if moved > NEGLIGIBLE:
            decimals = max(decimals, 1 - math.floor(math.log10(moved)))
        return cls(min(decimals, _MOST))

    def value(self, x: float, times: float = 1) -> str:
        """A value that is about to be multiplied by `times` needs more digits."""
        if not math.isfinite(x):
            return exact(x)
        decimals = self.decimals + (math.ceil(math.log10(times)) if 1 < times < 1e9 else 0)
        scaled = x / 10.0**self.power
        rounded = round(scaled, decimals) + 0.0
        text = f"{rounded:.{decimals}f}"
        if abs(rounded - scaled) <= 1e-13 * max(abs(scaled), 1):
            text = text.rstrip("0").rstrip(".")
        return with_minus(f"{text}e{self.power}" if self.power and rounded else text)

    def factor(self, x: float, of: float) -> str:
        """α, γ or a trace, in enough figures that its product with `of` has the right last digit."""
        error = 0.05 * 10.0 ** (self.power - self.decimals) / max(abs(of), 1e-300)
        for figures in range(3, 15):
            if abs(float(f"{x:.{figures}g}") - x) <= error:
                break
        return with_minus(f"{x:.{figures}g}")
