"""The yardstick for one learner: each algorithm as a careful programmer would write it, on lists.

Each function takes `steps` steps in a world that `table_of` has turned into lists.
"""

from collections import deque
from functools import partial
from itertools import accumulate
from random import choice, random, randrange

ALPHA, EPSILON, LAMBDA, N = 0.5, 0.1, 0.8, 4
FADED = 1e-9
"""Traces below it are dropped, which is less exact than tdtui and quicker."""


def table_of(world):
    """For each state and action: (summed chance, S′, R) for each outcome; and the start."""
    chances, rewards = world.outcomes.probability.tolist(), world.outcomes.reward.tolist()
    table = [
        [list(zip(accumulate(p), s, r, strict=True)) for p, s, r in zip(*state, strict=True)]
        for state in zip(chances, world.onward.tolist(), rewards, strict=True)
    ]
    return table, int(world.start.argmax())


def pick(outcomes):
    chance = random()
    for outcome in outcomes:
        if chance < outcome[0]:
            return outcome
    return outcome


def act(row):
    if random() < EPSILON:
        return randrange(len(row))
    top = max(row)
    return choice([action for action, q in enumerate(row) if q == top])


def predict(kind, table, start, gamma, steps):
    end, actions, certain = len(table) - 1, len(table[0]), len(table[0][0]) == 1
    v, state, episode, traces, waiting = [0.0] * len(table), start, [], {}, deque()
    td0, n_step, traced = kind == "td0", kind == "n-step", kind == "td-lambda"
    lam, decay = 1 if kind == "mc" else LAMBDA, gamma * LAMBDA
    for _ in range(steps):
        outcomes = table[state][randrange(actions) if actions > 1 else 0]
        _, after, reward = outcomes[0] if certain else pick(outcomes)
        if td0:
            v[state] += ALPHA * (reward + gamma * v[after] - v[state])
        elif n_step:
            waiting.append((state, reward))
            while len(waiting) == N or (after == end and waiting):
                target = v[after]
                for _, paid in reversed(waiting):
                    target = paid + gamma * target
                first = waiting.popleft()[0]
                v[first] += ALPHA * (target - v[first])
        elif traced:
            change = 0.1 * ALPHA * (reward + gamma * v[after] - v[state])
            traces[state] = traces.get(state, 0) + 1
            for other, trace in traces.items():
                v[other] += change * trace
            traces = {} if after == end else {s: e * decay for s, e in traces.items() if e > FADED}
        else:
            episode.append((state, reward))
            if after == end:
                returns, later = [], 0.0
                for visited, paid in reversed(episode):
                    returns.append(later := paid + gamma * later)
                    if lam < 1:
                        later += (1 - lam) * (v[visited] - later)
                for visited, _ in episode:
                    v[visited] += ALPHA * (returns.pop() - v[visited])
                episode = []
        state = start if after == end else after


def control(kind, table, start, gamma, steps):
    end, certain, decay = len(table) - 1, len(table[0][0]) == 1, gamma * LAMBDA
    q = [[0.0] * len(row) for row in table]
    sarsa, greedy, expected = kind == "sarsa", kind.startswith("q-"), kind == "expected-sarsa"
    traced, waits = kind.endswith("lambda"), {"n-step-sarsa": N}.get(kind, steps + 1)
    state, action, traces, waiting = start, act(q[start]), {}, deque()
    for _ in range(steps):
        outcomes = table[state][action]
        _, after, reward = outcomes[0] if certain else pick(outcomes)
        row, ahead = q[state], q[after]
        if sarsa:
            chosen = act(ahead)
            row[action] += ALPHA * (reward + gamma * ahead[chosen] - row[action])
        elif expected or (greedy and not traced):
            onward = max(ahead)
            if expected:
                onward += EPSILON * (sum(ahead) / len(ahead) - onward)
            row[action] += ALPHA * (reward + gamma * onward - row[action])
            chosen = act(ahead)
        elif traced:
            chosen = act(ahead)
            onward = max(ahead) if greedy else ahead[chosen]
            cut, change = ahead[chosen] < onward, ALPHA * (reward + gamma * onward - row[action])
            traces[state, action] = traces.get((state, action), 0) + 1
            for (s, a), trace in traces.items():
                q[s][a] += change * trace
            traces = (
                {}
                if cut or after == end
                else {k: e * decay for k, e in traces.items() if e > FADED}
            )
        else:
            chosen = act(ahead)
            waiting.append((row, action, reward))
            if after == end or len(waiting) == waits:
                target = ahead[chosen]
                for first, taken, paid in reversed(waiting):
                    target = paid + gamma * target
                    if after == end:
                        first[taken] += ALPHA * (target - first[taken])
                if after == end:
                    waiting.clear()
                else:
                    first[taken] += ALPHA * (target - first[taken])
                    waiting.popleft()
        state, action = (start, act(q[start])) if after == end else (after, chosen)


def plain_learner(algorithm):
    return partial(control if algorithm.control else predict, algorithm.name)
