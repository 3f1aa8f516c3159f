"""Everything that the stepper's screen is drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tdtui.exact.reference import Reference
from tdtui.learning.lines_run import Progress
from tdtui.learning.settings import SETTINGS, Settings
from tdtui.render.answers import Lucky, ShownHistory, Supposed
from tdtui.render.drawing.canvas import Line
from tdtui.render.drawing.palette import Palette
from tdtui.timeline.questions.search import Matches
from tdtui.timeline.run import RunView
from tdtui.timeline.script import Setup
from tdtui.worlds.world import World

ZOOMS = ("", "world", "step", "lower")


@dataclass
class Display:
    """What the viewer has chosen to look at."""

    grid: str = "value"
    panel: str = "charts"
    """The lower panel."""
    cursor: int | None = None
    held: int | None = None
    """The phase plane's second state."""
    focus: str = ""
    """Empty, `grid`, `settings`, `algorithms`, `worlds`, `why` or `what-if`."""
    row: int = 0
    """Of the settings."""
    learner: int = 0
    """Which of two compared learners the settings belong to."""
    zoom: str = ""
    """The panel that fills the screen, if one does."""
    subject: int | None = None
    """The state whose history is on show."""
    until: str = ""
    """The condition that was typed."""
    line: int | None = None
    """How far `line_step` has come, among the lines of pseudocode that it runs."""
    line_step: int = 0
    source: bool = False
    """Whether the rule's Python stands in for its pseudocode."""
    table_rows: int = field(default=0, compare=False)
    """As last drawn, for the arrow keys."""

    def as_stored(self) -> dict[str, Any]:
        """The keys belong to the journal's format, so they are spelt out, whatever the fields are called."""
        return {
            "grid": self.grid,
            "lens": self.panel,
            "cursor": self.cursor,
            "held": self.held,
            "focus": self.focus,
            "row": self.row,
            "learner": self.learner,
            "zoom": self.zoom,
            "subject": self.subject,
            "until": self.until,
            "line": self.line,
            "line_step": self.line_step,
            "source": self.source,
        }


class Banner(NamedTuple):
    title: str
    aside: str
    text: str
    advice: str
    zoom: str = ""
    """A panel that may fill the screen without hiding it."""


class Scene(NamedTuple):
    setup: Setup
    views: list[RunView]
    truths: list[Reference | None]
    """None while a large world is being solved."""
    display: Display
    status: str
    horizon: int
    marks: Mapping[int, str]
    changes: Sequence[int]
    episode_ends: Sequence[int]
    """The steps of a few of them, for the timeline."""
    banner: Banner | None = None
    branch: tuple[int, int] = (1, 1)
    """Its number, and how many there are."""
    answers: int = 0
    """How many have come from the background. A panel may have been waiting for the last."""
    matches: Matches | None = None
    supposed: Supposed | None = None
    why: ShownHistory | None = None
    lucky: Lucky | None = None
    progress: Progress | None = None
    """Through the pseudocode, of the chosen learner. Its view shows no more than that."""
    first_setup: Setup | None = None
    """At step 0."""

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
    def settings(self) -> Settings:
        return self.setup.learners[self.display.learner]

    @property
    def truth(self) -> Reference | None:
        return self.truths[self.display.learner]

    @property
    def names(self) -> list[str]:
        return names_of(self.setup, self.first_setup or self.setup)

    def short_name(self, learner: int) -> str:
        """Without the algorithm, if both learners have the same."""
        name = self.names[learner]
        if self.setup.differs_in("algo"):
            return name
        return name.partition(", ")[2] or name

    def whose(self, palette: Palette) -> Line:
        """For the title of a panel that shows only the chosen one of two learners."""
        if not self.compared:
            return []
        learner = self.display.learner
        return [(" · ", palette.dim), (self.short_name(learner), palette.curve(learner))]


def names_of(setup: Setup, first_setup: Setup) -> list[str]:
    """The learners' titles, with the settings that tell them apart now, or did at step 0."""
    if (
        setup.learners[1:] == setup.learners[:1]
        and first_setup.learners[1:] == first_setup.learners[:1]
    ):
        return [f"{setup.learners[0].algorithm.title}, {which}" for which in ("original", "copy")]
    differing = [
        key
        for key in SETTINGS
        for learners in (setup.learners, first_setup.learners)
        if key != "algo" and len({s.text(key) for s in learners if s.applies(key)}) > 1
    ]
    names = []
    for now, first in zip(setup.learners, first_setup.learners, strict=True):
        parts = [now.algorithm.title]
        for key in dict.fromkeys(differing):
            # Its values and its curve owe as much to the earlier setting.
            was = "" if first.text(key) == now.text(key) else f"{first.text(key)}→"
            parts.append(f"{SETTINGS[key].symbol} {was}{now.text(key)}")
        names.append(", ".join(parts))
    return names


def inspected_state(world: World, display: Display) -> int:
    """The state under the cursor, or else the start."""
    cursor = display.cursor
    return cursor if cursor is not None and world.active[cursor] else int(world.start.argmax())


def shown_settings(world: World, settings: Settings) -> list[str]:
    hidden = ("algo",) if world.has_actions else ("algo", "policy")
    return [key for key in SETTINGS if settings.applies(key) and key not in hidden]
