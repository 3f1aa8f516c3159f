"""The standard figures, as named sweeps. They are computed afresh every time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tdtui.base.checks import InputError
from tdtui.base.spans import span_of
from tdtui.exact.best import return_is_constant
from tdtui.lab.charts import Chart, ChartCurve, by_episode, by_setting, caption_of, sweep_chart
from tdtui.lab.results import SweepRow
from tdtui.lab.sweep import PACE_STEPS, Measure, Sweep, expand
from tdtui.learning.initial import start_values
from tdtui.learning.reference import reference
from tdtui.learning.schedules import rate
from tdtui.learning.settings import Given, Settings, defaults
from tdtui.worlds.catalog import load_world
from tdtui.worlds.world import World

OWN = "your sweep"
"""In place of a figure's name."""
Finished = list[tuple[Sweep, list[SweepRow]]]


@dataclass(frozen=True)
class Figure:
    title: str
    world: str
    groups: tuple[Mapping[str, object], ...]
    """Lists of settings, as `tdtui sweep` takes them."""
    episodes: tuple[int, ...]
    draw: Callable[[str, Finished], Chart]
    runs: int = 100
    measure: Measure = "score"
    keeps_paths: bool = False
    lecture: str = ""
    """Its number there, if it has one."""
    tab: str = ""
    """In place of a name that is too long."""
    check: Callable[[World, Given], None] = lambda world, given: None
    """Refuses changes under which its curves would not mean what it says."""

    def sweeps(
        self, world: World | None = None, runs: int | None = None, given: Given | None = None
    ) -> list[Sweep]:
        """`given` changes settings for all curves, such as γ or the seed."""
        if "algo" in (given or {}):
            raise InputError("a figure's algorithms are fixed; for others, use tdtui sweep")
        world = world or load_world(self.world)
        self.check(world, given or {})
        base = defaults(world)
        settings: list[Settings] = []
        for group in self.groups:
            settings += expand(world, {**group, **(given or {})}, base)
        if self.measure == "values" and len(settings) > 1:
            raise InputError("this figure shows one setting at a time")
        distinct = tuple(dict.fromkeys(settings))
        return [
            Sweep(world, distinct, runs or self.runs, episodes, self.measure, self.keeps_paths)
            for episodes in self.episodes
        ]

    def chart(self, finished: Finished) -> Chart:
        return self.draw(self.title, finished)


def _values(title: str, finished: Finished) -> Chart:
    sweep, rows = finished[-1]
    world, settings = sweep.world, sweep.settings[0]
    x = np.arange(1.0, sweep.columns + 1)
    before = start_values(settings.init, world.allowed)[world.scored]
    curves = [ChartCurve("0 episodes", x, before, np.nan * x, rows, shade=0)]
    for place, (part, (row,)) in enumerate(finished, 1):
        label = "1 episode" if part.episodes == 1 else f"{part.episodes} episodes"
        shade = place / len(finished)
        curves.append(ChartCurve(label, x, row.curve, row.curve_stderr, [row], shade=shade))
    curves.append(
        ChartCurve("true values", x, reference(world, settings).v[world.scored], np.nan * x)
    )
    span = span_of(np.concatenate([curve.y for curve in curves]))
    names = [world.states[state] for state in world.scored]
    return Chart(title, "state", "value", curves, span, caption_of(sweep, rows), world, names)


def _curves(title: str, finished: Finished) -> Chart:
    sweep, rows = finished[0]
    chart = by_episode(sweep, rows, title)
    for row in rows:
        for path, count in row.paths.most_common(1):
            chart.paths.append((f"{row.settings.algo}, in {count} of {row.runs} runs", path))
    return chart


def _against_alpha(title: str, finished: Finished) -> Chart:
    return by_setting(*finished[0], "alpha", title)


def _pace(title: str, finished: Finished) -> Chart:
    chart = by_episode(*finished[0], title)
    curves = [
        replace(c, x=np.r_[0, c.x * PACE_STEPS], y=np.r_[0, c.y], stderr=np.r_[0, c.stderr])
        for c in chart.curves
    ]
    span = span_of(np.concatenate([curve.y for curve in curves]))
    return replace(
        chart, x_label="time step", y_label="episodes ended", curves=curves, y_range=span
    )


def _going_left(title: str, finished: Finished) -> Chart:
    """On `bias` an episode has one step, or two if it goes left."""
    sweep, rows = finished[0]
    chart = by_episode(sweep, [replace(r, mean=r.mean - 1, curve=r.curve - 1) for r in rows], title)
    curves, x = chart.curves, chart.curves[0].x
    if len(epsilons := {settings.epsilon for settings in sweep.settings}) == 1:
        [epsilon] = epsilons
        # Half of the exploring draws go left.
        exploring = np.array([rate(epsilon, episode) / 2 for episode in x.tolist()])
        curves = [*curves, ChartCurve("best, ε/2", x, exploring, np.nan * x)]
    return replace(chart, y_label="share of runs that go left", curves=curves, y_range=(0, 1))


def _check_is_bias(world: World, given: Given) -> None:
    if world.spec != load_world("bias").spec or "max-steps" in given:
        raise InputError(
            "this figure counts the runs that go left on bias, and needs that world as it is"
        )


def _steps_taken(title: str, finished: Finished) -> Chart:
    """No planning helps in the first episode, so that alone may leave the chart."""
    chart = by_episode(*finished[0], title)
    return replace(chart, y_range=(0, span_of(np.concatenate([c.y[1:] for c in chart.curves]))[1]))


def own_sweep(world: World, given: Given, episodes: int, runs: int) -> Figure:
    """A user's sweep, in the form of a figure. Like a run's curve, it has steps where returns never differ."""
    figure = Figure("", "", (given,), (episodes,), lambda _, done: sweep_chart(*done[0]), runs)
    by_steps = return_is_constant(world) and expand(world, given)[0].algorithm.control
    return replace(figure, measure="steps") if by_steps else figure


_ALPHAS = [0.01, 0.025, 0.05, *(tenths / 10 for tenths in range(1, 11))]
FIGURES = {
    "walk-values": Figure(
        "TD(0) values after 0, 1, 10 and 100 episodes", "walk",
        ({"algo": "td0", "alpha": 0.1},), (1, 10, 100), _values,
        runs=1, measure="values", lecture="7.2, left",
    ),
    "td-vs-mc": Figure(
        "TD(0) against Monte Carlo", "walk",
        ({"algo": "td0", "alpha": [0.05, 0.1, 0.15]}, {"algo": "mc", "alpha": [0.01, 0.02, 0.03, 0.04]}),
        (100,), _curves, lecture="7.2, right",
    ),
    "n-step": Figure(
        "n-step TD, by n and α", "walk19",
        ({"algo": "n-step", "alpha": _ALPHAS, "n": [2**k for k in range(10)]},),
        (10,), _against_alpha, lecture="7.3",
    ),
    "lambda": Figure(
        "TD(λ) against the λ-return", "walk19",
        ({"algo": ["td-lambda", "lambda-return"], "alpha": sorted([*_ALPHAS, 0.075, 0.15]),
          "lambda": [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]},),
        (10,), _against_alpha, lecture="7.4",
    ),
    "windy": Figure(
        "SARSA ends episodes ever faster", "windy",
        ({"algo": "sarsa"},), (8000 // PACE_STEPS,), _pace, measure="pace", lecture="7.6",
    ),
    "cliff": Figure(
        "SARSA against Q-learning", "cliff",
        ({"algo": ["sarsa", "q-learning"]},), (500,), _curves, keeps_paths=True, lecture="7.8",
    ),
    "maximization-bias": Figure(
        "Q-learning against Double Q", "bias",
        ({"algo": ["q-learning", "double-q"]},), (300,), _going_left,
        runs=1000, measure="steps", tab="bias", check=_check_is_bias,
    ),
    "dyna": Figure(
        "Dyna-Q, by the number of planned updates", "maze",
        ({"algo": "dyna-q", "alpha": 0.1, "planning": [0, 5, 50]},), (50,), _steps_taken, measure="steps",
    ),
}  # fmt: skip
