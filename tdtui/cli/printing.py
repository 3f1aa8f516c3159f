"""Printing, progress, and the files that `--out` writes."""

import io
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

lazy import numpy as np
lazy from rich.console import Console
lazy from rich.progress import Progress

from tdtui.base.checks import InputError, located, one_of
from tdtui.base.output import check_output, whole_file, write_all
from tdtui.cli.options import Look, tell
from tdtui.export import PICTURES
lazy from tdtui.export.value_tables import ValueTable, kind_of, table_file
lazy from tdtui.render.drawing.canvas import Canvas
lazy from tdtui.render.drawing.output import printed
lazy from tdtui.render.drawing.palette import Palette

_PROGRESS_AFTER, _PROGRESS_EVERY = 0.4, 0.1


def show(look: Look, report: Callable[[int, Palette], Iterable[Canvas]]) -> None:
    """Print a report, which is given the width and the palette."""
    palette = look.palette(sys.stdout, printed=True)
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 60), 140)
    with np.errstate(all="ignore"):
        for canvas in report(width, palette):
            if canvas.height:
                print(printed(canvas, styled=palette.coloured))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to tell how much more is done. A bar appears only if the work is long."""
    done, due = 0, time.monotonic() + _PROGRESS_AFTER
    # While Textual runs, sys.stderr is a stand-in of its own.
    bar, stream = None, sys.stderr

    def advance(amount: int) -> None:
        nonlocal done, due, bar
        done += amount
        if time.monotonic() >= due and stream.isatty():
            due = time.monotonic() + _PROGRESS_EVERY
            if bar is None:
                bar = stack.enter_context(
                    Progress(
                        console=Console(file=stream),
                        transient=True,
                        auto_refresh=False,
                        redirect_stdout=False,
                        redirect_stderr=False,
                    )
                )
                bar.add_task(label, total=total)
            bar.update(bar.task_ids[0], completed=done, refresh=True)

    with ExitStack() as stack:
        yield advance


def check_distinct(*paths: Path | None) -> None:
    given = [path.resolve() for path in paths if path is not None]
    if len(set(given)) < len(given):
        raise InputError(
            "the same file is named twice, and would be overwritten; give each its own name"
        )


def check_out(path: Path | None, force: bool, kinds: Sequence[str] = (".csv", *PICTURES)) -> None:
    if path is not None:
        if path.suffix.lower() in (".npy", ".json", ".md"):
            raise InputError(
                f"--out writes {', '.join(kinds)}, and no {path.suffix}; "
                "--save, in run and solve, writes the table as one"
            )
        one_of(path.suffix, "kind of file for --out:", kinds)
        check_output(path, force)


@contextmanager
def output_file(path: Path, force: bool) -> Iterator[io.FileIO]:
    """Written whole or not at all. A dropped link or a polite kill leaves no draft behind."""
    endings = [
        ending
        for ending in signal.Signals
        if ending.name in ("SIGTERM", "SIGHUP") and signal.getsignal(ending) == signal.SIG_DFL
    ]
    for ending in endings:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        with whole_file(path, force) as file:
            yield file
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)


def write_file(path: Path, force: bool, data: bytes) -> None:
    with output_file(path, force) as file:
        write_all(file, data)
    tell(f"Wrote {path}")


def write_out(
    path: Path | None, force: bool, table: Callable[[], str], picture: Callable[[str], bytes]
) -> None:
    """Call this before printing: a reader such as `head` may end the program in mid-print."""
    if path is not None:
        kind = path.suffix.lower()[1:]
        write_file(path, force, table().encode() if kind == "csv" else picture(kind))


def check_save(path: Path | None, force: bool) -> None:
    if path is not None:
        with located("--save"):
            kind_of(path)
        check_output(path, force)


def save_table(path: Path | None, force: bool, table: ValueTable) -> None:
    if path is not None:
        with output_file(path, force) as file:
            write_all(file, table_file(table, path))
        tell(f"Wrote {path}{table.order_in(path)}")
