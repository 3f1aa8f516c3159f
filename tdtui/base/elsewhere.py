"""Calling a function in a second process, which has a core and a GIL of its own."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from tdtui.base.checks import InputError

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def serve() -> None:
    name, arguments, keywords = pickle.loads(sys.stdin.buffer.read())
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        answer = resolve_name(name)(*arguments, **keywords)
    except Exception as error:
        answer = error
    pickle.dump(answer, answers)


@contextmanager
def elsewhere(name: str, *arguments: object, **keywords: object) -> Iterator[Callable[[], Any]]:
    """Gives a function that waits for the result.

    It goes by its `name`, as `module:function`, so that this process need not import it.
    """
    command, pipe = [sys.executable, "-P", "-c", _START, *sys.path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:

        def result() -> Any:
            assert process.stdout
            if not (data := process.stdout.read()):
                raise InputError("the process that was doing this work has ended early")
            if isinstance(answer := pickle.loads(data), Exception):
                raise answer
            return answer

        assert process.stdin
        try:
            with process.stdin:
                pickle.dump((name, arguments, keywords), process.stdin)
            yield result
        finally:
            process.kill()
