"""Numbers rounded for print, so that a calculator gets each printed result from its operands."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdtui.base.arrays import Floats, Ints

FIGURES = 7
_MOST_FIGURES = 13
_MOST_DECIMALS = 14
"""Anything finer is what floating point leaves of a difference that should be 0."""


class Rounded(NamedTuple):
    exact: Floats
    decimals: Ints

    def shown(self, more: Ints | int = 0) -> Floats:
        scale = 10.0 ** (self.decimals + more)
        shown: Floats = np.rint(self.exact * scale) / scale + 0.0
        return shown


def rounded(values: Floats, *sources: Floats) -> Rounded:
    """Seven figures. A sum gets no more decimals than the largest of its `sources` has."""
    size = np.abs([values, *sources]).max(axis=0)
    power = np.floor(np.log10(np.where(np.isfinite(size) & (size > 0), size, 1e-99))).astype(int)
    decimals = np.minimum(FIGURES - 1 - power, _MOST_DECIMALS)
    # A number that is written out in full must not end in zeros that are not its own.
    return Rounded(values, np.where(power < _MOST_FIGURES, np.maximum(decimals, 0), decimals))


def printed_operands(
    formula: Callable[..., Floats], result: Rounded, *operands: Rounded
) -> list[Floats]:
    """The operands as printed: with more figures wherever the result's last digit needs them."""
    wanted, unit = result.shown(), 10.0**-result.decimals
    more = np.zeros_like(result.decimals)
    while True:
        shown = [operand.shown(more) for operand in operands]
        off = np.abs(formula(*shown) - wanted) > 1.000001 * unit
        off &= more < _MOST_FIGURES - FIGURES
        if not off.any():
            return shown
        more += off


def texts(values: Floats, bracketed: bool = False) -> list[str]:
    """With `bracketed`, a negative number is ready to follow an operator."""
    distinct, places = np.unique(values, return_inverse=True)
    written = [f"{x:.13g}" for x in distinct.tolist()]
    if bracketed:
        written = [f"({text})" if text[0] == "-" else text for text in written]
    each: list[str] = np.array(written, dtype=object)[places].tolist()
    return each
