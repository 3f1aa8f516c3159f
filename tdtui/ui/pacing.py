"""When the next frame of play may be sent. A frame too many would sit between a key and its effect."""

FAST, SLOW = 80_000, 24_000
"""Bytes a second: when the terminal confirms each frame, and when nothing is known of the link."""
SHORTEST_GAP = 1 / 12
PATIENCE = 3.0
"""Seconds to wait for a confirmation."""


class Pacer:
    def __init__(self) -> None:
        self._sent_at, self._bytes = 0.0, 0
        self._confirms = False
        self.unconfirmed = 0

    def sent(self, now: float, size: int, with_receipt: bool) -> None:
        if now - self._sent_at >= PATIENCE:
            self.unconfirmed = 0  # Those confirmations were lost.
        self._sent_at, self._bytes = now, size
        self.unconfirmed += with_receipt

    def confirmed(self) -> None:
        self._confirms, self.unconfirmed = True, max(self.unconfirmed - 1, 0)

    @property
    def awaiting(self) -> bool:
        return self._confirms and self.unconfirmed > 0

    def wait(self, now: float) -> float:
        """Seconds until the next frame."""
        gap = PATIENCE if self.awaiting else self._bytes / (FAST if self._confirms else SLOW)
        return max(self._sent_at + max(gap, SHORTEST_GAP) - now, 0)
