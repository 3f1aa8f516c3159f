"""The arithmetic of rules that wait: each update with its return, term by term."""

from collections.abc import Iterator

from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Remark
from tdtui.render.step.writer import Writer


def return_remarks(writer: Writer) -> Iterator[Remark]:
    settings, palette, algorithm = writer.settings, writer.palette, writer.settings.algorithm
    rule = f"{algorithm.update_formula}, {algorithm.target_formula}"
    if settings.applies("visits") and settings.visits == "first":
        rule += ", first visits"
    yield Remark(USEFUL, [(rule, palette.dim)])
    for place, update in enumerate(writer.record.updates):
        step = f"{update.alpha:.4g}·(G − {writer.term(update.old)})"
        line = [*writer.update(update, step), ("  G = ", palette.dim)]
        # With λ, every factor is written out, to match the formula above.
        terms = writer.target(update.target, in_full=settings.applies("lambda"))
        total = writer.value(update.target.value)
        yield Remark(
            EXTRA if place else ESSENTIAL,
            [*line, (f"{terms} = {total}", palette.text)],
            [*line, (total, palette.text)],
        )
