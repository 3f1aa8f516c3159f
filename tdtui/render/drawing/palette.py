"""Colours, for each depth apart: a ramp that is rounded to fewer colours loses its order.

What has been learned is cool, and what has just happened is warm, so the step stands out.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rich.color import Color
from rich.terminal_theme import TerminalTheme

from tdtui.render.drawing.numbers import NEGLIGIBLE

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
    command: str = ""
    """What a click on text in this ink runs."""

    @property
    def strong(self) -> Ink:
        return Ink(self.fg, self.bg, True, self.reverse, self.command)

    @property
    def plain(self) -> Ink:
        return self._replace(bold=False)

    def running(self, command: str) -> Ink:
        return self._replace(command=command)


def luminance(colour: str) -> float:
    """Relative luminance, as WCAG defines it."""
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in Color.parse(colour).get_truecolor(XTERM).normalized
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def is_light(colour: str) -> bool:
    """Whether black text has more contrast on it than white."""
    return luminance(colour) > 0.179


def _colours(names: str) -> list[str]:
    """Each is six hex digits, or a number of the 256."""
    return [f"#{name}" if len(name) == 6 else f"color({name})" for name in names.split()]


def _blend(stops: str, count: int) -> list[str]:
    points = [bytes.fromhex(stop) for stop in stops.split()]
    blended = []
    for level in range(count):
        place = level / (count - 1) * (len(points) - 1)
        below = min(int(place), len(points) - 2)
        pairs = zip(points[below], points[below + 1], strict=True)
        blended.append("#" + bytes(round(a + (b - a) * (place - below)) for a, b in pairs).hex())
    return blended


_SCHEMES = [(depth, theme) for depth in DEPTHS[:3] for theme in THEMES]
_ROLES = {
    #              truecolor      256     16
    #              dark   light   dark light
    "paper":      "12141c fbfaf7  233 231  0 15",
    "text":       "e4e6ee 1e2230  254 234  15 0",
    "dim":        "9aa1b5 5c6375  247 241  7 8",
    "line":       "3d4358 c3c6d0  239 250  8 7",
    "accent":     "7cc4ff 0b5cad  117 25   14 4",
    "good":       "7fdc9b 17703a  114 22   10 4",
    "bad":        "ff8a7a b63a12  209 124  9 1",
    "state":      "ffa23e b45a00  214 130  11 1",
    "next_state": "ff6fb5 c2187a  212 162  13 5",
    "reward":     "b9e85a 4a7a00  155 28   10 8",
    "delta":      "bda6ff 6a3fd0  141 56   14 4",
    "rise":       "3fd8b8 00806a  43 29    6 4",
    "fall":       "ff6464 cc2a2a  203 160  9 1",
    "tile":       "1e2230 efeeea  235 255  0 7",
    "other_tile": "252a3a e6e5e0  236 254  0 7",
    "untried":    "454a60 cfd0d8  239 251  8 7",
    "wall":       "6b7084 6b7084  243 243  7 8",
    "cliff":      "4a1520 f6cfcf  52 224   1 1",
    "goal":       "f2f4f8 1e2230  255 234  15 0",
    "from":       "ffa23e ffa23e  214 214  11 9",
    "to":         "ff6fb5 ff6fb5  212 212  13 13",
    "planned":    "bda6ff bda6ff  141 141  15 0",
}  # fmt: skip
_SERIES = {
    ("truecolor", "dark"): "56b4e9 f0e060 4fd1a5 f08ac0 f0a030 b39dff ff7857 9be564 8fe3f0 d9b38c",
    ("truecolor", "light"): "0072b2 8a7000 00795a b0407f c25400 6a4cd0 d02020 4c8a00 008a9e 7a5230",
    ("256", "dark"): "75 227 79 212 214 141 203 155 123 180",
    ("256", "light"): "25 100 29 162 166 56 160 64 31 94",
    ("16", "dark"): "14 11 10 13 9 12",
    ("16", "light"): "4 1 5 0 8",
}
_COOL = "17 18 25 31 37 43 79 122 158"
_RAMPS = {
    # From the lowest value to the highest.
    "values": (
        "221b52 30408c 2f6aa8 2b93ae 3bb8ae 7fd9b5 c9f0cd",
        "221b52 30408c 2f6aa8 2b93ae 3bb8ae 7fd9b5 c9f0cd",
        _COOL, _COOL, "4 12 6 14", "4 12 6 14",
    ),
    # The same, behind the greedy path.
    "muted": (
        "1d1c38 20304e 21484f 35605a", "b9b9d8 bfd0e4 c8e4e2 e6f5e8",
        "234 235 236 237 238 239", "250 251 252 253 254 255", "0 0", "7 7",
    ),
    # From a fall, through none, to a rise.
    "signed": (
        "ff6464 9c3440 2b2f3d 1c7a70 3fd8b8", "cc2a2a f0a098 eeedea 84d0bc 00806a",
        "203 167 131 88 236 23 30 36 43", "160 203 210 224 255 194 115 36 29", "9 1 0 6 14", "1 9 7 14 4",
    ),
    # From the end of a trace's tail to its head.
    "tail": (
        "53392e 8c5228 c9752a f09638", "fbeedc fddcb0 ffc57e ffae54",
        "94 130 172 208", "230 223 222 216 215", "3 3", "11 11",
    ),
}  # fmt: skip
_BLENDED = {"values": 29, "muted": 12, "signed": 17, "tail": 12}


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

    state: Ink
    """S, wherever it is named. The next three are S′, R and δ."""
    next_state: Ink
    reward: Ink
    delta: Ink
    rise: Ink
    """Whatever is above zero, or has gone up."""
    fall: Ink

    tile: Ink
    """This and the following inks fill their cells."""
    other_tile: Ink
    untried: Ink
    wall: Ink
    cliff: Ink
    goal: Ink
    origin: Ink
    """The cell of S."""
    agent: Ink
    """The cell of S′."""
    planned: Ink
    """What a planned update has touched."""
    selected: Ink

    series: tuple[Ink, ...]
    values: tuple[Ink, ...]
    muted: tuple[Ink, ...]
    signed: tuple[Ink, ...]
    tail: tuple[Ink, ...]

    @property
    def coloured(self) -> bool:
        return self.depth != "none"

    def curve(self, index: int) -> Ink:
        return self.series[index % len(self.series)]

    def as_text(self, fill: Ink) -> Ink:
        """A fill's colour, for drawing blocks on the paper."""
        return Ink(fill.bg, self.text.bg)

    def of_sign(self, number: float) -> Ink:
        return self.rise if number > NEGLIGIBLE else self.fall if number < -NEGLIGIBLE else self.dim


def _colourless(theme: str, ascii: bool) -> Palette:
    plain, bold, reverse = Ink(), Ink(bold=True), Ink(bold=True, reverse=True)
    ramp = (plain,) * 5
    return Palette(
        "none", theme, ascii,
        text=plain, dim=plain, line=plain, accent=bold, good=plain, bad=bold,
        state=plain, next_state=plain, reward=plain, delta=plain, rise=plain, fall=plain,
        tile=plain, other_tile=plain, untried=plain, wall=plain, cliff=plain, goal=bold,
        origin=bold, agent=reverse, planned=bold, selected=reverse,
        series=(plain,), values=ramp, muted=ramp, signed=ramp, tail=ramp,
    )  # fmt: skip


@cache
def make_palette(
    depth: str, theme: str = "dark", ascii: bool = False, printed: bool = False
) -> Palette:
    """A `printed` palette leaves the terminal's own background and text colour."""
    if depth == "none":
        return _colourless(theme, ascii)
    scheme = _SCHEMES.index((depth, theme))
    colour = {role: _colours(names)[scheme] for role, names in _ROLES.items()}
    black, white = _colours({"truecolor": "000000 ffffff", "256": "16 231", "16": "0 15"}[depth])
    if printed:
        colour |= {"paper": "", "text": "", "dim": "color(8)", "line": "color(8)"}
    paper = colour["paper"]

    def filled(fill: str) -> Ink:
        return Ink(black if is_light(fill) else white, fill)

    def quiet(role: str) -> Ink:
        return (
            filled(colour[role]) if depth == "16" or printed else Ink(colour["dim"], colour[role])
        )

    def ramp(name: str) -> tuple[Ink, ...]:
        stops = _RAMPS[name][scheme]
        fills = _blend(stops, _BLENDED[name]) if depth == "truecolor" else _colours(stops)
        return tuple(map(filled, fills))

    written = "text dim line good bad state next_state reward delta rise fall"
    return Palette(
        depth,
        theme,
        ascii,
        **{role: Ink(colour[role], paper) for role in written.split()},
        accent=Ink(colour["accent"], paper, bold=True),
        tile=quiet("tile"),
        other_tile=quiet("other_tile"),
        untried=filled(colour["untried"]),
        wall=filled(colour["wall"]),
        cliff=filled(colour["cliff"]) if depth == "16" else Ink(colour["bad"], colour["cliff"]),
        goal=filled(colour["goal"]).strong,
        origin=filled(colour["from"]).strong,
        agent=filled(colour["to"]).strong,
        planned=filled(colour["planned"]).strong,
        selected=filled(colour["accent"]).strong,
        series=tuple(Ink(each, paper) for each in _colours(_SERIES[depth, theme])),
        values=ramp("values"),
        muted=ramp("muted"),
        signed=ramp("signed"),
        tail=ramp("tail"),
    )
