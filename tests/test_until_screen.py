"""`/`, `n`, `N` and `P`."""

import re

import pytest

from tdtui.ui.actions import searching
from tests.app import screen_of
from tests.brute_force import Replayed
from tests.helpers import journal_of, press, replay_of, resume_of, session_of, settle

SMALL = 80, 24


def step_of(session):
    return session.stepper.timeline.step


def falls(**settings):
    return Replayed("cliff", 900, **settings).where(lambda step: step.row["reward"] == "-100")


def test_next_and_previous_go_through_the_logs_falls_and_the_timeline_counts_them():
    session, expected = session_of(), falls()
    assert f"Step {expected[0]}: fall." in press(session, "/ 'fall enter", SMALL)
    for keys, nth in (("n", 1), ("n n", 3), ("N", 2), ("N N", 0)):
        screen = press(session, keys, SMALL)
        assert step_of(session) == expected[nth]
        assert "reward −100" in screen
    assert f"No step from 1 to {expected[0] - 1} meets fall." in press(session, "N", SMALL)
    bar = press(session, "g '900 enter", SMALL).splitlines()[-2]
    label = f" fall ×{len(expected)} "
    width = len(bar) - len(label) - len(" 900")
    marked = {x - len(label) for x, symbol in enumerate(bar) if symbol == "┃"}
    assert bar.startswith(label)
    assert marked == {(width - 1) * step // 900 for step in expected} - {width - 1}
    assert "fall ×" not in press(session, "/ 'off enter", SMALL)


def test_with_no_condition_n_finds_a_surprise():
    session = session_of()
    press(session, "g '300 enter n")
    assert step_of(session) == min(s for s in Replayed("cliff", 500).surprises() if s > 300)


def test_a_search_that_finds_nothing_says_how_far_it_looked_and_changes_nothing(monkeypatch):
    monkeypatch.setattr("tdtui.timeline.questions.search.LOOK_AHEAD", 700)
    session = session_of("windy")
    screen = press(session, "space*3 / 'fall enter")
    assert "No step from 4 to 703 meets fall: no move on windy can meet it." in screen
    assert (step_of(session), session.stepper.timeline.script.horizon) == (3, 3)


def test_a_search_can_be_stopped():
    session = session_of()
    screen = screen_of(session)
    screen.send("/", *"reward>5", "enter")
    session.work(0.05)
    assert "searching" in screen.text
    screen.send("escape")
    assert re.search(r"has stopped. No step from 1 to [\d,]+ meets reward>5", screen.text)
    assert (step_of(session), session.stepper.player.busy) == (0, False)


def test_play_stops_at_the_match_at_any_speed():
    expected = falls()
    for speed in ("+*5", "+*12"):
        session = session_of()
        press(session, f"/ 'fall enter n*{len(expected) - 3} {speed} P")
        assert session.stepper.player.playing
        while session.stepper.player.playing:
            session.work(0.002)
        assert step_of(session) == expected[-2]
        assert f"Step {expected[-2]}: fall" in screen_of(session).text


def test_in_a_comparison_it_watches_the_chosen_learner():
    session, expected = session_of(), falls(algo="sarsa")
    screen = press(session, "c o / 'fall enter n*5", SMALL)
    assert f"Step {expected[5]}: fall for SARSA" in screen


def test_it_works_in_a_replay_and_survives_a_resume():
    session, expected = session_of(journal="run.jsonl"), falls()
    press(session, "/ 'fall enter g '900 enter")
    session.close()
    replay = replay_of()
    assert "replay" in press(replay, "n n")
    assert step_of(replay) == expected[1]
    resumed = resume_of(journal_of(session))
    press(resumed, "N")
    assert step_of(resumed) == max(step for step in expected if step < 900)


def test_completion_errors_and_a_condition_that_holds_already():
    session = session_of()
    assert "flip r2c11" in press(session, "/ 'flip␣r2c1")
    press(session, "escape / 'rew tab backspace*2 '7 enter")
    assert session.stepper.display.until == "reward<-7"
    assert "unknown condition 'x+1'" in press(session, "/ 'x+1 enter")
    assert "error<99 holds already" in press(session, "escape / 'error<99 enter")
    press(session, "N")
    assert step_of(session) == 1
    assert "learns V" in press(session, "/ 'optimal enter a 'td0 enter n")


def test_whether_it_holds_already_goes_by_a_change_just_made():
    session = session_of("walk")
    press(session, "/ 'error<0.1 enter : 'gamma␣0.3 enter")
    before = step_of(session)
    assert "holds already" not in press(session, "/ 'error<0.1 enter")
    assert step_of(session) > before


@pytest.mark.parametrize(
    ("typed", "answer"),
    [("delta>", "needs a number"), ("greedy", "unknown condition"), ("off", "step 0 ")],
)
def test_text_is_not_taken_for_an_example_that_it_loosely_matches(typed, answer):
    session = session_of()
    assert answer in press(session, f"/ '{typed} enter")
    assert (step_of(session), session.stepper.display.until) == (0, "")


def test_a_match_is_credited_to_the_learner_that_was_searched():
    session = session_of()
    press(session, "c")
    searching.run_until(session, "goal")
    session.stepper.player.work(0)
    assert session.stepper.player.progress.startswith("searching")
    session.stepper.display.learner = 1
    settle(session)
    first = Replayed("cliff", 900).where(lambda step: step.row["terminated"] == "1")[0]
    assert f"Step {first}: goal for Q-learning" in screen_of(session).text


def test_a_condition_does_not_follow_to_another_world():
    session = session_of()
    assert "fall ×" in press(session, "/ 'fall enter")
    assert "fall ×" not in press(session, "w 'walk enter")
