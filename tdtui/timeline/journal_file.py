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
PATIENCE = 1.0
"""Seconds that the tdtui before gets to let go."""


def header_after(text: bytes) -> bytes:
    """On a line of its own, even if the last one was cut short."""
    return HEADER if text.endswith(b"\n") else b"\n" + HEADER


def claim(path: Path, text: bytes, holder_yields: bool) -> LiveFile:
    """Take a journal over from any tdtui that still has it, which sees the header and ends.

    One that is frozen keeps the lock, but can do no harm: it looks before it writes.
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
    """`catch_up` may be called from any thread."""

    def __init__(self, text: bytes = HEADER) -> None:
        self.text = bytearray(text)
        self.path: Path | None = None
        self.failure = ""
        """Why the file lacks some of the text, for as long as it does."""
        self.taken_over = False
        self._file: LiveFile | None = None
        self._written = 0
        self._writing = threading.Lock()

    def save_as(self, path: Path, force: bool = False) -> None:
        """Write the text so far to a new file, and all later text as it comes."""
        file = create(path, force)
        try:
            write_all(file, bytes(self.text))
        except InputError:
            file.close()
            if path.is_file():
                path.unlink()
            raise
        self.go_on_in(file)

    def go_on_in(self, file: LiveFile) -> None:
        """The file holds the text so far."""
        self.close()
        with self._writing:
            self._file, self._written = file, len(self.text)
            self.path, self.failure = Path(file.name), ""

    def append(self, line: bytes) -> None:
        with self._writing:
            self.text += line
        self.catch_up()

    def catch_up(self) -> None:
        """Write what the file lacks, which is more than a line once a full disk has room again."""
        with self._writing:
            if (file := self._file) is None:
                return
            try:
                self._look_at(file)
                if self.taken_over:
                    self._file, self.failure = None, ""
                    file.close()
                    return
                write_all(file, bytes(self.text[self._written :]))
                self._written, self.failure = len(self.text), ""
            except InputError as error:
                self.failure = str(error)

    def _look_at(self, file: LiveFile) -> None:
        """Writing on in a file that is gone, or that another has written to, would only seem to work."""
        with file_errors("write", file.name):
            ours = os.fstat(file.fileno())
            if not stat.S_ISREG(ours.st_mode):
                return
            file.lock()
            # Opening it again makes a network file system ask its server.
            with Path(file.name).open("rb", buffering=0) as there:
                found = os.fstat(there.fileno())
                if os.path.samestat(ours, found) and found.st_size == self._written:
                    return
                there.seek(self._written)
                self.taken_over = os.path.samestat(ours, found) and FORMAT.encode() in there.read()
        if not self.taken_over:
            raise InputError(f"another program has changed {file.name}")

    def close(self) -> None:
        self.catch_up()
        with self._writing:
            if self._file is not None:
                self._file.close()
                self._file = None
