"""The lower panel for `6`: pseudocode with the present line lit, or the rule's own source."""

import inspect
import keyword
import re
from functools import cache
from pathlib import Path

from tdtui.learning.lines_run import Progress, pseudocode_of
from tdtui.learning.loop import Rule
from tdtui.render.code.backup import blank_diagram, diagram
from tdtui.render.code.values import value_of, variables
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.tables import in_sight
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene
from tdtui.render.step.symbols import in_colour
from tdtui.render.step.writer import Writer

_DIAGRAM, _LEAST_CODE, _WIDEST_CODE = 24, 50, 72
"""Columns."""
_ROLES = {
    "S": "state", "A": "state", "R": "reward", "S_next": "next_state", "A_next": "next_state",
    **dict.fromkeys(keyword.kwlist, "delta"),
}  # fmt: skip


def _draw_lines(canvas: Canvas, area: Rect, lines: list[Line], lit: list[int]) -> None:
    """A listing that is too long scrolls, to keep what is lit in sight."""
    shown = in_sight(len(lines), area.height, lit[0] if lit else len(lines))
    for y, number in enumerate(shown, area.y):
        line = lines[number]
        if number in lit:
            canvas.put(area.x, y, "▶", canvas.palette.accent)
            line = [(text, canvas.palette.selected) for text, _ in line]
            canvas.fill(Rect(area.x + 1, y, area.width - 1, 1), canvas.palette.selected)
        canvas.write(area.x + 1, y, line, area.right)


def _draw_pseudocode(canvas: Canvas, area: Rect, scene: Scene, writer: Writer | None) -> None:
    palette, progress, code = canvas.palette, scene.progress, pseudocode_of(scene.settings)
    lines = [in_colour(line.text, palette) for line in code]
    widest = max(map(canvas.measure, lines))
    if progress is not None and writer is not None:
        # A step that was taken whole has run its last line too.
        done = progress.places[: None if scene.display.line is None else progress.at + 1]
        for place, line in enumerate(code):
            if place in done:
                value = value_of(writer, line.does)
                column = min(widest + 2, area.width - 1 - canvas.measure(value))
                gap = " " * max(column - canvas.measure(lines[place]), 1)
                lines[place] += [(gap, palette.text), *value]
            elif line.does:
                lines[place] = [(line.text, palette.dim)]
    _draw_lines(canvas, area, lines, [progress.places[progress.at]] if progress else [])


def _draw_diagram(canvas: Canvas, area: Rect, scene: Scene, writer: Writer | None) -> None:
    algorithm, progress = scene.settings.algorithm, scene.progress
    update = progress.record.shown_update if progress and progress.is_past("target") else None
    if update is not None and writer is not None:
        canvas.lines(area, diagram(writer, update, area.width, area.height))
    elif algorithm.backup:
        canvas.lines(area, blank_diagram(algorithm, canvas.palette))


@cache
def _source_of(rule: Rule) -> list[str]:
    return inspect.getsource(rule).splitlines()


def _python(palette: Palette, text: str, in_docstring: bool) -> Line:
    if in_docstring:
        return [(text, palette.dim)]
    code, sign, comment = text.partition("#")
    words = re.split(r"(\w+)", code)
    line = [(word, getattr(palette, _ROLES.get(word, "text"))) for word in words if word]
    return [*line, (sign + comment, palette.dim)]


def _draw_source(canvas: Canvas, area: Rect, scene: Scene) -> None:
    palette, progress = canvas.palette, scene.progress
    present = progress and pseudocode_of(scene.settings)[progress.places[progress.at]]
    lines: list[Line] = []
    lit: list[int] = []
    quotes, pieces = 0, present.code if present else ()
    for text in _source_of(scene.settings.algorithm.rule):
        in_docstring = quotes % 2 == 1 or '"""' in text
        quotes += text.count('"""')
        rows = canvas.wrap(_python(palette, text, in_docstring), area.width - 1, indent=8)
        if not in_docstring and any(piece in text for piece in pieces):
            lit += range(len(lines), len(lines) + len(rows))
        lines += rows
    if present and not pieces:
        doing = present.text.strip()
        lit = [len(lines)]
        lines.append([(f"# In loop.py, around this rule: {doing}", palette.dim)])
    _draw_lines(canvas, area, lines, lit)


def _hints(palette: Palette, source: bool) -> Line:
    key, dim = palette.accent, palette.dim
    swap = [
        ("S", key.running("source")),
        (" pseudocode" if source else " Python", dim.running("source")),
    ]
    return [(")", key.running("next-line")), (" line  ", dim.running("next-line")), *swap]


def draw_code(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    palette, algorithm, source = canvas.palette, scene.settings.algorithm, scene.display.source
    progress: Progress | None = scene.progress
    writer = Writer(progress.record, palette) if progress else None
    ink = palette.curve(scene.display.learner) if scene.compared else palette.text
    title = [
        (Path(inspect.getfile(algorithm.rule)).name if source else algorithm.title, ink.strong)
    ]
    if progress and writer and progress.record.transition:
        title += variables(writer, progress, progress.record.transition)
    if source:
        _draw_source(canvas, area, scene)
    elif area.width >= _LEAST_CODE + _DIAGRAM:
        width = max(_DIAGRAM, min(area.width - 60, 32))
        code = area._replace(width=min(area.width - width - 1, _WIDEST_CODE))
        _draw_pseudocode(canvas, code, scene, writer)
        _draw_diagram(canvas, area._replace(x=code.right + 1, width=width), scene, writer)
    else:
        _draw_pseudocode(canvas, area, scene, writer)
    return Heading(title, _hints(palette, source))


PARTS = Parts((draw_code,))
