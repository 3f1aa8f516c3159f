"""From a drawing to the bytes of a file."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from tdtui.base.checks import printable
from tdtui.export.fonts import font_with

GREY = "#555555"
LARGEST = 1e100
"""Matplotlib overflows on much more."""
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "font.size": 10,
    "svg.fonttype": "none",
    "svg.hashsalt": "tdtui",
    # Publishers refuse the Type 3 fonts that are matplotlib's default.
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
"""So that the same run gives the same file."""


def _find_fonts(figure: Figure) -> None:
    for text in figure.findobj(Text):
        fonts = (font_with(character) for character in text.get_text() if character > "⿿")
        if names := sorted({font.name for font in fonts if font is not None}):
            text.set_fontfamily(["DejaVu Sans", *names])


def add_caption(figure: Figure, caption: str) -> None:
    lines = textwrap.fill(printable(caption).replace("  ", ", "), int(figure.get_figwidth() * 15))
    figure.supxlabel(lines, fontsize=8, color=GREY)


def picture_file(
    size: tuple[float, float], draw: Callable[[Figure], None], kind: str, about: str
) -> bytes:
    """`size` is in inches, and `about` goes into the file's metadata."""
    # A letter that no font has is drawn as a box, which says as much as the warning would.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=size, layout="compressed")
        draw(figure)
        _find_fonts(figure)
        file, metadata = io.BytesIO(), {"Title": printable(about), **_UNDATED[kind]}
        figure.savefig(
            file, format=kind, dpi=300, metadata=metadata, bbox_inches="tight", pad_inches=0.04
        )
    return file.getvalue()
