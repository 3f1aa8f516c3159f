"""Checking a student's script, beside the script's own time; worksheets; and marking."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.measure import Figure, key_time, p95, timed
from benchmarks.screen import opened
from tdtui.check.running import watch_program
from tests.terminal import TDTUI

SCRIPT = """
from collections import defaultdict
import gymnasium as gym
import numpy as np
env, rng = gym.make({world}), np.random.default_rng(0)
shape = env.observation_space.n, env.action_space.n
Q, E, alpha, gamma = {table}, np.zeros(shape), 0.3, 0.9
s, _ = env.reset(seed=0)
a = 0
for step in range({steps}):
    s2, r, done, cut_off, _ = env.step(a)
    a2 = rng.integers(shape[1]) if rng.random() < 0.1 else np.argmax(Q[s2])
    {update}
    s, a = s2, a2
    if done or cut_off:
        s, _ = env.reset()
        {reset}
"""
_RIGHT = "Q[s][a] += alpha * (r + gamma * np.max(Q[s2]) * (not done) - Q[s][a])"
_TRACES = "E[s, a] += 1; Q += alpha * (r + gamma * Q[s2, a2] * (not done) - Q[s, a]) * E; E *= 0.7"
_USUAL = {
    "world": '"Taxi-v4"',
    "table": "np.zeros(shape)",
    "steps": 100_000,
    "update": _RIGHT,
    "reset": "pass",
}
_BIG_LAKE = '"FrozenLake-v1", desc=["S" + "F" * 149] + ["F" * 150] * 148 + ["F" * 149 + "G"]'
PROGRAMS = {
    "the cliff, 5,000 steps": {"world": '"CliffWalking-v1"', "steps": 5000},
    "the same, with a mistake": {
        "world": '"CliffWalking-v1"', "steps": 5000, "update": _RIGHT.replace("Q[s2]", "Q[s]"),
    },
    "Taxi, 100,000 steps": {},
    "the same, with a mistake ": {"update": _RIGHT.replace("Q[s2]", "Q[s]")},
    "the lake, whose episodes are short": {"world": '"FrozenLake-v1"', "table": "np.ones(shape)"},
    "SARSA(λ) on Taxi": {"update": _TRACES, "reset": "E[:] = 0"},
    "an array of 90,000 entries": {"world": _BIG_LAKE, "table": "np.ones(shape)"},
    "Taxi, with a dict of arrays": {"table": "defaultdict(lambda: np.zeros(shape[1]))"},
}  # fmt: skip


def _seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def checking():
    check = [*TDTUI, "check", "agent.py", "--python", sys.executable]
    ways = (
        lambda: subprocess.run([sys.executable, "agent.py"], check=True),
        lambda: watch_program(Path("agent.py"), sys.executable, (), None, 100_000),
        lambda: subprocess.run(check, capture_output=True, check=False),
    )
    for title, changes in PROGRAMS.items():
        Path("agent.py").write_text(SCRIPT.format(**_USUAL | changes))
        rounds = [[*map(_seconds, ways)] for _ in range(5)]
        plain, watched, whole = map(statistics.median, zip(*rounds, strict=True))
        beside = f"{plain:.2f} s alone; the whole command {whole / plain:.1f}×"
        target = None if "dict" in title else 3
        yield Figure(f"Watching: {title.strip()}", watched / plain, "×", target, beside=beside)


def worksheets():
    for words in (
        "--world cliff", "--world walk --format latex", "--world walk --algo mc", "--world windy --algo q-lambda",
        "--world gym:Taxi-v4 --algo expected-sarsa",
    ):  # fmt: skip
        seconds, _ = timed(f"quiz {words} --sheets 200 --seed 1 --out sheets --force")
        yield Figure(f"200 sheets, `{words}`", seconds, " s", 2)
    for count in (200, 2000):
        command = [*TDTUI, *f"quiz --sheets {count} --out {count} --json".split()]
        started = time.perf_counter()
        sheets = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[
            "sheets"
        ]
        if count > 200:
            yield Figure(f"{count:,} sheets", time.perf_counter() - started, " s")
        rows = (f"{sheet['name']},1,2,3,4,5,6\n" for sheet in sheets)
        Path("answers.csv").write_text("name,1,2,3,4,5,6\n" + "".join(rows))
        yield Figure(f"`mark`, {count:,} students", timed(f"mark {count} answers.csv", 1)[0], " s")
    with opened() as terminal:
        terminal.press("Q")
        terminal.expect("Quiz")
        times = [key_time(terminal, "enter", quiet=0.1)[0] for _ in range(40)]
        yield Figure(
            "`enter` in the quiz, p95: an answer, or the next question", p95(times), " ms", 80
        )
