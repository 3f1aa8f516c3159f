"""Learning curves, δ bars and sweeps, as they are drawn on a canvas."""

import re
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.base.spans import settled_span
from tdtui.exact.best import Best, best_possible, return_is_constant
from tdtui.lab.charts import by_episode, sweep_chart
from tdtui.lab.running import run_sweep
from tdtui.lab.sweep import Sweep, expand
from tdtui.learning.learner import Learner
from tdtui.learning.settings import resolve
from tdtui.render.charts.curves import draw_curves
from tdtui.render.charts.deltas import draw_deltas
from tdtui.render.charts.inks import faint, ramp_ink
from tdtui.render.charts.labels import kept_apart
from tdtui.render.charts.lineup import line_up
from tdtui.render.charts.plots import Axis, Plot
from tdtui.render.charts.sweep import draw_chart, verdict
from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.captions import draw_captioned
from tdtui.render.drawing.palette import THEMES, luminance, make_palette
from tdtui.timeline import curve
from tdtui.timeline.run import Run
from tdtui.worlds.catalog import load_world, parse_map

PALETTE = make_palette("256")
PALETTES = [PALETTE, make_palette("none"), make_palette("16", "light", ascii=True)]
NAMES = ["SARSA", "Q-learning"]


@cache
def fresh_view(world, algo):
    world = load_world(world)
    return Run(Learner(world, resolve(world, {"algo": algo, "seed": 1}))).view()


def curve_of(scores, lengths=10):
    scores, made = np.array(scores, float), curve.Curve()
    steps = np.broadcast_to(lengths, scores.shape).cumsum()
    made.add(np.column_stack((steps, scores, scores)))
    return made


def view_of(scores, lengths=10, world="cliff", algo="sarsa"):
    """A run whose episodes had these returns, or RMS errors."""
    return replace(fresh_view(world, algo), curve=curve_of(scores, lengths).view())


def curves(views, size=(80, 14), palette=PALETTE, **options):
    canvas = Canvas(*size, palette)
    draw_captioned(canvas, partial(draw_curves, views=views, **options))
    return canvas


def bars(deltas, size=(40, 5), palette=PALETTE):
    canvas = Canvas(*size, palette)
    view = replace(view_of([]), deltas=np.array(deltas, float))
    draw_captioned(canvas, partial(draw_deltas, view=view))
    return canvas


def dots(canvas, ink):
    """The columns and rows of a line."""
    return [
        (x, y)
        for y in range(canvas.height)
        for x in range(canvas.width)
        if canvas.inks[y][x] == ink and "⠀" < canvas.characters[y][x] <= "⣿"
    ]


def find(canvas, text):
    """The column and row where it last starts."""
    return [
        (line.rindex(text), y) for y, line in enumerate(canvas.text().split("\n")) if text in line
    ][-1]


def ink_of(canvas, text):
    x, y = find(canvas, text)
    return canvas.inks[y][x]


@pytest.mark.parametrize(
    ("world", "max_steps", "expected"),
    [
        ("cliff", None, (-13, True)),
        ("windy", None, (-15, True)),
        ("maze", None, (14, True)),
        ("lake", None, (14 / 17, False)),
        ("cliff", 5, (-5, True)),
        ("cliff", 10**9, (-13, True)),
        ("maze", 5, (5, True)),
        ("lake", 5, (0, False)),
        ("teleport", 3, (0, True)),
        ("teleport", 4, (10, True)),
        ("teleport", None, None),
    ],
)
def test_the_best_possible_is_the_known_optimum(world, max_steps, expected):
    assert best_possible(load_world(world), max_steps) == (expected and pytest.approx(expected))


@pytest.mark.parametrize(
    "text",
    [
        'grid = "Sa.G"\nstep_reward = 0\n[symbols]\na = { reward = 1 }',
        'grid = "S#G"',
        'grid = "HSG"\nstep_reward = 0\n[symbols]\nH = { kind = "hole", reward = -2 }\n'
        'G = { kind = "goal", reward = -1 }',
    ],
    ids=["a loop gains", "no way out", "never ending is best"],
)
def test_there_is_no_best_where_the_best_episode_never_ends(text):
    assert best_possible(parse_map(text)) is None


def test_steps_are_plotted_where_every_return_is_the_same():
    worlds = ("maze", "cliff", "lake", "teleport")
    assert [return_is_constant(load_world(name)) for name in worlds] == [True, False, False, False]
    view = view_of([1] * 20, [90] * 10 + [30] * 10, "maze")
    text = curves([view], best=best_possible(view.world)).text()
    assert re.search(r"Steps by episode +mean of episodes 11–20: 30\.0", text)
    assert "best 14" in text


def test_the_best_line_is_labelled_and_only_drawn_while_it_bounds_the_curve():
    canvas = curves([view_of([-50] * 20)], best=Best(-13, True))
    assert {y for _, y in dots(canvas, PALETTE.dim)} == {find(canvas, "best −13")[1]}
    lucky = view_of([-5] + [-50] * 19)
    assert "best" not in curves([lucky], best=Best(-13, True)).text()
    assert "best mean −13" in curves([lucky], best=Best(-13, False)).text()


def test_early_episodes_are_clipped_and_marked_and_others_are_not():
    later = [-20, -40] * 20
    clipped = curves([view_of([-3000, -900, *later])])
    assert re.search(r"≤−\d\d┤ *▼", clipped.text())
    assert len({y for x, y in dots(clipped, PALETTE.curve(0)) if x > 30}) >= 3
    assert not re.search("[≤≥▲▼]", curves([view_of([-70, *later])]).text())


def test_the_range_holds_the_later_part_of_every_curve():
    low, high = settled_span([np.full(50, -15.0), np.r_[-90_000, np.full(49, -800.0)]])
    assert -2000 < low < -800
    assert high == -15


def test_learners_line_up_by_episode_and_share_one_window():
    slow, quick = -np.arange(1.0, 204), -2 * np.arange(1.0, 501)
    views = [view_of(slow), view_of(quick)]
    lineup = line_up(views, 50)
    assert (lineup.size, lineup.window) == (5, range(104, 204))
    for scores, drawn in zip((slow, quick), lineup.curves, strict=True):
        assert drawn == pytest.approx(scores[:200].reshape(-1, 5).mean(axis=1))
    canvas = curves(views, (120, 14), names=NAMES)
    assert "104–203:  SARSA −154  Q-learning −307" in canvas.text()
    assert "Q-learning is 297 episodes further on" in canvas.text()
    assert len({max(dots(canvas, PALETTE.curve(index)))[0] for index in (0, 1)}) == 1


def test_the_window_is_exact_once_episodes_share_bins():
    scores = np.random.default_rng(0).normal(size=30_000)
    lineup = line_up([view_of(scores[:12_345]), view_of(scores)], 50)
    assert lineup.window == range(12_241, 12_341)
    assert lineup.means == pytest.approx([scores[12_240:12_340].mean()] * 2)


def test_one_episode_makes_no_headline_and_none_is_said():
    assert "−77" not in curves([view_of([-77]), view_of([-5, -6])]).text().split("\n")[0]
    canvas = curves([view_of([]), view_of([-30] * 10)], names=NAMES)
    assert "SARSA has ended no episode" in canvas.text()
    assert dots(canvas, PALETTE.curve(1))


@pytest.mark.parametrize("size", [(40, 5), (40, 7), (80, 14)])
def test_curves_that_coincide_both_show_and_are_named_in_their_colours(size):
    canvas = curves([view_of([-30] * 100)] * 2, size, names=NAMES, best=Best(-13, True))
    for index, name in enumerate(NAMES):
        assert len(dots(canvas, PALETTE.curve(index))) >= 8
        assert ink_of(canvas, name) == PALETTE.curve(index)
    assert re.search(r"51–100:.* −30\.0.* −30\.0", canvas.text())
    assert "best −13" in canvas.text()


def test_a_click_gives_the_episode_under_it():
    canvas = curves([view_of([-20] * 24 + [-40] + [-20] * 20)])
    x, y = max(dots(canvas, PALETTE.curve(0)), key=lambda dot: dot[1])
    row = [episode for column in range(80) if (episode := canvas.locate(column, y))]
    assert [row[0], canvas.locate(x, y), row[-1]] == [1, 25, 45]


def test_a_curve_knows_its_lengths_and_its_round_episode_ends(monkeypatch):
    monkeypatch.setattr(curve, "OWN_BINS", 100)
    lengths = np.random.default_rng(0).integers(1, 50, 2345)
    ends = lengths.cumsum()
    made, rows = curve.Curve(), np.column_stack((ends, 0 * ends, 0 * ends)).astype(float)
    assert made.episode_ends(10).tolist() == []
    made.add(rows[:57])
    earlier = made.end
    assert made.episode_ends(60).tolist() == ends[:57].tolist()
    made.add(rows[57:])
    expected = [part.mean() for part in np.split(lengths, range(500, 2345, 500))]
    assert made.view().means(500)[:, 3] == pytest.approx(expected)
    made.go_to(earlier)
    twin = curve.Curve()
    twin.copy_rows(made)
    assert made.episode_ends(1000).tolist() == ends[99::100].tolist()
    made.forget_future()
    assert made.episode_ends(20).tolist() == ends[9:57:10].tolist()
    assert twin.episode_ends(20).tolist() == ends[999::1000].tolist()


def filled(canvas, x, ink):
    """The eighths of a column that show an ink's colour."""
    eighths = 0
    for y in range(1, canvas.height):
        block = max(" ▁▂▃▄▅▆▇█".find(canvas.characters[y][x]), 0)
        if canvas.inks[y][x] == ink:
            eighths += block
        elif canvas.inks[y][x] == ink._replace(reverse=True):
            eighths += 8 - block
    return eighths


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 5])
def test_bars_of_both_signs_have_one_scale_and_the_latest_is_at_the_right(rows):
    canvas = bars([2, -2, 1, -1, 0.001, -0.001], (40, rows + 1))
    right, _ = find(canvas, "◀")
    assert right == 38
    up = [filled(canvas, x, PALETTE.rise) for x in range(right - 6, right, 2)]
    down = [filled(canvas, x, PALETTE.fall) for x in range(right - 5, right, 2)]
    assert up == down
    assert up[0] == 2 * up[1] > up[2] == 1
    assert ink_of(canvas, "−0.001") == ink_of(canvas, "δ") == PALETTE.delta.strong


def test_a_bar_beyond_the_scale_is_marked():
    text = bars([*np.linspace(-1, 1, 20), -100]).text()
    assert re.search(r"≤−1 .*▼◀", text)
    assert "≥" not in text


@cache
def swept(world, runs=3, episodes=20, **given):
    world = load_world(world)
    sweep = Sweep(world, expand(world, {"seed": 1, **given}), runs, episodes)
    return sweep, run_sweep(sweep)


def chart_on(chart, chosen=None, size=(80, 20), palette=PALETTE):
    canvas = Canvas(*size, palette)
    draw_chart(canvas, canvas.area, chart, chosen)
    return canvas


def test_no_curve_vanishes_and_two_algorithms_have_the_learners_colours():
    canvas = chart_on(sweep_chart(*swept("walk", 20, 100, algo="td0,mc", alpha="0.3,0.5,0.7,0.9")))
    for index, name in enumerate(("td0", "mc")):
        line = dots(canvas, PALETTE.curve(index))
        assert len(line) > 60
        assert ink_of(canvas, name) == PALETTE.curve(index)
        assert find(canvas, name) == (max(line)[0] + 2, max(line)[1])


def test_a_curve_that_is_far_off_or_has_no_result_is_still_named():
    chart = sweep_chart(*swept("walk", alpha="0.1,0.2,0.3", algo="td0,mc"))
    first, second = chart.curves
    far = chart_on(replace(chart, curves=[first, replace(second, y=second.y + 1e6)]))
    assert ink_of(far, "▲") == ink_of(far, "mc") == PALETTE.curve(1)
    assert "≥" in far.text()
    absent = chart_on(replace(chart, curves=[first, replace(second, y=second.y * np.nan)]))
    assert "No result: mc" in absent.text()


def test_a_curve_that_leaves_through_the_top_is_named_there():
    chart = sweep_chart(*swept("walk", alpha="0.1,0.2,0.3", algo="td0,mc"))
    first, second = chart.curves
    drawn = [replace(first, y=np.full(3, 0.5)), replace(second, y=np.array([0, 1, 2.0]))]
    canvas = chart_on(replace(chart, curves=drawn, y_range=(0, 1)))
    (x, y), (left, row) = find(canvas, "▲"), find(canvas, "mc")
    assert (x, y) == (pytest.approx(40, abs=2), row + 1)
    assert left <= x < left + 2


def test_an_ordered_setting_gets_the_ramp_in_order_and_the_lab_dims_the_others():
    chart = by_episode(*swept("walk", algo="n-step", n="8,1,2"))
    inks = [ramp_ink(PALETTE, shade) for shade in (1, 0, 0.5)]
    canvas = chart_on(chart)
    assert [ink_of(canvas, label) for label in ("n 8", "n 1", "n 2")] == inks
    canvas = chart_on(chart, (chart.curves[1], 0))
    assert [bool(dots(canvas, ink.strong)) for ink in inks] == [False, True, False]
    assert [bool(dots(canvas, faint(PALETTE, ink))) for ink in inks] == [True, False, True]


def test_a_legend_stands_in_where_the_names_do_not_fit():
    chart = by_episode(*swept("walk", algo="n-step", n="1,2,3,4,5,6,7,8"))
    assert "━" not in chart_on(chart).text()
    assert "━ n 1  ━ n 2" in chart_on(chart, size=(80, 8)).text()


def test_the_lab_names_no_best_across_problems():
    words = verdict(PALETTE, sweep_chart(*swept("walk", gamma="0,0.5,1")))
    assert "".join(text for text, _ in words).strip() == "No best: each γ is another problem."


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("depth", ["truecolor", "256", "16"])
def test_the_ramp_is_ordered_and_legible_on_the_paper(depth, theme):
    palette = make_palette(depth, theme)
    inks = dict.fromkeys(ramp_ink(palette, shade) for shade in np.linspace(0, 1, 10).tolist())
    lights, paper = [luminance(ink.fg) + 0.05 for ink in inks], luminance(palette.text.bg) + 0.05
    assert len(lights) == (4 if depth == "16" else 10)
    assert all(a < b for a, b in pairwise(lights))
    assert min(max(light / paper, paper / light) for light in lights) >= 3


def test_crowded_names_move_apart_and_others_stay():
    assert kept_apart([0, 0, 5, 5, 5, 9], 1, 0, 9) == [0, 1, 4, 5, 6, 9]


NUMBERS = st.floats() | st.sampled_from([0, 1e-300, -1e-300, 1e308, -1e308, 1])
SIZES = st.tuples(st.integers(20, 60), st.integers(1, 12))


def stays_inside(paint, size, palette):
    canvas = Canvas(size[0] + 4, size[1] + 4, palette)
    box = Rect(2, 2, *size)
    heading = paint(canvas, box)
    assert heading or canvas.text().strip()
    assert canvas.text().isascii() or not palette.ascii
    canvas.fill(box, palette.text)
    return not canvas.text().strip()


@given(
    st.lists(st.lists(NUMBERS, max_size=30), min_size=1, max_size=2),
    SIZES,
    st.sampled_from(PALETTES),
    st.sampled_from(["sarsa", "td0"]),
    NUMBERS,
)
def test_any_run_is_drawn_inside_any_box(scores, size, palette, algo, number):
    with np.errstate(all="ignore"):
        views = [replace(view_of(each, algo=algo), deltas=np.array(each, float)) for each in scores]
    best = Best(number, False) if np.isfinite(number) else None
    assert stays_inside(lambda c, box: draw_curves(c, box, views, number, (), best), size, palette)
    assert stays_inside(lambda c, box: draw_deltas(c, box, views[0], "SARSA"), size, palette)


@given(st.lists(NUMBERS, min_size=6, max_size=6), NUMBERS, SIZES, st.sampled_from(PALETTES))
def test_any_sweep_is_drawn_inside_any_box(heights, bound, size, palette):
    chart = sweep_chart(*swept("walk", alpha="0.1,0.2,0.3", algo="td0,mc"))
    ys = np.array(heights, float).reshape(2, 3)
    drawn = [replace(each, y=y) for each, y in zip(chart.curves, ys, strict=True)]
    chart = replace(chart, curves=drawn, y_range=(min(bound, heights[0]), max(bound, heights[0])))
    area = size[0] - 2, size[1]
    assert stays_inside(lambda c, box: draw_chart(c, box, chart, (drawn[0], 1)), area, palette)


def test_the_labels_of_a_narrow_axis_differ():
    canvas = Canvas(40, 7, make_palette("none"))
    Plot(canvas, canvas.area, Axis((0, 1)), Axis((0.5, 0.50004)))
    labels = [row.partition("┤")[0].strip() for row in canvas.text().splitlines() if "┤" in row]
    assert labels == ["0.50004", "0.50002", "0.5"]
