"""Running a sweep to its end, on every core where that pays."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from tdtui.lab.batch import BatchResult, run_batch
from tdtui.lab.cost import check_cost
from tdtui.lab.results import Results, Row
from tdtui.lab.sweep import Sweep

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Report = Callable[[int], None]
MAX_WORKERS = 8
WORTH_FORKING = 2_000, 1_000_000
"""Steps in one run, or in all of them."""


def usable_cores() -> int:
    """Workers are forked, since starting Python afresh costs more than most sweeps."""
    return min(len(os.sched_getaffinity(0)), MAX_WORKERS) if sys.platform == "linux" else 1


def _work(
    sweep: Sweep, share: int, shares: int, pipe: "Connection", others: "list[Connection]"
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Without these ends closed, a worker would not notice that its parent had been killed.
    for other in others:
        other.close()
    with suppress(BrokenPipeError):
        for batch in islice(sweep.batches(range(sweep.runs), shares), share, None, shares):
            pipe.send(run_batch(sweep, batch, pipe.send))
        pipe.send(None)


def _receive(arrived: "dict[Connection, list[BatchResult | None]]", report: Report) -> None:
    """A worker sends its progress, its results, and None at its end."""
    from multiprocessing.connection import wait

    # A worker that is two results ahead is left to wait, which bounds memory.
    ready = wait([pipe for pipe, queue in arrived.items() if len(queue) < 2 and None not in queue])
    for pipe, queue in arrived.items():
        if pipe in ready:
            message = pipe.recv()
            if isinstance(message, int):
                report(message)
            else:
                queue.append(message)


def _in_parallel(sweep: Sweep, shares: int, report: Report) -> Iterator[BatchResult]:
    """Results in the order of their batches, so that sums round alike every time."""
    import multiprocessing

    context = multiprocessing.get_context("fork")
    workers = []
    arrived: dict[Connection, list[BatchResult | None]] = {}
    try:
        for share in range(shares):
            ours, theirs = context.Pipe(duplex=False)
            arrived[ours] = []
            worker = context.Process(target=_work, args=(sweep, share, shares, theirs, [*arrived]))
            worker.start()
            workers.append(worker)
            theirs.close()
        while True:
            for queue in arrived.values():
                while not queue:
                    _receive(arrived, report)
                if (result := queue.pop(0)) is None:
                    return
                yield result
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def run_sweep(sweep: Sweep, report: Report = lambda _: None, cores: int = 1) -> list[Row]:
    """`report` is told how many more episodes have ended, of settings × runs × episodes."""
    longest, total = check_cost(sweep)
    results = Results(sweep)
    several = len({settings.algo for settings in sweep.settings}) > 1
    if cores > 1 and (total > WORTH_FORKING[1] or (several and longest > WORTH_FORKING[0])):
        done = _in_parallel(sweep, cores, report)
    else:
        done = (run_batch(sweep, batch, report) for batch in sweep.batches(range(sweep.runs)))
    for result in done:
        results.add(result)
    return results.rows()
