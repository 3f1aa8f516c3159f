"""What is seen of a world that has no map: its graph, or else its table."""

import random
import re
from itertools import combinations
from pathlib import Path

import pytest

from tdtui.render.drawing.canvas import Canvas, Rect
from tdtui.render.drawing.palette import make_palette
from tdtui.render.stepper import pictures_of
from tdtui.render.world import draw_world
from tdtui.render.world.graph import fitted_graph
from tdtui.render.world.graph.edges import edges_of, labels_of, taken_label
from tdtui.worlds.catalog import load_world
from tests.app import screen_of
from tests.helpers import cli, press, session_of

SMALL, LARGE = (80, 24), (120, 40)
PALETTE = make_palette("256")
HEADS = "▶◀▲▼"
DOORS = {2: [3], 0: [4], 1: [3, 5], 3: [1, 2, 4], 4: [0, 3, 5], 5: [1, 4, 5]}
TEXTBOOK = {
    "alternation": """
A,B,1,1
B,A,1,0
""",
    "robot": """
high,search,high,0.8,2
high,search,low,0.2,2
high,wait,high,1,1
low,search,low,0.6,2
low,search,high,0.4,-3
low,wait,low,1,1
low,recharge,high,1,0
""",
    "car": """
cool,slow,cool,1,1
cool,fast,cool,0.5,2
cool,fast,warm,0.5,2
warm,slow,cool,0.5,1
warm,slow,warm,0.5,1
warm,fast,overheated,1,-10
""",
    "student_process": """
Class 1,Class 2,0.5,-2
Class 1,Facebook,0.5,-2
Class 2,Class 3,0.8,-2
Class 2,Sleep,0.2,-2
Class 3,Pass,0.6,-2
Class 3,Pub,0.4,-2
Pass,Sleep,1,10
Pub,Class 1,0.2,1
Pub,Class 2,0.4,1
Pub,Class 3,0.4,1
Facebook,Facebook,0.9,-1
Facebook,Class 1,0.1,-1
""",
    "student": (Path(__file__).parent / "data/student.csv").read_text("utf-8").partition("\n")[2],
    "rooms": "\n".join(
        f"room {room},to {to},room {to},1,{100 * (to == 5)}" for room in DOORS for to in DOORS[room]
    ),
}
LONG = "a very long name of a state that goes on and on and on"
ODD = "\n".join(
    [
        f"[bold]x,left,{LONG},1,-1",
        "[bold]x,右へ進む,状態,1,2",
        *(f"{LONG},an action with a long name {n},状態,1,{n}" for n in range(12)),
        "状態,up,bell\x07,1,0",
    ]
)


def file_of(rows):
    lines = rows.strip().split("\n")
    action = "action," if lines[0].count(",") == 4 else ""
    Path("w.csv").write_text(
        "\n".join([f"state,{action}next_state,probability,reward", *lines]), "utf-8"
    )
    return "w.csv"


def opened(rows, **given):
    return session_of(file_of(TEXTBOOK.get(rows, rows)), gamma=0.9, **given)


def ring(count, actions=("hold", "skip")):
    """Action n leads n + 1 states on."""
    return "\n".join(
        f"s{state},{action},s{(state + 1 + n) % count},1,{n + 1}"
        for state in range(count)
        for n, action in enumerate(actions)
    )


def panel(session):
    screen = screen_of(session)
    region = screen.app.screen.query_one("#grid").region
    rows = screen.canvas.characters[region.y : region.bottom]
    return "\n".join("".join(row[region.x :]) for row in rows)


def ink_at(session, text):
    x, y = screen_of(session).find(text)
    return screen_of(session).canvas.inks[y][x]


def cursor(session):
    return session.stepper.world.states[session.stepper.display.cursor]


@pytest.mark.parametrize("size", [SMALL, (100, 30), LARGE, (200, 50)])
@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_textbooks_world_is_a_graph_with_every_label_in_full(name, size):
    session = opened(name)
    press(session, "", size)
    world, seen = session.stepper.world, panel(session)
    assert all(state in seen for state in world.states[:-1])
    assert sum(map(seen.count, HEADS)) == len(edges_of(world))
    assert "…" not in seen
    assert "⌂" in seen


def test_a_label_has_the_action_the_chance_and_the_reward():
    screen = press(opened("robot"), "", SMALL)
    assert re.search("─ search 20% [+]2 ─+▶", screen)
    assert re.search("◀─+ search 40% −3 ─", screen)
    assert re.search("◀─+ recharge ─", screen)
    assert "╭ search 80% +2 ╮" in screen


@pytest.mark.parametrize(
    ("chance", "text"), [(0.125, "12.5%"), (1 / 3, "≈33%"), (0.9999, ">99%"), (1e-9, "<1%")]
)
def test_a_chance_is_not_rounded_unawares(chance, text):
    world = load_world(file_of(f"A,B,{chance},1\nA,A,{1 - chance},0"))
    assert taken_label(world, (0, 0, 0)).text == f"{text} +1"


def test_ten_gambles_share_an_edge_that_names_the_one_taken():
    session = session_of("bias")
    assert "b1–b10 −1.1 or +0.9" in press(session, "", SMALL)
    screen = press(session, "d left 7")
    assert re.search(r"━ b7 50% (−1\.1|\+0\.9) ━+▶", screen)
    assert "b1–b10" not in screen
    assert ink_at(session, "b7 50%") == PALETTE.agent


def test_names_wear_the_colours_of_the_step_and_values_keep_their_own():
    session = opened("alternation")
    press(session, "space*9", SMALL)
    canvas, values = screen_of(session).canvas, {ink.bg for ink in PALETTE.values}
    for marker, ink in (("○", PALETTE.origin), ("●", PALETTE.agent)):
        x, y = screen_of(session).find(marker)
        assert canvas.inks[y][x].bg == ink.bg
        assert canvas.inks[y + 1][x].bg in values
    assert re.search(r"▲0\.\d+", panel(session))


def test_an_action_that_is_not_the_best_shows_its_own_q():
    session = opened("car", alpha=0.5)
    press(session, "d", SMALL)
    while "overheated  reward" not in press(session, "2"):
        pass
    assert ink_at(session, "fast −5.000▼") == PALETTE.origin


def test_a_trace_and_a_chain_of_bootstraps_are_drawn():
    session = opened("A,B,1,0\nB,C,1,0\nC,D,1,0\nD,E,1,1", algo="td-lambda")
    press(session, "space*3", LARGE)
    assert ink_at(session, "  B  ").bg in {ink.bg for ink in PALETTE.tail}
    session = opened("A,B,1,0\nB,C,1,0\nC,D,1,1", algo="td0")
    assert "a chain of 3 updates" in press(session, "e*3 right left*3 y left*3", LARGE)
    assert panel(session).count("━▶") == 3
    assert ink_at(session, "━━━▶").fg == PALETTE.reward.fg


def test_the_policy_view_lights_the_edges_of_the_best_actions():
    screen = press(opened("robot", epsilon=0.5), "g '5000 enter V", SMALL)
    assert re.search("◀━+ recharge ━", screen)
    assert re.search("━ search 20% [+]2 ━+▶", screen)
    assert ("╭ wait +1 ╮" in screen) or ("╰ wait +1 ╯" in screen)


@pytest.mark.parametrize("name", ["bias", "robot", "student", "rooms"])
def test_the_q_view_has_a_number_for_every_action(name):
    session = session_of("bias") if name == "bias" else opened(name)
    screen = press(session, "e*3 V V", SMALL)
    world, seen = session.stepper.world, panel(session)
    assert "wedge" not in screen
    assert "▶" in seen
    for action, name in enumerate(world.actions):
        found = re.findall(f"{name} +[−≈]?[.0-9]+", seen)
        assert len(found) >= world.allowed[world.active, action].sum()


def test_without_colours_nodes_have_sides_and_the_move_stands_out():
    session = opened("robot", palette=make_palette("none", ascii=True))
    screen = press(session, "d 2", SMALL)
    assert re.search(r"\( +low +\)", screen)
    assert re.search(r"\+=* wait \+1 =*\+", screen)
    assert ink_at(session, "@").reverse


def test_compared_graphs_stand_side_by_side_and_give_way_to_tables():
    assert re.search("▶.*▶", press(opened("alternation"), "c", SMALL))
    session = opened("student")
    assert re.search("state +value +best +state", press(session, "space c", SMALL))
    press(session, "", (200, 50))
    assert panel(session).count("facebook −1") >= 2


def test_arrows_and_clicks_follow_the_graph():
    session = opened("student_process")
    press(session, "right", LARGE)
    assert cursor(session) == "Class 1"
    for key, down, across in (("right", 0, 1), ("down", 1, 0), ("left", 0, -1), ("up", -1, 0)):
        before = screen_of(session).find("[")
        press(session, key)
        x, y = screen_of(session).find("[")
        assert ((y > before[1]) - (y < before[1]), (x > before[0]) - (x < before[0])) == (
            down,
            across,
        )
    screen_of(session).click(*screen_of(session).find("Sleep"))
    assert "Sleep, terminal" in screen_of(session).text


def test_a_large_world_is_a_table_that_follows_the_agent_and_the_cursor():
    session = opened(ring(100))
    screen = press(session, "d 2*20 d", SMALL)
    first, last = map(int, re.search(r"rows (\d+)–(\d+) of 100", screen).groups())
    assert first <= 41 <= last
    assert re.search(r"○ +s38 +0\.200▲ +skip", screen)
    assert ink_at(session, "s40 ").bg == PALETTE.agent.bg
    press(session, "right down", SMALL)
    y = screen_of(session).find("[s41]")[1]
    press(session, "right", SMALL)
    assert screen_of(session).find(f"[{cursor(session)}]")[1] == y
    assert "of 100" in press(session, "right*30 down*9", SMALL)
    assert cursor(session) == "s99"
    screen_of(session).click(*screen_of(session).find("s97"))
    assert cursor(session) == "s97"


def test_a_table_keeps_the_state_that_was_left_in_sight():
    rows = ring(100) + "\ns0,leap,s80,1,5"
    assert re.search(r"(?s)● +s80 .*○⌂ s0 +0\.500▲ +leap", press(opened(rows), "d 3", SMALL))


def test_a_table_has_q_by_action_or_says_how_many_it_leaves_out():
    assert re.search(r"hold +skip\n.*s0 +0 +0\.200", press(opened(ring(20)), "d 2 V V", SMALL))
    many = ring(70, [f"a{n}" for n in range(64)])
    assert re.search(r"s0 +a8 +0\.900 +a0 .* …\d\d", press(opened(many), "d 9 V V", SMALL))


@pytest.mark.parametrize(("states", "actions"), [(2, 3), (3, 6), (20, 2), (70, 64)])
@pytest.mark.parametrize("keys", ["d 2", "d 2 V", "d 2 V V"])
def test_an_action_that_is_a_number_has_room_for_its_a(states, actions, keys):
    def seen(prefix):
        session = opened(ring(states, [f"{prefix}{n}" for n in range(actions)]))
        press(session, keys, SMALL)
        return panel(session)

    assert seen("") == seen("a")


def test_the_arithmetic_tells_a_numbered_action_from_its_q():
    assert "Q(s1,·)  a0 0  a1 0" in press(opened(ring(3, "01")), "d 1", (160, 48))


def test_odd_names_stay_text_and_leave_room_for_the_numbers():
    session = opened(ODD)
    screen = press(session, "d 1", SMALL)
    assert "○ [bold]x → ● a very long…d on  reward −1  driven left" in screen
    assert "←" not in panel(session)
    screen = press(session, "1")
    assert re.search(r"Q\(a very long…d on,an action w…me 0\)", screen)
    assert "bell\\x07" in screen


def test_the_inspector_says_how_many_actions_it_leaves_out():
    session = opened(ring(70, [f"a{n}" for n in range(64)]))
    screen = press(session, "d 9 d right up*9", LARGE)
    assert re.search(r"(?s)a8 +0\.900.*\+\d+ more, none better", screen)


def test_an_action_called_left_is_no_arrow_without_a_map():
    screen = press(session_of("bias"), "", LARGE)
    assert re.search(r"left +0 .*\n +right +0", screen)
    assert "→  the best actions" not in screen


@pytest.mark.parametrize("algo", ["td-lambda", "sarsa", "expected-sarsa", "mc-control"])
def test_every_panel_and_view_takes_odd_names(algo):
    session = opened(ODD, algo=algo)
    for key in ["space*4", *"23456", "y", "left", "escape", "c", *"VVVVVVV", "Z"]:
        assert "failed to draw" not in press(session, key, SMALL)


def test_print_has_every_state_up_to_a_bound():
    assert "search 40% -3" in cli(f"solve --world {file_of(TEXTBOOK['robot'])} --gamma 0.9")
    printed = cli(f"run --world {file_of(ring(200))} --gamma 0.9 --steps 50")
    assert set(re.findall(r"\bs\d+\b", printed)) == {f"s{state}" for state in range(200)}
    printed = cli(f"run --world {file_of(ring(900))} --gamma 0.9 --steps 50")
    assert re.search(r"rows 1–50\d of 900", printed)


@pytest.mark.parametrize(
    ("rows", "texts"), [(TEXTBOOK["robot"], ["search 40% −3", "low"]), (ring(30), ["s29"])]
)
def test_a_picture_has_the_graph_or_the_states(rows, texts):
    cli(f"run --world {file_of(rows)} --gamma 0.9 --steps 300 --out x.svg")
    assert all(text in Path("x.svg").read_text("utf-8") for text in texts)


def random_rows(rng):
    names = rng.choice([["s"], ["state "], ["状態", "a rather long name ", "x"]])
    states = [f"{rng.choice(names)}{n}" for n in range(rng.randint(1, 9))]
    actions = rng.choice(
        [[""], ["go,"], ["left,", "right,"], ["a1,", "a2,", "a3,", "wait a while,"]]
    )
    rows = []
    for state in states[: max(len(states) - rng.randint(0, 1), 1)]:
        for action in rng.sample(actions, rng.randint(1, len(actions))):
            for chance in rng.choice([[1], [1], [0.25, 0.75], ["1/3", "2/3"]]):
                reward = rng.choice([0, 1, -1, 0.125, -1000])
                rows.append(f"{state},{action}{rng.choice(states)},{chance},{reward}")
    return "\n".join(rows)


def cells(area):
    return {(x, y) for x in range(area.x, area.right) for y in range(area.y, area.bottom)}


def touching(points):
    return {(x + a, y + b) for x, y in points for a, b in ((0, 1), (1, 0), (0, -1), (-1, 0))}


def check_graph(canvas, graph, picture):
    world, taken, wires = picture.world, picture.marks.taken, graph.plan.wires
    nodes = [cells(graph.placed(node)) for node in graph.plan.nodes]
    slots = [cells(graph.placed(wire.slot)) for wire in wires.values()]
    assert all(a.isdisjoint(b) for a, b in combinations(nodes + slots, 2))
    assert set().union(*nodes, *slots) <= cells(canvas.area.below(1))
    for edge, wire in wires.items():
        x, y = wire.corners[-1][0] + graph.across, wire.corners[-1][1] + graph.down
        ahead = {"▶": (x + 1, y), "◀": (x - 1, y), "▲": (x, y - 1), "▼": (x, y + 1)}
        assert ahead[canvas.characters[y][x]] in nodes[edge.to]
        if picture.shown.lead != "q" and edge.state != taken.state:
            slot = graph.placed(wire.slot)
            label = "".join(canvas.characters[slot.y][slot.x : slot.right]).strip("─━│┃ ")
            assert label in [each.text for each in labels_of(canvas, world, edge)]
    lit = {
        (x, y)
        for x, y in cells(canvas.area.below(1)).difference(*nodes)
        if canvas.inks[y][x] == PALETTE.next_state.strong
    }
    (head,) = [(x, y) for x, y in lit if canvas.characters[y][x] in HEADS]
    assert touching([head]) & nodes[taken.next_state]
    labelled = {
        point for slot in slots for point in slot if canvas.characters[point[1]][point[0]] != " "
    }
    assert touching(lit | labelled) & nodes[taken.state]
    full = taken_label(world, taken.place)
    assert re.search(f"{re.escape(full.chance)} ?(reward )?{re.escape(full.number)}", canvas.text())


@pytest.mark.parametrize("seed", range(60))
def test_any_small_world_is_drawn_soundly_at_any_size(seed):
    rng = random.Random(seed)
    stepper = opened(random_rows(rng)).stepper
    world, layout = stepper.world, stepper.world.layout
    reached = {0}
    for _ in world.states:
        ways = (0, 1), (1, 0), (0, -1), (-1, 0)
        reached |= {layout.neighbour(state, *way) for state in reached for way in ways}
    assert reached == set(range(world.end))
    for step in range(1, 9):
        stepper.timeline.seek(step)
        stepper.display.grid = rng.choice(stepper.grid_views)
        (picture,) = pictures_of(stepper.scene())
        canvas = Canvas(rng.choice([29, 39, 79, 79, 120, 199]), rng.randint(4, 30), PALETTE)
        drawn = draw_world(canvas, canvas.area, picture)
        found = {drawn.state_at(x, y) for x, y in cells(Rect(0, 0, canvas.width, canvas.height))}
        if graph := fitted_graph(world, canvas.area.below(1), picture.shown.lead):
            check_graph(canvas, graph, picture)
        else:
            assert "state" in canvas.text()
        assert picture.marks.focus(world) in found
        assert found >= set(range(world.end)) or f"of {world.end}" in canvas.text()
