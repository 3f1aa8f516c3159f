"""Results as JSON objects and as CSV."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.base.spreadsheets import safe_csv
from tdtui.lab.charts import Chart
from tdtui.lab.results import SweepRow, best_row
from tdtui.lab.sweep import SWEPT, Sweep
from tdtui.learning.beliefs import caveat
from tdtui.learning.reference import Solutions
from tdtui.learning.settings import SETTINGS
from tdtui.worlds.world import World
lazy from tdtui.timeline.branches import Tree
lazy from tdtui.timeline.differences import what_sets_apart
lazy from tdtui.timeline.run import RunView

Document = dict[str, Any]


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else _strict(value.tolist())
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(document: Any, **layout: Any) -> str:
    """Strict JSON: a number that is not finite is null."""
    return json.dumps(_strict(document), allow_nan=False, **layout)


def by_name(
    table: Floats, states: Sequence[str], listed: Ints, actions: Sequence[str], allowed: Bools
) -> Document:
    """{state: v} for one number a state, and {state: {action: q}} for a row of them."""
    if table.ndim == 1:
        return {states[state]: float(table[state]) for state in listed.tolist()}
    return {
        states[state]: {
            actions[a]: float(table[state, a]) for a in np.flatnonzero(allowed[state]).tolist()
        }
        for state in listed.tolist()
    }


def named(world: World, table: Floats) -> Document:
    return by_name(table, world.states, np.flatnonzero(world.active), world.actions, world.allowed)


def field_of(table: str) -> str:
    """Q₁ is `q1`."""
    return unicodedata.normalize("NFKC", table).lower()


def _sweep_fields(view: RunView, largest_changes: Floats) -> Document:
    """For dynamic programming, which earns no returns."""
    world, algorithm = view.world, view.settings.algorithm
    fields: Document = {"returns": np.zeros(0), "largest_changes": largest_changes}
    fields["settled"] = bool((largest_changes[-1:] < view.settings.theta).any())
    if algorithm.finds_policy:
        fields["policy"] = {
            world.states[state]: [world.actions[a] for a in np.flatnonzero(view.policy[state])]
            for state in np.flatnonzero(world.active).tolist()
        }
    if algorithm.improves:
        fields |= {"improvements": view.now.improvements, "stable": view.now.stable}
    return fields


def run_document(view: RunView) -> Document:
    episodes = view.every_episode
    assert episodes is not None
    last_steps, returns, errors = episodes.T
    document: Document = {
        "world": view.world.name,
        "settings": view.settings.given(),
        "steps": view.step,
        "episodes": view.episodes,
        "diverged": view.diverged,
        "returns": returns.copy(),
        "lengths": np.diff(last_steps, prepend=0).astype(np.intp),
    }
    if view.settings.algorithm.sweeps:
        document |= _sweep_fields(view, document["returns"])
    if text := caveat(view.world, view.settings):
        document["caveat"] = text
    if view.settings.algorithm.control:
        tables = zip(view.settings.algorithm.table_names, view.tables, strict=True)
        return document | {field_of(name): named(view.world, table) for name, table in tables}
    return document | {
        "rms_errors": errors.copy(),
        "values": named(view.world, view.values),
    }


def branches_document(tree: Tree) -> Document:
    branches = []
    for branch in tree.branches:
        script, setup = branch.script, branch.setup
        branches.append({
            "branch": branch.number,
            "parent": branch.parent and branch.parent.number,
            "difference": what_sets_apart(branch),
            "world": setup.world.name,
            "learners": [settings.given() for settings in setup.learners],
            "step": branch.position,
            "furthest_step": script.horizon,
            "bookmarks": [{"step": at, "note": note} for at, note in sorted(script.marks.items())],
        })  # fmt: skip
    return {"current": tree.current.number, "branches": branches}


def solve_document(solved: Solutions) -> Document:
    valuation = solved.policy.valuation
    world = valuation.world
    document = {
        "world": world.name,
        "gamma": valuation.gamma,
        "policy": valuation.policy,
        "v_pi": named(world, solved.policy.v),
    }
    for name, best in (("star", solved.optimal), ("epsilon_greedy", solved.exploring)):
        document |= {
            f"v_{name}": best and named(world, best.v),
            f"q_{name}": best and named(world, best.q),
        }
    return document | {"epsilon": solved.exploring and solved.exploring.valuation.epsilon}


def run_csv(view: RunView) -> str:
    document = run_document(view)

    def settings() -> Iterator[tuple[object, ...]]:
        """Only numbers go under `value`, so that the whole column reads as numbers."""
        for key, setting in {"world": view.world.name, **document["settings"]}.items():
            yield key, "", "", "", setting if type(setting) in (int, float) else "", setting

    def results() -> Iterator[tuple[object, ...]]:
        for state, value in document.get("values", {}).items():
            yield "value", "", state, "", value
        for table in map(field_of, view.settings.algorithm.table_names):
            for state, row in document.get(table, {}).items():
                yield from ((table, "", state, action, value) for action, value in row.items())
        for series in ("returns", "lengths", "rms_errors", "largest_changes"):
            values = document[series].tolist() if series in document else []
            yield from (
                (series.removesuffix("s"), n, "", "", value) for n, value in enumerate(values, 1)
            )

    heads = "series", "episode", "state", "action", "value", "setting"
    return safe_csv(chain([heads], settings(), ((*row, "") for row in results())))


def _columns(keys: Iterable[str], rows: list[SweepRow]) -> list[str]:
    """The settings of TD's neighbours are left out where no row has them."""
    rare = "planning", "theta"
    return [
        key for key in keys if key not in rare or any(row.settings.applies(key) for row in rows)
    ]


def _row_fields(row: SweepRow, keys: list[str], best: SweepRow | None) -> Document:
    fields = {key: row.settings.plain(key) for key in keys}
    outcome = {"mean": row.mean, "stderr": row.stderr, "status": row.status, "best": row is best}
    return fields | outcome | {"diverged": row.status == "diverged", "note": row.trouble}


def sweep_document(sweep: Sweep, rows: list[SweepRow]) -> Document:
    best, keys = best_row(rows), _columns(SWEPT, rows)
    return {
        "world": sweep.world.name,
        "runs": sweep.runs,
        "episodes": sweep.episodes,
        "seed": sweep.settings[0].seed,
        "measure": sweep.score_name,
        "rows": [_row_fields(row, keys, best) for row in rows],
    }


def sweep_csv(sweep: Sweep, rows: list[SweepRow]) -> str:
    document = sweep_document(sweep, rows)
    others = [key for key in SETTINGS if key not in SWEPT]
    records = [
        fields | {key: row.settings.plain(key) for key in others}
        | {key: document[key] for key in ("world", "runs", "episodes", "measure")}
        for fields, row in zip(document["rows"], rows, strict=True)
    ]  # fmt: skip
    return safe_csv([records[0].keys(), *(record.values() for record in records)])


def figure_document(chart: Chart) -> Document:
    series = [
        {
            "label": ", ".join(filter(None, (curve.panel, curve.label))),
            "algo": curve.rows[0].settings.algo if curve.rows else None,
            "x": curve.x,
            "y": curve.y,
            "stderr": curve.stderr,
        }
        for curve in chart.curves
    ]
    paths = [
        {
            "label": label,
            "states": [chart.world.states[s] for s in path.states],
            "ending": path.ending,
        }
        for label, path in chart.paths
    ]
    first = chart.rows[0]
    return {
        "title": chart.title,
        "x_label": chart.x_label,
        "y_label": chart.y_label,
        "world": chart.world.name,
        "runs": first.runs,
        "seed": first.settings.seed,
        "series": series,
        "paths": paths,
    }


def figure_csv(chart: Chart) -> str:
    document, keys = figure_document(chart), _columns(SETTINGS, chart.rows)

    def rows() -> Iterator[tuple[object, ...]]:
        yield "label", "x", "y", "stderr", *keys, "world", "runs"
        for series, curve in zip(document["series"], chart.curves, strict=True):
            for point, numbers in enumerate(
                zip(curve.x.tolist(), curve.y.tolist(), curve.stderr.tolist(), strict=True)
            ):
                row = curve.row_at(point)
                settings = (row and row.settings.plain(key) for key in keys)
                yield series["label"], *numbers, *settings, chart.world.name, document["runs"]

    return safe_csv(rows())
