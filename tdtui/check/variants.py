"""Each way to get an update wrong, as a small change to the right one."""

import numpy as np

from tdtui.base.arrays import Floats, Ints
from tdtui.check.backups import Backup, Calculation, EpisodeSoFar, either, target_of, worked
from tdtui.learning.algorithms import ALGORITHMS


def _so_far(b: Backup) -> EpisodeSoFar:
    assert b.so_far is not None
    return b.so_far


# The estimate that the target ends on


def _from(b: Backup, onward: Floats) -> Calculation:
    return worked(b._replace(onward=b.steps.unless_terminal(onward)))


def as_in(name: str, b: Backup) -> Calculation:
    return _from(b, b.steps.estimate(ALGORITHMS[name], b.epsilon))


def wrong_row(b: Backup) -> Calculation:
    estimate = b.steps.estimate(b.algorithm, b.epsilon, "here")
    return worked(b._replace(onward=either(b.steps.unless_terminal(estimate), estimate)))


def wrong_axis(b: Backup) -> Calculation:
    choices = either(*_so_far(b).highest())
    return worked(b._replace(onward=either(b.steps.unless_terminal(choices), choices)))


def old_action(b: Backup) -> Calculation:
    return _from(b, b.steps.of(b.steps.there, b.steps.action))


def any_action(b: Backup) -> Calculation:
    return _from(b, b.steps.there.T)


def lowest(b: Backup) -> Calculation:
    return _from(b, np.where(b.steps.there == -np.inf, np.inf, b.steps.there).min(axis=1))


def argmax(b: Backup) -> Calculation:
    place = b.steps.there.argmax(axis=1).astype(float)
    return worked(b._replace(onward=either(b.steps.unless_terminal(place), place)))


def no_estimate(b: Backup) -> Calculation:
    return worked(b._replace(onward=np.zeros_like(b.reward)))


# The end of an episode


def terminal_value(b: Backup) -> Calculation:
    return worked(b._replace(onward=b.steps.estimate(b.algorithm, b.epsilon)))


def time_limit(b: Backup) -> Calculation:
    return worked(b._replace(onward=np.where(b.steps.truncated, 0.0, b.onward)))


def no_last_update(b: Backup) -> Calculation:
    return worked(b._replace(alpha=np.where(b.steps.terminated, 0.0, b.alpha)))


def no_last_reward(b: Backup) -> Calculation:
    return worked(b._replace(reward=b.steps.unless_terminal(b.reward)))


# Rewards


def stale_reward(b: Backup) -> Calculation:
    return worked(b._replace(reward=_so_far(b).earlier_reward))


def summed_reward(b: Backup) -> Calculation:
    return worked(b._replace(reward=_so_far(b).earned))


def no_reward(b: Backup) -> Calculation:
    return worked(b._replace(reward=np.zeros_like(b.reward)))


def first_reward_only(b: Backup) -> Calculation:
    return worked(b, target=b.reward)


def one_step_target(b: Backup) -> Calculation:
    onward = b.steps.of(b.steps.there, np.maximum(b.steps.next_action, 0))
    return _from(b._replace(later_rewards=(), length=1), onward)


def discounted_once(b: Backup) -> Calculation:
    return worked(b._replace(length=1))


# α and γ


def no_gamma(b: Backup) -> Calculation:
    return worked(b._replace(gamma=1.0))


def no_alpha(b: Backup) -> Calculation:
    return worked(b._replace(alpha=1.0))


def swapped(b: Backup) -> Calculation:
    return worked(b._replace(alpha=b.gamma, gamma=b.alpha))


def weights_reversed(b: Backup) -> Calculation:
    return worked(b._replace(alpha=1 - b.alpha))


# The formula


def no_subtraction(b: Backup) -> Calculation:
    return worked(b, delta=target_of(b))


def assignment(b: Backup) -> Calculation:
    return worked(b, new=b.alpha * worked(b).delta)


def wrong_sign(b: Backup) -> Calculation:
    return worked(b, delta=b.current - target_of(b))


def gamma_over_current(b: Backup) -> Calculation:
    return worked(b, delta=b.reward + b.gamma * (b.onward - b.current))


def gamma_over_reward(b: Backup) -> Calculation:
    return worked(b, target=b.gamma * (b.reward + b.onward))


def alpha_over_target(b: Backup) -> Calculation:
    return worked(b, new=b.old + b.alpha * target_of(b) - b.current)


def alpha_over_reward(b: Backup) -> Calculation:
    return worked(b, new=b.old + b.alpha * b.reward + b.gamma * b.onward - b.current)


def whole_numbers(b: Backup) -> Calculation:
    new = worked(b).new
    # The order of a sum may leave it a hair to either side of a whole number.
    return worked(b, new=either(np.trunc(new * (1 + 1e-12)), np.trunc(new * (1 - 1e-12))))


# The entry


def _written_to(b: Backup, state: Ints, action: Ints, rows: Floats) -> Calculation:
    """Its δ may have been measured against that entry, or against the right one."""
    old = b.steps.of(rows, action)
    moved = b._replace(state=state, action=action, old=old)
    copied = b.current + b.alpha * worked(b).delta
    own_delta = worked(moved._replace(current=old))
    return own_delta._replace(new=either(own_delta.new, worked(moved).new, copied))


def next_state_updated(b: Backup) -> Calculation:
    if b.algorithm.traced:
        return _traced(b, of_next_state=True)
    return _written_to(b, b.steps.next_state, b.action, b.steps.there)


def next_action_updated(b: Backup) -> Calculation:
    return _written_to(b, b.state, np.maximum(b.steps.next_action, 0), b.steps.here)


def next_pair_updated(b: Backup) -> Calculation:
    return _written_to(b, b.steps.next_state, np.maximum(b.steps.next_action, 0), b.steps.there)


def first_state_updated(b: Backup) -> Calculation:
    return _written_to(b, _so_far(b).first_state, b.action, _so_far(b).first_row)


# Traces


def _traced(b: Backup, **changes: object) -> Calculation:
    return worked(b._replace(tracing=b.tracing._replace(**changes)))  # type: ignore[arg-type]


def traces_kept(b: Backup) -> Calculation:
    return _traced(b, cleared=False)


def traces_uncut(b: Backup) -> Calculation:
    return _traced(b, cut=None)


def decay_by_lambda(b: Backup) -> Calculation:
    return _traced(b, decay=b.tracing.decay / (float(np.mean(b.gamma)) or 1))


def decay_by_gamma(b: Backup) -> Calculation:
    return _traced(b, decay=float(np.mean(b.gamma)))


def no_decay(b: Backup) -> Calculation:
    return _traced(b, decay=1.0)


def no_traces(b: Backup) -> Calculation:
    return _traced(b, decay=0.0)


def other_traces(b: Backup) -> Calculation:
    return _traced(b, replacing=not b.tracing.replacing)


def decayed_first(b: Backup) -> Calculation:
    return worked(b._replace(alpha=b.alpha * b.tracing.decay))
