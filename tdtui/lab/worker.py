"""The process behind the lab screen. Python work in a thread would delay the keys.

It reads requests from its input, writes ever sharper charts to its output, and ends with its input.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue

from tdtui.base.checks import InputError
from tdtui.lab.batch import run_batch
from tdtui.lab.charts import Chart
from tdtui.lab.cost import check_cost
from tdtui.lab.figures import FIGURES, Figure, own_sweep
from tdtui.lab.results import Results
from tdtui.lab.sweep import Sweep
from tdtui.learning.settings import Given
from tdtui.worlds.world import World

FIRST_WAVE, LARGEST_WAVE = 4, 200
PREVIEW_EPISODES = 20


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
        figure = FIGURES.get(self.figure) or own_sweep("", self.lists, self.episodes, self.runs)
        return figure, figure.sweeps(self.world, self.runs, self.given)


@dataclass(frozen=True)
class Progress:
    chart: Chart | None = None
    runs: int = 0
    error: str = ""


def sharpen(request: Request, report: Callable[[int], None] = lambda _: None) -> Iterator[Progress]:
    """Charts of more and more runs, the last one with all of them."""
    try:
        figure, sweeps = request.plan()
        for sweep in sweeps:
            check_cost(sweep)
    except InputError as error:
        yield Progress(error=str(error))
        return

    def wave(results: list[Results], runs: range) -> Chart:
        for result in results:
            for batch in result.sweep.batches(runs):
                result.add(run_batch(result.sweep, batch, report))
        return figure.chart([(result.sweep, result.rows()) for result in results])

    done, size = 0, min(FIRST_WAVE, request.runs)
    if len(sweeps) == 1 and sweeps[0].episodes > 3 * PREVIEW_EPISODES:
        # Few runs take nearly as long as many, so the first picture comes from few episodes.
        opening = replace(sweeps[0], episodes=PREVIEW_EPISODES, keeps_paths=False)
        yield Progress(wave([Results(opening)], range(size)))
    results = [Results(sweep) for sweep in sweeps]
    while done < request.runs:
        runs = range(done, done := min(done + size, request.runs))
        yield Progress(wave(results, runs), done)
        size = min(size * 5, LARGEST_WAVE)


class _Superseded(Exception):
    pass


def serve() -> None:
    requests: SimpleQueue[tuple[int, Request | None]] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    def stop_if_superseded(_: int) -> None:
        if not requests.empty():
            raise _Superseded

    threading.Thread(target=listen, daemon=True).start()
    while True:
        ticket, request = requests.get()
        with suppress(_Superseded):
            for progress in sharpen(request, stop_if_superseded) if request else ():
                sys.stdout.buffer.write(pickle.dumps((ticket, progress)))
                sys.stdout.buffer.flush()


class Worker:
    """The screen's end of the process. `wake` is called from another thread."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.progress = Progress()
        self._ticket, self._wake = 0, wake
        self._outbox: SimpleQueue[tuple[int, Request | None]] = SimpleQueue()
        package = str(Path(__file__).parents[2])
        start = f"import sys; sys.path.append({package!r}); from {__name__} import serve; serve()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        for pump in (self._send, self._receive):
            threading.Thread(target=pump, daemon=True).start()

    def ask(self, request: Request | None) -> None:
        """Drop the work under way for this request, or for none."""
        self._ticket += 1
        self.progress = Progress()
        self._outbox.put((self._ticket, request))

    def _send(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while self._process.poll() is None:
                pipe.write(pickle.dumps(self._outbox.get()))
                pipe.flush()

    def _receive(self) -> None:
        assert self._process.stdout is not None
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                ticket, progress = pickle.load(pipe)
                if ticket == self._ticket:
                    self.progress = progress
                    self._wake()
        self.progress = Progress(error="the lab's worker stopped; leave the lab and open it again")
        self._wake()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self.ask(None)
