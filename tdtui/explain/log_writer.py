"""The transition log that `run --log` writes."""

import numpy as np

from tdtui.base.spreadsheets import as_text, plain_csv
from tdtui.learning.learner import Learner, Stretch
from tdtui.learning.loop import NO_ACTION

COLUMNS = (
    "episode", "step", "state", "action", "reward", "next_state", "next_action", "terminated", "truncated",
)  # fmt: skip


def _without_counters(stretch: Stretch) -> list[str]:
    world, taken = stretch.world, stretch.transitions
    actions, terminated = [*map(as_text, world.actions), ""], taken.onward == world.end
    rows = zip(
        [world.states[state] for state in taken.state.tolist()],
        [actions[action] for action in taken.action.tolist()],
        [int(reward) if reward.is_integer() else reward for reward in taken.reward.tolist()],
        [
            world.states[state]
            for state in world.outcomes.next_state.take(stretch.taken["outcome"]).tolist()
        ],
        [actions[action] for action in np.where(terminated, NO_ACTION, taken.next_action).tolist()],
        terminated.astype(int).tolist(),
        (taken.over & ~terminated).astype(int).tolist(),
        strict=True,
    )
    return plain_csv(rows).splitlines(keepends=True)


def log_text(learner: Learner, stretch: Stretch) -> str:
    """The rows of the stretch that a learner has just taken."""
    taken = stretch.taken
    # Apart from their two counters, most rows are the same as some other.
    kinds, kind_of = np.unique(taken.view(np.int64), return_inverse=True)
    texts = _without_counters(stretch._replace(taken=kinds.view(taken.dtype)))
    episodes = learner.at.episodes + 1 - taken["closes"][::-1].cumsum()[::-1]
    steps = range(learner.at.step - len(taken) + 1, learner.at.step + 1)
    rows = zip(episodes.tolist(), steps, kind_of.tolist(), strict=True)
    return "".join([f"{episode},{step},{texts[kind]}" for episode, step, kind in rows])
