"""One source, run two ways: by the interpreter for short work, and compiled for long work.

Both give the same bits on the same arrays, so a run can change over between any two calls.
"""

import time
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from tdtui.learning.compiled.arguments import DataType, Packed, pack, row_of
from tdtui.learning.compiled.jobs import Job
from tdtui.learning.compiled.program import Program

INTERPRETED_STEP = 2e-5
"""Seconds, roughly."""
_programs: dict[object, Program] = {}


class Kernel:
    """`function(rule, *arguments)`, for one thread. The function gives a whole number.

    Only a `trusted` rule is compiled without a check of each index.
    """

    def __init__(
        self, function: Callable[..., int], rule: Callable[..., None],
        mode: Literal["trusted", "checked", "interpreted"] = "checked",
    ) -> None:  # fmt: skip
        self._function, self.rule, self._mode = function, rule, mode
        self._last: list[tuple[object, Packed]] = []
        self._datatype: DataType | None = None
        self.meanwhile: Callable[[], None] = lambda: None
        """Is called now and then while a call waits for the compiler, and may raise."""
        self.is_compiled = False
        """Whether the last call was."""

    def _pack(self, arguments: tuple[Any, ...]) -> Packed:
        """Most arguments are the same objects from call to call, and are not looked at again."""
        known = {id(argument): packed for argument, packed in self._last}
        self._last = [(each, known.get(id(each)) or pack(each, known)) for each in arguments]
        return row_of(tuple, [packed for _, packed in self._last])

    def _program_for(self, datatype: DataType) -> Program:
        job = Job(self._function, self.rule, datatype, checked=self._mode != "trusted")
        # Someone's own rule may read a constant, or call a helper, that has changed since.
        return _programs.setdefault(job.name if self._mode == "checked" else job, Program(job))

    def __call__(self, *arguments: Any, steps_ahead: float = 0) -> int:
        """`steps_ahead` is how much work is known to lie ahead, this call's included."""
        packed = self._pack(arguments)
        if packed.datatype != self._datatype:
            self._datatype, self._program = packed.datatype, self._program_for(packed.datatype)
        program = self._program
        if program.code is None and self._mode != "interpreted":
            program.prepare(steps_ahead * INTERPRETED_STEP, self.meanwhile)
        if program.code is not None:
            self.is_compiled = True
            return program.code(packed.slots[0])
        started = time.perf_counter()
        # Divergence is a result to show, not an accident to warn of.
        with np.errstate(all="ignore"):
            result = self._function(self.rule, *arguments)
        program.interpreted += time.perf_counter() - started
        return result
