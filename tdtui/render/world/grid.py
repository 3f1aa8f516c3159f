"""A gridworld as coloured tiles, as large as fit."""

from tdtui.render.canvas import Canvas, Rect
from tdtui.render.scales import Scale
from tdtui.render.world.tiles import COMPASS_WIDTH, Marks, Tiles
from tdtui.render.world.views import Field
from tdtui.worlds.world import World

MAX_CELL = 19, 8


def cell_size(world: World, width: int, height: int, lead: str = "value") -> tuple[int, int]:
    """The largest cells with which the world fits; if none do, the smallest that serve."""
    layout = world.layout
    across = min(width // layout.columns, MAX_CELL[0])
    down = min((height - any(layout.wind)) // layout.rows, MAX_CELL[1])
    down = max(down, 1)
    if lead == "q" and layout.shape == "grid":
        if "up-left" in world.actions:
            return max(across, 15), max(down, 4)
        return max(across, 6), max(down, 4) if across >= COMPASS_WIDTH else 5
    if across < 3:
        return 2 if across != 1 else 1, 1
    down = min(down, max(across // 2 + (across < 9), 1) if across >= 5 else 1)
    return min(across, 3 * down + 4), down


def _rows_that_fit(world: World, height: int, down: int, lead: str) -> int:
    """Tiles of Q-values are tall, so the last row of them may do without the gap below it."""
    wind = any(world.layout.wind)
    return max((height - wind + (lead == "q" and down >= 4 and not wind)) // down, 1)


def grid_height(world: World, width: int, height: int, lead: str = "value") -> int:
    """The rows that the grid would use, of `height`."""
    down = cell_size(world, width, height, lead)[1]
    rows = min(world.layout.rows, _rows_that_fit(world, height, down, lead))
    return min(rows * down + any(world.layout.wind), max(height, down))


def window(total: int, shown: int, focus: int) -> range:
    """A part of a long axis that holds `focus`. It moves in jumps, so that little is redrawn."""
    if shown >= total:
        return range(total)
    jump = max(shown // 2, 1)
    start = min(max(focus // jump * jump - (shown - jump) // 2, 0), total - shown)
    return range(start, start + shown)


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
    rows = window(
        layout.rows, _rows_that_fit(world, area.height, height, shown.lead), focus // layout.columns
    )
    columns = window(layout.columns, max(area.width // width, 1), focus % layout.columns)
    left = area.x + (area.width - len(columns) * width + (width >= 5)) // 2
    top = area.y + max(area.height - windy - len(rows) * height, 0) // 2
    tiles, cursor = Tiles(canvas, world, shown, scale, marks), None
    for down, row in enumerate(rows):
        y = top + down * height
        first = row * layout.columns
        states = range(first + columns.start, min(first + columns.stop, world.end))
        if width < 3:
            canvas.put_each(left, y, [tiles.dot(state, width) for state in states])
            continue
        for across, state in enumerate(states):
            tiles.draw(state, cell := Rect(left + across * width, y, width, height), area.bottom)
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
    parts = (("row", rows, layout.rows), ("column", columns, layout.columns))
    return ", ".join(
        f"{name}s {part[0]}–{part[-1]}" if len(part) > 1 else f"{name} {part[0]}"
        for name, part, total in parts
        if len(part) < total
    )
