"""A graph's node: its name above its value, and its best actions.

Only the name wears the colour of S, of S′ or of a trace. In a small world those are most of the
states, and would leave none with the colour of its value.
"""

from tdtui.render.drawing.canvas import Canvas, Rect, Span
from tdtui.render.drawing.numbers import fitted
from tdtui.render.world.landmarks import SIGNS
from tdtui.render.world.looks import Looks

_PADDED_FROM = 15
"""Columns."""


def _lines(ruler: Canvas, looks: Looks, state: int, width: int, rows: int) -> list[Span]:
    """Under the name. As in a grid, S and S′ have the step's Q if that is not the best."""
    shown, ink, digits = looks.shown, looks.own_ink(state), 5 if width < 13 else 6
    if not looks.world.active[state]:
        return [("terminal" if width > 7 else "0", ink.plain)]
    change = looks.trend(state)
    number = shown.text(state, digits) + change
    beside = f"{number} {looks.best_actions(ruler, state, width - len(number) - 1)}".strip()
    entry = looks.entry(state)
    if shown.q is not None and entry is not None and shown.q[entry] != shown.values[state]:
        q = fitted(float(shown.q[entry]), digits) + looks.change(state, 1)
        # Without its action, the number would pass for the state's value.
        if action := looks.action_name(ruler, entry[1], width - len(q) - 1):
            return [(beside, ink), (f"{action} {q}", looks.ink(state))][-rows:]
    if rows == 1:
        return [(beside, ink)]
    if best := looks.best_actions(ruler, state, width):
        return [(number, ink), (best, ink)]
    if not looks.palette.coloured and shown.coloured[state] and not change:
        return [(number, ink), (looks.scale.shade(looks.levels[state]) * 3, ink)]
    return [(shown.text(state, digits), ink), (looks.change(state, 6), ink)]


def _draw_name(canvas: Canvas, row: Rect, looks: Looks, state: int) -> None:
    """In the middle, as far as the marker and the sign of a start or an end allow."""
    ink, sign = looks.ink(state), SIGNS.get(looks.world.layout.kinds[state], "")
    left, right = canvas.put(row.x, row.y, *looks.marker(state, ink)), row.right - len(sign)
    name = canvas.shortened(looks.world.states[state], right - left)
    width = canvas.measure(name)
    x = min(max(row.x + (row.width - width) // 2, left), right - width)
    canvas.put(x, row.y, name, ink.strong)
    canvas.put(right, row.y, sign, ink)


def draw_node(canvas: Canvas, node: Rect, looks: Looks, state: int) -> None:
    palette, ink = canvas.palette, looks.own_ink(state)
    # One that has no colour needs something else to give it a shape.
    sides = "[]" if state == looks.marks.cursor else "()" if ink.bg == palette.text.bg else ""
    name = canvas.measure(looks.world.states[state])
    inside = node.inset(1) if sides or node.width >= max(name + 6, _PADDED_FROM) else node
    canvas.fill(node, ink)
    canvas.fill(node._replace(height=1), looks.ink(state))
    _draw_name(canvas, inside, looks, state)
    lines = _lines(canvas, looks, state, inside.width, node.height - 1)
    for y, (text, line_ink) in enumerate(lines, node.y + (2 if node.height > 3 else 1)):
        canvas.fill(Rect(node.x, y, node.width, 1), line_ink)
        canvas.centre(inside, y, text, line_ink)
    for x, side in zip((node.x, node.right - 1), sides, strict=False):
        canvas.fill(
            Rect(x, node.y, 1, node.height), palette.selected if sides == "[]" else ink, side
        )
