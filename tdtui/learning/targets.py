"""A target taken apart: R₁ + γ·R₂ + … + γᵏ·(what it bootstraps from), with the entries read."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats


class Entry(NamedTuple):
    table: int
    state: int
    action: int


class Read(NamedTuple):
    entry: Entry
    value: float
    share: float
    """Of its estimate: π(a|S′) in an expectation, an outcome's chance, and otherwise 1."""
    reward: float = 0.0
    """Of an outcome."""


class Estimate(NamedTuple):
    """What one call of `V`, `Q`, `max_Q` or `expected_Q` gave."""

    value: float
    how: int
    reads: tuple[Read, ...]
    action: int = 0
    """If it is what `look_ahead` gave: for this action, whose chance was `pi`."""
    pi: float = 0.0


class Term(NamedTuple):
    weight: float
    value: float
    reads: tuple[Read, ...] = ()
    """The entries that the value came from; none for a reward or a later return."""
    how: int | None = None
    """`SAMPLED`, `MAX` or `MEAN`, if the value is one estimate."""


class Target(NamedTuple):
    value: float
    gamma: float
    rewards: Floats
    onward: tuple[Term, ...]
    """Their weighted sum stands for all that follows the rewards."""
    choice: Read | None = None
    """With two tables: the entry that picked the action which the other table values."""
    branches: tuple[Estimate, ...] = ()
    """Of an expected backup: one for each action. Its one reward is then their mean."""
    takes_max: bool = False
    """Whether the best of those is the target, and not their mean under π."""

    @property
    def terms(self) -> list[Term]:
        """Weight times value, summed over these, is the target."""
        paid = [Term(self.gamma**k, reward) for k, reward in enumerate(self.rewards.tolist())]
        discount = self.gamma ** len(paid)
        return paid + [term._replace(weight=discount * term.weight) for term in self.onward]


class Inputs(NamedTuple):
    """What the log holds about one target."""

    value: float
    gamma: float
    lam: float
    n: int
    rewards: Floats
    """From its own transition to the latest one."""
    estimates: tuple[Estimate, ...]
    """Those that were read for it."""
    latest_estimates: tuple[Estimate, ...]
    """Those that were read for the latest transition."""
    next_return: Callable[[], float]
    """The target of the transition after its own."""


def _whole(estimate: Estimate, weight: float = 1.0) -> Term:
    return Term(weight, estimate.value, estimate.reads, estimate.how)


def one_step_target(inputs: Inputs) -> Target:
    """R + γ·estimate. A target of any other form is kept in one piece, with all that it read."""
    if len(inputs.estimates) == 1:
        usual = inputs.rewards[0] + inputs.gamma * inputs.estimates[0].value
        if usual == inputs.value or not math.isfinite(inputs.value):
            onward = (_whole(inputs.estimates[0]),)
            return Target(inputs.value, inputs.gamma, inputs.rewards[:1], onward)
    reads = tuple(read for estimate in inputs.estimates for read in estimate.reads)
    return Target(inputs.value, inputs.gamma, inputs.rewards[:0], (Term(1.0, inputs.value, reads),))


def double_target(inputs: Inputs) -> Target:
    choice, valued = inputs.estimates
    return Target(
        inputs.value, inputs.gamma, inputs.rewards[:1], (_whole(valued),), choice.reads[0]
    )


def expected_target(inputs: Inputs) -> Target:
    branches = inputs.estimates
    weighted = [(branch.pi * read.share, read) for branch in branches for read in branch.reads]
    reward = sum(weight * read.reward for weight, read in weighted)
    onward = tuple(
        Term(weight, read.value, (Read(read.entry, read.value, 1.0),))
        for weight, read in weighted
        if weight
    )
    return Target(inputs.value, inputs.gamma, np.array([reward]), onward, branches=branches)


def best_target(inputs: Inputs) -> Target:
    """All the weight is on the first action that gives the max."""
    best = max(inputs.estimates, key=lambda branch: branch.value)
    branches = tuple(each._replace(pi=float(each is best)) for each in inputs.estimates)
    return expected_target(inputs._replace(estimates=branches))._replace(takes_max=True)


def n_step_target(inputs: Inputs) -> Target:
    onward = tuple(map(_whole, inputs.estimates))
    return Target(inputs.value, inputs.gamma, inputs.rewards[: inputs.n], onward)


def full_return_target(inputs: Inputs) -> Target:
    onward = tuple(map(_whole, inputs.latest_estimates[:1]))
    return Target(inputs.value, inputs.gamma, inputs.rewards, onward)


def lambda_target(inputs: Inputs) -> Target:
    if len(inputs.rewards) == 1:
        return full_return_target(inputs)
    onward = _whole(inputs.estimates[0], 1 - inputs.lam), Term(inputs.lam, inputs.next_return())
    return Target(inputs.value, inputs.gamma, inputs.rewards[:1], onward)
