import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.learning.algorithms import ALGORITHMS
from tdtui.render.numbers import fitted
from tdtui.render.palette import THEMES, luminance, make_palette
from tdtui.render.scales import Scale
from tdtui.render.step import step_remarks
from tdtui.worlds.catalog import built_in
from tests.helpers import ROOT, press, session_of, timeline_of

SMALL = (80, 24)


def contrast(ink):
    darker, lighter = sorted(map(luminance, (ink.fg, ink.bg)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("depth", ["truecolor", "256", "16"])
def test_ramps_are_ordered_and_text_is_legible(depth, theme):
    palette = make_palette(depth, theme)
    assert all(luminance(a.bg) < luminance(b.bg) for a, b in pairwise(palette.values))
    roles = (
        palette.text,
        palette.accent,
        palette.agent,
        palette.goal,
        palette.selected,
        palette.tile,
        palette.other_tile,
        palette.untried,
        palette.origin,
        *palette.tail,
        *palette.muted,
    )
    assert min(map(contrast, (*palette.values, *palette.signed, *roles))) >= 4.5
    symbols = palette.state, palette.next_state, palette.reward, palette.delta
    words = palette.dim, palette.good, palette.bad, palette.cliff, palette.rise, palette.fall
    assert min(map(contrast, (*symbols, *words, *palette.series))) >= 3
    assert len(set(symbols)) == 4


def test_one_outlier_does_not_flatten_the_scale():
    scale = Scale.of(np.r_[np.linspace(-13, -1, 30), -113])
    assert (scale.low, scale.high, scale.clipped) == (-15, 0, (True, False))


@given(st.floats(), st.integers(3, 8))
def test_a_fitted_number_fits_and_is_close(x, width):
    text = fitted(x, width)
    assert len(text) <= width
    if re.fullmatch(r"−?[\d.]+", text) and abs(x) >= 1:
        assert float(text.replace("−", "-")) == pytest.approx(x, abs=0.5)


def test_the_golden_frame():
    screen = press(session_of("walk", algo="td-lambda", lam=0.5, seed=7), "d left right*4 d", SMALL)
    assert screen + "\n" == (ROOT / "tests/data/walk-80x24.txt").read_text("utf-8")


@pytest.mark.parametrize(("world", "numbers"), [("cliff", 37), ("windy", 69), ("walk19", 19)])
def test_the_lectures_worlds_fit_80_by_24_with_every_number(world, numbers):
    grid, arithmetic = press(session_of(world, init=-7), "", SMALL).split("This step")
    assert len(re.findall(r"−7\.0", grid)) == numbers
    assert "←" in arithmetic


@pytest.mark.parametrize("size", [SMALL, (120, 40), (200, 50)])
@pytest.mark.parametrize("world", built_in())
def test_every_world_alone_and_compared_shows_whole_with_its_arithmetic(world, size):
    session = session_of(world)
    for keys, count in (("space*30", 1), ("c space", 2)):
        screen = press(session, keys, size)
        assert not re.search(r"rows? \d|columns? \d", screen)
        assert screen.count("reward ") >= count
        assert re.search(r"episode \d+ +step 3\d", screen)
        assert screen.endswith("? help  q quit")


def evaluated(text):
    return eval(text.replace("−", "-").replace("·", "*").replace("^", "**"))


@pytest.mark.parametrize("algo", ALGORITHMS)
@pytest.mark.parametrize(
    "options", [{}, {"summed": True, "max_steps": 4}, {"alpha": "1/n", "max_steps": 5}]
)
def test_every_sum_on_the_screen_is_right(algo, options):
    timeline, palette, checked = (
        timeline_of("grid4x3", algo=algo, init=0.3, **options),
        make_palette("none"),
        0,
    )
    for _ in range(150):
        timeline.advance(1)
        record = timeline.runs[0].record
        shown = {}
        for remark in step_remarks(record, palette):
            line = "".join(text for text, _ in remark.line)
            if target := re.search(r"  G = .* = (\S+)$", line):
                line = line.replace("(G ", f"({target[1]} ")
            for numbers, result in re.findall(
                r"(?:=|←|holds) ([−\d(][−+·^()\d. e]*) = (\S+)", line
            ):
                assert evaluated(numbers) == pytest.approx(evaluated(result), abs=0.002), line
                checked += 1
            if update := re.match(r"[VQ]\((\w+),?(\w*)\) ← .*? = (\S+)(  G|$)", line):
                action = record.world.actions.index(update[2]) if update[2] else 0
                shown[record.world.states.index(update[1]), action] = evaluated(update[3])
        assert shown == pytest.approx({entry: record.after[entry] for entry in shown}, abs=0.001)
        assert record.settings.summed or {*zip(*record.change.nonzero(), strict=True)} <= set(shown)
    assert checked > 50


@pytest.mark.parametrize(
    ("world", "options", "phrase"),
    [
        ("lake", {}, r"Chose \w+ \(.*\), slipped \w+"),
        ("windy", {}, "wind lifted it 2"),
        ("cliff", {}, r"\(explored\)"),
        ("cliff", {}, "fell off the cliff"),
        ("cliff", {"algo": "sarsa"}, r"Uses A′ = \w+ \(.*\), not the max"),
        ("cliff", {"algo": "q-lambda"}, "is not greedy: the traces of .* are cut"),
        ("cliff", {"max_steps": 5}, "Cut off here"),
        ("walk19", {}, r"Waiting: V\(J\) needs 3 more rewards"),
        ("walk", {"algo": "mc"}, "Waiting for the episode to end"),
        ("teleport", {}, "was teleported"),
    ],
)
def test_this_step_says_what_happened(world, options, phrase):
    timeline, palette = timeline_of(world, **options), make_palette("none")
    told = ""
    while timeline.step < 600:
        timeline.advance(1)
        told += (
            "".join(
                text
                for remark in step_remarks(timeline.runs[0].record, palette, 4)
                for text, _ in remark.line
            )
            + "\n"
        )
    assert re.search(phrase, told)


def test_arrows_show_every_tie_and_only_on_visited_cells():
    session = session_of()
    grid = press(session, "d right d v 'policy enter").split("This step")[0]
    assert re.findall("[←↑↓→]+", grid) == ["←↑↓"]
    assert "the path is unexplored" in grid
    assert "the path loops at r3c0" in press(session, "d up down d")


@pytest.mark.parametrize(
    "name", ["value", "policy", "q", "traces", "delta", "visits", "truth", "error"]
)
def test_every_grid_view(name):
    expected = {
        "value": "max Q", "policy": "Greedy policy", "q": r"Q\(s,a\)", "traces": r"0\.80", "delta": r"−1\.0",
        "visits": "Visits", "truth": r"(?s)q\*.*−13\.0", "error": r"(?s)Error against q\*.*\+1[12]\.\d",
    }  # fmt: skip
    screen = press(session_of(algo="q-lambda"), f"d up right right d v '{name} enter")
    assert re.search(expected[name], screen.split("This step")[0])


@pytest.mark.parametrize("size", [SMALL, (120, 40), (200, 50)])
def test_the_q_view_shows_the_agents_values_whole(size):
    grid = press(session_of(init=-20), "d right left d v 'q enter", size).split("This step")[0]
    assert re.search(r"−70(?!\d)", grid)
    assert not re.search(r"[●○]\d|…", grid)


def test_no_finite_truth_is_said():
    assert "no finite value" in press(session_of("teleport", gamma=1), "v 'truth enter")
