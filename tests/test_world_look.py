"""What a world's picture tells: where the agent came from, and which entries changed."""

import re
from pathlib import Path

import numpy as np
import pytest

from tdtui.api import load_world
from tdtui.learning.paths import greedy_path
from tdtui.learning.reference import reference
from tdtui.render.charts.plots import sparkline
from tdtui.render.drawing.palette import make_palette
from tdtui.render.drawing.scales import Scale
from tdtui.render.world.tiles import Tiles
from tdtui.render.world.views import StateValues, path_note, scales_of
from tests.app import screen_of
from tests.helpers import cli, press, session_of, setup_of

SMALL = (80, 24)
PALETTE = make_palette("256")


def cell(session, row, column):
    """The text and the fill of the cell that the rulers name so."""
    screen = screen_of(session)
    first, second = (screen.find(f"c{each} ")[0] for each in (0, 1))
    canvas, width, y = screen.canvas, second - first, screen.find(f"r{row} ")[1]
    x = first + column * width - (width - 1) // 2
    return "".join(canvas.characters[y][x : x + width]), canvas.inks[y][x + 2].bg


def ink_of(session, text):
    x, y = screen_of(session).find(text)
    return screen_of(session).canvas.inks[y][x]


def test_the_rulers_light_the_cells_of_the_step_in_the_colours_that_those_wear():
    session = session_of()
    screen = press(session, "d up up right", SMALL)
    assert re.search(" +".join(f"c{column}" for column in range(12)), screen)
    assert (cell(session, 1, 0)[1], cell(session, 1, 1)[1]) == (PALETTE.origin.bg, PALETTE.agent.bg)
    assert [ink_of(session, name).plain for name in ("c0 ", "c1 ", "c2 ")] == [
        PALETTE.state, PALETTE.next_state, PALETTE.dim,
    ]  # fmt: skip
    assert re.search("○━+▼?→●", screen)


def test_printed_worlds_have_rulers_and_solve_leads_with_the_optimum():
    printed = cli("solve --world cliff")
    assert re.search(r"(?s)c0 +c1 .*c11\n *r0 .*\n *r3 ", printed)
    assert printed.index("v*") < printed.index("ε-greedy") < printed.index("random policy")


def test_a_late_update_takes_the_colour_of_s_and_says_whose_it_is():
    session = session_of("windy", algo="n-step", n=3)
    assert "for r3c0, which it left 3 steps ago" in press(session, "d down down down", SMALL)
    assert cell(session, 3, 0)[1] == PALETTE.origin.bg
    assert ink_of(session, "○ r5c0") == PALETTE.text.strong


def test_compared_chains_line_up_and_stand_apart():
    rows = press(session_of("walk"), "e*5 c", SMALL).split("\n")
    values = next(row for row in rows if len(re.findall(r"0\.\d\d\d", row)) == 10)
    assert re.search(r"\+1 +0 ", values)


def test_small_worlds_are_compared_side_by_side_where_that_makes_them_larger():
    screen = press(session_of("lake"), "c V V", (160, 48))
    assert re.search(r"c0 +c1 +c2 +c3 +c0 +c1 +c2 +c3", screen)


def test_the_head_of_a_move_does_not_double_the_actions_arrow():
    session = session_of()
    press(session, "e*30 space*3", SMALL)
    assert cell(session, 2, 0)[0].rstrip() == "┃↑−10"


def test_the_cursor_does_not_hide_the_agent():
    assert "●" in press(session_of("windy"), "space*3 right", SMALL).split("wind ")[0]


def test_a_fall_marks_the_cliff_and_the_cell_names_the_action_that_changed():
    session = session_of()
    screen = press(session, "d right", SMALL)
    assert re.search("→ ?−50", cell(session, 3, 0)[0])
    assert "−100" in cell(session, 3, 1)[0]
    assert screen.count("cliff −100") == 1


def test_the_wind_and_a_slip_are_drawn():
    windy = session_of("windy")
    assert "wind lifted it 1" in press(windy, "d right*4", SMALL)
    assert (cell(windy, 3, 4)[0].count("↑"), cell(windy, 2, 4)[1]) == (1, PALETTE.agent.bg)
    lake = session_of("lake")
    screen = press(lake, "d", SMALL)
    while "driven right, slipped down" not in screen:
        screen = press(lake, "right")
    assert "×" in screen.split("driven")[0]


def test_a_cell_whose_best_action_is_untried_does_not_glow():
    session = session_of()
    press(session, "d up right right right", SMALL)
    assert cell(session, 2, 0)[1] == PALETTE.untried.bg


@pytest.mark.parametrize("size", [SMALL, (120, 40)])
@pytest.mark.parametrize("algo", ["td-lambda", "mc", "n-step"])
def test_traces_and_owed_updates_are_a_tail_that_fades(algo, size):
    session = session_of("windy", algo=algo, **({"n": 8} if algo == "n-step" else {}))
    press(session, "d down down down right right right", size)
    tail = [ink.bg for ink in PALETTE.tail]
    levels = [tail.index(cell(session, *place)[1]) for place in ((3, 0), (5, 0), (6, 1))]
    assert levels[0] < levels[1] < levels[2]


def test_the_greedy_path_is_one_line_over_muted_cells():
    session = session_of()
    screen = press(session, "f*5 V", SMALL)
    assert "path: 13 steps" in screen
    assert re.search("┏━{60,}┓", screen)
    assert cell(session, 0, 5)[1] in {ink.bg for ink in PALETTE.muted}


def test_the_q_view_fits_the_cliff_and_has_the_numbers_of_the_step_and_the_cursor():
    session = session_of(init=-20)
    screen = press(session, "d up right d v 'q enter up up", SMALL)
    assert "showing" not in screen
    assert re.search(r"r2c0 ↑ −20.0 → −20.5 ↓ −20.0 ← −20.0 +r2c1 ↑ .*\n r1c1 ↑ ", screen)
    assert ink_of(session, "→ −20.5") == PALETTE.origin
    y = screen_of(session).find("r2 ")[1]
    lit = [
        x for x, ink in enumerate(screen_of(session).canvas.inks[y]) if ink.bg == PALETTE.origin.bg
    ]
    assert lit and max(lit) > screen_of(session).find("c0")[0] + 1


def test_a_chains_bars_start_from_zero():
    session = session_of("walk19", algo="td0", alpha=0.1)
    press(session, "f*3", (120, 40))
    canvas, fills = screen_of(session).canvas, {ink.bg for ink in PALETTE.values}

    def rows_of_bar(name):
        x, foot = screen_of(session).find(f" {name}   ")
        return [y for y in range(3, foot) if canvas.inks[y][x + 1].bg in fills]

    assert min(rows_of_bar("B")) == max(rows_of_bar("Q")) + 1
    assert re.search("[⠁-⣿]", screen_of(session).text.split(" B ")[0].split("true value")[1])


def test_taxi_is_its_map():
    session = session_of("gym:Taxi")
    screen = press(session, "space", (120, 40))
    state, layout = session.stepper.timeline.views()[0].agent, session.stepper.world.layout
    passenger, destination = layout.errand(state)
    assert layout.fences == {(0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)}
    assert f"passenger P at {passenger}, destination ◆ {destination}" in screen
    assert ("c4" in screen, "c5" in screen, "┃" in screen) == (True, False, True)
    assert re.search(r"\d[←↑↓→▲▼]┃", press(session, "f*3 space*9", SMALL))
    assert press(session, "V V").count("◆") == 2


@pytest.mark.parametrize("view", ["value", "policy"])
def test_the_quick_way_to_draw_a_large_map_gives_the_same_cells(view, monkeypatch):
    Path("big.txt").write_text(
        "S" + "." * 29 + "\n" + ("." * 12 + "#" + "." * 17 + "\n") * 12 + "." * 29 + "G"
    )
    session = session_of("big.txt", algo="sarsa-lambda")
    press(session, f"g '3000 enter v '{view} enter", SMALL)
    quick = screen_of(session).canvas
    monkeypatch.setattr(Tiles, "dots", lambda tiles, states: [*map(tiles.dot, states)])
    plain = screen_of(session).drawn_afresh()
    assert (quick.text(), quick.inks) == (plain.text(), plain.inks)
    assert len(re.findall("[←↑→↓]", quick.text())) > 50


def test_a_teleport_says_where_it_leads():
    assert re.search(r"→r4c1 .*→r2c3", press(session_of("teleport"), ""))


def test_one_learners_outliers_leave_the_others_colours_alone():
    world = load_world("cliff")

    def ranges(*lowest):
        fields = [StateValues("", np.resize([low, 0.0], 49), world.active) for low in lowest]
        return [(scale.low, scale.high) for scale in scales_of(world, fields)]

    assert ranges(-14, -800) == [(-15, 0), (-800, 0)]
    assert ranges(-14, -19) == [(-20, 0), (-20, 0)]


def test_a_lake_whose_goal_is_cut_off_says_so():
    Path("shut.txt").write_text("SFH\nFHH\nHHG")
    assert "can only end in a hole" in load_world("shut.txt").warning
    assert not load_world("lake").warning
    world = load_world("shut.txt")
    q = np.zeros(world.allowed.shape)
    q[:, world.actions.index("down")] = 1
    path = greedy_path(world, q, world.active)
    assert path_note(world, path) == "the path ends in a hole after 2 steps"


@pytest.mark.parametrize(
    ("name", "note"),
    [("lake", "the path waits at r0c0 for a slip"), ("cliff", "the path loops at r3c0")],
)
def test_a_path_into_a_wall_loops_only_if_it_cannot_slip_on(name, note):
    world = load_world(name)
    q = np.zeros(world.allowed.shape)
    q[:, world.actions.index("left")] = 1
    assert path_note(world, greedy_path(world, q, world.active)) == note


def test_the_best_policy_on_ice_is_not_said_to_loop():
    report = " ".join(cli("run --world lake --algo value-iteration --episodes 100").split())
    assert report.endswith("Greedy path waits at r0c0 for a slip.")
    figure = cli("figure cliff --world lake --runs 1 --seed 3568")
    assert "waits for a slip" in figure
    assert "loops" not in figure


def test_the_greedy_path_on_gymnasiums_lake_does_not_slip():
    setup = setup_of("gym:FrozenLake-v1")
    world = setup.world
    q = np.zeros_like(reference(world, setup.learners[0]).q)
    q[:, world.actions.index("down")] = 1
    assert greedy_path(world, q, world.active).states == (0, 4, 8, 12)


def test_the_rounding_of_an_exact_zero_makes_no_scale():
    # The middle of the walk is worth 0, which the solver gives as 1e-17.
    session = session_of("walk19")
    assert "e−1" not in press(session, "")
    x, y = screen_of(session).find("error 0.000")
    assert screen_of(session).canvas.inks[y][x + len("error ")] == PALETTE.dim
    assert Scale.of(np.array([-2e-16, 1e-17]), "signed") == Scale(-1, 1, "signed")
    assert Scale.of(np.array([-2e-16, 1e-17])) == Scale(0, 1)
    assert Scale.of(np.array([1e-17, -1e-17] * 15 + [5, 7])) == Scale(0, 8)
    assert sparkline(np.array([0, 1e-17])) == "▁▁"


def test_printed_bars_hang_as_far_as_they_rise(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    rows = cli("solve --world walk19").split("\n")
    top, zero, foot = (
        next(y for y, row in enumerate(rows) if label in row) for label in (" 1 ▔", " 0 ▁", "-1 ▁")
    )
    assert (zero - top + 1, foot - zero) == (3, 3)
    assert rows[zero + 1].split() == ["███"] * 7 + ["▀▀▀", "▔▔▔"]
    # In colour, the 2.7 rows of −0.9 end under two eighths of paper.
    assert re.search(r"\[7;[\d;]+m▂▂▂", cli("solve --world walk19 --color 256"))
