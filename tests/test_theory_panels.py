"""The numbers and the sentences of the three theory panels."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tdtui.api import parse_map
from tdtui.learning.reference import reference
from tdtui.learning.schedules import Schedule
from tdtui.theory.bias_variance import EPISODES, sample_targets
from tdtui.theory.convergence import fate, prospect
from tests.helpers import press, session_of, setup_of


def spread_of(world, state, values=None, **options):
    setup = setup_of(world, algo="td0")
    world, settings = setup.world, replace(setup.learners[0], **options)
    table = np.where(world.active, settings.init if values is None else values(world), 0.0)
    return sample_targets(world, settings, table, world.states.index(state))


def test_the_moments_by_literal_numbers():
    """From E: right ends with 1; left reaches D, and the step after that C or E, all worth 0.5."""
    moments = spread_of("walk", "E", n=2, lam=0).moments
    assert list(moments.values()) == [
        *[pytest.approx((0.75, 0.25))] * 3,
        pytest.approx((5 / 6, np.sqrt(5) / 6)),
    ]


@pytest.mark.parametrize(
    ("world", "state", "options"),
    [("walk19", "C", {"gamma": 0.95}), ("grid4x3", "r2c2", {}), ("teleport", "r0c2", {"n": 3})],
)
def test_the_real_rules_targets_have_those_moments(world, state, options):
    spread = spread_of(world, state, lambda world: np.cos(np.arange(len(world.states))), **options)
    assert not any(spread.unfinished.values())
    for name, (mean, sd) in spread.moments.items():
        assert spread.targets[name].mean() == pytest.approx(mean, abs=4 * sd / np.sqrt(EPISODES))
        assert spread.targets[name].std() == pytest.approx(sd, rel=0.2)


def test_no_target_is_biased_at_the_true_values():
    setup = setup_of("lake", algo="td0")
    spread = spread_of("lake", "r2c1", lambda _: reference(setup.world, setup.learners[0]).v)
    assert [mean for mean, _ in spread.moments.values()] == pytest.approx([spread.true] * 4)


def test_monte_carlo_shows_no_bias():
    screen = press(session_of("walk19", algo="td0"), "4")
    assert re.search(r"Monte Carlo .* 0 +0 +1\.000", screen)


def test_episodes_too_long_to_sample_are_not_drawn_as_returns():
    screen = press(session_of("cliff", algo="td0"), "4")
    assert re.search(r"Monte Carlo +├─+●.*┤ +−65375 +0 ", screen)
    assert re.search(r"TD\(0\) .* −25\.750 +\+65349 +42\.868", screen)
    assert re.search(r"\d+ of 400 episodes are too long to sample", screen)


def test_a_return_that_never_ends_has_no_moments():
    moments = spread_of("teleport", "r0c1", gamma=1).moments
    assert np.isnan(moments["Monte Carlo"]).all()
    assert moments["TD(0)"] == (10, 0)


GREEDY = {"policy": "optimal", "epsilon": 0}


@pytest.mark.parametrize(
    ("world", "options", "state", "visits", "expected"),
    [
        ("cliff", GREEDY, "r0c0", 0, "never visited"),
        ("cliff", GREEDY, "r0c0", 3, "left behind"),
        ("cliff", GREEDY, "r2c4", 3, "settles"),
        ("cliff", {"policy": "optimal"}, "r0c9", 0, "not visited yet"),
        ("cliff", {"policy": "optimal"}, "r2c4", 3, "hovers"),
        ("cliff", {**GREEDY, "max_steps": 3}, "r2c1", 3, "leans on unvisited states"),
        ("cliff", {**GREEDY, "max_steps": 3}, "r2c2", 0, "never visited"),
        ("teleport", GREEDY, "r2c2", 1, "left behind"),
        ("teleport", GREEDY, "r0c1", 9, "settles"),
        ("teleport", {}, "r2c2", 9, "hovers"),
        ("teleport", {"gamma": 0}, "r2c2", 9, "settles"),
        (
            parse_map('grid = "S..G"\nstep_reward = 0\nsymbols.G.reward = 1'),
            {},
            "r0c0",
            9,
            "settles",
        ),
    ],
)
def test_the_fate_of_a_state_at_a_constant_alpha(world, options, state, visits, expected):
    setup = setup_of(world, algo="td0", **options)
    ahead = prospect(setup.world, setup.learners[0], setup.world.states.index(state))
    assert fate(Schedule(0.1), ahead, visits) == expected


def test_a_run_without_noise_settles_and_an_unvisited_state_fails():
    session = session_of("cliff", algo="td0", **GREEDY)
    assert re.search(r"at r3c0: .*\(no noise\): settles", press(session, "f 2"))
    session = session_of("cliff", algo="td0", alpha="1/n^0.7", **GREEDY)
    screen = press(session, "f 2 up*4")
    assert re.search(r"at r0c0: Σα .*bounded \(fails\).*: never visited", screen)
    assert "at γ 1 no shrinking is guaranteed" in screen


def test_the_panels_sums_hold_on_a_calculator():
    session = session_of("cliff", algo="td0", gamma=0.99)
    press(session, "2 g '300 enter")
    for _ in range(40):
        screen = press(session, "space").replace("−", "-")
        split = re.search(r"δ (\S+) = expected .*?\) (\S+) \+ noise ([^\s,]+)", screen).groups()
        product = re.search(r"0\.99·(\S+) = (\S+)", screen).groups()
        for result, found in (
            (split[0], float(split[1]) + float(split[2])),
            (product[1], 0.99 * float(product[0])),
        ):
            assert abs(float(result) - found) <= 1.001 * 10 ** -len(result.partition(".")[2])
