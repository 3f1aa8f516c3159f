"""Between tdtui's inks and Textual's themes and styles."""

from dataclasses import fields
from functools import cache, lru_cache

from rich.color import Color, ColorSystem
from rich.style import Style
from textual.color import Color as TextualColor
from textual.content import Content
from textual.style import Style as TextualStyle
from textual.theme import Theme

from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.glyphs import spelled
from tdtui.render.drawing.palette import XTERM, Ink, Palette

_SYSTEMS = {
    "truecolor": ColorSystem.TRUECOLOR,
    "256": ColorSystem.EIGHT_BIT,
    "16": ColorSystem.STANDARD,
}


def _hex(colour: str, foreground: bool = True) -> str:
    return Color.parse(colour or "default").get_truecolor(XTERM, foreground).hex


def theme_of(palette: Palette) -> Theme:
    """Its variables are the names that the stylesheet uses."""
    paper, accent = _hex(palette.text.bg, foreground=False), _hex(palette.accent.fg)
    return Theme(
        f"tdtui-{palette.theme}-{palette.depth}",
        primary=accent,
        foreground=_hex(palette.text.fg),
        background=paper,
        surface=paper,
        error=_hex(palette.bad.fg),
        dark=palette.theme == "dark",
        variables={
            "dim": _hex(palette.dim.fg),
            "line": _hex(palette.line.fg),
            "lit": accent,
            "bad": _hex(palette.bad.fg),
            "field": _hex(palette.other_tile.bg if palette.depth != "16" else palette.text.bg),
            "chosen": _hex(palette.selected.bg),
            "on-chosen": _hex(palette.selected.fg),
            "chosen-style": "bold reverse" if palette.selected.reverse else "bold",
        },
    )


def _click(ink: Ink) -> dict[str, str]:
    return {"@click": f"app.command('{ink.command}')"} if ink.command else {}


@cache
def style_of(ink: Ink) -> Style:
    """For a widget that draws its own lines."""
    return Style(
        color=ink.fg or None,
        bgcolor=ink.bg or None,
        bold=ink.bold,
        reverse=ink.reverse,
        meta=_click(ink) or None,
    )


@cache
def _content_style(ink: Ink, on_paper: bool) -> TextualStyle:
    style = TextualStyle(
        foreground=TextualColor.parse(_hex(ink.fg)) if ink.fg else None,
        background=None if on_paper else TextualColor.parse(_hex(ink.bg)),
        bold=ink.bold or None,
        reverse=ink.reverse or None,
    )
    return style + TextualStyle.from_meta(_click(ink)) if ink.command else style


def content_of(line: Line, palette: Palette) -> Content:
    """For Textual's own widgets. It is text, and never markup."""
    return Content.assemble(
        *(
            (spelled(text, palette.ascii), _content_style(ink, ink.bg == palette.text.bg))
            for text, ink in line
        )
    )


@lru_cache(maxsize=8)
def _names(palette: Palette) -> dict[str, str]:
    """The palette's colours by their hex, which is all that Textual knows of them."""
    inks: list[Ink] = []
    for field in fields(palette):
        value = getattr(palette, field.name)
        if isinstance(value, tuple):
            inks += [value] if isinstance(value, Ink) else value
    return {_hex(colour): colour for ink in inks for colour in (ink.fg, ink.bg) if colour}


def ink_of(style: Style | None, palette: Palette) -> Ink:
    """In colours that the terminal has."""
    style = style or Style()
    if not palette.coloured:
        return Ink("", "", bool(style.bold), bool(style.reverse))

    def name(colour: Color | None, usual: str) -> str:
        if colour is None or colour.is_default:
            return usual
        if colour.triplet is None:
            return f"color({colour.number})"
        nearest = colour.downgrade(_SYSTEMS[palette.depth])
        spelling = colour.triplet.hex if nearest.triplet else f"color({nearest.number})"
        return _names(palette).get(colour.triplet.hex, spelling)

    fg, bg = name(style.color, palette.text.fg), name(style.bgcolor, palette.text.bg)
    return Ink(fg, bg, bool(style.bold), bool(style.reverse))
