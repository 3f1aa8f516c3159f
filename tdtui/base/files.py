"""Reading users' files within a size limit."""

import io
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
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
