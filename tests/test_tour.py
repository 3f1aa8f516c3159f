"""Every scene makes a claim, which must hold on its own seed and on at least 18 of 20 others."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tdtui.api import InputError
from tdtui.lab.live import sharpen
from tdtui.learning.paths import greedy_path
from tdtui.learning.reference import error_of, reference
from tdtui.theory.bias_variance import sample_targets
from tdtui.theory.convergence import ode_path
from tdtui.theory.two_views import look_ahead
from tdtui.timeline.episodes import episode_start, to_episode_end
from tdtui.timeline.questions.bootstraps import Chain
from tdtui.timeline.questions.conditions import parse_condition
from tdtui.timeline.questions.history import History
from tdtui.timeline.questions.search import next_match
from tdtui.timeline.script import Setup
from tdtui.timeline.timeline import Timeline
from tdtui.timeline.what_if import WhatIf, beside
from tdtui.tour.excerpts import lecture_spans
from tdtui.tour.files import LECTURE, load_tour
from tdtui.ui.actions.touring import begin
from tests.helpers import cli, finished, press, session_of

SCENES = dict(zip((path.stem[3:] for path in sorted(LECTURE.iterdir())), load_tour(), strict=True))


def path_of(view):
    return greedy_path(view.world, view.table, view.visits.any(axis=1))


def mean_error(view, last):
    return view.every_episode[-last:, 2].mean()


def waiting(_, mc, td):
    return not mc.table.any() and ((td.values != 0) == td.visits.any(axis=1)).all()


def bootstrapping(_, view):
    return np.flatnonzero(view.values[:5] != 0.5).tolist() == [view.record.transition.state]


def bias_and_variance(_, view):
    targets = sample_targets(view.world, view.settings, view.values, 3).targets
    mc, td = targets["Monte Carlo"], targets["TD(0)"]
    return abs(mc.mean() - 2 / 3) < 0.06 < abs(td.mean() - 2 / 3) and td.std() < mc.std() / 10


def noise(_, view):
    path = ode_path({0: (view.world, view.settings)}, view.history[0, 2:], view.step)
    near = (
        error_of(view.values, view.world, path[-1, 1:])
        < np.std(reference(view.world, view.settings).v) / 6
    )
    return near and abs(view.noise / view.step) < np.abs(view.deltas).mean() / 15


def traces(_, view):
    change, trace = view.record.change[:, 0], view.record.traces[:, 0]
    return ((trace > 0) == view.visits.any(axis=1)).all() and np.allclose(
        change, 0.2 * view.record.transition.reward * trace
    )


def two_views(timeline, view):
    views = look_ahead(timeline.script.copy(), {}, episode_start(timeline), 0, view.settings)
    return (
        np.allclose(views.forward_summed, views.backward_summed)
        and views.drift[-1] > views.drift[0]
    )


def cliff(_, q, sarsa):
    edge = slice(25, 35)
    keeps_away = sarsa.visits[edge].sum() < q.visits[edge].sum() / 3
    return (
        len(path_of(q).states) == 14
        and keeps_away
        and sarsa.every_episode[-200:, 1].mean() > q.every_episode[-200:, 1].mean()
    )


def why(timeline, view):
    history, chain = History(timeline, 0, 18), Chain(timeline, 0)
    finished(history.scan(view.step))
    updates = history.updates(0, history.count)
    finished(chain.add(18, updates[-1]))
    while not chain.ending:
        finished(chain.follow())
    return chain.ending == "reward" and len(chain.links) >= 14


def until(timeline, view):
    fall = parse_condition("fall", view.world, view.settings)
    timeline.seek(finished(next_match(timeline, 0, fall, True)))
    return timeline.runs[0].record.transition.explored


def what_if(timeline, view):
    both = Timeline(beside(timeline.script, WhatIf("alpha", "0.05")), keeps_episodes=True)
    both.seek(view.step)
    return mean_error(both.views()[1], 100) < mean_error(view, 100)


def figure_values(before, one, _, hundred, truth):
    return np.count_nonzero(one.y != before.y) == 1 and np.abs(hundred.y - truth.y).max() < 0.2


def figure_lambda(*curves):
    traces, forward = np.split(np.array([curve.y for curve in curves]), 2)
    return np.abs(traces - forward)[:, 0].max() < 0.01 and np.isnan(traces[-2:, -1]).all()


CLAIMS = {
    "figure-values": figure_values,
    "figure-errors": lambda *curves: (
        max(c.y.mean() for c in curves[:3]) < min(c.y.mean() for c in curves[3:])
    ),
    "figure-n-steps": lambda *curves: 0 < np.argmin([np.nanmin(c.y) for c in curves]) < 5,
    "figure-lambda": figure_lambda,
    "figure-windy": lambda curve: (np.diff(curve.y[::20], 2) > 0).all(),
    "figure-cliff": lambda sarsa, q: q.y[100:].mean() < sarsa.y[100:].mean(),
    "which-line": lambda _, sarsa, q: (
        sarsa.record.transition.next_action is not None and q.record.transition.next_action is None
    ),
    "why": why,
    "until": until,
    "what-if": what_if,
    "luck": lambda _, q, sarsa: sarsa.latest[:, 1].mean() > q.latest[:, 1].mean(),
    "waiting": waiting,
    "bootstrapping": bootstrapping,
    "td-against-mc": lambda _, td, mc: mean_error(td, 50) < mean_error(mc, 50),
    "bias-and-variance": bias_and_variance,
    "noise": noise,
    "step-sizes": lambda _, constant, decaying: (
        mean_error(decaying, 300) < mean_error(constant, 300)
    ),
    "n-steps": lambda _, one, four: mean_error(four, 10) < mean_error(one, 10),
    "traces": traces,
    "two-views": two_views,
    "windy": lambda _, sarsa, mc: sarsa.episodes > 100 and mc.episodes < 20,
    "cliff": cliff,
    "exploring": lambda _, careful, daring: (
        6 in path_of(careful).states and 30 in path_of(daring).states
    ),
}


def holds(name, seed):
    scene = SCENES[name]
    learners = tuple(replace(settings, seed=seed) for settings in scene.setup.learners)
    if scene.figure:
        *_, done = sharpen(replace(scene.figure.request, given={"seed": seed}))
        return bool(CLAIMS[name](*done.chart.curves))
    timeline = Timeline(
        scene.script.retold([Setup(scene.setup.world, learners)]), keeps_episodes=True
    )
    list(
        to_episode_end(timeline, scene.episodes) if scene.episodes else timeline.travel(scene.steps)
    )
    return bool(CLAIMS[name](timeline, *timeline.views()))


@pytest.mark.parametrize("name", SCENES)
def test_the_claim_holds(name):
    assert holds(name, SCENES[name].setup.learners[0].seed)
    if SCENES[name].figure and SCENES[name].figure.request.runs > 1:
        assert holds(name, 100)  # It is a mean of many runs already.
    else:
        assert sum(holds(name, seed) for seed in range(100, 120)) >= 18


def test_the_tour_shows_every_scene_whole_at_80_by_24_and_stays_interactive():
    session = session_of()
    for number, scene in enumerate(SCENES.values(), 1):
        screen = " ".join(
            press(session, ">" if number > 1 else "t", (80, 24)).replace("│", "").split()
        )
        assert all(
            text in screen for text in (scene.title, scene.text, scene.advice, f"{number} of 23")
        )
        step = session.stepper.timeline.step
        assert scene.figure or f"step {step + 1} " in press(session, "space", (80, 24))
    assert "last scene" in press(session, ">")
    assert "22 of 23" in press(session, "<")
    assert "of 23" not in press(session, "t")


def numbers(pattern, screen):
    return [
        float(text.replace("−", "-").replace(",", ""))
        for text in re.search(pattern, screen).groups()
    ]


def below(pattern):
    """The first of two numbers on the screen is the lower."""
    return lambda screen: (pair := numbers(pattern, screen))[0] < pair[1]


def above(pattern):
    return lambda screen: (pair := numbers(pattern, screen))[0] > pair[1]


def has(pattern):
    return lambda screen: re.search(pattern, screen, re.DOTALL)


N = r"([−+]?[\d.,]+)"
ON_SCREEN = [
    ("waiting", "", has(r"40 updates owed.*V\(r\dc\d\) ← ")),
    ("waiting", "e", has(r"= −8020 ▼  after later visits: −304")),
    ("bootstrapping", "", lambda screen: re.search(r"( +0.500){4} +0.550", screen)),
    ("td-against-mc", "", below(rf"episodes 51–100: {N} {N}")),
    ("bias-and-variance", "", has(r"TD\(0\) [^\n]* −0.167 +0\n.*Monte Carlo [^\n]* 0 +0.471")),
    ("noise", "", has(r"expected \(T_πV − V\)\(S\).*mean noise −0.00")),
    ("step-sizes", "", has(r"α 0.1 [^\n]*hovers.*1/n\^0.7 [^\n]*settles")),
    ("step-sizes", "", above(rf"RMS error {N} {N}")),
    ("waiting", "", has("Monte Carlo [^\n]* owed")),
    ("step-sizes", "x o tab left left escape space*40", has(r"1/n\^2 [^\n]*stalls")),
    ("n-steps", "", has(r" A +B +C .*−\.9.* A +B +C .*−\.9")),
    ("n-steps", "", above(rf"episodes 6–10: {N} {N}")),
    ("traces", "", has(r"(?:[▲▼] +){5}.*along the trace e to \d+ more states")),
    ("two-views", "", has(r" (\+\.\d+) \1\n.* (\+\.\d+) \2\n")),
    ("windy", "", has(r"path: 22 steps.*SARSA ep 1\d\d .*MC control ep \d ")),
    ("cliff", "", has("path: 13 steps")),
    ("cliff", "", below(rf"Q-learning {N} +SARSA {N}")),
    ("exploring", "", above(r"path: (\d+) steps(?s:.*)path: (\d+) steps")),
    ("bootstrapping", "E space", has("○ C → ● B")),
    ("figure-values", "", has(r"● 100 episodes, state C")),
    ("figure-errors", "", has(r"Best mean: td0")),
    ("figure-n-steps", "", has(r"● n 4, α 0.4.*Best mean: α 0.4, n 4")),
    ("figure-n-steps", "l", has(r"Try: This is one run behind that figure")),
    ("figure-lambda", "", has(r"\d+ diverged")),
    ("figure-windy", "enter", has(r"windy · SARSA")),
    ("figure-cliff", "down", has(r"● q-learning.*Best mean: sarsa")),
    ("which-line", ")*3", has(r"▶ +A′ ← ε-greedy choice in S′")),
    ("why", "left*20", has(r"Q\(r1c8,up\).*It ends at a reward: 1")),
    ("until", "n", has(r"reward −100  chose down \(explored\).*fall ×\d+")),
    ("what-if", "W left*5", above(rf"201–300: {N} {N}")),
    ("luck", "", has(r"≤−.*Wins: \d for Q-learning; (9\d|100) for SARSA")),
]


@pytest.mark.parametrize(("name", "keys", "shows"), ON_SCREEN)
def test_the_screen_shows_what_the_text_claims(name, keys, shows):
    number = list(SCENES).index(name) + 1
    screen = press(session_of(), f": 'scene␣{number} enter {keys}", (80, 24))
    assert shows(screen), screen


def test_wide_characters_and_emoji_are_all_shown():
    text = "时序差分学习从每一步中学习，而不必等到一幕结束。" * 4 + "⚠️ 注意"
    Path("wide.toml").write_text(f'title = "第一"\ntext = "{text}"', "utf-8")
    session = session_of()
    begin(session, load_tour(Path("wide.toml")), 0)
    assert text.replace(" ", "") in re.sub(r"\s", "", press(session, "", (80, 24)))


def test_a_lecturers_own_tour():
    Path("week7").mkdir()
    Path("week7/room.toml").write_text('grid = "S.G"')
    Path("week7/scenes.toml").write_bytes(
        '\ufeff[[scene]]\r\ntitle = "[b]One"\r\ntext = "a"\r\nworld = "room.toml"\r\nsettings.init = −2\r\n'
        '[[scene]]\r\ntitle = "Two"\r\ntext = "b"\r\nview = "Q"\r\n'.encode()
    )
    one, two = load_tour(Path("week7"))
    assert (one.title, one.setup.world.name, one.setup.learners[0].init, two.display.grid) == (
        "[b]One",
        "room",
        -2,
        "q",
    )
    Path("week7/typo.toml").write_text('title = "x"\ntext = "y"\nsetings = {}')
    with pytest.raises(InputError, match=r"typo.toml: scene 1: unknown key 'setings'"):
        load_tour(Path("week7"))


def test_each_tour_has_its_own_key():
    session = session_of()
    assert "O returns to the tour" in press(session, "space t > O > O")
    assert "2 of 23" in press(session, "t")
    assert "2 of 8" in press(session, "O")
    assert "O returns to the tour" in press(session, "w 'lake enter")


def test_a_figures_run_stays_in_the_tour():
    session = session_of()
    assert "This is one run behind that figure" in press(session, ": 'scene␣13 enter enter")
    assert "14 of 23" in press(session, ">")
    assert "t returns to the tour" in press(session, "shift+tab down enter")


def test_a_scenes_history_has_the_keys_again_on_a_return():
    assert "a chain of 3" in press(session_of(), ": 'scene␣20 enter > < left left")


def test_what_was_tried_in_a_scene_follows_it_on_a_page():
    session = session_of()
    press(session, "t > < x space > >")
    spans = lecture_spans(session.stepper.sitting.tree, with_bookmarked=True)
    titles = [chapter.title for span in spans for chapter in span.chapters.values()]
    assert [title[0] for title in titles] == [*"1123"]
    assert titles[1] == "1. Monte Carlo has to wait (reset)"


def test_an_exported_scene_has_its_lower_panel():
    cli("tour --scene 4 --steps 2 --out bias.cast")
    assert "400 samples" in Path("bias.cast").read_text("utf-8")
