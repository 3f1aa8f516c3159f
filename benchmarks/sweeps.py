"""`tdtui sweep` as a whole process, beside the same experiments in plain Python and in release 1."""

import sys
from pathlib import Path

from benchmarks.measure import Figure, timed
from tdtui.lab.figures import FIGURES

PLAIN_PYTHON = Path(__file__).with_name("plain_python.py")
WALK = "sweep --seed 1 --world walk19 --episodes 10 --alpha 0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"
LAMBDAS = "--lambda 0,0.4,0.8,0.9,0.95,0.975,0.99,1"
EXPERIMENTS = {
    "n-step": f"{WALK} --algo n-step --n 1,2,4,8,16,32,64,128,256,512",
    "td-lambda": f"{WALK} --algo td-lambda {LAMBDAS}",
    "lambda-return": f"{WALK} --algo lambda-return {LAMBDAS}",
    "cliff": "sweep --seed 1 --world cliff --episodes 500 --algo sarsa,q-learning",
}
WINDY = "sweep --seed 1 --world windy --algo"


def against_plain_python(yardstick):
    """The yardstick makes 100 runs, and its time is taken ten times over."""
    plain = ours = 0
    for name, command in EXPERIMENTS.items():
        theirs = 10 * timed([sys.executable, yardstick, name], 1, warm=False)[0]
        mine = timed(f"{command} --runs 1000")[0]
        plain, ours = plain + theirs, ours + mine
        yield Figure(name, theirs / mine, "×", beside=f"{mine:.2f} s against {theirs:.0f} s")
    yield Figure(
        "Together", plain / ours, "×", at_least=25, beside=f"{ours:.2f} s against {plain:.0f} s"
    )


def against_release_1(program):
    def both(command, repeats=3):
        ours, theirs = timed(command)[0], timed([program, *command.split()], repeats, warm=False)[0]
        return ours, theirs, f"{ours:.2f} s against {theirs:.2f} s"

    for name, command in EXPERIMENTS.items():
        ours, theirs, beside = both(f"{command} --runs 1000", 1)
        yield Figure(f"{name}, 1,000 runs", theirs / ours, "×", at_least=1, beside=beside)
    figures = {
        f"`figure {name}`": f"figure {name} --seed 1" for name in FIGURES if FIGURES[name].lecture
    }
    for name, command in ({f"{n}, 100 runs": c for n, c in EXPERIMENTS.items()} | figures).items():
        ours, theirs, beside = both(command)
        yield Figure(name, ours - theirs, " s more", at_most=0.35, beside=beside)
    for options in ("sarsa-lambda --lambda 0.5,0.8,0.95", "n-step-sarsa --n 2,8,32"):
        ours, theirs, beside = both(f"{WINDY} {options}", 1)
        yield Figure(f"Windy, `{options}`", theirs / ours, "×", at_least=4, beside=beside)


def figures():
    """Those that release 1 lacks."""
    for name in (name for name, figure in FIGURES.items() if not figure.lecture):
        yield Figure(f"`figure {name}`", timed(f"figure {name} --seed 1", 5)[0], " s", at_most=1)


def untuned():
    n_step, cliff = EXPERIMENTS["n-step"], EXPERIMENTS["cliff"]
    for what, command in {
        "n-step at γ 0.9": f"{n_step} --gamma 0.9",
        "n-step, a single run": f"{n_step} --runs 1",
        "td-lambda with ten schedules": f"{EXPERIMENTS['td-lambda']} --alpha "
        + ",".join(f"1/n^{w / 10}" for w in range(1, 11)),
        "Cliff, a single run": f"{cliff} --runs 1",
        "Walk, 50,000 runs of 10 episodes": "sweep --world walk --runs 50000 --episodes 10",
        "Lake, five predictions × 3 α × 100 episodes": "sweep --world lake --alpha 0.1,0.3,1/n "
        "--algo mc,td0,n-step,lambda-return,td-lambda",
        "Cliff, the random policy, 3 n × 10 episodes": "sweep --algo n-step --n 1,16,256 --episodes 10",
        "Windy, mc-control, stopped as endless": "sweep --world windy --algo mc-control",
    }.items():
        seconds, memory = timed(f"{command} --seed 1", 1)
        yield Figure(what, seconds, " s", beside=f"{memory:.0f} MB")
