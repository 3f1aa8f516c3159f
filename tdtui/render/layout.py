"""Sharing the stepper's rows and columns among its panels, at any size."""

from dataclasses import dataclass

from tdtui.render.canvas import Rect
from tdtui.render.frames import stack
from tdtui.render.scene import Scene
from tdtui.render.settings_panel import settings_height, side_boxes
from tdtui.render.world.chain import chain_rows
from tdtui.render.world.grid import cell_size, grid_height

SIDE_PANEL_FROM = 112, 28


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

    def merit(width: int, height: int) -> tuple[int, bool, int]:
        across, down = cell_size(world, width, height, lead)
        shown = min(width // across, world.layout.columns) * min(height // down, world.layout.rows)
        return shown, across >= 5, min(across, 8) * min(down, 3)

    return merit(main.width // 2 - 1, rows - 1) > merit(main.width - 2, rows // 2 - 1)


@dataclass
class _Tiers:
    """Panels of one kind, one under another. Each costs its rows and one border."""

    count: int
    rows: int

    @property
    def cost(self) -> int:
        return self.count * (self.rows + 1)


def _step_panels(scene: Scene, width: int, height: int) -> tuple[_Tiers, int]:
    """At their least, and the rows that they would like."""
    count = len(scene.views) if width < 150 else 1
    rows = 4 if count == 1 or height >= 44 else 3 if height >= 34 else 2
    algorithms = [view.settings.algorithm for view in scene.views]
    several = any(algorithm.traced or algorithm.waits for algorithm in algorithms)
    wish = rows + (several * (3 + height // 20) + (height >= 30)) // count
    if all(algorithm.traced for algorithm in algorithms):
        wish = min(wish, 3 + scene.world.end)
    return _Tiers(count, rows), wish


def _bottom_panel(scene: Scene, free: int, settings_open: bool) -> tuple[_Tiers, int]:
    display = scene.display
    if settings_open:
        return _Tiers(1, settings_height(scene)), 0
    if display.lens != "charts":
        return _Tiers(1, {"curves": 7, "convergence": 13}.get(display.lens, 11)), free * 11 // 20
    rows = 4 if display.cursor is not None and scene.view.settings.algorithm.control else 3
    return _Tiers(1, rows), (free - 9) // 3


def _share_rows(
    scene: Scene, main: Rect, free: int, lead: str, settings_open: bool
) -> dict[str, _Tiers]:
    world, display, learners = scene.world, scene.display, len(scene.views)
    steps, step_wish = _step_panels(scene, main.width, main.height + 2)
    bottom, bottom_wish = _bottom_panel(scene, free, settings_open)
    featured = settings_open or display.lens != "charts"
    room = max(free - steps.cost - max(bottom.rows, bottom_wish) - 1, 10)
    grids = _Tiers(1 if learners == 1 or _grids_abreast(scene, main, room, lead) else 2, 3)
    grid_width = (main.width - 1) * grids.count // learners - 1
    if world.has_actions:
        whole = world.layout.rows * cell_size(world, grid_width, 0, lead)[1] + any(
            world.layout.wind
        )
        most = 9 if featured or display.cursor is not None else 12 + 4 * (lead == "q")
        grids.rows = whole if whole <= most else most if lead == "q" else 7

    def spare() -> int:
        return free - grids.cost - steps.cost - bottom.cost

    def grow(tiers: _Tiers, wish: int) -> None:
        rows = min(wish, tiers.rows + spare() // max(tiers.count, 1))
        if tiers is grids and world.has_actions:
            rows = grid_height(world, grid_width, rows, lead)
        tiers.rows = max(tiers.rows, rows)

    # What the viewer has asked to see is the last to go.
    if lead == "q" and not featured:
        grids.rows = max(min(grids.rows, (free - steps.cost) // grids.count - 1), 5)
    for tiers in (steps, grids) if featured or display.cursor is not None else (bottom, steps):
        tiers.count *= spare() >= 0
    if spare() < 0:
        grids.rows += spare() // grids.count
    if not world.has_actions:
        grow(grids, chain_rows(any(v.settings.algorithm.traced for v in scene.views)))
    elif not featured:
        grow(grids, 8)
    grow(bottom, bottom_wish)
    grow(steps, step_wish - 1)
    grow(grids, free if world.has_actions else free * 2 // 5 // max(grids.count, 1))
    grow(steps, step_wish if bottom.count else free)
    return {"grids": grids, "steps": steps, "bottom": bottom}


def arrange(width: int, height: int, scene: Scene, lead: str, banner_rows: int) -> Layout:
    display, main, sided = scene.display, main_area(width, height), has_side_panel(width, height)
    banner, settings_open = (
        _Tiers(bool(banner_rows), banner_rows),
        display.focus == "settings" and not sided,
    )
    kinds = {"banner": banner} | _share_rows(
        scene, main, main.height - 1 - banner.cost, lead, settings_open
    )
    boxes: dict[str, list[Rect]] = {name: [] for name in kinds}
    names = [name for name, tiers in kinds.items() for _ in range(tiers.count)]
    for name, box in zip(
        names, stack(main, [kinds[name].rows for name in names[:-1]]), strict=True
    ):
        abreast = name in ("grids", "steps") and kinds[name].count == 1
        boxes[name] += box.columns(len(scene.views) if abreast else 1, gap=-1)
    if boxes["bottom"] and display.lens == "charts" and not settings_open:
        inspecting = display.cursor is not None
        charts = 2 + inspecting if main.width >= 140 else 2 - (inspecting and main.width < 90)
        boxes["bottom"] = boxes["bottom"][0].columns(charts, gap=-1)
    side = side_boxes(Rect(0, main.y, main.x + 1, main.height), scene) if sided else []
    return Layout(main, side, **boxes)
