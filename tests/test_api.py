"""`tdtui.api` beside the command line and the screen, and in a real notebook."""

import copy
import json
import math
import pickle
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium
import nbformat
import numpy as np
import pandas as pd
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from hypothesis import given
from hypothesis import strategies as st
from IPython.lib.pretty import pretty
from nbclient import NotebookClient

from tdtui import api
from tdtui.api import InputError, Learner
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.timeline.run import Run
from tdtui.worlds.catalog import built_in
from tests.helpers import ROOT, cli, cli_json, press, session_of

SAMPLING = [name for name, algorithm in ALGORITHMS.items() if not algorithm.sweeps]
STUDENT = ROOT / "tests/data/student.csv"


def test_the_table_is_a_copy_by_state_and_action():
    learner = Learner("cliff", seed=1)
    q = learner.run(episodes=20)["q"]
    learner.table[:] = 7
    assert learner.table.shape == (48, 4)
    assert learner.table[learner.states.index("r2c3")].tolist() == [
        q["r2c3"][a] for a in learner.actions
    ]
    assert Learner("walk").table.tolist() == [0.5] * 5


@given(
    st.sampled_from(SAMPLING),
    st.lists(st.sampled_from([None, "up", "right", "down"]) | st.integers(-9, 30), max_size=12),
)
def test_going_back_leaves_no_mark_of_the_steps_that_were_undone(algo, orders):
    """A number runs so many steps, or takes them back."""
    learner, chosen = Learner("cliff", algo=algo, seed=3, max_steps=12), {}
    for order in orders:
        if isinstance(order, int):
            learner.run(steps=order) if order >= 0 else learner.back(min(-order, learner.steps))
            continue
        if order is not None and chosen.get(learner.steps) != order:
            chosen = {at: a for at, a in chosen.items() if at < learner.steps} | {
                learner.steps: order
            }
        learner.step(order)
    straight = Learner("cliff", algo=algo, seed=3, max_steps=12)
    for step in range(learner.steps):
        straight.step(chosen.get(step))
    np.testing.assert_equal(learner.result(), straight.result())


def test_a_chosen_action_is_a_driven_move():
    learner, session = Learner("cliff", algo="sarsa", seed=1), session_of(algo="sarsa")
    steps = [learner.step(action) for action in ("up", 1, np.int64(2), "north", None)]
    assert [step.action for step in steps[:4]] == ["up", "right", "down", "up"]
    press(session, "d up right down up d space")
    assert (learner.table[:37] == session.stepper.timeline.runs[0].table[:37]).all()
    walker = Learner("walk")
    assert [walker.step(way).next_state for way in ("left", "right", "Right")] == ["B", "C", "D"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Learner("cliff").step("jump"), "'jump' is no move from r3c0; choose from up"),
        (lambda: Learner("cliff").step(4), "'4' is no move"),
        (lambda: Learner("grid4x3").step("exit"), "no move from r2c0"),
        (lambda: Learner("cliff", algo="value-iteration").step("up"), "takes no action"),
        (lambda: Learner("cliff").back(), "cannot go back 1 step: it has taken 0"),
        (lambda: Learner("cliff").draw("traces"), "has no traces view"),
        (lambda: Learner("cliff").save("q.xls"), "choose from .npy, .csv, .json, .md, .png"),
        (lambda: Learner(5), "a name, a file or a Gymnasium environment"),
        (lambda: Learner(gymnasium.make("Blackjack-v1")), "no transition table"),
        (
            lambda: Learner(gymnasium.wrappers.TransformReward(FrozenLakeEnv(), abs)),
            "wrapper TransformReward",
        ),
        (lambda: api.why("r9c9", steps=10**9), "no state 'r9c9'"),
        (lambda: api.explain("s,0,1", actions=4), "actions is a list of names"),
        (lambda: Learner("cliff", init=np.zeros((48, 4))), "as in init_order up"),
        (lambda: Learner("cliff").change(algo="sarsa"), "can change in mid-run"),
        (lambda: api.explain(5), "must be text"),
        (lambda: api.explain("C,0,E,1", "walk"), "walk cannot go from C to E"),
        (lambda: api.check(np.zeros((16, 4))), "name its world"),
        (lambda: api.check(np.zeros((16, 4)), "lake", gama=1), "unknown setting 'gama'"),
    ],
)
def test_refusals(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"])
def test_an_environment_is_the_world_of_its_name(name):
    learners = [Learner(world, seed=1) for world in (gymnasium.make(name), f"gym:{name}")]
    for learner in learners:
        learner.run(steps=2000)
    assert (learners[0].table == learners[1].table).all()


def test_an_environments_own_arguments_and_limit_count():
    lake = {"desc": ["SF", "FG"], "is_slippery": False}
    for env in (FrozenLakeEnv(**lake), gymnasium.make("FrozenLake-v1", **lake)):
        assert api.solve(env, gamma=0.9)["v_star"]["r0c0"] == pytest.approx(0.9)
    limited = gymnasium.make("CliffWalking-v1", max_episode_steps=7)
    assert Learner(limited).run(episodes=3)["lengths"].tolist() == [7] * 3


def test_why_is_the_commands_and_knows_of_chosen_actions():
    expected = cli_json("why r2c3:right --algo q-lambda --seed 1 --episodes 9 --follow 4")
    assert api.why("r2c3:right", algo="q-lambda", seed=1, episodes=9, follow=4) == expected
    walker = Learner("walk", seed=1)
    for way in ("right", "right", "right"):
        walker.step(way)
    assert [(u["step"], u["new"]) for u in walker.why("E")["updates"]] == [(3, 0.55)]
    walker.back()
    assert walker.why("E")["updates"] == []


ROWS = [(0, 1, -1.0, 4, False), (4, 0, 2.5, 5, True)]


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [[*row] for row in ROWS],
        iter(
            [
                (np.int64(s), np.int64(a), np.float32(r), np.int64(s2), np.bool(d))
                for s, a, r, s2, d in ROWS
            ]
        ),
        pd.DataFrame(ROWS, columns=["state", "action", "reward", "next_state", "done"]),
        [dict(zip(["s", "a", "r", "next_state", "done"], row, strict=True)) for row in ROWS],
        [0, 1, -1, 4, 0, 2.5],
        ["0,1,-1,4,0,2.5"],
    ],
)
def test_explain_takes_experience_as_python_holds_it(rows):
    order = (
        "s,a,r" if isinstance(rows, list) and not isinstance(rows[0], tuple | list | dict) else None
    )
    q = api.explain(rows, algo="q-learning", alpha=0.5, actions=[0, 1], order=order)["q"]
    assert (q["0"]["1"], q["4"]["0"]) == (-0.5, 1.25)


def test_explain_is_the_commands():
    command = "explain C,0,B,0,C,0,D,0,E,1 --world walk --algo td-lambda --lambda 0.5"
    worked = api.explain("C,0,B,0,C,0,D,0,E,1", "walk", algo="td-lambda", lam=0.5)
    assert worked == cli_json(command)
    assert (str(worked), worked._repr_markdown_()) == (
        cli(command),
        cli(f"{command} --format markdown"),
    )
    diverged = api.explain(("A,0," * 20 + "A,1\n") * 300, algo="td-lambda", lam=1, alpha=1)
    assert math.isnan(diverged["values"]["A"]) and math.isnan(diverged["updates"][-1]["new"])


def test_check_takes_a_table_or_a_program():
    q = api.solve("lake")["q_star"]
    assert api.check(q, "lake").verdict == "right"
    skater = Learner("lake", init=q)
    assert api.check(-skater.table, "lake", init_order=skater.actions).verdict == "wrong"
    Path("agent.py").write_text(
        "import gymnasium, numpy as np\nenv = gymnasium.make('CliffWalking-v1')\nQ = np.zeros((48, 4))\n"
        "s, _ = env.reset(seed=0)\nenv.action_space.seed(0)\nfor _ in range(400):\n"
        "    a = env.action_space.sample()\n    s2, r, done, *_ = env.step(a)\n"
        "    Q[s, a] += 0.5 * (r + Q[s2].max() - Q[s, a])\n    s = env.reset()[0] if done else s2\n"
    )
    assert api.check("agent.py", algo="q-learning", gamma=1).verdict == "right"
    assert api.check("agent.py", algo="q-learning", gamma=0.9).verdict == "wrong"


@pytest.mark.parametrize("name", [*built_in(), STUDENT, "gym:Taxi"])
def test_every_world_has_a_short_repr_and_a_picture(name):
    world = api.load_world(name)
    assert len(repr(world)) < 60
    assert f">{world.name}; " in world._repr_svg_()


def test_results_are_short_and_are_still_lists_and_dicts():
    learner, rows = (
        Learner("cliff", seed=1),
        api.sweep("walk", runs=3, episodes=4, alpha=[0.1, 0.2]),
    )
    learner.run(steps=30)
    assert repr(learner) == "<Learner: Q-learning on cliff, 0 episodes, 30 steps>"
    assert repr(rows) == "<Sweep on walk: 2 rows, 3 runs of 4 episodes>"
    assert repr(learner.world) == "<World cliff: 48 states, 4 actions>"
    assert pd.DataFrame(pickle.loads(pickle.dumps(rows)))["alpha"].tolist() == [0.1, 0.2]
    solved = api.solve("cliff")
    assert json.loads(json.dumps(pickle.loads(pickle.dumps(solved))))["v_star"]["r3c0"] == -13
    for number, each in enumerate((learner.draw("q"), solved.draw("policy"), rows.draw(), learner)):
        each.save(f"{number}.pdf")
        assert Path(f"{number}.pdf").read_bytes().startswith(b"%PDF")


def test_names_stay_text_in_a_notebook():
    world = api.parse_map(
        "state,action,next_state,probability,reward\n<b>x,<i>go,end,1,1", "<script>"
    )
    learner = Learner(world)
    learner.step()
    shown = world._repr_svg_() + learner._repr_svg_() + learner.why("<b>x")._repr_html_()
    assert "&lt;b&gt;x" in shown
    assert not any(tag in shown for tag in ("<b>", "<i>", "<script"))


def test_the_example_notebook_runs_and_draws(monkeypatch):
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", as_version=4)
    monkeypatch.setenv("JUPYTER_PATH", "")
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("JUPYTER_RUNTIME_DIR", folder)
        NotebookClient(notebook, timeout=120).execute()
    outputs = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    assert all(len(each) == 1 for each in outputs), outputs
    rich = [next(iter({*each[0].get("data", ())} - {"text/plain"}), None) for each in outputs]
    svg = "image/svg+xml"
    assert rich == [svg, None, None, svg, svg, "text/html", "text/markdown", svg, None, None]
    assert [each[0].text for each in outputs if "text" in each[0]] == [
        "-50.0 0.0 r2c1\n",
        "reward 1\n",
    ]


def test_a_change_holds_from_its_step_and_a_copy_goes_on_alike():
    learner = Learner("cliff", algo="sarsa-lambda", lambda_=0.5, seed=1)
    learner.run(steps=300_000)
    with pytest.raises(AttributeError, match=r"learner.change\(alpha="):
        learner.alpha = 0.1
    learner.change(alpha=0.1)
    learner.step("up")
    copies = copy.deepcopy(learner), pickle.loads(pickle.dumps(learner))
    for each in (learner, *copies):
        assert each.run(steps=50)["settings"]["alpha"] == 0.1
        assert (each.table == learner.table).all()
    learner.back(52)
    assert learner.result()["settings"]["alpha"] == 0.5
    assert len(pretty(learner.result())) < 120


def test_a_step_back_repeats_only_the_last_few_chosen_steps():
    learner = Learner("cliff", seed=1)
    learner.run(steps=100_000)
    for _ in range(300):
        learner.step("up")
    with mock.patch.object(Run, "step_once", autospec=True, side_effect=Run.step_once) as step:
        learner.back()
    assert 0 < step.call_count <= 16


def test_a_warning_from_check_names_the_callers_line():
    table = api.solve("cliff")["q_star"]
    with pytest.warns(UserWarning, match="does not use alpha") as caught:
        api.check(table, "cliff", alpha=0.5)
    assert [warning.filename for warning in caught] == [__file__]
