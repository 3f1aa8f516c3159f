"""The kinds of box that open over the screen: a question, a slider, a list and a page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tdtui.base.checks import InputError
from tdtui.render.canvas import Canvas, Line, Rect
from tdtui.render.frames import popup
from tdtui.render.world.grid import window

MAX_TYPED = 400
_NUDGES = {"left": -1, "down": -1, "right": 1, "up": 1}


@dataclass
class Dialog:
    title: str
    closed: bool = field(default=False, init=False)

    def press(self, key: str) -> None:
        raise NotImplementedError

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError


@dataclass
class _Typing(Dialog):
    """An error stays in the box, so that what was typed can be mended."""

    accept: Callable[[str], object]
    typed: str = field(default="", kw_only=True)
    error: str = field(default="", init=False)

    def type(self, key: str) -> None:
        self.error = ""
        if key == "escape":
            self.closed = True
        elif key in ("backspace", "ctrl+u"):
            self.typed = self.typed[:-1] * (key == "backspace")
        elif len(key) == 1 or key == "space":
            self.typed = (self.typed + (" " if key == "space" else key))[:MAX_TYPED]

    def submit(self, answer: str) -> None:
        try:
            self.accept(answer)
            self.closed = True
        except InputError as error:
            self.error = str(error)

    def draw_typed(self, canvas: Canvas, area: Rect, hint: str) -> None:
        palette = canvas.palette
        line = [("> ", palette.accent), (self.typed[-(area.width - 4) :], palette.text.strong)]
        canvas.write(
            area.x,
            area.y,
            [*line, (" ", palette.selected), (f" {hint}" * (not self.typed), palette.dim)],
            area.right,
        )

    def error_lines(self, canvas: Canvas, width: int) -> list[Line]:
        return canvas.wrap([(self.error, canvas.palette.bad)], width)[:6] if self.error else []


@dataclass
class Prompt(_Typing):
    about: str
    hint: str = ""

    def press(self, key: str) -> None:
        self.submit(self.typed.strip()) if key == "enter" else self.type(key)

    def draw(self, canvas: Canvas) -> None:
        width = 70
        lines = canvas.wrap([(self.about, canvas.palette.dim)], width) + self.error_lines(
            canvas, width
        )
        area = popup(canvas, width, len(lines) + 1, self.title, "enter accepts, esc cancels")
        self.draw_typed(canvas, area, self.hint)
        canvas.lines(area.below(1), lines)


@dataclass
class Slider(_Typing):
    """Stays at the foot of the screen, so that all that it changes can be seen to change."""

    nudge: Callable[[int], object]
    scale: Callable[[Canvas], Line]

    def press(self, key: str) -> None:
        if key in _NUDGES:
            self.typed = self.error = ""
            self.nudge(_NUDGES[key])
        elif key == "enter" and self.typed.strip():
            self.submit(self.typed.strip())
        else:
            self.type("escape" if key == "enter" else key)

    def draw(self, canvas: Canvas) -> None:
        palette, box = canvas.palette, Rect(0, canvas.height - 5, canvas.width, 4)
        area = box.inset(2, 1)
        canvas.on_click(canvas.area, "outside")
        canvas.fill(box.inset(1, 1), palette.text)
        # The keys that were listed on the border do not work now.
        canvas.fill(Rect(1, box.bottom - 1, box.width - 2, 1), palette.line, "─")
        canvas.fill(Rect(0, box.bottom, box.width, 1), palette.text)
        canvas.write(
            area.x,
            area.y,
            [(f"{self.title}  ", palette.text.strong), *self.scale(canvas)],
            area.right,
        )
        self.draw_typed(canvas, area.below(1), "or type a value")
        keys = [
            ("← →", palette.accent),
            (f" change {self.title}  ", palette.dim),
            ("enter", palette.accent),
            (" done", palette.dim),
        ]
        canvas.write(1, box.bottom, [(self.error, palette.bad)] if self.error else keys, box.right)


class Choice(NamedTuple):
    value: str
    label: str
    about: str


@dataclass
class Picker(_Typing):
    choices: list[Choice]
    current: str = ""
    hint: str = "type to filter"
    at: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        values = [choice.value for choice in self.choices]
        self.at = values.index(self.current) if self.current in values else 0

    @property
    def matches(self) -> list[Choice]:
        """Exact names first, then names that start so, then anything that holds the words."""
        text = self.typed.strip().lower()
        found = [
            c for c in self.choices if all(word in " ".join(c).lower() for word in text.split())
        ]
        return sorted(
            found,
            key=lambda c: (
                c.value != text,
                not c.value.startswith(text),
                text not in c.label.lower(),
            ),
        )

    def press(self, key: str) -> None:
        matches = self.matches
        if key == "enter":
            self.submit(matches[self.at].value if matches else self.typed.strip())
        elif key in ("up", "down", "tab", "shift+tab"):
            self.at = (self.at + (1 if key in ("down", "tab") else -1)) % max(len(matches), 1)
            self.error = ""
        else:
            before = self.typed
            self.type(key)
            self.at *= self.typed == before

    def draw(self, canvas: Canvas) -> None:
        palette, matches = canvas.palette, self.matches
        labels = max(canvas.measure(choice.label) for choice in self.choices) + 4
        width = min(
            max(labels + max(canvas.measure(c.about) for c in self.choices), 60), canvas.width - 6
        )
        errors = self.error_lines(canvas, width)
        area = popup(
            canvas,
            width,
            len(self.choices) + 1 + len(errors),
            self.title,
            "↑↓ choose, enter accepts, esc cancels",
        )
        self.draw_typed(canvas, area, self.hint)
        canvas.lines(area.below(area.height - len(errors)), errors)
        for y, index in enumerate(
            window(len(matches), area.height - 1 - len(errors), self.at), area.y + 1
        ):
            choice, row, chosen = (
                matches[index],
                Rect(area.x - 1, y, area.width + 2, 1),
                index == self.at,
            )
            canvas.fill(row, palette.selected if chosen else palette.text)
            mark = "●" if choice.value == self.current else " "
            canvas.put(
                area.x,
                y,
                f"{mark} {choice.label}",
                palette.selected if chosen else palette.text.strong,
                area.right,
            )
            canvas.put(
                area.x + labels,
                y,
                choice.about,
                palette.selected._replace(bold=False) if chosen else palette.dim,
                area.right,
            )
            canvas.on_click(row, "choice", choice.value)


@dataclass
class Pager(Dialog):
    lines: Callable[[Canvas, int], list[Line]]
    """Given the canvas and the width."""
    top: int = field(default=0, init=False)
    _laid_out: tuple[object, list[Line]] = field(default=(None, []), init=False)

    def press(self, key: str) -> None:
        moves = {
            "up": -1,
            "down": 1,
            "pageup": -15,
            "pagedown": 15,
            "space": 15,
            "home": -(10**9),
            "end": 10**9,
        }
        self.top += moves.get(key, 0)
        self.closed = key not in moves

    def draw(self, canvas: Canvas) -> None:
        width = min(canvas.width - 6, 150)
        if self._laid_out[0] != (width, canvas.palette):
            self._laid_out = (width, canvas.palette), self.lines(canvas, width)
        lines = self._laid_out[1]
        height = min(len(lines), canvas.height - 4)
        self.top = max(min(self.top, len(lines) - height), 0)
        more = f"{self.top + 1}–{self.top + height} of {len(lines)}: ↑↓ and space scroll, " * (
            height < len(lines)
        )
        widest = max(max(map(canvas.measure, lines[:200])), 56) if len(lines) <= 200 else width
        canvas.lines(
            popup(canvas, widest, height, self.title, f"{more}esc closes"),
            lines[self.top : self.top + height],
        )
