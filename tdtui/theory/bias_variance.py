"""Bias and variance: each kind of target from one state, solved from the model and sampled."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.exact.evaluation import total_of
from tdtui.exact.reference import Valuation, solve
from tdtui.learning.given import Follower
from tdtui.learning.learner import Learner
from tdtui.learning.loop import Transitions
from tdtui.learning.reference import valuation_of
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings
from tdtui.learning.streams import Stream
from tdtui.theory.moves import moves_of
from tdtui.worlds.world import World

EPISODES = 400
HORIZON = 2000
_NEGLIGIBLE = 1e-6
_FIRST_RUN = 1_000_000
"""These episodes use streams of their own, which no run or sweep on show does."""


def unsuited(settings: Settings) -> str:
    if settings.algorithm.control:
        return "This view compares targets for V, so it needs a prediction method."
    if settings.algorithm.sweeps:
        return "This view compares sampled targets, and dynamic programming samples none."
    return ""


class Moments(NamedTuple):
    """Of a target, from the model. They are NaN where there is no finite value."""

    mean: float
    sd: float


@dataclass(frozen=True, eq=False)
class SampledTargets:
    """Each dictionary has an item for each kind of target."""

    state: int
    name: str
    true: float
    moments: dict[str, Moments]
    targets: dict[str, Floats]
    """Samples, which are the real thing only where none is `unfinished`."""
    unfinished: dict[str, int]
    """How many samples were cut off at the horizon while later steps still counted."""


def n_step_moments(valuation: Valuation, values: Floats, n: int, state: int) -> Moments:
    """The mean is (T_π)ⁿV. Each step adds its own variance to γ² times that of the later ones."""
    moves, gamma = moves_of(valuation), valuation.gamma

    def expected(by_move: Floats) -> Floats:
        return np.bincount(moves.state, moves.chance * by_move, len(values)).astype(float)

    mean, variance = values, np.zeros(len(values))
    for step in range(1, n + 1):
        earlier = mean, variance
        targets = moves.reward + gamma * mean[moves.next_state]
        mean = expected(targets)
        variance = expected(
            (targets - mean[moves.state]) ** 2 + gamma**2 * variance[moves.next_state]
        )
        # An n far beyond the length of any episode need not be counted out.
        if step % 256 == 0 and np.allclose((mean, variance), earlier, rtol=1e-13, atol=1e-30):
            break
    return Moments(float(mean[state]), float(np.sqrt(variance[state])))


def _lambda_moments(valuation: Valuation, values: Floats, lam: float) -> tuple[Floats, Floats]:
    """G = R + γ(1 − λ)·V(S′) + γλ·G′ is an ordinary return, of other rewards at the discount γλ."""
    world, policy, discount = valuation.world, valuation.probabilities(), valuation.gamma * lam
    paid = world.outcomes.reward + (valuation.gamma - discount) * values[world.onward]
    mean = total_of(world, policy, discount, paid)
    known = np.nan_to_num(mean)
    surprise = paid + discount * known[world.onward] - known[:, None, None]
    variance = total_of(world, policy, discount**2, surprise**2)
    return mean, np.where(np.isnan(mean), np.nan, np.sqrt(np.maximum(variance, 0)))


@lru_cache(maxsize=4)
def _return_sd(valuation: Valuation) -> Floats:
    return _lambda_moments(valuation, np.zeros(len(valuation.world.states)), 1)[1]


def lambda_moments(valuation: Valuation, values: Floats, lam: float, state: int) -> Moments:
    if lam == 1:
        # The full return reads no estimate, and its mean is what v_π is defined to be.
        mean, sd = solve(valuation).v, _return_sd(valuation)
    else:
        mean, sd = _lambda_moments(valuation, values, lam)
    return Moments(float(mean[state]), float(sd[state]))


@lru_cache(maxsize=4)
def _episodes(world: World, settings: Settings, state: int) -> Transitions:
    """One episode after another along a single axis, each with `over` at its end."""
    learner, parts, steps = Learner(world, settings), [], 0
    outset = learner.save()
    for done, run in enumerate(range(_FIRST_RUN, _FIRST_RUN + EPISODES)):
        learner.load(outset, world, settings)
        learner.stream, learner.at.state = Stream(settings.seed, run, len(world.actions)), state
        ahead = (EPISODES - done) * steps / max(done, 1)
        parts.append(learner.advance(HORIZON, episodes=1, steps_ahead=ahead).transitions)
        steps += learner.at.step
    return Transitions._make(map(np.concatenate, zip(*parts, strict=True)))


def _horizon(gamma: float) -> int:
    """In whole hundreds: the steps after which nothing counts, up to `HORIZON`."""
    return next(
        (steps for steps in range(100, HORIZON, 100) if gamma**steps <= _NEGLIGIBLE), HORIZON
    )


def _first_targets(
    settings: Settings, values: Floats, episodes: Transitions, length: int
) -> Floats:
    """The target that an algorithm's own rule forms for the first step of each episode.

    That step is credited to a spare entry of the episode's own, which α 1 moves from 0 to the target.
    Later steps go to one more spare entry, so that the values stay as they are. Only the first
    `length` steps of an episode can matter.
    """
    firsts = np.flatnonzero(np.r_[True, episodes.over[:-1]])
    time = np.arange(len(episodes.over)) - firsts.repeat(np.diff(firsts, append=len(episodes.over)))
    spare = np.zeros(len(time), dtype=np.intp)
    spare[firsts] = np.arange(1, len(firsts) + 1)
    shift = len(firsts) + 1
    moved = episodes._replace(
        state=spare, onward=episodes.onward + shift, over=episodes.over | (time == length - 1)
    )
    given = Transitions._make(column[time < length] for column in moved)
    table = np.r_[np.zeros(shift), values][:, None]
    follower = Follower(
        replace(settings, alpha=Schedule(1)), np.ones(table.shape, bool), table, given
    )
    return follower.finish()[1:shift, 0]


def sample_targets(world: World, settings: Settings, values: Floats, state: int) -> SampledTargets:
    sampler = Settings(
        "td0",
        gamma=settings.gamma,
        epsilon=Schedule(settings.epsilon.limit),
        policy=settings.policy,
        max_steps=_horizon(settings.gamma),
        seed=settings.seed,
    )
    episodes = _episodes(world, sampler, state)
    lasts = episodes.over.nonzero()[0]
    cut_at = np.diff(lasts, prepend=-1)[episodes.onward[lasts] != world.end]
    valuation = valuation_of(world, sampler)
    sampled = SampledTargets(
        state, world.states[state], float(solve(valuation).v[state]), {}, {}, {}
    )
    # Each kind of target, with its n and its λ.
    for name, algo, n, lam in (
        ("TD(0)", "td0", 1, 1.0),
        (f"{settings.n}-step", "n-step", settings.n, 1.0),
        (f"λ {settings.lam:g}", "lambda-return", None, settings.lam),
        ("Monte Carlo", "mc", None, 1.0),
    ):
        rule = replace(sampler, algo=algo, n=min(settings.n, HORIZON), lam=settings.lam)
        sampled.targets[name] = _first_targets(rule, values, episodes, n or HORIZON)
        counts_still = (settings.gamma * lam) ** cut_at > _NEGLIGIBLE
        with np.errstate(all="ignore"):
            if n is None:
                sampled.moments[name] = lambda_moments(valuation, values, lam, state)
            else:
                sampled.moments[name] = n_step_moments(valuation, values, n, state)
                counts_still &= cut_at < n
        sampled.unfinished[name] = int(counts_still.sum())
    return sampled
