"""Exact values, and averages over many runs."""

from typing import Any

from tdtui.api.drawings import Drawable, Drawing
from tdtui.api.keywords import given_for, in_python_words
from tdtui.api.worlds import Source, load_world
from tdtui.base.checks import one_of, whole
from tdtui.base.names import count
from tdtui.exact.reference import Reference
from tdtui.export.documents import solve_document, sweep_document
from tdtui.lab.charts import by_episode, sweep_chart
from tdtui.lab.results import SweepRow
from tdtui.lab.running import run_sweep
from tdtui.lab.sweep import MAX_EPISODES, Sweep, expand
from tdtui.learning.reference import solutions
lazy from tdtui.export.pictures.charts import chart_picture
lazy from tdtui.export.pictures.worlds import world_picture
lazy from tdtui.render.printed.reports import picture_of
lazy from tdtui.render.world.views import SOLVED_VIEWS, solved_field


class Solved(dict[str, Any], Drawable):
    _truth: Reference

    def draw(self, view: str = "value") -> Drawing:
        """`value`, `policy` or `q`: the optimal ones, unless a policy was named."""
        shown = solved_field(self._truth, one_of(view, "view", SOLVED_VIEWS))
        pictures = [picture_of(self._truth.valuation.world, shown)]
        return Drawing(shown.title, lambda kind: world_picture(pictures, kind, shown.title))


@in_python_words
def solve(world: Source, **settings: object) -> Solved:
    """The fields of `tdtui solve --json`; NaN where there is no finite value."""
    made = load_world(world)
    solved = solutions(made, given_for(made, settings))
    fields = Solved(solve_document(solved))
    fields._truth = solved.wanted(settings)
    return fields


class Swept(list[dict[str, Any]], Drawable):
    _sweep: Sweep
    _rows: list[SweepRow]

    def __repr__(self) -> str:
        sweep = self._sweep
        sizes = f"{count(sweep.runs, 'run')} of {count(sweep.episodes, 'episode')}"
        return f"<Sweep on {sweep.world.name}: {count(len(self), 'row')}, {sizes}>"

    def draw(self, curves: bool = False) -> Drawing:
        """With `curves`, by episode even if a setting has many values."""
        chart = (by_episode if curves else sweep_chart)(self._sweep, self._rows)
        return Drawing(chart.title, lambda kind: chart_picture(chart, kind))


@in_python_words
def sweep(
    world: Source,
    runs: int = 100,
    episodes: int = 100,
    *,
    count_steps: bool = False,
    **settings: object,
) -> Swept:
    """The rows of `tdtui sweep --json`, each with its mean `curve` by episode. Lists are swept."""
    made = load_world(world)
    sizes = whole(runs, "runs", 1, MAX_EPISODES), whole(episodes, "episodes", 1, MAX_EPISODES)
    planned = Sweep(
        made, expand(made, given_for(made, settings)), *sizes, "steps" if count_steps else "score"
    )
    rows = run_sweep(planned)
    swept = Swept(
        fields | {"curve": row.curve}
        for fields, row in zip(sweep_document(planned, rows)["rows"], rows, strict=True)
    )
    swept._sweep, swept._rows = planned, rows
    return swept
