"""The line that says what was changed in a copy of the run."""

from tdtui.learning.notches import has_slider, share_of
from tdtui.learning.settings import SETTINGS
from tdtui.render.answers import Supposed
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.chrome.settings import draw_slider
from tdtui.timeline.what_if import MOVE

_SLIDER = 17


def draw_what_if(canvas: Canvas, supposed: Supposed, focused: bool) -> None:
    palette, (what_if, original) = canvas.palette, supposed
    text, lit = palette.text, palette.selected if focused else palette.curve(1).strong
    line: Line = [("What if ", palette.accent.running("what-if"))]
    if what_if.key == MOVE:
        line += [("it had gone ", text), (f" {what_if.value} ", lit)]
        line.append((f" at step {what_if.since + 1:,}?", text))
    else:
        name = "the algorithm" if what_if.key == "algo" else SETTINGS[what_if.key].symbol
        when = f"after step {what_if.since:,}" if what_if.since else "from the start"
        line += [(f"{name} had been ", text), (f" {what_if.value} ", lit), (f" {when}?", text)]
        was = original.text(what_if.key)
        line.append((f"  It was {was}." if was != what_if.value else "  So it was.", palette.dim))
    x = canvas.write(1, 0, line)
    if what_if.key != MOVE and x + _SLIDER + 2 <= canvas.width:
        copy = original.changed({what_if.key: what_if.value})
        if has_slider(copy, what_if.key):
            track = Rect(canvas.width - _SLIDER - 1, 0, _SLIDER, 1)
            draw_slider(canvas, track, share_of(copy, what_if.key), focused)
