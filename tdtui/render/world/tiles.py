"""One cell of a grid. Its value, its arrows and its marker each keep their place at every size."""

from string import ascii_letters, digits

import numpy as np

from tdtui.render.drawing.canvas import Canvas, Rect, Span
from tdtui.render.drawing.glyphs import ARROWS, LETTERS, action_symbol, direction_of
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink
from tdtui.render.world.board import Board, draw_foot
from tdtui.render.world.landmarks import START, tags_of
from tdtui.render.world.looks import Looks
from tdtui.render.world.picture import Picture

_OWN_SYMBOLS = {*ARROWS.values(), *ascii_letters, *digits, "*", ","}
_ARROWS_BESIDE = 7
"""The narrowest cell of one row that has room for an arrow after its number."""


def value_row(tile: Rect) -> int:
    return tile.y + (tile.height - 1) // 2


def marker_place(tile: Rect) -> tuple[int, int]:
    """At the left, on the row under the value if there is one."""
    return tile.x + (1 if tile.width >= 9 else 0), min(value_row(tile) + 1, tile.bottom - 1)


class Tiles(Looks):
    def __init__(self, canvas: Canvas, board: Board, picture: Picture) -> None:
        marks = picture.marks
        super().__init__(canvas.palette, board.world, picture.shown, picture.scale, marks)
        self.canvas, self.board, self.layout = canvas, board, board.world.layout
        self.tags = tags_of(self.world, board.focus)
        self.agent, self.origin = (self._on_show(s) for s in (marks.agent, marks.origin))
        self.previous = self._on_show(marks.previous)
        self._marked = {self.agent, self.origin, self.previous, marks.cursor}
        self._marked |= {*marks.tail, *marks.changes, *marks.planned_states, *marks.stale}
        self._marked |= marks.successors | marks.switched
        self._alike: dict[tuple[int, bytes], Span] = {}
        # From left to right as they point, so that ties read "←↑→".
        self._reading_order = sorted(
            range(len(self.world.actions)),
            key=lambda action: (direction_of(self.world.actions[action]) or (0, 2))[::-1],
        )

    def _on_show(self, state: int) -> int:
        """The state that is drawn in this one's cell."""
        if not 0 <= state < self.world.end:
            return state
        return self.layout.state_at(*self.layout.place_of(state), self.board.focus)

    def blank(self, state: int) -> Ink:
        if self.board.guttered or sum(self.layout.place_of(state)) % 2:
            return self.palette.other_tile
        return self.palette.tile

    def arrows(self, state: int, width: int) -> str:
        """Every best action; a star if they are too many to fit."""
        if self.layout.kinds[state] == "teleport":
            leads_to = "→" + self.world.states[self.world.outcomes.next_state[state, 0, 0]]
            return leads_to if len(leads_to) <= width else ""
        if self.shown.arrows is None:
            return ""
        best = self.shown.arrows[state].tolist()
        names = [action_symbol(self.world.actions[a]) for a in self._reading_order if best[a]]
        text = ("" if all(len(name) == 1 for name in names) else ",").join(names)
        return "*" if len(text) > width and len(names) > 1 else text[:width]

    def _number(self, state: int, width: int) -> tuple[str, str]:
        """With the symbol of its action, if it is one entry's."""
        shown = self.shown
        if shown.q is not None and (entry := self.entry(state)) is not None:
            symbol = action_symbol(self.world.actions[entry[1]])[0]
            return symbol, fitted(float(shown.q[entry]), width)
        return "", shown.text(state, width)

    def _wall(self) -> tuple[Ink, str]:
        """It has a texture, since grey alone also stands for what is untried."""
        if self.palette.depth in ("16", "none") or self.palette.ascii:
            return self.palette.wall, "#"
        return self.palette.wall._replace(fg=self.palette.text.bg or self.palette.wall.fg), "▒"

    def dot(self, state: int) -> Span:
        """A cell that has no room for a number."""
        kind, ink, width = self.layout.kinds[state], self.ink(state), self.board.size.width
        if state == self.marks.cursor:
            return ("+", "[]", "[ ]")[width - 1], self.palette.selected
        if state in (self.agent, self.previous):
            return self.marker(state, ink)[0].center(width), ink
        if kind == "wall":
            ink, brick = self._wall()
            return brick * width, ink
        marks = self.marks
        if any(state in each for each in (marks.stale, marks.planned_states, marks.switched)):
            sign, ink = self.marker(state, ink)
            return sign.center(width), ink
        text = START if kind == "start" else LETTERS.get(kind, "")
        if self.world.active[state] and (width > 1 or self.shown.lead == "arrows"):
            arrows = self.arrows(state, max(width - 1, 1))
            # An action's name is a user's text, and may be anything.
            text = arrows if arrows and set(arrows) <= _OWN_SYMBOLS else text
        text = text or self.marker(state, ink)[0]
        if not text and not self.palette.coloured and self.shown.coloured[state]:
            text = self.scale.shade(self.levels[state]) * width
        return text.center(width), ink

    def dots(self, states: range) -> list[Span]:
        """A row of them. There may be thousands, so plain cells that look alike are made once."""
        shown, row = self.shown, slice(states.start, states.stop, states.step)
        chequer = (sum(self.layout.place_of(states[0])) + np.arange(len(states))) % 2
        # A look is a colour's level; or −1 and −2 for the chequer's greys, and −3 for untried.
        looks = np.where(shown.coloured[row], self.levels[row], -1 - chequer)
        if shown.untried is not None:
            looks[shown.untried[row]] = -3
        best = [b""] * len(states)
        if shown.arrows is not None:
            # Each state's best actions as bytes, which can be part of a key.
            packed = np.ascontiguousarray(np.packbits(shown.arrows[row], axis=1))
            best = packed.view(f"S{packed.shape[1]}").ravel().tolist()
        alike, spans = self._alike, []
        for state, look in zip(states, zip(looks.tolist(), best, strict=True), strict=True):
            if self.layout.kinds[state] != "floor" or state in self._marked:
                spans.append(self.dot(state))
            else:
                spans.append(alike.get(look) or alike.setdefault(look, self.dot(state)))
        return spans

    def _draw_special(self, state: int, tile: Rect, ink: Ink) -> None:
        kind, canvas = self.layout.kinds[state], self.canvas
        if kind == "wall":
            canvas.fill(tile, *self._wall())
            return
        name = {"goal": "GOAL", "hole": "hole"}.get(kind, "")
        canvas.centre(tile, value_row(tile), name if tile.width > 4 else name[:1].upper(), ink)
        payment = self.layout.payments.get(state)
        if name and payment is not None and tile.height > 1:
            text = fitted(payment, tile.width - 1, True, 0 if payment.is_integer() else 2)
            canvas.centre(tile, value_row(tile) + 1, text, ink)

    def _draw_flat(self, state: int, tile: Rect, ink: Ink) -> None:
        """In one row: the marker, the number, and if there is room an arrow or a change."""
        marker, marker_ink = self.marker(state, ink)
        change, room = self.change(state, 1), min(tile.width - 1, 5)
        tag = self.tags.get(state, "")[:1]
        action, number = self._number(state, room - 1 if tag.isalnum() else room)
        if self.shown.lead == "arrows":
            text = self.arrows(state, room).center(tile.width - 2)
        elif tile.width >= _ARROWS_BESIDE:
            after = action if state == self.agent else ""
            # The e of a lone `exit` would read as an exponent.
            has_choice = self.world.allowed[state].sum() > 1
            best = self.arrows(state, 1).strip("*") if has_choice and not action else ""
            text = number.rjust(room) + (after or change or best)
            marker = marker if after else action or marker
        else:
            text = number.rjust(room)
            if state != self.agent:
                marker = action or (change if change and marker in ("", "•") else marker)
        self.canvas.put(tile.x + 1, tile.y, text, ink, tile.right)
        doubles_the_sign = tag == "−" and text.startswith(tag)
        self.canvas.put(tile.x, tile.y, marker or ("" if doubles_the_sign else tag), marker_ink)

    def _draw_tall(self, state: int, tile: Rect, ink: Ink) -> None:
        canvas, middle = self.canvas, value_row(tile)
        # The first column is kept clear, so that numbers never touch and a line can pass.
        inside = Rect(tile.x + 1, tile.y, tile.width - 1, tile.height)
        tag = self.tags.get(state, "")
        # In two rows, the tag shares one with the arrows.
        crowded = tag and tile.height == 2 and tile.width >= 9
        arrows = self.arrows(state, tile.width - 5 if crowded else inside.width)
        room = min(inside.width, 5 if tile.width < 9 else 6)
        if self.entry(state) is not None and room == inside.width > 4:
            room -= 1  # Or the action's arrow would touch the number of the cell before.
        action, number = self._number(state, room)
        if self.shown.lead == "arrows":
            canvas.centre(tile, middle, arrows, ink)
            if tile.height > 2:
                canvas.centre(inside, middle + 1, fitted(self.shown.values[state], 5), ink)
        else:
            x = inside.x + (inside.width - len(number)) // 2
            if action and len(number) < inside.width:
                x = max(x, tile.x + 2)
            if action and x - tile.x >= 3:
                action += " "  # So that the arrow and a minus sign do not run together.
            canvas.put(x - len(action), middle, action + number, ink)
            if self.marks.successors or state not in (self.origin, self.previous, self.agent):
                if not arrows and not self.palette.coloured and self.shown.coloured[state]:
                    arrows = self.scale.shade(self.levels[state]) * 3
                canvas.centre(inside, middle + 1, arrows, ink)
        if tag or state in self._marked:
            self._draw_marks(state, tile, ink, arrows)

    def _draw_marks(self, state: int, tile: Rect, ink: Ink, arrows: str) -> None:
        canvas, tag = self.canvas, self.tags.get(state, "")
        marker, marker_ink = self.marker(state, ink)
        if tile.height > 2:
            canvas.put(tile.x, tile.y, tag, ink.strong, tile.right)
            canvas.put(*marker_place(tile), marker, marker_ink, tile.right)
            # It must not run into the tag of the next cell.
            right = tile.right - 1 if state + 1 in self.tags else tile.right
            change = self.change(state, right - tile.x - len(tag))
            canvas.put(right - len(change), tile.y, change, ink)
            return
        # In two rows, the tag has the marker's place while that is free.
        if not marker:
            marker, marker_ink = tag[:1] if arrows else tag, ink.strong
        canvas.put(*marker_place(tile), marker, marker_ink, tile.right)
        change = self.change(state, 1)
        canvas.put(tile.right - len(change) - 1, value_row(tile) + 1, change, ink)

    def draw(self, state: int) -> None:
        canvas, ink = self.canvas, self.ink(state)
        tile = self.board.tile(state)
        canvas.fill(tile, ink)
        if self.layout.shape == "taxi" and not self.board.guttered:
            tile = tile._replace(width=tile.width - 1)  # The last column is for a wall.
        if not self.world.active[state]:
            self._draw_special(state, tile, ink)
            if state == self.agent:
                canvas.put(*marker_place(tile), "●", ink)
        elif tile.height == 1:
            self._draw_flat(state, tile, ink)
        else:
            self._draw_tall(state, tile, ink)
        draw_foot(canvas, self.board, tile, ink)
