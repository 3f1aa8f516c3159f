"""Symbols, and how each is spelled in ASCII."""

from functools import lru_cache

from tdtui.base.checks import printable

LETTERS = {"start": "S", "goal": "G", "hole": "H", "cliff": "C", "wall": "#", "teleport": "T"}
"""For the kinds of cell."""
_PHRASES = {" → ": " -> ", " ← ": " <- ", " · ": " | ", ",·)": ",.)", "Σα": "sum α", "_π": "_pi"}
_WORDS = {
    "α": "alpha", "γ": "gamma", "λ": "lambda", "ε": "eps", "δ": "delta", "π": "pi", "Σ": "sum",
    "Δ": "d", "∞": "inf", "≤": "<=", "≥": ">=", "±": "+-", "‖": "||", "²": "^2", "ⁿ": "^n", "⁻": "-", "¹": "1",
    "↗": "/", "↘": "\\", "↙": "/", "↖": "\\",
}  # fmt: skip
_SINGLES = zip(
    "−–·×′…→←↑↓●○◆◀▶▲▼─━│┊╭╮╰╯├┤┬┴┼░▒▓█▀▔▁▂▃▄▅▆▇▏▎▍▌▋▊▉₁₂ₙ≈•",
    '--*x\'~><^v@o*<>^v-=|:+++++++++.:%#""__..=##|||||##12n~*',
    strict=True,
)
_TABLE = str.maketrans(_WORDS | dict(_SINGLES))


def in_ascii(text: str) -> str:
    """Any other character is written as its escape, so that different names stay different."""
    for phrase, plain in _PHRASES.items():
        text = text.replace(phrase, plain)
    return text.translate(_TABLE).encode("ascii", "backslashreplace").decode()


@lru_cache(maxsize=4096)
def spelled(text: str, ascii: bool) -> str:
    """Text as it may be sent to a terminal: no control characters, and ASCII if need be."""
    return in_ascii(printable(text)) if ascii else printable(text)
