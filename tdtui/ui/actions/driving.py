"""The arrow keys move the agent, and the learner learns from those moves."""

from tdtui.base.checks import InputError
from tdtui.learning.learner import Move
from tdtui.ui.session import Session
from tdtui.worlds.chain import DIRECTIONS
from tdtui.worlds.world import World

_KEYS_OF_ACTIONS = {
    "up": "up", "north": "up", "right": "right", "east": "right",
    "down": "down", "south": "down", "left": "left", "west": "left",
    "up-left": "home", "up-right": "pageup", "down-left": "end", "down-right": "pagedown",
}  # fmt: skip
KEYS = (*dict.fromkeys(_KEYS_OF_ACTIONS.values()), *"123456789")


def _controls(world: World) -> str:
    if not world.has_actions:
        return "← and → move the agent"
    numbered = [
        f"{n} {name}"
        for n, name in enumerate(world.actions[:9], 1)
        if name not in ("up", "right", "down", "left")
    ]
    if any(name in _KEYS_OF_ACTIONS for name in world.actions):
        numbered.insert(0, "the arrow keys move the agent")
    return ", ".join(numbered)


def toggle(session: Session) -> None:
    stepper = session.stepper
    stepper.player.stop()
    stepper.mode = "" if stepper.mode == "drive" else "drive"
    stepper.display.focus, stepper.display.cursor = "", None
    if stepper.mode:
        session.say(f"You drive: {_controls(stepper.world)}. d hands back the wheel.")


def _move(world: World, state: int, key: str) -> Move:
    if not world.has_actions and key in DIRECTIONS:
        if not world.outcomes.probability[state, 0, DIRECTIONS.index(key)]:
            raise InputError(f"this chain never goes {key}")
        return Move(0, DIRECTIONS.index(key))
    allowed = world.allowed[state].nonzero()[0].tolist() if world.has_actions else []
    for action in allowed:
        if len(allowed) == 1 or key in (
            _KEYS_OF_ACTIONS.get(world.actions[action]),
            str(action + 1),
        ):
            return Move(action)
    raise InputError(f"that is no move here; {_controls(world)}")


def drive(session: Session, key: str) -> None:
    stepper = session.stepper
    stepper.player.stop()
    move = _move(stepper.world, stepper.timeline.runs[0].state, key)
    stepper.alter(lambda: stepper.sitting.drive(move))
