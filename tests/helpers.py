import json
import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
from click.testing import CliRunner

from tdtui.cli.commands import tdtui
from tdtui.learning.compiled import kernel
from tdtui.learning.learner import Learner
from tdtui.learning.settings import resolve
from tdtui.render.palette import make_palette
from tdtui.timeline.logbook import Logbook
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.ui.session import Session
from tdtui.worlds.catalog import load_world

ROOT = Path(__file__).parents[1]


def setup_of(world="cliff", **given):
    world = load_world(world) if isinstance(world, str) else world
    given = {"lambda" if key == "lam" else key: value for key, value in given.items()}
    return Setup(world, (resolve(world, {"seed": 1, **given}),))


def timeline_of(world="cliff", **given):
    return Timeline(Script({0: setup_of(world, **given)}))


def session_of(world="cliff", journal=None, palette=None, **given):
    logbook = Logbook(Script({0: setup_of(world, **given)}), journal and Path(journal))
    return Session(logbook, palette or make_palette("256"))


def settle(session):
    while session.stepper.player.travelling:
        session.work(1)


def press(session, keys, size=(120, 40)):
    """Keys are separated by spaces; `key*3` repeats, and `'text` types. Gives the screen."""
    session.draw(*size)
    for word in keys.split():
        key, _, times = word.rpartition("*") if "*" in word[1:] else (word, "", 1)
        for each in list(key[1:]) if key.startswith("'") else [key] * int(times):
            session.press("space" if each == "␣" else each)
            settle(session)
    return session.draw(*size).text()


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
