"""Reading a journal of any format into a tree. It is a stranger's data, and may be damaged."""

import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from tdtui.base.checks import InputError, located, whole
from tdtui.base.files import read_bytes
from tdtui.timeline import format_1, journal_lines
from tdtui.timeline.branches import Tree
from tdtui.timeline.journal_file import FORMAT, VERSION

MAX_JOURNAL_BYTES = 400_000_000
DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)
"""What a field of the wrong shape can raise."""
_LINE_READERS = {1: format_1.read_line, 2: journal_lines.read_line}


class SavedSitting(NamedTuple):
    path: Path
    text: bytes
    tree: Tree
    version: int
    """The format of its last part."""
    torn: bool
    """Whether a half-written last line was left out."""


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError, RecursionError:
        return None


def _is_header(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("format") == FORMAT


def _version_of(header: Any) -> int:
    if not _is_header(header):
        raise InputError("this is not a tdtui journal")
    if (version := whole(header.get("version"), "the version", 1, 10**9)) > VERSION:
        raise InputError(
            f"this journal has format {version}, which is newer than this tdtui reads "
            f"({VERSION}); upgrade tdtui"
        )
    return version


def _read(path: Path, text: bytes) -> SavedSitting:
    tree, version, torn_line, number = Tree(), 0, 0, 1
    try:
        for number, line in enumerate(text.splitlines(), 1):
            if not line.strip():
                continue
            entry = _parsed(line)
            if not version or _is_header(entry):
                # A line may be cut short only where a tdtui stopped writing.
                version, torn_line = _version_of(entry), 0
            elif torn_line or (entry is None and not tree.branches):
                number = torn_line or number
                raise InputError("the journal is damaged: this line is not JSON")
            elif entry is None:
                torn_line = number
            else:
                _LINE_READERS[version](tree, entry)
        if not tree.branches:
            raise InputError(
                "the journal has no world and settings"
                if version
                else "this is not a tdtui journal"
            )
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None
    except DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field is malformed"
        raise InputError(f"line {number}: the journal is damaged: {cause}") from None
    return SavedSitting(path, text, tree, version, torn=bool(torn_line))


def journal_in(path: Path, text: bytes) -> SavedSitting:
    with located(str(path)):
        return _read(path, text)


def read_journal(path: Path) -> SavedSitting:
    return journal_in(path, read_bytes(path, MAX_JOURNAL_BYTES))


def mismatch_error(step: int) -> InputError:
    return InputError(
        f"the checksum at step {step} differs from the journal's: this is not the run that was recorded"
    )
