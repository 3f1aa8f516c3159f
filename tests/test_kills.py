"""Random keys, a kill at a random moment, and a resume: nothing that was shown is lost."""

import random
from pathlib import Path

import pytest

from tdtui.timeline.journal_reader import read_journal
from tests.app import screen_of
from tests.helpers import cli_json, press, relearned, resume_of, session_of, state_of
from tests.terminal import Terminal

GESTURES = [
    "space*5", "space", "b*3", "b", "e", "e", "E", "k", "j", "u", "u", "x", "c", "o", "t", ">", "<", "V",
    "tab right shift+tab", "tab down left shift+tab", "d up right d", "i up # i", "w 'lake enter e b i right # u i",
    "a 'td0 enter", "w 'lake enter", "w 'grid4x3 enter", "U '1 enter", "g '60 enter",
]  # fmt: skip


def bookmarks(branches):
    return {
        (mark["step"], word)
        for b in branches
        for mark in b["bookmarks"]
        for word in mark["note"].split(".")
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_real_program(seed):
    rng, shown = random.Random(seed), set()
    arguments = ["--world", "lake", "--seed", seed, "--journal", "run.jsonl"]
    for life in range(3):
        with Terminal(*arguments, size=(80, 24)) as terminal:
            terminal.ready()
            for mark in range(4):
                terminal.press(" ".join(rng.choices(GESTURES, k=6)).replace("'", "") + " m")
                step = int(terminal.expect(r"Bookmark step ([\d,]+) ")[1].replace(",", ""))
                # At a step that has a note already, this adds to it.
                terminal.press(f".{life}{mark} enter")
                terminal.expect(r"(?s)\A(?!.*Bookmark step).*is bookmarked")
                shown.add((step, f"{life}{mark}"))
            terminal.press(" ".join(rng.choices([*GESTURES, "p"], k=12)).replace("'", ""))
            terminal.watch(rng.random() / 15)
            terminal.kill()
        branches = cli_json("replay run.jsonl --branches")["branches"]
        assert shown <= bookmarks(branches)
        # A kill may come in mid-gesture, which must not turn the next keys into edits.
        session = resume_of()
        session.stepper.mode, session.stepper.display.focus = "", ""
        session.close()
        arguments = ["resume"]
    checked = 0
    for branch in read_journal(Path("run.jsonl")).tree.branches:
        # This compares its tables with the checksums that the killed programs took of theirs.
        assert cli_json(f"replay run.jsonl --branch {branch.number}")["steps"] == branch.position
        checked += branch.position in branch.script.checks
    assert checked > 5


@pytest.mark.parametrize("seed", range(4))
def test_a_journal_that_ends_at_any_byte_gives_every_branch_to_the_bit(seed):
    rng, session = random.Random(seed), session_of("lake", journal="run.jsonl")
    tree, moments = session.stepper.sitting.tree, []
    live = {1: (state_of(session.stepper.timeline), {})}
    for count in range(70):
        gesture = rng.choice(GESTURES) if rng.random() < 0.85 else f"m '.{count} enter"
        for key in gesture.split():
            if not key.startswith("'") and "*" not in key:
                screen_of(session).send(key)
            press(session, key if key.startswith("'") or "*" in key else "", (80, 24))
            timeline = session.stepper.timeline
            live[tree.current.number] = state_of(timeline), dict(timeline.script.marks)
        moments.append((Path("run.jsonl").stat().st_size, tree.current.number, dict(live)))
    text = Path("run.jsonl").read_bytes()
    for size, current, expected in rng.sample(moments, 3):
        torn = rng.randrange(max(text.find(b"\n", size) - size, 1))
        Path("killed.jsonl").write_bytes(text[: size + torn])
        again = resume_of("killed.jsonl")
        press(again, "")
        again.close()
        assert state_of(again.stepper.timeline) == expected[current][0]
        branches = read_journal(Path("killed.jsonl")).tree.branches
        assert {b.number: (state_of(relearned(b)), b.script.marks) for b in branches} == expected
