"""A worked exercise as text, Markdown, LaTeX, CSV or JSON, written as it is computed."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from tdtui.base.arrays import Floats
from tdtui.base.spreadsheets import as_text, plain_csv
from tdtui.explain.solution import Solution, number
from tdtui.explain.sums import formulas, sums_of
from tdtui.explain.working import Worked
from tdtui.export.documents import Document, by_name, field_of, to_json
from tdtui.export.markdown import in_markdown, markdown_table
from tdtui.export.worked_latex import as_latex
from tdtui.export.worked_text import as_plain_text
from tdtui.render.drawing.glyphs import in_ascii, spelled

__all__ = ["Solution", "written"]

Rows = list[tuple[str, ...]]
Escape = Callable[[str], str]


def _final_rows(solution: Solution, escape: Escape) -> Rows:
    return [
        tuple(escape(cell) if isinstance(cell, str) else number(cell) for cell in row)
        for row in solution.final_rows(solution.touched())
    ]


def _as_markdown(solution: Solution, ascii: bool) -> Iterator[str]:
    escape = cache(in_markdown)

    def rows(worked: Worked) -> Rows:
        sums = sums_of(solution.problem, worked)
        targets = zip(sums.targets, sums.deltas, strict=True)
        return [
            (*map(escape, place), *(next(targets) if opens else ("", "")), update)
            for place, opens, update in zip(
                solution.places(worked), worked.opens.tolist(), sums.updates, strict=True
            )
        ]

    yield f"**{escape(solution.heading)}**\n\n"
    yield "".join(f"- {escape(note)}\n" for note in solution.notes)
    if solution.listing:
        target, delta, update = formulas(solution.problem.settings)
        sums = " = ".join(target), " = ".join(delta), " ← ".join(update)
        heads = map(escape, ("ep", "t", "step", "entry", *sums))
        for part in markdown_table(heads, map(rows, solution.updates())):
            # The ASCII for · is *, and two of those would make italics.
            yield part.replace("·", r"\*") if ascii else part
    final = _final_rows(solution, escape)
    yield from markdown_table(final[0], [final[1:]])
    yield "".join(f"\n{escape(note)}\n" for note in solution.closing_notes())


def _as_csv(solution: Solution) -> Iterator[str]:
    """The updates or, where none are listed, the final table. The first row carries the conventions."""
    text, notes = cache(as_text), " ".join([f"{solution.heading}.", *solution.notes])

    def table(heads: Iterable[object], rows: Iterable[Iterable[object]], first: bool) -> str:
        cells = [[text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        noted = [[*row, ""] for row in cells]
        if first:
            if noted:
                noted[0][-1] = notes
            noted.insert(0, [*map(text, heads), "conventions"])
        return plain_csv(noted)

    for index, columns in enumerate(solution.columns()):
        yield table(columns, zip(*columns.values(), strict=True), not index)
    if not solution.listing:
        heads, *rows = solution.final_rows(solution.problem.episodes.listed)
        yield table(heads, rows, True)


def _as_json(solution: Solution) -> Iterator[str]:
    settings, episodes = solution.problem.settings, solution.problem.episodes
    used = {
        key: value for key, value in settings.given().items() if key != "seed" or settings.draws
    }
    about = {"settings": used, "reading": solution.reading, "conventions": solution.conventions}
    # One object is written in parts, so that its updates need not all be held at once.
    yield to_json(about).removesuffix("}") + ', "updates": ['
    for index, columns in enumerate(solution.columns()):
        updates = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        try:
            text = json.dumps(updates, allow_nan=False)
        except ValueError:  # Only a run that has diverged needs the slower way.
            text = to_json(updates)
        yield f", {text[1:-1]}" if index else text[1:-1]

    def named(table: Floats) -> Document:
        shaped = table if solution.control else table[:, 0]
        return by_name(shaped, episodes.states, episodes.listed, episodes.actions, episodes.allowed)

    final = {"q" if solution.control else "values": named(solution.table)}
    final |= {field_of(name): named(table) for name, table in solution.own_tables.items()}
    yield "], " + to_json(final | {"diverged": solution.diverged}).removeprefix("{") + "\n"


def written(solution: Solution, table_format: str, ascii: bool = False) -> Iterator[str]:
    if table_format == "text":
        parts = as_plain_text(solution, partial(spelled, ascii=ascii))
    elif table_format == "markdown":
        parts = _as_markdown(solution, ascii)
    else:
        parts = {"latex": as_latex, "csv": _as_csv, "json": _as_json}[table_format](solution)
    return map(in_ascii, parts) if ascii else parts
