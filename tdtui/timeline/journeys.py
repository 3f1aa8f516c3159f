"""Going somewhere that is not known as a step number."""

import numpy as np

from tdtui.base.checks import InputError
from tdtui.timeline.timeline import STRIDE, Job, Timeline

SURPRISE_QUANTILE = 0.95
SURPRISE_SEARCH = 20_000


def to_episode_end(timeline: Timeline, episode: int) -> Job:
    ends = timeline.runs[0].series["episodes"].rows[:, 0]
    if episode <= len(ends):
        yield from timeline.travel(int(ends[episode - 1]) if episode else 0)
        return
    # Where the future has been seen before, its checkpoints lead most of the way.
    checkpoint = timeline.checkpoints.last_where(lambda runs: runs[0]["episodes"][0] < episode)
    if checkpoint > timeline.step:
        timeline.restore(checkpoint)
    while timeline.runs[0].episodes < episode:
        yield
        if timeline.runs[0].episodes < episode:
            timeline.advance(STRIDE, episode)


def to_episode_start(timeline: Timeline, episode: int) -> Job:
    """Go to an episode's first transition."""
    yield from to_episode_end(timeline, episode - 1)
    ends = timeline.runs[0].series["episodes"].rows[:, 0]
    yield from timeline.travel(int(ends[episode - 2]) + 1 if episode > 1 else 1)


def episode_start(timeline: Timeline) -> int:
    """The step before the first transition of the episode on show."""
    ends = timeline.runs[0].series["episodes"].rows[:, 0]
    earlier = int(ends.searchsorted(timeline.step))
    return int(ends[earlier - 1]) if earlier else 0


def to_surprise(timeline: Timeline) -> Job:
    """Go on to the next δ that is larger than 95% of the recent ones."""
    run, origin = timeline.runs[0], timeline.step
    recent = np.abs(run.deltas[np.isfinite(run.deltas)])
    usual = np.sort(recent)[int(SURPRISE_QUANTILE * len(recent))] if len(recent) else 0
    threshold = usual + 1e-9 * run.world.reward_scale
    stride = STRIDE
    while timeline.step < origin + SURPRISE_SEARCH:
        start, run.largest_delta = timeline.step, 0
        timeline.advance(stride - 1 or 1)
        if not timeline.has_record:
            timeline.advance(1)
        if run.largest_delta > threshold:
            if timeline.step == start + 1:
                return
            timeline.seek(start)
            stride = max(stride // 8, 1)
        yield
    timeline.seek(origin)
    raise InputError(f"no |δ| above {threshold:.3g} comes in the next {SURPRISE_SEARCH:,} steps")
