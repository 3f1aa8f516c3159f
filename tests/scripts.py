"""Students' scripts, in many styles, with any one mistake planted in them."""

from textwrap import dedent, indent
from typing import NamedTuple

import gymnasium

from tdtui import api

# Short episodes that pay at every step, and end in all three ways.
LAKE = '"FrozenLake-v1", reward_schedule=(10, -5, -1), max_episode_steps=7'
HEAD = """
import random
from collections import defaultdict
import numpy as np
rng = random.Random(3)

def choose(row, epsilon):
    if rng.random() < epsilon:
        return rng.randrange(4)
    return rng.choice([a for a in range(4) if row[a] == max(row)])
"""


class Style(NamedTuple):
    frame: str
    """With {start} for the initial value, and {episode} for all that happens in one."""
    entry: str
    row: str
    alpha: str = "alpha"
    gamma: str = "gamma"
    epsilon: str = "epsilon"
    old_gym: bool = False


_LOOP = "\nalpha, gamma, epsilon = 0.3, 0.9, 0.2\nfor episode in range(EPISODES):\n    {episode}"
STYLES = {
    "global array": Style("Q = np.full((16, 4), {start})" + _LOOP, "Q[{}, {}]", "Q[{}]"),
    "32 bits, by cell": Style(
        "q_table = np.full((4, 4, 4), {start}, dtype=np.float32)" + _LOOP,
        "q_table[divmod({}, 4) + ({},)]",
        "q_table[divmod({}, 4)]",
    ),
    "lists, with no name": Style("w = [[{start}] * 4 for _ in range(16)]" + _LOOP, "w[{}][{}]", "w[{}]"),
    "local dict of pairs": Style(
        """
        def train(lr=0.25, discount=0.95, eps=0.2):
            values = defaultdict(lambda: {start})
            for _ in range(EPISODES):
                {episode}
        train()
        """,
        "values[{}, {}]",
        "[values[{}, b] for b in range(4)]",
        "lr", "discount", "eps", old_gym=True,
    ),
    "attribute, dict of arrays": Style(
        """
        class Agent:
            def __init__(self):
                self.q = defaultdict(lambda: np.full(4, {start}))
                self.learning_rate, self.discount_factor, self.epsilon = 0.4, 0.8, 0.2
            def play(self):
                {episode}
        agent = Agent()
        for _ in range(EPISODES):
            agent.play()
        """,
        "self.q[{}][{}]",
        "self.q[{}]",
        "self.learning_rate", "self.discount_factor", "self.epsilon",
    ),
    "decay, with counts": Style(
        """
        visits, Q, gamma = np.zeros((16, 4)), np.full((16, 4), {start}), 0.9
        for episode in range(EPISODES):
            alpha, epsilon = max(0.6 * 0.99**episode, 0.1), max(0.3 * 0.995**episode, 0.1)
            {episode}
            visits[s, a] += 1
        """,
        "Q[{}, {}]",
        "Q[{}]",
    ),
}  # fmt: skip

EPISODE = """
s, last = {reset}, 0
a = choose({here}, {epsilon})
while True:
    {step}
    a2 = choose({there}, {epsilon})
    future = 0 if terminated else {onward}
    {Q} += {alpha} * (r + {gamma} * future - {Q})
    s, a, last = s2, a2, r
    if terminated or truncated:
        break
"""
ONWARD = {
    "q-learning": "max({there})",
    "sarsa": "{Q_next}",
    "expected-sarsa": "(1 - {epsilon}) * max({there}) + {epsilon} * np.mean({there})",
}
_UPDATE = "{Q} += {alpha} * (r + {gamma} * future - {Q})"
PLANTED = {
    "terminal-value": ("0 if terminated else ", ""),
    "time-limit": ("0 if terminated", "0 if terminated or truncated"),
    "last-update-skipped": ("    future =", "    if terminated:\n        break\n    future ="),
    "next-action-not-taken": ("s2, a2, r", "s2, choose({there}, {epsilon}), r"),
    "max-in-sarsa": ("{onward}", "max({there})"),
    "sarsa-for-max": ("{onward}", "{Q_next}"),
    "state-not-advanced": ("s, a, last = s2, a2, r", "a, last = a2, r"),
    "next-state-updated": ("    future = 0 if terminated else {onward}", "    future = 0 if terminated else {onward}\n    s = s2"),
    "stale-reward": ("(r +", "(last +"),
    "argmax": ("{onward}", "np.argmax({there})"),
    "wrong-row": ("{onward}", "max({here})"),
    "no-subtraction": (" - {Q})", ")"),
    "assignment": ("+=", "="),
    "bracket-over-value": ("future - {Q})", "(future - {Q}))"),
    "bracket-round-target": (" - {Q})", ") - {Q}"),
    "no-bracket": (_UPDATE, "{Q} += {alpha} * r + {gamma} * future - {Q}"),
    "no-gamma": ("{gamma} * ", ""),
    "no-alpha": ("{alpha} * ", ""),
    "swapped": ("{alpha} * (r + {gamma}", "{gamma} * (r + {alpha}"),
    "integer-table": ("", ""),
    "epsilon-inverted": ("", ""),
}  # fmt: skip
OF_SARSA = "next-action-not-taken", "max-in-sarsa"
NEED_THE_ALGORITHM = "max-in-sarsa", "sarsa-for-max"
"""Each is right as the other algorithm."""


def script(style, algo="q-learning", mistake=None, episodes=120):
    style = STYLES[style]
    body = EPISODE.replace(*PLANTED.get(mistake, ("", ""))).replace("{onward}", ONWARD[algo])
    step = "s2, r, terminated, truncated, _ = env.step(a)"
    if style.old_gym:
        step = "s2, r, done, info = env.step(a); truncated = 'TimeLimit.truncated' in info; terminated = done and not truncated"
    body = body.format(
        reset="env.reset()" if style.old_gym else "env.reset()[0]",
        step=step, Q=style.entry.format("s", "a"), Q_next=style.entry.format("s2", "a2"),
        here=style.row.format("s"), there=style.row.format("s2"),
        alpha=style.alpha, gamma=style.gamma, epsilon=style.epsilon,
    )  # fmt: skip
    frame = dedent(style.frame).replace("EPISODES", str(episodes))
    margin = frame.split("{episode}")[0].rpartition("\n")[2]
    frame = frame.replace("{episode}", indent(body.strip(), margin).lstrip())
    head = HEAD.replace("<", ">") if mistake == "epsilon-inverted" else HEAD
    return head + frame.replace("{start}", "1" if mistake == "integer-table" else "1.5") + "\n"


def as_file(text):
    return f"import gymnasium as gym\nenv = gym.make({LAKE})\nenv.reset(seed=1)\n{text}"


class OldGym:
    """The calls as they were before 0.26."""

    def __init__(self, env):
        self.env = env

    def reset(self):
        return self.env.reset()[0]

    def step(self, action):
        state, reward, terminated, truncated, _ = self.env.step(action)
        info = {"TimeLimit.truncated": True} if truncated and not terminated else {}
        return state, reward, terminated or truncated, info


def watched(text, old_gym=False, make=LAKE, **options):
    """Runs it in this process, which is far quicker than starting another."""
    env = eval(f"gymnasium.make({make})", {"gymnasium": gymnasium})
    env.reset(seed=1)
    env = OldGym(env) if old_gym else env
    watching = api.watch(env, **options)
    exec(compile(text, "script.py", "exec"), {"env": env, "__name__": "__main__"})
    return watching
