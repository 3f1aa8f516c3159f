"""Remakes the gallery from the real program on a pty. Needs the `test` extra.

python screenshots/make.py
"""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from tdtui.export.clip import gif_parts  # noqa: E402
from tdtui.export.frames import Frame  # noqa: E402
from tdtui.render.drawing.canvas import Canvas  # noqa: E402
from tdtui.render.drawing.palette import Ink, make_palette  # noqa: E402
from tests.terminal import TDTUI, Terminal  # noqa: E402

# Name, caption, size, arguments, keys, and what to wait for.
GALLERY = [
    ("cliff", "Q-learning on the cliff", (120, 40), "", "e*40 space*3", "episode 41 "),
    ("tail", "SARSA(λ) in the wind: its traces are a tail", (100, 34), "--world windy --algo sarsa-lambda",
     "e*60 space*9", "episode 61 "),
    ("wedges", "Q as a wedge for each move, at 80×24", (80, 24), "", "f space*3 V V", "episode 101 "),
    ("compare", "Q-learning's path beside SARSA's", (100, 34), "--versus sarsa", "V f*5",
     r"episode 500 .* paused"),
    ("traces", "TD(λ) on the random walk, in the light theme", (100, 30),
     "--world walk --algo td-lambda --lambda 0.5 --theme light", "d left right*4 d", "step 5"),
    ("convergence", "A constant step size hovers, and a shrinking one settles", (140, 44),
     "--world walk --init 0 --versus alpha=1/n^0.7", "2 g 30000 enter", "step 30000"),
    ("two-views", "The forward view beside the backward view", (120, 40),
     "--world walk --algo td-lambda --lambda 0.7", "3 g 43 enter", "Forward from"),
    ("why", "Why: every update of one cell", (100, 30), "", "e*45 space*5 y shift+up", "Why r"),
    ("bootstraps", "A value, followed back to the goal's reward", (100, 40), "--world maze",
     "e*60 space y left*17", "ends at a reward"),
    ("what-if", "What if α had been 0.1", (100, 30), "--world walk --alpha 0.5", "f W left*4",
     r"(?s)paused.*had been  0.1 "),
    ("luck", "Is it luck? SARSA and Q-learning over 100 seeds", (100, 34), "--versus sarsa", "f*5 L",
     "of 100 seeds"),
    ("pseudocode", "SARSA has chosen A′, and has formed δ", (100, 30), "--algo sarsa", "e*30 space*4 )*4",
     "episode 31 "),
    ("branches", "The branches of a sitting", (100, 30), "",
     "e e m fall enter e m recovery enter k tab right shift+tab e b d left d e c x w maze enter U up*5",
     "Branches"),
    ("graph", "The student MDP, from a table of transitions, as a graph", (100, 30),
     "--world student.csv --epsilon 0.3", "f*2 space*3", "episode 20[12] "),
    ("backup", "One backup of value iteration", (100, 30), "--world grid4x3 --algo value-iteration",
     "e*3 space*6", "step 39 "),
    ("planning", "Dyna-Q after a wall was built on its way", (100, 34), "--world maze --algo dyna-q",
     "e*8 i down*2 right*2 # i 7 space*2", "stale model"),
    ("double", "Both tables of Double Q", (100, 30), "--world bias --algo double-q", "g 39 enter", "step 39 "),
    ("quiz", "The quiz names a missing γ", (80, 24), "--gamma 0.9", "Q - 1 . 5 enter", "Yours fits"),
    ("lab", "The lab", (120, 40), "", "l down*2 right*6", "100 of 100 runs"),
]  # fmt: skip
# The steps of docs/walk-through.md: their keys, and what the page quotes from the screen.
WALK_THROUGH = [
    ("space b space", ["−0.5"]),
    ("f V", ["path: 13 steps", "−50.6"]),
    ("/ fall enter", ["chose down (explored)"]),
    ("y left*12", ["a chain of 13 updates"]),
    ("escape c f*4 5", ["SARSA −40.4", "Q-learning −49.4"]),
    ("L", ["98 for SARSA", "−26.09"]),
    ("u W left*4", ["α 0.1"]),
    ("escape w walk enter a td-lambda enter d left right*4", ["1.05"]),
]
DEMO_FROM = 1200
DEMO_NOTES = {0: "Each step moves one Q toward its target", 20: "b takes any step back"}
"""Bookmarks, by steps into the README's clip. It ends 40 steps in."""


def photograph(terminal):
    """As a frame of a clip is drawn."""
    terminal.drain(0.6)
    assert terminal.text
    screen = terminal.screen
    canvas = Canvas(screen.columns, screen.lines, make_palette("truecolor"))
    for row, column in product(range(screen.lines), range(screen.columns)):
        cell = screen.buffer[row][column]
        ink, paper = ("" if colour == "default" else f"#{colour}" for colour in (cell.fg, cell.bg))
        canvas.put(column, row, cell.data, Ink(ink, paper, cell.bold, cell.reverse))
    return Image.open(io.BytesIO(b"".join(gif_parts([Frame(canvas, None, 1)]))))


def opened(size, arguments):
    return Terminal("--seed", 1, "--color", "truecolor", *arguments.split(), size=size).ready()


def walk_through():
    """Gives the terminal after each step."""
    with opened((80, 24), "") as terminal:
        for keys, quoted in WALK_THROUGH:
            for key in keys.split():
                terminal.press(key)
                terminal.drain()
                terminal.expect("paused|driving")
            for words in quoted:
                terminal.expect(re.escape(words))
            yield terminal


def main():
    for number, terminal in enumerate(walk_through(), 1):
        photograph(terminal).save(HERE / f"walk-{number}.png", optimize=True)
    shutil.copy(HERE.parent / "tests/data/student.csv", ".")
    page = ["# Screenshots", "", "`python screenshots/make.py` takes these from the real program."]
    for name, caption, size, arguments, keys, awaited in GALLERY:
        with opened(size, arguments) as terminal:
            terminal.press(keys)
            terminal.expect(awaited)
            photograph(terminal).save(HERE / f"{name}.png", optimize=True)
        page += ["", f"{caption}:", "", f"![{caption}]({name}.png)"]
    (HERE / "README.md").write_text("\n".join(page) + "\n", "utf-8")
    with opened((80, 24), "--journal demo.jsonl") as terminal:
        for after, note in DEMO_NOTES.items():
            terminal.press(f"g {DEMO_FROM + after} enter m")
            terminal.send(f"{note}\r".encode())
            terminal.expect(f"(?s)step {DEMO_FROM + after} .*bookmarked")
        terminal.press(f"g {DEMO_FROM + 40} enter")
        terminal.expect(f"step {DEMO_FROM + 40} ")
        terminal.press("q")
        terminal.wait()
    options = f"replay demo.jsonl --from {DEMO_FROM} --size 80x24 --speed 2 --force --out"
    subprocess.run([*TDTUI, *options.split(), HERE / "demo.gif"], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["XDG_STATE_HOME"] = folder
        main()
