"""One episode under the forward view and the backward view of TD(λ)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Floats, Ints
from tdtui.learning.given import Follower
from tdtui.learning.loop import Transitions
from tdtui.learning.schedules import Schedule, rate
from tdtui.learning.settings import Settings
from tdtui.timeline.checkpoints import Checkpoint
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.world import World

MAX_LENGTH = 1500
ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0)
_FORWARD, _BACKWARD = "lambda-return", "td-lambda"


def unsuited(settings: Settings) -> str:
    if "two-views" not in settings.algorithm.views:
        return "This view opens up TD(λ) and the λ-return."
    return ""


@dataclass(frozen=True)
class Blend:
    """The λ-return of one step, taken apart. The last of the returns is the tail."""

    returns: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class TwoViews:
    """All of it is for the table as it stood when the episode began."""

    settings: Settings
    first_step: int
    episode: Transitions
    shortened: bool
    """Whether the episode goes on beyond what is analysed."""
    values: Floats
    deltas: Floats
    lambda_returns: Floats
    states: Ints
    """The states that the episode visits. The arrays below have one column for each."""
    traces: Floats
    forward: Floats
    backward: Floats
    forward_summed: Floats
    backward_summed: Floats
    drift: Floats
    """The largest gap between the two online views, for each of `ALPHAS`."""

    def blend(self, t: int) -> Blend:
        """With the table held fixed, an n-step return is V(S) plus its n discounted TD errors."""
        gamma, lam = self.settings.gamma, self.settings.lam
        earlier = np.arange(len(self.deltas) - t)
        weights = (1 - lam) * lam**earlier
        weights[-1] = lam ** earlier[-1]
        returns = self.values[self.episode.state[t]] + (gamma**earlier * self.deltas[t:]).cumsum()
        return Blend(returns, weights)


class EpisodeStart(NamedTuple):
    """A learner as an episode begins."""

    step: int
    table: Floats
    counts: Array


def _all_changes(follower: Follower) -> Array:
    parts = []
    while follower.left:
        parts.append(follower.noted().changes)
    return np.concatenate(parts)


def analyse(
    world: World, settings: Settings, before: EpisodeStart, episode: Transitions
) -> TwoViews:
    """Give one episode to the real rules of both views."""
    shortened, length = not episode.over[-1], len(episode.over)
    episode = episode._replace(over=np.arange(length) == length - 1)
    states, values = np.unique(episode.state), before.table[:, 0]

    def follower(algo: str, summed: bool, alpha: Schedule = settings.alpha) -> Follower:
        rule = replace(settings, algo=algo, summed=summed, alpha=alpha)
        made = Follower(rule, world.allowed, before.table, episode)
        made.agent.counts[...] = before.counts
        return made

    def change(follower: Follower) -> Floats:
        moved: Floats = follower.finish()[states, 0] - values[states]
        return moved

    def online_gap(alpha: Schedule) -> float:
        forward = change(follower(_FORWARD, summed=False, alpha=alpha))
        backward = change(follower(_BACKWARD, summed=False, alpha=alpha))
        return float(np.abs(forward - backward).max())

    forward, backward = follower(_FORWARD, summed=False), follower(_BACKWARD, summed=False)
    backward_summed = follower(_BACKWARD, summed=True)
    returns, traced, held = map(_all_changes, (forward, backward, backward_summed))
    traces = np.zeros((length, len(states)))
    traces[traced["t"], states.searchsorted(traced["state"])] = traced["trace"]
    with np.errstate(all="ignore"):
        return TwoViews(
            settings=settings,
            first_step=before.step,
            episode=episode,
            shortened=shortened,
            values=values,
            deltas=held["delta"][held["own"] > 0],
            lambda_returns=returns["target"],
            states=states,
            traces=traces,
            forward=change(forward),
            backward=change(backward),
            forward_summed=change(follower(_FORWARD, summed=True)),
            backward_summed=change(backward_summed),
            drift=np.array([online_gap(Schedule(alpha)) for alpha in ALPHAS]),
        )


def stands_alone(checkpoint: Checkpoint) -> bool:
    """Whether another timeline can start from it."""
    return all(run.learner.agent.memory is not None for run in checkpoint)


def look_ahead(
    script: Script, known: dict[int, Checkpoint], start: int, learner: int, settings: Settings
) -> TwoViews:
    """Play the episode that begins at `start` on a timeline of its own, and analyse it."""
    timeline = Timeline(script.alone(learner))
    for step, checkpoint in known.items():
        timeline.checkpoints.add(step, [checkpoint[learner]])
        timeline.restore(step)
    timeline.seek(start)
    run = timeline.runs[0]
    before = EpisodeStart(start, run.table.copy(), run.learner.agent.counts.copy())
    ended = run.episodes
    parts = []
    while run.episodes == ended and (left := start + MAX_LENGTH - run.step):
        parts.append(timeline.advance(left, ended + 1)[0].transitions)
    episode = Transitions._make(map(np.concatenate, zip(*parts, strict=True)))
    if settings.alpha.has_floor:
        settings = replace(settings, alpha=Schedule(rate(settings.alpha, ended + 1)))
    return analyse(run.world, settings, before, episode)
