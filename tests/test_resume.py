"""`resume` brings back the right sitting, as it stood, and takes it over."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from tdtui.base.locks import LiveFile, state_folder
from tdtui.timeline import journal_file, store
from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.opening import resumed
from tests.app import screen_of
from tests.helpers import (
    ROOT,
    cli_json,
    journal_of,
    press,
    resume_of,
    session_of,
    state_of,
    tree_of,
)
from tests.terminal import Terminal


def untimed(screen):
    """Without the ticks of episodes to come, which a resumed run has yet to meet."""
    return screen.replace("┬", "─")


@pytest.mark.parametrize(
    ("keys", "then"),
    [
        ("e e b tab right escape space u", "u"),
        ("t > > space m 'here enter", "> <"),
        ("e t >", "t"),
        ("e d up", "right"),
        ("e i up up # right # right", "u u"),
        ("e c o tab down", "left"),
        ("w 'walk enter e 2 right h right V +*3 T", "space"),
        (
            "w 'walk enter a 'td-lambda enter tab down*2 left escape a 'td0 enter",
            "a 'td-lambda enter",
        ),
        ("l n '2 enter shift+tab n '3 enter shift+left down right*2", "tab"),
        ("l n '2 enter e ctrl+u 'alpha=0.1,0.2␣runs=2␣episodes=2 enter l", "l"),
    ],
)
def test_everything_is_as_it_stood(keys, then):
    """The first session is never closed, as after a kill, and goes on for comparison."""
    session = session_of(journal="run.jsonl")
    press(session, keys)
    again = resume_of(shutil.copy("run.jsonl", "copy.jsonl"))
    press(again, "")
    session.notice = again.notice = None
    assert untimed(press(again, "")) == untimed(press(session, ""))
    assert screen_of(again).canvas.inks == screen_of(session).canvas.inks
    assert untimed(press(again, then)) == untimed(press(session, then))
    assert again.stepper.player.speed == session.stepper.player.speed


def test_a_tour_resumes_without_its_files():
    Path("room.txt").write_text("S.G")
    scene = '[[scene]]\ntitle = "{}"\ntext = "Words."\nworld = "room.txt"\nsteps = 4\n'
    Path("own.toml").write_text(scene.format("One") + scene.format("Two"))
    with Terminal("tour", "own.toml", "--journal", "lec.jsonl") as terminal:
        terminal.ready().press("space m here enter")
        terminal.expect("Step 5 is bookmarked")
        terminal.hang_up()
        terminal.process.wait()
    Path("room.txt").unlink(), Path("own.toml").unlink()
    session = resume_of()
    assert "2 of 2" in press(session, ">")
    assert "Step 5: ◆ here" in press(session, "< b space")
    assert [path.name for path in Path().glob("*.*")] == ["lec.jsonl"]


@pytest.mark.parametrize("leave", ["", "q", "space", "u", "U"])
def test_a_comparison_that_is_left_while_it_catches_up_keeps_its_step(leave, compiled, monkeypatch):
    monkeypatch.setattr("tdtui.ui.session.KEY_BUDGET", 1e-9)
    monkeypatch.setattr("tdtui.ui.player.TYPED_AHEAD", 0)
    session = session_of(journal="run.jsonl")
    press(session, "g '200k enter")
    size = Path("run.jsonl").stat().st_size
    screen_of(session).send("c")
    session.work(1e-9)
    assert session.stepper.timeline.step < 200_000
    if leave:
        screen_of(session).send(leave)
    if leave == "q":
        session.close()
    assert Path("run.jsonl").stat().st_size > size
    steps = [branch["step"] for branch in cli_json("replay run.jsonl --branches")["branches"]]
    assert steps == [200_000, 200_000]


def test_a_resume_that_is_cut_short_loses_no_place():
    session = session_of(journal="run.jsonl")
    press(session, "g '3000 enter")
    for _ in range(2):
        session.close()
        session = resume_of()
        session.work(1e-9)
        assert session.stepper.timeline.step < 3000
    assert "step 3000 " in press(session, "")


def test_the_latest_key_counts_and_not_the_latest_line():
    abandoned, worked_in = session_of(), session_of("walk")
    press(abandoned, "+*12 p")
    press(worked_in, "space")
    worked_in.close()
    abandoned.work(0.01)
    abandoned.note()
    assert journal_of(abandoned).stat().st_mtime_ns >= journal_of(worked_in).stat().st_mtime_ns
    assert store.latest() == journal_of(worked_in)
    screen_of(abandoned).send("p")
    assert store.latest() == journal_of(abandoned)


@pytest.mark.parametrize("keys", ["", "q", "? escape tab q"])
@pytest.mark.parametrize("journal", [None, "named.jsonl"])
def test_a_sitting_in_which_nothing_was_done_hides_no_other(keys, journal):
    used = session_of()
    press(used, "w 'maze enter q")
    used.close()
    blank = session_of(journal=journal)
    press(blank, keys)
    if keys:
        blank.close()
    assert "maze · " in press(resume_of(), "")


def test_release_1s_journals_go_by_their_dates():
    state_folder().mkdir(parents=True)
    automatic = state_folder() / "run-20260101-120000-0123abcd.jsonl"
    for path, date in ((automatic, 2000), (Path("named.jsonl"), 1000)):
        shutil.copy(ROOT / "tests/data/format-1.jsonl", path)
        os.utime(path, (date, date))
    automatic.with_suffix(".link").write_text(str(Path("named.jsonl").resolve()))
    resume_of("named.jsonl")
    assert store.latest() == automatic
    automatic.unlink()
    assert store.latest().name == "named.jsonl"


@pytest.mark.parametrize("state", ["idle", "playing", "stalled", "frozen"])
def test_resuming_takes_over_and_the_old_process_ends(state):
    with Terminal("--seed", 1, "--journal", "run.jsonl") as old:
        old.ready().press("space*3 m kept enter")
        old.expect("bookmarked")
        if state != "idle":
            old.press("+*8 p")
            old.expect("playing")
        if state == "stalled":
            # Nobody reads what it writes, and its keys go on causing whole screens.
            old.press("T*300")
        if state == "frozen":
            old.process.send_signal(signal.SIGSTOP)
        with Terminal("resume") as new:
            new.expect("paused")
            if state in ("idle", "playing"):
                assert (old.wait(), old.restored) == (0, True)
                assert b"resumed in another terminal" in old.output
            new.press("g 1 enter j")
            new.expect("Step 3: ◆ kept")
            old.process.send_signal(signal.SIGCONT)
            assert old.process.wait(20) == 0
            new.press("space q")
            assert new.wait() == 0
            assert b"JOURNAL" not in new.output
    assert cli_json("replay run.jsonl")["steps"] == 4
    assert [path.name for path in Path().rglob("*.jsonl")] == ["run.jsonl"]


def test_what_the_old_process_wrote_at_the_last_moment_is_kept(monkeypatch):
    monkeypatch.setattr(journal_file, "PATIENCE", 0)
    old = session_of(journal="run.jsonl")
    press(old, "space")
    saved = read_journal(Path("run.jsonl"))
    press(old, "space m 'late enter")
    new = resumed(saved)
    assert tree_of(new.tree) == tree_of(old.stepper.sitting.tree)
    text = Path("run.jsonl").read_bytes()
    press(old, "space")
    assert old.stepper.sitting.keeper.file.taken_over
    assert (Path("run.jsonl").read_bytes(), list(state_folder().glob("*.jsonl"))) == (text, [])
    press(old, "m 'too␣late enter")
    old.close()
    [copy] = state_folder().glob("*.jsonl")
    assert (b"too late" in copy.read_bytes(), store.latest().name) == (True, "run.jsonl")
    assert old.farewells[-1].endswith(str(copy))


def test_a_takeover_between_the_old_ones_look_and_its_write_is_seen(monkeypatch):
    monkeypatch.setattr(journal_file, "PATIENCE", 0)
    old, write_all = session_of(journal="run.jsonl"), journal_file.write_all
    press(old, "space")

    def overtaken(file, data):
        monkeypatch.setattr(journal_file, "write_all", write_all)
        write_all(file, journal_file.HEADER + data)

    monkeypatch.setattr(journal_file, "write_all", overtaken)
    press(old, "space*2")
    assert old.stepper.sitting.keeper.file.taken_over


@pytest.mark.parametrize("keys", ["space", "e", "b m enter", "tab right", "d up", "c", "x", "p p"])
def test_keys_wait_for_a_run_to_catch_up_however_long_it_takes(keys, monkeypatch):
    monkeypatch.setattr("tdtui.ui.session.KEY_BUDGET", 1e-9)
    patient = session_of(journal="run.jsonl")
    press(patient, "g '900 enter tab left shift+tab g '3000 enter")
    # The keys come at once, however long the app takes to start.
    monkeypatch.setattr("tdtui.ui.player.TYPED_AHEAD", float("inf"))
    rushed = resume_of(shutil.copy("run.jsonl", "copy.jsonl"))
    for key in keys.split():
        screen_of(rushed).send(key)
    monkeypatch.setattr("tdtui.ui.player.TYPED_AHEAD", 0)
    press(rushed, ""), press(patient, keys)
    assert state_of(rushed.stepper.timeline) == state_of(patient.stepper.timeline)
    assert tree_of(rushed.stepper.sitting.tree) == tree_of(patient.stepper.sitting.tree)


@pytest.mark.parametrize("keys", ["p", "space escape"])
def test_catching_up_can_be_stopped_and_says_where_it_was_going(keys, monkeypatch):
    monkeypatch.setattr("tdtui.ui.player.TYPED_AHEAD", 0)
    first = session_of()
    press(first, "g '3000 enter")
    first.close()
    session = resume_of()
    for key in keys.split():
        screen_of(session).send(key)
        assert ("Your keys wait" in session.notice.text) == (key == "space")
    assert "Stopped on the way to step 3,000" in press(session, "")
    assert session.stepper.timeline.step == 0


def test_a_tour_that_was_only_read_is_resumed():
    with Terminal("tour", "--scene", 3) as terminal:
        terminal.ready().press("q")
        assert terminal.wait() == 0
    assert "3 of 23" in press(resume_of(), "")


def test_a_resume_that_cannot_open_its_screen_takes_nothing_over():
    session = session_of(journal="run.jsonl")
    press(session, "space")
    with Terminal("resume", env={"TERM": "dumb"}) as terminal:
        assert terminal.wait() == 2
    press(session, "space")
    assert cli_json("replay run.jsonl")["steps"] == 2


def test_a_journal_that_release_1_still_writes_goes_on_in_a_copy():
    text = Path(shutil.copy(ROOT / "tests/data/format-1.jsonl", "old.jsonl")).read_bytes()
    with LiveFile("old.jsonl", "a") as held:
        assert held.lock()
        session = resume_of("old.jsonl")
        assert "goes on in a copy" in press(session, "")
    press(session, "space")
    assert (Path("old.jsonl").read_bytes(), cli_json("replay", store.latest())["steps"]) == (
        text,
        2199,
    )
