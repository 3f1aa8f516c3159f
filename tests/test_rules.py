"""Worked values, and the identities between the rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.exact.policies import greedy, probabilities
from tdtui.explain.problem import pose
from tdtui.explain.working import Working
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.credit.recurrence import chain_sums, window_sums
from tdtui.learning.driver import Driver
from tdtui.learning.lanes import Lanes
from tdtui.learning.policies import choose
from tdtui.learning.schedules import Schedule
from tdtui.learning.settings import Settings
from tdtui.timeline.run import Run
from tests import plain
from tests.helpers import cli_json, setup_of

EPISODE = "C,0,B,0,C,0,D,0,E,1"
seeds = st.integers(0, 2**32)
shares = st.sampled_from([0, 0.3, 0.9, 1])
alphas = st.sampled_from(["0.05", "0.3", "1/n", "1/n^0.7"])


def explained(text, options):
    return cli_json("explain", text, *options.split())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("td0", [0.5, 0.5, 0.5, 0.5, 0.55]),
        ("n-step --n 2", [0.5, 0.5, 0.5, 0.55, 0.55]),
        ("n-step --n 8", [0.5, 0.55, 0.595, 0.55, 0.55]),
        ("mc", [0.5, 0.55, 0.595, 0.55, 0.55]),
        ("mc --visits first", [0.5, 0.55, 0.55, 0.55, 0.55]),
        ("mc --summed", [0.5, 0.55, 0.6, 0.55, 0.55]),
        ("mc --alpha 1/n", [0.5, 1, 1, 1, 1]),
        ("lambda-return --lambda .5", [0.5, 0.50625, 0.5153125, 0.525, 0.55]),
        ("td-lambda --lambda .5", [0.5, 0.50625, 0.515625, 0.525, 0.55]),
        ("td-lambda --lambda .5 --trace replacing", [0.5, 0.50625, 0.5125, 0.525, 0.55]),
    ],
)
def test_the_worked_episode(options, expected):
    values = explained(EPISODE, f"--world walk --algo {options}")["values"]
    assert values == pytest.approx(dict(zip("ABCDE", expected, strict=True)), abs=1e-12)


def test_traces_are_cleared_between_episodes():
    values = explained(f"{EPISODE}\nC,0,B,0,A,0", "--world walk --algo td-lambda --lambda .5")[
        "values"
    ]
    assert list(values.values()) == pytest.approx([0.45, 0.480625, 0.501875, 0.525, 0.55])


def test_an_unfinished_episode_bootstraps():
    values = explained("x,2,y,-1,x,2,z", "--alpha .5 --gamma .9 --init 1")["values"]
    assert values == pytest.approx({"x": 2.425, "y": 0.8775, "z": 1})


# Q(t,·) starts as (2, 4), and the agent takes the worse action there; α 0.5, γ 1.
@pytest.mark.parametrize(
    ("options", "first", "second"),
    [
        ("sarsa", 1.5, 4),
        ("q-learning", 2.5, 4),
        ("expected-sarsa --epsilon .2", 2.4, 4),
        ("n-step-sarsa --n 2", 3.5, 4),
        ("sarsa-lambda --lambda .5", 2.5, 4),
        ("q-lambda --lambda .5", 2.5, 4),
        ("mc-control", 3.5, 4),
    ],
)
def test_control_by_literal_numbers(options, first, second):
    q = explained("s,a,1,t,a,6", f"--actions a,b --alpha .5 --init t:a=2,t:b=4 --algo {options}")[
        "q"
    ]
    assert q == {"s": {"a": pytest.approx(first), "b": 0}, "t": {"a": second, "b": 4}}


def test_watkins_keeps_the_trace_after_a_greedy_action():
    q = explained(
        "s,a,1,t,b,6", "--actions a,b --alpha .5 --init t:a=2,t:b=4 --algo q-lambda --lambda .5"
    )["q"]
    assert q["s"]["a"] == 2.5 + 0.5 * 2 * 0.5


@pytest.mark.parametrize(("visits", "expected"), [("every", 1.25), ("first", 1.5)])
def test_mc_control_visits(visits, expected):
    q = explained("s,a,2,s,a,1", f"--actions a --alpha .5 --algo mc-control --visits {visits}")["q"]
    assert q["s"]["a"] == expected


@st.composite
def episodes(draw):
    steps = draw(
        st.lists(
            st.tuples(st.sampled_from("wxyz"), st.sampled_from("ab"), st.integers(-3, 3)),
            min_size=2,
            max_size=20,
        )
    )
    ahead = [(s, a) for s, a, _ in steps[1:]]
    ahead[-1] = ahead[-1] if draw(st.booleans()) else (None, None)
    return [(*step, *after) for step, after in zip(steps, ahead, strict=False)]


@pytest.mark.parametrize("algo", ALGORITHMS)
@given(
    given_episodes=st.lists(episodes(), min_size=1, max_size=4),
    options=st.fixed_dictionaries(
        {
            "alpha": alphas, "gamma": shares, "lambda": shares, "n": st.integers(1, 9),
            "epsilon": st.sampled_from(["0.2", "1/n"]), "summed": st.booleans(), "init": st.sampled_from([0, 1.5]),
            "visits": st.sampled_from(["every", "first"]), "trace": st.sampled_from(["accumulating", "replacing"]),
        }
    ),
)  # fmt: skip
def test_every_algorithm_agrees_with_plain_loops(algo, given_episodes, options):
    lines = [
        [item for step in steps for item in step[:3]] + [i for i in steps[-1][3:] if i]
        for steps in given_episodes
    ]
    text = "\n".join(",".join(map(str, line)) for line in lines)
    options = {key: value for key, value in options.items() if Settings(algo).applies(key)}
    problem = pose(text, {"algo": algo, **options}, actions="ab")
    working = Working(problem)
    working.finish()
    expected = plain.learn(problem.settings, given_episodes, "ab")
    for state, row in zip(problem.episodes.states[:-1], working.table, strict=False):
        keys = [(state, action) for action in ("ab" if ALGORITHMS[algo].control else [None])]
        assert row == pytest.approx([expected[key] for key in keys], rel=1e-9, abs=1e-9)


def table_after(world, steps=150, **options):
    setup = setup_of(world, **options)
    run = Run(setup.world, setup.learners[0])
    run.advance(steps)
    return run.table


@pytest.mark.parametrize(
    ("world", "one", "other"),
    [
        ("walk", {"algo": "n-step", "n": 1}, {"algo": "td0"}),
        ("teleport", {"algo": "td-lambda", "lam": 0}, {"algo": "td0"}),
        ("walk", {"algo": "lambda-return", "lam": 1}, {"algo": "mc"}),
        ("walk", {"algo": "n-step", "n": 500}, {"algo": "mc"}),
        ("lake", {"algo": "n-step-sarsa", "n": 1}, {"algo": "sarsa"}),
        ("windy", {"algo": "sarsa-lambda", "lam": 0}, {"algo": "sarsa"}),
        ("cliff", {"algo": "expected-sarsa", "epsilon": 0}, {"algo": "q-learning", "epsilon": 0}),
    ],
)
@given(seed=seeds, gamma=shares, alpha=alphas)
def test_special_cases_are_the_simpler_rule(world, one, other, seed, gamma, alpha):
    common = {"seed": seed, "gamma": gamma, "alpha": alpha}
    assert table_after(world, **one, **common) == pytest.approx(
        table_after(world, **other, **common), abs=1e-12
    )


@given(
    seed=seeds,
    gamma=shares,
    lam=shares,
    cut=st.sampled_from([None, 7]),
    world=st.sampled_from(["walk", "lake"]),
)
def test_summed_forward_and_backward_views_agree(seed, gamma, lam, cut, world):
    common = {
        "seed": seed,
        "gamma": gamma,
        "lam": lam,
        "summed": True,
        "max_steps": cut,
        "init": 0.5,
    }
    forward, backward = (
        table_after(world, algo=algo, **common) for algo in ("lambda-return", "td-lambda")
    )
    assert forward == pytest.approx(backward, abs=1e-10)


@pytest.mark.parametrize("algo", ALGORITHMS)
@pytest.mark.parametrize("seed", range(2))
def test_a_lane_equals_the_same_run_alone(algo, seed):
    setup = setup_of("grid4x3", algo=algo, seed=seed, max_steps=25, summed=bool(seed))
    variations = [
        {"gamma": 1, "n": 2},
        {"alpha": "1/n", "lambda": 0.3, "epsilon": "1/n"},
        {"n": 7, "epsilon": 0.5},
    ]
    each = [setup.learners[0].changed(change) for change in variations]
    batch = Driver(setup.world, Lanes(each, runs=[0, 5, 5]))
    batch.advance(400)
    for lane, (settings, run) in enumerate(zip(each, [0, 5, 5], strict=True)):
        alone = Driver(setup.world, Lanes([settings], [run]))
        alone.advance(400)
        assert alone.episodes[0] == batch.episodes[lane]
        assert alone.learner.table.values[..., 0] == pytest.approx(
            batch.learner.table.values[..., lane], abs=1e-12
        )


@pytest.mark.parametrize("algo", [name for name, a in ALGORITHMS.items() if not a.control])
def test_tables_that_share_a_lane_equal_runs_alone(algo):
    setup, schedules = setup_of("walk", algo=algo), [Schedule(0.2), Schedule(1, 0.7)]
    shared = Driver(setup.world, Lanes(setup.learners * 2, [0, 1], schedules))
    shared.advance(150)
    for table, alpha in zip(shared.learner.table.values, schedules, strict=True):
        assert (
            pytest.approx(table_after("walk", algo=algo, alpha=alpha), abs=1e-12)
            == table[:, :, 0].T
        )


def test_greedy_ties_split_equally_and_exploring_may_be_greedy():
    allowed = np.ones((1, 4), dtype=bool)
    assert probabilities(greedy(np.array([[1.0, 0, 1, 0]]), allowed), allowed, 0).tolist() == [
        [0.5, 0, 0.5, 0]
    ]
    assert probabilities(greedy(np.array([[1.0, 0, 0, 0]]), allowed), allowed, 0.1)[
        0
    ] == pytest.approx([0.925, 0.025, 0.025, 0.025])


@pytest.mark.parametrize(
    ("q", "epsilon", "expected"),
    [
        ([1, 0, 1, 0], 0, [0.5, 0, 0.5, 0]),
        ([1, 0, 0, 0], 0.1, [0.925, 0.025, 0.025, 0.025]),
        ([0, -np.inf, 1, -np.inf], 1, [0.5, 0, 0.5, 0]),
    ],
)
def test_sampled_actions_have_those_chances(q, epsilon, expected):
    setup, count = setup_of(), 40_000
    explore, priority = (
        Driver(setup.world, Lanes(setup.learners)).streams.draw([0], 0, count).choice
    )
    actions = choose(
        np.repeat(np.array(q, float)[:, None], count, 1),
        explore[:, 0] < epsilon,
        priority[:, :, 0].T,
    )
    assert np.bincount(actions, minlength=4) / count == pytest.approx(expected, abs=0.008)


@given(
    st.lists(st.tuples(st.integers(-9, 9), st.sampled_from([0, 0.5, 1])), min_size=1, max_size=40),
    st.integers(1, 50),
)
def test_doubling_sums_equal_plain_sums(pairs, n):
    reward, discount = np.array(pairs, float).T
    discount[-1] = 0

    def plain_sum(t, terms):
        return (
            0
            if not terms or t == len(reward)
            else reward[t] + discount[t] * plain_sum(t + 1, terms - 1)
        )

    assert window_sums(reward, discount, n) == pytest.approx(
        [plain_sum(t, n) for t in range(len(reward))]
    )
    assert chain_sums(reward.copy(), discount.copy(), len(reward)) == pytest.approx(
        [plain_sum(t, 99) for t in range(len(reward))]
    )
