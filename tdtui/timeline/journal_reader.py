"""Reading a journal. It is a stranger's data: every field is checked, and nothing is run."""

import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtui.base.checks import InputError, located, one_of, typed, whole
from tdtui.base.files import read_bytes
from tdtui.learning.learner import Move
from tdtui.learning.settings import Settings
from tdtui.timeline.script import MAX_NOTE, MAX_STEPS, Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.timeline.upgrade import RELEASE_1, RELEASE_1_RATES, read_actions, recover_actions
from tdtui.worlds.catalog import build_world

FORMAT, VERSION = "tdtui-journal", 1
MAX_JOURNAL_BYTES = 400_000_000
Entry = Mapping[str, Any]
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)


class Line(NamedTuple):
    kind: str
    step: int
    text: bytes


@dataclass
class Recording:
    """A journal, read. Its timeline stands at step 0."""

    path: Path
    timeline: Timeline
    lines: list[Line]
    position: int
    """Where the run stopped."""
    view: Entry
    torn: bool
    """Whether a half-written last line was left out."""
    upgraded: bool
    """Whether release 1 wrote it. Its lines then lack any actions that had to be recovered."""


@dataclass
class _Reader:
    script: Script = field(default_factory=lambda: Script({}))
    position: int = 0
    view: Entry = field(default_factory=dict)
    line: int = 0

    def read(self, entry: Entry) -> tuple[str, int]:
        readers: dict[str, Callable[[int, Entry], None]] = {
            "setup": self._setup, "move": self._move, "mark": self._mark, "fork": self._fork,
            "at": self._at, "actions": self._actions,
            "snapshot": self._shortcut, "series": self._shortcut,
        }  # fmt: skip
        kind = one_of(entry["kind"], "kind of line", readers)
        step = whole(entry["step"], "step", 0, MAX_STEPS)
        if not self.script.setups and (kind, step) != ("setup", 0):
            raise InputError("the world and settings must come first")
        if kind in ("setup", "move") and step < next(reversed(self.script.setups), 0):
            raise InputError(f"step {step} is out of order")
        self.script.horizon = max(self.script.horizon, step)
        readers[kind](step, entry)
        return kind, step

    def _setup(self, step: int, entry: Entry) -> None:
        script = self.script
        # A move was checked against the world of its step, which must stay the same.
        if step <= max(script.moves, default=-1):
            raise InputError(f"step {step} is out of order")
        earlier = script.setup_before(step + 1) if script.setups else None
        world = earlier.world if earlier and "world" not in entry else build_world(entry["world"])
        learners = typed(entry["learners"], "learners", list)
        whole(len(learners), "the number of learners", 1, 2)
        setup = Setup(world, tuple(Settings().changed(given) for given in learners))
        if earlier and not setup.continues(earlier):
            raise InputError("this change cannot happen in mid-run")
        if "initial" in entry:
            actions = len(world.actions) if setup.learners[0].algorithm.control else 1
            script.initial = np.array(entry["initial"], float).reshape(len(world.states), actions)
        if step == 0:
            script.checks.clear()
        script.setups[step], self.position = setup, step

    def _move(self, step: int, entry: Entry) -> None:
        states, actions, outcomes = self.script.setup_before(step + 1).world.outcomes.reward.shape
        sizes = {"outcome": outcomes, "state": states - 1, "next_action": actions}
        given = {k: whole(entry[k], k, 0, size - 1) for k, size in sizes.items() if k in entry}
        action = whole(entry["action"], "action", 0, actions - 1)
        self.script.moves[step] = Move(action, cut_off=bool(entry.get("cut_off")), **given)
        self.script.horizon, self.position = max(self.script.horizon, step + 1), step + 1

    def _mark(self, step: int, entry: Entry) -> None:
        self.script.marks.pop(step, None)
        if entry["note"] is not None:
            self.script.marks[step] = typed(entry["note"], "a note", str)[:MAX_NOTE]

    def _fork(self, step: int, _: Entry) -> None:
        self.script.fork(step)
        self.position = step

    def _at(self, step: int, entry: Entry) -> None:
        self.script.checks[step] = tuple((int(crc), float(size)) for crc, size in entry["check"])
        self.position, self.view = step, typed(entry.get("view", self.view), "view", dict)
        if (rung := self.view.get("speed", -1)) in range(len(RELEASE_1_RATES)):
            self.view = {**self.view, "rate": RELEASE_1_RATES[int(rung)]}

    def _actions(self, step: int, entry: Entry) -> None:
        learner = whole(entry["learner"], "learner", 0, 1)
        choices = len(self.script.setups[0].world.actions)
        self.script.actions[learner] = read_actions(entry["data"], step, choices)

    def _shortcut(self, step: int, entry: Entry) -> None:
        """Release 1 saved its state, to resume quickly. Replaying gives the same."""


def _read_header(text: bytes) -> object:
    """Gives the version of tdtui that wrote it."""
    try:
        header = json.loads(text)
        is_journal = header["format"] == FORMAT
    except _DAMAGE:
        is_journal = False
    if not is_journal:
        raise InputError("line 1: this is not a tdtui journal")
    if (version := whole(header.get("version"), "line 1: the version", 1, 10**9)) > VERSION:
        raise InputError(
            f"this journal has format {version}, which is newer than this tdtui reads "
            f"({VERSION}); upgrade tdtui"
        )
    return header.get("tdtui")


def read_journal(path: Path, keeps_episodes: bool = False) -> Recording:
    data = read_bytes(path, MAX_JOURNAL_BYTES)
    numbered = [(n, text.strip()) for n, text in enumerate(data.splitlines(), 1) if text.strip()]
    reader, torn = _Reader(), False
    lines: list[Line] = []
    with located(str(path)):
        release = _read_header(numbered[0][1] if numbered else b"")
        try:
            for number, text in numbered[1:]:
                reader.line = number
                try:
                    entry = json.loads(text)
                except ValueError:
                    if torn := reader.line == numbered[-1][0] and bool(lines):
                        break
                    raise InputError("the journal is damaged: this line is not JSON") from None
                lines.append(Line(*reader.read(entry), text + b"\n"))
            if not lines:
                raise InputError("the journal has no world and settings")
            lines = [line for line in lines if line.kind not in ("snapshot", "series")]
            if from_release_1 := release == RELEASE_1:
                recover_actions(reader.script)
            timeline = Timeline(reader.script, keeps_episodes)
        except InputError as error:
            raise InputError(f"line {reader.line or 1}: {error}") from None
        except _DAMAGE as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field is malformed"
            raise InputError(f"line {reader.line}: the journal is damaged: {cause}") from None
    return Recording(path, timeline, lines, reader.position, reader.view, torn, from_release_1)


def mismatch_error(step: int) -> InputError:
    return InputError(
        f"the checksum at step {step} differs from the journal's: this is not the run that was recorded"
    )
