"""The sidebar's small panels: the algorithm, the world, and the key to the marks."""

from tdtui.render.drawing.canvas import Canvas, Heading, Line
from tdtui.render.drawing.palette import Palette
from tdtui.render.scene import Scene
from tdtui.render.world.landmarks import SIGNS, START
from tdtui.render.world.marks import PLANNED, STALE, SWITCHED


def draw_choice(canvas: Canvas, scene: Scene, name: str) -> None:
    """`name` is `algorithm` or `world`."""
    palette, focused = canvas.palette, scene.display.focus == f"{name}s"
    chosen = scene.world.name if name == "world" else scene.settings.algorithm.title
    canvas.put(1, 0, name, palette.selected if focused else palette.text.strong)
    canvas.put(12, 0, chosen, palette.accent if focused else palette.text, canvas.width - 3)
    canvas.put(canvas.width - 2, 0, name[0], palette.accent)


def key_lines(palette: Palette, scene: Scene) -> list[Line]:
    """Only the marks that this run can show."""
    world, algorithm, dim = scene.world, scene.settings.algorithm, palette.dim
    lines = [
        [(" ○ ", palette.origin), (" S", palette.state), ("  where it was", dim)],
        [(" ● ", palette.agent), (" S′", palette.next_state), (" where it is now", dim)],
        [(" ▲", palette.rise), ("▼", palette.fall), (" what just changed", dim)],
    ]
    if algorithm.sweeps:
        lines[0][-1] = "  the state backed up", dim
        lines[1] = [
            (" • ", palette.agent),
            (" s′", palette.next_state),
            (" those that it reads", dim),
        ]
    if algorithm.improves:
        lines.append([(f" {SWITCHED} ", palette.planned), (" has a new action", dim)])
    if algorithm.waits:
        lines[0] = [(" ○ ", palette.tail[-1]), (" where it was", dim)]
        lines.insert(
            0, [("   ", palette.origin), (" S", palette.state), ("  the state updated", dim)]
        )
    if algorithm.traced or algorithm.waits:
        inks = palette.tail[0], palette.tail[len(palette.tail) // 2], palette.tail[-1]
        tail = [(" " if palette.coloured else "•", ink) for ink in inks]
        meaning = " the trace e" if algorithm.traced else " owed an update"
        if scene.why is not None and scene.why.shown_chain:
            meaning = " the chain"  # It is drawn in the tail's place.
        lines.append([*tail, (meaning, dim)])
    if algorithm.plans:
        lines.append([(f" {PLANNED} ", palette.planned), (" a planned update", dim)])
        lines.append([(f" {STALE} ", palette.signed[0].strong), (" its model is stale", dim)])
    if world.layout.shape == "graph":
        meaning = " a move that it read" if algorithm.sweeps else " the move just taken"
        lines.append([("━━▶", palette.next_state.strong), (meaning, dim)])
        lines.append([("80%", dim), (" +2", palette.text), (" chance, reward", dim)])
    if algorithm.control:
        if world.layout.is_mapless:
            lines.append([("a 1", palette.origin), (" that action's own Q", dim)])
        else:
            lines.append([(" → ", palette.values[2]), (" the best actions", dim)])
            lines.append([("→ 1", palette.origin), (" that action's own Q", dim)])
        if world.layout.shape == "graph":
            lines.append([(" a ", palette.accent), (" a best action's edge", dim)])
        if palette.coloured:
            lines.append([("   ", palette.untried), (" best is yet untried", dim)])
    if world.layout.shape != "chain" and "start" in world.layout.kinds:
        lines.append([(f" {START} ", palette.other_tile), (" the start", dim)])
    if world.layout.is_mapless and not world.active[:-1].all():
        lines[-1] += [("  ", dim), (f" {SIGNS['terminal']} ", palette.goal), (" terminal", dim)]
    if not algorithm.sweeps and (world.outcomes.heading[int(world.start.argmax()), 0] != 0).any():
        lines.append([(" × ", palette.origin), (" where it meant to go", dim)])
    return lines


def draw_key(canvas: Canvas, scene: Scene) -> Heading:
    canvas.lines(canvas.area.inset(1), key_lines(canvas.palette, scene))
    return Heading([("Key", canvas.palette.text.strong)])
