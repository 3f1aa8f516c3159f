import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.base.checks import InputError
from tdtui.learning.learner import Move
from tdtui.timeline import checkpoints, curve
from tdtui.timeline.episodes import episode_start, to_episode_end, to_episode_start
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.series import Series
from tdtui.timeline.timeline import Timeline
from tdtui.worlds import editing
from tdtui.worlds.catalog import parse_map
from tests.helpers import LECTURE, as_bytes, press, session_of, setup_of, state_of, timeline_of


def change(timeline, **given):
    timeline.change(timeline.setup.changed(0, given))


@pytest.mark.parametrize("algo", LECTURE)
@settings(max_examples=5)
@given(
    seed=st.integers(0, 999),
    visits=st.lists(st.integers(0, 300), min_size=3, max_size=6),
    summed=st.booleans(),
)
def test_any_way_to_a_step_gives_the_same_bits_as_single_steps(algo, seed, visits, summed):
    options = {"algo": algo, "seed": seed, "summed": summed, "alpha": "1/n^0.7", "max_steps": 40}
    slow, fast = timeline_of("grid4x3", **options), timeline_of("grid4x3", **options)
    expected = {}
    for step in sorted(visits):
        while slow.step < step:
            slow.advance(1)
        expected[step] = state_of(slow)
    for step in visits:
        fast.seek(step)
        assert fast.has_record
        assert state_of(fast) == expected[step]


def test_going_back_across_a_change_restores_the_old_settings():
    timeline = timeline_of()
    timeline.seek(200)
    learned = timeline.runs[0].table.copy()
    change(timeline, alpha=0.1, gamma=0.9)
    assert (timeline.runs[0].table == learned).all()
    timeline.seek(400)
    later = state_of(timeline)
    timeline.seek(199)
    assert timeline.setup.learners[0].gamma == 1
    timeline.seek(400)
    assert (timeline.setup.learners[0].gamma, state_of(timeline)) == (0.9, later)


def test_stepping_back_one_by_one_across_a_change_passes_through_the_same_states():
    timeline, states = timeline_of(algo="sarsa-lambda"), []
    for step in range(150):
        timeline.seek(step)
        if step == 96:
            change(timeline, alpha=0.2)
        states.append(state_of(timeline))
    for step in reversed(range(149)):
        timeline.seek(step)
        assert state_of(timeline) == states[step]


def test_a_change_in_the_past_starts_a_new_future():
    changed, direct = timeline_of(), timeline_of()
    changed.seek(600)
    changed.script.mark(600, "later")
    for timeline in (changed, direct):
        timeline.seek(100)
        change(timeline, epsilon=0.5)
        assert (timeline.script.horizon, timeline.script.marks) == (100, {})
        timeline.seek(500)
    assert state_of(changed) == state_of(direct)


def test_lowering_n_makes_the_updates_that_are_due():
    timeline = timeline_of("walk19", n=8)
    timeline.seek(7)
    assert timeline.runs[0].record.waiting.owed == 7
    change(timeline, n=2)
    timeline.advance(1)
    assert (len(timeline.runs[0].record.updates), timeline.runs[0].record.waiting.owed) == (7, 1)


def test_a_driven_sarsa_update_waits_for_the_next_key():
    timeline = timeline_of(algo="sarsa", init=1)
    timeline.drive(Move(0))
    assert (timeline.runs[0].record.waiting.owed, timeline.runs[0].table[36, 0]) == (1, 1)
    timeline.drive(Move(1))
    assert timeline.runs[0].table[36].tolist() == [0.5, 1, 1, 1]
    assert timeline.runs[0].record.updates[0].target.onward[0].reads[0].entry == (0, 24, 1)
    timeline.seek(50)
    later = state_of(timeline)
    timeline.seek(0)
    timeline.seek(50)
    assert state_of(timeline) == later


def test_an_edit_keeps_what_was_learned_and_changes_the_way():
    timeline = timeline_of("maze")
    for _ in to_episode_end(timeline, 2):
        pass
    learned, step = timeline.runs[0].table.copy(), timeline.step
    timeline.change(
        Setup(editing.place(timeline.setup.world, 7 + 9 * 3, "start"), timeline.setup.learners)
    )
    assert (timeline.runs[0].table == learned).all()
    timeline.advance(1)
    assert timeline.runs[0].record.transition.state == 7 + 9 * 3
    with pytest.raises(InputError, match="agent stands"):
        agent = timeline.runs[0].state
        timeline.change(
            Setup(
                editing.place(editing.place(timeline.setup.world, 0, "start"), agent, "wall"),
                timeline.setup.learners,
            )
        )
    timeline.seek(step - 1)
    assert timeline.setup.world.start.argmax() == 18


def test_episodes_advance_with_their_first_transition():
    timeline = timeline_of("walk")
    assert timeline.views()[0].episode == 1
    list(to_episode_end(timeline, 3))
    end = timeline.step
    assert (timeline.views()[0].episode, timeline.runs[0].record.transition.terminated) == (3, True)
    assert episode_start(timeline) == end - timeline.views()[0].latest_lengths[-1]
    timeline.seek(0)
    list(to_episode_start(timeline, 4))
    assert (timeline.step, timeline.views()[0].episode, episode_start(timeline)) == (
        end + 1,
        4,
        end,
    )


def test_compared_predictions_see_the_same_transitions():
    timeline = Timeline(Script({0: setup_of("lake", algo="mc", policy="optimal").versus()}))
    timeline.seek(100)
    timeline.change(timeline.setup.changed(1, {"gamma": 0.5, "epsilon": 0.4, "alpha": 0.7}))
    timeline.seek(700)
    first, second = timeline.runs
    assert (first.settings.algo, second.settings.algo, first.settings.alpha.scale) == (
        "mc",
        "td0",
        0.1,
    )
    assert first.checksum == second.checksum


def test_checkpoints_keep_to_their_budget(monkeypatch):
    monkeypatch.setattr(checkpoints, "BUDGET", 150_000)
    monkeypatch.setattr("tdtui.timeline.timeline.LONGEST_STRETCH", 128)
    timeline, direct = timeline_of(), timeline_of()
    timeline.seek(9000)
    kept = {timeline.checkpoints.before(step) for step in range(0, 9001, 50)}
    assert sum(map(timeline.checkpoints.size, kept)) <= 150_000
    assert max(step - timeline.checkpoints.before(step) for step in range(9000)) <= 9000 // 4
    for each in (timeline, direct):
        each.seek(4321)
    assert state_of(timeline) == state_of(direct)


@pytest.mark.parametrize("algo", ["mc", "lambda-return"])
@settings(max_examples=8)
@given(visits=st.lists(st.integers(0, 900), min_size=4, max_size=8))
def test_an_episode_too_long_to_save_is_rewound_all_the_same(algo, visits, monkeypatch):
    monkeypatch.setattr("tdtui.learning.snapshots.LONGEST_COPIED", 20)
    monkeypatch.setattr("tdtui.timeline.timeline.LONGEST_STRETCH", 16)
    timeline = timeline_of(algo=algo, max_steps=400)
    for step in [*visits, 900]:
        direct = timeline_of(algo=algo, max_steps=400)
        timeline.seek(step), direct.seek(step)
        assert state_of(timeline) == state_of(direct)
    assert timeline.checkpoints.size(timeline.checkpoints.before(399)) < 10_000


@given(st.integers(0, 2**32), st.lists(st.integers(1, 700), min_size=1, max_size=8))
def test_a_curve_in_bins_has_the_means_of_its_episodes(monkeypatch, seed, stretches):
    monkeypatch.setattr(curve, "OWN_BINS", 100)
    ended = np.random.default_rng(seed).normal(size=(sum(stretches), 3))
    in_parts, at_once = curve.Curve(), curve.Curve()
    for part in np.split(ended, np.cumsum(stretches)[:-1]):
        in_parts.add(part)
    at_once.add(ended)
    assert as_bytes(in_parts.view()) == as_bytes(at_once.view())
    assert len(in_parts.view().bins) <= 100 + 2 * 90
    expected = [part[:, 1:].mean(axis=0) for part in np.split(ended, range(200, len(ended), 200))]
    assert in_parts.view().means(200)[:, 1:3] == pytest.approx(np.array(expected))


def test_millions_of_episodes_keep_the_curve_small_and_rewind(compiled):
    timeline = timeline_of(parse_map("S.G"), epsilon=0)
    list(to_episode_end(timeline, 123_456))
    earlier = state_of(timeline)
    list(to_episode_end(timeline, 2_000_000))
    view = timeline.views()[0]
    assert (view.episodes, len(view.curve.bins) < 30_000) == (2_000_000, True)
    assert view.curve.means(100_000)[-1, :2].tolist() == [1_950_000.5, -2]
    list(to_episode_end(timeline, 123_456))
    assert state_of(timeline) == earlier


def test_play_stops_at_the_last_step_that_a_run_may_have(monkeypatch):
    monkeypatch.setattr("tdtui.timeline.timeline.Timeline.most_steps", 700)
    session = session_of()
    press(session, "+*12 p")
    while session.stepper.player.playing:
        session.work(1)
    screen = press(session, "")
    assert "step 700 " in screen
    assert "limited to 700 steps" in screen


def test_an_episode_that_outgrows_its_memory_in_place_learns_the_same(compiled, monkeypatch):
    copied = timeline_of(algo="mc", max_steps=5000)
    copied.seek(12_000)
    monkeypatch.setattr("tdtui.learning.memory._GROWN_IN_PLACE", 100)
    grown = timeline_of(algo="mc", max_steps=5000)
    grown.seek(12_000)
    assert state_of(grown) == state_of(copied)


def test_a_remembered_next_action_that_an_edit_forbids_is_not_bootstrapped_from():
    timeline = timeline_of("grid4x3", algo="n-step-sarsa", n=8)
    timeline.seek(15)
    run, setup = timeline.runs[0], timeline.setup
    assert setup.world.layout.kinds[run.state] == "exit"
    world = editing.place(setup.world, run.state, "floor")
    timeline.change(Setup(world, setup.changed(0, {"n": 1}).learners))
    timeline.seek(300)
    assert np.isfinite(run.table[world.allowed]).all()


def test_series_that_share_their_rows_do_not_see_each_others_writing():
    first, second = Series(1), Series(1)
    first.write(0, [[1], [2]])
    second.copy_rows(first)
    first.write(1, [[3]])
    second.write(2, [[4]])
    assert (first.rows.tolist(), second.rows.tolist()) == ([[1], [3]], [[1], [2], [4]])
