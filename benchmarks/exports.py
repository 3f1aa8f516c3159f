"""Pages, clips and pictures; the keys that save them; and the API."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Figure, key_latency, key_time, timed
from benchmarks.screen import opened
from tests.terminal import Terminal

JOURNALS = {
    "the cliff": ("", ""),
    "two learners with traces on `windy`": (
        "--world windy --algo sarsa-lambda --versus q-lambda",
        "",
    ),
    "both views of TD(λ)": ("--world walk19 --algo td-lambda", "3"),
    "convergence": ("--world walk", "2"),
    "a map of 100×100": ("--world large.txt", ""),
}
_API = """
import time
from tdtui import api
learner = api.Learner("cliff", seed=1)
learner.run(steps=1_000_000)
for work in {works}:
    work()
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
"""
_WORKS = {
    "ten million steps": "api.Learner('cliff').run(steps=10**7)",
    "1,000 steps back, a million steps in": "[learner.back() for _ in range(1000)]",
    "1,000 chosen steps": "[learner.step('up') for _ in range(1000)]",
    "1,000 of those taken back": "[learner.back() for _ in range(1000)]",
    "`why`, a million steps in": "learner.why('r2c3')",
    "a learner's picture": "learner._repr_svg_()",
}


def _journal(options, keys, steps=300):
    with Terminal(*options.split(), "--seed", 1, "--journal", "run.jsonl", "--force") as terminal:
        terminal.ready().press(f"{keys} g {steps} enter")
        terminal.expect(f"step {steps} .*paused")
        terminal.press("q")
        terminal.wait()


def _made(what, command, name, seconds=None):
    took, _ = timed(f"{command} --out {name} --force")
    return Figure(what, took, " s", seconds, beside=f"{Path(name).stat().st_size / 1000:,.0f} kB")


def files():
    Path("large.txt").write_text("\n".join(["S" + "." * 99, *["." * 100] * 98, "." * 99 + "G"]))
    for title, (options, keys) in JOURNALS.items():
        _journal(options, keys)
        yield _made(f"A page of 300 steps: {title}", "replay run.jsonl", "a.html", 10)
    _journal("", "", 1_000_000)
    yield _made("A page of a million steps, in strides", "replay run.jsonl", "a.html", 10)
    yield _made("A page of 3,000 steps", "replay run.jsonl --to 3000 --every 1", "a.html")
    yield _made("A page of the lecture's tour", "tour", "a.html")
    for steps, panel in ((30, ""), (30, "--panel world"), (300, "")):
        title = f"A clip of {steps} steps{panel and ', the world alone'}"
        yield _made(title, f"replay run.jsonl --from 1000 --to {1000 + steps} {panel}", "a.gif")
    yield _made("A picture of Q on the cliff", "run --episodes 500 --view q", "a.pdf")
    yield _made("The same on 100×100", "run --world large.txt --steps 100000 --view q", "a.pdf")


def keys():
    with opened() as terminal:
        yield Figure("`t`, which reads the tour", key_time(terminal, "t")[0], " ms", 80)
        yield Figure("`J`", key_time(terminal, "J", 0.1)[0], " ms", 80)
        terminal.press("escape t M a enter b enter")
        terminal.expect("3 of 3")
        yield Figure("Adding a scene", key_time(terminal, "enter", 0.2)[0], " ms", 80)
        terminal.press("G enter")
        terminal.expect("Saving")
        yield key_latency("while a picture is saved", terminal, "space", 20)


def api():
    works = ", ".join(f"lambda: {work}" for work in _WORKS.values())
    times = subprocess.check_output(
        [sys.executable, "-c", _API.format(works=f"({works})")], text=True
    )
    for title, seconds in zip(_WORKS, times.split(), strict=True):
        yield Figure(f"API: {title}", float(seconds), " s")


def figures():
    for group in (files, keys, api):
        yield from group()
