"""The names and numbers that a step's arithmetic is written with."""

import numpy as np

from tdtui.learning.records import StepRecord, Update
from tdtui.learning.targets import Entry, Target, Term
from tdtui.render.canvas import Span
from tdtui.render.numbers import decimals_to_show, exact, signed, term, value
from tdtui.render.palette import Palette

_TERMS_SHOWN = 6


class Writer:
    def __init__(self, record: StepRecord, palette: Palette) -> None:
        self.record, self.settings, self.palette = record, record.settings, palette
        changes = record.updates.changes[record.updates.owners]
        self._decimals = decimals_to_show(
            np.abs(changes["alpha"] * changes["delta"]).max(initial=0)
        )

    def value(self, x: float) -> str:
        return value(x, self._decimals)

    def term(self, x: float) -> str:
        return term(self.value(x))

    def name(self, entry: Entry) -> str:
        world, algorithm = self.record.world, self.settings.algorithm
        action = f",{world.actions[entry.action]}" if algorithm.control else ""
        return f"{algorithm.table_names[entry.table]}({world.states[entry.state]}{action})"

    def is_terminal(self, part: Term) -> bool:
        return bool(part.reads) and all(r.entry.state == self.record.world.end for r in part.reads)

    def _onward(self, target: Target) -> str:
        """All that follows the rewards, as one factor."""
        texts = ["0" if self.is_terminal(part) else self.term(part.value) for part in target.onward]
        if [part.weight for part in target.onward] == [1]:
            return texts[0]
        weighted = (
            f"{exact(part.weight)}·{text}" for part, text in zip(target.onward, texts, strict=True)
        )
        return f"({' + '.join(weighted)})"

    def target(self, target: Target, in_full: bool = True) -> str:
        """Term by term. Unless `in_full`, it leaves out a γ of 1 and a terminal state's 0."""
        gamma, length = exact(target.gamma), len(target.rewards)

        def discounted(power: int, text: str) -> str:
            if power == 0:
                return text
            factor = f"{gamma}^{power}" if power > 1 else gamma
            return f"{factor}·{term(text)}" if in_full or target.gamma != 1 else term(text)

        shown = range(length) if length <= _TERMS_SHOWN else (0, 1, length - 1)
        terms = [discounted(power, exact(target.rewards[power])) for power in shown]
        if length > _TERMS_SHOWN:
            terms.insert(2, f"…{length - 3:,} more…")
        if in_full or not all(map(self.is_terminal, target.onward)):
            terms.append(discounted(length, self._onward(target)))
        return " + ".join(terms)

    def update(self, update: Update, step: str) -> list[Span]:
        """`V(E) ← 0.500 + step = 0.550`, or what is held if the table stays fixed for now."""
        palette, summed, name = self.palette, self.settings.summed, self.name(update.entry)
        return [
            (f"{name} holds " if summed else f"{name} ← ", palette.text.strong),
            (f"{step} = " if summed else f"{self.value(update.old)} + {step} = ", palette.text),
            (signed(update.change) if summed else self.value(update.new), palette.accent),
        ]
