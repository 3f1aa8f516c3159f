"""Bias and variance: where each kind of target falls, over many episodes from one state."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.learning.credit.episode import lambda_returns
from tdtui.learning.driver import Driver
from tdtui.learning.lanes import Lanes
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings
from tdtui.learning.tape import Transitions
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
    runs = range(_FIRST_RUN, _FIRST_RUN + EPISODES)
    driver = Driver(world, Lanes([settings] * EPISODES, runs))
    driver.state = np.full(EPISODES, state)
    parts: list[Transitions] = []
    while not parts or (
        (driver.in_blocks or not driver.episodes.all())
        and driver.step < HORIZON
        and settings.gamma**driver.step > _NEGLIGIBLE
    ):
        parts.append(driver.advance(100).transitions)
    joined = Transitions._make(np.concatenate(column).T for column in zip(*parts, strict=True))
    joined.over[:, -1] = True
    in_first = joined.over.cumsum(axis=1) == joined.over
    return Transitions._make(column[in_first] for column in joined)


def sample_targets(world: World, settings: Settings, values: Floats, state: int) -> TargetSpread:
    epsilon = Schedule(settings.epsilon.limit)
    sampler = Settings(
        "td0", gamma=settings.gamma, epsilon=epsilon, policy=settings.policy, seed=settings.seed
    )
    episodes = _episodes(world, sampler, state)
    lasts = episodes.over.nonzero()[0]
    lengths = np.diff(lasts, prepend=-1)
    firsts = lasts - lengths + 1
    time = np.arange(len(episodes.over)) - firsts.repeat(lengths)

    def targets(lam: float, n: int) -> Floats:
        """An n-step return is the Monte Carlo return of an episode that is cut off after n steps."""
        near = time < n
        over = (episodes.over | (time == n - 1))[near]
        returns = lambda_returns(
            episodes.reward[near], values[episodes.onward[near]], over,
            np.array(settings.gamma), np.array(lam), min(n, int(lengths.max())),
        )  # fmt: skip
        return returns.compress(time[near] == 0)

    with np.errstate(all="ignore"):
        found = {
            "TD(0)": targets(1, 1),
            f"{settings.n}-step": targets(1, settings.n),
            f"λ {settings.lam:g}": targets(settings.lam, HORIZON),
            "Monte Carlo": targets(1, HORIZON),
        }
    matters = settings.gamma**lengths > _NEGLIGIBLE
    return TargetSpread(state, found, int((matters & (episodes.onward[lasts] != world.end)).sum()))
