"""A check's verdict, for printing."""

from collections.abc import Iterator

from tdtui.check.verdict import Verdict
from tdtui.render.drawing.canvas import Canvas, Line
from tdtui.render.drawing.palette import Palette


def verdict_lines(palette: Palette, verdict: Verdict) -> Iterator[Canvas]:
    """Each sentence keeps to one line, which the terminal wraps, so that it can be searched for."""
    ink = {"right": palette.good, "wrong": palette.bad, "unsure": palette.accent}[verdict.verdict]
    lines: list[Line] = [[(line, palette.text)] for line in verdict.report]
    if verdict.advice:
        lines.append([(verdict.advice, palette.good)])
    lines += [[(f"Note: {note}", palette.dim)] for note in verdict.notes]
    named = f" ({verdict.mistake})" if verdict.mistake else ""
    lines.append(
        [("Verdict: ", palette.text), (verdict.verdict, ink.strong), (named, palette.text)]
    )
    for line in lines:
        canvas = Canvas(Canvas(0, 0, palette).measure(line), 1, palette)
        canvas.write(0, 0, line)
        yield canvas
