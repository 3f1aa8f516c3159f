"""A small world as a graph: nodes coloured by value, labelled edges, and the last move lit."""

import math
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from tdtui.render.drawing.canvas import Canvas, Line, Rect
from tdtui.render.drawing.names import beside_numbers
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink
from tdtui.render.world.graph.edges import Q_WIDTH, Edge, Label, edges_of, labels_of, taken_label
from tdtui.render.world.graph.nodes import draw_node
from tdtui.render.world.graph.plans import GraphPlan, fitting_plan, lowest_plan
from tdtui.render.world.graph.wires import Wire
from tdtui.render.world.lines import Point, strokes_along, way_between
from tdtui.render.world.looks import Looks
from tdtui.worlds.world import World

_HEADS = {(1, 0): "▶", (-1, 0): "◀", (0, 1): "▼", (0, -1): "▲"}
_THIN = str.maketrans("━┃┏┓┗┛", "─│╭╮╰╯")
_LISTED_NAME, _LISTED_ACTION = 12, 8
"""Columns, at most, in the Q view's list."""
_MARGINS = 2
"""Rows, above and below together, where they can be spared."""
_MOST_LISTED = 4
"""Rows. A table is a better place for more."""


class Graph(NamedTuple):
    """A plan, and how far it is moved to lie in the middle of its area."""

    plan: GraphPlan
    across: int
    down: int

    def placed(self, part: Rect) -> Rect:
        return part._replace(x=part.x + self.across, y=part.y + self.down)

    def state_at(self, x: int, y: int) -> int | None:
        nodes = enumerate(map(self.placed, self.plan.nodes))
        return next((state for state, node in nodes if node.holds(x, y)), None)


def _listed_width(world: World) -> int:
    """Of an action, its Q and the gap after them."""
    names = map(beside_numbers, world.actions)
    return min(max(map(cell_len, names)), _LISTED_ACTION) + 8


def _listed(world: World, width: int, lead: str) -> list[tuple[int, list[int]]]:
    """An edge of several actions has no room for their Q, so rows under the graph list those."""
    if lead != "q":
        return []
    abreast = max((width - _LISTED_NAME - 2) // _listed_width(world), 1)
    rows = []
    for state in dict.fromkeys(edge.state for edge in edges_of(world) if len(edge.actions) > 1):
        actions = world.allowed[state].nonzero()[0].tolist()
        needed = math.ceil(len(actions) / abreast)
        each = math.ceil(len(actions) / needed)
        rows += [(state, actions[at : at + each]) for at in range(0, len(actions), each)]
    return rows


def _may_be_a_graph(world: World, width: int, lead: str) -> bool:
    return world.layout.shape == "graph" and len(_listed(world, width, lead)) <= _MOST_LISTED


def _plan_for(world: World, width: int, height: int, lead: str) -> GraphPlan | None:
    if not _may_be_a_graph(world, width, lead):
        return None
    return fitting_plan(world, width - 1, height - len(_listed(world, width, lead)), lead == "q")


def graph_height(world: World, width: int, height: int, lead: str = "value") -> int | None:
    """The rows of the roomiest graph that fits, or else of the lowest; None if none is legible."""
    if not _may_be_a_graph(world, width, lead):
        return None
    plan = _plan_for(world, width, height, lead) or lowest_plan(world, width - 1, lead == "q")
    if plan is None:
        return None
    rows = plan.area.height + len(_listed(world, width, lead))
    return max(rows, min(rows + _MARGINS, height))


def graph_loss(world: World, width: int, height: int, lead: str) -> float:
    """How much its labels leave out in so much room. It is infinite if a table must do."""
    plan = _plan_for(world, width, height, lead)
    return math.inf if plan is None else plan.loss


def fitted_graph(world: World, area: Rect, lead: str) -> Graph | None:
    if (plan := _plan_for(world, area.width, area.height, lead)) is None:
        return None
    rows = plan.area.height + len(_listed(world, area.width, lead))
    x, y = area.x + (area.width - plan.area.width + 1) // 2, area.y + (area.height - rows) // 2
    return Graph(plan, x - plan.area.x, y - plan.area.y)


@lru_cache(maxsize=512)
def _runs(corners: tuple[Point, ...]) -> list[tuple[Point, str]]:
    """A wire as pieces of text, each with the point at which it starts."""
    (x, y), (across, down) = corners[0], _leaving(corners)
    strokes = strokes_along([(x - across, y - down), *corners])
    strokes[corners[-1]] = _HEADS[way_between(*corners[-2:])]
    runs = []
    for (y, stroke), run in groupby(strokes, lambda point: (point[1], strokes[point])):
        columns = [x for x, _ in run]
        runs.append(((min(columns), y), stroke * len(columns)))
    return runs


def _leaving(corners: tuple[Point, ...]) -> Point:
    """The direction in which a wire comes out of its node, though it may turn at once."""
    if corners[0] == corners[1]:
        return way_between(*corners[-2:])
    return way_between(*corners[:2])


class _Edges:
    def __init__(self, canvas: Canvas, graph: Graph, looks: Looks) -> None:
        self.canvas, self.palette, self.graph, self.looks = canvas, canvas.palette, graph, looks
        self.world, self.shown, self.marks = looks.world, looks.shown, looks.marks

    def is_taken(self, edge: Edge) -> bool:
        taken = self.marks.taken
        if taken is None:
            return False
        return edge.ends == (taken.state, taken.next_state) and taken.action in edge.actions

    def light(self, edge: Edge, policy: Ink) -> Ink | None:
        is_read = edge.state == self.marks.origin and edge.to in self.marks.successors
        if self.is_taken(edge) or is_read:
            return self.palette.next_state
        # A value passes against the arrows, from the state that follows to the one before.
        if (edge.to, edge.state) in pairwise(self.marks.chain):
            return self.palette.reward
        is_best = self.looks.is_best(edge.state, edge.actions)
        return policy if self.shown.lead == "arrows" and is_best else None

    def draw_wire(self, wire: Wire, light: Ink | None, upright: bool) -> None:
        """Its `upright` strokes, or else the others."""
        graph, ink = self.graph, light.strong if light else self.palette.dim
        for (x, y), run in _runs(wire.corners):
            if (run == "┃") == upright:
                text = run if light else run.translate(_THIN)
                self.canvas.put(x + graph.across, y + graph.down, text, ink)

    def _line(self, edge: Edge, label: Label) -> Line:
        palette = self.palette
        if self.shown.lead == "q" and self.shown.q is not None and label.number:
            return [(label.text, self.looks.action_inks(edge.state)[edge.actions[0]])]
        if self.is_taken(edge):
            return [(label.text, palette.agent)]
        if self.looks.is_best(edge.state, edge.actions):
            inks = palette.accent, palette.dim, palette.text
        elif self.shown.lead == "arrows":
            inks = palette.dim, palette.dim, palette.dim
        else:
            inks = palette.text, palette.dim, palette.text
        parts = [(part, ink) for part, ink in zip(label.parts, inks, strict=True) if part]
        return [(f" {part}" if at else part, ink) for at, (part, ink) in enumerate(parts)]

    def draw_label(self, edge: Edge, wire: Wire) -> Label | None:
        canvas, slot, q, taken = self.canvas, self.graph.placed(wire.slot), None, self.marks.taken
        if self.shown.lead == "q" and self.shown.q is not None:
            q = fitted(float(self.shown.q[edge.state, edge.actions[0]]), Q_WIDTH)
        labels = labels_of(canvas, self.world, edge, q)
        if taken is not None and self.is_taken(edge) and q is None:
            labels.insert(0, taken_label(self.world, taken.place))
        label = next((each for each in labels if canvas.measure(each.text) <= slot.width), None)
        # A name may be longer in ASCII than it was planned for.
        line = self._line(edge, label or Label("…", "", ""))
        if slot.width and (width := canvas.measure(line)):
            x = min(max(wire.anchor + self.graph.across - width // 2, slot.x), slot.right - width)
            canvas.fill(Rect(x - 1, slot.y, width + 2, 1), self.palette.text)
            canvas.write(x, slot.y, line)
        return label


def _draw_listed(canvas: Canvas, area: Rect, looks: Looks) -> None:
    world, rows = looks.world, _listed(looks.world, area.width, looks.shown.lead)
    if not rows or looks.shown.q is None:
        return
    each, names = _listed_width(world), [world.states[state] for state, _ in rows]
    name_width = min(max(map(canvas.measure, names)), _LISTED_NAME)
    spare = area.width - name_width - 1 - each * max(len(actions) for _, actions in rows)
    left = area.x + max(spare, 0) // 2
    top = area.y + (1 if area.height > len(rows) else 0)
    for y, (state, actions) in enumerate(rows, top):
        name = canvas.shortened(world.states[state], name_width)
        if actions[0] == world.allowed[state].argmax():
            canvas.put(left, y, name, canvas.palette.text.strong)
        inks = looks.action_inks(state)
        for at, action in enumerate(actions):
            text = looks.q_text(canvas, (state, action), each - 1)
            canvas.put(left + name_width + 1 + at * each, y, text, inks[action])


def draw_graph(canvas: Canvas, area: Rect, graph: Graph, looks: Looks, policy: Ink) -> Line:
    """Gives the full label of the move, if its edge had no room for that."""
    edges, wires, taken = _Edges(canvas, graph, looks), graph.plan.wires, looks.marks.taken
    lights = {edge: edges.light(edge, policy) for edge in wires}
    # At a crossing one wire passes over the other: the move's, or else the upright one.
    layers = [(edge, upright) for upright in (False, True) for edge in wires]
    for edge, upright in sorted(layers, key=lambda layer: edges.is_taken(layer[0])):
        edges.draw_wire(wires[edge], lights[edge], upright)
    left_over: Line = []
    for edge, wire in wires.items():
        label = edges.draw_label(edge, wire)
        if taken is not None and edges.is_taken(edge):
            full = taken_label(looks.world, taken.place)
            if label != full:
                name = canvas.shortened(full.action, area.width // 4)
                # Away from its edge, or among values of Q, the number needs a name.
                text = Label(name, full.chance, f"reward {full.number}").text
                left_over = [(text, canvas.palette.agent)]
    for state, node in enumerate(graph.plan.nodes):
        draw_node(canvas, graph.placed(node), looks, state)
    _draw_listed(canvas, area.below(graph.placed(graph.plan.area).bottom - area.y), looks)
    return left_over
