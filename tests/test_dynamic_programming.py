"""Policy evaluation, value iteration and policy iteration: worked values, plain loops, and `solve`."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui import api
from tdtui.timeline.script import Setup
from tdtui.worlds import editing
from tdtui.worlds.catalog import built_in, load_world
from tests.helpers import cli, cli_json, learner_of, timeline_of

SWEEPERS = ["policy-evaluation", "value-iteration", "policy-iteration"]
WITH_ACTIONS = [name for name in built_in() if load_world(name).has_actions]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--episodes 1", [-1, -1.25, -1.3125]),
        ("--episodes 2 --summed", [-1.75, -2, -2]),
        ("--episodes 1000", [-14, -20, -22]),
    ],
)
def test_the_random_policy_on_corners(options, expected):
    values = cli_json(f"run --world corners --algo policy-evaluation {options}")["values"]
    assert [values[f"r0c{column}"] for column in (1, 2, 3)] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("sweeps", "expected"), [(2, 0.72), (3, 0.7848)])
def test_summed_value_iteration_on_grid4x3(sweeps, expected):
    result = cli_json(f"run --world grid4x3 --algo value-iteration --summed --episodes {sweeps}")
    assert result["values"]["r0c2"] == pytest.approx(expected, abs=1e-12)
    assert result["lengths"] == [11] * sweeps


@st.composite
def mdps(draw):
    """As {state: {action: [(chance, next state, reward)]}}. Not every state has every action."""
    states = [f"s{number}" for number in range(draw(st.integers(1, 5)))]
    arrivals = st.lists(st.sampled_from([*states, "out"]), min_size=1, max_size=3, unique=True)
    table = {}
    for state in states:
        table[state] = {}
        for action in draw(st.sampled_from(["ab", "a", "bc", "abc"])):
            onward = draw(arrivals)
            chances = {1: [1], 2: [0.25, 0.75], 3: [0.5, 0.125, 0.375]}[len(onward)]
            rewards = [draw(st.integers(-3, 3)) for _ in onward]
            table[state][action] = [*zip(chances, onward, rewards, strict=True)]
    return table


def plain_sweeps(algo, table, order, gamma, summed, sweeps, theta):
    values, policy = dict.fromkeys(order, 0.5) | {"out": 0}, {s: set(table[s]) for s in table}

    def q(state, values):
        return {
            action: sum(p * (r + gamma * values[onward]) for p, onward, r in outcomes)
            for action, outcomes in table[state].items()
        }

    for _ in range(sweeps):
        before = dict(values)
        for state in order:
            row = q(state, before if summed else values)
            mean = sum(row[action] for action in policy[state]) / len(policy[state])
            values[state] = max(row.values()) if algo == "value-iteration" else mean
        if algo == "policy-iteration" and max(abs(values[s] - before[s]) for s in order) < theta:
            for state in order:
                row = q(state, values)
                best = {action for action in row if row[action] > max(row.values()) - 1e-9}
                policy[state] = policy[state] & best or best
    return {state: values[state] for state in order}


@pytest.mark.parametrize("algo", SWEEPERS)
@settings(max_examples=30)
@given(mdps(), st.sampled_from([0, 0.6, 0.9]), st.booleans(), st.integers(1, 25))
def test_each_agrees_with_plain_loops(algo, table, gamma, summed, sweeps):
    rows = [
        f"{state},{action},{onward},{p},{r}"
        for state in table
        for action in table[state]
        for p, onward, r in table[state][action]
    ]
    Path("m.csv").write_text("\n".join(["state,action,next_state,probability,reward", *rows]))
    world = api.load_world("m.csv")
    options = {"algo": algo, "gamma": gamma, "summed": summed, "init": 0.5, "theta": 0.0777}
    found = api.Learner(world, **options).run(episodes=sweeps)["values"]
    assert found == pytest.approx(
        plain_sweeps(algo, table, [*found], gamma, summed, sweeps, 0.0777)
    )


@pytest.mark.parametrize("world", WITH_ACTIONS)
@pytest.mark.parametrize("algo", SWEEPERS[1:])
def test_value_and_policy_iteration_reach_solve(algo, world):
    learner, solved = api.Learner(world, algo=algo), api.solve(world)
    result = learner.run(steps=3_000_000 if algo == "policy-iteration" else 200_000)
    assert result["values"] == pytest.approx(solved["v_star"], abs=1e-8)
    for state, actions in result["policy"].items():
        q = solved["q_star"][state]
        assert [q[action] for action in actions] == pytest.approx([max(q.values())] * len(actions))
    assert result.get("stable", True)


@pytest.mark.parametrize("world", ["walk19", "teleport", "lake --policy optimal --epsilon 0.3"])
def test_policy_evaluation_reaches_solve(world):
    result = cli_json(f"run --world {world} --algo policy-evaluation --episodes 2000")
    assert result["values"] == pytest.approx(cli_json(f"solve --world {world}")["v_pi"], abs=1e-8)


def test_a_tie_keeps_the_old_action():
    # Right and down tie in the first cell. The map's policy goes down there, and astray after that.
    Path("m.toml").write_text('grid = """\nS.\n.G\n"""\npolicy = """\nv<\n>G\n"""\n')
    result = cli_json("run --world m.toml --algo policy-iteration --until stable")
    assert result["policy"] == {"r0c0": ["down"], "r0c1": ["down"], "r1c0": ["right"]}
    assert (result["improvements"], result["stable"], result["met"]) == (1, True, True)


def test_a_cell_that_is_walled_in_does_not_keep_v_from_settling():
    Path("m.txt").write_text("S.G#.\n")
    assert cli_json("run --world m.txt --algo policy-iteration --until stable --steps 5000")["met"]


def test_settled_is_the_first_sweep_whose_largest_change_is_below_theta():
    result = cli_json("run --world teleport --algo value-iteration --theta 0.01 --until settled")
    *earlier, last = result["largest_changes"]
    assert last < 0.01 <= min(earlier)
    assert result["steps"] == 25 * result["episodes"]
    assert (result["settled"], result["returns"]) == (True, [])


@pytest.mark.parametrize("algo", SWEEPERS[:2])
@pytest.mark.parametrize("summed", [False, True])
def test_each_sweep_shrinks_the_largest_change_by_gamma(algo, summed):
    learner = api.Learner("teleport", algo=algo, summed=summed, gamma=0.8)
    changes = learner.run(episodes=30)["largest_changes"]
    assert (changes[1:] <= 0.8 * changes[:-1] + 1e-12).all()


def test_the_other_conditions_that_it_has_a_use_for():
    def step_of(condition):
        return cli_json(
            "run", "--world", "maze", "--algo", "value-iteration", "--until", condition
        )["steps"]

    learner, flipped = learner_of("maze", algo="value-iteration"), 0
    start = learner.world.state_named("r2c0")
    while learner.choices[start].min() > 0:
        flipped = learner.step()[1].step
    assert step_of("flip r2c0") == step_of("optimal") == flipped
    assert step_of("state=r1c0") == 8


def test_after_an_edit_the_sweeps_go_on_to_the_new_values():
    timeline = timeline_of("grid4x3", algo="policy-iteration")
    timeline.seek(1000)
    world = timeline.setup.world
    for state, kind in ((3, "floor"), (5, "floor"), (1, "wall")):
        world = editing.place(world, state, kind)
    assert timeline.runs[0].view().now.stable
    timeline.change(Setup(world, timeline.setup.learners))
    timeline.seek(1025)
    assert not timeline.runs[0].view().now.stable
    timeline.seek(9000)
    expected = [*api.solve(world)["v_star"].values()]
    assert timeline.runs[0].table[np.flatnonzero(world.active), 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("run --steps 9 --alpha 0.1", "samples nothing"),
        ("run --steps 9 --max-steps 5", "samples nothing"),
        ("run --steps 9 --log l.csv", "takes no transitions"),
        ("run --until fall", "is about a transition"),
        ("run --until stable", "policy iteration's improvements"),
        ("run --steps 9 --world walk", "walk has no actions"),
        ("explain A,0,B,1", "no episodes to explain"),
        ("quiz --sheets 2 --out sheets", "no questions on value-iteration"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(command, reason):
    assert reason in cli(f"{command} --algo value-iteration", status=2)


def test_the_api_steps_through_the_states():
    learner = api.Learner("corners", algo="policy-evaluation")
    steps = [learner.step() for _ in range(2)]
    assert [(each.state, each.next_state, each.deltas) for each in steps] == [
        ("r0c1", None, (-1,)), ("r0c2", None, (-1.25,)),
    ]  # fmt: skip


def test_a_sweep_makes_one_run_for_all_and_ranks_only_what_is_alike():
    options = "sweep --world grid4x3 --episodes 20 --algo"
    rows = cli_json(f"{options} value-iteration,policy-iteration --runs 1000000")["rows"]
    assert [(row["stderr"], row["best"]) for row in rows] == [(0, True), (0, False)]
    assert "only some of them head for v*" in cli(f"{options} value-iteration,policy-evaluation")
    assert "a sweep is not an episode" in cli(f"{options} td0,policy-evaluation --runs 2")
