"""A worked exercise as plain text for a terminal, with every sum written out."""

import re
import textwrap
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from rich.cells import cell_len

from tdtui.explain.solution import Solution, number
from tdtui.explain.sums import formulas, sums_of
from tdtui.explain.working import Worked

WIDTH = 80
_WIDEST_MARGIN = 40
"""Longer names push their own lines to the right, and leave the others alone."""
_BREAKS = re.compile(r" (?=[-+=] )")

Spell = Callable[[str], str]
"""Makes text fit for the terminal. It can change the width, so it comes before any measuring."""


def _left(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


def _paragraph(text: str, first: str = "", later: str = "  ") -> str:
    lines = textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )
    return "".join(f"{line}\n" for line in lines)


class _Listing:
    """Names stand in a margin, so that the sums of all steps begin in one column."""

    def __init__(self, solution: Solution, spell: Spell) -> None:
        self._solution, self._spell, self._episode = solution, spell, 0
        episodes = solution.problem.episodes
        taken, self._formulas = episodes.transitions, formulas(solution.problem.settings)
        self._equals, self._becomes = " = ", spell(" ← ")
        target, delta, entry = (spell(name) for name, _ in self._formulas)
        widths = np.array([cell_len(spell(name)) for name in episodes.states])
        self._digits = len(str(np.bincount(episodes.episode).max()))
        self._from_width = int(widths[taken.state].max())
        path = self._from_width + len(spell(" → ")) + int(widths[taken.onward].max())
        widest = solution.entry(0, int(taken.state[widths[taken.state].argmax()]), 0)
        actions = [cell_len(spell(name)) for name in episodes.actions] if solution.control else [0]
        # It must hold a step's number and path, the longest entry, and the entry in the formula.
        margin = max(
            2 + self._digits + 2 + path + 2 + len(target + self._equals),
            2 + cell_len(spell(widest)) + max(actions) - actions[0] + len(self._becomes),
            2 + len(entry + self._becomes),
        )
        self._margin = min(margin, _WIDEST_MARGIN)
        self._target = target + self._equals
        self._delta = _right(delta + self._equals, self._margin)
        self._entry, self._path = cache(self._entry_label), cache(self._path_label)

    def _entry_label(self, entry: tuple[int, int, int]) -> str:
        return _right(self._spell(self._solution.entry(*entry)) + self._becomes, self._margin)

    def _path_label(self, transition: tuple[int, int]) -> str:
        """What follows a step's number, up to its target's sum."""
        path = self._spell(self._solution.transition(*transition))
        room = self._margin - self._digits - 4 - len(self._target)
        if cell_len(path) + 2 > room:
            return f"{path}\n{_right(self._target, self._margin)}"
        return _left(path, room) + self._target

    def _folded(self, text: str) -> str:
        """A sum that is too long goes on below, from one of its operators."""
        room = WIDTH - self._margin
        if len(text) <= room:
            return text
        lines = [""]
        for part in _BREAKS.split(text):
            if lines[-1] and len(lines[-1]) + 1 + len(part) > room:
                lines.append(part)
            else:
                lines[-1] += f" {part}" if lines[-1] else part
        return ("\n" + " " * (self._margin - 2)).join(lines)

    def key(self) -> str:
        signs = self._equals, self._equals, self._becomes
        return "\n" + "".join(
            f"{_right(self._spell(name) + sign, self._margin)}{self._folded(self._spell(formula))}\n"
            for (name, formula), sign in zip(self._formulas, signs, strict=True)
        )

    def lines(self, worked: Worked) -> str:
        solution, fold, lines = self._solution, self._folded, []
        sums = sums_of(solution.problem, worked)
        targets = zip(sums.targets, sums.deltas, strict=True)
        for opens, episode, step, transition, entry, update in zip(
            worked.opens.tolist(), solution.problem.episodes.episode[worked.row].tolist(),
            solution.step_labels(worked), solution.transitions(worked), solution.entries(worked),
            sums.updates, strict=True,
        ):  # fmt: skip
            if opens:
                if episode != self._episode:
                    self._episode = episode
                    lines.append(f"\nEpisode {episode:,}")
                else:
                    lines.append("")
                target, delta = next(targets)
                counted = self._spell(step).rjust(self._digits)
                lines.append(f"  {counted}  {self._path(transition)}{fold(target)}")
                lines.append(self._delta + fold(delta))
            lines.append(self._entry(entry) + fold(update))
        return "\n".join(lines) + "\n"


def _on_their_points(cells: list[str]) -> list[str]:
    """Numbers padded so that their decimal points are in line."""
    wholes = [len(cell.partition(".")[0]) for cell in cells]
    before = max(wholes)
    return [" " * (before - whole) + cell for cell, whole in zip(cells, wholes, strict=True)]


def _final_table(solution: Solution, spell: Spell) -> Iterator[str]:
    """Actions that do not fit beside each other go on in another block."""

    def padded(cells: list[str]) -> list[str]:
        width = max(map(cell_len, cells))
        return [_left(cell, width) for cell in cells]

    states, *actions = zip(*solution.final_rows(solution.touched()), strict=True)
    names = padded([f"  {spell(str(state))}" for state in states])
    rows = names
    for head, *values in actions:
        column = padded([spell(str(head)), *_on_their_points([*map(number, values)])])
        if rows is not names and cell_len(f"{rows[0]}   {column[0]}") > WIDTH:
            yield "".join(f"{row.rstrip()}\n" for row in rows) + "\n"
            rows = names
        rows = [f"{row}   {cell}" for row, cell in zip(rows, column, strict=True)]
    yield "".join(f"{row.rstrip()}\n" for row in rows)


def as_plain_text(solution: Solution, spell: Spell) -> Iterator[str]:
    yield _paragraph(spell(solution.heading))
    for note in solution.notes:
        yield _paragraph(spell(note), "  - ", "    ")
    if solution.listing:
        listing = _Listing(solution, spell)
        yield listing.key()
        yield from map(listing.lines, solution.updates())
    yield "\nFinal values\n"
    yield from _final_table(solution, spell)
    for note in solution.closing_notes():
        yield "\n" + _paragraph(spell(note))
