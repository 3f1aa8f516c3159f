"""A worksheet for each student, on which no usual mistake gives the right answers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Bools
from tdtui.base.checks import InputError
from tdtui.check.backups import worked
from tdtui.check.mistakes import MISTAKES, Mistake
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Given, Settings, check_applies, check_fits, defaults
from tdtui.quiz.answers import wrong_answers
from tdtui.quiz.exercises import Exercise, SolvedExercise, backup_of_all, solved
from tdtui.quiz.parts import check_can_be_asked
from tdtui.quiz.roster import spelling
from tdtui.quiz.sampling import Sampler
from tdtui.worlds.world import World

HANDY = {"alpha": Schedule(0.5), "gamma": 0.9}
"""A sheet's defaults. They are easy to multiply by, and a missing γ of 1 would never show."""
_PILOTS, _MORE_PILOTS = 32, 96
"""Trial exercises, which show what can be demanded of a sheet with these settings."""
_PLENTY, _FEWEST = 0.25, 0.05
"""The share of trials that must be left after an optional demand, and after any other."""
_MOST_DRAWS = 2000
"""In a row that give no sheet."""
_APART = 3
"""Units of the last decimal asked for, by which a wrong answer must miss."""


class Sheet(NamedTuple):
    name: str
    exercise: Exercise
    key: SolvedExercise


@dataclass(frozen=True, eq=False)
class Worksheets:
    world: World
    settings: Settings
    decimals: int
    """How many decimal places the answers are asked to."""
    sheets: Sequence[Sheet]
    untold: Sequence[Mistake] = ()
    """The usual mistakes that these settings make harmless, or nearly always hide."""
    redrawn: int = 0
    """How many sheets had to differ from an earlier student's."""


def settings_for_sheets(world: World, given: Given) -> Settings:
    settings = replace(defaults(world), **HANDY).changed(given)  # type: ignore[arg-type]
    for key in given:
        check_applies(key, [settings])
    # An exercise has an end even where the world has none.
    check_fits(world, replace(settings, max_steps=1))
    check_can_be_asked(settings)
    return settings


class _Judge:
    """Gives a row for each exercise: whether it shows each of `mistakes`, and then whether every
    update moves its entry."""

    def __init__(self, settings: Settings, decimals: int) -> None:
        self._settings, self._apart = settings, _APART * 10.0**-decimals
        self.mistakes: list[Mistake] = []

    def __call__(self, keys: Sequence[SolvedExercise]) -> Bools:
        backup = backup_of_all(self._settings, keys)
        right, wrongs = worked(backup).new, wrong_answers(backup, "new", only_usual=True)
        self.mistakes = [mistake for mistake, _ in wrongs]
        starts = np.cumsum([0, *(len(key.parts) for key in keys[:-1])])
        # A wrong value that is never updated again shows in the final table too. Traces and
        # returns spread a mistake over so many entries that it shows there anyway.
        stays = np.full(len(right), backup.algorithm.traced or bool(backup.algorithm.waits))
        for start, key in zip(starts.tolist(), keys, strict=True):
            last_update = {each.update.entry: at for at, each in enumerate(key.parts, start)}
            stays[[*last_update.values()]] = True
        shows = [(np.abs(values - right) > self._apart).all(axis=0) & stays for _, values in wrongs]
        moves = np.abs(right - backup.old) > self._apart
        columns = [
            *np.logical_or.reduceat(shows, starts, axis=1),
            np.logical_and.reduceat(moves, starts),
        ]
        return np.stack(columns, axis=1)


def _demands(judge: _Judge, draw: Callable[[], SolvedExercise]) -> Bools:
    """Which of the judge's columns a sheet must meet: all but those that too few exercises do."""
    pilots = judge([draw() for _ in range(_PILOTS)])
    demands = np.zeros(pilots.shape[1], bool)
    # Where exploring cuts the traces, few exercises can also show what a second visit does to one.
    optional = [at for at, each in enumerate(judge.mistakes) if each is MISTAKES["other-traces"]]
    optional.append(len(demands) - 1)
    if np.delete(pilots, optional, axis=1).all(axis=1).mean() < _PLENTY:
        pilots = np.concatenate([pilots, judge([draw() for _ in range(_MORE_PILOTS)])])
    for column in range(len(demands)):
        left = (pilots[:, demands].all(axis=1) & pilots[:, column]).mean()
        demands[column] = left >= (_PLENTY if column in optional else _FEWEST)
    return demands


def _hides_visits(world: World, settings: Settings, sheet: Sheet, decimals: int) -> bool:
    """Whether an entry is visited twice, and first visits still give the table that all visits give."""
    if not settings.applies("visits"):
        return False
    other = replace(settings, visits="first" if settings.visits == "every" else "every")
    keys = sheet.key, solved(world, other, sheet.exercise)
    ours, theirs = ({parts.update.entry: parts.update.new for parts in key.parts} for key in keys)
    is_same = all(abs(ours[entry] - theirs[entry]) <= _APART * 10.0**-decimals for entry in ours)
    return is_same and len(keys[0].parts) != len(keys[1].parts)


def _as_printed(sheet: Sheet, settings: Settings) -> str:
    """A sheet shows no action in prediction, and no A′ at a terminal state."""
    steps = [
        (taken.state, taken.reward, taken.over, taken.terminated or taken.next_state)
        for taken in sheet.key.taken
    ]
    actions = [(m.action, m.cut_off and m.next_action) for m in sheet.exercise.moves]
    return repr((sheet.exercise.initial, steps, actions if settings.algorithm.control else None))


def make_sheets(
    world: World, settings: Settings, keeps_init: bool, names: Sequence[str]
) -> Worksheets:
    """A sheet depends on the seed and its own name, and on other names only if it would be the same as theirs."""
    sampler = Sampler(world, settings, keeps_init)
    # From a flat table, the values that a target reads are themselves only about α.
    size = min(sampler.unit, settings.alpha.scale / 10) if keeps_init else sampler.unit
    decimals = max(math.ceil(-math.log10(settings.alpha.scale * size) - 1e-9) + 1, 2)
    judge = _Judge(settings, decimals)

    def draw(rng: Random, name: str = "") -> Sheet:
        exercise = sampler.exercise(rng)
        return Sheet(name, exercise, solved(world, settings, exercise))

    pilot = Random(0)
    demands = _demands(judge, lambda: draw(pilot).key)
    waiting = {name: Random(f"{settings.seed} {spelling(name)}") for name in names}
    sheets: dict[str, Sheet] = {}
    used, redrawn, fruitless = set(), set(), 0
    while waiting:
        drawn = [draw(rng, name) for name, rng in waiting.items()]
        for sheet, found in zip(drawn, judge([sheet.key for sheet in drawn]), strict=True):
            fruitless += 1
            if not found[demands].all() or _hides_visits(world, settings, sheet, decimals):
                continue
            if (identity := _as_printed(sheet, settings)) in used:
                redrawn.add(sheet.name)
                continue
            used.add(identity)
            sheets[sheet.name], fruitless = sheet, 0
            del waiting[sheet.name]
        if fruitless > _MOST_DRAWS:
            way = (
                "leave out --init, so that each has values of its own"
                if keeps_init
                else "try another --world"
            )
            raise InputError(
                f"these settings give only {len(sheets):,} different sheets that show the usual mistakes; {way}"
            )
    untold = [mistake for at, mistake in enumerate(judge.mistakes) if not demands[at]]
    return Worksheets(
        world, settings, decimals, [sheets[name] for name in names], untold, len(redrawn)
    )
