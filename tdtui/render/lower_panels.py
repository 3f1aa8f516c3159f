"""The panels under the step. A row in `LOWER_PANELS` gives one its tab, its key and its place in tours."""

from collections.abc import Callable, Iterable
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

from tdtui.base.background import Background
from tdtui.base.checks import one_of
from tdtui.learning.algorithm import Algorithm
from tdtui.learning.algorithms import ALGORITHMS
from tdtui.learning.settings import Settings
from tdtui.render.drawing.canvas import Canvas, Heading, Rect
from tdtui.render.scene import Scene
from tdtui.timeline.script import Setup
from tdtui.timeline.timeline import Timeline

Painter = Callable[[Canvas, Rect, Scene, Any], Heading]
"""Its last argument is what the panel's `numbers` gave."""


class Objection(NamedTuple):
    reason: str
    learner: int
    offer: str
    """The algorithm to switch to, if the learner's own is what stands in the way."""
    world: str = ""
    """The world to switch to as well, if any."""


class Parts(NamedTuple):
    painters: tuple[Painter, ...]
    """One, or two that stand side by side."""
    numbers: Callable[[Scene, Timeline, Background], Any] = lambda *_: None
    """Fetches what takes too long for a key."""
    unsuited: Callable[[Settings], str] = lambda _: ""
    """Why the panel does not hold for a learner, if it does not."""
    by_episode: tuple[Painter, ...] = ()
    """Those of its painters that have nothing new to draw until an episode ends."""


class LowerPanel(NamedTuple):
    key: str
    label: str
    """On its tab."""
    about: str
    source: str
    """Where in `render` its `Parts` are. They are imported when it is first opened."""
    rows: int = 0
    """What it needs, even at the cost of the panels above it."""
    share: float = 1 / 2
    """Of the free rows: what it would like, if it has `rows`."""
    needs: str = ""
    """The algorithm that it offers to a learner that it does not hold for."""
    for_both: bool = False
    """Whether it shows both learners of a comparison."""
    belongs_to: Callable[[Algorithm], object] | None = None
    """If only these algorithms have its tab."""

    @property
    def parts(self) -> Parts:
        return _load(self.source)

    def objection(self, setup: Setup, learner: int) -> Objection | None:
        """Why it cannot be shown, if it cannot."""
        for index in range(len(setup.learners)) if self.for_both else (learner,):
            settings = setup.learners[index]
            if reason := self.parts.unsuited(settings):
                wrong_algorithm = self.parts.unsuited(Settings(algo=settings.algo))
                if not wrong_algorithm or not self.needs:
                    return Objection(reason, index, "")
                # Under a control world's α, prediction of the random policy says nothing, or diverges.
                leaves_control = settings.algorithm.control and not ALGORITHMS[self.needs].control
                return Objection(reason, index, self.needs, "walk" if leaves_control else "")
        return None


LOWER_PANELS = {
    "charts": LowerPanel("1", "charts", "TD errors and the learning curve", "charts.run:PARTS"),
    "convergence": LowerPanel("2", "convergence", "Convergence: noise, step sizes, the ODE",
                              "theory.convergence:PARTS", rows=13, needs="td0", for_both=True),
    "two-views": LowerPanel("3", "two views", "The forward and backward views of TD(λ)",
                            "theory.two_views:PARTS", rows=11, needs="td-lambda"),
    "spread": LowerPanel("4", "bias", "Bias and variance of the targets",
                         "theory.bias_variance:PARTS", rows=11, needs="td0"),
    "curves": LowerPanel("5", "curve", "The learning curve, large", "charts.run:CURVE_ALONE", rows=8),
    "pseudocode": LowerPanel("6", "code", "The algorithm: pseudocode and backup diagram",
                             "code.panel:PARTS", rows=10, share=1 / 3),
    "model": LowerPanel("7", "model", "A planner's model and its queue", "panels.model:PARTS", rows=5, share=1 / 4,
                        needs="dyna-q", belongs_to=lambda algorithm: algorithm.plans),
    "tables": LowerPanel("8", "tables", "Both tables of Double Q", "panels.two_tables:PARTS", rows=4, share=1 / 4,
                         needs="double-q", belongs_to=lambda algorithm: algorithm.tables),
    "why": LowerPanel("y", "why", "Why: every update of a cell", "why.panel:PARTS", rows=8, share=1 / 3),
    "luck": LowerPanel("L", "luck", "Is it luck? This run among 100 seeds", "charts.luck:PARTS", rows=10,
                       for_both=True),
}  # fmt: skip


def panel_named(name: object, what: str, others: Iterable[str] = ()) -> str:
    """The word on its tab will do too."""
    by_label = {panel.label: each for each, panel in LOWER_PANELS.items()}
    return one_of(by_label.get(str(name).lower(), name), what, [*others, *LOWER_PANELS])


def own_panels(setup: Setup) -> list[str]:
    """Those that only some algorithms have, and one of these learners does."""
    algorithms = [settings.algorithm for settings in setup.learners]
    return [
        name
        for name, panel in LOWER_PANELS.items()
        if panel.belongs_to and any(map(panel.belongs_to, algorithms))
    ]


def first_panel(setup: Setup) -> str:
    """What a run opens with. The world shows only the mean of several tables."""
    return "tables" if setup.learners[0].algorithm.tables else "charts"


@cache
def _load(source: str) -> Parts:
    parts: Parts = resolve_name(f"tdtui.render.{source}")
    return parts


def draw_offer(canvas: Canvas, area: Rect, panel: LowerPanel, objection: Objection) -> Heading:
    """In place of a panel that does not hold."""
    palette = canvas.palette
    lines = canvas.wrap([(objection.reason, palette.text)], area.width - 4)
    if objection.offer:
        title = ALGORITHMS[objection.offer].title
        if objection.world:
            title += f" on {objection.world}"
        button = f" enter: switch to {title} ", palette.selected.running("enter")
        lines += [[], [button]] if area.height > len(lines) + 1 else [[button]]
    canvas.lines_in_the_middle(area, lines)
    return Heading([(panel.about, palette.text.strong)])
