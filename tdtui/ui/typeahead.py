"""Keys that come while the run is on its way somewhere.

After a stall they come all at once, and each must act on what the one before it led to.
"""

from collections import deque

from tdtui.ui.commands import bound
from tdtui.ui.player import Player

_NEVER_WAITING = {
    "faster", "slower", "next-scene", "previous-scene", "view", "next-view", "help", "theme", "record",
}  # fmt: skip
# These stop a journey or add to it, so they need not wait for it to end.
_ON_A_JOURNEY = _NEVER_WAITING | {"play", "escape", "episode", "forward", "rewind", "arrows"}
# Any other would act on a step that the run is only passing, and lose its place.
_WHILE_CATCHING_UP = _NEVER_WAITING | {"quit", "undo-branch", "branches", "tour"}


class TypeAhead:
    """`contexts` say whose keys are in force. Only the stepper's ever wait."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.keys: deque[str] = deque()

    def held_up(self, contexts: list[str]) -> bool:
        return self._player.catching_up and "stepper" in contexts

    def held_up_for_long(self, contexts: list[str]) -> bool:
        return self.held_up(contexts) and not self._player.just_set_out

    def stops_catching_up(self, key: str, contexts: list[str]) -> bool:
        """Behind keys that wait, a `p` may be a letter of some note."""
        stops = key == "escape" or (key == "p" and not self.keys)
        return stops and self.held_up_for_long(contexts)

    def next_is_due(self, contexts: list[str]) -> bool:
        if not self.keys:
            return False
        command = bound(self.keys[0], contexts)
        if command is None or "stepper" not in contexts:
            return True
        if self._player.catching_up:
            return command.name in _WHILE_CATCHING_UP
        return command.name in _ON_A_JOURNEY or not self._player.just_set_out
