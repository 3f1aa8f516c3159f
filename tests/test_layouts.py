"""Where states are drawn, checked against Gymnasium's own account of them."""

import numpy as np
from gymnasium.envs.toy_text import TaxiEnv

from tdtui.worlds.catalog import load_world


def test_taxis_places_errands_and_walls_are_gymnasiums():
    world = load_world("gym:Taxi")
    layout, taxi = world.layout, TaxiEnv()
    for state in range(500):
        row, column, passenger, destination = taxi.decode(state)
        assert layout.place_of(state) == (row, column)
        assert layout.errand(state) == ([*"RGYB", None][passenger], "RGYB"[destination])
        assert layout.state_at(0, 0, state) == taxi.encode(0, 0, passenger, destination)
    walls = {(r, c) for r in range(5) for c in range(4) if taxi.desc[r + 1, 2 * c + 2] == b"|"}
    assert layout.fences == walls


def test_a_listed_move_knows_which_way_it_slipped():
    world = load_world("gym:FrozenLake-v1")
    state, down = world.states.index("r2c1"), world.actions.index("down")
    table = world.outcomes
    went = {
        world.actions[heading]: world.states[to]
        for heading, to in zip(
            table.heading[state, down], table.next_state[state, down], strict=True
        )
    }
    assert went == {"left": "r2c0", "down": "r3c1", "right": "r2c2"}


def test_a_listed_cliff_is_fallen_into_where_it_costs_100():
    table = (world := load_world("gym:CliffWalking-v1")).outcomes
    reached = world.possible & world.reachable[:, None, None] & world.active[:, None, None]
    assert np.array_equal(table.fell[reached], table.reward[reached] == -100)
