"""The catalogue's right rule is the learner's own, and each wrong one is what it says."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.check.backups import Backup, EpisodeSoFar, Steps, worked
from tdtui.check.estimates import estimates
from tdtui.check.mistakes import MISTAKES, wrong_rules
from tdtui.check.traces import Tracing, weighted_traces
from tdtui.learning.algorithms import ALGORITHMS
from tests.helpers import LECTURE, learner_of


def backup(algo="q-learning"):
    """Q(S,·) = 4, 8 and Q(S′,·) = 10, 2; A is 0 and A′ is 1; R 3, α 0.5, γ 0.8."""
    one = np.array([0]), np.array([0]), np.array([3.0]), np.array([1]), np.array([1])
    no = np.array([False])
    steps = Steps(*one, no, no, np.array([[4.0, 8]]), np.array([[10.0, 2]]), lambda _: np.ones(1))
    so_far = EpisodeSoFar(np.array([0]), steps.here, np.array([7.0]), np.array([13.0]), None)
    onward, old = steps.estimate(ALGORITHMS[algo], 0.5), np.array([4.0])
    return Backup(
        steps, ALGORITHMS[algo], 0.5, 0.8, 0.5, Tracing(0.4), steps.reward, onward, old, *one[:2], old,
        so_far=so_far,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("algo", "new"), [("q-learning", 7.5), ("sarsa", 4.3), ("expected-sarsa", 6.7)]
)
def test_the_right_update(algo, new):
    assert worked(backup(algo)).new == pytest.approx([new])


@pytest.mark.parametrize(
    ("name", "new"),
    {
        "no-gamma": 8.5, "no-alpha": 11, "swapped": 7.2, "sarsa-for-max": 4.3, "wrong-row": 6.7,
        "old-action": 7.5, "argmax": 3.5, "no-estimate": 3.5, "stale-reward": 9.5, "summed-reward": 12.5,
        "reward-left-out": 6, "no-subtraction": 9.5, "assignment": 3.5, "wrong-sign": 0.5,
        "bracket-over-value": 7.9, "bracket-over-reward": 7.2, "bracket-round-target": 5.5,
        "no-bracket": 9.5, "integer-table": 7, "next-state-updated": 10.5,
    }.items(),
)  # fmt: skip
def test_each_wrong_update(name, new):
    assert MISTAKES[name].variant(backup()).new.flat[0] == pytest.approx(new)


@pytest.mark.parametrize("algorithm", [ALGORITHMS[name] for name in LECTURE], ids=LECTURE)
def test_each_mistake_is_worded_for_each_algorithm(algorithm):
    for mistake in wrong_rules(algorithm, "by hand") + wrong_rules(algorithm, "in code"):
        assert "{" not in mistake.described(algorithm) + mistake.advised(algorithm)
        assert mistake.advice.endswith(".")


def test_an_estimate_passes_over_actions_that_are_not_allowed():
    rows, actions = np.array([[-3.0, -np.inf, -1]]), np.array([0])
    found = [
        estimates(ALGORITHMS[a], rows, actions, 1)
        for a in ("sarsa", "q-learning", "expected-sarsa")
    ]
    assert np.ravel(found).tolist() == [-3, -1, -2]


@given(
    st.integers(0, 99), st.sampled_from(["accumulating", "replacing"]), st.sampled_from([0, 0.5, 1])
)
def test_weighted_traces_are_the_learners(seed, trace, lam):
    learner = learner_of("walk", algo="td-lambda", seed=seed, trace=trace, lam=lam, gamma=0.9)
    records = [learner.step()[1] for _ in range(25)]
    states, over = (
        np.array([getattr(r.transition, name) for r in records]) for name in ("state", "over")
    )
    weights = np.arange(1.0, 7) ** 2
    found = weighted_traces(states, weights[states], over, Tracing(0.9 * lam, trace == "replacing"))
    assert found == pytest.approx([weights[: len(r.traces)] @ r.traces[:, 0] for r in records])
