"""Formulas and pseudocode, with S, S′, R and δ in the colours that they have everywhere."""

import re

from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.palette import Palette

_SYMBOLS = re.compile(
    r"(?P<next_state>(?:max )?[VQ][ᵢⱼ]?\((?:S[′ₙ]|s′)[^)]*\)|\b[SA]′)"
    r"|(?P<state>[VQ]ᵢ?\(S[^)]*\)|\b[SA]\b)"
    r"|(?P<reward>\bR(?![a-z])[₁₂]?)"
    r"|(?P<delta>δ)"
)


def in_colour(formula: str, palette: Palette) -> Line:
    line, done = [], 0
    for match in _SYMBOLS.finditer(formula):
        ink = getattr(palette, str(match.lastgroup))
        line += [(formula[done : match.start()], palette.text), (match[0], ink)]
        done = match.end()
    return [*line, (formula[done:], palette.text)]
