"""True online TD(λ): its worked values, and that it is the online λ-return algorithm."""

from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.explain.problem import Told, pose
from tdtui.explain.solution import final_table
from tests import plain
from tests.helpers import cli, cli_json, learner_of, press, session_of, timeline_of
from tests.test_rules import EPISODE, alphas, episodes, shares
from tests.test_step_panel import check_sums
from tests.test_worked_text import check_with_a_calculator

ALGO = "true-online-td-lambda"
WORKED = f"explain {EPISODE} --algo {ALGO} --alpha .5 --gamma .9 --lambda .8 --init .5"


def online_lambda_return(settings, given_episodes):
    """After every step, all of the episode's updates are made again, with returns that reach to it."""
    gamma, lam = settings.gamma, settings.lam
    values, visits = defaultdict(lambda: settings.init), Counter()
    for steps in given_episodes:
        at_the_start, bootstraps, step_sizes = values, [], []
        for horizon, (state, _, _, onward, _) in enumerate(steps, 1):
            bootstraps.append(0 if onward is None else values[onward])
            visits[state] += 1
            step_sizes.append(plain.at(settings.alpha, visits[state]))
            values = at_the_start.copy()
            for t in range(horizon):
                returns = [
                    sum(gamma**k * steps[t + k][2] for k in range(n))
                    + gamma**n * bootstraps[t + n - 1]
                    for n in range(1, horizon - t + 1)
                ]
                blend = (1 - lam) * sum(lam**k * each for k, each in enumerate(returns[:-1]))
                blend += lam ** (len(returns) - 1) * returns[-1]
                values[steps[t][0]] += step_sizes[t] * (blend - values[steps[t][0]])
    return values


def test_the_worked_episode():
    expected = {"B": 0.535102, "C": 0.58673672, "D": 0.655, "E": 0.75}
    assert cli_json(WORKED)["values"] == pytest.approx(expected, abs=1e-8)
    text = cli(WORKED)
    assert "V(C) ← 0.4489 + 0.5·(0.0011 + (-0.0261))·1.2592 - 0.5·(-0.0261)\n" in text
    assert "V(B) ← 0.46375 + 0.5·(0.0011 + (-0.0261))·0.72 = 0.45475\n" in text
    assert "its last α over its new one" in cli(f"{WORKED} --alpha 1/n")
    assert r"$\Delta$V" in cli(f"{WORKED} --format latex")


@given(st.lists(episodes(), min_size=1, max_size=3), alphas, shares, shares)
def test_it_is_the_online_lambda_return(given_episodes, alpha, gamma, lam):
    lines = [
        [item for step in steps for item in step[:3]] + [i for i in steps[-1][3:] if i]
        for steps in given_episodes
    ]
    options = {"algo": ALGO, "alpha": alpha, "gamma": gamma, "lambda": lam, "init": 1.5}
    problem = pose("\n".join(",".join(map(str, line)) for line in lines), options, told=Told("ab"))
    expected = online_lambda_return(problem.settings, given_episodes)
    found = final_table(problem, batch=False)[:-1, 0]
    assert found == pytest.approx([expected[s] for s in problem.episodes.states[:-1]], abs=1e-9)


def test_at_lambda_0_it_is_td0():
    one, other = learner_of("teleport", algo=ALGO, lam=0), learner_of("teleport", algo="td0")
    one.advance(500)
    other.advance(500)
    assert (one.table == other.table).all()


def test_it_stays_within_the_returns_where_td_lambda_diverges():
    options = "run --world walk19 --lambda .99 --alpha 1 --episodes 200 --seed 1 --algo"
    assert cli_json(f"{options} td-lambda")["diverged"]
    assert max(map(abs, cli_json(f"{options} {ALGO}")["values"].values())) <= 1 + 1e-9


@pytest.mark.parametrize("alpha", ["0.9", "1/n"])
def test_its_sums_hold_on_a_calculator(alpha):
    assert check_sums(timeline_of("cliff", algo=ALGO, alpha=alpha, init=0.3), 120) > 400
    cli(f"run --algo {ALGO} --alpha {alpha} --steps 60 --seed 1 --log log.csv")
    assert len(check_with_a_calculator(cli("explain log.csv"))) > 200


def test_the_screen_shows_the_terms_that_td_lambda_lacks():
    session = session_of("walk", algo=ALGO, alpha=0.5, gamma=0.9)
    screen = press(session, "d left right right", (80, 24))
    assert "V(C) ← 0.4489 + 0.5·(0.0011 + (−0.0261))·1.2592 − 0.5·(−0.0261) = 0.4462 ▼" in screen
    assert "True online TD(λ) vs TD(λ)" in press(session, "d c")


@pytest.mark.parametrize("option", ["--summed", "--batch"])
def test_its_changes_cannot_be_held_back(option):
    assert "must see the updates before it" in cli(f"{WORKED} {option}", status=2)
