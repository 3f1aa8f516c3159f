"""How an exercise was read, and what was odd about it, in words."""

from collections.abc import Iterator

import numpy as np

from tdtui.base.arrays import Bools
from tdtui.base.checks import quoted
from tdtui.base.names import count, listed
from tdtui.explain.episodes import Episodes
from tdtui.explain.problem import Problem
from tdtui.learning.loop import NO_ACTION
from tdtui.learning.settings import SETTINGS


def _chained_lines(episodes: Episodes) -> Bools:
    """The episodes of one step that the next such episode goes on from."""
    taken = episodes.transitions
    alone = taken.over & np.append(True, taken.over[:-1])
    chained: Bools = alone[:-1] & alone[1:] & (taken.onward[:-1] == taken.state[1:])
    return chained


def next_action_report(problem: Problem) -> str:
    """Where the next action that a row gives is not the one that the next row takes."""
    episodes, taken = problem.episodes, problem.episodes.transitions
    planned = taken.next_action[:-1]
    goes_on = ~taken.over[:-1] | _chained_lines(episodes)
    rows = np.flatnonzero(goes_on & (planned != NO_ACTION) & (planned != taken.action[1:]))
    if not len(rows) or not problem.settings.algorithm.chooses_ahead:
        return ""
    row = int(rows[0])
    said, took = (quoted(episodes.actions[a]) for a in (planned[row], taken.action[row + 1]))
    later, more = len(rows) - 1, ""
    if later:
        more = f" So {'does' if later == 1 else 'do'} {count(later, 'later row')}."
    return (
        f"Line {episodes.line[row]} has a next_action, {said}, that is not the action then taken, "
        f"{took}.{more} SARSA must take the A′ of its target, so whatever made these rows probably "
        "chooses twice. The targets here use next_action as it stands."
    )


def how_it_was_read(problem: Problem) -> Iterator[str]:
    episodes, algorithm = problem.episodes, problem.settings.algorithm
    size = (
        f"{count(len(episodes.episode), 'step')} in {count(int(episodes.episode[-1]), 'episode')}"
    )
    yield f"Read as {problem.read_as}: {size}."
    if lines := [str(line) for line in problem.prose.lines]:
        stated = [f"{SETTINGS[key].symbol} {text}" for key, text in problem.prose.settings.items()]
        taken_from = f"only {listed(stated)}" if stated else "nothing"
        yield f"From the words in {'lines' if lines[1:] else 'line'} {listed(lines)}, it takes {taken_from}."
    if problem.prose.comments:
        yield f"Line {problem.prose.comments[0]} begins with #, so its settings are not used."
    has_actions = "action" in problem.reading.columns
    joining_matters = algorithm.waits or algorithm.traced
    if problem.reading.repeats and joining_matters and _chained_lines(episodes).any():
        order = "s,a,r,s2" if has_actions else "s,r,s2"
        ahead = ",a2" if (episodes.transitions.next_action != NO_ACTION).any() else ""
        yield f"Each line is an episode. To join them, add --order {order}{ahead}."
    if has_actions and not algorithm.control:
        yield "Prediction ignores the actions."
    if algorithm.control and not problem.knows_actions:
        yield f"The actions are those that come up: {listed(episodes.actions)}."
    if problem.world is None:
        taken, end = episodes.transitions, len(episodes.states) - 1
        never_left = np.setdiff1d(taken.onward, np.append(taken.state, end))
        if problem.initial[never_left].any():
            names = listed([episodes.states[state] for state in never_left.tolist()])
            yield f"No step leaves {names}. If an episode terminates there, say so with --terminal."
    if problem.table and problem.table.reading:
        yield problem.table.reading
    if report := next_action_report(problem):
        yield report
