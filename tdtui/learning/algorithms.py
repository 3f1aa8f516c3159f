"""Every algorithm that a file in `rules/` registers, in the order that lists show them."""

from importlib import import_module
from pathlib import Path
from typing import get_args

from tdtui.learning.algorithm import ALGORITHMS, Algorithm, Family
from tdtui.learning.loop import Rule

__all__ = ["ALGORITHMS", "is_built_in"]

_BUILT_IN = (
    "monte_carlo",
    "one_step",
    "n_step",
    "lambda_return",
    "traces",
    "dynamic_programming",
    "planning",
    "true_online",
    "double",
)
_FILES = sorted(path.stem for path in Path(__file__).with_name("rules").glob("[a-z]*.py"))

for _file in (*_BUILT_IN, *_FILES):
    import_module(f"tdtui.learning.rules.{_file}")


def is_built_in(rule: Rule) -> bool:
    return rule.__module__ in {f"tdtui.learning.rules.{file}" for file in _BUILT_IN}


def _place(algorithm: Algorithm) -> tuple[int, bool, bool]:
    """Prediction comes first. Monte Carlo control, which a course on TD needs least, ends its list."""
    control = algorithm.control
    return (
        get_args(Family).index(algorithm.family),
        control,
        control and algorithm.waits_for_the_end,
    )


for _each in sorted(ALGORITHMS.values(), key=_place):
    ALGORITHMS[_each.name] = ALGORITHMS.pop(_each.name)
