"""The arithmetic of rules that wait: each update with its return, term by term."""

from collections.abc import Iterator

from tdtui.learning.records import Update
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import state_name
from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Remark, remark
from tdtui.render.step.symbols import in_colour
from tdtui.render.step.writer import Writer


def _return(writer: Writer, update: Update) -> Line:
    # With λ, every factor is written out, to match the formula.
    terms = writer.target(update.target, in_full=writer.settings.applies("lambda"))
    total = writer.value(update.target.value)
    ink = writer.palette.text
    return [("G = ", ink), *terms, (" = ", ink), (total, ink.strong)]


def _moved(writer: Writer, update: Update) -> Line:
    palette, alpha = writer.palette, writer.factor(update.alpha, update.delta)
    line = [(writer.name(update.entry), palette.state)]
    if writer.settings.summed:
        line.append((" holds ", palette.text))
    else:
        old = (writer.value(update.old), palette.state)
        line += [(" ← ", palette.text), old, (" + ", palette.text)]
    return [
        *line,
        (f"{alpha}·({writer.value(update.target.value)} − ", palette.text),
        (writer.term(update.old), palette.state),
        (")", palette.text),
        *writer.result(update),
    ]


def _whose(writer: Writer, update: Update) -> Line:
    ago, palette = writer.record.step - update.step + 1, writer.palette
    state = state_name(writer.record.world, update.entry.state)
    when = f", which it left {ago:,} steps ago" if ago > 1 else ""
    return [("   for ", palette.dim), (state, palette.state), (when, palette.dim)]


def _later_visits(writer: Writer, update: Update) -> Line:
    """The world shows where the last of them leaves the entry, and not where this one does."""
    palette, entry = writer.palette, update.entry
    final = float(writer.record.after[entry.state, entry.action])
    if writer.settings.summed or entry.table or final == update.new:
        return []
    return [("  after later visits: ", palette.dim), (writer.value(final), palette.state.strong)]


def return_remarks(writer: Writer) -> Iterator[Remark]:
    settings, palette, algorithm = writer.settings, writer.palette, writer.settings.algorithm
    first_visits = settings.applies("visits") and settings.visits == "first"
    for place, update in enumerate(writer.record.updates):
        moved = _moved(writer, update)
        if place:
            yield Remark(EXTRA, [[*moved, ("   ", palette.text), *_return(writer, update)]], moved)
            continue
        yield remark(USEFUL, *in_colour(algorithm.target_formula, palette), *_whose(writer, update))
        yield remark(ESSENTIAL, *_return(writer, update))
        which = ", for first visits" if first_visits else ""
        yield remark(USEFUL, *in_colour(algorithm.update_formula + which, palette))
        yield remark(ESSENTIAL, *moved, *_later_visits(writer, update))
