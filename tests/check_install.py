"""Checks a tdtui that was installed outside the checkout: python -m tests.check_install PROGRAM"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tdtui.worlds.catalog import built_in
from tests.terminal import Terminal


def check_opens(program, folder):
    os.environ.update(XDG_STATE_HOME=folder, XDG_CACHE_HOME=folder)
    for args, keys, shown in [
        ([], "space", "step 1 "),
        (["tour"], ">", "2 of 23"),
        ([], "l", "Best mean"),
    ]:
        with Terminal(
            *args,
            command=[program],
        ) as terminal:
            terminal.ready().press(keys)
            terminal.expect(shown)
            terminal.press("q")
            assert terminal.wait() == 0
    for args in [
        ["figure", "td-vs-mc"],
        ["figure", "walk-values", "--out", "a.png"],
        *(["tour", "--scene", "2", "--out", name] for name in ("a.gif", "a.html")),
        ["--version"],
        *(["solve", "--world", name] for name in built_in()),
    ]:
        subprocess.run([program, *args], check=True, stdout=subprocess.DEVNULL)
    compiled = [path.name for path in Path(folder, "tdtui").glob("*.o")]
    assert any(name.startswith("play-n_step") for name in compiled), compiled
    print("The installed program opens the screen, the tour, the lab and a figure.")


def check_advice(program):
    """What it says to run for a missing extra reaches the environment that it is in."""
    taxi = [program, "solve", "--world", "gym:Taxi"]
    refused = subprocess.run(taxi, capture_output=True, text=True)
    assert refused.returncode == 2, refused.stderr
    subprocess.run(refused.stderr.partition("run ")[2], shell=True, check=True, capture_output=True)
    subprocess.run(taxi, check=True, capture_output=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        check_opens(sys.argv[1], scratch)
        check_advice(sys.argv[1])
