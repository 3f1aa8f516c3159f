"""Step sizes and exploration rates: a constant, 1/n or 1/n^W."""

import math
import re
from typing import NamedTuple

from tdtui.base.checks import InputError, as_number, quoted

MAX_POWER = 10


class Schedule(NamedTuple):
    """The rate scale / n^power."""

    scale: float
    power: float = 0.0

    def __str__(self) -> str:
        if not self.power:
            return f"{self.scale:.12g}"
        return "1/n" if self.power == 1 else f"1/n^{self.power:.12g}"

    @property
    def limit(self) -> float:
        return 0 if self.power else self.scale

    @property
    def sum_diverges(self) -> bool:
        """The first Robbins–Monro condition, Σα = ∞."""
        return self.power <= 1

    @property
    def squares_converge(self) -> bool:
        """The second Robbins–Monro condition, Σα² < ∞."""
        return self.power > 0.5


def rate(schedule: Schedule, n: float) -> float:
    if schedule.power == 0:
        return schedule.scale
    return schedule.scale / math.pow(n, schedule.power)


def parse_schedule(value: object, name: str, zero_allowed: bool) -> Schedule:
    text = str(value).replace(" ", "").lower()
    if decaying := re.fullmatch(r"1/n(?:(?:\^|\*\*)(.+))?", text):
        power = as_number(decaying[1] or "1")
        if power is not None and 0 < power <= MAX_POWER:
            return Schedule(1.0, power)
    elif (constant := as_number(text)) is not None and (
        0 < constant <= 1 or (zero_allowed and constant == 0)
    ):
        return Schedule(abs(constant))
    low = "from 0 to 1" if zero_allowed else "above 0 and at most 1"
    raise InputError(
        f"{name} must be a number {low}, 1/n, or 1/n^W with W in (0, {MAX_POWER}]; "
        f"not {quoted(value)}"
    )
