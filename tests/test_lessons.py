"""Scenes that hold moves, episodes, changes or a figure; and adding the present moment to a tour."""

import json
import random
from pathlib import Path

import pytest
from textual import events

from tdtui.api import InputError
from tdtui.base.output import create
from tdtui.lab.live import ChartSoFar
from tdtui.timeline.opening import new_sitting
from tdtui.tour.files import load_tour
from tdtui.ui.actions.touring import begin
from tdtui.ui.cast import Cast
from tdtui.ui.session import Session
from tests.app import screen_of
from tests.helpers import ROOT, cli, cli_json, press, replay_of, resume_of, session_of, tree_of

ADD = "M 'Look enter 'Here. enter enter"
STUDENT = str(ROOT / "tests/data/student.csv")
WORDS = 'title = "T"\ntext = "t"\n'


def touring(path="lesson.toml", at=0, palette=None):
    scenes = load_tour(Path(path))
    sitting = new_sitting(scenes[at].script.copy(), Path("tour.jsonl"), force=True)
    session = Session(sitting, palette or session_of().palette)
    begin(session, scenes, at)
    press(session, "")
    return session


def written(text):
    Path("lesson.toml").write_text(WORDS + text, "utf-8")
    return touring()


def moment(session):
    stepper = session.stepper
    shown = [
        getattr(stepper.display, key)
        for key in ("grid", "panel", "zoom", "learner", "until", "line", "held", "source")
    ]
    tables = [run.learner.agent.tables.tobytes() for run in stepper.timeline.runs]
    return stepper.timeline.step, stepper.timeline.check(), tables, stepper.names, shown


def comes_back(session):
    """From the file, and then from the journal of that tour; and it goes on in the same way."""
    assert "Added as scene 1" in press(session, f"escape*2 {ADD}")
    again = touring()
    assert moment(again) == moment(session)
    again.close()
    assert tree_of(replay_of("tour.jsonl").stepper.sitting.tree) == tree_of(
        again.stepper.sitting.tree
    )
    resumed = resume_of("tour.jsonl")
    press(resumed, "X")
    assert moment(resumed) == moment(session)
    for each in (session, resumed):
        each.stepper.timeline.seek(each.stepper.timeline.step + 40)
    assert moment(resumed) == moment(session)


@pytest.mark.parametrize(
    ("world", "given", "keys"),
    [
        ("cliff", {}, "e space*3 V V 5"),
        ("cliff", {"algo": "sarsa"}, "d up right down d space*4 d up up d b*3"),
        ("walk", {"algo": "td-lambda"}, "d left right*4 d c o"),
        (
            "windy",
            {"alpha": "1/n^0.7", "max_steps": 50},
            "e : 'alpha␣0.2 enter e : 'max-steps␣off enter e E",
        ),
        ("maze", {"algo": "dyna-q"}, "e*3 i up right # i e 7"),
        ("cliff", {}, "c e : 'gamma␣0.9 enter o e : 'epsilon␣0.3 enter e"),
        ("walk", {}, "f W down right left"),
        ("cliff", {"algo": "sarsa"}, "e space*5 W up right escape space*9"),
        ("gym:Taxi", {}, "space*30"),
        (STUDENT, {}, "d 1 1 d e*3"),
        ("grid4x3", {"algo": "value-iteration"}, "e*2 space"),
        ("cliff", {"algo": "double-q"}, "e : 'init␣0,r2c0:up=5 enter e / 'fall enter"),
    ],
)
def test_the_moment_comes_back_to_the_bit(world, given, keys):
    session = session_of(world, **given)
    press(session, keys)
    comes_back(session)


@pytest.mark.parametrize("seed", range(6))
def test_so_does_any_other(seed):
    moves = ["space*3", "b*2", "e", "c", "o", "V", "d up right d", "tab right escape", "tab down left escape",
             "W right escape", "W up right escape", "W tab down right escape", "i up # i escape", "u"]  # fmt: skip
    session = session_of("windy", algo="sarsa-lambda", max_steps=50)
    press(session, " ".join(random.Random(seed).choices(moves, k=12)))
    comes_back(session)


def test_a_zoomed_panel_a_history_and_a_line_are_kept_with_their_words():
    session = session_of()
    for keys in ("e*5 space*2 Z", "escape y", "escape ) )"):
        press(session, f"{keys} {ADD}")
    lesson = touring()
    assert (lesson.stepper.display.zoom, "Here." in press(lesson, "")) == ("world", True)
    assert "Why r" in press(lesson, ">")
    press(lesson, ">")
    assert moment(lesson) == moment(session)


def test_words_stay_as_they_were_typed_or_pasted():
    session, text = session_of(), "He said \"a – b\" \\ [b]x[/b] ''' 状態 " + "long " * 78
    press(session, "M '[[scene]]␣#1 enter")
    screen_of(session).post(events.Paste(f"{text}\nend. Try: b"))
    press(session, "enter 'mine.toml enter")
    [scene] = load_tour(Path("mine.toml"))
    assert (scene.title, scene.text, scene.advice) == ("[[scene]] #1", f"{text}end.", "b")
    assert "scene 2. Open the tour with: tdtui tour mine.toml" in press(session, ADD)


@pytest.mark.parametrize(
    "earlier",
    [
        f"# Week 3\n{WORDS}settings = {{ seed = 4 }}",
        f"# Week 3\n{WORDS}[settings]\nseed = 4\n",
        f"# Week 3\r\n[[scene]]\r\n{WORDS}[scene.settings]\r\nseed = 4",
    ],
)
def test_a_file_keeps_its_scenes_and_comments(earlier):
    Path("lesson.toml").write_text(earlier, "utf-16")
    assert "Added as scene 2" in press(session_of(), ADD)
    first, second = load_tour(Path("lesson.toml"))
    assert (first.title, first.setup.learners[0].seed, second.title) == ("T", 4, "Look")
    assert "# Week 3" in Path("lesson.toml").read_text("utf-8")


def test_a_folder_gets_it_last():
    Path("week").mkdir()
    Path("week/1.toml").write_text(WORDS)
    Path("week/room.toml").write_text('grid = "S.G"')
    assert "Added as scene 2" in press(session_of(), "M 'Look enter 'Here. enter 'week enter")
    assert [scene.title for scene in load_tour(Path("week"))] == ["T", "Look"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("room.toml", 'grid = "S.G"', "room.toml is no tour"),
        ("site.toml", 'title = "My course"\ntheme = "dark"', "site.toml is no tour"),
        ("broken.toml", "title = ", "not valid TOML"),
        ("notes.md", "mine", "choose from .toml"),
        ("inline.toml", 'scene = [{ title = "T", text = "t" }]', "cannot be added"),
    ],
)
def test_another_file_is_left_alone_and_the_words_are_not_lost(name, text, message):
    Path(name).write_text(text)
    session = session_of()
    assert message in press(session, f"M 'Look enter 'Here. enter '{name} enter")
    assert Path(name).read_text() == text
    assert "Added as scene 1" in press(session, "ctrl+u enter")


def test_a_figure_and_a_sweep_are_scenes_in_the_lab():
    session = session_of("walk")
    press(session, f"{ADD} l n '3 enter shift+left down right*2 {ADD}")
    figure = session.lab.progress.chart.curves[1].y.tolist()
    press(session, f"e ctrl+u 'algo=td0,mc␣alpha=0.1,0.2␣episodes=5␣runs=2 enter {ADD}")
    lesson = touring()
    assert "2 of 3" in press(lesson, ">")
    assert (lesson.lab.progress.chart.curves[1].y.tolist(), lesson.lab.at) == (figure, (1, 2))
    assert "Here." not in press(lesson, "tab")
    press(lesson, ">")
    assert [row.mean for row in lesson.lab.progress.chart.rows] == [
        row.mean for row in session.lab.progress.chart.rows
    ]
    lesson.close()
    resumed = resume_of("tour.jsonl")
    assert ("3 of 3" in press(resumed, ""), resumed.page) == (True, "lab")
    assert ("1 of 3" in press(resumed, "< <"), resumed.page) == (True, "stepper")


def test_a_given_episode_has_the_numbers_of_explain():
    episode = "C,0,B,0,C,0,D,0,E,1"
    session = written(
        f'world = "walk"\ngiven = "{episode}"\nepisodes = 1\nsettings.algo = "td-lambda"'
    )
    values = cli_json(f"explain {episode} --world walk --algo td-lambda")["values"]
    assert session.stepper.timeline.views()[0].values[:5].tolist() == [*values.values()]


def test_moves_and_changes_written_by_hand():
    session = written(
        'moves = "up, east down"\nsteps = 3\n[[change]]\nstep = 3\nsettings.alpha = 1\nmoves = ["right"]'
    )
    table = session.stepper.timeline.runs[0].table
    assert (table[36, 0], table[24, 1], table[25, 2]) == (-0.5, -0.5, -50)
    press(session, "space")
    assert session.stepper.timeline.runs[0].table[36, 1] == -100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('moves = "up sideways"', "moves, number 2: unknown action 'sideways'"),
        ("moves = [{ action = 9 }]", "action must be a whole number"),
        ('world = "grid4x3"\nmoves = "exit"', "move 1 is not possible from r2c0; choose from up"),
        ('world = "walk"\ngiven = "C,0,E,1"', "walk cannot go from C to E"),
        ('world = "grid4x3"\nmoves = [{ action = 0, state = 5 }]', "no such move from r1c1"),
        ("[[change]]\nstep = 3\nlearners = 5", "unknown key 'learners'"),
        ('algo = "sarsa"', "algo is a setting; write settings = "),
        ("line = 1\nepisodes = 2", "give steps"),
        ('episodes = "C,0,D"', "goes under given"),
        (
            "[[change]]\nstep = 5\nsettings.algo = 'sarsa'",
            "change 1: this cannot change in mid-run",
        ),
        (
            "[[change]]\nstep = 5\n[[change]]\nstep = 2",
            "change 2: step must be a whole number from 6",
        ),
        ("moves = 'up up'\n[[change]]\nstep = 1\nmoves = 'up'", "two moves are given for step 2"),
        ("settings.algo = 'value-iteration'\nmoves = 'up'", "has no agent"),
        ('figure = "pie"', "choose from walk-values"),
        ('figure = "cliff"\nsteps = 3', "unknown key 'steps' in a scene with a figure"),
        ('figure = "cliff"\nsettings.gamma = 2', "gamma must be"),
        ("runs = 3", "runs is for a scene with a figure"),
        ("settings.init = { states = [], values = [] }", "init needs"),
    ],
)
def test_a_bad_scene_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=f"^lesson.toml: scene 1: .*{message}"):
        written(text)


def test_a_list_jumps_to_any_scene_and_a_recording_marks_each():
    session = session_of()
    session.start_recording(Cast(create(Path("talk.cast"))))
    assert "The noise averages out" in press(session, "t J")
    assert "11 of 23" in press(session, "'11 enter")
    assert "13 of 23" in press(session, "space J 'guesses␣bend enter")
    assert "12 of 23" in press(session, "J up enter")
    session.close()
    events = map(json.loads, Path("talk.cast").read_text().splitlines()[1:])
    assert [text.partition(".")[0] for _, kind, text in events if kind == "m"] == [
        "1",
        "11",
        "13",
        "12",
    ]
    assert "from 1 to 23" in cli("tour --scene 24", status=2)


def test_a_line_is_kept_while_the_run_is_on_its_way():
    Path("lesson.toml").write_text(f'{WORDS}steps = 30000\nlens = "code"\nline = 0')
    session = session_of()
    begin(session, load_tour(Path("lesson.toml")), 0)
    assert "to 30,000" in screen_of(session).text
    press(session, "")
    assert (session.stepper.display.panel, session.stepper.display.line) == ("pseudocode", 0)


def test_words_that_were_given_up_come_back_and_a_bare_name_gets_its_extension():
    session = session_of()
    press(session, "M 'Look enter 'Her enter escape M enter 'e. enter 'week7 enter")
    assert [(scene.title, scene.text) for scene in load_tour(Path("week7.toml"))] == [
        ("Look", "Here.")
    ]
    assert "needs a title" in press(session, "M enter")


def test_a_point_that_was_chosen_before_the_figure_came_is_kept(monkeypatch):
    monkeypatch.setattr("tdtui.ui.lab.sharpen", lambda _: [ChartSoFar()])
    press(session_of(), f"l down right*2 {ADD}")
    assert load_tour(Path("lesson.toml"))[0].figure.point == (1, 2)
