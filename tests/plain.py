"""The rules as a textbook gives them, with dicts and loops: a second opinion for the tests."""

from collections import Counter, defaultdict

# Which estimate each bootstraps from, and how it assigns credit.
KINDS = {
    "mc": ("sampled", "episode"), "td0": ("sampled", "one-step"), "n-step": ("sampled", "n-step"),
    "lambda-return": ("sampled", "episode"), "td-lambda": ("sampled", "traces"),
    "sarsa": ("sampled", "one-step"), "q-learning": ("max", "one-step"),
    "expected-sarsa": ("expected", "one-step"), "n-step-sarsa": ("sampled", "n-step"),
    "sarsa-lambda": ("sampled", "traces"), "q-lambda": ("max", "traces"), "mc-control": ("sampled", "episode"),
}  # fmt: skip


def at(schedule, n):
    return schedule.scale / n**schedule.power


def learn(settings, episodes, actions):
    """An episode is a list of (state, action, reward, next state or None, next action)."""
    algorithm, gamma = settings.algorithm, settings.gamma
    estimate, credit = KINDS[settings.algo]
    table, counts = defaultdict(lambda: settings.init), Counter()
    for number, steps in enumerate(episodes, 1):
        epsilon = at(settings.epsilon, number)
        changed = defaultdict(float) if settings.summed else table
        keys = [(s, a if algorithm.control else None) for s, a, *_ in steps]

        def onward(step, epsilon=epsilon):
            *_, state, action = step
            if state is None:
                return 0
            if estimate == "sampled":
                return table[state, action if algorithm.control else None]
            row = [table[state, a] for a in actions]
            explore = epsilon * (estimate == "expected")
            return (1 - explore) * max(row) + explore * sum(row) / len(row)

        def move(key, target, changed=changed):
            counts[key] += 1
            changed[key] += at(settings.alpha, counts[key]) * (target - table[key])

        if credit == "episode":
            lam = settings.lam if settings.applies("lambda") else 1
            targets = [steps[-1][2] + gamma * onward(steps[-1])]
            for step in reversed(steps[:-1]):
                targets.insert(0, step[2] + gamma * ((1 - lam) * onward(step) + lam * targets[0]))
            for t, key in enumerate(keys):
                if not (
                    settings.applies("visits") and settings.visits == "first" and key in keys[:t]
                ):
                    move(key, targets[t])
        elif credit == "traces":
            traces = {}
            for key, step in zip(keys, steps, strict=True):
                delta = step[2] + gamma * onward(step) - table[key]
                cut = (
                    estimate == "max"
                    and step[3] is not None
                    and table[step[3], step[4]] < onward(step)
                )
                counts[key] += 1
                traces[key] = 1 + traces.get(key, 0) * (settings.trace == "accumulating")
                for other, trace in traces.items():
                    changed[other] += at(settings.alpha, counts[other]) * delta * trace
                traces = {} if cut else {k: e * gamma * settings.lam for k, e in traces.items()}
        else:
            for t, key in enumerate(keys):
                window = steps[t : t + (settings.n if credit == "n-step" else 1)]
                rewards = sum(gamma**k * step[2] for k, step in enumerate(window))
                move(key, rewards + gamma ** len(window) * onward(window[-1]))
        for key, change in changed.items() if settings.summed else ():
            table[key] += change
    return table
