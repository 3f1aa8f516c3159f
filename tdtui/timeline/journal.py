"""Writing a journal: the timeline's script as JSON Lines."""

import json
import time
from pathlib import Path
from typing import Any

from tdtui import __version__
from tdtui.base.checks import InputError
from tdtui.base.files import file_errors
from tdtui.base.locks import LiveFile
from tdtui.base.output import create, unused, write_all
from tdtui.learning.learner import Move
from tdtui.timeline.journal_reader import FORMAT, VERSION, Entry, Line, Recording
from tdtui.timeline.script import Setup
from tdtui.timeline.store import lock
from tdtui.timeline.timeline import Timeline, Witness
from tdtui.timeline.upgrade import actions_text

THINNED_ABOVE = 500_000
"""Bytes of positions. These are the only lines that are ever dropped."""
POSITION_EVERY = 0.4
"""Seconds, in play."""
_HEADER = json.dumps({"format": FORMAT, "version": VERSION, "tdtui": __version__}).encode() + b"\n"


def _setup_fields(setup: Setup, with_world: bool) -> dict[str, Any]:
    learners = {"learners": [settings.given() for settings in setup.learners]}
    return learners | ({"world": setup.world.spec} if with_world else {})


class Journal(Witness):
    """Keeps its lines in memory, and in a file once it has one. Losing the file stops no run."""

    def __init__(self, timeline: Timeline, recording: Recording | None = None) -> None:
        self.timeline, timeline.witness = timeline, self
        self.path: Path | None = None
        self.failure = ""
        self._file: LiveFile | None = None
        self._lines = list(recording.lines) if recording else []
        self._spare_bytes = sum(len(line.text) for line in self._lines if self._is_spare(line))
        self._noted: tuple[int, object] = (recording.position, None) if recording else (0, None)
        self._noted_at = 0.0
        if recording is None:
            self._write_script()
        if recording is None or recording.upgraded:
            for learner, actions in timeline.script.actions.items():
                self._add("actions", len(actions), learner=learner, data=actions_text(actions))

    def _write_script(self) -> None:
        script = self.timeline.script
        initial = {} if script.initial is None else {"initial": script.initial.tolist()}
        self._add("setup", 0, **_setup_fields(script.setups[0], with_world=True), **initial)
        for step in sorted({*script.setups, *script.moves, *script.marks}):
            if step and step in script.setups:
                self.changed(step, script.setups[step], script.setup_before(step))
            if step in script.marks:
                self.marked(step, script.marks[step])
            if step in script.moves:
                self.moved(step, script.moves[step])

    @property
    def is_blank(self) -> bool:
        """Whether nothing at all has happened in the run."""
        return self.timeline.script.horizon == 0 and sum(ln.kind != "at" for ln in self._lines) == 1

    def save_as(self, path: Path, force: bool = False) -> None:
        """Write all lines so far to a new file, and every later one as it comes."""
        if force and path.is_file():
            with file_errors("write", path), LiveFile(path, "a") as old:
                lock(old)
        self._adopt(create(path, force), path)

    def continue_in(self, path: Path) -> None:
        """Take over the file that these lines were read from, unless another tdtui has it."""
        with file_errors("write", path), LiveFile(path, "a") as old:
            lock(old)
            self._replace(path.resolve())

    def _adopt(self, file: LiveFile, path: Path) -> None:
        try:
            lock(file)
            write_all(file, b"".join([_HEADER, *(line.text for line in self._lines)]))
        except InputError:
            file.close()
            raise
        self.close()
        self._file, self.path, self.failure = file, path, ""

    def _replace(self, path: Path) -> None:
        """Rewrite the file in one move, so that a kill leaves the old one or the new."""
        draft = unused(path.with_name(f".{path.name}.tmp"))
        try:
            self._adopt(create(draft), path)
            with file_errors("write", path):
                draft.chmod(path.stat().st_mode)
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None

    def fail(self, error: InputError) -> None:
        self.close()
        self.failure = str(error)

    @staticmethod
    def _is_spare(line: Line) -> bool:
        return line.kind == "at"

    def _add(self, kind: str, step: int, **fields: Any) -> None:
        text = json.dumps(
            {"kind": kind, "step": step, **fields}, separators=(",", ":"), default=str
        )
        self._lines.append(line := Line(kind, step, text.encode() + b"\n"))
        self._spare_bytes += len(line.text) * self._is_spare(line)
        try:
            if self._file is not None:
                write_all(self._file, line.text)
            if kind == "at" and self._spare_bytes > THINNED_ABOVE:
                self._thin()
                if self._file is not None:
                    self._replace(Path(str(self.path)).resolve())
        except InputError as error:
            self.fail(error)

    def _thin(self) -> None:
        """Drop every other position. Their checksums are spot checks, and the last one stays."""
        positions = [i for i, line in enumerate(self._lines) if self._is_spare(line)]
        dropped = set(positions[-2::-2])
        self._lines = [line for i, line in enumerate(self._lines) if i not in dropped]
        self._spare_bytes = sum(len(line.text) for line in self._lines if self._is_spare(line))

    def note_position(self, view: Entry, urgent: bool) -> None:
        """Say where the run stands: at once after a key, and every so often in play."""
        now, position = time.monotonic(), (self.timeline.step, view)
        if position != self._noted and (urgent or now - self._noted_at > POSITION_EVERY):
            self._noted, self._noted_at = position, now
            self._add("at", self.timeline.step, check=self.timeline.check(), view=view)

    def changed(self, step: int, setup: Setup, earlier: Setup) -> None:
        self._add("setup", step, **_setup_fields(setup, setup.world is not earlier.world))

    def moved(self, step: int, move: Move) -> None:
        fields = move._asdict().items()
        self._add("move", step, **{k: v for k, v in fields if v is not None and v is not False})

    def marked(self, step: int, note: str | None) -> None:
        self._add("mark", step, note=note)

    def forked(self, step: int) -> None:
        self._add("fork", step)
