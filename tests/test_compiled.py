"""One source, interpreted or compiled to the same bits; and the cache of compiled code."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.api import sweep
from tdtui.learning.compiled import kernel, program, store
from tdtui.learning.compiled.kernel import Kernel
from tdtui.learning.settings import Settings
from tdtui.timeline.run import FIRST_STRETCH, Run
from tests.helpers import LECTURE, ROOT, as_bytes, cli, interpreted, learner_of

OPTIONS = st.fixed_dictionaries({
    "seed": st.integers(0, 2**32), "alpha": st.sampled_from(["0.3", "1", "1/n^0.5", "1/n^0.7"]),
    "gamma": st.sampled_from([0, 0.9, 1]), "lambda": st.sampled_from([0, 0.7, 1]), "n": st.integers(1, 9),
    "epsilon": st.sampled_from(["0.2", "1/n"]), "summed": st.booleans(), "init": st.sampled_from([0, 1.5]),
    "visits": st.sampled_from(["every", "first"]), "trace": st.sampled_from(["accumulating", "replacing"]),
    "max-steps": st.sampled_from([9, 70]),
})  # fmt: skip


@pytest.mark.parametrize("algo", LECTURE)
@settings(max_examples=12)
@given(world=st.sampled_from(["grid4x3", "teleport", "windy-stochastic"]), options=OPTIONS)
def test_both_forms_give_the_same_bits(algo, world, options, compiled):
    options = {key: value for key, value in options.items() if Settings(algo).applies(key)}

    def learned():
        learner = learner_of(world, algo=algo, **options)
        stretch = learner.advance(209)
        updates = learner.step()[1].updates
        noted = stretch.taken, stretch.ended, updates.changes, updates.reads, learner.save()
        return learner._act.is_compiled, as_bytes(noted)

    with interpreted():
        was_compiled, expected = learned()
    assert (was_compiled, learned()) == (False, (True, expected))


@pytest.mark.parametrize("algo", ["n-step", "sarsa"])
def test_so_do_sweeps_and_explain(algo, compiled):
    cli(f"run --world lake --algo {algo} --steps 300 --seed 1 --log log.csv")

    def results():
        rows = sweep("lake", runs=3, episodes=20, algo=algo, alpha=[0.1, "1/n"], seed=1)
        return [row["curve"].tobytes() for row in rows], cli(
            f"explain log.csv --world lake --algo {algo} --json"
        )

    with interpreted():
        expected = results()
    assert results() == expected


class Numbers(NamedTuple):
    factor: float
    values: np.ndarray


def scale(numbers, place):
    numbers.values[place] *= numbers.factor


def apply(rule, numbers, place):
    rule(numbers, place)
    return place


@pytest.fixture
def fresh(compiled, monkeypatch, tmp_path):
    """Gives a function that runs a kernel as a new process would, on a cache of this test's own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(rule=scale, place=1, anew=True):
        if anew:
            monkeypatch.setattr(kernel, "_programs", {})
        numbers, made = Numbers(3.0, np.ones(2)), Kernel(apply, rule)
        made(numbers, place)
        return numbers.values.tolist(), made.is_compiled

    return run


def test_the_cache_is_used_and_a_damaged_file_is_made_again(fresh, monkeypatch):
    assert fresh() == ([1, 3], True)
    [path] = store.folder().iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole[:-40])
    assert fresh() == ([1, 3], True)
    assert path.read_bytes() != whole[:-40]
    monkeypatch.setattr(program, "_build_elsewhere", None)
    assert fresh() == ([1, 3], True)


def test_someones_own_rule_has_its_indexes_checked(fresh, monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK")
    with pytest.raises(RuntimeError, match="out of range"):
        fresh(place=2)


def test_someones_own_rule_may_count_from_the_end(fresh):
    assert fresh(place=-1) == ([1, 3], True)


def test_a_cache_that_cannot_be_written_costs_only_time(fresh):
    Path("cache").touch()
    assert fresh() == ([1, 3], True)


def test_a_rule_in_a_notebook_is_compiled_again_when_what_it_reads_has_changed(fresh):
    names = {"__name__": "__main__", "FACTOR": 5, "tuning": ModuleType("tuning")}
    names["tuning"].BONUS = 0
    exec("def helper(): return FACTOR + tuning.BONUS", names)
    exec("def typed(numbers, place): numbers.values[place] = helper()", names)
    assert fresh(names["typed"]) == ([1, 5], True)
    names["FACTOR"] = 7
    assert fresh(names["typed"], anew=False) == ([1, 7], True)
    names["tuning"].BONUS = 10
    assert fresh(names["typed"], anew=False) == ([1, 17], True)


def uncompilable(numbers, place):
    numbers.values[place] = len([place, place])


def test_a_rule_that_numba_refuses_is_interpreted_with_a_warning(fresh):
    with pytest.warns(RuntimeWarning, match="uncompilable cannot be compiled.* makes an array"):
        assert fresh(uncompilable) == ([1, 2], False)


def test_the_screen_never_waits_for_the_compiler(fresh, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(program.Program, "_fetch", lambda _: released.wait(60))
    monkeypatch.setattr(program, "screen", program.Screen(threading.current_thread(), print))
    assert (fresh(), released.is_set()) == (([1, 3], False), False)
    released.set()


def test_a_wait_for_the_compiler_is_told_and_can_be_left(compiled, monkeypatch):
    released, told = threading.Event(), []
    monkeypatch.setattr(kernel, "_programs", {})
    monkeypatch.setattr(program.Program, "_fetch", lambda _: released.wait(60))
    monkeypatch.setattr(program, "screen", program.Screen(None, told.append))
    monkeypatch.setattr(store, "may_hold", lambda job: False)
    waiting = Kernel(apply, scale)
    waiting.meanwhile = lambda: told and sys.exit()
    with pytest.raises(SystemExit):
        waiting(Numbers(3.0, np.ones(2)), 0)
    released.set()
    assert told == [program.COMPILING, ""]


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()[-1]


LONG_RUN = """
import sys
from tdtui.api import Learner
learned = Learner("walk", seed=1).run(steps={steps})["values"]["C"]
print(learned, "llvmlite" in sys.modules, sys.modules.get("numba") is not None)
"""


def test_an_upgrade_of_any_helper_is_noticed():
    shutil.copytree(ROOT / "tdtui", "tdtui", ignore=shutil.ignore_patterns("__pycache__"))
    before = python(LONG_RUN.format(steps=200_000)).split()
    helper = Path("tdtui/learning/schedules.py")
    helper.write_text(
        helper.read_text("utf-8").replace("return schedule.scale\n", "return 0.0\n"), "utf-8"
    )
    assert before[0] != "0.5"
    assert before[1:] == ["True", "False"]
    assert python(LONG_RUN.format(steps=200_000)) == "0.5 True False"


def test_without_numba_everything_is_interpreted():
    blocked = "import sys; sys.modules['numba'] = sys.modules['llvmlite'] = None\n"
    eager = "from tdtui.learning.compiled import program; program.WORTH_WAITING = 0\n"
    run = LONG_RUN.format(steps=10_000)
    assert python(blocked + eager + run).split()[0] == python(eager + run).split()[0]


def test_a_short_command_loads_no_compiler():
    code = """
import itertools, sys, types
from tdtui.cli.commands import tdtui
from tdtui.learning.compiled import kernel
# At 6 ms a call the work peaks at 30 ms, as when idle. On a busy machine, real time would make short work long.
kernel.time = types.SimpleNamespace(perf_counter=itertools.count(step=0.006).__next__)
for words in ("explain C,0,B,0,C,1 --algo td-lambda", "explain A,0,B,1 --batch", "run --episodes 3"):
    tdtui(words.split(), standalone_mode=False)
print({"numba", "llvmlite"} & set(sys.modules))
"""
    assert python(code) == "set()"


def test_an_interpreted_run_comes_back_often_for_its_machine_code(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setattr(kernel, "_programs", {})
    stretches = Run(learner_of("walk")).to_episode(400)
    assert max(len(stretch.taken) for stretch in stretches) == FIRST_STRETCH


def test_a_run_may_outlive_the_main_thread():
    run = "print(Learner('walk', seed=1).run(steps=200_000)['steps'])"
    code = f"import threading; from tdtui.api import Learner; threading.Timer(0.2, lambda: {run}).start()"
    assert python(code) == "200000"
