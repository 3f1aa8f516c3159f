"""A lecture over real OpenSSH, on this machine's loopback, with the link cut in mid-play."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from tests.terminal import TDTUI, Terminal, all_end
from tests.test_terminal import needs, played


@pytest.fixture
def ssh(tmp_path):
    """The start of a command line that runs what follows on a private sshd."""
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
        "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    with subprocess.Popen(
        [sshd, "-D", "-e", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("Server listening" in line for line in server.stderr)
            options = [
                "-F",
                os.devnull,
                "-i",
                "user",
                "-oIdentitiesOnly=yes",
                "-oIdentityAgent=none",
                "-oBatchMode=yes",
            ]
            yield [
                "ssh",
                "-t",
                "-p",
                str(port),
                *options,
                f"-oUserKnownHostsFile={tmp_path}/known",
                "127.0.0.1",
            ]
        finally:
            server.terminate()


def remote(ssh, *args):
    start = f"cd {shlex.quote(str(Path.cwd()))} && echo $$ > pid && exec env LANG=C.UTF-8 XDG_STATE_HOME=$PWD/state"
    return Terminal(
        f"{start} {shlex.join([*TDTUI, *args])}", size=(80, 24), command=ssh, answers=True
    )


@needs("sshd", "ssh", "ssh-keygen")
def test_step_record_lose_the_link_resume_and_play_the_cast(ssh):
    with remote(ssh, "--seed", "7", "--record", "lecture.cast") as terminal:
        terminal.ready().press("space*5 m before enter")
        terminal.expect("Step 5 is bookmarked")
        terminal.press("+*4 p")
        terminal.expect(r"step [3-9]\d\d+ +playing 200/s")
        terminal.kill()
        shown = terminal.step
    assert all_end([int(Path("pid").read_text())])

    with remote(ssh, "resume") as terminal:
        terminal.expect(r"step [1-9]\d+ +paused +seed 7")
        assert terminal.step >= shown - 200
        terminal.press("k")
        terminal.expect("Step 5: ◆ before")
        terminal.press("q")
        assert terminal.wait() == 0

    assert ["m", "before"] in [
        json.loads(line)[1:] for line in Path("lecture.cast").read_text().splitlines()[1:]
    ]
    assert "playing 200/s" in played("lecture.cast").display[0]


@needs("sshd", "ssh", "ssh-keygen")
def test_a_link_that_drops_in_silence_leaves_no_run_to_resume_by_mistake(ssh):
    with remote(ssh, "--seed", "7") as dropped:
        dropped.ready().press("+*4 p")
        dropped.expect(r"step \d\d\d+ +playing")
        dropped.process.send_signal(signal.SIGSTOP)
        abandoned = int(Path("pid").read_text())
        with remote(ssh, "resume") as terminal:
            terminal.expect(r"step \d\d\d+ +paused +seed 7")
            assert all_end([abandoned])
            terminal.press("g 5 enter m later enter")
            terminal.expect("Step 5 is bookmarked")
            terminal.press("q")
            assert terminal.wait() == 0
        with remote(ssh, "resume") as terminal:
            terminal.expect("step 5 +paused")
    assert len(list(Path("state").rglob("*.jsonl"))) == 1
