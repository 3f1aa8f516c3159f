"""Dyna-Q and prioritized sweeping: their rules against plain loops."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.learning.learner import Move
from tdtui.learning.streams import Stream
from tdtui.timeline.script import Setup
from tdtui.worlds import editing
from tests import plain
from tests.helpers import cli, cli_json, learner_of, timeline_of
from tests.test_rules import alphas, seeds

PLANNERS = ["dyna-q", "prioritized-sweeping"]
worlds = st.sampled_from(["cliff", "grid4x3", "lake", "teleport", "bias"])


class PlainPlanner:
    """With dicts. It has no queue: it looks through its whole model for the largest |δ|."""

    def __init__(self, world, settings):
        self.settings, self.end, self.model, self.counts = settings, world.end, {}, Counter()
        self.actions = [np.flatnonzero(row).tolist() for row in world.allowed]
        self.q = {(s, a): settings.init for s in range(world.end) for a in self.actions[s]}

    def delta(self, pair):
        reward, onward = self.model[pair]
        best = 0 if onward == self.end else max(self.q[onward, a] for a in self.actions[onward])
        return reward + self.settings.gamma * best - self.q[pair]

    def update(self, pair):
        self.counts[pair] += 1
        self.q[pair] += plain.at(self.settings.alpha, self.counts[pair]) * self.delta(pair)

    def learn(self, pair, outcome, tickets):
        self.model[pair] = outcome
        self.update(pair)
        for ticket in tickets:
            if self.settings.algo == "dyna-q":
                self.update([*self.model][int(ticket * len(self.model))])
                continue
            worst = max(sorted(self.model), key=lambda pair: abs(self.delta(pair)))
            if abs(self.delta(worst)) > self.settings.theta:
                self.update(worst)


@pytest.mark.parametrize("algo", PLANNERS)
@settings(max_examples=15)
@given(seeds, worlds, st.sampled_from(["0.3", "1"]), st.integers(1, 7))
def test_it_agrees_with_plain_loops(algo, seed, world, alpha, planning):
    options = {"seed": seed, "alpha": alpha, "planning": planning, "gamma": 0.9, "init": 0.5}
    learner = learner_of(world, algo=algo, max_steps=25, **options)
    taken, expected = (
        learner.advance(150).transitions,
        PlainPlanner(learner.world, learner.settings),
    )
    tickets = (Stream(seed, 0, 0, planning).words(1, 150) + 0.5) / 2**32
    for s, a, r, onward, row in zip(
        *(column.tolist() for column in taken[:4]), tickets, strict=True
    ):
        expected.learn((s, a), (r, onward), row)
    assert {pair: learner.table[pair] for pair in expected.q} == expected.q


@pytest.mark.parametrize("algo", PLANNERS)
@settings(max_examples=8)
@given(seeds, worlds, alphas)
def test_no_planning_is_q_learning(algo, seed, world, alpha):
    one = learner_of(world, algo=algo, planning=0, seed=seed, alpha=alpha)
    other = learner_of(world, algo="q-learning", seed=seed, alpha=alpha)
    assert (one.advance(300).taken == other.advance(300).taken).all()
    assert (one.table == other.table).all()


def test_dyna_picks_each_seen_pair_alike_however_often_it_was_taken():
    learner, picked = learner_of(algo="dyna-q", planning=900), Counter()
    for action in (3, 3, 3, 3, 2, 0):
        rows = learner.step(Move(action))[1].updates.planned
    picked.update(rows["action"].tolist())
    assert sorted(picked) == [0, 2, 3]
    assert all(250 < times < 350 for times in picked.values())


def test_a_reward_goes_back_along_the_way_that_led_to_it():
    text = "A,go,0,B,go,0,C,go,1 --actions go --alpha 1 --gamma .5 --algo prioritized-sweeping"
    updates = cli_json(f"explain {text}")["updates"]
    assert [(u["state"], u["new"], u["planned"]) for u in updates[2:]] == [
        ("C", 1, False), ("B", 0.5, True), ("A", 0.25, True),
    ]  # fmt: skip
    assert "  ◇  B → C    target = 0 + 0.5·1 = 0.5\n" in cli(f"explain {text}")


def test_the_queue_follows_a_change_of_gamma_and_an_action_that_is_taken_away():
    timeline = timeline_of("grid4x3", algo="prioritized-sweeping", epsilon=1, alpha=1, planning=50)
    timeline.seek(400)
    world = editing.place(timeline.setup.world, 3, "floor")
    timeline.change(Setup(world, timeline.setup.changed(0, {"gamma": 0.5}).learners))
    for step in (400, 450):
        timeline.seek(step)
        view = timeline.runs[0].view()
        beliefs = view.beliefs
        assert not (beliefs.known & ~world.allowed).any()
        for s, a in np.argwhere(beliefs.known):
            delta = (
                beliefs.reward[s, a] + 0.5 * view.values[beliefs.onward[s, a]] - view.table[s, a]
            )
            assert beliefs.priority[s, a] == (abs(delta) if abs(delta) > 1e-4 else 0)
