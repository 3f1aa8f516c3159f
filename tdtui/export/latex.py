"""LaTeX in which text stays text."""

import re
import unicodedata
from functools import cache

from tdtui.base.checks import printable

_SIGNS = (
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "′": "$'$", "−": "$-$", "ⱼ": "$_j$"}
)
_MATH = {
    "·": "cdot", "→": "to", "←": "gets", "↑": "uparrow", "↓": "downarrow", "↗": "nearrow",
    "↘": "searrow", "↙": "swarrow", "↖": "nwarrow", "◇": "diamond", "∞": "infty", "≤": "le",
    "≥": "ge", "≈": "approx", "×": "times", "±": "pm", "⊥": "bot", "∅": "emptyset",
    "ε": "varepsilon", "ς": "varsigma",
}  # fmt: skip
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
"""TeX has no commands for these Greek letters."""
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
_LETTER = r"\tdtuiletter"
MACROS = r"""\providecommand{\tdtuiletter}[2]{\ifdefined\Umathcode\iffontchar\font"#2 #1\else{[}U+#2{]}\fi
\else\ifcsname u8:\detokenize{#1}\endcsname{\fontencoding{T1}\selectfont#1}\else{[}U+#2{]}\fi\fi}
"""
"""TeX stops at a letter that it lacks, or leaves it out. This prints the letter's number."""


def _in_math(character: str) -> str | None:
    if character in _MATH:
        return f"\\{_MATH[character]}"
    if character in _LIKE_LATIN:
        return rf"\mathrm{{{_LIKE_LATIN[character]}}}"
    if "Α" <= character <= "ω" and (greek := _GREEK.fullmatch(unicodedata.name(character, ""))):
        name = greek[2].replace("LAMDA", "LAMBDA")
        return f"\\{name.lower() if greek[1] == 'SMALL' else name.title()}"
    raised = {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(character).split(" ")[0])
    plain = unicodedata.normalize("NFKC", character).replace("−", "-")
    return f"{raised}{{{plain}}}" if raised and plain.isascii() else None


@cache
def _spelled(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    if (math := _in_math(character)) is not None:
        return f"${math}$"
    return f"{_LETTER}{{{character}}}{{{ord(character):04X}}}"


def in_latex(text: str) -> str:
    """It needs `MACROS`."""
    return "".join(map(_spelled, printable(text)))


@cache
def _ems(character: str) -> float:
    if character > "ɏ" and _spelled(character).startswith(_LETTER):
        return 5.5  # It may come out as its number.
    if character in "(),.:;!'- iljtfr":
        return 0.28 if character in ",.il" else 0.39
    if character in "MWmw%@&" or character > "ω":
        return 1.03
    if character.isupper() or character in "+=<>#":
        return 0.78
    return 0.5 if character.isdigit() else 0.56


def room_for(text: str) -> float:
    """Its width in ems, or a little more."""
    return sum(map(_ems, printable(text)))


_PREAMBLE = r"""\documentclass[a4paper,11pt]{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\usepackage[margin=2.2cm]{geometry}
\usepackage{graphicx}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\pagestyle{empty}\raggedright
\newcommand{\fitted}[1]{\sbox0{#1}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
"""


def latex_document(body: str) -> str:
    return f"{_PREAMBLE}{MACROS}\\begin{{document}}\n{body}\n\\end{{document}}\n"
