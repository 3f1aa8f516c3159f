"""Journals of release 1, where today's rules would break a tie the other way.

Such a run's actions are recovered once, and from then on dictated. Today's rules learn from them,
and come to the same values but for rounding.
"""

import base64
import zlib

import numpy as np

from tdtui.base.arrays import Array
from tdtui.base.checks import InputError
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Timeline


def actions_text(actions: Array) -> str:
    return base64.b64encode(zlib.compress(actions.astype(np.int8).tobytes())).decode()


def read_actions(text: str, steps: int, choices: int) -> Array:
    """A row for each step: A, and A′ or −1."""
    data = zlib.decompressobj().decompress(base64.b64decode(text), 2 * steps + 1)
    actions = np.frombuffer(data, np.int8).reshape(steps, 2)
    if ((actions < (0, -1)) | (actions >= choices)).any():
        raise InputError("an action is out of range")
    return actions


def _replay(timeline: Timeline) -> list[Array]:
    """Each learner's actions, as far as the journal's checksums agree."""
    parts: list[list[Array]] = [[np.zeros((0, 2), np.int8)] for _ in timeline.runs]
    while timeline.mismatch is None and (left := timeline.script.horizon - timeline.step):
        for actions, stretch in zip(parts, timeline.advance(left), strict=True):
            taken = stretch.transitions
            actions.append(np.column_stack((taken.action, taken.next_action)).astype(np.int8))
    return [np.concatenate(actions) for actions in parts]


def recover_actions(script: Script) -> None:
    from tdtui.learning.release_1 import Release1Learner, may_differ

    differing = {
        index
        for setup in script.setups.values()
        for index, settings in enumerate(setup.learners)
        if may_differ(settings)
    }
    if differing:
        _replay(today := Timeline(script, checks_all=True))
        if today.mismatch is not None:
            actions = _replay(Timeline(script, learner_kind=Release1Learner, checks_all=True))
            script.actions = {index: actions[index] for index in sorted(differing)}
