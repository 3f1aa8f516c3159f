"""What a scene holds of the viewer's questions: why, is it luck, and what if."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtui.learning.settings import Settings
from tdtui.render.charts.lineup import RETURN, Lineup, line_up
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.history import History
from tdtui.timeline.questions.luck import Luck, Plan
from tdtui.timeline.run import RunView
from tdtui.timeline.script import Script
from tdtui.timeline.timeline import Job
from tdtui.timeline.what_if import WhatIf

_LUCK_POINTS = 50


@dataclass(eq=False)
class ShownHistory:
    """A state's history, and what is chosen in it."""

    history: History
    chain: Chain | None = None
    link: int = 0
    _row: tuple[int, int] = (0, -1)

    @property
    def scanned(self) -> int:
        return self.history.scanned

    def scan(self, stop: int) -> Job:
        return self.history.scan(stop)

    @property
    def shown_chain(self) -> Chain | None:
        """A chain takes the list's place only once its first link has been found."""
        return self.chain if self.chain is not None and self.chain.links else None

    def choose(self, row: int, step: int) -> None:
        """For as long as the run stands at `step`."""
        self._row = row, step

    def chosen(self, step: int) -> int:
        """Unless another was chosen, the latest update; −1 before the first."""
        row, chosen_at = self._row
        return row if chosen_at == step else self.history.count_at(step) - 1


class Lucky(NamedTuple):
    """A run's curves, and those of other seeds over the same episodes."""

    lineup: Lineup
    luck: Luck

    @classmethod
    def of(cls, script: Script, views: list[RunView]) -> Lucky:
        lineup = line_up(views, _LUCK_POINTS)
        points = np.arange(0, lineup.episodes + 1, lineup.size)
        window = np.array([lineup.window[0] - 1, lineup.window[-1]])
        plan = Plan(points, window, lineup.measure.column, lineup.measure == RETURN)
        return cls(lineup, Luck(script, views[0].step, plan))

    @property
    def scanned(self) -> int:
        return self.luck.scanned

    def scan(self, stop: int) -> Job:
        return self.luck.scan(stop)


class Supposed(NamedTuple):
    """A what-if, with what its line on the screen needs."""

    what_if: WhatIf
    copy: Settings
    """The settings of the changed learner."""
    was: list[str]
    """The values that the original had, in turn."""
