"""The lab page: which figure is open, with what changes, and the point that is chosen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tdtui.lab.figures import FIGURES
from tdtui.lab.worker import Progress, Request, Worker, sharpen
from tdtui.learning.settings import Settings
from tdtui.render.lab_screen import LabScene, draw_lab
from tdtui.worlds.catalog import load_world
from tdtui.worlds.world import World

if TYPE_CHECKING:
    from collections.abc import Callable

    from tdtui.lab.charts import Curve
    from tdtui.render.canvas import Canvas

OWN = "your sweep"


class Lab:
    def __init__(self, wake: Callable[[], None] | None) -> None:
        self.wake = wake
        """Called from a thread when a chart has sharpened. Without it, work is done on the spot."""
        self.name = "n-step"
        self.seed = 0
        self.requests: dict[str, Request] = {}
        self.at = 0, 0
        """The chosen curve, and point on it."""
        self._worker: Worker | None = None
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
        return self._worker.progress if self._worker else self._progress

    @property
    def chosen(self) -> tuple[Curve, int] | None:
        if (chart := self.progress.chart) is None:
            return None
        curve = chart.curves[self.at[0] % len(chart.curves)]
        return curve, min(self.at[1], len(curve.x) - 1)

    def _compute(self) -> None:
        if self.wake is None:
            *_, self._progress = sharpen(self.request)
            return
        if self._worker is None or not self._worker.alive:
            self._worker = Worker(self.wake)
        self._worker.ask(self.request)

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

    def leave(self) -> None:
        if self._worker is not None and self.progress.runs < self.request.runs:
            self._worker.ask(None)

    def draw(self, canvas: Canvas, recording: bool) -> None:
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
        draw_lab(canvas, scene, recording)

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()
