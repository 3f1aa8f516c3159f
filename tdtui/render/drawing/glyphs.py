"""Symbols, and how each is spelled in ASCII."""

from functools import lru_cache

from rich.cells import cell_len

from tdtui.base.checks import printable
from tdtui.worlds.grid import MOVES

LETTERS = {"start": "S", "goal": "G", "hole": "H", "cliff": "C", "wall": "#", "teleport": "T"}
"""For the kinds of cell."""
ARROWS = dict(zip(MOVES, "↑→↓←↗↘↙↖", strict=True))
_COMPASS = {"north": "up", "east": "right", "south": "down", "west": "left"}
_PHRASES = {" → ": " -> ", " ← ": " <- ", " · ": " | ", ",·)": ",.)", "Σα": "sum α", "_π": "_pi"}
_WORDS = {
    "α": "alpha", "γ": "gamma", "λ": "lambda", "ε": "eps", "δ": "delta", "π": "pi", "Σ": "sum",
    "Δ": "d", "ᵢ": "i", "ⱼ": "j", "θ": "theta", "◇": "+",
    "∞": "inf", "≤": "<=", "≥": ">=", "±": "+-", "‖": "||", "²": "^2", "ⁿ": "^n", "⁻": "-", "¹": "1",
    "↗": "/", "↘": "\\", "↙": "/", "↖": "\\",
}  # fmt: skip
_SINGLES = zip(
    "−–·×′…→←↑↓●○◆◀▶▲▼─━│┊╭╮╰╯├┤┬┴┼░▒▓█▀▔▁▂▃▄▅▆▇▏▎▍▌▋▊▉₁₂ₙ≈•⌂┃┏┓┗┛╌┯┌┐└┘■",
    '--*x\'~><^v@o*<>^v-=|:+++++++++.:%#""__..=##|||||##12n~*S|++++-+++++#',
    strict=True,
)
_TABLE = str.maketrans(_WORDS | dict(_SINGLES))


def direction_of(action: str) -> tuple[int, int] | None:
    """Rows down and columns across, for an action that is a move."""
    return MOVES.get(_COMPASS.get(action, action))


def action_symbol(action: str) -> str:
    return ARROWS.get(_COMPASS.get(action, action), action)


def in_ascii(text: str) -> str:
    """Any other character is written as its escape, so that different names stay different."""
    for phrase, plain in _PHRASES.items():
        text = text.replace(phrase, plain)
    return text.translate(_TABLE).encode("ascii", "backslashreplace").decode()


@lru_cache(maxsize=4096)
def spelled(text: str, ascii: bool) -> str:
    """Text as it may be sent to a terminal: no control characters, and ASCII if need be."""
    return in_ascii(printable(text)) if ascii else printable(text)


@lru_cache(maxsize=4096)
def in_as_many_cells(text: str, ascii: bool) -> str:
    """Like `spelled`, for text that is laid out already: a border, or what is being typed."""
    if text.isprintable() and (text.isascii() or not ascii):
        return text
    spellings = ((spelled(character, ascii), cell_len(character)) for character in text)
    return "".join(new if cell_len(new) == width else "?" * width for new, width in spellings)
