"""Writing and reading journals."""

import json
import shutil
from pathlib import Path

import pytest

from tdtui.timeline import sitting, store
from tdtui.timeline.journal_reader import read_journal
from tests import helpers
from tests.helpers import (
    ROOT,
    cli,
    cli_json,
    journal_of,
    press,
    relearned,
    replay_of,
    resume_of,
    session_of,
    state_of,
    tree_of,
)
from tests.test_release_1 import to_rounding

STORY = "space*5 m 'first␣fall enter e tab left escape d up right d i up # i g '3000 enter b*2"
FORMAT_1, FORMAT_2 = ROOT / "tests/data/format-1.jsonl", ROOT / "tests/data/format-2.jsonl"
FORMAT_1_VALUE = -23.084412525382707


def recorded(keys=STORY, **options):
    return helpers.recorded(keys, **options)


def reopened(path="run.jsonl"):
    return relearned(read_journal(Path(path)).tree.current)


def edit_lines(change, path="run.jsonl"):
    entries = [json.loads(line) for line in Path(path).read_text().splitlines()]
    change(entries)
    Path(path).write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def test_a_journal_comes_back_to_the_same_bits():
    timeline, again = recorded(algo="sarsa-lambda").stepper.timeline, reopened()
    assert (again.step, again.script.marks) == (2998, {5: "first fall"})
    assert state_of(again) == state_of(timeline)
    assert (
        list(cli_json("replay run.jsonl")["q"]["r3c0"].values())
        == timeline.runs[0].table[36].tolist()
    )


def test_a_journal_is_one_file_that_only_grows():
    session, text = session_of(journal="run.jsonl"), b""
    inode = Path("run.jsonl").stat().st_ino
    for keys in [
        STORY,
        "k tab right escape",
        "x",
        "e c",
        "w 'lake enter",
        "t > <",
        "t",
        "u",
        None,
        "e",
    ]:
        if keys is None:
            session.close()
            session = resume_of()
        press(session, keys or "")
        earlier, text = text, Path("run.jsonl").read_bytes()
        assert text.startswith(earlier) and len(text) > len(earlier)
    assert [(path.name, path.stat().st_ino) for path in Path().rglob("*.jsonl")] == [
        ("run.jsonl", inode)
    ]
    assert tree_of(read_journal(Path("run.jsonl")).tree) == tree_of(session.stepper.sitting.tree)


def test_format_1_replays():
    """Every release must pass this with the file as it is."""
    result = cli_json("replay", FORMAT_1)
    assert (result["steps"], result["episodes"], result["versus"]["episodes"]) == (2198, 65, 26)
    assert result["q"]["r3c0"]["up"] == pytest.approx(FORMAT_1_VALUE, abs=1e-9)
    timeline = reopened(FORMAT_1)
    assert (timeline.mismatch, timeline.script.marks) == (None, {5: "first fall"})


def test_the_future_that_format_1_cancelled_comes_back():
    old, new = cli_json("replay", FORMAT_1, "--branches")["branches"]
    assert (old["furthest_step"], new["difference"]) == (900, "step 800: γ 1 → 0.99")
    assert "step 900 " in press(replay_of(FORMAT_1, 1), "g 'end enter")


def test_a_format_1_journal_goes_on_in_the_same_file():
    shutil.copy(FORMAT_1, "run.jsonl")
    for keys in ("space m 'later enter", "k i up up . i u", "x e"):
        session = resume_of("run.jsonl")
        press(session, keys)
        session.close()
    assert Path("run.jsonl").read_bytes().startswith(FORMAT_1.read_bytes())
    assert tree_of(read_journal(Path("run.jsonl")).tree) == tree_of(session.stepper.sitting.tree)
    assert state_of(reopened()) == state_of(session.stepper.timeline)


@pytest.mark.parametrize(
    "journal", [FORMAT_2, FORMAT_2.with_stem("format-1-then-2")], ids=lambda path: path.stem
)
def test_format_2_replays(journal):
    """Every release must pass this with the files as they are."""
    frozen = json.loads(journal.with_suffix(".json").read_text("utf-8"))
    listed = cli_json("replay", journal, "--branches")
    assert listed["current"] == frozen["current"]
    for found, expected in zip(listed["branches"], frozen["branches"], strict=True):
        found |= cli_json("replay", journal, "--branch", found["branch"])
        assert {key: found[key] for key in expected} == to_rounding(expected)


def test_format_2_resumes():
    session = resume_of(shutil.copy(FORMAT_2, "run.jsonl"))
    assert (session.stepper.player.speed_name, session.palette.theme) == ("20/s", "light")
    assert "driving" in press(session, "")
    assert "2 of 12" in press(session, "d u")
    assert (session.lab.name, session.lab.request.runs, session.lab.gamma) == (
        "walk-values",
        3,
        0.99,
    )


def test_the_journal_holds_the_world_itself():
    Path("mine.txt").write_text("S..\n.#G")
    recorded("e", world="mine.txt")
    Path("mine.txt").unlink()
    assert cli_json("replay run.jsonl")["episodes"] == 1


def test_an_edit_of_a_large_map_takes_a_row_and_not_the_map():
    Path("big.txt").write_text("S" + "." * 59 + "\n" + ("." * 60 + "\n") * 58 + "." * 59 + "G")
    session = session_of("big.txt", journal="run.jsonl")
    session.stepper.truths = lambda: [None]
    press(session, "i down")
    size = Path("run.jsonl").stat().st_size
    press(session, "# right # right #")
    assert Path("run.jsonl").stat().st_size - size < 60 * 60 / 2
    assert reopened().setup.world.layout.kinds == session.stepper.world.layout.kinds


def test_a_month_of_unattended_play_takes_under_a_megabyte(monkeypatch):
    now = 0.0
    monkeypatch.setattr(sitting.time, "monotonic", lambda: now)
    session = session_of(journal="run.jsonl")
    press(session, "g '3000 enter")
    played, gaps = session.stepper.sitting, []
    line = len(Path("run.jsonl").read_bytes().splitlines()[-1]) + len("00000\n")
    while now < 31 * 24 * 3600:
        noted = now
        while not played.position_is_due:
            now += max(0.01, now / 50_000)
        played.note_position(3000, {})
        gaps.append((now, now - noted))
    assert len(gaps) * line < 1_000_000
    assert all(gap < max(0.5, when / 900) for when, gap in gaps)


def test_replaying_and_taking_over_leave_the_file_untouched():
    recorded()
    before = Path("run.jsonl").read_bytes()
    session = replay_of()
    assert "Step 5: ◆ first fall" in press(session, "space*5")
    assert "α 0.5 → 0.4" in press(session, "e")
    assert journal_of(session) is None
    assert "A new future" in press(session, "b tab down left")
    press(session, "space*3")
    session.close()
    assert Path("run.jsonl").read_bytes() == before
    assert state_of(reopened(store.latest())) == state_of(session.stepper.timeline)
    assert tree_of(read_journal(store.latest()).tree) == tree_of(session.stepper.sitting.tree)


def test_playing_a_replay_stops_at_the_end_of_each_branch():
    recorded("g '200 enter x g '300 enter")
    session = replay_of()
    for keys, end in (("+*12 p", 300), ("u p", 200)):
        press(session, keys)
        while session.stepper.player.playing:
            session.work(1)
        assert f"step {end}   replay, paused" in press(session, "")


def test_looking_round_a_replay_moves_no_branch_and_a_change_names_the_copy():
    recorded("space*9 x space*5")
    session = replay_of()
    assert "step 2 " in press(session, "space*2 u space u")
    assert "goes on in a copy" in press(session, "m 'mine enter")
    session.close()
    assert session.farewells[0].endswith(str(store.latest()))
    assert [b["step"] for b in cli_json("replay", store.latest(), "--branches")["branches"]] == [
        9,
        2,
    ]


def test_replay_takes_the_branch_last_in_use_or_another():
    recorded("space*3 a 'sarsa enter space*5 w 'lake enter space u")
    found = [cli_json(f"replay run.jsonl {option}") for option in ("", "--branch 1", "--branch 3")]
    assert [(r["world"], r["settings"]["algo"], r["steps"]) for r in found] == [
        ("cliff", "sarsa", 5),
        ("cliff", "q-learning", 3),
        ("lake", "q-learning", 1),
    ]
    assert "from 1 to 3, not '4'" in cli("replay run.jsonl --branch 4 --json", status=2)
    assert [line.split() for line in cli("replay run.jsonl --branches").splitlines()[1:]] == [
        ["1", "the", "first", "run", "cliff", "·", "Q-learning", "3"],
        ["●", "2", "1", "Q-learning", "→", "SARSA", "cliff", "·", "SARSA", "5"],
        ["3", "2", "cliff", "→", "lake", "lake", "·", "Q-learning", "1"],
    ]
    cli("replay run.jsonl --branch 3 --record lake.cast")
    assert "lake" in Path("lake.cast").read_text()


def test_a_torn_last_line_loses_only_that_line_also_once_the_journal_goes_on():
    recorded("space*4")
    Path("run.jsonl").write_bytes(Path("run.jsonl").read_bytes()[:-9])
    assert (reopened().step, read_journal(Path("run.jsonl")).torn) == (3, True)
    press(resume_of("run.jsonl"), "space*2")
    assert (reopened().step, read_journal(Path("run.jsonl")).torn) == (5, False)


def test_windows_line_ends_a_mark_and_blank_lines_are_fine():
    recorded("space*4")
    Path("run.jsonl").write_bytes(
        b"\xef\xbb\xbf" + Path("run.jsonl").read_bytes().replace(b"\n", b" \r\n\r\n")
    )
    assert cli_json("replay run.jsonl")["steps"] == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda lines: lines[0].update(version=3),
            "line 1: this journal has format 3, which is newer",
        ),
        (lambda lines: lines.append(lines[0] | {"version": 3}), "format 3, which is newer"),
        (lambda lines: lines.pop(0), "not a tdtui journal"),
        (lambda lines: lines.pop(2), "line 3: the world and settings must come first"),
        (lambda lines: lines[3].pop("step"), "line 4: the journal is damaged: it lacks 'step'"),
        (
            lambda lines: lines.insert(5, None),
            "line 6: the journal is damaged: this line is not JSON",
        ),
        (lambda lines: lines.extend(list(lines)), "the next world should be number 2"),
        (
            lambda lines: lines[2]["learners"][0].update(alpha="__import__('os')"),
            "line 3: alpha must be",
        ),
        (
            lambda lines: lines.extend(
                [{"kind": "move", "step": 5, "action": 0}, lines[2] | {"kind": "setup", "step": 5}]
            ),
            "step 5 is out of order",
        ),
        (lambda lines: lines[-3]["check"][0].__setitem__(0, 1), "checksum at step 3 differs"),
        (lambda lines: lines[2]["learners"][0].update(alpha=0.3), "checksum at step 1 differs"),
    ],
)
def test_damage_is_named(change, message):
    recorded("space*5")
    edit_lines(change)
    assert message in cli("replay run.jsonl --json", status=2)


def test_a_differing_checksum_shows_on_the_screen_and_stays_in_the_journal():
    recorded("space*5")
    edit_lines(lambda lines: lines[-1]["check"][0].__setitem__(0, 1))
    assert "checksum at step 5" in press(replay_of(), "space*5")
    press(resume_of("run.jsonl"), "b space")
    assert "checksum at step 5" in cli("replay run.jsonl --json", status=2)


def test_a_strangers_text_stays_text():
    recorded("space m 'x enter")
    nasty = "[bold]\x1b]0;owned\x07\x9b"
    edit_lines(
        lambda lines: (
            lines[1]["map"].update(name=nasty),
            lines[2].update(title=nasty),
            lines[-1].update(note=nasty),
        )
    )
    session, spelled = replay_of(), r"[bold]\x1b]0;owned\x07\x9b"
    assert press(session, "space").count(spelled) == 2
    assert press(session, "U").count(spelled) == 4
    assert spelled in cli("replay run.jsonl --branches")
    cli("replay run.jsonl --record run.cast")
    assert all(
        "\x1b]" not in event[2] and "\x07" not in event[2]
        for event in map(json.loads, Path("run.cast").read_text().splitlines()[1:])
    )
