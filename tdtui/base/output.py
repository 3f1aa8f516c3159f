"""Writing files: never over another unasked, and never so that a part looks like the whole."""

import io
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tdtui.base.checks import InputError, one_of
from tdtui.base.files import file_errors
from tdtui.base.locks import LiveFile, is_live


def in_use(path: Path) -> InputError:
    return InputError(f"{path} is in use by a running tdtui")


def check_output(path: Path, force: bool) -> None:
    """Fail before long work, not after it."""
    with file_errors("write", path):
        if path.is_file() and not force:
            raise InputError(f"{path} already exists; choose another name, or add --force")
        if path.is_file() and is_live(path):
            raise InputError(f"{in_use(path)}; choose another name")
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def _stream(path: Path) -> LiveFile | None:
    """A device or a pipe is written as it is, and so is the file that our own output goes to."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if path.is_file() and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return LiveFile(path, "w", opener=lambda *_, shared=descriptor: os.dup(shared))
    return LiveFile(path, "a") if path.is_char_device() or path.is_fifo() else None


def create(path: Path, force: bool = False, opening: bytes = b"") -> LiveFile:
    """A file for what is written as it happens: a journal, or a cast."""
    check_output(path, force)
    with file_errors("write", path):
        if (stream := _stream(path)) is not None:
            write_all(stream, opening)
            return stream
        # An old file gives way only to one that the disk has taken something of.
        write_new(path, opening or b"\n", force)
        file = LiveFile(path, "a")
        if not file.lock():
            file.close()
            raise in_use(path)
        file.truncate(len(opening))
        file.seek(0, os.SEEK_END)
        return file


def write_all(file: io.FileIO, data: bytes) -> None:
    """Append all of `data` or, on a full disk, none of it."""
    with file_errors("write", file.name):
        written = 0
        try:
            while written < len(data):
                written += file.write(data[written:])
        except OSError:
            if written and file.seekable():
                file.seek(file.truncate(file.tell() - written))
            raise


@contextmanager
def whole_file(path: Path, force: bool = False) -> Iterator[io.FileIO]:
    """What is written takes the place of `path` in one move, and only if the block ends well."""
    check_output(path, force)
    with file_errors("write", path):
        if (stream := _stream(path)) is not None:
            with stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".tdtui-{os.urandom(4).hex()}.tmp")
        try:
            with io.FileIO(draft, "x") as file:
                file.name = path
                if target.exists():
                    with suppress(OSError):  # Not every file system has modes.
                        shutil.copymode(target, draft)
                yield file
                os.fsync(file.fileno())
            # The work may have been long. And Windows moves only files that are closed.
            check_output(path, force)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def write_new(path: Path, data: bytes, force: bool = False) -> None:
    with whole_file(path, force) as file:
        write_all(file, data)


def unused(path: Path) -> Path:
    """`path`, or the first of `name-2.ext`, `name-3.ext` … that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(candidate for candidate in numbered if not candidate.exists())


def check_extension(path: Path | None, what: str, kinds: Collection[str]) -> None:
    """For a file that has only one format. A name with no extension promises no other."""
    if path is not None and path.suffix:
        one_of(path.suffix, f"kind of file for {what}:", kinds)
