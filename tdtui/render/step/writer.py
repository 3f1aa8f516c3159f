"""The names and numbers that a step's arithmetic is written with."""

from tdtui.learning.records import StepRecord, Update
from tdtui.learning.settings import Settings
from tdtui.learning.targets import Entry, Target, Term
from tdtui.render.drawing.canvas import Canvas, Line, Span
from tdtui.render.drawing.names import action_name, state_name
from tdtui.render.drawing.numbers import term
from tdtui.render.drawing.palette import Palette
from tdtui.render.step.digits import Digits
from tdtui.worlds.world import World

_TERMS_SHOWN = 6


def entry_name(world: World, settings: Settings, entry: Entry) -> str:
    algorithm = settings.algorithm
    action = f",{action_name(world, entry.action)}" if algorithm.control else ""
    return f"{algorithm.table_names[entry.table]}({state_name(world, entry.state)}{action})"


class Writer:
    def __init__(self, record: StepRecord, palette: Palette) -> None:
        self.record, self.settings, self.palette = record, record.settings, palette
        self.ruler = Canvas(0, 0, palette)
        self.digits = Digits.for_updates(record.updates.changes, not self.settings.algorithm.sweeps)
        self.value, self.factor = self.digits.value, self.digits.factor

    def term(self, x: float, times: float = 1) -> str:
        return term(self.value(x, times))

    def signed(self, x: float) -> str:
        return f"+{self.value(x)}" if x > 0 else self.value(x)

    def reward(self, x: float) -> str:
        return self.factor(x, of=10)

    def name(self, entry: Entry) -> str:
        return entry_name(self.record.world, self.settings, entry)

    def is_terminal(self, part: Term) -> bool:
        return bool(part.reads) and all(r.entry.state == self.record.world.end for r in part.reads)

    def onward(self, target: Target) -> str:
        """All that follows the rewards, as one factor."""
        texts = ["0" if self.is_terminal(part) else self.term(part.value) for part in target.onward]
        if [part.weight for part in target.onward] == [1]:
            return texts[0]
        weighted = (
            f"{self.factor(part.weight, part.value)}·{text}"
            for part, text in zip(target.onward, texts, strict=True)
        )
        return f"({' + '.join(weighted)})"

    def target(self, target: Target, in_full: bool = True) -> Line:
        """Term by term. Unless `in_full`, it leaves out a γ of 1 and a terminal state's 0."""
        palette, length = self.palette, len(target.rewards)
        gamma = f"{target.gamma:.12g}"

        def discounted(power: int, number: Span) -> Line:
            if power == 0:
                return [number]
            factor = f"{gamma}^{power}·" if power > 1 else f"{gamma}·"
            if target.gamma == 1 and not in_full:
                factor = ""
            return [(f" + {factor}", palette.text), (term(number[0]), number[1])]

        line: Line = []
        for power in range(length) if length <= _TERMS_SHOWN else (0, 1, length - 1):
            if length > _TERMS_SHOWN and power > 1:
                line.append((f" + …{length - 3:,} more…", palette.dim))
            line += discounted(power, (self.reward(target.rewards[power]), palette.reward))
        if in_full or not all(map(self.is_terminal, target.onward)):
            line += discounted(length, (self.onward(target), palette.next_state))
        return line

    def result(self, update: Update) -> Line:
        """The new value and which way it went, or what is held if the table stays fixed for now."""
        palette = self.palette
        if self.settings.summed:
            return [(" = ", palette.text), (self.signed(update.change), palette.state.strong)]
        line = [(" = ", palette.text), (self.value(update.new), palette.state.strong)]
        if self.value(update.new) == self.value(update.old):
            return line
        return [*line, (" ▲" if update.change > 0 else " ▼", palette.of_sign(update.change))]
