"""An output file is the old one or the new one, whole, whatever happens to the command."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tdtui.base.checks import InputError
from tdtui.base.output import create, whole_file, write_all
from tests.helpers import cli, press, session_of
from tests.terminal import TDTUI

WRITERS = [
    "run --episodes 500 --seed 1 --out out.csv",
    "run --episodes 50 --seed 1 --log out.csv",
    "sweep --runs 2 --episodes 200 --alpha 0.1,0.2,0.3 --seed 1 --out out.csv",
    "figure walk-values --seed 1 --out out.csv",
    "explain A,0,B,0,C,0,D,0,E,1 --out out.csv",
]


def process(command, **options):
    return subprocess.run(
        [*TDTUI, *command.split()], stderr=subprocess.PIPE, text=True, timeout=100, **options
    )


def files_here():
    return sorted(path.name for path in Path().iterdir() if path.is_file())


@pytest.mark.parametrize("command", WRITERS[:4])
def test_the_file_is_written_though_nobody_reads_what_is_printed(command):
    reading, writing = os.pipe()
    os.close(reading)
    # Unbuffered, the very first print meets the closed pipe.
    ended = process(command, stdout=writing, env=os.environ | {"PYTHONUNBUFFERED": "1"})
    os.close(writing)
    assert "Traceback" not in ended.stderr
    written = Path("out.csv").read_bytes()
    cli(command + " --force")
    assert written == Path("out.csv").read_bytes()


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_keeps_the_old_file(command):
    Path("out.csv").write_text("mine")
    ended = process(
        command + " --force",
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "NUMBA_DISABLE_JIT": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (ended.returncode, ended.stdout) == (2, "")
    assert ended.stderr == "Error: cannot write out.csv: File too large\n"
    assert (Path("out.csv").read_text(), files_here()) == ("mine", ["out.csv"])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupted_log_keeps_the_old_file(ending):
    Path("out.csv").write_text("mine")
    with subprocess.Popen(
        [*TDTUI, "run", "--steps", "1000000000", "--log", "out.csv", "--force"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while not any(draft.stat().st_size > 1000 for draft in Path().glob(".*.tmp")):
            assert running.poll() is None
            time.sleep(0.02)
        running.send_signal(ending)
    assert Path("out.csv").read_text() == "mine"
    if ending != signal.SIGKILL:
        assert (running.returncode, files_here()) == (128 + ending, ["out.csv"])


def test_a_run_that_fails_leaves_no_part_of_a_log(monkeypatch):
    monkeypatch.setattr("tdtui.timeline.run.endless_after", lambda world: 200)
    assert "has not ended" in cli("run --algo mc --seed 1 --episodes 9 --log a.csv", status=2)
    assert files_here() == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["run --steps 1 --json", "solve", "explain A,1", "--help"])
def test_a_full_standard_output_gets_one_message(command):
    with Path("/dev/full").open("w") as full:
        ended = process(command, stdout=full)
    assert (ended.returncode, ended.stderr) == (
        2,
        "Error: cannot write the output: No space left on device\n",
    )


@pytest.mark.parametrize(
    "command",
    ["--record", "--journal", "run --steps 1 --log", "run --steps 1 --out", "explain A,1 --out"],
)
def test_not_even_force_overwrites_a_live_journal(command):
    session = session_of(journal="live.csv")
    press(session, "space")
    before = Path("live.csv").read_bytes()
    Path("link.csv").symlink_to("live.csv")
    for name in ("live.csv", "link.csv"):
        assert "in use" in cli(f"{command} {name} --force", status=2)
    assert Path("live.csv").read_bytes() == before


def test_a_file_that_appears_during_the_work_is_not_overwritten():
    with pytest.raises(InputError, match="already exists"), whole_file(Path("a.csv")) as file:
        write_all(file, b"new")
        Path("a.csv").write_text("mine")
    assert (Path("a.csv").read_text(), files_here()) == ("mine", ["a.csv"])


def test_a_link_stays_a_link_and_a_private_file_private():
    Path("real.csv").touch(0o600)
    Path("link.csv").symlink_to("real.csv")
    cli("run --steps 1 --out link.csv --force")
    status = Path("real.csv").stat()
    assert (Path("link.csv").is_symlink(), status.st_mode & 0o777) == (True, 0o600)
    assert status.st_size > 0


def test_a_log_can_go_down_a_pipe():
    ended = process("run --steps 2 --log /dev/stdout --json", stdout=subprocess.PIPE)
    assert [line[:4] for line in ended.stdout.splitlines()] == ["epis", "1,1,", "1,2,", '{"wo']


def test_a_log_that_goes_where_the_report_goes_does_not_replace_it():
    with Path("both").open("w") as both:
        process("run --steps 2 --log /dev/stdout --json --force", stdout=both)
    lines = Path("both").read_text().splitlines()
    assert [line[:4] for line in lines] == ["epis", "1,1,", "1,2,", '{"wo']


def test_a_closed_file_is_free_again():
    with create(Path("a.cast")), pytest.raises(InputError, match="in use"):
        create(Path("a.cast"), force=True)
    create(Path("a.cast"), force=True).close()
