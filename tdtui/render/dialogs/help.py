"""The help page."""

from itertools import zip_longest

from tdtui.render.drawing.canvas import Canvas, Line

_COLUMN, _KEY_WIDTH = 58, 12


def help_lines(
    ruler: Canvas, groups: dict[str, list[tuple[str, str]]], key: list[Line]
) -> list[Line]:
    """`groups` holds keys and what they do, by heading. A wide page has two columns."""
    palette = ruler.palette
    rows: list[Line] = []
    starts = []
    for heading, keys in groups.items():
        starts.append(len(rows))
        rows.append([(heading, palette.text.strong)])
        for names, about in keys:
            if len(names) >= _KEY_WIDTH:
                rows.append([(f"  {names}", palette.accent)])
                names = ""
            rows.append([(f"  {names:<{_KEY_WIDTH}}", palette.accent), (about, palette.text)])
    rows += [[("Marks", palette.text.strong)], *([("  ", palette.text), *line] for line in key)]
    if ruler.width < 2 * _COLUMN:
        return rows
    half = min(starts, key=lambda start: abs(2 * start - len(rows)))
    blank: Line = []
    return [
        [*left, (" " * (_COLUMN - ruler.measure(left)), palette.text), *right]
        for left, right in zip_longest(rows[:half], rows[half:], fillvalue=blank)
    ]
