"""What if: a copy of the run beside it, which the arrow keys change."""

from functools import lru_cache

from tdtui.base.checks import InputError, one_of, quoted
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.initial import Initial
from tdtui.learning.notches import has_slider, next_notch, notches_of
from tdtui.learning.settings import SETTINGS, Settings, key_and_value
from tdtui.render.scene import shown_settings
from tdtui.timeline.branches import Branch
from tdtui.timeline.episodes import episode_start
from tdtui.timeline.questions.scanner import Scout
from tdtui.timeline.script import Script
from tdtui.timeline.what_if import MOVE, WhatIf, beside
from tdtui.ui.dialogs import Prompt
from tdtui.ui.session import Session
from tdtui.ui.stepper import Stepper
from tdtui.worlds.ways import way_taken, ways_from

FOCUS = "what-if"


def _present(stepper: Stepper) -> tuple[Script, WhatIf, int]:
    """The original, what is changed in its copy, and the step at which the question was put."""
    branch = stepper.sitting.branch
    if branch.original is None or branch.what_if is None:
        raise InputError("W puts a copy beside the run first")
    return branch.original, branch.what_if, branch.parted_at


def _settings_at(original: Script, step: int) -> Settings:
    return original.setup_at(step).learners[0]


def _keys(original: Script, step: int) -> list[str]:
    settings = _settings_at(original, step)
    keys = shown_settings(original.setup_at(step).world, settings)
    # A what-if is kept as the text of a value, and a table has none.
    unused = "init" if isinstance(settings.init, Initial) else ""
    moves = [] if settings.algorithm.sweeps else [MOVE]
    return [*(key for key in keys if key != unused), "algo", *moves]


@lru_cache(maxsize=1)
def _as_it_moved(stepper: Stepper, branch: Branch) -> tuple[WhatIf, list[str]]:
    """The original's move where the question was put, and all those that it had to choose from."""
    (timeline, learner), step = stepper.original, max(branch.parted_at, 1)
    if timeline.step != step or not timeline.has_record:
        timeline, learner = Scout(timeline, learner), 0
        timeline.seek(step)
    record = timeline.runs[learner].record
    assert record is not None
    assert record.transition is not None
    world, taken = record.world, record.transition
    since = record.step - 1
    mid_episode = episode_start(timeline, learner) < since or record.settings.in_blocks(world)
    moved = way_taken(world, taken.action, taken.outcome, taken.state)
    return WhatIf(MOVE, moved, since, mid_episode, moved), [*ways_from(world, taken.state)]


def _unchanged(stepper: Stepper, key: str) -> WhatIf:
    """Another thing to change, still at the value that it had."""
    original, what_if, step = _present(stepper)
    if key == MOVE:
        return _as_it_moved(stepper, stepper.sitting.branch)[0]
    from_here = what_if.key != MOVE and what_if.since and SETTINGS[key].live
    return WhatIf(key, _settings_at(original, step).text(key), step if from_here else 0)


def toggle(session: Session) -> None:
    stepper, display = session.stepper, session.stepper.display
    if display.focus == FOCUS:
        display.focus = ""
        return
    if stepper.sitting.branch.what_if is None:
        stepper.player.stop()
        usual = "alpha" if stepper.settings.applies("alpha") else "gamma"
        key = stepper.setting_keys[display.row] if display.focus == "settings" else usual
        if key not in _keys(stepper.timeline.script.alone(display.learner), stepper.timeline.step):
            key = usual
        stepper.suppose(WhatIf(key, stepper.settings.text(key)))
    display.focus = FOCUS


def choose(session: Session, key: str) -> None:
    stepper = session.stepper
    original, what_if, step = _present(stepper)
    keys = _keys(original, step)
    at = keys.index(what_if.key) if what_if.key in keys else 0
    stepper.slide(_unchanged(stepper, keys[(at + (1 if key == "down" else -1)) % len(keys)]))


def _next_values(stepper: Stepper, by: int) -> list[str]:
    """The nearest first. Numbers stop at the end of their slider, and words go round."""
    original, what_if, step = _present(stepper)
    world = original.setup_at(step).world
    if what_if.key == MOVE:
        words = _as_it_moved(stepper, stepper.sitting.branch)[1]
    else:
        settings = _settings_at(original, step).changed({what_if.key: what_if.value})
        if what_if.key == "seed" or has_slider(settings, what_if.key):
            return [*filter(None, [next_notch(world, settings, what_if.key, by)])]
        words = notches_of(world, what_if.key)
    at = words.index(what_if.value) if what_if.value in words else 0
    return [words[(at + by * places) % len(words)] for places in range(1, len(words))]


def _can_work(original: Script, what_if: WhatIf) -> bool:
    try:
        beside(original, what_if)
    except InputError:
        return False
    return True


def slide(session: Session, key: str) -> None:
    """It passes over a value that cannot work here, such as an algorithm that learns V for one of Q."""
    stepper = session.stepper
    original, what_if, _ = _present(stepper)
    values = _next_values(stepper, 1 if key == "right" else -1)
    for value in values:
        changed = what_if._replace(value=value)
        # The last is used untried, so that its refusal is shown.
        if value == values[-1] or _can_work(original, changed):
            stepper.slide(changed)
            return


def switch_start(session: Session) -> None:
    stepper = session.stepper
    _, what_if, step = _present(stepper)
    if what_if.key == MOVE:
        raise InputError("a move belongs to its step; ↑ and ↓ choose a setting")
    if not step:
        raise InputError("W was pressed at step 0, which is the start")
    stepper.slide(what_if._replace(since=0 if what_if.since else step))


def _use(session: Session, text: str) -> None:
    stepper = session.stepper
    original, what_if, step = _present(stepper)
    key, value = key_and_value(text)
    if key in ALGORITHMS and not value:
        key, value = "algo", key
    if "=" in text or (value and key in (*SETTINGS, MOVE)):
        if "=" in value:
            raise InputError("a what-if changes one thing; give one setting")
        if key not in (keys := _keys(original, step)):
            raise InputError(f"this run has no {quoted(key)}; choose from {', '.join(keys)}")
        text = value
        if key != what_if.key:
            what_if = _unchanged(stepper, key)
    if what_if.key == MOVE:
        value = one_of(text, "move", _as_it_moved(stepper, stepper.sitting.branch)[1])
    else:
        value = _settings_at(original, step).changed({what_if.key: text}).text(what_if.key)
    stepper.slide(what_if._replace(value=value))


def ask_value(session: Session) -> Prompt:
    _, what_if, _ = _present(session.stepper)
    return Prompt(
        f"What if {what_if.key} had been",
        accept=lambda text: _use(session, text or what_if.value),
        about="A value; or another setting with its value, such as gamma=0.9 or move=left.",
        hint=f"now {what_if.value}",
    )
