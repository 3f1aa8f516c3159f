"""What each line of pseudocode came to in a step. All of it is read from the step's record."""

import numpy as np

from tdtui.base.names import count
from tdtui.learning.lines_run import Progress, learns_late
from tdtui.learning.pseudocode import Does
from tdtui.learning.records import Transition, Update
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import action_name, state_name
from tdtui.render.drawing.numbers import value
from tdtui.render.step.planned import planned_moves
from tdtui.render.step.writer import Writer
from tdtui.worlds.ways import way_taken


def _way_name(writer: Writer, taken: Transition) -> str:
    world = writer.record.world
    if world.has_actions:
        return action_name(world, taken.action)
    if world.layout.shape == "chain":
        return way_taken(world, taken.action, taken.outcome)
    return "none"  # A reward process moves by itself.


def next_action_name(writer: Writer, taken: Transition) -> str:
    if taken.terminated:
        return "none"
    if taken.next_action is None:
        return "your next move"
    return action_name(writer.record.world, taken.next_action)


def variables(writer: Writer, progress: Progress, taken: Transition) -> Line:
    """S, A, R, S′ and A′, with ? for those that are not known yet."""
    palette, world = writer.palette, writer.record.world
    known: list[tuple[str, str, str, Does]] = [
        ("S", state_name(world, taken.state), "state", "start"),
        ("A", _way_name(writer, taken), "state", "choose"),
        ("R", writer.reward(taken.reward), "reward", "take"),
        ("S′", state_name(world, taken.next_state), "next_state", "take"),
    ]
    if writer.settings.algorithm.chooses_ahead:
        known.append(("A′", next_action_name(writer, taken), "next_state", "choose next"))
    line: Line = []
    for symbol, text, colour, source in known:
        ink = getattr(palette, colour)
        shown = (text, ink.strong) if progress.is_past(source) else ("?", palette.dim)
        line += [(f"  {symbol}=", ink), shown]
    return line


def _of_the_move(writer: Writer, does: Does, taken: Transition) -> Line:
    palette, world = writer.palette, writer.record.world
    how = " driven" if taken.driven else " explored" if taken.explored else ""
    action = [(_way_name(writer, taken), palette.state), (how, palette.dim)]
    arrived = state_name(world, taken.next_state), palette.next_state
    ahead = writer.settings.algorithm.chooses_ahead
    if does == "start":
        return [(f"{state_name(world, taken.state)} ", palette.state), *(action if ahead else [])]
    if does == "choose":
        return action
    if does == "take":
        return [(writer.reward(taken.reward), palette.reward), (", ", palette.dim), arrived]
    if does == "choose next":
        return [(next_action_name(writer, taken), palette.next_state)]
    if taken.over:
        return [("the end" if taken.terminated else "cut off", palette.good)]
    if ahead and taken.next_action is not None:
        return [arrived, (f", {next_action_name(writer, taken)}", palette.next_state)]
    return [arrived]


def _of_the_update(writer: Writer, does: Does, update: Update) -> Line:
    palette, record, algorithm = writer.palette, writer.record, writer.settings.algorithm
    if does == "state":
        return [(state_name(record.world, update.entry.state), palette.state)]
    if does == "each":
        targets = len(record.updates.owners)
        among = f", 1 of {targets:,}" if targets > 1 else ""
        return [(writer.name(update.entry), palette.state), (among, palette.dim)]
    if does == "target" and (algorithm.waits or algorithm.sweeps):
        return [(writer.value(update.target.value), palette.text)]
    if does == "target":
        late = " of the step before" if learns_late(record) else ""
        return [(writer.signed(update.delta), palette.delta.strong), (late, palette.dim)]
    if does == "trace":
        return [(writer.factor(update.trace, 1), palette.state)]
    if does == "coin":
        return [(f"i = {update.entry.table}", palette.text)]
    if does == "argmax" and (choice := update.target.choice) is not None:
        ended = choice.entry.state == record.world.end
        return [
            ("none" if ended else action_name(record.world, choice.entry.action), palette.accent)
        ]
    if does == "shift":
        return [(writer.signed(update.delta_V), palette.text)]
    if does == "cut":
        return [("cut", palette.bad) if record.traces_cut else ("kept", palette.dim)]
    if writer.settings.summed:
        return [("holds ", palette.dim), (writer.signed(update.change), palette.state.strong)]
    old, new = writer.value(update.old), writer.value(update.new)
    return [(f"{old} → ", palette.text), (new, palette.state.strong)]


def _of_the_planning(writer: Writer, does: Does) -> Line:
    record, palette, planned = writer.record, writer.palette, writer.record.updates.planned
    if does == "model":
        return [(f"{count(record.now.seen, 'pair')} seen", palette.dim)]
    if does == "pick":
        return [(count(len(planned), "pair"), palette.text)]
    return [(f"{planned_moves(record):,} moved", palette.state.strong)]


def value_of(writer: Writer, does: Does) -> Line:
    """For a line that ran."""
    record, dim = writer.record, writer.palette.dim
    if does == "apply":
        return [(count(int(np.count_nonzero(record.change)), "value"), dim)]
    if does in ("model", "pick", "plan"):
        return _of_the_planning(writer, does)
    if does == "improve":
        now, change = record.now, f"Δ {value(record.now.largest_change)}"
        outcome = "stable" if now.stable else f"{now.switched:,} change"
        return [(outcome, writer.palette.good) if now.settled else (change, dim)]
    if does == "remember":
        owed = (record.waiting.owed if record.waiting else 0) + len(record.updates.owners)
        return [] if len(record.updates.owners) > 1 else [(f"{owed:,} waiting", dim)]
    if does in ("start", "choose", "take", "choose next", "advance"):
        return [] if record.transition is None else _of_the_move(writer, does, record.transition)
    update = record.shown_update
    return [("none yet", dim)] if update is None else _of_the_update(writer, does, update)
