"""Worked values, and the identities between the rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.exact.policies import greedy, probabilities
from tdtui.explain.problem import Told, pose
from tdtui.explain.working import Working
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.policy import epsilon_greedy
from tdtui.learning.settings import Settings
from tdtui.learning.streams import EXPLORING, TICKETS, Stream, uniform
from tests import plain
from tests.helpers import LECTURE, cli, cli_json, learner_of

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


@pytest.mark.parametrize("algo", LECTURE)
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
    problem = pose(text, {"algo": algo, **options}, told=Told("ab"))
    working = Working(problem)
    working.finish()
    expected = plain.learn(problem.settings, given_episodes, "ab")
    for state, row in zip(problem.episodes.states[:-1], working.table, strict=False):
        keys = [(state, action) for action in ("ab" if ALGORITHMS[algo].control else [None])]
        assert row == pytest.approx([expected[key] for key in keys], rel=1e-9, abs=1e-9)


def table_after(world, steps=150, **options):
    learner = learner_of(world, **options)
    learner.advance(steps)
    return learner.table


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


@pytest.mark.parametrize(
    "command",
    [
        f"explain {EPISODE} --algo mc",
        f"explain {EPISODE} --algo n-step --n 8",
        "run --world lake --algo mc-control --episodes 1",
        "sweep --world walk --algo lambda-return --lambda 0,1",
    ],
)
def test_summed_steps_of_1_over_n_would_be_no_average_and_are_refused(command):
    assert "overshoots" in cli(f"{command} --alpha 1/n --summed --init 0.5", status=2)


def test_summed_first_visits_are_the_sample_average():
    values = explained(
        f"{EPISODE}\nC,0,B,0,A,0", "--algo mc --visits first --alpha 1/n --summed --init 7"
    )
    assert values["values"] == {"C": 0.5, "B": 0.5, "D": 1, "E": 1, "A": 0}


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9), st.booleans()), max_size=8))
def test_a_steps_words_do_not_depend_on_what_was_drawn_before(requests):
    every, stream = Stream(5, 2, 4).words(0, 50), Stream(5, 2, 4)
    for row, count, ahead in requests:
        assert (stream.words(row, count) == every[row : row + count]).all()
        if ahead:
            stream.draw_ahead(row + count, 5)
            assert (stream.words(row + count, 3) == every[row + count :][:3]).all()
            stream.draw_ahead(0, 5)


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
    table, count = np.array([q], float), 40_000
    actions = [
        epsilon_greedy(table, 0, uniform(words[EXPLORING]) < epsilon, words[TICKETS:])
        for words in Stream(1, 0, 4).words(0, count)
    ]
    assert np.bincount(actions, minlength=4) / count == pytest.approx(expected, abs=0.008)
