"""Work that must not hold up the keys, such as solving a large world."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    """Each slot remembers its last answer, and works on its latest question only."""

    def __init__(self) -> None:
        self.wake: Callable[[], None] | None = None
        """Called from the thread when an answer is in. Without it, work is done on the spot."""
        self._answers: dict[Hashable, tuple[Hashable, Any]] = {}
        self._asked: dict[Hashable, tuple[Hashable, Callable[[], Any]]] = {}
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def get(
        self, slot: Hashable, question: Hashable, prepare: Callable[[], Callable[[], T]], *,
        quick: bool = False, stale: bool = False,
    ) -> T | None:  # fmt: skip
        """The answer, or None for now; with `stale`, the slot's last answer in the meantime.

        `prepare` runs here, and gives the work to do. It must copy whatever may change.
        """
        with self._changed:
            answered, answer = self._answers.get(slot, (None, None))
            if answered != question and (quick or self.wake is None):
                self._answers[slot] = answered, answer = question, prepare()()
            elif answered != question and self._asked.get(slot, (None,))[0] != question:
                self._asked[slot] = question, prepare()
                self._changed.notify()
                if self._thread.ident is None:
                    self._thread.start()
        if isinstance(answer, Exception):
            raise answer
        return answer if answered == question or stale else None

    def forget(self) -> None:
        with self._changed:
            self._answers.clear()
            self._asked.clear()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._asked)
                slot = next(iter(self._asked))
                question, work = asked = self._asked[slot]
            try:
                answer = work()
            except Exception as error:  # Raised again by `get`, where it is seen.
                answer = error
            with self._changed:
                if (latest := self._asked.pop(slot, None)) is not None:
                    self._answers[slot] = question, answer
                    if latest is not asked:
                        self._asked[slot] = latest
            if self.wake is not None:
                self.wake()
