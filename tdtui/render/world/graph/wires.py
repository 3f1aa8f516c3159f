"""Finding a way for each edge among the nodes, with a place on it for its label.

A label interrupts its own wire, and nothing else may touch it, so it cannot be taken for another's.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from tdtui.render.drawing.canvas import Rect
from tdtui.render.world.lines import Point

_FREE, _ACROSS, _DOWN, _SOLID = b" -|#"
_CROSSING, _BESIDE = 8, 2.5
"""What these cost, where a row of the drawing costs 1. Only a loop has a label beside it."""


class Size(NamedTuple):
    """Of one of the labels that an edge could have."""

    width: int
    loss: int


class Connection(NamedTuple):
    """An edge, as it is to be laid."""

    start: Rect
    end: Rect
    sizes: tuple[Size, ...]
    """The best first."""
    alone: bool
    """Whether no other joins the same two nodes."""


class Wire(NamedTuple):
    corners: tuple[Point, ...]
    """From beside the first node to the arrowhead."""
    slot: Rect
    """For the label."""
    anchor: int
    """The column that a label must cover, even if it is shorter than the slot."""
    loss: int
    crossings: int = 0
    """Of the wires that were laid before it."""


Way = tuple[float, tuple[Point, ...]]
"""A cost, and the corners."""


def _ports(node: Rect) -> dict[int, float]:
    """The columns at which a wire may meet the top or the foot of a node, each with its cost."""
    return {x: 0.6 if x in (node.x, node.right - 1) else 0 for x in range(node.x, node.right, 2)}


def _straight_ways(connection: Connection) -> Iterator[Way]:
    """A lone wire keeps to the middle. Of several, each direction keeps to one side."""
    start, end = connection.start, connection.end
    if start.y == end.y:
        ends = (start.right, end.x - 1) if start.x < end.x else (start.x - 1, end.right)
        side = start.y if start.x < end.x else start.bottom - 1
        best = start.y + (start.height - 1) // 2 if connection.alone else side
        for y in range(start.y, start.bottom):
            yield 0.1 * abs(y - best), ((ends[0], y), (ends[1], y))
    elif start.x == end.x:
        ends = (start.bottom, end.y - 1) if start.y < end.y else (start.y - 1, end.bottom)
        aside = 0 if connection.alone else start.width // 4
        best = start.x + start.width // 2 + (-aside if start.y < end.y else aside)
        for x, cost in _ports(start).items():
            yield cost + 0.1 * abs(x - best), ((x, ends[0]), (x, ends[1]))


def _side_loops(connection: Connection) -> Iterator[Way]:
    node = connection.start
    for size, (x, outward) in product(connection.sizes, ((node.x - 1, -1), (node.right, 1))):
        turn, top, foot = x + outward * (size.width + 3), node.y, node.bottom - 1
        yield size.loss / 100, ((x, top), (turn, top), (turn, foot), (x, foot))


def _port_pairs(connection: Connection) -> list[tuple[float, int, int]]:
    """A cost, the column that a wire leaves by and the one that it arrives by; the cheapest first."""
    start, end, pairs = connection.start, connection.end, []
    for (out, leaving), (back, arriving) in product(_ports(start).items(), _ports(end).items()):
        cost = leaving + arriving + 0.1 * abs(out - back)
        if start != end and out != back:
            pairs.append((cost, out, back))
        elif out + 2 < back:
            off_centre = abs(out + back + 1 - start.x - start.right)
            pairs.append((cost + 0.02 * off_centre, out, back))
    return sorted(pairs)


def _bent_ways(connection: Connection, channels: list[range]) -> Iterator[Iterator[Way]]:
    """Out of one node, along a row and into the other. For each row, the cheapest come first."""
    pairs = _port_pairs(connection)

    def along(y: int, first: int, last: int, extra: float) -> Iterator[Way]:
        for cost, out, back in pairs:
            yield cost + extra, ((out, first), (out, y), (back, y), (back, last))

    for channel in channels:
        first, last = (
            next((y for y in (node.y - 1, node.bottom) if y in channel), None)
            for node in (connection.start, connection.end)
        )
        if first is None or last is None:
            continue
        for y in (y for y in channel if y != last):
            if first != last:
                cost = 2 + abs(y - (first + last) / 2) + (2 if y == first else 0)
            elif channel in channels[1:-1]:
                cost = 4 + abs(y - first)  # It is kept for the wires that have no other way.
            else:
                cost = (2 if y < first else 2.5) + abs(y - first)
            yield along(y, first, last, cost)


def _is_upright(corners: tuple[Point, ...]) -> bool:
    return len(corners) == 2 and corners[0][0] == corners[1][0]


def _awkwardness(wire: Wire) -> float:
    """A label is best in the middle of its wire."""
    columns, slot = [x for x, _ in wire.corners], wire.slot
    if not min(columns) <= wire.anchor <= max(columns):
        return _BESIDE
    return 0.3 * abs(slot.x + slot.width // 2 - wire.anchor)


class Router:
    """Lays wires one at a time, around the nodes, wires and labels that are there already."""

    def __init__(self, width: int, height: int, nodes: Sequence[Rect]) -> None:
        self.width, self.cells = width, [bytearray([_FREE] * width) for _ in range(height)]
        for node in nodes:
            self._block(node)
        edges = sorted({0, height, *(y for node in nodes for y in (node.y, node.bottom))})
        self.channels = [range(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]

    def _block(self, area: Rect) -> None:
        for y in range(area.y, area.bottom):
            self.cells[y][area.x : area.right] = [_SOLID] * area.width

    def _ways(self, connection: Connection) -> Iterator[Way]:
        """The cheapest first. There are thousands, of which few are ever looked at."""
        direct = (
            _side_loops(connection)
            if connection.start == connection.end
            else _straight_ways(connection)
        )
        return heapq.merge(sorted(direct), *_bent_ways(connection, self.channels))

    def _crossings(self, corners: tuple[Point, ...]) -> int | None:
        """None if the way is barred. Wires may cross, but never run together."""
        cells, crossings = self.cells, 0
        for x, y in corners:
            if not 0 <= x < self.width or cells[y][x] != _FREE:
                return None
        for (x, y), (to_x, to_y) in pairwise(corners):
            if y == to_y:
                passed, crossed = cells[y][min(x, to_x) : max(x, to_x)], _DOWN
            else:
                rows = cells[min(y, to_y) : max(y, to_y)]
                passed, crossed = bytearray(row[x] for row in rows), _ACROSS
            if passed.count(_FREE) + passed.count(crossed) < len(passed):
                return None
            crossings += passed.count(crossed)
        return crossings

    def _free_around(self, x: int, y: int, low: int, high: int) -> range:
        """The free columns between `low` and `high` that adjoin `x`."""
        row = self.cells[y]
        left, right = row[low:x], row[x:high]
        before, after = len(left) - len(left.rstrip()), len(right) - len(right.lstrip())
        return range(x - before, x + after) if after else range(0)

    def _rooms(
        self, connection: Connection, corners: tuple[Point, ...]
    ) -> Iterator[tuple[range, int, int]]:
        """Where a label could go, the best first: its columns, its row and its anchor."""
        bent = len(corners) > 2 and corners[0][0] == corners[1][0]
        (x, y), (to_x, to_y) = corners[1:3] if bent else corners[:2]
        if y == to_y:
            left, right = min(x, to_x) + 1, max(x, to_x)
            while left < right:
                room = self._free_around(left, y, left, right)
                yield room, y, left + len(room) // 2
                left += len(room) + 1
            if connection.start == connection.end and bent:
                # Beside a loop, and well clear of whatever comes next.
                yield self._free_around(to_x + 1, y, to_x + 1, self.width)[:-2], y, to_x + 1
                yield self._free_around(x - 1, y, 0, x)[2:], y, x - 1
        else:
            rows = range(y, to_y, 1 if y < to_y else -1)
            for row in sorted(rows, key=lambda row: abs(2 * row - y - to_y)):
                yield self._free_around(x, row, 0, self.width)[1:-1], row, x

    def _labelled(self, connection: Connection, corners: tuple[Point, ...]) -> Wire | None:
        rooms = list(self._rooms(connection, corners))
        upright = _is_upright(corners)
        for (width, loss), (room, y, anchor) in product(connection.sizes, rooms):
            # It has a space on each side.
            x = min(max(anchor - width // 2, room.start + 1), room.stop - 1 - width)
            if not width or (x > room.start and (not upright or x <= anchor < x + width)):
                return Wire(corners, Rect(x, y, width, 1), anchor, loss)
        return None

    def _take(self, wire: Wire) -> None:
        for (x, y), (to_x, to_y) in pairwise(wire.corners):
            across = range(min(x, to_x), max(x, to_x) + 1)
            for row, column in product(range(min(y, to_y), max(y, to_y) + 1), across):
                taken = self.cells[row][column] != _FREE or (column, row) in wire.corners
                self.cells[row][column] = _SOLID if taken else _ACROSS if y == to_y else _DOWN
        if wire.slot.width:
            # Only its own wire may come as near to a label as one space.
            self._block(wire.slot.inset(-2 if _is_upright(wire.corners) else -1))

    def lay(self, connection: Connection) -> Wire | None:
        """The cheapest way that is left, if there is one."""
        best, least = None, float("inf")
        for cost, corners in self._ways(connection):
            if cost >= least:
                break
            if (crossings := self._crossings(corners)) is None:
                continue
            cost += _CROSSING * crossings
            if cost < least and (wire := self._labelled(connection, corners)):
                cost += wire.loss + _awkwardness(wire)
                if cost < least:
                    best, least = wire._replace(crossings=crossings), cost
        if best:
            self._take(best)
        return best
