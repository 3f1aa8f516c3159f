"""The arithmetic of rules that update at every step: one-step methods and traces."""

from collections.abc import Iterator

import numpy as np

from tdtui.learning.log import MEAN, SAMPLED
from tdtui.learning.records import Update
from tdtui.learning.targets import Term
from tdtui.render.canvas import Line
from tdtui.render.numbers import count, exact, signed, value
from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Remark
from tdtui.render.step.writer import Writer
from tdtui.render.world.tiles import action_symbol


def _inputs(writer: Writer, parts: tuple[Term, ...]) -> Line:
    """For a target of no usual form: every entry that it read."""
    reads = (
        f"{writer.name(r.entry)} {writer.value(r.value)}" for part in parts for r in part.reads
    )
    return [("The target read ", writer.palette.dim), (", ".join(reads), writer.palette.text)]


def _looked_at(writer: Writer, part: Term) -> Line:
    """The row of Q that the target chose from."""
    record, palette, world = writer.record, writer.palette, writer.record.world
    _, state, chosen = part.reads[0].entry
    row, allowed = record.before[state], np.flatnonzero(world.allowed[state])
    onward = writer.value(part.value)
    if part.how == SAMPLED:
        unused = f", not the max, {world.actions[row.argmax()]} ({writer.value(row.max())})"
        return [
            ("Uses A′ = ", palette.dim),
            (f"{world.actions[chosen]} ({onward})", palette.text),
            (", which is also the max" if row[chosen] == row.max() else unused, palette.dim),
        ]
    if part.how == MEAN:
        values = np.array([read.value for read in part.reads])
        greedy = f"{exact(1 - record.epsilon)}·{writer.term(values.max())}"
        random = f"{exact(record.epsilon)}·{writer.term(values.mean())}"
        return [
            ("E[Q(S′,·)] = (1−ε)·max + ε·mean = ", palette.dim),
            (f"{greedy} + {random} = {onward}", palette.text),
        ]
    line = [(f"Q({world.states[state]},·):", palette.dim)]
    # A long row may be cut short, so its best actions go first.
    for action in (
        allowed if len(allowed) <= 4 else allowed[np.argsort(-row[allowed], kind="stable")]
    ):
        ink = palette.text.strong if row[action] == row.max() else palette.dim
        line.append((f"  {action_symbol(world.actions[action])} {value(row[action])}", ink))
    return line


def _sources(writer: Writer, update: Update) -> Iterator[Remark]:
    """Where the first target of a step took its estimate from."""
    record, algorithm, parts = writer.record, writer.settings.algorithm, update.target.onward
    if update.step < record.step and record.transition is not None:
        action = record.world.actions[record.transition.action]
        late = f"The step before waited for its A′, {action}, and is updated now."
        yield Remark(ESSENTIAL, [(late, writer.palette.dim)])
    elif any(part.reads and not writer.is_terminal(part) for part in parts):
        if len(parts) > 1 or parts[0].how is None or algorithm.tables:
            yield Remark(USEFUL, _inputs(writer, parts))
        elif algorithm.control:
            yield Remark(USEFUL, _looked_at(writer, parts[0]))


def _delta(writer: Writer, update: Update, rank: int) -> Remark:
    palette = writer.palette
    numbers = [
        (f"{writer.target(update.target)} − {writer.term(update.old)} = ", palette.text),
        (signed(update.delta), palette.accent),
    ]
    rule = f"{writer.settings.algorithm.target_formula} = "
    return Remark(rank, [(rule, palette.dim), *numbers], [("δ = ", palette.dim), *numbers])


def _moved(writer: Writer, update: Update, rank: int) -> Remark:
    settings = writer.settings
    symbols, numbers = "α·δ", f"{update.alpha:.4g}·{writer.term(update.delta)}"
    if settings.algorithm.traced:
        symbols, numbers = f"{symbols}·e", f"{numbers}·{update.trace:.4g}"
    name, *rest = writer.update(update, numbers)
    table = settings.algorithm.table_names[update.entry.table]
    rule = f"{symbols} = " if settings.summed else f"{table} + {symbols} = "
    return Remark(rank, [name, (rule, writer.palette.dim), *rest], [name, *rest])


def _traced(writer: Writer, owner: int) -> Iterator[Remark]:
    record, palette, algorithm = writer.record, writer.palette, writer.settings.algorithm
    places = record.updates.sharing_delta(owner).tolist()
    what = count(len(places), "pair" if algorithm.control else "state")
    if record.traces_cut:
        taken = record.transition
        assert taken is not None
        ahead = record.world.actions[
            taken.action if taken.next_action is None else taken.next_action
        ]
        cut = f"A′ = {ahead} is not greedy: the traces of {what} are cut after this update"
        yield Remark(ESSENTIAL, [(cut, palette.bad)])
    else:
        rule = f"{algorithm.update_formula}, for the {what} with a trace"
        yield Remark(USEFUL, [(rule, palette.dim)])
    for place in places:
        yield _moved(writer, record.updates[place], ESSENTIAL if place == owner else EXTRA)


def online_remarks(writer: Writer) -> Iterator[Remark]:
    """A step may bring several targets: a driven step's waits for the next A′, and a rule may plan."""
    updates, traced = writer.record.updates, writer.settings.algorithm.traced
    owners = updates.owners.tolist()
    for owner in owners:
        update, last = updates[owner], owner == owners[-1]
        rank = ESSENTIAL if last else EXTRA
        if owner == owners[0]:
            yield from _sources(writer, update)
        yield _delta(writer, update, rank)
        if not traced:
            yield _moved(writer, update, rank)
        elif last:
            yield from _traced(writer, owner)
