"""`L`: the band, the rank and the wins, against a hundred separate runs."""

import re

import numpy as np
import pytest

from tdtui.api import Learner
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.render.charts.inks import band_colours
from tdtui.render.drawing.palette import make_palette
from tests.app import screen_of
from tests.helpers import LECTURE, press, replay_of, session_of, timeline_of

SMALL = 80, 24


def separate_runs(world, field, episodes, **settings):
    return np.array(
        [Learner(world, seed=seed, **settings).run(episodes)[field] for seed in range(1, 101)]
    )


def luck_of(session):
    return session.stepper.inquiry.luck.answer.luck


def test_two_learners_ranks_band_and_wins():
    session = session_of("walk", journal="run.jsonl")
    screen = press(session, "e*10 c L", SMALL)
    errors = [separate_runs("walk", "rms_errors", 10, algo=algo) for algo in ("td0", "mc")]
    td, mc = (each[:, 5:].mean(axis=1) for each in errors)
    assert "ranked by episodes 6–10" in screen
    assert re.search(rf"TD\(0\) ranks {(td < td[0]).sum() + 1}\w\w of 100: {td[0]:.3f}", screen)
    assert re.search(rf"Monte Carlo ranks {(mc < mc[0]).sum() + 1}\w\w of 100", screen)
    assert f"Wins: {(td < mc).sum()} for TD(0); {(mc < td).sum()} for Monte Carlo; 0 ties" in screen
    assert luck_of(session).median(1) == pytest.approx(np.median(mc))
    for learner, each in enumerate(errors):
        worst_first = -np.sort(-each, axis=0)
        assert luck_of(session).band(learner) == pytest.approx(worst_first[[10, 89]])
    drawn = {ink.bg for row in screen_of(session).canvas.inks for ink in row}
    assert set(band_colours(session.palette)) <= drawn
    session.close()
    assert f"Wins: {(td < mc).sum()} for TD(0)" in press(replay_of(), "g 'end enter", SMALL)


@pytest.mark.parametrize("algo", LECTURE)
def test_each_seeds_score_is_that_seeds_run(algo, monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 4)
    session, control = session_of("grid4x3", algo=algo, max_steps=20), ALGORITHMS[algo].control
    assert "This run ranks" in press(session, "e*4 L", SMALL)
    for seed, score in enumerate(luck_of(session).scores(0), 1):
        result = Learner("grid4x3", algo=algo, max_steps=20, seed=seed).run(4)
        assert score == pytest.approx(result["returns" if control else "rms_errors"][2:].mean())


def test_every_seed_gets_the_changes_and_the_edits(monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 5)
    session = session_of(max_steps=30)
    press(session, "e : 'alpha␣0.9 enter e i : 'r3c1 enter . i e*8 L")
    setups = session.stepper.timeline.script.setups
    assert list(setups) == [0, 30, 60]
    for seed, score in enumerate(luck_of(session).scores(0), 1):
        timeline = timeline_of(max_steps=30, seed=seed)
        for step in (30, 60):
            timeline.seek(step)
            timeline.change(setups[step].changed(0, {"seed": seed}))
        timeline.seek(300)
        assert score == timeline.views()[0].latest[5:10, 1].mean()


def test_fewer_steps_are_better_and_a_seed_that_never_gets_there_is_worst(monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 12)
    monkeypatch.setattr("tdtui.timeline.questions.luck._PATIENCE", 1)
    monkeypatch.setattr("tdtui.timeline.questions.luck.endless_after", lambda world: 0)
    session = session_of("maze")
    screen = press(session, "e L")
    lengths = np.array([Learner("maze", seed=seed).run(1)["lengths"][0] for seed in range(1, 13)])
    longer = (lengths > lengths[0]).sum()
    assert 0 < longer < 11
    assert re.search(rf"ranks {12 - longer}\w\w of 12.*; {longer} with no score", screen)


def test_long_runs_share_the_cores_and_give_the_same(compiled, monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 7)
    monkeypatch.setattr("tdtui.timeline.questions.luck._LONG", 0)
    session = session_of()
    press(session, "f L")
    expected = [Learner("cliff", seed=s).run(100)["returns"][50:].mean() for s in range(1, 8)]
    assert luck_of(session).scores(0) == pytest.approx(expected)


def test_a_run_that_has_diverged_has_no_rank(monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 3)
    screen = press(session_of("walk19", algo="td-lambda", alpha=1, lam=1), "f L")
    assert "This run has no score: 3 of 3 diverged" in screen


def test_it_needs_an_episode():
    assert "e ends one" in press(session_of(), "space L", SMALL)


def test_stepping_across_a_change_asks_again(monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 9)
    session = session_of("walk")
    press(session, "e*10 space : 'alpha␣1 enter b L")
    without = luck_of(session).scores(0).tolist()
    press(session, "space")
    assert luck_of(session).scores(0).tolist() != without


def test_it_needs_an_episode_of_each_learner():
    session = session_of(algo="sarsa")
    screen = press(session, "g '490 enter c L", SMALL)
    assert [run.episodes for run in session.stepper.timeline.runs] == [0, 1]
    assert "SARSA has ended none yet" in screen
    assert session.stepper.inquiry.luck.answer is None


def test_without_colour_each_band_has_its_own_shade(monkeypatch):
    monkeypatch.setattr("tdtui.ui.inquiry.SEEDS", 3)
    screen = press(session_of("walk", palette=make_palette("none")), "e*5 c L", SMALL)
    assert re.findall(r"(\S\S) (?:TD\(0\) ranks|Monte Carlo ranks|both bands)", screen) == [
        "░░", "▒▒", "▓▓",
    ]  # fmt: skip
