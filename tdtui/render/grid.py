"""A gridworld as coloured tiles, as large as fit."""

from dataclasses import dataclass, field

import numpy as np

from tdtui.base.arrays import Floats
from tdtui.render.canvas import Canvas, Rect
from tdtui.render.grid_views import Field
from tdtui.render.numbers import fitted, paid
from tdtui.render.palette import Ink
from tdtui.render.plots import rising_bar
from tdtui.render.scales import Scale
from tdtui.timeline.run import RunView
from tdtui.worlds.grid import MOVES
from tdtui.worlds.world import World

ARROWS = dict(zip(MOVES, "↑→↓←↗↘↙↖", strict=True))
_ARROW_ORDER = ("left", "up-left", "down-left", "up", "down", "up-right", "down-right", "right")
_LETTERS = {"start": "S", "goal": "G", "hole": "H", "cliff": "C", "wall": "#", "teleport": "T"}
MAX_CELL = 19, 8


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
        states = np.flatnonzero(change.any(axis=1) & learned)
        largest = change[states, np.abs(change[states]).argmax(axis=1)]
        traces = record.traces.max(axis=1) if learned and record.traces is not None else None
        changes = dict(zip(states.tolist(), largest.tolist(), strict=True))
        return cls(view.agent, record.state, at, changes, traces, record.place[2])


def has_compass(world: World) -> bool:
    return world.layout.shape == "grid"


def cell_size(world: World, width: int, height: int, lead: str = "value") -> tuple[int, int]:
    """The largest cells with which the world fits; if none do, the smallest that serve."""
    layout = world.layout
    across = min(width // layout.columns, MAX_CELL[0])
    down = min((height - any(layout.wind)) // layout.rows, MAX_CELL[1])
    if lead == "q" and has_compass(world):
        diagonal = "up-left" in world.actions
        across, down = max(across, 10 if diagonal else 6), max(down, 3)
    elif across < 3 or down < 1:
        return 2 if across != 1 else 1, 1
    down = min(down, max(across // 2 + (across < 9), 1) if across >= 5 else 1)
    return min(across, 3 * down + 4), down


def grid_height(world: World, width: int, height: int, lead: str = "value") -> int:
    """The rows that the grid would use, of `height`."""
    down, wind = cell_size(world, width, height, lead)[1], any(world.layout.wind)
    return min(world.layout.rows, max((height - wind) // down, 1)) * down + wind


def window(total: int, shown: int, focus: int) -> range:
    """A part of a long axis that holds `focus`. It moves in jumps, so that little is redrawn."""
    if shown >= total:
        return range(total)
    jump = max(shown // 2, 1)
    start = min(max(focus // jump * jump - (shown - jump) // 2, 0), total - shown)
    return range(start, start + shown)


def action_symbol(name: str) -> str:
    return ARROWS.get(name, name)


class _Tiles:
    def __init__(
        self, canvas: Canvas, world: World, shown: Field, scale: Scale, marks: Marks
    ) -> None:
        self.canvas, self.palette = canvas, canvas.palette
        self.world, self.shown, self.scale, self.marks = world, shown, scale, marks
        self.ramp = scale.ramp(self.palette)
        self.levels = scale.levels(shown.values, self.palette)
        order = {name: place for place, name in enumerate(_ARROW_ORDER)}
        self.reading_order = sorted(
            range(len(world.actions)), key=lambda a: order.get(world.actions[a], 9)
        )
        self.special = {
            "wall": self.palette.wall,
            "cliff": self.palette.cliff,
            "hole": self.palette.cliff,
            "goal": self.palette.goal,
        }

    def ink(self, state: int) -> Ink:
        if (special := self.special.get(self.world.layout.kinds[state])) is not None:
            return special
        return self.ramp[self.levels[state]] if self.shown.coloured[state] else self.palette.tile

    def sign(self, state: int) -> tuple[str, Ink] | None:
        """The one character that matters most in a cell."""
        if state == self.marks.agent:
            return "●", self.palette.agent
        if state == self.marks.previous:
            return "○", self.palette.agent._replace(
                fg=self.palette.agent.bg, bg=self.palette.text.bg, reverse=False
            )
        return None

    def draw_dot(self, state: int, x: int, y: int, width: int) -> None:
        """A cell that has room for its colour alone."""
        kind, ink = self.world.layout.kinds[state], self.ink(state)
        text = _LETTERS.get(kind, " ") if kind != "wall" or not self.palette.coloured else " "
        if text == " " and not self.palette.coloured:
            text = self.scale.shade(self.levels[state]) * 2 if self.shown.coloured[state] else "."
        if (
            self.shown.lead == "arrows"
            and self.shown.arrows is not None
            and self.world.active[state]
        ):
            text = self.arrows(state, width) or text
        text, ink = self.sign(state) or (text, ink)
        if state == self.marks.cursor:
            text, ink = "[]" if width > 1 else "+", self.palette.selected
        self.canvas.put(x, y, text.ljust(width)[:width], ink)

    def arrows(self, state: int, width: int) -> str:
        if self.shown.arrows is None:
            return ""
        best = self.shown.arrows[state].tolist()
        names = [action_symbol(self.world.actions[a]) for a in self.reading_order if best[a]]
        text = ("" if all(len(name) == 1 for name in names) else ",").join(names)
        return text if len(text) <= width else "*" if len(names) > 1 else text[:width]

    def number(self, state: int, width: int) -> str:
        value = float(self.shown.values[state])
        if value != value and not self.shown.learned:
            return "–"
        return fitted(value, width, self.shown.signed, self.shown.decimals)

    def draw_special(self, state: int, tile: Rect) -> None:
        kind, ink = self.world.layout.kinds[state], self.ink(state)
        payment = self.world.layout.payments.get(state)
        if kind == "wall":
            self.canvas.fill(tile, ink, " " if self.palette.coloured else "#")
            return
        name = kind if tile.width >= 5 else _LETTERS[kind]
        middle = tile.y + (tile.height - 1) // 2
        self.canvas.centre(tile, middle, name.upper() if kind == "goal" else name, ink)
        if payment is not None and tile.height > 1:
            self.canvas.centre(
                tile,
                middle + 1,
                fitted(payment, tile.width, True, 0 if payment.is_integer() else 2),
                ink,
            )

    def draw_q(self, state: int, tile: Rect, q: Floats, own_colours: bool) -> None:
        """Each action's value, on its side of the tile."""
        diagonal = "up-left" in self.world.actions
        width = tile.width // 3 if diagonal else min(max((tile.width - 1) // 2, 3), 6)
        levels = self.scale.levels(q, self.palette)
        for action, name in enumerate(self.world.actions):
            if self.world.allowed[state, action]:
                down, across = MOVES.get(name, (0, 0))
                room = width if across or diagonal else min(tile.width, 6)
                text = fitted(float(q[action]), room, decimals=2)
                best = self.shown.arrows is not None and self.shown.arrows[state, action]
                coloured = own_colours and self.shown.coloured[state]
                ink = self.ramp[levels[action]] if coloured else self.ink(state)
                x = tile.x + (tile.width - room) * (across + 1) // 2
                y = tile.y + (tile.height - 1) * (down + 1) // 2
                text = (
                    text.center(room)
                    if own_colours or not across
                    else text.ljust(room)
                    if across < 0
                    else text.rjust(room)
                )
                self.canvas.put(x, y, text, ink.strong if best else ink)

    def draw_change(self, state: int, tile: Rect, y: int) -> bool:
        """The agent's marks and the size of a change, on one row; say whether there were any."""
        sign, change = self.sign(state), self.marks.changes.get(state)
        if sign is None and change is None:
            return False
        line = [sign] if sign else []
        if change is not None:
            ink = (
                self.palette.text.strong if sign or len(self.marks.changes) < 3 else self.ink(state)
            )
            line.append((fitted(change, min(tile.width - len(line), 6), plus=True), ink))
        elif sign and tile.width >= 3:
            line = [(f" {sign[0]} ", sign[1])]
        self.canvas.write(
            tile.x + (tile.width - self.canvas.measure(line)) // 2, y, line, tile.right
        )
        return True

    def draw_flat(self, state: int, tile: Rect) -> None:
        """A tile of one row: a mark, then the number."""
        ink, sign, change = self.ink(state), self.sign(state), self.marks.changes.get(state)
        room = tile.width - (tile.width > 4)
        text = (
            self.arrows(state, room)
            if self.shown.lead == "arrows"
            else self.number(state, min(room, 5))
        )
        if state == self.marks.agent:
            ink = self.palette.agent
        lead = (
            "▲"
            if change and change > 0
            else "▼"
            if change
            else "•"
            if state in self.shown.path
            else _LETTERS.get(self.world.layout.kinds[state], " ")
        )
        self.canvas.put(
            tile.x, tile.y, text.center(room).rjust(tile.width), ink.strong if change else ink
        )
        if len(text) < tile.width:
            self.canvas.put(tile.x, tile.y, *(sign or (lead, ink.strong)))

    def draw_tall(self, state: int, tile: Rect) -> None:
        canvas, shown, ink = self.canvas, self.shown, self.ink(state)
        kind, payment = self.world.layout.kinds[state], self.world.layout.payments.get(state)
        middle = tile.y + (tile.height - 1) // 2
        roomy = tile.width >= 11 and tile.height >= 5 and "up-left" not in self.world.actions
        if (
            shown.q is not None
            and has_compass(self.world)
            and (shown.lead == "q" or (roomy and shown.lead == "value"))
        ):
            self.draw_q(state, tile, shown.q[state], own_colours=shown.lead == "q")
            if tile.height >= 5:
                canvas.centre(tile, middle - 1, self.arrows(state, tile.width), ink.strong)
                self.draw_change(state, tile, middle + 1)
            elif sign := self.sign(state):
                canvas.put(tile.x, tile.y, *sign)
            if tile.height >= 5 and kind in _LETTERS:
                canvas.put(tile.x, tile.y, _LETTERS[kind], ink.strong)
            return
        number, arrows = (
            self.number(state, min(tile.width - (tile.width > 5), 8)),
            self.arrows(state, tile.width),
        )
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
        tag = " ".join(
            filter(None, (_LETTERS.get(kind), None if payment is None else paid(payment)))
        )
        if self.draw_change(state, tile, middle + 1):
            if tile.height > 2:
                canvas.centre(tile, middle - 1, second, ink)
        elif second or not self.palette.coloured:
            shade = (
                self.scale.shade(self.levels[state])
                * min(tile.width, 3)
                * bool(shown.coloured[state])
            )
            canvas.centre(tile, middle + 1, second or shade, ink)
        corner = tile.y if tile.height > 2 else tile.y + 1
        if tag and not "".join(canvas.characters[corner][tile.x : tile.x + len(tag)]).strip():
            canvas.put(tile.x, corner, tag, ink.strong, tile.right)
        if (
            self.marks.traces is not None
            and self.marks.traces[state] >= 0.01
            and canvas.characters[tile.y][tile.right - 1] == " "
        ):
            canvas.put(
                tile.right - 1,
                tile.y,
                rising_bar(max(self.marks.traces[state], 0.125)),
                ink._replace(fg=self.palette.agent.bg),
            )

    def draw(self, state: int, cell: Rect) -> None:
        canvas, ink = self.canvas, self.ink(state)
        gap = cell.width >= 5 and not (self.shown.lead == "q" and cell.width == 6)
        tile = Rect(cell.x, cell.y, cell.width - gap, cell.height - (cell.height >= 4))
        canvas.fill(tile, ink)
        if tile.height < cell.height and self.palette.coloured and not self.palette.ascii:
            canvas.fill(Rect(tile.x, tile.bottom, tile.width, 1), self.palette.as_text(ink), "▀")
        if not self.world.active[state]:
            self.draw_special(state, tile)
            if sign := self.sign(state):
                canvas.centre(
                    tile,
                    tile.y + (tile.height + 1) // 2 - (tile.height == 1),
                    f" {sign[0]} ",
                    sign[1],
                )
        elif tile.height == 1:
            self.draw_flat(state, tile)
        else:
            self.draw_tall(state, tile)


def _draw_cursor(canvas: Canvas, cell: Rect) -> None:
    """Brackets in the gaps on both sides, where they hide nothing."""
    rows = cell.height - (cell.height >= 4)
    for x, bracket in ((cell.x - 1, "["), (cell.right - (cell.width >= 5), "]")):
        canvas.fill(Rect(x, cell.y, 1, rows), canvas.palette.selected, bracket)


def draw_grid(
    canvas: Canvas, area: Rect, world: World, shown: Field, scale: Scale, marks: Marks
) -> str:
    """Gives a note on which part is on show, if not all of it fits."""
    layout, windy = world.layout, any(world.layout.wind)
    width, height = cell_size(world, area.width, area.height, shown.lead)
    focus = next((s for s in (marks.cursor, marks.agent, marks.previous) if 0 <= s < world.end), 0)
    rows = window(layout.rows, max((area.height - windy) // height, 1), focus // layout.columns)
    columns = window(layout.columns, max(area.width // width, 1), focus % layout.columns)
    left = area.x + (area.width - len(columns) * width + (width >= 5)) // 2
    top = area.y + max(area.height - windy - len(rows) * height, 0) // 2
    tiles, cursor = _Tiles(canvas, world, shown, scale, marks), None
    for down, row in enumerate(rows):
        y = top + down * height
        for across, column in enumerate(columns):
            x, state = left + across * width, row * layout.columns + column
            if state >= world.end:
                break
            if width < 3:
                tiles.draw_dot(state, x, y, width)
            else:
                tiles.draw(state, cell := Rect(x, y, width, height))
                cursor = cell if state == marks.cursor else cursor
    if cursor:
        _draw_cursor(canvas, cursor)
    drawn = Rect(left, top, len(columns) * width, len(rows) * height)
    canvas.on_click(drawn, "cell", (rows, columns))
    for across, column in enumerate(columns if windy else ()):
        wind = layout.wind[column]
        label = f"{'↑' if wind > 0 else '↓'}{abs(wind)}"[-width:] if wind else "0"
        place = Rect(left + across * width, drawn.bottom, width - (width >= 5), 1)
        canvas.centre(place, place.y, label, canvas.palette.accent if wind else canvas.palette.dim)
    if windy and left - area.x >= 4:
        canvas.put(left - 4, drawn.bottom, "wind", canvas.palette.dim)
    parts = (("rows", rows, layout.rows), ("columns", columns, layout.columns))
    return ", ".join(
        f"{name} {part[0]}–{part[-1]}" for name, part, total in parts if len(part) < total
    )
