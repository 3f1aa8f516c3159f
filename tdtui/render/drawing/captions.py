"""A painter's heading, as a row of text."""

from collections.abc import Callable

from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect


def justified(ruler: Canvas, heading: Heading, width: int, filler: str) -> Line:
    """The title at the left and, if there is room, the aside at the right."""
    spare = width - ruler.measure([*heading.title, *heading.aside]) - 2
    if not heading.aside or spare < 0:
        return heading.title
    return [*heading.title, (f" {filler * spare} ", ruler.palette.line), *heading.aside]


def draw_captioned(canvas: Canvas, paint: Callable[[Canvas, Rect], Heading]) -> None:
    """`paint` is given all but the first row, which its heading takes."""
    heading = paint(canvas, canvas.area.below(1))
    canvas.write(1, 0, justified(canvas, heading, canvas.width - 2, " "))
