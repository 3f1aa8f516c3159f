"""Sharing the stepper's rows among its panels. A stylesheet cannot, since cells come in whole rows."""

from typing import NamedTuple

from tdtui.render.lower_panels import LOWER_PANELS
from tdtui.render.scene import Scene, shown_settings
from tdtui.render.world.board import NUMBER_WIDTH, cell_size
from tdtui.render.world.chain import chain_rows
from tdtui.render.world.grid import grid_height
from tdtui.render.world.views import GRID_VIEWS
from tdtui.timeline.what_if import MOVE
from tdtui.worlds.world import World
lazy from tdtui.render.world.graph import graph_height, graph_loss

MIN_SIZE = 60, 20
_SIDEBAR_FROM = 112, 28
_STEPS_ABREAST_FROM = 140
_LEAST_CHARTS, _CURVES = 4, 6
_LEAST_GRID, _MOST_UNSCROLLED = 5, 11
_LEAST_TABLE = 7
_ROOMY = 25
"""Free rows. With fewer, the step is kept short."""


def sidebar_width(width: int, height: int) -> int:
    if width < _SIDEBAR_FROM[0] or height < _SIDEBAR_FROM[1]:
        return 0
    return 32 if width < 160 else 38


class Rows(NamedTuple):
    """For each learner's world, each learner's step, and the lower panel; 0 hides a panel.

    A step's rows include its title. The two rows of tabs are apart from these.
    """

    world: int
    step: int
    lower: int
    worlds_abreast: bool
    steps_abreast: bool


def _has_tail(scene: Scene) -> bool:
    return any(each.algorithm.traced or each.algorithm.waits for each in scene.setup.learners)


def _has_long_steps(scene: Scene) -> bool:
    return _has_tail(scene) or any(each.algorithm.plans for each in scene.setup.learners)


def _backup_rows(scene: Scene, most_actions: int) -> int:
    """An expected backup has its title, its result, a row for each action, and a sweep's verdict."""
    if not any(each.algorithm.sweeps for each in scene.setup.learners):
        return 0
    rows = 3 + min(int(scene.world.allowed[scene.world.active].sum(axis=1).max()), most_actions)
    return rows - 1 if scene.compared else rows


def _table_rows(world: World) -> int:
    """With its caption and its headings. In fewer it has several columns, or scrolls."""
    return 2 + world.end


def _world_rows(scene: Scene, width: int, most: int) -> int:
    """For the whole world and its caption, as large as fits in `most`; more, if that is too few."""
    world, lead = scene.world, GRID_VIEWS[scene.display.grid].lead
    if world.layout.shape == "chain":
        return max(1 + chain_rows(_has_tail(scene) or scene.why is not None), most)
    if world.layout.is_mapless:
        graph = graph_height(world, width - 1, most - 1, lead)
        return 1 + graph if graph else min(_table_rows(world), max(most, _LEAST_TABLE))
    cursor = scene.display.cursor is not None or scene.why is not None
    return 1 + grid_height(world, width - 1, most - 1, lead, cursor)


def _abreast(scene: Scene, width: int, rows: int) -> bool:
    """Whether two worlds show more side by side than one above the other."""
    world = scene.world
    if world.layout.shape == "chain":
        return width // 2 >= 7 * world.end + 4 and (rows < 20 or width > 140)
    if world.layout.is_mapless:
        lead = GRID_VIEWS[scene.display.grid].lead
        beside = graph_loss(world, width // 2 - 1, rows - 1, lead)
        return beside <= graph_loss(world, width - 1, rows // 2 - 1, lead)

    def merit(across: int, down: int) -> tuple[float, bool, int, int]:
        size = cell_size(world, across - 1, down - 1, wedged=False)
        fits_across = size.width * world.layout.columns < across
        in_sight = min(down / _world_rows(scene, across, 0), 1) if fits_across else 0
        enough = min(size.width, 8) * min(size.height, 3)
        return in_sight, size.width > NUMBER_WIDTH, enough, size.width * size.height

    return merit(width // 2, rows) > merit(width, rows // 2)


def _wanted_below(scene: Scene, free: int, settings_open: bool) -> tuple[int, int]:
    """The rows that the lower panel insists on, and those that it would like."""
    if settings_open:
        rows = len(shown_settings(scene.world, scene.settings))
        return rows, rows
    panel = LOWER_PANELS[scene.display.panel]
    if panel.objection(scene.setup, scene.display.learner):
        return 5, 5
    if panel.rows:
        return panel.rows, max(panel.rows, int(free * panel.share))
    # While a what-if slides, the curves say more than any step but the one that it changes.
    supposed = scene.supposed.what_if if scene.supposed else None
    at_the_move = supposed and supposed.key == MOVE and scene.view.step <= supposed.since + 1
    needed = _CURVES if scene.display.focus == "what-if" and not at_the_move else 0
    return needed, max(needed, _LEAST_CHARTS, (free - 8) // 3)


def share_rows(scene: Scene, width: int, free: int, sidebar: bool) -> Rows:
    """`free` is what the tabs, the timeline and a tour's banner leave."""
    display, learners = scene.display, len(scene.views)
    is_chain = scene.world.layout.shape == "chain"
    needed, wished = _wanted_below(scene, free, display.focus == "settings" and not sidebar)
    if display.cursor is not None and not sidebar and GRID_VIEWS[display.grid].lead != "q":
        needed = max(needed, 5)
    steps_abreast = learners > 1 and width >= _STEPS_ABREAST_FROM
    steps = 1 if steps_abreast else learners
    cramped = free < _ROOMY
    if steps == 1:
        step, least_step = 5 if cramped else 6, 3
    else:
        step, least_step = 3 if cramped else 5, 2
    step = max(step, min(_backup_rows(scene, 4 if cramped else 8), (free - 8) // steps))
    room = free if display.zoom else free - max(steps * step, needed)
    if 2 * _world_rows(scene, width, 0) > room and not needed:
        room = max(room, free - steps * least_step)
    if needed:
        room = max(room, _world_rows(scene, width // 2, 0))
    abreast = learners > 1 and _abreast(scene, width, room)
    worlds, across = (1, width // 2) if abreast else (learners, width)
    rows = Rows(0, 0, 0, abreast, steps_abreast)
    if display.zoom:
        # One of the two rows of tabs is hidden, or both are.
        if display.zoom == "world":
            return rows._replace(world=(free + 1) // worlds)
        if display.zoom == "step":
            return rows._replace(step=(free + 2) // steps)
        return rows._replace(lower=free + 1)

    def fitted(most: int) -> int:
        return _world_rows(scene, across, most // worlds)

    # First what each must have. The step gives way to a panel that the viewer has asked for.
    whole = fitted(0)
    # A graph cannot scroll, so it may have more, where that leaves the step its least.
    tallest = _MOST_UNSCROLLED
    if scene.world.layout.shape == "graph":
        tallest = max(tallest, (free - steps * least_step - needed) // worlds)
    world = whole if whole <= tallest or scene.display.grid == "q" else _MOST_UNSCROLLED
    least = min(world, 3 if is_chain else _LEAST_GRID)
    # With the numbers that stand under them, wedges in a few rows would be one row of cells.
    unscrolled = world if world <= tallest or (needed and display.grid == "q") else least
    while step > least_step and steps * step + worlds * unscrolled + needed > free:
        step -= 1
    if steps * step + worlds * (unscrolled if needed else least) + needed > free:
        step = 0
    spare = free - steps * step
    world = max(min(world, (spare - needed) // worlds), min(least, spare // worlds))
    # Then the world grows, as far as it leaves the lower panel what that would like.
    if GRID_VIEWS[display.grid].lead == "q" and not needed and cramped:
        wished = 0
        if step > 4 and fitted(spare + steps) > fitted(spare):
            step, spare = step - 1, spare + steps
    elif not is_chain and not needed and fitted(spare - wished) == whole:
        wished = _LEAST_CHARTS
    world = max(world, min(fitted(spare - wished), (spare - wished) // worlds))
    if scene.world.layout.is_mapless and world < whole:
        world = min(world, _table_rows(scene.world))  # There is no room for its graph.
    lower = spare - worlds * world
    if step and _has_long_steps(scene):
        # These make several updates in a step.
        spared = max(lower - wished, 0) + (2 if lower >= 10 else 0)
        extra = min(spared, 4, max(lower - needed, 0)) // steps
        step, lower = step + extra, lower - extra * steps
    if lower < min(_LEAST_CHARTS, needed or _LEAST_CHARTS) - 1:
        world, lower = world + lower // worlds, 0
    return rows._replace(world=world, step=step, lower=lower)
