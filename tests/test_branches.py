"""A sitting is a tree: whatever is left stays whole, and `u` goes back to it."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.timeline.differences import what_sets_apart
from tests.app import screen_of
from tests.helpers import press, relearned, session_of, state_of, timeline_of

THREE_BOOKMARKS = "e m 'one enter e m 'two enter e m 'three enter"


def tree(session):
    return session.stepper.sitting.tree


@pytest.mark.parametrize(
    ("keys", "undo", "difference"),
    [
        ("k k tab right", "u", "step 485: α 0.5 → 0.6"),
        ("F i up #", "u i", "step 0: r2c0 floor → wall"),
        ("F i up # right # right #", "u*3 i", "step 0: 3 cells edited"),
        ("F i up ^ i", "u", "step 0: wind edited"),
        ("b d left", "u d", "step 748: driven left"),
        ("x", "u", "reset"),
        ("a 'sarsa enter", "u", "Q-learning → SARSA"),
        ("w 'maze enter", "u", "cliff → maze"),
        ("tab up right", "u", "seed 1 → 2"),
        ("c", "u", "compared with SARSA"),
        ("t", "u", "scene 1: Monte Carlo has to wait"),
    ],
)
def test_the_branch_that_is_left_stays_whole(keys, undo, difference):
    session = session_of()
    press(session, THREE_BOOKMARKS)
    timeline = session.stepper.timeline
    marks, end, before = dict(timeline.script.marks), timeline.step, state_of(timeline)
    press(session, keys)
    assert len(tree(session).branches) == 2
    assert what_sets_apart(tree(session).current) == difference
    press(session, undo)
    assert "branch 1 of 2" in press(session, "V")
    timeline = session.stepper.timeline
    assert (timeline.step, timeline.script.marks) == (tree(session).branches[1].parted_at, marks)
    assert f"Step {end}: ◆ three" in press(session, "g '1 enter j j j")
    assert state_of(timeline) == before


def test_a_new_future_keeps_the_bookmarks_of_its_past():
    session = session_of()
    assert "Branch 1 keeps its 160 later steps and 1 bookmark" in press(
        session, f"{THREE_BOOKMARKS} k tab right"
    )
    assert list(session.stepper.timeline.script.marks.values()) == ["one", "two"]


def test_a_change_at_the_furthest_step_or_the_same_move_again_starts_no_branch():
    session = session_of()
    assert "branch" not in press(session, "e tab right right escape d up right b*2 up right")
    assert "no other branch" in press(session, "u")


def test_undo_after_undo_passes_every_branch_and_comes_round():
    session, passed = session_of(), []
    press(session, "space x space*2 x space*3")
    for _ in range(4):
        press(session, "u")
        passed.append((tree(session).current.number, session.stepper.timeline.step))
    assert passed == [(2, 2), (1, 1), (3, 3), (2, 2)]


def test_a_branch_keeps_its_view_but_the_keys_keep_their_meaning():
    session = session_of()
    press(session, "e V 5 b i up # i V 1 u")
    stepper = session.stepper
    assert (stepper.display.grid, stepper.display.panel, stepper.mode) == ("policy", "curves", "")


def test_the_list_shows_what_sets_each_apart_and_opens_any():
    session = session_of()
    press(session, f"{THREE_BOOKMARKS} k tab down left escape w 'walk enter a 'n-step enter c c")
    rows = [row.strip("│ ").split("  ") for row in press(session, "U", (80, 24)).splitlines()]
    rows = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    first = rows.index(["1", "the first run", "cliff · Q-learning", "589", "3"])
    assert [row[-3:-1] for row in rows[first + 2 : first + 6]] == [
        ["cliff → walk", "walk · TD(0)"],
        ["TD(0) → n-step TD", "walk · n-step TD"],
        ["compared with n 1", "walk · n-step TD"],
        ["n-step TD alone", "walk · n-step TD"],
    ]
    assert "◆ 485 one  ◆ 589 two  ◆ 749 three" in press(session, "'three")
    assert "Back on branch 1" in press(session, "enter")
    assert "Back on branch 2 (step 589: γ 1 → 0.99)" in press(session, "U '2 enter")
    assert "no branch matches 'moon'" in press(session, "U 'moon enter")


def test_a_long_list_scrolls():
    session = session_of()
    screen = press(session, "space x " * 60 + "U", (80, 24))
    assert ("● 61" in screen, "the first run" in screen) == (True, False)
    assert "the first run" in press(session, "pageup*6", (80, 24))


def test_a_scene_is_found_as_it_was_left_and_can_start_afresh():
    session = session_of()
    press(session, "t space*2 m 'look enter")
    step = session.stepper.timeline.step
    for keys in ("> <", "t t"):
        assert f"step {step} " in press(session, keys)
        assert session.stepper.timeline.script.marks == {step: "look"}
    assert f"step {step - 2} " in press(session, "X")
    assert [len(branch.script.marks) for branch in tree(session).branches] == [0, 1, 0, 0]


def test_a_scene_that_was_left_on_its_way_still_opens_where_its_text_says(monkeypatch):
    monkeypatch.setattr("tdtui.ui.session.KEY_BUDGET", 1e-9)
    session = session_of()
    press(session, "t >")
    screen_of(session).send(">")
    assert session.stepper.timeline.runs[0].episodes < 100
    screen_of(session).send(">")
    press(session, "<")
    assert session.stepper.timeline.runs[0].episodes == session.stepper.tour.scene.episodes == 100


def test_the_second_learner_gets_the_first_ones_history_of_changes():
    session = session_of("walk", algo="td0")
    press(session, "f tab enter '0.01 enter escape e c")
    changed_at, end = max(session.stepper.timeline.script.setups), session.stepper.timeline.step
    for run, algo in zip(session.stepper.timeline.runs, ("td0", "mc"), strict=True):
        alone = timeline_of("walk", algo=algo)
        alone.seek(changed_at)
        alone.change(alone.setup.changed(0, {"alpha": 0.01}))
        alone.seek(end)
        assert (run.table == alone.runs[0].table).all()


def test_another_algorithm_in_a_comparison_catches_up():
    session = session_of()
    press(session, "f")
    step, table = session.stepper.timeline.step, session.stepper.timeline.runs[0].table.copy()
    assert "This learner catches up from step 0" in press(session, "c o a 'expected-sarsa enter")
    first, second = session.stepper.timeline.runs
    alone = timeline_of(algo="expected-sarsa")
    alone.seek(step)
    assert (first.step, (first.table == table).all()) == (step, True)
    assert (second.table == alone.runs[0].table).all()


def test_a_change_that_both_learners_share_starts_afresh():
    assert "step 0 " in press(session_of(), "e c tab up right")


@settings(max_examples=12)
@given(
    algo=st.sampled_from(["q-learning", "sarsa-lambda", "n-step", "mc"]),
    visits=st.lists(
        st.tuples(st.integers(0, 600), st.sampled_from("uuxc+-d")), min_size=4, max_size=8
    ),
)
def test_any_way_through_the_tree_gives_the_bits_of_learning_afresh(algo, visits, monkeypatch):
    monkeypatch.setattr("tdtui.learning.snapshots.LONGEST_COPIED", 20)
    monkeypatch.setattr("tdtui.timeline.timeline.LONGEST_STRETCH", 32)
    session = session_of("grid4x3" if algo != "mc" else "cliff", algo=algo, max_steps=200)
    keys = {"+": "tab right escape", "-": "tab down left escape", "d": "d up d"}
    for step, key in visits:
        press(session, f"g '{step} enter {keys.get(key, key)}", (80, 24))
        assert state_of(session.stepper.timeline) == state_of(relearned(tree(session).current))


def test_an_edit_that_changes_the_actions_can_be_undone():
    Path("exit.txt").write_text("_ 1\nS _")
    session = session_of("exit.txt")
    kinds = session.stepper.world.layout.kinds
    press(session, "i up right .")
    assert session.stepper.world.layout.kinds != kinds
    press(session, "u")
    assert session.stepper.world.layout.kinds == kinds


def test_the_tour_is_left_for_the_run_last_in_use_and_entered_at_the_scene_last_seen():
    session = session_of()
    assert "step 7 " in press(session, "space*3 x space*7 t > t u t")
    assert "2 of 23" in press(session, "t")


def test_another_world_does_not_take_a_scenes_place():
    session = session_of()
    assert "has to wait" not in press(session, "t w 'maze enter space")
    assert "cliff · Monte Carlo vs" in press(session, "t")


def test_the_editors_undo_keeps_a_change_that_came_before_the_edit():
    session = session_of()
    press(session, "space*9 b*3 tab right shift+tab i up # u")
    assert (session.stepper.setup.learners[0].alpha.scale, tree(session).current.number) == (0.6, 2)
    assert "wall" not in session.stepper.world.layout.kinds


def test_a_later_change_of_its_parent_does_not_relabel_a_branch():
    session = session_of()
    press(session, "space*9 x x u tab right")
    assert [what_sets_apart(branch) for branch in tree(session).branches[1:]] == ["reset"]
