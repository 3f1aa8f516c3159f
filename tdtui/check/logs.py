"""A log of transitions with the user's own values: after each update, and perhaps before it."""

import re
from dataclasses import replace

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import InputError, located
from tdtui.base.sheets import Header, Numbers
from tdtui.check.declared import Intent
from tdtui.check.judging import Finding
from tdtui.check.programs import verdict_on
from tdtui.check.table_runs import Changes, TableRun, Taken
from tdtui.check.verdict import Verdict
from tdtui.check.wording import worded
from tdtui.explain import problem as exercises
from tdtui.explain.problem import Problem
from tdtui.learning.initial import ORDER, common_value
from tdtui.learning.settings import Given
from tdtui.worlds.world import World

_VALUE = r"(?:q|v|q?val(?:ue)?s?)?(?:sa?)?"
_NEW = re.compile(rf"{_VALUE}(?:new|after|updated){_VALUE}")
_OLD = re.compile(rf"{_VALUE}(?:old|before|prev|previous){_VALUE}")
_PLAIN = re.compile(r"(?:q|v|q?val(?:ue)?s?)(?:sa?)?")
_OF_V = re.compile(r"(?<![a-z])v(?![a-z])", re.IGNORECASE)


def _column(header: Header, pattern: re.Pattern[str]) -> int | None:
    names = (re.sub(r"[\W_]", "", name.lower()) for name in header.names)
    found = [at for at, name in enumerate(names) if pattern.fullmatch(name)]
    found = [at for at in found if header.columns[at] in (None, "value")]
    if len(found) > 1:
        raise InputError(
            f"the columns {header.names[found[0]]} and {header.names[found[1]]} mean the same"
        )
    return found[0] if found else None


def _values(rows: dict[int, list[str]], column: int, problem: Problem) -> Floats:
    numbers, values = Numbers(), []
    for line in problem.episodes.line.tolist():
        cell = rows[line][column]
        try:
            has_diverged = cell.strip(" +-").lower() in ("nan", "inf")
            values.append(
                np.nan if has_diverged else numbers.read(cell, "the value", -1e300, 1e300)
            )
        except InputError as error:
            raise InputError(f"line {line}, column {column + 1}: {error}") from None
    return np.array(values)


def _table_run(problem: Problem, new: Floats, old: Floats | None, knows_init: bool) -> TableRun:
    episodes, control = problem.episodes, problem.settings.algorithm.control
    given, steps = episodes.transitions, np.arange(len(new))
    terminated = given.onward == len(episodes.states) - 1
    taken = Taken(
        number=steps + 1,
        episode=episodes.episode,
        state=given.state,
        action=given.action if control else np.zeros_like(given.action),
        reward=given.reward,
        next_state=given.onward,
        terminated=terminated,
        truncated=given.over & ~terminated,
        epsilon=np.full(len(new), np.nan),
    )
    initial = problem.initial.copy()
    entries = taken.state * initial.shape[1] + taken.action
    if old is not None and not knows_init:
        visited, first = np.unique(entries, return_index=True)
        initial.fill(np.nan if np.ptp(old[first]) else old[0])
        initial.put(visited, old[first])
    if control:
        initial[~episodes.allowed] = -np.inf
    initial[-1] = 0
    run = TableRun(
        name="Q" if control else "V",
        taken=taken,
        initial=initial,
        changes=Changes(steps, entries, new),
        states=episodes.states,
        actions=episodes.actions if control else (),
        lines_of_log=episodes.line,
    )
    return replace(run, changes=run.changes.rows(run.moves != 0))


def _with_another_action(run: TableRun, value: float) -> TableRun:
    step, entry, new = run.changes
    initial = np.pad(run.initial, ((0, 0), (0, 1)), constant_values=value)
    initial[-1] = 0
    changes = Changes(step, entry + entry // run.width, new)
    return replace(run, initial=initial, changes=changes, actions=(*run.actions, "another"))


def _misses_only_at_ends(finding: Finding, run: TableRun) -> bool:
    return bool(finding.fit.missed and run.taken.terminated[finding.fit.misses].all())


def check_log(
    text: str, header: Header, given: Given, world: World | None, about: exercises.Told
) -> Verdict:
    intent = Intent.of({key: value for key, value in given.items() if key not in ("init", ORDER)})
    if intent.algorithm is not None and intent.algorithm.traced:
        raise InputError(
            "with traces, a step moves more values than a row of a log holds; check the script itself"
        )
    with located(about.source):
        before, after = _column(header, _OLD), _column(header, _NEW)
        after = _column(header, _PLAIN) if after is None else after
        if after is None:
            raise InputError(
                "it has no values to check; add a column `new`, with the entry after each update"
            )
    control = "action" in header.columns and not _OF_V.search(header.names[after])
    control = intent.algorithm.control if intent.algorithm else control
    reading = {key: given[key] for key in ("init", ORDER) if key in given}
    problem = exercises.pose(
        text,
        reading | {"algo": "q-learning" if control else "td0"},
        world,
        about._replace(is_an_exercise=False),
    )
    with located(about.source):
        rows = dict(header.rows(text))
        new = _values(rows, after, problem)
        old = None if before is None else _values(rows, before, problem)
    run = _table_run(problem, new, old, "init" in given)
    rest = common_value(problem.settings.init)
    verdict = verdict_on([run], intent)
    if control and verdict.verdict != "right" and not problem.knows_actions:
        # A short log may never take one of its actions.
        wider = verdict_on([_with_another_action(run, rest)], intent)
        verdict = wider if wider.verdict == "right" else verdict
    doubts = []
    if old is None and "init" not in given:
        doubts.append(
            f"The table is taken to start at {rest:g}; --init or a column `old` changes that."
        )
    finding = verdict.finding
    if (
        finding is not None
        and _misses_only_at_ends(finding, run)
        and "truncated" not in header.columns
    ):
        doubts.append(
            "Only rows that are done differ. If some were time limits, say so in a column `truncated`."
        )
    if finding and doubts and verdict.verdict == "wrong" and verdict.mistake is None:
        verdict = worded(finding._replace(verdict="unsure"), ())
    reading_note = f"The column {header.names[after]} is read as the entry after each update."
    return replace(verdict, notes=[*verdict.notes, reading_note, *doubts])
