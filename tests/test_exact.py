from fractions import Fraction

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.api import Learner, load_world, parse_map, solve
from tdtui.exact import linear
from tdtui.exact.evaluation import action_values, evaluate
from tdtui.exact.optimal import optimal_values
from tdtui.exact.reference import Valuation
from tdtui.learning.reference import error_of, reference, solutions
from tests.helpers import cli_json, setup_of


@pytest.mark.parametrize(
    ("options", "field", "state", "expected", "within"),
    [
        ("cliff", "q_star", "r3c0", {"up": -13, "right": -113, "down": -14, "left": -14}, 1e-9),
        ("cliff", "v_epsilon_greedy", "r3c0", -20.708, 5e-4),
        ("cliff", "v_pi", "r3c0", -65_375.13, 5e-3),
        ("cliff --policy optimal --epsilon .1", "v_pi", "r3c0", -50.80, 5e-3),
        ("windy", "v_pi", "r3c0", -6_146.307, 5e-4),
        ("windy", "v_star", "r3c0", -15, 1e-9),
        ("windy-king", "v_star", "r3c0", -7, 1e-9),
        ("lake", "v_star", "r0c0", 0.542026, 5e-7),
        ("lake --gamma 1", "v_star", "r0c0", 14 / 17, 1e-9),
        ("grid4x3", "v_star", "r2c0", 0.490684, 5e-7),
        ("maze", "v_star", "r2c0", 0.95**13, 1e-12),
        ("walk", "v_pi", "B", 1 / 3, 1e-12),
        ("walk19", "v_pi", "A", -0.9, 1e-12),
    ],
)
def test_known_values(options, field, state, expected, within):
    assert cli_json(f"solve --world {options}")[field][state] == pytest.approx(expected, abs=within)


def test_teleport_top_row():
    solved = solve("teleport")
    assert list(solved["v_pi"].values())[:5] == pytest.approx(
        [3.309, 8.789, 4.428, 5.322, 1.492], abs=5e-4
    )
    assert list(solved["v_star"].values())[:5] == pytest.approx(
        [21.977, 24.419, 21.977, 19.419, 17.477], abs=5e-4
    )


def test_the_best_exploring_policy_takes_the_middle_row():
    q = solve("cliff")["q_epsilon_greedy"]
    best = {state: max(row, key=row.get) for state, row in q.items()}
    assert [best[s] for s in ("r3c0", "r2c0", "r1c0", "r1c5")] == ["up", "up", "right", "right"]


@pytest.mark.parametrize(("name", "expected"), [("walk", 0.235702), ("walk19", 0.547723)])
def test_error_before_learning(name, expected):
    setup = setup_of(name)
    truth = reference(setup.world, setup.learners[0]).v
    assert error_of(0 * truth + setup.learners[0].init, setup.world, truth) == pytest.approx(
        expected, abs=5e-7
    )


def test_a_chain_has_no_optimal_values():
    solved = cli_json("solve --world walk")
    assert (solved["v_star"], solved["q_star"], list(solved["v_pi"])) == (None, None, list("ABCDE"))


def test_a_large_map_is_solved_without_a_dense_matrix(monkeypatch):
    monkeypatch.setattr(np.linalg, "solve", None)
    world = parse_map("S" + "." * 99 + "\n" + ("." * 100 + "\n") * 98 + "." * 99 + "G")
    solved = solve(world, epsilon=0)
    assert solved["v_pi"]["r0c0"] == pytest.approx(-118_816.6, abs=0.05)
    assert solved["v_star"]["r0c0"] == pytest.approx(-198)


def test_endless_rewards_have_no_finite_value():
    solved = cli_json("solve --world teleport --gamma 1")
    assert {*solved["v_pi"].values(), *solved["v_star"].values()} == {None}


def test_only_the_walled_off_part_has_no_finite_value():
    values = solve(parse_map("S.G#."))["v_star"]
    assert (values["r0c0"], values["r0c1"]) == (-2, -1)
    assert np.isnan(values["r0c4"])


def test_staying_for_ever_beats_a_bad_exit():
    solved = solve(parse_map("S _ -1"), gamma=1)
    assert (solved["v_star"]["r0c0"], solved["v_pi"]["r0c0"]) == (0, pytest.approx(-1))


def test_a_loop_that_gains_has_no_best_value():
    solved = solve(parse_map('grid = "Sm.G"\nsymbols.m.reward = 5'))
    assert np.isnan(solved["v_star"]["r0c0"])
    assert np.isfinite(solved["v_pi"]["r0c0"])


@given(
    st.text("..._#CG", min_size=11, max_size=11),
    st.sampled_from([0, 0.3]),
    st.sampled_from([0, 0.2]),
)
def test_policy_iteration_agrees_with_value_iteration(cells, slip, epsilon):
    cells = "S" + cells.replace("_", "m")
    world = parse_map(
        f'grid = "{cells[:4]}\\n{cells[4:8]}\\n{cells[8:]}"\nslip = {slip}\nsymbols.m.reward = 2'
    )
    values = np.zeros(len(world.states))
    for _ in range(130):
        q = action_values(world, values, 0.8)
        values = (1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1)
    assert optimal_values(world, 0.8, epsilon) == pytest.approx(values, abs=1e-8)


def finite(named):
    return [value for value in named.values() if np.isfinite(value)]


def room(size, more=""):
    rows = ["S" + "." * (size - 1), *["." * size] * (size - 2), "." * (size - 1) + "G"]
    return parse_map(
        f'grid = """\n{chr(10).join(rows)}"""\nstep_reward = 0\nsymbols.G.reward = 1\n{more}'
    )


@pytest.mark.parametrize("epsilon", [0.001, 0.1, 0.3])
@pytest.mark.parametrize(
    "world", [load_world("maze"), room(15), room(40)], ids=["maze", "15", "40"]
)
def test_where_only_the_goal_pays_every_undiscounted_value_is_1(world, epsilon):
    solved = solve(world, gamma=1, epsilon=epsilon, policy="optimal")
    for name in ("v_star", "v_epsilon_greedy", "v_pi"):
        assert list(solved[name].values()) == pytest.approx([1] * world.active.sum(), abs=1e-10)
        assert max(solved[name].values()) <= 1


@pytest.mark.parametrize("size", [15, 30])
def test_a_policy_that_almost_never_ends_is_still_worth_the_goal(size):
    away = "\\n".join(["^" * size] * (size - 1) + ["^" * (size - 1) + "G"])
    world = room(size, f'slip = 0.02\npolicy = "{away.replace("^", "<", size)}"')
    policy = Valuation(world, 1, "map", 0.05).probabilities()
    assert evaluate(world, policy, 1)[world.active] == pytest.approx(1, abs=1e-12)


def test_a_chain_that_almost_never_ends_by_exact_fractions():
    """From state k the next is k + 1 with chance 1/100, or else k − 1; the last one stops."""
    size, up = 12, Fraction(1, 100)
    states = np.arange(size)
    tails, heads = np.r_[states, states[:-1]], np.r_[np.maximum(states - 1, 0), states[1:]]
    chances = np.r_[[0.99] * size, [0.01] * (size - 1)]
    climbs = [1 / up]
    for _ in range(size - 1):
        climbs.append((1 + (1 - up) * climbs[-1]) / up)
    steps = linear.expected_total(tails, heads, chances, np.ones(size), 0.01 * (states == size - 1))
    assert steps == pytest.approx([float(sum(climbs[k:])) for k in states], rel=1e-12)


def test_a_loop_that_gains_is_the_best_action_and_not_the_worst():
    world = parse_map('grid = "Sa.G"\nstep_reward = 0\nsymbols.a.reward = 1')
    solved = solve(world, policy="optimal", epsilon=0)
    assert finite(solved["v_pi"]) == finite(solved["v_star"]) == []


def test_a_gain_that_can_never_be_left_counts_too():
    symbols = 'symbols.T = { kind = "teleport", to = "r0c4" }\nsymbols.a.reward = 5'
    assert finite(solve(parse_map(f'grid = "GST#.a"\n{symbols}'))["v_star"]) == []


def test_a_slight_gain_beside_huge_values_is_not_taken_for_rounding():
    """Going up in the top row never ends and slips into `a`. Nearly as good policies earn 5·10⁹."""
    rewards = "symbols.G.reward = 1\nsymbols.a.reward = 1\nstep_reward = 0\nslip = 0.02"
    world = parse_map(f'grid = "Sa.\\na.G\\n...\\n..G\\nG.G"\n{rewards}')
    assert np.isposinf(optimal_values(world, 1)[0])


def test_a_solution_that_misses_its_equation_is_not_shown(monkeypatch):
    monkeypatch.setattr("tdtui.exact.evaluation.expected_total", lambda *system: 0.123)
    assert finite(solve(parse_map("S..G"), gamma=0.5)["v_pi"]) == []


@st.composite
def random_maps(draw):
    rows, columns = draw(st.integers(1, 9)), draw(st.integers(2, 9))
    symbols = draw(st.sampled_from([".", "....#", ".......#GH", "........#CGHaT", ".....aG"]))
    cells = draw(
        st.lists(st.sampled_from(symbols), min_size=rows * columns, max_size=rows * columns)
    )
    cells[0], cells[-1] = "S", "G"
    grid = "\\n".join("".join(cells[at : at + columns]) for at in range(0, len(cells), columns))
    return f"""
        grid = "{grid}"
        step_reward = {draw(st.sampled_from([0, 0, 0, -1, 0.1]))}
        slip = {draw(st.sampled_from([0, 0, 0.02, 0.4]))}
        wind = {draw(st.lists(st.sampled_from([0, 0, 0, 0, 1]), min_size=columns, max_size=columns))}
        symbols.G.reward = {draw(st.sampled_from([1, -1]))}
        symbols.H = {{ kind = "hole", reward = {draw(st.sampled_from([0, -2]))} }}
        symbols.a.reward = {draw(st.sampled_from([1, -1]))}
        symbols.T = {{ kind = "teleport", to = "r0c0" }}
    """


@settings(max_examples=200)
@given(random_maps(), st.sampled_from([0, 0.01, 0.3]))
def test_undiscounted_values_meet_their_equations_and_bounds(text, epsilon):
    world = parse_map(text)
    solved = solutions(world, {"gamma": 1, "epsilon": epsilon, "policy": "optimal"})
    random = solutions(world, {"gamma": 1}).policy
    table, best = world.outcomes, solved.optimal.v
    on_the_way = table.reward[world.possible & ~table.terminated]
    last = table.reward[world.possible & table.terminated]
    for truth in (solved.optimal, solved.exploring, solved.policy, random):
        v, valuation = truth.v, truth.valuation
        known = np.isfinite(v)
        slack = 1e-9 * max(np.abs(v[known]).max(), 1)
        onward = np.where(table.probability > 0, v[world.onward], 0)
        q = (table.probability * (table.reward + onward)).sum(axis=2)
        if valuation.policy == "best":
            backed_up = np.fmax.reduce(q, axis=1)
            if valuation.epsilon:
                backed_up = (1 - epsilon) * backed_up + epsilon * q.mean(axis=1)
        else:
            policy = valuation.probabilities()
            backed_up = np.where(policy > 0, policy * q, 0).sum(axis=1)
        assert backed_up[known] == pytest.approx(v[known], abs=slack)
        assert not (v > best + slack).any()
        assert (on_the_way > 0).any() or not (v > last.max()).any()
        assert (on_the_way < 0).any() or not (v < last.min()).any()
        # "Not finite" is no way out: where rewards come only at the end, every value is finite.
        assert on_the_way.any() or known.all()
    assert not (random.v > solved.exploring.v + 1e-9 * np.fmax(np.abs(random.v), 1)).any()


def transitions(world, state, action):
    at = state, world.actions.index(action)
    table, found = world.outcomes, {}
    for chance, *outcome in zip(
        table.probability[at],
        table.next_state[at],
        table.reward[at],
        table.terminated[at],
        strict=True,
    ):
        if chance:
            found[tuple(outcome)] = found.get(tuple(outcome), 0) + chance
    return found


@pytest.mark.parametrize(
    ("name", "env", "actions"),
    [
        ("cliff", "CliffWalking-v1", "up right down left"),
        ("lake", "FrozenLake-v1", "left down right up"),
        ("lake8", "FrozenLake8x8-v1", "left down right up"),
        ("gym:CliffWalking-v1", "CliffWalking-v1", "up right down left"),
        ("gym:FrozenLake-v1", "FrozenLake-v1", "left down right up"),
        ("gym:Taxi", "Taxi", "south north east west pickup dropoff"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_tables_equal_gymnasiums(name, env, actions):
    world, theirs = load_world(name), gymnasium.make(env).unwrapped
    assert world.start[:-1] == pytest.approx(theirs.initial_state_distrib)
    for state in np.flatnonzero(world.active):
        for number, action in enumerate(actions.split()):
            expected = {}
            for chance, *outcome in theirs.P[state][number]:
                expected[tuple(outcome)] = expected.get(tuple(outcome), 0) + chance
            assert transitions(world, state, action) == pytest.approx(expected)


def test_taxi_pays_for_a_drop_off_once():
    assert max(solve("gym:Taxi")["v_star"].values()) == 20


def test_the_wind():
    world = load_world("windy")
    assert transitions(world, world.states.index("r3c8"), "left") == {
        (world.states.index("r2c7"), -1, False): 1
    }
    assert transitions(world, world.states.index("r6c3"), "down") == {
        (world.states.index("r6c3"), -1, False): 1
    }
    assert world.active.sum() - len(world.scored) == 7


def test_gusts_blow_only_where_there_is_wind():
    world = load_world("windy-stochastic")
    assert sorted(to for to, *_ in transitions(world, 46, "right")) == [17, 27, 37]
    assert list(transitions(world, 40, "right")) == [(41, -1, False)]


@pytest.mark.parametrize(
    ("world", "state", "policy"),
    [("grid4x3", "r2c0", "optimal"), ("teleport", "r0c1", "random"), ("walk", "D", "random")],
)
def test_sampled_learning_arrives_at_the_exact_values(world, state, policy):
    result = Learner(world, algo="td0", alpha="1/n^0.7", seed=3, policy=policy).run(steps=40_000)
    assert result["values"][state] == pytest.approx(
        solve(world, policy=policy)["v_pi"][state], rel=0.05
    )
