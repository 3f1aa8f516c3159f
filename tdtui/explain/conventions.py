"""The choices that decide a student's numbers, in words."""

from tdtui.explain.problem import Problem
from tdtui.learning.settings import summary

_TARGETS = {
    "value": "V(S′)",
    "sampled": "Q(S′,A′), for the action taken next",
    "max": "the max of Q(S′,a) over all actions",
    "expected": "the mean of Q(S′,a) under the ε-greedy policy, with ties split equally",
}
_TIMING = {
    "one-step": "Each update is made at once, and later targets see it.",
    "n-step": "An update is made n steps late; those owed at an episode's end are made then, in time order.",
    "episode": "All targets are computed at the episode's end from the table as it stands, then applied in time order.",
    "traces": "Traces decay by γλ, the current entry's is {}, then every entry moves by α·δ·e. "
    "They are cleared between episodes.",
}


def heading(problem: Problem, batch: bool) -> str:
    settings = problem.settings
    unused = (
        "seed",
        "policy",
        "max-steps",
        *["epsilon"] * (settings.algorithm.target != "expected"),
        *["alpha"] * batch,
    )
    return (
        f"{'Batch ' * batch}{settings.algorithm.title}: {summary(settings, unused)}"
        + ", or as given" * problem.own_values
    )


def conventions(problem: Problem, batch: bool) -> list[str]:
    settings, algorithm, episodes = problem.settings, problem.settings.algorithm, problem.episodes
    taken = episodes.transitions
    notes = ["A terminal state is worth 0, and is never updated."]
    if "visits" not in algorithm.own_settings:
        notes.append(f"Targets bootstrap from {_TARGETS[algorithm.target]}.")
    else:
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
        notes.append(
            _TIMING[algorithm.credit].format(
                "set to 1" if settings.trace == "replacing" else "raised by 1"
            )
        )
        if settings.summed:
            notes.append(
                "Summed: the table is fixed during an episode, and new is what an entry will become."
            )
        if settings.alpha.power:
            notes.append(
                "In α, n counts the updates of that entry (with traces, its visits), this one included."
            )
    if algorithm.cuts_traces:
        notes.append("Traces are cut after an update whose A′ was not greedy before it.")
    if unfinished := int((taken.over & (taken.onward != len(episodes.states) - 1)).sum()):
        which = "An episode ends" if unfinished == 1 else f"{unfinished:,} episodes end"
        notes.append(
            f"{which} on a state. That means unfinished: targets bootstrap from that state."
        )
    if (
        not taken.over[-1]
        and not batch
        and (settings.summed or algorithm.credit in ("n-step", "episode"))
    ):
        notes.append(
            "The log stops in mid-episode, so the updates that were still waiting are not made."
        )
    return notes
