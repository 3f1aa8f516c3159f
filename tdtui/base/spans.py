"""Ranges for the axes of charts."""

import numpy as np

from tdtui.base.arrays import Floats


def span_of(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)


def returns_span(values: Floats) -> tuple[float, float]:
    """Leaves out the first, worst episodes, which would flatten all that follows."""
    low, high = span_of(values)
    finite = np.sort(values[np.isfinite(values)])
    if len(finite) >= 8:
        worst, lower, upper = (finite[int(share * len(finite))] for share in (0.04, 0.25, 0.75))
        fence = float(min(worst, lower - 2 * (upper - lower)))
        low = max(low, fence) if fence < high else low
    return low, high
