"""What a grid can show. To add a view, add a function and a row in `GRID_VIEWS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, any_along
from tdtui.base.checks import InputError, one_of
from tdtui.base.names import count
from tdtui.exact.optimal import best_actions
from tdtui.exact.policies import greedy
from tdtui.exact.reference import Reference
from tdtui.learning.initial import Initial, common_value
from tdtui.learning.paths import Path, greedy_path
from tdtui.learning.settings import Settings
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.scales import Ramp, Scale
from tdtui.render.world.marks import Marks
from tdtui.timeline.run import RunView
from tdtui.timeline.script import Setup
from tdtui.worlds.world import World

NO_FINITE_VALUE = "no finite value: γ is 1 and it may never end"
PATH_WAITS = "the path waits"
_TRUTH_IN_SCALE = 20
"""Times the largest reward. A truth far beyond it would flatten all that is learned for hours."""
_QUICKLY_LEARNED = 200
"""States. A larger world is learned so slowly that its truth is always left out of the scale."""
_SHARED_UP_TO = 2
"""Times the range of a learner's own scale."""


@dataclass(frozen=True, eq=False)
class StateValues:
    """A number for each state, and what is drawn with it."""

    title: str
    values: Floats
    coloured: Bools
    """The states that have something to show; the rest are left grey."""
    ramp: Ramp = "values"
    q: Floats | None = None
    arrows: Bools | None = None
    lead: str = "value"
    """What comes first when a cell is small: `value`, `q` or `arrows`."""
    path: tuple[int, ...] = ()
    tried: Bools | None = None
    """Which actions have been taken in each state."""
    untried: Bools | None = None
    """States that were visited, but whose best Q is only the initial value of an untried action."""
    truth: Floats | None = None
    """On a chain, the line that the bars are heading for."""
    note: str = ""
    holding: Floats | None = None
    """Numbers that the colour scale must cover."""
    learned: bool = False
    """Whether the numbers are the learner's own, and so the last step's changes apply to them."""
    decimals: int = 3
    heading: str = "value"
    """Of its column in a table."""

    def text(self, state: int, width: int) -> str:
        value = float(self.values[state])
        if np.isnan(value) and not self.learned:
            return "–"
        return fitted(value, width, self.ramp == "signed", self.decimals)


def _scale(world: World, shown: StateValues) -> Scale:
    if shown.lead == "q" and shown.q is not None and shown.tried is not None:
        values = shown.q[shown.tried & world.allowed & world.active[:, None]]
    else:
        values = shown.values[world.active & shown.coloured]
    return Scale.of(values, shown.ramp, shown.holding)


def scales_of(world: World, fields: list[StateValues]) -> list[Scale]:
    """Compared learners share one scale, unless that would flatten the colours of one of them."""
    scales = [_scale(world, shown) for shown in fields]
    # A learner with nothing coloured yet has no say.
    scales = [
        scale for scale, shown in zip(scales, fields, strict=True) if shown.coloured.any()
    ] or scales
    if len(scales) == 1:
        return scales * len(fields)
    low, high = min(scale.low for scale in scales), max(scale.high for scale in scales)
    if any((scale.high - scale.low) * _SHARED_UP_TO < high - low for scale in scales):
        return scales
    below, above = (any(scale.clipped[end] for scale in scales) for end in (0, 1))
    return [replace(scale, low=low, high=high, clipped=(below, above)) for scale in scales]


def _given(view: RunView) -> Bools:
    """The states whose values came in a table, and so mean something before any step."""
    init = view.settings.init
    return init.known if isinstance(init, Initial) else np.zeros(len(view.values), dtype=bool)


def _visited(view: RunView) -> Bools:
    return any_along(view.visits, 1) | _given(view)


def _learned(view: RunView, truth: Reference | None, title: str, lead: str) -> StateValues:
    world, visited = view.world, _visited(view)
    init, given = view.settings.init, _given(view)
    holding, line = np.array([common_value(init)]), None
    if truth is not None and len(world.states) <= _QUICKLY_LEARNED:
        true = truth.shown[world.scored]
        if np.abs(true).max() <= _TRUTH_IN_SCALE * world.reward_scale:
            holding = np.append(true, holding)
    if truth is not None and not world.has_actions and np.isfinite(truth.v).all():
        line = truth.v
    # A state that still waits for its first update has only its initial value to show.
    updated = ~np.isnan(view.last_delta) | given
    coloured = updated if world.has_actions else world.active
    ramp: Ramp = "muted" if lead == "arrows" else "values"
    shown = StateValues(
        title, view.values, coloured, ramp, lead=lead, holding=holding, learned=True
    )
    algorithm = view.settings.algorithm
    if algorithm.sweeps and algorithm.finds_policy:
        return replace(shown, arrows=(view.policy > 0) & (visited | algorithm.improves)[:, None])
    if not algorithm.control:
        evaluated = truth.valuation.preferred() if truth and lead == "arrows" else None
        return replace(shown, arrows=evaluated, truth=line)
    best = greedy(view.table, world.allowed) & visited[:, None]
    tried = ((view.visits > 0) & updated[:, None]) | given[:, None]
    known = any_along(best & tried, 1)
    untried = None if lead == "q" else updated & ~known
    return replace(shown, coloured=known, q=view.table, arrows=best, tried=tried, untried=untried)


def _of_tables(view: RunView) -> str:
    tables = view.settings.algorithm.tables
    return f", with Q the mean of {' and '.join(tables)}" if tables else ""


def _value(view: RunView, truth: Reference | None) -> StateValues:
    control = view.settings.algorithm.control
    return _learned(view, truth, f"max Q(s,·){_of_tables(view)}" if control else "V(s)", "value")


def _q(view: RunView, truth: Reference | None) -> StateValues:
    wedges = "" if view.world.layout.is_mapless else ", a wedge for each move"
    return _learned(view, truth, f"Q(s,a){_of_tables(view) or wedges}", "q")


def _policy(view: RunView, truth: Reference | None) -> StateValues:
    algorithm = view.settings.algorithm
    if not algorithm.finds_policy or (algorithm.improves and not view.now.improvements):
        return _learned(view, truth, "The policy that is evaluated", "arrows")
    # Taxi's map shows one errand, which its usual start need not belong to.
    start = (
        Marks.of(view, None, False).focus(view.world) if view.world.layout.shape == "taxi" else None
    )
    choices, title = view.table, "Greedy policy"
    if algorithm.sweeps:
        choices = view.policy
        title = "The policy that is evaluated" if algorithm.improves else "Best at the last backup"
    path = greedy_path(view.world, choices, _visited(view), start)
    shown = _learned(view, truth, title, "arrows")
    is_early = algorithm.sweeps and path.ending == "unexplored"
    return replace(
        shown, note="" if is_early else path_note(view.world, path), path=path.states, untried=None
    )


def way_out_of_loop(world: World, path: Path) -> str:
    """A path follows the likeliest outcomes. Gives what else may lead out of its loop, if anything."""
    outcomes, loop = world.outcomes, path.states[path.states.index(path.states[-1]) :]
    for state, following in pairwise(loop):
        possible, next_state = world.possible[state], outcomes.next_state[state]
        as_meant = outcomes.heading[state] == np.arange(len(world.actions))[:, None]
        # A path does not keep its actions, so any that goes its way must have a way out.
        goes_its_way = (possible & as_meant & (next_state == following)).any(axis=1)
        leaves = (possible & ~np.isin(next_state, loop))[goes_its_way]
        if len(leaves) and leaves.any(axis=1).all():
            return "a slip" if (leaves & ~as_meant[goes_its_way]).any() else "a rarer outcome"
    return ""


def path_note(world: World, path: Path) -> str:
    steps, last = count(len(path.states) - 1, "step"), path.states[-1]
    if path.ending == "loops":
        if way_out := way_out_of_loop(world, path):
            return f"{PATH_WAITS} at {world.states[last]} for {way_out}"
        return f"the path loops at {world.states[last]}"
    if path.ending == "unexplored":
        return f"the path is unexplored after {steps}"
    if path.ends_in_a_hole(world):
        return f"the path ends in a hole after {steps}"
    return f"path: {steps}"


def _traces(view: RunView, _: Reference | None) -> StateValues:
    used = view.record.traces if view.record else None
    traces = np.zeros(len(view.values)) if used is None else used.max(axis=1)
    title = "Traces, max e(s,·)" if view.settings.algorithm.control else "Traces e(s)"
    note = "cut after this step" if view.record and view.record.traces_cut else ""
    return StateValues(
        title, traces, traces > 0, note=note, holding=np.array([0, 1.0]), ramp="tail"
    )


def _model(view: RunView, _: Reference | None) -> StateValues:
    known = view.beliefs.known if view.beliefs else np.zeros_like(view.world.allowed)
    counts, holding = known.sum(axis=1).astype(float), np.array([0, known.shape[1]])
    title = "Actions in the model"
    return StateValues(title, counts, counts > 0, arrows=known, holding=holding, decimals=0)


def _queue(view: RunView, _: Reference | None) -> StateValues:
    priority = view.beliefs.priority if view.beliefs else np.zeros(view.world.allowed.shape)
    largest, title = priority.max(axis=1), "Queue: each state's largest |δ|"
    return StateValues(
        title, largest, largest > 0, "tail", arrows=priority > 0, holding=np.zeros(1)
    )


def _delta(view: RunView, _: Reference | None) -> StateValues:
    title = "Last change" if view.settings.algorithm.sweeps else "Last δ"
    return StateValues(title, view.last_delta, ~np.isnan(view.last_delta), ramp="signed")


def _visits(view: RunView, _: Reference | None) -> StateValues:
    visits = view.visits.sum(axis=1).astype(float)
    title = "Backups" if view.settings.algorithm.sweeps else "Visits"
    return StateValues(title, visits, visits > 0, holding=np.zeros(1), decimals=0)


def truth_field(truth: Reference, title: str = "") -> StateValues:
    world, values, best = truth.valuation.world, truth.shown, truth.valuation.policy == "best"
    finite, of_actions = np.isfinite(values), best and not truth.valuation.of_states
    return StateValues(
        title or f"True value: {'max ' if of_actions else ''}{truth.valuation.label}",
        values,
        finite,
        q=truth.q if of_actions else None,
        arrows=best_actions(world, truth.q) & finite[:, None] if best else None,
        note="" if finite[world.active].all() else f"– is {NO_FINITE_VALUE}",
    )


SOLVED_VIEWS = "value", "policy", "q"


def solved_field(truth: Reference, view: str) -> StateValues:
    """One of the `SOLVED_VIEWS` of exact values."""
    world, is_best = truth.valuation.world, truth.valuation.policy == "best"
    shown = truth_field(truth, "Optimal values, v*" if is_best else truth.valuation.label)
    if view == "value":
        return replace(shown, values=truth.v)
    if not world.has_actions:
        raise InputError(f"{world.name} has no actions, and so no view but value")
    if view == "q":
        title = "Optimal action values, q*" if is_best else shown.title.replace("v", "q", 1)
        return replace(shown, title=title, q=truth.q, lead="q", tried=np.isfinite(truth.q))
    shown = replace(shown, ramp="muted", lead="arrows")
    if not is_best:
        return replace(
            shown, title="The policy that is evaluated", arrows=truth.valuation.preferred()
        )
    path = greedy_path(world, truth.q, shown.coloured)
    shown = replace(shown, title="Optimal policy")
    # On ice, the best way to the goal may be to walk into a wall and slip.
    if path.ending != "ends" or (path.ends_in_a_hole(world) and not world.deterministic):
        return shown
    return replace(shown, note=path_note(world, path), path=path.states)


def map_field(world: World) -> StateValues:
    """No numbers: the world as it is."""
    nothing = np.full(len(world.states), np.nan)
    return StateValues(world.name, nothing, np.zeros(len(nothing), bool), note=world.rules)


def _solving(view: RunView) -> StateValues:
    return StateValues(
        "True value", view.values * np.nan, np.zeros(len(view.values), bool), note="solving…"
    )


def _truth(view: RunView, truth: Reference | None) -> StateValues:
    return _solving(view) if truth is None else truth_field(truth)


def _error(view: RunView, truth: Reference | None) -> StateValues:
    if truth is None:
        return _solving(view)
    true = truth_field(truth)
    title = f"Error against {truth.valuation.label}"
    return StateValues(
        title, view.values - true.values, true.coloured, ramp="signed", note=true.note
    )


class GridView(NamedTuple):
    label: str
    """On its tab."""
    about: str
    field: Callable[[RunView, Reference | None], StateValues]
    applies: Callable[[Settings], bool] = lambda _: True
    lead: str = "value"
    """As its field's, which decides how large its cells must be."""
    always_listed: bool = True
    """Whether it has a tab even where it does not apply."""


def views_for(setup: Setup) -> list[str]:
    return [name for name, view in GRID_VIEWS.items() if any(map(view.applies, setup.learners))]


def view_named(name: object, setup: Setup) -> str:
    name = one_of("delta" if name == "δ" else name, "view", GRID_VIEWS)
    if name not in (suited := views_for(setup)):
        raise InputError(f"{setup.titles} has no {name} view; choose from {', '.join(suited)}")
    return name


GRID_VIEWS = {
    "value": GridView("value", "V(s), or the best Q of each state", _value),
    "policy": GridView("policy", "The greedy actions and their path", _policy,
                       lambda settings: settings.algorithm.finds_policy or settings.policy != "random"),
    "q": GridView("q", "Q for every action", _q, lambda settings: settings.algorithm.control, "q"),
    "traces": GridView("traces", "Eligibility traces, as last used", _traces,
                       lambda settings: settings.algorithm.traced),
    "model": GridView("model", "The actions that a planner's model knows", _model,
                      lambda settings: settings.algorithm.plans, always_listed=False),
    "queue": GridView("queue", "What prioritized sweeping will plan next", _queue,
                      lambda settings: settings.algorithm.queues, always_listed=False),
    "delta": GridView("δ", "Each state's last TD error", _delta),
    "visits": GridView("visits", "How often each state was left", _visits),
    "truth": GridView("truth", "The exact values that the learner is heading for", _truth),
    "error": GridView("error", "Learned minus true", _error),
}  # fmt: skip
