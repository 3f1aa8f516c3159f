"""Where a graph's nodes, wires and labels go in the room that it has. Plans are made once and kept."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.names import beside_numbers
from tdtui.render.drawing.palette import make_palette
from tdtui.render.world.graph.edges import Q_WIDTH, Edge, edges_of, labels_of, taken_label
from tdtui.render.world.graph.wires import Connection, Router, Size, Wire
from tdtui.worlds.world import World

_RULER = Canvas(0, 0, make_palette("none"))
_NARROWEST, _WIDEST = 9, 25
"""Nodes. Their widths are odd, so that they have a middle."""
_LEAST_GAP = 3
_AROUND_A_LABEL = 4
"""A space on each side, a stroke and an arrowhead."""
_SLIGHT_LOSS = 1
_TRIES = 3
_TALL_NODES_FROM = 110
"""Columns."""


class Style(NamedTuple):
    """Rows: of a node, for wires above and below all nodes, and for wires between them."""

    node: int
    outside: int
    between: int


_STYLES = (
    Style(2, 2, 3), Style(2, 3, 4), Style(3, 2, 3), Style(3, 3, 5), Style(3, 5, 7), Style(5, 5, 9),
)  # fmt: skip


class GraphPlan(NamedTuple):
    nodes: list[Rect]
    """By state."""
    wires: dict[Edge, Wire]
    area: Rect
    """All that is drawn on."""

    @property
    def loss(self) -> int:
        return sum(wire.loss for wire in self.wires.values() if wire.loss > _SLIGHT_LOSS)

    @property
    def crossings(self) -> int:
        return sum(wire.crossings for wire in self.wires.values())


@lru_cache(maxsize=8)
def _sizes(world: World, with_q: bool) -> dict[Edge, tuple[Size, ...]]:
    sizes = {}
    for edge in edges_of(world):
        labels = labels_of(_RULER, world, edge, "0" * Q_WIDTH if with_q else None)
        found = [Size(_RULER.measure(label.text), label.loss) for label in labels]
        # At best there is also room for whichever of its outcomes is taken.
        leads = world.possible[edge.state] & (world.outcomes.next_state[edge.state] == edge.to)
        taken = max(
            _RULER.measure(taken_label(world, (edge.state, action, outcome)).text)
            for action in edge.actions
            for outcome in leads[action].nonzero()[0].tolist()
        )
        if not with_q and found[0].width < taken <= found[0].width + len(" +0"):
            found[:1] = Size(taken, 0), Size(found[0].width, _SLIGHT_LOSS)
        sizes[edge] = tuple(found)
    return sizes


def _wanted_gaps(world: World, sizes: dict[Edge, tuple[Size, ...]]) -> list[int]:
    """For the labels: before each column of nodes, and after the last."""
    layout = world.layout
    gaps = [0, *[_LEAST_GAP + 2] * (layout.columns - 1), 0]
    for edge, (size, *_) in sizes.items():
        (row, column), (to_row, to_column) = map(layout.place_of, (edge.state, edge.to))
        if abs(column - to_column) == 1:
            at = max(column, to_column)
            gaps[at] = max(gaps[at], size.width + (_AROUND_A_LABEL if row == to_row else 2))
        elif edge.state == edge.to and column in (0, layout.columns - 1):
            at = -1 if column else 0
            gaps[at] = max(gaps[at], size.width + _AROUND_A_LABEL)
    return gaps


def _odd(width: int) -> int:
    return width if width % 2 else width + 1


def _columns(world: World, width: int, style: Style, with_q: bool) -> list[range] | None:
    """Those of each column of nodes."""
    count, gaps = world.layout.columns, _wanted_gaps(world, _sizes(world, with_q))
    name = max(map(_RULER.measure, world.states[:-1]))
    action = min(max(map(_RULER.measure, map(beside_numbers, world.actions))), 10)
    wanted = max(name + 4, action + 9 if action else 0, 3 * style.node + 4)
    wanted = _odd(min(wanted, _WIDEST))
    least = _odd(min(max(name + 3, _NARROWEST), 13))

    def spare(node: int) -> int:
        return width - count * node - sum(gaps)

    # First the loops leave the ends of the rows, then the nodes narrow, and then the labels.
    for end in sorted((0, -1), key=lambda end: -gaps[end]):
        if spare(max(least, wanted - 2)) < 0:
            gaps[end] = 0
    node = next((each for each in range(wanted, least, -2) if spare(each) >= 0), least)
    if spare(node) < 0:
        node = max(node - 2, _NARROWEST)
    while spare(node) < 0:
        if max(gaps) <= _LEAST_GAP:
            return None
        gaps[gaps.index(max(gaps))] -= 1
    # What is left lengthens the wires, the shortest first.
    longest = max(gaps) + 4 * style.node
    while count > 1 and spare(node) > 0 and (shortest := min(gaps[1:-1])) < longest:
        gaps[gaps.index(shortest, 1)] += 1
    x, columns = spare(node) // 2, []
    for gap in gaps[:-1]:
        columns.append(range(x + gap, x + gap + node))
        x += gap + node
    return columns


def _precedence(world: World, edge: Edge) -> tuple[int, int]:
    """Short wires are laid first, so that long ones go round them."""
    (row, column), (to_row, to_column) = map(world.layout.place_of, (edge.state, edge.to))
    span = abs(column - to_column)
    if edge.state == edge.to:
        return 1, 2
    return span, abs(row - to_row)


def _wired(
    router: Router, connections: dict[Edge, Connection], order: list[Edge]
) -> dict[Edge, Wire]:
    """As far as the first for which there is no way."""
    wires = {}
    for edge in order:
        if (wire := router.lay(connections[edge])) is None:
            break
        wires[edge] = wire
    return wires


def _bounds(nodes: list[Rect], wires: dict[Edge, Wire]) -> Rect:
    parts = [*nodes, *(wire.slot for wire in wires.values() if wire.slot.width)]
    parts += [Rect(x, y, 1, 1) for wire in wires.values() for x, y in wire.corners]
    x, y = min(part.x for part in parts), min(part.y for part in parts)
    right, bottom = max(part.right for part in parts), max(part.bottom for part in parts)
    return Rect(x, y, right - x, bottom - y)


def _inner_height(world: World, style: Style) -> int:
    return world.layout.rows * (style.node + style.between) - style.between


@lru_cache(maxsize=128)
def _plan(world: World, width: int, style: Style, with_q: bool) -> GraphPlan | None:
    if (columns := _columns(world, width, style, with_q)) is None:
        return None
    nodes = []
    for row, column in map(world.layout.place_of, range(world.end)):
        y = style.outside + row * (style.node + style.between)
        nodes.append(Rect(columns[column].start, y, len(columns[column]), style.node))
    sizes = _sizes(world, with_q)
    joining = Counter(frozenset(edge.ends) for edge in sizes)
    connections = {
        edge: Connection(
            nodes[edge.state], nodes[edge.to], each, joining[frozenset(edge.ends)] == 1
        )
        for edge, each in sizes.items()
    }
    order, plans = sorted(connections, key=lambda edge: _precedence(world, edge)), []
    height = _inner_height(world, style) + 2 * style.outside
    # Those that fare badly go first in the next try.
    for _ in range(_TRIES):
        wires = _wired(Router(width, height, nodes), connections, order)
        if len(wires) == len(connections):
            plans.append(GraphPlan(nodes, wires, _bounds(nodes, wires)))
        troubled = [edge for edge, wire in wires.items() if wire.loss > _SLIGHT_LOSS]
        if len(wires) < len(order):
            troubled.append(order[len(wires)])  # There was no way for it.
        crossing = [edge for edge, wire in wires.items() if wire.crossings]
        # A graph with more crossings will have some in any order.
        troubled = troubled or (crossing if len(crossing) == 1 else [])
        if not troubled:
            break
        order = list(dict.fromkeys(troubled + order))
    return min(plans, key=lambda plan: (plan.loss, plan.crossings), default=None)


def fitting_plan(world: World, width: int, height: int, with_q: bool) -> GraphPlan | None:
    """The roomiest of those that lose least of their labels."""
    best = None
    for style in reversed(_STYLES):
        if _inner_height(world, style) > height or (style.node > 3 and width < _TALL_NODES_FROM):
            continue
        plan = _plan(world, width, style, with_q)
        if plan and plan.area.height <= height and (best is None or plan.loss < best.loss):
            best = plan
        if best and not best.loss:
            break
    return best


def lowest_plan(world: World, width: int, with_q: bool) -> GraphPlan | None:
    """It is a little higher if that saves a label."""
    lowest = _plan(world, width, _STYLES[0], with_q)
    if lowest and not lowest.loss:
        return lowest
    plans = filter(None, (lowest, _plan(world, width, _STYLES[1], with_q)))
    return min(plans, key=lambda plan: plan.loss, default=None)
