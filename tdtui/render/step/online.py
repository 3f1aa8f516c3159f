"""The arithmetic of rules that update at every step: one-step methods and traces."""

from collections.abc import Iterator

import numpy as np

from tdtui.learning.credit.traces import Spread
from tdtui.render.canvas import Line
from tdtui.render.numbers import count, exact, signed, value
from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Remark
from tdtui.render.step.writer import Writer, target_rule, update_rule
from tdtui.render.tiles import action_symbol


def _looked_at(writer: Writer) -> Line:
    """The row of Q that the target chose from."""
    record, palette, world = writer.record, writer.palette, writer.record.world
    state, ahead = record.pending.onward[0], record.pending.next_action[0]
    row, allowed = record.before[state], np.flatnonzero(world.allowed[state])
    onward, target = writer.value(record.updates.onward[0]), writer.settings.algorithm.target
    if target == "sampled":
        unused = f", not the max, {world.actions[row.argmax()]} ({writer.value(row.max())})"
        return [
            ("Uses A′ = ", palette.dim),
            (f"{world.actions[ahead]} ({onward})", palette.text),
            (", which is also the max" if row[ahead] == row.max() else unused, palette.dim),
        ]
    if target == "expected":
        greedy = f"{exact(1 - record.epsilon)}·{writer.term(row.max())}"
        random = f"{exact(record.epsilon)}·{writer.term(row[allowed].mean())}"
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


def _delta(writer: Writer, index: int, rank: int) -> Remark:
    record, palette = writer.record, writer.palette
    target = f"{exact(record.pending.reward[index])} + {writer.gamma}·{writer.onward(index)}"
    numbers = [
        (f"{target} − {writer.term(record.updates.old[index])} = ", palette.text),
        (signed(record.updates.delta[index]), palette.accent),
    ]
    rule = f"{target_rule(writer.settings)} = "
    return Remark(rank, [(rule, palette.dim), *numbers], [("δ = ", palette.dim), *numbers])


def _with_rule(writer: Writer, rank: int, step_rule: str, update: Line) -> Remark:
    table = "Q" if writer.settings.algorithm.control else "V"
    rule = f"{step_rule} = " if writer.settings.summed else f"{table} + {step_rule} = "
    return Remark(rank, [update[0], (rule, writer.palette.dim), *update[1:]], update)


def _one_step(writer: Writer, index: int, rank: int) -> Remark:
    old, delta, alpha, new = (column[index] for column in writer.record.updates[3:])
    step = f"{alpha:.4g}·{writer.term(delta)}"
    return _with_rule(
        writer, rank, "α·δ", writer.update(writer.updated(index), old, step, alpha * delta, new)
    )


def _traced(writer: Writer, index: int, spread: Spread) -> Iterator[Remark]:
    record, palette, control = writer.record, writer.palette, writer.settings.algorithm.control
    states, actions = spread.traces.nonzero()
    traces = spread.traces[states, actions]
    what = count(len(traces), "pair" if control else "state")
    if record.traces_cut:
        ahead = record.world.actions[record.pending.next_action[index]]
        cut = f"A′ = {ahead} is not greedy: the traces of {what} are cut after this update"
        yield Remark(ESSENTIAL, [(cut, palette.bad)])
    else:
        rule = f"{update_rule(writer.settings)}, for the {what} with a trace"
        yield Remark(USEFUL, [(rule, palette.dim)])
    visited = states == record.pending.state[index]
    visited &= (actions == record.pending.action[index]) | (not control)
    delta = writer.term(record.updates.delta[index])
    for place, at in enumerate(np.lexsort((-traces, ~visited))):
        entry = states[at], actions[at]
        change, new = spread.change[entry], record.after[entry]
        # The second of two updates in one step did not start from `before`.
        old = new - change if index else record.before[entry]
        step = f"{spread.alphas[entry]:.4g}·{delta}·{traces[at]:.4g}"
        update = writer.update(writer.name(*entry), old, step, change, new)
        yield _with_rule(writer, EXTRA if place else ESSENTIAL, "α·δ·e", update)


def online_remarks(writer: Writer) -> Iterator[Remark]:
    """A driven step's update waits for the next A′, so one step can bring two."""
    record, last = writer.record, len(writer.record.updates.cell) - 1
    if len(record.pending.state) > 1:
        action = record.world.actions[record.action]
        late = f"The step before waited for its A′, {action}, and is updated now."
        yield Remark(ESSENTIAL, [(late, writer.palette.dim)])
    elif writer.settings.algorithm.control and not record.terminated:
        yield Remark(USEFUL, _looked_at(writer))
    if last:
        yield _delta(writer, 0, EXTRA)
        if record.spread is None:
            yield _one_step(writer, 0, EXTRA)
    yield _delta(writer, last, ESSENTIAL)
    if record.spread is None:
        yield _one_step(writer, last, ESSENTIAL)
    else:
        yield from _traced(writer, last, record.spread)
