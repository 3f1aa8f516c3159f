"""What a target bootstraps from: the estimate of all that follows S′.

All take the table, S′, A′, the lanes and ε. After a terminal transition S′ is `end`, worth 0.
"""

from collections.abc import Callable

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.learning.algorithms import Target
from tdtui.learning.lanes import of
from tdtui.learning.policies import highest
from tdtui.learning.table import Table

Bootstrap = Callable[[Table, Ints, Ints, Ints, Floats], Floats]


def state_value(table: Table, state: Ints, action: Ints, lanes: Ints, epsilon: Floats) -> Floats:
    """TD: V(S′)."""
    return table.read(table.cells(state, lanes))


def sampled_value(table: Table, state: Ints, action: Ints, lanes: Ints, epsilon: Floats) -> Floats:
    """SARSA: Q(S′, A′)."""
    return table.read(table.cells(state, lanes, action))


def max_value(table: Table, state: Ints, action: Ints, lanes: Ints, epsilon: Floats) -> Floats:
    """Q-learning: max over a of Q(S′, a)."""
    return highest(table.action_values(state, lanes))


def expected_value(table: Table, state: Ints, action: Ints, lanes: Ints, epsilon: Floats) -> Floats:
    """Expected SARSA: Σ π(a|S′)·Q(S′, a), which is (1 − ε)·max + ε·mean for an ε-greedy π."""
    q = table.action_values(state, lanes)
    best = highest(q)
    gaps, count = best - q, table.action_count
    if count.ndim:
        gaps, count = np.where(q > -np.inf, gaps, 0), count[state]
    # A running sum adds in the same order for any number of lanes, which keeps ties the same.
    shortfall = np.add.accumulate(gaps)[-1] / count
    expected: Floats = best - of(epsilon, lanes) * shortfall
    return expected


BOOTSTRAPS: dict[Target, Bootstrap] = {
    "value": state_value,
    "sampled": sampled_value,
    "max": max_value,
    "expected": expected_value,
}
