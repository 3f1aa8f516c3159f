"""What comes before any exercise is worked out: getting its text, and refusing one that cannot be."""

import os
import re
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.files import read_text, unwrapped
from tdtui.explain.problem import MAX_INPUT_BYTES, Problem
from tdtui.explain.solution import check_actions_are_enough
from tdtui.learning.settings import Given, check_averages


def text_of(source: str | Path) -> tuple[str, Path | None]:
    """And its file, if it names one."""
    # One item by itself cannot be an episode, so it is taken for the name of a file.
    if (
        isinstance(source, Path)
        or os.path.exists(source)  # noqa: PTH110
        or re.fullmatch(r"[^\s,;→>]+|[^,;\n]+\.(txt|csv)", source)
    ):
        return read_text(Path(source), MAX_INPUT_BYTES), Path(source)
    return unwrapped(source.replace("\r\n", "\n").removeprefix("\ufeff")), None


def check_exercise(problem: Problem, given: Given, world_was_named: bool, batch: bool) -> None:
    if not batch:
        check_averages(given, problem.settings)
    if impossible := problem.impossible():
        way = (
            "leave out --world"
            if world_was_named
            else "do without the log's world by giving --actions"
        )
        reading = f"It was read as {problem.read_as}"
        raise InputError(f"{'; '.join(impossible)}. {reading}. Mend that, give --order, or {way}")
    check_actions_are_enough(problem, batch)
