"""What is to be compiled, and a name for it that changes whenever its code would."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from tdtui.learning.compiled.arguments import DataType


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _outer_values(function: Callable[..., Any]) -> list[object]:
    """What a function takes from its module, from other modules, and from any function around it."""
    assert isinstance(function, FunctionType)
    names, known = list(_names_in(function.__code__)), function.__globals__
    values = [known[name] for name in names if name in known]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    for module in [value for value in values if isinstance(value, ModuleType) and value is not np]:
        values += [vars(module)[name] for name in names if name in vars(module)]
    return values


def functions_used(*roots: Callable[..., Any]) -> list[Callable[..., Any]]:
    """These functions, and all the plain ones that they call."""
    found = list(roots)
    for function in found:
        for value in _outer_values(function):
            if isinstance(value, FunctionType) and value not in found:
                found.append(value)
    return found


def _code_text(code: CodeType) -> str:
    constants = [_code_text(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return repr((code.co_code, constants, code.co_names, code.co_varnames))


def _text(value: object) -> str:
    """Of a datatype or a constant: the same in every process, and different if the value is."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_text, value))})"
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.tolist()))
    if isinstance(value, FunctionType):
        return value.__qualname__
    fields = getattr(value, "_fields", None) or getattr(value, "_fields_", None)
    return repr(fields or value)


@dataclass(frozen=True)
class Job:
    function: Callable[..., int]
    rule: Callable[..., None]
    """The function's first argument."""
    datatype: DataType
    """Of its other arguments."""
    checked: bool
    """Whether each index is checked."""

    @cached_property
    def name(self) -> str:
        """From the code that this process runs, which a file changed on disk may no longer be."""
        checked = self.checked, os.environ.get("NUMBA_BOUNDSCHECK")
        parts = [sys.version, repr(checked), _text(self.datatype)]
        for function in functions_used(self.function, self.rule):
            parts += [_code_text(function.__code__), _text(function.__defaults__)]
            parts += map(_text, _outer_values(function))
        digest = hashlib.sha256("\n".join(parts).encode())
        for module in ("arguments.py", "compiler.py", "machine.py"):
            with suppress(OSError):
                digest.update(Path(__file__).with_name(module).read_bytes())
        return (
            f"{self.function.__name__}-{self.rule.__name__.strip('<>')}-{digest.hexdigest()[:20]}"
        )
