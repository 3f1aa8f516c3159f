"""Why an episode does not end, and what to do about it."""

import numpy as np

from tdtui.exact.evaluation import total_of
from tdtui.exact.policies import greedy, probabilities
from tdtui.learning.reference import valuation_of
from tdtui.learning.schedules import rate
from tdtui.timeline.run import RunView

_CUT_OFF = 1000


def _cause(view: RunView) -> str:
    algorithm = view.settings.algorithm
    if not algorithm.control:
        return "Prediction follows one policy, and nothing that it learns changes where it goes."
    if algorithm.waits_for_the_end:
        return (
            f"{algorithm.title} learns only when an episode ends. Until then Q stays as it is, so "
            "the agent repeats the same greedy actions, however badly they turn out."
        )
    if view.settings.summed:
        return (
            "With summed on, Q stays as it is until an episode ends, and so do the greedy actions."
        )
    return (
        f"{algorithm.title} learns as it goes, but what it has learned does not lead it to an end."
    )


def _most_visited(view: RunView) -> str:
    world, visits = view.world, view.visits.sum(axis=1)
    state = int(visits.argmax())
    where = (
        f"It has taken {visits[state] / visits.sum():.0%} of all its steps in {world.states[state]}"
    )
    if not view.settings.algorithm.control:
        return f"{where}."
    best = np.flatnonzero(greedy(view.table, world.allowed)[state]).tolist()
    return f"{where}, where the greedy choice is {' or '.join(world.actions[a] for a in best)}."


def _outlook(view: RunView) -> str:
    """From the model, where the policy cannot change before the episode ends."""
    world, settings = view.world, view.settings
    epsilon = rate(settings.epsilon, view.episodes + 1)
    if not settings.algorithm.control:
        valuation = valuation_of(world, settings)
        explores = epsilon if settings.applies("epsilon") else 0
        policy = probabilities(valuation.preferred(), world.allowed, explores)
    elif settings.algorithm.waits_for_the_end or settings.summed:
        policy = probabilities(greedy(view.table, world.allowed), world.allowed, epsilon)
    else:
        return ""
    steps = total_of(world, policy, 1, np.ones(1))[view.agent]
    if np.isnan(steps):
        return "From where it stands, this policy may never reach an end."
    about = f"{float(f'{steps:.2g}'):,.0f}" if steps < 1e15 else f"{steps:.0e}"
    return f"From where it stands, this policy needs about {about} more steps on average."


def lesson(view: RunView) -> str:
    """For a run that was stopped in an episode which went on and on."""
    return " ".join(filter(None, (_cause(view), _most_visited(view), _outlook(view))))


def ways_on(view: RunView) -> list[tuple[str, str]]:
    """Options, each with what it does."""
    settings = view.settings
    ways = [(f"--max-steps {_CUT_OFF}", "cuts each episode off, and learns from it")]
    if settings.algorithm.control and settings.algorithm.waits_for_the_end:
        ways.append(("--algo sarsa", "learns at every step, in mid-episode too"))
    again = f"--steps {view.step} --seed {settings.seed}"
    return [*ways, (again, "in place of --episodes, gives the run up to here")]
