"""Policies as tables of shape (states, actions)."""

import numpy as np

from tdtui.base.arrays import Bools, Floats


def greedy(q: Floats, allowed: Bools, tolerance: Floats | float = 0) -> Bools:
    """The best actions of each state. Ties are all marked."""
    ranked = np.where(allowed & ~np.isnan(q), q, -np.inf)
    best: Bools = allowed & (ranked >= ranked.max(axis=1, keepdims=True) - tolerance)
    return best


def probabilities(best: Bools, allowed: Bools, epsilon: float) -> Floats:
    """π(a|s), when 1 − ε is split among the best actions and ε among all of them."""

    def uniform(actions: Bools) -> Floats:
        shares: Floats = actions / np.maximum(actions.sum(axis=1, keepdims=True), 1)
        return shares

    return (1 - epsilon) * uniform(best) + epsilon * uniform(allowed)
