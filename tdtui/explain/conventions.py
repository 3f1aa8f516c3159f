"""The choices that decide a student's numbers, in words."""

import numpy as np

from tdtui.explain.problem import Problem
from tdtui.learning.loop import Transitions
from tdtui.learning.settings import summary

COUNTING = "In α, n counts the updates of that entry (with traces, its visits), this one included."


def heading(problem: Problem, batch: bool) -> str:
    settings = problem.settings
    title, unused = settings.algorithm.title, ["policy", "max-steps"]
    if not settings.draws:
        unused.append("seed")
    if not settings.algorithm.target_uses_epsilon:
        unused.append("epsilon")
    if batch:
        title = f"Batch {title}"
        unused.append("alpha")
    given = ", or as given" if problem.table else ""
    return f"{title}: {summary(settings, tuple(unused))}{given}"


def _has_chance(taken: Transitions) -> bool:
    """Whether some state and action have had more than one outcome."""
    order = np.lexsort((taken.action, taken.state))
    same_pair = (np.diff(taken.state[order]) == 0) & (np.diff(taken.action[order]) == 0)
    other_outcome = (np.diff(taken.reward[order]) != 0) | (np.diff(taken.onward[order]) != 0)
    return bool((same_pair & other_outcome).any())


def conventions(problem: Problem, batch: bool) -> list[str]:
    settings, algorithm, episodes = problem.settings, problem.settings.algorithm, problem.episodes
    taken = episodes.transitions
    notes = ["A terminal state is worth 0, and is never updated."]
    if problem.carried:
        notes.insert(
            0, "The settings are the log's own, apart from any that were given as options."
        )
    if algorithm.bootstraps_from:
        notes.append(f"Targets bootstrap from {algorithm.bootstraps_from}.")
    if settings.applies("visits"):
        notes.append(
            "Every visit is updated."
            if settings.visits == "every"
            else "Only the first visit in an episode is updated."
        )
    if batch:
        notes.append(
            "These values are the fixed point of the updates summed over all episodes, whatever α is."
        )
    else:
        notes.append(algorithm.timing(settings.trace == "replacing"))
        if settings.summed:
            notes.append(
                "Summed: the table is fixed during an episode, and new is what an entry will become."
            )
        if settings.alpha.power:
            notes.append(COUNTING)
        if settings.alpha.power and algorithm.dutch:
            notes.append("The current trace is first multiplied by its last α over its new one.")
        if settings.alpha.has_floor:
            notes.append("α stays the same within an episode, and decays after each.")
    notes += algorithm.conventions
    if algorithm.plans and _has_chance(taken):
        notes.append(
            "These steps are not deterministic: an action has had several outcomes, "
            "and the model keeps only its last."
        )
    if algorithm.tables:
        notes.append(
            f"The final table is the mean of {' and '.join(algorithm.tables)}, which follow it."
        )
    if unfinished := int((taken.over & (taken.onward != len(episodes.states) - 1)).sum()):
        which = "An episode ends" if unfinished == 1 else f"{unfinished:,} episodes end"
        notes.append(
            f"{which} on a state. That means unfinished: targets bootstrap from that state."
        )
    if not taken.over[-1] and not batch and (settings.summed or algorithm.waits):
        notes.append(
            "The log stops in mid-episode, so the updates that were still waiting are not made."
        )
    return notes
