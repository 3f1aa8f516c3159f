import re
from itertools import pairwise, product, takewhile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.render.drawing.numbers import fitted
from tdtui.render.drawing.palette import THEMES, luminance, make_palette
from tdtui.render.drawing.scales import Scale
from tdtui.worlds.catalog import built_in
from tests.helpers import press, session_of

SMALL = (80, 24)


def world_rows(screen):
    """From under its caption to the rule of the step, and without the sidebar."""
    rows = [
        row.rpartition("│ ")[2] if len(row) > 30 and row[30] == "│" else row
        for row in screen.split("\n")
    ]
    return list(takewhile(lambda row: not row.startswith("─"), rows[3:]))


SIZES = SMALL, (100, 30), (120, 40), (200, 50)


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


def test_a_number_of_a_chain_or_a_grid_never_touches_the_next():
    for world, size in product(("walk19", "windy", "cliff"), (SMALL, (60, 20), (120, 40))):
        for row in world_rows(press(session_of(world, init=-0.78), "", size)):
            assert not re.search(r"\d[−.]\.?\d+[−.]|\d−", row), row


@pytest.mark.parametrize("size", [SMALL, (80, 23)])
@pytest.mark.parametrize(("world", "numbers"), [("cliff", 37), ("windy", 69), ("walk19", 19)])
def test_the_lectures_worlds_fit_80_columns_with_every_number(world, numbers, size):
    screen = press(session_of(world, init=-7), "", size)
    assert " ".join(world_rows(screen)).count("−7") == numbers
    assert "←" in screen


@pytest.mark.parametrize("world", built_in())
def test_every_world_alone_and_compared_shows_whole_with_its_arithmetic(world):
    session = session_of(world)
    for (keys, count), size in product((("space*30", 1), ("c space", 2)), SIZES):
        screen = press(session, keys if size == SMALL else "", size)
        assert not re.search("showing", screen)
        assert screen.count("reward ") >= count
        assert re.search(r"episode \d+ +step 3\d", screen)
        assert screen.endswith("? help  q quit")


def test_arrows_show_every_tie_and_only_on_visited_cells():
    session = session_of()
    screen = press(session, "d right up d v 'policy enter", SMALL)
    assert re.findall("[←↑↓→]{2,}", " ".join(world_rows(screen))) == ["←↓"]
    assert "the path loops at r3c0" in screen


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "value": "max Q", "policy": "Greedy policy", "q": r"Q\(s,a\)", "traces": r"0\.80", "delta": r"−1\.0",
        "visits": "Visits", "truth": r"(?s)q\*.*−13\.0", "error": r"(?s)Error against q\*.*\+1[12]\.\d",
    }.items(),
)  # fmt: skip
def test_every_grid_view(name, expected):
    screen = press(session_of(algo="q-lambda"), f"d up right right d v '{name} enter", SMALL)
    assert re.search(expected, "\n".join([screen.split("\n")[2], *world_rows(screen)]))


def test_no_finite_truth_is_said():
    assert "no finite value" in press(session_of("teleport", gamma=1), "v 'truth enter")


def test_a_learner_that_was_changed_is_named_for_both_its_settings():
    screen = press(session_of("walk", algo="td0"), "c o a 'td0 enter space*9 : 'alpha␣0.5 enter")
    assert "TD(0), α 0.1→0.5" in screen
    assert "TD(0), α 0.1 " in screen


def test_two_tall_worlds_stand_side_by_side_even_if_neither_fits():
    screen = press(session_of(), ": 'scene␣10 enter", (80, 23))
    assert re.search(r"r3 .*r3 ", screen)
    assert re.search(r"MC control ep \d ", screen)


def test_help_keeps_long_keys_apart_from_their_words():
    screen = press(session_of(), "space y ?", (200, 60))
    assert re.search(r"home end +.*\n.* Choose an update", screen)


def test_a_cell_that_shows_one_actions_q_is_explained():
    assert "that action's Q" in press(session_of(), "f / 'fall enter", (80, 24))


def test_a_change_stays_clear_of_the_next_cells_tag():
    screen = press(session_of("grid4x3", algo="value-iteration"), "space*14", (100, 30))
    assert "▲0.720 +1" in screen


def test_the_error_of_sweeps_is_the_latest_and_no_mean():
    screen = press(session_of("corners", algo="policy-iteration"), "/ 'stable enter")
    assert re.search(r"after sweep 117: 0\s", screen)


def test_no_best_number_of_steps_where_only_holes_end_an_episode():
    Path("lake.txt").write_text("SFH\nFHH\nHHG")
    assert "Return" in press(session_of("lake.txt"), "e e")


def test_compared_wedges_keep_several_rows_above_a_curve():
    screen = press(session_of(), "c V V f 5", (80, 24))
    assert len(re.findall(r"(?m)^r\d .*r\d ", screen)) == 3


def test_a_key_that_is_too_long_loses_only_its_last_entries():
    session = session_of("windy", algo="sarsa-lambda")
    captions = [press(session, "space", (80, 23)).split("\n")[2] for _ in range(12)]
    assert all(" trace " in caption for caption in captions)
    assert any("that action's Q" in caption for caption in captions)
