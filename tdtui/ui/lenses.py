"""Fetching the numbers of the view that is open under the grid."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tdtui.learning.settings import Settings
from tdtui.render.scene import Display, inspected_state
from tdtui.theory import convergence, spread, two_views
from tdtui.timeline.journeys import episode_start
from tdtui.timeline.run import RunView
from tdtui.timeline.timeline import Timeline
from tdtui.ui.background import Background

_OBJECTIONS = {
    "convergence": convergence.unsuited,
    "two-views": two_views.unsuited,
    "spread": spread.unsuited,
}


def unsuited(lens: str, settings: Settings) -> str:
    """Why a view does not hold for these settings, if it does not."""
    return _OBJECTIONS[lens](settings) if lens in _OBJECTIONS else ""


def _ode_paths(timeline: Timeline, views: list[RunView], background: Background) -> list[Any]:
    until = max(1024, 1 << timeline.step.bit_length())

    def prepare(index: int) -> Callable[[], Any]:
        setups = {at: (s.world, s.learners[index]) for at, s in timeline.script.setups.items()}
        return partial(convergence.ode_path, setups, views[index].history[0, 2:].copy(), until)

    return [
        background.get(
            ("ode", index), (timeline.version, until), partial(prepare, index), stale=True
        )
        for index in range(len(views))
    ]


def _two_views(timeline: Timeline, view: RunView, learner: int, background: Background) -> Any:
    start = episode_start(timeline)

    def prepare() -> Callable[[], Any]:
        checkpoint = timeline.checkpoints.before(start + 1, two_views.stands_alone)
        return partial(
            two_views.look_ahead,
            timeline.script.copy(),
            {checkpoint: timeline.checkpoints[checkpoint]},
            start,
            learner,
            view.settings,
        )

    return background.get("two-views", (timeline.version, start, learner, view.settings), prepare)


def lens_numbers(
    timeline: Timeline, views: list[RunView], display: Display, background: Background
) -> dict[str, Any]:
    """Fields for the `Scene`."""
    view = views[display.learner]
    if display.lens == "convergence" and not any(convergence.unsuited(v.settings) for v in views):
        return {"ode_paths": _ode_paths(timeline, views, background)}
    if display.lens == "two-views" and not two_views.unsuited(view.settings):
        return {"two_views": _two_views(timeline, view, display.learner, background)}
    if display.lens == "spread" and not spread.unsuited(view.settings):
        state = inspected_state(view.world, display)
        work = partial(spread.sample_targets, view.world, view.settings, view.values, state)
        question = view.world, view.settings, state, view.values.tobytes()
        return {"spread": background.get("spread", question, lambda: work, stale=True)}
    return {}
