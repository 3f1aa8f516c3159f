"""What the benchmarks share."""

import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

from tests.terminal import TDTUI

# Compiles whatever would be worth loading, even where compiling would not pay for itself.
EAGER = [
    sys.executable, "-c",
    "from tdtui.learning.compiled import program; program.WORTH_WAITING = 0; "
    "from tdtui.cli import main; main()",
]  # fmt: skip

# A small process of its own, since a child's peak memory is never less than its parent's size.
_TIMER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    beside: str = ""

    @property
    def met(self):
        return (
            (self.at_least or -float("inf"))
            <= self.value
            <= (float("inf") if self.at_most is None else self.at_most)
        )

    def __str__(self):
        value = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.3g}"
        limit = self.at_least or self.at_most
        target = "" if limit is None else f"{'≥' if self.at_least else '≤'} {limit:,}{self.unit}"
        beside = f" ({self.beside})" if self.beside else ""
        return f"| {self.what} | {value}{self.unit}{beside} | {target}{'' if self.met else ', missed'} |"


def timed(command, repeats=3, warm=True):
    """The median seconds of a whole process, and its peak memory in MB.

    With `warm`, it first runs until the cache of compiled code has all that it needs.
    """
    command = [*TDTUI, *command.split()] if isinstance(command, str) else command
    if warm:
        subprocess.run([*EAGER, *command[len(TDTUI) :]], capture_output=True, check=True)
    runs = [
        subprocess.check_output([sys.executable, "-c", _TIMER, *command], text=True).split()
        for _ in range(repeats)
    ]
    return statistics.median(float(seconds) for seconds, _ in runs), int(runs[-1][1]) / 1000


def until(terminal, text, since=0):
    """Wait for bytes, without the cost of emulating the screen."""
    while text.encode() not in terminal.output[since:]:
        assert terminal.process.poll() is None, terminal.text
        terminal.read(1)


def key_time(terminal, key, quiet=0.03):
    """Milliseconds from a key to the last byte that it causes, and the number of bytes."""
    terminal.drain(0)
    size, started = len(terminal.output), time.perf_counter()
    terminal.press(key)
    terminal.read(5)
    last = time.perf_counter()
    while terminal.read(quiet):
        last = time.perf_counter()
    return (last - started) * 1000, len(terminal.output) - size


def p95(values):
    return sorted(values)[int(0.95 * (len(values) - 1) + 0.5)]


def key_latency(what, terminal, keys, count=100):
    keys = keys.split()
    times = [key_time(terminal, keys[n % len(keys)])[0] for n in range(count)]
    return Figure(
        f"Key to last byte, p95: {what}",
        p95(times),
        " ms",
        at_most=16,
        beside=f"median {statistics.median(times):.1f}",
    )
