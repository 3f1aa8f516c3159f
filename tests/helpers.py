import json
import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
from click.testing import CliRunner

from tdtui.cli.commands import tdtui
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.compiled import kernel
from tdtui.learning.learner import Learner
from tdtui.learning.settings import resolve
from tdtui.render.drawing.palette import make_palette
from tdtui.timeline import store
from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.opening import new_sitting, replayed, resumed
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.ui import screen_state
from tdtui.ui.session import Session
from tdtui.worlds.catalog import load_world
from tests.app import screen_of

ROOT = Path(__file__).parents[1]
LECTURE = [name for name, algorithm in ALGORITHMS.items() if not algorithm.family]


def setup_of(world="cliff", **given):
    world = load_world(world) if isinstance(world, str) else world
    given = {"lambda" if key == "lam" else key: value for key, value in given.items()}
    return Setup(world, (resolve(world, {"seed": 1, **given}),))


def timeline_of(world="cliff", **given):
    return Timeline(Script({0: setup_of(world, **given)}))


def session_of(world="cliff", journal=None, palette=None, **given):
    sitting = new_sitting(Script({0: setup_of(world, **given)}), journal and Path(journal))
    return Session(sitting, palette or make_palette("256"))


def recorded(keys, world="cliff", journal="run.jsonl", **given):
    """Leaves the journal of a sitting."""
    session = session_of(world, journal, **given)
    press(session, keys)
    session.close()
    return session


def replay_of(path="run.jsonl", branch=None):
    return Session(replayed(read_journal(Path(path)), branch), make_palette("256"))


def resume_of(path=None):
    """It has yet to catch up."""
    session = Session(resumed(read_journal(Path(path or store.latest()))), make_palette("256"))
    screen_state.restore(session, with_theme=True)
    return session


def journal_of(session):
    return session.stepper.sitting.keeper.file.path


def relearned(branch):
    """A timeline of its own, where the branch stands."""
    timeline = Timeline(branch.script, checks_all=True)
    timeline.seek(branch.position)
    return timeline


def tree_of(tree):
    """All that a tree holds, in a form that can be compared."""

    def plain(branch):
        script = branch.script
        return (
            (branch.number, branch.origin, branch.parent and branch.parent.number),
            (branch.parted_at, branch.title, branch.position, branch.view),
            {
                at: (s.world.outcomes.reward.tobytes(), s.world.layout.kinds, s.learners)
                for at, s in script.setups.items()
            },
            (script.moves, script.detours, branch.what_if),
            (script.marks, script.horizon),
        )

    order = [branch.number for branch in tree.by_use]
    return [*map(plain, tree.branches)], order, tree.tours, tree.screen


def settle(session):
    screen_of(session).settle()


def press(session, keys, size=(120, 40)):
    """Keys are separated by spaces; `key*3` repeats, and `'text` types. Gives the screen."""
    screen = screen_of(session, size)
    screen.settle()
    for word in keys.split():
        key, _, times = word.rpartition("*") if "*" in word[1:] else (word, "", 1)
        for each in list(key[1:]) if key.startswith("'") else [key] * int(times):
            screen.send("space" if each == "␣" else each)
            screen.settle()
    return screen.text


def cli(*args, status=0, input=None):
    words = args[0].split() if len(args) == 1 else args
    result = CliRunner().invoke(
        tdtui, [str(word) for word in words], input=input, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def _refuse(constant):
    raise AssertionError(f"{constant} is not strict JSON")


def cli_json(*args, **options):
    words = args[0].split() if len(args) == 1 else args
    return json.loads(cli(*words, "--json", **options), parse_constant=_refuse)


def as_bytes(value):
    if isinstance(value, tuple | list):
        return [as_bytes(part) for part in value]
    return value if value is None else np.asarray(value).tobytes()


def state_of(timeline):
    """All that a run holds, as bytes, for comparing to the bit."""
    return [as_bytes((run.save(), run.view().history, run.curve.view())) for run in timeline.runs]


def learner_of(world="cliff", **given):
    setup = setup_of(world, **given)
    return Learner(setup.world, setup.learners[0])


@contextmanager
def interpreted():
    """Even where machine code is loaded already."""
    with (
        mock.patch.object(kernel, "_programs", {}),
        mock.patch.dict(os.environ, NUMBA_DISABLE_JIT="1"),
    ):
        yield


def finished(job):
    """What a job gives, once it has been run to its end."""
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value
