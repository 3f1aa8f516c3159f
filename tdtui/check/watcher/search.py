"""Finding a program's tables and settings among its variables."""

from __future__ import annotations

import dis
import os
import re
import sys
from numbers import Integral, Real
from types import CodeType, FrameType, FunctionType
from typing import Any, Iterable, Iterator, NamedTuple, cast

from tdtui.check.watcher.tables import is_array, is_frame, items_of

_HERE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_LIBRARIES = (_HERE + os.sep, os.path.dirname(os.__file__) + os.sep, "<frozen")
_DEPTH, _FEW = 3, 16
_TABLE = re.compile(r"^(q|v)(\d|_|s$|$)|_(q|v)$|q_?(tab|val|mat|func)|value|table", re.IGNORECASE)
_NO_TABLE = re.compile(r"count|visit|trace|elig|polic|reward|return|hist|true", re.IGNORECASE)
SETTINGS = {
    "alpha": re.compile(r"alpha|α|^lr(_|$)|_lr$|learn\w*rate|step_?size|^eta$", re.IGNORECASE),
    "gamma": re.compile(r"gamm?a|γ|discount", re.IGNORECASE),
    "lambda": re.compile(r"^_?(lam|lamb?da|lamb|lmb?da|λ)(_|$)|_lambda$|trace_?decay", re.IGNORECASE),
    "epsilon": re.compile(r"^_?(eps|epsilon|ε|explor\w*_(rate|prob\w*)|explore|p_explore)$", re.IGNORECASE),
    "other": re.compile(r"^(\w{1,2}|disc|gam|decay|rate|step)$", re.IGNORECASE),
}  # fmt: skip
"""A short name proves nothing, but may hold the value that an update has used."""
_NO_SETTING = re.compile(r"decay|min|end|final|plot|line|fill|band|face|edge", re.IGNORECASE)
_DECAYS = {"max", "maximum", "exp", "clip"}
MISSING = object()


def is_number(value: object) -> bool:
    return isinstance(value, (float, Real))  # The first is much the quicker test.


def is_users(file: str) -> bool:
    return not file.startswith(_LIBRARIES) and "-packages" + os.sep not in file


def users_frames() -> Iterator[FrameType]:
    """From the innermost out."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if is_users(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


class Address(NamedTuple):
    """A variable, and the attributes or keys that lead on from it."""

    scope: Any
    """The code of a function, or else a module's variables."""
    path: tuple[Any, ...]

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))

    def value(self, frame: FrameType | None) -> Any:
        """What it holds now, seen from a frame; `MISSING` if its function has returned."""
        value = self.scope
        if type(value) is CodeType:
            while frame is not None and frame.f_code is not value:
                frame = frame.f_back
            if frame is None:
                return MISSING
            value = frame.f_locals
        try:
            value = value[self.path[0]]
            for key in self.path[1:]:
                value = (value if isinstance(value, (dict, list)) else vars(value))[key]
        except (LookupError, TypeError):
            return MISSING
        return value


def _is_holder(value: Any) -> bool:
    """An object of the program's own, or a few things under one name."""
    if isinstance(value, (dict, list)):
        return len(value) <= _FEW
    if type(value).__name__ in ("Namespace", "SimpleNamespace"):
        return True
    module = type(value).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    is_own = module == "__main__" or (file is not None and is_users(file))
    return is_own and hasattr(value, "__dict__") and not isinstance(value, type)


def _within(
    scope: Any, path: tuple[Any, ...], items: Any, seen: set[int]
) -> Iterator[tuple[Address, Any]]:
    for key, value in list(items):
        if not path and (str(key).startswith("_") or key in ("In", "Out")):
            continue
        if is_number(value) and not isinstance(key, str):
            return  # These are a table's entries.
        if not is_number(value) and id(value) in seen:
            continue
        seen.add(id(value))
        yield Address(scope, (*path, key)), value
        if len(path) < _DEPTH - 1 and _is_holder(value):
            inside = items_of(value) if isinstance(value, (dict, list)) else vars(value).items()
            yield from _within(scope, (*path, key), inside, seen)


def variables() -> Iterator[tuple[Address, Any]]:
    """Each thing once, under the innermost of its names."""
    seen: set[int] = set()
    frames = list(users_frames())
    for frame in frames:
        if frame.f_locals is not frame.f_globals:
            yield from _within(frame.f_code, (), frame.f_locals.items(), seen)
    for names in {id(frame.f_globals): frame.f_globals for frame in frames}.values():
        yield from _within(names, (), names.items(), seen)


def setting_of(name: str, value: Any) -> str | None:
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 <= cast(float, value) <= 1:
        return None
    found = next((key for key, pattern in SETTINGS.items() if pattern.search(name)), None)
    if found == "other" and isinstance(value, Integral) and name not in ("g", "y", "df"):
        return None  # It is a state or an action.
    return "other" if found in ("alpha", "gamma") and _NO_SETTING.search(name) else found


def _settings_in(pairs: Iterable[tuple[str, Any]]) -> list[tuple[str, float]]:
    found = ((setting_of(name, value), value) for name, value in pairs)
    return [(key, float(value)) for key, value in found if key in SETTINGS and key != "other"]


def local_settings(frame: FrameType) -> list[tuple[str, float]]:
    return [] if frame.f_locals is frame.f_globals else _settings_in(frame.f_locals.items())


def default_settings(value: Any) -> list[tuple[str, float]]:
    """Of a function's arguments."""
    if not isinstance(value, FunctionType) or not value.__defaults__:
        return []
    names = value.__code__.co_varnames[: value.__code__.co_argcount]
    return _settings_in(zip(reversed(names), reversed(value.__defaults__)))


def has_a_floor(code: CodeType) -> bool:
    """Whether it works out a rate from ε, as in `max(epsilon, 0.99**episode)`, so that ε may be only a bound."""
    lines: list[set[str]] = [set()]
    starts = dict(dis.findlinestarts(code))
    instructions = list(dis.get_instructions(code))
    for instruction, following in zip(instructions, instructions[1:]):
        if instruction.offset in starts:
            lines.append(set())
        if following.opname != "COMPARE_OP":  # That is the ε test itself.
            lines[-1].update(re.findall(r"\w+", instruction.argrepr))
    if any(line & _DECAYS and any(map(SETTINGS["epsilon"].search, line)) for line in lines):
        return True
    return any(has_a_floor(inner) for inner in code.co_consts if isinstance(inner, CodeType))


def is_named_like_a_table(place: Address) -> bool:
    names = [key.lstrip("_") for key in place.path if isinstance(key, str)]
    return any(map(_TABLE.search, names)) and not _NO_TABLE.search(names[-1])


def _depth(value: Any, most: int = 5) -> int | None:
    """How many indexes lead to a number, if its first item does."""
    if isinstance(value, Real):
        return 0
    if is_array(value):
        return value.ndim if value.dtype.kind in "fi" and value.itemsize <= 8 else None
    if not most or not isinstance(value, (dict, list)):
        return None
    for _, first in items_of(value):
        inner = _depth(first, most - 1)
        return None if inner is None else inner + 1
    return 1 if isinstance(value, dict) else None


def could_be_table(value: Any, states: int | None) -> bool:
    if is_frame(value):
        value = value.to_numpy()
    if not _depth(value):
        return False
    if isinstance(value, dict):
        return True
    size = value.size if is_array(value) else len(value)
    return states is None or size >= states or (not is_array(value) and _depth(value) != 1)
