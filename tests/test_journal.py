import errno
import json
import os
from pathlib import Path

import pytest

from tdtui.base.checks import InputError
from tdtui.render.palette import make_palette
from tdtui.timeline import journal, store
from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.logbook import Logbook
from tdtui.ui.session import Session
from tests.helpers import ROOT, cli, cli_json, press, session_of, state_of

STORY = "space*5 m 'first␣fall enter e tab left escape d up right d i up # i g '3000 enter b*2"
FORMAT_1 = ROOT / "tests/data/format-1.jsonl"
FORMAT_1_VALUE = -23.084412525382707


def recorded(keys=STORY, **options):
    session = session_of(journal="run.jsonl", **options)
    press(session, keys)
    session.close()
    return session


def reopened(path="run.jsonl"):
    recording = read_journal(Path(path))
    recording.timeline.seek(recording.position)
    return recording


def edit_lines(change, path="run.jsonl"):
    entries = [json.loads(line) for line in Path(path).read_text().splitlines()]
    change(entries)
    Path(path).write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def test_a_journal_comes_back_to_the_same_bits():
    timeline = recorded(algo="sarsa-lambda").stepper.timeline
    recording = reopened()
    assert (recording.position, recording.timeline.script.marks) == (2998, {5: "first fall"})
    assert state_of(recording.timeline) == state_of(timeline)
    assert (
        list(cli_json("replay run.jsonl")["q"]["r3c0"].values())
        == timeline.runs[0].table[36].tolist()
    )


def test_a_journal_stays_right_across_forks_and_resumes():
    recorded("g '7000 enter g '3000 enter tab left escape g '6000 enter", world="walk")
    recording = read_journal(Path("run.jsonl"))
    session = Session(Logbook(recording), make_palette("256"))
    session.stepper.resume(recording)
    press(session, "g '9000 enter g '2500 enter tab left escape g '8000 enter")
    session.close()
    assert state_of(reopened().timeline) == state_of(session.stepper.timeline)


def test_format_1_replays():
    """Every release must pass this with the file as it is."""
    result = cli_json("replay", FORMAT_1)
    assert (result["steps"], result["episodes"], result["versus"]["episodes"]) == (2198, 65, 26)
    assert result["q"]["r3c0"]["up"] == pytest.approx(FORMAT_1_VALUE, abs=1e-9)
    recording = reopened(FORMAT_1)
    assert recording.timeline.runs[0].table[36, 0] == pytest.approx(FORMAT_1_VALUE, abs=1e-9)
    assert (recording.timeline.mismatch, recording.timeline.script.marks) == (
        None,
        {5: "first fall"},
    )


def test_a_resume_that_is_cut_short_loses_no_place():
    recorded("g '3000 enter")
    for keys in ("", "escape g 'end enter"):
        recording = read_journal(Path("run.jsonl"))
        session = Session(Logbook(recording), make_palette("256"))
        session.stepper.resume(recording)
        session.work(1e-9)
        assert session.stepper.timeline.step < 3000
        press(session, keys)
        session.close()
        assert reopened().position == 3000


def test_the_journal_holds_the_world_itself():
    Path("mine.txt").write_text("S..\n.#G")
    recorded("e", world="mine.txt")
    Path("mine.txt").unlink()
    assert cli_json("replay run.jsonl")["episodes"] == 1


def test_replaying_and_taking_over_leave_the_file_untouched():
    recorded()
    before = Path("run.jsonl").read_bytes()
    session = Session(Logbook(read_journal(Path("run.jsonl"))), make_palette("256"))
    assert "Step 5: ◆ first fall" in press(session, "space*5")
    assert "α 0.5 → 0.4" in press(session, "e")
    assert session.stepper.logbook.journal.path is None
    assert "A new future" in press(session, "b tab down left")
    press(session, "space*3")
    session.close()
    assert Path("run.jsonl").read_bytes() == before
    assert state_of(reopened(store.latest()).timeline) == state_of(session.stepper.timeline)


def test_playing_a_replay_stops_at_its_end():
    recorded("g '300 enter")
    session = Session(Logbook(read_journal(Path("run.jsonl"))), make_palette("256"))
    press(session, "+*12 p")
    while session.stepper.player.playing:
        session.work(1)
    assert "step 300   replay, paused" in press(session, "")


def test_a_torn_last_line_loses_only_that_line():
    recorded("space*4")
    Path("run.jsonl").write_bytes(Path("run.jsonl").read_bytes()[:-9])
    assert (reopened().position, reopened().torn) == (3, True)


def test_windows_line_ends_a_mark_and_blank_lines_are_fine():
    recorded("space*4")
    Path("run.jsonl").write_bytes(
        b"\xef\xbb\xbf" + Path("run.jsonl").read_bytes().replace(b"\n", b" \r\n\r\n")
    )
    assert cli_json("replay run.jsonl")["steps"] == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[0].update(version=2), "format 2, which is newer"),
        (lambda lines: lines.pop(0), "not a tdtui journal"),
        (lambda lines: lines.pop(1), "line 2: the world and settings must come first"),
        (lambda lines: lines[3].pop("step"), "line 4: the journal is damaged: it lacks 'step'"),
        (
            lambda lines: lines[1]["learners"][0].update(alpha="__import__('os')"),
            "line 2: alpha must be",
        ),
        (
            lambda lines: lines.extend(
                [{"kind": "move", "step": 5, "action": 0}, lines[1] | {"step": 5}]
            ),
            "step 5 is out of order",
        ),
        (lambda lines: lines[4]["check"][0].__setitem__(0, 1), "checksum at step 3 differs"),
        (lambda lines: lines[1]["learners"][0].update(alpha=0.3), "checksum at step 1 differs"),
    ],
)
def test_damage_is_named(change, message):
    recorded("space*5")
    edit_lines(change)
    assert message in cli("replay run.jsonl --json", status=2)


def test_a_differing_checksum_shows_on_the_screen():
    recorded("space*5")
    edit_lines(lambda lines: lines[4]["check"][0].__setitem__(0, 1))
    assert "checksum at step 3" in press(
        Session(Logbook(read_journal(Path("run.jsonl"))), make_palette("256")), "space*3"
    )


def test_a_strangers_text_stays_text():
    recorded("space m 'x enter")
    nasty = "[bold]\x1b]0;owned\x07\x9b"
    edit_lines(lambda lines: (lines[1]["world"].update(name=nasty), lines[3].update(note=nasty)))
    screen = press(Session(Logbook(read_journal(Path("run.jsonl"))), make_palette("256")), "space")
    assert screen.count(r"[bold]\x1b]0;owned\x07\x9b") == 2
    cli("replay run.jsonl --record run.cast")
    assert all(
        "\x1b]" not in event[2] and "\x07" not in event[2]
        for event in map(json.loads, Path("run.cast").read_text().splitlines()[1:])
    )


def test_a_fresh_run_leaves_the_old_one_in_its_journal():
    recorded("a 'sarsa enter space*3 w 'lake enter space")
    assert [
        (r["world"], r["settings"]["algo"], r["steps"])
        for r in map(cli_json, ("replay run.jsonl", "replay run-2.jsonl"))
    ] == [
        ("cliff", "sarsa", 3),
        ("lake", "q-learning", 1),
    ]
    assert store.latest().name == "run-2.jsonl"


def test_two_copies_do_not_disturb_each_other():
    one, other = session_of(), session_of("walk")
    press(one, "space*3"), press(other, "space*2")
    path = one.stepper.logbook.journal.path
    before = path.read_bytes()
    recording = read_journal(path)
    third = Logbook(recording)
    third.resume(recording)
    assert "in use" in third.news()
    assert len({path, other.stepper.logbook.journal.path, third.journal.path}) == 3
    with pytest.raises(InputError, match="in use"):
        third.journal.save_as(path, force=True)
    assert path.read_bytes() == before


def test_an_untouched_run_does_not_hide_the_one_before():
    used = session_of()
    press(used, "space")
    used.close()
    session_of().close()
    assert store.latest() == used.stepper.logbook.journal.path


def test_old_automatic_journals_are_pruned_but_not_named_or_open_ones(monkeypatch):
    monkeypatch.setattr(store, "TOTAL_BYTES", 3 * 4096)
    still_open = session_of()
    named = session_of(journal=store.folder() / "mine.jsonl")
    named.close()
    for age in range(6):
        session = session_of()
        press(session, "space")
        session.close()
        os.utime(still_open.stepper.logbook.journal.path, (age, age))
    names = {path.name for path in store.folder().glob("*.jsonl")}
    assert len(names) == 5
    assert {"mine.jsonl", still_open.stepper.logbook.journal.path.name} < names


def test_a_long_journal_is_thinned_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(journal, "THINNED_ABOVE", 2000)
    session = recorded("m 'start enter" + " f" * 40, world="walk", algo="mc")
    recording = reopened()
    assert sum(len(line.text) for line in recording.lines if line.kind == "at") <= 2000
    assert (state_of(recording.timeline), recording.timeline.script.marks) == (
        state_of(session.stepper.timeline),
        {0: "start"},
    )


def test_a_folder_that_cannot_be_written_stops_no_run(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("file").resolve()))
    session = session_of()
    assert "No journal is being kept" in press(session, "")
    assert "step 2" in press(session, "space*2")


def test_a_full_disk_stops_no_run(monkeypatch):
    session = session_of(journal="run.jsonl")
    press(session, "space*2")

    def full(file, data):
        raise InputError(f"cannot write {file.name}: {os.strerror(errno.ENOSPC)}")

    monkeypatch.setattr(journal, "write_all", full)
    assert "No space left" in press(session, "space")
    assert "step 5" in press(session, "space*2")
    assert reopened().position == 2
