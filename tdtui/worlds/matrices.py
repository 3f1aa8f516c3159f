"""A world from arrays P and R, as pymdptoolbox has them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.base.checks import LARGEST_NUMBER, InputError, one_of, quoted
from tdtui.base.numpy_files import MAX_ARRAY_BYTES, as_floats
from tdtui.worlds.named import ROUNDING, check_count
from tdtui.worlds.world import Spec

_KEYS = ("P", "R", "states", "actions", "start", "gamma")


def _dense(array: Any, name: str) -> Floats:
    """pymdptoolbox also has a sparse matrix for each action, in a list."""
    is_list = isinstance(array, list | tuple) or getattr(array, "dtype", None) == np.dtype(object)
    parts = list(array) if is_list and getattr(array, "ndim", 1) else [array]
    if not any(hasattr(part, "toarray") for part in parts):
        return as_floats(array, name)
    if 8 * sum(int(np.prod(np.shape(part))) for part in parts) > MAX_ARRAY_BYTES:
        raise InputError(f"{name} takes more than the limit of {MAX_ARRAY_BYTES / 1e6:g} MB")
    dense = [part.toarray() if hasattr(part, "toarray") else part for part in parts]
    return as_floats(dense if is_list else dense[0], name)


def _rewards(R: Floats, P: Floats, states_first: bool) -> Floats:
    """In the shape of P. `states_first` says that P came as (states, actions, states)."""
    if R.shape == P.shape[-1:]:
        return np.broadcast_to(R[:, None], P.shape)
    if P.ndim == 3 and R.shape == P.shape[1::-1]:
        return np.broadcast_to(R.T[:, :, None], P.shape)
    given = P.swapaxes(0, 1).shape if states_first else P.shape
    if R.shape != given:
        by_action = f"(states, actions) = {P.shape[1::-1]}, " if P.ndim == 3 else ""
        raise InputError(
            f"R has shape {R.shape}; it needs (states,) = {P.shape[-1:]}, {by_action}"
            f"or that of P, {given}"
        )
    return R.swapaxes(0, 1) if states_first else R


def _names(given: object, count: int, of: str) -> list[str]:
    if given is not None and not isinstance(given, Iterable):
        raise InputError(f"{of} must be a list of names, not {quoted(given)}")
    names = [str(name) for name in (range(count) if given is None else given)]
    if len(names) != count:
        raise InputError(f"P has {count:,} {of}, but {len(names):,} are named")
    return names


def _check(P: Floats, R: Floats, states_first: bool) -> None:
    """A row of zeros is an action that its state does not allow."""
    sums = P.sum(axis=-1)
    faults = {
        "has a number that is no probability": ~((P >= 0) & (P <= 1)).all(axis=-1),
        "sums to {:.7g}, not 1": (abs(sums - 1) > ROUNDING) & (sums != 0),
        f"has a reward in R that is not within ±{LARGEST_NUMBER:g}": (
            (P > 0) & ~(abs(R) <= LARGEST_NUMBER)
        ).any(axis=-1),
    }
    for problem, rows in faults.items():
        if rows.any():
            row = np.argwhere(rows)[0].tolist()
            index = ", ".join(map(str, row[::-1] if states_first else row))
            raise InputError(f"row P[{index}] {problem.format(sums[tuple(row)])}")


def matrices_spec(
    P: object, R: object, states: Sequence[object] | None = None,
    actions: Sequence[object] | None = None, start: object = None,
) -> Spec:  # fmt: skip
    """P is (actions, states, states), or (states, states) for a reward process."""
    chances = _dense(P, "P")
    shape = chances.shape
    states_first = len(shape) == 3 and shape[0] == shape[2] != shape[1]
    chances = chances.swapaxes(0, 1) if states_first else chances
    if chances.ndim not in (2, 3) or chances.shape[-2] != shape[-1] or not chances.size:
        raise InputError(
            f"P has shape {shape}; it needs (actions, states, states), "
            "or (states, states) for a reward process"
        )
    rewards = _rewards(_dense(R, "R"), chances, states_first)
    check_count(int(np.count_nonzero(chances)))
    with np.errstate(all="ignore"):
        _check(chances, rewards, states_first)
    state_names = _names(states, shape[-1], "states")
    action_names = _names(actions, len(chances) if chances.ndim == 3 else 0, "actions")
    if chances.ndim == 2:
        chances, rewards = chances[None], rewards[None]
    action, state, to = place = chances.nonzero()
    columns = (each.tolist() for each in (state, action, to, chances[place], rewards[place]))
    rows = [
        [state_names[s], action_names[a] if action_names else "", state_names[s_next], p, r]
        for s, a, s_next, p, r in zip(*columns, strict=True)
    ]
    spec: dict[str, Any] = {"states": state_names, "actions": action_names, "transitions": rows}
    return spec if start is None else spec | {"start": _start(start, state_names)}


def _start(start: object, states: list[str]) -> object:
    """A state's name or number, or a chance for each state."""
    if not isinstance(start, list | tuple) and not getattr(start, "ndim", 0):
        by_number = {str(number): name for number, name in enumerate(states)}
        return str(start) if str(start) in states else by_number.get(str(start), str(start))
    chances = as_floats(start, "start")
    if chances.shape != (len(states),):
        raise InputError(f"start is one state, or a chance for each of the {len(states):,}")
    return dict(zip(states, chances.tolist(), strict=True))


def npz_spec(arrays: Mapping[str, Any]) -> Spec:
    if set(arrays) == {"arr_0", "arr_1"}:  # np.savez(file, P, R)
        arrays = {"P": arrays["arr_0"], "R": arrays["arr_1"]}
    arrays = {one_of(key, "array", _KEYS): array for key, array in arrays.items()}
    if not {"P", "R"} <= arrays.keys():
        raise InputError("it needs two arrays, P and R: save it with np.savez(file, P=P, R=R)")
    names = {key: arrays[key].ravel().tolist() for key in ("states", "actions") if key in arrays}
    spec = matrices_spec(arrays["P"], arrays["R"], start=arrays.get("start"), **names)
    return {**spec, "defaults": {"gamma": str(arrays["gamma"])}} if "gamma" in arrays else spec
