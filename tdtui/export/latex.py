"""LaTeX in which text stays text."""

from tdtui.base.checks import printable

_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
    | {
        "α": r"$\alpha$",
        "Δ": r"$\Delta$",
        "γ": r"$\gamma$",
        "δ": r"$\delta$",
        "θ": r"$\theta$",
        "λ": r"$\lambda$",
        "ε": r"$\varepsilon$",
    }
    | {"′": "$'$", "·": r"$\cdot$", "→": r"$\to$", "←": r"$\gets$", "−": "$-$", "ⁿ": "$^n$"}
    | {"₁": "$_1$", "₂": "$_2$", "ᵢ": "$_i$", "ⱼ": "$_j$", "◇": r"$\diamond$"}
)


def in_latex(text: str) -> str:
    return printable(text).translate(_LATEX)


_PREAMBLE = r"""\documentclass[a4paper,11pt]{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}
%s\else\usepackage{fontspec}\fi
\usepackage[margin=2.2cm]{geometry}
\usepackage{graphicx}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\pagestyle{empty}\raggedright
\newcommand{\fitted}[1]{\sbox0{#1}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\begin{document}
"""
_IF_UNKNOWN = (
    r"\ifcsname u8:\detokenize{%s}\endcsname\else\DeclareUnicodeCharacter{%04X}{{[}U+%04X{]}}\fi"
)


def latex_document(body: str) -> str:
    """pdfLaTeX would stop at a letter that it does not know, so there it prints the letter's number."""
    letters = sorted(letter for letter in {*body} if not letter.isascii())
    guards = "".join(_IF_UNKNOWN % (letter, ord(letter), ord(letter)) + "\n" for letter in letters)
    return f"{_PREAMBLE % guards}{body}\n\\end{{document}}\n"
