"""Every algorithm beyond the lecture's, in each feature that it has a meaning for."""

import re
from pathlib import Path

import pytest

from tdtui.api import Learner, sweep
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.render.drawing.palette import make_palette
from tests.helpers import (
    LECTURE,
    as_bytes,
    cli,
    cli_json,
    interpreted,
    learner_of,
    press,
    resume_of,
    session_of,
    settle,
    state_of,
    timeline_of,
)

NEIGHBOURS = [name for name in ALGORITHMS if name not in LECTURE]
SAMPLERS = [name for name in NEIGHBOURS if not ALGORITHMS[name].sweeps]
SMALL = 80, 24
each_of_them = pytest.mark.parametrize("algo", NEIGHBOURS)


def learned(result):
    return result.get("q") or result["values"]


def test_they_follow_the_lectures_own():
    assert [*ALGORITHMS] == LECTURE + NEIGHBOURS
    assert (len(LECTURE), len(NEIGHBOURS)) == (12, 7)


@each_of_them
def test_both_forms_give_the_same_bits(algo, compiled):
    def results(world):
        learner = learner_of(world, algo=algo, init=0.3, gamma=0.8)
        stretch = learner.advance(600)
        updates = learner.step()[1].updates
        noted = stretch.taken, stretch.ended, updates.changes, updates.reads, learner.save()
        return learner.is_compiled, as_bytes(noted)

    for world in ("grid4x3", "bias"):
        with interpreted():
            was_compiled, expected = results(world)
        assert (was_compiled, results(world)) == (False, (True, expected))


@each_of_them
def test_any_way_to_a_step_gives_the_same_bits_across_changes(algo):
    changes = {"planning": 2} if ALGORITHMS[algo].plans else {}
    timeline, expected = timeline_of("grid4x3", algo=algo), {}
    for step in range(1, 401):
        timeline.advance(1)
        if step == 150:
            timeline.change(timeline.setup.changed(0, {"gamma": 0.5, **changes}))
        expected[step] = state_of(timeline)
    for step in (37, 399, 149, 151, 2, 330):
        timeline.seek(step)
        assert state_of(timeline) == expected[step]


@each_of_them
def test_the_terms_and_updates_of_a_record_tell_what_its_step_did(algo):
    learner = learner_of("grid4x3", algo=algo, init=0.4)
    tables = learner.agent.tables.copy()
    for _ in range(80):
        for each in learner.step()[1].updates:
            assert sum(t.weight * t.value for t in each.target.terms) == pytest.approx(
                each.target.value
            )
            reads = [read for term in each.target.terms for read in term.reads]
            assert ALGORITHMS[algo].traced or all(r.value == tables[r.entry] for r in reads)
            assert each.old == tables[each.entry]
            tables[each.entry] = each.new
    own = slice(1 if ALGORITHMS[algo].tables else 0, None)
    assert (tables[own] == learner.agent.tables[own]).all()


@each_of_them
def test_a_sweeps_runs_start_afresh_and_the_first_is_the_screens(algo):
    options = {"algo": algo, "seed": 3, "episodes": 30}
    [one] = sweep("grid4x3", runs=1, **options)
    alone = Learner("grid4x3", algo=algo, seed=3).run(episodes=30)
    assert one["curve"] == pytest.approx(alone.get("rms_errors", alone["returns"]), abs=1e-12)
    [many] = sweep("grid4x3", runs=48, **options)
    if ALGORITHMS[algo].sweeps:
        assert many["curve"] == pytest.approx(one["curve"])
    else:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("tdtui.lab.sweep.SHARE_RUNS", 1)
            assert many["curve"] == pytest.approx(sweep("grid4x3", runs=48, **options)[0]["curve"])


@pytest.mark.parametrize("algo", SAMPLERS)
def test_explaining_a_log_gives_the_run_that_wrote_it(algo):
    ran = cli_json(
        f"run --world lake --algo {algo} --alpha 1/n^0.7 --init 1 --seed 2 --steps 333 --log l.csv"
    )
    worked = learned(cli_json("explain l.csv"))
    # For V it knows only the states that the log came to.
    assert len(worked) >= 10
    assert worked == {state: learned(ran)[state] for state in worked}
    for form in ("markdown", "csv"):
        assert ALGORITHMS[algo].title in cli(f"explain l.csv --format {form}")
    assert cli("explain l.csv --format latex").isascii()
    assert "\\u" not in cli("explain l.csv --ascii")


@each_of_them
def test_why_ends_at_the_value_that_run_gives(algo):
    options = f"--world grid4x3 --algo {algo} --steps 400 --seed 1"
    result, ran = cli_json(f"why r0c2 {options} --follow 999"), cli_json(f"run {options}")
    last = result["updates"][-1]
    table = ran[{"Q₁": "q1", "Q₂": "q2"}[last["table"]]] if "table" in last else learned(ran)
    assert last["new"] == (table["r0c2"][last["action"]] if last["action"] else table["r0c2"])
    assert result["chain_ends_at"] in ("reward", "initial")


@each_of_them
def test_until_stops_at_the_first_step_with_a_small_error(algo):
    learner = Learner("grid4x3", algo=algo, seed=1)
    truth = cli_json("solve --world grid4x3")["v_star" if ALGORITHMS[algo].finds_policy else "v_pi"]

    def error():
        table = learned(learner.result())
        values = {s: max(v.values()) if isinstance(v, dict) else v for s, v in table.items()}
        return (sum((values[s] - truth[s]) ** 2 for s in truth) / len(truth)) ** 0.5

    bound, steps = round(0.8 * error(), 3), 0
    while error() >= bound:
        steps += bool(learner.step())
    options = f"--world grid4x3 --algo {algo} --seed 1 --until error<{bound}"
    assert cli_json(f"run {options}")["steps"] == steps


@each_of_them
def test_it_is_compared_supposed_stepped_by_line_and_resumed(algo):
    def alone(**given):
        timeline = timeline_of("grid4x3", **given)
        timeline.seek(120)
        return state_of(timeline)

    session = session_of("grid4x3", algo=algo, journal="run.jsonl")
    screen = press(session, "g '120 enter 6", SMALL)
    update = session.stepper.timeline.runs[0].record.shown_update
    shown = re.search(r"target (\S+)", screen)[1].replace("−", "-")
    assert float(shown) == pytest.approx(update.target.value, abs=6e-4)
    assert "▶" in press(session, ")*9 ( S g '120 enter", SMALL)
    press(session, "c y left escape", SMALL)
    rival = session.stepper.setup.learners[1].algo
    assert state_of(session.stepper.timeline) == alone(algo=algo) + alone(algo=rival)
    press(session, "c W enter 'gamma=0.5 enter", SMALL)
    before = state_of(session.stepper.timeline)
    assert before == alone(algo=algo) + alone(algo=algo, gamma=0.5)
    session.close()
    resumed = resume_of("run.jsonl")
    settle(resumed)
    assert state_of(resumed.stepper.timeline) == before
    assert resumed.stepper.timeline.mismatch is None


@each_of_them
def test_in_ascii_every_symbol_has_its_spelling(algo):
    session = session_of("maze", algo=algo, palette=make_palette("none", ascii=True))
    for keys in ("", "g '1500 enter", "6", "2", "7"):
        assert "\\u" not in press(session, keys)


@each_of_them
def test_checks_refuse_it_with_the_reason(algo):
    cli("run --steps 9 --log l.csv")
    assert "its own update of one table" in cli(f"check l.csv --algo {algo}", status=2)


def test_a_picture_of_dynamic_programming_counts_sweeps():
    cli("run --world cliff --algo value-iteration --episodes 10 --out cliff.svg")
    picture = Path("cliff.svg").read_text("utf-8")
    assert ">sweep<" in picture
    assert "10 sweeps" in picture
    assert "episode" not in picture
