"""Until, why, what if and luck, a million steps in."""

import statistics
import subprocess
import time

from benchmarks.files import write_map
from benchmarks.measure import EAGER, Figure, key_latency, key_time, timed
from benchmarks.screen import opened
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import Settings
from tdtui.render.drawing.palette import make_palette
from tdtui.timeline.opening import new_sitting
from tdtui.timeline.script import Script
from tdtui.ui import commands
from tdtui.ui.actions import searching
from tdtui.ui.session import Session
from tests.helpers import setup_of

MILLION = 1_000_000


def _at_rest(session, action):
    """Seconds until the answer is whole, without the frames on the way."""
    started = time.perf_counter()
    session.attempt(action)
    session.finish_input()
    while session.delay() is not None:
        session.work(0.002)
    return time.perf_counter() - started


def _session_at(step, world, algo):
    cut_off = {} if ALGORITHMS[algo].sweeps else {"max_steps": 1000}
    sitting = new_sitting(Script({0: setup_of(world, algo=algo, **cut_off)}))
    session = Session(sitting, make_palette("256"))
    _at_rest(session, lambda _: session.stepper.player.to_step(step))
    return session


def _key(name, key=""):
    return lambda session: commands.run(session, name, key)


def _times(world, algo):
    """Each search finds nothing, and so goes through all of the million."""
    # A planned update counts as a step.
    updates = 1 + Settings(algo).planned if algo == "dyna-q" else 1
    session, times = _session_at(MILLION // updates, world, algo), {}
    for _ in range(2):  # The first round fills the cache of compiled code.
        session.stepper.display.cursor = int(session.stepper.world.start.argmax())
        times["why"] = _at_rest(session, _key("why"))
        _at_rest(session, _key("why"))
    for condition in ("reward>1e9", "|delta|>1e99", "error<0")[ALGORITHMS[algo].sweeps :]:
        session.stepper.display.until = condition
        _at_rest(session, lambda _: None)
        taken = _at_rest(session, lambda session: searching.find(session, backwards=True))
        times["until"] = max(times.get("until", 0), taken)
    session.stepper.display.until = ""
    _at_rest(session, _key("what-if"))
    times["what if"] = _at_rest(session, _key("slide", "left"))
    session = _session_at(50_000 // updates, world, algo)
    _at_rest(session, _key("what-if"))
    slides = [_at_rest(session, _key("slide", key)) for key in ("left", "right") * 8]
    return times, statistics.median(slides) * 1000


def every_algorithm():
    write_map("map30.txt", 30)
    cases = [("cliff", algo) for algo in ALGORITHMS]
    cases += [("lake8", "sarsa"), ("walk19", "td-lambda"), ("map30.txt", "q-learning")]
    for world, algo in cases:
        times, slide = _times(world, algo)
        each = ", ".join(f"{name} {seconds:.2f}" for name, seconds in times.items())
        yield Figure(
            f"`{algo}` on {world}: the slowest answer", max(times.values()), " s", 0.5, beside=each
        )
        yield Figure(f"`{algo}` on {world}: a slide of 50,000 steps", slide, " ms", at_most=16)


def _seconds_until(terminal, keys, pattern):
    started = time.perf_counter()
    terminal.press(keys)
    terminal.expect(pattern, 120)
    return time.perf_counter() - started


def on_the_screen():
    for command in ("run --steps 9999", "run --steps 9999 --until reward>0"):
        subprocess.run([*EAGER, *command.split()], capture_output=True, check=True)
    with opened() as terminal:
        _seconds_until(terminal, "g 50000 enter", "step 50000 ")
        terminal.press("W")
        terminal.drain(0.5)
        yield key_latency("a slide, 50,000 steps in", terminal, "left right", 40)
    with opened() as terminal:
        _seconds_until(terminal, "g 1m enter", "step 1000000 ")
        terminal.drain(0.3)
        yield Figure("`y`, to its last byte", key_time(terminal, "y", 0.3)[0] / 1000, " s", 0.5)
        yield key_latency("in a history", terminal, "up up down", 40)
        yield key_latency("following a bootstrap", terminal, "left right", 40)
        terminal.press("escape 6")
        terminal.drain(0.5)
        yield key_latency("a line of pseudocode", terminal, ")", 40)
        yield Figure("Opening `/`", key_time(terminal, "/", 0.1)[0], " ms", at_most=80)
        terminal.press("fall enter")
        terminal.drain(1)
        yield key_latency("`n` and `N`", terminal, "n N", 40)
        yield Figure("`L`, all 100 seeds", _seconds_until(terminal, "L", "of 100 seeds"), " s")
    with opened() as terminal:
        _seconds_until(terminal, "f*5", "episode 500 ")
        yield Figure("`L` after 500 episodes", _seconds_until(terminal, "L", "of 100 seeds"), " s")


def commands_without_a_screen():
    start = timed("run --steps 1 --json")[0]
    for command in (
        f"run --steps {MILLION} --until error<0 --json",
        f"why r1c5 --steps {MILLION} --json",
        f"why r3c0 --steps {MILLION} --json",
        f"why r3c0 --steps {MILLION}",
        f"why C --world walk --algo td-lambda --steps {MILLION} --json",
    ):
        seconds, memory = timed(f"{command} --seed 1")
        yield Figure(
            f"`{command}`, less the start", seconds - start, " s", 0.5, beside=f"{memory:.0f} MB"
        )
