"""Changes to the libraries that a program imports: its environments are watched, and nothing waits."""

from __future__ import annotations

import builtins
import re
import sys
import time
from functools import wraps
from importlib.util import find_spec
from typing import Any, Callable

from tdtui.check.watcher.environments import HooksOf, plain_method, watch_class
from tdtui.check.watcher.search import is_users

_SILENCED = {
    "matplotlib": ("use",),
    "matplotlib.pyplot": ("show", "pause", "ginput", "waitforbuttonpress"),
    "cv2": ("imshow", "waitKey", "namedWindow", "destroyAllWindows"),
    "pygame": ("time.wait", "time.delay"),
    "tkinter": ("mainloop", "Misc.mainloop"),
    "turtle": ("done", "mainloop", "exitonclick"),
}
_ACTION = re.compile(r"_?(a|act|\w*action\w*|move\w*|dir\w*)", re.IGNORECASE)
_ENVIRONMENTS = ("gymnasium.core", "gym.core")


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _silence(module: Any) -> None:
    for name in _SILENCED[module.__name__]:
        owner, _, function = name.rpartition(".")
        setattr(getattr(module, owner) if owner else module, function, _nothing)


def _without_window(render: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(render)
    def quiet(env: Any, *arguments: Any, **options: Any) -> Any:
        # The old gym has no render_mode, and draws for a human unless it is told otherwise.
        usual = getattr(env, "render_mode", "human")
        mode = arguments[0] if arguments else options.get("mode") or usual
        return None if mode == "human" else render(env, *arguments, **options)

    return quiet


def _watch_environments(core: Any, hooks_of: HooksOf) -> None:
    """However one is made or unwrapped, it comes through `Env.__new__`."""
    seen = set()

    def new(kind: Any, *_: Any, **__: Any) -> Any:
        if kind not in seen:
            seen.add(kind)
            watch_class(kind, hooks_of)
            render = plain_method(kind, "render")
            if render is not None and not is_users(render.__code__.co_filename):
                kind.render = _without_window(render)
        return object.__new__(kind)

    core.Env.__new__ = staticmethod(new)


class _AfterImport:
    """A finder that finds nothing itself, and changes some modules once they have been run."""

    def __init__(self, hooks_of: HooksOf) -> None:
        self._hooks_of, self._finding = hooks_of, False

    def find_spec(self, name: str, *_: Any) -> Any:
        if self._finding or not (name in _SILENCED or name in _ENVIRONMENTS):
            return None
        self._finding = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._finding = False
        if spec is not None and spec.loader is not None:
            run = spec.loader.exec_module

            def run_and_change(module: Any) -> None:
                run(module)
                if module.__name__ in _SILENCED:
                    _silence(module)
                elif module.__name__ in _ENVIRONMENTS:
                    _watch_environments(module, self._hooks_of)

            spec.loader.exec_module = run_and_change
        return spec


def _is_home_made_environment(kind: Any) -> bool:
    # numba would be asked to compile the watcher.
    if not isinstance(kind, type) or "numba" in sys.modules:
        return False
    step = plain_method(kind, "step")
    if step is None or plain_method(kind, "reset") is None or step.__code__.co_argcount < 2:
        return False
    # An agent may have methods of these names too, but its step is not given an action.
    return bool(_ACTION.fullmatch(step.__code__.co_varnames[1]))


class _Sleep:
    """Not a function, since that would become a method if a class kept it."""

    def __init__(self) -> None:
        self._sleep = time.sleep

    def __call__(self, seconds: float) -> None:
        """A library's threads may need theirs."""
        self._sleep(0 if is_users(sys._getframe(1).f_code.co_filename) else seconds)


def install(hooks_of: HooksOf) -> None:
    sys.meta_path.insert(0, _AfterImport(hooks_of))
    build_class = builtins.__build_class__

    def build_and_watch(body: Any, *arguments: Any, **options: Any) -> Any:
        kind = build_class(body, *arguments, **options)
        if is_users(body.__code__.co_filename) and _is_home_made_environment(kind):
            watch_class(kind, hooks_of)
        return kind

    time.sleep, builtins.__build_class__ = _Sleep(), build_and_watch  # type: ignore[assignment]
