"""A planner's model and queue, as tables to look at, and how the model stands to the world."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.learning.agent import UNSEEN, Agent
from tdtui.learning.settings import Settings
from tdtui.worlds.world import World


def caveat(world: World, settings: Settings) -> str:
    """What a user should know before trusting this learner here, if anything."""
    if not settings.algorithm.plans or world.deterministic:
        return ""
    return (
        f"{world.name} is not deterministic, but the model keeps only the last outcome of each "
        "action, and plans as if that were certain."
    )


def can_happen(world: World, S: Ints, A: Ints, R: Floats, S_next: Ints) -> Bools:
    """For each of these transitions."""
    same = (world.onward[S, A] == S_next[:, None]) & (world.outcomes.reward[S, A] == R[:, None])
    found: Bools = (same & world.possible[S, A]).any(axis=1) & world.active[S]
    return found


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Each array has the shape (states, actions)."""

    world: World
    reward: Floats
    onward: Ints
    priority: Floats
    """0 for a pair that is not in the queue."""

    @classmethod
    def of(cls, agent: Agent, world: World) -> Beliefs:
        shape, model, priority = world.allowed.shape, agent.model, agent.queue.priority
        reward, onward = model.reward.reshape(shape).copy(), model.onward.reshape(shape).copy()
        return cls(world, reward, onward, np.resize(priority, shape))  # Zeros, if it has no queue.

    @cached_property
    def known(self) -> Bools:
        known: Bools = self.onward != UNSEEN
        return known

    @cached_property
    def stale(self) -> Bools:
        """The pairs whose outcome in the model is one that the world can no longer give."""
        stale, (S, A) = self.known.copy(), self.known.nonzero()
        stale[S, A] = ~can_happen(self.world, S, A, self.reward[S, A], self.onward[S, A])
        return stale

    @property
    def queue(self) -> Ints:
        """Rows of a state and an action, the first to be planned on top."""
        pairs = np.argwhere(self.priority > 0)
        return pairs[np.argsort(-self.priority[self.priority > 0], kind="stable")]
