"""Ranges for the axes of charts."""

from collections.abc import Sequence

import numpy as np

from tdtui.base.arrays import Floats

_FEW = 8
"""Points. Among fewer, none can be called early or an outlier."""


def span_of(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)


def returns_span(values: Floats) -> tuple[float, float]:
    """Leaves out the few worst returns, which would flatten all the others."""
    low, high = span_of(values)
    finite = np.sort(values[np.isfinite(values)])
    if len(finite) >= _FEW:
        worst, lower, upper = (finite[int(share * len(finite))] for share in (0.04, 0.25, 0.75))
        fence = float(min(worst, lower - 2 * (upper - lower)))
        low = max(low, fence) if fence < high else low
    return low, high


def _settled(curve: Floats) -> Floats:
    """A curve without its first fifth, and without the rare spikes of the rest."""
    if len(curve) < _FEW:
        return curve
    later = np.sort(curve[len(curve) // 5 :])
    spikes = len(later) // 16
    return np.append(later[spikes : len(later) - spikes], curve[-1])


def settled_span(curves: Sequence[Floats], holding: Sequence[float] = ()) -> tuple[float, float]:
    """For curves by episode: all of them, unless their early episodes would squash the rest.

    The later part of every curve is inside it, and so is `holding`.
    """
    finite = [curve[np.isfinite(curve)] for curve in curves]
    lowest, highest = span_of(np.concatenate([*finite, holding]))
    low, high = span_of(np.concatenate([*map(_settled, finite), holding]))
    room = max(high - low, abs(low), abs(high))
    if room == 0:
        return lowest, highest
    if low - lowest > 1.5 * room:
        lowest = low - room / 2
    if highest - high > 1.5 * room:
        highest = high + room / 2
    return lowest, highest
