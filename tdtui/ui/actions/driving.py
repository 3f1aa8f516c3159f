"""The arrow keys move the agent, and the learner learns from those moves."""

from tdtui.base.checks import InputError, one_of
from tdtui.learning.learner import move_by
from tdtui.learning.settings import check_samples
from tdtui.ui.dialogs import Choice, Picker
from tdtui.ui.session import Session
from tdtui.worlds.ways import ways_from
from tdtui.worlds.world import World

_KEYS_OF_ACTIONS = {
    "up": "up", "north": "up", "right": "right", "east": "right",
    "down": "down", "south": "down", "left": "left", "west": "left",
    "up-left": "home", "up-right": "pageup", "down-left": "end", "down-right": "pagedown",
}  # fmt: skip
_DIGITS = "1234567890"
KEYS = (*dict.fromkeys(_KEYS_OF_ACTIONS.values()), *_DIGITS)


def _controls(world: World, state: int) -> str:
    if world.layout.shape == "chain":
        return "← and → move the agent"
    ways = ways_from(world, state)
    numbered = [
        f"{digit} {name.removeprefix(f'outcome {way + 1}, ')}"
        for digit, (name, way) in zip(_DIGITS, ways.items(), strict=False)
        if name not in ("up", "right", "down", "left")
    ]
    if any(name in _KEYS_OF_ACTIONS for name in ways):
        numbered.insert(0, "the arrow keys move the agent")
    if len(ways) > len(_DIGITS):
        numbered.append("enter lists them all")
    return ", ".join(numbered)


def _check_has_agent(session: Session) -> None:
    check_samples(session.stepper.setup.learners[0], "it has no agent to drive")


def _state(session: Session) -> int:
    _check_has_agent(session)
    return session.stepper.timeline.runs[0].state


def toggle(session: Session) -> None:
    stepper = session.stepper
    if stepper.mode != "drive":
        _check_has_agent(session)
    stepper.player.stop()
    stepper.mode = "" if stepper.mode == "drive" else "drive"
    stepper.display.focus, stepper.display.cursor = "", None
    if stepper.mode:
        controls = _controls(stepper.world, _state(session))
        session.say(f"You drive: {controls}. d hands back the wheel.")


def _way(world: World, state: int, key: str) -> int:
    ways = ways_from(world, state)
    for place, (name, way) in enumerate(ways.items()):
        is_forced = world.has_actions and len(ways) == 1
        if is_forced or key in (_KEYS_OF_ACTIONS.get(name), _DIGITS[place : place + 1]):
            return way
    if world.layout.shape == "chain" and key in ("left", "right"):
        raise InputError(f"this chain never goes {key}")
    raise InputError(f"that is no move here; {_controls(world, state)}")


def _go(session: Session, way: int) -> None:
    stepper, world = session.stepper, session.stepper.world
    branch, move = stepper.sitting.branch, move_by(world, way)
    stepper.alter(lambda: stepper.sitting.drive(move))
    # Only here do the keys change their meaning from state to state.
    if "transitions" in world.spec and stepper.sitting.branch is branch:
        state = _state(session)
        session.say(f"From {world.states[state]}: {_controls(world, state)}.")


def drive(session: Session, key: str) -> None:
    session.stepper.player.stop()
    _go(session, _way(session.stepper.world, _state(session), key))


def choose_move(session: Session) -> Picker:
    session.stepper.player.stop()
    world, state = session.stepper.world, _state(session)
    ways = ways_from(world, state)

    def go(name: str) -> None:
        _go(session, ways[name if name in ways else one_of(name, "move", ways)])

    choices = [Choice(name, name) for name in ways]
    return Picker(f"Move from {world.states[state]}", accept=go, choices=choices)
