"""A tour scene's few sentences."""

from tdtui.render.drawing.canvas import Canvas, Heading, Line
from tdtui.render.drawing.palette import Palette
from tdtui.render.scene import Banner


def banner_lines(ruler: Canvas, banner: Banner) -> list[Line]:
    palette, width = ruler.palette, ruler.width - 2
    lines = ruler.wrap([(banner.text, palette.text)], width)
    if banner.advice:
        lines += ruler.wrap([("Try: ", palette.accent), (banner.advice, palette.good)], width)
    return lines


def banner_rows(palette: Palette, banner: Banner, width: int, height: int) -> int:
    """With its title. It never takes more than half of the screen."""
    return min(1 + len(banner_lines(Canvas(width, 0, palette), banner)), height // 2)


def draw_banner(canvas: Canvas, banner: Banner) -> Heading:
    palette, lines = canvas.palette, banner_lines(canvas, banner)
    aside = [(banner.aside, palette.dim)]
    if canvas.lines(canvas.area.inset(1), lines) < len(lines):
        aside = [("?", palette.accent), (" has the rest  ", palette.dim), *aside]
    return Heading([(banner.title, palette.accent)], aside)
