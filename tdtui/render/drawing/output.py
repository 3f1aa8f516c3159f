"""A canvas as a terminal's bytes, and as a picture."""

from collections.abc import Iterable
from functools import cache
lazy from html import escape

from rich.cells import cell_len
from rich.color import Color
from rich.color_triplet import ColorTriplet

from tdtui.render.drawing.canvas import Canvas, Span
from tdtui.render.drawing.palette import XTERM, Ink

WIDTH, HEIGHT, FONT_SIZE, BASELINE = 10, 20, 16.6, 15
"""Of a cell outside a terminal, in pixels."""


_PLAIN = Ink()


@cache
def _switch(old: Ink, new: Ink) -> str:
    """The shortest escape that turns one ink into another."""
    codes = []
    if old.bold != new.bold:
        codes.append("1" if new.bold else "22")
    if old.reverse != new.reverse:
        codes.append("7" if new.reverse else "27")
    for was, colour, foreground in ((old.fg, new.fg, True), (old.bg, new.bg, False)):
        if was != colour:
            codes += Color.parse(colour or "default").get_ansi_codes(foreground)
    return f"\x1b[{';'.join(codes)}m" if codes else ""


def _painted(spans: Iterable[Span]) -> str:
    parts, current = [], _PLAIN
    for text, ink in spans:
        # A move of the cursor needs no ink, and spaces look the same in any foreground.
        blank = text.isspace() and ink.bg == current.bg and not ink.reverse and not current.reverse
        if not blank and not text.startswith("\x1b"):
            parts.append(_switch(current, ink))
            current = ink
        parts.append(text)
    return "".join(parts) + ("" if current == _PLAIN else "\x1b[0m")


def repaint(canvas: Canvas, earlier: Canvas | None) -> str:
    """What turns a terminal that shows `earlier` into one that shows `canvas`."""
    spans: list[Span] = []
    row = column = -1
    for y, start, stop in canvas.changes(earlier):
        # Along a row, a step forward is shorter than a place. A wide character makes it unsure.
        along = y == row and start > column and not canvas.has_wide_characters
        move = f"\x1b[{start - column}C" if along else f"\x1b[{y + 1};{start + 1}H"
        spans += [(move, _PLAIN), *canvas.spans(y, start, stop)]
        row, column = y, stop
    return _painted(spans)


def printed(canvas: Canvas, styled: bool) -> str:
    """For the command line, where a minus sign is one that other programs can read."""
    rows = (_painted(canvas.spans(y)) for y in range(canvas.height))
    return ("\n".join(rows) if styled else canvas.text()).replace("−", "-")


def colours_of(ink: Ink) -> tuple[ColorTriplet, ColorTriplet]:
    """Of the text and of the paper, as xterm shows them."""
    fg = Color.parse(ink.fg or "default").get_truecolor(XTERM)
    bg = Color.parse(ink.bg or "default").get_truecolor(XTERM, foreground=False)
    return (bg, fg) if ink.reverse else (fg, bg)


def svg(canvas: Canvas) -> str:
    """Self-contained, unlike Rich's export, which links a web font."""
    backs, texts = [], []
    for row in range(canvas.height):
        x, y = 0, row * HEIGHT
        for text, ink in canvas.spans(row):
            fg, bg = (colour.hex for colour in colours_of(ink))
            width = cell_len(text) * WIDTH
            backs.append(f'<rect x="{x}" y="{y}" width="{width}" height="{HEIGHT}" fill="{bg}"/>')
            if text.strip():
                weight = ' font-weight="bold"' if ink.bold else ""
                texts.append(
                    f'<text x="{x}" y="{y + BASELINE}" textLength="{width}" fill="{fg}"{weight}>{escape(text)}</text>'
                )
            x += width
    size = f"{canvas.width * WIDTH} {canvas.height * HEIGHT}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" xml:space="preserve" '
            f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="{FONT_SIZE}" '
            'shape-rendering="crispEdges" style="white-space:pre">',
            *backs,
            *texts,
            "</svg>\n",
        ]
    )
