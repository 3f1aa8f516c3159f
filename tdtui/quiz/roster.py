"""Students' names: a list of them, and the same names as people type them again."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from tdtui.base.checks import InputError, located, quoted, whole
from tdtui.base.files import read_text
from tdtui.base.names import checked_name
from tdtui.base.sheets import HEADER_WITHIN, Header, rows_of
from tdtui.base.spreadsheets import from_text
from tdtui.quiz import MAX_SHEETS

MAX_LIST_BYTES = 10_000_000
_WHOLE = re.compile(r"(student|full|your|display)?names?|students?")
_FIRST = re.compile(r"(first|given|fore)names?|first")
_LAST = re.compile(r"(last|family|sur)names?|last")
_OTHER = re.compile(r"(student|user)?(id|number)|e?mail(address)?|username|login")


def spelling(name: str) -> str:
    """The form in which names are compared, whatever their case and spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def read_list(path: Path) -> str:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path.suffix} is not read; save {path.name} as CSV")
    return read_text(path, MAX_LIST_BYTES)


def headers_in(text: str) -> Iterator[Header]:
    """Each way in which one of the first lines could be a header, with the most columns first."""
    for place, line in enumerate(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], 1):
        ways = [
            Header(place, mark, cells) for mark in ",;\t" for _, cells in rows_of(line[:5000], mark)
        ]
        yield from sorted(ways, key=lambda header: -len(header.names))[:1]


def name_reader(header: Header) -> Callable[[list[str]], str] | None:
    """What reads a row's name; None unless the header has a column for names, or two."""
    plain = [re.sub(r"[\W_]", "", heading.lower()) for heading in header.names]
    for patterns in ((_FIRST, _LAST), (_WHOLE, _LAST), (_WHOLE,), (_OTHER,)):
        columns = [
            next((at for at, name in enumerate(plain) if p.fullmatch(name)), None) for p in patterns
        ]
        if None not in columns:
            return lambda cells: name_in(
                [cells[at] for at in columns if at is not None and at < len(cells)]
            )
    return None


def name_in(cells: list[str]) -> str:
    return " ".join(word for cell in cells for word in from_text(cell).split())


def _named_lines(text: str) -> Iterator[tuple[int, str]]:
    for header in headers_in(text):
        # In a list of one column, a comma is part of a name, and somebody may be called Student.
        whole_line = len(header.names) == 1
        is_a_name = whole_line and header.line > 1 and "name" not in header.names[0].lower()
        if not is_a_name and (name_of := name_reader(header)) is not None:
            for line, cells in rows_of(text, header.delimiter, header.line):
                yield line, _joined(cells) if whole_line else name_of(cells)
            return
    for line, cells in rows_of(text, ","):
        yield line, _joined(cells)


def _joined(cells: list[str]) -> str:
    return ", ".join(filter(None, (name_in([cell]) for cell in cells)))


def read_roster(given: str) -> list[str]:
    """A number of students, or a file of their names."""
    if re.fullmatch(r"[-+]?[\d.,_]+", given):
        return [str(number) for number in range(1, whole(given, "--sheets", 1, MAX_SHEETS) + 1)]
    text, lines = read_list(Path(given)), dict[str, tuple[int, str]]()
    with located(given):
        for line, name in _named_lines(text):
            with located(f"line {line}"):
                first, _ = lines.setdefault(spelling(checked_name(name, "a student")), (line, name))
                if first != line:
                    raise InputError(
                        f"{quoted(name)} is on line {first} too; tell them apart, as with an initial"
                    )
            if len(lines) > MAX_SHEETS:
                raise InputError(f"it has more names than the limit of {MAX_SHEETS:,}")
        if not lines:
            raise InputError("it has no names; write one on each line")
    return [name for _, name in lines.values()]
