"""What a person made is kept, and if it cannot be, the screen says so for as long as that lasts."""

import errno
import os
import shutil
import sys
from pathlib import Path

import pytest

from tdtui.base.checks import InputError
from tdtui.base.locks import state_folder
from tdtui.timeline import journal_file, store
from tests.helpers import ROOT, cli_json, journal_of, press, session_of
from tests.terminal import Terminal
from tests.test_terminal import played


def top_line(session, keys=""):
    return press(session, keys, (80, 24)).splitlines()[0]


def on_a_disk_of(size, *options):
    """The program, unable to make any file larger."""
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size},) * 2)"
    limited += "; from tdtui.cli import main; main()"
    return Terminal("-B", "-c", limited, *options, size=(80, 24), command=[sys.executable])


def test_only_old_journals_in_which_nothing_was_made_are_pruned(monkeypatch):
    monkeypatch.setattr(store, "TOTAL_BYTES", 2 * 4096)
    still_open, named = session_of(), session_of(journal=state_folder() / "mine.jsonl")
    press(still_open, "space")
    release_1 = state_folder() / "run-20260101-120000-0123abcd.jsonl"
    shutil.copy(ROOT / "tests/data/format-1.jsonl", release_1)
    made = [session_of() for _ in range(3)]
    plain = [session_of() for _ in range(6)]
    keys = ["space", "m enter x", "i up # i w 'lake enter", "d up", *["space"] * 6]
    for session, each in zip([named, *made, *plain], keys, strict=True):
        press(session, each)
        session.close()
    kept = {release_1, *map(journal_of, [still_open, named, *made, *plain[-3:]])}
    assert set(state_folder().glob("*.jsonl")) == kept


def test_a_folder_that_cannot_be_written_stops_no_run(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("file").resolve()))
    session = session_of()
    assert "No journal is being kept" in press(session, "")
    assert ["step 2" in (line := top_line(session, "space*2")), "NO JOURNAL" in line] == [
        True,
        True,
    ]
    session.close()
    assert "is not kept" in session.farewells[0]


def test_a_disk_that_has_room_again_gets_all_that_it_missed(monkeypatch):
    session = session_of(journal="run.jsonl")
    press(session, "space*2")

    def full(file, *_):
        raise InputError(f"cannot write {file.name}: {os.strerror(errno.ENOSPC)}")

    with monkeypatch.context() as disk:
        disk.setattr(journal_file, "write_all", full)
        disk.setattr(journal_file, "create", full)
        assert "No space left" in press(session, "space")
        assert "not saved" in press(session, "m 'missed enter")
        assert "NO JOURNAL" in top_line(session, "x space")
        assert cli_json("replay run.jsonl")["steps"] == 2
    assert "has caught up" in press(session, "space")
    assert "JOURNAL" not in top_line(session)
    first, second = cli_json("replay run.jsonl --branches")["branches"]
    assert (first["bookmarks"], second["step"]) == ([{"step": 3, "note": "missed"}], 2)


@pytest.mark.parametrize(
    "mishap",
    [
        lambda path: path.unlink(),
        lambda path: path.write_text("something else"),
        lambda path: path.write_text(path.read_text() + "a note\n"),
        lambda path: Path(shutil.copy(path, "saved.tmp")).replace(path),
    ],
    ids=["deleted", "overwritten", "added-to", "replaced"],
)
def test_a_journal_that_another_program_takes_away_goes_on_in_a_copy_at_once(mishap):
    session = session_of(journal="run.jsonl")
    press(session, "space")
    mishap(Path("run.jsonl"))
    assert "goes on in a copy" in press(session, "space")
    assert "IN A COPY" in top_line(session, "space")
    assert cli_json("replay", store.latest())["steps"] == 3
    session.close()
    assert session.farewells[0].endswith(str(store.latest()))


def test_an_idle_screen_shows_that_its_journal_has_gone():
    with Terminal("--journal", "run.jsonl") as terminal:
        terminal.ready()
        Path("run.jsonl").unlink()
        terminal.expect("IN A COPY")


def test_a_disk_that_fills_leaves_lasting_marks_true_words_and_whole_files():
    with on_a_disk_of(15_000, "--journal", "run.jsonl", "--record", "run.cast") as terminal:
        terminal.ready().press("space*300")
        terminal.expect("step 300 ")
        terminal.press("m here enter")
        terminal.expect("not saved: cannot write run.jsonl")
        terminal.press("space")
        terminal.expect("cliff .* step 301 .* NO JOURNAL  REC STOPPED")
        terminal.press("q")
        assert terminal.wait() == 0
        assert b"The recording stopped early" in terminal.output
        assert b"what you did after that is not kept" in terminal.output
        assert b"Saved" not in terminal.output and b"bookmarked" not in terminal.output
    assert 100 < cli_json("replay run.jsonl")["steps"] < 300
    assert store.latest().name == "run.jsonl"
    assert "tdtui" in played("run.cast").display[0]


def test_force_keeps_the_old_journal_if_the_new_one_cannot_be_written():
    Path("old.jsonl").write_text("mine")
    with on_a_disk_of(0, "--journal", "old.jsonl", "--force") as terminal:
        terminal.expect("NO JOURNAL")
    assert Path("old.jsonl").read_text() == "mine"


def test_force_keeps_the_old_cast_if_the_new_one_cannot_be_written():
    Path("old.cast").write_text("mine")
    with on_a_disk_of(0, "--record", "old.cast", "--force") as terminal:
        assert terminal.wait() == 2
        assert "cannot write old.cast: File too large" in terminal.text
    assert Path("old.cast").read_text() == "mine"
