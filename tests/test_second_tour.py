"""The tour of TD's neighbours, and the two figures: each claim holds, and not by the seed's luck."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tdtui.learning.reference import reference
from tdtui.timeline.episodes import to_episode_end
from tdtui.timeline.script import Script, Setup
from tdtui.timeline.timeline import Timeline
from tdtui.tour.files import NEIGHBOURS, load_tour, tour_named
from tests.helpers import cli, cli_json, press, session_of

SMALL = 80, 24
NAMES = [path.stem[3:] for path in sorted(NEIGHBOURS.iterdir())]
SCENES = dict(zip(NAMES, load_tour(NEIGHBOURS), strict=True))


def under_the_bound(view):
    truth = reference(view.world, view.settings).v[view.world.scored]
    worst = np.abs(view.values[view.world.scored] - truth).max()
    return 0 < worst < 0.9**view.episodes * np.abs(truth).max()


CLAIMS = {
    "expected": lambda dp, td: (
        len(dp.record.updates[0].target.branches) == 4 and td.record.transition
    ),
    "contraction": under_the_bound,
    "improving": lambda view: view.now.improvements == 1 and view.record.now.settled,
    "planning": lambda dyna, q: dyna.values[18] > 0 and np.count_nonzero(q.values) < 9,
    "stale": lambda view: not view.beliefs.stale.any() and (view.beliefs.onward == 38).any(),
    "priorities": lambda view: (
        len(view.record.updates.planned) and view.record.updates.planned["change"].all()
    ),
    "double": lambda double, q: q.visits[0, 0] > double.visits[0, 0],
    "true-online": lambda dutch, td: abs(dutch.values).max() <= 1 + 1e-9 < abs(td.values).max(),
}


def holds(name, seed):
    scene = SCENES[name]
    learners = tuple(replace(settings, seed=seed) for settings in scene.setup.learners)
    timeline = Timeline(Script({0: Setup(scene.setup.world, learners)}))
    list(
        to_episode_end(timeline, scene.episodes) if scene.episodes else timeline.travel(scene.steps)
    )
    return bool(CLAIMS[name](*timeline.views()))


@pytest.mark.parametrize("name", SCENES)
def test_the_claim_holds(name):
    assert holds(name, SCENES[name].setup.learners[0].seed)
    assert sum(holds(name, seed) for seed in range(100, 120)) >= 18


def test_every_scene_is_whole_at_80_by_24_and_its_advice_works():
    advised = {
        "expected": ("z", r"(?s)↑ −1 \+.*← −1 \+"),
        "improving": ("n", "π turns greedy"),
        "stale": ("i # i", r"(?s)! stale model.*r4c1 → r4c2 0 now r4c1 0"),
        "true-online": ("f", "diverged"),
    }
    session = session_of()
    for number, (name, scene) in enumerate(SCENES.items(), 1):
        screen = " ".join(press(session, ">" if number > 1 else "O", SMALL).split())
        assert all(
            text in screen for text in (scene.title, scene.text, scene.advice, f"{number} of 8")
        )
        keys, pattern = advised.get(name, ("space", f"step {session.stepper.timeline.step + 1} "))
        assert re.search(pattern, press(session, keys, SMALL)), name
        press(session, "escape", SMALL)
    assert "cliff · Q-learning" in press(session, "O", SMALL)


def test_a_folder_comes_before_the_built_in_tour_of_its_name():
    assert tour_named(Path("neighbours")) == NEIGHBOURS
    Path("neighbours").mkdir()
    assert tour_named(Path("neighbours")) == Path("neighbours")


def test_the_maximization_bias_figure():
    q, double, best = cli_json("figure maximization-bias --runs 4000 --seed 1")["series"]
    assert (max(q["y"]), q["y"][49], q["y"][299]) == pytest.approx((0.95, 0.81, 0.12), abs=0.025)
    assert 15 <= np.argmax(q["y"]) + 1 <= 27
    assert (double["y"][49], double["y"][299]) == pytest.approx((0.13, 0.07), abs=0.02)
    assert set(best["y"]) == {0.05}
    assert "needs that world" in cli("figure maximization-bias --world cliff", status=2)


def test_the_dyna_figure():
    series = cli_json("figure dyna --runs 400 --seed 1")["series"]
    for curve, expected in zip(series, [(450, 300, 125), (60, 24, 17), (18, 17, 17)], strict=True):
        assert [curve["y"][episode - 1] for episode in (3, 5, 10)] == pytest.approx(
            expected, rel=0.25
        )
    # Before the first reward there is nothing to plan, and the seeds are the same.
    assert len({curve["y"][0] for curve in series}) == 1


def test_a_sweep_counts_steps_where_returns_say_nothing():
    options = "sweep --world maze --algo dyna-q --planning 0,20 --runs 1 --episodes 6 --seed 1"
    assert "--count-steps" in cli(options)
    none, some = cli_json(f"{options} --count-steps")["rows"]
    ran = cli_json("run --world maze --algo dyna-q --planning 20 --episodes 6 --seed 1")
    assert some["mean"] == pytest.approx(np.mean(ran["lengths"]))
    assert (none["best"], some["best"], some["planning"]) == (False, True, 20)
    assert "steps measure a control method" in cli("sweep --world walk --count-steps", status=2)
