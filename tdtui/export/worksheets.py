"""Worksheets as files: one for each student, the key, and a blank spreadsheet for the answers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from tdtui.base.spreadsheets import plain_csv, safe_csv
from tdtui.explain.conventions import COUNTING
from tdtui.explain.solution import number
from tdtui.export.documents import Document, to_json
from tdtui.export.pages import Block, Table, Title, page_text
from tdtui.learning.records import Transition
from tdtui.learning.settings import SETTINGS, summary
from tdtui.quiz import stored
from tdtui.quiz.parts import UpdateParts
from tdtui.quiz.sheets import Sheet, Worksheets

BLANK_ANSWERS = "answers-blank.csv"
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


def _steps(worksheets: Worksheets, sheet: Sheet) -> Iterator[tuple[Transition, list[str], str]]:
    """Each with the names of S, of A if it matters, and of S′; and then with A′, if it must be told."""
    world, control = worksheets.world, worksheets.settings.algorithm.control
    for taken, move in zip(sheet.key.taken, sheet.exercise.moves, strict=True):
        onward = "end" if taken.terminated else world.states[taken.next_state]
        names = [
            world.states[taken.state],
            *([world.actions[taken.action]] if control else []),
            onward,
        ]
        yield taken, names, world.actions[move.next_action or 0] if control and move.cut_off else ""


def episodes_of(worksheets: Worksheets, sheet: Sheet) -> str:
    """As `explain` reads them. Rows can put quotes round any name."""
    steps, text = [*_steps(worksheets, sheet)], ""
    if not all(_PLAIN_NAME.fullmatch(name) for _, names, _ in steps for name in names):
        heads = [
            "state",
            *(["action"] if worksheets.settings.algorithm.control else []),
            "next_state",
        ]
        rows = ((*names, taken.reward, ahead, taken.terminated) for taken, names, ahead in steps)
        return plain_csv([(*heads, "reward", "next_action", "terminated"), *rows])
    for taken, (*names, onward), ahead in steps:
        unfinished = [onward, ahead] if taken.over and not taken.terminated else []
        text += ",".join(filter(None, (*names, repr(taken.reward).removesuffix(".0"), *unfinished)))
        text += "\n" if taken.over else ","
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
    learned = {parts.update.entry[1:]: parts.update.new for parts in sheet.key.parts}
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
    about = {
        "world": worksheets.world.name,
        "seed": worksheets.settings.seed,
        "decimals": worksheets.decimals,
    }
    return about | {
        "hidden_mistakes": [mistake.name for mistake in worksheets.untold],
        "sheets": sheets,
    }


def _conventions(worksheets: Worksheets, sheet: Sheet) -> str:
    settings, algorithm = worksheets.settings, worksheets.settings.algorithm
    notes = (
        ["The state end is terminal, and is worth 0."]
        if any(t.terminated for t in sheet.key.taken)
        else []
    )
    if sheet.exercise.moves[-1].cut_off:
        ahead = [*_steps(worksheets, sheet)][-1][2]
        notes.append(f"The episode is unfinished{ahead and f', and its next action is {ahead}'}.")
    notes += [algorithm.timing(settings.trace == "replacing"), *algorithm.conventions]
    if settings.alpha.power:
        notes.append(COUNTING)
    return " ".join(notes)


def _sheet(worksheets: Worksheets, sheet: Sheet) -> Iterator[Block]:
    world, settings, algorithm = (
        worksheets.world,
        worksheets.settings,
        worksheets.settings.algorithm,
    )
    yield Title(f"{algorithm.title} worksheet: {sheet.name}")
    used = summary(settings, _unused(worksheets)).replace("  ", ", ")
    yield f"Apply {algorithm.title} to the steps below, with {used}. {_conventions(worksheets, sheet)}"
    yield Title(f"{algorithm.table_names[0]} at the start", False)
    rows = sheet.exercise.initial.items()
    columns = [
        a for a in range(len(next(iter(rows))[1])) if any(row[a] > -np.inf for _, row in rows)
    ]
    yield Table(
        ["state", *(world.actions[a] if algorithm.control else "V" for a in columns)],
        [
            [world.states[s], *(shown(row[a]) if row[a] > -np.inf else "" for a in columns)]
            for s, row in rows
        ],
    )
    yield Title("Steps", False)
    yield Table(
        ["step", "state", *(["action"] if algorithm.control else []), "reward", "next state"],
        [
            [str(step), *names[:-1], shown(taken.reward), names[-1]]
            for step, (taken, names, _) in enumerate(_steps(worksheets, sheet), 1)
        ],
    )
    yield Title("Your answers", False)
    yield f"Give each entry's new value to {worksheets.decimals} decimal places, and carry on from your own answers."
    yield Table(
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
    for sheet in worksheets.sheets:
        yield Title(f"For {sheet.name}", False)
        rows = []
        for n, parts in enumerate(sheet.key.parts, 1):
            update = parts.update
            numbers = (
                update.old,
                update.target.value,
                update.delta,
                *([update.trace] if traced else []),
                update.new,
            )
            rows.append([str(n), entry_of(worksheets, parts), *map(shown, numbers)])
        yield Table(
            [
                "question",
                "entry",
                "old",
                "target",
                "δ",
                *(["trace"] if traced else []),
                "new value",
            ],
            rows,
        )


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


def files_of(worksheets: Worksheets, suffix: str) -> dict[str, str]:
    pages = [[*_sheet(worksheets, sheet)] for sheet in worksheets.sheets]
    questions = max(len(sheet.key.parts) for sheet in worksheets.sheets)
    heads = ["name", *(f"q{n}" for n in range(1, questions + 1))]
    return {
        **{
            name: page_text(page, suffix)
            for name, page in zip(
                file_names([sheet.name for sheet in worksheets.sheets], suffix), pages, strict=True
            )
        },
        f"all{suffix}": page_text((block for page in pages for block in page), suffix),
        f"key{suffix}": page_text(_key(worksheets), suffix),
        # Without the mark, Excel misreads every accent.
        BLANK_ANSWERS: "\ufeff"
        + safe_csv([heads, *([s.name, *[""] * questions] for s in worksheets.sheets)]),
        stored.NAME: to_json(stored.as_stored(worksheets)),
    }
