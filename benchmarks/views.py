"""Keys and bytes in every view, opening each dialog, and play inside tmux."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.files import write_map
from benchmarks.measure import Figure, key_latency, key_time, p95
from benchmarks.screen import opened
from tdtui.render.world.views import GRID_VIEWS
from tests.terminal import TDTUI, Terminal

SLOW_LINK = 8000
"""Bytes a second."""
SETTINGS = [
    ("comparing", "--versus sarsa", "e*9"),
    ("convergence panel", "--world teleport", "f 2"),
    ("two views", "--world walk19 --algo td-lambda", "e 3"),
    ("bias and variance", "--world walk19", "e 4"),
    ("the large curve", "", "f 5"),
    ("the world, zoomed", "", "f Z"),
    ("Q(λ)", "--algo q-lambda", "e*30"),
    ("a tail on windy", "--world windy --algo sarsa-lambda", "e*20"),
    ("Taxi", "--world gym:Taxi", "e"),
]
NEEDED = {"traces": "q-lambda", "model": "dyna-q", "queue": "prioritized-sweeping"}
"""The algorithm for a grid view that Q-learning lacks."""
NEIGHBOURS = [
    ("policy evaluation", "--algo policy-evaluation", "e*3"),
    ("value iteration on `lake8`", "--world lake8 --algo value-iteration", "e*9"),
    ("the contraction", "--world teleport --algo value-iteration", "e*9 2"),
    ("Dyna-Q", "--world maze --algo dyna-q", "e*3"),
    ("Dyna-Q, planning 50", "--world maze --algo dyna-q --planning 50", "e*3"),
    ("the model and the queue", "--world maze --algo prioritized-sweeping", "e 7"),
    ("Double Q", "--world bias --algo double-q", "e*9"),
    ("true online TD(λ)", "--world walk19 --algo true-online-td-lambda", "e*3"),
    ("value iteration, 200×200", "--world map200.txt --algo value-iteration", "e"),
    (
        "prioritized sweeping, 200×200",
        "--world map200.txt --algo prioritized-sweeping",
        "g 99999 enter",
    ),
]
DIALOGS = {
    "g": "go to", "a": "algorithms", "w": "worlds", ":": "the palette", "?": "help",
    "z": "a step's updates", "U": "branches", "l": "the lab",
}  # fmt: skip


def _steps(what, terminal):
    times, sizes = zip(*(key_time(terminal, "space") for _ in range(60)), strict=True)
    size = statistics.mean(sizes)
    beside = f"median {statistics.median(times):.1f}; {size:,.0f} B"
    return Figure(f"A step, p95: {what}", p95(times), " ms", at_most=16, beside=beside)


def pause_inside_tmux():
    """tmux reads all that tdtui sends, and queues it for a link that it cannot see."""
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-S", str(Path(folder, "socket")), "-f", os.devnull, "-u"]
        try:
            with Terminal("new-session", *TDTUI, "--seed", 1, command=tmux).ready() as terminal:
                terminal.press("+*12 p")
                terminal.drain(0)
                backlog, last = 0.0, time.perf_counter()
                worst, end = 0.0, last + 20
                while last < end:
                    size, now = len(terminal.read(0.01)), time.perf_counter()
                    backlog, last = max(backlog - (now - last) * SLOW_LINK, 0) + size, now
                    worst = max(worst, backlog if now > end - 15 else 0)
                return worst / SLOW_LINK
        finally:
            subprocess.run([*tmux, "kill-server"], capture_output=True)


def _steps_in(settings, wait=0.7):
    for what, args, keys in settings:
        with opened(*args.split()) as terminal:
            terminal.press(keys)
            terminal.drain(wait)
            yield _steps(what, terminal)


def neighbours():
    write_map("map200.txt", 200)
    yield from _steps_in(NEIGHBOURS[:-2], 3)
    yield from _steps_in(NEIGHBOURS[-2:], 20)  # The map is solved first.


def figures():
    for name in GRID_VIEWS:
        with opened("--algo", NEEDED.get(name, "q-learning")) as terminal:
            terminal.press(f"e*30 v {name} enter")
            terminal.drain(0.7)
            yield _steps(f"the `{name}` view", terminal)
    yield from _steps_in(SETTINGS)
    with opened() as terminal:
        terminal.press("f")
        terminal.drain(0.7)
        yield key_latency("the cursor", terminal, "right down left up", 60)
        yield key_latency("`tab`", terminal, "tab", 60)
        yield key_latency("the next view", terminal, "V", 56)
        yield key_latency("a notice comes and goes", terminal, "+ space - space", 60)
        terminal.press(":")
        terminal.drain()
        yield key_latency(
            "typing in the palette", terminal, "s a r backspace backspace backspace", 60
        )
    for key, name in DIALOGS.items():
        times = []
        for _ in range(3):
            with opened() as terminal:
                times.append(key_time(terminal, key, quiet=0.03 if key == "l" else 0.1)[0])
        yield Figure(
            f"Opening {name} for the first time", statistics.median(times), " ms", at_most=80
        )
    yield Figure(
        "Flat out inside tmux at 8 kB/s: the most behind", pause_inside_tmux(), " s", at_most=1
    )
