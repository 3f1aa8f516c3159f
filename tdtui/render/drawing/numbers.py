"""Numbers as text, with a true minus sign."""

import math
from collections.abc import Sequence
from functools import lru_cache

NEGLIGIBLE = 1e-11
"""Anything smaller is rounding, such as what is left of δ once a value has converged."""


def with_minus(text: str) -> str:
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def _not_finite(x: float) -> str:
    return "nan" if math.isnan(x) else "∞" if x > 0 else "−∞"


def value(x: float) -> str:
    """For arithmetic that a student will check: four figures or so."""
    if not math.isfinite(x):
        return _not_finite(x)
    if abs(x) <= NEGLIGIBLE:
        x = 0
    size = abs(x)
    if size >= 1e7 or 0 < size < 0.01:
        return with_minus(f"{x:.3g}")
    usual = 3 if size < 100 else 2 if size < 1e4 else 1
    return with_minus(f"{x + 0.0:.{usual}f}")


def signed(x: float) -> str:
    return ("+" if x > NEGLIGIBLE else "") + value(x)


def exact(x: float) -> str:
    """For what a user set: rewards, γ and the like."""
    return with_minus(f"{x + 0.0:.6g}") if math.isfinite(x) else _not_finite(x)


def paid(x: float) -> str:
    return ("+" if x > 0 else "") + exact(x)


def term(text: str) -> str:
    """A number that follows an operator."""
    return f"({text})" if text.startswith("−") else text


@lru_cache(maxsize=4096)
def fitted(x: float, width: int, plus: bool = False, decimals: int = 3) -> str:
    """As many figures as fit. A number that is not zero is never shown as a bare 0."""
    if not math.isfinite(x):
        return _not_finite(x)[:width]
    if abs(x) <= NEGLIGIBLE:
        return "0"
    sign, size = "−" if x < 0 else "+" if plus else "", abs(x)
    room = width - len(sign)
    if size < 1e9:
        for places in range(min(decimals, max(room - 1, 0)), -1, -1):
            text = f"{size:.{places}f}"
            if len(text) > room and text.startswith("0."):
                text = text[1:]
            if len(text) <= room:
                if float(text):
                    return sign + text
                tiny = with_minus(f"{size:.0e}")
                return sign + tiny if len(tiny) <= room else "≈0"
    for text in (f"{size / 1e3:.0f}k", with_minus(f"{size:.1e}"), with_minus(f"{size:.0e}")):
        if len(text) <= room and size >= 950:
            return sign + text
    return (sign + "…")[-width:]


def tick(x: float, figures: int = 4) -> str:
    """For an axis."""
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if 1e9 > abs(x) >= max(size, 1e4):
            return with_minus(f"{x / size:.{figures}g}{suffix}")
    return with_minus(f"{x + 0.0:.{figures}g}")


def tick_labels(places: Sequence[float]) -> list[str]:
    """For a whole axis: with more figures, if those that are usual would make two read the same."""
    for figures in range(4, 13):
        labels = [tick(x, figures) for x in places]
        if len(set(labels)) == len(labels):
            break
    return labels
