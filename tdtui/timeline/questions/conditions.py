"""Conditions such as `fall` and `error<0.05`. They are parsed, and never evaluated as Python."""

import math
import re
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools
from tdtui.base.checks import InputError, as_number, quoted
from tdtui.learning.settings import Settings
from tdtui.learning.watch import SURPRISE_AMONG, SURPRISE_QUANTILE
from tdtui.worlds.world import World

EXAMPLES = {
    "fall": "It falls off a cliff, or into a hole",
    "goal": "It reaches a goal",
    "explored": "Its action was an exploring draw",
    "surprise": f"|δ| is larger than {SURPRISE_QUANTILE:.0%} of the last {SURPRISE_AMONG}",
    "state={state}": "It arrives there",
    "reward<-50": "Also with <=, >, >= or =",
    "|delta|>10": "The size of a TD error",
    "delta<-1": "A TD error, with its sign",
    "flip {state}": "The greedy actions there change",
    "optimal": "The greedy path is a best one",
    "error<0.05": "The RMS error against the true values",
    "settled": "A sweep changes no value by θ or more",
    "stable": "Making the policy greedy changes nothing",
}
_OF_TRANSITIONS = "fall", "goal", "explored", "reward"
PLACE = re.compile(r"(state|flip)(?:\s*=+\s*|\s+)(.*)", re.IGNORECASE)
_WORDS = "fall", "goal", "explored", "surprise", "optimal", "settled", "stable"
_SPELLINGS = {"δ": "delta", "≤": "<=", "≥": ">=", "==": "=", "abs(delta)": "|delta|"}
_LONGEST = 200


class Condition(NamedTuple):
    name: str
    text: str
    """Spelled in the standard way."""
    low: float = -math.inf
    high: float = math.inf
    """The number that it names must lie from `low` to `high`."""
    state: int = 0

    @property
    def lasts(self) -> bool:
        """Whether it is about the table, and so holds for many steps on end."""
        return self.name in ("optimal", "error")


def _why_unusable(name: str, settings: Settings) -> str:
    """Why this learner has no use for a condition, if it has none."""
    algorithm = settings.algorithm
    if name in ("flip", "optimal") and not algorithm.finds_policy:
        return (
            f"{name} is about greedy actions, and {settings.algo} learns V for a fixed "
            "policy; try error<0.05, or a control method such as q-learning"
        )
    if name in _OF_TRANSITIONS and algorithm.sweeps:
        return f"{name} is about a transition, and {settings.algo} takes none; try settled"
    if name == "settled" and not algorithm.sweeps:
        return f"settled is about a sweep, and {settings.algo} makes none; try error<0.05"
    if name == "stable" and not algorithm.improves:
        return f"stable is about policy iteration's improvements, and {settings.algo} makes none"
    return ""


def examples(world: World, settings: Settings, state: int) -> dict[str, str]:
    """Those that this learner has a use for, with what they mean."""
    backed_up = {"state={state}": "It is backed up"} if settings.algorithm.sweeps else {}
    return {
        example.format(state=world.states[state]): about
        for example, about in (EXAMPLES | backed_up).items()
        if not _why_unusable(re.split(r"\W", example)[0], settings)
    }


def _comparison(name: str, sign: str, text: str) -> Condition:
    bound = as_number(text)
    if bound is None or not math.isfinite(bound):
        instead = f", not {quoted(text)}" if text else ""
        raise InputError(f"{name}{sign} needs a number after it{instead}")
    # A strict bound is the next float, which saves the loop a case for each sign.
    low, high = {
        "<": (-math.inf, math.nextafter(bound, -math.inf)),
        "<=": (-math.inf, bound),
        "=": (bound, bound),
        ">=": (bound, math.inf),
        ">": (math.nextafter(bound, math.inf), math.inf),
    }[sign]
    return Condition(name, f"{name}{sign}{bound + 0.0:.15g}", low, high)


def about_state(name: str, world: World, state: int) -> Condition:
    """`name` is state or flip."""
    joint = "=" if name == "state" else " "
    return Condition(name, name + joint + world.states[state], state=state)


def _parsed(text: str, world: World, settings: Settings) -> Condition:
    if place := PLACE.fullmatch(text):
        return about_state(place[1].lower(), world, world.state_named(place[2]))
    plain = text.lower()
    for spelling, standard in _SPELLINGS.items():
        plain = plain.replace(spelling, standard)
    if plain in _WORDS:
        return Condition(plain, plain)
    if compared := re.fullmatch(r"(reward|delta|\| *delta *\||error) *([<>]=?|=) *(.*)", plain):
        return _comparison(compared[1].replace(" ", ""), compared[2], compared[3])
    choices = ", ".join(examples(world, settings, int(world.start.argmax())))
    raise InputError(f"unknown condition {quoted(text)}; choose one like {choices}")


def parse_condition(text: str, world: World, settings: Settings) -> Condition:
    if len(text) > _LONGEST:
        raise InputError(f"a condition has at most {_LONGEST} characters")
    condition = _parsed(text.strip().strip("'\"`").strip(), world, settings)
    if reason := _why_unusable(condition.name, settings):
        raise InputError(reason)
    return condition


def outcomes_of(condition: Condition, world: World, settings: Settings) -> Bools | None:
    """Those that meet a condition; None if it is about more than a transition."""
    table = world.outcomes
    if condition.name == "reward":
        return (condition.low <= table.reward) & (table.reward <= condition.high)
    if condition.name == "state" and settings.algorithm.sweeps:
        backed_up: Bools = np.indices(table.reward.shape)[0] == condition.state
        return backed_up
    if condition.name == "state":
        arrives: Bools = table.next_state == condition.state
        return arrives
    if condition.name not in ("fall", "goal"):
        return None
    kinds = np.array([*world.layout.kinds, ""])[table.next_state]
    met: Bools = table.fell | (kinds == "hole") if condition.name == "fall" else kinds == "goal"
    if condition.name == "goal" and "goal" not in world.layout.kinds:
        # As on a random walk: the goal is the ending that pays best.
        ends = table.terminated & world.possible & world.active[:, None, None] & (kinds != "hole")
        met = ends & (table.reward == table.reward[ends].max(initial=-np.inf))
    return met


def why_never(condition: Condition, world: World, settings: Settings) -> str:
    """If it is plain from the world and the settings that no step can meet it."""
    if condition.name == "explored" and not (
        settings.applies("epsilon") and settings.epsilon.scale
    ):
        return "this policy makes no exploring draws"
    if settings.algorithm.sweeps:
        lacks_value = condition.name == "state" and not world.active[condition.state]
        return "that state has no value to back up" if lacks_value else ""
    outcomes = outcomes_of(condition, world, settings)
    if outcomes is not None and not (outcomes & world.possible)[world.scored].any():
        return f"no move on {world.name} can meet it"
    return ""
