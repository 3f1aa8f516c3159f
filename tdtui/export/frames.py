"""A frame of the screen, and how its cells look outside a terminal."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tdtui.render.charts.plots import DOT_BITS
from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.output import HEIGHT, WIDTH, colours_of
from tdtui.render.drawing.palette import Ink

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Colour = tuple[int, int, int]

_SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}
_BLOCKS: dict[str, Box] = (
    {"▀": (0, 0, WIDTH, HEIGHT / 2), "▔": (0, 0, WIDTH, HEIGHT / 8)}
    | {block: (0, HEIGHT * (1 - n / 8), WIDTH, HEIGHT) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)}
    | {block: (0, 0, WIDTH * n / 8, HEIGHT) for n, block in enumerate("▏▎▍▌▋▊▉", 1)}
)
_ARMS = {"HORIZONTAL": ("LEFT", "RIGHT"), "VERTICAL": ("UP", "DOWN")}


class Frame(NamedTuple):
    canvas: Canvas
    step: int | None
    """None for a figure."""
    seconds: float
    chapter: str = ""
    """The scene or the bookmark that this frame shows."""
    follows_on: bool = True
    """Whether the frame before it is of the same branch."""


class ScreenCell(NamedTuple):
    text: str
    ink: Colour
    paper: Colour
    bold: bool


def blend(paper: Colour, ink: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(paper, ink, strict=True))
    return red, green, blue


@cache
def cell_of(text: str, ink: Ink) -> ScreenCell:
    """A shade becomes a flat colour, since its dots would shimmer once they are scaled."""
    fg: Colour
    bg: Colour
    fg, bg = colours_of(ink)
    if text in _SHADES:
        text, bg = " ", blend(bg, fg, _SHADES[text])
    return ScreenCell(text, bg, bg, False) if text == " " else ScreenCell(text, fg, bg, ink.bold)


def _lines(name: str) -> list[Box]:
    """From Unicode's name for a piece of line, such as DOWN LIGHT AND HORIZONTAL HEAVY."""
    boxes: list[Box] = []
    for part in name.split(" AND "):
        half = 1.5 if "HEAVY" in (part if re.search("LIGHT|HEAVY", part) else name) else 0.5
        left, top, right, bottom = 4.5 - half, 9.5 - half, 4.5 + half, 9.5 + half
        arms: dict[str, Box] = {
            "LEFT": (0, top, right, bottom), "RIGHT": (left, top, WIDTH, bottom),
            "UP": (left, 0, right, bottom), "DOWN": (left, top, right, HEIGHT),
        }  # fmt: skip
        if "DASH HORIZONTAL" in part:
            boxes += [(x, top, x + 3, bottom) for x in range(1, WIDTH, 5)]
        elif "DASH VERTICAL" in part:
            boxes += [(left, y, right, y + 3) for y in range(1, HEIGHT, 5)]
        else:
            boxes += [
                arms[arm]
                for word in part.split()
                for arm in _ARMS.get(word, (word,))
                if arm in arms
            ]
    return boxes


@cache
def boxes_of(text: str) -> list[Box]:
    """Terminals draw blocks, lines and braille themselves, since a font would leave seams."""
    if text in _BLOCKS:
        return [_BLOCKS[text]]
    if len(text) == 1 and "⠀" < text <= "⣿":
        dots = np.argwhere(DOT_BITS & ord(text)).tolist()
        return [(1 + 5 * x, 1 + 5 * y, 4 + 5 * x, 4 + 5 * y) for y, x in dots]
    name = unicodedata.name(text, "") if len(text) == 1 else ""
    is_line = name.startswith("BOX DRAWINGS") and not re.search("DOUBLE(?! DASH)|DIAGONAL", name)
    return _lines(name) if is_line else []


Row = list[tuple[ScreenCell, int]]
"""Each cell with the columns that it takes."""


def _cells_in(canvas: Canvas, row: int) -> Row:
    texts = canvas.whole_characters(row)
    # A wide character is followed by an empty text, for its second column.
    pairs = zip(texts, canvas.inks[row], [*texts[1:], " "], strict=True)
    return [(cell_of(text, ink), 1 if following else 2) for text, ink, following in pairs if text]


def changed_rows(frames: Sequence[Frame]) -> Iterator[dict[int, Row]]:
    """For each frame, the rows that the one before it did not have."""
    earlier = None
    for canvas in (frame.canvas for frame in frames):
        rows = (y for y in range(canvas.height) if not earlier or canvas.row_differs(earlier, y))
        yield {y: _cells_in(canvas, y) for y in rows}
        earlier = canvas
