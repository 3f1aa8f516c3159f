"""The mouse, text fields, lists, tabs, zoom and the palette, in the real app."""

import re
from pathlib import Path

import pytest
from textual import events

from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.palette import make_palette
from tdtui.ui.canvas_row import CanvasRow
from tdtui.ui.mirror import Mirror
from tdtui.ui.paths import completed
from tests.app import close_screens, screen_of
from tests.helpers import journal_of, press, resume_of, session_of

SMALL = (80, 24)


def click(session, text, across=0):
    screen = screen_of(session)
    x, y = screen.find(text)
    screen.click(x + across, y)
    screen.settle()
    return screen.text


def wheel(session, x, y, notches):
    screen = screen_of(session)
    for _ in range(abs(notches)):
        screen.mouse(events.MouseScrollDown if notches > 0 else events.MouseScrollUp, x, y, 0)
        screen.settle()
    return screen.text


def test_clicks_do_what_keys_do():
    session = session_of()
    press(session, "space*40")
    assert "r3c11, goal" in click(session, "GOAL")
    assert "Greedy policy" in click(session, "policy")
    assert "step 41 " in click(session, "space step")
    click(session, "algorithm")
    assert "cliff · Expected SARSA" in click(session, "expected-sarsa")
    click(session, "w world")
    assert "lake8 · Q-learning" in click(session, "The 8×8")
    assert "Go to" in press(session, "g")
    assert "Go to" not in click(session, "tdtui")


def test_a_click_that_closes_a_dialog_or_comes_too_early_does_nothing_else(monkeypatch):
    session = session_of()
    assert "Help" in click(session, "? help")
    assert "Help" not in click(session, "q quit")
    assert not session.finished
    monkeypatch.setattr("tdtui.ui.session.KEY_BUDGET", 1e-9)
    press(session, "g '3000 enter x x space x space x")
    screen = screen_of(session)
    step = screen.find("space step")
    screen.click(*step)
    screen.send(*"U1", "enter")
    screen.click(*step)
    assert "step 3000 " in press(session, "")


def test_an_open_dialog_follows_a_resize_and_the_focus_outlasts_one():
    session = session_of()
    for keys in ("?", "escape w 'lake", "escape U"):
        press(session, keys, (160, 50))
        assert re.search("╭.*╮\n", press(session, "", (70, 22)))
    press(session, "escape tab", SMALL)
    press(session, "", (30, 8))
    assert "α 0.6" in press(session, "right", SMALL)


def test_a_slider_is_clicked_and_dragged():
    session = session_of()
    press(session, "space*5")
    screen = screen_of(session)
    x, y = screen.find("α step")
    screen.mouse(events.MouseDown, x + 11, y)
    assert session.stepper.settings.text("alpha") == "1/n^2"
    screen.mouse(events.MouseMove, x + 19, y)
    screen.mouse(events.MouseUp, x + 19, y)
    assert (session.stepper.settings.text("alpha"), session.stepper.timeline.step) == ("1", 5)


def test_the_timeline_has_ticks_and_scrubs_and_no_notice_covers_it():
    session = session_of("walk")
    assert press(session, "e*8 g '1 enter", SMALL).split("\n")[22].count("┬") >= 7
    screen, timeline = screen_of(session), session.stepper.timeline
    screen.mouse(events.MouseDown, 5, 22)
    screen.mouse(events.MouseMove, 79, 10)
    screen.mouse(events.MouseUp, 79, 10)
    screen.settle()
    assert timeline.step == timeline.script.horizon
    wheel(session, 30, 22, -3)
    assert timeline.step == timeline.script.horizon - 3
    rows = press(session, "+", SMALL).split("\n")
    assert ("Speed: 10/s" in rows[21], "━●" in rows[22]) == (True, True)


def test_a_click_on_the_curve_goes_to_that_episode():
    session = session_of()
    press(session, "f 5")
    screen = screen_of(session)
    x, y = screen.find(" 40 ")
    screen.click(x + 2, y - 4)
    screen.settle()
    assert session.stepper.timeline.views()[0].episode in (39, 40, 41)


def test_a_text_field_edits_as_anywhere_else():
    session = session_of()
    assert "step 152 " in press(session, "g '529 backspace home '1 end left delete '2 enter")
    assert "step 7 " in press(session, "g '99 ctrl+u '7 enter")
    assert "step 30 " in press(session, "g '30␣999 alt+backspace enter")
    assert "step 29 " in press(session, "alt+b")
    screen_of(session).send("m")
    screen_of(session).post(events.Paste("long " * 99))
    assert "long long" in press(session, "")
    screen_of(session).send("ctrl+u")
    screen_of(session).post(events.Paste("[b]old[/b] 界"))
    assert "◆ [b]old[/b] 界" in press(session, "enter space k")


def test_a_path_completes():
    Path("maps").mkdir()
    Path("maps/corridor.toml").write_text('grid = "S..G"')
    session = session_of()
    assert "maps/corridor.toml" in press(session, "w './ma tab tab")
    assert "corridor · Q-learning" in press(session, "enter")
    assert "Saved" in press(session, "i S 'ma tab 'new.toml enter")
    assert Path("maps/new.toml").exists()


def test_lists_and_pages_take_the_wheel_and_the_page_keys():
    session = session_of()
    assert "Quit;" not in press(session, "?", SMALL)
    assert "One transition forward" not in wheel(session, 30, 10, 2)
    assert "Journal:" in press(session, "pagedown*6", SMALL)
    assert "One transition forward" in press(session, "home", SMALL)
    assert "One transition forward" in press(session, "escape :", SMALL)
    assert "One transition forward" not in wheel(session, 30, 10, 2)
    assert "Double Q" in press(session, "escape a pagedown enter", SMALL)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("alpha␣0.3", "α 0.3 "),
        ("gamma=0.9", "γ 0.9 "),
        ("alpha", "How far a value moves"),
        ("seed", "The same seed"),
        ("sarsa", "cliff · SARSA "),
        ("xpsrs", "cliff · Expected SARSA"),
        ("windy", "windy · SARSA"),
        ("visits", "Visits"),
        ("safe␣one", "11 of 23"),
        ("r2c3", "r2c3  "),
        ("step␣40", "step 40 "),
        ("bookmark␣this", "Bookmark step 0"),
        ("step", "step 1 "),
        ("zzz", "nothing matches 'zzz'"),
        ("alpha␣7", "alpha must be"),
    ],
)
def test_the_palette_finds_everything(typed, expected):
    assert expected in press(session_of(), f": '{typed} enter", SMALL)


def test_a_panel_or_a_view_that_does_not_apply_offers_the_algorithm_that_it_needs():
    session = session_of()
    assert "enter: switch to TD(λ) on walk" in press(session, "3", SMALL)
    assert re.search(r"(?s)walk · TD\(λ\).*Forward from", click(session, "enter: switch"))
    assert "cliff · TD(λ)" in press(session := session_of(algo="td0"), "3 enter", SMALL)
    assert "The q view needs another algorithm" in click(session, " q ", 1)
    assert re.search(r"(?s)cliff · SARSA.*Q\(s,a\)", press(session, "enter", SMALL))
    assert "needs a world with actions" in press(session_of("walk"), "v 'q enter")


def test_each_panel_zooms_to_the_full_screen():
    session, parts = session_of(), ("GOAL", "δ =", "TD error δ")
    press(session, "space")
    seen = [
        [part in press(session, "Z" if part == "GOAL" else "") for part in parts] for _ in range(4)
    ]
    assert seen == [[True, False, False], [False, True, False], [False, False, True], [True] * 3]
    assert "GOAL" not in press(session, "5 Z")
    assert "GOAL" in press(session, "escape")


def test_tab_goes_round_the_panels_that_there_are():
    session = session_of()

    def stops(size, count):
        return [press(session, "tab", size) and session.stepper.display.focus for _ in range(count)]

    assert stops((120, 40), 5) == ["settings", "algorithms", "worlds", "grid", ""]
    assert stops(SMALL, 3) == ["settings", "grid", ""]
    assert "cliff · Expected SARSA" in press(session, "tab tab down enter", (120, 40))


def test_the_inspector_follows_the_agent():
    session = session_of()
    assert re.search(r"─ r2c0 ─+ 0 visits", press(session, "d up"))
    assert re.search(r"─ r3c0, start ─+ 1 visit ", press(session, "down"))


def test_the_theme_changes_every_widget():
    session = session_of()
    press(session, "g escape T g")
    canvas, light = screen_of(session).canvas, make_palette("256", "light")
    papers = {ink.bg for row in canvas.inks for ink in row}
    assert (light.text.bg in papers, make_palette("256").text.bg in papers) == (True, False)


def test_a_fault_in_drawing_costs_one_panel_and_never_locks_the_journal(monkeypatch):
    session = session_of()
    press(session, "space*3")
    session.close(), close_screens()
    monkeypatch.setattr("tdtui.render.stepper.draw_world", None)
    again = resume_of(journal_of(session))
    with pytest.raises(TypeError):
        press(again, "")
    text = screen_of(again).app.mirror.canvas.text()
    assert re.search(r"(?s)step 3 .*failed to draw this.*δ =", text)
    again.close()
    assert "could not be drawn: TypeError" in again.farewells[-1]


@pytest.mark.parametrize("text", ["δ = −1", "界 = −1"])
def test_a_row_reaches_the_mirror_the_same_whole_or_cut(text):
    palette = make_palette("256")
    canvas = Canvas(12, 1, palette)
    canvas.write(1, 0, [(text, palette.delta), (" z", palette.accent.running("details"))])
    whole, cut = Mirror(palette), Mirror(palette)
    whole.take((12, 1), [(0, 0, *CanvasRow(canvas, 0).divide([12]))])
    left, right = CanvasRow(canvas, 0).divide([5, 12])
    cut.take((12, 1), [(0, 0, left), (5, 0, right)])
    assert whole.canvas.text() == cut.canvas.text() == f" {text} z"
    assert whole.canvas.inks == cut.canvas.inks
    assert whole.canvas.inks[0][1] == palette.delta


@pytest.mark.parametrize(
    ("typed", "expected"), [("r", "room"), ("room-", "room-2.txt"), ("ro_", "ro_")]
)
def test_a_path_completes_only_as_far_as_the_names_agree(typed, expected):
    for name in ("room.txt", "room-2.txt", "rooms"):
        Path(name).touch()
    assert completed(typed) == expected


def test_a_scroll_has_landed_by_the_next_frame():
    session = session_of()
    rows = press(session, "?", SMALL).splitlines()
    for shown in rows[3:8]:
        screen_of(session).send("down")
        assert screen_of(session).text.splitlines()[2][:70] == shown[:70]


def test_algorithms_are_listed_under_headings_that_keys_and_clicks_pass_over():
    session = session_of(algo="td-lambda")
    screen = press(session, "a")
    assert re.search(r"(?s)Prediction.*● td-lambda.*Control.* sarsa ", screen)
    assert "SARSA" in press(session, "down enter").split("\n")[0]
    press(session, "a")
    screen_of(session).click(*screen_of(session).find("q-lambda"))
    assert session.stepper.settings.algo == "q-lambda"
    assert "Control" not in press(session, "a 'sarsa")


@pytest.mark.parametrize(
    ("typed", "found"),
    [("discount", "gamma"), ("learning␣rate", "alpha"), ("homework", "tdtui explain")],
)
def test_the_palette_knows_the_lectures_words(typed, found):
    assert found in press(session_of(), f": '{typed}")


def test_the_footer_offers_nothing_that_dynamic_programming_refuses():
    footer = press(session_of(algo="value-iteration"), "", (200, 50)).split("\n")[-1]
    assert "y why" in footer
    assert not any(word in footer for word in ("drive", "luck", "quiz"))


def test_a_panel_that_fails_to_draw_keeps_its_rule(monkeypatch):
    monkeypatch.setattr("tdtui.render.stepper.draw_step", lambda *_: 1 / 0)
    monkeypatch.setattr("tdtui.ui.app.TdtuiApp.on_drawing_failed", lambda *_: None)
    assert re.search(r"\n─{80}\n\s*tdtui failed to draw", press(session_of(), "space", SMALL))
