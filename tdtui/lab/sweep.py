"""What a sweep asks for, and how it divides into batches of lanes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import ceil, prod
from typing import Literal

from tdtui.base.checks import InputError
from tdtui.learning.lanes import Lanes
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Given, Settings, check_applies, check_fits, defaults
from tdtui.worlds.world import World

SWEPT = ("algo", "alpha", "gamma", "n", "lambda", "epsilon")
MAX_SETTINGS = 10_000
MAX_CURVE_POINTS = 5_000_000
"""Settings × episodes."""
MAX_EPISODES = 200_000_000
"""Settings × runs × episodes."""
PACE_STEPS = 100
BATCH_CELLS = 1_000_000
BATCH_LANES = 1000


@dataclass(frozen=True, eq=False)
class Batch:
    """Lanes that step together. Table k of lane l belongs to row `rows[k][l]` of the sweep."""

    lanes: Lanes
    rows: list[list[int]]


@dataclass(frozen=True, eq=False)
class Sweep:
    world: World
    settings: tuple[Settings, ...]
    runs: int
    episodes: int
    measure: Literal["score", "pace", "values"] = "score"
    """What is averaged: each episode's RMS error or return; the episodes ended after each
    `PACE_STEPS` steps, `episodes` times over; or every state's value at the end."""
    keeps_paths: bool = False

    def __post_init__(self) -> None:
        count = len(self.settings)
        if len({settings.algorithm.control for settings in self.settings}) > 1:
            raise InputError(
                "prediction is measured by RMS error and control by return, so they cannot share "
                "a sweep; run one sweep for each"
            )
        size = self.size
        if (total := count * self.runs * self.episodes) > MAX_EPISODES:
            raise InputError(
                f"too large: {size} is {total:,} episodes, past the limit of {MAX_EPISODES:,}"
            )
        if count * self.episodes > MAX_CURVE_POINTS:
            raise InputError(
                f"too large: {size}; settings × episodes is limited to {MAX_CURVE_POINTS:,}"
            )

    @property
    def size(self) -> str:
        settings = f"{len(self.settings):,} setting{'s' * (len(self.settings) > 1)}"
        return f"{settings} × {self.runs:,} runs × {self.episodes:,} episodes"

    @property
    def control(self) -> bool:
        return self.settings[0].algorithm.control

    @property
    def score_name(self) -> str:
        return "return" if self.control else "RMS error"

    @property
    def columns(self) -> int:
        return len(self.world.scored) if self.measure == "values" else self.episodes

    @property
    def varied(self) -> list[str]:
        """The settings that tell its rows apart."""
        return [
            key
            for key in SWEPT
            if len({settings.value(key) for settings in self.settings if settings.applies(key)}) > 1
        ]

    def _families(self) -> list[tuple[tuple[Schedule, ...], list[list[int]]]]:
        """Rows that can step together: their α axis, and for each kind of lane its rows."""
        kinds: dict[Settings, list[int]] = {}
        for row, settings in enumerate(self.settings):
            shared = settings if self.control else replace(settings, alpha=Schedule(1))
            kinds.setdefault(shared, []).append(row)
        families: dict[tuple[str, tuple[Schedule, ...]], list[list[int]]] = {}
        for settings, rows in kinds.items():
            alphas = tuple(self.settings[row].alpha for row in rows) if len(rows) > 1 else ()
            families.setdefault((settings.algo, alphas), []).append(rows)
        return [(alphas, rows) for (_, alphas), rows in families.items()]

    def batches(self, runs: range, at_least: int = 1) -> Iterator[Batch]:
        """The work for some of the runs, in pieces of bounded memory."""
        families = self._families()
        cells = self.world.allowed.size if self.control else len(self.world.states)
        for alphas, kinds in families:
            total = len(kinds) * len(runs)
            widest = BATCH_CELLS // (max(cells, self.episodes) * max(len(alphas), 1))
            pieces = max(ceil(total / min(max(widest, 1), BATCH_LANES)), at_least // len(families))
            width = ceil(total / pieces)
            for start in range(0, total, width):
                places = range(start, min(start + width, total))
                members = sorted((at % len(kinds), runs[at // len(kinds)]) for at in places)
                each = [self.settings[kinds[kind][0]] for kind, _ in members]
                rows = [[kinds[kind][k] for kind, _ in members] for k in range(len(kinds[0]))]
                yield Batch(Lanes(each, [run for _, run in members], alphas), rows)


def split_list(value: object) -> list[object]:
    if isinstance(value, str):
        return [item for item in value.replace(";", ",").split(",") if item.strip()] or [value]
    return (list(value) if isinstance(value, Iterable) else []) or [value]


def expand(world: World, given: Given, base: Settings | None = None) -> tuple[Settings, ...]:
    """Every combination of the listed values. A setting applies to the algorithms that have it."""
    lists: Mapping[str, list[object]] = {k: split_list(v) for k, v in given.items() if k in SWEPT}
    base = (base or defaults(world)).changed({k: v for k, v in given.items() if k not in SWEPT})
    algorithms = [base.changed({"algo": algo}) for algo in lists.get("algo", [base.algo])]
    for key in given:
        check_applies(key, algorithms)
    expanded: list[Settings] = []
    for settings in algorithms:
        check_fits(world, settings)
        # α goes last, so that it varies fastest.
        keys = [key for key in (*SWEPT[2:], "alpha") if key in lists and settings.applies(key)]
        if (count := len(expanded) + prod(len(lists[key]) for key in keys)) > MAX_SETTINGS:
            raise InputError(f"too large: {count:,} settings, past the limit of {MAX_SETTINGS:,}")
        for values in product(*(lists[key] for key in keys)):
            expanded.append(settings.changed(dict(zip(keys, values, strict=True))))
    return tuple(dict.fromkeys(expanded))
