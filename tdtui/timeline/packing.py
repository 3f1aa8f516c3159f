"""Arrays as compact text for the journal, and back again without trusting it."""

import base64
import json
import math
import zlib

import numpy as np

from tdtui.base.arrays import Array, Saved
from tdtui.base.checks import InputError
from tdtui.timeline.run import RECENT_DELTAS, Run

MAX_UNPACKED = 256_000_000
_TYPES = ("|b1", "<i2", "<i4", "<u4", "<i8", "<f8")


def pack(arrays: Saved) -> str:
    little = {name: array.astype(array.dtype.newbyteorder("<")) for name, array in arrays.items()}
    layout = json.dumps([[name, array.dtype.str, array.shape] for name, array in little.items()])
    data = b"".join([layout.encode(), b"\n", *(array.tobytes() for array in little.values())])
    return base64.b64encode(zlib.compress(data, 1)).decode()


def unpack(text: str) -> Saved:
    stream = zlib.decompressobj()
    layout, _, data = stream.decompress(base64.b64decode(text), MAX_UNPACKED).partition(b"\n")
    if not stream.eof:
        raise InputError("its data is cut short or too large")
    arrays, offset = {}, 0
    for name, kind, shape in json.loads(layout):
        if kind not in _TYPES or min(shape) < 0:
            raise InputError("its data holds an unknown kind of array")
        arrays[name] = np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays


def check_snapshot(saved: Saved, fresh: Saved, run: Run, step: int) -> None:
    """Make sure that a snapshot has the form of a `fresh` one, and indexes only what exists."""
    rows = len(saved["tape.state"])
    for name, like in fresh.items():
        shape = (rows, 1) if name.startswith("tape.") else like.shape
        if name == "deltas":
            shape = (min(len(saved[name]), RECENT_DELTAS),)
        if saved[name].shape != shape or saved[name].dtype.kind != like.dtype.kind:
            raise InputError(f"the snapshot's {name} does not fit its world and settings")
    states, actions = run.world.allowed.shape
    ranges = {
        **dict.fromkeys(("state", "tape.state", "tape.onward"), (0, states - 1)),
        **dict.fromkeys(("next_action", "tape.action", "tape.next_action"), (-1, actions - 1)),
        **dict.fromkeys(("episodes", "began"), (0, step)),
        "owed": (0, 0),
        "step": (step, step),
        "awaits_action": (0, rows),
    }
    for name, (low, high) in ranges.items():
        if saved[name].size and not low <= saved[name].min() <= saved[name].max() <= high:
            raise InputError(f"the snapshot's {name} is out of range")
    known = [series.length for series in run.series.values()]
    if (saved["series"] < fresh["series"]).any() or (saved["series"] > known).any():
        raise InputError("the curves before this snapshot are missing")


def series_since(run: Run, lengths: Array) -> Saved:
    """The rows that a run's series have gained. They go by column, which compresses better."""
    pairs = zip(run.series.items(), lengths, strict=True)
    return {"from": lengths} | {name: series.rows[start:].T for (name, series), start in pairs}


def extend_series(run: Run, gained: Saved) -> None:
    for (name, series), start in zip(run.series.items(), gained["from"], strict=True):
        if not 0 <= start <= series.length:
            raise InputError("a part of the curves is missing")
        series.write(int(start), gained[name].T.reshape(-1, series.columns))
