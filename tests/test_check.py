"""Scripts in many styles, right and wrong: each mistake is named, and no right one is accused."""

import copy
import pickle
from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui import api
from tests.helpers import learner_of
from tests.scripts import NEED_THE_ALGORITHM, OF_SARSA, ONWARD, PLANTED, STYLES, script, watched

CLIFF = '"CliffWalking-v1", max_episode_steps=60'


@pytest.mark.parametrize("algo", ONWARD)
@pytest.mark.parametrize("style", STYLES)
def test_a_right_script_is_right(style, algo):
    verdict = watched(script(style, algo), STYLES[style].old_gym).verdict()
    assert (verdict.verdict, verdict.algo, verdict.mistake, verdict.step) == (
        "right",
        algo,
        None,
        None,
    )
    assert verdict.gamma in (0.8, 0.9, 0.95)
    assert verdict.alpha in (0.25, 0.3, 0.4) or "decay" in style


@pytest.mark.parametrize("mistake", PLANTED)
def test_a_mistake_is_named_in_every_style(mistake):
    algo = "sarsa" if mistake in OF_SARSA else "q-learning"
    told = {"algo": algo} if mistake in NEED_THE_ALGORITHM else {}
    # Python's own numbers, and 32-bit floats, have fractions whatever they start as.
    has_dtype = ("global array", "attribute, dict of arrays", "decay, with counts")
    named = {
        style: watched(script(style, algo, mistake), STYLES[style].old_gym).verdict(**told)
        for style in (has_dtype if mistake == "integer-table" else STYLES)
    }
    assert {s: (v.verdict, v.mistake) for s, v in named.items()} == dict.fromkeys(
        named, ("wrong", mistake)
    )


def test_the_first_wrong_step_is_the_first_that_differs():
    """Until then, the right script and the wrong one take the same steps."""
    tables = []
    for mistake in (None, "wrong-row"):
        text = script("global array", mistake=mistake).replace(
            "s, a, last =", "env.seen.append(Q.copy()); s, a, last ="
        )
        watching = watched("env.seen = []\n" + text)
        tables.append(watching._hooks.first_stepped.seen)
    step = next(t for t, (a, b) in enumerate(zip(*tables, strict=False)) if (a != b).any())
    right, theirs = (each[step][tables[0][step] != tables[1][step]].item() for each in tables)
    verdict = watching.verdict()
    assert (verdict.step, verdict.more["yours"]) == (step + 1, theirs)
    assert verdict.more["right"] == pytest.approx(right)


def changed(*pairs, style="global array", algo="q-learning", **options):
    text = script(style, algo, **options)
    for old, new in pairs:
        assert old in text, old
        text = text.replace(old, new)
    return text


UPDATE = "Q[s, a] += alpha * (r + gamma * future - Q[s, a])"
COUNTS = "Q = np", "N = np.zeros((16, 4))\nQ = np"
RIGHT = {
    "an unmasked terminal row of 0": [("1.5", "0.0"), ("0 if terminated else ", "")],
    "α 1 and γ 1": [("0.3, 0.9", "1, 1")],
    "a weighted mean": [(UPDATE, "Q[s, a] = (1 - alpha) * Q[s, a] + alpha * (r + gamma * future)")],
    "numbers with no names": [("alpha, gamma, epsilon = 0.3, 0.9,", "epsilon ="), ("alpha * (r + gamma", "0.37 * (r + 0.93")],
    "α by visits": [COUNTS, (UPDATE, "N[s, a] += 1; " + UPDATE.replace("alpha", "N[s, a] ** -0.7"))],
    "α by step": [(UPDATE, UPDATE + "; alpha *= 0.999")],
    "α by episode, unnamed": [(UPDATE, UPDATE.replace("alpha", "1 / (2 + episode)"))],
    "a new table each step": [(UPDATE, "Q = Q.copy(); " + UPDATE)],
    "rounded values": [(UPDATE, UPDATE + "; Q[s, a] = round(Q[s, a], 4)")],
    "evaluation": [(UPDATE, "if episode % 3: " + UPDATE)],
    "extra resets": [("s, last = env.reset()[0], 0", "env.reset(); s, last = env.reset()[0], 0")],
    "a table that is replaced": [("s, last =", "Q = Q if episode % 40 else np.ones((16, 4)); s, last =")],
    "a table that is wiped": [("s, last =", "Q[:] = Q if episode % 40 else 1.5; s, last =")],
    "a γ for each run": [("s, last =", "Q, gamma = (Q, gamma) if episode != 60 else (np.ones((16, 4)), 1.0); s, last =")],
    "random initial values": [("np.full((16, 4), 1.5)", "np.random.default_rng(0).random((16, 4))")],
    "actions along the rows": [("(16, 4)", "(4, 16)"), ("Q[s, a]", "Q[a, s]"), ("Q[s]", "Q[:, s]"), ("Q[s2]", "Q[:, s2]")],
    "a large table": [("(16, 4)", "(40_000, 4)")],
    "ε as the chance of being greedy": [("random() < epsilon", "random() > epsilon"), ("0.9, 0.2", "0.9, 0.9")],
    "a γ that a function has for itself": [("for episode", "def learn(s, a, r, future, gamma=1.0):\n    PLAIN\nfor episode"), (UPDATE, "learn(s, a, r, future)"), ("PLAIN", UPDATE)],
    "the alpha of a plot": [("alpha, gamma", "plot_alpha, gamma"), ("alpha * (", "(")],
    "an ε that is only a floor": [("rng.random() < epsilon", "rng.random() < max(epsilon, 0.996**episode)")],
    "a terminal row that is set to 0": [("future = 0 if terminated else ", "Q[s2] *= not terminated; future = ")],
    "a copy of the table": [(UPDATE, "q_old = Q.copy(); " + UPDATE)],
    "a huge whole number": [("Q = np", "seed = 10**400\nQ = np")],
    "a random policy": [("rng.random() < epsilon", "True")],
    "np.argmax": [("rng.choice([a for a in range(4) if row[a] == max(row)])", "np.argmax(row)")],
    "an update after the next step": [
        ("s, last =", "owed = None; s, last ="),
        ("        a2 = ", "        if owed: learn(*owed)\n        a2 = "),
        (UPDATE, "owed = s, a, r, s2, terminated"),
        ("            break", "            learn(*owed); break"),
        ("for episode", "def learn(s, a, r, s2, done):\n    Q[s, a] += alpha * (r + gamma * Q[s2].max() * (not done) - Q[s, a])\nfor episode"),
    ],
}  # fmt: skip
OTHER_METHODS = {
    "Double Q": [
        ("Q = np", "Q2 = np.ones((16, 4))\nQ = np"),
        ("max(Q[s2])", "Q2[s2, Q[s2].argmax()]"),
        (UPDATE, UPDATE + "; Q, Q2 = (Q2, Q) if rng.random() < 0.5 else (Q, Q2)"),
    ],
    "Dyna-Q": [
        ("Q = np", "seen = []\nQ = np"),
        (UPDATE, UPDATE + "\n        seen.append((s, a, r, s2, terminated))\n        for x, b, p, y, end in rng.choices(seen, k=3):\n"
         "            Q[x, b] += alpha * (p + gamma * Q[y].max() * (not end) - Q[x, b])"),
    ],
    "a max over legal actions": [("max(Q[s2])", "max(Q[s2, 1:])"), ("rng.randrange(4)", "rng.randrange(1, 4)"), ("in range(4) if row[a] == max(row)", "in range(1, 4) if row[a] == max(row[1:])")],
    "a max over some actions, though all are taken": [("max(Q[s2])", "max(np.delete(Q[s2], s2 % 4))")],
    "rewards of the wrong sign": [("(r + gamma", "(-r + gamma")],
    "another γ than the variable's": [("gamma * future", "gamma**2 * future")],
    "a clipped error": [("(r + gamma * future - Q[s, a])", "np.clip(r + gamma * future - Q[s, a], -1, 1)")],
    "a bonus for novelty": [COUNTS, (UPDATE, "N[s, a] += 1; r += N[s, a] ** -0.5; " + UPDATE)],
    "a soft max": [("max(Q[s2])", "np.log(np.exp(Q[s2]).mean())")],
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_what_is_no_mistake(name):
    verdict = watched(changed(*RIGHT[name])).verdict()
    assert (verdict.verdict, verdict.algo) == ("right", "q-learning"), verdict


@pytest.mark.parametrize("name", OTHER_METHODS)
def test_another_method_is_not_accused(name):
    verdict = watched(changed(*OTHER_METHODS[name])).verdict()
    assert (verdict.verdict, verdict.mistake, verdict.step) == ("unsure", None, None), verdict


def test_what_was_inferred_is_said():
    verdict = watched(changed(*RIGHT["numbers with no names"])).verdict(algo="q-learning")
    assert (verdict.alpha, verdict.gamma, verdict.more["inferred"]) == (
        0.37,
        0.93,
        ["alpha", "gamma"],
    )
    assert "α and γ were inferred" in repr(verdict)


def test_a_missing_gamma_shows_only_against_a_declared_one():
    watching = watched(
        changed(("gamma, epsilon = 0.3, 0.9,", "epsilon = 0.3,"), mistake="no-gamma")
    )
    assert (watching.verdict().verdict, watching.verdict().gamma) == ("right", 1)
    assert watching.verdict(gamma=0.9).mistake == "no-gamma"


def test_other_settings_than_those_given_are_wrong():
    verdict = watched(script("global array")).verdict(algo="q-learning", alpha=0.3, gamma=0.5)
    assert (verdict.verdict, verdict.mistake, verdict.step) == ("wrong", "other-settings", 1)
    assert "Yours fits Q-learning, α 0.3, γ 0.9" in repr(verdict)


def test_an_unknown_rule_is_wrong_only_if_all_is_given():
    watching = watched(changed(*OTHER_METHODS["a clipped error"]))
    assert watching.verdict(algo="q-learning").verdict == "unsure"
    verdict = watching.verdict(algo="q-learning", alpha=0.3, gamma=0.9)
    assert (verdict.verdict, verdict.mistake) == ("wrong", None)


def test_reward_shaping_gets_a_note():
    verdict = watched(changed((UPDATE, "r = -20 if r == -5 else r + s2 / 16; " + UPDATE))).verdict()
    assert verdict.verdict == "right"
    assert "reward shaping" in repr(verdict)


def test_two_mistakes_name_the_one_in_every_step():
    text = changed(("0 if terminated", "0 if terminated or truncated"), mistake="wrong-row")
    assert watched(text).verdict().mistake == "wrong-row"


def test_a_few_steps_are_too_few():
    assert watched(script("global array", episodes=1)).verdict().verdict == "unsure"


SPARSE = [("1.5", "0.0"), ("range(120)", "range(150)")]


def test_ties_that_keep_it_from_any_reward():
    text = changed(*SPARSE, *RIGHT["np.argmax"], ("0.9, 0.2", "0.9, 0.05"))
    verdict = watched(
        text, make='"FrozenLake-v1", is_slippery=False, max_episode_steps=10'
    ).verdict()
    assert (verdict.verdict, verdict.mistake) == ("wrong", "ties")
    assert "it took left in" in repr(verdict)


def test_no_reward_is_named_but_not_held_against_it():
    verdict = watched(
        changed(*SPARSE, ("16, 4", "64, 4")), make='"FrozenLake8x8-v1", max_episode_steps=10'
    ).verdict()
    assert (verdict.verdict, verdict.mistake) == ("unsure", "no-reward-seen")


@pytest.mark.parametrize("mistake", ["last-update-skipped", "integer-table"])
def test_a_table_that_never_moves_on_a_sparse_world(mistake):
    text = script("global array", mistake=mistake).replace("1.5", "0.0").replace("4), 1)", "4), 0)")
    verdict = watched(text, make='"FrozenLake-v1", desc=["SFFF", "FGFF", "FFFF", "FFFF"]').verdict()
    assert (verdict.verdict, verdict.mistake) == ("wrong", mistake)


TRACED = [
    ("Q = np", "lam, E = 0.7, np.zeros((16, 4))\nQ = np"),
    ("s, last =", "E[:] = 0; s, last ="),
    (
        UPDATE,
        "delta = r + gamma * future - Q[s, a]; E[s, a] += 1; Q += alpha * delta * E; E *= gamma * lam",
    ),
]


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ("E[:] = 0; ", "", "traces-kept"),
        ("gamma * lam", "lam", "decay-without-gamma"),
        ("gamma * lam", "gamma", "decay-without-lambda"),
        ("; E *= gamma * lam", "", "no-decay"),
        ("Q += alpha * delta * E; E *= gamma * lam", "E *= gamma * lam; Q += alpha * delta * E", "decayed-too-soon"),
        (" - Q[s, a]; E", "; E", "no-subtraction"),
        ("r + gamma * future", "r + future", "no-gamma"),
        ("0 if terminated else ", "", "terminal-value"),
        ("E[s, a] += 1", "E[s, a] = 1", None),
        ("Q += alpha", "Q = Q + alpha", None),
    ],
)  # fmt: skip
def test_traces(old, new, mistake):
    verdict = watched(changed(*TRACED, (old, new), algo="sarsa")).verdict()
    assert (verdict.verdict, verdict.mistake) == ("wrong" if mistake else "right", mistake), verdict
    assert (verdict.algo, verdict.alpha, verdict.gamma, verdict.lam) == (
        "sarsa-lambda",
        0.3,
        0.9,
        0.7,
    )


def test_uncut_traces_are_wrong_only_for_watkins():
    watching = watched(changed(*TRACED))
    assert watching.verdict().verdict == "unsure"
    assert watching.verdict(algo="q-lambda").mistake == "traces-uncut"


@settings(max_examples=40)
@given(
    st.sampled_from(
        ["td0", "td-lambda", "sarsa", "q-learning", "expected-sarsa", "sarsa-lambda", "q-lambda"]
    ),
    st.sampled_from(["cliff", "grid4x3", "teleport", "bias"]),
    st.sampled_from([0.05, 0.31, 1, "1/n", "1/n^0.7", "exp:0.5:0.05:0.9"]),
    st.sampled_from([0.5, 0.93, 1]),
    st.integers(0, 999),
    st.booleans(),
)
def test_tdtuis_own_learners_are_never_wrong(algo, world, alpha, gamma, seed, is_told):
    told = {"algo": algo, "alpha": alpha, "gamma": gamma}
    learner = learner_of(world, seed=seed, init=1, **told, **{"max-steps": 30})
    table = learner.table if learner.settings.algorithm.control else learner.table[:, 0]
    watching = api.watch(table=table)
    for _ in range(500):
        t = learner.step()[1].transition
        watching.step(t.state, t.action, t.reward, t.next_state, t.terminated, t.over)
    verdict = watching.verdict(**told if is_told else {})
    assert verdict.verdict != "wrong", verdict
    if not learner.settings.algorithm.traced and world != "bias":
        assert (verdict.verdict, verdict.algo, verdict.gamma) == ("right", algo, gamma), verdict


def test_a_home_made_loop_tells_of_its_own_steps():
    V, watching = dict.fromkeys("ABCDE", 0.5) | {"L": 0, "R": 0}, api.watch(table="V")
    rng, alpha = np.random.default_rng(0), 0.1
    for _ in range(30):
        s = "C"
        while s not in "LR":
            s2 = "LABCDER"["LABCDER".index(s) + rng.choice([-1, 1])]
            V[s] += alpha * ((s2 == "R") + V[s2])
            watching.step(s, None, s2 == "R", s2, s2 in "LR")
            s = s2
    verdict = watching.verdict()
    assert (verdict.algo, verdict.mistake) == ("td0", "no-subtraction")


def test_rows_of_two_that_are_made_by_their_first_update():
    """Half of each new row is the default, and the other half is the same first update."""
    Q = defaultdict(lambda: [0.0, 0.0])
    watching = api.watch(table=Q)
    for episode in range(20):
        for s in range(4):
            a, done = episode % 2, s == 3
            Q[s][a] += 0.5 * (-1 + 0.9 * max(Q[s]) - Q[s][a])
            watching.step(s, a, -1, s + 1, done)
    verdict = watching.verdict()
    # For two episodes every max is 0. In the third all are −0.5, but the terminal state's.
    assert (verdict.mistake, verdict.step) == ("wrong-row", 12)


def test_a_watch_ends_at_its_bound():
    verdict = watched(script("global array"), steps=100).verdict()
    assert (verdict.verdict, verdict.more["steps"]) == ("right", 100)


def test_a_table_by_name():
    text = changed(
        ("Q", "w"),
        ("w = np", "Q = np.zeros((16, 4))\nw = np"),
        ("s, a, last =", "Q[s, a] -= r; s, a, last ="),
    )
    assert watched(text, table="w").verdict().verdict == "right"
    assert "No table called 'z'" in repr(watched(text, table="z").verdict())


def test_a_last_reward_of_0_is_no_skipped_update():
    cliff = [("(16, 4), 1.5", "(48, 4), 0.0"), ("range(120)", "range(60)")]
    shaped = watched(
        changed(*cliff, (UPDATE, "r *= not terminated; " + UPDATE)), make=CLIFF
    ).verdict()
    skipped = watched(changed(*cliff, mistake="last-update-skipped"), make=CLIFF).verdict()
    assert (shaped.verdict, skipped.mistake) == ("right", "last-update-skipped")
    assert "The same numbers also fit a target of 0" in repr(skipped)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "mistake"),
    [
        ("max(Q[s2])", "min(Q[s2])", "wrong", "min-for-max"),
        ("max(Q[s2])", "Q[:, a].max()", "wrong", "wrong-axis"),
        ("max(Q[s2])", "0", "wrong", "no-estimate"),
        ("(r + gamma", "(r * (not terminated) + gamma", "wrong", "last-reward-lost"),
        ("row[a] == max(row)", "row[a] == min(row)", "unsure", "worst-action"),
        ("s, last =", "Q = np.full((16, 4), 1.5); s, last =", "unsure", "table-reset"),
    ],
)
def test_more_mistakes(old, new, verdict, mistake):
    found = watched(changed((old, new))).verdict()
    assert (found.verdict, found.mistake) == (verdict, mistake), found


def test_an_evaluation_is_not_blamed_for_its_ties():
    text = changed(*SPARSE, *RIGHT["np.argmax"], ("0.9, 0.2", "0.9, 0"))
    assert watched(text, make='"FrozenLake-v1", max_episode_steps=10').verdict().verdict == "unsure"


def test_a_watched_environment_can_be_copied():
    env = gymnasium.make("CliffWalking-v1")
    watching = api.watch(env)
    env.reset()
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert twin.step(0)[0] == 24
    assert (env.unwrapped.s, watching.verdict().more["steps"]) == (36, 0)


def test_trouble_in_watching_never_reaches_the_program():
    class Odd:
        def reset(self):
            return self

        def step(self, action):
            return 0, 0, False

        def __str__(self):
            raise RuntimeError("no name")

    env = Odd()
    watching = api.watch(env)
    assert (env.reset(), env.step(1)) == (env, (0, 0, False))
    assert "could not be watched beyond step 0: RuntimeError('no name')" in repr(watching.verdict())
