"""A run worked out again from its log, with dicts and no shortcuts, to hold the debugger's answers to."""

import csv
import math
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

from tests.helpers import cli, cli_json, setup_of
from tests.plain import KINDS, at


def options_of(world, given):
    words = [f"--world {world}", "--seed 1"]
    words += [f"--{key}" if value is True else f"--{key} {value}" for key, value in given.items()]
    return " ".join(words)


class Replayed:
    """`steps[i]` has step i's row of the log, its δs, and the table after it.

    Each of `updates` has the entry that its target leaned on, and the update that had written that.
    """

    def __init__(self, world, steps, **given):
        setup = setup_of(world, **given)
        self.world, self.settings = setup.world, setup.learners[0]
        self.options = options_of(world, given)
        cli(f"run {self.options} --steps {steps} --log log.csv --force")
        with Path("log.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        self.solved = cli_json(f"solve {self.options}")
        self.actions = {state: list(q) for state, q in (self.solved["q_star"] or {}).items()}
        if not self.settings.algorithm.control:
            self.actions = {state: [None] for state in self.solved["v_pi"]}
        self.table = {(s, a): self.settings.init for s in self.actions for a in self.actions[s]}
        self.updates, self.steps = [], [SimpleNamespace(table=dict(self.table))]
        self._writers, self._counts = {}, Counter()
        self._held, self._held_writers = defaultdict(float), {}
        self._episode, self._traces, self._done = [], {}, 0
        for row in rows:
            self._take(row)

    def _key(self, state, action):
        return state, action if self.settings.algorithm.control else None

    def _onward(self, row):
        """The estimate after a transition, the entry that counts most in it, and that one's writer."""
        if row["terminated"] == "1":
            return 0, None, None
        state, estimate = row["next_state"], KINDS[self.settings.algo][0]
        key = self._key(state, row["next_action"])
        values = [self.table[state, action] for action in self.actions[state]]
        if estimate != "sampled":
            key = state, self.actions[state][values.index(max(values))]
        value = self.table[key]
        if estimate == "expected":
            value -= self._epsilon * (sum(value - each for each in values) / len(values))
        return value, key, self._writers.get(key)

    def _move(self, key, target, delta, trace, leaned):
        old, change = self.table[key], at(self.settings.alpha, self._counts[key]) * delta * trace
        update = SimpleNamespace(
            step=len(self.steps), state=key[0], action=key[1], target=target, delta=delta, old=old,
            trace=trace, read=leaned[1], writer=leaned[2],
        )  # fmt: skip
        if self.settings.summed:
            self._held[key] += change
            update.new, self._held_writers[key] = old + self._held[key], update
        else:
            update.new = self.table[key] = old + change
            self._writers[key] = update
        self.updates.append(update)

    def _learn(self, row, target, leaned):
        key = self._key(row["state"], row["action"])
        self._counts[key] += 1
        self._deltas.append(delta := target - self.table[key])
        if KINDS[self.settings.algo][1] != "traces":
            self._move(key, target, delta, 1, leaned)
            return
        decay = self.settings.gamma * self.settings.lam
        self._traces = {other: trace * decay for other, trace in self._traces.items()}
        self._traces[key] = 1 + self._traces.get(key, 0) * (self.settings.trace == "accumulating")
        for other, trace in self._traces.items():
            if trace > 0:
                self._move(other, target, delta, trace, leaned)

    def _learn_from_episode(self):
        settings, rows, plans = self.settings, self._episode, []
        lam, last = settings.lam if settings.applies("lambda") else 1, self._onward(rows[-1])
        target = float(rows[-1]["reward"]) + settings.gamma * last[0]
        plans.append((rows[-1], target, last))
        for row in reversed(rows[:-1]):
            leaned = self._onward(row) if settings.applies("lambda") else last
            target = float(row["reward"]) + settings.gamma * ((1 - lam) * leaned[0] + lam * target)
            plans.append((row, target, leaned))
        seen = set()
        for row, target, leaned in reversed(plans):
            key = self._key(row["state"], row["action"])
            if key not in seen or not settings.applies("visits") or settings.visits == "every":
                self._learn(row, target, leaned)
            seen.add(key)

    def _take(self, row):
        settings, credit = self.settings, KINDS[self.settings.algo][1]
        self._epsilon, self._deltas = at(settings.epsilon, int(row["episode"])), []
        self._episode.append(row)
        over, n = (
            "1" in (row["terminated"], row["truncated"]),
            settings.n if credit == "n-step" else 1,
        )
        if credit == "episode" and over:
            self._learn_from_episode()
        while credit != "episode" and (window := self._episode[self._done :][:n]):
            if len(window) < n and not over:
                break
            leaned = self._onward(window[-1])
            rewards = sum(settings.gamma**k * float(r["reward"]) for k, r in enumerate(window))
            ahead = self.table.get(self._key(row["next_state"], row["next_action"]), math.inf)
            self._learn(window[0], rewards + settings.gamma ** len(window) * leaned[0], leaned)
            self._done += 1
            if settings.algo == "q-lambda" and ahead < leaned[0]:
                self._traces = {}
        if over:
            for key, change in self._held.items():
                self.table[key] += change
            self._writers |= self._held_writers
            self._held.clear()
            self._episode, self._traces, self._done = [], {}, 0
        self.steps.append(SimpleNamespace(row=row, deltas=self._deltas, table=dict(self.table)))

    def greedy(self, step, state):
        values = {action: self.steps[step].table[state, action] for action in self.actions[state]}
        return [action for action, value in values.items() if value == max(values.values())]

    def flips(self, state):
        steps = range(1, len(self.steps))
        return [i for i in steps if self.greedy(i, state) != self.greedy(i - 1, state)]

    def error(self, step):
        """Against v_π, or against the exact Q that the learner is heading for."""
        truth = self.solved["v_pi"]
        if (algorithm := self.settings.algorithm).control:
            q = self.solved["q_star" if algorithm.off_policy else "q_epsilon_greedy"]
            truth = {state: max(row.values()) for state, row in q.items()}
        table, states = self.steps[step].table, [self.world.states[s] for s in self.world.scored]
        misses = [max(table[s, a] for a in self.actions[s]) - truth[s] for s in states]
        return math.sqrt(sum(miss**2 for miss in misses) / len(misses))

    def surprises(self):
        found, earlier = [], []
        for step, taken in enumerate(self.steps[1:], 1):
            for delta in taken.deltas:
                recent = sorted(earlier[-200:]) or [0]
                usual = recent[int(0.95 * len(recent))]
                if abs(delta) > usual + 1e-9 * self.world.reward_scale and step not in found[-1:]:
                    found.append(step)
                earlier.append(abs(delta))
        return found

    def where(self, test):
        return [i for i, step in enumerate(self.steps[1:], 1) if test(step)]

    def coming_true(self, holds):
        held = [False, *map(holds, range(1, len(self.steps)))]
        return [i for i in range(1, len(held)) if held[i] and not held[i - 1]]


VARIANTS = [
    *(("grid4x3", {"algo": algo, "alpha": 0.5, "gamma": 0.5}) for algo in KINDS),
    ("cliff", {"algo": "sarsa", "summed": True, "max-steps": 30}),
    ("cliff", {"algo": "sarsa-lambda", "trace": "replacing", "max-steps": 40}),
    ("cliff", {"algo": "n-step-sarsa", "max-steps": 25}),
    ("cliff", {"algo": "mc-control", "visits": "first", "max-steps": 25}),
    ("walk", {"algo": "td-lambda", "summed": True}),
    ("walk", {"algo": "lambda-return", "alpha": "1/n", "max-steps": 6}),
    ("teleport", {"algo": "td0"}),
]
NAMES = ["-".join(map(str, (world, *given.values()))) for world, given in VARIANTS]
