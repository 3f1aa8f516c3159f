"""`y`: the list, its keys, and the chain on the grid."""

import re

import pytest
from textual import events

from tdtui.render.drawing.numbers import signed, value
from tdtui.ui.actions import asking_why
from tests.app import screen_of
from tests.brute_force import Replayed
from tests.helpers import LECTURE, journal_of, press, replay_of, resume_of, session_of

SMALL = 80, 24


def chosen_row(screen):
    return next(line for line in screen.splitlines() if line.startswith("▶"))[1:]


def shows(row, update):
    numbers = value(update.target), signed(update.delta), value(update.old), value(update.new)
    return re.match(rf" *{update.step:,} .*" + " .*".join(map(re.escape, numbers)), row)


def updates_of(state, world="cliff", steps=600, **settings):
    return [u for u in Replayed(world, steps, **settings).updates if u.state == state]


@pytest.mark.parametrize("algo", LECTURE)
def test_the_rows_are_the_logs_and_enter_goes_to_one(algo):
    session, expected = (
        session_of("grid4x3", algo=algo),
        updates_of("r2c0", "grid4x3", 200, algo=algo),
    )
    screen = press(session, "g '200 enter : 'r2c0 enter y", SMALL)
    assert f"Why r2c0  {len(expected)} updates" in screen
    assert shows(chosen_row(screen), expected[-1]), screen
    assert "true" in screen.split("Why")[1]
    assert shows(chosen_row(press(session, "home down down", SMALL)), expected[2])
    screen = press(session, "enter", SMALL)
    assert f"step {expected[2].step} " in screen
    assert shows(chosen_row(screen), expected[2])


def test_flips_are_marked_and_shift_goes_between_them():
    run, session = Replayed("cliff", 600), session_of()
    flips, arrows = (
        run.flips("r2c2"),
        dict(zip(("up", "right", "down", "left"), "↑→↓←", strict=True)),
    )
    screen = press(session, "g '600 enter : 'r2c2 enter y home", SMALL)
    assert f", {len(flips)} flips" in screen
    for step in flips[1:6]:
        row = chosen_row(press(session, "shift+down", SMALL))
        assert row.split()[0] == str(step)
        assert f"◆{''.join(arrows[action] for action in run.greedy(step, 'r2c2'))} " in row + " "


def test_the_chain_is_listed_and_lit_on_the_grid_back_to_the_goal():
    session = session_of(epsilon=0)
    screen = press(session, "f*2 space : 'r2c8 enter y left*9")
    assert "a chain of 4 updates" in screen
    assert "It ends at a reward: −1" in screen
    assert re.search(r"Q\(r2c9,right\) .* R −1, Q\(r2c10,right\) −2.000", screen)
    canvas, tail = screen_of(session).canvas, {ink.bg for ink in session.palette.tail}
    _, y = screen_of(session).find(" r2 ")
    lit = "".join(
        c for c, ink in zip(canvas.characters[y], canvas.inks[y], strict=True) if ink.bg in tail
    )
    assert re.findall(r"−\d+", lit) == ["−4", "−3", "−2", "−1"]
    assert "━━━" in screen.splitlines()[y + 1]

    press(session, "enter")
    assert session.stepper.timeline.runs[0].record.transition.terminated
    assert "a chain of 3 updates" in press(session, "right")
    assert "flip" in press(session, "right right")
    assert "Why" not in press(session, "escape")


def test_it_follows_the_run_and_the_cursor():
    session = session_of()
    assert "has had no update yet" in press(session, "y")
    assert "no update yet" in press(session, "left")
    assert f"{len(updates_of('r3c0', steps=40))} updates" in press(session, "space*40")
    assert "to come" in press(session, "home enter")
    screen = screen_of(session)
    x, y = screen.find("GOAL")
    screen.click(x, y)
    assert "r3c11 has no value" in screen.text
    assert "r3c11 is a goal" in press(session, "y")
    assert "Why r3c11" in screen.text
    assert "Why r2c11" in press(session, "up")


def test_the_mouse_chooses_a_row():
    session, expected = session_of(), updates_of("r3c0", steps=40)
    press(session, "g '40 enter : 'r3c0 enter y", SMALL)
    screen = screen_of(session)
    x, y = screen.find("▶")
    screen.click(x + 5, y - 2)
    screen.mouse(events.MouseScrollUp, x + 5, y - 2)
    assert shows(chosen_row(screen.text), expected[-4])


def test_in_a_comparison_a_replay_and_after_a_resume():
    session, expected = session_of(journal="run.jsonl"), updates_of("r2c2", algo="sarsa")
    screen = press(session, "g '600 enter c o : 'r2c2 enter y", SMALL)
    assert "Why r2c2 SARSA" in screen
    assert shows(chosen_row(screen), expected[-1])
    session.close()
    assert shows(chosen_row(press(replay_of(), "g 'end enter", SMALL)), expected[-1])
    assert shows(chosen_row(press(resume_of(journal_of(session)), "up", SMALL)), expected[-2])


def test_a_chain_ends_where_an_edit_reset_the_value():
    session = session_of("grid4x3")
    press(session, "f i : 'r0c3 enter . space u i / 'state=r0c3 enter")
    assert "an edit of the map set Q(r0c3,exit) to 0.000" in press(session, ": 'r0c2 enter y left")


def test_at_the_end_of_an_errand_it_asks_about_the_state_just_left():
    session = session_of("gym:Taxi")
    assert "no update yet" not in press(session, "e y")


def test_later_updates_are_listed_however_the_run_went_back():
    expected = updates_of("r2c2")
    made = sum(update.step <= 100 for update in expected)
    session = session_of()
    screen = press(session, "g '600 enter g '100 enter : 'r2c2 enter y", SMALL)
    assert re.search(rf"{made} updates?, .*; {len(expected) - made} to come", screen)
    assert shows(chosen_row(screen), expected[made - 1])
    assert shows(chosen_row(press(session, "end", SMALL)), expected[-1])
    assert f"{len(expected)} to come" in press(session, "escape g '0 enter y", SMALL)


def test_a_narrow_chart_keeps_the_true_value():
    assert "true −1.000" in press(session_of(algo="q-lambda"), "e*3 y", SMALL)


def test_the_key_does_not_call_a_chain_a_trace():
    session = session_of("walk", algo="td-lambda")
    for keys, meaning in (("e*3 y", "trace e"), ("left", "chain"), ("escape", "trace e")):
        screen = press(session, keys, (160, 48))
        assert re.findall(r"^ +the (trace e|chain) +│", screen, re.MULTILINE) == [meaning]


def test_the_list_keeps_its_keys_while_another_panel_is_zoomed():
    session = session_of(epsilon=0)
    press(session, "f*2 space : 'r2c8 enter y", SMALL)
    display = session.stepper.display
    for zoom in ("lower", "step", "world"):
        press(session, "Z", SMALL)
        assert (display.zoom, display.focus) == (zoom, "why")
    assert "a chain of 3 updates" in press(session, "left left Z", SMALL)


def test_following_back_waits_for_the_whole_history():
    session = session_of()
    press(session, "f / 'fall enter")
    asking_why.toggle(session)
    session.stepper.player.work(0)
    why = session.stepper.inquiry.why.answer
    assert why.scanned < 3611
    asking_why.follow(session)
    assert re.search(r"(?s)a chain of 2 updates.*3,600 Q\(r3c0,up\)", press(session, ""))
