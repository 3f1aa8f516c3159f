"""Runs the benchmarks, and prints each figure beside its target: python -m benchmarks [GROUP …]"""

import argparse
import os
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks import exports, files, learners, questions, screen, students, sweeps, views
from benchmarks.plain_neighbours import PLAIN_NEIGHBOURS

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("groups", nargs="*", help="default: all")
parser.add_argument(
    "--yardstick",
    type=Path,
    default=sweeps.PLAIN_PYTHON,
    help="another script like plain_python.py",
)
parser.add_argument("--release-1", type=Path, help="its tdtui program, for the group release-1")
options = parser.parse_args()
GROUPS = {
    "learners": learners.against_plain_python,
    "neighbours": partial(learners.against_plain_python, PLAIN_NEIGHBOURS),
    "figures": sweeps.figures,
    "first-use": learners.first_use,
    "screen": screen.basics,
    "views": views.figures,
    "neighbour-keys": views.neighbours,
    "algorithms": screen.algorithms,
    "lab": screen.lab,
    "million": screen.far_in,
    "questions": questions.every_algorithm,
    "question-keys": questions.on_the_screen,
    "question-commands": questions.commands_without_a_screen,
    "sweeps": partial(sweeps.against_plain_python, options.yardstick.resolve()),
    "untuned": sweeps.untuned,
    "files": files.large_input,
    "brought": files.what_people_bring,
    "check": students.checking,
    "sheets": students.worksheets,
    "exports": exports.figures,
}
if options.release_1:
    GROUPS["release-1"] = partial(sweeps.against_release_1, options.release_1.resolve())
if unknown := set(options.groups) - set(GROUPS):
    parser.error(f"unknown group {unknown.pop()}; choose from {', '.join(GROUPS)}")

missed = 0
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    # Users' installs have their bytecode compiled, and their journals are not ours to touch.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["XDG_STATE_HOME"] = folder
    for name in options.groups or GROUPS:
        print(f"\n### {name.capitalize()}\n\n| What | Measured | Target |\n|---|---|---|")
        for figure in GROUPS[name]():
            print(figure, flush=True)
            missed += not figure.met
print(f"\n{missed} missed")
