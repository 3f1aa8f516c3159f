"""What a sweep asks for, and how it divides into shares of work."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product, zip_longest
from math import ceil, prod
from typing import Literal

from tdtui.base.checks import InputError
from tdtui.base.names import count
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import (
    Given,
    Settings,
    check_applies,
    check_averages,
    check_fits,
    defaults,
)
from tdtui.worlds.world import World

SWEPT = ("algo", "alpha", "gamma", "n", "lambda", "epsilon", "planning", "theta")
MAX_SETTINGS = 10_000
MAX_CURVE_POINTS = 5_000_000
"""Settings × episodes."""
MAX_EPISODES = 200_000_000
"""Settings × runs × episodes."""
PACE_STEPS = 100
SHARE_SCORES = 250_000
"""Settings × runs × episodes: what one share holds in memory."""
SHARE_SETTINGS, SHARE_RUNS = 128, 500
Measure = Literal["score", "steps", "pace", "values"]
"""What is averaged: each episode's RMS error or return; its length; the episodes ended after each
`PACE_STEPS` steps, `episodes` times over; or every state's value at the end."""


@dataclass(frozen=True)
class Share:
    """Some runs of some rows of a sweep, whose settings differ only in α, λ and n."""

    rows: tuple[int, ...]
    runs: range
    copies: int = 1
    """The runs that each stands for. In dynamic programming all are the same."""


@dataclass(frozen=True, eq=False)
class Sweep:
    world: World
    settings: tuple[Settings, ...]
    runs: int
    episodes: int
    measure: Measure = "score"
    keeps_paths: bool = False

    def __post_init__(self) -> None:
        number = len(self.settings)
        if len({settings.algorithm.control for settings in self.settings}) > 1:
            raise InputError(
                "a learner of V is measured by RMS error and a learner of Q by return, so they "
                "cannot share a sweep; run one sweep for each"
            )
        if self.measure == "steps" and not self.control:
            raise InputError("steps measure a control method, and these learn V; leave that out")
        size = self.size
        if (total := number * self.runs * self.episodes) > MAX_EPISODES:
            raise InputError(
                f"too large: {size} is {total:,} episodes, past the limit of {MAX_EPISODES:,}"
            )
        if number * self.episodes > MAX_CURVE_POINTS:
            raise InputError(
                f"too large: {size}; settings × episodes is limited to {MAX_CURVE_POINTS:,}"
            )

    @property
    def size(self) -> str:
        settings = count(len(self.settings), "setting")
        return f"{settings} × {self.runs:,} runs × {self.episodes:,} episodes"

    @property
    def control(self) -> bool:
        return self.settings[0].algorithm.control

    @property
    def score_name(self) -> str:
        if self.measure == "steps":
            return "steps"
        return "return" if self.control else "RMS error"

    @property
    def columns(self) -> int:
        return len(self.world.scored) if self.measure == "values" else self.episodes

    @cached_property
    def varied(self) -> list[str]:
        """The settings that tell its rows apart."""
        return [
            key
            for key in SWEPT
            if len({settings.value(key) for settings in self.settings if settings.applies(key)}) > 1
        ]

    @property
    def reads_learners(self) -> bool:
        """Tables, paths and paces are read from a learner once it has finished, so it plays alone."""
        return self.measure in ("pace", "values") or self.keeps_paths

    def _groups(self) -> list[tuple[int, ...]]:
        families: dict[Settings, list[int]] = {}
        for row, settings in enumerate(self.settings):
            families.setdefault(replace(settings, alpha=Schedule(1), lam=0, n=1), []).append(row)
        # With few runs, it is the settings that give every core something to do.
        widest = min(
            SHARE_SETTINGS, SHARE_SCORES // self.columns, ceil(len(self.settings) * self.runs / 32)
        )
        width = 1 if self.reads_learners else max(widest, 1)
        parts = []
        for rows in families.values():
            number = ceil(len(rows) / width)
            parts.append([tuple(rows[part::number]) for part in range(number)])
        # Families take turns, so that two algorithms are compiled at the same time.
        return [rows for turn in zip_longest(*parts) for rows in turn if rows]

    def shares(self, most_runs: int | None = None) -> Iterator[Share]:
        """All the work, in pieces of bounded memory, with the first runs first."""
        groups = self._groups()
        fitting = SHARE_SCORES // (self.columns * max(map(len, groups)))
        runs = max(
            min(
                fitting, most_runs or SHARE_RUNS, ceil(self.runs * len(groups) / 12), self.runs // 4
            ),
            1,
        )
        for first in range(0, self.runs, runs):
            for rows in groups:
                if not self.settings[rows[0]].algorithm.sweeps:
                    yield Share(rows, range(first, min(first + runs, self.runs)))
                elif first == 0:
                    yield Share(rows, range(1), copies=self.runs)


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
        if (number := len(expanded) + prod(len(lists[key]) for key in keys)) > MAX_SETTINGS:
            raise InputError(f"too large: {number:,} settings, past the limit of {MAX_SETTINGS:,}")
        for values in product(*(lists[key] for key in keys)):
            expanded.append(settings.changed(dict(zip(keys, values, strict=True))))
            check_averages(given, expanded[-1])
    return tuple(dict.fromkeys(expanded))
