"""Calling a function in a second process, which has a core and a GIL of its own."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from tdtui.base.checks import InputError

# Importing makes many objects and no garbage, so collecting as often as usual is wasted.
_START = (
    "import gc, sys; gc.set_threshold(200_000); sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import serve; serve()"
)


def serve() -> None:
    name, arguments, keywords = pickle.loads(sys.stdin.buffer.read())
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        answer = resolve_name(name)(*arguments, **keywords)
    except Exception as error:
        answer = error
    pickle.dump(answer, answers)
    answers.flush()


@contextmanager
def elsewhere(name: str, *arguments: object, **keywords: object) -> Iterator[Callable[[], Any]]:
    """Gives a function that waits for the result.

    It goes by its `name`, as `module:function`, so that this process need not import it.
    """
    command, pipe = [sys.executable, "-P", "-c", _START, *sys.path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:

        def result() -> Any:
            assert process.stdout
            try:
                answer = pickle.load(process.stdout)
            except EOFError, pickle.UnpicklingError:
                raise InputError("the process that was doing this work has ended early") from None
            if isinstance(answer, Exception):
                raise answer
            return answer

        assert process.stdin
        try:
            with process.stdin:
                pickle.dump((name, arguments, keywords), process.stdin)
            yield result
        finally:
            process.kill()
