"""`W`: the copy is the run that the other setting or move would have given."""

import copy

import numpy as np
import pytest

from tdtui.learning.algorithms import ALGORITHMS
from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.timeline import Timeline
from tdtui.timeline.what_if import MOVE, WhatIf, beside
from tests.app import screen_of
from tests.brute_force import Replayed
from tests.helpers import (
    LECTURE,
    ROOT,
    cli_json,
    journal_of,
    press,
    relearned,
    replay_of,
    resume_of,
    session_of,
    state_of,
    timeline_of,
    tree_of,
)

SMALL = 80, 24


def table_of(run):
    world, control = run.world, run.settings.algorithm.control
    return {
        (world.states[state], world.actions[action] if control else None): value
        for (state, action), value in np.ndenumerate(run.table)
        if world.active[state] and np.isfinite(value)
    }


def check_journal(session):
    session.note()
    tree = read_journal(journal_of(session)).tree
    assert tree_of(tree) == tree_of(session.stepper.sitting.tree)
    assert tree.current.what_if == session.stepper.sitting.branch.what_if
    timeline = relearned(tree.current)
    assert timeline.mismatch is None
    assert state_of(timeline) == state_of(session.stepper.timeline)


@pytest.mark.parametrize("algo", LECTURE)
def test_the_copy_is_the_log_of_the_other_alpha_and_the_original_is_untouched(algo):
    session = session_of("grid4x3", algo=algo, alpha=0.5)
    press(session, "g '300 enter", SMALL)
    before = state_of(session.stepper.timeline)
    screen = press(session, "W left*4", SMALL)
    assert "What if α had been  0.1  from the start?  It was 0.5." in screen
    assert "step 300 " in screen
    expected = Replayed("grid4x3", 300, algo=algo, alpha=0.1).table
    assert table_of(session.stepper.timeline.runs[1]) == pytest.approx(expected)
    assert state_of(session.stepper.timeline)[:1] == before
    assert len(session.stepper.sitting.tree.branches) == 2
    check_journal(session)
    press(session, "u")
    assert state_of(session.stepper.timeline) == before


@pytest.mark.parametrize(
    ("world", "keys", "given"),
    [
        ("cliff", "down left", {"gamma": 0.99}),
        ("walk", "enter 'gamma=0.5 enter", {"gamma": 0.5}),
        ("walk", "enter 'seed=2 enter right", {"seed": 3}),
        ("cliff", "up up right", {"algo": "expected-sarsa"}),
        ("cliff", "up up left left", {"algo": "double-q"}),
        ("cliff", "enter 'max-steps=20 enter", {"max_steps": 20}),
    ],
)
def test_any_setting_can_differ(world, keys, given):
    session, expected = session_of(world), timeline_of(world, **given)
    press(session, f"g '200 enter W {keys}")
    original = timeline_of(world)
    for each in (original, expected):
        each.seek(200)
    assert state_of(session.stepper.timeline) == state_of(original) + state_of(expected)
    check_journal(session)


def test_from_this_step_keeps_the_past_and_the_later_changes_of_other_settings():
    session, expected = session_of(), timeline_of()
    press(session, "g '300 enter : 'gamma␣0.9 enter g '500 enter g '100 enter")
    screen = press(session, "W tab left")
    assert "0.4  after step 100?" in screen
    for step, change in ((100, {"alpha": 0.4}), (300, {"gamma": 0.9})):
        expected.seek(step)
        expected.change(expected.setup.changed(0, change))
    expected.seek(500)
    assert state_of(session.stepper.timeline)[1:] == state_of(expected)
    check_journal(session)
    assert "cannot change in mid-run" in press(session, "enter 'init=1 enter tab")


def transitions(timeline, steps):
    taken = []
    for _ in range(steps):
        timeline.advance(1)
        taken.append([run.record for run in timeline.runs])
    return taken


@pytest.mark.parametrize("algo", LECTURE)
def test_another_move_is_learned_from_as_if_it_had_been_chosen(algo):
    """So SARSA's update of the step before bootstraps from it."""
    original = timeline_of(algo=algo, max_steps=60)
    original.seek(41)
    other = (original.runs[0].record.transition.action + 1) % 4
    way = original.setup.world.actions[other]
    script = beside(original.script, WhatIf(MOVE, way, 40, mid_episode=True))
    records = transitions(Timeline(script), 120)
    assert all(a.transition[:5] == b.transition[:5] for a, b in records[:40])
    assert [each.transition.action for each in records[40]] == [(other - 1) % 4, other]
    assert [step for step, (_, b) in enumerate(records) if b.transition.driven] == [40]

    # Given to `explain`, the copy's own transitions lead to its own table.
    world, text = original.setup.world, ""
    for _, record in records:
        taken, control = record.transition, ALGORITHMS[algo].control
        text += f"{world.states[taken.state]},"
        text += f"{world.actions[taken.action]},{taken.reward}," if control else f"{taken.reward},"
        if taken.over:
            last = f",{world.actions[taken.next_action]}" if taken.next_action is not None else ""
            text += f"{world.states[taken.next_state]}{last}\n"
    worked = cli_json("explain", text, "--world", "cliff", "--algo", algo, "--final")
    table = records[-1][1].after
    for state, row in (worked.get("q") or worked["values"]).items():
        learned = [*row.values()] if isinstance(row, dict) else [row]
        assert learned == pytest.approx(table[world.states.index(state)].tolist())


def test_the_move_that_it_made_changes_nothing_and_another_is_journalled():
    session = session_of(algo="sarsa")
    press(session, "g '300 enter g '50 enter W up")
    timeline = session.stepper.timeline
    assert timeline.step == 300
    assert state_of(timeline)[0] == state_of(timeline)[1]
    assert "at step 50?" in press(session, "right")
    assert state_of(session.stepper.timeline)[0] != state_of(session.stepper.timeline)[1]
    check_journal(session)

    # The copy, move and all, can be the original of another.
    moved = copy.deepcopy(state_of(session.stepper.timeline)[1])
    press(session, "escape : 'alpha␣0.3 enter W left")
    assert state_of(session.stepper.timeline)[0] == moved
    check_journal(session)


def test_on_a_chain_the_move_is_its_outcome():
    session = session_of("walk")
    press(session, "space W up")
    went = session.stepper.timeline.runs[0].state
    press(session, "right")
    assert [run.state for run in session.stepper.timeline.runs] == [went, 4 - went]


def test_a_held_key_does_not_wait_and_the_picture_does_not_blink(monkeypatch):
    session = session_of()
    press(session, "g '900 enter W")
    monkeypatch.setattr("tdtui.ui.stepper._FRAME", 0)
    monkeypatch.setattr("tdtui.ui.session.KEY_BUDGET", 0)
    screen = screen_of(session)
    screen.send("left", "left", "left")
    assert session.stepper.player.catching_up
    assert "step 900 " in screen.text
    assert "had been  0.2 " in screen.text
    screen.settle()
    check_journal(session)


def test_in_a_comparison_a_replay_and_after_a_resume():
    session, sarsa = session_of(journal="run.jsonl"), timeline_of(algo="sarsa", alpha=0.4)
    sarsa.seek(200)
    press(session, "g '200 enter c")
    session.close()
    replay = replay_of()
    press(replay, "g 'end enter o W left")
    assert state_of(replay.stepper.timeline)[1:] == state_of(sarsa)
    replay.close()
    resumed = resume_of(journal_of(replay))
    assert "had been  0.3 " in press(resumed, "left")
    assert "what if α 0.3" in press(resumed, "U")


def test_after_driving_the_move_that_it_made_still_changes_nothing():
    session = session_of(algo="sarsa")
    press(session, "g '500 enter d up d space space W up")
    original, twin = session.stepper.timeline.runs
    assert twin.table.tolist() == original.table.tolist()


def test_it_says_when_the_original_had_several_values():
    screen = press(session_of(), "g '20 enter : 'alpha␣0.1 enter g '40 enter W")
    assert "0.1  from the start?  It was 0.5, then 0.1." in screen


def test_a_copy_that_stands_where_a_wall_is_put_goes_back_to_the_start():
    session = session_of("maze")
    press(session, "g '50 enter i : 'r3c1 enter # i g '60 enter W enter 'seed=2 enter")
    unedited = timeline_of("maze", seed=2)
    unedited.seek(50)
    assert unedited.setup.world.states[unedited.runs[0].state] == "r3c1"
    press(session, "g '51 enter")
    twin = session.stepper.timeline.runs[1]
    assert (twin.world.states[twin.record.transition.state], twin.episodes) == ("r2c0", 0)


def test_a_stored_what_if_replays():
    result = cli_json("replay", ROOT / "tests/data/what-if.jsonl")
    assert result["steps"] == result["versus"]["steps"] > 60
    assert result["q"] != result["versus"]["q"]


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("gamma␣0.9", "What if γ had been  0.9 "),
        ("α=0.1", "What if α had been  0.1 "),
        ("SARSA", "What if it had used  sarsa "),
        ("move␣=␣left", "What if it had gone  left "),
        ("lambda=0.5", "this run has no 'lambda'"),
        ("alpha=0.1␣gamma=0.9", "changes one thing"),
    ],
)
def test_a_setting_is_read_as_people_type_it(typed, answer):
    assert answer in press(session_of(), f"g '20 enter W enter '{typed} enter")


def test_another_algorithm_does_not_inherit_the_copys_move():
    session, sarsa = session_of(), timeline_of(algo="sarsa")
    sarsa.seek(600)
    press(session, "g '600 enter g '300 enter W up left escape a 'sarsa enter")
    assert state_of(session.stepper.timeline)[1:] == state_of(sarsa)
    check_journal(session)
