"""The spreadsheet of a class's answers: a row for each student, and a column for each question."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from tdtui.base.checks import InputError, located, quoted
from tdtui.base.names import without_point
from tdtui.base.sheets import Header, rows_of
from tdtui.quiz.roster import headers_in, name_in, name_reader, read_list, spelling
from tdtui.quiz.sheets import Sheet

_QUESTION = re.compile(
    r"(?:(?:q|question|a|answer|no\.?)[\s_#-]*|#)?(\d{1,2})(?:\.0+|[.:)](?!\d).*|\s+\D.*)?",
    re.IGNORECASE,
)


def _questions(header: Header) -> dict[int, int]:
    """The column of each, by its number."""
    columns: dict[int, int] = {}
    for at, heading in enumerate(header.names):
        match = _QUESTION.fullmatch(heading.strip())
        if match and columns.setdefault(int(match[1]), at) != at:
            raise InputError(f"line {header.line}: two columns are for question {match[1]}")
    return columns


def _header(text: str, questions: int) -> Header:
    for header in headers_in(text):
        numbers = [match for name in header.names if (match := _QUESTION.fullmatch(name.strip()))]
        has_names = name_reader(header) or not _QUESTION.fullmatch(header.names[0])
        if has_names and {1, 2} <= {int(match[1]) for match in numbers}:
            if missing := {*range(1, questions + 1)} - _questions(header).keys():
                raise InputError(
                    f"line {header.line}: there is no column for question {min(missing)}"
                )
            return header
    raise InputError(
        "it needs a header such as name,q1,q2,…; the blank one beside the sheets has that"
    )


def _whose(name: str, known: dict[str, Sheet]) -> Sheet:
    if sheet := known.get(spelling(name)) or known.get(without_point(name)):
        return sheet
    near = get_close_matches(spelling(name), known, 1)
    hint = f"; is it {quoted(known[near[0]].name)}?" if near else ""
    raise InputError(
        f"no sheet was made for {quoted(name)}{hint}" if name else "this row has no name"
    )


def read_answers(path: Path, sheets: Sequence[Sheet]) -> dict[str, list[str]]:
    """As they were typed, by the name on the sheet."""
    text, known = read_list(path), {spelling(sheet.name): sheet for sheet in sheets}
    answers, lines = dict[str, list[str]](), dict[str, int]()
    with located(str(path)):
        header = _header(text, max(len(sheet.key.parts) for sheet in sheets))
        columns = _questions(header)
        name_of = name_reader(header) or (lambda cells: name_in(cells[:1]))
        for line, cells in rows_of(text, header.delimiter, header.line):
            with located(f"line {line}"):
                if "".join(cells[len(header.names) :]).strip():
                    raise InputError(
                        f"the header has {len(header.names)} fields, but this row has {len(cells)}; "
                        "put quotes round a name or a number that has a comma"
                    )
                sheet, cells = _whose(name_of(cells), known), cells + [""] * len(header.names)
                if lines.setdefault(sheet.name, line) != line:
                    raise InputError(
                        f"{quoted(sheet.name)} is on line {lines[sheet.name]} too; keep one row"
                    )
                answers[sheet.name] = [
                    cells[columns[n]].strip() for n in range(1, len(sheet.key.parts) + 1)
                ]
    return answers
