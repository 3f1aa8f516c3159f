"""The arithmetic of each update, written out as a student would."""

from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.explain.problem import Problem
from tdtui.explain.rounding import Rounded, printed_operands, rounded, texts
from tdtui.explain.working import Worked
from tdtui.learning.settings import Settings
from tdtui.learning.targets import lambda_target

MOST_REWARDS = 6
"""A return with more shows its first few, and then what the others add up to."""
FIRST_REWARDS = 3


class Sums(NamedTuple):
    """Such as `0 + 0.9·0.5 = 0.45`: a target and a δ for each update that `opens`, then all updates."""

    targets: list[str]
    deltas: list[str]
    updates: list[str]


def formulas(settings: Settings) -> list[tuple[str, str]]:
    """The same three in symbols, each after its name."""
    algorithm = settings.algorithm
    entry, change = algorithm.entry, "α·δ"
    if algorithm.traced:
        entry = entry.capitalize()
        change = f"α·δ·e{entry[1:]}"
    if algorithm.dutch:
        change = "α·(δ + ΔV)·e(s), and - α·ΔV for S"
    start = f"({entry} + its changes so far)" if settings.summed else entry
    target = "G" if algorithm.waits else "target"
    return [
        (target, algorithm.target.replace("−", "-").replace("…", "...")),
        ("δ", f"{target} - {algorithm.entry}"),
        (entry, f"{start} + {change}"),
    ]


def _rows(worked: Worked, chosen: Ints) -> Worked:
    return Worked._make(column[chosen] for column in worked)


def _filled(pattern: str, result: Rounded, first: Floats, *others: Floats) -> list[str]:
    columns = [texts(first), *(texts(each, bracketed=True) for each in others)]
    sums = map(pattern.format, *columns, strict=True)
    return list(map("{} = {}".format, sums, texts(result.shown()), strict=True))


def _weight(gamma: float, power: int) -> str:
    return f"{gamma:.12g}·" if power == 1 or gamma == 1 else f"{gamma:.12g}^{power}·"


def _returns(problem: Problem, worked: Worked, listed: int, estimated: bool) -> list[str | None]:
    """For targets that all list as many rewards; None where the rule has another form."""
    gamma, paid = problem.settings.gamma, problem.episodes.transitions.reward
    rewards = [paid[worked.row + k] if k else worked.reward for k in range(listed)]
    weights = [gamma**k for k in range(listed)]
    parts = [weight * reward for weight, reward in zip(weights, rewards, strict=True)]
    discount = gamma**worked.rewards
    estimate = worked.last_estimate if estimated else np.zeros(len(discount))
    parts.append(discount * estimate)
    rest, shortened = worked.target - np.sum(parts, axis=0), worked.rewards[0] > listed
    target = rounded(worked.target, *parts)
    *shown, shown_rest, shown_estimate = printed_operands(
        lambda *each: np.dot([*weights, shortened], each[:-1]) + discount * each[-1],
        target,
        *map(rounded, rewards),
        rounded(rest, worked.target, *parts),
        rounded(estimate),
    )
    # Undiscounted rewards are simply added. An estimate keeps its γ, which tells it from them.
    terms = ["{}" if k == 0 or gamma == 1 else _weight(gamma, k) + "{}" for k in range(listed)]
    columns = [texts(reward, bracketed=k > 0) for k, reward in enumerate(shown)]
    if shortened:
        terms.append("[{} more: {}]")
        columns += [texts((worked.rewards - listed).astype(float)), texts(shown_rest)]
    if estimated:
        terms.append("{}{}")
        powers, places = np.unique(worked.rewards, return_inverse=True)
        factors = np.array([_weight(gamma, power) for power in powers.tolist()], dtype=object)
        columns += [factors[places].tolist(), texts(shown_estimate, bracketed=True)]
    pattern = " + ".join(terms) + " = {}" if len(terms) > 1 else "{}"
    sums = map(pattern.format, *columns, texts(target.shown()), strict=True)
    fits = shortened | (np.abs(rest) <= 1e-9 * np.abs(parts).max(axis=0))
    return [text if ok else None for text, ok in zip(sums, fits.tolist(), strict=True)]


def _lambda_returns(problem: Problem, worked: Worked) -> list[str]:
    """λ-returns that have a later one to lean on."""
    gamma, lam = problem.settings.gamma, problem.settings.lam
    reward, later = problem.episodes.transitions.reward[worked.row], worked.next_target
    target = rounded(worked.target, reward, gamma * (1 - lam) * worked.onward, gamma * lam * later)
    shown = printed_operands(
        lambda R, V, G: R + gamma * ((1 - lam) * V + lam * G),
        target,
        *map(rounded, (reward, worked.onward, later)),
    )
    return _filled(f"{{}} + {gamma:.12g}·({1 - lam:.12g}·{{}} + {lam:.12g}·{{}})", target, *shown)


def _targets(problem: Problem, worked: Worked) -> list[str]:
    algorithm, episodes = problem.settings.algorithm, problem.episodes
    long = worked.rewards > MOST_REWARDS
    estimated = np.ones_like(long)
    if algorithm.waits:
        # A return that reaches the end is its rewards alone.
        final = episodes.transitions.onward[worked.row + worked.rewards - 1]
        estimated &= final != len(episodes.states) - 1
    blended = ~np.isnan(worked.next_target) & (algorithm.terms is lambda_target)
    written = np.full(len(long), None, dtype=object)
    if blended.any():
        written[blended] = _lambda_returns(problem, _rows(worked, np.flatnonzero(blended)))
    # Targets of one shape are written together, which is what keeps a million of them quick.
    shapes = 2 * np.minimum(worked.rewards, MOST_REWARDS + 1) + estimated
    for shape in np.unique(shapes[~blended]).tolist():
        chosen = np.flatnonzero((shapes == shape) & ~blended)
        first = chosen[0]
        listed = FIRST_REWARDS if long[first] else int(worked.rewards[first])
        written[chosen] = _returns(problem, _rows(worked, chosen), listed, bool(estimated[first]))
    whole = np.flatnonzero([text is None for text in written])
    written[whole] = texts(rounded(worked.target[whole]).shown())
    sums: list[str] = written.tolist()
    return sums


def _delta(worked: Worked) -> Rounded:
    return rounded(worked.delta, worked.target, worked.own_old)


def _deltas(worked: Worked) -> list[str]:
    delta = _delta(worked)
    shown = printed_operands(np.subtract, delta, rounded(worked.target), rounded(worked.own_old))
    return _filled("{} - {}", delta, *shown)


def _dutch_updates(worked: Worked) -> list[str]:
    step, taken_off = worked.alpha * worked.trace, worked.own * worked.alpha * worked.delta_V
    new = rounded(worked.new, worked.old, step * worked.target, step * worked.own_old, taken_off)
    old, alpha, delta, delta_V, trace = printed_operands(
        lambda old, alpha, delta, delta_V, trace: (
            old + alpha * (delta + delta_V) * trace - worked.own * alpha * delta_V
        ),
        new,
        rounded(worked.old),
        rounded(worked.alpha),
        _delta(worked),
        rounded(worked.delta_V, worked.own_old),
        rounded(worked.trace),
    )
    pattern = "{0} + {1}·({2} + {3})·{4}"
    others = _filled(pattern, new, old, alpha, delta, delta_V, trace)
    own = _filled(pattern + " - {1}·{3}", new, old, alpha, delta, delta_V, trace)
    return [a if is_own else b for a, b, is_own in zip(own, others, worked.own, strict=True)]


def _updates(settings: Settings, worked: Worked) -> list[str]:
    if settings.algorithm.dutch:
        return _dutch_updates(worked)
    step = worked.alpha * worked.trace
    change = step * worked.delta
    start = rounded(worked.old)
    if settings.summed:
        start = rounded(worked.new - change, worked.new, change)
    new = rounded(worked.new, start.exact, change, step * worked.target, step * worked.own_old)
    factors = [rounded(worked.alpha), _delta(worked)]
    if settings.algorithm.traced:
        factors.append(rounded(worked.trace))
    shown = printed_operands(lambda old, *each: old + np.prod(each, axis=0), new, start, *factors)
    return _filled("{} + " + "·".join("{}" for _ in factors), new, *shown)


def sums_of(problem: Problem, worked: Worked) -> Sums:
    opening = _rows(worked, np.flatnonzero(worked.opens))
    with np.errstate(all="ignore"):
        return Sums(
            _targets(problem, opening), _deltas(opening), _updates(problem.settings, worked)
        )
