"""Getting between a program and its environments: Gymnasium's, the old gym's, or its own."""

from __future__ import annotations

import sys
from functools import wraps
from numbers import Real
from types import FrameType, FunctionType
from typing import Any, Callable, Optional

from tdtui.check.watcher.notes import NoteTaker
from tdtui.check.watcher.tables import is_array, plain

HooksOf = Callable[[Any], Optional["Hooks"]]
"""For an environment; None if it is not watched."""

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
    # Gymnasium gives truncated after terminated. The old gym has only done, and tells in its info.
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


class _Episode:
    def __init__(self, env: Any, number: int, state: Any) -> None:
        self.env = env  # While it is kept, no other object can have its id.
        self.number, self.state, self.begins = number, state, True


class Hooks:
    """Wrappers call each other, and only the call that the program itself makes is noted.

    Whatever goes wrong in taking notes ends the notes, and never the program.
    """

    def __init__(self, note_taker: NoteTaker, before_step: Callable[[], None]) -> None:
        self.note_taker, self._before_step = note_taker, before_step
        self.first_stepped: Any = None
        self.is_busy = False
        self._episodes: dict[int, _Episode] = {}

    def _safely(self, note: Callable[..., None], *arguments: Any) -> None:
        try:
            if not self.note_taker.is_closed:
                note(*arguments)
        except Exception as error:
            self.note_taker.close(trouble=repr(error))

    def _call(self, method: Callable[..., Any], env: Any, arguments: Any, options: Any) -> Any:
        self.is_busy = True
        try:
            return method(env, *arguments, **options)
        finally:
            self.is_busy = False

    def _after_reset(self, env: Any, result: Any) -> None:
        episode = _Episode(env, self.note_taker.new_episode(), _first_state(result))
        # A program may reset the wrapper, and then step what is inside it.
        self._episodes[id(env)] = self._episodes[id(getattr(env, "unwrapped", env))] = episode

    def _before(self, episode: _Episode, caller: FrameType) -> None:
        if self.first_stepped is None:
            self.note_taker.states = _size(episode.env, "observation_space")
            self.note_taker.actions = _size(episode.env, "action_space")
        self._before_step()
        self.note_taker.before_step(caller, episode.begins)

    def _after(self, episode: _Episode, caller: FrameType, action: Any, result: Any) -> None:
        outcome = outcome_of(result)
        if outcome is not None:
            if self.first_stepped is None:
                self.first_stepped = episode.env
            self.note_taker.after_step(caller, (episode.number, episode.state, action, outcome))
            episode.state, episode.begins = outcome[0], False

    def reset(self, method: Callable[..., Any], env: Any, arguments: Any, options: Any) -> Any:
        self._safely(self.note_taker.look, sys._getframe(), True)
        result = self._call(method, env, arguments, options)
        self._safely(self._after_reset, env, result)
        return result

    def step(self, method: Callable[..., Any], env: Any, arguments: Any, options: Any) -> Any:
        episode, caller = self._episodes.get(id(env)), sys._getframe(2)
        if episode is None or not (arguments or "action" in options):
            return method(env, *arguments, **options)
        self._safely(self._before, episode, caller)
        result = self._call(method, env, arguments, options)
        self._safely(
            self._after, episode, caller, arguments[0] if arguments else options["action"], result
        )
        return result


def plain_method(kind: Any, name: str) -> Any:
    """None for one that is static, or anything else that a function could not stand in for."""
    method = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    return method if isinstance(method, FunctionType) else None


def _watched(method: Any, hook: Callable[..., Any], hooks_of: HooksOf) -> Any:
    @wraps(method)
    def watched(env: Any, *arguments: Any, **options: Any) -> Any:
        hooks = hooks_of(env)
        if hooks is None or hooks.is_busy:
            return method(env, *arguments, **options)
        return hook(hooks, method, env, arguments, options)

    setattr(watched, _MARK, (*getattr(method, _MARK, ()), hooks_of))
    return watched


def watch_class(kind: Any, hooks_of: HooksOf) -> None:
    """It is the class that changes, so that its objects can still be copied and pickled."""
    for name, hook in (("step", Hooks.step), ("reset", Hooks.reset)):
        method = plain_method(kind, name)
        if method is not None and hooks_of not in getattr(method, _MARK, ()):
            setattr(kind, name, _watched(method, hook, hooks_of))
