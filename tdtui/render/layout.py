"""Sharing the stepper's rows and columns among its panels, at any size."""

from dataclasses import dataclass

from tdtui.render.canvas import Rect
from tdtui.render.chain import chain_rows
from tdtui.render.grid import cell_size, grid_height
from tdtui.render.scene import Scene
from tdtui.render.settings_panel import settings_height, side_boxes

SIDE_PANEL_FROM = 112, 28
_LEAST_CHART = 3


def has_side_panel(width: int, height: int) -> bool:
    return width >= SIDE_PANEL_FROM[0] and height >= SIDE_PANEL_FROM[1]


def main_area(width: int, height: int) -> Rect:
    if not has_side_panel(width, height):
        return Rect(0, 2, width, height - 3)
    side = 28 if width < 160 else 33
    return Rect(side, 1, width - side, height - 2)


@dataclass(frozen=True)
class Layout:
    """Boxes with their borders. A panel for which there is no room has none."""

    main: Rect
    side: list[Rect]
    banner: list[Rect]
    grids: list[Rect]
    steps: list[Rect]
    bottom: list[Rect]

    @property
    def boxes(self) -> list[Rect]:
        return [*self.side, *self.banner, *self.grids, *self.steps, *self.bottom]


def _grids_abreast(scene: Scene, main: Rect, rows: int, lead: str) -> bool:
    world = scene.world
    if not world.has_actions:
        return main.width // 2 >= 7 * world.end + 4 and (rows < 14 or main.width > 140)

    def merit(width: int, height: int) -> tuple[bool, bool, int]:
        across, down = cell_size(world, width, height, lead)
        fits = across * world.layout.columns <= width and down * world.layout.rows <= height
        return fits, across >= 5, min(across, 8) * min(down, 3)

    return merit(main.width // 2 - 1, rows - 1) > merit(main.width - 2, rows // 2 - 1)


def arrange(width: int, height: int, scene: Scene, lead: str, banner_rows: int) -> Layout:
    """Each panel costs its rows and one border. `free` is what is left of both."""
    world, display, main = scene.world, scene.display, main_area(width, height)
    learners, sided = len(scene.views), has_side_panel(width, height)
    free = main.height - 1 - (banner_rows + 1 if banner_rows else 0)
    lists_updates = any(v.settings.algorithm.credit != "one-step" for v in scene.views)
    step_tiers = learners if main.width < 150 else 1
    step_rows = 4 if step_tiers == 1 or height >= 44 else 3 if height >= 34 else 2
    step_wish = step_rows + (lists_updates * (3 + height // 20) + (height >= 30)) // step_tiers
    opened = display.focus == "settings" and not sided
    large = opened or display.lens != "charts"
    bottom = (
        settings_height(scene)
        if opened
        else max(12, free // 2)
        if large
        else max(_LEAST_CHART, (height - 12) // 3)
    )
    if display.cursor is not None:
        bottom = max(bottom, 5 if scene.view.settings.algorithm.control else _LEAST_CHART)

    room = free - step_tiers * (step_rows + 1) - bottom - 1
    grid_tiers = 1 if learners == 1 or _grids_abreast(scene, main, max(room, 10), lead) else 2
    grid_width = (main.width - 1) * grid_tiers // learners - 1
    traced = any(v.settings.algorithm.credit == "traces" for v in scene.views)
    if world.has_actions:
        least = min(world.layout.rows * (3 if lead == "q" else 1), 12 // grid_tiers + 1) + any(
            world.layout.wind
        )
        if not large and learners == 1:
            least = max(least, grid_height(world, grid_width, min(room, 8), lead))
    else:
        least = 3 if large or banner_rows else chain_rows(traced) - (grid_tiers - 1) * traced
    if room < grid_tiers * (least + 1):
        if large or display.cursor is not None:
            room += step_tiers * (step_rows + 1) * large
            step_tiers *= not large
        else:
            room, bottom = room + bottom + 1, 0
    if room < grid_tiers * 3:
        grid_tiers = 0

    grid_rows = room // grid_tiers - 1 if grid_tiers else 0
    if world.has_actions:
        wanted = max(
            grid_rows - (step_wish - step_rows) * lists_updates * step_tiers, min(least, grid_rows)
        )
        grid_rows = grid_height(world, grid_width, wanted, lead) if grid_tiers else 0
    elif grid_tiers:
        after_steps = grid_rows - (step_wish - step_rows) * step_tiers // grid_tiers - (height < 30)
        grid_rows = min(
            grid_rows, max(after_steps * 4 // 5 if after_steps > 9 else after_steps, least)
        )
    spare = room - grid_tiers * (grid_rows + 1)
    if not bottom and spare > _LEAST_CHART:
        bottom, spare = _LEAST_CHART, spare - _LEAST_CHART - 1
    if step_tiers:
        more = max(min(spare // step_tiers, step_wish - step_rows if bottom else spare), 0)
        step_rows, spare = step_rows + more, spare - more * step_tiers

    tiers = [("banner", banner_rows)] * bool(banner_rows) + [("grids", grid_rows)] * grid_tiers
    tiers += [("steps", step_rows)] * step_tiers + [("bottom", bottom)] * bool(bottom)
    boxes: dict[str, list[Rect]] = {"banner": [], "grids": [], "steps": [], "bottom": []}
    y = main.y
    for place, (name, rows) in enumerate(tiers, 1):
        box = Rect(main.x, y, main.width, main.bottom - y if place == len(tiers) else rows + 2)
        abreast = (name == "grids" and grid_tiers == 1) or (name == "steps" and step_tiers == 1)
        boxes[name] += box.columns(learners if abreast else 1, gap=-1)
        y = box.bottom - 1
    if boxes["bottom"] and not large:
        inspecting = display.cursor is not None
        charts = 2 + inspecting if main.width >= 140 else 1 if inspecting and main.width < 90 else 2
        boxes["bottom"] = boxes["bottom"][0].columns(charts, gap=-1)
    side = side_boxes(Rect(0, main.y, main.x + 1, main.height), scene) if sided else []
    return Layout(main, side, **boxes)
