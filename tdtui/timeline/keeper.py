"""Where a sitting's journal is kept, and what happens when that goes wrong."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tdtui.base.checks import InputError
from tdtui.base.locks import LiveFile
from tdtui.timeline import store
from tdtui.timeline.journal_file import JournalFile

_MORE_THAN_LOOKING = re.compile(rb'^\{"kind":"(?!at"|screen"|switch")', re.MULTILINE)


class News(NamedTuple):
    text: str
    bad: bool


class Keeper:
    """A journal that cannot go on in its file goes on in a copy, in the state folder."""

    def __init__(self, file: JournalFile, replaying: bool = False) -> None:
        self.file, self.replaying = file, replaying
        self.used = False
        """Whether a key has done anything. Until then, the sitting hides no other from `resume`."""
        self.displaced = ""
        """Why the journal is not in the file that the user knows of, if it is not."""
        self.news: News | None = None
        """Until it has been told."""
        self._known_failure = ""
        self._card: store.ResumeCard | None = None

    def open_file(self, named: Path | None = None, force: bool = False) -> None:
        try:
            path = named or store.new_path()
            self.file.save_as(path, force)
        except InputError as error:
            if named is not None:
                self.go_on_in_a_copy(str(error))
            elif not self.file.failure:
                self.file.failure = str(error)
        else:
            self._card = store.ResumeCard(path)
            self._card.set_date(0)
            self.note_key()

    def go_on_in(self, file: LiveFile, card: store.ResumeCard) -> None:
        self.file.go_on_in(file)
        self._card = card

    def go_on_in_a_copy(self, why: str) -> None:
        self.open_file()
        if not self.file.failure:
            self.displaced = why
            self.news = News(f"The journal goes on in a copy, since {why}.", bad=True)

    def end_replay(self) -> None:
        """From here on it is the viewer's own sitting."""
        if self.replaying:
            self.replaying, self.used = False, True
            self.go_on_in_a_copy("a replay never changes its file")
            if self.news is not None:
                self.news = self.news._replace(bad=False)

    def note_key(self) -> None:
        if self.used and self._card is not None and not self.file.taken_over:
            self._card.set_date(time.time_ns())

    def write(self, line: bytes = b"") -> None:
        """May be called from any thread. With no line, it only sees that all is well."""
        file = self.file
        with file.writing:
            file.append(line)
            if file.taken_over:
                if _MORE_THAN_LOOKING.search(file.unwritten):
                    self.go_on_in_a_copy("it had more than the other tdtui could read")
            elif file.failure != self._known_failure:
                self._handle_failure_or_recovery()

    def _handle_failure_or_recovery(self) -> None:
        file = self.file
        if not file.failure:
            self.news = News("The journal has caught up, and lacks nothing.", bad=False)
        else:
            self.go_on_in_a_copy(file.failure)
        if file.failure:
            self.news = News(
                f"No journal is being kept: {file.failure}. The run goes on.", bad=True
            )
        self._known_failure = file.failure

    def close(self) -> list[str]:
        """Gives what the user should know on leaving."""
        file = self.file
        self._known_failure = ""
        self.write()
        file.close()
        if not self.used and not file.taken_over:
            with suppress(OSError):
                if file.path is not None and store.is_automatic(file.path):
                    store.discard(file.path)
            return []
        store.prune()
        farewells = []
        if file.taken_over:
            farewells.append("This sitting was resumed in another terminal, and goes on there.")
        if file.failure:
            farewells.append(
                f"The journal had stopped ({file.failure}), so what you did after that is not kept."
            )
        elif self.displaced:
            farewells.append(f"The journal is in a copy, since {self.displaced}: {file.path}")
        return farewells
