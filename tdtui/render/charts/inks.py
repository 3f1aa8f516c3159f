"""Colours for the lines of a sweep: a ramp for an ordered setting, and a fainter ink for any."""

from functools import cache

from rich.color import Color, ColorSystem, blend_rgb

from tdtui.render.drawing.palette import XTERM, Ink, Palette

# The palette's ramps fill cells, and their ends are lost on the paper when drawn as thin lines.
_RAMPS = {
    ("truecolor", "dark"): "8468f5 4f9bff 2cc6d8 5fe08f b5ea5a ffee70",
    ("truecolor", "light"): "14146e 4a1fa8 9420a0 cc2a68 de5a10 b88200",
    ("256", "dark"): "99 69 39 44 80 49 119 155 191 227",
    ("256", "light"): "17 19 54 55 90 125 161 197 166 202",
    ("16", "dark"): "12 6 10 11",
    ("16", "light"): "0 4 1 5",
}
_BANDS = {
    ("truecolor", "dark"): ("#1d3a55", "#48441f", "#35504a"),
    ("truecolor", "light"): ("#cfe4f5", "#f1e9b8", "#cfe0c8"),
    ("256", "dark"): ("color(17)", "color(58)", "color(23)"),
    ("256", "light"): ("color(153)", "color(229)", "color(151)"),
}


@cache
def ramp_colour(depth: str, theme: str, shade: float) -> str:
    """From dark at 0 to light at 1, as Rich names colours."""
    stops = _RAMPS[depth, theme].split()
    place = shade * (len(stops) - 1)
    if depth != "truecolor":
        return f"color({stops[round(place)]})"
    below = min(int(place), len(stops) - 2)
    darker, lighter = (Color.parse(f"#{stop}").get_truecolor() for stop in stops[below : below + 2])
    return blend_rgb(darker, lighter, place - below).hex


def ramp_ink(palette: Palette, shade: float) -> Ink:
    if not palette.coloured:
        return palette.text
    return Ink(ramp_colour(palette.depth, palette.theme, shade), palette.text.bg)


@cache
def faint(palette: Palette, ink: Ink) -> Ink:
    """Part of the way to the paper, so that it steps back and keeps its hue."""
    if palette.depth in ("16", "none") or not ink.bg:
        return palette.line
    colour, paper = (Color.parse(name).get_truecolor(XTERM) for name in (ink.fg, ink.bg))
    blend = Color.from_triplet(blend_rgb(colour, paper, 0.45 if palette.theme == "dark" else 0.55))
    if palette.depth == "256":
        return Ink(f"color({blend.downgrade(ColorSystem.EIGHT_BIT).number})", ink.bg)
    return Ink(blend.name, ink.bg)


def band_colours(palette: Palette) -> tuple[str, ...]:
    """The paper, the fills behind each of two curves, and where those meet; none with few colours."""
    fills = _BANDS.get((palette.depth, palette.theme))
    return (palette.text.bg, *fills) if fills else ()
