"""Where a sitting's journal is kept, and what is said when that goes wrong."""

from contextlib import suppress
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.timeline import store
from tdtui.timeline.journal_file import JournalFile


class Keeper:
    def __init__(self, file: JournalFile, replaying: bool = False) -> None:
        self.file, self.replaying = file, replaying
        self.used = False
        """Whether a key has done anything. Until then, the sitting hides no other from `resume`."""
        self.trouble = ""
        """Why the journal is not where it should be, until that has been told."""
        self._failure_told = ""

    def open_file(self, named: Path | None = None, force: bool = False) -> None:
        try:
            self.file.save_as(named or store.new_path(), force)
        except InputError as error:
            if named is None:
                self.file.failure = str(error)
            else:
                self.trouble = f"{error}. The journal goes to the state folder."
                self.open_file()
        else:
            assert self.file.path is not None
            store.note_key(self.file.path, pressed=self.used)

    def take_over(self) -> None:
        """From here on a replay is the viewer's own sitting, in a copy of the journal."""
        if self.replaying:
            self.replaying, self.used = False, True
            self.open_file()

    def note_key(self) -> None:
        if self.used and self.file.path is not None and not self.file.taken_over:
            store.note_key(self.file.path)

    def news(self) -> str:
        """Any trouble that has not been told yet."""
        failure, trouble = self.file.failure, self.trouble
        if failure and failure != self._failure_told:
            trouble = f"No journal is being kept: {failure}. The run goes on."
        self._failure_told, self.trouble = failure, ""
        return trouble

    def close(self) -> str:
        """Gives what the user should know on leaving, if anything."""
        file = self.file
        file.close()
        if file.taken_over:
            return "This sitting was resumed in another terminal, and goes on there."
        if not self.used:
            with suppress(OSError):
                if file.path is not None and store.is_automatic(file.path):
                    store.discard(file.path)
            return ""
        store.prune()
        return self._rescue() if file.failure else ""

    def _rescue(self) -> str:
        failure = self.file.failure
        self.open_file()
        self.file.close()
        if self.file.failure:
            return f"The journal had stopped ({failure}), so what you did after that is not kept."
        return f"The journal had stopped ({failure}). The whole sitting is in {self.file.path}"
