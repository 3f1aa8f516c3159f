"""A worked exercise as text, Markdown, LaTeX, CSV or JSON, written as it is computed."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import printable
from tdtui.base.spreadsheets import as_text, plain_csv
from tdtui.explain.batch import fixed_point
from tdtui.explain.conventions import conventions, heading
from tdtui.explain.problem import Problem
from tdtui.explain.working import Worked, Working
from tdtui.export.documents import by_name, to_json

Columns = dict[str, list[object]]
Rows = list[tuple[str, ...]]
_HEADINGS = {
    "episode": "ep", "step": "t", "transition": "step", "reward": "R", "entry": "entry",
    "bootstrap": "bootstrap", "target": "target", "delta": "δ", "alpha": "α", "trace": "e", "old": "old", "new": "new",
}  # fmt: skip


class Solution:
    """`columns` must be read to its end before `table` is."""

    def __init__(self, problem: Problem, batch: bool = False, listing: bool = True) -> None:
        self.problem, self.control = problem, problem.settings.algorithm.control
        self.heading, self.notes = heading(problem, batch), conventions(problem, batch)
        self.listing = listing and not batch
        self._working = Working(problem)
        self._fixed = fixed_point(problem) if batch else None
        if not batch and not listing:
            self._working.finish()

    @property
    def table(self) -> Floats:
        return self._working.table if self._fixed is None else self._fixed

    @property
    def diverged(self) -> bool:
        return self._working.diverged

    def columns(self) -> Iterator[Columns]:
        for worked in self._working.updates() if self.listing else ():
            yield self._named(worked)

    def _named(self, worked: Worked) -> Columns:
        episodes, algorithm = self.problem.episodes, self.problem.settings.algorithm
        states, actions, taken, row = (
            episodes.states,
            episodes.actions,
            episodes.transitions,
            worked.row,
        )
        columns: Columns = {
            "episode": episodes.episode[row].tolist(),
            "step": (row - episodes.episode.searchsorted(episodes.episode[row]) + 1).tolist(),
            "from": [states[state] for state in taken.state[row].tolist()],
            "reward": taken.reward[row].tolist(),
            "to": [states[state] for state in taken.onward[row].tolist()],
            "state": [states[state] for state in worked.state.tolist()],
            "action": [
                actions[action] if self.control else None for action in worked.action.tolist()
            ],
            "bootstrap": worked.onward.tolist(),
        }
        columns |= {
            name: getattr(worked, name).tolist()
            for name in ("target", "delta", "alpha", "trace", "old", "new")
        }
        if algorithm.tables:
            columns["table"] = [algorithm.tables[table] for table in worked.table.tolist()]
        if not algorithm.traced:
            del columns["trace"]
        if not algorithm.bootstraps_from:
            del columns["bootstrap"]
        return columns

    def final_rows(self) -> list[tuple[object, ...]]:
        episodes, table = self.problem.episodes, self.table
        heads = episodes.actions if self.control else ("V",)
        shown = np.where(episodes.allowed, table.astype(object), "") if self.control else table
        return [
            ("state", *heads),
            *((episodes.states[s], *shown[s].tolist()) for s in episodes.listed.tolist()),
        ]


def _number(x: object) -> str:
    return f"{round(x, 14) + 0.0:.7g}" if isinstance(x, float) else str(x)


class _Dialect:
    """How one format writes text, a table, and the notes around it."""

    def text(self, text: str) -> str:
        return printable(text)

    def opening(self, title: str, notes: list[str]) -> str:
        return "".join(f"{line}\n" for line in (title, *(f"  {note}" for note in notes)))

    def table(self, heads: tuple[str, ...], parts: Iterable[Rows]) -> Iterator[str]:
        widths = [0] * len(heads)
        for index, rows in enumerate(parts):
            rows = [heads] * (not index) + rows
            widths = [
                max(w, *map(len, c)) for w, c in zip(widths, zip(*rows, strict=True), strict=True)
            ]
            layout = "  ".join(f"{{:{width}}}" for width in widths)
            yield "\n" * (not index) + "".join(layout.format(*row).rstrip() + "\n" for row in rows)


class _Markdown(_Dialect):
    def text(self, text: str) -> str:
        return re.sub(
            r"[\\`*_\[\]<>|~&#$!]|(?<=\w)[:.@](?=[/\w])(?<!\d\.)", r"\\\g<0>", printable(text)
        )

    def opening(self, title: str, notes: list[str]) -> str:
        return f"**{self.text(title)}**\n\n" + "".join(f"- {self.text(note)}\n" for note in notes)

    def table(self, heads: tuple[str, ...], parts: Iterable[Rows]) -> Iterator[str]:
        yield f"\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}\n"
        for rows in parts:
            yield "".join(f"| {' | '.join(row)} |\n" for row in rows)


_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
    | {
        "α": r"$\alpha$",
        "γ": r"$\gamma$",
        "δ": r"$\delta$",
        "λ": r"$\lambda$",
        "ε": r"$\varepsilon$",
    }
    | {"′": "$'$", "·": r"$\cdot$", "→": r"$\to$"}
)


class _Latex(_Dialect):
    def text(self, text: str) -> str:
        return printable(text).translate(_LATEX)

    def opening(self, title: str, notes: list[str]) -> str:
        sentences = " ".join(map(self.text, notes))
        return (
            f"% Needs \\usepackage{{longtable}}.\n\\paragraph{{{self.text(title)}}}\n{sentences}\n"
        )

    def table(self, heads: tuple[str, ...], parts: Iterable[Rows]) -> Iterator[str]:
        yield f"\n\\begin{{longtable}}{{{'l' * len(heads)}}}\n{' & '.join(heads)} \\\\ \\hline \\endhead\n"
        for rows in parts:
            yield "".join(f"{' & '.join(row)} \\\\\n" for row in rows)
        yield "\\end{longtable}\n"


def _as_document(solution: Solution, dialect: _Dialect) -> Iterator[str]:
    text = cache(dialect.text)
    arrow, usual = dialect.text(" → "), solution.problem.settings.algorithm.table_names

    def rows(columns: Columns) -> Rows:
        shown = {name: list(map(_number, columns[name])) for name in _HEADINGS if name in columns}
        shown["transition"] = [
            text(a) + arrow + text(b) for a, b in zip(columns["from"], columns["to"], strict=True)
        ]
        tables = columns.get("table") or usual * len(columns["state"])
        shown["entry"] = [
            f"{text(table)}({text(state)}{'' if action is None else ',' + text(action)})"
            for table, state, action in zip(
                tables, columns["state"], columns["action"], strict=True
            )
        ]
        shown["old"] = [
            old + arrow + new for old, new in zip(shown["old"], shown.pop("new"), strict=True)
        ]
        return list(zip(*(shown[name] for name in _HEADINGS if name in shown), strict=True))

    yield dialect.opening(solution.heading, solution.notes)
    parts = solution.columns()
    if (first := next(parts, None)) is not None:
        names = [
            name
            for name in _HEADINGS
            if name != "new" and (name in first or name in ("transition", "entry"))
        ]
        heads = tuple(
            dialect.text("old → new" if name == "old" else _HEADINGS[name]) for name in names
        )
        yield from dialect.table(heads, map(rows, chain([first], parts)))
    final = [
        tuple(text(c) if isinstance(c, str) else _number(c) for c in row)
        for row in solution.final_rows()
    ]
    yield from dialect.table(final[0], [final[1:]])
    yield "\nThe values have diverged.\n" * solution.diverged


def _as_csv(solution: Solution) -> Iterator[str]:
    """The updates or, where none are listed, the final table. The first row carries the conventions."""
    text, notes = cache(as_text), " ".join([f"{solution.heading}.", *solution.notes])

    def table(heads: Iterable[object], rows: Iterable[Iterable[object]], first: bool) -> str:
        cells = [[text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        noted = [[*row, notes * (first and not index)] for index, row in enumerate(cells)]
        return plain_csv([[*map(text, heads), "conventions"]] * first + noted)

    for index, columns in enumerate(solution.columns()):
        yield table(columns, zip(*columns.values(), strict=True), not index)
    if not solution.listing:
        heads, *rows = solution.final_rows()
        yield table(heads, rows, True)


def _as_json(solution: Solution) -> Iterator[str]:
    settings, episodes = solution.problem.settings, solution.problem.episodes
    used = {key: value for key, value in settings.given().items() if key != "seed"}
    yield to_json({"settings": used, "conventions": solution.notes})[:-1] + ', "updates": ['
    for index, columns in enumerate(solution.columns()):
        updates = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        try:
            text = json.dumps(updates, allow_nan=False)
        except ValueError:
            text = to_json(updates)
        yield ", " * bool(index) + text[1:-1]
    table = solution.table if solution.control else solution.table[:, 0]
    final = by_name(table, episodes.states, episodes.listed, episodes.actions, episodes.allowed)
    yield (
        "], "
        + to_json({"q" if solution.control else "values": final, "diverged": solution.diverged})[1:]
        + "\n"
    )


def written(solution: Solution, table_format: str) -> Iterator[str]:
    if table_format in ("csv", "json"):
        return (_as_csv if table_format == "csv" else _as_json)(solution)
    return _as_document(
        solution, {"text": _Dialect, "markdown": _Markdown, "latex": _Latex}[table_format]()
    )
