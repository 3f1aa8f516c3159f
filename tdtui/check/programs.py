"""One verdict for a program, which may have several tables and runs, or none."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdtui.base.checks import InputError, quoted
from tdtui.base.names import count
from tdtui.check import behaviour
from tdtui.check.behaviour import Fault
from tdtui.check.declared import Intent
from tdtui.check.judging import Finding, judge
from tdtui.check.mistakes import MISTAKES
from tdtui.check.running import Notes
from tdtui.check.table_runs import TableRun
from tdtui.check.verdict import Verdict
from tdtui.check.watched import Watched
from tdtui.check.wording import rule_text, worded
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.worlds.gym import ACTION_NAMES

MOST_RUNS = 20
_BY_HAND = (
    "For states that you compute yourself, call the step method of tdtui.api.watch, print its "
    "verdict(), and run the script with python instead of tdtui check."
)


def _tables(runs: list[TableRun], intent: Intent) -> list[TableRun]:
    """Those that change, and of them those with a table's name, if any has one."""
    if intent.algorithm is not None:
        of_kind = [r for r in runs if bool(r.actions) == intent.algorithm.control]
        if runs and not of_kind:
            has = (
                "one value for each state"
                if intent.algorithm.control
                else "a value for each action"
            )
            learns = intent.algorithm.table_names[0]
            raise InputError(
                f"{intent.algorithm.name} learns {learns}, but {quoted(runs[0].name)} has {has}"
            )
        runs = of_kind
    changing = [each for each in runs if len(each.moves)]
    named = [each for each in changing if each.named]
    # A V beside a Q is most often only read off it.
    named = [each for each in named if each.actions] or named
    return named or changing or [each for each in runs if each.named][:1]


def _is_a_by_product(finding: Finding, right: list[Finding]) -> bool:
    """Such as a copy of the table, or one of its errors: it changes along with a table that is right."""
    own, *others = (f.run.taken.number[~f.run.idle] for f in (finding, *right))
    return any(np.isin(own, steps).mean() > 0.5 for steps in others)


def _chosen(findings: list[Finding], intent: Intent) -> Finding:
    """A program may run several algorithms, of which only one is asked about."""
    right = [each for each in findings if each.verdict == "right"]
    for each in findings:
        # Traces and sums of rewards have no table's name, and may fit a wrong rule.
        if each.verdict != "wrong" or (right and not each.run.named):
            continue
        # Beside a run that is what was asked for, being another right algorithm is no fault.
        if not (right and intent.keys) or judge(each.run, Intent()).verdict == "wrong":
            return each
    doubtful = [
        each
        for each in findings
        if each.verdict == "unsure"
        and (each.fit.missed or each.contradicted)
        and each.run.named
        and not intent.keys
        and not _is_a_by_product(each, right)
    ]
    if doubtful or right:
        return (doubtful or right)[0]
    return max(findings, key=lambda each: each.informative)


def _never_changed(finding: Finding, finished: bool) -> Finding:
    """A blank table that rewards have not moved. An evaluation would have had something to evaluate."""
    fitter = finding.fitter
    run, taken = finding.run, fitter.evidence.taken
    paid = taken.reward != 0
    if run.initial.any() or paid.sum() < 3 or not fitter.declared.alphas:
        return finding
    if run.is_whole:
        mistake, also = MISTAKES["integer-table"], []
    elif finished and taken.terminated[paid].all():
        # Whatever keeps the last reward from the table leaves it as blank.
        mistake = MISTAKES["last-update-skipped"]
        also = [MISTAKES["last-reward-lost"], MISTAKES["stale-reward"]]
    else:
        return finding
    theirs = next(fitter.as_declared(finding.fit.hypothesis, mistake))
    if not theirs.matches.all():
        return finding
    meant = fitter.fit(theirs.hypothesis._replace(mistake=None))
    return Finding("wrong", fitter, meant._replace(misses=~meant.matches), theirs, also=also)


def _by_its_name(finding: Finding, names: Sequence[str]) -> list[str]:
    """A name proves nothing, so it is only remarked on."""
    algorithm, text = (
        finding.fit.hypothesis.algorithm,
        re.sub(r"[\W_]", "", " ".join(names).lower()),
    )
    named = [
        each
        for each in ALGORITHMS.values()
        if each.control and each.is_basic and each.name.replace("-", "") in text
    ]
    if len(named) != 1 or named[0].off_policy == algorithm.off_policy or not algorithm.control:
        return []
    return [
        f"Its name says {named[0].title}; if that was meant, check it with --algo {named[0].name}."
    ]


def _faults(finding: Finding, runs: list[TableRun], actions: Sequence[str]) -> list[Fault]:
    """The gravest first."""
    fitter, keys = finding.fitter, finding.run.actions
    faults = [behaviour.table_reset(runs), behaviour.no_reward(fitter.evidence.taken)]
    with np.errstate(all="ignore"):
        # Only a table that learns rightly is sure to be the one that it acts on.
        if keys and finding.verdict == "right":
            faults += [behaviour.inverted_epsilon(fitter), behaviour.worst_action(fitter)]
        if keys and not finding.fit.missed:
            first = actions[0] if actions else f"action {keys[0]}"
            faults.append(
                behaviour.ties(fitter, first, finding.informative >= behaviour.MANY_STEPS)
            )
    return sorted(
        filter(None, faults), key=lambda fault: ("wrong", "unsure", None).index(fault.verdict)
    )


def _with_faults(verdict: Verdict, faults: list[Fault], algorithm: Algorithm) -> Verdict:
    if verdict.verdict == "wrong" or not faults:
        return verdict
    mistake, evidence, judgement = faults[0]
    if judgement is None:
        return replace(verdict, notes=[*verdict.notes, f"{evidence} {mistake.advice}"])
    report = verdict.report if verdict.verdict == "right" else []
    return replace(
        verdict, verdict=judgement, mistake=mistake.name, advice=mistake.advised(algorithm),
        report=[*report, evidence, f"Yours fits {mistake.described(algorithm)}."],
    )  # fmt: skip


def _without_accusing(verdict: Verdict, intent: Intent) -> Verdict:
    method = MISTAKES[verdict.mistake].deliberate if verdict.mistake else ""
    if not method or intent.algorithm is not None:
        return verdict
    report = [
        *verdict.report,
        f"That is right for {method}. If you meant otherwise, give --algo {verdict.algo}.",
    ]
    return replace(verdict, verdict="unsure", report=report, mistake=None, advice=None, step=None)


def verdict_on(
    runs: list[TableRun], intent: Intent, actions: Sequence[str] = (), finished: bool = False,
    names: Sequence[str] = (),
) -> Verdict:  # fmt: skip
    """`names` are those of the program's file and functions."""
    findings = [judge(run, intent) for run in runs[:MOST_RUNS]]
    finding = _chosen(findings, intent)
    if not len(finding.run.moves):
        finding = _never_changed(finding, finished)
    verdict = _without_accusing(worded(finding, actions), intent)
    notes = [*verdict.notes]
    if finding.verdict == "right" and intent.algorithm is None and len(findings) == 1:
        notes += _by_its_name(finding, names)
    if others := [each for each in findings if each.verdict == "right" and each is not finding]:
        rules = [*dict.fromkeys(rule_text(each.fit) for each in others)]
        shown = "; ".join(rules[:3]) + ("; and others" if len(rules) > 3 else "")
        verb = "are" if len(others) > 1 else "is"
        notes.append(f"{count(len(others), 'other run')} {verb} right: {shown}.")
    if len(runs) > MOST_RUNS:
        notes.append(f"Only the first {MOST_RUNS} of its {len(runs):,} runs were checked.")
    faults = _faults(finding, runs, actions)
    return _with_faults(replace(verdict, notes=notes), faults, finding.fit.hypothesis.algorithm)


def _why_no_table(watched: Watched, table: str | None) -> list[str]:
    steps = len(watched.taken.state)
    if not steps:
        return ["It took no step in an environment that could be watched.", _BY_HAND]
    which = "No table" if table is None else f"No table called {quoted(table)}"
    report = [f"{which} was found with an entry for each of its {count(steps, 'step')}."]
    if table is None:
        report.append("Give its name, as --table or table=; it may be an array, a dict or a list.")
    return [*report, _BY_HAND]


def _ending(notes: Notes, steps: int) -> list[str]:
    if notes["trouble"] and notes["ending"] != "crashed":
        return [f"It could not be watched beyond step {steps:,}: {notes['trouble']}"]
    return {
        "bound": [f"It was stopped after {count(steps, 'step')}; --steps changes that."],
        "enough": [f"Only the first {count(steps, 'step')} were watched."],
        "full": [
            f"It was stopped after {count(steps, 'step')}, since no more changes could be kept."
        ],
        "interrupted": [
            f"It was interrupted after {count(steps, 'step')}; this is the verdict so far."
        ],
        "crashed": [f"It failed after {count(steps, 'step')}: {notes.get('error')}"],
    }.get(notes["ending"], [])


def check_notes(notes: Notes, intent: Intent, table: str | None = None, file: str = "") -> Verdict:
    watched, ending = Watched(notes), notes["ending"]
    actions = ACTION_NAMES.get((notes.get("model") or {}).get("kind", ""), [])
    if runs := _tables([*watched.runs()], intent):
        names = [file, *notes["functions"]]
        verdict = verdict_on(runs, intent, actions, ending == "finished", names)
    else:
        verdict = Verdict("unsure", _why_no_table(watched, table))
    steps = len(watched.taken.state)
    more = verdict.more | {"steps": steps, "ending": ending}
    return replace(verdict, notes=[*verdict.notes, *_ending(notes, steps)], more=more)
