"""The sentences around a pasted exercise. They may state its settings, which must not be lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tdtui.base.checks import InputError, located, quoted
from tdtui.learning.settings import SETTINGS, Given

_NEAR_AN_END = 3000
"""Characters. Sentences stand above or below the episodes, and a long file is not searched."""
_VALUE = r"\$?(?P<value>0,\d+|[−-]?[\d.\\][^\s,;$)]*)"
_IS = r"\$?\s*(?:=|:|of\b|is\b)\s*"


def _stating(symbols: str, words: str = "") -> re.Pattern[str]:
    """`alpha 0` may be a state and a reward, so a symbol needs its `=`."""
    in_words = rf"|(?:{words})(?:{_IS}|\s+)" if words else ""
    return re.compile(rf"(?<!\w)(?:(?:{symbols}){_IS}{in_words}){_VALUE}", re.IGNORECASE)


_STATING = {
    "alpha": _stating("α|𝛼|alpha", "learning[ _-]rate|step[ _-]?size"),
    "gamma": _stating("γ|𝛾|gamma", "discount(?:[ _-](?:factor|rate))?"),
    "lambda": _stating("λ|𝜆|lambda"),
    "epsilon": _stating("ε|ϵ|𝜀|𝜖|epsilon"),
    "init": re.compile(
        r"\b(?:all|every)\b[^.;=\d]{0,60}?(?:initiali[sz]ed|initially|values start)"
        rf"(?: to| at| with)? {_VALUE}",
        re.IGNORECASE,
    ),
}
_HAS_A_STEP = re.compile(
    r"""\b(?:s|state|a|action)[_{\d}"']*\s*[=:]|→|->"""  # A label or an arrow
    r"""|(?:^|[,;\t|])[ "]*[−-]?[\d.]+[ "]*[,;\t|]""",  # A cell that is a number
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"^\W*(?:(?:exercise|problem|question|task|q) ?[\d.]+|\d+[.)]\s)|TD ?\(\d\)", re.IGNORECASE
)
_SENTENCE = re.compile(r"[^\W\d]+ [^\W\d]+ [^\W\d]\D*[.:?]\s*")
_NUMBER = re.compile(r"(?<![\w.])[−-]?\d[\d./]*")
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.(?= *$)", re.MULTILINE)
_DOT_IN_A_NAME = re.compile(r"[^\W\d]\.(?! *$)", re.MULTILINE)


class Prose(NamedTuple):
    settings: dict[str, str]
    """As they were written."""
    lines: list[int]


def _lines_near_the_ends(text: str) -> Iterator[re.Match[str]]:
    line = re.compile(r"^[^#\n].{0,600}$", re.MULTILINE)
    top_ends = text.find("\n", _NEAR_AN_END)
    if top_ends < 0:
        top_ends = len(text)
    yield from line.finditer(text, 0, top_ends)
    yield from line.finditer(text, max(top_ends, len(text) - _NEAR_AN_END))


def _stated_in(line: str) -> tuple[list[tuple[str, str]], str]:
    """Each setting with its value, and the rest of the line."""
    stated = []
    for key, pattern in _STATING.items():
        for found in pattern.finditer(line):
            stated.append((key, found["value"].rstrip(".?").replace(",", ".")))
        line = pattern.sub(" ", line)
    return stated, _TITLE.sub("", line).strip()


def _take(settings: dict[str, str], key: str, value: str) -> None:
    parse = SETTINGS[key].parse
    earlier = settings.setdefault(key, value)
    # A program may print its ε as that decays, and most targets do not depend on it.
    if parse(earlier) != parse(value) and key != "epsilon":
        raise InputError(f"it gives {key} as {earlier} and as {value}; choose one with --{key}")


def without_prose(text: str, given: Given) -> tuple[str, Prose]:
    """Sentences become empty lines. What is `given` overrides the settings that they state."""
    prose, parts, done = Prose({}, []), [], 0
    for line in _lines_near_the_ends(text):
        stated, rest = _stated_in(line[0])
        if _HAS_A_STEP.search(rest) or not (stated or _SENTENCE.fullmatch(rest)):
            continue
        number = text.count("\n", 0, line.start()) + 1
        with located(f"line {number}"):
            if other := _NUMBER.search(rest):
                if all(given.get(key) is not None or key == "epsilon" for key, _ in stated):
                    continue  # No setting is at stake, and it may be an episode.
                options = " ".join(f"--{key} {value}" for key, value in stated)
                raise InputError(
                    f"it states settings, and also {quoted(other[0].rstrip('.'))}, which may be "
                    f"an initial value; take the line out, and give {options} and any --init"
                )
            for key, value in stated:
                if given.get(key) is None:
                    _take(prose.settings, key, value)
        prose.lines.append(number)
        parts.append(text[done : line.start()])
        done = line.end()
    if parts:
        text = "".join([*parts, text[done:]])
    if len(text) < 2 * _NEAR_AN_END and not _DOT_IN_A_NAME.search(text):
        text = _FULL_STOP.sub("", text)  # An episode was the end of a sentence.
    return text, prose
