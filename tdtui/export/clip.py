"""Frames as a GIF. They share one palette, and each holds only the pixels that have changed."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from PIL import GifImagePlugin, Image, ImageDraw, ImageFont

from tdtui.base.arrays import Array
from tdtui.export.fonts import font_with, in_monospace, monospace
from tdtui.export.frames import Colour, Frame, ScreenCell, blend, boxes_of, changed_rows
from tdtui.render.drawing.output import BASELINE, FONT_SIZE, HEIGHT, WIDTH

_LEVELS = 4
"""Of ink at a letter's edge. Fewer look ragged, and more only add to the file."""
_UNCHANGED = 255
"""The transparent one among a GIF's 256 colours."""
_MOST_EXACT = 200
"""Colours that are kept as they are. The rest of the palette is for the edges of letters."""
_LEAVE_IN_PLACE = 1
"""GIF's name for what becomes of a frame when the next is drawn."""
_END_OF_FILE = b";"


@cache
def _font(file: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


@cache
def _mask(text: str, bold: bool, columns: int, scale: int) -> Array:
    """For each pixel, its level of ink."""
    image = Image.new("L", (WIDTH * columns * scale, HEIGHT * scale))
    draw, size = ImageDraw.Draw(image), FONT_SIZE * scale
    if boxes := boxes_of(text):
        for box in boxes:
            left, top, right, bottom = (round(edge * scale) for edge in box)
            draw.rectangle((left, top, right - 1, bottom - 1), 255)
    elif in_monospace(text[0]) or (other := font_with(text[0])) is None:
        letter = text.rstrip("\N{VARIATION SELECTOR-16}")
        draw.text((0, BASELINE * scale), letter, 255, _font(str(monospace(bold)), size), "ls")
    else:
        size *= min(image.width / max(_font(other.fname, size).getlength(text[0]), 1), 1)
        draw.text((image.width / 2, BASELINE * scale), text[0], 255, _font(other.fname, size), "ms")
    levels: Array = np.rint(np.asarray(image) / 255 * (_LEVELS - 1)).astype(np.uint8)
    return levels


def _ramp(cell: ScreenCell) -> list[Colour]:
    return [blend(cell.paper, cell.ink, level / (_LEVELS - 1)) for level in range(_LEVELS)]


def _palette(cells: set[ScreenCell]) -> Array:
    """Papers and inks keep their very colours. The edges of letters share what is left."""
    exact = sorted({cell.paper for cell in cells})[:_MOST_EXACT]
    exact += sorted({cell.ink for cell in cells} - {*exact})[: _MOST_EXACT - len(exact)]
    edges = np.array(
        sorted({colour for cell in cells for colour in _ramp(cell)} - {*exact}), np.uint8
    )
    if len(edges) > (room := _UNCHANGED - len(exact)):
        edges = np.array(Image.fromarray(edges[None]).quantize(room).getpalette())
    return np.vstack([exact, edges.reshape(-1, 3)[:room]])


def _screens(frames: Sequence[Frame], palette: Array, scale: int) -> Iterator[Array]:
    """Each frame's pixels, as places in the palette."""

    @cache
    def tile(cell: ScreenCell, columns: int) -> Array:
        nearest = np.square(np.array(_ramp(cell))[:, None] - palette).sum(axis=2).argmin(axis=1)
        pixels: Array = nearest.astype(np.uint8)[_mask(cell.text, cell.bold, columns, scale)]
        return pixels

    canvas, height = frames[0].canvas, HEIGHT * scale
    screen = np.zeros((canvas.height * height, canvas.width * WIDTH * scale), np.uint8)
    for rows in changed_rows(frames):
        screen = screen.copy()
        for y, row in rows.items():
            screen[y * height : (y + 1) * height] = np.hstack([tile(*each) for each in row])
        yield screen


def _difference(screen: Array, earlier: Array) -> tuple[Array, tuple[int, int]]:
    """The least rectangle that holds all changes, and its corner."""
    changed = screen != earlier
    rows, columns = (np.flatnonzero(changed.any(axis)).tolist() or [0] for axis in (1, 0))
    part = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    return np.where(changed[part], screen[part], np.uint8(_UNCHANGED)), (columns[0], rows[0])


def _cells_of(frames: Sequence[Frame]) -> set[ScreenCell]:
    return {cell for rows in changed_rows(frames) for row in rows.values() for cell, _ in row}


def undrawn_letters(frames: Sequence[Frame]) -> str:
    """Those that no font on this machine has."""
    texts = {text for frame in frames for row in frame.canvas.characters for text in row}
    unusual = (t[0] for t in texts if t and not (in_monospace(t[0]) or boxes_of(t)))
    return "".join(sorted(letter for letter in unusual if font_with(letter) is None))


def gif_parts(frames: Sequence[Frame], scale: int = 1) -> Iterator[bytes]:
    """One for each frame. Pillow's `save` would hold the pixels of all frames at once."""
    palette, earlier = _palette(_cells_of(frames)), None
    screens = _screens(frames, palette, scale)
    for number, (frame, screen) in enumerate(zip(frames, screens, strict=True), 1):
        pixels, corner = (screen, (0, 0)) if earlier is None else _difference(screen, earlier)
        image, parts = Image.fromarray(pixels), []
        image.putpalette(palette.astype(np.uint8).tobytes().ljust(3 * 256, b"\0"))
        if earlier is None:
            parts += GifImagePlugin.getheader(image, info={"loop": 0, "optimize": False})[0]
        shown = {"duration": round(frame.seconds * 1000), "disposal": _LEAVE_IN_PLACE}
        parts += GifImagePlugin.getdata(image, corner, transparency=_UNCHANGED, **shown)
        earlier = screen
        if number == len(frames):
            parts.append(_END_OF_FILE)
        yield b"".join(parts)
