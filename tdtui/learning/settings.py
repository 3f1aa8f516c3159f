"""What can be set: one table gives the options, the settings panel and the journal's fields."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tdtui.base.checks import (
    LARGEST_NUMBER,
    InputError,
    as_number,
    located,
    number,
    one_of,
    quoted,
    whole,
)
from tdtui.learning.algorithm import OWN_SETTINGS, Algorithm
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.initial import BY_NAME, Initial
from tdtui.learning.schedules import FORMS, Schedule, parse_schedule
from tdtui.worlds.world import World

Given = Mapping[str, object]
"""Settings as a user wrote them, by option name."""
MOST_PLANNED = 1000


@dataclass(frozen=True)
class Settings:
    algo: str = "q-learning"
    alpha: Schedule = Schedule(0.1)  # noqa: RUF009 (immutable)
    gamma: float = 1.0
    lam: float = 0.8
    n: int = 4
    epsilon: Schedule = Schedule(0.1)  # noqa: RUF009
    policy: str = "random"
    trace: str = "accumulating"
    visits: str = "every"
    init: float | Initial = 0.0
    summed: bool = False
    max_steps: int | None = None
    seed: int = 0
    planning: int = 5
    theta: float = 1e-4

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.algo]

    @property
    def can_diverge(self) -> bool:
        """Any other update only moves a value part of the way to its target."""
        return self.summed or self.algorithm.traced

    @property
    def draws(self) -> int:
        """The random words that the rule takes for each transition."""
        draws = self.algorithm.draws
        return self.planning if draws == "planning" else draws

    @property
    def planned(self) -> int:
        """The most planned updates that follow a real one."""
        return self.planning if self.algorithm.plans else 0

    @property
    def cut_off(self) -> int | None:
        """The most steps in an episode. Nothing cuts a sweep off."""
        return self.max_steps if self.applies("max-steps") else None

    def in_blocks(self, world: World) -> bool:
        """Whether no episode ever ends, so that blocks of steps count as episodes."""
        return world.continuing and self.max_steps is None and not self.algorithm.sweeps

    def unit(self, world: World) -> str:
        """What counts as an episode."""
        return "sweep" if self.algorithm.sweeps else "block" if self.in_blocks(world) else "episode"

    def applies(self, key: str) -> bool:
        algorithm = self.algorithm
        if key in OWN_SETTINGS:
            return key in algorithm.own_settings
        if key in ("alpha", "max-steps"):
            return not algorithm.sweeps
        if key == "epsilon":
            return algorithm.control or (self.policy == "optimal" and not algorithm.finds_policy)
        return key != "policy" or not (algorithm.control or algorithm.off_policy)

    def value(self, key: str) -> Any:
        return getattr(self, SETTINGS[key].field)

    def text(self, key: str) -> str:
        """A setting as the user would type it."""
        value = self.value(key)
        if value is None or isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    def plain(self, key: str) -> object:
        """A setting as a JSON value; null where the algorithm lacks it."""
        return self._as_json(key) if self.applies(key) else None

    def _as_json(self, key: str) -> object:
        value = self.value(key)
        if isinstance(value, Schedule):
            return str(value) if value.decays else value.scale
        if isinstance(value, Initial):
            return value.rest if value.name == BY_NAME else value.name
        return value

    def given(self) -> dict[str, object]:
        """Every setting that applies, in a form that `resolve` reads back."""
        return {key: self.plain(key) for key in SETTINGS if self.applies(key)}

    def complete(self) -> dict[str, object]:
        """Like `given`, with the settings that a change of algorithm would bring into play."""
        return {key: self._as_json(key) for key in SETTINGS}

    def changed(self, given: Given) -> Settings:
        changes = {}
        for key, value in given.items():
            setting = SETTINGS[one_of(key.replace("_", "-"), "setting", SETTINGS)]
            changes[setting.field] = setting.parse(value)
        return replace(self, **changes)


@dataclass(frozen=True)
class Setting:
    field: str
    symbol: str
    about: str
    parse: Callable[[object], Any]
    notches: str = ""
    """The values that the arrow keys step through."""
    live: bool = False
    """Whether it can change in mid-run."""
    forms: str = ""
    """What can be typed, where that is more than a number or a word."""


def _words(field: str, about: str, choices: str) -> Setting:
    return Setting(field, field, about, lambda v: one_of(v, field, choices.split()), choices)


def _switch(value: object) -> bool:
    return one_of(value, "summed", ("on", "off", "true", "false")) in ("on", "true")


def _max_steps(value: object) -> int | None:
    return None if str(value).lower() in ("off", "none") else whole(value, "max-steps", 1, 10**9)


def _theta(value: object) -> float:
    if (theta := as_number(str(value))) is None or not 0 < theta <= LARGEST_NUMBER:
        raise InputError(f"theta must be a number above 0, such as 0.001; not {quoted(value)}")
    return theta


SETTINGS = {
    "algo": Setting("algo", "algorithm", "The update rule",
                    lambda v: one_of(v, "algorithm", ALGORITHMS), " ".join(ALGORITHMS)),
    "alpha": Setting("alpha", "α", "How far a value moves toward its target",
                     lambda v: parse_schedule(v, "alpha", zero_allowed=False),
                     "1/n^2 1/n 1/n^0.7 0.001 0.01 0.02 0.05 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1",
                     live=True, forms=f"a number, {FORMS}"),
    "gamma": Setting("gamma", "γ", "What a reward one step later is worth",
                     lambda v: number(v, "gamma", 0, 1), "0 0.25 0.5 0.7 0.8 0.9 0.95 0.99 1",
                     live=True),
    "lambda": Setting("lam", "λ", "How far back credit goes: 0 is TD, 1 is MC",
                      lambda v: number(v, "lambda", 0, 1),
                      "0 0.2 0.4 0.5 0.6 0.7 0.8 0.9 0.95 0.99 1", live=True),
    "n": Setting("n", "n", "Rewards to wait for before bootstrapping",
                 lambda v: whole(v, "n", 1, 10**6), "1 2 3 4 8 16 32 64 128 256 512", live=True),
    "planning": Setting("planning", "planning", "Planned updates after each real one",
                        lambda v: whole(v, "planning", 0, MOST_PLANNED),
                        "0 1 2 5 10 20 50 100", live=True),
    "theta": Setting("theta", "θ", "A smaller change counts as none", _theta,
                     "1e-09 1e-06 0.0001 0.001 0.01 0.1 1", live=True),
    "epsilon": Setting("epsilon", "ε", "Chance of a random action",
                       lambda v: parse_schedule(v, "epsilon", zero_allowed=True),
                       "1/n 0 0.001 0.01 0.05 0.1 0.2 0.3 0.5 1", live=True,
                       forms=f"a number, {FORMS}"),
    "policy": _words("policy", "The policy whose value is learned", "random optimal map"),
    "trace": _words("trace", "A visit adds 1 to a trace, or sets it to 1", "accumulating replacing"),
    "visits": _words("visits", "Which visits in an episode are updated", "every first"),
    "init": Setting("init", "init", "What the entries start with",
                    lambda v: v if isinstance(v, Initial) else number(v, "init"),
                    "-100 -10 -1 0 0.5 1 10 100",
                    forms="a number, A=0.1,B:left=2, or a table in .npy, .csv, .json or .md"),
    "summed": Setting("summed", "summed", "Hold all changes until the episode ends",
                      _switch, "off on"),
    "max-steps": Setting("max_steps", "max-steps", "Cut an episode off after this many steps",
                         _max_steps, "off 10 20 50 100 200 500 1000 10000"),
    "seed": Setting("seed", "seed", "The same seed gives the same run",
                    lambda v: whole(v, "seed", 0, 2**53 - 1)),
}  # fmt: skip


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4)) % 9999 + 1


def defaults(world: World) -> Settings:
    settings = Settings(
        algo="q-learning" if world.has_actions else "td0",
        policy="random" if world.policy is None else "map",
        seed=fresh_seed(),
    )
    with located(f"the defaults of {world.name}"):
        return settings.changed(world.defaults)


def check_applies(key: str, candidates: list[Settings]) -> None:
    """Refuse a setting that would silently do nothing."""
    key = one_of(key.replace("_", "-"), "setting", SETTINGS)
    if not any(settings.applies(key) for settings in candidates):
        users = ", ".join(name for name in ALGORITHMS if Settings(algo=name).applies(key))
        if key == "epsilon":
            users += ", and prediction with policy optimal"
        names = " and ".join(dict.fromkeys(settings.algo for settings in candidates))
        if key in ("alpha", "max-steps"):
            users = "the methods that sample, and dynamic programming samples nothing"
        raise InputError(f"{key} is not a setting of {names}; it belongs to {users}")


def check_learns(init: Initial, settings: Settings) -> None:
    if init.actions and not settings.algorithm.control:
        raise InputError(
            f"the initial values {quoted(init)} are by action, and {settings.algo} learns V; "
            "choose a control method such as q-learning, or another init"
        )


def check_can_be_summed(algorithm: Algorithm, option: str) -> None:
    if algorithm.never_summed:
        raise InputError(
            f"{algorithm.name} cannot hold its changes back, since {algorithm.never_summed}; "
            f"leave {option} off"
        )


def check_samples(settings: Settings, lacking: str) -> None:
    """Refuse what needs transitions. `lacking` says what there is none of without them."""
    if settings.algorithm.sweeps:
        raise InputError(
            f"{settings.algo} works from the world's table and takes no transitions, so {lacking}"
        )


def check_fits(world: World, settings: Settings) -> None:
    algorithm = settings.algorithm
    if algorithm.finds_policy and not world.has_actions:
        others = ", ".join(name for name, other in ALGORITHMS.items() if not other.finds_policy)
        raise InputError(
            f"{algorithm.name} learns which action to take, but {world.name} has no actions; "
            f"choose from {others}, or a world with actions"
        )
    if settings.applies("policy") and settings.policy not in policies_of(world):
        lacks = "no policy of its own" if world.has_actions else "no actions"
        raise InputError(
            f"policy {settings.policy} cannot work: {world.name} has {lacks}; "
            f"choose from {', '.join(policies_of(world))}"
        )
    if algorithm.sweeps and settings.applies("epsilon") and settings.epsilon.decays:
        raise InputError(f"{algorithm.name} evaluates one fixed policy; choose a constant epsilon")
    if isinstance(init := settings.init, Initial):
        if init.states != world.states or init.actions not in ((), world.actions):
            raise InputError(f"the initial values {quoted(init)} belong to another world")
        check_learns(init, settings)
    if settings.summed:
        check_can_be_summed(algorithm, "summed")
    waits = algorithm.waits_for_the_end or settings.summed
    if waits and settings.in_blocks(world):
        others = ", ".join(
            name for name, other in ALGORITHMS.items() if not other.waits_for_the_end
        )
        raise InputError(
            f"{'summed' if settings.summed else algorithm.name} waits for the end of an episode, "
            f"but {world.name} is a continuing task; set --max-steps, or "
            + ("leave summed off" if settings.summed else f"choose from {others}")
        )


def check_averages(given: Given, settings: Settings) -> None:
    """Refuse to sum steps of 1/n toward returns. A stored run with that pair can still be changed."""
    once_an_episode = settings.applies("visits") and settings.visits == "first"
    averages_returns = settings.algorithm.waits and settings.alpha.power == 1
    if (
        averages_returns
        and settings.summed
        and not once_an_episode
        and {*given} & {"algo", "alpha", "summed", "visits"}
    ):
        raise InputError(
            "alpha 1/n averages the returns only if each update sees the one before, so with summed "
            "it overshoots them; leave summed off, or choose a constant alpha"
        )


def policies_of(world: World) -> list[str]:
    policies = ["random"]
    if world.has_actions:
        policies.append("optimal")
    if world.policy is not None:
        policies.append("map")
    return policies


def resolve(
    world: World, given: Given, base: Settings | None = None, stored: bool = False
) -> Settings:
    """The world's defaults, or `base`, changed by what the user gave or had `stored`, and checked."""
    settings = (base or defaults(world)).changed(given)
    for key in given:
        check_applies(key, [settings])
    check_fits(world, settings)
    if not stored:
        check_averages(given, settings)
    return settings


def rival_of(world: World, settings: Settings) -> Settings:
    """What a learner is best compared with: the first of its algorithm's rivals that can work."""
    for changes in rivals_of(settings.algorithm):
        with suppress(InputError):
            check_fits(world, rival := settings.changed(changes))
            if rival != settings:
                return rival
    raise InputError(f"{settings.algo} has no usual rival here; name one with --versus")


def rivals_of(algorithm: Algorithm) -> tuple[Given, ...]:
    return algorithm.rivals or ({"algo": "sarsa" if algorithm.control else "td0"},)


def describe(settings: Settings, without: tuple[str, ...] = ()) -> list[tuple[str, str]]:
    """Symbol and value of each setting that applies and is not switched off."""
    return [
        (setting.symbol, settings.text(key))
        for key, setting in SETTINGS.items()
        if settings.applies(key) and key not in ("algo", *without) and settings.text(key) != "off"
    ]


def summary(settings: Settings, without: tuple[str, ...] = ()) -> str:
    return "  ".join(f"{symbol} {value}" for symbol, value in describe(settings, without))


def key_and_value(text: str) -> tuple[str, str]:
    """Of one setting as people type it: `alpha 0.1` or `α=0.1`. The key may be none that exists."""
    name, *value = re.split(r"\s*=\s*|\s+", text.strip().lower(), maxsplit=1)
    keys = {setting.symbol: key for key, setting in SETTINGS.items()}
    return keys.get(name, name.lstrip("-")), "".join(value)


def parse_pairs(text: str) -> dict[str, object]:
    """Settings on one line: `n=4 alpha=0.2`. A word by itself names the algorithm."""
    pairs: dict[str, object] = {}
    for word in re.split(r"\s+|,(?=[\w-]+=)", re.sub(r"\s*=\s*", "=", text.strip())):
        key, equals, value = word.rstrip(",").partition("=")
        pairs[key.lower().lstrip("-") if equals else "algo"] = value if equals else key
    return pairs
