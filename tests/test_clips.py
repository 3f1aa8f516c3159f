"""GIFs and casts from a journal, and which steps they show."""

import io
import json
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from tdtui.cli.commands import tdtui
from tdtui.export.clip import gif_parts
from tdtui.export.frames import Frame
from tdtui.render.drawing.canvas import Canvas
from tdtui.render.drawing.output import HEIGHT, WIDTH, colours_of
from tdtui.render.drawing.palette import Ink, make_palette
from tdtui.timeline.journal_reader import read_journal
from tdtui.timeline.opening import replayed
from tdtui.tour.excerpts import Span, excerpts_of, lecture_spans
from tdtui.ui.frames import Framing, frames_of
from tests.app import screen_of
from tests.helpers import cli, cli_json, press, recorded, replay_of, timeline_of
from tests.terminal import Terminal, all_end, children
from tests.test_terminal import played


def pictures_in(file):
    """With the milliseconds of each."""
    with Image.open(file) as gif:
        return [
            (np.array(each.convert("RGB")), each.info["duration"])
            for each in ImageSequence.Iterator(gif)
        ]


def drawn(*canvases, scale=1):
    data = b"".join(gif_parts([Frame(canvas, 0, 1) for canvas in canvases], scale))
    return [pixels for pixels, _ in pictures_in(io.BytesIO(data))]


def markers(path):
    events = map(json.loads, Path(path).read_text().splitlines()[1:])
    return [text for _, kind, text in events if kind == "m"]


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_a_clip_is_the_screen_at_each_step(theme):
    recorded("e space*4 m 'here enter e")
    mark = next(iter(read_journal(Path("run.jsonl")).tree.current.script.marks))
    cli(
        f"replay run.jsonl --from {mark - 2} --to {mark + 3} --theme {theme} --size 80x24 --out clip.gif"
    )
    pictures, times = zip(*pictures_in("clip.gif"), strict=True)
    assert times == (200, 200, 2500, 200, 200, 2500)
    session = replay_of()
    session.palette = make_palette("truecolor", theme)
    press(session, f"g '{mark + 3} enter", (80, 24))
    canvas = screen_of(session).canvas
    for y, x in np.ndindex(24, 80):
        if canvas.characters[y][x] == " ":
            assert (
                pictures[-1][y * HEIGHT :, x * WIDTH :][:HEIGHT, :WIDTH]
                == colours_of(canvas.inks[y][x])[1]
            ).all()
    # The palette differs, and with it the edges of letters.
    assert np.abs(pictures[-1].astype(int) - drawn(canvas)[0]).max() < 40
    assert Path("clip.gif").stat().st_size < 80_000


@given(
    st.lists(
        st.tuples(
            st.integers(0, 7), st.integers(0, 2), st.sampled_from("a█⣿─░状 "), st.integers(0, 28)
        ),
        min_size=1,
        max_size=6,
    )
)
def test_changes_add_up_to_each_whole_frame(edits):
    palette, canvases = make_palette("truecolor"), []
    for count in range(len(edits) + 1):
        canvases.append(canvas := Canvas(8, 3, palette))
        for x, y, text, level in edits[:count]:
            canvas.put(x, y, text, palette.values[level])
    assert all((a == drawn(b)[0]).all() for a, b in zip(drawn(*canvases), canvases, strict=True))


@pytest.mark.parametrize("scale", [1, 2])
def test_lines_and_blocks_have_no_seams_or_soft_edges(scale):
    canvas = Canvas(4, 3, make_palette("truecolor"))
    for y, text in enumerate(("╭──█", "│  █", "╰──▄")):
        canvas.put(0, y, text, Ink("#ffffff", "#000000"))
    pixels = drawn(canvas, scale=scale)[0][::scale, ::scale, 0]
    assert {*pixels.flat} == {0, 255}
    assert pixels[9, 4:].all() and pixels[9:50, 4].all() and pixels[:40, 30:].all()
    assert not pixels[40:49, 30:].any()


def test_one_panel_in_another_view():
    recorded("e*3")
    cli("replay run.jsonl --to 3 --panel step --speed 1 --out step.gif")
    pictures, times = zip(*pictures_in("step.gif"), strict=True)
    assert (pictures[0].shape[0] <= 8 * HEIGHT, times[0]) == (True, 1000)
    for options, shown, hidden in (
        ("world --view q", "Q(s,a), a", "reward"),
        ("pseudocode", "A ← ", "GOAL"),
    ):
        cli(f"replay run.jsonl --to 3 --panel {options} --out part.cast --force")
        text = "\n".join(played("part.cast").display)
        assert (shown in text, hidden in text, "quit" in text) == (
            True,
            False,
            False,
        )


def test_record_goes_by_the_extension_too_and_the_journal_is_only_read():
    recorded("space*3 b")
    before = Path("run.jsonl").read_bytes(), sorted(Path("state").rglob("*"))
    cli("replay run.jsonl --to 3 --record a.GIF")
    assert len(pictures_in("a.GIF")) == 4
    assert (Path("run.jsonl").read_bytes(), sorted(Path("state").rglob("*"))) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out a.mp4", "'.mp4'; choose from .gif, .html, .cast"),
        ("--from 9 --to 2 --out a.gif", "--from 9 comes after --to 2"),
        ("--to 9001 --out a.gif", "has steps 0 to 9,000"),
        ("--every 1 --out a.html", "9,000 frames, and the limit is 5,000"),
        ("--panel chart --out a.gif", "choose from world, step, lower"),
        ("--panel model --out a.html", "--panel model: "),
        ("--view traces --out a.gif", "has no traces view"),
        ("--scale 2 --out a.html", "--scale is for a .gif"),
        ("--from 2", "--from is for a file"),
        ("--branch 4 --out a.gif", "from 1 to 1"),
    ],
)
def test_refusals_leave_no_file(options, message):
    recorded("g '9000 enter")
    assert message in cli(f"replay run.jsonl {options}", status=2)
    assert [path.name for path in Path().iterdir() if path.is_file()] == ["run.jsonl"]


@given(st.integers(0, 10**6), st.integers(0, 10**7), st.floats(0, 1))
def test_a_short_stretch_has_every_step_and_a_long_one_its_ends_and_chapters(first, length, share):
    last, chapter = first + length, first + int(length * share)
    branch = type("Branch", (), {"number": 1, "script": timeline_of().script})
    [(_, steps, *_)] = excerpts_of([Span(branch, first, last, {chapter: "here"})], None)
    assert (steps[0], steps[-1], sorted({*steps})) == (first, last, steps)
    assert {chapter, min(chapter + 1, last)} <= {*steps}
    assert len(steps) == length + 1 if length <= 1000 else 300 <= len(steps) < 310


def test_a_lecture_has_its_scenes_and_a_page_its_other_bookmarks_too():
    recorded(
        "space*3 m 'first enter w 'maze enter space t space*2 > E space tab right escape space J '15 enter"
    )
    tree = read_journal(Path("run.jsonl")).tree
    spans = lecture_spans(tree, with_bookmarked=True)
    assert [(span.branch.number, span.first, span.last) for span in spans] == [
        (1, 0, 3), (3, 40, 42), (4, 0, 5), (5, 1, 2), (6, 0, 0),
    ]  # fmt: skip
    assert {at: each.title for at, each in spans[0].chapters.items()} == {
        0: "cliff · Q-learning",
        3: "first",
    }
    cli("replay run.jsonl --out talk.cast")
    assert [text[:9] for text in markers("talk.cast")] == [
        "1. Monte ",
        "2. TD(0) ",
        "2. TD(0) ",
        "15. Figur",
    ]
    assert "Best mean" in Path("talk.cast").read_text()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_long_export_shows_progress_and_an_interrupted_one_leaves_nothing(ending):
    recorded("g '5000 enter")
    Path("a.html").write_text("mine")
    with Terminal("replay", "run.jsonl", "--every", 1, "--out", "a.html", "--force") as terminal:
        terminal.expect(r"Drawing frames .*\d%")
        helpers = children(terminal.process.pid)
        assert terminal.kill(ending) == 128 + ending
        assert "Traceback" not in terminal.text
    assert helpers and all_end(helpers)
    assert (Path("a.html").read_text(), list(Path().glob(".*"))) == ("mine", [])


def frames_in(name):
    saved = read_journal(Path("run.jsonl"))
    excerpts = excerpts_of(lecture_spans(saved.tree, with_bookmarked=True), None)
    frames = frames_of(replayed(saved), excerpts, Framing((100, 30), make_palette("256"), 5, False))
    return [frame for frame in frames if name in frame.chapter]


def test_each_bookmark_is_shown_as_it_was_made():
    recorded("space*3 m 'one enter space*3 V V ) ) m 'two enter space*2 V V V 1")
    one, two = (frames_in(name)[0].canvas.text() for name in ("one", "two"))
    assert ("max Q(s,·)" in one, "TD error δ" in one) == (True, True)
    assert "a wedge for each move" in two
    # It stands at a line of the step, before the update.
    assert ("▶" in two, "Q(S,A) ← Q(S,A) +  α" in two) == (True, False)


def test_a_branch_has_its_own_bookmarks_and_the_step_that_sets_it_apart():
    recorded("space*10 b*2 d up d b*6 m 'early enter u")
    assert [frame.step for frame in frames_in("early")] == [3]
    assert lecture_spans(read_journal(Path("run.jsonl")).tree, True)[1][1:3] == (3, 9)
    told = CliRunner().invoke(tdtui, "replay run.jsonl --out a.cast").stderr
    assert "Other branches have bookmarks: 2." in told


def test_a_figure_stays_when_its_run_was_stepped():
    recorded("t J '13 enter l space*2")
    assert [frame.step for frame in frames_in("13. ")] == [None, 0]


@pytest.mark.parametrize(("option", "frames"), [("", 13), ("--steps 0", 1), ("--steps 3", 4)])
def test_a_scene_lasts_ten_steps_or_for_its_moves_and_not_until_a_change(option, frames):
    Path("t.toml").write_text(
        f'title = "T"\ntext = "t"\nmoves = "{"up " * 12}"\n[change]\nstep = 500\nsettings.alpha = 1'
    )
    cli(f"tour t.toml {option} --out a.gif --size 60x20")
    assert len(pictures_in("a.gif")) == frames


def test_json_beside_an_export_is_where_the_run_was_left():
    recorded("space*5 b*2")
    assert cli_json("replay run.jsonl --to 5 --out a.cast") == cli_json("replay run.jsonl")


@pytest.mark.parametrize(
    ("text", "row", "column"),
    [("⠁", 0, 0), ("⠂", 1, 0), ("⠄", 2, 0), ("⡀", 3, 0), ("⠈", 0, 1), ("⠐", 1, 1), ("⠠", 2, 1), ("⢀", 3, 1)],
)  # fmt: skip
def test_each_dot_of_a_curve_is_in_its_place(text, row, column):
    canvas = Canvas(1, 1, make_palette("truecolor"))
    canvas.put(0, 0, text, Ink("#ffffff", "#000000"))
    assert np.argwhere(drawn(canvas)[0][2::5, 2::5, 0]).tolist() == [[row, column]]
