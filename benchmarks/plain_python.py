"""The yardstick: four experiments with one learner at a time, on lists, each tuned to its world.

python plain_python.py n-step|td-lambda|lambda-return|cliff
"""

import math
import random
import sys

RUNS = 100
TRUTH = [(state - 10) / 10 for state in range(1, 20)]


def random_walk():
    """The states before the end, and the last reward; all other rewards are 0."""
    visited, state = [], 10
    while 1 <= state <= 19:
        visited.append(state)
        state += 1 if random.random() < 0.5 else -1
    return visited, 1.0 if state == 20 else -1.0


def n_step(values, visited, reward, alpha, n):
    for state, later in zip(visited, visited[n:], strict=False):
        values[state] += alpha * (values[later] - values[state])
    for state in visited[-n:]:
        values[state] += alpha * (reward - values[state])


def td_lambda(values, visited, reward, alpha, decay):
    eligible = [0.0] * 20
    for time, state in enumerate(visited, 1):
        step = alpha * ((values[visited[time]] if time < len(visited) else reward) - values[state])
        eligible[state] += 1.0
        for other in range(1, 20):
            values[other] += step * eligible[other]
            eligible[other] *= decay


def lambda_return(values, visited, reward, alpha, decay):
    returns, later = [], reward
    for state in reversed(visited):
        returns.append(later)
        later += (1 - decay) * (values[state] - later)
    for state in visited:
        values[state] += alpha * (returns.pop() - values[state])


def on_the_walk(rule, parameters):
    runs = [[random_walk() for _ in range(10)] for _ in range(RUNS)]
    for parameter in parameters:
        for tenths in range(1, 11):
            errors = 0.0
            for episodes in runs:
                values = [0.0] * 20
                for visited, reward in episodes:
                    rule(values, visited, reward, tenths / 10, parameter)
                    errors += math.dist(values[1:], TRUTH)
            print(parameter, tenths / 10, errors / math.sqrt(19) / 10 / RUNS)


def act(row):
    if random.random() < 0.1:
        return random.randrange(4)
    top = max(row)
    return random.choice([action for action, q in enumerate(row) if q == top])


def on_the_cliff(on_policy):
    def outcome(row, column):
        row, column = max(0, min(3, row)), max(0, min(11, column))
        return (36, -100.0) if row == 3 and 0 < column < 11 else (row * 12 + column, -1.0)

    table = [
        [outcome(r - 1, c), outcome(r, c + 1), outcome(r + 1, c), outcome(r, c - 1)]
        for r in range(4)
        for c in range(12)
    ]
    earned = 0.0
    for _ in range(RUNS):
        q = [[0.0] * 4 for _ in table]
        for _ in range(500):
            here = 36
            action = act(q[here])
            while here != 47:
                there, reward = table[here][action]
                row, ahead = q[here], q[there]
                following = act(ahead) if on_policy else None
                row[action] += 0.5 * (
                    reward + (ahead[following] if on_policy else max(ahead)) - row[action]
                )
                here, action, earned = (
                    there,
                    following if on_policy else act(ahead),
                    earned + reward,
                )
    print(on_policy, earned / 500 / RUNS)


if __name__ == "__main__":
    decays = [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]
    {
        "n-step": lambda: on_the_walk(n_step, [1 << power for power in range(10)]),
        "td-lambda": lambda: on_the_walk(td_lambda, decays),
        "lambda-return": lambda: on_the_walk(lambda_return, decays),
        "cliff": lambda: (on_the_cliff(True), on_the_cliff(False)),
    }[sys.argv[1]]()
