"""The linear systems of Markov chains: x[tail] = constant[tail] + Σ weight·x[head]."""

from typing import Any

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints

DENSE_UP_TO = 700
"""States. Above this a sparse solve wins, even with the time that scipy takes to import."""
LONGEST_STAY = 1e6
"""Expected steps. An ordinary solve loses about as many digits as this number has."""


def _is_tangled(system: Any, tails: Ints, heads: Ints) -> bool:
    """Whether moves lead far and wide, unlike a map's. LU then fills the whole matrix in."""
    far = 5 * np.sqrt(system.shape[0])
    if not len(tails) or np.median(abs(tails - heads)) < far:
        return False
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    place = np.argsort(reverse_cuthill_mckee(system))
    return bool(np.median(abs(place[tails] - place[heads])) >= far)


def _by_iteration(system: Any, constant: Floats) -> Floats | None:
    """A tangled chain mixes quickly, so few rounds give all the digits that LU would. Or else None."""
    from scipy.sparse.linalg import gmres

    columns = constant.reshape(len(constant), -1)
    found = np.column_stack(
        [gmres(system, b, rtol=1e-14, restart=60, maxiter=8)[0] for b in columns.T]
    )
    is_exact = abs(system @ found - columns).max(axis=0) <= 1e-13 * abs(found).max(axis=0)
    return found.reshape(constant.shape) if is_exact.all() else None


def solve_linear(tails: Ints, heads: Ints, weights: Floats, constant: Floats) -> Floats:
    """By LU decomposition, unless that would take minutes.

    `constant` may have a column for each of several systems.
    """
    size = len(constant)
    if size <= DENSE_UP_TO:
        matrix = np.bincount(tails * size + heads, weights, size * size).reshape(size, size)
        try:
            return np.linalg.solve(np.eye(size) - matrix, constant).astype(float)
        except np.linalg.LinAlgError:
            return np.full(constant.shape, np.nan)
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    system = eye_array(size, format="csc") - csc_array((weights, (tails, heads)), (size, size))
    if _is_tangled(system, tails, heads) and (found := _by_iteration(system, constant)) is not None:
        return found
    try:
        return np.asarray(splu(system).solve(constant))
    except RuntimeError:
        return np.full(constant.shape, np.nan)


def expected_total(
    tails: Ints, heads: Ints, chances: Floats, reward: Floats, stopping: Floats
) -> Floats:
    """All that a chain collects before it stops. A state's `chances` and `stopping` sum to 1."""
    # A reward of 1 a step adds up to the expected stay, which tells whether to trust the solve.
    both = np.column_stack((reward, np.ones(len(reward))))
    total, stay = solve_linear(tails, heads, chances, both).T
    if ((stay > 0.5) & (stay < LONGEST_STAY)).all():
        return np.asarray(total)
    with np.errstate(all="ignore"):
        return _by_elimination(tails, heads, chances, reward, stopping)


def _by_elimination(
    tails: Ints, heads: Ints, chances: Floats, reward: Floats, stopping: Floats
) -> Floats:
    """Takes states out of the chain, and passes their moves on to the states that lead to them.

    In a chain that almost never stops, 1 − P(stay) rounds to nothing. This adds up the ways to
    leave instead (Grassmann, Taksar and Heyman, 1985), so it never subtracts and loses no digits.
    """
    from scipy.sparse import csr_array

    total = np.zeros(len(reward))
    states = np.arange(len(reward))
    taken_out = []
    while size := len(states):
        moving = tails != heads
        tails, heads, chances = tails[moving], heads[moving], chances[moving]
        leaving = np.bincount(tails, chances, size) + stopping
        moves = csr_array((chances / leaving[tails], (tails, heads)), (size, size))
        reward, stopping = reward / leaving, stopping / leaving
        if size > 100 and moves.nnz > size * size / 20:
            # Nearly all states are neighbours now, so each round would take out only a few.
            total[states] = _by_halves(moves.toarray(), stopping, reward[:, None])[:, 0]
            break

        out = _unconnected(tails, heads, size)
        kept = ~out
        into, onward = moves[kept][:, out], moves[out][:, kept]
        taken_out.append((states[out], reward[out], onward, states[kept]))
        rest = (moves[kept][:, kept] + into @ onward).tocoo()
        tails, heads, chances = rest.row, rest.col, rest.data
        reward, stopping = (each[kept] + into @ each[out] for each in (reward, stopping))
        states = states[kept]
    for gone, own_reward, onward, later in reversed(taken_out):
        total[gone] = own_reward + onward @ total[later]
    return total


def _by_halves(moves: Floats, stopping: Floats, rewards: Floats) -> Floats:
    """The same for a full matrix, taking out half of the states at once. `rewards` has columns."""
    if (half := len(moves) // 2) == 0:
        return rewards / stopping[:, None]
    first, rest = slice(half), slice(half, None)
    across = moves[first, rest]
    # From the first half: where it is left for, whether it stops there, and what it collects.
    outcomes = np.column_stack((across, stopping[first], rewards[first]))
    until_left = _by_halves(moves[first, first], stopping[first] + across.sum(axis=1), outcomes)
    parts = [across.shape[1], across.shape[1] + 1]
    to, stops, collects = np.split(moves[rest, first] @ until_left, parts, axis=1)
    later = _by_halves(
        moves[rest, rest] + to, stopping[rest] + stops[:, 0], rewards[rest] + collects
    )
    to, _, collects = np.split(until_left, parts, axis=1)
    return np.vstack((collects + to @ later, later))


def _unconnected(tails: Ints, heads: Ints, size: int) -> Bools:
    """States with no move between them. Those with few neighbours go first, to add few moves."""
    neighbours = np.bincount(tails, minlength=size) + np.bincount(heads, minlength=size)
    # Ties are broken by a scrambled order: in reading order, a grid would lose one state a round.
    rank = neighbours + np.arange(size) * 0.6180339887498949 % 1
    chosen = np.ones(size, dtype=bool)
    chosen[np.where(rank[tails] > rank[heads], tails, heads)] = False
    return chosen
