"""`tdtui check`: programs in a Python of their own, logs, and saved tables."""

import ast
import json
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

from tdtui.check.notebooks import cells_of
from tests.helpers import ROOT, cli, cli_json, learner_of
from tests.scripts import as_file, script
from tests.terminal import TDTUI, Terminal

PYTHON = "--python", sys.executable


def check(*words, status=0):
    done = subprocess.run([*TDTUI, "check", *words], capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_the_report_names_the_line_and_both_numbers():
    text = as_file(script("attribute, dict of arrays", mistake="no-subtraction"))
    Path("agent.py").write_text(text + "print('all done')")
    line = next(n for n, row in enumerate(text.split("\n"), 1) if "+=" in row)
    done = check("agent.py", *PYTHON, status=1)
    # 1.5 + 0.4·(−1 + 0.8·1.5), and then less 0.4·1.5.
    assert (
        f"Step 1, agent.py line {line}: q[0, down] became 1.58, and should be 0.98.\n"
        in done.stdout
    )
    assert "Yours fits an error with no - Q(S,A), here and in all" in done.stdout
    assert "all done" in done.stderr


def test_nothing_waits_and_the_bound_stops_it():
    waits = """
import sys, time
import matplotlib
matplotlib.use("TkAgg")
import matplotlib.pyplot as plt
plt.plot([1, 2]); plt.show(); plt.pause(100); time.sleep(100)
assert sys.argv[1:] == ["--fast"] and __name__ == "__main__"
env = gym.envs.make("FrozenLake-v1", render_mode="human", reward_schedule=(5, -5, -1)).env
"""
    text = as_file(waits + script("global array", episodes=10**9))
    Path("agent.py").write_text(text)
    found = json.loads(
        check("agent.py", *PYTHON, "--steps", "500", "--json", "--", "--fast").stdout
    )
    expected = {
        "verdict": "right",
        "mistake": None,
        "algo": "q-learning",
        "alpha": 0.3,
        "gamma": 0.9,
    }
    assert found.items() >= (expected | {"step": None, "steps": 500, "ending": "bound"}).items()


WALK = """
import random
class Walk:
    def reset(self):
        self.at = 3
        return self.at
    def step(self, action):
        self.at += action
        return self.at, self.at == 6, self.at in (0, 6)
random.seed(0)
env, V = Walk(), [0, .5, .5, .5, .5, .5, 0]
for _ in range(50):
    s, done = env.reset(), False
    while not done:
        s2, r, done = env.step(random.choice([-1, 1]))
        V[s] += 0.1 * (r + V[s2] - V[s])
        s = s2
"""


def test_a_python_with_no_tdtui_and_no_numpy():
    venv.create("bare")
    Path("walk.py").write_text(WALK)
    assert "agree with TD(0), α 0.1, γ 1." in check("walk.py", "--python", "bare/bin/python").stdout


def test_a_real_python_3_7(monkeypatch):
    monkeypatch.setenv("PYENV_VERSION", "3.7")
    python = shutil.which("python3.7")
    if python is None or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip("there is no Python 3.7")
    Path("walk.py").write_text(WALK)
    assert "agree with TD(0), α 0.1, γ 1." in check("walk.py", "--python", python).stdout


def test_the_watcher_keeps_to_python_3_7():
    for path in (ROOT / "tdtui/check/watcher").glob("*.py"):
        source = path.read_text("utf-8")
        for node in ast.walk(ast.parse(source, feature_version=(3, 7))):
            # feature_version lets this through, though before 3.8 the tuple needs its brackets.
            if isinstance(node, ast.AnnAssign) and isinstance(node.value, ast.Tuple):
                assert ast.get_source_segment(source, node.value).startswith("(")
            if isinstance(node, ast.ImportFrom):
                assert (
                    node.module.startswith("tdtui.check.watcher")
                    or node.module.split(".")[0] in sys.stdlib_module_names
                )


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    Path("n.ipynb").write_text(
        json.dumps({"cells": [{"cell_type": "markdown", "source": "# x"}, *cells]})
    )
    return Path("n.ipynb")


def test_a_notebook():
    notebook(
        "!touch ran\n%matplotlib inline",
        "%%time\n" + as_file(script("global array", mistake="argmax")),
    )
    assert "n.ipynb cell 2, line 24: Q[0, down]" in check("n.ipynb", *PYTHON, status=1).stdout
    assert not Path("ran").exists()


def test_only_what_is_not_python_is_left_out_of_a_cell():
    path = notebook(
        "if 1:\n    !pip install \\\n gym\nx = (7\n% 4)\n%time y = '''\n!z'''\nfiles = !ls\nx?\npip install gym==0.21",
        "%%bash\nls",
    )
    (_, first), (_, second) = cells_of(path)
    exec(first, names := {})
    assert (names["x"], names["y"], second) == (3, "\n!z", "")


def test_a_crash_shows_its_own_traceback():
    Path("agent.py").write_text(as_file("env.step(17)"))
    done = check("agent.py", *PYTHON, status=2)
    assert done.stderr.startswith('Traceback (most recent call last):\n  File "agent.py", line 4')
    assert "KeyError: 17" in done.stderr
    assert "watcher" not in done.stderr


def test_ctrl_c_gives_the_verdict_so_far_and_saves_nothing():
    text = as_file(script("global array", mistake="assignment"))
    Path("agent.py").write_text(
        f"{text}\ntry:\n    print(flush=True)\n    while True: pass\nfinally:\n    open('saved', 'w')"
    )
    command = [*TDTUI, "check", "agent.py", *PYTHON]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=30)
    assert "= in place of +=" in output
    assert "verdict so far" in output
    assert (process.returncode, Path("saved").exists()) == (1, False)


def test_open_shows_the_step_with_both_numbers():
    Path("agent.py").write_text(as_file(script("global array", mistake="wrong-row")))
    found = json.loads(check("agent.py", *PYTHON, "--json", status=1).stdout)
    assert found["step"] > 1
    with Terminal("check", "agent.py", *PYTHON, "--open") as terminal:
        terminal.expect(rf"step {found['step']} ")
        yours, right = (f"{found[key]:.6g}".replace("-", "−") for key in ("yours", "right"))
        terminal.expect(f"yours is {yours}, and it should be {right}")
        assert terminal.expect(rf"= {right[:4]}\d* [▲▼]")
        terminal.press("q")
        assert terminal.wait() == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("none.py", "cannot read none.py"),
        ("a.py --python nowhere", "cannot run 'nowhere'"),
        ("a.py --algo mc", "mc cannot be checked: that needs each step"),
        ("a.ipynb", "not a Jupyter notebook"),
        ("a.csv", "add a column `new`"),
        ("a.csv --table Q", "only a .py or .ipynb file is run"),
        ("q.pkl --world cliff", ".pkl is not read"),
        ("q.npy", "name its world"),
    ],
)
def test_bad_input(words, message, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    for name in ("a.py", "a.ipynb", "a.csv"):
        Path(name).write_text("s,a,r,s2\n0,1,0,1\n")
    assert message in cli(f"check {words}", status=2)


def write_log(header, form, wrong_from=10**9, **given):
    learner, rows = learner_of("grid4x3", alpha=0.3, init=1, **given), [header]
    states = learner.world.states
    for step in range(1, 301):
        record = learner.step()[1]
        taken, update = record.transition, record.updates[0]
        if step >= wrong_from:
            learner.table[update.entry[1:]] += 0.3 * update.old
        names = states[taken.state], learner.world.actions[taken.action], states[taken.next_state]
        new = learner.table[update.entry[1:]]
        rows.append(
            form.format(*names, r=taken.reward, done=taken.terminated, old=update.old, new=new)
        )
    Path("log.csv").write_text("\n".join(rows))


@pytest.mark.parametrize(
    ("header", "form", "options"),
    [
        ("s,a,s2,r,done,old,new", "{},{},{},{r},{done},{old},{new}", ""),
        ("state;action;next_state;reward;done;Q(s,a)", "{};{};{};{r};{done};{new:.4f}", "--init 1"),
        (
            "s a s2 r done q_before q_after",
            "{} {} {} {r} {done} {old:.6g} {new:.6g}",
            "--world grid4x3",
        ),
    ],
)
def test_a_log(header, form, options):
    write_log(header, form, algo="sarsa")
    found = cli_json(f"check log.csv {options}")
    assert [found[key] for key in ("verdict", "algo", "alpha", "gamma")] == [
        "right",
        "sarsa",
        0.3,
        0.9,
    ]
    write_log(header, form, wrong_from=1)
    found = json.loads(check("log.csv", *options.split(), "--json", status=1).stdout)
    assert (found["mistake"], found["step"]) == ("no-subtraction", 1)
    assert found["report"][1].startswith("Step 1, line 2: Q[r2c0, ")


def test_a_log_is_not_accused_for_initial_values_that_it_did_not_give():
    write_log("s,a,s2,r,done,q", "{},{},{},{r},{done},{new}")
    found = cli_json("check log.csv --algo q-learning --alpha 0.3 --gamma 0.9")
    assert found["verdict"] == "unsure"
    assert "--init" in found["notes"][-1]


@pytest.mark.parametrize("decimals", [1, 2, 4])
def test_a_rounded_log_gives_its_true_settings(decimals):
    learner, rows = learner_of(alpha=0.5, gamma=0.9), ["s,a,r,s2,done,q"]
    for _ in range(1000):
        record = learner.step()[1]
        t = record.transition
        rows.append(
            f"{t.state},{t.action},{t.reward},{t.next_state},{t.terminated},{record.updates[0].new:.{decimals}f}"
        )
    Path("log.csv").write_text("\n".join(rows))
    found = cli_json("check log.csv")
    assert [found[key] for key in ("verdict", "algo", "alpha", "gamma")] == [
        "right",
        "q-learning",
        0.5,
        0.9,
    ]


def test_a_saved_table():
    cli("solve --world gym:CliffWalking-v1 --save q.npy")
    found = cli_json("check q.npy --world gym:CliffWalking-v1")
    assert (found["verdict"], found["return"], found["wrong_states"]) == ("right", -13, [])
    q = np.load("q.npy")
    q[24, 0] = q[12, 1] = q[0, 3] = 0  # Up from r2c0, right from r1c0, and into the corner.
    np.save("q.npy", q)
    found = json.loads(check("q.npy", "--world", "gym:CliffWalking-v1", "--json", status=1).stdout)
    assert (found["return"], found["best_return"]) == (-15, -13)
    assert found["wrong_states"] == [
        {"state": "r2c0", "takes": ["up"], "best": ["right"], "reached": True},
        {"state": "r0c0", "takes": ["left"], "best": ["right", "down"], "reached": False},
    ]
