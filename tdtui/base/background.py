"""Work that must not hold up the keys, such as solving a large world."""

import os
import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any


def usable_cores() -> int:
    return os.process_cpu_count() or 1


class Background:
    """Each slot remembers its last answer, and works on its latest question only."""

    def __init__(self) -> None:
        self.start: Callable[[Callable[[], None]], object] | None = None
        """Runs a job in another thread. Without it, work is done on the spot."""
        self.wake: Callable[[], None] | None = None
        """Called from that thread when an answer is in."""
        self._answers: dict[Hashable, tuple[Hashable, Any]] = {}
        self._asked: dict[Hashable, tuple[Hashable, Callable[[], Any]]] = {}
        self.answered = 0
        """How many answers have come from the other thread."""
        self._busy = False
        self._lock = threading.Lock()

    def get[T](
        self, slot: Hashable, question: Hashable, prepare: Callable[[], Callable[[], T]], *,
        quick: bool = False, stale: bool = False,
    ) -> T | None:  # fmt: skip
        """The answer, or None for now; with `stale`, the slot's last answer in the meantime.

        `prepare` runs here, and gives the work to do. It must copy whatever may change.
        """
        with self._lock:
            answered, answer = self._answers.get(slot, (None, None))
            if answered != question:
                if quick or self.start is None:
                    work = prepare()
                    answered, answer = question, work()
                    self._answers[slot] = answered, answer
                elif self._asked.get(slot, (None,))[0] != question:
                    self._asked[slot] = question, prepare()
                    if not self._busy:
                        self._busy = True
                        self.start(self._work)
        if isinstance(answer, Exception):
            raise answer
        return answer if answered == question or stale else None

    def answer[T](
        self, slot: Hashable, work: Callable[..., T], *question: Hashable, quick: bool = False
    ) -> T | None:
        """For work that depends on nothing but its arguments."""
        return self.get(slot, question, lambda: partial(work, *question), quick=quick)

    def forget(self) -> None:
        with self._lock:
            self._answers.clear()
            self._asked.clear()

    def _work(self) -> None:
        while True:
            with self._lock:
                self._busy = bool(self._asked)
                if not self._busy:
                    return
                slot = next(iter(self._asked))
                asked = self._asked[slot]
            question, work = asked
            try:
                answer = work()
            except Exception as error:  # Raised again by `get`, where it is seen.
                answer = error
            with self._lock:
                if (latest := self._asked.pop(slot, None)) is not None:
                    self._answers[slot] = question, answer
                    self.answered += 1
                    if latest is not asked:  # A newer question came in the meantime.
                        self._asked[slot] = latest
            if self.wake is not None:
                self.wake()
