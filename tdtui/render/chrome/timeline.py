"""The timeline: how far along the run is, with its episodes ┬, matches ┃, changes ▲ and bookmarks ◆."""

import numpy as np

from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.scene import Scene


def draw_timeline(canvas: Canvas, scene: Scene) -> None:
    palette, step, horizon = canvas.palette, scene.views[0].step, scene.horizon
    x, (number, branches) = 1, scene.branch
    if branches > 1:
        dim, strong = (ink.running("branches") for ink in (palette.dim, palette.text.strong))
        x = canvas.write(x, 0, [("branch ", dim), (str(number), strong), (f" of {branches} ", dim)])
    if (matches := scene.matches) is not None:
        found = f" ×{matches.count:,}{'…' if matches.scanned < horizon else ''} "
        name, dim = (ink.running("until") for ink in (palette.reward, palette.dim))
        x = canvas.write(
            x, 0, [(matches.condition.text, name), (found, dim)], canvas.width * 2 // 3
        )
    label = f" {horizon:,}" if horizon else ""
    bar = Rect(x, 0, canvas.width - x - 1 - len(label), 1)
    canvas.fill(bar, palette.line, "─")
    if not horizon or bar.width < 2:
        return

    def column(at: int) -> int:
        return bar.x + (bar.width - 1) * min(at, horizon) // horizon

    past = palette.accent.plain
    canvas.fill(bar._replace(width=column(step) - bar.x), past, "━")
    for at in scene.episode_ends:
        tick, ink = ("┯", past) if at <= step else ("┬", palette.line)
        canvas.put(column(at), 0, tick, ink)
    if matches is not None:
        columns = bar.x + (bar.width - 1) * np.minimum(matches.steps, horizon) // horizon
        for x in np.unique(columns).tolist():
            canvas.put(x, 0, "┃", palette.reward.strong)
    canvas.put(column(step), 0, "●", palette.accent)
    for steps, symbol, ink in (
        (scene.changes, "▲", palette.dim),
        (scene.marks, "◆", palette.text.strong),
    ):
        for x in set(map(column, steps)):
            canvas.put(x, 0, symbol, ink)
    canvas.put(bar.right, 0, label, palette.dim)
    canvas.locate = lambda x, _: round(horizon * min(max((x - bar.x) / (bar.width - 1), 0), 1))
