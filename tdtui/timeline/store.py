"""The folder of automatic journals."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.files import file_errors
from tdtui.base.locks import LiveFile, state_folder

TOTAL_BYTES = 100_000_000
_BLOCK = 4096
_KEPT_LINKS = 100
_AUTOMATIC = re.compile(r"run-\d{8}-\d{6}-[0-9a-f]{8}\.jsonl")


class InUse(InputError):
    """Another tdtui is writing this journal."""


def lock(file: LiveFile) -> None:
    if not file.lock():
        raise InUse(f"{file.name} is in use by another tdtui")


folder = state_folder


def is_automatic(path: Path) -> bool:
    return path.parent == folder() and _AUTOMATIC.fullmatch(path.name) is not None


def new_path(suffix: str = ".jsonl") -> Path:
    with file_errors("write", folder()):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder() / f"run-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}{suffix}"


def remember(named: Path) -> None:
    """Let `latest` find a journal that lies elsewhere."""
    with suppress(InputError, OSError):
        new_path(".link").write_bytes(os.fsencode(named.resolve()))


def _newest_first(paths: list[Path]) -> list[tuple[Path, os.stat_result]]:
    found = []
    for path in paths:
        with suppress(OSError, ValueError):
            found.append((path, path.stat()))
    return sorted(found, key=lambda item: item[1].st_mtime_ns, reverse=True)


def _automatic() -> list[Path]:
    return [path for path in folder().glob("*.jsonl") if is_automatic(path)]


def latest() -> Path:
    with file_errors("read", folder()):
        named = [Path(os.fsdecode(link.read_bytes())) for link in folder().glob("run-*.link")]
        for path, status in _newest_first(_automatic() + named):
            if status.st_size:
                return path
    raise InputError(f"there is no journal to resume in {folder()}; start a run with tdtui")


def prune() -> None:
    """Delete the oldest automatic journals beyond the total size, but none that is being written."""
    with suppress(OSError):
        total = 0
        for place, (path, status) in enumerate(_newest_first(_automatic())):
            total += max(status.st_size, _BLOCK)
            if total > TOTAL_BYTES and place:
                with suppress(InUse, OSError), LiveFile(path) as file:
                    lock(file)
                    path.unlink()
        for link, _ in _newest_first(list(folder().glob("run-*.link")))[_KEPT_LINKS:]:
            link.unlink()
