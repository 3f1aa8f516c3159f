"""The lab page: which figure is open, with what changes, and the point that is chosen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tdtui.base.checks import one_of, typed, whole
from tdtui.lab.charts import Chart, ChartCurve
from tdtui.lab.figures import FIGURES, OWN
from tdtui.lab.live import ChartSoFar, Live, Request, sharpen
from tdtui.lab.sweep import split_list
from tdtui.learning.initial import Initial
from tdtui.learning.settings import Settings
from tdtui.render.charts.lab import LabScene
from tdtui.timeline.branches import Tree
from tdtui.worlds.catalog import load_world
from tdtui.worlds.world import World


class Lab:
    def __init__(self, wake: Callable[[], None] | None) -> None:
        """`wake` is called from a thread when a chart has sharpened. Without it, work is done on the spot."""
        self.name = "n-step"
        self.seed = 0
        self.requests: dict[str, Request] = {}
        self.at = 0, 0
        """The chosen curve, and point on it."""
        self._live = None if wake is None else Live(wake)
        self._progress = ChartSoFar()

    @property
    def names(self) -> list[str]:
        return [*FIGURES, OWN]

    @property
    def request(self) -> Request:
        if self.name not in self.requests:
            figure = FIGURES[self.name]
            self.requests[self.name] = Request(
                self.name, load_world(figure.world), figure.runs, {"seed": self.seed}
            )
        return self.requests[self.name]

    @property
    def progress(self) -> ChartSoFar:
        return self._live.progress if self._live else self._progress

    @property
    def chosen(self) -> tuple[ChartCurve, int] | None:
        if (chart := self.progress.chart) is None:
            return None
        curve = chart.curves[self.at[0] % len(chart.curves)]
        return curve, min(self.at[1], len(curve.x) - 1)

    @property
    def place(self) -> tuple[int, int]:
        """`at`, within the chart."""
        chart, chosen = self.progress.chart, self.chosen
        if chart is None or chosen is None:
            return max(self.at[0], 0), self.at[1]
        return self.at[0] % len(chart.curves), chosen[1]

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
            lists = settings.given()
            if settings.applies("alpha"):
                lists["alpha"] = "0.05,0.1,0.2,0.4,0.6,0.8,1"
            if isinstance(settings.init, Initial):
                del lists["init"]  # A sweep is typed, and a table cannot be.
            self.requests[OWN] = Request(OWN, world, 20, {}, lists, 50)

    @property
    def own(self) -> Request:
        return self.requests[OWN]

    def turn(self, by: int) -> None:
        names = self.names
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

    def scene(self) -> LabScene:
        progress = self.progress
        return LabScene(
            progress.chart, progress.runs, self.request.runs, progress.error, self.chosen
        )

    def state(self, world_number: Callable[[World], int]) -> dict[str, Any]:
        """For the journal."""
        requests = {
            name: vars(request) | {"world": world_number(request.world)}
            for name, request in self.requests.items()
        }
        return {"figure": self.name, "seed": self.seed, "point": [*self.at], "requests": requests}

    def restore(self, tree: Tree) -> None:
        screen = tree.screen
        for name, entry in screen["requests"].items():
            request = Request(
                one_of(name, "figure", self.names),
                tree.worlds[entry["world"]],
                whole(entry["runs"], "runs", 1, 10**9),
                typed(entry["given"], "given", dict),
                typed(entry["lists"], "lists", dict),
                whole(entry["episodes"], "episodes", 0, 10**9),
            )
            Settings().changed(request.given)
            self.requests[name] = request
        curve, point = screen["point"]
        self.seed = whole(screen["seed"], "seed", 0, 2**53 - 1)
        self.at = whole(curve, "curve", -(10**9), 10**9), whole(point, "point", 0, 10**9)
        self.name = one_of(screen["figure"], "figure", self.requests)

    def close(self) -> None:
        if self._live is not None:
            self._live.ask(None)
