"""A journal's text, and the file that it is appended to. Losing the file stops no run."""

import json
import os
import stat
import threading
import time
from pathlib import Path

from tdtui import __version__
from tdtui.base.checks import InputError
from tdtui.base.files import file_errors
from tdtui.base.locks import LiveFile
from tdtui.base.output import create, in_use, write_all

FORMAT, VERSION = "tdtui-journal", 2
HEADER = json.dumps({"format": FORMAT, "version": VERSION, "tdtui": __version__}).encode() + b"\n"
"""The first line. Each tdtui that takes the journal over appends one too."""
_ANY_HEADER = HEADER.partition(b",")[0]
PATIENCE = 1.0
"""Seconds that the tdtui before gets to let go."""


def header_after(text: bytes) -> bytes:
    """On a line of its own, even if the last one was cut short."""
    return HEADER if text.endswith(b"\n") else b"\n" + HEADER


def claim(path: Path, text: bytes, holder_yields: bool) -> LiveFile:
    """Take a journal over from any tdtui that still has it, which sees the header and ends.

    One that is frozen keeps the lock, but looks before it writes again.
    """
    with file_errors("write", path):
        file = LiveFile(path, "a")
    try:
        if not file.lock() and not holder_yields:
            raise in_use(path)
        write_all(file, header_after(text))
    except InputError:
        file.close()
        raise
    deadline = time.monotonic() + PATIENCE
    while not file.lock() and time.monotonic() < deadline:
        time.sleep(0.01)
    return file


class JournalFile:
    """Another thread that uses it must hold `writing`."""

    def __init__(self, text: bytes = HEADER) -> None:
        self.text = bytearray(text)
        self.path: Path | None = None
        self.failure = ""
        """Why the file lacks some of the text, for as long as it does."""
        self.taken_over = False
        self.writing = threading.RLock()
        self._file: LiveFile | None = None
        self._written = self._seen_alone = 0
        """How much of the text the file has, and how much of that is known to have nothing between."""

    @property
    def unwritten(self) -> bytes:
        return bytes(self.text[self._written :])

    def save_as(self, path: Path, force: bool = False) -> None:
        """Write the text so far to a new file, and all later text as it comes."""
        with self.writing:
            self.go_on_in(create(path, force, bytes(self.text)))

    def go_on_in(self, file: LiveFile) -> None:
        """The file holds the text so far."""
        self.close()
        self._file, self.path, self.failure = file, Path(file.name), ""
        self._written = self._seen_alone = len(self.text)

    def append(self, line: bytes) -> None:
        """Write what the file lacks, which is more than this line once a full disk has room again."""
        self.text += line
        if (file := self._file) is None:
            return
        try:
            if self._has_new_owner(file):
                self.taken_over = True
                self.close()
            else:
                write_all(file, self.unwritten)
                self._written, self.failure = len(self.text), ""
        except InputError as error:
            self.failure = str(error)

    def _has_new_owner(self, file: LiveFile) -> bool:
        """Refuses a file that is gone or was changed, since writing on would only seem to work."""
        with file_errors("write", file.name):
            ours = os.fstat(file.fileno())
            if not stat.S_ISREG(ours.st_mode):
                return False
            file.lock()
            # Opening it again makes a network file system ask its server.
            with Path(file.name).open("rb", buffering=0) as there:
                found = os.fstat(there.fileno())
                if os.path.samestat(ours, found):
                    if found.st_size == self._written:
                        self._seen_alone = self._written
                        return False
                    there.seek(self._seen_alone)
                    if _ANY_HEADER in there.read():
                        return True
        raise InputError(f"another program has changed {file.name}")

    def close(self) -> None:
        with self.writing:
            if self._file is not None:
                self._file.close()
                self._file = None
