"""The lower panel of a planner: its model of one state, beside its queue or what has gone stale."""

import numpy as np

from tdtui.base.arrays import Ints
from tdtui.base.names import count
from tdtui.learning.beliefs import Beliefs, caveat
from tdtui.learning.settings import Settings
from tdtui.render.drawing.canvas import Canvas, Heading, Line, Rect
from tdtui.render.drawing.names import action_label, state_name
from tdtui.render.drawing.numbers import exact, paid, value
from tdtui.render.drawing.palette import Palette
from tdtui.render.drawing.tables import table_lines
from tdtui.render.lower_panels import Parts
from tdtui.render.scene import Scene
from tdtui.worlds.world import World


def _unsuited(settings: Settings) -> str:
    return (
        "" if settings.algorithm.plans else "This panel is for a learner that plans with a model."
    )


def _what_is_true(world: World, state: int, action: int) -> str:
    outcomes = np.flatnonzero(world.possible[state, action])
    if not world.active[state]:
        return f"now a {world.layout.kinds[state]}"
    if len(outcomes) > 1:
        return "no longer possible"
    place = state, action, outcomes[0]
    return (
        f"now {state_name(world, world.onward[place])} {paid(float(world.outcomes.reward[place]))}"
    )


def _outcome(palette: Palette, beliefs: Beliefs, state: int, action: int) -> list[Line]:
    """The cells for an action, its S′ and R, and if they are stale, what is true."""
    world, label = beliefs.world, [(action_label(beliefs.world, action), palette.state)]
    if not beliefs.known[state, action]:
        return [label, [("untried", palette.dim)], [], []]
    return [
        label,
        [(state_name(world, beliefs.onward[state, action]), palette.next_state)],
        [(paid(float(beliefs.reward[state, action])), palette.reward)],
        [(_what_is_true(world, state, action), palette.bad)]
        if beliefs.stale[state, action]
        else [],
    ]


def _draw_rows(canvas: Canvas, area: Rect, heads: list[str], rows: list[list[Line]]) -> None:
    """The headings give way to a last row."""
    numbers = [place for place, head in enumerate(heads) if head in ("R", "|δ|")]
    lines = table_lines(canvas, heads, rows, right=numbers)
    canvas.lines(area, lines[1:] if len(lines) > area.height else lines)


def _draw_state(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    """The cursor's, or else the one that was just left."""
    palette, view, world, beliefs = canvas.palette, scene.view, scene.world, scene.view.beliefs
    assert beliefs is not None
    taken = view.record.transition if view.record else None
    state = scene.display.cursor
    if state is None:
        state = view.agent if taken is None else taken.state
    actions = np.flatnonzero(world.allowed[state])
    # Of more than fit, the stale come first, and then the known.
    ranked = np.lexsort((~beliefs.known[state, actions], ~beliefs.stale[state, actions]))
    shown = np.sort(actions[ranked[: area.height]]).tolist()
    rows = [_outcome(palette, beliefs, state, action) for action in shown]
    _draw_rows(canvas, area.inset(1), ["A", "S′", "R", ""], rows)
    title = [("Model of ", palette.text.strong), (state_name(world, state), palette.accent)]
    title += scene.whose(palette)
    if len(shown) < len(actions):
        title.append((f" {len(shown)} of {len(actions)}", palette.dim))
    return Heading(title, [(f"{count(int(beliefs.known.sum()), 'pair')} seen", palette.dim)])


def _listed(palette: Palette, beliefs: Beliefs, pairs: Ints) -> list[list[Line]]:
    return [
        [[(state_name(beliefs.world, s), palette.state)], *_outcome(palette, beliefs, s, a)]
        for s, a in pairs.tolist()
    ]


def _draw_queue(canvas: Canvas, area: Rect, scene: Scene, beliefs: Beliefs) -> Heading:
    palette, queue = canvas.palette, beliefs.queue
    top = queue[: max(area.height - 1, 1)]
    rows = [
        [[(value(float(beliefs.priority[s, a])), palette.delta)], *cells]
        for (s, a), cells in zip(top.tolist(), _listed(palette, beliefs, top), strict=True)
    ]
    if rows:
        _draw_rows(canvas, area, ["|δ|", "S", "A", "S′", "R", ""], rows)
    else:
        canvas.placeholder(area, f"No |δ| is above θ {exact(scene.settings.theta)}")
    return Heading([("Queue", palette.text.strong)], [(count(len(queue), "pair"), palette.dim)])


def _draw_stale(canvas: Canvas, area: Rect, scene: Scene, beliefs: Beliefs) -> Heading:
    palette, stale = canvas.palette, np.argwhere(beliefs.stale)
    if len(stale):
        rows = _listed(palette, beliefs, stale[: max(area.height - 1, 1)])
        _draw_rows(canvas, area, ["S", "A", "S′", "R", ""], rows)
        return Heading([("Stale", palette.bad.strong)], [(count(len(stale), "pair"), palette.dim)])
    text = caveat(scene.world, scene.settings) or "All that the model holds is true of the world."
    canvas.paragraph(area, text, palette.dim)
    return Heading([("Against the world", palette.text.strong)])


def _draw_list(canvas: Canvas, area: Rect, scene: Scene, _: object) -> Heading:
    assert scene.view.beliefs is not None
    draw = _draw_queue if scene.settings.algorithm.queues else _draw_stale
    return draw(canvas, area.inset(1), scene, scene.view.beliefs)


PARTS = Parts((_draw_state, _draw_list), unsuited=_unsuited)
