"""A number that a person has given: whether it is right, and which mistakes would give it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import as_number
from tdtui.base.spreadsheets import from_text
from tdtui.check.backups import Backup
from tdtui.check.mistakes import Mistake, wrong_rules

Quantity = Literal["target", "delta", "new"]
WrongAnswers = list[tuple[Mistake, Floats]]
"""What each mistake gives: a column for each update, and a row for each choice that it leaves open."""


class Answer(NamedTuple):
    value: float
    rounding: float
    """Half a unit of its last decimal; none for a whole number or a fraction."""


def read_answer(text: str) -> Answer | None:
    """Working may come before it, up to an equals sign. A comma can only be a decimal point."""
    number = re.split("[=≈]", from_text(text))[-1].replace(",", ".")
    number = re.sub(r"^\s*([-+−–])\s+", r"\1", number).strip()
    if (value := as_number(number)) is None:
        return None
    decimals = re.search(r"^[^/]*\.(\d+)$", number)
    return Answer(value, 0.5 * 10.0 ** -len(decimals[1]) if decimals else 0)


def wrong_answers(backup: Backup, quantity: Quantity, only_usual: bool = False) -> WrongAnswers:
    found = []
    with np.errstate(all="ignore"):
        for mistake in wrong_rules(backup.algorithm, "by hand"):
            if mistake.variant is not None and (mistake.usual or not only_usual):
                values = getattr(mistake.variant(backup), quantity)
                found.append((mistake, values.reshape(-1, len(backup.old))))
    return found


def _gap(answer: Answer, values: Floats) -> float:
    return float(np.nan_to_num(np.abs(values - answer.value), nan=np.inf).min())


def is_right(answer: Answer, right: float, wrongs: WrongAnswers, column: int, unit: float) -> bool:
    """`unit` is the last decimal place that was asked for, such as 0.01.

    An answer that is cut off there, or rounded to fewer places, counts unless a mistake is nearer.
    """
    gap = abs(answer.value - right)
    if gap <= unit * 0.501:
        return True
    is_nearest = all(_gap(answer, values[:, column]) >= gap - 1e-12 for _, values in wrongs)
    return gap <= max(unit, answer.rounding) * 1.001 and is_nearest


def mistakes_behind(
    answer: Answer, right: float, wrongs: WrongAnswers, column: int, unit: float
) -> Sequence[Mistake]:
    """Those that give just this number or, if none does, a number that rounds to it."""
    gaps = []
    for mistake, values in wrongs:
        choices = values[:, column]
        if len(differing := choices[np.abs(choices - right) > unit / 2]):
            gaps.append((mistake, _gap(answer, differing)))
    near = [mistake for mistake, gap in gaps if gap <= unit * 1.001]
    return near or [mistake for mistake, gap in gaps if gap <= answer.rounding * 1.001]
