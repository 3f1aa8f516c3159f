import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tdtui.api import InputError, Learner, sweep
from tdtui.learning.algorithms import ALGORITHMS
from tests.helpers import LECTURE, cli, cli_json


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run --steps 1 --world moon", ["'moon'", "walk19", "cliff"]),
        ("run --steps 1 --algo dqn", ["'dqn'", "sarsa", "td-lambda"]),
        ("run --steps 1 --alpha 2", ["alpha", "at most 1", "'2'"]),
        ("run --steps 1 --alpha 0", ["alpha", "above 0"]),
        ("run --steps 1 --gamma nan", ["gamma", "from 0 to 1"]),
        ("run --steps 1 --init inf", ["init", "'inf'"]),
        ("run --steps 1 --algo n-step --n 2.5", ["whole number"]),
        (
            "run --steps 1 --algo sarsa --lambda .5",
            ["lambda is not a setting of sarsa", "sarsa-lambda"],
        ),
        ("run --steps 1 --algo td0 --epsilon .5", ["policy optimal"]),
        ("run --steps 1 --algo sarsa --policy random", ["policy is not a setting"]),
        ("run --steps 1 --world teleport --algo mc", ["continuing", "--max-steps"]),
        ("run --steps 1 --world teleport --summed", ["continuing", "--max-steps"]),
        ("run --steps 1 --world walk --algo sarsa", ["no actions", "td0"]),
        ("run --steps 1 --world walk --policy optimal", ["no actions"]),
        ("run", ["--episodes", "--steps"]),
        ("run --steps 1 --out a.doc", [".png", ".csv"]),
        ("run --steps 1 --log a.csv --out a.csv", ["same file"]),
        ("run --steps 1 --log nowhere/a.csv", ["no folder"]),
        ("solve --world gym:CartPole-v1", ["no transition table"]),
        ("solve --world gym:Nothing-v9", ["Gymnasium cannot make"]),
        ("solve --world gym:os:Thing", ["not a registered"]),
        ("sweep --algo td0,sarsa", ["cannot share"]),
        ("sweep --alpha .1,7", ["'7'"]),
        ("sweep --runs 1000000000", ["too large", "100,000,000,000 episodes"]),
        ("sweep --algo td0 --runs 100000", ["too large", "steps"]),
        ("figure windy --algo q-learning", ["fixed", "tdtui sweep"]),
        ("explain A,1 --out a.pdf", ["'.pdf'", ".txt, .md, .tex, .csv, .json"]),
        ("explain A,1 --out a.md --format csv", ["named for markdown, not csv"]),
        ("run --steps 1 --log a.xlsx", ["--log", "'.xlsx'", ".csv"]),
        ("--journal a.html", ["--journal", "'.html'", ".jsonl"]),
        ("--record a.gif", ["--record", "'.gif'", ".cast"]),
        ("figure pie", ["'pie'", "td-vs-mc"]),
        ("--world walk run --steps 1", ["after the command"]),
        ("--world walk --versus sarsa", ["--versus", "no actions"]),
        ("--versus gamma=0.5", ["share gamma"]),
        ("--world cliff", ["ssh -t", "tdtui run"]),
        ("frob", ["'frob'", "explain"]),
        ("resume", ["no journal"]),
        ("replay missing.jsonl", ["missing.jsonl", "No such file"]),
        ("tour --scene 99", ["from 1 to 23"]),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_the_choices(command, words):
    message = cli(command, status=2)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    "command",
    [
        "run --steps 3 --log old.csv",
        "run --steps 3 --out old.csv",
        "sweep --runs 1 --episodes 1 --out old.csv",
        "figure walk-values --out old.csv",
        "explain A,1 --out old.csv",
    ],
)
def test_no_file_is_overwritten_without_force(command):
    Path("old.csv").write_text("mine")
    assert "--force" in cli(command, status=2)
    assert Path("old.csv").read_text() == "mine"
    cli(command + " --force")
    assert Path("old.csv").read_text() != "mine"


@pytest.mark.parametrize("option", ["--journal", "--record"])
def test_nor_by_the_screen(option):
    Path("old").write_text("mine")
    assert "--force" in cli(f"{option} old", status=2)


def test_not_even_force_overwrites_an_input_or_writes_before_a_refusal():
    Path("map.csv").write_text("S#G")
    Path("old.csv").write_text("mine")
    cli("run --world map.csv --steps 1 --log map.csv --force", status=2)
    cli("run --world map.csv --episodes 1 --log old.csv --force", status=2)
    assert (Path("map.csv").read_text(), Path("old.csv").read_text()) == ("S#G", "mine")


def test_run_gives_its_fields_and_a_log_that_agrees():
    result = cli_json("run --seed 4 --episodes 6 --algo sarsa --max-steps 150 --log log.csv")
    rows = list(csv.DictReader(Path("log.csv").read_text().splitlines()))
    assert list(rows[0])[:8] == [
        "episode",
        "step",
        "state",
        "action",
        "reward",
        "next_state",
        "next_action",
        "terminated",
    ]
    assert [int(row["step"]) for row in rows] == list(range(1, result["steps"] + 1))
    episodes = [[row for row in rows if row["episode"] == str(n)] for n in range(1, 7)]
    assert result["lengths"] == [len(episode) for episode in episodes]
    assert result["returns"] == [
        sum(float(row["reward"]) for row in episode) for episode in episodes
    ]
    assert len(result["q"]) == 37
    assert {row["terminated"] + row["truncated"] for *_, row in episodes} == {"10", "01"}
    for episode in episodes:
        assert [row["next_action"] for row in episode[:-1]] == [
            row["action"] for row in episode[1:]
        ]
        assert bool(episode[-1]["next_action"]) == (episode[-1]["truncated"] == "1")


@pytest.mark.parametrize("algo", LECTURE)
@pytest.mark.parametrize(
    "world", ["grid4x3 --max-steps 9", "teleport", "lake --summed --init 1 --alpha 1/n^0.9"]
)
def test_explaining_a_log_gives_the_run_that_wrote_it(algo, world):
    options = f"--world {world} --algo {algo}" + " --epsilon 1/n^0.3" * ALGORITHMS[algo].control
    options += " --max-steps 30" * (world == "teleport" and ALGORITHMS[algo].waits_for_the_end)
    ran = cli_json(f"run {options} --seed 2 --steps 333 --log log.csv")
    for again in (options, f"--world {world.split()[0]}"):
        explained = cli_json(f"explain log.csv {again} --final")
        assert (explained.get("values"), explained.get("q")) == (ran.get("values"), ran.get("q"))


def test_a_continuing_world_counts_blocks():
    result = cli_json("run --world teleport --episodes 3")
    assert (result["steps"], result["lengths"]) == (300, [100] * 3)


def test_divergence_is_a_result():
    options = "run --world walk19 --algo td-lambda --lambda 1 --alpha 1 --episodes 300 --seed 1"
    result = cli_json(options)
    assert result["diverged"]
    assert None in result["values"].values()
    assert "diverged" in cli(options + " --out diverged.png")


def test_an_unreachable_goal_is_said_and_not_waited_for():
    Path("walled.txt").write_text("S.#G")
    assert "No goal can be reached" in cli("run --world walled.txt --episodes 1", status=2)
    assert cli_json("run --world walled.txt --steps 5")["steps"] == 5


def test_an_endless_episode_stops_the_run(monkeypatch):
    monkeypatch.setattr("tdtui.timeline.run.endless_after", lambda world: 4000)
    assert "--max-steps" in cli(
        "run --world windy --algo mc-control --epsilon 0 --episodes 50 --seed 1", status=2
    )


@pytest.mark.parametrize(
    "command",
    [
        "run --episodes 5",
        "solve",
        "sweep --runs 2 --episodes 3",
        "figure walk-values",
        "explain A,1",
    ],
)
def test_ascii_output_is_ascii(command):
    assert cli(command + " --ascii").isascii()


def test_printed_output_holds_the_numbers():
    assert "At r3c0: -13   q: up -13, right -113, down -14, left -14" in cli("solve")
    assert "Greedy path: 13 steps" in cli("run --episodes 300 --seed 1")


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


def test_the_api_and_the_printing_commands_import_no_textual():
    code = "import sys, tdtui.api, tdtui.cli.commands, tdtui.cli.learning, tdtui.cli.experiments"
    code += ", tdtui.render.printed.reports"
    assert (
        python(
            code + "; print([m for m in ('textual', 'scipy', 'matplotlib') if m in sys.modules])"
        )
        == "[]\n"
    )


def test_the_api_takes_the_steps_of_the_command_line():
    learner = Learner("cliff", seed=5)
    first = learner.step()
    assert (first.state, first.deltas) == ("r3c0", (first.reward,))
    assert learner.run(steps=99)["q"] == cli_json("run --seed 5 --steps 100")["q"]
    assert [len(row["curve"]) for row in sweep("walk", runs=2, episodes=3, alpha=[0.1, "1/n"])] == [
        3,
        3,
    ]
    assert len(sweep("walk", runs=1, episodes=1, alpha=np.linspace(0.1, 0.5, 3))) == 3
    with pytest.raises(InputError, match="whole number"):
        learner.run(episodes=2.5)
    with pytest.raises(InputError, match="unknown setting"):
        Learner("walk", beta=1)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("tdtui sw", "sweep"),
        ("tdtui run --world wal", "walk19"),
        ("tdtui --algo q-l", "q-lambda"),
        ("tdtui figure n", "n-step"),
    ],
)
def test_shell_completion(words, offered, monkeypatch):
    for name, value in {
        "_TDTUI_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }.items():
        monkeypatch.setenv(name, value)
    assert f"plain,{offered}" in python("from tdtui.cli import main; main()").split()
