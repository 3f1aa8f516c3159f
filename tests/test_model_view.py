"""What a user sees of a planner: its planned updates, its model and its queue."""

import re

import pytest

from tdtui.worlds.catalog import load_world
from tests.helpers import cli, cli_json, press, session_of
from tests.test_planning import PLANNERS

SMALL = 80, 24


@pytest.mark.parametrize("algo", PLANNERS)
def test_it_says_when_the_world_is_not_deterministic(algo):
    assert "not deterministic" in cli_json(f"run --world lake --algo {algo} --steps 9")["caveat"]
    assert "caveat" not in cli_json(f"run --world windy --algo {algo} --steps 9")
    assert "lake is not deterministic" in press(session_of("lake"), f"a '{algo} enter", SMALL)
    assert "not deterministic" in cli(f"explain s,a,0,s,a,1 --actions a --algo {algo}")
    assert "not deterministic" not in cli(f"explain s,a,0,t,a,1 --actions a --algo {algo}")


def test_a_slip_that_changes_nothing_is_deterministic():
    assert [load_world(name).deterministic for name in ("maze", "bias", "walk")] == [
        True,
        False,
        False,
    ]


def test_planned_updates_are_told_apart_from_the_real_one():
    session = session_of("maze", algo="prioritized-sweeping")
    screen = press(session, "e space*3", SMALL)
    assert re.search(r"r2 ● +0← .*◇0.683↑\n.*◇0.335▲◇0.515▲", screen)
    assert "◇ 5 planned updates, 5 moved a value; 17 queued" in screen
    assert re.search(r"(?s)Queue +17 pairs.*0.318 r3c6 → r3c7 0", press(session, "7", SMALL))
    assert re.search(r"r3 .*0.318", press(session, "v 'queue enter", SMALL))
    line = "◇ Q(r3c7,right) ← 0.181 + 0.5·(0 + 0.95·0.515 − 0.181) = 0.335 ▲  via r3c8"
    assert line in press(session, "z", SMALL)


def test_line_by_line_the_real_update_comes_before_the_planned_ones():
    session = session_of("maze", algo="prioritized-sweeping")
    assert "◇0.683" in press(session, "e space*3 6", SMALL)
    screen = press(session, "(", SMALL)
    assert "◇" not in screen
    assert "0.335" not in screen


def test_an_edit_leaves_the_model_stale_until_the_agent_tries_again():
    session = session_of("maze", algo="dyna-q", planning=50)
    screen = press(session, "e*3 i right # i 7")
    assert "stale model" in screen
    assert re.search(r"r2c0 → r2c1 0 now r2c0 0", screen)
    assert "from a stale model" in press(session, "d left*3")
    screen = press(session, "right")
    assert "The model had r2c1 and 0, and is corrected." in screen
    assert "r2c0 → r2c1" not in screen
    assert "stale model" not in press(session, "d g '5 enter")


def test_why_marks_the_planned_updates_and_follows_them_to_the_reward():
    result = cli_json(
        "why r2c8 --world maze --algo prioritized-sweeping --episodes 1 --seed 1 --follow 9"
    )
    assert result["updates"][-1]["planned"]
    assert not result["updates"][0]["planned"]
    assert result["chain_ends_at"] == "reward"


def test_a_flip_belongs_to_the_update_that_made_it():
    options = "--world maze --algo dyna-q --planning 50 --steps 1100 --seed 1"
    q, flips = dict.fromkeys(("up", "right", "down", "left"), 0), 0
    for update in cli_json(f"why r3c8 {options}")["updates"]:
        before = [action for action in q if q[action] == max(q.values())]
        q[update["action"]] = update["new"]
        if update["flip"]:
            assert before != update["flip"] == [a for a in q if q[a] == max(q.values())]
            flips += 1
    assert flips


def test_in_a_comparison_the_model_panel_says_whose_model_it_is():
    session = session_of("maze", algo="dyna-q")
    assert re.search(r"Model of r2c0  ", press(session, "7", SMALL))
    assert "Model of r2c0 · Dyna-Q" in press(session, "c", SMALL)
    assert "Model of r2c0 · Prioritized" in press(session, "o a 'prioritized enter", SMALL)


@pytest.mark.parametrize(
    ("world", "algo", "keys", "title"),
    [
        ("bias", "double-q", "c", "Q₁ and Q₂ · Double Q"),
        ("walk", "td0", "c 4", "Bias and variance · TD(0)"),
        ("walk", "td-lambda", "c 3", "Two views of TD(λ) · TD(λ)"),
    ],
)
def test_so_do_the_other_panels_of_one_learner(world, algo, keys, title):
    assert title in press(session_of(world, algo=algo), keys)
