"""A world that has no map, in a picture: as its graph, or else state by state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.patches import FancyBboxPatch

from tdtui.base.checks import printable
from tdtui.export.pictures.paper import LARGEST
from tdtui.render.drawing.canvas import Canvas, Rect, shortened
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink
from tdtui.render.world.graph.edges import Edge, labels_of
from tdtui.render.world.graph.plans import GraphPlan, fitting_plan
from tdtui.render.world.graph.wires import Wire
from tdtui.render.world.landmarks import SIGNS
from tdtui.render.world.looks import Looks
from tdtui.render.world.views import StateValues
from tdtui.worlds.world import World

_ROOM = 100, 24
"""The columns and rows that a graph is planned in, as if for a terminal."""
_CELL = 0.066, 0.14
"""One of those, in inches."""
_FONT = 6.5
_NUMBERED = 21
"""The most bars, or columns, that have room for their numbers."""
_NAMED = 40
"""The most states whose names fit under their bars."""
_WIRE, _BEST = "#777777", "#0072b2"


def _draw_edge(axes: Any, ruler: Canvas, looks: Looks, edge: Edge, wire: Wire) -> None:
    is_best = looks.is_best(edge.state, edge.actions)
    colour, points = _BEST if is_best else _WIRE, np.array(wire.corners, float)
    # A wire ends in the middle of a character, which is half of one short of the node.
    for end, before in ((0, 1), (-1, -2)):
        points[end] += np.sign(points[end] - points[before]) / 2
    axes.plot(*points[:-1].T, color=colour, linewidth=1)
    head = {"arrowstyle": "-|>", "color": colour, "linewidth": 1, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", points[-1], points[-2], arrowprops=head, zorder=2)
    texts = (label.text for label in labels_of(ruler, looks.world, edge))
    text = next(text for text in texts if ruler.measure(text) <= wire.slot.width)
    paper = {"facecolor": "white", "linewidth": 0, "pad": 1}
    x, y = wire.slot.x + (wire.slot.width - 1) / 2, wire.slot.y
    style = {"ha": "center", "va": "center", "fontsize": _FONT, "bbox": paper}
    axes.text(x, y, printable(text), color=_BEST if is_best else "black", **style)


def _draw_node(axes: Any, ruler: Canvas, looks: Looks, state: int, node: Rect) -> None:
    world, shown = looks.world, looks.shown
    sign = SIGNS.get(world.layout.kinds[state], "")
    lines = [f"{ruler.shortened(world.states[state], node.width - 2)} {sign}", "terminal"]
    ink = looks.own_ink(state) if world.active[state] else Ink("black", "white")
    if world.active[state]:
        number = shown.text(state, 6) if shown.coloured[state] or shown.learned else ""
        lines[1:] = number, looks.best_actions(ruler, state, node.width)
    corner, style = (node.x - 0.5, node.y - 0.5), "round,pad=0,rounding_size=0.4"
    axes.add_patch(
        FancyBboxPatch(corner, node.width, node.height, style, fc=ink.bg, ec=_WIRE, linewidth=0.6)
    )
    axes.text(
        node.x + (node.width - 1) / 2,
        node.y + (node.height - 1) / 2,
        "\n".join(printable(line.strip()) for line in lines if line),
        color=ink.fg,
        ha="center",
        va="center",
        fontsize=_FONT + 0.5,
    )


def _draw_graph(axes: Any, plan: GraphPlan, looks: Looks) -> None:
    ruler, area = Canvas(0, 0, looks.palette), plan.area
    for edge, wire in plan.wires.items():
        _draw_edge(axes, ruler, looks, edge, wire)
    for state, node in enumerate(plan.nodes):
        _draw_node(axes, ruler, looks, state, node)
    axes.set(
        xlim=(area.x - 1, area.right), ylim=(area.bottom, area.y - 1), aspect=_CELL[1] / _CELL[0]
    )
    axes.set_axis_off()


def _names(names: Sequence[str]) -> list[str]:
    return [printable(shortened(name, 14)) for name in names]


def _draw_bars(axes: Any, looks: Looks) -> None:
    """States that have nothing to show yet are left out."""
    world, shown = looks.world, looks.shown
    states = np.flatnonzero(world.active & shown.coloured)
    values = np.clip(shown.values[states], -LARGEST, LARGEST)
    fills = [looks.ramp[level].bg for level in looks.levels[states].tolist()]
    axes.set(xlim=(0.4, world.end + 0.6))
    axes.tick_params(labelsize=7)
    axes.grid(False, axis="x")
    if shown.truth is not None:
        line = {"color": "black", "linestyle": ":", "linewidth": 1, "zorder": 3}
        axes.plot(np.arange(1, world.end + 1), shown.truth[:-1], **line)
    if world.end > _NAMED:
        axes.scatter(states + 1, values, s=6, color=fills, rasterized=True)
        axes.set_xlabel("state, by its place in the list", fontsize=8)
        return
    bars = axes.bar(states + 1, values, color=fills)
    if world.end <= _NUMBERED:
        paper = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        numbers = [shown.text(state, 5) for state in states.tolist()]
        axes.bar_label(bars, numbers, fontsize=_FONT, padding=2, bbox=paper, zorder=4)
        axes.margins(y=0.12)
    names = _names(world.states[:-1])
    axes.set_xticks(range(1, world.end + 1), names, rotation=90 if max(map(len, names)) > 3 else 0)


def _draw_by_action(axes: Any, looks: Looks) -> None:
    """A row for each state and a column for each action: Q, or else a dot for the best."""
    world, shown = looks.world, looks.shown
    states = np.flatnonzero(world.active)
    if not (is_named := len(states) <= _NAMED):
        states = np.arange(world.end)  # A row's number is all that tells which state it is.
    if shown.lead == "q" and shown.q is not None:
        numbers, known = shown.q, world.allowed if shown.tried is None else shown.tried
    else:
        assert shown.arrows is not None
        numbers, known = shown.values[:, None], shown.arrows
    levels = np.broadcast_to(looks.scale.levels(numbers, looks.palette), known.shape)[states]
    fills = to_rgba_array([ink.bg for ink in looks.ramp])[levels]
    fills[~(known & world.active[:, None])[states]] = 1
    edges = np.arange(len(world.actions) + 1) - 0.5, np.arange(len(states) + 1) + 0.5
    axes.pcolormesh(
        *edges, fills, rasterized=not is_named, ec="white" if is_named else "none", lw=0.5
    )
    if is_named and len(world.actions) <= _NUMBERED:
        for row, action in np.argwhere(known[states]).tolist():
            state, ink = int(states[row]), looks.ramp[levels[row, action]]
            text = fitted(float(numbers[state, action]), 6) if shown.lead == "q" else "●"
            style = {
                "ha": "center",
                "va": "center",
                "weight": 700 if looks.is_best(state, (action,)) else 400,
            }
            axes.text(action, row + 1, text, color=ink.fg, fontsize=_FONT, **style)
    if is_named:
        axes.set_yticks(range(1, len(states) + 1), _names([world.states[s] for s in states]))
    else:
        axes.set_ylabel("state, by its place in the list", fontsize=8)
    turned = 90 if len(world.actions) > 6 else 0
    axes.set_xticks(range(len(world.actions)), _names(world.actions), rotation=turned)
    axes.tick_params(labelsize=7, length=0)
    axes.invert_yaxis()
    axes.grid(False)


def _draw_transitions(axes: Any, world: World) -> None:
    possible = world.possible & world.active[:, None, None]
    axes.scatter(possible.nonzero()[0] + 1, world.onward[possible] + 1, s=4, rasterized=True)
    axes.set(xlabel="state, by its place in the list", ylabel="next state")


def _plan(looks: Looks) -> GraphPlan | None:
    is_graph = looks.world.layout.shape == "graph" and looks.shown.lead != "q"
    return fitting_plan(looks.world, *_ROOM, with_q=False) if is_graph else None


def _is_by_action(looks: Looks) -> bool:
    shown = looks.shown
    return (shown.lead == "q" and shown.q is not None) or (
        shown.lead == "arrows" and shown.arrows is not None
    )


def size_of(looks: Looks) -> tuple[float, float]:
    """In inches."""
    world = looks.world
    if (plan := _plan(looks)) is not None:
        return _CELL[0] * plan.area.width + 1, _CELL[1] * plan.area.height + 0.7
    if _is_by_action(looks):
        return min(2 + 0.6 * len(world.actions), 7.5), min(1 + 0.18 * world.end, 7.5)
    return min(2.5 + 0.35 * world.end, 7.5), 2.6


def unvisited(mark: str, shown: StateValues) -> str:
    """What the `mark` of a state with no colour means."""
    return f"{mark} is unvisited" + ("" if shown.q is None else ", or its best action untried")


def draw_states(axes: Any, looks: Looks) -> list[str]:
    """Gives what the title must explain."""
    world, shown = looks.world, looks.shown
    remarks, gap = [], "a gap"
    if (plan := _plan(looks)) is not None:
        _draw_graph(axes, plan, looks)
        remarks, gap = ["best actions in blue"] if shown.arrows is not None else [], "grey"
    elif _is_by_action(looks):
        _draw_by_action(axes, looks)
        return ["a gap is untried, or not allowed"] if shown.lead == "q" and shown.learned else []
    elif world.layout.shape == "chain" or not np.isnan(shown.values).all():
        _draw_bars(axes, looks)
        remarks = [] if shown.truth is None else ["the true values are dotted"]
    else:
        _draw_transitions(axes, world)
    if shown.learned and not shown.coloured[world.active].all():
        remarks.append(unvisited(gap, shown))
    return remarks
