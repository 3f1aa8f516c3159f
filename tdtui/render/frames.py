"""Panels that share their borders, which leaves more rows for what is inside."""

from functools import lru_cache

from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.palette import Ink

_UP, _RIGHT, _DOWN, _LEFT = 1, 2, 4, 8
_JOINTS = dict(zip((6, 12, 3, 9, 7, 13, 14, 11, 15), "╭╮╰╯├┤┬┴┼", strict=True))


@lru_cache(maxsize=16)
def _corners(boxes: tuple[Rect, ...]) -> list[tuple[int, int, str]]:
    corners = []
    for x, y in {(x, y) for b in boxes for x in (b.x, b.right - 1) for y in (b.y, b.bottom - 1)}:
        arms = 0
        for box in boxes:
            left, right, top, bottom = box.x, box.right - 1, box.y, box.bottom - 1
            if y in (top, bottom):
                arms |= _LEFT * (left < x <= right) | _RIGHT * (left <= x < right)
            if x in (left, right):
                arms |= _UP * (top < y <= bottom) | _DOWN * (top <= y < bottom)
        corners.append((x, y, _JOINTS.get(arms, "─")))
    return corners


def draw_boxes(canvas: Canvas, boxes: list[Rect], ink: Ink | None = None) -> None:
    ink = ink or canvas.palette.line
    for box in boxes:
        for y in (box.y, box.bottom - 1):
            canvas.fill(Rect(box.x, y, box.width, 1), ink, "─")
        for x in (box.x, box.right - 1):
            canvas.fill(Rect(x, box.y + 1, 1, box.height - 2), ink, "│")
    for x, y, joint in _corners(tuple(boxes)):
        canvas.put(x, y, joint, ink)


def title(
    canvas: Canvas, box: Rect, name: str | Line, aside: Line | None = None, focused: bool = False
) -> None:
    """Name a panel on its top border, with `aside` at the right if there is room."""
    palette = canvas.palette
    if isinstance(name, str):
        name = [(name, palette.text.strong)]
    space = (" ", palette.selected if focused else palette.text)
    named = [(text, palette.selected if focused else ink) for text, ink in name]
    end = canvas.write(box.x + 2, box.y, [space, *named, space], box.right - 2)
    if aside and (start := box.right - 4 - canvas.measure(aside)) > end:
        canvas.write(start, box.y, [(" ", palette.text), *aside, (" ", palette.text)])


def stack(area: Rect, heights: list[int]) -> list[Rect]:
    """Boxes with these inner heights, one under another, and a last one with what is left."""
    boxes, y = [], area.y
    for height in [*heights, area.height - sum(heights) - len(heights) - 2]:
        boxes.append(Rect(area.x, y, area.width, height + 2))
        y += height + 1
    return boxes


def popup(canvas: Canvas, width: int, height: int, name: str, hint: str) -> Rect:
    """A box over the middle of the screen; gives its inside."""
    palette = canvas.palette
    width, height = min(width + 4, canvas.width - 2), min(height + 2, canvas.height - 2)
    box = Rect((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)
    canvas.fill(box.inset(-1), palette.text)
    canvas.on_click(canvas.area, "outside")
    canvas.on_click(box, "inside")
    draw_boxes(canvas, [box], palette.accent._replace(bold=False))
    title(canvas, box, [(name, palette.accent)])
    canvas.put(box.x + 2, box.bottom - 1, f" {hint} ", palette.dim, box.right - 2)
    return box.inset(2, 1)
