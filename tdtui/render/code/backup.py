"""The backup diagram, from the entry that is updated down to what its target reads."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdtui.learning.algorithm import Algorithm
from tdtui.learning.log import MAX, MEAN
from tdtui.learning.records import Update
from tdtui.learning.targets import Target, Term
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import action_label
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Palette
from tdtui.render.step.writer import Writer

STATE, ACTION, END = "○", "●", "■"
_OVER_ACTIONS = {"max": "max", "mean": "E[Q]"}
"""The step's arithmetic keeps the word mean for the unweighted one."""


def blank_diagram(algorithm: Algorithm, palette: Palette) -> list[Line]:
    """In symbols, for a step that has no target."""
    root, *rest = algorithm.backup.split()
    lines: list[Line] = [
        [(f"{STATE if root == 'state' else ACTION} {algorithm.entry}", palette.state)]
    ]
    for above, node in pairwise((root, *rest)):
        if above == "action" and node != "…":
            lines.append([("│ ", palette.dim), ("R", palette.reward)])
        if node == "outcomes":
            lines.append([("├┐├┐├┐ ", palette.dim), ("p, r", palette.reward)])
            lines.append([(STATE * 6, palette.next_state)])
        elif node in _OVER_ACTIONS:
            how = "π" if algorithm.sweeps and node == "mean" else _OVER_ACTIONS[node]
            lines.append([("├─┬─┐ ", palette.dim), (how, palette.text)])
            lines.append([(f"{ACTION} {ACTION} {ACTION}", palette.next_state)])
        else:
            symbol = {"state": STATE, "action": ACTION, "end": END, "…": "┊"}[node]
            lines.append([(f"{symbol} {'' if node == '…' else node}", palette.dim)])
    return lines


class _NextAction(NamedTuple):
    name: str
    value: float
    share: float
    """Of the target's estimate."""


def _next_actions(writer: Writer, term: Term, most: int) -> list[_NextAction]:
    """The actions of S′. Of more than `most`, the worse ones are merged."""
    world, state = writer.record.world, term.reads[0].entry.state
    shares = {read.entry.action: read.share for read in term.reads}
    row, actions = writer.record.before[state], np.flatnonzero(world.allowed[state]).tolist()
    ranked = sorted(actions, key=lambda action: -row[action])
    apart = ranked if len(ranked) <= most else ranked[: most - 1]
    branches = [
        _NextAction(f"{ACTION}{action_label(world, a)}", float(row[a]), shares.get(a, 0.0))
        for a in sorted(apart)
    ]
    if rest := ranked[len(apart) :]:
        weights = np.array([shares.get(action, 0.0) for action in rest])
        value = np.average(row[rest], weights=weights) if weights.any() else row[rest].max()
        branches.append(_NextAction(f"{ACTION}×{len(rest)}", float(value), float(weights.sum())))
    return branches


def _fan(writer: Writer, term: Term, width: int) -> list[Line]:
    """The actions of S′, with those that count lit."""
    palette, branches = writer.palette, _next_actions(writer, term, max(width // 6, 2))
    ruler = writer.ruler
    cell = min(width // len(branches), max(8, *(ruler.measure(each.name) + 1 for each in branches)))
    inks = [palette.next_state.strong if each.share else palette.dim for each in branches]

    def row(texts: list[str]) -> Line:
        short = [ruler.shortened(text, cell - 1) for text in texts]
        return [(ruler.padded(text, cell), ink) for text, ink in zip(short, inks, strict=True)]

    rule = "─" * (cell - 1)
    fork = f"├{'┬'.join([rule] * (len(branches) - 1))}┐" if len(branches) > 1 else "│"
    lines = [[(fork, palette.dim)], row([each.name for each in branches])]
    if term.how == MEAN:
        lines.append(row([f"{fitted(each.share, cell - 2)}×" for each in branches]))
    return [*lines, row([fitted(each.value, min(cell - 1, 7)) for each in branches])]


def _leaves(writer: Writer, onward: tuple[Term, ...], width: int) -> list[Line]:
    palette, world, (term, *others) = writer.palette, writer.record.world, onward
    ink, number = palette.next_state, writer.value(term.value)
    if writer.is_terminal(term):
        return [[(f"{END} the end, worth 0", ink)]]
    if not term.reads or term.how is None:
        return [[(f"┊ {writer.name(r.entry)} {writer.value(r.value)}", ink)] for r in term.reads]
    entry = term.reads[0].entry
    if others:
        weights = [writer.factor(each.weight, each.value) for each in onward]
        return [
            [(f"{STATE} {weights[0]}·{writer.name(entry)} {number}", ink)],
            [(f"┊ {weights[1]}·G′ {writer.value(others[0].value)}", palette.text)],
        ]
    if not writer.settings.algorithm.control:
        name = writer.ruler.shortened(writer.name(entry), width - len(number) - 3)
        return [[(f"{STATE} {name} ", ink), (number, ink.strong)]]
    # The number that may follow must not be cut.
    name = writer.ruler.shortened(world.states[entry.state], width - len(number) - 8)
    state = [(f"{STATE} {name}", ink)]
    if term.how in (MAX, MEAN):
        how = f" {_OVER_ACTIONS['max' if term.how == MAX else 'mean']} "
        return [[*state, (how, palette.text), (number, ink.strong)], *_fan(writer, term, width)]
    table = f", by {writer.settings.algorithm.table_names[entry.table]}" if entry.table else ""
    name = writer.ruler.shortened(world.actions[entry.action] + table, width - len(number) - 3)
    action = [(f"{ACTION} {name} ", ink), (number, ink.strong)]
    return [state, [("│", palette.dim)], action]


def _tree(writer: Writer, target: Target, width: int, height: int) -> list[Line]:
    """Each action with its value, and beside it a circle for each outcome."""
    palette, world, lines = writer.palette, writer.record.world, []
    shown = target.branches if len(target.branches) <= height else target.branches[: height - 1]
    for branch in shown:
        counts = branch.value == target.value or not target.takes_max
        weight = "" if target.takes_max or branch.pi == 1 else f"{fitted(branch.pi, 3)}×"
        name = writer.ruler.shortened(action_label(world, branch.action), 6)
        fork = "└" if branch is target.branches[-1] else "├"
        ink = palette.next_state.strong if counts else palette.dim
        line = [(f"{fork}{weight}{ACTION}{name} ", palette.text), (fitted(branch.value, 6), ink)]
        room = width - writer.ruler.measure(line) - 2
        lines.append([*line, (" ─" + (STATE * len(branch.reads))[:room], palette.dim)])
    if left_out := len(target.branches) - len(shown):
        lines.append([(f"└ {left_out} more", palette.dim)])
    return lines


def _only_joins(line: Line) -> bool:
    return not any(text.strip("│├─┬┐") for text, _ in line)


def diagram(writer: Writer, update: Update, width: int, height: int) -> list[Line]:
    palette, control, target = writer.palette, writer.settings.algorithm.control, update.target
    root = [(f"{ACTION if control else STATE} {writer.name(update.entry)}", palette.state)]
    if writer.ruler.measure(root) + len(old := f" {writer.value(update.old)}") <= width:
        root.append((old, palette.state.strong))
    last = [("target ", palette.dim), (writer.value(target.value), palette.text.strong)]
    if target.branches:
        return [root, *_tree(writer, target, width, height - 2), last]
    leaves = _leaves(writer, target.onward, width)
    rewards = target.rewards[:height].tolist()
    if len(target.rewards) > height:
        rewards.append(float(target.rewards[-1]))
    paid = [[("│ ", palette.dim), (f"R {writer.reward(r)}", palette.reward)] for r in rewards]
    between = [(f"{STATE}{ACTION}", palette.dim)]
    room, steps = height - len(leaves) - 2, len(target.rewards)
    middle = [line for reward in paid for line in (between, reward)][1:]
    if not control and 2 * steps <= room:
        middle.insert(0, [(ACTION, palette.dim)])
    if len(middle) > room:
        middle = paid
    if len(middle) > max(room, 2):
        shown = max(room - 2, 1)
        middle = [*paid[:shown], [(f"┊ {steps - shown - 1:,} more", palette.dim)], paid[-1]]
    lines = [root, *middle, *leaves, last]
    if len(lines) > height:
        return [line for line in lines if not _only_joins(line)]
    return lines
