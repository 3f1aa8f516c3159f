"""The world alone, as a picture. An SVG's text shows what was drawn, and where."""

import re
import shutil
import subprocess
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.axes import Axes
from PIL import Image

from tdtui import api
from tdtui.render.drawing.numbers import fitted
from tdtui.render.world.views import GRID_VIEWS
from tdtui.worlds.taxi import STOPS
from tests.helpers import ROOT, cli, cli_json, press, session_of

STUDENT = ROOT / "tests/data/student.csv"


def texts(path):
    """With the place of each."""
    found = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return [(each.text, float(each.get("x", 0)), float(each.get("y", 0))) for each in found]


def words(path):
    return [text for text, _, _ in texts(path)]


def in_cell(path, row, column):
    """From top to bottom, and then from left to right."""
    places = {text: (x, y) for text, x, y in texts(path)}
    x, y, size = (
        places[f"c{column}"][0],
        places[f"r{row}"][1] - 2,
        places["c1"][0] - places["c0"][0],
    )
    inside = [each for each in texts(path) if max(abs(each[1] - x), abs(each[2] - y)) < size / 2]
    return [text for text, _, _ in sorted(inside, key=lambda each: (round(each[2]), each[1]))]


def test_each_number_and_arrow_is_in_its_own_cell():
    cli("solve --world cliff --out v.svg")
    assert in_cell("v.svg", 2, 3) == ["−9.000", "→"]
    assert in_cell("v.svg", 3, 0) == ["S", "−13.00", "↑"]
    assert in_cell("v.svg", 3, 11) == ["goal"]
    assert "cliff −100" in words("v.svg")
    q = cli_json("run --episodes 50 --seed 1 --view q --out q.svg")["q"]["r2c3"]
    assert in_cell("q.svg", 2, 3) == [fitted(q[way], 5) for way in ("up", "left", "right", "down")]


def test_a_view_has_the_world_alone_and_its_settings_as_metadata():
    cli("run --world windy --episodes 300 --seed 1 --view policy --out alone.svg")
    cli("run --world windy --episodes 300 --seed 1 --out run.svg")
    assert ("episode" in words("alone.svg"), "episode" in words("run.svg")) == (False, True)
    assert any("path: 15 steps" in text for text in words("alone.svg"))
    assert re.search(
        "<title>SARSA on windy: 300 episodes.*seed 1<", Path("alone.svg").read_text("utf-8")
    )


@pytest.mark.parametrize("view", GRID_VIEWS)
def test_every_view_is_drawn_and_printed(view):
    algo = "q-lambda" if view == "traces" else "prioritized-sweeping"
    printed = cli(f"run --world maze --algo {algo} --steps 900 --seed 1 --view {view} --out x.svg")
    title = next(text for text in words("x.svg") if re.match("[A-Z]|max", text) and len(text) > 5)
    assert title.partition(";")[0] in printed


def test_traces_are_those_of_the_last_step():
    cli(
        "run --world walk19 --algo td-lambda --lambda 0.5 --steps 2 --seed 1 --view traces --out e.svg"
    )
    assert {"1.000", "0.500"} <= {*words("e.svg")}


@pytest.mark.parametrize("view", ["value", "policy", "q"])
@pytest.mark.parametrize("world", ["windy-king", "grid4x3", "bias", "gym:Taxi", STUDENT])
def test_every_kind_of_world_is_solved_into_a_picture(world, view):
    cli("solve", "--world", world, "--view", view, "--out", "x.svg")
    assert any(text.startswith("Optimal") for text in words("x.svg"))


def test_a_large_map_is_drawn_as_pixels_and_not_as_57600_wedges():
    Path("large.txt").write_text("\n".join(["S" + "." * 119, *["." * 120] * 118, "." * 119 + "G"]))
    cli("run --world large.txt --steps 9000 --seed 1 --view q --out x.svg")
    picture = Path("x.svg").read_text("utf-8")
    assert ("<image" in picture, picture.count("<path") < 1000) == (True, True)


def test_files_are_fit_for_a_paper_and_the_same_each_time():
    for name in ("a.pdf", "b.pdf", "a.PNG"):
        cli(f"solve --world windy --view policy --out {name}")
    assert Path("a.pdf").read_bytes() == Path("b.pdf").read_bytes()
    assert b"/Type3" not in Path("a.pdf").read_bytes()
    with Image.open("a.PNG") as image:
        assert round(image.info["dpi"][0]) == 300
        assert 3 < image.width / 300 < 7.5
        assert (np.array(image.convert("RGB"))[0, 0] == 255).all()
    if shutil.which("pdftotext"):
        assert "path: 15 steps" in subprocess.check_output(["pdftotext", "a.pdf", "-"], text=True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve --out a.jpg", "choose from .png, .svg, .pdf"),
        ("solve --view q", "name one with --out"),
        ("solve --view visits --out a.pdf", "choose from value, policy, q"),
        ("solve --world walk --view q --out a.pdf", "walk has no actions"),
        ("run --steps 1 --view traces", "Q-learning has no traces view; choose from value"),
    ],
)
def test_refusals(command, message):
    assert message in cli(command, status=2)
    assert not list(Path().glob("a.*"))


def test_a_key_saves_both_learners_as_they_stood():
    session = session_of()
    press(session, "c f V G 'both.jpg")
    assert "choose from .png, .svg, .pdf" in press(session, "enter")
    press(session, "backspace*3 'svg enter f")
    session.close()
    assert session.farewells == ["Saved both.svg"]
    titles = [text.partition(";")[0] for text in words("both.svg") if "Greedy" in text]
    assert titles == ["Q-learning: Greedy policy", "SARSA: Greedy policy"]
    assert "Q-learning on cliff: 100 episodes" in Path("both.svg").read_text("utf-8")


def test_the_key_saves_the_labs_figure_and_says_when_it_cannot(monkeypatch):
    session = session_of()
    press(session, "l shift+tab*2 G enter")
    session.finish_saving()
    assert Path("walk-values.pdf").read_bytes().startswith(b"%PDF")
    monkeypatch.setattr("tdtui.ui.session.write_new", lambda *_: 1 / 0)
    press(session, "G enter")
    session.finish_saving()
    assert "walk-values-2.pdf was not saved" in press(session, "")


def test_a_path_is_drawn_only_where_the_arrows_say_it_goes():
    cli("solve --world lake --view policy --out lake.svg")
    assert "Optimal policy" in words("lake.svg")
    with mock.patch.object(Axes, "plot", autospec=True, side_effect=Axes.plot) as plot:
        cli("run --world gym:Taxi --episodes 9000 --alpha 1 --seed 1 --view policy --out taxi.svg")
    steps, stop = re.search(
        r"path: (\d+) steps; passenger P at (.)", " ".join(words("taxi.svg"))
    ).groups()
    [(_, columns, rows)] = [call.args for call in plot.call_args_list if "alpha" in call.kwargs]
    assert (round(rows[-1]), round(columns[-1]), len(rows) < int(steps)) == (*STOPS[stop], True)


def test_the_rows_of_a_long_table_are_the_places_of_the_states():
    P = np.broadcast_to(np.eye(80), (2, 80, 80)).copy()
    P[:, 20:] = np.eye(80)[0]
    world = api.mdp(P, np.outer(np.arange(80) == 50, [1, 0]), start=50)
    with mock.patch.object(Axes, "pcolormesh", autospec=True, side_effect=Axes.pcolormesh) as mesh:
        api.solve(world).draw("q").save("q.png")
    _, _, edges, fills = mesh.call_args_list[0].args
    assert (edges[50], (fills[50, 0] != fills[51, 0]).any(), (fills[:20] == 1).all()) == (
        50.5,
        True,
        True,
    )


def test_arrows_point_the_way_that_the_agent_goes():
    Path("bend.txt").write_text("S.\n#.\nG.")
    with mock.patch.object(Axes, "quiver", autospec=True, side_effect=Axes.quiver) as quiver:
        cli("solve --world bend.txt --view policy --out x.svg")
    axes, *arrows = quiver.call_args.args
    ways = {
        (round(y), round(x)): (np.sign(down), np.sign(across))
        for x, y, across, down in zip(*arrows, strict=True)
    }
    assert ways == {(0, 0): (0, 1), (0, 1): (1, 0), (1, 1): (1, 0), (2, 1): (0, -1)}
    assert (axes.yaxis_inverted(), quiver.call_args.kwargs["angles"]) == (True, "xy")
