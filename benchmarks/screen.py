"""The screen, on a real pty at 120×40 with 256 colours. Needs Linux's /proc."""

import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import Figure, key_latency, key_time, p95, timed, until
from tdtui.lab.figures import FIGURES
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import Settings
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


def warm_up(options=""):
    timed(f"run {options} --steps 100000", 1)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def flat_out(terminal, seconds):
    """Steps and bytes a second."""
    terminal.press("+*12 p")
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
        terminal.press("+*12 p")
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
        (first_frame(), first_frame("-c", EMPTY_APP, command=[sys.executable])) for _ in range(21)
    ]
    yield Figure(
        "First frame, against an empty Textual app",
        statistics.median(ours / empty for ours, empty in pairs),
        "×",
        at_most=2,
        beside=f"{statistics.median(ours for ours, _ in pairs):.2f} s",
    )
    with (
        tempfile.TemporaryDirectory() as empty,
        Terminal(answers=True, env={"XDG_CACHE_HOME": empty}) as terminal,
    ):
        terminal.ready().drain(0.05)
        yield key_latency("the first keys, with an empty cache", terminal, "space", 30)
        terminal.press("g 9000 enter")
        terminal.expect("step 9000 ")
        yield key_latency("while the rule is compiled and loaded", terminal, "space b", 100)
    with opened() as terminal:
        sizes = [key_time(terminal, "space")[1] for _ in range(300)]
        yield Figure("Bytes for a step on the cliff", statistics.mean(sizes), " B", at_most=2000)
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
        terminal.press("l n 50000 enter")
        terminal.expect(r"[1-9][\d,]* of 50,000 runs")
        yield key_latency("in the lab, during a sweep", terminal, "down right up left")
    with opened() as terminal:
        size = flat_out(terminal, 3)[1]
    yield Figure("Output flat out", size / 1000, " kB/s", at_most=100)
    for answers, kind in ((True, "confirms frames"), (False, "confirms nothing")):
        worst = max(pause_on_a_slow_link(answers) for _ in range(4))
        yield Figure(
            f"Pause at 256 kbit/s, worst of 4, if the terminal {kind}", worst, " ms", at_most=500
        )
    warm_up("--algo mc")
    with opened("--algo", "mc") as terminal:
        times = []
        for _ in range(30):
            terminal.press("g 90m enter")
            terminal.watch(0.05 + random.random() / 20)
            times.append(key_time(terminal, "p")[0])
        yield Figure("Stopping Monte Carlo on the cliff, p95", p95(times), " ms", at_most=16)


def algorithms():
    for name in ALGORITHMS:
        warm_up(f"--algo {name}")
        with opened("--algo", name) as terminal:
            # Dyna-Q's planned updates count as steps.
            rate = flat_out(terminal, 2)[0] * (1 + Settings().planning if name == "dyna-q" else 1)
        yield Figure(f"`{name}` on the cliff", rate / 1e6, " million steps/s", at_least=2)


def lab():
    with opened() as terminal:
        terminal.press(f"l tab*{len(FIGURES) - 2}")
        for name, figure in FIGURES.items():
            timed(f"figure {name}", 1)
            terminal.press("tab")
            done = f"{figure.runs:,} of {figure.runs:,} runs"
            terminal.expect(rf"(?s){done}.*{re.escape(figure.title)}")
            terminal.press("g")
            seconds = []
            for key in ["left"] * 3 + ["right"] * 3:
                terminal.drain(0.4)
                seconds.append(key_time(terminal, key, quiet=0.6)[0] / 1000)
                assert done in terminal.text
            terminal.press("enter")
            worst = f"worst of 6: {max(seconds):.2f} s"
            yield Figure(
                f"`{name}`, after a change of γ",
                statistics.median(seconds),
                " s",
                at_most=0.25,
                beside=worst,
            )


def jump_time(terminal, step):
    terminal.press(f"g {step}")
    terminal.drain(0.05)
    milliseconds = key_time(terminal, "enter", quiet=0.2)[0]
    terminal.expect(f"step {step} ")
    return milliseconds


def peak_memory(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000


def many_branches():
    with opened("--journal", "long.jsonl") as terminal:
        for _ in range(200):
            terminal.press("space*45 b*3 tab right left shift+tab m enter")
            terminal.drain(0.03)
        terminal.expect("Step 8,400 is bookmarked")
        what = "10,000 keys and 200 branches"
        worst = max(key_time(terminal, "u", quiet=0.3)[0] for _ in range(5))
        yield Figure(f"{what}: `u` to an older one, worst of 5", worst, " ms")
        yield Figure(f"{what}: opening the list", key_time(terminal, "U")[0], " ms", at_most=80)
        yield key_latency(f"{what}, in the list", terminal, "up", 30)
    yield Figure(f"{what}: journal", Path("long.jsonl").stat().st_size / 1e6, " MB", at_most=1)
    started = time.perf_counter()
    with Terminal("resume", answers=True) as terminal:
        terminal.expect("paused")
        yield Figure(f"{what}: resume", time.perf_counter() - started, " s", at_most=2)
    yield Figure(f"{what}: `replay --json`", timed("replay long.jsonl --json", 1)[0], " s")


def far_in():
    rng = random.Random(1)
    for options in ("", "--algo sarsa", "--world walk"):
        warm_up(options)
    with opened("--journal", "million.jsonl") as terminal:
        terminal.press("g 1m enter")
        terminal.expect("step 1000000 ")
        yield Figure(
            "A million steps in: `c`", key_time(terminal, "c", 0.5)[0] / 1000, " s", at_most=0.5
        )
    more = timed("replay million.jsonl --json")[0] - timed("run --steps 1 --json")[0]
    yield Figure("A million steps of two learners: `replay --json`", more, " s more", at_most=0.5)
    with opened("--journal", "far.jsonl") as terminal:
        terminal.press("g 10m enter")
        terminal.expect("step 10000000 ")
        yield key_latency("ten million steps in, step", terminal, "space")
        yield key_latency("ten million steps in, step back", terminal, "b", 200)
        jumps = [jump_time(terminal, rng.randrange(10**7)) for _ in range(20)]
        yield Figure("Jump anywhere, worst of 20", max(jumps), " ms", at_most=100)
        terminal.press("g 9999999 enter")
        terminal.expect("step 9999999 ")
        terminal.press("tab")
        yield key_latency(
            "ten million steps in, a change in the past and `u`", terminal, "right u", 40
        )
    yield Figure("Journal", Path("far.jsonl").stat().st_size / 1e6, " MB", at_most=1)
    started = time.perf_counter()
    with Terminal("resume", answers=True) as terminal:
        terminal.expect("step 9999999 ")
        yield Figure("Resume after kill -9", time.perf_counter() - started, " s", at_most=2)
        started = time.perf_counter()
        with Terminal("resume", answers=True) as another:
            another.expect("step 9999999 ")
            yield Figure("Resume, taking over", time.perf_counter() - started, " s", at_most=2)
    yield from many_branches()
    for world in ("cliff", "walk"):
        with opened("--world", world) as terminal:
            terminal.press("g 100m enter")
            terminal.expect("step 100000000 ", timeout=100)
            yield key_latency(f"100 million steps on `{world}`, step back", terminal, "b", 60)
            yield Figure(
                f"Peak memory, 100 million steps on `{world}`",
                peak_memory(terminal),
                " MB",
                at_most=350,
            )
    with opened() as terminal:
        for branch in range(1, 6):
            terminal.press("g 100m enter")
            terminal.expect("step 100000000 ", timeout=100)
            terminal.press("x")
            terminal.expect(f"on branch {branch + 1}")
        yield Figure(
            "Peak memory, five such branches on `cliff`", peak_memory(terminal), " MB", at_most=350
        )
