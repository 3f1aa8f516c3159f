"""The work behind the lab screen: ever sharper charts, of the latest request only."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from tdtui.base.checks import InputError
from tdtui.lab.charts import Chart
from tdtui.lab.cost import check_cost
from tdtui.lab.figures import FIGURES, Figure, Finished, own_sweep
from tdtui.lab.running import Report, run_sweep, sharpening
from tdtui.lab.sweep import Sweep
from tdtui.learning.compiled.program import can_compile
from tdtui.learning.settings import Given
from tdtui.worlds.world import World

CHART_EVERY = 0.3
"""Seconds. Most figures are done sooner, and go straight to their last chart."""
GIVE_WAY = 0.01


@dataclass(frozen=True)
class Request:
    figure: str
    """A figure's name, or anything else for a sweep of `lists`."""
    world: World
    runs: int
    given: Given
    lists: Given = field(default_factory=dict)
    episodes: int = 0

    def plan(self) -> tuple[Figure, list[Sweep]]:
        figure = FIGURES.get(self.figure) or own_sweep(
            self.world, self.lists, self.episodes, self.runs
        )
        return figure, figure.sweeps(self.world, self.runs, self.given)


@dataclass(frozen=True)
class ChartSoFar:
    chart: Chart | None = None
    runs: int = 0
    error: str = ""


def sharpen(request: Request, report: Report = lambda _: None) -> Iterator[ChartSoFar]:
    """Charts of more and more runs, the last one with all of them."""
    try:
        figure, (*earlier, sweep) = request.plan()
        check_cost(sweep)
        finished: Finished = [(each, run_sweep(each, report)) for each in earlier]
    except InputError as error:
        yield ChartSoFar(error=str(error))
        return
    due = time.monotonic() + CHART_EVERY
    # The interpreter takes seconds over a single run of a figure.
    with closing(sharpening(sweep, report, None if can_compile() else 1)) as stages:
        for results in stages:
            if results.runs == sweep.runs or (results.runs and time.monotonic() >= due):
                yield ChartSoFar(figure.chart([*finished, (sweep, results.rows())]), results.runs)
                due = time.monotonic() + CHART_EVERY


class _Superseded(Exception):
    pass


class Live:
    """`wake` is called from another thread, whenever `progress` has changed."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.progress = ChartSoFar()
        self._wake, self._asking = wake, threading.Lock()
        self._latest: object = None
        self._quiet_until = 0.0

    def give_way(self) -> None:
        """Leave the cores and the GIL to a key and its frame."""
        self._quiet_until = time.monotonic() + GIVE_WAY

    def ask(self, request: Request | None, meanwhile: Chart | None = None) -> None:
        """Drop the work under way for this request, or for none."""
        with self._asking:
            self._latest, self.progress = object(), ChartSoFar(meanwhile)
        if request is not None:
            threading.Thread(target=self._work, args=(request, self._latest), daemon=True).start()

    def _work(self, request: Request, ticket: object) -> None:
        def check(_: int = 0) -> None:
            if (quiet := self._quiet_until - time.monotonic()) > 0:
                time.sleep(quiet)
            if self._latest is not ticket:
                raise _Superseded

        def show(progress: ChartSoFar) -> None:
            with self._asking:
                if self._latest is ticket:
                    self.progress = progress
            self._wake()

        try:
            check()
            for progress in sharpen(request, check):
                show(progress)
        except _Superseded:
            pass
        except Exception as error:
            show(ChartSoFar(error=f"the sweep failed: {error}"))
