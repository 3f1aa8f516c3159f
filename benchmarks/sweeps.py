"""`tdtui sweep` as a whole process, beside the same experiments in plain Python."""

import shutil
import sys
from pathlib import Path

from benchmarks.measure import Figure, timed
from tests.terminal import TDTUI

PLAIN_PYTHON = Path(__file__).with_name("plain_python.py")
WALK = "sweep --seed 1 --world walk19 --episodes 10 --alpha 0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"
LAMBDAS = "--lambda 0,0.4,0.8,0.9,0.95,0.975,0.99,1"
EXPERIMENTS = {
    "n-step": f"{WALK} --algo n-step --n 1,2,4,8,16,32,64,128,256,512",
    "td-lambda": f"{WALK} --algo td-lambda {LAMBDAS}",
    "lambda-return": f"{WALK} --algo lambda-return {LAMBDAS}",
    "cliff": "sweep --seed 1 --world cliff --episodes 500 --algo sarsa,q-learning",
}


def against_plain_python(yardstick):
    plain = ours = one_core = 0
    for name, command in EXPERIMENTS.items():
        theirs, mine = timed([sys.executable, yardstick, name], 1)[0], timed(command, 5)[0]
        plain, ours = plain + theirs, ours + mine
        one_core += timed([shutil.which("taskset"), "-c", "0", *TDTUI, *command.split()])[0]
        yield Figure(
            name, theirs / mine, "×", at_least=2, beside=f"{mine:.2f} s against {theirs:.2f} s"
        )
    yield Figure(
        "Together", plain / ours, "×", at_least=6, beside=f"{ours:.2f} s against {plain:.1f} s"
    )
    yield Figure("Together, on one core", plain / one_core, "×", beside=f"{one_core:.2f} s")


def untuned():
    n_step, cliff = EXPERIMENTS["n-step"], EXPERIMENTS["cliff"]
    for what, command in {
        "n-step at γ 0.9": f"{n_step} --gamma 0.9",
        "n-step, ten times the runs": f"{n_step} --runs 1000",
        "n-step, a single run": f"{n_step} --runs 1",
        "td-lambda with ten schedules": f"{EXPERIMENTS['td-lambda']} --alpha "
        + ",".join(f"1/n^{w / 10}" for w in range(1, 11)),
        "Cliff, ten times the runs": f"{cliff} --runs 1000",
        "Cliff, a single run": f"{cliff} --runs 1",
        "Lake, five predictions × 3 α × 100 episodes": "sweep --world lake --alpha 0.1,0.3,1/n "
        "--algo mc,td0,n-step,lambda-return,td-lambda",
        "Windy, sarsa-lambda, 3 λ × 100 episodes": "sweep --world windy --algo sarsa-lambda --lambda 0,0.5,0.9",
        "Windy, n-step-sarsa, 3 n × 100 episodes": "sweep --world windy --algo n-step-sarsa --n 1,4,16",
        "Windy, mc-control, stopped as endless": "sweep --world windy --algo mc-control",
        **{
            f"`figure {name}`": f"figure {name}"
            for name in ("walk-values", "td-vs-mc", "n-step", "lambda", "windy", "cliff")
        },
    }.items():
        seconds, memory = timed(f"{command} --seed 1", 1)
        yield Figure(what, seconds, " s", beside=f"{memory:.0f} MB")
