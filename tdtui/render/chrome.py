"""The top line, the timeline bar and the footer."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.palette import Ink
from tdtui.render.scene import Scene

MIN_SIZE = 80, 24
_BADGE = " tdtui "


class Hint(NamedTuple):
    key: str
    label: str
    command: str


class Notice(NamedTuple):
    text: str
    bad: bool = False


def draw_too_small(canvas: Canvas) -> None:
    text = (
        f"tdtui needs a terminal of at least {MIN_SIZE[0]}×{MIN_SIZE[1]}; this one is "
        f"{canvas.width}×{canvas.height}. Make it larger, or press q to quit."
    )
    canvas.paragraph(canvas.area.inset(1).below(canvas.height // 3), text, canvas.palette.text)


def draw_top_line(
    canvas: Canvas, left: list[tuple[str, Ink, str]], right: Line, flags: Sequence[str]
) -> None:
    """The left part gives way to the right. Its third items are the commands of clicks.

    `flags` are what must never be overlooked, such as a recording or a journal that has stopped.
    """
    palette = canvas.palette
    right = [*right, *((f"  {flag}", palette.bad.strong) for flag in flags)]
    start = canvas.width - canvas.measure(right) - 1
    canvas.write(start, 0, right)
    x = canvas.put(0, 0, _BADGE, palette.selected) + 1
    for text, ink, command in left:
        end = canvas.put(x, 0, text, ink, start - 1)
        canvas.on_click(Rect(x, 0, end - x, 1), "command" if command else "", command)
        x = end


def draw_header(canvas: Canvas, scene: Scene, flags: Sequence[str]) -> None:
    palette, view = canvas.palette, scene.views[0]
    diverged = any(each.diverged for each in scene.views)
    gap = "   " if canvas.width >= 100 else "  "
    right = [
        ("episode ", palette.dim),
        (str(view.episode), palette.text.strong),
        (f"{gap}step ", palette.dim),
        (str(view.step), palette.text.strong),
        (f"{gap}diverged" * diverged, palette.bad.strong),
        (gap + scene.status, palette.dim if scene.status == "paused" else palette.good),
        (
            f"{gap}{'same ' * (scene.compared and canvas.width >= 112)}seed {view.settings.seed}",
            palette.dim,
        ),
    ]
    left = [
        (scene.world.name, palette.text.strong, "world"),
        (" · ", palette.dim, ""),
        (scene.setup.titles, palette.text.strong, "algorithm"),
    ]
    names = [(_BADGE, palette.selected), *((text, ink) for text, ink, _ in left)]
    # In play the counters grow long, and the seed can wait for the next pause.
    room = canvas.width - 3 - sum(canvas.measure(flag) + 2 for flag in flags)
    if (scene.status != "paused" or flags) and canvas.measure(names + right) > room:
        right.pop()
    draw_top_line(canvas, left, right, flags)


def draw_timeline(canvas: Canvas, border: Rect, scene: Scene) -> None:
    """On a bottom border: how far along the run is, with its changes ▲ and bookmarks ◆."""
    palette, step, horizon = canvas.palette, scene.views[0].step, scene.horizon
    x, (number, branches) = border.x + 2, scene.branch
    if branches > 1:
        name = [
            (" branch ", palette.dim),
            (str(number), palette.text.strong),
            (f" of {branches} ", palette.dim),
        ]
        end = canvas.write(x, border.y, name)
        canvas.on_click(Rect(x, border.y, end - x, 1), "command", "branches")
        x = end
    if not horizon:
        return
    label = f" {horizon:,} "
    bar = Rect(x, border.y, border.right - x - 3 - len(label), 1)

    def column(at: int) -> int:
        return bar.x + (bar.width - 1) * at // horizon

    canvas.fill(bar._replace(width=column(step) - bar.x), palette.accent._replace(bold=False), "━")
    canvas.put(column(step), bar.y, "●", palette.accent)
    for steps, symbol, ink in (
        (scene.changes, "▲", palette.dim),
        (scene.marks, "◆", palette.curve(1)),
    ):
        for x in set(map(column, steps)):
            canvas.put(x, bar.y, symbol, ink)
    canvas.put(bar.right, bar.y, label, palette.dim)
    canvas.on_click(bar, "timeline", horizon)


def draw_footer(canvas: Canvas, hints: Sequence[Hint], pressed: str, spill: bool) -> None:
    """Help and quit, the last two hints, always show. With `spill`, the rest use the border above too."""
    palette, y = canvas.palette, canvas.height - 1

    def width(hint: Hint) -> int:
        return canvas.measure(hint.key + hint.label) + 3

    def draw(x: int, hint: Hint) -> int:
        canvas.write(x, y, [(hint.key, palette.accent), (f" {hint.label}", palette.dim)])
        canvas.on_click(Rect(x, y, width(hint) - 2, 1), "command", hint.command)
        return x + width(hint)

    x = limit = canvas.width + 1 - sum(map(width, hints[-2:]))
    for hint in hints[-2:]:
        x = draw(x, hint)
    if pressed:
        limit -= canvas.measure(pressed) + 4
        canvas.put(limit, y, f" {pressed} ", palette.agent)
    x = 1
    for hint in hints[:-2]:
        if x + width(hint) > limit:
            if not spill or y < canvas.height - 1:
                break
            x, y, limit = 3, y - 1, canvas.width - 1
        if y < canvas.height - 1:
            canvas.put(x - 1, y, " " * width(hint), palette.text)
        x = draw(x, hint)


def draw_notice(canvas: Canvas, notice: Notice) -> None:
    """Just above the footer, until the next key."""
    palette = canvas.palette
    ink = (palette.cliff._replace(fg=palette.text.fg) if notice.bad else palette.selected).strong
    ink = ink if palette.coloured and palette.depth != "16" else palette.selected
    rows = canvas.wrap([(notice.text, ink)], canvas.width - 4)[:6]
    box = Rect(0, canvas.height - 1 - len(rows), canvas.width, len(rows))
    canvas.fill(box, ink)
    canvas.lines(box.inset(1), rows)
