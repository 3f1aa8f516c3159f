"""How a state looks, whether it is a grid's cell, a graph's node or a table's row."""

from tdtui.render.drawing.canvas import Canvas, Span
from tdtui.render.drawing.names import beside_numbers
from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import Ink, Palette
from tdtui.render.drawing.scales import Scale
from tdtui.render.world.marks import FAINT, PLANNED, STALE, SWITCHED, Marks, Pair, tail_ink
from tdtui.render.world.views import StateValues
from tdtui.worlds.world import World


class Looks:
    def __init__(
        self, palette: Palette, world: World, shown: StateValues, scale: Scale, marks: Marks
    ) -> None:
        self.palette, self.world = palette, world
        self.shown, self.scale, self.marks = shown, scale, marks
        self.ramp = scale.ramp(palette)
        self.levels = scale.levels(shown.values, palette)
        self.special = {
            "wall": palette.wall,
            "cliff": palette.cliff,
            "hole": palette.cliff,
            "goal": palette.goal,
            "terminal": palette.goal,
        }
        self.agent, self.origin, self.previous = marks.agent, marks.origin, marks.previous

    def blank(self, state: int) -> Ink:
        """For a state that has nothing to show."""
        return self.palette.other_tile

    def own_ink(self, state: int) -> Ink:
        """By its kind or its value, whatever the last step did."""
        shown = self.shown
        if (special := self.special.get(self.world.layout.kinds[state])) is not None:
            return special
        if shown.coloured[state]:
            return self.ramp[int(self.levels[state])]
        if shown.untried is not None and shown.untried[state]:
            return self.palette.untried
        return self.blank(state)

    def ink(self, state: int) -> Ink:
        if state == self.origin:
            return self.palette.origin
        if state == self.agent or state in self.marks.successors:
            return self.palette.agent
        strength = self.marks.tail.get(state, 0)
        if strength >= FAINT and self.world.layout.kinds[state] not in self.special:
            return tail_ink(self.palette, strength)
        return self.own_ink(state)

    def action_inks(self, state: int, levels: list[int] | None = None) -> list[Ink]:
        """For each of a state's Q. Whoever draws many states has found their `levels` at once."""
        palette, marks, q, tried = self.palette, self.marks, self.shown.q, self.shown.tried
        assert q is not None
        inks = []
        for action, level in enumerate(levels or self.scale.levels(q[state], palette).tolist()):
            pair = state, action
            if pair == marks.updated:
                inks.append(palette.origin)
            elif pair in marks.read:
                inks.append(palette.agent)
            elif pair in marks.planned:
                inks.append(palette.planned)
            elif (trace := marks.traces.get(pair, 0)) >= FAINT:
                inks.append(tail_ink(palette, trace))
            elif tried is None or tried[pair]:
                inks.append(self.ramp[level])
            else:
                inks.append(palette.other_tile)
        return inks

    def is_best(self, state: int, actions: tuple[int, ...]) -> bool:
        """Whether any of them is."""
        return self.shown.arrows is not None and bool(self.shown.arrows[state, actions].any())

    def action_name(self, ruler: Canvas, action: int, room: int) -> str:
        """Nothing, if too little of it would be left to tell it by."""
        name = beside_numbers(self.world.actions[action])
        return ruler.shortened(name, room) if room >= min(ruler.measure(name), 4) else ""

    def q_text(self, ruler: Canvas, pair: Pair, width: int) -> str:
        """An action and its Q, padded to `width`, of which the number may take six columns."""
        assert self.shown.q is not None
        name = ruler.shortened(beside_numbers(self.world.actions[pair[1]]), width - 7)
        return ruler.padded(f"{name} {fitted(float(self.shown.q[pair]), 6)}", width)

    def best_actions(self, ruler: Canvas, state: int, room: int) -> str:
        """By name. Those that tie are counted, if they do not fit."""
        if self.shown.arrows is None or room < 1:
            return ""
        best = self.shown.arrows[state].nonzero()[0].tolist()
        if len(best) == 1:
            return self.action_name(ruler, best[0], room)
        texts = (
            ",".join(beside_numbers(self.world.actions[a]) for a in best[: room + 1]),
            f"{len(best)} tied",
            "*",
        )
        return next(text for text in texts if ruler.measure(text) <= room)

    def entry(self, state: int) -> Pair | None:
        """In control, S and S′ show the Q that the step's arithmetic has, which may not be the best."""
        marks, q = self.marks, self.shown.q
        if q is None or marks.updated is None:
            return None
        if state == self.origin:
            return marks.updated
        if state == self.agent and len(marks.read) == 1:
            (read,) = marks.read
            return read if read[0] == state and q[read] != self.shown.values[state] else None
        return None

    def marker(self, state: int, ink: Ink) -> Span:
        if state == self.agent:
            return "●", self.palette.agent
        if state in self.marks.switched:
            return SWITCHED, self.palette.planned
        if state == self.previous:
            return "○", ink.strong
        if state in self.marks.successors:
            return "•", ink.strong
        if state in self.marks.stale:
            return STALE, self.palette.signed[0].strong
        if state in self.marks.planned_states:
            return PLANNED, self.palette.planned
        if strength := self.marks.tail.get(state):
            if not self.palette.coloured:
                return ("•" if strength >= FAINT else "·"), ink
            if strength < FAINT:
                return "•", ink._replace(fg=self.palette.tail[-1].bg)
        return "", ink

    def trend(self, state: int) -> str:
        """Of the state's own value."""
        change = self.marks.changes.get(state, 0)
        return "▲" if change > 0 else "▼" if change < 0 else ""

    def change(self, state: int, width: int) -> str:
        """Of the number that the cell shows."""
        change, entry = self.marks.changes.get(state), self.entry(state)
        if entry is not None:
            change = self.marks.moved if entry == self.marks.updated else None
        if not change:
            return ""
        sign = "▲" if change > 0 else "▼"
        return sign + fitted(abs(change), min(width - 1, 5)) if width >= 4 else sign
