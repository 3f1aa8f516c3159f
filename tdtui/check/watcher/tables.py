"""Noticing which entries of an array, a dict or a list have changed."""

from __future__ import annotations

import copy
import sys
from array import array
from enum import Enum
from itertools import chain, compress, count
from numbers import Real
from operator import methodcaller, ne
from typing import Any, Callable, Iterable, Iterator, Sequence

SMALL = 100_000
"""Bytes. Comparing so many takes about as long as a step."""
_CAREFUL_STEPS, _CAREFUL_BYTES = 30, 2_000_000_000


def is_array(value: object) -> bool:
    return type(value).__name__ == "ndarray"


def is_frame(value: object) -> bool:
    return type(value).__name__ == "DataFrame"


class ChangeLog:
    """A row for each change to one table: the step that it followed, the entry, and its new value."""

    def __init__(self, step: int) -> None:
        self.since = step
        self.steps, self.counts = array("q"), array("q")
        """Changes come in batches: the step of each, and its size."""
        self.entries, self.values = array("i"), array("d")
        self.lost_at: int | None = None
        """The step from which it could not be followed."""

    def look(self, table: Any, step: int, visit: Any) -> bool:
        """Note what has changed since the last look, and give whether anything has.

        `visit` is the step's state and action.
        """
        raise NotImplementedError

    def fits(self, table: Any) -> bool:
        """Whether this could be the same table, made anew."""
        raise NotImplementedError

    def _end_batch(self, step: int, before: int) -> bool:
        if len(self.entries) == before:
            return False
        self.steps.append(step)
        self.counts.append(len(self.entries) - before)
        return True

    def notes(self) -> dict[str, Any]:
        columns = ("steps", "counts", "entries", "values")
        kept: dict[str, Any] = {name: getattr(self, name).tobytes() for name in columns}
        return dict(kept, since=self.since, lost_at=self.lost_at)


class ArrayLog(ChangeLog):
    """An entry is an index into the flattened array."""

    def __init__(self, table: Any, step: int) -> None:
        super().__init__(step)
        self._numpy, self._first = sys.modules["numpy"], table.copy()
        self._keep(table)
        self._looks = self._whole_at = 0
        self._compares_all = table.nbytes <= SMALL
        """Whether each look is at the whole table, and not only at the row of S."""
        self._usual: dict[Any, int] = {}
        """The entry that changed alone, the last time that a state and an action came up."""

    def _keep(self, table: Any) -> None:
        """The table as it was last seen: as bytes, flat and in its shape, all in the same memory."""
        self._bytes = bytearray(table.tobytes())
        self._flat = self._numpy.frombuffer(self._bytes, table.dtype)
        self._last = self._flat.reshape(table.shape)

    def fits(self, table: Any) -> bool:
        return is_array(table) and table.shape == self._last.shape

    def _look_at(self, table: Any, entry: int) -> None:
        value = table.item(entry)
        if value != self._flat.item(entry):
            self._flat[entry] = value
            self.entries.append(entry)
            self.values.append(value)

    def _look_at_all(self, table: Any, visit: Any) -> None:
        """By their bits, so that a NaN that stays is no change."""
        if visit in self._usual:
            self._look_at(table, self._usual[visit])
        if table.dtype is not self._flat.dtype:
            self._keep(self._last.astype(table.dtype))
        data = table.tobytes()
        if self._bytes == data:
            return
        now, bits = self._numpy.frombuffer(data, table.dtype), f"u{table.itemsize}"
        changed = (now.view(bits) != self._flat.view(bits)).nonzero()[0]
        self._bytes[:] = data
        self.entries.frombytes(changed.astype("i4").tobytes())
        self.values.frombytes(now[changed].astype("f8").tobytes())
        if len(changed) == 1:
            self._usual[visit] = changed.item()
        else:
            self._usual.pop(visit, None)

    def _entries_of(self, state: Any) -> range:
        """Empty where a state is no index."""
        place = state if isinstance(state, tuple) else (state,)
        try:
            row = int(self._numpy.ravel_multi_index(place, self._last.shape[: len(place)]))
        except (TypeError, ValueError):
            return range(0)
        width = self._last[place].size
        return range(row * width, (row + 1) * width)

    def _look_at_row(self, table: Any, step: int, visit: Any) -> None:
        """A large table that changes only in the row of S is looked over whole now and then."""
        entries = self._entries_of(visit[0])
        for entry in entries:
            self._look_at(table, entry)
        self._looks += 1
        careful = len(self.steps) < _CAREFUL_STEPS and self._looks * table.nbytes < _CAREFUL_BYTES
        unseen = step - self._whole_at
        if careful or not entries or unseen * SMALL > 20 * table.nbytes:
            self._whole_at = step
            if self._bytes != table.tobytes():
                self._compares_all = True
                self.lost_at = step - unseen + 1 if unseen > 1 and not careful else None

    def look(self, table: Any, step: int, visit: Any) -> bool:
        before = len(self.entries)
        if not self._compares_all:
            self._look_at_row(table, step, visit)
        if self._compares_all:  # That look may have found a change outside the row.
            self._look_at_all(table, visit)
        return self._end_batch(step, before)

    def notes(self) -> dict[str, Any]:
        first = self._first
        layout = {"shape": first.shape, "dtype": self._last.dtype.name}
        return dict(super().notes(), first=first.astype("f8").tobytes(), **layout)


class FrameLog(ArrayLog):
    """A pandas frame whose rows and columns are in the order of the states and actions."""

    def __init__(self, table: Any, step: int) -> None:
        super().__init__(table.to_numpy(), step)

    def fits(self, table: Any) -> bool:
        return is_frame(table) and super().fits(table.to_numpy())

    def look(self, table: Any, step: int, visit: Any) -> bool:
        return super().look(table.to_numpy(), step, visit)


def plain(key: Any) -> Any:
    """A state, an action or a key, made of Python's own types."""
    if type(key) is int or type(key) is str:
        return key
    if hasattr(type(key), "tolist"):
        key = key.tolist()
        if type(key) is int:
            return key
    if isinstance(key, (tuple, list)):
        return tuple(map(plain, key))
    if isinstance(key, Enum):
        key = key.value
    if isinstance(key, int):
        return int(key)
    return key if key is None or type(key) is float else str(key)


def items_of(value: Any) -> Any:
    return value.items() if isinstance(value, dict) else enumerate(value)


def _leaves(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], float]]:
    if isinstance(value, (float, Real)):
        yield path, value  # type: ignore[misc]
    elif isinstance(value, (dict, list)) or is_array(value):
        for key, inner in items_of(value):
            yield from _leaves(inner, (*path, key))


def _freezer(row: Any) -> Callable[[Any], Any] | None:
    """The quickest way to keep a row, so that it can be compared later. A number needs none."""
    if is_array(row):
        tobytes: Callable[[Any], bytes] = type(row).tobytes
        return tobytes
    if not isinstance(row, (dict, list)):
        return None
    is_flat = all(isinstance(value, Real) for _, value in items_of(row))
    return methodcaller("copy") if is_flat else copy.deepcopy


class NestedLog(ChangeLog):
    """Dicts and lists. An entry is a place in `paths`, which lists the keys that lead to each."""

    def __init__(self, table: Any, step: int) -> None:
        super().__init__(step)
        self._kind, self._dtype = type(table), "float64"
        self._paths: dict[tuple[Any, ...], int] = {}
        self._known: list[float | None] = []
        self._rows: list[Any] = []
        self._freeze: Callable[[Any], Any] | None = None
        self._keys: Sequence[Any] = ()
        self._usual: dict[Any, set[int]] = {}
        """The rows that have changed after each state and action."""
        self.look(table, step - 1, None)

    def fits(self, table: Any) -> bool:
        return type(table) is self._kind

    def _note(self, path: tuple[Any, ...], value: float) -> None:
        entry = self._paths.setdefault(path, len(self._paths))
        if entry == len(self._known):
            self._known.append(None)
        if value != self._known[entry]:
            if type(value).__name__ in ("float32", "float16", "int64", "int32"):
                self._dtype = type(value).__name__
            self._known[entry] = value
            self.entries.append(entry)
            self.values.append(value)

    def _note_rows(self, places: Iterable[int], rows: list[Any]) -> None:
        for at in places:
            for path, value in _leaves(rows[at], (self._keys[at],)):
                self._note(path, value)

    def look(self, table: Any, step: int, visit: Any) -> bool:
        rows = list(table.values() if isinstance(table, dict) else table)
        if len(rows) < len(self._rows):
            raise LookupError("rows have been removed")
        if not rows:
            return False
        if not self._rows:
            self._freeze = _freezer(rows[0])
        frozen = list(map(self._freeze, rows)) if self._freeze else rows
        known, before = len(self._rows), len(self.entries)
        if len(rows) > known:
            self._keys = list(table) if isinstance(table, dict) else range(len(rows))
            self._rows += frozen[known:]
        # Finding where two lists differ takes far longer than seeing that they do not.
        usual = self._usual.setdefault(visit, set())
        changed = [at for at in usual if frozen[at] != self._rows[at]]
        for at in changed:
            self._rows[at] = frozen[at]
        if frozen != self._rows:
            others = list(compress(count(), map(ne, frozen, self._rows)))
            usual.update(others[:1])
            changed, self._rows = changed + others, frozen
        self._note_rows(chain(changed, range(known, len(rows))), rows)
        return self._end_batch(step, before)

    def notes(self) -> dict[str, Any]:
        return dict(super().notes(), paths=list(map(plain, self._paths)), dtype=self._dtype)


def log_for(value: Any, step: int) -> ChangeLog:
    if is_array(value):
        return ArrayLog(value, step)
    return FrameLog(value, step) if is_frame(value) else NestedLog(value, step)
