"""Discounted sums without a loop over time: each pass doubles the span that is summed.

An episode of 50,000 steps then settles in milliseconds, and every sum depends only on its own
terms, not on what else is in the batch.
"""

import numpy as np

from tdtui.base.arrays import Floats


def chain_sums(term: Floats, factor: Floats, longest: int) -> Floats:
    """x[i] = term[i] + factor[i]·x[i + 1] along the last axis, in place.

    A zero factor ends a chain, and no chain is longer than `longest`.
    """
    span = 1
    while span < longest:
        term[..., :-span] += factor[..., :-span] * term[..., span:]
        factor[..., :-span] *= factor[..., span:]
        span *= 2
    return term


def window_sums(reward: Floats, discount: Floats, n: int) -> Floats:
    """R[t] + d[t]·R[t+1] + d[t]·d[t+1]·R[t+2] + …, to n terms, along the first axis.

    Terms past the last row count as 0.
    """
    total, span = None, 1
    while True:
        if n & span:
            total = reward if total is None else _joined(reward, discount, total, span)
        if 2 * span > n:
            assert total is not None
            return total
        reward = _joined(reward, discount, reward, span)
        discount = np.concatenate((discount[:-span] * discount[span:], discount[-span:]))
        span *= 2


def _joined(first: Floats, discount: Floats, rest: Floats, span: int) -> Floats:
    return np.concatenate((first[:-span] + discount[:-span] * rest[span:], first[-span:]))
