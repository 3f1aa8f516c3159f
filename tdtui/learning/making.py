"""From a world and settings to the arrays that the loops work on."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from tdtui.base.arrays import Bools, Floats
from tdtui.exact.reference import Valuation
from tdtui.learning.agent import REMEMBERED, UNSEEN, Agent, LearnedModel, Mdp, Now, Queue
from tdtui.learning.algorithms import is_built_in
from tdtui.learning.compiled.kernel import Kernel
from tdtui.learning.initial import initial_values
from tdtui.learning.log import Log
from tdtui.learning.loop import Dynamics, Task
from tdtui.learning.reference import reference, valuation_of
from tdtui.learning.schedules import Schedule, rate
from tdtui.learning.settings import Settings
from tdtui.learning.streams import Stream
from tdtui.worlds.world import World

NO_LIMIT = 2**62
LONGEST_STRETCH = 32_768
TERMS_A_STEP = 200
"""So many traces, or rewards of a return, cost about as much as the rest of a step."""
_OUTCOMES_A_STEP = 16
_NO_MDP = Mdp(
    np.zeros((0, 0, 0)), np.zeros((0, 0, 0)), np.zeros((0, 0, 0), np.intp),
    np.zeros((0, 0), bool), 0, np.zeros(0, np.intp), np.zeros(0, bool), np.zeros(0),
)  # fmt: skip


def endless_after(world: World) -> int:
    """The length at which an episode is reported as endless: far beyond a random walk's."""
    return max(100_000, 200 * len(world.states))


def kernel_of(loop: Callable[..., int], settings: Settings) -> Kernel:
    rule = settings.algorithm.rule
    return Kernel(loop, rule, "trusted" if is_built_in(rule) else "checked")


def stream_of(world: World, settings: Settings, run: int = 0) -> Stream:
    actions = 0 if settings.algorithm.sweeps else len(world.actions)
    return Stream(settings.seed, run, actions, settings.draws)


def work_a_step(world: World, settings: Settings) -> float:
    """At the most, with a one-step update as 1."""
    if settings.algorithm.sweeps:
        return max(world.possible[0].size / _OUTCOMES_A_STEP, 1)
    if settings.algorithm.traced:
        return max(entries_of(settings, world.allowed).size / TERMS_A_STEP, 1)
    return max(settings.n / TERMS_A_STEP, 1) if settings.applies("n") else 1 + settings.planned


def longest_stretch(settings: Settings) -> int:
    """Steps for one call. Their words stay in the processor's cache, and Ctrl+C is soon noticed."""
    waited = settings.n if settings.applies("n") else 1
    steps = LONGEST_STRETCH * TERMS_A_STEP // max(waited, TERMS_A_STEP)
    return max(steps // (1 + settings.planned), 2)


def entries_of(settings: Settings, allowed: Bools) -> Bools:
    """The entries that a table has, from a row of allowed actions for each state."""
    return allowed if settings.algorithm.control else np.ones((len(allowed), 1), dtype=bool)


def fill(agent: Agent, entries: Bools, values: Floats) -> None:
    agent.tables[...] = np.where(entries, values, -np.inf)
    agent.tables[:, -1] = 0


@lru_cache(maxsize=4)
def _powers(gamma: float, n: int) -> Floats:
    factors = np.full(n + 1, gamma)
    factors[0] = 1
    return factors.cumprod()


def in_floats(schedule: Schedule) -> Schedule:
    return Schedule._make(map(float, schedule))


def _from_settings(settings: Settings) -> dict[str, Any]:
    n, gamma = settings.n if settings.applies("n") else 1, float(settings.gamma)
    return {
        "alpha": in_floats(settings.alpha),
        "lam": float(settings.lam),
        "n": n,
        "planning": settings.planned,
        "theta": float(settings.theta),
        "gamma": gamma,
        "epsilon": in_floats(settings.epsilon if settings.applies("epsilon") else Schedule(0)),
        "summed": settings.summed,
        "replacing": settings.trace == "replacing",
        "every_visit": settings.visits == "every",
        "powers": _powers(gamma, n),
        "draws": np.zeros(settings.draws, dtype=np.uint32),
    }


def with_settings(agent: Agent, settings: Settings) -> Agent:
    """The same agent, with all that it has learned, under other settings."""
    agent = agent._replace(**_from_settings(settings))
    counts = agent.counts.take(agent.traced[: agent.now.traces]).tolist()
    agent.trace_alphas[: len(counts)] = [rate(agent.alpha, count) for count in counts]
    return agent


def _new_model(states: int, pairs: int) -> LearnedModel:
    onward, seen, next_into = np.full((3, pairs), UNSEEN)
    return LearnedModel(np.zeros(pairs), onward, seen, np.full(states, UNSEEN), next_into)


def new_agent(
    settings: Settings, allowed: Bools, initial: Floats | None = None, log: Log | None = None
) -> Agent:
    entries = entries_of(settings, allowed)
    shape = (len(settings.algorithm.table_names), *entries.shape)
    states, pairs = (len(entries), entries.size) if settings.algorithm.plans else (0, 0)
    queued = pairs if settings.algorithm.queues else 0
    agent = Agent(
        **_from_settings(settings),
        now=Now(),
        tables=np.empty(shape),
        counts=np.zeros(shape, dtype=np.int64),
        held=np.zeros(shape),
        traces=np.empty(entries.size),
        traced=np.empty(entries.size, dtype=np.uint32),
        trace_alphas=np.empty(entries.size),
        trace_of=np.zeros(shape, dtype=np.uint32),
        memory=np.empty(0, REMEMBERED),
        returns=np.empty(0),
        first_visit=np.zeros(entries.shape, dtype=np.int64),
        model=_new_model(states, pairs),
        queue=Queue(np.zeros(queued), *np.zeros((2, queued), dtype=np.intp)),
        mdp=_NO_MDP,
        policy=np.zeros((0, 0)),
        log=log,
    )
    fill(agent, entries, initial_values(settings.init) if initial is None else initial)
    return agent


@lru_cache(maxsize=4)
def dynamics_of(world: World) -> Dynamics:
    starts = np.flatnonzero(world.start)
    return Dynamics(
        np.ascontiguousarray(world.outcomes.probability.cumsum(axis=2)[:, :, :-1]),
        np.ascontiguousarray(world.onward, dtype=np.intp),
        np.ascontiguousarray(world.outcomes.reward, dtype=float),
        starts,
        world.start[starts].cumsum()[:-1].copy(),
    )


def walled_in(world: World, gamma: float) -> Bools:
    """The states that Δ leaves out. At γ 1 they may never settle, and must not hold up the others."""
    return world.active & ~(world.reachable | world.leads_to_end) & (gamma == 1)


def _mdp_of(world: World, gamma: float) -> Mdp:
    dynamics, order = dynamics_of(world), np.append(np.flatnonzero(world.active), world.end)
    following = order[order[:-1].searchsorted(np.arange(len(world.states)), "right")]
    return Mdp(
        np.ascontiguousarray(world.outcomes.probability, dtype=float),
        dynamics.reward,
        dynamics.onward,
        np.ascontiguousarray(world.allowed),
        int(order[0]),
        following,
        counted=~walled_in(world, gamma),
        q=np.zeros(len(world.actions)),
    )


def with_mdp(agent: Agent, world: World, settings: Settings) -> Agent:
    """If its rule sweeps: the agent with the world's table, and the policy that it starts from.

    One that finds its own policy keeps that, wherever its actions are still allowed.
    """
    if not settings.algorithm.sweeps:
        return agent
    name = settings.policy if settings.applies("policy") else "random"
    policy = Valuation(world, settings.gamma, name, agent.epsilon.limit).probabilities()
    if settings.algorithm.finds_policy and agent.policy.size:
        still_allowed = ((agent.policy == 0) | world.allowed).all(axis=1, keepdims=True)
        policy = np.where(still_allowed, agent.policy, policy)
    return agent._replace(mdp=_mdp_of(world, settings.gamma), policy=np.ascontiguousarray(policy))


def preferences_for(world: World, preferred: Bools) -> Floats:
    return np.ascontiguousarray(np.where(world.allowed, preferred, -np.inf))


def task_of(world: World, settings: Settings) -> Task:
    """In prediction this needs the exact values, which take a while on a large map."""
    algorithm, entries = settings.algorithm, entries_of(settings, world.allowed)
    preferences, scored, truth = np.zeros((0, 0)), np.zeros(0, dtype=np.intp), np.zeros(0)
    if not algorithm.control:
        preferences = preferences_for(world, valuation_of(world, settings).preferred())
        scored, truth = world.scored, reference(world, settings).v[world.scored]
    watched = np.tile(entries.ravel(), len(algorithm.table_names) if settings.can_diverge else 0)
    return Task(
        dynamics_of(world),
        settings.cut_off or NO_LIMIT,
        settings.in_blocks(world),
        algorithm.control,
        algorithm.chooses_ahead,
        preferences,
        scored,
        truth,
        np.flatnonzero(watched).astype(np.uint32),
    )
