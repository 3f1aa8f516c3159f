"""Changes to the libraries that a program imports: its environments are watched, and nothing waits."""

from __future__ import annotations

import builtins
import sys
import time
from functools import wraps
from importlib.util import find_spec
from typing import Any, Callable

from tdtui.check.watcher.environments import Hooks
from tdtui.check.watcher.search import is_users

_SILENCED = {
    "matplotlib": ("use",),
    "matplotlib.pyplot": ("show", "pause", "ginput", "waitforbuttonpress"),
    "cv2": ("imshow", "waitKey", "namedWindow", "destroyAllWindows"),
    "tkinter": ("mainloop", "Misc.mainloop"),
    "turtle": ("done", "mainloop", "exitonclick"),
}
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
        mode = (*arguments, options.get("mode") or getattr(env, "render_mode", "human"))[0]
        return None if mode == "human" else render(env, *arguments, **options)

    return quiet


def _watch_environments(core: Any, hooks: Hooks) -> None:
    """However one is made or unwrapped, it comes through `Env.__new__`."""
    seen = set()

    def new(kind: Any, *_: Any, **__: Any) -> Any:
        if kind not in seen:
            seen.add(kind)
            hooks.watch_class(kind)
            kind.render = _without_window(kind.render)
        return object.__new__(kind)

    core.Env.__new__ = staticmethod(new)


class _AfterImport:
    """A finder that finds nothing itself, and changes some modules once they have been run."""

    def __init__(self, hooks: Hooks) -> None:
        self._hooks, self._finding = hooks, False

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
                    _watch_environments(module, self._hooks)

            spec.loader.exec_module = run_and_change
        return spec


def _is_home_made_environment(kind: Any) -> bool:
    step, reset = (
        getattr(getattr(kind, name, None), "__code__", None) for name in ("step", "reset")
    )
    if step is None or reset is None or not is_users(step.co_filename):
        return False
    # An agent may have methods of these names too, but its step is not given an action.
    is_method = isinstance(vars(kind).get("step"), type(_nothing)) and step.co_argcount == 2
    return is_method and step.co_varnames[1].lower().lstrip("_").startswith(("a", "move", "dir"))


def install(hooks: Hooks) -> None:
    sys.meta_path.insert(0, _AfterImport(hooks))
    sleep, build_class = time.sleep, builtins.__build_class__

    def skip_sleep(seconds: float) -> None:
        """A library's threads may need theirs."""
        if not is_users(sys._getframe(1).f_code.co_filename):
            sleep(seconds)

    def build_and_watch(body: Any, *arguments: Any, **options: Any) -> Any:
        kind = build_class(body, *arguments, **options)
        if is_users(body.__code__.co_filename) and _is_home_made_environment(kind):
            hooks.watch_class(kind)
        return kind

    time.sleep, builtins.__build_class__ = skip_sleep, build_and_watch  # type: ignore[assignment]
