"""Getting a job's machine code, once the work is long enough to pay for it."""

import os
import re
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

from tdtui.learning.compiled import store
from tdtui.learning.compiled.jobs import Job
lazy from tdtui.base.elsewhere import elsewhere

WORTH_LOADING, WORTH_COMPILING = 0.04, 0.4
"""Seconds of interpreted work, done or ahead. Compiling goes on beside it, on another core."""
WORTH_WAITING = 2.5
"""Seconds of interpreted work ahead, beyond which it is no use to go on in the meantime."""
_GLANCE = 0.3
"""Seconds. A view that is left sooner starts no compiler."""
COMPILING = "Compiling the algorithm. That takes a few seconds, the first time only."


class Screen(NamedTuple):
    thread: threading.Thread
    """It answers the keys, so it never waits for the compiler, and interprets in the meantime."""
    tell: Callable[[str], None]
    """Shows a message, from any thread. An empty one takes back `COMPILING`."""


screen: Screen | None = None
_starting, _one_at_a_time = threading.Lock(), threading.Lock()


@cache
def _has_numba() -> bool:
    return find_spec("numba") is not None


def can_compile() -> bool:
    return _has_numba() and os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")


def _build_elsewhere(job: Job) -> bytes | None:
    """Compiling holds the GIL for seconds, and numba keeps 100 MB. Another process does it."""
    # Whatever goes wrong there is tried again in this process, which can tell the cause.
    with (
        suppress(Exception),
        elsewhere(f"{__package__}.compiler:build_alone", job.name, replace(job)) as built,
    ):
        return bytes(built())
    return None


def _cause(error: Exception) -> str:
    """Numba wraps the cause in a page for each function on the way to it."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    innermost = re.findall(r"Failed in nopython mode pipeline.*\n\s*(.*)", text)[-1:]
    cause = (innermost or [text])[0][:200]
    return "it makes an array, a list or text" if "NRT" in cause else cause


class Program:
    def __init__(self, job: Job) -> None:
        self.code: Callable[[int], int] | None = None
        self.interpreted = 0.0
        """Seconds spent so far."""
        self._job = job
        self._fetching: threading.Thread | None = None
        self._is_at_hand = False
        """Whether the code is in the cache, or has come from the compiler, and only needs loading."""
        self._fault = ""

    def _fetch(self) -> None:
        try:
            code = (self._is_at_hand and store.read(self._job)) or _build_elsewhere(self._job)
            # From here on it is waited for. Beside the interpreter, loading would take a second.
            self._is_at_hand = code is not None
            from tdtui.learning.compiled.machine import MachineCode

            with _one_at_a_time:
                if code is None:
                    # A rule that was typed into a notebook cannot be sent to another process.
                    from tdtui.learning.compiled.compiler import build

                    code = build(self._job)
                self.code = MachineCode(code)
        except ImportError:
            pass  # Without numba, or beside a numpy that it does not support yet.
        except Exception as error:
            self._fault = (
                f"{self._job.rule.__name__} cannot be compiled, and runs slowly: {_cause(error)}"
            )

    def _start(self) -> threading.Thread:
        with _starting:
            if self._fetching is None:
                fetching = threading.Thread(target=self._fetch, daemon=True)
                fetching.start()
                self._fetching = fetching
            return self._fetching

    def _wait(self, meanwhile: Callable[[], None]) -> None:
        watched = screen if not self._is_at_hand else None
        if watched and self._fetching is None:
            time.sleep(_GLANCE)
            meanwhile()
        fetching = self._start()
        try:
            if watched and fetching.is_alive():
                watched.tell(COMPILING)
            while fetching.is_alive():
                fetching.join(0.05)
                meanwhile()
        finally:
            if watched:
                watched.tell("")

    def prepare(self, ahead: float, meanwhile: Callable[[], None]) -> None:
        """Before `ahead` seconds of interpreted work. `meanwhile` may raise, to end a wait."""
        work = self.interpreted + ahead
        if work < WORTH_LOADING or not can_compile():
            return
        if self._fetching is None:
            self._is_at_hand = store.may_hold(self._job)
        if screen is not None and threading.current_thread() is screen.thread:
            self._start()
        # Beside the screen, long interpreting in another thread would hold up the keys.
        elif self._is_at_hand or ahead > (WORTH_WAITING if screen is None else WORTH_COMPILING):
            self._wait(meanwhile)
        elif work > WORTH_COMPILING:
            self._start()
        if fault := self._fault:
            self._fault = ""
            if screen is None:
                warnings.warn(fault, RuntimeWarning, stacklevel=1)
            else:
                screen.tell(fault)
