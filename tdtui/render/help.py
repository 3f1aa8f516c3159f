"""The help page."""

from itertools import zip_longest

from tdtui.render.canvas import Canvas, Line

_COLUMN = 57


def help_lines(
    canvas: Canvas, width: int, groups: dict[str, list[tuple[str, str]]], notes: list[str]
) -> list[Line]:
    """`groups` holds keys and what they do, by heading. A wide page has two columns."""
    palette = canvas.palette
    rows: list[Line] = []
    starts = []
    for heading, keys in groups.items():
        starts.append(len(rows))
        rows.append([(heading, palette.text.strong)])
        rows += [[(f"  {key:<10}", palette.accent), (about, palette.text)] for key, about in keys]
    if width >= 2 * _COLUMN:
        half = min(starts, key=lambda start: abs(2 * start - len(rows)))
        blank: Line = []
        rows = [
            [*left, (" " * (_COLUMN - canvas.measure(left)), palette.text), *right]
            for left, right in zip_longest(rows[:half], rows[half:], fillvalue=blank)
        ]
    wrapped = (canvas.wrap([(note, palette.dim)], min(width, 2 * _COLUMN)) for note in notes)
    return [*rows, [], *(row for note in wrapped for row in note)]
