"""Random keys, clicks, pastes and resizes go through the real app, on every screen and algorithm.

SHAKES=300 pytest tests/test_shake.py shakes it for longer, with other seeds.
"""

import os
import random
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest
from rich.cells import cell_len
from textual import events

from tdtui.lab.figures import FIGURES
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.render.drawing.palette import DEPTHS, THEMES, make_palette
from tdtui.timeline.journal_reader import read_journal
from tdtui.tour import files
from tdtui.ui.actions.choosing import use_algorithm
from tdtui.ui.commands import COMMANDS
from tdtui.worlds.catalog import built_in
from tests.app import screen_of
from tests.helpers import journal_of, relearned, session_of, state_of, tree_of

LEAVING = "q", "ctrl+c", "ctrl+z"
KEYS = [key for command in COMMANDS.values() for key in command.keys if key not in LEAVING]
KEYS += (
    ["space"] * 25 + ["b", "e", "up", "down", "left", "right", "tab", "enter"] * 4 + list("[ABCD")
)
ANSWERS = [
    "0.5",
    "1",
    "0",
    "3",
    "1/n",
    "nan",
    "-2",
    "300",
    "e 3",
    "end",
    "界 [b]\x1b",
    "",
    "-",
    "1e9",
    "fall",
    "error<2",
    "gamma=0.5",
]
SIZES = [
    (80, 24),
    (80, 24),
    (120, 40),
    (200, 50),
    (112, 28),
    (81, 60),
    (250, 25),
    (60, 20),
    (40, 10),
    (1, 1),
]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """Without a screen the lab works on the spot, so its figures are kept small here."""
    for name, figure in FIGURES.items():
        groups = tuple(
            {k: v[:2] if isinstance(v, list) else v for k, v in g.items()} for g in figure.groups
        )
        monkeypatch.setitem(FIGURES, name, replace(figure, runs=2, episodes=(2,), groups=groups))
    monkeypatch.setattr("tdtui.lab.cost.MAX_STEPS_IN_A_RUN", 600)
    monkeypatch.setattr("tdtui.lab.cost.MAX_STEPS", 20_000)
    monkeypatch.setattr("tdtui.lab.share.endless_after", lambda world: 500)
    monkeypatch.setattr("tdtui.theory.bias_variance.HORIZON", 100)
    monkeypatch.setattr("tdtui.theory.two_views.MAX_LENGTH", 60)
    monkeypatch.setattr("tdtui.timeline.questions.search.LOOK_AHEAD", 300)
    monkeypatch.setattr("tdtui.timeline.questions.luck.endless_after", lambda world: 300)
    # A click may land on the footer's quit.
    monkeypatch.setitem(COMMANDS, "quit", COMMANDS["help"])
    monkeypatch.setattr("tdtui.ui.actions.touring.load_tour", cache(files.load_tour))


def use_the_mouse(screen, rng):
    x, y = (rng.randrange(extent) for extent in screen.size)
    kind = rng.choice([events.MouseDown] * 3 + [events.MouseScrollUp, events.MouseScrollDown])
    screen.mouse(kind, x, y)
    if kind is events.MouseDown:
        if rng.random() < 0.3:
            screen.mouse(events.MouseMove, x := rng.randrange(screen.size[0]), y)
        screen.mouse(events.MouseUp, x, y)


def visible_inks(canvas):
    """A space looks the same in any foreground."""
    return [
        [
            ink._replace(fg="") if c == " " and not ink.reverse else ink
            for c, ink in zip(*row, strict=True)
        ]
        for row in zip(canvas.characters, canvas.inks, strict=True)
    ]


def shake(session, rng, presses):
    screen = screen_of(session, SIZES[0])
    for _ in range(presses):
        roll, box = rng.random(), screen.app.page.box
        if roll < 0.03:
            screen.resize(rng.choice(SIZES))
        elif roll < 0.11:
            use_the_mouse(screen, rng)
        elif box is not None and roll < 0.7:
            names = {"World": built_in(), "Algorithm": ALGORITHMS}.get(box.dialog.title, ANSWERS)
            if box.dialog.title != "Save the map":
                screen.post(events.Paste(rng.choice(list(names))))
            screen.send("enter")
        elif box is not None:
            screen.send(rng.choice(["escape", "escape", "down", "pageup", "backspace", "tab"]))
        else:
            screen.send(rng.choice("awl") if roll < 0.15 else rng.choice(KEYS))
        session.work(1e-4)
        canvas = screen.canvas
        # During a jump, a key that has waited may act between the two frames.
        if rng.random() < 0.4 and not session.stepper.player.busy:
            fresh = screen.drawn_afresh()
            assert canvas.text().split("\n") == fresh.text().split("\n")
            assert visible_inks(canvas) == visible_inks(fresh)
        rows = ["".join(text for text, _ in canvas.spans(y)) for y in range(screen.size[1])]
        assert {cell_len(row) for row in rows} == {screen.size[0]}
        assert all(
            row.isprintable() and (row.isascii() or not session.palette.ascii) for row in rows
        )


WORLDS = [
    *list(built_in())[:8],
    "grid4x3",
    "bias",
    "process.csv",
    "gym:Taxi",
    "table.csv",
    "big.txt",
]
BIG_MAP = "\n".join(["S" + "." * 39, *["..#." * 10] * 28, "." * 39 + "G"])
# Too many states for a graph.
TABLE = "state,action,next_state,probability,reward\n" + "".join(
    f"s{state},by {by},s{state + by},1,-{by}\n" for state in range(40) for by in (1, 3)
)
PROCESS = "state,next_state,probability,reward\nA,A,0.5,1\nA,界,0.5,0\n界,A,0.5,2\n界,[b],0.5,-1\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHAKES", len(ALGORITHMS)))))
def test_nothing_crashes_and_the_journal_replays_to_the_same_state(seed):
    palette = make_palette(DEPTHS[seed % 4], THEMES[seed % 2], ascii=seed % 3 == 0)
    for name, text in (("process.csv", PROCESS), ("table.csv", TABLE), ("big.txt", BIG_MAP)):
        Path(name).write_text(text, "utf-8")
    session, rng = session_of(WORLDS[seed % len(WORLDS)], palette=palette), random.Random(seed)
    # One that does not suit the world is refused, which is worth shaking too.
    session.attempt(partial(use_algorithm, name=[*ALGORITHMS][seed % len(ALGORITHMS)]))
    for _ in range(3):
        shake(session, rng, 70)
        session.stepper.player.stop()
        session.note()
        tree = read_journal(journal_of(session)).tree
        assert tree_of(tree) == tree_of(session.stepper.sitting.tree)
        timeline = relearned(tree.current)
        assert timeline.mismatch is None
        assert state_of(timeline) == state_of(session.stepper.timeline)
    session.close()


@pytest.mark.parametrize("size", [(80, 24), (250, 25), (120, 40)])
def test_a_map_of_a_half_made_layout_leaves_no_stale_row(size):
    session = session_of("walk19")
    screen = screen_of(session, size)
    for key in [*["space"] * 5, *"t><ZZc61Wu", "up", "escape"]:
        screen.send(key)
        screen.settle()
        screen.outdate_the_map()
        assert screen.text == screen.drawn_afresh().text(), key
