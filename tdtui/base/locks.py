"""Files that a running tdtui is writing, and that no other may overwrite."""

import hashlib
import io
import os
import sys
from contextlib import suppress
from pathlib import Path

LOCKS_BAR_READING = sys.platform == "win32"
"""So there the lock is on a stand-in, and a live journal can still be replayed or copied."""


def state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("tdtui", appauthor=False)


def state_file(subfolder: str, about: Path) -> Path:
    """The place in the state folder for a note about a file that may lie anywhere."""
    return (
        state_folder() / subfolder / hashlib.sha256(os.fsencode(about.resolve())).hexdigest()[:24]
    )


def with_folders(path: Path) -> Path:
    """Make the folders that a file in the state folder needs, and give its path back."""
    state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(exist_ok=True)
    return path


class LiveFile(io.FileIO):
    """Unbuffered, so that what was written survives a kill. Closing or dying frees its lock."""

    _locked = False
    _stand_in: io.FileIO | None = None

    def lock(self) -> bool:
        """False if another has it."""
        from filelock import lock_descriptor

        try:
            if not self._locked:
                if LOCKS_BAR_READING and self._stand_in is None:
                    self._stand_in = io.FileIO(
                        with_folders(state_file("locks", Path(self.name))), "a"
                    )
                self._locked = lock_descriptor((self._stand_in or self).fileno(), blocking=False)
        except OSError:
            # Some network file systems cannot lock at all, which is no reason to write nothing.
            self._locked = True
        return self._locked

    def close(self) -> None:
        super().close()
        if (stand_in := self._stand_in) is not None:
            self._stand_in = None
            stand_in.close()
            if self._locked:
                with suppress(OSError):
                    Path(stand_in.name).unlink()


def is_live(path: Path) -> bool:
    with LiveFile(path, "r+") as file:
        return not file.lock()
