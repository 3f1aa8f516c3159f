"""Thousands of random keys and clicks, on every screen, world and algorithm, with resizes."""

import random
from dataclasses import replace

import pytest
from rich.cells import cell_len

from tdtui.lab.figures import FIGURES
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.render.palette import DEPTHS, THEMES, make_palette
from tdtui.timeline.journal_reader import read_journal
from tdtui.tour import scenes
from tdtui.ui.commands import COMMANDS
from tdtui.worlds.catalog import built_in
from tests.helpers import journal_of, relearned, session_of, state_of, tree_of

KEYS = [key for command in COMMANDS.values() for key in command.keys if key not in ("q", "ctrl+c")]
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
]
SIZES = [(80, 24), (80, 24), (120, 40), (200, 50), (112, 28), (81, 60), (250, 25), (40, 10), (1, 1)]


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
    monkeypatch.setattr("tdtui.theory.spread.HORIZON", 100)
    monkeypatch.setattr("tdtui.theory.two_views.MAX_LENGTH", 60)
    lecture = scenes.load_tour()
    monkeypatch.setattr("tdtui.ui.touring.load_tour", lambda: lecture)


def type_in(session, text):
    session.paste(text)
    session.press("enter")


def shake(session, rng, presses):
    size = SIZES[0]
    for _ in range(presses):
        roll = rng.random()
        if roll < 0.03:
            size = rng.choice(SIZES)
        elif roll < 0.04:
            session.palette = make_palette(
                rng.choice(DEPTHS), rng.choice(THEMES), rng.random() < 0.3
            )
        elif roll < 0.09:
            session.click(rng.randrange(size[0]), rng.randrange(size[1]))
        elif session.dialog is not None and roll < 0.7:
            names = {"World": built_in(), "Algorithm": ALGORITHMS}.get(
                session.dialog.title, ANSWERS
            )
            type_in(session, rng.choice(list(names)) * (session.dialog.title != "Save the map"))
        elif session.dialog is not None:
            session.press(rng.choice(["escape", "escape", "down", "up", "backspace"]))
        else:
            session.press(rng.choice("awl") if roll < 0.13 else rng.choice(KEYS))
        session.work(1e-4)
        canvas = session.draw(*size)
        rows = ["".join(text for text, _ in canvas.spans(y)) for y in range(size[1])]
        assert {cell_len(row) for row in rows} == {size[0]}
        assert all(
            row.isprintable() and (row.isascii() or not canvas.palette.ascii) for row in rows
        )


@pytest.mark.parametrize("seed", range(8))
def test_nothing_crashes_and_the_journal_replays_to_the_same_state(seed):
    session, rng = session_of(list(built_in())[seed]), random.Random(seed)
    for _ in range(5):
        shake(session, rng, 120)
        session.stepper.player.stop()
        session.note()
        tree = read_journal(journal_of(session)).tree
        assert tree_of(tree) == tree_of(session.stepper.sitting.tree)
        timeline = relearned(tree.current)
        assert timeline.mismatch is None
        assert state_of(timeline) == state_of(session.stepper.timeline)
    session.close()
