"""Running a sweep on every core. Compiled rules let go of the GIL, so threads are enough."""

import threading
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor

from tdtui.base.background import usable_cores
from tdtui.lab.cost import check_cost
from tdtui.lab.results import Results, SweepRow
from tdtui.lab.share import ShareResult, run_share
from tdtui.lab.sweep import Sweep

Report = Callable[[int], None]


class _Stopped(Exception):
    pass


def sharpening(
    sweep: Sweep, report: Report = lambda _: None, most_runs: int | None = None
) -> Generator[Results]:
    """The results after each further share. `report` may be called from any thread, and may raise.

    Shares are the same on any number of cores, and are added in order, so sums round alike.
    """
    steps, cores = check_cost(sweep), usable_cores()
    results, stopped, reporting = Results(sweep), threading.Event(), threading.Lock()
    endless: set[int] = set()

    def report_unless_stopped(episodes: int) -> None:
        if stopped.is_set():
            raise _Stopped
        with reporting:
            report(episodes)

    started: deque[Future[ShareResult]] = deque()
    pool = ThreadPoolExecutor(cores)
    try:
        for share in sweep.shares(most_runs):
            started.append(
                pool.submit(run_share, sweep, share, steps, endless, report_unless_stopped)
            )
            # Only a few are ever ahead, which bounds the memory.
            if len(started) > 2 * cores:
                results.add(started.popleft().result())
                yield results
        while started:
            results.add(started.popleft().result())
            yield results
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)


def run_sweep(sweep: Sweep, report: Report = lambda _: None) -> list[SweepRow]:
    """`report` is told how many more episodes have ended, of settings × runs × episodes."""
    return deque(sharpening(sweep, report), maxlen=1)[0].rows()
