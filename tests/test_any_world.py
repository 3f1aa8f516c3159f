"""Worlds that are given as transitions: CSV, TOML and arrays."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from tdtui.api import InputError, Learner, load_world, mdp, parse_map, solve
from tdtui.learning.algorithms import ALGORITHMS
from tests.helpers import LECTURE, cli, cli_json, press, resume_of, session_of, settle, state_of

HEADER = "state,action,next_state,probability,reward\n"
MACHINE = f"""{HEADER}good,run,good,0.75,4
good,run,worn,0.25,4
worn,run,worn,0.5,2
worn,run,broken,0.5,-10
worn,mend,good,1,-1.5
"""
# At γ 1/2: v(good) = 4 + (3·v(good) + v(worn))/8, and v(worn) = −1.5 + v(good)/2.
BEST = {"good": 61 / 9, "worn": 17 / 9}
FOREST_P = [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3]
FOREST_R = [[0, 0], [0, 1], [4, 2]]
FOREST_BEST = [26.244, 29.484, 33.484]


def rows(text):
    return [line.split(",") for line in text.splitlines()]


@pytest.mark.parametrize(
    ("start", "chances"),
    [('"b"', [0, 1]), ('["a", "b"]', [0.5, 0.5]), ("{ a = 0.9, b = 0.1 }", [0.9, 0.1])],
)
def test_the_start_is_a_state_a_list_or_chances(start, chances):
    Path("w.toml").write_text(
        f'start = {start}\ntransitions = [["a", "b", 1, 1], ["b", "a", 1, 0]]'
    )
    assert load_world("w.toml").start[:2].tolist() == chances


def test_two_states_that_alternate():
    Path("two.csv").write_text("state,next_state,probability,reward\nA,B,1,1\nB,A,1,0\n")
    assert cli_json("solve --world two.csv --gamma 0.5")["v_pi"] == pytest.approx(
        {"A": 4 / 3, "B": 2 / 3}
    )
    learned = cli_json("run --world two.csv --gamma 0.5 --steps 2000")["values"]
    assert learned == pytest.approx({"A": 4 / 3, "B": 2 / 3})
    assert "has no actions" in cli("run --world two.csv --algo sarsa --steps 1", status=2)


@pytest.mark.parametrize(
    "text",
    [
        MACHINE,
        "\n".join(",".join(row[::-1]) for row in rows(MACHINE)),
        "My machine;;\n\n" + MACHINE.replace(",", ";").replace(".", ",") + ";;;;\n",
        MACHINE.replace(HEADER, "s,a,s',T(s,a,s'),R(s,a,s')\n").replace("0.75", "3/4"),
        MACHINE.replace(HEADER, "From, Action, To, Prob, Reward\n").replace("0.25", "25%"),
        "State Action Next State Probability Reward\n" + MACHINE[len(HEADER) :].replace(",", "  "),
        "| $s$ | $a$ | $s'$ | $p(s'|s,a)$ | **r** |\n|---|:-:|---|---|---|\n"
        + "".join(f"| {' | '.join(row)} |\n" for row in rows(MACHINE)[1:]),
        "".join(f"{n or ''},{line},note\n" for n, line in enumerate(MACHINE.splitlines())),
        MACHINE + "# never\nworn,mend,worn,0,-\n",
        MACHINE.replace("broken", "cassé").replace("worn,mend,good", "worn,mend,good (mended)")
        + "casse\u0301,run,cassé,1,0",
        MACHINE + "broken,run,broken,1,0\n",
        f"transitions = {rows(MACHINE)[1:]}",
        "".join(
            "[[transitions]]\n"
            + "".join(map("{} = '{}'\n".format, rows(MACHINE)[0], row, strict=True))
            for row in rows(MACHINE)[1:]
        ),
    ],
    ids=range(13),
)
def test_a_table_as_people_write_it(text):
    solved = solve(parse_map(text), gamma=0.5)
    assert solved["v_star"] == pytest.approx(BEST)
    assert [list(row) for row in solved["q_star"].values()] == [["run"], ["run", "mend"]]


def test_a_tuple_may_name_a_state():
    world = parse_map('s,s\',p,r\n(0, 0),(0,1),1,2\n"(0, 1)",out,1,3')
    assert solve(world)["v_pi"] == {"(0,0)": 5, "(0,1)": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            MACHINE.replace("0.5,2", "0.4,2"),
            r"line 4: the probabilities of 'worn' with 'run' sum to 0.9, not 1: 0.4 \+ 0.5",
        ),
        (HEADER + "a,x,b,.333,0\n" * 3, "sum to 0.999, .* 1/3 is allowed"),
        ('transitions = [["a", "b", 1, 0], ["b", "c", 0.5, 0]]', "row 2 of the transitions: .*'b'"),
        (MACHINE.replace("0.75", "-0.75"), "line 2: the probability must be a number from 0 to 1"),
        (MACHINE.replace("-10", ""), "line 5: the reward must be"),
        (MACHINE.replace("worn,mend", "worn,"), "line 6: the action's name"),
        (MACHINE.replace("mend,good", "mend,Good"), "line 6: 'Good' is 'good' elsewhere"),
        (
            MACHINE.replace(",reward", ",points"),
            "line 1: there is no column named reward; rename 'points'",
        ),
        (MACHINE + "worn,mend\n", "line 7, column 3: the header has 5 fields"),
        ("s,a,r,sp,done\n0,1,0,1,False", "give it to tdtui explain"),
        (HEADER, "no transitions"),
        (MACHINE.replace("action", "acton"), "no column named action; rename 'acton'"),
        (",A,B\nA,0.5,0.5\nB,0,1", "needs a row for each"),
        ('gamma = 0.9\ntransitions = [["a", "b", 1, 0]]', "under a line .defaults."),
        ('continuing = "false"\ntransitions = [["a", "b", 1, 0]]', "true or false"),
        ('actions = ["x"]\ntransitions = [["a", "b", 1, 0]]', "it has no action"),
        ('start = "c"\ntransitions = [["a", "b", 1, 0]]', "'c' is no state; choose from a, b"),
        ('start = "b"\ntransitions = [["a", "b", 1, 0]]', "'b' is terminal"),
        (HEADER + "".join(f"s,a{n},t,1,0\n" for n in range(65)), "line 66: .* limit of 64"),
    ],
    ids=range(19),
)
def test_errors_name_the_row(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text)


def test_too_many_rows_are_refused_unread():
    with pytest.raises(InputError, match="limit of 250,000"):
        parse_map(HEADER + "not,even,a,row\n" * 250_100)


@pytest.mark.parametrize(
    ("P", "R"),
    [
        (FOREST_P, FOREST_R),
        (np.array(FOREST_P, "f4"), np.array(FOREST_R).T[:, :, None].repeat(3, axis=2)),
        (np.swapaxes(FOREST_P, 0, 1), FOREST_R),
        ([csr_array(np.array(each, float)) for each in FOREST_P], FOREST_R),
    ],
)
def test_the_toolboxs_forest(P, R):
    assert [*solve(mdp(P, R), gamma=0.9)["v_star"].values()] == pytest.approx(FOREST_BEST)


def test_arrays_in_a_file():
    np.savez("bare.npz", FOREST_P, FOREST_R)
    assert [*cli_json("solve --world bare.npz --gamma .9")["v_star"].values()] == pytest.approx(
        FOREST_BEST
    )
    names = {"states": ["young", "grown", "old"], "actions": ["wait", "cut"]}
    np.savez_compressed("named.npz", P=FOREST_P, R=FOREST_R, gamma=0.9, start=2, **names)
    assert cli_json("solve --world named.npz")["q_star"]["old"]["wait"] == pytest.approx(33.484)
    assert Learner("named.npz").step().state == "old"


@pytest.mark.parametrize(
    ("P", "R", "message"),
    [
        ([[[1, 0], [0.5, 0.4]]], [0, 0], r"row P\[0, 1\] sums to 0.9"),
        ([[1.5, -0.5], [0, 1]], [0, 0], r"row P\[0\] has a number that is no probability"),
        ([[0, 1], [1, 0]], [0, np.nan], r"row P\[1\] has a reward"),
        (FOREST_P, np.transpose(FOREST_R), r"R has shape \(2, 3\)"),
        ([1, 0], [0, 0], "P has shape"),
        ([[1, 0], [1]], [0, 0], "rows of equal length"),
    ],
)
def test_errors_in_arrays(P, R, message):
    with pytest.raises(InputError, match=message):
        mdp(P, R)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_nothing_is_unpickled_and_no_claimed_size_is_believed():
    np.savez("trap.npz", P=np.array([Trap()]), R=[0])
    assert "pickled" in cli("solve --world trap.npz", status=2)
    assert not Path("ran").exists()
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5)}
    np.lib.format.write_array_header_1_0(header, claim)
    with zipfile.ZipFile("vast.npz", "w") as archive:
        archive.writestr("P.npy", header.getvalue())
    assert "limit of 200 MB" in cli("solve --world vast.npz", status=2)


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 3))
def test_any_arrays_are_solved_as_value_iteration_solves_them(seed, states, actions):
    rng = np.random.default_rng(seed)
    P = rng.dirichlet(np.ones(states), (actions, states))
    allowed = rng.random((actions, states)) < 0.7
    allowed[0, 0] = True
    P[~allowed], R, v = 0, rng.normal(size=P.shape), np.zeros(states)
    for _ in range(200):
        q = np.where(allowed, (P * (R + 0.8 * v)).sum(axis=2), -np.inf)
        v = np.where(allowed.any(axis=0), q.max(axis=0), 0)
    world = mdp(P, R)
    expected = {str(s): v[s] for s in range(states) if allowed[:, s].any()}
    assert solve(world, gamma=0.8)["v_star"] == pytest.approx(expected)
    learner = Learner(world, epsilon=1, seed=seed)
    for step in (learner.step() for _ in range(30)):
        assert allowed[int(step.action), int(step.state)]
        assert step.reward == R[int(step.action), int(step.state), int(step.next_state)]


def test_corners():
    v = solve("corners")["v_pi"]
    assert [v[f"r0c{column}"] for column in (1, 2, 3)] == pytest.approx([-14, -20, -22])
    assert sorted(load_world("corners").start) == [0] * 3 + [1 / 14] * 14


def test_with_no_start_any_floor_cell_is_one():
    assert parse_map("G..\n.#G").start.tolist() == [0, 1 / 3, 1 / 3, 1 / 3, 0, 0, 0]


def test_bias_fools_q_learning():
    q = solve("bias")["q_star"]
    assert q["A"] == pytest.approx({"left": -0.1, "right": 0})
    assert [*q["B"].values()] == pytest.approx([-0.1] * 10)
    lengths = [Learner("bias", seed=seed).run(episodes=300)["lengths"] for seed in range(300)]
    goes_left = (np.array(lengths) == 2).mean(axis=0)
    # Three standard errors of 300 runs.
    assert goes_left[[20, 49, 299]] == pytest.approx([0.95, 0.81, 0.12], abs=0.07)


def test_a_large_tangled_world_is_solved_without_filling_a_matrix(monkeypatch):
    rng, size = np.random.default_rng(0), 1500
    P, R = np.zeros((size, size)), rng.random(size)
    np.add.at(P, (np.arange(size).repeat(4), rng.integers(size, size=4 * size)), 0.25)
    monkeypatch.setattr("scipy.sparse.linalg.splu", None)
    found = [*solve(mdp(P, R), gamma=0.999)["v_pi"].values()]
    assert found == pytest.approx(np.linalg.solve(np.eye(size) - 0.999 * P, R), rel=1e-10)


def test_a_tangled_world_that_almost_never_ends():
    rng, size = np.random.default_rng(0), 300
    P = np.zeros((size + 1, size + 1))
    P[:-1, :-1], P[:-1, -1] = rng.dirichlet(np.ones(size), size) * (1 - 1e-13), 1e-13
    assert [*solve(mdp(P, np.ones(size + 1)))["v_pi"].values()] == pytest.approx([1e13] * size)


@pytest.mark.parametrize("algo", LECTURE)
def test_every_algorithm_learns_a_table_and_its_log_explains_it(algo):
    # With no chance in it and γ 0, each value must come to exactly its reward.
    Path("m.csv").write_text(f"{HEADER}-a,go,=b,1,3\n=b,back,-a,1,-2\n=b,quit,out,1,-2")
    ran = cli_json(
        f"run --world m.csv --algo {algo} --gamma 0 --alpha 1 --steps 200 --seed 1 --log l.csv"
    )
    expected = {
        "values": {"-a": 3, "=b": -2},
        "q": {"-a": {"go": 3}, "=b": {"back": -2, "quit": -2}},
    }
    key = "q" if ALGORITHMS[algo].control else "values"
    assert ran[key] == expected[key] == cli_json("explain l.csv --world m.csv --final")[key]
    assert ",=b" not in Path("l.csv").read_text()


def test_a_reward_process_is_driven_supposed_and_resumed_without_its_file():
    Path("p.csv").write_text("s,s',p,r\nA,B,.5,1\nA,C,.5,2\nB,A,1,0\nC,A,.5,0\nC,out,.5,9")
    session = session_of("p.csv", journal="run.jsonl", alpha=1)
    assert "1 to B, 2 to C" in press(session, "d")
    assert "From C: 1 to A, 2 to out" in press(session, "2")
    press(session, "2 d W enter 'move=outcome␣1,␣to␣A enter")
    values = [run.table[:3, 0].tolist() for run in session.stepper.timeline.runs]
    assert values == [[2, 0, 9], [2, 0, 2]]
    before = state_of(session.stepper.timeline)
    session.close()
    Path("p.csv").unlink()
    again = resume_of("run.jsonl")
    settle(again)
    assert state_of(again.stepper.timeline) == before


def test_every_action_can_be_driven():
    session = session_of("bias")
    assert "driven b10" in press(session, "d left 0")
    assert "driven b7" in press(session, "1 enter 'b7 enter")


def test_numbered_actions_are_told_apart_from_rewards_on_the_screen():
    assert "a1 +2" in press(session_of(mdp(FOREST_P, FOREST_R), gamma=0.9), "")
