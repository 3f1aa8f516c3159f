"""A run whose episode does not end gives what it learned, the reason and the way on."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from tdtui.api import InputError, Learner
from tdtui.cli.commands import tdtui
from tests.helpers import cli_json

STUCK = "run --algo mc-control --episodes 50 --seed 1"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("tdtui.timeline.run.endless_after", lambda world: 2000)


def stopped(command):
    result = CliRunner().invoke(tdtui, command.split(), catch_exceptions=False)
    assert result.exit_code == 2
    return result.stdout, " ".join(result.stderr.split())


def test_the_result_so_far_comes_with_the_lesson():
    printed, told = stopped(STUCK)
    assert "MC control on cliff: 1 episode," in printed
    assert "episode 2 has not ended in 10,000 steps" in told
    assert "learns only when an episode ends" in told


def test_each_way_on_works():
    printed, told = stopped(f"{STUCK} --json --out a.csv --log b.csv")
    so_far = json.loads(printed)
    assert "learns only when an episode ends" in so_far.pop("stopped")
    assert "a.csv was not written" in told
    assert not list(Path().glob("*.csv"))
    cut, other, again = re.findall(r"--max-steps \d+|--algo \S+|--steps \d+ --seed \d+", told)
    assert cli_json(f"{STUCK} {cut}")["episodes"] == cli_json(f"{STUCK} {other}")["episodes"] == 50
    assert cli_json(f"run --algo mc-control {again}") == so_far


def test_the_steps_still_needed_come_from_the_model():
    """The policy walks into the edge, and reaches the goal only by slipping to the right."""
    Path("stay.toml").write_text('grid = "SG"\npolicy = "^G"\nslip = 5e-8')
    _, told = stopped("run --world stay.toml --algo td0 --policy map --episodes 1 --seed 1")
    assert "Prediction follows one policy" in told
    assert "100% of all its steps in r0c0" in told
    assert "about 40,000,000 more steps" in told


def test_a_learner_that_prefers_a_loop_is_not_said_to_wait():
    Path("loop.toml").write_text('grid = "Sa.....G"\nstep_reward = 0\nsymbols.a.reward = 1')
    _, told = stopped("run --world loop.toml --gamma .9 --epsilon 0 --episodes 99 --seed 1")
    assert "Q-learning learns as it goes" in told
    assert "--algo sarsa" not in told


def test_the_api_raises_and_keeps_what_was_learned():
    learner = Learner("cliff", algo="mc-control", seed=1)
    with pytest.raises(InputError, match="max_steps"):
        learner.run(episodes=50)
    assert learner.result()["episodes"] == 1
