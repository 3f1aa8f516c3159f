"""The lab page: which figure is open, with what changes, and the point that is chosen."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from tdtui.lab.figures import FIGURES
from tdtui.lab.live import Live, Progress, Request, sharpen
from tdtui.lab.sweep import split_list
from tdtui.learning.settings import Settings
from tdtui.render.lab_screen import LabScene, draw_lab
from tdtui.worlds.catalog import load_world
from tdtui.worlds.world import World

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from tdtui.lab.charts import Chart, Curve
    from tdtui.render.canvas import Canvas

OWN = "your sweep"


class Lab:
    def __init__(self, wake: Callable[[], None] | None) -> None:
        """`wake` is called from a thread when a chart has sharpened. Without it, work is done on the spot."""
        self.name = "n-step"
        self.seed = 0
        self.requests: dict[str, Request] = {}
        self.at = 0, 0
        """The chosen curve, and point on it."""
        self._live = None if wake is None else Live(wake)
        self._progress = Progress()

    @property
    def request(self) -> Request:
        if self.name not in self.requests:
            figure = FIGURES[self.name]
            self.requests[self.name] = Request(
                self.name, load_world(figure.world), figure.runs, {"seed": self.seed}
            )
        return self.requests[self.name]

    @property
    def progress(self) -> Progress:
        return self._live.progress if self._live else self._progress

    @property
    def chosen(self) -> tuple[Curve, int] | None:
        if (chart := self.progress.chart) is None:
            return None
        curve = chart.curves[self.at[0] % len(chart.curves)]
        return curve, min(self.at[1], len(curve.x) - 1)

    @property
    def gamma(self) -> float:
        """Of a sweep over several, the first."""
        request = self.request
        given = {**request.world.defaults, **request.lists, **request.given}
        return Settings().changed({"gamma": split_list(given.get("gamma", 1))[0]}).gamma

    def set_gamma(self, gamma: float) -> None:
        """The chart stays until the next is ready, so that it moves and does not blink."""
        request = self.request
        self.requests[self.name] = replace(request, given={**request.given, "gamma": gamma})
        self._compute(meanwhile=self.progress.chart)

    def _compute(self, meanwhile: Chart | None = None) -> None:
        if self._live is None:
            *_, self._progress = sharpen(self.request)
        else:
            self._live.ask(self.request, meanwhile)

    def show(self, name: str) -> None:
        done = self.progress.runs == self.request.runs and name == self.name
        self.at, self.name = self.at if name == self.name else (0, 0), name
        if not done:
            self._compute()

    def offer_sweep(self, world: World, settings: Settings) -> None:
        """Start the user's own sweep from the run on the screen, the first time."""
        if OWN not in self.requests:
            self.seed = settings.seed
            lists = settings.given() | {"alpha": "0.05,0.1,0.2,0.4,0.6,0.8,1"}
            self.requests[OWN] = Request(OWN, world, 20, {}, lists, 50)

    @property
    def own(self) -> Request:
        return self.requests[OWN]

    def turn(self, by: int) -> None:
        names = [*FIGURES, OWN]
        self.show(names[(names.index(self.name) + by) % len(names)])

    def use(self, request: Request) -> None:
        """Refuses at once what cannot work, so that the chart on show is kept."""
        request.plan()
        self.name = request.figure
        self.requests[self.name] = request
        self._compute()

    def reset(self) -> None:
        if self.name != OWN:
            del self.requests[self.name]
        self._compute()

    def give_way(self) -> None:
        if self._live is not None:
            self._live.give_way()

    def leave(self) -> None:
        if self._live is not None and self.progress.runs < self.request.runs:
            self._live.ask(None)

    def draw(self, canvas: Canvas, flags: Sequence[str]) -> None:
        progress, request = self.progress, self.request
        scene = LabScene(
            [*FIGURES, OWN],
            self.name,
            progress.chart,
            progress.runs,
            request.runs,
            progress.error,
            self.chosen,
        )
        draw_lab(canvas, scene, flags)

    def close(self) -> None:
        if self._live is not None:
            self._live.ask(None)
