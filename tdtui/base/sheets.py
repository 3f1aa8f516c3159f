"""Tables as people save or paste them: CSV, Markdown, LaTeX rows, or columns parted by spaces."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from tdtui.base.checks import InputError, as_number, number, one_of, quoted
from tdtui.base.headers import column_of, columns_of
from tdtui.base.names import tidy

SPACES = " "
HEADER_WITHIN = 20
"""Lines. A title or a few notes may come before the header."""
_DELIMITERS = (*",;\t|&", SPACES)
_WORD = re.compile(r'"([^"]*)"|((?:\([^()]*\)|\[[^][]*\]|\S)+)')
_RULE = re.compile(r"[\s|:+=]*+-[\s|:+=-]*+|\s*+\\(?:hline|\w+rule|begin|end)\S*\s*")
_BLANKS = ("", "-", "–", "—", "n/a", "none", "null")
_SET_OFF = re.compile(
    r"(?<![\w\\$`*])(\*\*|[`$])([^\s`$*](?:[^`$*]{0,2000}[^\s`$*\\])?)\1(?![\w$`*])"
)
_FONT = re.compile(r"\\(?:text|math)[a-z]*\{([^{}]*)\}")
_QUALIFIERS = {
    *("next", "new", "current", "start", "end", "resulting", "successor"),
    *("immediate", "transition", "time"),
}
_THOUSANDS = re.compile(r"\D?[1-9]\d{0,2}(?:([,.])\d{3})+")
_FLAGS = {"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True}

Row = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""


def _blanked(match: re.Match[str]) -> str:
    """The match as spaces, but for its last group, which so stays in its column."""
    start, end = (at - match.start() for at in match.span(match.lastindex or 0))
    return " " * start + match[0][start:end] + " " * (len(match[0]) - end)


def without_markup(text: str) -> str:
    """Code, bold and mathematics are only ways to set a name. `$5` and `a*` stay as they are."""
    return _FONT.sub(_blanked, _SET_OFF.sub(_blanked, text))


def _is_open(cell: str) -> bool:
    return cell.count("(") > cell.count(")") or cell.count("[") > cell.count("]")


def rejoined(cells: list[str], delimiter: str) -> list[str]:
    """A tuple such as (1,2) is one cell, even where nobody put quotes round it."""
    whole: list[str] = []
    for cell in cells:
        if whole and len(whole[-1]) < 200 and _is_open(whole[-1]):
            whole[-1] += delimiter + cell
        else:
            whole.append(cell)
    return whole


def _marked_up(line: str, delimiter: str) -> list[str]:
    """A row of Markdown or of LaTeX, without its escapes, bold or mathematics."""
    line = re.sub(r"\\\\\s*(\\hline)?\s*$", "", line) if delimiter == "&" else line
    inside = re.sub(r"^\s*\||(?<!\\)\|\s*$", "", line)
    cells = rejoined(re.split(rf"(?<!\\)[{delimiter}]", inside), delimiter)
    bare = (without_markup(cell).strip() for cell in cells)
    return [re.sub(r"\\([^\w\s]|_)", r"\1", cell) for cell in bare]


def rows_of(text: str, delimiter: str, skipped: int = 0) -> Iterator[Row]:
    """Blank lines and rules are left out."""
    lines = islice(map(itemgetter(0), re.finditer(".*\n|.+", text)), skipped, None)
    if delimiter in ",;\t":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield skipped + reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"line {skipped + reader.line_num}: {error}") from None
        return
    for place, line in enumerate(lines, skipped + 1):
        if line.strip() and not _RULE.fullmatch(line):
            if delimiter == SPACES:
                yield place, [inside or word for inside, word in _WORD.findall(line)]
            else:
                yield place, _marked_up(line, delimiter)


def filled_lines(text: str) -> int:
    return sum(bool(line.strip(" ,;\t")) for line in text.split("\n"))


def counts_from(first: int, labels: list[str]) -> bool:
    """Whether they only number the rows or the columns."""
    return labels == [str(number) for number in range(first, first + len(labels))]


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]

    @property
    def exact_names(self) -> dict[str, str]:
        """Each heading, by its spelling in the manner of `next_state`."""
        return {re.sub(r"[\s_-]+", "_", name.lower()): name for name in self.names}

    @property
    def columns(self) -> list[str | None]:
        """What each stands for. Of `done` and `terminated`, the one with the exact name counts."""
        columns, exact = columns_of(self.names), self.exact_names
        return [
            None if columns.count(column) > 1 and exact.get(column or "", name) != name else column
            for name, column in zip(self.names, columns, strict=True)
        ]

    def _has_row_numbers(self, text: str) -> bool:
        """As R and pandas print them: in a first column that has no heading."""
        rows = islice(rows_of(text, self.delimiter, self.line), 50)
        top = [rejoined(cells, self.delimiter) for _, cells in rows]
        numbers = [cells[0].strip(" .") for cells in top]
        is_wider = all(len(cells) == len(self.names) + 1 and cells[-1].strip() for cells in top)
        return is_wider and (counts_from(0, numbers) or counts_from(1, numbers))

    def rows(self, text: str) -> Iterator[Row]:
        """Each has a cell for each column."""
        width, is_numbered = len(self.names), self._has_row_numbers(text)
        last_needed = max(at for at, column in enumerate(self.columns) if column)
        for line, cells in rows_of(text, self.delimiter, self.line):
            if len(cells) != width or is_numbered:
                if len(cells) > width:
                    cells = rejoined(cells, self.delimiter)
                if is_numbered:
                    cells = cells[1:]
                if cells and cells[0].startswith("#") and len(cells) != width:
                    continue
                if len(cells) <= last_needed or "".join(cells[width:]).strip():
                    raise InputError(
                        f"line {line}, column {min(len(cells), width) + 1}: "
                        f"the header has {width} fields, but this row has {len(cells)}"
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            yield line, cells


def _phrases(words: list[str]) -> list[str]:
    """Where spaces part the columns, `Next State` is still one heading, and so is `State (s)`."""
    names: list[str] = []
    for word in words:
        goes_on = names and (word.startswith("(") or names[-1].lower() in _QUALIFIERS)
        if goes_on and column_of(f"{names[-1]} {word}"):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _headers(text: str) -> Iterator[Header]:
    """Each way in which one of the first lines could be a header."""
    for place, line in enumerate(text[:100_000].split("\n")[:HEADER_WITHIN], 1):
        for delimiter in _DELIMITERS:
            # numpy writes its header as a comment.
            for _, cells in rows_of(line[:5000].removeprefix("#"), delimiter):
                names = _phrases(cells) if delimiter == SPACES else rejoined(cells, delimiter)
                header = Header(place, delimiter, [name.strip() for name in names])
                is_prose = delimiter == SPACES and 2 * header.columns.count(None) > len(names)
                if not is_prose and all(as_number(name) is None for name in names):
                    yield header


def find_header(text: str, fits: Callable[[set[str]], bool]) -> Header | None:
    """Of those whose columns `fits` accepts, the first that names the most."""
    named = ((header, {*filter(None, header.columns)}) for header in _headers(text))
    found = [(len(columns), header) for header, columns in named if fits(columns)]
    return max(found, key=itemgetter(0))[1] if found else None


def flag(text: str) -> bool:
    return _FLAGS[one_of(re.sub(r"[.,]0+(e\+00)?$", "", text.strip()), "flag", _FLAGS)]


class Numbers:
    """The numbers of one file. A comma inside a cell can only part decimals, or thousands."""

    def __init__(self) -> None:
        self._has_decimal_commas = False
        self._grouped_by_point = ""
        """The latest number such as 1.200, which may be 1200 in a file with decimal commas."""

    def read(self, text: str, name: str, *bounds: float) -> float:
        text = text.strip()
        grouped = _THOUSANDS.fullmatch(text)
        group_mark = grouped[1] if grouped else None
        if "," in text:
            self._has_decimal_commas = True
        if group_mark == ".":
            self._grouped_by_point = text
        if group_mark == "," or (self._has_decimal_commas and self._grouped_by_point):
            doubtful = quoted(self._grouped_by_point or text)
            raise InputError(
                f"{doubtful} is ambiguous here: its mark may part decimals or thousands"
            )
        decimal = text.replace(",", ".")
        return number(decimal if as_number(decimal) is not None else text, name, *bounds)


def is_number(text: str) -> bool:
    return as_number(text.replace(",", ".")) is not None


def split_names(text: str | None) -> list[str]:
    """Parted by commas or semicolons or, if there are none, by spaces."""
    parts = rejoined(re.split("[,;]", text or ""), ",")
    if len(parts) == 1:
        parts = re.findall(r"\S*\([^()]*\)\S*|\S+", parts[0])
    return [tidy(part) for part in parts if part.strip()]


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS
