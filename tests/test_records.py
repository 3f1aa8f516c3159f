"""An algorithm is one record, and an update names its own entry and its inputs."""

import ast
import inspect
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.api import Learner, sweep
from tdtui.learning.algorithm import Algorithm, register
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.learner import Move
from tdtui.learning.targets import Entry, Read
from tdtui.learning.values import Q, max_Q, update
from tdtui.render.drawing.palette import make_palette
from tdtui.render.step import step_page
from tdtui.render.world.marks import Marks
from tests.helpers import (
    LECTURE,
    ROOT,
    cli,
    cli_json,
    interpreted,
    learner_of,
    press,
    session_of,
    timeline_of,
)


def halfway(agent, S, A, R, S_next, A_next):
    """Q(S,A) ← Q(S,A) + α·[R + γ·(Q(S′,A′) + max Q(S′,·))/2 − Q(S,A)]"""
    target = R + agent.gamma * (Q(agent, S_next, A_next) + max_Q(agent, S_next)) / 2
    update(agent, S, A, target)


def relay(agent, S, A, R, S_next, A_next):
    """A second table learns as Q-learning does, and the first moves toward it."""
    update(agent, S, A, R + agent.gamma * max_Q(agent, S_next, 2), 2)
    update(agent, S, A, Q(agent, S, A, 2), 1)


@pytest.fixture
def added():
    """All that it takes to add an algorithm."""
    register(Algorithm(
        "halfway", "Halfway", "Between SARSA and Q-learning", halfway,
        control=True, chooses_ahead=True, target="R + γ·(Q(S′,A′) + max Q(S′,·))/2",
    ))  # fmt: skip
    register(Algorithm(
        "relay", "Relay", "Two tables", relay,
        control=True, tables=("Q₁", "Q₂"), target="R + γ·max Q₂(S′,·)",
    ))  # fmt: skip
    yield
    del ALGORITHMS["halfway"], ALGORITHMS["relay"]


def test_a_new_algorithm_steps_rewinds_compares_and_replays(added):
    session = session_of(journal="run.jsonl", init=2)
    assert "Between SARSA and Q-learning" in press(session, "a 'halfway enter")
    screen = press(session, "d up right")
    assert "δ = R + γ·(Q(S′,A′) + max Q(S′,·))/2 − Q(S,A)" in screen
    assert re.search(r"= +1 +− +2 += −1 *\n", screen + "\n")
    assert re.search(r"= +2 +\+ 0.5 · \(−1\) = 1.5 ▼ +Q\(r3c0,up\)", screen)
    screen = press(session, "d space*2")
    assert re.search(r"The target read Q\(r\dc\d,\w+\) \S+, Q\(r\dc\d,\w+\) ", screen)
    assert press(session, "g '300 enter g '4 enter").split("\n")[:-2] == screen.split("\n")[:-2]
    assert "Halfway vs SARSA" in press(session, "c")
    session.close()
    assert cli_json("replay run.jsonl")["settings"]["algo"] == "halfway"


def test_a_new_algorithm_is_explained(added):
    options = "--algo halfway --actions a,b --alpha .5 --init t:a=2,t:b=4"
    first, second = cli_json(f"explain s,a,1,t,a,6 {options}")["updates"]
    assert (first["target"], first["new"], second["new"]) == (4, 2, 4)


@pytest.mark.parametrize("algo", ["halfway", "relay"])
def test_a_new_algorithm_is_swept_compiled(added, compiled, algo):
    [row] = sweep("cliff", runs=1, episodes=15, algo=algo, seed=2)
    with interpreted():
        assert (
            row["curve"].tolist() == Learner("cliff", algo=algo, seed=2).run(15)["returns"].tolist()
        )


def test_a_step_may_update_several_tables(added):
    _, record = learner_of(algo="relay").step(Move(0))
    second, first = record.updates
    assert (second.entry, second.new, first.entry, first.new) == (
        (2, 36, 0),
        -0.5,
        (1, 36, 0),
        -0.25,
    )
    assert first.target.onward[0].reads == (Read(Entry(2, 36, 0), -0.5, 1),)
    assert record.after[36, 0] == -0.375
    screen = press(session_of(algo="relay"), "d up z")
    assert "Q₂(r3c0,up) ← 0 + 0.5·(−1) = −0.5" in screen
    assert "+ 0.5 · (−0.5) = −0.25 ▼   Q₁(r3c0,up)" in screen


def test_explain_names_each_updates_table(added):
    text = cli("explain s,a,1 --actions a,b --algo relay --alpha 1")
    assert re.search(r"(?s)final table is the mean.*Q₂\(s,a\).*Q₁\(s,a\)", text)


@pytest.mark.parametrize(
    ("changes", "lacking"),
    [
        ({"waits": ""}, "for the end"),
        ({"waits": True}, "for the end"),
        ({"chooses_ahead": False}, "chooses_ahead"),
    ],
)
def test_a_record_that_lacks_what_its_rule_needs_is_refused(changes, lacking):
    with pytest.raises(ValueError, match=lacking):
        register(replace(ALGORITHMS["n-step-sarsa"], name="other", **changes))


def test_a_step_may_have_no_transition():
    timeline = timeline_of()
    timeline.drive(Move(0))
    view = timeline.views()[0]
    record = replace(view.record, transition=None)
    page = step_page(replace(view, record=record), make_palette("none"))
    lines = ["".join(text for text, _ in line) for line in page]
    assert lines[0] == "The agent has not moved"
    assert lines[-1].endswith("Q(r3c0,up)")
    assert Marks.of(replace(view, record=record), None, True).moved == -0.5


@pytest.mark.parametrize("algo", LECTURE)
@settings(max_examples=6)
@given(seed=st.integers(0, 999), alpha=st.sampled_from(["0.3", "1/n^0.7"]), summed=st.booleans())
def test_the_updates_alone_tell_what_a_step_did(algo, seed, alpha, summed):
    options = {"seed": seed, "alpha": alpha, "summed": summed, "init": 0.4, "max_steps": 12}
    learner = learner_of("grid4x3", algo=algo, **options)
    table, made = learner.table.copy(), 0
    for _ in range(60):
        _, record = learner.step()
        for each in record.updates:
            terms, entry = each.target.terms, each.entry[1:]
            assert sum(t.weight * t.value for t in terms) == pytest.approx(each.target.value)
            for term in (term for term in terms if term.reads):
                assert sum(r.share * r.value for r in term.reads) == pytest.approx(term.value)
                assert all(
                    r.value in (record.before[r.entry[1:]], table[r.entry[1:]]) for r in term.reads
                )
            assert not each.own or each.delta == each.target.value - each.old
            assert each.change == pytest.approx(each.alpha * each.delta * each.trace)
            assert each.new == pytest.approx(table[entry] + each.change)
            table[entry], made = each.new, made + 1
        if record.transition.over or not summed:
            assert table == pytest.approx(record.after)
    assert made > 40


def test_sarsas_update_names_the_entry_that_it_read():
    learner = learner_of(algo="sarsa", init=2, gamma=0.5)
    [each] = learner.step(Move(0, next_action=1))[1].updates
    assert each[:4] == ((0, 36, 0), 2, 0.5, 1)
    assert [term[:3] for term in each.target.terms] == [
        (1, -1, ()),
        (0.5, 2, (Read(Entry(0, 24, 1), 2, 1),)),
    ]


def test_a_long_episodes_record_lists_its_first_updates_with_their_terms():
    learner = learner_of(algo="lambda-return", max_steps=3000, init=1)
    learner.advance(2999)
    updates = learner.step(most_noted=50)[1].updates
    assert [each.step for each in updates] == list(range(1, 51))
    for each in updates:
        assert sum(t.weight * t.value for t in each.target.terms) == pytest.approx(
            each.target.value
        )


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_a_rule_fits_on_a_screen_and_its_record_is_whole(algorithm):
    assert len(inspect.getsourcelines(algorithm.rule)[0]) <= 24
    assert "←" in algorithm.rule.__doc__
    source = inspect.getsource(algorithm.rule)
    assert all(line.code for line in algorithm.learning_lines)
    assert all(piece in source for line in algorithm.learning_lines for piece in line.code)
    assert algorithm.backup


def test_no_code_outside_learning_asks_which_algorithm_it_has():
    asking = [
        f"{path}:{node.lineno}"
        for path in (ROOT / "tdtui").rglob("*.py")
        if "learning" not in path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Compare)
        and any(
            isinstance(part, ast.Constant) and part.value in ALGORITHMS for part in ast.walk(node)
        )
    ]
    assert asking == []
