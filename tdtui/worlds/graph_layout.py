"""Where the states of a world that has no map are drawn: as a graph's nodes, or else in a list."""

import math
import random
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.worlds.world import Layout, Outcomes

MAX_NODES, MAX_LINKS = 12, 26
"""Of a graph. A link is a state and another that it may lead to, by whatever action."""
_MOST_IN_ONE_ROW = 5
_CROSSING = 2
"""What it costs a drawing, where a link between neighbours costs 1."""
_TRIES = 8


@dataclass(frozen=True, eq=False)
class GraphLayout(Layout):
    """One row of nodes or two, so that every edge can run along the space beside a row."""

    places: tuple[tuple[int, int], ...] = ()

    def place_of(self, state: int) -> tuple[int, int]:
        return self.places[state]

    def state_at(self, row: int, column: int, beside: int) -> int:
        """The nearest, if that place is empty."""
        far = [(abs(y - row), abs(x - column)) for y, x in self.places]
        return far.index(min(far))

    def neighbour(self, state: int, down: int, across: int) -> int:
        """The nearest node on that side, in the same row if there is one."""
        row, column = self.places[state]
        ahead = [
            (abs(y - row), abs(x - column), other)
            for other, (y, x) in enumerate(self.places)
            if (y - row) * down + (x - column) * across > 0
        ]
        return min(ahead)[-1] if ahead else state


@dataclass(frozen=True, eq=False)
class ListLayout(Layout):
    """States run down each column in turn."""

    @classmethod
    def of(cls, kinds: tuple[str, ...], rows: int) -> ListLayout:
        return cls("list", rows, math.ceil(len(kinds) / rows), kinds, {})

    def place_of(self, state: int) -> tuple[int, int]:
        return state % self.rows, state // self.rows

    def state_at(self, row: int, column: int, beside: int) -> int:
        return min(column * self.rows + row, len(self.kinds) - 1)

    def neighbour(self, state: int, down: int, across: int) -> int:
        """The foot of a column leads on to the head of the next."""
        if across:
            return super().neighbour(state, 0, across)
        return min(max(state + down, 0), len(self.kinds) - 1)


def _link_costs(rows: int, columns: int) -> Floats:
    """From each place to each other. Places are numbered row by row."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    same_row, ahead = row[:, None] == row, column - column[:, None]
    span = np.abs(ahead)
    along = np.where(span == 1, 1, 1.5 + span)
    between = np.where(span == 0, 1.4, 0.6 + 1.5 * span)
    costs: Floats = np.where(same_row, along, between) + 0.2 * (ahead < 0)
    # A loop has most room at the end of a row.
    np.fill_diagonal(costs, np.where((column == 0) | (column == columns - 1), 0, 1))
    return costs


def _crossings(rows: int, columns: int) -> Bools:
    """Whether a link from place a to b crosses one from c to d."""
    a, b, c, d = np.ix_(*[np.arange(rows * columns)] * 4)
    a, b, c, d = np.minimum(a, b), np.maximum(a, b), np.minimum(c, d), np.maximum(c, d)
    between = (a // columns < b // columns) & (c // columns < d // columns)
    along = a // columns == d // columns
    crossed: Bools = (a < c) & (between & (d < b) | along & (c < b) & (b < d))
    return crossed


def _arranged(count: int, links: Ints, start: int, rows: int, columns: int) -> tuple[float, Ints]:
    """The cost and each state's place. Two are swapped for as long as that helps."""
    places = rows * columns
    costs, crossings = _link_costs(rows, columns), _crossings(rows, columns)
    # The first row changes nothing, and each other row swaps one pair of places.
    swaps = np.tile(np.arange(places), (1 + math.comb(places, 2), 1))
    for swap, pair in zip(swaps[1:], combinations(range(places), 2), strict=True):
        swap[[*pair]] = pair[::-1]
    pairs = np.array(sorted({(min(link), max(link)) for link in links.tolist()}))

    def cost(orders: Ints) -> Floats:
        ends = orders[:, pairs[:, 0]] * places + orders[:, pairs[:, 1]]
        crossed = crossings.reshape(places**2, -1)[ends[:, :, None], ends[:, None, :]]
        total: Floats = costs[orders[:, links[:, 0]], orders[:, links[:, 1]]].sum(axis=1)
        # People read from the top left, and so look for the start there.
        reading = 0.4 * (orders[:, start] % columns) + 0.1 * (orders[:, start] // columns)
        total += reading + _CROSSING * crossed.sum(axis=(1, 2))
        return total.round(6)

    found, order, chance = [], np.arange(places), random.Random(0)
    for _ in range(_TRIES):
        while True:
            totals = cost(order[swaps])
            best = totals.argmin()
            if best == 0:
                break
            order = order[swaps[best]]
        found.append((float(totals[0]), order[:count]))
        order = np.argsort([chance.random() for _ in range(places)])
    return min(found, key=lambda each: each[0])


def _graph_layout(kinds: tuple[str, ...], links: Ints) -> GraphLayout:
    count = len(kinds)
    shapes = [(1, count)] if count <= _MOST_IN_ONE_ROW else []
    if count > 3:
        shapes.append((2, max((count + 1) // 2, 3)))
    found = {shape: _arranged(count, links, kinds.index("start"), *shape) for shape in shapes}
    # A second row must be worth its height, which it hardly is where the first has room to spare.
    spare = max(_MOST_IN_ONE_ROW - count, 0)
    shape = min(found, key=lambda shape: found[shape][0] + 2 * spare * shape[0])
    # A row or a column that is left empty is dropped.
    rows, columns = (
        np.unique(each, return_inverse=True)[1].tolist()
        for each in np.divmod(found[shape][1], shape[1])
    )
    places = tuple(zip(rows, columns, strict=True))
    return GraphLayout("graph", max(rows) + 1, max(columns) + 1, kinds, {}, places=places)


def named_layout(kinds: tuple[str, ...], table: Outcomes, allowed: Bools) -> Layout:
    if len(kinds) <= MAX_NODES:
        possible = (table.probability > 0) & allowed[:, :, None] & (table.next_state < len(kinds))
        links = set(zip(possible.nonzero()[0], table.next_state[possible], strict=True))
        if len(links) <= MAX_LINKS:
            return _graph_layout(kinds, np.array(sorted(links)))
    return ListLayout.of(kinds, len(kinds))
