"""An algorithm is one record. The screen, `explain`, the lab and `--help` all follow from it."""

import dis
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from tdtui.learning.pseudocode import CodeLine
from tdtui.learning.targets import Inputs, Target, one_step_target

Waits = Literal["", "for n rewards", "for the end"]
Family = Literal["", "Dynamic programming", "Planning", "Refinements of TD"]
OWN_SETTINGS = "lambda", "n", "trace", "visits", "planning", "theta"
_TIMING = {
    "": "Each update is made at once, and later targets see it.",
    "for n rewards": "An update is made n steps late; those owed at an episode's end are made then, in time order.",
    "for the end": "All targets are computed at the episode's end from the table as it stands, "
    "then applied in time order.",
}
_TRACES = (
    "Traces decay by γλ, the current entry's is {}, then every entry moves by α·δ·e. "
    "They are cleared between episodes."
)
_DUTCH = (
    "Traces decay by γλ, the current state's becomes (1 - α)·e + 1, then every state moves by "
    "α·(δ + ΔV)·e, and the current one by -α·ΔV as well. They are cleared between episodes."
)


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    about: str
    rule: Callable[..., None]
    """A `Rule` or, if it sweeps, a `Backup`."""
    control: bool
    """Whether it learns Q and acts on it, rather than learning V for a fixed policy."""

    target: str
    """In symbols, such as `R + γ·V(S′)`."""
    family: Family = ""
    """The lecture's own have none, and are listed as prediction or control."""
    terms: Callable[[Inputs], Target] = one_step_target
    """Lays out the numbers that the rule read, as the terms of that formula."""
    pseudocode: tuple[CodeLine, ...] = ()
    """How it learns from a step, if there is more to that than its two formulas."""
    backup: str = ""
    """Its backup diagram from the root down, in the words state, action, max, mean, outcomes,
    … and end."""
    bootstraps_from: str = ""
    """In words; empty if its targets use an estimate only where an episode is cut off."""
    conventions: tuple[str, ...] = ()
    """Beside its `timing`, any choices that decide a student's numbers."""

    own_settings: tuple[str, ...] = ()
    """Of `OWN_SETTINGS`."""
    tables: tuple[str, ...] = ()
    """Their names, if it has several. They are numbered from 1, and it acts on their mean."""
    draws: int | Literal["planning"] = 0
    """How many random words its rule takes for each transition: so many, or one for each plan."""
    sweeps: bool = False
    """Whether it is dynamic programming: it knows the world's table, and samples nothing."""
    improves: bool = False
    """For one that sweeps: whether it makes its policy greedy whenever V has settled."""
    dutch: bool = False
    """Whether it has Dutch traces, whose updates have a term ΔV."""
    never_summed: str = ""
    """Why its changes cannot be held until the episode ends, if they cannot."""
    waits: Waits = ""
    chooses_ahead: bool = False
    """Whether A′ is chosen before the update, and then taken."""
    follows: Literal["the action taken", "the ε-greedy policy", "the greedy policy"] = (
        "the action taken"
    )
    """Whose value its targets estimate. That decides the exact values that it is heading for."""

    rivals: tuple[Mapping[str, object], ...] = ()
    """The changes that it is most instructive to compare with. The first that fits is taken."""
    views: tuple[str, ...] = ()
    """The theory views that hold for it: `convergence`, `contraction`, `two-views`."""

    @property
    def group(self) -> str:
        """Its heading in lists."""
        return self.family or ("Control" if self.control else "Prediction")

    @property
    def traced(self) -> bool:
        return self.dutch or "trace" in self.own_settings

    @property
    def plans(self) -> bool:
        """Whether it learns a model, and makes more updates from that."""
        return "planning" in self.own_settings

    @property
    def queues(self) -> bool:
        return self.plans and "theta" in self.own_settings

    @property
    def is_basic(self) -> bool:
        """Whether each transition gives one table one target, and entries move by α·δ or α·δ·e."""
        return not (self.tables or self.draws or self.plans or self.dutch or self.sweeps)

    @property
    def off_policy(self) -> bool:
        return self.follows == "the greedy policy"

    @property
    def finds_policy(self) -> bool:
        """Whether it looks for the best actions, and does not just evaluate a fixed policy."""
        return self.control or self.off_policy or self.improves

    @property
    def target_uses_epsilon(self) -> bool:
        return self.follows == "the ε-greedy policy"

    @property
    def target_is_linear(self) -> bool:
        """In the table's entries: it takes no max."""
        return self.follows == "the action taken"

    @property
    def target_needs_next_action(self) -> bool:
        return self.chooses_ahead and self.follows == "the action taken"

    @property
    def waits_for_the_end(self) -> bool:
        return self.waits == "for the end"

    def timing(self, replacing: bool) -> str:
        if self.dutch:
            return _DUTCH
        if self.traced:
            return _TRACES.format("set to 1" if replacing else "raised by 1")
        return _TIMING[self.waits]

    @property
    def unit(self) -> str:
        """What its runs are counted in."""
        return "sweep" if self.sweeps else "episode"

    @property
    def table_names(self) -> tuple[str, ...]:
        """By number."""
        return "Q" if self.control else "V", *self.tables

    @property
    def entry(self) -> str:
        table = self.table_names[0] + ("ᵢ" if self.tables else "")
        return f"{table}(S,A)" if self.control else f"{table}(S)"

    @property
    def target_formula(self) -> str:
        return (
            f"G = {self.target}"
            if self.waits or self.sweeps
            else f"δ = {self.target} − {self.entry}"
        )

    @property
    def update_formula(self) -> str:
        entry = self.entry
        if self.sweeps:
            return f"{entry} ← G"
        if self.dutch:
            return "V(s) ← V(s) + α·(δ + ΔV)·e(s), less α·ΔV for S"
        if self.traced:
            every = entry.capitalize()
            return f"{every} ← {every} + α·δ·e{every[1:]}"
        return f"{entry} ← {entry} + α·" + (f"(G − {entry})" if self.waits else "δ")

    @property
    def learning_lines(self) -> tuple[CodeLine, ...]:
        return self.pseudocode or (
            CodeLine("target", self.target_formula.replace("=", "←", 1), ("target =",)),
            CodeLine("update", self.update_formula, ("update(",)),
        )


ALGORITHMS: dict[str, Algorithm] = {}
"""Filled by `algorithms.py`, which is the place to import it from."""


def register(algorithm: Algorithm) -> None:
    """Refuses a record that leaves out something which its rule needs."""
    code, waits = algorithm.rule.__code__, get_args(Waits)
    if algorithm.waits not in waits or ("remember" in code.co_names and not algorithm.waits):
        raise ValueError(f"{algorithm.name} needs waits={waits[1]!r} or waits={waits[2]!r}")
    if algorithm.control and not algorithm.chooses_ahead:
        used = (
            str(each.argrepr).split(", ")
            for each in dis.get_instructions(code)
            if "LOAD" in each.opname
        )
        if any(code.co_varnames[5] in names for names in used):
            raise ValueError(f"{algorithm.name} uses A′, and so needs chooses_ahead=True")
    ALGORITHMS[algorithm.name] = algorithm
