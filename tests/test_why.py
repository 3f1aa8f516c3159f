"""Histories and chains of bootstraps, against the run's log."""

import re

import numpy as np
import pytest

from tdtui.learning.learner import Move
from tdtui.timeline.questions import history as histories
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import History
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Timeline
from tests.brute_force import NAMES, VARIANTS, Replayed
from tests.helpers import cli, cli_json, finished, interpreted, setup_of, timeline_of

STEPS = 400
NUMBERS = "step", "target", "delta", "old", "new", "trace"


def same(found, expected):
    assert [each["action"] for each in found] == [each.action for each in expected]
    assert [each[name] for each in found for name in NUMBERS] == pytest.approx(
        [getattr(each, name) for each in expected for name in NUMBERS]
    )


def check_why(run):
    states = {run.steps[step].row["state"] for step in (1, 30, STEPS - 20)}
    for state in sorted(states):
        answer = cli_json(f"why {state} {run.options} --steps {STEPS} --follow 30")
        updates, expected = answer["updates"], [u for u in run.updates if u.state == state]
        same(updates, expected)

        flips = {}
        for step in run.flips(state):
            last = max(n for n, update in enumerate(expected) if update.step <= step)
            # Of a step's several updates, it is the last that changed the greedy actions.
            row = {
                action: run.steps[step - 1].table[state, action] for action in run.actions[state]
            }
            for n, update in enumerate(expected):
                if update.step == step and not (
                    run.settings.summed or run.settings.algorithm.traced
                ):
                    before = {action for action in row if row[action] == max(row.values())}
                    row[update.action] = update.new
                    if before != {action for action in row if row[action] == max(row.values())}:
                        last = n
            flips[last] = run.greedy(step, state)
        assert {n: each["flip"] for n, each in enumerate(updates) if each["flip"]} == flips

        chain = expected[-1:]
        while chain[-1].writer and len(chain) <= 30:
            chain.append(chain[-1].writer)
        same(answer["chain"], chain)
        assert [link["state"] for link in answer["chain"]] == [each.state for each in chain]
        if len(chain) <= 30:
            assert answer["chain_ends_at"] == ("initial" if chain[-1].read else "reward")


@pytest.mark.parametrize(("world", "settings"), VARIANTS, ids=NAMES)
def test_history_flips_and_chain_are_the_logs(world, settings):
    with interpreted():
        check_why(Replayed(world, STEPS, **settings))


def test_so_they_are_compiled(compiled):
    check_why(Replayed("cliff", STEPS, algo="q-lambda"))


def test_a_history_that_outgrows_its_room_and_its_memory_is_still_whole(monkeypatch):
    monkeypatch.setattr("tdtui.timeline.questions.scanner._FIRST_ROOM", 2)
    monkeypatch.setattr(histories, "KEPT_UPDATES", 5)
    run, timeline = Replayed("walk", STEPS, algo="mc"), timeline_of("walk", algo="mc")
    timeline.seek(STEPS)
    history = History(timeline, 0, 2)
    finished(history.scan(STEPS))
    expected = [update for update in run.updates if update.state == "C"]
    assert history.updates(0, 10**9)["new"] == pytest.approx([each.new for each in expected])
    assert history.updates(7, 20)["new"] == pytest.approx([each.new for each in expected[7:20]])
    for step in range(0, STEPS, 37):
        assert history.count_at(step) == sum(each.step <= step for each in expected)
    assert history.samples[history.best_entry(0)][-1].tolist() == [
        expected[-1].step,
        pytest.approx(expected[-1].new),
    ]


def chain_from(timeline, state, row=-1, learner=0):
    history, chain = History(timeline, learner, state), Chain(timeline, learner)
    finished(history.scan(timeline.step))
    finished(chain.add(state, history.updates(0, history.count)[row]))
    while not chain.ending:
        finished(chain.follow())
    return history, chain


def test_the_goals_reward_travels_back_along_the_edge():
    timeline = timeline_of(epsilon=0)
    timeline.seek(5000)
    _, chain = chain_from(timeline, 36)
    assert [link.state for link in chain.links] == [36, *range(24, 36)]
    assert [link.update["new"] for link in chain.links] == pytest.approx(range(-13, 0))
    assert chain.ending == "reward"


def test_an_update_late_in_a_long_episode_has_its_terms():
    timeline = timeline_of(algo="lambda-return", max_steps=3000)
    timeline.seek(3000)
    _, chain = chain_from(timeline, 36)
    [link] = chain.links
    assert link.update["t"] > 2500
    assert sum(t.weight * t.value for t in link.target.terms) == pytest.approx(
        link.update["target"]
    )
    assert chain.ending == "initial"


def test_driven_moves_changes_and_a_second_learner_are_in_the_history():
    timeline, seen = Timeline(Script({0: setup_of().versus()})), []
    for step in range(120):
        if step == 50:
            timeline.change(timeline.setup.changed(1, {"alpha": 0.25}))
        if 20 <= step < 30:
            timeline.drive(Move(step % 4))
        else:
            timeline.advance(1)
        seen += [(step + 1, u.new) for u in timeline.runs[1].record.updates if u.entry.state == 36]
    history, _ = chain_from(timeline, 36, learner=1)
    assert history.updates(0, history.count)[["step", "new"]].tolist() == seen
    assert np.unique(history.updates(0, history.count)["alpha"]).tolist() == [0.25, 0.5]


def test_why_prints_one_actions_updates():
    lines = cli("why r2c10:right --steps 600 --seed 1").splitlines()
    assert lines[0] == "r2c10:right: 3 updates in 600 steps of Q-learning on cliff"
    assert lines[5].split() == ["588", "right", "-1.5", "-0.75", "-0.75", "-1.125", "up"]
    assert "true -2" in lines[7]
    assert cli("why R2C10 --steps 600 --seed 1 --ascii --follow 3").isascii()
    assert cli_json("why r0c11 --steps 0")["updates"] == []
    by_episodes = cli_json("why C --world walk --episodes 3 --seed 1")
    assert by_episodes["steps"] == cli_json("run --world walk --episodes 3 --seed 1")["steps"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("why r3c5 --steps 9", "r3c5 is a cliff, which has no value"),
        ("why r2c3:jump --steps 9", "unknown action 'jump'; choose from up, right"),
        ("why C:left --world walk --steps 9", "ask for C alone"),
        ("why Z --world walk --steps 9", "its states are A, B, C, D, E"),
        ("why r2c3", "say how long"),
    ],
)
def test_bad_questions(line, cause):
    assert cause in cli(line, status=2)


def test_the_pages_that_a_frame_needs_are_not_learned_again(monkeypatch):
    monkeypatch.setattr(histories, "KEPT_UPDATES", 5)
    timeline = timeline_of(algo="mc", max_steps=100)
    timeline.seek(500)
    history = History(timeline, 0, 36)
    finished(history.scan(500))
    first = history.updates(0, 9).tobytes()
    monkeypatch.setattr(history, "_rereader", None)
    assert (history.count_at(500), history.updates(0, 9).tobytes()) == (history.count, first)


def test_a_run_that_has_diverged_gives_strict_json():
    options = "--world walk19 --algo td-lambda --alpha 1 --lambda 1 --seed 1"
    assert cli_json(f"why J {options} --steps 30000 --follow 2")["updates"][-1]["new"] is None


def test_a_lambda_return_names_the_later_return_that_it_is_made_of():
    line = "why C --world walk --algo lambda-return --seed 1 --episodes 3 --follow 3 --lambda"
    assert cli_json(f"{line} 1")["chain"][0]["target"] == 1
    assert "It ends at R 0 and G′ 1.000, the return that came after." in cli(f"{line} 1")
    assert re.search(r"R 0, V\(D\) 0.\d+, G′ 0.\d+", cli(f"{line} 0.5"))
    assert "G′" not in cli(f"{line} 0")


def test_an_even_expectation_is_followed_to_its_best_action():
    with interpreted():
        check_why(Replayed("cliff", STEPS, algo="expected-sarsa", epsilon=1))
