"""What a user sees of dynamic programming: the terms of a backup, its successors, the contraction."""

import re
from pathlib import Path

import pytest

from tdtui.render.drawing.palette import make_palette
from tdtui.render.step import step_remarks
from tdtui.render.step.writer import Writer
from tdtui.render.world.marks import Marks
from tests.app import screen_of
from tests.helpers import cli_json, press, session_of, setup_of, timeline_of
from tests.test_dynamic_programming import SWEEPERS
from tests.test_step_panel import NUMBER, PLAIN, evaluated, text_of

SMALL = 80, 24


def test_every_term_of_the_sum_is_in_sight_at_80_by_24():
    screen = press(session_of("grid4x3", algo="value-iteration"), "space*14", SMALL)
    assert "V(r0c2) ← max(0.09, 0.72, 0.09, 0) = 0.72 ▲" in screen
    assert "→ 0.8·(0+0.9·1)+0.1·(0+0.9·0)+0.1·(0+0.9·0) = 0.72" in screen
    assert len(re.findall(r"\n  [↑→↓←] 0.8·", screen)) == 4
    screen = press(session_of("corners", algo="policy-evaluation"), "space*2", SMALL)
    assert "V(r0c2) ← 0.25·(−1 + (−1) + (−1) + (−2)) = −1.25 ▼" in screen
    assert "← −1 + 1·(−1) = −2  s′ r0c1" in screen


@pytest.mark.parametrize("algo", SWEEPERS)
@pytest.mark.parametrize("world", ["lake", "windy-stochastic", "bias"])
def test_every_sum_is_right_to_its_last_digit(algo, world):
    timeline, checked = timeline_of(world, algo=algo, init=0.3), 0
    for step in range(1, 600, 13):
        timeline.seek(step)
        for remark in step_remarks(timeline.runs[0].record, PLAIN):
            for line in map(text_of, (*remark.lines, remark.brief or [])):
                if found := re.match(rf"\S+ +(?:← )?(.+) = ({NUMBER})", line):
                    unit = 10.0 ** -Writer(timeline.runs[0].record, PLAIN).digits.decimals
                    assert evaluated(found[1]) == pytest.approx(evaluated(found[2]), abs=1.5 * unit)
                    checked += 1
    assert checked > 100


def test_the_successors_are_lit_and_a_goal_among_them_too():
    session = session_of("corners", algo="policy-evaluation", palette=make_palette("256"))
    press(session, "space", SMALL)
    view, screen = session.stepper.timeline.runs[0].view(), screen_of(session)
    marks = Marks.of(view, None, True)
    assert (marks.origin, marks.successors) == (1, {0, 1, 2, 5})
    x, y = screen.find("GOAL")
    assert screen.canvas.inks[y][x].bg == session.palette.agent.bg


def test_policy_iteration_says_when_it_improves_and_when_it_is_stable():
    session = session_of("grid4x3", algo="policy-iteration")
    assert "is not yet below θ" in press(session, "e")
    screen = press(session, "/ 'settled enter")
    assert "V has settled. π turns greedy, which changes 9 states." in screen
    assert "◆ new action" in screen
    assert len(re.findall(r"◆ +[↑→↓←]", screen)) == 9
    assert "π is greedy already, so it is stable." in press(session, "/ 'stable enter")


def test_line_by_line_the_policy_improves_after_the_backup():
    session = session_of("grid4x3", algo="policy-iteration")
    assert re.search(r"▶ +if Δ < θ: make π greedy +9 change", press(session, "/ 'settled enter 6"))
    assert "◆ new action" not in press(session, "(")


def test_the_expected_backup_stands_beside_the_sampled_one():
    screen = press(session_of("walk", algo="policy-evaluation", init=0), "c space*5")
    assert "0.5·((0 + 1·0) + (1 + 1·0)) = 0.5" in screen
    session = session_of("walk", algo="td0", init=0.5)
    screen = press(session, "c o a 'policy-eval enter d left*3")
    assert "Its sampled target is 0; the expected one, from the same V, is 0.25" in screen


def test_the_convergence_view_shows_the_error_under_its_bound():
    screen = press(session_of("teleport", algo="value-iteration"), "e*6 2", SMALL)
    ran = cli_json("run --world teleport --algo value-iteration --episodes 6")
    truth = cli_json("solve --world teleport")["v_star"]
    worst, first = max(abs(truth[s] - ran["values"][s]) for s in truth), max(truth.values())
    assert f"‖V − v*‖∞ {worst:.3f} ≤ 0.9^6·{first:.3f} = {0.9**6 * first:.3f}" in screen
    assert f"Sweep 6: largest change Δ {ran['largest_changes'][-1]:.3f}" in screen


def test_no_bound_is_claimed_at_gamma_1_or_after_a_change():
    assert "no shrinking is guaranteed" in press(session_of(algo="value-iteration"), "e 2", SMALL)
    session = session_of("teleport", algo="value-iteration")
    assert "≤" not in press(session, "e 2 : 'gamma␣.5 enter", SMALL)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("d", "no agent to drive"),
        ("e L", "every seed gives this run"),
        ("4", "samples none"),
        ("Q", "no questions on value-iteration"),
        ("W enter 'move=up enter", "this run has no 'move'"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(keys, reason):
    assert reason in press(session_of(algo="value-iteration"), keys)


def test_an_error_that_is_only_rounding_is_not_held_to_the_bound():
    session = session_of(algo="policy-evaluation", gamma=0.999)
    assert "‖V − v_π‖∞ 0, to rounding" in press(session, "2 g 'e␣50000 enter", SMALL)


def test_states_that_are_walled_in_count_unless_gamma_is_1():
    Path("m.txt").write_text("S.#.\n.G#.\n")
    assert "settled, but for walled-in states" in press(
        session_of("m.txt", algo="value-iteration"), "e*6"
    )
    screen = press(session_of("m.txt", algo="value-iteration", gamma=0.9), "e*6 2")
    assert "‖V − v*‖∞ 5.314 ≤ 0.9^6·10.000 = 5.314" in screen
    assert "is not yet below θ" in screen


def test_a_setting_that_only_the_second_learner_has_stays_shared():
    setup = setup_of("corners", algo="value-iteration").versus({"algo": "td0", "policy": "optimal"})
    first, second = setup.changed(0, {"gamma": 0.5}).changed(0, {"algo": "mc"}).learners
    assert (first.policy, second.policy, second.gamma) == ("optimal", "optimal", 0.5)
