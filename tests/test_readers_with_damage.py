"""Whatever is done to a file, its reader accepts it or gives a clear error."""

import json
from contextlib import closing, suppress
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdtui.api import InputError, Learner, load_world, mdp, parse_map, solve
from tdtui.explain.problem import Told, pose
from tdtui.export.worked_tables import Solution, written
from tdtui.timeline.upgrade import actions_text
from tdtui.tour.files import LECTURE, load_tour
from tdtui.worlds.catalog import built_in
from tests.helpers import ROOT, press, resume_of
from tests.test_any_world import FOREST_P, FOREST_R, MACHINE
from tests.test_tables import LABELLED, LAKE, UNLABELLED

MAPS = [path.read_text("utf-8") for path in built_in().values()] + [
    "S.#\n.CG",
    "_ 1\nS -1",
    '["SF", "HG"]',
    MACHINE,
    "| s | s' | p | r |\n|-|-|-|-|\n| (0,1) | b | 1/2 | 1 |\n| (0,1) | (0,1) | 50% | 0 |",
    'start = {a = 1}\nactions = ["x"]\n[[transitions]]\nstate = "a"\naction = "x"\nnext_state = "b"\nreward = 1',
]
EXPERIENCE = [
    "[(1, 0, 1, 2, True), (0, 0, 0, 1, False)]",
    "Episode 1: ⟨A, go, B, -1⟩, ⟨B, go, x, +10⟩\nEpisode 2: ⟨B, go, x, 3⟩",
    "[u; go, 2, (1,1); go, 2, end]\nu -> go -> 1 -> end",
    "| t | s | a | r | s' |\n|-|-|-|-|-|\n| 0 | $A$ | l | 1 | B |\n| 1 | B | r | 0 | C (done) |",
    "s=(0,0), a=up, r=0, s'=(0,1)\ns=(0,1), a=up, r=1, s'=end",
    "State Action Reward\n1 A l 0\n2 B r 1\n\n3 A r 2",
]
SMALL_LAKE = load_world(LAKE)
LOG = "episode,step,state,action,reward,next_state,next_action,terminated\n"
LOG += "1,1,r3c0,up,-1,r2c0,down,0\n1,2,r2c0,down,-1,r3c0,up,0\n"
EPISODES = ["C,0,B,0,C,0,D,0,E,1\nx;2;y", "r3c0,up,-1,r2c0,down,-1,r3c0,up", LOG]
JOURNALS = [
    (ROOT / "tests/data" / name).read_text("utf-8")
    for name in (
        "release-1/sarsa.jsonl",
        "format-2.jsonl",
        "what-if.jsonl",
        "release-1/by-state.jsonl",
    )
]
SCRAPS = st.sampled_from(
    [
        *"\n\x00\x1b\"'[]{}(),;:|=#.-0 9SG界",
        "1e999",
        "nan",
        "true",
        "[]",
        "{}",
        '"x"',
        "-1",
        "0.5",
        "",
    ]
)
VALUES = st.sampled_from(
    [None, True, -1, 0, 7, 10**30, 0.5, float("nan"), "", "x", [], [[]], {}, {"a": 1}]
)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms()).randrange(len(text) + 1)
        text = text[:start] + draw(SCRAPS) + text[start + draw(st.sampled_from([0, 1, 1, 3, 12])) :]
    return text


def replace_somewhere(data, rng, value):
    key = rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if isinstance(data[key], dict | list) and data[key] and rng.random() < 0.8:
        replace_somewhere(data[key], rng, value)
    else:
        data[key] = value


@pytest.fixture
def clear():
    """Lets an input error pass, if its message is one line with something to say."""

    class Clear(suppress):
        def __exit__(self, kind, error, trace):
            assert error is None or not isinstance(error, InputError) or len(str(error)) > 12
            return super().__exit__(kind, error, trace)

    return Clear(InputError)


@settings(max_examples=400)
@given(text=damaged(MAPS))
def test_maps(text, clear):
    with clear:
        world = parse_map(text)
        assert Learner(world).run(steps=5)["steps"] == 5
        assert len(solve(world)["v_pi"]) == world.active.sum()


@settings(max_examples=400)
@given(
    text=damaged(EPISODES),
    algo=st.sampled_from(["td0", "mc", "sarsa", "q-lambda"]),
    world=st.sampled_from([None, "cliff"]),
)
def test_episodes_and_logs(text, algo, world, clear):
    with clear:
        problem = pose(
            text, {"algo": algo}, world and load_world(world), Told(() if world else ("up", "down"))
        )
        assert json.loads("".join(written(Solution(problem), "json")))["conventions"]


@settings(max_examples=300)
@given(text=damaged([path.read_text("utf-8") for path in sorted(LECTURE.iterdir())]))
def test_tours(text, clear):
    Path("scene.toml").write_text(text, "utf-8")
    with clear:
        assert load_tour(Path("scene.toml"))[0].title


def open_journal(text):
    Path("damaged.jsonl").write_text(text, "utf-8")
    with closing(resume_of("damaged.jsonl")) as session:
        session.stepper.player.drop()
        keys = "left space*7 g '140 enter b U '2 enter u > i u i"
        assert "tdtui" in press(session, keys, (80, 24))


@given(text=damaged(JOURNALS))
def test_journals_with_damaged_text(text, clear):
    with clear:
        open_journal(text)


@settings(max_examples=150)
@given(rng=st.randoms(), value=VALUES)
def test_journals_with_a_wrong_field(rng, value, clear):
    entries = [json.loads(line) for line in rng.choice(JOURNALS).splitlines()]
    replace_somewhere(entries, rng, value)
    with clear:
        open_journal("\n".join(map(json.dumps, entries)))


@given(st.integers(0, 9), st.lists(st.integers(-3, 5), max_size=18))
def test_journals_with_forged_actions(clear, step, actions):
    line = {
        "kind": "actions",
        "learners": [{"steps": step, "learner": 0, "data": actions_text(np.array(actions))}],
    }
    with clear:
        open_journal(JOURNALS[1] + json.dumps(line))


@settings(max_examples=400)
@given(
    text=damaged(EXPERIENCE),
    algo=st.sampled_from(["td0", "mc", "sarsa", "q-learning"]),
    order=st.sampled_from([None, None, "s,a,r,s2", "s,r"]),
)
def test_experience_in_any_notation(text, algo, order, clear):
    with clear:
        problem = pose(text, {"algo": algo}, told=Told(order=order))
        assert json.loads("".join(written(Solution(problem), "json")))["reading"]


@settings(max_examples=400)
@given(text=damaged([*LABELLED.values(), *(t for t in UNLABELLED.values() if isinstance(t, str))]))
def test_tables_of_values(text, clear):
    Path("q.txt").write_text(text, "utf-8")
    with clear:
        q = Learner(SMALL_LAKE, init="q.txt").result()["q"]
        assert np.isfinite([[*row.values()] for row in q.values()]).all()
    with clear:
        assert pose("r0c0,up,1", {"algo": "sarsa", "init": "q.txt"}).table


@settings(max_examples=300)
@given(st.randoms(), st.sampled_from(["q.npy", "world.npz"]))
def test_numpys_files(clear, rng, name):
    np.save("q.npy", np.ones((6, 4)))
    rng.choice([np.savez, np.savez_compressed])("world.npz", P=FOREST_P, R=FOREST_R, start=1)
    data = Path(name).read_bytes()
    at = rng.randrange(len(data))
    Path(name).write_bytes(data[:at] + rng.randbytes(2) + data[at + rng.choice([0, 2, 2, 999]) :])
    with clear:
        learner = Learner(SMALL_LAKE, init=name) if name == "q.npy" else Learner(name)
        assert learner.run(steps=5)["steps"] == 5


@settings(max_examples=200)
@given(rng=st.randoms(), value=VALUES, key=st.sampled_from(["P", "R", "states", "start"]))
def test_arrays_with_a_wrong_entry(rng, value, key, clear):
    given = deepcopy({"P": FOREST_P, "R": FOREST_R, "states": [*"abc"], "start": [0.5, 0.5, 0]})
    if rng.random() < 0.3:
        given[key] = value
    else:
        replace_somewhere(given[key], rng, value)
    with clear:
        assert len(solve(mdp(**given), gamma=0.9)["v_pi"]) == 3
