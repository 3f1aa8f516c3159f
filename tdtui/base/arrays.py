"""Names for the array types in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def any_along(array: Array, axis: int) -> Bools:
    """`array.any(axis)`, which numpy's own types allow to be a single value."""
    return np.asarray(array.any(axis))
