"""One verdict for a program, which may have several tables and runs, or none."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdtui.base.checks import InputError, quoted
from tdtui.base.names import count
from tdtui.check import behaviour
from tdtui.check.declared import Told
from tdtui.check.judging import Finding, judge
from tdtui.check.mistakes import MISTAKES
from tdtui.check.recording import Recording
from tdtui.check.running import Notes
from tdtui.check.verdict import Verdict
from tdtui.check.watched import Watched
from tdtui.check.wording import rule_text, worded
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.worlds.gym import ACTION_NAMES

MOST_RUNS = 20
_BY_HAND = "For an environment of your own, or states that you compute, use tdtui.api.watch."


def _tables(recordings: list[Recording], told: Told) -> list[Recording]:
    """Those that learn. Without a table's name, one must at least change where the agent acts."""
    if told.algorithm is not None:
        of_kind = [r for r in recordings if bool(r.actions) == told.algorithm.control]
        if recordings and not of_kind:
            has = (
                "one value for each state" if told.algorithm.control else "a value for each action"
            )
            learns = told.algorithm.table_names[0]
            raise InputError(
                f"{told.algorithm.name} learns {learns}, but {quoted(recordings[0].name)} has {has}"
            )
        recordings = of_kind
    changing = [each for each in recordings if len(each.moves)]
    named = [each for each in changing if each.named]
    # A V beside a Q is most often only read off it.
    named = [each for each in named if each.actions] or named
    return named or changing or [each for each in recordings if each.named][:1]


def _chosen(findings: list[Finding], told: Told) -> Finding:
    """A program may run several algorithms, of which only one is asked about."""
    right = [each for each in findings if each.verdict == "right"]
    for each in findings:
        recording = each.fitter.evidence.run.recording
        # Traces and sums of rewards have no table's name, and may fit a wrong rule.
        counts = each.verdict == "wrong" and (recording.named or not right)
        if counts and (not (right and told.keys) or judge(recording, Told()).verdict == "wrong"):
            return each
    doubtful = [each for each in findings if each.verdict == "unsure" and each.fit.score]
    doubtful = [
        each for each in doubtful if each.fitter.evidence.run.recording.named and not told.keys
    ]
    return (doubtful or right or sorted(findings, key=lambda each: -each.telling))[0]


def _never_changed(finding: Finding, finished: bool) -> Finding:
    """A blank table that rewards have not moved. An evaluation would have had something to evaluate."""
    fitter = finding.fitter
    recording, taken = fitter.evidence.run.recording, fitter.evidence.taken
    paid = taken.reward != 0
    if recording.initial.any() or paid.sum() < 3 or not fitter.declared.alphas:
        return finding
    if "int" in recording.dtype:
        mistake = MISTAKES["integer-table"]
    elif finished and taken.terminated[paid].all():
        mistake = MISTAKES["last-update-skipped"]
    else:
        return finding
    theirs = next(fitter.as_declared(finding.fit.theory, mistake))
    if not theirs.matches.all():
        return finding
    meant = fitter.fit(theirs.theory._replace(mistake=None))
    return Finding("wrong", fitter, meant._replace(misses=~meant.matches), theirs)


def _by_its_name(finding: Finding, names: Sequence[str]) -> list[str]:
    """A name proves nothing, so it is only remarked on."""
    algorithm, text = finding.fit.theory.algorithm, re.sub(r"[\W_]", "", " ".join(names).lower())
    named = [
        each for each in ALGORITHMS.values() if each.control and each.name.replace("-", "") in text
    ]
    if len(named) != 1 or named[0].off_policy == algorithm.off_policy or not algorithm.control:
        return []
    return [
        f"Its name says {named[0].title}; if that was meant, check it with --algo {named[0].name}."
    ]


def _with_behaviour(verdict: Verdict, finding: Finding, actions: Sequence[str]) -> Verdict:
    fitter = finding.fitter
    faults = [behaviour.no_reward(fitter.evidence.taken)]
    if keys := fitter.evidence.run.recording.actions:
        first = actions[0] if actions else f"action {keys[0]}"
        with np.errstate(all="ignore"):
            tied = behaviour.ties(fitter, first, finding.telling >= behaviour.MANY_STEPS)
            # Only a table that learns rightly is sure to be the one that it acts on.
            inverted = behaviour.inverted_epsilon(fitter) if finding.verdict == "right" else None
        faults = [inverted, tied, *faults]
    for fault in sorted(filter(None, faults), key=lambda fault: not fault.is_harmful):
        mistake, algorithm = fault.mistake, finding.fit.theory.algorithm
        is_the_reason = mistake is MISTAKES["no-reward-seen"] and verdict.verdict == "unsure"
        if verdict.verdict != "wrong" and (fault.is_harmful or is_the_reason):
            report = verdict.report if verdict.verdict == "right" else []
            verdict = replace(
                verdict, verdict="wrong" if fault.is_harmful else "unsure", mistake=mistake.name,
                report=[*report, fault.evidence, f"Yours fits {mistake.described(algorithm)}."],
                advice=mistake.advised(algorithm),
            )  # fmt: skip
        elif mistake is MISTAKES["ties"] and (verdict.verdict == "right" or fault.is_harmful):
            verdict = replace(verdict, notes=[*verdict.notes, f"{fault.evidence} {mistake.advice}"])
    return verdict


def _without_accusing(verdict: Verdict, told: Told) -> Verdict:
    method = MISTAKES[verdict.mistake].deliberate if verdict.mistake else ""
    if not method or told.algorithm is not None:
        return verdict
    report = [
        *verdict.report,
        f"That is right for {method}. If you meant otherwise, give --algo {verdict.algo}.",
    ]
    return replace(verdict, verdict="unsure", report=report, mistake=None, advice=None, step=None)


def verdict_on(
    recordings: list[Recording], told: Told, actions: Sequence[str] = (), finished: bool = False,
    names: Sequence[str] = (),
) -> Verdict:  # fmt: skip
    """`names` are those of the program's file and functions."""
    findings = [judge(recording, told) for recording in recordings[:MOST_RUNS]]
    finding = _chosen(findings, told)
    if not len(finding.fitter.evidence.run.recording.moves):
        finding = _never_changed(finding, finished)
    verdict = _without_accusing(worded(finding, actions), told)
    notes = [*verdict.notes]
    if finding.verdict == "right" and told.algorithm is None and len(findings) == 1:
        notes += _by_its_name(finding, names)
    if others := [each for each in findings if each.verdict == "right" and each is not finding]:
        rules = [*dict.fromkeys(rule_text(each.fit) for each in others)]
        shown = "; ".join(rules[:3]) + ("; and others" if rules[3:] else "")
        notes.append(
            f"{count(len(others), 'other run')} {'are' if others[1:] else 'is'} right: {shown}."
        )
    if len(recordings) > MOST_RUNS:
        notes.append(f"Only the first {MOST_RUNS} of its {len(recordings):,} runs were checked.")
    return _with_behaviour(replace(verdict, notes=notes), finding, actions)


def _why_no_table(watched: Watched, table: str | None) -> list[str]:
    steps = len(watched.taken.state)
    if not steps:
        return ["It took no step in an environment that could be watched.", _BY_HAND]
    which = "No table" if table is None else f"No table called {quoted(table)}"
    report = [f"{which} was found with an entry for each of its {count(steps, 'step')}."]
    if table is None:
        report.append("Name it with --table; it may be an array, a dict or a list.")
    return [*report, _BY_HAND]


def _ending(notes: Notes, steps: int) -> list[str]:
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
    }.get(notes.get("ending", ""), [])


def check_notes(notes: Notes, told: Told, table: str | None = None, file: str = "") -> Verdict:
    watched, ending = Watched(notes), notes.get("ending", "finished")
    actions = ACTION_NAMES.get((notes.get("model") or {}).get("kind", ""), [])
    if recordings := _tables([*watched.recordings()], told):
        names = [file, *notes["functions"]]
        verdict = verdict_on(recordings, told, actions, ending == "finished", names)
    else:
        verdict = Verdict("unsure", _why_no_table(watched, table))
    steps = len(watched.taken.state)
    more = verdict.more | {"steps": steps, "ending": ending}
    return replace(verdict, notes=[*verdict.notes, *_ending(notes, steps)], more=more)
