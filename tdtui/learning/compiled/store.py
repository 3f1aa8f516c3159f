"""Compiled code in the user's cache folder. Whatever goes wrong there costs only time."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from tdtui.learning.compiled.jobs import Job

MOST_FILES = 300
"""Of some 20 kB each. Every upgrade, and every edit of a rule, leaves its old ones behind."""
_DIGEST_BYTES = 32


def folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("tdtui", appauthor=False)


def may_hold(job: Job) -> bool:
    """A quick look, which does not load LLVM to ask what processor this is."""
    with suppress(OSError):
        return any(folder().glob(f"{job.name}-*.o"))
    return False


def _path(job: Job) -> Path:
    from tdtui.learning.compiled.machine import machine_name

    return folder() / f"{job.name}-{machine_name()}.o"


def read(job: Job) -> bytes | None:
    """A damaged file would crash the program, so each begins with the digest of its code."""
    with suppress(OSError):
        data = _path(job).read_bytes()
        digest, code = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if hashlib.sha256(code).digest() == digest:
            return code
    return None


def save(job: Job, code: bytes) -> None:
    path = _path(job)
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)
            for old in sorted(folder().glob("*.o"), key=lambda each: -each.stat().st_mtime)[
                MOST_FILES:
            ]:
                old.unlink()
        finally:
            draft.unlink(missing_ok=True)
