"""Arguments as machine code gets them: each named tuple is a row of 8-byte slots.

| A field that is | Takes |
|---|---|
| a number, or None | one slot |
| an array | its address, and a slot for the length of each axis |
| a ctypes structure, or another named tuple | its address |
| a list of named tuples | the address of a row of their addresses |
"""

import ctypes
import struct
from array import array
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np


class DataType(NamedTuple):
    """All that compiled code assumes of a value."""

    kind: type
    parts: tuple[Any, ...] = ()
    """The datatypes of a tuple's fields or of a list's items; or an array's dtype and its axes."""

    @property
    def slots(self) -> int:
        return 1 + self.parts[1] if self.kind is np.ndarray else 1


class Packed(NamedTuple):
    datatype: DataType
    slots: list[int]
    keeps: object
    """All that the addresses in `slots` point into, which must stay alive."""


def row_of(kind: type, fields: list[Packed]) -> Packed:
    row = array("q", [slot for field in fields for slot in field.slots])
    datatype = DataType(kind, tuple(field.datatype for field in fields))
    return Packed(datatype, [row.buffer_info()[0]], (row, fields))


def pack(value: Any, known: dict[int, Packed]) -> Packed:
    """`known` has what was packed already, by id."""
    if value is None or isinstance(value, int):
        return Packed(DataType(type(value)), [value or 0], None)
    if isinstance(value, float):
        return Packed(DataType(float), [*struct.unpack("q", struct.pack("d", value))], None)
    if id(value) not in known:
        known[id(value)] = _by_address(value, known)
    return known[id(value)]


def _by_address(value: Any, known: dict[int, Packed]) -> Packed:
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("compiled code takes only contiguous arrays")
        datatype = DataType(np.ndarray, (value.dtype, value.ndim))
        return Packed(datatype, [value.ctypes.data, *value.shape], value)
    if isinstance(value, ctypes.Structure):
        return Packed(DataType(type(value)), [ctypes.addressof(value)], value)
    if isinstance(value, tuple):
        return row_of(type(value), [pack(field, known) for field in value])
    return _list_of(value, known)


def _list_of(items: list[tuple[Any, ...]], known: dict[int, Packed]) -> Packed:
    """The agents of a sweep are nearly the same, so each is a copy of the first one's row, mended."""
    fields = [pack(field, known) for field in items[0]]
    first, starts = row_of(type(items[0]), fields), [0, *accumulate(len(f.slots) for f in fields)]
    slots, rows = [slot for field in fields for slot in field.slots], []
    for item in items:
        row = array("q", slots)
        for place, (own, usual) in enumerate(zip(item, items[0], strict=True)):
            if own is not usual:
                fields.append(field := pack(own, known))
                if field.datatype != fields[place].datatype:
                    raise TypeError("compiled code takes only lists whose items are alike")
                row[starts[place] : starts[place + 1]] = array("q", field.slots)
        rows.append(row)
    listed = array("q", [row.buffer_info()[0] for row in rows])
    return Packed(
        DataType(list, (first.datatype,)), [listed.buffer_info()[0]], (listed, rows, fields)
    )
