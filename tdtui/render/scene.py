"""Everything that the stepper's screen is drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tdtui.base.arrays import Floats
from tdtui.exact.reference import Reference
from tdtui.learning.settings import SETTINGS, Settings
from tdtui.theory.spread import TargetSpread
from tdtui.theory.two_views import TwoViews
from tdtui.timeline.run import RunView
from tdtui.timeline.script import Setup
from tdtui.worlds.world import World

LENSES = ("charts", "convergence", "two-views", "spread", "curves")


@dataclass
class Display:
    """What the viewer has chosen to look at."""

    grid: str = "value"
    lens: str = "charts"
    cursor: int | None = None
    held: int | None = None
    """The phase plane's second state."""
    focus: str = ""
    """Empty, `grid`, `settings`, `algorithms` or `worlds`."""
    row: int = 0
    learner: int = 0
    """Which of two compared learners the settings belong to."""


class Banner(NamedTuple):
    title: str
    aside: str
    text: str
    advice: str


@dataclass(frozen=True, eq=False)
class Scene:
    setup: Setup
    views: list[RunView]
    truths: list[Reference | None]
    """None while a large world is being solved."""
    display: Display
    status: str
    horizon: int
    marks: Mapping[int, str]
    changes: Sequence[int]
    banner: Banner | None = None
    branch: tuple[int, int] = (1, 1)
    """Its number, and how many there are."""
    ode_paths: Sequence[Floats | None] = ()
    two_views: TwoViews | None = None
    spread: TargetSpread | None = None

    @property
    def world(self) -> World:
        return self.setup.world

    @property
    def compared(self) -> bool:
        return len(self.views) > 1

    @property
    def view(self) -> RunView:
        return self.views[self.display.learner]

    @property
    def truth(self) -> Reference | None:
        return self.truths[self.display.learner]

    @property
    def names(self) -> list[str]:
        """The learners' titles, with the settings that tell them apart."""
        learners = self.setup.learners
        differing = [
            key
            for key in SETTINGS
            if key != "algo" and len({s.text(key) for s in learners if s.applies(key)}) > 1
        ]
        return [
            ", ".join(
                [s.algorithm.title, *(f"{SETTINGS[k].symbol} {s.text(k)}" for k in differing)]
            )
            for s in learners
        ]


def inspected_state(world: World, display: Display) -> int:
    """The state under the cursor, or else the start."""
    cursor = display.cursor
    return cursor if cursor is not None and world.active[cursor] else int(world.start.argmax())


def shown_settings(world: World, settings: Settings) -> list[str]:
    hidden = ("algo",) if world.has_actions else ("algo", "policy")
    return [key for key in SETTINGS if settings.applies(key) and key not in hidden]
