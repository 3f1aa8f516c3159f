"""The arithmetic of rules that wait: each update with its return, term by term."""

from collections.abc import Iterator

import numpy as np

from tdtui.render.numbers import exact, term
from tdtui.render.step.remarks import ESSENTIAL, EXTRA, USEFUL, Remark
from tdtui.render.step.writer import Writer, target_rule, update_rule

_TERMS_SHOWN = 6


def _lambda_terms(writer: Writer, index: int) -> str:
    record, lam = writer.record, writer.settings.lam
    rest = writer.onward(index)
    if not record.pending.over[index]:
        later = writer.term(record.updates.target[index + 1])
        rest = f"({exact(1 - lam)}·{rest} + {exact(lam)}·{later})"
    return f"{exact(record.pending.reward[index])} + {writer.gamma}·{rest}"


def _reward_terms(writer: Writer, index: int) -> str:
    record, settings = writer.record, writer.settings
    rewards, bootstrap = record.pending.reward[index:], record.updates.onward[-1]
    if settings.algorithm.credit == "n-step":
        rewards, bootstrap = rewards[: settings.n], record.updates.onward[index]

    def discounted(power: int, text: str) -> str:
        if power == 0:
            return text
        factor = writer.gamma + f"^{power}" * (power > 1)
        return term(text) if settings.gamma == 1 else f"{factor}·{term(text)}"

    length = len(rewards)
    shown = range(length) if length <= _TERMS_SHOWN else (0, 1, length - 1)
    terms = [discounted(power, exact(rewards[power])) for power in shown]
    if length > _TERMS_SHOWN:
        terms.insert(2, f"…{length - 3:,} more…")
    if record.pending.onward[index + length - 1] != record.world.end:
        terms.append(discounted(length, writer.value(bootstrap)))
    return " + ".join(terms)


def return_remarks(writer: Writer) -> Iterator[Remark]:
    updates, settings, palette = writer.record.updates, writer.settings, writer.palette
    made = np.flatnonzero(updates.alpha)
    rule = f"{update_rule(settings)}, {target_rule(settings)}"
    yield Remark(
        USEFUL, [(rule + ", first visits" * (len(made) < len(updates.alpha)), palette.dim)]
    )
    terms = _lambda_terms if settings.applies("lambda") else _reward_terms
    for place, index in enumerate(made.tolist()):
        target, old, delta, alpha, new = (column[index] for column in updates[2:])
        step = f"{alpha:.4g}·(G − {writer.term(old)})"
        line = [
            *writer.update(writer.updated(index), old, step, alpha * delta, new),
            ("  G = ", palette.dim),
        ]
        whole = f"{terms(writer, index)} = {writer.value(target)}"
        yield Remark(
            EXTRA if place else ESSENTIAL,
            [*line, (whole, palette.text)],
            [*line, (writer.value(target), palette.text)],
        )
