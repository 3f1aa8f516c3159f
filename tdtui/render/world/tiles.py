"""One cell of a grid, at every size from a dot of colour to a tile with all its Q-values."""

from dataclasses import dataclass, field

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.render.canvas import Canvas, Rect, Span
from tdtui.render.charts.plots import rising_bar
from tdtui.render.glyphs import LETTERS
from tdtui.render.numbers import NEGLIGIBLE, fitted, paid
from tdtui.render.palette import Ink
from tdtui.render.scales import Scale
from tdtui.render.world.views import Field
from tdtui.timeline.run import RunView
from tdtui.worlds.grid import MOVES
from tdtui.worlds.world import World

ARROWS = dict(zip(MOVES, "↑→↓←↗↘↙↖", strict=True))
COMPASS_WIDTH = 10
"""The narrowest cell in which Q-values stand on the sides that their actions lead to."""
_ARROW_ORDER = ("left", "up-left", "down-left", "up", "down", "up-right", "down-right", "right")


def action_symbol(name: str) -> str:
    return ARROWS.get(name, name)


@dataclass(frozen=True, eq=False)
class Marks:
    """What the last step did, and where the cursor is."""

    agent: int = -1
    previous: int = -1
    cursor: int = -1
    changes: dict[int, float] = field(default_factory=dict)
    traces: Floats | None = None
    heading: int = 0
    """On a chain, 0 for left and 1 for right."""

    @classmethod
    def of(cls, view: RunView, cursor: int | None, learned: bool) -> "Marks":
        record, at = view.record, -1 if cursor is None else cursor
        if record is None:
            return cls(view.agent, cursor=at)
        change = record.change
        states = np.flatnonzero((np.abs(change) > NEGLIGIBLE).any(axis=1) & learned)
        largest = change[states, np.abs(change[states]).argmax(axis=1)]
        traces = record.traces.max(axis=1) if learned and record.traces is not None else None
        changes = dict(zip(states.tolist(), largest.tolist(), strict=True))
        if (taken := record.transition) is None:
            return cls(view.agent, cursor=at, changes=changes, traces=traces)
        return cls(view.agent, taken.state, at, changes, traces, taken.outcome)


class Tiles:
    def __init__(
        self, canvas: Canvas, world: World, shown: Field, scale: Scale, marks: Marks
    ) -> None:
        self.canvas, self.palette = canvas, (palette := canvas.palette)
        self.world, self.shown, self.scale, self.marks = world, shown, scale, marks
        self.kinds, self.diagonal = world.layout.kinds, "up-left" in world.actions
        self.ramp = scale.ramp(palette)
        self.levels = scale.levels(shown.values, palette)
        order = {name: place for place, name in enumerate(_ARROW_ORDER)}
        self.reading_order = sorted(
            range(len(world.actions)), key=lambda a: order.get(world.actions[a], 9)
        )
        self.special = {
            "wall": palette.wall,
            "cliff": palette.cliff,
            "hole": palette.cliff,
            "goal": palette.goal,
        }
        self.signs = {
            marks.previous: ("○", palette.as_text(palette.agent).strong),
            marks.agent: ("●", palette.agent),
        }

    def ink(self, state: int) -> Ink:
        if (special := self.special.get(self.kinds[state])) is not None:
            return special
        return self.ramp[self.levels[state]] if self.shown.coloured[state] else self.palette.tile

    def shade(self, state: int) -> str:
        return self.scale.shade(self.levels[state]) if self.shown.coloured[state] else " "

    def arrows(self, state: int, width: int) -> str:
        """Every best action; a star if they are too many to fit."""
        if self.shown.arrows is None:
            return ""
        best = self.shown.arrows[state].tolist()
        names = [action_symbol(self.world.actions[a]) for a in self.reading_order if best[a]]
        text = ("" if all(len(name) == 1 for name in names) else ",").join(names)
        return "*" if len(text) > width and len(names) > 1 else text[:width]

    def number(self, state: int, width: int) -> str:
        value = float(self.shown.values[state])
        if np.isnan(value) and not self.shown.learned:
            return "–"
        return fitted(value, width, self.shown.signed, self.shown.decimals)

    def dot(self, state: int, width: int) -> Span:
        """A cell that has room for its colour alone."""
        kind, ink, coloured = self.kinds[state], self.ink(state), self.palette.coloured
        if state == self.marks.cursor:
            return "[]" if width > 1 else "+", self.palette.selected
        if state in self.signs:
            return self.signs[state][0].ljust(width), self.signs[state][1]
        if (
            self.shown.lead == "arrows"
            and self.world.layout.shape == "grid"
            and self.world.active[state]
            and (arrows := self.arrows(state, width))
        ):
            return arrows.ljust(width), self.palette.goal if state in self.shown.path else ink
        if kind == "wall":
            return (" " if coloured else "#") * width, ink
        return LETTERS.get(kind, "" if coloured else self.shade(state) * width).ljust(width), ink

    def _draw_special(self, state: int, tile: Rect) -> None:
        kind, ink, canvas = self.kinds[state], self.ink(state), self.canvas
        payment, middle = self.world.layout.payments.get(state), tile.y + (tile.height - 1) // 2
        if kind == "wall":
            canvas.fill(tile, ink, " " if self.palette.depth in ("truecolor", "256") else "#")
            return
        name = kind if tile.width >= 5 else LETTERS.get(kind, "")
        canvas.centre(tile, middle, name.upper() if kind == "goal" else name, ink)
        if payment is not None and tile.height > 1:
            decimals = 0 if payment.is_integer() else 2
            canvas.centre(tile, middle + 1, fitted(payment, tile.width, True, decimals), ink)
        if sign := self.signs.get(state):
            place = Rect(tile.x, middle + (tile.height > 1), tile.width, 1)
            canvas.fill(place, ink)
            canvas.centre(place, place.y, f" {sign[0]} ", sign[1])

    def _q_inks(self, state: int, q: Floats) -> dict[int, Ink]:
        """For each allowed action. The best are bold, and in the Q view each has its own colour."""
        shown, levels = self.shown, self.scale.levels(q, self.palette).tolist()
        own_colours = shown.lead == "q" and shown.coloured[state]
        inks = {}
        for action in self.world.allowed[state].nonzero()[0].tolist():
            ink = self.ramp[levels[action]] if own_colours else self.ink(state)
            inks[action] = (
                ink.strong if shown.arrows is not None and shown.arrows[state, action] else ink
            )
        return inks

    def _draw_q_list(self, state: int, tile: Rect, q: Floats) -> None:
        """In a narrow tile, a row for each action. The agent's marks go in the gap beside it."""
        for y, (action, ink) in enumerate(self._q_inks(state, q).items(), tile.y):
            number = fitted(float(q[action]), tile.width - 1, decimals=2).rjust(tile.width - 1)
            self.canvas.put(tile.x, y, number + action_symbol(self.world.actions[action])[0], ink)
        if sign := self.signs.get(state):
            self.canvas.fill(Rect(tile.right, tile.y, 1, tile.height), sign[1], sign[0])

    def _draw_q_compass(self, state: int, tile: Rect, q: Floats) -> None:
        """Each action's value, on its side of the tile."""
        canvas, middle = self.canvas, tile.y + (tile.height - 1) // 2
        side = min((tile.width - 2) // 3 if self.diagonal else (tile.width - 1) // 2, 6)
        for action, ink in self._q_inks(state, q).items():
            down, across = MOVES.get(self.world.actions[action], (0, 0))
            room = side if across or self.diagonal else 6
            align = "^" if self.shown.lead == "q" else "<^>"[across + 1]
            canvas.put(
                tile.x + (tile.width - room) * (across + 1) // 2,
                tile.y + (tile.height - 1) * (down + 1) // 2,
                format(fitted(float(q[action]), room, decimals=2), f"{align}{room}"),
                ink,
            )
        if not self.diagonal:
            canvas.put(tile.x, tile.y, LETTERS.get(self.kinds[state], ""), self.ink(state).strong)
        if tile.height >= 5:
            canvas.centre(tile, middle - 1, self.arrows(state, tile.width), self.ink(state).strong)
            self._draw_change(state, tile, middle + 1)
        elif sign := self.signs.get(state):
            canvas.put(
                *(
                    (tile.x + tile.width // 2, middle)
                    if self.diagonal
                    else (tile.right - 1, tile.y)
                ),
                *sign,
            )

    def _draw_change(self, state: int, tile: Rect, y: int) -> bool:
        """The agent's marks and the size of a change, on one row; say whether there were any."""
        sign, change = self.signs.get(state), self.marks.changes.get(state)
        line = [sign] if sign else []
        # Under arrows the value has this row, and a change must not be taken for it.
        if change is not None and (self.shown.lead != "arrows" or tile.height > 2):
            ink = (
                self.palette.text.strong if sign or len(self.marks.changes) < 3 else self.ink(state)
            )
            line.append(
                ("▼▲"[change > 0] + fitted(abs(change), min(tile.width - len(line) - 1, 5)), ink)
            )
        elif sign:
            line = [(f" {sign[0]} ", sign[1])]
        self.canvas.write(
            tile.x + (tile.width - self.canvas.measure(line)) // 2, y, line, tile.right
        )
        return bool(line)

    def _draw_flat(self, state: int, tile: Rect) -> None:
        """A tile of one row: a mark, then the number."""
        ink, change = self.ink(state), self.marks.changes.get(state)
        room = tile.width - (tile.width > 4)
        text = (
            self.arrows(state, room)
            if self.shown.lead == "arrows"
            else self.number(state, min(room, 5))
        )
        mark = "▼▲"[change > 0] if change else LETTERS.get(self.kinds[state], "")
        if state == self.marks.agent:
            ink = self.palette.agent
        self.canvas.put(
            tile.x, tile.y, text.center(room).rjust(tile.width), ink.strong if change else ink
        )
        if state in self.shown.path and state != self.marks.agent:
            self.canvas.centre(tile, tile.y, f" {text} "[: tile.width], self.palette.goal)
        if len(text) < tile.width and (mark or state in self.signs):
            self.canvas.put(tile.x, tile.y, *self.signs.get(state, (mark, ink.strong)))

    def _draw_tall(self, state: int, tile: Rect) -> None:
        canvas, shown, ink = self.canvas, self.shown, self.ink(state)
        middle = tile.y + (tile.height - 1) // 2
        number = self.number(state, min(tile.width - (tile.width > 5), 6 + 2 * (tile.width > 9)))
        arrows = self.arrows(state, tile.width)
        first, second = (arrows, number) if shown.lead == "arrows" else (number, arrows)
        if state in shown.path and first:
            canvas.centre(
                tile,
                middle,
                f" {first} " if len(first) + 2 <= tile.width else first,
                self.palette.goal,
            )
        else:
            canvas.centre(tile, middle, first, ink.strong if state in self.marks.changes else ink)
        if not second and not self.palette.coloured:
            second = self.shade(state) * min(tile.width, 3)
        if not self._draw_change(state, tile, middle + 1):
            canvas.centre(tile, middle + 1, second, ink)
        elif tile.height > 2:
            canvas.centre(tile, middle - 1, second, ink)

        payment = self.world.layout.payments.get(state)
        tag = LETTERS.get(self.kinds[state], "") + ("" if payment is None else paid(payment))
        corner = tile.y + (tile.height == 2)
        if tag and canvas.is_blank(tile.x, corner, len(tag)):
            canvas.put(tile.x, corner, tag, ink.strong, tile.right)
        trace = 0 if self.marks.traces is None else float(self.marks.traces[state])
        if trace >= 0.01 and canvas.is_blank(tile.right - 1, tile.y, 1):
            canvas.put(
                tile.right - 1,
                tile.y,
                rising_bar(max(trace, 0.125)),
                ink._replace(fg=self.palette.agent.bg),
            )

    def draw(self, state: int, cell: Rect, bottom: int) -> None:
        canvas, palette, shown, ink = self.canvas, self.palette, self.shown, self.ink(state)
        q = shown.q if self.world.layout.shape == "grid" else None
        listed = shown.lead == "q" and q is not None and cell.width < COMPASS_WIDTH
        tile = Rect(
            cell.x,
            cell.y,
            cell.width - (cell.width >= 5),
            cell.height - (cell.height >= 4),
        )
        roomy = (
            tile.width >= 11 and tile.height >= 5 and not self.diagonal and shown.lead == "value"
        )
        if tile.height == 1 and self.world.active[state]:
            self._draw_flat(state, tile)
            return
        canvas.fill(tile, ink)
        if not self.world.active[state]:
            self._draw_special(state, tile)
        elif q is not None and (shown.lead == "q" or roomy):
            (self._draw_q_list if listed else self._draw_q_compass)(state, tile, q[state])
        else:
            self._draw_tall(state, tile)
        if tile.bottom < min(cell.bottom, bottom) and palette.coloured and not palette.ascii:
            canvas.fill(Rect(tile.x, tile.bottom, tile.width, 1), palette.as_text(ink), "▀")
