"""The arithmetic of rules that update at every step: one-step methods and traces."""

from collections.abc import Iterator

import numpy as np

from tdtui.base.names import count
from tdtui.learning.log import MEAN, SAMPLED
from tdtui.learning.records import Update
from tdtui.learning.targets import Read, Term
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import action_label, action_name, state_name
from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Column, Remark, remark, stacked
from tdtui.render.step.writer import Writer

_USUAL_START = "R + γ·"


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
        unused = (
            f", not the max, {action_name(world, int(row.argmax()))} ({writer.value(row.max())})"
        )
        return [
            ("Uses A′ = ", palette.dim),
            (f"{action_name(world, chosen)} ({onward})", palette.next_state),
            (", which is also the max" if row[chosen] == row.max() else unused, palette.dim),
        ]
    if part.how == MEAN:
        values = np.array([read.value for read in part.reads])
        shares = (1 - record.epsilon, values.max()), (record.epsilon, values.mean())
        terms = " + ".join(f"{writer.factor(share, q)}·{writer.term(q)}" for share, q in shares)
        return [
            ("E[Q(S′,·)] = (1−ε)·max + ε·mean", palette.dim),
            (f" = {terms} = ", palette.text),
            (onward, palette.next_state),
        ]
    line = [("the max of ", palette.dim), (f"Q({state_name(world, state)},·)", palette.next_state)]
    # A long row may be cut short, so its best actions go first.
    if len(allowed) > 4 or world.layout.is_mapless:
        allowed = allowed[np.argsort(-row[allowed], kind="stable")]
    for action in allowed.tolist():
        ink = palette.next_state.strong if row[action] == row.max() else palette.dim
        line.append((f"  {action_label(world, action)} {writer.value(row[action])}", ink))
    return line


def _chosen_and_valued(writer: Writer, choice: Read, valued: Term) -> Line:
    palette, names = writer.palette, writer.settings.algorithm.table_names
    action = action_name(writer.record.world, choice.entry.action)
    return [
        (f"{names[choice.entry.table]} picks A* = ", palette.dim),
        (f"{action} ({writer.value(choice.value)})", palette.accent),
        (f", and {names[valued.reads[0].entry.table]} values it at ", palette.dim),
        (writer.value(valued.value), palette.next_state),
    ]


def _sources(writer: Writer, update: Update) -> Iterator[Remark]:
    """Where the first target of a step took its estimate from."""
    record, algorithm, parts = writer.record, writer.settings.algorithm, update.target.onward
    if update.step < record.step and record.transition is not None:
        action = action_name(record.world, record.transition.action)
        late = f"The step before waited for its A′, {action}, and is updated now."
        yield remark(ESSENTIAL, (late, writer.palette.dim))
    elif any(part.reads and not writer.is_terminal(part) for part in parts):
        if update.target.choice is not None:
            yield remark(USEFUL, *_chosen_and_valued(writer, update.target.choice, parts[0]))
        elif len(parts) > 1 or parts[0].how is None or algorithm.tables:
            yield remark(USEFUL, *_inputs(writer, parts))
        elif algorithm.control:
            yield remark(USEFUL, *_looked_at(writer, parts[0]))


def _numbered(symbols: str, update: Update) -> str:
    """Of two tables, Qᵢ is the one that is updated, and Qⱼ the other."""
    return symbols.translate(str.maketrans("ᵢⱼ", "₁₂" if update.entry.table == 1 else "₂₁"))


def _sign(writer: Writer, text: str) -> Column:
    return Column(text, text, writer.palette.text)


def _times(writer: Writer) -> Column:
    return _sign(writer, " * " if writer.palette.ascii else " · ")


def _label(writer: Writer, name: str) -> str:
    """Right-aligned with the name of the entry, so that both equations line up."""
    spare = writer.ruler.measure(writer.settings.algorithm.entry) - writer.ruler.measure(name)
    return " " * spare + name


def _tight(columns: list[Column]) -> Line:
    return [
        (number.strip() if number in (" · ", " * ") else number, ink) for _, number, ink in columns
    ]


def _delta(writer: Writer, update: Update, rank: int) -> Remark:
    palette, algorithm, target = writer.palette, writer.settings.algorithm, update.target
    times = _times(writer)
    if len(target.rewards) == 1 and algorithm.target.startswith(_USUAL_START):
        columns = [
            Column("R", writer.reward(target.rewards[0]), palette.reward),
            _sign(writer, " + "),
            Column("γ", f"{target.gamma:.12g}", palette.text),
            times,
            Column(
                _numbered(algorithm.target.removeprefix(_USUAL_START), update),
                writer.onward(target),
                palette.next_state,
            ),
        ]
    else:
        columns = [Column(algorithm.target, writer.value(target.value), palette.text)]
    columns += [
        _sign(writer, " − "),
        Column(_numbered(algorithm.entry, update), writer.term(update.old), palette.state),
    ]
    symbols, numbers = stacked(writer.ruler, columns)
    name, equals = (_label(writer, "δ"), palette.delta.strong), (" = ", palette.text)
    result = [equals, (writer.signed(update.delta), palette.delta.strong)]
    return Remark(
        rank,
        [[name, equals, *symbols], [(_label(writer, ""), palette.text), equals, *numbers, *result]],
        [name, equals, *_tight(columns), *result],
    )


def _change(writer: Writer, update: Update) -> list[Column]:
    """α·δ, with what traces add to that."""
    algorithm, palette = writer.settings.algorithm, writer.palette
    times = _times(writer)
    error, step = abs(update.delta) + 2 * abs(update.delta_V), update.alpha * update.trace
    alpha = Column("α", writer.factor(update.alpha, error * update.trace), palette.text)
    delta = Column("δ", writer.term(update.delta, step), palette.delta)
    trace = Column("e", writer.factor(update.trace, update.alpha * error), palette.text)
    if not algorithm.dutch:
        return [alpha, times, delta, times, trace] if algorithm.traced else [alpha, times, delta]
    delta_V = Column("ΔV", writer.term(update.delta_V, step), palette.text)
    both = [_sign(writer, "("), delta, _sign(writer, " + "), delta_V, _sign(writer, ")")]
    taken_off = [_sign(writer, " − "), alpha, times, delta_V] if update.own else []
    return [alpha, times, *both, times, trace, *taken_off]


def _moved(writer: Writer, update: Update, rank: int) -> Remark:
    settings, palette = writer.settings, writer.palette
    entry = _numbered(settings.algorithm.entry, update)
    columns = _change(writer, update)
    if not settings.summed:
        old = Column(entry, writer.value(update.old), palette.state)
        columns = [old, _sign(writer, " + "), *columns]
    becomes = (" holds " if settings.summed else " ← ", palette.text)
    name, result = writer.name(update.entry), writer.result(update)
    brief = [(name, palette.state), becomes, *_tight(columns), *result]
    if rank != ESSENTIAL:
        return remark(rank, *brief)
    symbols, numbers = stacked(writer.ruler, columns)
    indent = " " * (writer.ruler.measure([(entry, palette.text), becomes]) - 2)
    which = [(f"   {name}", palette.state)]
    return Remark(
        rank,
        [
            [(entry, palette.state.strong), becomes, *symbols],
            [(f"{indent}= ", palette.text), *numbers, *result, *which],
        ],
        brief,
    )


def _traced(writer: Writer, owner: int) -> Iterator[Remark]:
    record, palette, algorithm = writer.record, writer.palette, writer.settings.algorithm
    places = record.updates.sharing_delta(owner).tolist()
    kind = "pair" if algorithm.control else "state"
    yield _moved(writer, record.updates[owner], ESSENTIAL)
    if record.traces_cut:
        taken = record.transition
        assert taken is not None
        ahead = taken.action if taken.next_action is None else taken.next_action
        cut = (
            f"A′ = {action_name(record.world, ahead)} is not greedy: "
            f"the traces of {count(len(places), kind)} are cut after this update"
        )
        yield remark(ESSENTIAL, (cut, palette.bad))
    elif len(places) > 1:
        others = count(len(places) - 1, f"more {kind}")
        yield remark(
            ESSENTIAL,
            ("The same ", palette.dim),
            ("δ + ΔV" if algorithm.dutch else "δ", palette.delta),
            (f" goes back along the trace e to {others}", palette.dim),
        )
    if algorithm.dutch:
        meaning = "e(S) ← (1−α)·γλ·e(S) + 1. ΔV is V(S)'s move since the last target read it."
        if writer.settings.alpha.power:
            meaning += " First e(S) is multiplied by its last α over its new one."
        yield remark(USEFUL, (meaning, palette.dim))
    for place in places:
        if place != owner:
            yield _moved(writer, record.updates[place], EXTRA)


def online_remarks(writer: Writer) -> Iterator[Remark]:
    """A step may bring several real targets, as when a driven step's has waited for its A′."""
    updates, traced = writer.record.updates, writer.settings.algorithm.traced
    owners = updates.real.tolist()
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
