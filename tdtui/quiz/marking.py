"""Marking a class: one slip costs one mark, however many later answers are built on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from tdtui.base.sheets import is_blank
from tdtui.check.backups import worked
from tdtui.check.mistakes import Mistake
from tdtui.quiz.answers import is_right, mistakes_behind, read_answer, wrong_answers
from tdtui.quiz.exercises import backup_of_all, solved
from tdtui.quiz.sheets import Sheet, Worksheets

Result = Literal["right", "follow-through", "wrong", "blank", "unreadable"]


class Mark(NamedTuple):
    typed: str
    result: Result
    key: float
    expected: float
    """From the student's own earlier answers."""
    mistake: Mistake | None = None


class Paper(NamedTuple):
    sheet: Sheet
    marks: list[Mark]

    @property
    def total(self) -> int:
        return sum(mark.result in ("right", "follow-through") for mark in self.marks)

    @property
    def mistakes(self) -> list[Mistake]:
        return [*dict.fromkeys(mark.mistake for mark in self.marks if mark.mistake)]


class Marking(NamedTuple):
    worksheets: Worksheets
    students: list[Paper]
    absent: list[str]
    """Those with no row, or with an empty one."""

    @property
    def commonest(self) -> list[tuple[Mistake, int]]:
        """With how many students made each."""
        return Counter(mistake for each in self.students for mistake in each.mistakes).most_common()

    @property
    def mean(self) -> float:
        return sum(each.total / len(each.marks) for each in self.students) / len(self.students)


def _marked(worksheets: Worksheets, sheet: Sheet, typed: Sequence[str]) -> Paper:
    settings, unit = worksheets.settings, 10.0**-worksheets.decimals
    answers = [*map(read_answer, typed)]
    values = [None if answer is None else answer.value for answer in answers]
    backup = backup_of_all(settings, [solved(worksheets.world, settings, sheet.exercise, values)])
    expected, wrongs = worked(backup).new.tolist(), wrong_answers(backup, "new")
    # With 0 for every value, many updates would follow through.
    is_a_guess = len({*values} - {None}) == 1
    marks = []
    suspects: dict[int, Sequence[Mistake]] = {}
    for at, answer in enumerate(answers):
        key = sheet.key.parts[at].update.new
        result: Result = "wrong"
        if answer is None:
            result = "blank" if is_blank(typed[at]) else "unreadable"
        elif is_right(answer, key, wrongs, at, unit):
            result = "right"
        elif is_right(answer, expected[at], wrongs, at, unit) and not is_a_guess:
            # With no wrong answer before it, it differs from the key only by their rounding.
            result = "follow-through" if suspects else "right"
        else:
            suspects[at] = mistakes_behind(answer, expected[at], wrongs, at, unit)
        marks.append(Mark(typed[at], result, key, expected[at]))
    # Where several mistakes give one number, the student's other answers tell which it was.
    times = Counter(mistake for each in suspects.values() for mistake in each)
    for at, each in suspects.items():
        marks[at] = marks[at]._replace(mistake=max(each, key=times.__getitem__, default=None))
    return Paper(sheet, marks)


def mark_class(worksheets: Worksheets, answers: Mapping[str, Sequence[str]]) -> Marking:
    present = [sheet for sheet in worksheets.sheets if any(answers.get(sheet.name, ()))]
    absent = [sheet.name for sheet in worksheets.sheets if not any(answers.get(sheet.name, ()))]
    return Marking(
        worksheets, [_marked(worksheets, sheet, answers[sheet.name]) for sheet in present], absent
    )
