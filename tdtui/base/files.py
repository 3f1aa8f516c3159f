"""Reading users' files within a size limit, and writing without overwriting."""

import io
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from tdtui.base.checks import InputError

# Outside a string, a minus sign pasted from a PDF can mean nothing else.
_STRING_OR_MINUS = re.compile(r"""("{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"[^"\n]*"|'[^'\n]*')|[−–]""")
# A spreadsheet's first line, and the fence round text that was copied from a chat or a web page.
_WRAPPING = re.compile(r"^(?:sep=.|```\w*) *$", re.MULTILINE)


@contextmanager
def file_errors(verb: str, path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {verb} {path}: {error.strerror or error}") from None


def read_bytes(source: Path | BinaryIO, limit: int) -> bytes:
    name = source if isinstance(source, Path) else "the input"
    with file_errors("read", name), source.open("rb") if isinstance(source, Path) else source as f:
        data = f.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{name} is larger than the limit of {limit / 1e6:g} MB")
    return data


def read_text(source: Path | BinaryIO, limit: int) -> str:
    """UTF-8 text with plain line ends and no byte-order mark."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(source, limit)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        name = source if isinstance(source, Path) else "the input"
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line} is not UTF-8 text; save it as UTF-8") from None
    return _WRAPPING.sub("", text)


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_STRING_OR_MINUS.sub(lambda match: match[1] or "-", text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def check_output(path: Path, force: bool) -> None:
    """Fail before long work, not after it."""
    with file_errors("write", path):
        if path.is_file() and not force:
            raise InputError(f"{path} already exists; choose another name, or add --force")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def create(path: Path, force: bool = False) -> io.FileIO:
    """Open a new file, unbuffered: what was written survives a kill."""
    check_output(path, force)
    with file_errors("write", path):
        return io.FileIO(path, "w" if force or path.is_char_device() else "x")


def write_all(file: io.FileIO, data: bytes) -> None:
    """Append all of `data` or, on a full disk, none of it."""
    with file_errors("write", file.name):
        written = 0
        try:
            while written < len(data):
                written += file.write(data[written:])
        except OSError:
            if written:
                file.seek(file.truncate(file.tell() - written))
            raise


def write_new(path: Path, data: bytes, force: bool = False) -> None:
    with create(path, force) as file:
        write_all(file, data)


def unused(path: Path) -> Path:
    """`path`, or the first of `name-2.ext`, `name-3.ext` … that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(candidate for candidate in numbered if not candidate.exists())
