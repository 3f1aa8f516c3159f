"""What release 1 wrote and printed. Every later release must pass this with the files as they are."""

import json
import shutil
from pathlib import Path

import pytest

from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.opening import replayed
from tdtui.timeline.timeline import Timeline
from tdtui.tour.files import load_tour
from tests.helpers import ROOT, cli_json, press, relearned, resume_of, state_of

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
    """Two of them leave out a field that release 1 had wrong."""
    expected, found = (
        json.loads(journal.with_suffix(".json").read_text()),
        cli_json("replay", journal),
    )
    assert {key: found[key] for key in expected} == to_rounding(expected)
    for branch in read_journal(journal).tree.branches:
        timeline = Timeline(
            replayed(read_journal(journal), branch.number).branch.script, checks_all=True
        )
        timeline.seek(timeline.script.horizon)
        assert timeline.mismatch is None


@pytest.mark.parametrize("frozen", COMMANDS, ids=lambda frozen: frozen["command"])
def test_a_command_prints_the_same(frozen):
    found = cli_json(frozen["command"])
    assert {key: found[key] for key in frozen["json"]} == to_rounding(frozen["json"])


@pytest.mark.parametrize("name", ["n-step-sarsa", "ties", "overflowed", "gaining-loop"])
def test_recovered_actions_are_kept_when_the_run_goes_on(name):
    path = Path(shutil.copy(FROZEN / f"{name}.jsonl", "old.jsonl"))
    session = resume_of(path)
    end = session.stepper.sitting.branch.position
    assert session.stepper.timeline.script.actions
    press(session, f"g '{end - 9} enter d up d g '{end + 50} enter")
    session.close()
    branch = read_journal(path).tree.current
    again = relearned(branch)
    assert (branch.parent.from_release_1, again.mismatch) == (False, None)
    assert len(again.script.actions[0]) == end - 9
    assert state_of(again) == state_of(session.stepper.timeline)


def test_only_the_recorded_rival_stays_inside_a_new_wall():
    session = resume_of(shutil.copy(FROZEN / "walled-in.jsonl", "old.jsonl"))

    def rival_stands_on():
        rival = session.stepper.timeline.runs[1]
        return rival.world.states[rival.state]

    press(session, "g '300 enter d up d g '205 enter")
    assert rival_stands_on() == "r1c0"
    press(session, "c c")
    assert rival_stands_on() == "r1c0"
    press(session, "o W tab left")
    press(session, "g '205 enter")
    assert rival_stands_on() == "r3c0"


def test_a_journal_that_played_flat_out_still_does():
    session = resume_of(shutil.copy(FROZEN / "ties.jsonl", "old.jsonl"))
    assert session.stepper.player.speed_name == "flat out"


def test_a_tour_that_sums_steps_of_1_over_n_still_opens():
    settings = 'settings = { algo = "mc", alpha = "1/n", summed = true }'
    Path("old.toml").write_text(f'title = "Old"\ntext = "Old."\nworld = "walk"\n{settings}')
    assert load_tour(Path("old.toml"))[0].setup.learners[0].summed
