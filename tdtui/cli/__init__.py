"""The command line. Each command parses its arguments and calls one function."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    # The matrices here are small: a pool of BLAS threads only slows the start and fights the lab.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, so collecting as often as usual is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    from tdtui.cli.commands import tdtui

    tdtui(prog_name="tdtui")
