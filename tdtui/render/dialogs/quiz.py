"""A question about the next step, and then its working."""

import numpy as np

from tdtui.learning.targets import Entry
from tdtui.quiz.questions import LETTERS, Marked, StepQuestion
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import action_name, state_name
from tdtui.render.drawing.numbers import paid, term, with_minus
from tdtui.render.drawing.palette import Palette
from tdtui.render.step.writer import entry_name


def _number(x: object) -> str:
    return with_minus(f"{round(np.asarray(x).item(), 12) + 0.0:.10g}")


def _name(question: StepQuestion, entry: Entry) -> str:
    return entry_name(question.record.world, question.record.settings, entry)


def _rewards(question: StepQuestion) -> list[float]:
    rewards: list[float] = question.parts.update.target.rewards.tolist()
    return rewards


def _what_happens(question: StepQuestion, palette: Palette) -> Line:
    record, parts, dim = question.record, question.parts, palette.dim
    world, taken, algorithm = record.world, record.transition, record.settings.algorithm
    assert taken is not None
    if algorithm.waits:
        rewards = ", ".join(map(paid, _rewards(question)))
        own = (_name(question, parts.update.entry), palette.state.strong)
        return [own, (" is updated now. After it came R ", dim), (rewards, palette.reward.strong)]
    line = [("S ", dim), (state_name(world, taken.state), palette.state.strong)]
    if algorithm.control:
        line += [("  A ", dim), (action_name(world, taken.action), palette.state.strong)]
    line += [("  R ", dim), (paid(taken.reward), palette.reward.strong)]
    line += [("  S′ ", dim), (state_name(world, taken.next_state), palette.next_state.strong)]
    if taken.terminated:
        line.append((", which is terminal", palette.text))
    elif algorithm.control and taken.next_action is not None:
        line += [("  A′ ", dim), (action_name(world, taken.next_action), palette.next_state.strong)]
    return line


def _what_follows(question: StepQuestion, palette: Palette) -> Line:
    """The values that the target may use."""
    parts = question.parts
    world = question.record.world
    algorithm = question.record.settings.algorithm
    reads = [read for each in parts.update.target.onward for read in each.reads]
    if all(read.entry.state == world.end for read in reads):
        return [("Then the episode terminated.", palette.text)] if algorithm.waits else []
    if algorithm.waits:
        name = (
            _name(question, reads[0].entry)
            if len(parts.update.target.onward) == 1
            else "(1−λ)·V(S′) + λ·G′"
        )
        return [
            ("Then ", palette.dim),
            (f"{name} = {_number(question.backup.onward)}", palette.next_state),
        ]
    state = state_name(world, reads[0].entry.state)
    if not algorithm.control:
        return [(f"V({state}) = {_number(parts.there[0])}", palette.next_state)]
    line = [(f"Q({state},·):", palette.next_state)]
    for action in np.flatnonzero(np.isfinite(parts.there)).tolist():
        line += [
            (f"  {action_name(world, action)} ", palette.dim),
            (_number(parts.there[action]), palette.next_state),
        ]
    return line


def _settings(question: StepQuestion, palette: Palette) -> Line:
    parts, settings = question.parts, question.record.settings
    pairs = {"α": parts.update.alpha, "γ": settings.gamma}
    if settings.algorithm.target_uses_epsilon:
        pairs["ε"] = parts.epsilon
    if settings.algorithm.traced:
        pairs["its trace, with this visit,"] = parts.update.trace
    line = [(f"{_name(question, parts.update.entry)} = {_number(parts.old)}", palette.state)]
    return line + [
        (f"  {symbol} {_number(value)}", palette.text) for symbol, value in pairs.items()
    ]


def _earlier_traces(question: StepQuestion, palette: Palette) -> Line:
    """Of the entries that have one left, which may include the step's own."""
    if (traces := question.record.traces_before) is None:
        return []
    names = [_name(question, e) for e in question.changed if traces[e.state, e.action] > 0]
    return [
        ("Traces left from earlier steps: ", palette.dim),
        (", ".join(names) or "none", palette.text),
    ]


def _given(question: StepQuestion, palette: Palette) -> list[Line]:
    lines = [
        _what_happens(question, palette),
        _what_follows(question, palette),
        _settings(question, palette),
    ]
    if question.kind == "entries":
        lines[1:] = [_earlier_traces(question, palette)]
    elif question.is_rounded:
        lines[-1].append(("  (rounded)", palette.dim))
    return [line for line in lines if line]


def question_lines(question: StepQuestion, palette: Palette) -> list[Line]:
    own = _name(question, question.parts.update.entry)
    asked = {
        "target": "What is the target?",
        "delta": "What is the error δ?",
        "new": f"What does {own} become?",
        "entries": "Which entries change? δ is not 0.",
    }[question.kind]
    lines = [*_given(question, palette), [(asked, palette.accent)]]
    if question.kind == "entries":
        lines.append([])
        for letter, entry in zip(LETTERS, question.choices, strict=False):
            lines[-1] += [
                (f"{letter}:", palette.accent),
                (f"{_name(question, entry)}  ", palette.text),
            ]
    return lines


def _sums(question: StepQuestion, palette: Palette) -> list[Line]:
    backup = question.backup
    working = question.working
    algorithm = question.record.settings.algorithm
    gamma, rewards = _number(backup.gamma), _rewards(question)
    values = [
        *map(_number, rewards),
        *([] if algorithm.waits and not backup.onward else [_number(backup.onward)]),
    ]
    weights = ["", f"{gamma}·", *(f"{gamma}^{power}·" for power in range(2, len(values)))]
    total = " + ".join(
        weight + (term(value) if weight else value)
        for weight, value in zip(weights, values, strict=False)
    )
    target, delta, old, new = map(_number, (working.target, working.delta, backup.old, working.new))
    trace = f"·{_number(question.parts.update.trace)}" if algorithm.traced else ""
    own = _name(question, question.parts.update.entry)
    sums = {
        "target": (f"target = {algorithm.target} = {total} = ", target),
        "delta": (f"δ = target − {algorithm.entry} = {target} − {term(old)} = ", delta),
        "new": (f"{own} ← {old} + {_number(backup.alpha)}·{term(delta)}{trace} = ", new),
    }
    return [
        [
            (text, palette.text),
            (result, palette.accent if kind == question.kind else palette.text.strong),
        ]
        for kind, (text, result) in sums.items()
    ]


def _entries(question: StepQuestion, palette: Palette) -> list[Line]:
    why = (
        "Every entry with a trace moves: "
        if question.record.settings.algorithm.traced
        else "Only the entry that the step began from moves: "
    )
    return [
        [
            (why, palette.text),
            (", ".join(_name(question, e) for e in question.changed), palette.accent),
        ]
    ]


def answer_lines(
    question: StepQuestion, typed: str, marked: Marked | None, palette: Palette
) -> list[Line]:
    """`marked` is None if no answer was given."""
    algorithm, lines = question.record.settings.algorithm, list[Line]()
    if marked is not None and marked.is_right:
        lines.append([("Right.", palette.good.strong)])
    elif marked is not None:
        lines.append([(f"{typed} is wrong.", palette.bad.strong)])
        if (mistake := marked.mistake) is not None:
            lines[0].append((f" Yours fits {mistake.described(algorithm)}.", palette.text))
            lines.append([(mistake.advised(algorithm), palette.good)])
    if question.kind == "entries":
        return [*lines, *_entries(question, palette)]
    if follows := _what_follows(question, palette):
        lines.append([*follows, ("  (rounded)" if question.is_rounded else "", palette.dim)])
    return [*lines, *_sums(question, palette)]
