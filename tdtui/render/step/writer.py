"""The rules in symbols, and the names and numbers that their arithmetic is written with."""

import numpy as np

from tdtui.learning.records import StepRecord
from tdtui.learning.settings import Settings
from tdtui.render.canvas import Span
from tdtui.render.numbers import decimals_to_show, exact, signed, term, value
from tdtui.render.palette import Palette

_ONWARD = {"value": "V(S′)", "sampled": "Q(S′,A′)", "max": "max Q(S′,·)", "expected": "E[Q(S′,·)]"}


def _entry(settings: Settings) -> str:
    return "Q(S,A)" if settings.algorithm.control else "V(S)"


def target_rule(settings: Settings) -> str:
    algorithm = settings.algorithm
    if algorithm.credit == "n-step":
        return f"G = R₁ + γ·R₂ + … + γⁿ·{'Q(Sₙ,Aₙ)' if algorithm.control else 'V(Sₙ)'}"
    if algorithm.credit != "episode":
        return f"δ = R + γ·{_ONWARD[algorithm.target]} − {_entry(settings)}"
    return "G = R + γ·((1−λ)·V(S′) + λ·G′)" if settings.applies("lambda") else "G = R₁ + γ·R₂ + …"


def update_rule(settings: Settings) -> str:
    entry, credit = _entry(settings), settings.algorithm.credit
    if credit == "traces":
        every = entry.capitalize()
        return f"{every} ← {every} + α·δ·e{every[1:]}"
    return f"{entry} ← {entry} + α·" + ("δ" if credit == "one-step" else f"(G − {entry})")


class Writer:
    def __init__(self, record: StepRecord, palette: Palette) -> None:
        self.record, self.settings, self.palette = record, record.settings, palette
        self.gamma = exact(record.settings.gamma)
        largest = np.abs(record.updates.alpha * record.updates.delta).max(initial=0)
        self._decimals = decimals_to_show(largest)

    def value(self, x: float) -> str:
        return value(x, self._decimals)

    def term(self, x: float) -> str:
        return term(self.value(x))

    def onward(self, index: int) -> str:
        """The estimate after transition `index`, as its update read it."""
        terminated = self.record.pending.onward[index] == self.record.world.end
        return "0" if terminated else self.term(self.record.updates.onward[index])

    def name(self, state: int, action: int) -> str:
        world = self.record.world
        if self.settings.algorithm.control:
            return f"Q({world.states[state]},{world.actions[action]})"
        return f"V({world.states[state]})"

    def updated(self, index: int) -> str:
        return self.name(self.record.pending.state[index], self.record.pending.action[index])

    def update(self, name: str, old: float, step: str, change: float, new: float) -> list[Span]:
        """`V(E) ← 0.500 + step = 0.550`, or what is held if the table stays fixed for now."""
        palette, summed = self.palette, self.settings.summed
        return [
            (f"{name} holds " if summed else f"{name} ← ", palette.text.strong),
            (f"{step} = " if summed else f"{self.value(old)} + {step} = ", palette.text),
            (signed(change) if summed else self.value(new), palette.accent),
        ]
