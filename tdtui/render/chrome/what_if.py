"""The line that says what was changed in a copy of the run."""

from tdtui.learning.notches import has_slider, share_of
from tdtui.learning.settings import SETTINGS
from tdtui.render.answers import Supposed
from tdtui.render.chrome.settings import draw_slider
from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.timeline.what_if import MOVE

_SLIDER = 17


def draw_what_if(canvas: Canvas, supposed: Supposed, focused: bool) -> None:
    palette, what_if, copy, was = canvas.palette, supposed.what_if, supposed.copy, supposed.was
    text, lit = palette.text, palette.selected if focused else palette.curve(1).strong
    if what_if.key == MOVE:
        lead, when = "it had gone", f" at step {what_if.since + 1:,}"
    elif what_if.key == "algo":
        lead, when = "it had used", ""
    else:
        lead = f"{SETTINGS[what_if.key].symbol} had been"
        when = f" after step {what_if.since:,}" if what_if.since else " from the start"
    really = "So it was." if was == [what_if.value] else f"It was {', then '.join(was)}."
    line = [("What if ", palette.accent.running("what-if")), (f"{lead} ", text)]
    line += [(f" {what_if.value} ", lit), (f"{when}?", text), (f"  {really}", palette.dim)]
    x = canvas.write(1, 0, line)
    if what_if.key != MOVE and has_slider(copy, what_if.key) and x + _SLIDER + 2 <= canvas.width:
        track = Rect(canvas.width - _SLIDER - 1, 0, _SLIDER, 1)
        draw_slider(canvas, track, share_of(copy, what_if.key), focused)
