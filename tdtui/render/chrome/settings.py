"""The settings: as sliders, and on one line."""

from typing import NamedTuple

from tdtui.learning.notches import has_slider, share_of
from tdtui.learning.settings import SETTINGS
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.palette import Palette
from tdtui.render.scene import Scene, shown_settings

_NAME, _VALUE = 10, 8
"""Columns."""
_WIDE, _SLIDER = 56, 14
_WORDS = {
    "alpha": "step",
    "gamma": "discount",
    "lambda": "decay",
    "epsilon": "explore",
    "theta": "limit",
}


class Spot(NamedTuple):
    """What lies under the pointer."""

    row: int
    share: float | None
    """How far along the row's slider, if on it."""


def settings_line(palette: Palette, scene: Scene) -> list[Line]:
    """One item for each setting that can change in mid-run."""
    settings = scene.settings
    value = palette.curve(scene.display.learner) if scene.compared else palette.text
    return [
        [
            (f" {SETTINGS[key].symbol} ", palette.dim.running("settings")),
            (f"{settings.text(key)} ", value.running("settings")),
        ]
        for key in shown_settings(scene.world, settings)
        if SETTINGS[key].live
    ]


def draw_slider(canvas: Canvas, track: Rect, share: float, chosen: bool) -> None:
    palette, knob = canvas.palette, round(share * (track.width - 1))
    canvas.fill(track, palette.line, "─")
    canvas.fill(track._replace(width=knob), palette.accent.plain if chosen else palette.dim, "━")
    canvas.put(track.x + knob, track.y, "●", palette.accent)


def draw_settings(canvas: Canvas, scene: Scene) -> Heading:
    """A wide panel says what each setting does; a narrow one, what the chosen one does."""
    palette, display, settings = canvas.palette, scene.display, scene.settings
    keys, area = shown_settings(scene.world, settings), canvas.area.inset(1)
    focused, wide = display.focus == "settings", area.width >= _WIDE
    track = Rect(area.x + _NAME + 1, 0, _SLIDER if wide else area.width - _NAME - _VALUE - 1, 1)
    right = track.right + _VALUE
    for y, key in enumerate(keys):
        setting, chosen, text = SETTINGS[key], focused and y == display.row, settings.text(key)
        word = "" if palette.ascii else _WORDS.get(key, "")
        canvas.write(
            area.x,
            y,
            [
                (setting.symbol, palette.selected if chosen else palette.text.strong),
                (f" {word}", palette.dim),
            ],
        )
        # A long value, such as a decay or a file's name, takes the slider's place.
        if has_slider(settings, key) and canvas.measure(text) < _VALUE:
            draw_slider(canvas, track._replace(y=y), share_of(settings, key), chosen)
        elif chosen and not has_slider(settings, key):
            text = f"← {text} →"
        ink = palette.accent if chosen else palette.text
        canvas.put(max(right - canvas.measure(text), track.x), y, text, ink, right)
        if wide:
            canvas.put(right + 2, y, setting.about, palette.text if chosen else palette.dim)
    if focused and not wide:
        canvas.paragraph(area.below(len(keys)), SETTINGS[keys[display.row]].about, palette.good)

    def locate(x: int, y: int) -> Spot | None:
        if not 0 <= y < len(keys):
            return None
        sliding = has_slider(settings, keys[y]) and track.x - 1 <= x <= track.right
        return Spot(y, min(max((x - track.x) / (track.width - 1), 0), 1) if sliding else None)

    canvas.locate = locate
    title = [("Settings", palette.accent if focused else palette.text.strong)]
    if scene.compared:
        title = [(settings.algorithm.title, palette.curve(display.learner).strong)]
    if wide:
        return Heading(title, [("←→ change  enter type  esc close", palette.dim)])
    return Heading(title, [("←→" if focused else "tab", palette.accent)])
