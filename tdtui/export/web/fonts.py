"""The fonts inside a page, cut down to the characters that it shows."""

import base64
import io
from collections.abc import Collection, Iterator
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

from tdtui.export.fonts import monospace
from tdtui.export.frames import Box, boxes_of
from tdtui.render.drawing.output import HEIGHT, WIDTH

_EM, _ADVANCE, _ASCENT, _DESCENT = 2048, 1233, 1901, -483
"""DejaVu Sans Mono's own measures, which the blocks must share."""
_PIXEL = _ADVANCE / WIDTH
_TOP = (_ASCENT + _DESCENT + HEIGHT * _PIXEL) / 2
"""Of a cell. A browser centres ascent and descent in the line."""
_ACROSS, _DOWN = 0.3, 1.5
"""Pixels past the cell's edge. A browser's soft edges would leave a seam between blocks."""


def _letters(characters: Collection[str], bold: bool) -> Any:
    """It keeps its notices of copyright and licence."""
    font = TTFont(monospace(bold), recalcTimestamp=False)
    options = Options(hinting=False, layout_features=[], name_IDs=["*"], notdef_outline=True)
    options.drop_tables += ["FFTM", "GSUB", "GPOS", "GDEF"]
    cutter = Subsetter(options)
    cutter.populate(text="".join(characters))
    cutter.subset(font)
    return font


def _glyph(boxes: list[Box]) -> Any:
    pen = TTGlyphPen(None)
    for left, top, right, bottom in boxes:
        xs = left or -_ACROSS, right + (_ACROSS if right == WIDTH else 0)
        ys = top or -_DOWN, bottom + (_DOWN if bottom == HEIGHT else 0)
        first, *others = (
            (round(xs[x] * _PIXEL), round(_TOP - ys[y] * _PIXEL))
            for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))
        )
        pen.moveTo(first)
        for corner in others:
            pen.lineTo(corner)
        pen.closePath()
    return pen.glyph()


def _blocks(characters: Collection[str]) -> Any:
    shapes = {f"uni{ord(c):04X}": c for c in sorted({*characters, "█"}) if boxes_of(c)}
    glyphs = {".notdef": _glyph([])} | {name: _glyph(boxes_of(c)) for name, c in shapes.items()}
    builder = FontBuilder(_EM, isTTF=True)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder([*glyphs])
    builder.setupCharacterMap({ord(c): name for name, c in shapes.items()})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(
        {n: (_ADVANCE, getattr(g, "xMin", 0)) for n, g in glyphs.items()}
    )
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": "tdtui blocks", "styleName": "Regular"})
    builder.setupOS2(usWinAscent=_ASCENT, usWinDescent=-_DESCENT, fsType=0)
    builder.setupPost()
    builder.font.recalcTimestamp = False
    return builder.font


def font_faces(characters: Collection[str]) -> Iterator[str]:
    """CSS for the families `blocks` and `letters`."""
    letters = [character for character in characters if not boxes_of(character)]
    for family, weight, font in (
        ("blocks", "100 900", _blocks(characters)),
        ("letters", "400", _letters(letters, bold=False)),
        ("letters", "700", _letters(letters, bold=True)),
    ):
        font.flavor = "woff"
        font.save(file := io.BytesIO())
        source = f"url(data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()})"
        yield f"@font-face {{ font-family: {family}; font-weight: {weight}; src: {source}; }}\n"
