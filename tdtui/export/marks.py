"""A class's marks as JSON, as a spreadsheet, and as a page of feedback for each student."""

from collections.abc import Iterator

from tdtui.base.spreadsheets import safe_csv
from tdtui.export.documents import Document
from tdtui.export.pages import Block, PageTable, Title, page_text
from tdtui.export.worksheets import EXCEL_MARK, entry_of, shown
from tdtui.quiz.marking import Marking

SUFFIXES = ".csv", ".md", ".tex"


def marks_document(marking: Marking) -> Document:
    algorithm = marking.worksheets.settings.algorithm
    students = [
        {
            "name": each.sheet.name,
            "marks": each.total,
            "out_of": len(each.marks),
            "mistakes": [mistake.name for mistake in each.mistakes],
            "answers": [
                mark._asdict() | {"mistake": mark.mistake and mark.mistake.name}
                for mark in each.marks
            ],
        }
        for each in marking.students
    ]
    commonest = [
        {"mistake": mistake.name, "students": times, "advice": mistake.advised(algorithm)}
        for mistake, times in marking.commonest
    ]
    return {
        "students": students,
        "absent": marking.absent,
        "mean": marking.mean,
        "commonest": commonest,
    }


def _csv(marking: Marking) -> str:
    questions = max(len(each.marks) for each in marking.students)
    rows: list[list[object]] = [
        ["name", "marks", "out_of", "mistakes", *(f"q{n + 1}" for n in range(questions))]
    ]
    for each in marking.students:
        results = [mark.mistake.name if mark.mistake else mark.result for mark in each.marks]
        mistakes = " ".join(mistake.name for mistake in each.mistakes)
        rows.append([each.sheet.name, each.total, len(each.marks), mistakes, *results])
    rows += [[name, "", "", "no answers"] for name in marking.absent]
    return EXCEL_MARK + safe_csv(row + [""] * (len(rows[0]) - len(row)) for row in rows)


def _feedback(marking: Marking) -> Iterator[Block]:
    worksheets, algorithm = marking.worksheets, marking.worksheets.settings.algorithm
    for each in marking.students:
        yield Title(f"{each.total} of {len(each.marks)} for {each.sheet.name}")
        rows = [
            [
                str(n),
                entry_of(worksheets, parts),
                mark.typed[:40],
                shown(mark.key),
                shown(mark.expected),
                mark.result,
            ]
            for n, (parts, mark) in enumerate(zip(each.sheet.key.parts, each.marks, strict=True), 1)
        ]
        yield PageTable(["question", "entry", "yours", "key", "from your answers", "result"], rows)
        for mistake in each.mistakes:
            numbers = [str(n) for n, mark in enumerate(each.marks, 1) if mark.mistake is mistake]
            where = f"{'questions' if len(numbers) > 1 else 'question'} {', '.join(numbers)}"
            yield f"In {where}, yours fits {mistake.described(algorithm)}. {mistake.advised(algorithm)}"


def marks_file(marking: Marking, suffix: str) -> str:
    return _csv(marking) if suffix == ".csv" else page_text(_feedback(marking), suffix)
