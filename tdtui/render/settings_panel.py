"""Choosing: the side panel's lists, and the settings in their three forms."""

from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import SETTINGS
from tdtui.render.canvas import Canvas, Rect
from tdtui.render.frames import stack, title
from tdtui.render.scene import Scene, shown_settings
from tdtui.render.world.grid import window
from tdtui.worlds.catalog import built_in

_NAMES = {
    "alpha": "step size",
    "gamma": "discount",
    "lambda": "decay",
    "n": "steps",
    "epsilon": "exploration",
}
_ABOUT_ROWS = 2
_INVITATION = "Choose one to read about it, or to change it."


def _keys(scene: Scene) -> list[str]:
    return shown_settings(scene.world, scene.setup.learners[scene.display.learner])


def draw_chips(canvas: Canvas, scene: Scene) -> None:
    """The settings on one line, under the top line."""
    palette, settings, x = canvas.palette, scene.setup.learners[scene.display.learner], 1
    if scene.compared:
        x = canvas.put(
            x, 1, f"{settings.algorithm.title}  ", palette.curve(scene.display.learner).strong
        )
    for row, key in enumerate(_keys(scene)):
        if key != "seed" and settings.text(key) != "off":
            end = canvas.write(
                x,
                1,
                [(f"{SETTINGS[key].symbol} ", palette.dim), (settings.text(key), palette.text)],
            )
            canvas.on_click(Rect(x, 1, end - x, 1), "setting", row)
            x = end + 3
    common = "same seed" if settings.algorithm.control else "same transitions"
    aside = (
        [(common, palette.good)]
        if scene.compared
        else [("tab", palette.accent), (" settings", palette.dim)]
    )
    if x - 2 <= (start := canvas.width - 1 - canvas.measure(aside)):
        canvas.write(start, 1, aside)
        canvas.on_click(Rect(start, 1, canvas.width - start, 1), "setting", 0)


def settings_height(scene: Scene) -> int:
    return len(_keys(scene))


def draw_settings(canvas: Canvas, box: Rect, scene: Scene) -> None:
    """A row for each setting. Every row says what it does if there is room, else the chosen one."""
    palette, display = canvas.palette, scene.display
    settings, keys, area = scene.setup.learners[display.learner], _keys(scene), box.inset(2, 1)
    focused, wide = display.focus == "settings", area.width > 60
    name = f"Settings: {settings.algorithm.title}" if scene.compared else "Settings"
    title(
        canvas,
        box,
        name,
        [("←→ change  enter type  esc close", palette.dim)] if wide else [("tab", palette.accent)],
        focused,
    )
    value_x = area.x + (24 if wide else area.width - 14)
    for row, key in enumerate(keys[: area.height]):
        setting, y, chosen = SETTINGS[key], area.y + row, focused and row == display.row
        label = canvas.put(
            area.x, y, setting.symbol, palette.text.strong if key in _NAMES else palette.text
        )
        canvas.put(
            label + 1,
            y,
            _NAMES.get(key, "") if not palette.ascii or wide else "",
            palette.dim,
            value_x + 1 if chosen else area.right,
        )
        text = settings.text(key)
        text = f"◀{text:^12}▶" if chosen else f"{text:^14}" if wide else f"{text} "
        x = value_x - 8 * wide if chosen or wide else area.right - len(text)
        canvas.put(
            x,
            y,
            text,
            palette.selected if chosen else palette.accent._replace(bold=False),
            area.right,
        )
        canvas.on_click(Rect(area.x, y, area.width, 1), "setting", row)
        if chosen:
            canvas.on_click(Rect(x, y, 3, 1), "nudge", -1)
            canvas.on_click(Rect(x + 11, y, 3, 1), "nudge", 1)
        if wide:
            canvas.put(
                value_x + 7,
                y,
                setting.about,
                palette.text if chosen else palette.dim,
                area.right + 1,
            )
    if not wide:
        about = SETTINGS[keys[display.row]].about if focused else _INVITATION
        canvas.paragraph(area.below(len(keys)), about, palette.good if focused else palette.dim)


def side_boxes(area: Rect, scene: Scene) -> list[Rect]:
    settings = settings_height(scene) + _ABOUT_ROWS
    left = area.height - settings - 4
    algorithms = min(len(ALGORITHMS), (left + 1) // 2)
    spare = max(left - algorithms - len(built_in()), 0)
    return stack(area, [settings + min(spare, 1), algorithms])


def _draw_list(
    canvas: Canvas, box: Rect, scene: Scene, focus: str, labels: dict[str, str], current: str
) -> int:
    palette, display, area = canvas.palette, scene.display, box.inset(1, 1)
    names, focused = list(labels), display.focus == focus
    title(canvas, box, focus.capitalize(), [(focus[0], palette.accent)], focused)
    at = display.row if focused else names.index(current) if current in names else 0
    shown = window(len(names), area.height, at)
    for y, row in enumerate(shown, area.y):
        name, line = names[row], Rect(area.x, y, area.width, 1)
        unfit = focus == "algorithms" and ALGORITHMS[name].control and not scene.world.has_actions
        ink = (
            palette.selected
            if focused and row == at
            else palette.accent
            if name == current
            else palette.line
            if unfit
            else palette.dim
        )
        more = "▲" if row == shown[0] > 0 else "▼" if row == shown[-1] < len(names) - 1 else " "
        canvas.fill(line, ink)
        canvas.put(
            area.x + 1, y, f"{'●' if name == current else ' '} {labels[name]}", ink, area.right - 1
        )
        canvas.put(area.right - 2, y, more, ink)
        canvas.on_click(line, focus, name)
    return len(shown)


def draw_side_panel(canvas: Canvas, boxes: list[Rect], scene: Scene) -> None:
    draw_settings(canvas, boxes[0], scene)
    titles = {name: algorithm.title for name, algorithm in ALGORITHMS.items()}
    _draw_list(canvas, boxes[1], scene, "algorithms", titles, scene.view.settings.algo)
    used = _draw_list(
        canvas, boxes[2], scene, "worlds", {name: name for name in built_in()}, scene.world.name
    )
    rules = canvas.wrap(
        [(scene.world.rules.capitalize() + ".", canvas.palette.dim)], boxes[2].width - 4
    )
    if len(rules) <= (rest := boxes[2].inset(2, 1).below(used + 1)).height:
        canvas.lines(rest, rules)
