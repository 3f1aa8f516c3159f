"""The fonts of pictures, clips and pages. Matplotlib brings DejaVu, so no machine lacks them."""

from functools import cache
from pathlib import Path

import matplotlib
lazy from fontTools.ttLib import TTFont
lazy from matplotlib import font_manager


def monospace(bold: bool) -> Path:
    name = "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf"
    return Path(matplotlib.get_data_path(), "fonts", "ttf", name)


@cache
def _monospace_characters() -> frozenset[str]:
    regular, bold = (TTFont(monospace(bold), lazy=True).getBestCmap() for bold in (False, True))
    return frozenset(map(chr, regular.keys() & bold.keys()))


def in_monospace(character: str) -> bool:
    return character in _monospace_characters()


@cache
def font_with(character: str) -> font_manager.FontEntry | None:
    """DejaVu Sans or, for a letter that it lacks, as it does Chinese, any font on this machine."""

    def rank(font: font_manager.FontEntry) -> tuple[object, ...]:
        return font.name != "DejaVu Sans", font.weight != 400, font.style != "normal", font.fname

    for font in sorted(font_manager.fontManager.ttflist, key=rank):
        is_real = not font.name.startswith("Last Resort") and Path(font.fname).exists()
        if is_real and font_manager.get_font(font.fname).get_char_index(ord(character)):
            return font
    return None
