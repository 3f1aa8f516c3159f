"""Running the user's program under a watch, and leaving the notes in a file."""

from __future__ import annotations

import linecache
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from types import ModuleType
from typing import Any

from tdtui.check.watcher import patches
from tdtui.check.watcher.environments import Hooks, model_of
from tdtui.check.watcher.notes import NoteTaker

_OURS = os.path.dirname(__file__)


class _NoShell:
    """Stands for IPython, and does nothing that it is asked."""

    def __getattr__(self, _: str) -> Any:
        return lambda *_, **__: None


def _run(job: dict[str, Any]) -> None:
    main = sys.modules["__main__"] = ModuleType("__main__")
    path = main.__file__ = job["path"]
    sys.argv = [path, *job["arguments"]]
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    if job["cells"] is None:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec", dont_inherit=True), vars(main))
        return
    vars(main).update(display=print, get_ipython=_NoShell)
    os.chdir(sys.path[0])  # As Jupyter does.
    for name, source in job["cells"]:
        linecache.cache[name] = len(source), None, source.splitlines(True), name
        exec(compile(source, name, "exec", dont_inherit=True), vars(main))


def _print_traceback(error: BaseException) -> None:
    """As Python would have, without the watcher's own frames."""
    told = traceback.TracebackException.from_exception(error)
    told.stack[:] = [frame for frame in told.stack if not frame.filename.startswith(_OURS)]
    sys.stdout.flush()
    sys.stderr.write("".join(told.format()))


def _wait_for_threads() -> None:
    """As Python would at the end. An executor's idle workers end only once Python does."""
    for thread in threading.enumerate():
        is_other = thread is not threading.main_thread()
        if is_other and not thread.daemon and "Executor" not in thread.name:
            thread.join()


def main(job_path: str) -> None:
    with open(job_path, "rb") as file:
        job = pickle.load(file)
    note_taker, process = NoteTaker(job["table"]), os.getpid()

    def leave(ending: str, error: str = "") -> None:
        """At once, so that no `finally` of the program saves a table that is half learned."""
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        if os.getpid() == process:
            model = None
            with suppress(Exception):  # It is wanted only for names and for the picture.
                model = model_of(hooks.first_stepped)
            notes = dict(note_taker.notes(), ending=ending, error=error, model=model)
            with open(job["notes"], "wb") as file:
                pickle.dump(notes, file, 4)
        if ending in ("bound", "full", "interrupted"):
            sys.stdout.flush()
            os._exit(0)

    def before_step() -> None:
        steps = len(note_taker.transitions)
        if steps >= job["steps"]:
            leave("bound")
        if not steps % 256 and note_taker.is_full:
            leave("full")

    hooks = Hooks(note_taker, before_step)
    patches.install(lambda _: hooks)
    signal.signal(signal.SIGINT, lambda *_: leave("interrupted"))
    try:
        _run(job)
        _wait_for_threads()
    except SystemExit as exit:
        if isinstance(exit.code, str):
            print(exit.code, file=sys.stderr)
        leave("crashed" if exit.code else "finished", f"exit status {exit.code}")
    except BaseException as error:
        _print_traceback(error)
        leave("crashed", traceback.format_exception_only(type(error), error)[-1].strip())
    else:
        leave("finished")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
