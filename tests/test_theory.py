import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.api import Learner, load_world
from tdtui.explain.problem import pose
from tdtui.learning.reference import reference, valuation_of
from tdtui.learning.streams import Stream
from tdtui.theory.bias_variance import sample_targets
from tdtui.theory.convergence import Contraction, Split, ode_path, visit_frequencies
from tdtui.theory.two_views import EpisodeStart, analyse
from tests.helpers import learner_of, press, session_of, setup_of, timeline_of


@pytest.mark.parametrize(
    ("name", "options", "within"),
    [
        ("walk", {"alpha": 0.01, "init": 0}, 0.01),
        ("teleport", {"alpha": 0.02}, 0.15),
        ("lake", {"alpha": 0.02, "init": 1, "max_steps": 6}, 0.015),
    ],
)
def test_the_mean_of_many_runs_follows_the_ode(name, options, within):
    setup, runs = setup_of(name, algo="td0", **options), 300
    learners = [learner_of(setup.world, algo="td0", **options) for _ in range(runs)]
    for run, learner in enumerate(learners):
        learner.stream = Stream(1, run, len(setup.world.actions))
    path = {
        row[0]: row[1:]
        for row in ode_path(
            {0: (setup.world, setup.learners[0])}, learners[0].table[:, 0].copy(), 4096
        )
    }
    assert np.abs(path[4096] - path[0]).max() > 15 * within
    for step in (512, 2048, 4096):
        for learner in learners:
            learner.advance(step - learner.at.step)
        assert np.mean([learner.table[:, 0] for learner in learners], axis=0) == pytest.approx(
            path[step], abs=within
        )


def test_visit_frequencies_on_the_walk():
    setup = setup_of("walk")
    assert visit_frequencies(setup.world, setup.learners[0])[:5] == pytest.approx(
        np.array([1, 2, 3, 2, 1]) / 9
    )


@pytest.mark.parametrize(("name", "policy"), [("teleport", "random"), ("grid4x3", "optimal")])
def test_the_noise_has_mean_zero(name, policy):
    timeline = timeline_of(name, algo="td0", policy=policy, init=2)
    splits = []
    while timeline.step < 500:
        timeline.advance(1)
        splits.append(Split.of(timeline.runs[0].record))
    assert timeline.views()[0].noise == pytest.approx(sum(split.noise for split in splits))
    timeline.seek(30_000)
    spread = np.std([split.noise for split in splits])
    assert abs(timeline.views()[0].noise / 30_000) < 4 * spread / np.sqrt(30_000)


def test_the_split_by_literal_numbers():
    session = session_of("walk")
    press(session, "d right*3")
    assert Split.of(session.stepper.timeline.runs[0].record) == Split(
        delta=0.5, expected=0.25, noise=0.25
    )
    assert "δ +0.500 = expected (T_πV − V)(S) +0.250 + noise +0.250" in press(
        session, "d 2", (80, 24)
    )


@given(st.lists(st.floats(-50, 50), min_size=25, max_size=25))
def test_the_bellman_operator_contracts(values):
    setup = setup_of("teleport")
    truth = reference(setup.world, setup.learners[0])
    norms = Contraction.of(valuation_of(setup.world, setup.learners[0]), np.r_[values, 0], truth.v)
    assert norms.after <= 0.9 * norms.before + 1e-9
    assert Contraction.of(truth.valuation, truth.v, truth.v).residual < 1e-12


@pytest.mark.parametrize(
    ("alpha", "fate", "low", "high"),
    [
        ("0.1", "hovers", 0.03, 0.08),
        ("1/n^0.7", "settles", 0, 0.025),
        ("1/n^2", "stalls", 0.1, 0.6),
    ],
)
def test_step_sizes_hover_settle_and_stall(alpha, fate, low, high):
    assert (
        low
        < np.mean(
            Learner("walk", alpha=alpha, init=0, seed=1).run(episodes=3000)["rms_errors"][-500:]
        )
        < high
    )
    session = session_of("walk", alpha=alpha)
    assert re.search(rf"at C: Σα .* so far, .*Σα² .*: {fate}", press(session, "e*3 2"))
    view = session.stepper.timeline.views()[0]
    sizes = [
        view.settings.alpha.scale / (n + 1) ** view.settings.alpha.power
        for n in range(view.visits[2, 0])
    ]
    assert view.alpha_sums[:, 2] == pytest.approx([sum(sizes), sum(a * a for a in sizes)])


def test_the_convergence_view_opens_once_epsilon_is_constant():
    session = session_of("grid4x3", algo="td0", policy="optimal", epsilon="1/n")
    assert "Choose a constant ε" in press(session, "space*9 2")
    assert session.stepper.timeline.views()[0].noise == 0
    assert "Σα" in press(session, "tab down*2 enter '0.1 enter escape space")


def test_the_convergence_view_rewinds():
    session = session_of("teleport")
    press(session, "2 g '900 enter")
    before = press(session, "g '300 enter")
    assert press(session, "g '900 enter g '300 enter") == before


def test_both_views_of_the_worked_episode():
    world = load_world("walk")
    problem = pose("C,0,B,0,C,0,D,0,E,1", {"algo": "td-lambda", "lambda": 0.5}, world)
    before = EpisodeStart(0, np.c_[[0.5] * 5 + [0]], 0)
    views = analyse(world, problem.settings, before, problem.episodes.transitions)
    blend = views.blend(0)
    assert blend.returns.tolist() == [0.5, 0.5, 0.5, 0.5, 1]
    assert blend.weights.tolist() == [0.5, 0.25, 0.125, 0.0625, 0.0625]
    assert [views.blend(t).weights @ views.blend(t).returns for t in range(5)] == pytest.approx(
        views.lambda_returns
    )
    assert views.forward == pytest.approx([0.00625, 0.0153125, 0.025, 0.05])
    assert views.backward == pytest.approx([0.00625, 0.015625, 0.025, 0.05])
    assert views.forward_summed == pytest.approx(views.backward_summed)
    assert (np.diff(views.drift) > 0).all()


def test_the_backward_view_foretells_the_episode():
    session = session_of("lake", algo="td-lambda", init=1)
    press(session, "e*40 space 3")
    views = session.stepper.lower_numbers(session.stepper.scene())
    press(session, "e")
    assert session.stepper.timeline.runs[0].table[views.states, 0] == pytest.approx(
        views.values[views.states] + views.backward
    )


def test_monte_carlo_is_unbiased_and_td_has_less_variance():
    setup = setup_of("walk")
    targets = sample_targets(setup.world, setup.learners[0], np.r_[[0.5] * 5, 0], state=3).targets
    assert set(targets["TD(0)"]) == {0.5}
    assert set(targets["Monte Carlo"]) == {0, 1}
    assert targets["Monte Carlo"].mean() == pytest.approx(2 / 3, abs=0.07)
    truth = reference(setup.world, setup.learners[0]).v
    exact = sample_targets(setup.world, setup.learners[0], truth, state=3).targets
    assert [target.mean() for target in exact.values()] == pytest.approx([2 / 3] * 4, abs=0.07)
    assert exact["TD(0)"].std() < exact["4-step"].std() < exact["Monte Carlo"].std()
