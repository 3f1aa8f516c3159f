"""Getting between a program and its environments: Gymnasium's, the old gym's, or its own."""

from __future__ import annotations

import sys
from functools import wraps
from numbers import Real
from typing import Any, Callable

from tdtui.check.watcher.tables import is_array, plain
from tdtui.check.watcher.watch import Watch

_DRAWN_FROM = ("P", "desc", "ncol", "shape", "_cliff", "start_state_index")
_FLAGS = {"bool", "bool_", "int", "int64"}
_MARK = "_watched_by_tdtui"


def outcome_of(result: Any) -> tuple[Any, float, bool, bool] | None:
    """S′, R, terminated and truncated, if `step` has given them in the usual order."""
    if not isinstance(result, (tuple, list)) or not 3 <= len(result) <= 5:
        return None
    if not isinstance(result[1], (float, int, Real)) or type(result[2]).__name__ not in _FLAGS:
        return None
    done, last = bool(result[2]), result[-1]
    if len(result) == 5 or (len(result) == 4 and isinstance(last, bool)):
        return plain(result[0]), float(result[1]), done, bool(result[3]) and not done
    cut_off = isinstance(last, dict) and bool(last.get("TimeLimit.truncated"))
    return plain(result[0]), float(result[1]), done and not cut_off, cut_off


def _first_state(result: Any) -> Any:
    has_info = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
    return plain(result[0] if has_info else result)


def _size(env: Any, space: str) -> int | None:
    size = getattr(getattr(env, space, None), "n", None)
    return int(size) if isinstance(size, Real) else None  # type: ignore[call-overload]


def model_of(env: Any) -> dict[str, Any] | None:
    """What it takes to draw the environment without its library, if it has a transition table."""
    inner = getattr(env, "unwrapped", env)
    start = getattr(inner, "initial_state_distrib", getattr(inner, "isd", None))
    if not isinstance(getattr(inner, "P", None), dict) or start is None:
        return None
    model = {name: getattr(inner, name) for name in _DRAWN_FROM if hasattr(inner, name)}
    table = {
        plain(state): {plain(action): plain(ways) for action, ways in row.items()}
        for state, row in model.pop("P").items()
    }
    model = {
        name: value.tolist() if is_array(value) else plain(value) for name, value in model.items()
    }
    return dict(model, P=table, initial_state_distrib=plain(start), kind=type(inner).__name__)


class Hooks:
    """Wrappers call each other, and only the call that the program itself makes is noted."""

    def __init__(self, watch: Watch, before_step: Callable[[], None] = lambda: None) -> None:
        self.watch, self._before_step = watch, before_step
        self.environments: dict[int, list[Any]] = {}
        """Each with its state, its episode, and whether that has just begun."""
        self.first_stepped: Any = None
        self._inside = False

    def _call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        self._inside = True
        try:
            return method(*arguments, **options)
        finally:
            self._inside = False

    def reset(self, env: Any, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        self.watch.look(sys._getframe(), True)
        result = self._call(method, *arguments, **options)
        # A program may reset the wrapper, and then step what is inside it.
        key = id(getattr(env, "unwrapped", env))
        self.environments[key] = [env, _first_state(result), self.watch.new_episode(), True]
        self.environments[id(env)] = self.environments[key]
        return result

    def step(self, env: Any, method: Callable[..., Any], action: Any, caller: Any) -> Any:
        watch, known = self.watch, self.environments.get(id(env))
        if known is None:
            return method(action)
        if self.first_stepped is None:
            watch.states, watch.actions = (
                _size(env, "observation_space"),
                _size(env, "action_space"),
            )
        self._before_step()
        watch.before_step(caller, known[3])
        result = self._call(method, action)
        outcome = outcome_of(result)
        if outcome is not None:
            if self.first_stepped is None:
                self.first_stepped = env
            watch.after_step(caller, (known[2], known[1], action, outcome))
            known[1], known[3] = outcome[0], False
        return result

    def watch_class(self, kind: Any) -> None:
        step, reset = kind.step, kind.reset

        @wraps(step)
        def watched_step(env: Any, *arguments: Any, **options: Any) -> Any:
            if self._inside or len(arguments) + len(options) != 1:
                return step(env, *arguments, **options)
            (action,) = arguments or options.values()
            return self.step(env, step.__get__(env), action, sys._getframe(1))

        @wraps(reset)
        def watched_reset(env: Any, *arguments: Any, **options: Any) -> Any:
            if self._inside:
                return reset(env, *arguments, **options)
            return self.reset(env, reset, env, *arguments, **options)

        for name, method in (("step", watched_step), ("reset", watched_reset)):
            if not hasattr(getattr(kind, name), _MARK):
                setattr(method, _MARK, True)
                setattr(kind, name, method)
