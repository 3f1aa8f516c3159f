"""Working out α, γ and the traces' decay from what a program's updates did."""

from collections.abc import Callable, Iterator

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.check.evidence import Evidence, Observations

Predict = Callable[[float, float], Floats]
"""What the steps would move, given α and γ. Nearly every rule, right or wrong, is linear in each of them."""
_WINDOW = 5
_COMMON = 0.08
"""A value that fewer steps give is chance, and not worth a try."""


def commonest(values: Floats) -> list[float]:
    """The commonest value in (0, 1], to 3, 5 and 14 figures; none if it is too rare."""
    least = max(np.isfinite(values).sum() * _COMMON, min(values.size / 2, 2))
    values = values[(values > 1e-6) & (values < 1.0005)]
    if not len(values):
        return []
    scale = 10 ** (2 - np.floor(np.log10(values)))
    short = np.round(values * scale) / scale
    distinct, times = np.unique(short, return_counts=True)
    if times.max() < least:
        return []
    middle = np.median(values[short == distinct[times.argmax()]])
    return [*dict.fromkeys(min(float(f"{middle:.{figures}g}"), 1.0) for figures in (3, 5, 14))]


def _implied_alphas(evidence: Evidence, predict: Predict, gamma: float) -> tuple[Floats, Floats]:
    """Each step's α, and how far off that may be."""
    still = predict(0, gamma)
    slope = predict(1, gamma) - still
    return (evidence.moved - still) / slope, evidence.slack / np.abs(slope)


def constant_alphas(evidence: Evidence, predict: Predict, gamma: float) -> list[float]:
    alphas, doubt = _implied_alphas(evidence, predict, gamma)
    sure = evidence.moves & (doubt < 0.02)
    return commonest(alphas[sure]) or commonest(alphas[:, evidence.moves])


def decaying_alphas(
    evidence: Evidence, predict: Predict, gamma: float, clock: Ints
) -> Floats | None:
    """The α of each step, if it may only fall as the clock goes on."""
    alphas, doubt = _implied_alphas(evidence, predict, gamma)
    is_plain = np.ptp(alphas, axis=0) <= doubt[0]
    sure = np.flatnonzero(evidence.moves & is_plain & (doubt[0] < 1e-4 * alphas[0]))
    if len(sure) < _WINDOW:
        return None
    sure = sure[clock[sure].argsort(kind="stable")]
    # In a sequence that only falls, each is the median of its neighbours, and a stray one is not.
    padded = np.pad(alphas[0, sure], _WINDOW // 2, "edge")
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(padded, _WINDOW), axis=1)
    smooth = np.minimum.accumulate(np.minimum(smooth, 1))
    if smooth[-1] > 0.999 * smooth[0]:
        return None
    earlier, later = (clock[sure].searchsorted(clock, side) for side in ("right", "left"))
    most = np.append(1, smooth)[earlier] * (1 + 1e-4)
    least = np.append(smooth, smooth[-1] / 2)[later] * (1 - 1e-4)
    fitting = np.clip(np.nan_to_num(alphas), least, most)
    nearest = np.nan_to_num(np.abs(fitting - alphas) / doubt).argmin(axis=0)
    found: Floats = fitting[nearest, np.arange(len(clock))]
    return found


def _pairs(evidence: Evidence, usable: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Of steps that are likely to share their α, even if it decays."""
    for name in ("time", "visits"):
        steps = np.flatnonzero(usable)
        steps = steps[evidence.observed.clocks[name][evidence.rows[steps]].argsort(kind="stable")]
        yield steps[:-1], steps[1:]


def gammas(evidence: Evidence, predict: Predict) -> list[float]:
    """Two steps give two equations, in α and in γ or αγ."""
    still, only_gamma, only_alpha, both = (predict(a, g)[0] for a in (0, 1) for g in (0, 1))
    # At each step, y = α·p + α·γ·q, or y = α·p + γ·q where a mistake leaves γ outside α's bracket.
    y, p, q = evidence.moved - still, only_alpha - still, both - only_alpha
    is_scaled = np.allclose(only_gamma, still, equal_nan=True)
    found = []
    for i, j in _pairs(evidence, evidence.moves):
        # Cramer's rule: over the determinant, these are α and the factor of q.
        determinant = p[i] * q[j] - p[j] * q[i]
        alpha, rest = y[i] * q[j] - y[j] * q[i], p[i] * y[j] - p[j] * y[i]
        found.append(rest / (alpha if is_scaled else determinant))
    return commonest(np.concatenate(found))


def least_squares(evidence: Evidence, predict: Predict) -> tuple[list[float], list[float]]:
    """Values for α and for γ, where rounding is too coarse for any two steps to give them."""
    still, only_alpha, both = predict(0, 0), predict(1, 0), predict(1, 1)
    usable = ~evidence.excused & (np.ptp(both, axis=0) == 0)
    columns = np.stack([(only_alpha - still)[0], (both - only_alpha)[0]], axis=1)[usable]
    if not (usable.any() and np.isfinite(columns).all()):
        return [], []
    (alpha, product), *_ = np.linalg.lstsq(columns, (evidence.moved - still[0])[usable])
    alphas, gammas = (
        [short for places in (1, 2, 3) if 0 < (short := round(float(value), places)) <= 1]
        for value in (alpha, product / alpha)
    )
    return alphas, gammas


def decays(observed: Observations) -> list[float]:
    """The entry of the step before moves by γλ times as much as the step's own."""
    run = observed.run
    steps = np.flatnonzero(run.changed > 1)[:3000]
    own, before = (
        run.values_before(steps + 1, entries) - run.values_before(steps, entries)
        for entries in (run.own_entry[steps], run.own_entry[steps - 1])
    )
    return commonest((before / own)[run.own_entry[steps] != run.own_entry[steps - 1]])
