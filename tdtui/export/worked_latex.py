"""A worked exercise as LaTeX, in tables that fit the text of an A4 page."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import batched, cycle, starmap

from tdtui.explain.solution import Solution, number
from tdtui.export.latex import MACROS, in_latex, room_for

Row = Sequence[str]

_LINE, _GAP = 38.5, 0.7
"""In ems of \\footnotesize. The line is the narrowest that the article class has on A4."""
_NARROWEST_NAME, _WIDEST_NUMBER = 7, 7
_MOST_ROWS = 5000
"""In one table, whose columns are measured before it is written."""
_MOST_ACTIONS = 4
"""Side by side, in the final table."""

_OPENING = r"""% Compile this file by itself, or \input it into a document that has \usepackage{longtable}.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\tdtuiend{}\else
\documentclass[a4paper]{article}\usepackage{longtable}\begin{document}\def\tdtuiend{\end{document}}\fi
"""
_escaped = cache(in_latex)


def _widths(rows: Sequence[Row]) -> list[float]:
    """What each column would like."""
    return [max(map(room_for, {*cells})) + 0.1 for cells in zip(*rows, strict=True)]


def _breaking(text: str, width: float) -> str:
    """A name that is too long for its column may break anywhere."""
    fits = all(room_for(word) <= width for word in text.split())
    return _escaped(text) if fits else r"\allowbreak{}".join(map(_escaped, text))


def _lines(rows: Iterable[Row], together: int = 1) -> str:
    """No page ends among the lines that belong `together`."""
    ends = cycle([r"\\*"] * (together - 1) + [r"\\[0.7ex]" if together > 1 else r"\\"])
    return "".join(f"{' & '.join(row)} {next(ends)}\n" for row in rows)


def _long_table(rows: Sequence[Row], widths: list[float], named: Sequence[int], lines: int) -> str:
    """Each item takes `lines` rows, and the first item is the heads. `named` columns hold names.

    All widths are fixed, so that LaTeX need run only once.
    """

    @cache
    def in_a_box(column: int, text: str) -> str:
        width, side = widths[column], "right" if column in named else "left"
        return rf"\parbox[t]{{{width:.1f}em}}{{\ragged{side}\strut {_breaking(text, width)}\strut}}"

    @cache
    def cell(column: int, text: str) -> str:
        return _escaped(text) if room_for(text) <= widths[column] else in_a_box(column, text)

    heads = _lines(([*starmap(in_a_box, enumerate(row))] for row in rows[:lines]), lines)
    body = _lines(([*starmap(cell, enumerate(row))] for row in rows[lines:]), lines)
    columns = "".join("l" if column in named else "r" for column in range(len(widths)))
    return (
        f"\n{{\\footnotesize\\setlength{{\\tabcolsep}}{{{_GAP / 2}em}}\n\\begin{{longtable}}{{{columns}}}\n"
        f"{heads}\\hline\\noalign{{\\smallskip}}\\endhead\n{body}\\end{{longtable}}}}\n"
    )


def _folded(row: Row, lines: int) -> list[Row]:
    """The transition goes above the entry, and the new value stays last."""
    episode, step, transition, entry, *numbers = row
    if lines == 1:
        return [(episode, step, transition, numbers[0], entry, *numbers[1:])]
    across = math.ceil(len(numbers) / lines)
    numbers[-2:-2] = [""] * (across * lines - len(numbers))
    starts = [(episode, step, transition), ("", "", entry), ("", "", "")]
    parts = batched(numbers, across, strict=True)
    return [(*start, *part) for start, part in zip(starts, parts, strict=False)]


def _updates_table(heads: Row, rows: Sequence[Row]) -> str:
    """With as few lines to an update as leave room for the names."""
    for lines in (1, 2, 3):
        named = (2, 4) if lines == 1 else (2,)
        folded = [line for row in (heads, *rows) for line in _folded(row, lines)]
        widths = _widths(folded)
        wanted = sum(widths[column] for column in named)
        spare = _LINE - _GAP * len(widths) - sum(widths) + wanted
        if spare >= (wanted if lines == 1 else min(wanted, _NARROWEST_NAME)):
            break
    for column in named:
        widths[column] = min(widths[column], spare)
    return _long_table(folded, widths, named, lines)


def _updates_tables(solution: Solution) -> Iterator[str]:
    algorithm = solution.problem.settings.algorithm
    fields = {"R": "reward"}
    if algorithm.bootstraps_from:
        fields["bootstrap"] = "onward"
    fields |= {"target": "target", "δ": "delta", "α": "alpha"}
    if algorithm.traced:
        fields["e"] = "trace"
    if algorithm.dutch:
        fields["ΔV"] = "delta_V"
    fields |= {"old": "old", "new": "new"}

    def rows() -> Iterator[Row]:
        for worked in solution.updates():
            numbers = (map(number, getattr(worked, field).tolist()) for field in fields.values())
            for place, *others in zip(solution.places(worked), *numbers, strict=True):
                yield *place, *others

    for part in batched(rows(), _MOST_ROWS, strict=False):
        yield _updates_table(("ep", "t", "step", "entry", *fields), part)


def _final_tables(solution: Solution) -> Iterator[str]:
    heads, *rows = ([*map(number, row)] for row in solution.final_rows(solution.touched()))
    for columns in batched(range(1, len(heads)), _MOST_ACTIONS, strict=False):
        part = [[row[0], *(row[column] for column in columns)] for row in (heads, *rows)]
        states, *numbers = _widths(part)
        numbers = [min(width, _WIDEST_NUMBER) for width in numbers]
        spare = _LINE - _GAP * len(part[0]) - sum(numbers)
        yield _long_table(part, [min(states, spare), *numbers], (0,), 1)


def as_latex(solution: Solution) -> Iterator[str]:
    yield f"{_OPENING}{MACROS}{{\\raggedright\\paragraph{{{_escaped(solution.heading.replace('  ', ', '))}}}\n"
    yield " ".join(map(_escaped, solution.notes)) + "\\par}\n"
    yield from _updates_tables(solution)
    yield from _final_tables(solution)
    yield "".join(f"\n{_escaped(note)}\n" for note in solution.closing_notes())
    yield "\\tdtuiend\n"
