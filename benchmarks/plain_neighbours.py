"""The yardsticks for the algorithms beyond the lecture's, with the care of `plain_learners.py`."""

from functools import partial
from heapq import heappop, heappush
from random import choice, random, randrange

from benchmarks.plain_learners import ALPHA, FADED, LAMBDA, act, pick

PLANNING, THETA = 5, 1e-4


def sweep(kind, table, start, gamma, steps):
    """A step is one state's backup."""
    end = len(table) - 1
    outcomes = [
        [
            [
                (upto - below[0], s, r)
                for below, (upto, s, r) in zip([(0,), *row], row, strict=False)
            ]
            for row in state
        ]
        for state in table
    ]
    # Walls and goals lead straight to the end, and pay nothing.
    states = [s for s in range(end) if any(r or to != end for row in table[s] for _, to, r in row)]
    v, policy = [0.0] * len(table), [[*rows] for rows in outcomes]
    takes_max, improves = kind == "value-iteration", kind == "policy-iteration"

    def values(rows):
        found = []
        for row in rows:
            total = 0.0
            for p, s, r in row:
                total += p * (r + gamma * v[s])
            found.append(total)
        return found

    for _ in range(steps // len(states)):
        largest = 0.0
        for state in states:
            q = values(policy[state])
            new = max(q) if takes_max else sum(q) / len(q)
            largest, v[state] = max(largest, abs(new - v[state])), new
        if improves and largest < THETA:
            for state in states:
                q = values(outcomes[state])
                policy[state] = [outcomes[state][q.index(max(q))]]


def dyna_q(table, start, gamma, steps):
    end, certain, state = len(table) - 1, len(table[0][0]) == 1, start
    q, model, seen = [[0.0] * len(row) for row in table], {}, []
    for _ in range(steps):
        row = q[state]
        action = act(row)
        outcomes = table[state][action]
        _, after, reward = outcomes[0] if certain else pick(outcomes)
        row[action] += ALPHA * (reward + gamma * max(q[after]) - row[action])
        if (state, action) not in model:
            seen.append((state, action))
        model[state, action] = row, action, reward, q[after]
        for _ in range(PLANNING):
            row, action, reward, ahead = model[choice(seen)]
            row[action] += ALPHA * (reward + gamma * max(ahead) - row[action])
        state = start if after == end else after


def prioritized_sweeping(table, start, gamma, steps):
    end, certain, state = len(table) - 1, len(table[0][0]) == 1, start
    q, into = [[0.0] * len(row) for row in table], [set() for _ in table]
    model, heap, priority = {}, [], {}

    def update(s, a):
        reward, after = model[s, a]
        q[s][a] += ALPHA * (reward + gamma * max(q[after]) - q[s][a])
        best = max(q[s])
        for pair in ((s, a), *into[s]):
            reward, to = model[pair]
            size = abs(reward + gamma * (best if to == s else max(q[to])) - q[pair[0]][pair[1]])
            if size <= THETA:
                priority.pop(pair, None)
            elif priority.get(pair) != size:
                priority[pair] = size
                heappush(heap, (-size, pair))

    for _ in range(steps):
        action = act(q[state])
        outcomes = table[state][action]
        _, after, reward = outcomes[0] if certain else pick(outcomes)
        if (known := model.get((state, action))) and known[1] != after:
            into[known[1]].discard((state, action))
        model[state, action] = reward, after
        into[after].add((state, action))
        update(state, action)
        left = PLANNING
        while left and heap:
            size, pair = heappop(heap)
            if priority.get(pair) == -size:
                del priority[pair]
                update(*pair)
                left -= 1
        state = start if after == end else after


def double_q(table, start, gamma, steps):
    end, certain, state = len(table) - 1, len(table[0][0]) == 1, start
    first, second, total = ([[0.0] * len(row) for row in table] for _ in range(3))
    for _ in range(steps):
        action = act(total[state])
        outcomes = table[state][action]
        _, after, reward = outcomes[0] if certain else pick(outcomes)
        own, other = (first, second) if random() < 0.5 else (second, first)
        row, ahead = own[state], own[after]
        row[action] += ALPHA * (
            reward + gamma * other[after][ahead.index(max(ahead))] - row[action]
        )
        total[state][action] = row[action] + other[state][action]
        state = start if after == end else after


def true_online(table, start, gamma, steps):
    end, actions, certain = len(table) - 1, len(table[0]), len(table[0][0]) == 1
    v, state, traces, old, decay = [0.0] * len(table), start, {}, 0.0, gamma * LAMBDA
    for _ in range(steps):
        outcomes = table[state][randrange(actions) if actions > 1 else 0]
        _, after, reward = outcomes[0] if certain else pick(outcomes)
        moved, old = v[state] - old, v[after]
        change = ALPHA * (reward + gamma * old - v[state] + moved)
        traces[state] = (1 - ALPHA) * traces.get(state, 0) + 1
        for other, trace in traces.items():
            v[other] += change * trace
        v[state] -= ALPHA * moved
        traces = {} if after == end else {s: e * decay for s, e in traces.items() if e > FADED}
        state = start if after == end else after


PLAIN_NEIGHBOURS = {
    **{
        name: partial(sweep, name)
        for name in ("policy-evaluation", "value-iteration", "policy-iteration")
    },
    "dyna-q": dyna_q,
    "prioritized-sweeping": prioritized_sweeping,
    "double-q": double_q,
    "true-online-td-lambda": true_online,
}
