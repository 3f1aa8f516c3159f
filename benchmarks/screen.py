"""The screen, on a real pty at 120×40 with 256 colours. Needs Linux's /proc."""

import os
import random
import re
import statistics
import sys
import time
from pathlib import Path

from benchmarks.measure import Figure, key_latency, key_time, p95, until
from tdtui.learning.algorithms import ALGORITHMS
from tests.terminal import TDTUI, Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("quit")
Empty().run()
"""
SLOW_LINK = 32_000


def first_frame(*args, command=TDTUI):
    started = time.perf_counter()
    with Terminal(*args, command=command) as terminal:
        until(terminal, "quit")
        return time.perf_counter() - started


def opened(*args, **options):
    terminal = Terminal("--seed", 1, *args, answers=True, **options).ready()
    terminal.drain(0.3)
    return terminal


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def flat_out(terminal, seconds):
    """Steps and bytes a second."""
    terminal.press("+*9 p")
    started = time.perf_counter()
    size = terminal.watch(seconds)
    terminal.press("p")
    elapsed = time.perf_counter() - started
    terminal.drain()
    return terminal.step / elapsed, size / elapsed


def pause_on_a_slow_link(answers):
    """Behind a link with unlimited buffers, which the program cannot see fill."""
    with Terminal("--seed", 1).ready() as terminal:
        terminal.drain()
        terminal.press("+*9 p")
        delivered, now = len(terminal.output), time.perf_counter()
        pause_at, pressed = now + 2 + random.random(), None
        while True:
            terminal.read(0.002)
            earlier, (last, now) = delivered, (now, time.perf_counter())
            delivered = min(delivered + int((now - last) * SLOW_LINK), len(terminal.output))
            if answers:
                terminal.send(
                    b"\x1b[1;1R" * terminal.output[earlier - 3 : delivered].count(b"\x1b[6n")
                )
            if pressed is None and now > pause_at:
                terminal.press("p")
                pressed = len(terminal.output)
            if pressed is not None and b"paused" in terminal.output[pressed:delivered]:
                return (now - pause_at) * 1000


def basics():
    pairs = [
        (first_frame(), first_frame("-c", EMPTY_APP, command=[sys.executable])) for _ in range(9)
    ]
    ours, empty = map(statistics.median, zip(*pairs, strict=True))
    yield Figure(
        "First frame, against an empty Textual app",
        ours / empty,
        "×",
        at_most=1.75,
        beside=f"{ours:.2f} s",
    )
    with opened() as terminal:
        sizes = [key_time(terminal, "space")[1] for _ in range(300)]
        yield Figure("Bytes for a step on the cliff", statistics.mean(sizes), " B", at_most=4000)
        yield key_latency("step", terminal, "space")
        yield key_latency("step back", terminal, "b")
        used = cpu_seconds(terminal.process.pid)
        yield Figure("Idle output", terminal.watch(5), " B", at_most=0)
        yield Figure(
            "Idle share of a core",
            (cpu_seconds(terminal.process.pid) - used) / 5 * 100,
            "%",
            at_most=1,
        )
        terminal.press("l n 5000 enter")
        terminal.expect(r"[1-9]\d* of 5,000 runs")
        yield key_latency("in the lab, during a sweep", terminal, "down right up left")
    with opened() as terminal:
        steps, size = flat_out(terminal, 5)
    yield Figure("Learning flat out", steps, " steps/s", at_least=25_000)
    yield Figure("Output flat out", size / 1000, " kB/s", at_most=100)
    for answers, kind in ((True, "confirms frames"), (False, "confirms nothing")):
        worst = max(pause_on_a_slow_link(answers) for _ in range(4))
        yield Figure(
            f"Pause at 256 kbit/s, worst of 4, if the terminal {kind}", worst, " ms", at_most=500
        )
    for what, args, keys in [
        ("comparing", ["--versus", "sarsa"], "e*9"),
        ("convergence view", ["--world", "teleport"], "f 2"),
        ("two views", ["--world", "walk19", "--algo", "td-lambda"], "e 3"),
        ("bias and variance", ["--world", "walk19"], "e 4"),
        ("Taxi", ["--world", "gym:Taxi"], "e"),
    ]:
        with opened(*args) as terminal:
            terminal.press(keys)
            terminal.drain(0.7)
            yield key_latency(what, terminal, "space", 60)
    with opened("--algo", "mc") as terminal:
        times = []
        for _ in range(30):
            terminal.press("f")
            terminal.watch(0.1 + random.random() / 10)
            times.append(key_time(terminal, "p")[0])
        yield Figure("Stopping Monte Carlo on the cliff, p95", p95(times), " ms", at_most=16)


def algorithms():
    for name in ALGORITHMS:
        with opened("--algo", name) as terminal:
            yield Figure(
                f"`{name}` flat out on the cliff",
                flat_out(terminal, 3)[0],
                " steps/s",
                at_least=25_000,
            )


def jump_time(terminal, step):
    terminal.press(f"g {step}")
    terminal.drain(0.05)
    milliseconds = key_time(terminal, "enter", quiet=0.2)[0]
    terminal.expect(f"step {step} ")
    return milliseconds


def a_million_steps_in():
    rng = random.Random(1)
    with opened("--journal", "million.jsonl") as terminal:
        terminal.press("g 1m enter")
        terminal.expect("step 1000000 ", timeout=300)
        yield key_latency("step", terminal, "space")
        yield key_latency("step back", terminal, "b", 300)
        jumps = [jump_time(terminal, rng.randrange(10**6)) for _ in range(20)]
        yield Figure("Jump anywhere, worst of 20", max(jumps), " ms", at_most=100)
        peak = re.search(
            r"VmHWM:\s*(\d+)", Path(f"/proc/{terminal.process.pid}/status").read_text()
        )
        yield Figure("Peak memory", int(peak[1]) / 1000, " MB", at_most=150)
        terminal.press("g 999999 enter")
        terminal.expect("step 999999 ")
    yield Figure("Journal", Path("million.jsonl").stat().st_size / 1e6, " MB")
    started = time.perf_counter()
    with Terminal("resume", answers=True) as terminal:
        terminal.expect("step 999999 ")
        yield Figure("Resume after kill -9", time.perf_counter() - started, " s", at_most=2)
        jumps = [jump_time(terminal, rng.randrange(10**6)) for _ in range(20)]
        yield Figure("Jump anywhere after resuming, worst of 20", max(jumps), " ms", at_most=100)
