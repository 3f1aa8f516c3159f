"""A class's marks, for printing."""

from collections.abc import Iterator

from tdtui.base.names import count, listed
from tdtui.quiz.marking import Marking, Paper
from tdtui.render.drawing.canvas import Canvas, Line, text_block
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.tables import table_lines

_SIGNS = {"right": "+", "follow-through": "f", "wrong": "x", "blank": ".", "unreadable": "?"}
_LONGEST_NAME = 32


def _row(ruler: Canvas, student: Paper) -> list[Line]:
    palette = ruler.palette
    inks = {"right": palette.good, "follow-through": palette.accent, "blank": palette.dim}
    signs: Line = [(_SIGNS[m.result], inks.get(m.result, palette.bad)) for m in student.marks]
    names = [mistake.name for mistake in student.mistakes]
    if any(mark.result == "wrong" and mark.mistake is None for mark in student.marks):
        names.append("not recognised")
    return [
        [(ruler.shortened(student.sheet.name, _LONGEST_NAME), palette.text)],
        [(f"{student.total}/{len(student.marks)} ", palette.text.strong)],
        signs,
        [(f" {', '.join(names)}", palette.text)],
    ]


def marks_report(width: int, palette: Palette, marking: Marking) -> Iterator[Canvas]:
    ruler, algorithm = Canvas(width, 0, palette), marking.worksheets.settings.algorithm
    rows = [_row(ruler, student) for student in marking.students]
    lines = table_lines(ruler, ["name", "marks ", "answers", " mistakes"], rows, right=[1])
    lines += [[("  ".join(f"{sign} {result}" for result, sign in _SIGNS.items()), palette.dim)], []]
    lines.append(
        [
            (
                f"{count(len(rows), 'student')}, with a mean of {marking.mean:.0%}.",
                palette.text.strong,
            )
        ]
    )
    if marking.absent:
        lines.append(
            [(f"No answers from {len(marking.absent):,}: {listed(marking.absent)}.", palette.text)]
        )
    if marking.commonest:
        lines += [[], [("Commonest mistakes", palette.accent)]]
    for mistake, times in marking.commonest:
        lines.append([
            (f"{count(times, 'student')}: ", palette.text.strong),
            (f"{mistake.described(algorithm)} ({mistake.name}). ", palette.text),
            (mistake.advised(algorithm), palette.dim),
        ])  # fmt: skip
    yield text_block(width, palette, [row for line in lines for row in ruler.wrap(line, width, 2)])
