"""A finding in sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdtui.base.names import count
from tdtui.check.first_wrong import WrongUpdate, first_wrong
from tdtui.check.fitting import Fit
from tdtui.check.judging import Finding
from tdtui.check.table_runs import TableRun
from tdtui.check.verdict import Verdict
from tdtui.learning.settings import SETTINGS

_ANOTHER_METHOD = (
    "No known mistake fits either, so it may be another method. "
    "To hold it to one, give --algo, --alpha and --gamma."
)


def told_apart(*numbers: float) -> list[str]:
    """To six figures, or to as many more as it takes for them to differ."""
    for digits in range(6, 18):
        texts = [repr(float(f"{number + 0.0:.{digits}g}")) for number in numbers]
        if len({*texts}) == len({*numbers}):
            break
    return [text.replace("-", "−") for text in texts]


def entry_name(run: TableRun, actions: Sequence[str], state: int, action: int) -> str:
    """As the program would write it, but with the action's name if the environment has `actions`."""
    keys = [run.states[state]]
    if run.actions:
        key = run.actions[action]
        keys.append(actions[key] if isinstance(key, int) and key < len(actions) else key)
    return f"{run.name}[{', '.join(map(str, keys))}]"


def settings_of(fit: Fit) -> dict[str, float | None]:
    """α is None where it decays."""
    alphas, hypothesis = np.ravel(fit.backup.alpha), fit.hypothesis
    found = {"alpha": None if np.ptp(alphas) else float(alphas[0]), "gamma": hypothesis.gamma}
    if hypothesis.algorithm.traced:
        found["lambda"] = hypothesis.tracing.decay / (hypothesis.gamma or 1)
    if hypothesis.algorithm.target_uses_epsilon and np.ndim(fit.backup.epsilon) == 0:
        found["epsilon"] = float(fit.backup.epsilon)
    return {key: value and float(f"{value:.10g}") for key, value in found.items()}


def rule_text(fit: Fit) -> str:
    parts = [fit.hypothesis.algorithm.title]
    for key, value in settings_of(fit).items():
        if value is None:
            alphas = np.ravel(fit.backup.alpha)[fit.matches]
            parts.append(
                f"α falling from {alphas.max():.3g} to {alphas.min():.3g}"
                if len(alphas)
                else "a falling α"
            )
        else:
            parts.append(f"{SETTINGS[key].symbol} {value:.6g}")
    if fit.hypothesis.algorithm.traced and fit.hypothesis.tracing.replacing:
        parts.append("replacing traces")
    return ", ".join(parts)


def _and(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _sources(finding: Finding) -> tuple[list[str], list[str]]:
    """The settings that were inferred, and a note on where each came from."""
    declared, read = finding.fitter.declared, []
    inferred = [] if "algo" in declared.intent.keys else ["algo"]
    for key, value in settings_of(finding.fit).items():
        if key in declared.intent.keys or key == "epsilon":
            continue
        if value is not None and (name := declared.source(key, value)):
            read.append(f"{SETTINGS[key].symbol} is the variable {name}")
        else:
            inferred.append(key)
    names = ["the algorithm" if key == "algo" else SETTINGS[key].symbol for key in inferred]
    if names:
        subject = _and(names).replace("the algorithm", "The algorithm")
        read.insert(0, f"{subject} {'were' if len(names) > 1 else 'was'} inferred from the updates")
    return inferred, [f"{'; '.join(read)}."] if read else []


def _agreeing(first: int, last: int, fit: Fit) -> str:
    if last < first:
        return f"Checked as {rule_text(fit)}."
    steps = f"Steps {first:,}–{last:,} agree" if last > first else f"Step {first:,} agrees"
    return f"{steps} with {rule_text(fit)}."


def _disagreeing(finding: Finding, wrong: WrongUpdate, actions: Sequence[str]) -> str:
    run, row = finding.run, wrong.row
    taken = run.taken
    over = bool(taken.terminated[row])
    # A change that fits nothing may well come from another line than the usual one.
    place = finding.theirs and (run.lines.get(over) or run.lines.get(not over))
    if run.lines_of_log is not None:
        place = f"line {run.lines_of_log[row]}"
    theirs, right = told_apart(wrong.theirs, wrong.right)
    did = f"{'stayed' if wrong.theirs == wrong.old else 'became'} {theirs}"
    should = "should be" if finding.verdict == "wrong" else "that rule gives"
    text = f"{entry_name(run, actions, wrong.state, wrong.action)} {did}, and {should} {right}"
    if wrong.elsewhere is not None:
        text += f"; {entry_name(run, actions, *wrong.elsewhere)} changed instead"
    return f"Step {taken.number[row]:,}{f', {place}' if place else ''}: {text}."


def _theirs(finding: Finding, row: int) -> str:
    theirs, evidence = finding.theirs, finding.fitter.evidence
    if theirs is None or (mistake := theirs.hypothesis.mistake) is None:
        return "No known mistake fits it."
    later = ~evidence.excused[row + 1 :]
    updates, fitting = int(later.sum()), int((theirs.matches[row + 1 :] & later).sum())
    share = f"all {updates:,}" if fitting == updates else f"{fitting:,} of the {updates:,}"
    where = ["here"] if theirs.matches[row] else []
    if updates > 1:
        where.append(f"in {share} later updates")
    fits = mistake.described(theirs.hypothesis.algorithm) if mistake.variant else rule_text(theirs)
    return f"Yours fits {fits}, {' and '.join(where)}."


def _shaping(finding: Finding) -> str:
    changed = [each for each in finding.shaping if {each.least, each.most} != {each.reward}][:4]
    uses = []
    for each in changed:
        least, most = f"{each.least + 0.0:g}", f"{each.most + 0.0:g}"
        used = least if least == most else f"{least} to {most}"
        uses.append(f"{used} for a reward of {each.reward:g}")
    return f"It learns from {_and(uses or ['other rewards'])}.".replace("-", "−")


def _doubts(finding: Finding) -> list[str]:
    """Why a run is not called right, although a right rule gives its updates."""
    doubts = []
    for key in finding.contradicted:
        held = finding.fitter.declared.variables(key)[0]
        doubts.append(
            f"But the variable {held.name} holds {held.value:g}. Is that the {SETTINGS[key].symbol} that you meant?"
        )
    if finding.shaping:
        doubts.append(
            f"{_shaping(finding)} Unless you meant to shape them so, look at what stands for R."
        )
    if finding.nearer is not None:
        doubts.append(
            f"But that is only to within their rounding: together they fit {rule_text(finding.nearer)} better."
        )
    return doubts


def _notes(finding: Finding) -> list[str]:
    evidence, fit, notes = finding.fitter.evidence, finding.theirs or finding.fit, []
    if finding.shaping:
        if finding.verdict == "right":
            notes.append(f"{_shaping(finding)} That is taken for reward shaping.")
        return notes
    if finding.also:
        others = [
            f"{each.described(fit.hypothesis.algorithm)} ({each.name})" for each in finding.also[:3]
        ]
        notes.append(f"The same numbers also fit {'; and '.join(others)}.")
    resting = evidence.idle & ~fit.matches
    if finding.verdict != "unsure" and resting.any():
        episodes = count(len(np.unique(evidence.taken.episode[resting])), "episode")
        notes.append(
            f"The table stood still for {episodes}, as in an evaluation; those are left out."
        )
    return notes


def _with_rule(finding: Finding, report: list[str]) -> Verdict:
    """A verdict that names the rule and the settings that were found."""
    settings = settings_of(finding.fit)
    inferred, sources = _sources(finding)
    return Verdict(
        finding.verdict,
        report,
        notes=[*sources, *_notes(finding)],
        algo=finding.fit.hypothesis.algorithm.name,
        alpha=settings["alpha"],
        gamma=settings["gamma"],
        lam=settings.get("lambda"),
        more={"table": finding.run.name, "inferred": inferred},
        finding=finding,
    )


def _too_little(finding: Finding) -> Verdict:
    name = finding.run.name
    report = [
        f"Too little to go on: {count(finding.informative, 'update')} of {name} used a next "
        f"value other than 0, and it takes {finding.enough}. No update is seen to be wrong."
    ]
    return Verdict("unsure", report, more={"table": name}, finding=finding)


def _unexplained(finding: Finding, first_miss: list[str]) -> Verdict:
    """The closest rule is worth naming only if it explains most updates."""
    missed, name = finding.fit.missed, finding.run.name
    if missed > finding.informative / 5:
        report = [f"The changes to {name} fit no rule that is checked.", _ANOTHER_METHOD]
        return Verdict("unsure", report, more={"table": name})
    judged = (~finding.fitter.evidence.excused).sum()
    share = f"That rule gives all but {missed:,} of the {judged:,} updates."
    return _with_rule(finding, [*first_miss, share, _ANOTHER_METHOD])


def worded(finding: Finding, actions: Sequence[str]) -> Verdict:
    fit, run = finding.fit, finding.run
    numbers = run.taken.number
    doubts = [] if finding.verdict == "right" else _doubts(finding)
    if finding.verdict == "right" or doubts:
        return _with_rule(finding, [_agreeing(numbers[0], numbers[~run.idle][-1], fit), *doubts])
    if not fit.missed:
        return _too_little(finding)
    wrong = first_wrong(finding)
    step = int(numbers[wrong.row])
    report = [_agreeing(numbers[0], step - 1, fit), _disagreeing(finding, wrong, actions)]
    if finding.verdict == "unsure":
        return _unexplained(finding, report)
    verdict = _with_rule(finding, [*report, _theirs(finding, wrong.row)])
    mistake = finding.theirs.hypothesis.mistake if finding.theirs else None
    entry = entry_name(run, actions, wrong.state, wrong.action)
    return replace(
        verdict,
        step=step,
        mistake=mistake.name if mistake else None,
        advice=mistake.advised(fit.hypothesis.algorithm) if mistake else None,
        more=verdict.more | {"entry": entry, "yours": wrong.theirs, "right": wrong.right},
    )
