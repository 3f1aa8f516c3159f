"""One learner as a whole process, beside the same algorithm in plain Python."""

import os
import time
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks.files import write_map
from benchmarks.measure import Figure, timed
from benchmarks.plain_learners import plain_learner, table_of
from benchmarks.plain_neighbours import PLAIN_NEIGHBOURS, PLANNING
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import defaults
from tdtui.worlds.catalog import load_world

STEPS, PLAIN_STEPS = 10_000_000, 200_000
LECTURE = [name for name in ALGORITHMS if name not in PLAIN_NEIGHBOURS]


def steps_of(algorithm, world):
    """A planned update counts as a step. Without chance, a queue soon runs out of them."""
    keeps_planning = algorithm.plans and not (algorithm.queues and world.deterministic)
    return STEPS // (1 + PLANNING) if keeps_planning else STEPS


def plain_seconds(algorithm, world):
    """Scaled up from fewer steps: with traces, all of them would take minutes."""
    table, start = table_of(world)
    learner = PLAIN_NEIGHBOURS.get(algorithm.name) or plain_learner(algorithm)
    # These two have less to do once they converge, so a short run would not stand for a long one.
    eases = algorithm.improves or (algorithm.queues and world.deterministic)
    steps = STEPS // 4 if eases else PLAIN_STEPS
    started = time.perf_counter()
    learner(table, start, defaults(world).gamma, steps)
    return (time.perf_counter() - started) * steps_of(algorithm, world) / steps


def ratio(algorithm, world, repeats):
    steps = steps_of(algorithm, load_world(world))
    ours = timed(f"run --world {world} --algo {algorithm.name} --steps {steps} --seed 1", repeats)[
        0
    ]
    plain = median(plain_seconds(algorithm, load_world(world)) for _ in range(repeats))
    return plain / ours, ours


def against_plain_python(names=LECTURE):
    write_map("map30.txt", 30)
    for name in names:
        algorithm = ALGORITHMS[name]
        times, seconds = ratio(algorithm, "cliff", 3)
        others = ", ".join(
            f"{world.removesuffix('.txt')} {ratio(algorithm, world, 1)[0]:.1f}×"
            for world in ("lake8", "windy-stochastic", "map30.txt")
        )
        yield Figure(f"`{name}`", times, "×", at_least=5, beside=f"{seconds:.2f} s; {others}")


def first_use():
    for command in (
        "run --algo q-learning --steps 1000000",
        "run --algo q-lambda --steps 1000000",
        "run --algo prioritized-sweeping --steps 1000000",
        "run --algo policy-iteration --steps 1000000",
        "sweep --world walk19 --algo td-lambda --alpha 0.1,0.2",
    ):
        with mock.patch.dict(
            os.environ, XDG_CACHE_HOME=str(Path(f"cold-{len(command)}").resolve())
        ):
            cold = timed(command, 1, warm=False)[0]
        yield Figure(f"`{command}`, first use", cold - timed(command)[0], " s more", at_most=3)
