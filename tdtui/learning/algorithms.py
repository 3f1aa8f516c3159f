"""Every algorithm that a file in `rules/` registers, in the order that lists show them."""

from importlib import import_module
from pathlib import Path

from tdtui.learning.algorithm import ALGORITHMS
from tdtui.learning.loop import Rule

__all__ = ["ALGORITHMS", "is_built_in"]

_LECTURE_ORDER = ("monte_carlo", "one_step", "n_step", "lambda_return", "traces")
_FILES = sorted(path.stem for path in Path(__file__).with_name("rules").glob("[a-z]*.py"))

for _family in (*_LECTURE_ORDER, *_FILES):
    import_module(f"tdtui.learning.rules.{_family}")


def is_built_in(rule: Rule) -> bool:
    return rule.__module__ in {f"tdtui.learning.rules.{family}" for family in _LECTURE_ORDER}


# Prediction comes first, and Monte Carlo control, which a course on TD needs least, comes last.
for _each in sorted(
    ALGORITHMS.values(), key=lambda a: (a.control, a.control and a.waits_for_the_end)
):
    ALGORITHMS[_each.name] = ALGORITHMS.pop(_each.name)
