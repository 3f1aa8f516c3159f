"""One episode under the forward view and the backward view of TD(λ)."""

from dataclasses import dataclass, replace

import numpy as np

from tdtui.base.arrays import Floats, Ints, Saved
from tdtui.learning.credit import make_learner
from tdtui.learning.credit.learner import Learner
from tdtui.learning.credit.traces import Traces
from tdtui.learning.lanes import Lanes
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings
from tdtui.learning.table import Updates
from tdtui.learning.tape import Transitions
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Timeline
from tdtui.worlds.world import World

MAX_LENGTH = 1500
ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0)


def unsuited(settings: Settings) -> str:
    if settings.algo not in ("td-lambda", "lambda-return"):
        return "This view opens up TD(λ). Press a and choose td-lambda or lambda-return."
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
        gamma, lam = self.settings.gamma, self.settings.lam
        earlier = np.arange(len(self.episode.reward) - t)
        rewards = (gamma**earlier * self.episode.reward[t:]).cumsum()
        weights = (1 - lam) * lam**earlier
        weights[-1] = lam ** earlier[-1]
        return Blend(
            rewards + gamma ** (earlier + 1) * self.values[self.episode.onward[t:]], weights
        )


def _loaded(world: World, lanes: Lanes, before: Saved, episode: Transitions) -> Learner:
    learner = make_learner(lanes, world.allowed)
    learner.table.fill(before["values"])
    learner.table.counts[...] = before["counts"]
    learner.tape.extend(Transitions._make(column[:, None] for column in episode))
    return learner


def analyse(world: World, settings: Settings, before: Saved, episode: Transitions) -> TwoViews:
    """Give one episode to the real learners of both views. `before` is a saved table."""
    shortened, length = not episode.over[-1], len(episode.over)
    episode = episode._replace(over=np.arange(length) == length - 1)
    states, values = np.unique(episode.state), before["values"][0, :, 0]

    def learner(algo: str, summed: bool, alphas: tuple[float, ...] = ()) -> Learner:
        each = [replace(settings, algo=algo, summed=summed)]
        return _loaded(world, Lanes(each, alphas=[Schedule(a) for a in alphas]), before, episode)

    def change(learned: Learner) -> Floats:
        learned.learn(length)
        moved: Floats = learned.table.values[..., 0, :, 0][..., states] - values[states]
        return moved

    forward, backward = learner("lambda-return", False), learner("td-lambda", False)
    assert isinstance(backward, Traces)
    log: list[Updates] = []
    forward.table.log = log
    traces = np.empty((length, len(states)))
    with np.errstate(all="ignore"):
        for t in range(length):
            backward.learn(t + 1)
            traces[t] = backward.traces[0, states, 0]
        changes = [change(each) for each in (forward, backward)]
        changes += [change(learner(algo, True)) for algo in ("lambda-return", "td-lambda")]
        gaps = change(learner("lambda-return", False, ALPHAS)) - change(
            learner("td-lambda", False, ALPHAS)
        )
    return TwoViews(
        settings, int(before["step"][0]), episode, shortened, values, log[0].target, states, traces,
        changes[0], changes[1], changes[2], changes[3], np.abs(gaps).max(axis=1),
    )  # fmt: skip


def look_ahead(
    script: Script, checkpoint: list[Saved], start: int, learner: int, settings: Settings
) -> TwoViews:
    """Play the episode that begins at `start` on a timeline of its own, and analyse it."""
    timeline = Timeline(script)
    timeline.checkpoints.add(int(checkpoint[0]["step"][0]), checkpoint)
    timeline.seek(start)
    run = timeline.runs[learner]
    before, ended = run.save(), run.episodes
    taken: list[list[object]] = []
    while run.episodes == ended and len(taken) < MAX_LENGTH:
        timeline.advance(1)
        assert run.record is not None
        taken.append([column[-1] for column in run.record.pending])
    episode = Transitions._make(map(np.array, zip(*taken, strict=True)))
    return analyse(run.world, settings, before, episode)
