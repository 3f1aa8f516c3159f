"""One source, run two ways: by the interpreter for short work, and compiled for long work.

Both give the same bits on the same arrays, so a run can change over between any two calls.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from tdtui.learning.compiled.arguments import Layout, Packed, pack, row_of

if TYPE_CHECKING:
    from tdtui.learning.compiled.jobs import Job

INTERPRETED_STEP = 2e-5
"""Seconds, roughly."""
WORTH_LOADING, WORTH_COMPILING = 0.04, 0.4
"""Seconds of interpreted work, done or ahead. Compiling goes on beside it, on another core."""
WORTH_WAITING = 2.5
"""Seconds of interpreted work ahead, beyond which it is no use to go on in the meantime."""

answering_keys: threading.Thread | None = None
"""The screen's thread. It never waits for the compiler, and interprets in the meantime."""
_starting, _one_at_a_time = threading.Lock(), threading.Lock()


@cache
def _has_numba() -> bool:
    return find_spec("numba") is not None


def can_compile() -> bool:
    return _has_numba() and os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")


def _build_elsewhere(job: "Job") -> bytes | None:
    """Compiling holds the GIL for seconds, and numba keeps 100 MB. Another process does it."""
    start = (
        "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
        f"from {__package__}.compiler import serve; serve()"
    )
    with suppress(OSError, pickle.PicklingError, AttributeError):
        order = pickle.dumps(sys.path) + pickle.dumps((job.name, replace(job)))
        done = subprocess.run(
            [sys.executable, "-P", "-c", start],
            input=order,
            capture_output=True,
            env=os.environ | {"NUMBA_OPT": "0"},
        )
        return done.stdout if done.returncode == 0 and done.stdout else None
    return None


class _Program:
    """A job's machine code, once there is any. All kernels of that job share it."""

    def __init__(
        self, function: Callable[..., int], rule: Callable[..., None], layout: Layout
    ) -> None:
        self._parts = function, rule, layout
        self.code: Callable[[int], int] | None = None
        self.interpreted = 0.0
        """Seconds spent so far."""
        self._fetching: threading.Thread | None = None
        self._is_cached = False
        self._fault: Exception | None = None

    @cached_property
    def _job(self) -> "Job":
        from tdtui.learning.compiled.jobs import Job

        return Job(*self._parts)

    def _fetch(self) -> None:
        try:
            from tdtui.learning.compiled import cache, machine

            code = cache.read(self._job) or _build_elsewhere(self._job)
            with _one_at_a_time:
                if code is None:
                    # A rule that was typed into a notebook cannot be sent to another process.
                    from tdtui.learning.compiled.compiler import build

                    code = build(self._job)
                self.code = machine.MachineCode(code)
        except ImportError:
            pass  # Without numba, or beside a numpy that it does not support yet.
        except Exception as error:
            self._fault = error

    def _start_if_it_pays(self, seconds: float) -> None:
        if seconds < WORTH_LOADING or not can_compile():
            return
        from tdtui.learning.compiled import cache

        with _starting:
            if self._fetching is None:
                self._is_cached = cache.may_hold(self._job)
                if self._is_cached or seconds > WORTH_COMPILING or answering_keys is not None:
                    fetching = threading.Thread(target=self._fetch, daemon=True)
                    fetching.start()
                    self._fetching = fetching

    def prepare(self, steps_ahead: float) -> None:
        ahead = steps_ahead * INTERPRETED_STEP
        if self._fetching is None:
            self._start_if_it_pays(self.interpreted + ahead)
        # Beside the screen, long interpreting in another thread would hold up the keys.
        waits = self._is_cached or ahead > (
            WORTH_WAITING if answering_keys is None else WORTH_LOADING
        )
        if (
            self._fetching is not None
            and waits
            and threading.current_thread() is not answering_keys
        ):
            self._fetching.join()
        if (fault := self._fault) is not None:
            self._fault = None
            message = f"{self._job.rule.__name__} cannot be compiled, and runs slowly: {fault}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)


_programs: dict[object, _Program] = {}


class Kernel:
    """`function(rule, *arguments)`, for one thread. The function gives a whole number."""

    def __init__(
        self, function: Callable[..., int], rule: Callable[..., None], compiles: bool = True
    ) -> None:
        self._function, self.rule, self._compiles = function, rule, compiles
        self._last: list[tuple[object, Packed]] = []
        self._layout: Layout | None = None

    def _pack(self, arguments: tuple[Any, ...]) -> Packed:
        """Most arguments are the same objects from call to call, and are not looked at again."""
        known = {id(argument): packed for argument, packed in self._last}
        self._last = [(argument, pack(argument, known)) for argument in arguments]
        return row_of(tuple, [packed for _, packed in self._last])

    def __call__(self, *arguments: Any, steps_ahead: float = 0) -> int:
        """`steps_ahead` is how much work is known to lie ahead, this call's included."""
        packed = self._pack(arguments)
        if packed.layout != self._layout:
            key = self._function, self.rule, packed.layout
            self._layout, self._program = packed.layout, _programs.setdefault(key, _Program(*key))
        program = self._program
        if program.code is None and self._compiles:
            program.prepare(steps_ahead)
        if program.code is not None:
            return program.code(packed.slots[0])
        started = time.perf_counter()
        # Divergence is a result to show, not an accident to warn of.
        with np.errstate(all="ignore"):
            result = self._function(self.rule, *arguments)
        program.interpreted += time.perf_counter() - started
        return result
