"""The state folder: automatic journals, and when a key was last pressed in each sitting."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.files import file_errors
from tdtui.base.locks import is_live, state_file, state_folder, with_folders

TOTAL_BYTES = 100_000_000
_BLOCK = 4096
_AUTOMATIC = re.compile(r"run-\d{8}-\d{6}-[0-9a-f]{8}\.jsonl")
_WORTH_KEEPING = re.compile(rb'"kind": ?"(?:mark|edit|move)"|"version": ?1\b')
"""A bookmark, an edited map or a driven step. Format 1 does not tell its edited maps from others."""
_CARDS = "sittings"


def is_automatic(path: Path) -> bool:
    return bool(_AUTOMATIC.fullmatch(path.name)) and path.parent.samefile(state_folder())


def new_path() -> Path:
    name = f"run-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.jsonl"
    with file_errors("write", state_folder()):
        return with_folders(state_folder() / name)


class ResumeCard:
    """Holds a journal's path, and is dated by the latest key.

    The journal's own date will not do: an abandoned run that plays on keeps it the newest.
    """

    def __init__(self, journal: Path) -> None:
        self._journal, self._path = journal.resolve(), state_file(_CARDS, journal)

    def set_date(self, nanoseconds: int) -> None:
        name = os.fsencode(self._journal)
        with suppress(OSError):
            if not self._path.is_file() or self._path.stat().st_size != len(name):
                with_folders(self._path).write_bytes(name)
            os.utime(self._path, ns=(nanoseconds, nanoseconds))

    def keep_date(self) -> None:
        """Before a journal that has no card yet is written to."""
        with suppress(OSError):
            if not self._path.exists():
                self.set_date(self._journal.stat().st_mtime_ns)


def discard(journal: Path) -> None:
    with suppress(OSError):
        journal.unlink()
        state_file(_CARDS, journal).unlink()


def _by_latest_key() -> list[Path]:
    """The latest first. A journal of release 1 has no card, and goes by its own date."""
    folder = state_folder()
    pressed: dict[Path, int | None] = dict.fromkeys(
        path.resolve() for path in folder.glob("*.jsonl") if is_automatic(path)
    )
    for card in (*folder.glob("run-*.link"), *folder.glob(f"{_CARDS}/*")):
        with suppress(OSError):
            when = None if card.suffix == ".link" else card.stat().st_mtime_ns
            pressed[Path(os.fsdecode(card.read_bytes()))] = when
    dates = {}
    for journal, when in pressed.items():
        with suppress(OSError, ValueError):
            if journal.is_file() and (status := journal.stat()).st_size:
                dates[journal] = status.st_mtime_ns if when is None else when, status.st_mtime_ns
    return sorted(dates, key=dates.__getitem__, reverse=True)


def latest() -> Path:
    with file_errors("read", state_folder()):
        journals = _by_latest_key()
    if not journals:
        raise InputError(
            f"there is no journal to resume in {state_folder()}; start a run with tdtui"
        )
    return journals[0]


def prune() -> None:
    """Beyond the total size, delete the oldest automatic journals in which nothing was made."""
    with suppress(OSError):
        sizes = {
            path.resolve(): max(path.stat().st_size, _BLOCK)
            for path in state_folder().glob("*.jsonl")
            if is_automatic(path)
        }
        if sum(sizes.values()) <= TOTAL_BYTES:
            return
        total = 0
        for path in _by_latest_key()[1:]:
            if path in sizes and not is_live(path) and not _WORTH_KEEPING.search(path.read_bytes()):
                total += sizes[path]
                if total > TOTAL_BYTES:
                    discard(path)
