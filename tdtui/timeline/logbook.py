"""The run on the screen and its journal, through fresh starts, replays and resumes."""

from contextlib import suppress
from pathlib import Path

from tdtui.base.checks import InputError
from tdtui.base.output import unused
from tdtui.timeline import store
from tdtui.timeline.journal import Journal
from tdtui.timeline.journal_reader import Recording
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Timeline


class Logbook:
    """Every run has a journal of its own: `F`, `F-2`, `F-3` … if one was named."""

    def __init__(
        self, opening: Script | Recording, named: Path | None = None, force: bool = False
    ) -> None:
        self._named, self._force = named, force
        self.trouble = ""
        """Why a journal could not go where it should have, until it has been told."""
        self.replay_end: int | None = None
        """Where the recording stops, until the viewer takes over."""
        self._failure_told = ""
        if isinstance(opening, Recording):
            self.timeline = opening.timeline
            self.journal = Journal(self.timeline, opening)
            self.replay_end = opening.position
        else:
            self.timeline = Timeline(opening)
            self.journal = Journal(self.timeline)
            self._open_file()

    def _open_file(self) -> None:
        self.replay_end = None
        if self._named is not None:
            path = self._named if self._force else unused(self._named)
            try:
                self.journal.save_as(path, self._force)
                store.remember(path)
                return
            except InputError as error:
                self.trouble = f"{error}. The journal goes to the state folder."
            finally:
                self._force = False
        try:
            self.journal.save_as(store.new_path())
            store.prune()
        except InputError as error:
            self.journal.fail(error)

    def resume(self, recording: Recording) -> None:
        if recording.timeline is not self.timeline:
            self.close()
            self.timeline, self.journal = recording.timeline, Journal(recording.timeline, recording)
        self._resume_in(recording.path)

    def _resume_in(self, path: Path) -> None:
        """Carry on in the journal that was read or, if that cannot be, in a copy."""
        try:
            self.journal.continue_in(path)
            self.replay_end = None
            if not store.is_automatic(path):
                self._named = path
                store.remember(path)
        except InputError as error:
            self._open_file()
            self.trouble = f"{error}. This run goes on in a copy."

    def take_over(self) -> None:
        """From here on a replay is the viewer's own run, and the file that it came from stays as it is."""
        if self.replay_end is not None:
            self._open_file()

    def start(self, script: Script, in_same_file: bool = False) -> Path | None:
        """Begin another run; give the journal that the old one stays in, if it had one."""
        timeline = Timeline(script)
        old = self.journal
        old.close()
        self.timeline, self.journal = timeline, Journal(timeline)
        if old.path is not None and not old.failure and (in_same_file or old.is_blank):
            self._resume_in(old.path)
            return None
        self._open_file()
        return old.path

    def news(self) -> str:
        """Any trouble that has not been told yet."""
        failure = self.journal.failure
        if failure and failure != self._failure_told:
            self._failure_told, self.trouble = (
                failure,
                f"No journal is being kept: {failure}. The run goes on.",
            )
        trouble, self.trouble = self.trouble, ""
        return trouble

    def close(self) -> None:
        journal = self.journal
        journal.close()
        # An untouched run should not hide the one before it from `tdtui resume`.
        if journal.path is not None and journal.is_blank and store.is_automatic(journal.path):
            with suppress(OSError):
                journal.path.unlink()
        store.prune()
