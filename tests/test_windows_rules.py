"""Windows will not move or delete a file that is open, nor read bytes that are locked."""

import fcntl
import os
from pathlib import Path

import pytest

from tdtui.base import locks
from tdtui.timeline import journal_file, store
from tests.helpers import cli, cli_json, press, resume_of, session_of

pytestmark = pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs /proc")


@pytest.fixture(autouse=True)
def violations(monkeypatch):
    """The files that were open when something tried to move or delete them."""
    found = []

    def guarded(act):
        def unless_open(*paths, **options):
            opened = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
            if busy := opened.intersection(map(os.path.realpath, paths)):
                found.extend(Path(path).name for path in busy)
                raise PermissionError(13, "The file is being used by another process")
            return act(*paths, **options)

        return unless_open

    for name in ("replace", "rename", "unlink", "remove"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    monkeypatch.setattr(locks, "LOCKS_BAR_READING", True)
    return found


def test_a_whole_sitting_moves_no_open_file_and_leaves_none_behind(violations, monkeypatch):
    monkeypatch.setattr(store, "TOTAL_BYTES", 0)
    session_of().close()
    for journal in (None, "run.jsonl"):
        session = session_of(journal=journal)
        press(session, "e t > t w 'lake enter e c s i S enter i")
        session.close()
    session = resume_of()
    assert "JOURNAL" not in press(session, "e c x")
    session.close()
    for _ in range(2):
        cli("run --steps 9 --log log.csv --out out.csv --force")
    assert violations == []
    assert [*Path().rglob("*.tmp"), *Path().rglob("locks/*")] == []


def test_a_live_journal_can_be_read_and_taken_over_but_not_overwritten(monkeypatch):
    monkeypatch.setattr(journal_file, "PATIENCE", 0)
    old = session_of(journal="run.jsonl")
    press(old, "space")
    with Path("run.jsonl").open("rb") as reader:
        fcntl.flock(reader, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert "in use" in cli("--record run.jsonl --force", status=2)
    new = resume_of()
    press(old, "space*5"), press(new, "space")
    assert cli_json("replay run.jsonl")["steps"] == 2
    assert "in use" in cli("--record run.jsonl --force", status=2)


def test_a_file_that_a_spreadsheet_has_open_is_kept():
    Path("out.csv").write_text("mine")
    with Path("out.csv").open():
        assert "another process" in cli("run --steps 9 --out out.csv --force", status=2)
    assert (Path("out.csv").read_text(), list(Path().glob(".*.tmp"))) == ("mine", [])
