"""Golden frames: each panel of the real app, with the colour of every cell.

After a change that is meant, look at the screen, and then run `python -m tests.golden`.
"""

import os
import tempfile
from itertools import groupby

from tests.app import close_screens, screen_of
from tests.helpers import ROOT, press, session_of

FOLDER = ROOT / "tests/data/golden"
SMALL, LARGE = (80, 24), (120, 40)

# By name: the widget, the size, the keys, the world and its settings.
FRAMES = {
    "top-line": ("#top-line", SMALL, "space*3", "cliff", {}),
    "tabs": ("TabRule", SMALL, "", "cliff", {}),
    "values": ("#grid", SMALL, "f space*3", "cliff", {}),
    "large-cells": ("#grid", LARGE, "e*40 space*3", "cliff", {}),
    "policy": ("#grid", SMALL, "f*3 V", "windy", {}),
    "wedges": ("#grid", SMALL, "f space*3 V V", "cliff", {}),
    "tail": ("#grid", SMALL, "e*20 space*8", "windy", {"algo": "sarsa-lambda"}),
    "error": ("#grid", SMALL, "f v 'error enter", "grid4x3", {}),
    "chain": ("#grid", SMALL, "d left right*4 d", "walk", {"algo": "td-lambda", "lam": 0.5}),
    "compared": ("#grid", SMALL, "f c", "cliff", {}),
    "graph": ("#grid", SMALL, "e*20 space*2", "bias", {}),
    "graph-q": ("#grid", SMALL, "e*20 space*2 V V", "bias", {}),
    "step": ("#step", LARGE, "e*9 space*2", "cliff", {}),
    "returns": ("#step", SMALL, "e*2", "walk", {"algo": "n-step"}),
    "charts": ("#lower", LARGE, "e*12", "walk", {}),
    "convergence": ("#lower", SMALL, "2 g '500 enter", "walk", {}),
    "two-views": ("#lower", SMALL, "3 g '43 enter", "walk", {"algo": "td-lambda"}),
    "spread": ("#lower", SMALL, "4", "walk", {}),
    "curves": ("#lower", SMALL, "e*30 5", "maze", {}),
    "pseudocode": ("#lower", SMALL, "e*9 space*3 6", "cliff", {}),
    "source": ("#lower", SMALL, "space*3 S", "cliff", {"algo": "sarsa-lambda"}),
    "why": ("#lower", SMALL, "e*9 space*3 y up", "cliff", {}),
    "bootstraps": ("#main", SMALL, "e*30 space*9 y left*3", "cliff", {}),
    "luck": ("#lower", SMALL, "e*6 c L", "walk", {}),
    "planned": ("#main", SMALL, "e*2 space*9", "maze", {"algo": "prioritized-sweeping"}),
    "model": ("#lower", SMALL, "e*3 i down right*2 # i 7", "maze", {"algo": "dyna-q"}),
    "backup": ("#main", SMALL, "space*14", "grid4x3", {"algo": "value-iteration"}),
    "improved": ("#main", SMALL, "/ 'settled enter", "grid4x3", {"algo": "policy-iteration"}),
    "contraction": ("#lower", SMALL, "e*12 2", "teleport", {"algo": "value-iteration"}),
    "tables": ("#lower", SMALL, "g '37 enter", "bias", {"algo": "double-q"}),
    "what-if": ("#what-if", SMALL, "space*9 W left tab", "cliff", {}),
    "matches": ("TimelineBar", SMALL, "/ 'goal enter n*3 b*5", "walk", {}),
    "offer": ("#lower", SMALL, "2", "cliff", {}),
    "settings": ("#drawer", SMALL, "tab down", "cliff", {}),
    "sidebar": ("#sidebar", LARGE, "e*9 space", "cliff", {}),
    "banner": ("#banner", SMALL, "t", "cliff", {}),
    "timeline": ("TimelineBar", SMALL, "e*4 m enter e tab right escape e b*5", "walk", {}),
    "notice": ("NoticeBar", SMALL, "j", "walk", {}),
    "footer": ("#footer", SMALL, "i", "cliff", {}),
    "picker": ("Box", SMALL, "a", "cliff", {}),
    "branches": ("Box", SMALL, "space x U", "cliff", {}),
    "lab": ("#page", SMALL, "l n '5 enter down", "walk", {}),
}


def _colours(row):
    """Runs such as `12×254/233b`: a count, the ink, the fill, b for bold and r for reverse."""
    names = (
        f"{ink.fg[6:-1] if character.strip() else ''}/{ink.bg[6:-1]}"
        + ("b" if ink.bold and character.strip() else "")
        + ("r" if ink.reverse else "")
        for character, ink in row
    )
    return " ".join(f"{len(list(run))}×{name}" for name, run in groupby(names))


def frame(name):
    selector, size, keys, world, settings = FRAMES[name]
    session = session_of(world, **settings)
    press(session, keys, size)
    screen = screen_of(session)
    x, top, width, height = screen.app.screen.query(selector).first().region
    canvas = screen.canvas
    rows = [
        list(zip(canvas.characters[y], canvas.inks[y], strict=True))[x : x + width]
        for y in range(top, top + height)
    ]
    text = ["".join(character for character, _ in row).rstrip() for row in rows]
    return "\n".join([*text, "", *map(_colours, rows), ""])


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        for each in FRAMES:
            (FOLDER / f"{each}.txt").write_text(frame(each), "utf-8")
            close_screens()
