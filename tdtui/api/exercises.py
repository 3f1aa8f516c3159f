"""Given episodes, and other people's programs and tables."""

import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tdtui.api.keywords import as_options, in_python_words
from tdtui.api.worlds import Source, load_world
from tdtui.base.checks import InputError, quoted, whole
from tdtui.base.sheets import split_names
from tdtui.check import MOST_WATCHED, USUALLY_WATCHED
lazy from tdtui.api.results import Explanation
lazy from tdtui.check.files import HowToRun, check_file, check_values
lazy from tdtui.check.verdict import Verdict
lazy from tdtui.check.watching import Watching
lazy from tdtui.explain.posing import check_exercise, text_of
lazy from tdtui.explain.problem import Told, pose
lazy from tdtui.explain.reading_notes import next_action_report

Names = str | Iterable[object] | None


def _warn(text: str) -> None:
    """At the caller's own line, however deep in tdtui the warning arises."""
    warnings.warn(text, skip_file_prefixes=(f"{Path(__file__).parents[1]}{os.sep}",), stacklevel=2)


def _names(names: object, what: str) -> list[str]:
    if names is None or isinstance(names, str):
        return split_names(names)
    if not isinstance(names, Iterable):
        raise InputError(f"{what} is a list of names, such as [0, 1]; not {quoted(names)}")
    return [*map(str, names)]


def _plain(item: object) -> object:
    """numpy's numbers would be written as np.int64(3), and a long array with a gap in it."""
    if isinstance(item, np.ndarray | np.generic):
        return item.tolist()
    if isinstance(item, dict):
        return {key: _plain(each) for key, each in item.items()}
    if isinstance(item, tuple):
        return tuple(map(_plain, item))
    return [*map(_plain, item)] if isinstance(item, list) else item


def _text(episodes: object) -> tuple[str, Path | None]:
    if isinstance(episodes, str | os.PathLike):
        return text_of(episodes if isinstance(episodes, str) else Path(episodes))
    if hasattr(episodes, "to_csv"):
        return episodes.to_csv(index=False), None
    if not isinstance(episodes, Iterable):
        raise InputError("episodes must be text, a file, a list of transitions or a data frame")
    items = [*map(_plain, episodes)]
    if all(isinstance(item, str) and "," in item for item in items):
        return "\n".join(map(str, items)), None
    if any(isinstance(item, list) for item in items):
        return "\n".join(map(repr, items)), None  # Each is an episode or a row, as a line would be.
    return repr(items), None


@in_python_words
def explain(
    episodes: object, world: Source = None, *, actions: Names = None, terminal: Names = None,
    order: Names = None, batch: bool = False, final: bool = False, **settings: object,
) -> Explanation:  # fmt: skip
    """The fields of `tdtui explain --json`, for text, a file, a list of transitions or a data frame."""
    text, path = _text(episodes)
    given = as_options(settings)
    told = Told(
        _names(actions, "actions"),
        _names(terminal, "terminal"),
        ",".join(_names(order, "order")) or None,
        str(path or ""),
    )
    problem = pose(text, given, None if world is None else load_world(world), told)
    check_exercise(problem, given, world is not None, batch)
    if report := next_action_report(problem):
        _warn(report)
    return Explanation.of(problem, batch, final)


@in_python_words
def check(
    source: object, world: Source = None, *, table: str | None = None, python: str | None = None,
    arguments: Sequence[str] = (), steps: int = USUALLY_WATCHED, actions: Names = None,
    **settings: object,
) -> Verdict:  # fmt: skip
    """As `tdtui check`, for a file; or for a table that is an array, a dict or a data frame.

    A .py or .ipynb file is run, with your rights.
    """
    made, given = None if world is None else load_world(world), as_options(settings)
    if not isinstance(source, str | os.PathLike):
        return check_values(source, made, given, _warn).verdict
    program = HowToRun(
        tuple(map(str, arguments)),
        python,
        table,
        whole(steps, "steps", 1, MOST_WATCHED),
        sys.executable,
    )
    return check_file(Path(source), made, given, program, _names(actions, "actions"), _warn).verdict


def watch(env: object = None, table: object = None, steps: int = USUALLY_WATCHED) -> Watching:
    """Check your own learner as it runs: call this before, and `.verdict()` after.

    `env` is any object with `reset` and `step`. Without one, call `.step(…)` after each update.
    `table` is the table or its name, if it is not found by itself.
    """
    if env is not None and not all(hasattr(type(env), name) for name in ("reset", "step")):
        raise InputError("env needs the methods reset and step; for a table, write table=Q")
    return Watching(env, table, whole(steps, "steps", 1, MOST_WATCHED))
