"""`tdtui quiz` and `tdtui mark`."""

from pathlib import Path

from tdtui.base.checks import InputError, one_of
from tdtui.base.files import file_errors
from tdtui.base.names import count
from tdtui.base.output import check_output, write_new
from tdtui.cli.options import Look, RunOptions, announce, tell
from tdtui.cli.printing import check_distinct, show, write_file
lazy from tdtui.cli.screens import open_quiz
lazy from tdtui.export import marks
lazy from tdtui.export.documents import to_json
lazy from tdtui.export.worksheets import (
    BLANK_ANSWERS,
    file_names,
    files_of,
    page_names,
    sheets_document,
)
lazy from tdtui.quiz.handed_in import read_answers
lazy from tdtui.quiz.marking import mark_class
lazy from tdtui.quiz.roster import read_roster
lazy from tdtui.quiz.sheets import Worksheets, make_sheets, settings_for_sheets
lazy from tdtui.quiz.stored import load_worksheets, names_in
lazy from tdtui.render.printed.marks import marks_report


def _write(files: dict[str, str], folder: Path, force: bool) -> None:
    with file_errors("make the folder", folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name in reversed(files):
        check_output(folder / name, force)
    # An old sheet beside the new key would be marked wrongly.
    for name in page_names(names_in(folder)) - files.keys():
        with file_errors("remove", folder / name):
            (folder / name).unlink(missing_ok=True)
    for name, text in files.items():
        write_new(folder / name, text.encode(), force)


def _warn(worksheets: Worksheets) -> None:
    if worksheets.untold:
        names = ", ".join(mistake.name for mistake in worksheets.untold)
        tell(f"With these settings, sheets may not tell the right method from: {names}.")
    if worksheets.redrawn:
        redrawn = count(worksheets.redrawn, "sheet")
        tell(
            f"To differ from the others, {redrawn} had to be drawn again; those depend on the other names."
        )


def quiz(
    run_options: RunOptions, sheets: str | None, out: Path | None, page_format: str | None, as_json: bool,
    force: bool, look: Look,
) -> None:  # fmt: skip
    if sheets is None:
        if out or page_format or as_json:
            raise InputError("say whom the sheets are for, with --sheets N or --sheets ROSTER.csv")
        open_quiz(run_options, look)
        return
    if out is None and not as_json:
        raise InputError("say where the sheets go, with --out FOLDER")
    world, names = announce(run_options.world()), read_roster(sheets)
    settings = settings_for_sheets(world, run_options.settings_for(world))
    worksheets = make_sheets(world, settings, "init" in run_options.given, names)
    suffix = ".tex" if page_format == "latex" else ".md"
    if out is not None:
        _write(files_of(worksheets, suffix), out, force)
        files = f"{count(len(names), 'sheet')}, all{suffix}, key{suffix} and {BLANK_ANSWERS}"
        tell(f"Wrote {files} to {out}, with seed {settings.seed}.")
    _warn(worksheets)
    if as_json:
        print(to_json(sheets_document(worksheets, file_names(names, suffix) if out else None)))


def mark(
    folder: Path, answers: Path, out: Path | None, as_json: bool, force: bool, look: Look
) -> None:
    check_distinct(answers, out)
    if out is not None:
        suffix = one_of(out.suffix, "kind of file for --out:", marks.SUFFIXES)
        check_output(out, force)
    worksheets = load_worksheets(folder)
    marking = mark_class(worksheets, read_answers(answers, worksheets.sheets))
    if not marking.students:
        raise InputError(f"{answers} has no answers to mark")
    if out is not None:
        write_file(out, force, marks.marks_file(marking, suffix).encode())
    if as_json:
        print(to_json(marks.marks_document(marking)))
    else:
        show(look, lambda width, palette: marks_report(width, palette, marking))
