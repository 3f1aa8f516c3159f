"""The footer: the keys that work now. Help and quit always show."""

from collections.abc import Sequence
from typing import NamedTuple

from tdtui.render.drawing.canvas import Canvas, Line


class Hint(NamedTuple):
    key: str
    label: str
    command: str


def footer_lines(ruler: Canvas, hints: Sequence[Hint], pressed: str, rows: int) -> list[Line]:
    """Up to `rows` lines. The last two hints, and the keys last `pressed`, end the last line."""
    palette, gap = ruler.palette, ("  ", ruler.palette.text)

    def written(hint: Hint) -> Line:
        key, label = (ink.running(hint.command) for ink in (palette.accent, palette.dim))
        return [(hint.key, key), (f" {hint.label}", label), gap]

    end = [(f" {pressed} ", palette.agent), gap] if pressed else []
    end += [*written(hints[-2]), *written(hints[-1])][:-1]
    room = ruler.width - 2 - ruler.measure(end)
    lines: list[Line] = [[]]
    for hint in hints[:-2]:
        limit = room if len(lines) == rows else ruler.width
        if ruler.measure(lines[-1] + written(hint)) > limit:
            if len(lines) == rows:
                break
            lines.append([])
        lines[-1] += written(hint)
    if ruler.measure(lines[-1]) > room and len(lines) < rows:
        lines.append([])
    lines[-1] += [(" " * (room - ruler.measure(lines[-1])), palette.text), *end]
    return lines
