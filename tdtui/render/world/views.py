"""What a grid can show. To add a view, add a function and a line in `GRID_VIEWS`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from tdtui.base.arrays import Bools, Floats, any_along
from tdtui.exact.optimal import best_actions
from tdtui.exact.policies import greedy
from tdtui.exact.reference import Reference
from tdtui.learning.paths import greedy_path
from tdtui.learning.settings import Settings
from tdtui.render.numbers import count
from tdtui.render.scales import Scale
from tdtui.timeline.run import RunView
from tdtui.timeline.script import Setup
from tdtui.worlds.world import World

NO_FINITE_VALUE = "no finite value: γ is 1 and it may never end"
_TRUTH_IN_SCALE = 20
"""Times the largest reward. A truth far beyond it would flatten all that is learned for hours."""
_QUICKLY_LEARNED = 200
"""States. In a larger world, any truth would."""


@dataclass(frozen=True, eq=False)
class Field:
    """A number for each state, and what is drawn with it."""

    title: str
    values: Floats
    coloured: Bools
    """The states that have something to show; the rest are left grey."""
    signed: bool = False
    q: Floats | None = None
    arrows: Bools | None = None
    lead: str = "value"
    """What comes first when a cell is small: `value`, `q` or `arrows`."""
    path: frozenset[int] = field(default_factory=frozenset)
    note: str = ""
    holding: Floats | None = None
    """Numbers that the colour scale must cover."""
    learned: bool = False
    """Whether the numbers are the learner's own, and so the last step's changes apply to them."""
    decimals: int = 3


def scale_of(world: World, fields: list[Field]) -> Scale:
    """One scale for all the grids on show."""
    shown = [
        f.q[(world.active & f.coloured)[:, None] & world.allowed]
        if f.lead == "q" and f.q is not None
        else f.values[world.active & f.coloured]
        for f in fields
    ]
    holding = np.concatenate([np.zeros(0), *(f.holding for f in fields if f.holding is not None)])
    return Scale.of(np.concatenate(shown), fields[0].signed, holding)


def _visited(view: RunView) -> Bools:
    return any_along(view.visits, 1)


def _learned(
    view: RunView,
    truth: Reference | None,
    title: str,
    lead: str,
    note: str = "",
    path: tuple[int, ...] = (),
) -> Field:
    world, control = view.world, view.settings.algorithm.control
    holding = np.array([view.settings.init])
    if truth is not None and len(world.states) <= _QUICKLY_LEARNED:
        true = truth.shown[world.scored]
        if np.abs(true).max() <= _TRUTH_IN_SCALE * world.reward_scale:
            holding = np.append(true, view.settings.init)
    arrows = greedy(view.table, world.allowed) & _visited(view)[:, None] if control else None
    if lead == "arrows" and not control and truth is not None:
        arrows = truth.question.preferred()
    return Field(
        title,
        view.values,
        _visited(view) | (not world.has_actions),
        q=view.table if control else None,
        arrows=arrows,
        lead=lead,
        path=frozenset(path),
        note=note,
        holding=holding,
        learned=True,
    )


def _value(view: RunView, truth: Reference | None) -> Field:
    return _learned(
        view, truth, "max Q(s,·)" if view.settings.algorithm.control else "V(s)", "value"
    )


def _q(view: RunView, truth: Reference | None) -> Field:
    return _learned(view, truth, "Q(s,a)", "q")


def _policy(view: RunView, truth: Reference | None) -> Field:
    if not view.settings.algorithm.control:
        return _learned(view, truth, "The policy that is evaluated", "arrows")
    path = greedy_path(view.world, view.table, _visited(view))
    steps = count(len(path.states) - 1, "step")
    note = {
        "ends": f"path: {steps}",
        "loops": f"the path loops at {view.world.states[path.states[-1]]}",
        "unexplored": f"the path is unexplored after {steps}",
    }[path.ending]
    return _learned(view, truth, "Greedy policy", "arrows", note, path.states)


def _traces(view: RunView, _: Reference | None) -> Field:
    used = view.record.traces if view.record else None
    traces = np.zeros(len(view.values)) if used is None else used.max(axis=1)
    title = "Traces, max e(s,·)" if view.settings.algorithm.control else "Traces e(s)"
    note = "cut after this step" if view.record and view.record.traces_cut else ""
    return Field(title, traces, traces > 0, note=note, holding=np.array([0, 1.0]))


def _delta(view: RunView, _: Reference | None) -> Field:
    return Field("Last δ", view.last_delta, ~np.isnan(view.last_delta), signed=True)


def _visits(view: RunView, _: Reference | None) -> Field:
    return Field(
        "Visits", view.visits.sum(axis=1) * 1.0, _visited(view), holding=np.zeros(1), decimals=0
    )


def truth_field(truth: Reference, title: str = "") -> Field:
    world, values, best = truth.question.world, truth.shown, truth.question.policy == "best"
    finite = np.isfinite(values)
    return Field(
        title or f"True value: {'max ' * best}{truth.question.label}",
        values,
        finite,
        q=truth.q if best else None,
        arrows=best_actions(world, truth.q) & finite[:, None] if best else None,
        note="" if finite[world.active].all() else f"– is {NO_FINITE_VALUE}",
    )


def _solving(view: RunView) -> Field:
    return Field(
        "True value", view.values * np.nan, np.zeros(len(view.values), bool), note="solving…"
    )


def _truth(view: RunView, truth: Reference | None) -> Field:
    return _solving(view) if truth is None else truth_field(truth)


def _error(view: RunView, truth: Reference | None) -> Field:
    if truth is None:
        return _solving(view)
    true = truth_field(truth)
    title = f"Error against {truth.question.label}"
    return Field(title, view.values - true.values, true.coloured, signed=True, note=true.note)


@dataclass(frozen=True)
class GridView:
    about: str
    field: Callable[[RunView, Reference | None], Field]
    applies: Callable[[Settings], bool] = lambda _: True


def views_for(setup: Setup) -> list[str]:
    return [name for name, view in GRID_VIEWS.items() if any(map(view.applies, setup.learners))]


GRID_VIEWS = {
    "value": GridView("V(s), or the best Q of each state", _value),
    "policy": GridView(
        "The greedy actions and their path",
        _policy,
        lambda settings: settings.algorithm.control or settings.policy != "random",
    ),
    "q": GridView("Q for every action", _q, lambda settings: settings.algorithm.control),
    "traces": GridView(
        "Eligibility traces, as last used",
        _traces,
        lambda settings: settings.algorithm.traced,
    ),
    "delta": GridView("Each state's last TD error", _delta),
    "visits": GridView("How often each state was left", _visits),
    "truth": GridView("The exact values that the learner is heading for", _truth),
    "error": GridView("Learned minus true", _error),
}
