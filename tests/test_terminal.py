"""The real program on a real pty."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import cli
from tests.terminal import TDTUI, Terminal, all_end, children


def needs(*programs):
    """In CI a missing program is a failure, not a reason to skip."""
    missing = [
        name
        for name in programs
        if shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") is None
    ]
    return pytest.mark.skipif(
        bool(missing) and "CI" not in os.environ, reason=f"needs {', '.join(missing)}"
    )


def played(path):
    """The screen that the real asciinema leaves after playing a cast."""
    header, *events = map(json.loads, Path(path).read_text().splitlines())
    size = [header["width"], header["height"]]
    for _, code, data in events:
        size = [*map(int, data.split("x"))] if code == "r" else size
    with Terminal(
        "-m", "asciinema", "play", "-s", "1000", path, size=size, command=[sys.executable]
    ) as player:
        assert player.wait() == 0
        player.text  # noqa: B018 (feeds the screen)
        return player.screen


def cells(screen):
    """What is seen: the colour of a space's ink is not."""
    return [
        [
            (c.data, c.bg, c.reverse, *((c.fg, c.bold) if c.data.strip() else ()))
            for c in map(screen.buffer[y].__getitem__, range(screen.columns))
        ]
        for y in range(screen.lines)
    ]


def test_stepping_forward_and_back_and_quitting():
    with Terminal("--seed", 1, size=(80, 24)) as terminal:
        assert "cliff · Q-learning" in terminal.ready().text
        terminal.press("space*3")
        terminal.expect("episode 1 +step 3 ")
        terminal.drain()
        terminal.press("b")
        terminal.expect("step 2 ")
        terminal.drain()
        assert terminal.watch(0.5) == 0
        terminal.press("q")
        assert (terminal.wait(), terminal.restored) == (0, True)


def test_a_step_sends_only_what_changed():
    with Terminal("--seed", 1) as terminal:
        terminal.ready().drain()
        whole = len(terminal.output)
        for step in range(1, 21):
            terminal.press("space")
            terminal.expect(f"step {step} ")
        assert (len(terminal.output) - whole) / 20 < min(4000, whole / 10)


@pytest.mark.parametrize(
    ("options", "env", "colours"),
    [
        ([], {"COLORTERM": "truecolor"}, {"2"}),
        ([], {}, {"5"}),
        ([], {"TERM": "xterm-ghostty"}, {"5"}),
        ([], {"TERM": "xterm"}, {"16"}),
        ([], {"NO_COLOR": "1", "COLORTERM": "truecolor"}, set()),
        (["--color", "truecolor", "--theme", "light"], {"NO_COLOR": "1"}, {"2"}),
    ],
)
def test_each_depth_sends_only_its_own_colours(options, env, colours):
    with Terminal(*options, env=env) as terminal:
        terminal.ready().press("e V ?")
        terminal.expect("Help")
        codes = b";".join(re.findall(rb"\x1b\[([\d;]*)m", terminal.output)).decode()
    found = {
        kind or "16"
        for kind in re.findall(
            r"\b[34]8;(?:(2)(?:;\d+){3})|\b(?:[349]|10)[0-7]\b", re.sub(r"\b[34]8;5;\d+", "", codes)
        )
    }
    assert found | ({"5"} if "8;5;" in codes and "2" not in found else set()) == colours


@pytest.mark.parametrize(
    ("options", "env"), [(["--ascii"], {}), ([], {"PYTHONIOENCODING": "latin-1"})]
)
def test_every_byte_is_ascii(options, env):
    with Terminal("--algo", "sarsa-lambda", *options, env=env) as terminal:
        terminal.ready().press("e space")
        terminal.expect(r"delta = R \+ gamma")
        terminal.press("? x l")
        terminal.expect("Best mean")
        terminal.press("q")
        assert terminal.wait() == 0
        assert terminal.output.isascii()
        assert rb"\u" not in terminal.output


def test_a_dumb_terminal_is_told_what_to_do():
    with Terminal(env={"TERM": "dumb"}) as terminal:
        assert terminal.wait() == 2
        assert "TERM says" in terminal.text


def test_the_end_of_input_is_not_a_terminal():
    ended = subprocess.run(
        TDTUI, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=40
    )
    assert (ended.returncode, "ssh -t" in ended.stderr) == (2, True)


def test_errors_may_go_to_a_file_but_the_screen_may_not():
    with Terminal(command=["sh", "-c", 'exec "$@" 2>err.log', "sh", *TDTUI]) as terminal:
        terminal.ready().press("space q")
        assert (terminal.wait(), Path("err.log").read_text()) == (0, "")
    with Terminal(command=["sh", "-c", 'exec "$@" >out.log', "sh", *TDTUI]) as terminal:
        assert terminal.wait() == 2
        assert "its output is a file or a pipe" in terminal.text


def is_stopped(terminal):
    end = time.monotonic() + 20
    while not os.waitid(os.P_PID, terminal.process.pid, os.WSTOPPED | os.WNOHANG):
        assert time.monotonic() < end
        terminal.read(0.02)
    terminal.drain(0.05)
    return True


@pytest.mark.parametrize("how", ["ctrl+z", signal.SIGTSTP, signal.SIGSTOP, "ctrl+l"])
def test_the_screen_comes_back_whole(how):
    with Terminal() as terminal:
        terminal.ready().press("space*3")
        terminal.expect("step 3 ")
        terminal.drain()
        before = terminal.text
        if how != "ctrl+l":
            terminal.press(how) if how == "ctrl+z" else terminal.process.send_signal(how)
            assert is_stopped(terminal)
            assert terminal.restored == (how != signal.SIGSTOP)
        assert terminal.text
        terminal.screen.reset()
        terminal.press(how) if how == "ctrl+l" else terminal.process.send_signal(signal.SIGCONT)
        terminal.expect(re.escape(before))
        terminal.press("space")
        terminal.expect("step 4 ")
        terminal.press("q")
        assert (terminal.wait(), terminal.restored) == (0, True)


def test_a_letter_straight_after_escape_is_a_key_of_its_own():
    with Terminal() as terminal:
        terminal.ready().send(b"g5\x1b ")
        assert "Go to" not in terminal.expect("step 1 ").string


@pytest.mark.parametrize(
    "prefix", [[], ["sh", "-c", 'trap "" HUP; exec "$@"', "sh"]], ids=["hang-up", "only-eof"]
)
def test_a_hang_up_leaves_no_process_and_loses_no_key(prefix):
    with Terminal(command=prefix + TDTUI) as terminal:
        terminal.ready().press("space*7 l")
        terminal.expect("Best mean")
        workers = children(terminal.process.pid)
        terminal.hang_up()
        assert terminal.process.wait(20) != 0
        assert all_end(workers)
    with Terminal("resume") as terminal:
        terminal.expect("Best mean")
        terminal.press("l")
        terminal.expect("step 7 ")


def test_after_kill_9_in_play_resume_is_near_what_was_shown():
    with Terminal("--world", "walk") as terminal:
        terminal.ready().press("+*3 p")
        terminal.expect(r"step \d\d\d ")
        terminal.kill()
        shown = terminal.step
    with Terminal("resume") as terminal:
        terminal.expect("paused")
        assert abs(terminal.step - shown) <= 50


def test_sigterm_restores_the_terminal():
    with Terminal() as terminal:
        terminal.ready()
        assert (terminal.kill(signal.SIGTERM), terminal.restored) == (143, True)


def test_a_crash_restores_the_terminal_and_fails():
    broken = "from tdtui.ui.player import Player; Player.nudge = None; from tdtui.cli import main; main()"
    with Terminal("-c", broken, command=[sys.executable]) as terminal:
        terminal.ready().press("space")
        assert (terminal.wait(), terminal.restored) == (1, True)
        assert b"TypeError" in terminal.output


@pytest.mark.parametrize(
    "noise",
    [
        b"\xff\xfe\xc3",
        b"\x1b[M q \x1b[M#\xe9\xe9\x1b[32;10;10M\x1b[<0;NaN;NaNM",
        b"\x1b[?2048;1$y\x1b[48;40;120;0;0t\x1b[<35;10;10M",
        b"\x1b[200~q x b\x1b[201~",
        b"\x1b[>0;10;1c\x1b]11;rgb:1414/1919/1f1f\x1b\\\x1bP>|tmux 3.3a\x1b\\\x1b[?62;22c",
    ],
    ids=["invalid-utf8", "old-mouse", "no-pixels", "paste", "replies"],
)
def test_noise_on_the_line_does_nothing(noise):
    with Terminal() as terminal:
        terminal.ready().send(noise)
        terminal.watch(0.3)
        terminal.press("space*2")
        terminal.expect("step 2 ")
        terminal.drain()
        assert (terminal.step, terminal.process.poll()) == (2, None)
        assert not re.search("REC| vs |branch", terminal.text)


def test_an_arrow_key_that_arrives_in_pieces_destroys_nothing():
    with Terminal() as terminal:
        terminal.ready().press("space*4 escape [ A escape [ B [ C [ D space")
        terminal.expect("step 5 ")


def test_resizing_and_clicking():
    with Terminal(size=(50, 12)) as terminal:
        terminal.expect(r"at least 60×20;\s+this\s+one\s+is\s+50×12")
        terminal.resize(80, 24)
        assert "? help" in terminal.ready().text
        terminal.send(b"\x1b[<0;4;24M\x1b[<0;4;24m")
        terminal.expect("step 1 ")
        terminal.resize(130, 42)
        terminal.expect("where it was")


def test_long_work_is_interrupted_by_a_key():
    with Terminal("--algo", "mc") as terminal:
        terminal.ready().press("f f f")
        terminal.expect("to ep 300…")
        terminal.press("p")
        assert int(terminal.expect(r"episode (\d+) .* paused")[1]) < 300


def test_a_cast_plays_to_the_same_screen():
    with Terminal("--record", "demo.cast", size=(80, 24), env={"SECRET": "hunter2"}) as terminal:
        terminal.ready().press("space*3 m here enter")
        terminal.expect("bookmarked")
        terminal.resize(120, 40)
        terminal.expect("where it was")
        terminal.press("e b*2")
        terminal.expect(r"(?s)● REC.*enter e b ×2")
        terminal.drain(0.5)
        terminal.kill()
        assert terminal.text
    header, *events = map(json.loads, Path("demo.cast").read_text().splitlines())
    assert (header["version"], header["width"], header["height"]) == (2, 80, 24)
    assert [event[1:] for event in events if event[1] != "o"] == [["m", "here"], ["r", "120x40"]]
    assert not re.search(
        r"hunter2|\x1b\[6n|\x1b\[\?(?!25[lh])", str(header) + "".join(data for *_, data in events)
    )
    after = played("demo.cast")
    assert cells(after)[:-1] == cells(terminal.screen)[:-1]
    # Though tdtui was killed, the prompt gets a clear line and a cursor.
    assert (after.display[-1].strip(), after.cursor.hidden) == ("", False)
    assert (after.cursor.x, after.cursor.y) == (0, 39)


def test_a_long_worked_table_shows_progress():
    cli("run --steps 300000 --log long.csv")
    with Terminal("explain", "long.csv", "--out", "long.tex") as terminal:
        assert terminal.expect(r"Writing .*\d%")


def test_a_cast_after_the_fact():
    with Terminal("--journal", "run.jsonl") as terminal:
        terminal.ready().press("space*2 m look enter g 900 enter")
        terminal.expect("step 900 ")
        terminal.press("q")
        terminal.wait()
    cli("replay run.jsonl --record late.cast")
    assert '"m", "look"' in Path("late.cast").read_text()
    assert "step 900 " in played("late.cast").display[0]


@pytest.mark.parametrize(
    "command", ["sweep --algo sarsa,q-learning --episodes 100000", "run --steps 100000000"]
)
def test_long_commands_show_progress_and_end_cleanly_on_ctrl_c(command):
    with Terminal(*command.split()) as terminal:
        terminal.expect(r"\d%")
        workers = children(terminal.process.pid)
        terminal.press("ctrl+c")
        assert terminal.wait() == 130
        assert b"Traceback" not in terminal.output
        assert all_end([terminal.process.pid, *workers])


def test_the_lab_sharpens_while_keys_are_answered():
    with Terminal() as terminal:
        terminal.ready().press("l n 5000 enter")
        first = int(terminal.expect(r"([1-9]\d*) of 5,000 runs")[1])
        terminal.expect(rf" (?!{first} )\d+ of 5,000 runs")
        terminal.press("down*2 right*6 enter")
        terminal.expect(r"(?s)walk19 · n-step TD.*α step +[━●─]+ +0.4.*n +[━●─]+ +4 ")


@needs("tmux")
def test_inside_tmux(tmp_path_factory):
    tmux = ["tmux", "-S", str(tmp_path_factory.mktemp("t") / "s"), "-f", os.devnull, "-u"]
    try:
        with Terminal("new-session", *TDTUI, size=(80, 24), command=tmux) as terminal:
            terminal.ready().press("space*3 right down*3 left*3")
            terminal.expect(r"(?s)step 3 .*r3c0, start")
            assert len({cell.bg for cell in terminal.screen.buffer[2].values()}) > 6
            terminal.press("q")
            assert terminal.wait() == 0
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)
