"""What if: a copy of a run beside it, with one setting or one move changed."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from tdtui.base.checks import InputError, one_of
from tdtui.learning.learner import Move
from tdtui.learning.loop import FREE
from tdtui.learning.settings import SETTINGS, check_samples, resolve
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.timeline import Job, Timeline
from tdtui.worlds.ways import way_named

MOVE = "move"


class WhatIf(NamedTuple):
    key: str
    """A setting, or `MOVE`."""
    value: str
    since: int = 0
    """The last step that the copy shares with the original."""
    mid_episode: bool = False
    """For a move: whether the step before led up to it, and so may have chosen it as A′."""
    was: str = ""
    """For a move: the original's."""


def _detours(original: Script, what_if: WhatIf) -> dict[int, Move]:
    world, step = original.setup_at(what_if.since).world, what_if.since
    way = way_named(world, what_if.value)
    action, outcome = (way, None) if world.has_actions else (0, way)
    sampled = Move(FREE, next_action=FREE)
    detours = {step: original.moves.get(step, sampled)._replace(action=action, outcome=outcome)}
    before = original.moves.get(step - 1, sampled)
    # SARSA must have bootstrapped from the action that it then takes.
    if what_if.mid_episode and step and before.next_action is not None:
        detours[step - 1] = before._replace(next_action=action)
    return detours


def beside(original: Script, what_if: WhatIf) -> Script:
    """The script of one learner, with its copy as a second."""
    key, since = one_of(what_if.key, "setting", (*SETTINGS, MOVE)), what_if.since
    if since and key != MOVE and not SETTINGS[key].live:
        raise InputError(f"{key} cannot change in mid-run")
    if key == MOVE:
        check_samples(original.setups[0].learners[0], "it has no move to change")
    setups = {}
    for at in sorted({*original.setups, since}):
        setup = original.setup_at(at)
        copy = own = setup.learners[0]
        if key != MOVE and at >= since:
            copy = resolve(setup.world, {key: what_if.value}, own)
        setups[at] = Setup(setup.world, (own, copy))
    script = replace(original.copy(), setups=setups)
    script.reach(since + 1 if key == MOVE else since)
    if key == MOVE:
        script.detours = _detours(original, what_if)
    if (actions := original.actions_of(0)) is not None:
        same = key != MOVE and all(len(set(setup.learners)) == 1 for setup in setups.values())
        script.actions = {0: actions, 1: actions if same else actions[:since]}
    return script


def catch_up(timeline: Timeline, source: Timeline, learner: int, step: int) -> Job:
    """Take a new timeline of `beside` to `step`. The original is a `learner` of `source`.

    Only the copy has to be learned. Its checkpoints are paired with those of the original.
    """
    copy, paired = Timeline(timeline.script.alone(1)), {}
    for at in source.checkpoints.spaced(source.stride, before=step):
        # After a change, the state that a checkpoint must hold is gone.
        if at not in timeline.script.setups:
            original = source.checkpoints[at][learner]
            yield from copy.run_to(at)
            paired[at] = [original, copy.runs[0].save()]
    timeline.runs[0].copy_rows(source.runs[learner])
    timeline.runs[1].copy_rows(copy.runs[0])
    for at, checkpoint in paired.items():
        timeline.checkpoints.add(at, checkpoint)
    yield from timeline.travel(step)


def as_it_was(original: Script, what_if: WhatIf) -> list[str]:
    """The values that the original has had in turn, where the copy has its own."""
    if what_if.key == MOVE:
        return [what_if.was]
    steps = what_if.since, *(at for at in original.setups if at > what_if.since)
    values = (original.setup_at(at).learners[0].text(what_if.key) for at in steps)
    return [value for value, _ in groupby(values)]
