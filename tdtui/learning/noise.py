"""TD(0) as stochastic approximation: δ = (T_π V − V)(s) + noise."""

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.exact.model import Model
from tdtui.learning.table import Updates


def td_noise(model: Model, before: Floats, updates: Updates) -> Floats:
    """Each target minus its expectation, for a stretch of TD(0) updates that began at `before`."""
    count = len(updates.cell)
    time = np.arange(count)
    successors = model.successors[updates.cell]
    # A successor's value at time t is what its latest update before t left, if it had one.
    order = updates.cell.argsort(kind="stable")
    keys = (updates.cell * count + time)[order]
    latest = order[keys.searchsorted(successors * count + time[:, None]) - 1]
    updated = (updates.cell[latest] == successors) & (latest < time[:, None])
    onward = np.where(updated, updates.new[latest], before[successors])
    return updates.target - (
        model.reward[updates.cell] + model.gamma * (model.chance[updates.cell] * onward).sum(axis=1)
    )
