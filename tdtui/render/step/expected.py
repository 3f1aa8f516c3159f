"""The arithmetic of an expected backup: every outcome of every action, and how the sweep stands."""

from collections.abc import Iterator

from tdtui.base.names import count
from tdtui.learning.making import walled_in
from tdtui.learning.records import StepRecord, Update
from tdtui.learning.targets import Estimate, Target
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.names import action_label, state_name
from tdtui.render.drawing.numbers import exact, term, value
from tdtui.render.drawing.palette import Palette
from tdtui.render.step.remarks import ESSENTIAL, USEFUL, Remark, remark
from tdtui.render.step.writer import Writer
lazy from tdtui.theory.convergence import Split, unsuited


def backup_line(record: StepRecord, palette: Palette) -> Line:
    """In place of a transition."""
    world, algorithm = record.world, record.settings.algorithm
    if (update := record.shown_update) is None:
        return [("The next backup is not made yet", palette.text)]
    how = "max over a of " if algorithm.off_policy else "Σ π(a|S) · " if world.has_actions else ""
    return [
        (f"○ {state_name(world, update.entry.state)}", palette.state.strong),
        (f" was {Writer(record, palette).value(update.old)}", palette.text),
        (f"  V(S) ← {how}Σ p·[r + γ·V(s′)]", palette.dim),
    ]


def _outcomes(writer: Writer, branch: Estimate, chances: list[str], plus: str) -> Line:
    """Σ p·(r + γ·V). A chance that all share is written once, and a chance of 1 not at all."""
    palette, end = writer.palette, writer.record.world.end
    is_shared = len(set(chances)) == 1
    line: Line = []
    for chance, read in zip(chances, branch.reads, strict=True):
        onward = [
            (writer.reward(read.reward), palette.reward),
            (f"{plus}{writer.settings.gamma:.12g}·", palette.text),
            ("0" if read.entry.state == end else writer.term(read.value), palette.next_state),
        ]
        if len(chances) == 1:
            return onward
        opening = (plus if line else "") + ("" if is_shared else chance) + "("
        line += [(opening, palette.text), *onward, (")", palette.text)]
    return [(f"{chances[0]}(", palette.text), *line, (")", palette.text)] if is_shared else line


def _branch(writer: Writer, target: Target, branch: Estimate, width: int, size: float) -> Remark:
    """`size` bounds what its chances are multiplied by."""
    world, palette, ruler = writer.record.world, writer.palette, writer.ruler
    is_best = target.takes_max and branch.value == target.value
    ink = palette.accent if is_best else palette.text
    label = ruler.padded(action_label(world, branch.action), width) + " " if width else ""
    result = (" = ", palette.text), (writer.value(branch.value), ink)
    places = ", ".join(state_name(world, read.entry.state) for read in branch.reads)
    chances = [f"{writer.factor(read.share, size)}·" for read in branch.reads]
    in_full, tight = (_outcomes(writer, branch, chances, plus) for plus in (" + ", "+"))
    return Remark(
        ESSENTIAL,
        [[(label, ink), *in_full, *result, (f"  s′ {places}", palette.dim)]],
        [(label, ink), *tight, *result],
        wraps=False,
    )


def _combined(writer: Writer, target: Target) -> str:
    """The actions' values, made into one."""
    values = [writer.value(branch.value) for branch in target.branches]
    if len(values) == 1:
        return ""
    if target.takes_max:
        return f"max({', '.join(values)})"
    size = len(values) * max(abs(branch.value) for branch in target.branches)
    shares = [writer.factor(branch.pi, size) for branch in target.branches]
    if len(set(shares)) == 1:
        return f"{shares[0]}·({' + '.join([values[0], *map(term, values[1:])])})"
    return " + ".join(f"{share}·{term(each)}" for share, each in zip(shares, values, strict=True))


def _result(writer: Writer, update: Update) -> Remark:
    palette, combined = writer.palette, _combined(writer, update.target)
    name = writer.name(update.entry), palette.state
    becomes = " will be " if writer.settings.summed else " ← ", palette.text
    new = [(writer.value(update.target.value), palette.state.strong)]
    if writer.value(update.target.value) != writer.value(update.old):
        new.append((" ▲" if update.delta > 0 else " ▼", palette.of_sign(update.delta)))
    sums = [(f"{combined} = ", palette.text)] if combined else []
    return Remark(ESSENTIAL, [[name, becomes, *sums, *new]], [name, becomes, *new])


def _verdict(record: StepRecord) -> tuple[str, bool]:
    """At a sweep's end: how it stands, and whether that is news."""
    now, world, settings = record.now, record.world, record.settings
    change = f"Δ {value(now.largest_change)}"
    if not now.settled:
        trapped = settings.gamma == 1 and not world.leads_to_end[world.scored].all()
        doubt = " With no way to an end, V may never settle at γ 1." if trapped else ""
        return f"The sweep's largest change, {change}, is not yet below θ.{doubt}", False
    settled = f"{change} < θ {exact(settings.theta)}: V has settled."
    if walled_in(world, settings.gamma).any():
        settled = f"{change} < θ: V has settled, but for walled-in states."
    if not settings.algorithm.improves:
        return settled, True
    if now.stable:
        return f"{settled} π is greedy already, so it is stable.", True
    return f"{settled} π turns greedy, which changes {count(now.switched, 'state')}.", True


def expected_remarks(writer: Writer) -> Iterator[Remark]:
    """The result and the verdict come first, since a short panel keeps the first lines."""
    record, palette, update = writer.record, writer.palette, writer.record.shown_update
    assert update is not None
    yield _result(writer, update)
    if record.now.over:
        verdict, is_news = _verdict(record)
        yield remark(
            ESSENTIAL if is_news else USEFUL, (verdict, palette.good if is_news else palette.dim)
        )
    target = update.target
    width = max(writer.ruler.measure(action_label(record.world, b.action)) for b in target.branches)
    size = max(sum(abs(r.reward) + abs(r.value) for r in each.reads) for each in target.branches)
    yield from (_branch(writer, target, branch, width, size) for branch in target.branches)


def sampling_remarks(record: StepRecord, palette: Palette) -> list[Remark]:
    """For TD(0) beside dynamic programming: what an expected backup of the same state would give."""
    if record.transition is None or not len(record.updates) or unsuited(record.settings):
        return []
    writer, update, split = Writer(record, palette), record.updates[0], Split.of(record)
    return [
        remark(
            ESSENTIAL,
            ("Its sampled target is ", palette.dim),
            (writer.value(update.target.value), palette.text),
            ("; the expected one, from the same V, is ", palette.dim),
            (writer.value(update.old + split.expected), palette.text),
        )
    ]
