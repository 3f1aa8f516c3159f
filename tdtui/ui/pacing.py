"""When the next frame of play may be sent. A frame too many would sit between a key and its effect."""

import os

FAST, SLOW = 80_000, 24_000
"""Bytes a second: when the terminal confirms each frame, and when nothing is known of the link."""
MULTIPLEXED = 5_000
"""Bytes a second inside tmux or screen, which confirm a frame themselves while it is still queued."""
SHORTEST_GAP = 1 / 12
_ONE_FRAME = 0.03
"""Seconds. Textual may draw a frame in parts, such as the panels and then a notice."""
PATIENCE = 3.0
"""Seconds to wait for a confirmation."""


class Pacer:
    def __init__(self, multiplexed: bool = False) -> None:
        self._multiplexed = multiplexed
        self._sent_at, self._bytes = 0.0, 0
        self._confirms = False
        self.unconfirmed = 0

    @classmethod
    def for_this_terminal(cls) -> Pacer:
        inside = "TMUX" in os.environ or "STY" in os.environ
        return cls(inside or os.environ.get("TERM", "").startswith(("tmux", "screen")))

    def sent(self, now: float, size: int, with_receipt: bool) -> None:
        if now - self._sent_at >= PATIENCE:
            self.unconfirmed = 0  # Those confirmations were lost.
        if now - self._sent_at < _ONE_FRAME:
            size += self._bytes
        self._sent_at, self._bytes = now, size
        self.unconfirmed += with_receipt

    def confirmed(self) -> None:
        self._confirms, self.unconfirmed = True, max(self.unconfirmed - 1, 0)

    @property
    def awaiting(self) -> bool:
        return self._confirms and self.unconfirmed > 0

    def wait(self, now: float) -> float:
        """Seconds until the next frame."""
        rate = MULTIPLEXED if self._multiplexed else FAST if self._confirms else SLOW
        gap = PATIENCE if self.awaiting else self._bytes / rate
        return max(self._sent_at + max(gap, SHORTEST_GAP) - now, 0)
