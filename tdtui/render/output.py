"""A canvas as a terminal's bytes, and as a picture."""

from html import escape

from rich.cells import cell_len
from rich.color import Color, ColorSystem

from tdtui.render.canvas import Canvas
from tdtui.render.palette import XTERM, Ink, style_of

_CELL_WIDTH, _CELL_HEIGHT = 10, 20


def painted(text: str, ink: Ink) -> str:
    # A palette holds only colours that its depth has, so there is nothing to convert.
    return style_of(ink).render(text, color_system=ColorSystem.TRUECOLOR)


def repaint(canvas: Canvas, changes: list[tuple[int, int, int]]) -> str:
    return "".join(
        f"\x1b[{y + 1};{start + 1}H"
        + "".join(painted(*span) for span in canvas.spans(y, start, stop))
        for y, start, stop in changes
    )


def printed(canvas: Canvas, styled: bool) -> str:
    """For the command line, where a minus sign is one that other programs can read."""
    rows = ("".join(painted(*span) for span in canvas.spans(y)) for y in range(canvas.height))
    return ("\n".join(rows) if styled else canvas.text()).replace("−", "-")


def svg(canvas: Canvas) -> str:
    """Self-contained, unlike Rich's export, which links a web font."""

    def hex_of(colour: str, foreground: bool) -> str:
        return Color.parse(colour or "default").get_truecolor(XTERM, foreground).hex

    backs, texts = [], []
    for row in range(canvas.height):
        x, y = 0, row * _CELL_HEIGHT
        for text, ink in canvas.spans(row):
            fg, bg = (hex_of(ink.fg, True), hex_of(ink.bg, False))[:: -1 if ink.reverse else 1]
            width = cell_len(text) * _CELL_WIDTH
            backs.append(
                f'<rect x="{x}" y="{y}" width="{width}" height="{_CELL_HEIGHT}" fill="{bg}"/>'
            )
            if text.strip():
                weight = ' font-weight="bold"' * ink.bold
                texts.append(
                    f'<text x="{x}" y="{y + 15}" textLength="{width}" fill="{fg}"{weight}>{escape(text)}</text>'
                )
            x += width
    size = f"{canvas.width * _CELL_WIDTH} {canvas.height * _CELL_HEIGHT}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" xml:space="preserve" '
            'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="16.6" '
            'shape-rendering="crispEdges" style="white-space:pre">',
            *backs,
            *texts,
            "</svg>\n",
        ]
    )
