"""What `run` and `solve` print, drawn with the screen's own panels."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tdtui.base.names import count
from tdtui.exact.best import best_possible
from tdtui.exact.reference import Reference
from tdtui.learning.loop import EARNED, LAST_STEP, RMS_ERROR
from tdtui.learning.making import walled_in
from tdtui.learning.reference import Solutions
from tdtui.learning.settings import summary
from tdtui.render.charts.curves import draw_curves
from tdtui.render.drawing.canvas import Canvas, text_block
from tdtui.render.drawing.captions import draw_captioned
from tdtui.render.drawing.numbers import value
from tdtui.render.drawing.palette import Palette
from tdtui.render.world import Picture, draw_world
from tdtui.render.world.board import ruler_rows
from tdtui.render.world.grid import grid_height
from tdtui.render.world.looks import Looks
from tdtui.render.world.marks import Marks
from tdtui.render.world.views import (
    GRID_VIEWS,
    NO_FINITE_VALUE,
    PATH_WAITS,
    StateValues,
    scales_of,
    truth_field,
)
from tdtui.timeline.run import RunView
from tdtui.worlds.world import World
lazy from tdtui.render.world.graph import graph_height
lazy from tdtui.render.world.state_table import table_height

_CHAIN_ROWS, _GRAPH_ROWS = 9, 23
_MOST_STATES = 500
"""Of a table, or a few more, to fill its last column. Its caption says if there are others."""


def picture_of(world: World, shown: StateValues) -> Picture:
    """Taxi's map shows one errand, which must be that of any path on it."""
    on_errand = shown.path and world.layout.shape == "taxi"
    marks = Marks(cursor=shown.path[0]) if on_errand else Marks()
    return Picture(world, shown, scales_of(world, [shown])[0], marks)


def extent_of(view: RunView) -> str:
    return f"{count(view.episodes, view.settings.algorithm.unit)}, {count(view.step, 'step')}"


def name_of(view: RunView) -> str:
    return f"{view.settings.algorithm.title} on {view.world.name}"


def described(view: RunView) -> str:
    """With the settings that it has now."""
    return f"{name_of(view)}: {extent_of(view)}  {summary(view.settings)}"


def _world_block(width: int, palette: Palette, world: World, shown: StateValues) -> Canvas:
    picture = picture_of(world, shown)
    if world.layout.shape == "chain":
        height = _CHAIN_ROWS
    elif world.layout.is_mapless:
        height = graph_height(world, width, _GRAPH_ROWS, shown.lead) or table_height(
            Looks(palette, world, shown, picture.scale, picture.marks), width, _MOST_STATES
        )
    else:
        rows = world.layout.rows * (2 if shown.arrows is not None else 1) + ruler_rows(world)
        height = grid_height(world, width, 2 * rows if shown.lead == "q" else rows, shown.lead)
    canvas = Canvas(width, height + 2, palette)
    draw_world(canvas, canvas.area.below(1), picture)
    return canvas


def _sweep_facts(view: RunView) -> Iterator[str]:
    change, theta = view.latest[-1, EARNED], view.settings.theta
    below = "below" if change < theta else "not yet below"
    aside = (
        " It leaves out walled-in states."
        if walled_in(view.world, view.settings.gamma).any()
        else ""
    )
    yield f"The last sweep's largest change, {value(change)}, is {below} θ.{aside}"
    if view.settings.algorithm.improves:
        stable = "is stable" if view.now.stable else "is not stable yet"
        yield f"The policy {stable}, after {count(view.now.improvements, 'improvement')}."


def _facts(view: RunView, truth: Reference | None) -> Iterator[str]:
    world, algorithm, latest = view.world, view.settings.algorithm, view.latest
    if len(latest) and algorithm.sweeps:
        yield from _sweep_facts(view)
    elif len(latest):
        means = f"mean return {value(latest[:, EARNED].mean())}, mean length {view.latest_lengths.mean():,.1f}"
        yield f"Last {count(len(latest), 'episode')}: {means}."
    if len(latest) and not algorithm.control and np.isfinite(latest[-1, RMS_ERROR]):
        when = (
            ""
            if latest[-1, LAST_STEP] == view.step
            else f" after {algorithm.unit} {view.episodes:,}"
        )
        yield f"RMS error {value(latest[-1, RMS_ERROR])}{when}."
    path = GRID_VIEWS["policy"].field(view, truth).note if not view.diverged else ""
    if path:
        allows_for_chance = world.deterministic or path.startswith(PATH_WAITS)
        astray = "" if allows_for_chance else ", if no move goes astray"
        yield f"Greedy {path.removeprefix('the ')}{astray}."
    if view.cut_offs:
        yield f"{count(view.cut_offs, 'episode')} cut off at max-steps; their targets bootstrap."


def run_report(
    width: int, palette: Palette, view: RunView, truth: Reference | None, grid: str = "value"
) -> Iterator[Canvas]:
    world, settings, control = view.world, view.settings, view.settings.algorithm.control
    heading = [(name_of(view), palette.text.strong), (f": {extent_of(view)}", palette.text)]
    yield text_block(width, palette, [heading, [(summary(settings), palette.dim)]])
    yield _world_block(width, palette, world, GRID_VIEWS[grid].field(view, truth))
    canvas = Canvas(width, 12, palette)
    best = best_possible(world, settings.max_steps) if control else None
    draw_captioned(canvas, partial(draw_curves, views=[view], best=best))
    yield canvas
    facts = [*_facts(view, truth)]
    lines = [[(" ".join(facts), palette.text)]] if facts else []
    if view.diverged:
        lines.append([("This run has diverged.", palette.bad.strong)])
    yield text_block(width, palette, lines)


def solve_report(width: int, palette: Palette, solved: Solutions) -> Iterator[Canvas]:
    world, gamma = solved.policy.valuation.world, solved.policy.valuation.gamma
    solutions = []
    if solved.optimal and solved.exploring:
        solutions.append(("v*, with the optimal actions", solved.optimal))
        if epsilon := solved.exploring.valuation.epsilon:
            solutions.append((f"v of the best ε-greedy policy, ε {epsilon:g}", solved.exploring))
    solutions.append((solved.policy.valuation.label, solved.policy))
    yield text_block(
        width,
        palette,
        [[(f"{world.name}, γ {gamma:g}", palette.text.strong), (f": {world.rules}.", palette.dim)]],
    )
    start = int(world.start.argmax())
    for name, truth in solutions:
        shown = truth_field(truth, name)
        table = shown.q if world.layout.is_mapless else None
        yield _world_block(
            width,
            palette,
            world,
            StateValues(
                name, truth.v, shown.coloured, q=table, arrows=shown.arrows, note=shown.note
            ),
        )
        number = (
            f"{round(truth.v[start], 12) + 0.0:.8g}"
            if np.isfinite(truth.v[start])
            else NO_FINITE_VALUE
        )
        line = [(f"At {world.states[start]}: ", palette.dim), (number, palette.accent)]
        if truth.valuation.policy == "best" and np.isfinite(truth.v[start]):
            qs = [
                (a, q)
                for a, q in zip(world.actions, truth.q[start].tolist(), strict=True)
                if np.isfinite(q)
            ]
            line.append(
                ("   q: " + ", ".join(f"{action} {q:.6g}" for action, q in qs), palette.dim)
            )
        yield text_block(width, palette, [line])
