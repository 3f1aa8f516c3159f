"""Double Q-learning: its rule against plain loops, and its two tables wherever they show."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.learning.streams import Stream
from tests import plain
from tests.helpers import cli, cli_json, learner_of, press, session_of
from tests.test_rules import alphas, seeds

SMALL = 80, 24


@settings(max_examples=20)
@given(seeds, alphas, st.sampled_from(["bias", "grid4x3", "cliff"]), st.booleans())
def test_it_agrees_with_plain_loops(seed, alpha, world, summed):
    options = {"seed": seed, "alpha": alpha, "gamma": 0.9, "init": 0.5, "summed": summed}
    learner = learner_of(world, algo="double-q", max_steps=15, **options)
    allowed, end = learner.world.allowed, learner.world.end
    taken, draws = learner.advance(300).transitions, Stream(seed, 0, 0, 2).words(1, 300) / 2**32
    pairs = [(s, a) for s, a in np.argwhere(allowed[:end]).tolist()]
    tables = [dict.fromkeys(pairs, 0.5) for _ in range(2)]
    counts, held = Counter(), Counter()
    for s, a, r, onward, _, over, (coin, ticket) in zip(*taken, draws, strict=True):
        own = int(coin >= 0.5)
        target = r
        if onward != end:
            row = {b: tables[own][onward, b] for b in np.flatnonzero(allowed[onward])}
            best = [b for b in row if row[b] == max(row.values())]
            target += 0.9 * tables[1 - own][onward, best[int(ticket * len(best))]]
        counts[own, s, a] += 1
        step_size = plain.at(learner.settings.alpha, counts[own, s, a])
        held[own, s, a] += step_size * (target - tables[own][s, a])
        while held and (over or not summed):
            (table, *pair), change = held.popitem()
            tables[table][tuple(pair)] += change
    mean, *found = learner.agent.tables
    for pair in tables[0]:
        assert [each[pair] for each in found] == pytest.approx([each[pair] for each in tables])
        assert mean[pair] == (found[0][pair] + found[1][pair]) / 2


def test_it_acts_on_the_sum_and_its_coin_is_fair():
    learner, first = learner_of("cliff", algo="double-q", epsilon=0), 0
    for _ in range(600):
        total = learner.agent.tables[1:].sum(axis=0)
        record = learner.step()[1]
        assert total[record.transition[:2]] == total[record.transition.state].max()
        first += record.shown_update.entry.table == 1
    assert 260 < first < 340


def test_a_rules_words_leave_the_worlds_alone():
    with_draws, without = Stream(7, 3, 4, 5), Stream(7, 3, 4)
    assert (with_draws.words(9, 20)[:, :-5] == without.words(9, 20)).all()
    assert (with_draws.words(12, 2)[:, -5:] == Stream(7, 3, 0, 5).words(0, 14)[12:]).all()


def test_it_reaches_the_optimal_values():
    options = "--world maze --algo double-q --alpha 1 --epsilon 1 --seed 1"
    learned, solved = cli_json(f"run {options} --steps 1000000"), cli_json("solve --world maze")
    for table in ("q", "q1", "q2"):
        assert learned[table]["r2c0"] == pytest.approx(solved["q_star"]["r2c0"])


def test_both_tables_are_in_view_and_the_step_names_each_part():
    session = session_of("bias", algo="double-q")
    screen = press(session, "space*41", SMALL)
    assert re.search(r"Q₁ +0 +0 +Q₁ +0 +0 −.110 +0 +0 +0 −.110 0.090 +0 −.110\n", screen)
    assert re.search(r"Q₂ −.011 +0 +Q₂( +0){7} 0.090 +0 +0\n", screen)
    screen = press(session_of(algo="double-q"), "space*410")
    assert "Q₂ picks A* = down (−0.75), and Q₁ values it at −1.375" in screen
    assert "δ =  R + γ · Q₁(S′,A*) − Q₂(S,A)" in screen


def test_the_tables_come_and_go_with_the_algorithm():
    session = session_of("bias")
    assert "8 tables" not in press(session, "space", SMALL)
    assert "it acts on their mean" in press(session, "a 'double enter", SMALL)
    assert "TD error" in press(session, "a 'sarsa enter", SMALL)
    assert "enter: switch to Double Q" in press(session, "8", SMALL)


def test_why_and_explain_say_which_table():
    options = "--world bias --algo double-q --seed 1"
    ran = cli_json(f"run {options} --steps 200 --log log.csv")
    worked = cli_json("explain log.csv")
    assert [worked[table] for table in ("q", "q1", "q2")] == [ran[t] for t in ("q", "q1", "q2")]
    history = cli_json(f"why B {options} --steps 200")["updates"]
    listed = [each for each in worked["updates"] if each["state"] == "B"]
    assert [(u["table"], u["new"]) for u in history] == [(u["table"], u["new"]) for u in listed]
    assert "B, Q₂" in cli("explain log.csv --final")
    assert "solves for one table" in cli("explain log.csv --batch", status=2)
