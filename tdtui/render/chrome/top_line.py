"""The top line: what is running, and how far it has come."""

from collections.abc import Sequence

from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.scene import Scene

_BADGE = " tdtui "


def draw_top_line(canvas: Canvas, left: Line, right: Line, flags: Sequence[str]) -> None:
    """The left part gives way to the right, and the badge goes first.

    `flags` are what must never be overlooked, such as a recording or a journal that has stopped.
    """
    palette = canvas.palette
    right = [*right, *((f"  {flag}", palette.bad.strong) for flag in flags)]
    start = max(canvas.width - canvas.measure(right) - 1, 0)
    canvas.write(start, 0, right)
    x = 0
    if canvas.measure(left) + len(_BADGE) + 2 < start:
        x = canvas.put(0, 0, _BADGE, palette.accent)
    canvas.write(x + 1, 0, left, start - 1)


def draw_run_line(canvas: Canvas, scene: Scene, flags: Sequence[str]) -> None:
    palette, view = canvas.palette, scene.views[0]
    gap = "   " if canvas.width >= 100 else "  "
    left = [
        (scene.world.name, palette.text.strong.running("world")),
        (" · ", palette.dim),
        (scene.setup.titles, palette.text.strong.running("algorithm")),
    ]
    right = [
        ("episode ", palette.dim),
        (str(view.episode), palette.text.strong),
        (f"{gap}step ", palette.dim),
        (str(view.step), palette.text.strong.running("go")),
    ]
    if any(each.diverged for each in scene.views):
        right.append((f"{gap}diverged", palette.bad.strong))
    moving = palette.dim if scene.status == "paused" else palette.good
    right.append((gap + scene.status, moving.running("play")))
    same = "same " if scene.compared and canvas.width >= 112 else ""
    seed = [(f"{gap}{same}seed {view.settings.seed}", palette.dim)]
    if scene.setup.differs_in("seed"):
        seed = []  # Each learner's name has its own.
    # When the counters grow long, the seed gives way before the names do.
    room = canvas.width - 3 - len(_BADGE) - sum(canvas.measure(flag) + 2 for flag in flags)
    if canvas.measure(left + right + seed) < room:
        right += seed
    draw_top_line(canvas, left, right, flags)
