"""The four ways to assign credit. Each works with any bootstrap target."""

from tdtui.base.arrays import Bools
from tdtui.learning.algorithms import Credit
from tdtui.learning.credit.episode import EpisodeEnd
from tdtui.learning.credit.learner import Learner
from tdtui.learning.credit.n_step import NStep
from tdtui.learning.credit.one_step import OneStep
from tdtui.learning.credit.traces import Traces
from tdtui.learning.lanes import Lanes

LEARNERS: dict[Credit, type[Learner]] = {
    "one-step": OneStep,
    "n-step": NStep,
    "traces": Traces,
    "episode": EpisodeEnd,
}


def make_learner(lanes: Lanes, allowed: Bools) -> Learner:
    """`allowed` has a row of actions for each state, with `end` last."""
    return LEARNERS[lanes.shared.algorithm.credit](lanes, allowed)
