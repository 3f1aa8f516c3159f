"""Keys that come while the run is on its way somewhere.

After a stall they come all at once, and each must act on what the one before it led to.
"""

from collections import deque
from collections.abc import Callable

from tdtui.ui.commands import bound
from tdtui.ui.player import Player

_NEVER_WAITING = {
    "faster", "slower", "next-scene", "previous-scene", "view", "next-view", "help", "theme",
    "record", "zoom", "suspend", "repaint", "slide", "supposed-setting", "supposed-start",
}  # fmt: skip
# These stop a jump or add to it, so they need not wait for it to end.
_DURING_A_JUMP = _NEVER_WAITING | {
    "play", "escape", "episode", "forward", "rewind", "arrows", "choose-setting", "change-setting",
    "why-close",
}  # fmt: skip
# Any other would act on a step that the run is only passing, and lose its place.
_WHILE_CATCHING_UP = _NEVER_WAITING | {"quit", "undo-branch", "branches", "tour"}


class TypeAhead[Event]:
    """`contexts` say whose keys are in force. Only the stepper's ever wait."""

    def __init__(self, player: Player, name_of: Callable[[Event], str]) -> None:
        self._player, self._name_of = player, name_of
        self._events: deque[Event] = deque()
        self.add, self.clear = self._events.append, self._events.clear

    @property
    def waiting(self) -> bool:
        return bool(self._events)

    def held_up(self, contexts: list[str]) -> bool:
        return self._player.catching_up and "stepper" in contexts

    def held_up_for_long(self, contexts: list[str]) -> bool:
        return self.held_up(contexts) and not self._player.just_jumped

    def stops_catching_up(self, key: str, contexts: list[str]) -> bool:
        """Behind keys that wait, a `p` may be a letter of some note."""
        stops = key == "escape" or (key == "p" and not self._events)
        return stops and self.held_up_for_long(contexts)

    def next_is_due(self, contexts: list[str]) -> bool:
        if not self._events or self._player.about_to_ask:
            return False
        command = bound(self._name_of(self._events[0]), contexts)
        if command is None or "stepper" not in contexts:
            return True
        if self._player.catching_up:
            return command.name in _WHILE_CATCHING_UP
        return command.name in _DURING_A_JUMP or not self._player.just_jumped

    def put_first(self, *events: Event) -> None:
        self._events.extendleft(reversed(events))

    def take(self, contexts: list[str]) -> Event | None:
        return self._events.popleft() if self.next_is_due(contexts) else None
