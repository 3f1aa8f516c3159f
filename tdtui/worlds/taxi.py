"""Gymnasium's Taxi is drawn as its map: each cell stands for 20 states."""

from dataclasses import dataclass

from tdtui.worlds.world import Layout, Outcomes

ACTIONS = ("south", "north", "east", "west", "pickup", "dropoff")
STOPS = {"R": (0, 0), "G": (0, 4), "Y": (4, 0), "B": (4, 3)}
SIDE = 5
_ERRANDS = (len(STOPS) + 1) * len(STOPS)
"""The passenger is at a stop or aboard, and is bound for a stop."""
STATES = SIDE * SIDE * _ERRANDS


@dataclass(frozen=True, eq=False)
class TaxiLayout(Layout):
    fences: frozenset[tuple[int, int]] = frozenset()
    """The cells that have a wall to their east."""

    def place_of(self, state: int) -> tuple[int, int]:
        return divmod(state // _ERRANDS, SIDE)

    def state_at(self, row: int, column: int, beside: int) -> int:
        return (row * SIDE + column) * _ERRANDS + beside % _ERRANDS

    def errand(self, state: int) -> tuple[str | None, str]:
        """The passenger's stop, or None when aboard; and the destination."""
        passenger, destination = divmod(state % _ERRANDS, len(STOPS))
        return [*STOPS, None][passenger], [*STOPS][destination]


def taxi_layout(table: Outcomes) -> TaxiLayout:
    """A wall is where driving east gets nowhere."""
    east = table.next_state[:STATES:_ERRANDS, ACTIONS.index("east"), 0] // _ERRANDS
    stuck = (divmod(cell, SIDE) for cell, to in enumerate(east.tolist()) if cell == to)
    fences = frozenset(place for place in stuck if place[1] < SIDE - 1)
    return TaxiLayout("taxi", SIDE, SIDE, ("floor",) * STATES, {}, fences=fences)
