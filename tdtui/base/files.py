"""Reading users' files within a size limit."""

import io
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

lazy import chardet

from tdtui.base.checks import InputError

_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"
"""What editors, PowerShell and Excel write."""
# Outside a string or a comment, a minus sign pasted from a PDF can mean nothing else.
_STRING_OR_MINUS = re.compile(
    r"""("{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*)|[−–]""",
    re.DOTALL,
)
# A spreadsheet's first line, the fence round text from a chat or a web page, and R's mark of output.
_WRAPPING = re.compile(r"\n(?:(?:sep=.|```\w*) *$|#>)", re.MULTILINE)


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
    """With plain line ends and no byte-order mark."""
    data = read_bytes(source, limit)
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8").read()
    except UnicodeError:
        name = source if isinstance(source, Path) else "the input"
        raise InputError(f"{name} is not a text file; save it as CSV or as plain text") from None
    return unwrapped(text)


def unwrapped(text: str) -> str:
    """Without the marks that a spreadsheet, a chat or R puts round text. Lines keep their numbers."""
    # The pattern starts with a line end, since with ^ it takes ten times as long.
    return _WRAPPING.sub("\n", f"\n{text}")[1:]


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_STRING_OR_MINUS.sub(lambda match: match[1] or "-", text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
