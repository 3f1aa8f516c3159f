"""The transition log that `run --log` writes."""

import numpy as np

from tdtui.base.spreadsheets import as_text, plain_csv
from tdtui.learning.learner import Learner, Stretch
from tdtui.learning.loop import NO_ACTION

COLUMNS = (
    "episode", "step", "state", "action", "reward", "next_state", "next_action", "terminated", "truncated",
)  # fmt: skip


def log_text(learner: Learner, stretch: Stretch) -> str:
    """The rows of the stretch that a learner has just taken."""
    world, taken = learner.world, stretch.taken
    table, actions = world.outcomes, [*map(as_text, world.actions), ""]

    def row(index: int, next_action: int, over: int, _: int) -> str:
        place = np.unravel_index(index, table.reward.shape)
        reward, terminated = float(table.reward[place]), bool(table.terminated[place])
        fields = (
            world.states[place[0]],
            actions[place[1]],
            int(reward) if reward.is_integer() else reward,
            world.states[table.next_state[place]],
            actions[NO_ACTION if terminated else next_action],
            int(terminated),
            int(over and not terminated),
        )
        return plain_csv([fields])

    # Apart from their two counters, most rows are the same as some other.
    kinds, kind_of = np.unique(taken.view(np.int64), return_inverse=True)
    texts = [row(*kind) for kind in kinds.view(taken.dtype).tolist()]
    episodes = learner.at.episodes + 1 - taken["closes"][::-1].cumsum()[::-1]
    steps = range(learner.at.step - len(taken) + 1, learner.at.step + 1)
    rows = zip(episodes.tolist(), steps, kind_of.tolist(), strict=True)
    return "".join([f"{episode},{step},{texts[kind]}" for episode, step, kind in rows])
