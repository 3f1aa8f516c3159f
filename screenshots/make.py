"""Remakes the gallery from the real program on a pty. Needs the `test` extra.

python screenshots/make.py
"""

import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from tests.terminal import Terminal  # noqa: E402

WIDTH, HEIGHT = 10, 20
FONTS = Path(matplotlib.get_data_path()) / "fonts/ttf"
REGULAR, BOLD = (
    ImageFont.truetype(FONTS / f"DejaVuSansMono{style}.ttf", 16.6) for style in ("", "-Bold")
)
# Terminals fill these themselves, from edge to edge; a font leaves seams. Each is left, top, right, bottom.
BLOCKS = {"▀": (0, 0, 1, 0.5), "▔": (0, 0, 1, 0.125)}
BLOCKS |= {block: (0, 1 - n / 8, 1, 1) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)}
BLOCKS |= {block: (0, 0, n / 8, 1) for n, block in enumerate("▏▎▍▌▋▊▉", 1)}
BRAILLE = {
    1: (0, 0),
    2: (0, 1),
    4: (0, 2),
    64: (0, 3),
    8: (1, 0),
    16: (1, 1),
    32: (1, 2),
    128: (1, 3),
}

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
DEMO = (
    ["space"] * 4 + ["e*5", "e*10", "e*20"] + ["space"] * 4 + ["b", "b", "f*2", "space*5", "V", "V"]
)


def draw_cell(draw, x, y, cell):
    ink, paper = (f"#{colour}" if colour != "default" else "gray" for colour in (cell.fg, cell.bg))
    if cell.reverse:
        ink, paper = paper, ink
    draw.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), paper)
    if cell.data in BLOCKS:
        left, top, right, bottom = BLOCKS[cell.data]
        draw.rectangle(
            (x + left * WIDTH, y + top * HEIGHT, x + right * WIDTH - 1, y + bottom * HEIGHT - 1),
            ink,
        )
    elif "⠀" <= cell.data <= "⣿":
        for across, down in (dot for bit, dot in BRAILLE.items() if ord(cell.data) & bit):
            draw.circle((x + 2 + 5 * across, y + 2 + 5 * down), 1.5, ink)
    else:
        draw.text((x, y), cell.data, ink, BOLD if cell.bold else REGULAR)


def photograph(terminal):
    terminal.drain(0.6)
    assert terminal.text
    screen = terminal.screen
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    draw = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            draw_cell(draw, column * WIDTH, row * HEIGHT, screen.buffer[row][column])
    return image.quantize(255, dither=Image.Dither.NONE)


def opened(size, arguments):
    return Terminal("--seed", 1, "--color", "truecolor", *arguments.split(), size=size).ready()


def main():
    shutil.copy(HERE.parent / "tests/data/student.csv", ".")
    page = ["# Screenshots", "", "`python screenshots/make.py` takes these from the real program."]
    for name, caption, size, arguments, keys, awaited in GALLERY:
        with opened(size, arguments) as terminal:
            terminal.press(keys)
            terminal.expect(awaited)
            photograph(terminal).save(HERE / f"{name}.png", optimize=True)
        page += ["", f"{caption}:", "", f"![{caption}]({name}.png)"]
    (HERE / "README.md").write_text("\n".join(page) + "\n", "utf-8")
    with opened((80, 24), "") as terminal:
        frames = [photograph(terminal)]
        for key in DEMO:
            terminal.press(key)
            frames.append(photograph(terminal))
    durations = [1500, *[800] * (len(frames) - 2), 4000]
    frames[0].save(
        HERE / "demo.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["XDG_STATE_HOME"] = folder
        main()
