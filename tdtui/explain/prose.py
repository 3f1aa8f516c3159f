"""The sentences around a pasted exercise. They may state its settings, which must not be lost.

A few set phrases are understood. What is left of a sentence is passed over only if it has no word
that could change the result.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tdtui.base.checks import InputError, located, quoted
from tdtui.base.headers import column_of
from tdtui.learning.settings import SETTINGS, Given

_NEAR_AN_END = 3000
"""Characters. Sentences stand above or below the episodes, and a long file is not searched."""
_VALUE = (
    r"\$?(?P<value>(?>zero|0,\d+|1 ?/ ?n(?:\^[\d.]*\d)?|[−-]?\d*\.?\d+(?:e-\d+| ?/ ?\d+)?))"
    r"(?![\w(]| ?[/%^·×*+−])"  # Or it is only the start of a formula.
)
_IS = r"\$?\s*(?:=|:|of\b|is\b)\s*"
_FRACTION = re.compile(r"\\[td]?frac\{(\w+)\}\{(\w+)\}")


def _stating(symbols: str, words: str = "(?!)") -> re.Pattern[str]:
    """`alpha 0` may be a state and a reward, so a symbol needs its `=`."""
    by_symbol = rf"(?:{symbols}){_IS}"
    in_words = rf"(?:{words})(?:{_IS}|\s+)(?:\$?\\?(?:{symbols}|[ηβ]){_IS})?"
    return re.compile(rf"(?<!\w)(?:{in_words}|{by_symbol}){_VALUE}", re.IGNORECASE)


_STATING = {
    "alpha": _stating("α|𝛼|alpha|learning[_-]rate|step[_-]?size", "learning rate|step size"),
    "gamma": _stating(
        r"γ|𝛾|gamma|discount(?:_factor| \$?\\?(?:[γβ]|gamma))?", "discount (?:factor|rate)"
    ),
    "lambda": _stating("λ|𝜆|lambda"),
    "epsilon": _stating("ε|ϵ|𝜀|𝜖|epsilon"),
    "init": re.compile(
        r"\b(?:(?:all|every) (?:the )?(?:(?:[QV]|state|action)[- ])?(?:values?|estimates?|entries) "
        r"(?:(?:are|is) initiali[sz]ed|(?:are|is) initially|starts?)|initial (?:Q-)?values are(?: all)?)"
        rf"(?: to| at| with)? {_VALUE}",
        re.IGNORECASE,
    ),
}
_UNDISCOUNTED = re.compile(r"\bundiscounted\b|\b(?:no|without) discount(?:ing)?\b", re.IGNORECASE)
_MAY_MATTER = re.compile(
    r"[αγληβ𝛼𝛾𝜆]|\b(?:alpha|gamma|lambda|rates?|step[ -]?sizes?|discount\w*|decay\w*|initial\w*"
    r"|start\w*|terminal|absorbing|except|unless|but|if|would|instead|halve\w*|half|quarter|tenth"
    r"|twice|times|repeat\w*|again|batch|every[ -]visit|first[ -]visit|replacing)\b",
    re.IGNORECASE,
)
_HAS_A_STEP = re.compile(
    r"""\b(?:s|state|a|action)[_{\d}"']*\s*[=:]|→|->"""  # A label or an arrow
    r"""|(?:^|[,;\t|])[ "]*[−-]?[\d.]+[ "]*[,;\t|]""",  # A cell that is a number
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"^\W*(?:(?:exercise|problem|question|task|q) ?[\d.]+|\w[.)]\s)|TD ?\([\dλ]\)|(?:SARSA|Q)\(λ\)"
    r"|(?<=after )(?:episode|step) \d+",
    re.IGNORECASE,
)
_SENTENCE = re.compile(
    r"(?:(?:Compute|Calculate|Find|Give|What) .*|.*\b[^\W\d]+ [^\W\d]+ [^\W\d].*)[.:?]"
)
_SETS_A_SYMBOL = re.compile(r"(?:[αγλ𝛼𝛾𝜆]|alpha|gamma|lambda)\$?\s*=", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])[−-]?\d*\.?\d+")
_COMMENT = re.compile(r"\s*#(?!#)")
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.(?= *$)", re.MULTILINE)
_DOT_IN_A_NAME = re.compile(r"[^\W\d]\.(?! *$)", re.MULTILINE)


class Prose(NamedTuple):
    settings: dict[str, str]
    """As they were written."""
    lines: list[int]
    comments: list[int]
    """Those that state a setting, which is not used."""


class _Line(NamedTuple):
    start: int
    end: int
    stated: list[tuple[str, str]]
    """Each setting with its value."""
    rest: str
    is_sentence: bool
    is_comment: bool


def _lines_near_the_ends(text: str) -> Iterator[re.Match[str]]:
    line = re.compile(r"^.{1,600}$", re.MULTILINE)
    top_ends = text.find("\n", _NEAR_AN_END)
    if top_ends < 0:
        top_ends = len(text)
    yield from line.finditer(text, 0, top_ends)
    yield from line.finditer(text, max(top_ends, len(text) - _NEAR_AN_END))


def _stated_in(line: str) -> tuple[list[tuple[str, str]], str]:
    """Each setting with its value, and the rest of the line."""
    line = re.sub(r"[^\S\t]+", " ", line)  # A web page has spaces of other kinds.
    stated, line = [], _UNDISCOUNTED.sub("γ=1", _FRACTION.sub(r"\1/\2", line))
    for key, pattern in _STATING.items():
        for found in pattern.finditer(line):
            value = found["value"].lower().replace("zero", "0")
            stated.append((key, value.replace(",", ".").replace(" ", "")))
        line = pattern.sub(" ", line)
    return stated, _TITLE.sub("", line).strip()


def _is_a_sentence(stated: list[tuple[str, str]], rest: str) -> bool:
    words = rest.split()
    is_header = sum(column_of(word) is not None for word in words) >= max(len(words) - 1, 2)
    if is_header or _HAS_A_STEP.search(rest):
        return False
    return bool(stated or _SETS_A_SYMBOL.search(rest) or _SENTENCE.fullmatch(rest))


def _line_of(found: re.Match[str]) -> _Line:
    stated, rest = _stated_in(found[0])
    return _Line(
        *found.span(), stated, rest, _is_a_sentence(stated, rest), bool(_COMMENT.match(found[0]))
    )


def _is_passed_over(stated: list[tuple[str, str]], rest: str) -> bool:
    """False leaves a sentence to the reader of episodes."""
    number = _NUMBER.search(rest)
    # A program may print its ε beside a total, and a table may have a number in its title.
    doubt = _MAY_MATTER.search(rest) or (number if dict(stated).keys() - {"epsilon"} else None)
    if doubt:
        raise InputError(
            f"{quoted(doubt[0])} in this sentence may change the result, and is not understood; "
            "put # before the line, and give what it says as options, such as --alpha, --gamma, "
            "--init or --terminal"
        )
    return number is None


def _take(settings: dict[str, str], key: str, value: str) -> None:
    parse = SETTINGS[key].parse
    earlier = settings.setdefault(key, value)
    # Most targets do not depend on ε, which may decay.
    if parse(earlier) != parse(value) and key != "epsilon":
        raise InputError(f"it gives {key} as {earlier} and as {value}; choose one with --{key}")


def without_prose(text: str, given: Given) -> tuple[str, Prose]:
    """Sentences become empty lines. What is `given` overrides the settings that they state."""
    lines = [_line_of(found) for found in _lines_near_the_ends(text)]
    steps = [
        line.start
        for line in lines
        if _NUMBER.search(line.rest) and not (line.is_sentence or line.is_comment)
    ]
    prose, parts, done = Prose({}, [], []), [], 0
    for line in lines:
        if not line.is_sentence:
            continue
        number = text.count("\n", 0, line.start) + 1
        wanted = [(key, value) for key, value in line.stated if given.get(key) is None]
        if line.is_comment:
            if wanted:
                prose.comments.append(number)
            continue
        with located(f"line {number}"):
            if not _is_passed_over(line.stated, line.rest):
                continue
            # Among the steps it may end an episode, or hold only for those that follow.
            if steps and steps[0] < line.start < steps[-1]:
                if dict(wanted).keys() - {"epsilon"}:
                    raise InputError("it states a setting among the steps; move it above them")
                continue
            for key, value in wanted:
                _take(prose.settings, key, value)
        prose.lines.append(number)
        parts.append(text[done : line.start])
        done = line.end
    return "".join([*parts, text[done:]]) if parts else text, prose


def without_full_stops(text: str, names: str) -> str:
    """An episode may end a sentence. But a dot stays if any name has one, here or among `names`."""
    if len(text) > 2 * _NEAR_AN_END or _DOT_IN_A_NAME.search(f"{names} and {text}"):
        return text
    return _FULL_STOP.sub("", text)
