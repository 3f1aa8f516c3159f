"""Colours, for each depth apart: a ramp that is rounded to fewer colours loses its order."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rich.color import Color
from rich.terminal_theme import TerminalTheme

DEPTHS = ("truecolor", "256", "16", "none")
THEMES = ("dark", "light")
_XTERM = (
    "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 "
    "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
)
_XTERM_COLOURS = [(r, g, b) for r, g, b in map(bytes.fromhex, _XTERM.split())]
XTERM = TerminalTheme((0, 0, 0), (229, 229, 229), _XTERM_COLOURS[:8], _XTERM_COLOURS[8:])


class Ink(NamedTuple):
    """Colours as Rich names them; empty for the terminal's own."""

    fg: str = ""
    bg: str = ""
    bold: bool = False
    reverse: bool = False

    @property
    def strong(self) -> "Ink":
        return Ink(self.fg, self.bg, True, self.reverse)


def luminance(colour: str) -> float:
    """Relative luminance, as WCAG defines it."""
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in Color.parse(colour).get_truecolor(XTERM).normalized
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def _colours(names: str) -> list[str]:
    """Six hex digits, a number of the 256, or `-` for none."""
    return ["" if n == "-" else f"#{n}" if len(n) == 6 else f"color({n})" for n in names.split()]


def _blend(stops: str, count: int) -> list[str]:
    points = [bytes.fromhex(stop) for stop in stops.split()]
    blended = []
    for level in range(count):
        place = level / (count - 1) * (len(points) - 1)
        below = min(int(place), len(points) - 2)
        pairs = zip(points[below], points[below + 1], strict=True)
        blended.append("#" + bytes(round(a + (b - a) * (place - below)) for a, b in pairs).hex())
    return blended


_ROLES = {
    #                       paper  text   dim    line   accent good   bad    tile   wall   cliff  goal   agent
    ("truecolor", "dark"):  "14161f e4e6ee 9aa1b5 454c63 7cc4ff 7fdc9b ff9a76 262a38 565c70 5c1a26 f2f4f8 ff5fa2",
    ("truecolor", "light"): "fbfaf7 1e2230 5c6375 b9bdc9 0b5cad 17703a b63a12 e9e8e4 7b8090 f3c1c1 1e2230 c2185b",
    ("256", "dark"):        "233 254 247 239 117 114 209 235 240 52 255 205",
    ("256", "light"):       "231 234 241 250 25 22 124 254 244 217 234 161",
    ("16", "dark"):         "0 15 7 8 14 10 9 0 8 1 15 13",
    ("16", "light"):        "15 0 8 7 4 4 1 7 8 1 0 5",
}  # fmt: skip
_SERIES = {
    ("truecolor", "dark"): "56b4e9 f0a030 4fd1a5 f08ac0 f0e442 b39dff ff7857 9be564 8fe3f0 d9b38c",
    ("truecolor", "light"): "0072b2 c25400 00795a b0407f 8a7a00 6a4cd0 d02020 4c8a00 008a9e 7a5230",
    ("256", "dark"): "75 214 79 212 227 141 203 155 123 180",
    ("256", "light"): "25 166 29 162 100 56 160 64 31 94",
    ("16", "dark"): "14 11 10 13 9 12",
    ("16", "light"): "4 1 5 0 8",
}
_VIRIDIS = "440154 46327e 365c8d 277f8e 1fa187 4ac16d a0da39 e8e337"


def _ramps(depth: str, theme: str) -> tuple[list[str], list[str]]:
    """Backgrounds for values, from dark to light; and for δ, blue through grey to orange."""
    dark = theme == "dark"
    if depth == "truecolor":
        stops = (
            "6db8ff 2a63a8 2b2f3d a8561a ffb054" if dark else "1c5fa8 86b6e2 eeedea f0ae6c b3500a"
        )
        return _blend(_VIRIDIS, 29), _blend(stops, 17)
    if depth == "256":
        signed = "117 75 32 24 236 94 130 172 215" if dark else "25 32 74 153 255 223 215 172 130"
        return _colours("53 54 24 30 36 71 113 149 227"), _colours(signed)
    return _colours("4 12 6 11"), _colours("14 4 0 1 11" if dark else "4 14 7 11 1")


@dataclass(frozen=True, eq=False)
class Palette:
    depth: str
    theme: str
    ascii: bool
    text: Ink
    dim: Ink
    line: Ink
    accent: Ink
    good: Ink
    bad: Ink
    tile: Ink
    wall: Ink
    cliff: Ink
    goal: Ink
    agent: Ink
    selected: Ink
    series: tuple[Ink, ...]
    values: tuple[Ink, ...]
    signed: tuple[Ink, ...]

    @property
    def coloured(self) -> bool:
        return self.depth != "none"

    def curve(self, index: int) -> Ink:
        return self.series[index % len(self.series)]

    def as_text(self, fill: Ink) -> Ink:
        """A fill's colour, for drawing blocks on the paper."""
        return Ink(fill.bg, self.text.bg)


@cache
def make_palette(
    depth: str, theme: str = "dark", ascii: bool = False, printed: bool = False
) -> Palette:
    """A `printed` palette leaves the terminal's own background and text colour."""
    if depth == "none":
        plain, bold, reverse = Ink(), Ink(bold=True), Ink(bold=True, reverse=True)
        roles = (
            plain,
            plain,
            plain,
            bold,
            plain,
            bold,
            plain,
            plain,
            plain,
            bold,
            reverse,
            reverse,
        )
        return Palette(depth, theme, ascii, *roles, (plain,), (plain,) * 5, (plain,) * 5)
    paper, text, dim, line, accent, good, bad, tile, wall, cliff, goal, agent = _colours(
        _ROLES[depth, theme]
    )
    black, white = _colours({"truecolor": "000000 ffffff", "256": "16 231", "16": "0 15"}[depth])
    if printed:
        paper = text = ""
        dim = line = "color(8)"

    def filled(colour: str) -> Ink:
        return Ink(black if luminance(colour) > 0.179 else white, colour)

    values, signed = _ramps(depth, theme)
    return Palette(
        depth,
        theme,
        ascii,
        text=Ink(text, paper),
        dim=Ink(dim, paper),
        line=Ink(line, paper),
        accent=Ink(accent, paper, bold=True),
        good=Ink(good, paper),
        bad=Ink(bad, paper),
        tile=Ink(dim, tile) if depth != "16" and not printed else filled(tile),
        wall=filled(wall),
        cliff=Ink(bad, cliff) if depth != "16" else filled(cliff),
        goal=filled(goal).strong,
        agent=filled(agent).strong,
        selected=filled(accent).strong,
        series=tuple(Ink(colour, paper) for colour in _colours(_SERIES[depth, theme])),
        values=tuple(map(filled, values)),
        signed=tuple(map(filled, signed)),
    )
