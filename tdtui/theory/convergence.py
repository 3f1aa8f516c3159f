"""TD(0) beside the ODE that it follows on average: dV/dt = D·(T_π V − V)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.exact.linear import solve_linear
from tdtui.exact.model import model_of
from tdtui.exact.reference import Valuation, solve
from tdtui.learning.records import StepRecord
from tdtui.learning.reference import valuation_of
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings
from tdtui.theory.moves import moves_of
from tdtui.timeline.run import next_sample
from tdtui.worlds.graph import distances
from tdtui.worlds.world import World

_LONG_RUN = 1 - 1e-9
_SUMMED_EXACTLY = 4096


def unsuited(settings: Settings) -> str:
    """Why the convergence view does not hold for these settings, if it does not."""
    if "contraction" in settings.algorithm.views:
        return ""
    if "convergence" not in settings.algorithm.views:
        return "This view follows TD(0), or dynamic programming."
    if settings.summed:
        return "This view follows updates that are made at once. Switch summed off."
    if settings.alpha.has_floor:
        return "This view needs an α that is constant, or goes by visits, as 1/n does."
    if settings.applies("epsilon") and settings.epsilon.decays:
        return "This view needs a policy that stays the same. Choose a constant ε."
    return ""


def visit_frequencies(world: World, settings: Settings) -> Floats:
    """D: the share of all steps that is spent in each state."""
    moves = moves_of(valuation_of(world, settings))
    going = moves.next_state != world.end
    sources, destinations, chance = moves.state[going], moves.next_state[going], moves.chance[going]
    if settings.max_steps is None or settings.max_steps > _SUMMED_EXACTLY:
        # Visits in one episode; the factor keeps them finite where episodes never end.
        survival = 1 - 1 / settings.max_steps if settings.max_steps else _LONG_RUN
        visits = solve_linear(destinations, sources, survival * chance, world.start)
    else:
        visits, present = np.zeros(len(world.start)), world.start
        for _ in range(settings.max_steps):
            visits += present
            present = np.bincount(destinations, chance * present[sources], len(visits)).astype(
                float
            )
    shares: Floats = np.maximum(visits, 0) / visits.sum()
    return shares


class _Graph(NamedTuple):
    """The moves that a policy can make, and what they imply for each state."""

    sources: Ints
    destinations: Ints
    visited: Bools
    """Whether a run can ever update it."""
    restarts: bool
    """Whether every episode is sure to be followed by another."""
    noisy: Bools
    """Whether its value leans on a target that would vary even at the true values."""
    blind: Bools
    """Whether its value leans on a state that is never updated."""


@lru_cache(maxsize=8)
def _graph(valuation: Valuation, max_steps: int | None) -> _Graph:
    world, moves, truth = valuation.world, moves_of(valuation), solve(valuation).v
    active = world.active[moves.state]
    sources = moves.state[active]
    destinations = moves.next_state[active]
    reward = moves.reward[active]

    def leading_to(states: Bools) -> Bools:
        return distances(states, destinations, sources) >= 0

    def leaning_on(states: Bools) -> Bools:
        return leading_to(states) if valuation.gamma and states.any() else states

    distance = distances(world.start > 0, sources, destinations)
    visited = world.active & (distance >= 0) & (distance < (max_steps or np.inf))
    ending = leading_to(np.arange(len(truth)) == world.end)
    noise = np.abs(reward + valuation.gamma * truth[destinations] - truth[sources])
    varies = np.zeros(len(truth), dtype=bool)
    varies[sources[noise > 1e-9 * np.maximum(np.abs(truth[sources]), world.reward_scale)]] = True
    return _Graph(
        sources,
        destinations,
        visited,
        restarts=max_steps is not None or bool(ending[visited].all()),
        noisy=leaning_on(varies),
        blind=leaning_on(world.active & ~visited & (distance >= 0)),
    )


class Prospect(NamedTuple):
    """What decides, apart from α, whether TD(0) finds one state's true value."""

    visited: bool
    """Whether the policy can get there."""
    revisited: bool
    """Whether it comes back without end."""
    noisy: bool
    blind: bool


@lru_cache(maxsize=256)
def _prospect(valuation: Valuation, max_steps: int | None, state: int) -> Prospect:
    graph, world = _graph(valuation, max_steps), valuation.world
    revisited = bool(graph.visited[state])
    if revisited and not graph.restarts:
        # Some episode lasts for ever, and only the states that it cannot leave behind recur.
        here = np.arange(len(world.states)) == state
        ahead = distances(here, graph.sources, graph.destinations) >= 0
        revisited = bool((distances(here, graph.destinations, graph.sources)[ahead] >= 0).all())
    return Prospect(
        bool(graph.visited[state]), revisited, bool(graph.noisy[state]), bool(graph.blind[state])
    )


def prospect(world: World, settings: Settings, state: int) -> Prospect:
    return _prospect(valuation_of(world, settings), settings.max_steps, state)


def fate(alpha: Schedule, ahead: Prospect, visits: int) -> str:
    """What becomes of a state's value in the long run, in a few words."""
    if not ahead.revisited:
        return "left behind" if visits or ahead.visited else "never visited"
    if not visits:
        return "not visited yet"
    if ahead.blind:
        return "leans on unvisited states"
    if not alpha.sum_diverges:
        return "stalls"
    if alpha.squares_converge or not ahead.noisy:
        return "settles"
    return "may not settle" if alpha.power else "hovers"


def _alpha_sum(alpha: Schedule, visits: Floats) -> Floats:
    """α₁ + … + αₙ, for any n ≥ 0."""
    if not alpha.power:
        return alpha.scale * visits
    counted = np.arange(_SUMMED_EXACTLY + 1.0)
    head = np.interp(visits, counted, np.r_[0, (counted[1:] ** -alpha.power).cumsum()])
    ratio = (np.maximum(visits, _SUMMED_EXACTLY) + 0.5) / (_SUMMED_EXACTLY + 0.5)
    rise = 1 - alpha.power
    tail = (_SUMMED_EXACTLY + 0.5) ** rise * (ratio**rise - 1) / rise if rise else np.log(ratio)
    total: Floats = head + tail
    return total


def ode_path(setups: Mapping[int, tuple[World, Settings]], start: Floats, until: int) -> Floats:
    """Rows of a step and the values then, at the steps that a run's history samples."""
    values, visits, step = start, np.zeros(len(start)), 0
    rows = [np.r_[0, values]]
    pieces = 4 if len(start) <= 200 else 1
    while step < until:
        if step in setups:
            world, settings = setups[step]
            valuation = valuation_of(world, settings)
            model, moves = model_of(valuation), moves_of(valuation)
            shares = visit_frequencies(world, settings)
        stop = min([next_sample(step, len(start)), *(at for at in setups if at > step)])
        later = visits + shares * (stop - step)
        time = (_alpha_sum(settings.alpha, later) - _alpha_sum(settings.alpha, visits)) / pieces
        # Implicit steps, which stay stable however much time one of them covers.
        moved = time / (1 + time)
        weights = moved[moves.state] * model.gamma * moves.chance
        for _ in range(pieces):
            known = values + moved * (model.reward - values)
            values = solve_linear(moves.state, moves.next_state, weights, known)
        visits, step = later, stop
        rows.append(np.r_[step, values])
    return np.array(rows)


@dataclass(frozen=True)
class Split:
    """δ = expected + noise."""

    delta: float
    expected: float
    noise: float

    @classmethod
    def of(cls, record: StepRecord) -> Split:
        model, update = model_of(valuation_of(record.world, record.settings)), record.updates[0]
        at = slice(update.entry.state, update.entry.state + 1)
        delta = update.delta
        expected = float(model.bellman(record.before[:, 0], at)[0]) - update.old
        return cls(delta, expected, delta - expected)


@dataclass(frozen=True)
class Contraction:
    """Max norms over the states that can be reached."""

    residual: float
    """‖T_π V − V‖"""
    after: float
    """‖T_π V − v_π‖"""
    before: float
    """‖V − v_π‖"""

    @classmethod
    def of(cls, valuation: Valuation, values: Floats, truth: Floats) -> Contraction:
        backed_up = model_of(valuation).bellman(values)
        gaps = backed_up - values, backed_up - truth, values - truth
        return cls(*(float(np.abs(gap[valuation.world.scored]).max()) for gap in gaps))
