"""Worksheets as files: one for each student, the key, and a blank spreadsheet for the answers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tdtui.base.spreadsheets import plain_csv, safe_csv
from tdtui.explain.conventions import COUNTING
from tdtui.explain.solution import number
from tdtui.export.documents import Document, to_json
from tdtui.export.pages import Block, PageTable, Title, page_text
from tdtui.learning.records import Transition
from tdtui.learning.settings import SETTINGS, summary
from tdtui.quiz import stored
from tdtui.quiz.parts import UpdateParts
from tdtui.quiz.sheets import Sheet, Worksheets

BLANK_ANSWERS = "answers-blank.csv"
EXCEL_MARK = "\ufeff"
"""A byte order mark. Without it, Excel misreads every accent in a CSV file."""
_PLAIN_NAME = re.compile(r"\w+(-\w+)*")


def _unused(worksheets: Worksheets) -> tuple[str, ...]:
    epsilon = () if worksheets.settings.algorithm.target_uses_epsilon else ("epsilon",)
    return ("seed", "policy", "max-steps", "init", "summed", *epsilon)


def shown(value: float) -> str:
    return number(value).replace("-", "−")


def entry_of(worksheets: Worksheets, parts: UpdateParts) -> str:
    world, (_, state, action) = worksheets.world, parts.update.entry
    if worksheets.settings.algorithm.control:
        return f"Q({world.states[state]}, {world.actions[action]})"
    return f"V({world.states[state]})"


class _NamedStep(NamedTuple):
    taken: Transition
    start: list[str]
    """S and, in control, A."""
    next_state: str
    next_action: str
    """Only where the episode is cut off, since no later step then shows it."""


def _start_heads(worksheets: Worksheets) -> list[str]:
    return ["state", "action"] if worksheets.settings.algorithm.control else ["state"]


def _steps(worksheets: Worksheets, sheet: Sheet) -> list[_NamedStep]:
    world, steps = worksheets.world, []
    for taken, move in zip(sheet.key.taken, sheet.exercise.moves, strict=True):
        start, next_action = [world.states[taken.state]], ""
        if worksheets.settings.algorithm.control:
            start.append(world.actions[taken.action])
            if move.cut_off:
                next_action = world.actions[move.next_action or 0]
        next_state = "end" if taken.terminated else world.states[taken.next_state]
        steps.append(_NamedStep(taken, start, next_state, next_action))
    return steps


def episodes_of(worksheets: Worksheets, sheet: Sheet) -> str:
    """As `explain` reads them: a line for each episode, or rows if some name needs quotes."""
    steps, text = _steps(worksheets, sheet), ""
    names = (name for step in steps for name in (*step.start, step.next_state))
    if not all(map(_PLAIN_NAME.fullmatch, names)):
        heads = *_start_heads(worksheets), "next_state", "reward", "next_action", "terminated"
        rows = (
            (*start, next_state, taken.reward, next_action, taken.terminated)
            for taken, start, next_state, next_action in steps
        )
        return plain_csv([heads, *rows])
    for taken, start, next_state, next_action in steps:
        items = [*start, repr(taken.reward).removesuffix(".0")]
        if taken.over and not taken.terminated:
            items += [next_state, next_action]
        text += ",".join(filter(None, items)) + ("\n" if taken.over else ",")
    return text.rstrip("\n")


def _entries(sheet: Sheet) -> dict[tuple[int, int], float]:
    rows = sheet.exercise.initial.items()
    return {(s, a): value for s, row in rows for a, value in enumerate(row) if value > -np.inf}


def options_of(worksheets: Worksheets, sheet: Sheet) -> list[str]:
    """With them, `explain` needs no world."""
    world, settings, entries = worksheets.world, worksheets.settings, _entries(sheet)
    keys = [key for key in SETTINGS if settings.applies(key) and key not in _unused(worksheets)]
    options = [word for key in keys for word in (f"--{key}", settings.text(key))]
    names = [
        f"{world.states[s]}:{world.actions[a]}" if settings.algorithm.control else world.states[s]
        for s, a in entries
    ]
    if settings.algorithm.control:
        everywhere = len(entries) == len(sheet.exercise.initial) * len(world.actions)
        options += ["--actions", ",".join(world.actions if everywhere else names)]
    if not episodes_of(worksheets, sheet).startswith("state,"):
        options += ["--order", "s,a,r" if settings.algorithm.control else "s,r"]
    pairs = zip(names, entries.values(), strict=True)
    return [
        *options,
        "--init",
        ",".join(f"{name}={repr(value).removesuffix('.0')}" for name, value in pairs),
    ]


def _final(worksheets: Worksheets, sheet: Sheet) -> Document:
    world, final = worksheets.world, Document()
    updates = (parts.update for parts in sheet.key.parts)
    learned = {(update.entry.state, update.entry.action): update.new for update in updates}
    for (state, action), value in (_entries(sheet) | learned).items():
        if worksheets.settings.algorithm.control:
            final.setdefault(world.states[state], {})[world.actions[action]] = value
        else:
            final[world.states[state]] = value
    return final


def sheets_document(worksheets: Worksheets, files: list[str] | None) -> Document:
    sheets = [
        {
            "name": sheet.name,
            "file": files and files[at],
            "episodes": episodes_of(worksheets, sheet),
            "options": options_of(worksheets, sheet),
            "answers": _final(worksheets, sheet),
            "questions": [
                {
                    "step": parts.update.step,
                    "entry": entry_of(worksheets, parts),
                    "answer": parts.update.new,
                }
                for parts in sheet.key.parts
            ],
        }
        for at, sheet in enumerate(worksheets.sheets)
    ]
    return {
        "world": worksheets.world.name,
        "seed": worksheets.settings.seed,
        "decimals": worksheets.decimals,
        "hidden_mistakes": [mistake.name for mistake in worksheets.untold],
        "sheets": sheets,
    }


def _conventions(worksheets: Worksheets, sheet: Sheet) -> str:
    settings, algorithm = worksheets.settings, worksheets.settings.algorithm
    notes = []
    if any(taken.terminated for taken in sheet.key.taken):
        notes.append("The state end is terminal, and is worth 0.")
    if sheet.exercise.moves[-1].cut_off:
        next_action = _steps(worksheets, sheet)[-1].next_action
        ahead = f", and its next action is {next_action}" if next_action else ""
        notes.append(f"The episode is unfinished{ahead}.")
    notes += [algorithm.timing(settings.trace == "replacing"), *algorithm.conventions]
    if settings.alpha.power:
        notes.append(COUNTING)
    return " ".join(notes)


def _initial_table(worksheets: Worksheets, sheet: Sheet) -> PageTable:
    """It leaves out an action that none of its states allows."""
    world, entries = worksheets.world, _entries(sheet)
    actions = sorted({action for _, action in entries})
    control = worksheets.settings.algorithm.control
    heads = [world.actions[action] for action in actions] if control else ["V"]
    rows = []
    for state in sheet.exercise.initial:
        cells = (shown(entries[state, a]) if (state, a) in entries else "" for a in actions)
        rows.append([world.states[state], *cells])
    return PageTable(["state", *heads], rows)


def _sheet(worksheets: Worksheets, sheet: Sheet) -> Iterator[Block]:
    settings, algorithm = worksheets.settings, worksheets.settings.algorithm
    yield Title(f"{algorithm.title} worksheet: {sheet.name}")
    used = summary(settings, _unused(worksheets)).replace("  ", ", ")
    yield f"Apply {algorithm.title} to the steps below, with {used}. {_conventions(worksheets, sheet)}"
    yield Title(f"{algorithm.table_names[0]} at the start", starts_page=False)
    yield _initial_table(worksheets, sheet)
    yield Title("Steps", starts_page=False)
    yield PageTable(
        ["step", *_start_heads(worksheets), "reward", "next state"],
        [
            [str(n), *step.start, shown(step.taken.reward), step.next_state]
            for n, step in enumerate(_steps(worksheets, sheet), 1)
        ],
    )
    yield Title("Your answers", starts_page=False)
    yield f"Give each entry's new value to {worksheets.decimals} decimal places, and carry on from your own answers."
    yield PageTable(
        ["question", "update for step", "entry", "new value"],
        [
            [str(n), str(p.update.step), entry_of(worksheets, p), ""]
            for n, p in enumerate(sheet.key.parts, 1)
        ],
        has_blanks=True,
    )


def _key(worksheets: Worksheets) -> Iterator[Block]:
    settings = worksheets.settings
    yield Title(f"Key: {settings.algorithm.title} on {worksheets.world.name}, seed {settings.seed}")
    traced = settings.algorithm.traced
    heads = ["question", "entry", "old", "target", "δ", "new value"]
    if traced:
        heads.insert(-1, "trace")
    for sheet in worksheets.sheets:
        yield Title(f"For {sheet.name}", starts_page=False)
        rows = []
        for n, parts in enumerate(sheet.key.parts, 1):
            update = parts.update
            numbers = [update.old, update.target.value, update.delta, update.new]
            if traced:
                numbers.insert(-1, update.trace)
            rows.append([str(n), entry_of(worksheets, parts), *map(shown, numbers)])
        yield PageTable(heads, rows)


def file_names(students: Sequence[str], suffix: str) -> list[str]:
    """A number keeps them apart, and no name can lead out of the folder."""
    digits, names = len(str(len(students))), []
    for at, student in enumerate(students, 1):
        letters = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode()
        words = [] if student == str(at) else re.findall("[a-z0-9]+", letters.lower())
        names.append(f"sheet-{'-'.join([f'{at:0{digits}}', *words])[:60]}{suffix}")
    return names


def page_names(students: Sequence[str]) -> set[str]:
    """Of all that may have been written for them."""
    stems = [*file_names(students, ""), "all", "key"] if students else []
    return {stem + suffix for stem in stems for suffix in (".md", ".tex")}


def _blank_answers(worksheets: Worksheets) -> str:
    questions = max(len(sheet.key.parts) for sheet in worksheets.sheets)
    heads = ["name", *(f"q{n}" for n in range(1, questions + 1))]
    blanks = [""] * questions
    return EXCEL_MARK + safe_csv([heads, *([sheet.name, *blanks] for sheet in worksheets.sheets)])


def files_of(worksheets: Worksheets, suffix: str) -> dict[str, str]:
    pages = [[*_sheet(worksheets, sheet)] for sheet in worksheets.sheets]
    names = file_names([sheet.name for sheet in worksheets.sheets], suffix)
    files = {name: page_text(page, suffix) for name, page in zip(names, pages, strict=True)}
    return files | {
        f"all{suffix}": page_text((block for page in pages for block in page), suffix),
        f"key{suffix}": page_text(_key(worksheets), suffix),
        BLANK_ANSWERS: _blank_answers(worksheets),
        stored.NAME: to_json(stored.as_stored(worksheets)),
    }
