"""Bias and variance: where each kind of target falls, over many episodes from one state."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.learning.given import Follower
from tdtui.learning.learner import Learner
from tdtui.learning.loop import Transitions
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings
from tdtui.learning.streams import Stream
from tdtui.worlds.world import World

EPISODES = 400
HORIZON = 2000
_NEGLIGIBLE = 1e-6
_FIRST_RUN = 1_000_000
"""These episodes use streams of their own, which no run or sweep on show does."""


def unsuited(settings: Settings) -> str:
    if settings.algorithm.control:
        return "This view compares targets for V. Press a and choose td0 or another prediction."
    return ""


@dataclass(frozen=True, eq=False)
class TargetSpread:
    state: int
    targets: dict[str, Floats]
    unfinished: int
    """Episodes that had not ended at the horizon. Their returns bootstrap there."""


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


def sample_targets(world: World, settings: Settings, values: Floats, state: int) -> TargetSpread:
    sampler = Settings(
        "td0",
        gamma=settings.gamma,
        epsilon=Schedule(settings.epsilon.limit),
        policy=settings.policy,
        max_steps=_horizon(settings.gamma),
        seed=settings.seed,
    )
    episodes = _episodes(world, sampler, state)
    rules = {
        "TD(0)": ("td0", 1),
        f"{settings.n}-step": ("n-step", settings.n),
        f"λ {settings.lam:g}": ("lambda-return", HORIZON),
        "Monte Carlo": ("mc", HORIZON),
    }
    found = {
        name: _first_targets(
            replace(sampler, algo=algo, n=settings.n, lam=settings.lam), values, episodes, length
        )
        for name, (algo, length) in rules.items()
    }
    lasts = episodes.over.nonzero()[0]
    matters = settings.gamma ** np.diff(lasts, prepend=-1) > _NEGLIGIBLE
    return TargetSpread(state, found, int((matters & (episodes.onward[lasts] != world.end)).sum()))
