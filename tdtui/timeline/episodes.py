"""Jumping to the start or the end of an episode, whose step is not known beforehand."""

from tdtui.learning.loop import LAST_STEP
from tdtui.timeline.script import MAX_STEPS
from tdtui.timeline.timeline import Job, Timeline


def _toward_episode_end(timeline: Timeline, episode: int) -> Job:
    """Arrives without a record."""
    run = timeline.runs[0]
    # Where the run has been seen before, its checkpoints lead most of the way.
    seen = timeline.checkpoints.last_where(lambda runs: runs[0].curve.episodes < max(episode, 1))
    checkpoint = timeline.checkpoint_before(seen + 1) if episode else 0
    if checkpoint > timeline.step or run.episodes >= episode:
        timeline.restore(checkpoint)
    while run.episodes < episode:
        timeline.advance(MAX_STEPS, episode)
        if run.episodes < episode:
            yield


def to_episode_end(timeline: Timeline, episode: int) -> Job:
    yield from _toward_episode_end(timeline, episode)
    # A frame on the way takes a step of its own, and that may have been the last.
    yield from timeline.travel(_last_end(timeline))


def to_episode_start(timeline: Timeline, episode: int) -> Job:
    """Go to an episode's first transition."""
    yield from _toward_episode_end(timeline, episode - 1)
    yield from timeline.travel(_last_end(timeline) + 1)


def _last_end(timeline: Timeline) -> int:
    return int(timeline.runs[0].curve.end.latest[-1, LAST_STEP])


def episode_start(timeline: Timeline, learner: int = 0) -> int:
    """The step before the first transition of the episode on show."""
    ends = timeline.runs[learner].curve.end.latest[:, LAST_STEP]
    return int(ends[ends < timeline.step].max(initial=0))
