"""What release 1 wrote and printed. Every later release must pass this with the files as they are."""

import json

import pytest

from tdtui.timeline.journal_reader import read_journal
from tests.helpers import ROOT, cli_json

FROZEN = ROOT / "tests/data/release-1"
JOURNALS = sorted(path.with_suffix(".jsonl") for path in FROZEN.glob("*.json"))
COMMANDS = [
    json.loads(line) for line in (FROZEN / "commands.jsonl").read_text("utf-8").splitlines()
]


def to_rounding(expected):
    """The same document, with room for the last bits of its fractions."""
    if isinstance(expected, dict):
        return {key: to_rounding(item) for key, item in expected.items()}
    if isinstance(expected, list):
        return [to_rounding(item) for item in expected]
    return pytest.approx(expected, rel=1e-9, abs=1e-12) if isinstance(expected, float) else expected


@pytest.mark.parametrize("journal", JOURNALS, ids=lambda path: path.stem)
def test_a_journal_replays_to_the_same_run(journal):
    expected = json.loads(journal.with_suffix(".json").read_text())
    assert cli_json("replay", journal) == to_rounding(expected)
    recording = read_journal(journal)
    recording.timeline.seek(recording.timeline.script.horizon)
    assert recording.timeline.mismatch is None


@pytest.mark.parametrize("frozen", COMMANDS, ids=lambda frozen: frozen["command"])
def test_a_command_prints_the_same(frozen):
    assert cli_json(frozen["command"]) == to_rounding(frozen["json"])
