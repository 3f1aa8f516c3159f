"""What each key does, in the real app under Textual's Pilot."""

import re
from functools import partial
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tdtui.api import load_world
from tdtui.render.drawing.palette import make_palette
from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.opening import new_sitting
from tdtui.timeline.script import Script
from tdtui.ui.app import TdtuiApp
from tdtui.ui.commands import COMMANDS, GROUPS
from tdtui.ui.pacing import Pacer
from tdtui.ui.session import Session
from tests.app import screen_of
from tests.helpers import press, session_of, settle, setup_of, state_of


async def until(pilot, pattern):
    for _ in range(1000):
        assert (pilot.app.fault, pilot.app.session.drawing_fault) == (None, None)
        if re.search(pattern, text := pilot.app.mirror.canvas.text()):
            return text
        await pilot.pause(0.02)
    raise AssertionError(f"no {pattern!r} in\n{text}")


async def test_the_contract_keys_in_the_app():
    app = TdtuiApp(session_of("walk"))
    async with app.run_test(size=(80, 24)) as pilot:
        for keys, pattern in [
            ((), "episode 1  step 0  paused  seed 1"),
            (("space", "space", "space", "b"), "step 2 "),
            (("e",), "(?s)episode 1 .*episode over"),
            (("space",), "episode 2 "),
            (("f",), "episode 101 .* paused"),
            (("plus", "plus", "minus", "p"), "playing 10/s"),
            (("p",), "paused"),
            (("question_mark",), "One transition back"),
            (("escape", "x"), "episode 1  step 0 "),
        ]:
            await pilot.press(*keys)
            await until(pilot, pattern)
        await pilot.resize_terminal(120, 40)
        await until(pilot, "where it was")
        await pilot.press("q")
    assert app.return_code == 0


async def test_a_large_world_is_solved_in_the_background():
    Path("big.txt").write_text("S" + "." * 39 + "\n" + ("." * 40 + "\n") * 38 + "." * 39 + "G")
    async with TdtuiApp(session_of("big.txt", algo="td0", policy="optimal")).run_test(
        size=(120, 40)
    ) as pilot:
        await pilot.press("space", "space", "space", "right")
        await until(pilot, r"(?s)step 3 .*true +−\d\d")


@pytest.mark.parametrize("algo", ["td-lambda", "mc", "n-step-sarsa", "q-lambda"])
def test_stepping_back_restores_the_screen(algo):
    session = session_of("lake", algo=algo)
    press(session, "g '150 enter")
    before = press(session, "b*30")
    assert press(session, "space*30 b*30") == before


def test_play_keeps_its_pace():
    now = 0.0
    session = Session(new_sitting(Script({0: setup_of()})), make_palette("256"), lambda: now)
    press(session, "-*5 p")
    steps = []
    for now in (0.0, 0.5, 1.0, 1.9, 2.0):  # noqa: B007
        session.work(1)
        steps.append(session.stepper.timeline.step)
    assert steps == [1, 1, 2, 2, 3]


def test_keys_that_outrun_the_learner_add_up():
    session = session_of()
    screen_of(session).send(*"eefe")
    assert "episode 103 " in press(session, "V")


@pytest.mark.parametrize("keys", ["e e e b", "g 5 0 0 enter b m enter space", "f E d up up"])
def test_keys_that_come_all_at_once_do_what_they_do_one_by_one(keys):
    patient = session_of()
    rushed = Session(
        new_sitting(Script({0: setup_of()})), make_palette("256"), partial(next, count(step=1e-3))
    )
    press(patient, keys)
    screen_of(rushed).send(*keys.split())
    settle(rushed)
    assert state_of(rushed.stepper.timeline) == state_of(patient.stepper.timeline)


def test_undo_belongs_to_the_step_on_show():
    session = session_of()
    press(session, "e*3 i up up right # right # i space*20 b*30 i")
    assert "no edit to undo" in press(session, "u")
    press(session, "space*30 u")
    assert session.stepper.world.layout.kinds.count("wall") == 1


def test_a_focused_panel_keeps_the_arrows_while_driving():
    session = session_of()
    press(session, "d tab right")
    assert (session.stepper.timeline.step, session.stepper.setup.learners[0].alpha.scale) == (
        0,
        0.6,
    )


def test_leaving_the_tour_goes_back_to_the_run_before_it():
    session = session_of("lake")
    press(session, "e*5")
    before = state_of(session.stepper.timeline)
    assert "back in your own run" in press(session, "t > t")
    assert state_of(session.stepper.timeline) == before


def test_frames_wait_for_a_slow_link():
    pacer = Pacer()
    pacer.sent(10, 12_000, with_receipt=True)
    assert pacer.wait(10) == 0.5
    pacer.confirmed()
    assert pacer.wait(10) == pytest.approx(0.15)
    pacer.sent(11, 100, with_receipt=True)
    assert pacer.wait(12) == 2
    pacer.sent(14, 100, with_receipt=True)
    pacer.confirmed()
    assert not pacer.awaiting


def test_inside_tmux_no_confirmation_is_believed(monkeypatch):
    monkeypatch.setenv("TMUX", "/tmp/socket,1,0")
    pacer = Pacer.for_this_terminal()
    pacer.sent(10, 5_000, with_receipt=True)
    pacer.confirmed()
    assert pacer.wait(10) >= 1


def test_only_settings_that_apply_are_shown_each_with_its_line():
    screen = press(session_of("walk", algo="td-lambda"), "tab", (80, 24))
    assert "How far back credit goes" in screen
    assert "A visit adds 1" in screen
    assert not re.search("explore|visits +(every|first)|policy +random", screen)


@pytest.mark.parametrize(
    ("world", "keys", "message"),
    [
        ("cliff", "tab enter '2 enter", "alpha must be a number above 0"),
        ("cliff", "tab down enter 'nan enter", "gamma must be"),
        ("walk", "a 'sarsa enter", "walk has no actions"),
        ("teleport", "a 'mc enter", "continuing task"),
        ("cliff", "w 'moon enter", "unknown world 'moon'"),
        ("cliff", "g 'soon enter", "is not a place"),
        ("walk", "i", "no map to edit"),
    ],
)
def test_bad_input_is_answered_in_place_and_the_run_is_kept(world, keys, message):
    session = session_of(world)
    press(session, "space*4")
    before = state_of(session.stepper.timeline)
    assert message in press(session, keys)
    assert state_of(session.stepper.timeline) == before


def test_divergence_pauses_and_is_named():
    session = session_of("walk19", algo="td-lambda", lam=1, alpha=1)
    press(session, "+*12 p")
    while session.stepper.player.playing:
        session.work(1)
    assert "Diverged" in press(session, "")
    for _ in range(6):
        assert "diverged" in press(session, "f V").split("\n")[0]
    assert "diverged" not in press(session, "g '0 enter")


def test_the_timeline_keys():
    session = session_of("walk")
    assert "step 20 " in press(session, "g '20 enter m 'here enter")
    assert "episode 7 " in press(session, "g 'e␣7 enter")
    start = session.stepper.timeline.step - 1
    assert f"step {start} " in press(session, "e E")
    assert "Step 20: ◆ here" in press(session, "k")
    assert re.search(
        "A new future starts at step 20. Branch 1 keeps .* and 1 bookmark",
        press(session, "e m enter k tab right"),
    )
    assert "no later bookmark" in press(session, "j")


def test_driving_a_chain_gives_the_worked_values():
    session = session_of("walk", algo="td-lambda", lam=0.5)
    screen = press(session, "d left right*4", (80, 24))
    assert session.stepper.timeline.runs[0].table[:5, 0] == pytest.approx(
        [0.5, 0.50625, 0.515625, 0.525, 0.55]
    )
    assert re.search(r"trace .*0\.12 .*0\.31 .*0\.50 .*1\.00", screen)
    assert "δ = R + γ · V(S′) − V(S)\n" in screen
    assert "  = 1 + 1 ·   0   −  0.5 = +0.5\n" in screen
    assert "V(E) ← 0.5 + 0.1·0.5·1 = 0.55 ▲" in screen


def test_editing_undoing_and_saving():
    session = session_of()
    press(session, "e*3 i up right*3 # up c $ '-7 enter ^ u")
    world = session.stepper.world
    assert (world.layout.kinds[27], world.layout.payments[15], any(world.layout.wind)) == (
        "wall",
        -7,
        False,
    )
    assert session.stepper.truths()[0].v[36] == -17
    assert "Saved" in press(session, "S 'mine.toml enter")
    assert load_world("mine.toml").layout.kinds == world.layout.kinds
    assert "already exists" in press(session, "S 'mine.toml enter")


def test_the_picker_opens_a_map_and_says_how_it_was_read():
    Path("tiny.txt").write_text("SG")
    session = session_of()
    assert "more than one kind" in press(session, "w './tiny.txt enter")
    assert "Read tiny as a FrozenLake map" in press(session, "down enter")


def test_a_second_learner_catches_up_and_shares_the_journal():
    session = session_of("walk", journal="run.jsonl")
    screen = press(session, "e*5 tab right escape e c", (80, 24))
    first, second = session.stepper.timeline.runs
    assert (first.episodes, second.episodes, first.checksum) == (6, 6, second.checksum)
    assert "TD(0) vs Monte Carlo" in screen
    assert "very same transitions" in screen
    assert not Path("run-2.jsonl").exists()


def test_a_comparison_that_starts_in_the_past_can_start_a_new_future():
    session = session_of("walk", journal="run.jsonl")
    assert "A new future" in press(session, "space*9 tab right b*5 c right")
    assert list(read_journal(Path("run.jsonl")).tree.current.script.setups) == [0, 4]


def test_recording_and_screenshots_make_new_files():
    session = session_of()
    assert "● REC" in press(session, "r space m '<b>&amp; enter b space s s")
    assert "REC" not in press(session, "r")
    assert len(list(Path().glob("*.cast"))) == 1
    pictures = [
        " ".join(ElementTree.parse(path).getroot().itertext()) for path in Path().glob("*.svg")
    ]
    assert ["Q-learning" in text for text in pictures] == [True, True]


def test_help_and_the_palette_come_from_the_table():
    session = session_of()
    screen = press(session, "?", (200, 60))
    assert all(
        c.about in screen
        for (context, _), group in GROUPS.items()
        if context in ("stepper", "all")
        for c in group
        if c.keys
    )
    assert "episode 100 " in press(session, "escape : '100␣episodes␣f enter")


def test_no_context_binds_a_key_twice_or_a_key_that_lag_produces():
    for context in {context for context, _ in GROUPS}:
        keys = [
            key
            for (where, _), group in GROUPS.items()
            if where == context
            for c in group
            for key in c.keys
        ]
        assert len(keys) == len(set(keys))
        assert not set(keys) & {*"[ABCD", "ctrl+h", "ctrl+i", "ctrl+m", "ctrl+q"}
    assert "escape" not in COMMANDS["quit"].keys


def test_in_play_a_narrow_header_gives_up_the_seed_before_the_algorithm():
    session = session_of(algo="expected-sarsa", seed=76)
    session.stepper.timeline.seek(2000)

    def header():
        return screen_of(session, (80, 24)).text.splitlines()[0]

    assert "seed" in header()
    press(session, "+*13", (80, 24))
    session.stepper.player.playing = True
    assert "Expected SARSA" in header()
    assert "seed" not in header()


@pytest.mark.parametrize("page", ["stepper", "lab"])
def test_no_key_of_a_page_has_two_meanings(page):
    groups = (group for (context, _), group in GROUPS.items() if context in (page, "all"))
    keys = [key for group in groups for command in group for key in command.keys]
    assert [key for key in keys if keys.count(key) > 1] == []
