"""Running a user's script or notebook in their own Python, with the watcher inside it."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tdtui.base.checks import InputError, quoted
from tdtui.base.files import file_errors
from tdtui.check.notebooks import cells_of

Notes = dict[str, Any]
"""What `watcher/` has written down."""

# Only tdtui's own folder is made known, since the numpy beside it is for another Python.
_START = """
import sys
if sys.version_info < (3, 7): sys.exit("tdtui needs a script to run in Python 3.7 or later")
from importlib import util
spec = util.spec_from_file_location("tdtui", sys.argv[1])
spec.loader.exec_module(sys.modules.setdefault("tdtui", util.module_from_spec(spec)))
from tdtui.check.watcher.program import main
main(sys.argv[2])
"""
_NO_WINDOWS = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
_TIME_TO_STOP = 10


def find_python(given: str | None) -> str:
    names = ("python", "python3") if given is None else (os.path.expanduser(given),)  # noqa: PTH111
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    missing = "there is no python on the path" if given is None else f"cannot run {quoted(given)}"
    raise InputError(
        f"{missing}; name the Python that runs your script, as in --python .venv/bin/python"
    )


def _wait(process: subprocess.Popen[bytes]) -> None:
    """Ctrl+C is passed on, so that the watcher writes down what it has."""
    try:
        process.wait()
    except KeyboardInterrupt:
        if sys.platform != "win32":  # There, the console has told both.
            process.send_signal(signal.SIGINT)
        try:
            process.wait(_TIME_TO_STOP)
        except subprocess.TimeoutExpired:
            raise KeyboardInterrupt from None
    finally:
        process.kill()


def watch_program(
    path: Path, python: str, arguments: Sequence[str], table: str | None, steps: int
) -> Notes:
    """What the program prints goes to the standard error, apart from the verdict."""
    with file_errors("read", path):
        path.open("rb").close()
    cells = cells_of(path) if path.suffix.lower() == ".ipynb" else None
    with tempfile.TemporaryDirectory(prefix="tdtui-") as folder:
        job, notes = Path(folder, "job"), Path(folder, "notes")
        told = {"arguments": [*arguments], "table": table, "steps": steps, "cells": cells}
        job.write_bytes(pickle.dumps(told | {"path": str(path), "notes": str(notes)}, 4))
        command = [python, "-c", _START, str(Path(__file__).parents[1] / "__init__.py"), str(job)]
        with file_errors("run", python):
            process = subprocess.Popen(command, stdout=2, env=os.environ | _NO_WINDOWS)
        _wait(process)
        try:
            # They come from the user's own program, which has just been run in any case.
            found: Notes = pickle.loads(notes.read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:
            raise InputError(
                f"{python} ended with status {process.returncode} before anything could be checked"
            ) from None
    return found
