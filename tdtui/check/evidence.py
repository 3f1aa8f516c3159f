"""Steps of a run, made ready to be held against any rule, right or wrong.

All that a step changed is summed into one number, with an arbitrary weight for each entry. A rule
that moves another entry, or another amount, gives another sum.
"""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from tdtui.base.arrays import Bools, Floats, Ints
from tdtui.check.backups import Backup, Calculation, EpisodeSoFar, Rate, Steps
from tdtui.check.table_runs import TableRun
from tdtui.check.traces import Cut, Tracing, weighted_traces
from tdtui.learning.algorithm import Algorithm

_PRECISION = {"float32": 1e-6, "float16": 4e-3}
_USUAL_PRECISION = 1e-12


def weight_of(entries: Ints) -> Floats:
    """Between 1 and 2, and as good as random, but the same whenever an entry comes up."""
    return 1 + np.sqrt(entries + 2.5) * 1e3 % 1


def _rounding(values: Floats, fewest: int) -> float:
    """Half a unit of the last decimal, if the values were printed or kept to a few."""
    values = values[np.isfinite(values)][-2000:]
    for decimals in range(9):
        if np.allclose(values, values.round(decimals), rtol=1e-14, atol=0):
            # With fewer decimals than `fewest`, they may well be exact.
            return 0 if decimals < fewest else 0.5 * 10.0**-decimals
    return 0


def _printed_to(values: Floats) -> float:
    """The precision of numbers that were printed to a few significant figures."""
    some = values[-2000:].tolist()
    figures = (n for n in range(4, 8) if all(float(f"{value:.{n}g}") == value for value in some))
    return 10.0 ** (1 - next(figures, 16))


def _count_so_far(keys: Ints, counted: Bools) -> Ints:
    """For each step, how many counted steps have had its key, up to and with itself."""
    order = keys.argsort(kind="stable")
    total = counted[order].cumsum()
    starts = keys[order].searchsorted(keys[order])
    counts = np.empty(len(keys), np.intp)
    counts[order] = total - (total - counted[order])[starts]
    return counts


class Observations:
    """What holds for all the steps of a run."""

    def __init__(self, run: TableRun) -> None:
        self.run, changes = run, run.changes
        self.moved = run.by_step(run.moves * weight_of(changes.entry))
        """Each step's changes, as one weighted sum."""
        self.sizes = run.by_step(np.abs(changes.value) + np.abs(run.moves))
        if run.changed.max() > 1:
            # A change along a trace may be lost in the rounding of a far larger value.
            self.sizes = np.fmax.accumulate(self.sizes)
        self.precision = _PRECISION.get(run.dtype, _USUAL_PRECISION)
        if run.lines_of_log is not None:
            self.precision = max(_printed_to(changes.value), _PRECISION["float32"])
        self.rounding = _rounding(changes.value, 2 if run.lines_of_log is None else 1)
        self.traces, self._exploring = cache(self._traces), cache(self._explores)
        taken = run.taken
        stops_short = (run.following < 0) & ~taken.terminated
        stops_short[-1] = True
        self.excused: Bools = run.idle | (stops_short & (run.changed == 0))
        """Steps that need no update: those of an evaluation, and the last before a stop."""

    @cached_property
    def clocks(self) -> dict[str, Ints]:
        """What α may decay with."""
        run, every = self.run, np.ones(len(self.run), bool)
        clocks = {"time": np.arange(len(run))}
        for name, counted in (("visits", every), ("updates", ~run.idle)):
            clocks[name] = _count_so_far(run.own_entry, counted)
            clocks[f"{name} of the state"] = _count_so_far(run.taken.state, counted)
        return clocks

    def _explores(self, cut: Cut) -> Bools:
        run, steps = self.run, np.arange(len(self.run))
        rows = run.rows_before(steps + 1 if cut.after_update else steps, run.taken.next_state)
        if cut.by_argmax:
            return np.asarray(rows.argmax(axis=1) != run.next_action)
        return np.asarray(rows[steps, run.next_action] < rows.max(axis=1))

    def cleared(self, tracing: Tracing) -> Bools:
        ends = self.run.following < 0
        cut = np.zeros_like(ends) if tracing.cut is None else self._exploring(tracing.cut) & ~ends
        return cut | ends if tracing.cleared else cut

    def _traces(self, tracing: Tracing) -> Floats:
        entries, taken = self.run.own_entry, self.run.taken
        if tracing.of_next_state:
            entries = taken.next_state * self.run.width + taken.action
        return weighted_traces(entries, weight_of(entries), self.cleared(tracing), tracing)

    @cached_property
    def so_far(self) -> tuple[Ints, Floats, Floats]:
        """For each step: its episode's first state, the reward before it, and the total earned.

        The last two have a row for a variable that is reset with each episode, and one for a
        variable that is not.
        """
        taken = self.run.taken
        begins = np.diff(taken.episode, prepend=-1) != 0
        first = np.flatnonzero(begins)[begins.cumsum() - 1]
        before, total = np.append(0, taken.reward[:-1]), taken.reward.cumsum()
        earlier = np.stack([np.where(begins, 0, before), before])
        return taken.state[first], earlier, np.stack([total - (total - taken.reward)[first], total])


class Evidence:
    """Some of a run's steps, chosen by `rows`, on which to try a rule."""

    def __init__(self, observed: Observations, rows: Ints) -> None:
        self.observed, self.rows = observed, rows
        self.run = run = observed.run
        self.taken = taken = run.taken.rows(rows)
        here, there = (run.rows_before(rows, s) for s in (taken.state, taken.next_state))
        self.steps = Steps(
            state=taken.state,
            action=taken.action,
            reward=taken.reward,
            next_state=taken.next_state,
            next_action=run.next_action[rows],
            terminated=taken.terminated,
            truncated=taken.truncated,
            here=here,
            there=there,
            traces=lambda tracing: observed.traces(tracing)[rows],
        )
        self.current, self.moved = self.steps.of(here, taken.action), observed.moved[rows]
        onward = np.where(there == -np.inf, 0, np.abs(there)).max(axis=1)
        size = observed.sizes[rows] + np.abs(self.current) + np.abs(taken.reward) + onward
        entries = np.maximum(run.changed[rows], 1)
        self.slack: Floats = (
            2 * (observed.precision * size + 3 * observed.rounding) * entries + 1e-300
        )
        """How far rounding alone could put `moved` from what a rule predicts."""
        unknown = ~np.isfinite(size + self.moved)
        self.excused: Bools = observed.excused[rows] | unknown
        self.idle: Bools = run.idle[rows]
        self.is_last: Bools = run.following[rows] < 0
        self.moves: Bools = (np.abs(self.moved) > 5 * self.slack) & ~self.excused
        """The steps whose change is clear of rounding."""
        self.bootstraps: Bools = self.moves & ~taken.terminated & (onward > self.slack)
        """Those of them that also have a next value other than 0."""
        first, earlier, earned = observed.so_far
        self._so_far = EpisodeSoFar(
            first[rows],
            run.rows_before(rows, first[rows]),
            earlier[:, None, rows],
            earned[:, None, rows],
            cache(self._highest),
        )

    def _highest(self) -> tuple[Floats, Floats]:
        run = self.run
        table, changes = run.initial.copy(), run.changes
        made_before = changes.step.searchsorted(self.rows)
        of_column, of_table = np.empty((2, len(self.rows)))
        done = 0
        for at, (until, action) in enumerate(zip(made_before, self.taken.action, strict=True)):
            table.put(changes.entry[done:until], changes.value[done:until])
            of_column[at], of_table[at] = table[:, action].max(), table.max()
            done = until
        return of_column, of_table

    def backup(
        self, algorithm: Algorithm, alpha: Rate, gamma: float, epsilon: Rate, tracing: Tracing
    ) -> Backup:
        steps = self.steps
        onward = steps.unless_terminal(steps.estimate(algorithm, epsilon))
        return Backup(
            steps=steps,
            algorithm=algorithm,
            alpha=alpha,
            gamma=gamma,
            epsilon=epsilon,
            tracing=tracing,
            reward=steps.reward,
            onward=onward,
            current=self.current,
            state=steps.state,
            action=steps.action,
            old=self.current,
            so_far=self._so_far,
        )

    def predicted(self, variant: Callable[[Backup], Calculation], backup: Backup) -> Floats:
        """What `moved` would be, with a row for each choice that the variant leaves open."""
        result = variant(backup)
        moved = result.new - result.backup.old
        if not backup.algorithm.traced:
            moved = moved * weight_of(result.backup.state * self.run.width + result.backup.action)
        return moved.reshape(-1, len(self.rows))

    def errors(self, predicted: Floats) -> Floats:
        """Of the nearest choice, as a share of what rounding could explain."""
        errors: Floats = np.fmin.reduce(np.abs(predicted - self.moved), axis=0) / self.slack
        return errors

    def matches(self, predicted: Floats) -> Bools:
        return self.errors(predicted) <= 1
