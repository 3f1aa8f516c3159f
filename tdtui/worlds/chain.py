"""Random walks: chains of states with no actions to choose."""

from string import ascii_uppercase

import numpy as np

from tdtui.base.checks import number, one_of, table_of, whole
from tdtui.worlds.world import END, MAX_STATES, Layout, Outcomes, Spec, World


def build_chain(spec: Spec) -> World:
    keys = ("length", "start", "left_reward", "right_reward", "step_reward", "right_chance")
    chain = table_of(spec["chain"], "chain", keys)
    length = whole(chain.get("length", 5), "length", 1, MAX_STATES)
    names = list(ascii_uppercase[:length]) if length <= 26 else [f"s{n + 1}" for n in range(length)]
    start = names.index(one_of(chain.get("start", names[length // 2]), "start", names))
    left = number(chain.get("left_reward", 0), "left_reward")
    right = number(chain.get("right_reward", 1), "right_reward")
    step = number(chain.get("step_reward", 0), "step_reward")
    chance = number(chain.get("right_chance", 0.5), "right_chance", 0, 1)

    table = Outcomes.ending(length + 1, 1, 2)
    there = np.arange(length)[:, None, None] + np.array([-1, 1])
    leaves = (there < 0) | (there == length)
    table.probability[:-1] = 1 - chance, chance
    table.next_state[:-1] = np.where(leaves, length, there)
    table.reward[:-1] = np.where(leaves, (left, right), step)
    table.terminated[:-1] = leaves
    states = np.arange(length + 1)
    kinds = tuple("start" if state == start else "floor" for state in range(length))
    return World(
        spec,
        (*names, END),
        ("",),
        active=states < length,
        allowed=np.ones((length + 1, 1), dtype=bool),
        start=(states == start).astype(float),
        outcomes=table,
        layout=Layout("chain", 1, length, kinds, {}),
        rules=f"each step goes right with chance {chance:.3g}, else left, and pays {step:g}; "
        f"leaving on the left pays {left:g}, and on the right {right:g}",
    )
