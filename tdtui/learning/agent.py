"""All that a rule can see and change. It is arrays and numbers only, so that numba takes it."""

import ctypes
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Array, Bools, Floats, Ints
from tdtui.learning.log import Log
from tdtui.learning.schedules import Schedule

REMEMBERED = np.dtype([("R", "f8"), ("S", "u4"), ("S_next", "u4"), ("A", "u1"), ("A_next", "u1")])
UNSEEN = -1


class Now(ctypes.Structure):
    """The agent's numbers that change as it learns."""

    _fields_ = (
        ("t", ctypes.c_int64),  # The transition at hand, counted from 0 through the whole run.
        ("over", ctypes.c_bool),  # Whether it ends the episode, or is cut off.
        ("epsilon", ctypes.c_double),
        ("alpha", ctypes.c_double),  # This episode's, where α decays by episode.
        ("traces", ctypes.c_int64),  # How many entries have a trace.
        ("owed", ctypes.c_int64),  # How many remembered transitions still wait for their update.
        ("oldest", ctypes.c_int64),  # The row of `memory` that holds the first of those.
        ("unpaid", ctypes.c_int64),  # So many of them, from the first, are known to pay 0.
        ("S_old", ctypes.c_int64),  # For Dutch traces: the state that the last target read,
        ("V_old", ctypes.c_double),  # and its value then.
        ("seen", ctypes.c_int64),  # How many pairs the model has,
        ("queued", ctypes.c_int64),  # and the queue.
        ("R_expected", ctypes.c_double),  # What the model had for the last real transition,
        ("S_expected", ctypes.c_int64),  # before it learned from that.
        ("largest_change", ctypes.c_double),  # Δ, in this sweep so far.
        ("settled", ctypes.c_bool),  # Whether this step has ended a sweep whose Δ is below θ.
        ("switched", ctypes.c_int64),  # How many states the last improvement gave other actions,
        ("stable", ctypes.c_bool),  # and whether it gave none.
        ("improvements", ctypes.c_int64),  # Those that have changed the policy.
    )


class Mdp(NamedTuple):
    """The world's own table, which only a rule that sweeps is given."""

    chance: Floats
    """By state, action and outcome, like the next two."""
    reward: Floats
    onward: Ints
    allowed: Bools
    first: int
    following: Ints
    """For each state, the next in a sweep; `end` after the last."""
    counted: Bools
    """The states that decide whether V has settled."""
    q: Floats
    """Room for the values of one state's actions."""


class LearnedModel(NamedTuple):
    """By pair, which is a state and an action as one number. It is empty unless the rule plans."""

    reward: Floats
    onward: Ints
    """S′, or `UNSEEN`."""
    seen: Ints
    """The pairs, in the order that they were first seen."""
    first_into: Ints
    """By state: a pair that leads there, from which `next_into` leads to the others."""
    next_into: Ints


class Queue(NamedTuple):
    priority: Floats
    """By pair, like `place`."""
    place: Ints
    heap: Ints


class Agent(NamedTuple):
    alpha: Schedule
    lam: float
    n: int
    planning: int
    theta: float
    gamma: float
    epsilon: Schedule
    summed: bool
    """Whether changes go to `held`, and wait for the episode's end."""
    replacing: bool
    every_visit: bool

    now: Now
    tables: Floats
    """Shape (tables, states, actions). V is a table with one action. The last state is `end` and
    stays 0. An action that a state does not allow is worth −∞, so that no maximum picks it.
    The agent acts on table 0. Where a rule has tables 1 and 2, that is their mean."""
    counts: Array
    """Each entry's updates or, with traces, its visits."""
    held: Floats

    traces: Floats
    """The first `now.traces` are in use, and the same goes for the next two."""
    traced: Array
    """The entry of each trace, as an index into the flattened tables."""
    trace_alphas: Floats
    trace_of: Array
    """For each entry, its place in `traces` counted from 1; 0 if it has no trace."""

    memory: Array
    """Transitions, for the rules that wait."""
    returns: Floats
    """Room for a return for each of them."""
    first_visit: Array
    """Room for the time of each entry's first visit in an episode."""
    powers: Floats
    """γ⁰, γ¹ … γⁿ."""

    model: LearnedModel
    queue: Queue
    mdp: Mdp
    policy: Floats
    """π(a|s), for a rule that sweeps."""

    draws: Array
    """Random words for the rule, which are new at each transition."""

    log: Log | None
